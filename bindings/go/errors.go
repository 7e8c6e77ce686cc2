package texelnet

// #include <texelnet/texelnet.h>
import "C"

import (
	"errors"
	"fmt"
	"runtime"
)

// ErrClosed is the error of using a [Model] after [Model.Close].
var ErrClosed = errors.New("texelnet: the model is closed")

// Code is a kind of failure, to test for with [errors.Is].
type Code int

// The kinds of failure. Later versions may add more.
const (
	ErrInvalidArgument Code = C.TEXELNET_ERROR_INVALID_ARGUMENT // The call or the model is wrong.
	ErrIO              Code = C.TEXELNET_ERROR_IO               // A file cannot be read.
	ErrInvalidFile     Code = C.TEXELNET_ERROR_INVALID_FILE     // A file is damaged, or is something else.
	ErrUnsupported     Code = C.TEXELNET_ERROR_UNSUPPORTED      // Valid, but this device or these backends cannot run it.
	ErrNoDevice        Code = C.TEXELNET_ERROR_NO_DEVICE        // There is no usable OpenGL driver.
	ErrOutOfMemory     Code = C.TEXELNET_ERROR_OUT_OF_MEMORY    // The device has too little memory.
	ErrDriver          Code = C.TEXELNET_ERROR_DRIVER           // The driver or a backend plugin failed.
	ErrContextLost     Code = C.TEXELNET_ERROR_CONTEXT_LOST     // The GL context is gone. Load the model again.
	ErrInternal        Code = C.TEXELNET_ERROR_INTERNAL         // A failure that is not texelnet's own.
)

func (c Code) Error() string { return fmt.Sprintf("texelnet: error %d", int(c)) }

// Error is a failure whose message names the layer or file, and the cause.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return "texelnet: " + e.Message }

// Unwrap returns the error's [Code].
func (e *Error) Unwrap() error { return e.Code }

func invalid(format string, arguments ...any) error {
	return &Error{ErrInvalidArgument, fmt.Sprintf(format, arguments...)}
}

// call makes one call to the library. The message of a failure belongs to the thread, so the goroutine stays on that
// until it is read.
func call(function func() C.texelnet_status) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if status := function(); status != C.TEXELNET_OK {
		return &Error{Code(status), C.GoString(C.texelnet_last_error())}
	}
	return nil
}
