"""InferenceSession, against ONNX Runtime's."""

import numpy as np
import onnx
import onnxruntime
import pytest

import texelnet

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def parsed(text):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 18]> {text}')


@pytest.fixture
def path(tmp_path):
    model = parsed("""scaler (float[batch, 3] x, float[1] gain) => (float[batch, 3] y, int64[?] best)
        <float[1] gain = {2}, float[3] bias = {1, 2, 3}> {
          scaled = Mul(x, gain)
          y = Add(scaled, bias)
          best = ArgMax<axis = 1, keepdims = 0>(y)
        }""")
    model.producer_name, model.domain, model.model_version = "a maker", "org.example", 7
    model.doc_string, model.graph.doc_string = 'It says "so".', "Two\nlines"
    onnx.helper.set_model_props(model, {"character": "a\n\\\n\t\n\u3000\n\u2028\n\x85\n字", "empty": ""})
    onnx.save(model, tmp_path / "modèle.onnx")
    return tmp_path / "modèle.onnx"


def described(arguments):
    return [(one.name, one.type, one.shape) for one in arguments]


def test_it_describes_a_model_as_onnx_runtime_does(path):
    theirs = onnxruntime.InferenceSession(path)
    for ours in map(texelnet.InferenceSession, (path, str(path), path.read_bytes())):
        assert described(ours.get_inputs()) == described(theirs.get_inputs())
        assert described(ours.get_overridable_initializers()) == described(theirs.get_overridable_initializers())
        assert described(ours.get_outputs())[0] == described(theirs.get_outputs())[0]
        for field, value in vars(ours.get_modelmeta()).items():
            assert value == getattr(theirs.get_modelmeta(), field)


@pytest.mark.parametrize("wanted", [None, [], ["best"], ["best", "y"], ("y",)])
def test_it_gives_what_onnx_runtime_gives(path, wanted):
    ours, theirs = texelnet.InferenceSession(path), onnxruntime.InferenceSession(path)
    minus = np.array([-5], np.float32)
    feeds = [{"x": X}, {"x": X[:1].tolist()}, {"x": X, "gain": minus}, {"x": X.T.copy().T}]
    for feed in [*feeds, {"x": onnxruntime.OrtValue.ortvalue_from_numpy(X)}]:
        for actual, expected in zip(ours.run(wanted, feed), theirs.run(wanted, feed), strict=True):
            np.testing.assert_array_equal(actual, expected, strict=True)


def test_an_input_may_leave_its_number_of_axes_open():
    model = parsed("product (float[] a, float[] b) => (float[] c) { c = MatMul(a, b) }").SerializeToString()
    session = texelnet.InferenceSession(model)
    assert described(session.get_inputs()) == described(onnxruntime.InferenceSession(model).get_inputs())
    for a, b in [(X, X.T), (X[0], X[1]), (np.stack([X, -X]), X[0]), (X.T, X)]:
        np.testing.assert_array_equal(session.run(None, {"a": a, "b": b})[0], a @ b, strict=True)
    engine = texelnet.Engine(model, shapes={"a": X.shape, "b": X.T.shape})
    assert engine.outputs[0].shape == (2, 2)
    assert engine.verify([X, X[0]]) is None
    with pytest.raises(texelnet.Error, match='"a" has more than 6 axes'):
        engine.run([np.ones([1] * 7), X])


def test_such_an_input_may_be_a_state_or_lie_inside_another_network():
    model = parsed("appending (float[] s, float[] x) => (float[] y) { y = Concat<axis = 1>(s, x) }").SerializeToString()
    for options in ({"shapes": {"s": (2, None)}}, {"initial_state": {"s": X[:, :0]}}):
        engine = texelnet.Engine(model, state={"y": "s"}, **options)
        engine.run(X)
        engine.truncate_state(1)
        np.testing.assert_array_equal(engine.run(X)["y"], np.hstack([X[:, :1], X]))
    with pytest.raises(texelnet.Error, match='state "s" has, so give its shape'):
        texelnet.Engine(model, state={"y": "s"})

    network = texelnet.Network()
    x = network.input("x", X.shape)
    network.output("y", x.then(texelnet.load_model(model), [x]))
    np.testing.assert_array_equal(texelnet.Engine(network).run(X)["y"], np.hstack([X, X]))


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_sequences_are_reversed_by_their_own_lengths(precision):
    text = "reverser (float[t, b, 2] x, int64[b] n) => (float[t, b, 2] y) { y = ReverseSequence(x, n) }"
    model = parsed(text).SerializeToString()
    session = texelnet.InferenceSession(model, providers=[("TexelnetExecutionProvider", {"precision": precision})])
    for steps, lengths in [(5, [5, 2, 1]), (3001, [2999, 3001])]:
        x = (np.arange(steps * len(lengths) * 2, dtype=np.float32) % 1001).reshape(steps, -1, 2)
        feed = {"x": x, "n": np.array(lengths)}
        np.testing.assert_array_equal(session.run(None, feed), onnxruntime.InferenceSession(model).run(None, feed))


def test_it_accepts_options_for_other_hardware_and_passes_on_its_own(path, tmp_path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 3
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    options.add_free_dimension_override_by_name("batch", 2)
    providers = [("CUDAExecutionProvider", {"device_id": 1}), "CPUExecutionProvider"]
    session = texelnet.InferenceSession(path, sess_options=options, providers=providers, disabled_optimizers=["x"])
    assert session.get_providers() == ["TexelnetExecutionProvider", "CPUExecutionProvider"]
    assert options.optimized_model_filepath.endswith("optimised.onnx")
    assert not (tmp_path / "optimised.onnx").exists()

    fine = {"x": X + np.float32(1 / 4096)}
    exact = session.run(["y"], fine)[0]
    np.testing.assert_array_equal(exact, 2 * fine["x"] + [1, 2, 3])
    session.set_providers(["TexelnetExecutionProvider"], [{"precision": "fp16"}])
    assert not np.array_equal(session.run(["y"], fine)[0], exact)


@pytest.mark.parametrize("add", ["add_initializer", "add_external_initializers"])
def test_it_refuses_options_that_replace_weights(path, add):
    options, bias = onnxruntime.SessionOptions(), onnxruntime.OrtValue.ortvalue_from_numpy(X[0])
    getattr(options, add)(*(("bias", bias) if add == "add_initializer" else (["bias"], [bias])))
    with pytest.raises(texelnet.Error, match=add) as caught:
        texelnet.InferenceSession(path, options)
    assert caught.value.code == "unsupported"


def test_its_errors_name_the_cause(path, tmp_path):
    session = texelnet.InferenceSession(path)
    stopped = onnxruntime.RunOptions()
    stopped.terminate = True
    for call, words in [
        (lambda: session.run(["z"], {"x": X}), 'no output "z"'),
        (lambda: session.run(None, {}), 'missing: "x"'),
        (lambda: session.run(None, {"x": X, "bias": X[0]}), 'no input "bias"'),
        (lambda: session.run(None, {"x": X}, stopped), "terminate"),
        (lambda: session.run(None, {"x": X}, onnxruntime.RunOptions()), "LoRA"),
        (session.io_binding, "not supported"),
        (lambda: texelnet.InferenceSession(tmp_path / "absent.onnx"), "absent.onnx"),
        (lambda: texelnet.InferenceSession(path, None, ["a", "b"], [{}]), "2 providers"),
        (lambda: texelnet.onnx_metadata(b"<html>"), "HTML"),
    ]:
        with pytest.raises(texelnet.Error, match=words):
            call()
