"""A recurrent network, run with --state, gives what ONNX Runtime gives when it is fed by hand."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from onnx.helper import make_node
from onnx_models import random, texelnet

STATES = ["--state", "next_hidden=hidden", "--state", "next_count=count"]


@pytest.fixture
def model(tmp_path):
    """A convolutional gated unit that forgets slowly, and a counter. Its states come first and last."""
    nodes = [
        make_node("Concat", ["x", "hidden"], ["both"], axis=1),
        make_node("Conv", ["both", "w"], ["mixed"], pads=[1] * 4),
        make_node("Tanh", ["mixed"], ["wanted"]),
        make_node("Sub", ["wanted", "hidden"], ["gap"]),
        make_node("Mul", ["gap", "rate"], ["change"]),
        make_node("Add", ["hidden", "change"], ["next_hidden"]),
        make_node("ReduceMean", ["next_hidden"], ["y"], axes=[1]),
        make_node("Add", ["count", "step"], ["next_count"]),
    ]
    inputs = [
        helper.make_tensor_value_info("hidden", onnx.TensorProto.FLOAT, ["batch", 6, 9, 7]),
        helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 3, 9, 7]),
        helper.make_tensor_value_info("count", onnx.TensorProto.INT64, []),
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in ("y", "next_hidden", "next_count")]
    constants = {"w": random(6, 9, 3, 3) / 4, "rate": np.float32(0.1), "step": np.int64(1001)}
    graph = helper.make_graph(
        nodes, "gated", inputs, outputs, [numpy_helper.from_array(v, k) for k, v in constants.items()]
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), tmp_path / "m.onnx")
    np.save(tmp_path / "x.npy", random(1, 3, 9, 7, seed=1))
    return tmp_path / "m.onnx"


@pytest.mark.parametrize(
    ("flags", "tolerance"),
    [
        (["--precision", "fp32", "--verify"], 1e-5),
        (["--hint", "device.renderer=Mali-G57"], 3e-3),
        (["--precision", "auto"], 3e-3),
        (["--backend", "reference"], 1e-5),
    ],
)
def test_twenty_frames_match_onnx_runtime(model, flags, tolerance):
    session = onnxruntime.InferenceSession(model)
    feed = {"x": np.load(model.parent / "x.npy"), "hidden": np.zeros((1, 6, 9, 7), np.float32), "count": np.array(0)}
    for _ in range(20):
        y, feed["hidden"], feed["count"] = session.run(None, feed)

    texelnet("run", model, model.parent / "x.npy", "-o", model.parent, "--frames", 20, *STATES, *flags)
    actual = [np.load(model.parent / f"output_{i}.npy") for i in range(3)]
    np.testing.assert_allclose(actual[0], y, atol=tolerance)
    np.testing.assert_allclose(actual[1], feed["hidden"], atol=tolerance)
    assert actual[2] == 20020


def test_bench_keeps_the_state_on_the_gpu(model):
    for flags in ([], ["--textures"], ["--in-flight", 2]):
        assert json.loads(texelnet("bench", model, *STATES, "--runs", 2, "--json", *flags).stdout)["runs"] == 2


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ("next_hidden=hiden", 'no input called "hiden"; the inputs are: hidden, x, count'),
        ("hidden_out=hidden", 'no output called "hidden_out", only "y", "next_hidden", "next_count"'),
        ("y=hidden", '"y" (1x1x9x7 float32) cannot feed the input "hidden" (?x6x9x7 float32)'),
    ],
)
def test_a_wrong_state_is_named(model, state, words):
    assert words in texelnet("bench", model, "--state", state, status=1).stderr
