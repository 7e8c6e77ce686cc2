package texelnet

// #include <texelnet/texelnet.h>
import "C"

// Verify runs the model here and on the CPU, which is slow. It returns a message that names the first layer that
// overflows FP16 or departs from the CPU, or "" if all agree.
func (m *Model) Verify(inputs ...*Tensor) (problem string, err error) {
	return m.inspect(inputs, func(engine *C.texelnet_engine, given []*C.texelnet_tensor, text **C.char) C.texelnet_status {
		return C.texelnet_engine_verify(engine, first(given), C.size_t(len(given)), text)
	})
}

// Profile times each pass alone on these inputs, which takes a few runs. It returns JSON, as [Model.Report] does.
func (m *Model) Profile(inputs ...*Tensor) (profile string, err error) {
	return m.inspect(inputs, func(engine *C.texelnet_engine, given []*C.texelnet_tensor, text **C.char) C.texelnet_status {
		return C.texelnet_engine_profile(engine, first(given), C.size_t(len(given)), text)
	})
}

type inspection func(*C.texelnet_engine, []*C.texelnet_tensor, **C.char) C.texelnet_status

func (m *Model) inspect(inputs []*Tensor, ask inspection) (answer string, err error) {
	given, err := inputHandles(inputs)
	defer destroyTensors(given)
	if err != nil {
		return "", err
	}
	err = m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		var text *C.char
		status := ask(engine, given, &text)
		answer = C.GoString(text)
		return status
	})
	return answer, err
}
