package texelnet

// #include <texelnet/texelnet.h>
// texelnet_status texelnet_go_send_log(uintptr_t handle);
import "C"

import (
	"runtime/cgo"
	"strings"
	"sync"
)

// Version returns the version of the C library, such as "1.0.0".
func Version() string { return C.GoString(C.texelnet_version()) }

// LoadPlugin loads the backend plugin at path, or each one in that folder, for the whole process.
func LoadPlugin(path string) error {
	return withText(path, func(path *C.char) C.texelnet_status { return C.texelnet_load_plugin(path) })
}

// LoadPluginConfig loads the plugins in a file of name:library lines.
func LoadPluginConfig(path string) error {
	return withText(path, func(path *C.char) C.texelnet_status { return C.texelnet_load_plugin_config(path) })
}

// Backends lists the names that [WithBackends] takes: those that are built in, were loaded, or can be found.
func Backends() (names []string, err error) {
	err = call(func() C.texelnet_status {
		var list *C.char
		status := C.texelnet_available_backends(&list)
		if status == C.TEXELNET_OK {
			names = strings.Split(C.GoString(list), ":")
		}
		return status
	})
	return names, err
}

// SetLogTags sets what the library logs: "all", or some of "model", "compilation", "execution", "backend" and "gl".
// With no tags it is silent, as it is at the start unless TEXELNET_LOG is set.
func SetLogTags(tags ...string) error {
	return withText(strings.Join(tags, ","), func(tags *C.char) C.texelnet_status { return C.texelnet_set_log_tags(tags) })
}

var logSink struct {
	sync.Mutex
	handle cgo.Handle // 0 for the default sink.
}

// SetLogSink sends the library's log to sink, or to standard error if that is nil. It is called one call at a time, and
// must neither panic nor call this package.
func SetLogSink(sink func(tag, message string)) error {
	var handle cgo.Handle
	if sink != nil {
		handle = cgo.NewHandle(sink)
	}
	logSink.Lock()
	defer logSink.Unlock()
	err := call(func() C.texelnet_status { return C.texelnet_go_send_log(C.uintptr_t(handle)) })
	if err == nil {
		handle, logSink.handle = logSink.handle, handle
	}
	if handle != 0 {
		handle.Delete()
	}
	return err
}
