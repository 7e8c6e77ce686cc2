package texelnet

// #include <texelnet/texelnet.h>
import "C"

import (
	"strings"
	"unsafe"
)

// first points to a slice's elements, or is nil if there are none.
func first[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[0]
}

// cloned copies an array that the library owns.
func cloned[T any](start unsafe.Pointer, count C.size_t) []T {
	return append([]T{}, unsafe.Slice((*T)(start), count)...)
}

func cShape(shape []int64) (*C.int64_t, C.size_t) {
	return (*C.int64_t)(unsafe.Pointer(first(shape))), C.size_t(len(shape))
}

// cText is a C string in Go's memory. C would cut one short at a NUL, and so perhaps open another file.
func cText(text string) (*C.char, error) {
	if strings.ContainsRune(text, 0) {
		return nil, invalid("%q has a NUL in it", text)
	}
	return (*C.char)(unsafe.Pointer(first(append([]byte(text), 0)))), nil
}

// withText is [call] for a function that takes a string.
func withText(text string, function func(*C.char) C.texelnet_status) error {
	converted, err := cText(text)
	if err != nil {
		return err
	}
	return call(func() C.texelnet_status { return function(converted) })
}
