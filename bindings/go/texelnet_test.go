package texelnet

import (
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
)

const modelPath = "testdata/scores.onnx"

// must ends the tests at an error that none of them expects.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t *testing.T, options ...Option) *Model {
	model := must(Load(modelPath, append([]Option{WithShape("x", 1, 2)}, options...)...))
	t.Cleanup(func() { model.Close() })
	return model
}

func pair(a, b float32) *Tensor { return must(NewTensor([]int64{1, 2}, []float32{a, b})) }

func expectEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

func expectScores(t *testing.T, model *Model, x float32) {
	t.Helper()
	expectEqual(t, must(Values[float32](must(model.Run(pair(x, 1)))[0])), []float32{x, 2*x + 1, 0})
}

func expectInReport(t *testing.T, model *Model, words string) {
	t.Helper()
	if report := must(model.Report()); !strings.Contains(report, words) {
		t.Errorf("%s is not in %s", words, report)
	}
}

func inParallel(count int, work func(i int)) {
	var group sync.WaitGroup
	for i := 0; i < count; i++ {
		group.Add(1)
		go func(i int) {
			defer group.Done()
			work(i)
		}(i)
	}
	group.Wait()
}

func TestConstantsFromAFileOrAFileSystem(t *testing.T) {
	constant := WithConstant("x", pair(3, 1))
	for _, model := range []*Model{must(Load(modelPath, constant)), must(LoadFS(os.DirFS("."), modelPath, constant))} {
		expectEqual(t, must(Values[float32](must(model.Run())[0])), []float32{3, 7, 0})
		model.Close()
	}
	_, err := LoadFS(os.DirFS("."), "absent.onnx")
	expectError(t, err, ErrIO, "absent.onnx")
}

func TestVerifyAndProfile(t *testing.T) {
	model := load(t, WithPrecision(FP16))
	expectEqual(t, must(model.Verify(pair(1, 2))), "")
	expectEqual(t, strings.Contains(must(model.Verify(pair(60000, 2))), "fp16"), true)
	expectEqual(t, strings.Contains(must(model.Profile(pair(1, 2))), `"ms"`), true)
}

func TestInputsAndOutputsOfEachType(t *testing.T) {
	model := must(LoadBytes(must(os.ReadFile(modelPath)), WithShape("x", 2, 2)))
	defer model.Close()
	model.Inputs()[0].Shape[0] = 99
	expectEqual(t, fmt.Sprint(model.Inputs()), "[{x float32 [2 2]}]")
	expectEqual(t, fmt.Sprint(model.Outputs()), "[{scores float32 [2 3]} {best int64 [2]} {halves float16 [2 3]}]")

	outputs := must(model.Run(must(NewTensor([]int64{2, 2}, []int8{3, 4, -1, -2}))))
	expectEqual(t, outputs[0].Shape(), []int64{2, 3})
	expectEqual(t, must(Values[float32](outputs[0])), []float32{3, 10, 0, 0, 0, 3})
	expectEqual(t, must(Values[int64](outputs[1])), []int64{1, 2})
	expectEqual(t, outputs[2].Type(), Float16)
	expectEqual(t, must(Values[float32](outputs[2])), []float32{3, 10, 0, 0, 0, 3})
}

func TestOneModelTakesEverySize(t *testing.T) {
	model := must(Load(modelPath, WithReserve("x", 300, 2), WithOption("sizes_kept", "1")))
	defer model.Close()
	for _, batch := range []int64{3, 1, 300} {
		outputs := must(model.Run(must(NewTensor([]int64{batch, 2}, make([]float32, 2*batch)))))
		expectEqual(t, outputs[0].Shape(), []int64{batch, 3})
	}
	expectInReport(t, model, `"builds":1,`)
	_, err := Load(modelPath, WithOption("size_kept", "1"))
	expectError(t, err, ErrInvalidArgument, "sizes_kept")
}

func TestAStateGrowsAndIsReadSetAndCut(t *testing.T) {
	model := must(Load("testdata/appending.onnx", WithState("present", "past")))
	defer model.Close()
	expectEqual(t, model.WriteState("past", pair(1, 2)), nil)
	must(model.Run(pair(3, 4)))
	expectEqual(t, must(Values[float32](must(model.Run(pair(5, 6)))[0])), []float32{1, 2, 3, 4, 5, 6})
	expectEqual(t, model.TruncateState(2), nil)
	expectEqual(t, must(Values[float32](must(model.ReadState("past")))), []float32{1, 2, 3, 4})
	expectEqual(t, model.ResetState(), nil)
	expectEqual(t, must(model.ReadState("past")).Shape(), []int64{0, 2})
}

func TestADecoderKeepsItsCache(t *testing.T) {
	model := must(Load("testdata/decoder.onnx", WithDecoder(1)))
	defer model.Close()
	must(model.Run(pair(9, 0)))
	expectEqual(t, must(Values[int64](must(model.Run(pair(10, 9)))[0])), []int64{1})
}

func TestTensors(t *testing.T) {
	values := []uint8{1, 2}
	tensor := must(NewTensor([]int64{2}, values))
	values[0] = 9
	expectEqual(t, must(Values[uint8](tensor)), []uint8{1, 2})
	expectEqual(t, must(Values[bool](must(NewTensor(nil, []bool{true})))), []bool{true})
	expectEqual(t, must(Values[int32](must(NewTensor[int32]([]int64{0, 3}, nil)))), []int32{})

	_, err := Values[float32](tensor)
	expectError(t, err, ErrInvalidArgument, "holds uint8, not float32")
	_, err = NewTensor([]int64{3}, values)
	expectError(t, err, ErrInvalidArgument, "needs 3 values, not 2")
	_, err = NewTensor([]int64{-1, -2}, values)
	expectError(t, err, ErrInvalidArgument, "negative")
	_, err = NewTensor[uint8]([]int64{1 << 32, 1 << 32}, nil)
	expectError(t, err, ErrInvalidArgument, "not 0")
}

func TestHalves(t *testing.T) {
	widened := func(dataType DataType, bytes []byte) []float32 {
		values, err := Values[float32](&Tensor{dataType, []int64{int64(len(bytes) / 2)}, bytes})
		if err != nil {
			t.Fatal(err)
		}
		return values
	}
	expectEqual(t, widened(Float16, []byte{0x00, 0xbe, 0x01, 0x00, 0xff, 0x7b, 0x00, 0xfc}),
		[]float32{-1.5, 0x1p-24, 65504, float32(math.Inf(-1))})
	expectEqual(t, widened(BFloat16, []byte{0xc0, 0xbf}), []float32{-1.5})
}

func TestMistakesAreErrors(t *testing.T) {
	_, err := Load(modelPath, WithShape("x", 1, 3))
	expectError(t, err, ErrInvalidArgument, "1x3")
	_, err = Load(modelPath + "\x00.bak")
	expectError(t, err, ErrInvalidArgument, "NUL")
	_, err = LoadBytes([]byte("not a model"))
	expectError(t, err, ErrInvalidFile, "")
	_, err = Load(modelPath, WithShape("x", 1, 2), WithBackends("nothing"))
	expectError(t, err, ErrInvalidArgument, `no backend called "nothing"`)
	_, err = Load(modelPath, WithThreads(-1))
	expectError(t, err, ErrInvalidArgument, "threads")
	expectError(t, LoadPlugin("missing.so"), ErrIO, "missing.so")
	expectError(t, LoadPluginConfig("missing.conf"), ErrIO, "missing.conf")
	expectError(t, SetLogTags("chatter"), ErrInvalidArgument, "chatter")

	model := load(t)
	for words, inputs := range map[string][]*Tensor{
		"takes 1 input":   {},
		"is nil":          {nil},
		"must have shape": {must(NewTensor([]int64{1}, []float32{0}))},
		"":                {{}},
	} {
		if _, err = model.Run(inputs...); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	expectScores(t, model, 2)
}

func TestAutoPrecisionKeepsWhatOverflows(t *testing.T) {
	searched := load(t, WithPrecision(Auto), WithSample(pair(1e6, 1)))
	expectScores(t, searched, 1e6)
	expectScores(t, load(t, WithPrecisionChoice(must(searched.PrecisionChoice()))), 1e6)

	_, err := Load(modelPath, WithShape("x", 1, 2), WithPrecision(Auto))
	expectError(t, err, ErrInvalidArgument, "sample")
	_, err = Load(modelPath, WithShape("x", 1, 2), WithPrecision(Auto), WithSample(nil))
	expectError(t, err, ErrInvalidArgument, "nil")
}

func TestOptionsReachTheEngine(t *testing.T) {
	expectInReport(t, load(t, WithPrecision(FP32)), `"precision":"fp32"`)
	expectInReport(t, load(t, WithArithmetic(FP16)), `"arithmetic":"fp16"`)
	expectInReport(t, load(t, WithLimits(ES30MinLimits), WithHint("debug.poison", "1")), `"limits":"es30-min"`)
	expectScores(t, load(t, WithAPI(DesktopGL)), 2)

	var fractions []float64
	cache := t.TempDir()
	expectScores(t, load(t, WithTuning(), WithCache(cache), WithProgress(func(done float64) {
		fractions = append(fractions, done)
	})), 2)
	expectEqual(t, fractions[len(fractions)-1], 1.0)
	if len(must(os.ReadDir(cache))) == 0 {
		t.Error("the cache is empty")
	}
}

func TestBackends(t *testing.T) {
	names := must(Backends())
	expectEqual(t, names[:2], []string{"gl", "reference"})
	for _, name := range names {
		model := load(t, WithBackends(name, "reference"), WithThreads(2))
		expectInReport(t, model, `"backend":"`+name+`"`)
		inParallel(4, func(i int) { expectScores(t, model, float32(i)) })
	}
}

func TestLogSink(t *testing.T) {
	var lines []string
	expectEqual(t, SetLogSink(func(tag, message string) { lines = append(lines, tag+" "+message) }), nil)
	defer SetLogSink(nil)
	defer SetLogTags()
	expectEqual(t, SetLogTags("execution"), nil)
	model := load(t, WithBackends("reference"))
	inParallel(4, func(i int) { expectScores(t, model, 1) })
	if len(lines) != 4 || !strings.HasPrefix(lines[0], "execution reference took") {
		t.Errorf("got %q", lines)
	}
}

func TestGoroutinesShareAModelOrHaveTheirOwn(t *testing.T) {
	shared := load(t)
	inParallel(6, func(i int) {
		own := load(t)
		defer own.Close()
		for frame := 0; frame < 20; frame++ {
			expectScores(t, shared, float32(20*i+frame))
			expectScores(t, own, float32(frame))
		}
	})
}

func TestEachGoroutineGetsItsOwnError(t *testing.T) {
	inParallel(16, func(i int) {
		for attempt := 0; attempt < 100; attempt++ {
			path := fmt.Sprintf("missing-%d-%d.onnx", i, attempt)
			_, err := Load(path)
			expectError(t, err, ErrIO, path)
		}
	})
}

func TestUseAfterCloseIsAnError(t *testing.T) {
	model := load(t)
	inParallel(4, func(i int) {
		var err error
		for frame := 0; err == nil; frame++ {
			if i == 0 && frame == 5 {
				model.Close()
			}
			_, err = model.Run(pair(1, 1))
		}
		expectError(t, err, ErrClosed, "closed")
	})
	_, err := model.Report()
	expectError(t, err, ErrClosed, "closed")
	expectEqual(t, model.Close(), nil)
	_, err = new(Model).Run()
	expectError(t, err, ErrClosed, "closed")
}

func TestASignatureIsChosenByName(t *testing.T) {
	const path = "../../unit_tests/formats/signatures.tflite"
	_, err := Load(path)
	expectError(t, err, ErrInvalidArgument, `"negate", "square"`)
	model := must(Load(path, WithSignature("square"), WithShape("x", 1, 2)))
	defer model.Close()
	expectEqual(t, must(Values[float32](must(model.Run(pair(3, -2)))[0])), []float32{9, 4})
	expectEqual(t, must(DeclaredInputs(path, WithSignature("negate")))[0].Name, "negate_x:0")
}
