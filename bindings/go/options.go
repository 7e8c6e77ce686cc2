package texelnet

// #include <texelnet/texelnet.h>
// texelnet_status texelnet_go_send_progress(texelnet_options* options, uintptr_t handle);
import "C"

import (
	"math"
	"runtime/cgo"
	"strings"
)

// Option changes how [Load] builds a model. The defaults suit most uses.
type Option func(*settings) error

type settings struct {
	options   *C.texelnet_options
	api       API
	signature string
	constants []constant
	topTokens *C.int // Set for a decoder.
	callbacks []cgo.Handle
}

// choose applies the options. The caller releases the settings, even after an error.
func (s *settings) choose(options []Option) error {
	var handle *C.texelnet_options
	if err := call(func() C.texelnet_status { return C.texelnet_options_create(&handle) }); err != nil {
		return err
	}
	s.options = handle
	for _, option := range options {
		if option == nil {
			return invalid("an option is nil")
		}
		if err := option(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *settings) release() {
	C.texelnet_options_destroy(s.options)
	for _, callback := range s.callbacks {
		callback.Delete()
	}
}

func plainOption(set func(*C.texelnet_options) C.texelnet_status) Option {
	return func(s *settings) error { return call(func() C.texelnet_status { return set(s.options) }) }
}

func textOption(text string, set func(*C.texelnet_options, *C.char) C.texelnet_status) Option {
	return func(s *settings) error {
		return withText(text, func(text *C.char) C.texelnet_status { return set(s.options, text) })
	}
}

func pairOption(a, b string, set func(*C.texelnet_options, *C.char, *C.char) C.texelnet_status) Option {
	return func(s *settings) error {
		second, err := cText(b)
		if err != nil {
			return err
		}
		return withText(a, func(first *C.char) C.texelnet_status { return set(s.options, first, second) })
	}
}

// WithSignature names which of a .tflite model's signatures to run.
func WithSignature(name string) Option {
	return func(s *settings) error {
		s.signature = name
		return nil
	}
}

// WithDecoder keeps a language model's cache on the GPU, and computes only the last position's logits. If topTokens is
// not 0, the outputs "top_tokens" and "top_logits" have that many of the likeliest instead.
func WithDecoder(topTokens int) Option {
	return func(s *settings) error {
		if topTokens < 0 || topTokens > math.MaxInt32 {
			return invalid("topTokens cannot be %d", topTokens)
		}
		count := C.int(topTokens)
		s.topTokens = &count
		return nil
	}
}

// Precision is how tensors and weights are stored on the GPU.
type Precision int32

// The precisions.
const (
	FP16 Precision = C.TEXELNET_PRECISION_FP16 // Half the memory and traffic, but three digits, and nothing past 65504.
	FP32 Precision = C.TEXELNET_PRECISION_FP32 // 32 bits, or fewer where that loses nothing; the default.
	Auto Precision = C.TEXELNET_PRECISION_AUTO // FP16, but for the tensors that [WithSample] shows to need FP32.
)

// WithPrecision sets the precision.
func WithPrecision(precision Precision) Option {
	return plainOption(func(o *C.texelnet_options) C.texelnet_status {
		return C.texelnet_options_precision(o, C.int32_t(precision))
	})
}

// WithSample adds the inputs of one typical run. The precision [Auto] needs at least one.
func WithSample(inputs ...*Tensor) Option {
	return func(s *settings) error {
		given, err := inputHandles(inputs)
		defer destroyTensors(given)
		if err != nil {
			return err
		}
		return call(func() C.texelnet_status {
			return C.texelnet_options_sample(s.options, first(given), C.size_t(len(given)))
		})
	}
}

// WithPrecisionChoice keeps in FP32 what [Model.PrecisionChoice] once gave, at any size and on any device. The rest
// is FP16, unless [WithPrecision] says otherwise.
func WithPrecisionChoice(json string) Option {
	return textOption(json, func(o *C.texelnet_options, text *C.char) C.texelnet_status {
		return C.texelnet_options_precision_choice(o, text)
	})
}

// WithArithmetic sets the precision in which convolutions multiply. The default is FP32. Phones are faster in FP16.
func WithArithmetic(precision Precision) Option {
	return plainOption(func(o *C.texelnet_options) C.texelnet_status {
		return C.texelnet_options_arithmetic(o, C.int32_t(precision))
	})
}

// Limits says which limits a model keeps to.
type Limits int32

// The limits.
const (
	DeviceLimits  Limits = C.TEXELNET_LIMITS_DEVICE   // Those of the device; the default.
	ES30MinLimits Limits = C.TEXELNET_LIMITS_ES30_MIN // Those of the weakest OpenGL ES 3.0 device.
)

// WithLimits sets the limits.
func WithLimits(limits Limits) Option {
	return plainOption(func(o *C.texelnet_options) C.texelnet_status {
		return C.texelnet_options_limits(o, C.int32_t(limits))
	})
}

// API is a flavour of OpenGL.
type API int32

// The flavours.
const (
	AnyAPI    API = C.TEXELNET_API_ANY     // OpenGL ES where the driver has it; the default.
	GLES      API = C.TEXELNET_API_GLES    // OpenGL ES 3.0 or later.
	DesktopGL API = C.TEXELNET_API_DESKTOP // Desktop OpenGL 4.1 or later.
)

// WithAPI insists on a flavour of OpenGL.
func WithAPI(api API) Option {
	return func(s *settings) error {
		s.api = api
		return nil
	}
}

// WithShape gives the sizes that an input starts with, so that the model is built as it is loaded. A run may have others.
func WithShape(input string, shape ...int64) Option {
	sizes, rank := cShape(append([]int64{}, shape...))
	return textOption(input, func(o *C.texelnet_options, name *C.char) C.texelnet_status {
		return C.texelnet_options_shape(o, name, sizes, rank)
	})
}

// WithReserve makes room beforehand for an input up to this shape, so that no run within it waits for a build.
func WithReserve(input string, shape ...int64) Option {
	sizes, rank := cShape(append([]int64{}, shape...))
	return textOption(input, func(o *C.texelnet_options, name *C.char) C.texelnet_status {
		return C.texelnet_options_reserve(o, name, sizes, rank)
	})
}

// WithOption sets an option that takes a word or a number by its name, as in ("resizable", "false").
func WithOption(name, value string) Option {
	return pairOption(name, value, func(o *C.texelnet_options, name, value *C.char) C.texelnet_status {
		return C.texelnet_options_set(o, name, value)
	})
}

// WithState feeds an output to an input of the next run, on the GPU. That input is then none of [Model.Inputs]. It
// starts as zeros, or empty if the network appends to it.
func WithState(output, input string) Option {
	return pairOption(output, input, func(o *C.texelnet_options, output, input *C.char) C.texelnet_status {
		return C.texelnet_options_state(o, output, input, nil)
	})
}

// WithBackends lists the backends to use, best first. Each layer goes to the first that supports it. The default is
// the TEXELNET_BACKENDS environment variable, or else "gl" alone.
func WithBackends(names ...string) Option {
	return textOption(strings.Join(names, ":"), func(o *C.texelnet_options, list *C.char) C.texelnet_status {
		return C.texelnet_options_backends(o, list)
	})
}

// WithThreads sets how many threads a CPU backend uses. The default, 0, leaves that to the backend.
func WithThreads(count int) Option {
	if count < 0 || count > math.MaxInt32 {
		return func(*settings) error { return invalid("the number of threads cannot be %d", count) }
	}
	return plainOption(func(o *C.texelnet_options) C.texelnet_status {
		return C.texelnet_options_threads(o, C.int(count))
	})
}

// WithTuning times each layer's variants on the device, and keeps the fastest. That takes seconds to minutes, so use
// it together with [WithCache].
func WithTuning() Option {
	return plainOption(func(o *C.texelnet_options) C.texelnet_status { return C.texelnet_options_tune(o, 1) })
}

// WithCache keeps compiled programs and the results of tuning in a folder, for the next load.
func WithCache(folder string) Option {
	return textOption(folder, func(o *C.texelnet_options, path *C.char) C.texelnet_status {
		return C.texelnet_options_cache(o, path)
	})
}

// WithHint picks a variant, such as ("conv.block", "2x4"). A hint never changes what a model means.
func WithHint(key, value string) Option {
	return pairOption(key, value, func(o *C.texelnet_options, key, value *C.char) C.texelnet_status {
		return C.texelnet_options_hint(o, key, value)
	})
}

// WithProgress calls report with the fraction done, from 0 to 1, while the model is loaded. It must not panic.
func WithProgress(report func(done float64)) Option {
	return func(s *settings) error {
		if report == nil {
			return nil
		}
		handle := cgo.NewHandle(report)
		s.callbacks = append(s.callbacks, handle)
		return call(func() C.texelnet_status { return C.texelnet_go_send_progress(s.options, C.uintptr_t(handle)) })
	}
}
