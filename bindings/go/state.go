package texelnet

// #include <texelnet/texelnet.h>
import "C"

import "math"

// ResetState makes the next run start from the initial states again. See [WithState].
func (m *Model) ResetState() error {
	return m.use(func(engine *C.texelnet_engine) C.texelnet_status { return C.texelnet_engine_reset_state(engine) })
}

// ReadState returns what the next run would get for the state that feeds this input.
func (m *Model) ReadState(input string) (*Tensor, error) {
	name, err := cText(input)
	if err != nil {
		return nil, err
	}
	var value *C.texelnet_tensor
	if err := m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		return C.texelnet_engine_read_state(engine, name, &value)
	}); err != nil {
		return nil, err
	}
	defer C.texelnet_tensor_destroy(value)
	return fromHandle(value), nil
}

// WriteState gives the next run this value for that state.
func (m *Model) WriteState(input string, value *Tensor) error {
	name, err := cText(input)
	if err != nil {
		return err
	}
	given, err := inputHandles([]*Tensor{value})
	defer destroyTensors(given)
	if err != nil {
		return err
	}
	return m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		return C.texelnet_engine_write_state(engine, name, given[0])
	})
}

// TruncateState cuts every state that the network appends to back to this length.
func (m *Model) TruncateState(length int) error {
	if length < 0 || length > math.MaxInt32 {
		return invalid("a state cannot be cut back to %d", length)
	}
	return m.use(func(engine *C.texelnet_engine) C.texelnet_status {
		return C.texelnet_engine_truncate_state(engine, C.int(length))
	})
}
