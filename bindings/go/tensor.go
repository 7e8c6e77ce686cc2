package texelnet

// #include <texelnet/texelnet.h>
import "C"

import (
	"fmt"
	"unsafe"
)

// DataType is a type of element, numbered as ONNX numbers them.
type DataType int

// The types of element.
const (
	Float32  DataType = C.TEXELNET_FLOAT32
	Float64  DataType = C.TEXELNET_FLOAT64
	Float16  DataType = C.TEXELNET_FLOAT16
	BFloat16 DataType = C.TEXELNET_BFLOAT16
	Int8     DataType = C.TEXELNET_INT8
	Int16    DataType = C.TEXELNET_INT16
	Int32    DataType = C.TEXELNET_INT32
	Int64    DataType = C.TEXELNET_INT64
	Uint8    DataType = C.TEXELNET_UINT8
	Uint16   DataType = C.TEXELNET_UINT16
	Uint32   DataType = C.TEXELNET_UINT32
	Uint64   DataType = C.TEXELNET_UINT64
	Bool     DataType = C.TEXELNET_BOOLEAN
)

var typeNames = map[DataType]string{
	Float32: "float32", Float64: "float64", Float16: "float16", BFloat16: "bfloat16",
	Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64", Bool: "boolean",
}

func (t DataType) String() string {
	if name, known := typeNames[t]; known {
		return name
	}
	return fmt.Sprintf("DataType(%d)", int(t))
}

// Element is a Go type that a tensor can be made from, and read as.
type Element interface {
	float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | bool
}

func typeOf[T Element]() DataType {
	var zero T
	name := fmt.Sprintf("%T", zero)
	if name == "bool" {
		return Bool
	}
	for dataType, known := range typeNames {
		if known == name {
			return dataType
		}
	}
	return 0
}

// TensorInfo describes an input or an output.
type TensorInfo struct {
	Name  string
	Type  DataType
	Shape []int64 // Outermost first. An open size is -1.
}

// Tensor is an immutable row-major array. It lives in Go's memory, so there is nothing to close.
type Tensor struct {
	dataType DataType
	shape    []int64
	bytes    []byte
}

// NewTensor copies values into a tensor of the given shape. Pictures are {batch, channels, height, width}.
func NewTensor[T Element](shape []int64, values []T) (*Tensor, error) {
	count := 1.0 // A float cannot wrap around.
	for _, size := range shape {
		if size < 0 {
			return nil, invalid("the shape %v has a negative size", shape)
		}
		count *= float64(size)
	}
	if count != float64(len(values)) {
		return nil, invalid("a tensor of shape %v needs %.0f values, not %d", shape, count, len(values))
	}
	return &Tensor{typeOf[T](), append([]int64{}, shape...), append([]byte{}, bytesOf(values)...)}, nil
}

// Type returns the type of the elements.
func (t *Tensor) Type() DataType { return t.dataType }

// Shape returns the sizes, outermost first.
func (t *Tensor) Shape() []int64 { return append([]int64{}, t.shape...) }

// Values returns a copy of the tensor's elements. T must be their type, or float32 for [Float16] and [BFloat16].
func Values[T Element](t *Tensor) ([]T, error) {
	if t == nil {
		return nil, invalid("the tensor is nil")
	}
	if typeOf[T]() == Float32 && (t.dataType == Float16 || t.dataType == BFloat16) {
		wide, err := t.cast(Float32)
		if err != nil {
			return nil, err
		}
		t = wide
	}
	if typeOf[T]() != t.dataType {
		return nil, invalid("the tensor holds %v, not %v", t.dataType, typeOf[T]())
	}
	var element T
	values := make([]T, len(t.bytes)/int(unsafe.Sizeof(element)))
	copy(bytesOf(values), t.bytes)
	return values, nil
}

func (t *Tensor) cast(dataType DataType) (*Tensor, error) {
	var from, to *C.texelnet_tensor
	if err := t.toHandle(&from); err != nil {
		return nil, err
	}
	defer C.texelnet_tensor_destroy(from)
	if err := call(func() C.texelnet_status { return C.texelnet_tensor_cast(from, C.int32_t(dataType), &to) }); err != nil {
		return nil, err
	}
	defer C.texelnet_tensor_destroy(to)
	return fromHandle(to), nil
}

func bytesOf[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(first(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

func (t *Tensor) toHandle(handle **C.texelnet_tensor) error {
	shape, rank := cShape(t.shape)
	data, size := unsafe.Pointer(first(t.bytes)), C.size_t(len(t.bytes))
	return call(func() C.texelnet_status {
		return C.texelnet_tensor_create(C.int32_t(t.dataType), shape, rank, data, size, handle)
	})
}

func fromHandle(handle *C.texelnet_tensor) *Tensor {
	return &Tensor{
		DataType(C.texelnet_tensor_type(handle)),
		cloned[int64](unsafe.Pointer(C.texelnet_tensor_shape(handle)), C.texelnet_tensor_rank(handle)),
		cloned[byte](C.texelnet_tensor_data(handle), C.texelnet_tensor_byte_size(handle)),
	}
}
