package texelnet_test

import (
	"errors"
	"fmt"
	"log"

	"texelnet"
)

func Example() {
	model, err := texelnet.Load("testdata/scores.onnx", texelnet.WithShape("x", 1, 2))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	input, err := texelnet.NewTensor([]int64{1, 2}, []float32{3, 4})
	if err != nil {
		log.Fatal(err)
	}
	outputs, err := model.Run(input)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := texelnet.Values[float32](outputs[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Outputs()[0].Name, scores)
	// Output: scores [3 10 0]
}

func ExampleDeclaredInputs() {
	inputs, err := texelnet.DeclaredInputs("testdata/scores.onnx")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inputs)
	// Output: [{x float32 [-1 2]}]
}

func ExampleCode() {
	_, err := texelnet.Load("missing.onnx")
	fmt.Println(errors.Is(err, texelnet.ErrIO))
	fmt.Println(err)
	// Output:
	// true
	// texelnet: missing.onnx: No such file or directory
}
