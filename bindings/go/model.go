package texelnet

// #include <texelnet/texelnet.h>
import "C"

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"unsafe"
)

// Model is a network made ready to run, at any sizes that it leaves open. It has a GL context of its own, which is
// current only during a call, so any goroutine may use it. Calls take turns.
type Model struct {
	inputs, outputs []TensorInfo

	mutex  sync.Mutex
	engine *C.texelnet_engine // Nil once it is closed.
}

// Load reads an ONNX or .tflite file, compiles it, and uploads its weights.
func Load(path string, options ...Option) (*Model, error) {
	return withNetwork(file(path), options, build)
}

// LoadBytes is [Load] for a model in memory, as from go:embed. It does not keep the bytes.
func LoadBytes(data []byte, options ...Option) (*Model, error) {
	return withNetwork(inPieces(func(file string) (io.ReadCloser, error) {
		if file != "" {
			return nil, fmt.Errorf("the model keeps weights in the file %q: use Load or LoadFS", file)
		}
		return io.NopCloser(bytes.NewReader(data)), nil
	}), options, build)
}

// DeclaredInputs lists the inputs of a model file without compiling it, to show which sizes are open. Of the
// options, only [WithSignature] matters.
func DeclaredInputs(path string, options ...Option) ([]TensorInfo, error) {
	return withNetwork(file(path), options, func(network *C.texelnet_network, _ *settings) ([]TensorInfo, error) {
		return describe(C.texelnet_network_input_count(network), func(i C.size_t, p *port) C.texelnet_status {
			return C.texelnet_network_input(network, i, &p.name, &p.dataType, &p.shape, &p.rank)
		})
	})
}

// Inputs lists the inputs, in the order that [Model.Run] takes them, at the sizes that the model was loaded with. An
// open size is -1.
func (m *Model) Inputs() []TensorInfo { return copyInfos(m.inputs) }

// Outputs lists the outputs likewise, in the order that [Model.Run] returns them.
func (m *Model) Outputs() []TensorInfo { return copyInfos(m.outputs) }

// Run runs the model once, and waits for it. Inputs of another type of element are converted.
func (m *Model) Run(inputs ...*Tensor) ([]*Tensor, error) {
	given, err := inputHandles(inputs)
	defer destroyTensors(given)
	if err != nil {
		return nil, err
	}
	results := make([]*C.texelnet_tensor, len(m.outputs))
	defer destroyTensors(results)
	if err := m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		return C.texelnet_engine_run(engine, first(given), C.size_t(len(given)), first(results), C.size_t(len(results)))
	}); err != nil {
		return nil, err
	}
	outputs := make([]*Tensor, len(results))
	for i, result := range results {
		outputs[i] = fromHandle(result)
	}
	return outputs, nil
}

// Report returns the plan as JSON: which backend runs each layer, and the draws and memory of those on the GPU.
func (m *Model) Report() (report string, err error) {
	err = m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		var json *C.char
		status := C.texelnet_engine_report(engine, &json)
		report = C.GoString(json)
		return status
	})
	return report, err
}

// PrecisionChoice returns what the precision [Auto] keeps in FP32, as JSON for [WithPrecisionChoice].
func (m *Model) PrecisionChoice() (choice string, err error) {
	err = m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		var json *C.char
		status := C.texelnet_engine_precision_choice(engine, &json)
		choice = C.GoString(json)
		return status
	})
	return choice, err
}

// Close waits for any run, and frees the model. Afterwards [Model.Run] and [Model.Report] return [ErrClosed], and
// Close does nothing. It always returns nil.
func (m *Model) Close() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	C.texelnet_engine_destroy(m.engine)
	m.engine = nil
	return nil
}

func (m *Model) use(function func(*C.texelnet_engine) C.texelnet_status) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.engine == nil {
		return ErrClosed
	}
	return call(func() C.texelnet_status { return function(m.engine) })
}

// inputHandles gives handles that the caller must destroy, even after an error.
func inputHandles(inputs []*Tensor) ([]*C.texelnet_tensor, error) {
	handles := make([]*C.texelnet_tensor, len(inputs))
	for i, input := range inputs {
		if input == nil {
			return handles, invalid("input %d is nil", i)
		}
		if err := input.toHandle(&handles[i]); err != nil {
			return handles, err
		}
	}
	return handles, nil
}

type reader func(chosen *settings, network **C.texelnet_network) error

func file(path string) reader {
	return func(chosen *settings, network **C.texelnet_network) error {
		if len(chosen.constants) > 0 {
			return inPieces(besideModel(os.DirFS(filepath.Dir(path)), filepath.Base(path)))(chosen, network)
		}
		signature, err := cText(chosen.signature)
		if err != nil {
			return err
		}
		return withText(path, func(path *C.char) C.texelnet_status {
			return C.texelnet_network_load_signature(path, signature, network)
		})
	}
}

// withNetwork applies the options, reads the network, and lends both to use.
func withNetwork[T any](read reader, options []Option, use func(*C.texelnet_network, *settings) (T, error)) (none T, err error) {
	var chosen settings
	defer chosen.release()
	if err := chosen.choose(options); err != nil {
		return none, err
	}
	var network *C.texelnet_network
	if err := read(&chosen, &network); err != nil {
		return none, err
	}
	defer C.texelnet_network_destroy(network)
	if chosen.topTokens == nil {
		return use(network, &chosen)
	}
	var decoder *C.texelnet_network
	if err := call(func() C.texelnet_status { return C.texelnet_network_decoder(network, *chosen.topTokens, &decoder) }); err != nil {
		return none, err
	}
	defer C.texelnet_network_destroy(decoder)
	return use(decoder, &chosen)
}

func createEngine(network *C.texelnet_network, chosen *settings) (engine *C.texelnet_engine, err error) {
	// Without a context, the library makes one if a layer needs it.
	var context *C.texelnet_context
	if chosen.api != AnyAPI {
		if err := call(func() C.texelnet_status {
			return C.texelnet_context_headless(C.int32_t(chosen.api), &context)
		}); err != nil {
			return nil, err
		}
		defer C.texelnet_context_destroy(context)
	}
	err = call(func() C.texelnet_status { return C.texelnet_engine_create(network, context, chosen.options, &engine) })
	return engine, err
}

func build(network *C.texelnet_network, chosen *settings) (*Model, error) {
	engine, err := createEngine(network, chosen)
	if err != nil {
		return nil, err
	}
	model := &Model{engine: engine}
	model.inputs, err = describe(C.texelnet_engine_input_count(engine), func(i C.size_t, p *port) C.texelnet_status {
		return C.texelnet_engine_input(engine, i, &p.name, &p.dataType, &p.shape, &p.rank)
	})
	if err == nil {
		model.outputs, err = describe(C.texelnet_engine_output_count(engine), func(i C.size_t, p *port) C.texelnet_status {
			return C.texelnet_engine_output(engine, i, &p.name, &p.dataType, &p.shape, &p.rank)
		})
	}
	if err != nil {
		model.Close()
		return nil, err
	}
	runtime.SetFinalizer(model, (*Model).Close)
	return model, nil
}

// port is an input or an output, as the library describes it.
type port struct {
	name     *C.char
	dataType C.int32_t
	shape    *C.int64_t
	rank     C.size_t
}

func describe(count C.size_t, get func(C.size_t, *port) C.texelnet_status) ([]TensorInfo, error) {
	infos := make([]TensorInfo, count)
	for i := range infos {
		var p port
		if err := call(func() C.texelnet_status { return get(C.size_t(i), &p) }); err != nil {
			return nil, err
		}
		infos[i] = TensorInfo{C.GoString(p.name), DataType(p.dataType), cloned[int64](unsafe.Pointer(p.shape), p.rank)}
	}
	return infos, nil
}

func copyInfos(infos []TensorInfo) []TensorInfo {
	copies := make([]TensorInfo, len(infos))
	for i, info := range infos {
		copies[i] = TensorInfo{info.Name, info.Type, append([]int64{}, info.Shape...)}
	}
	return copies
}

func destroyTensors(handles []*C.texelnet_tensor) {
	for _, handle := range handles {
		C.texelnet_tensor_destroy(handle)
	}
}
