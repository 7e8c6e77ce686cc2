package texelnet

import (
	"encoding/binary"
	"math"
)

// widened decodes packed Float16 or BFloat16 elements, which Go has no type for.
func widened(dataType DataType, bytes []byte) []float32 {
	values := make([]float32, len(bytes)/2)
	for i := range values {
		bits := uint32(binary.LittleEndian.Uint16(bytes[2*i:]))
		if dataType == BFloat16 {
			values[i] = math.Float32frombits(bits << 16)
		} else {
			values[i] = fromHalf(bits)
		}
	}
	return values
}

func fromHalf(bits uint32) float32 {
	const exponent = 0x7c00
	shifted := bits&0x8000<<16 | bits&0x7fff<<13
	if bits&exponent == exponent {
		return math.Float32frombits(shifted | 0x7f800000)
	}
	return math.Float32frombits(shifted) * 0x1p112 // The difference between the two exponents' biases.
}
