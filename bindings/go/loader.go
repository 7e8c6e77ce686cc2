package texelnet

// #include <texelnet/texelnet.h>
import "C"

import (
	"io"
	"io/fs"
	"path"
	"unsafe"
)

const pieceBytes = 1 << 20

// LoadFS is [Load] for a model in a file system, such as an embed.FS, with any files of weights that lie beside it.
func LoadFS(files fs.FS, name string, options ...Option) (*Model, error) {
	return withNetwork(inPieces(besideModel(files, name)), options, build)
}

// WithConstant turns an input of an ONNX model into a constant.
func WithConstant(input string, value *Tensor) Option {
	return func(s *settings) error {
		s.constants = append(s.constants, constant{input, value})
		return nil
	}
}

type constant struct {
	input string
	value *Tensor
}

// opener gets "" for the model, and then the name of each file in which that keeps weights.
type opener func(file string) (io.ReadCloser, error)

func besideModel(files fs.FS, name string) opener {
	return func(file string) (io.ReadCloser, error) {
		if file == "" {
			return files.Open(name)
		}
		return files.Open(path.Join(path.Dir(name), file))
	}
}

func inPieces(open opener) reader {
	return func(chosen *settings, network **C.texelnet_network) error {
		var loader *C.texelnet_loader
		if err := call(func() C.texelnet_status { return C.texelnet_loader_create(&loader) }); err != nil {
			return err
		}
		defer C.texelnet_loader_destroy(loader)
		if err := appendFiles(loader, open); err != nil {
			return err
		}
		for _, each := range chosen.constants {
			if err := each.addTo(loader); err != nil {
				return err
			}
		}
		return withText(chosen.signature, func(signature *C.char) C.texelnet_status {
			return C.texelnet_loader_network(loader, signature, network)
		})
	}
}

func (c constant) addTo(loader *C.texelnet_loader) error {
	given, err := inputHandles([]*Tensor{c.value})
	defer destroyTensors(given)
	if err != nil {
		return err
	}
	return withText(c.input, func(input *C.char) C.texelnet_status {
		return C.texelnet_loader_constant(loader, input, given[0])
	})
}

func appendFiles(loader *C.texelnet_loader, open opener) error {
	file := ""
	for index := C.size_t(0); ; index++ {
		if err := appendFile(loader, file, open); err != nil {
			return err
		}
		var next *C.char
		err := call(func() C.texelnet_status { return C.texelnet_loader_external_file(loader, index, &next) })
		if err != nil || next == nil {
			return err
		}
		file = C.GoString(next)
	}
}

func appendFile(loader *C.texelnet_loader, file string, open opener) error {
	stream, err := open(file)
	if err != nil {
		return &Error{C.TEXELNET_ERROR_IO, err.Error()}
	}
	defer stream.Close()
	piece := make([]byte, pieceBytes)
	for {
		size, ending := stream.Read(piece)
		if ending != nil && ending != io.EOF {
			return &Error{C.TEXELNET_ERROR_IO, ending.Error()}
		}
		err := withText(file, func(file *C.char) C.texelnet_status {
			return C.texelnet_loader_append(loader, file, unsafe.Pointer(first(piece)), C.size_t(size))
		})
		if err != nil || ending == io.EOF {
			return err
		}
	}
}
