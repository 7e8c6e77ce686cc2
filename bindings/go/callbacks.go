package texelnet

// #include <stdint.h>
import "C"

import (
	"runtime/cgo"
	"sync"
)

// The library makes its calls take turns already, but the race detector cannot see that.
var logTurns sync.Mutex

//export texelnetGoLog
func texelnetGoLog(tag, message *C.char, handle C.uintptr_t) {
	logTurns.Lock()
	defer logTurns.Unlock()
	cgo.Handle(handle).Value().(func(string, string))(C.GoString(tag), C.GoString(message))
}

//export texelnetGoProgress
func texelnetGoProgress(done C.double, handle C.uintptr_t) {
	cgo.Handle(handle).Value().(func(float64))(float64(done))
}
