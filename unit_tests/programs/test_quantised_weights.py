"""Dynamically quantised and 4-bit models give what ONNX Runtime gives, and their weights stay small."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.helper import make_node
from onnx.reference import ReferenceEvaluator
from onnx_models import random, run_model, save_model, texelnet

PLANS = [
    [],
    ["--hint", "device.renderer=Mali-G57", "--hint", "debug.poison=1"],
    ["--hint", "device.renderer=Adreno (TM) 630"],
    ["--limits", "es30-min"],
]


def random_bytes(dtype, *shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8).view(dtype)


def run_in_fp16(model, x, *flags):
    np.save(model.parent / "x.npy", x)
    texelnet("run", model, model.parent / "x.npy", "-o", model.parent / "out", *flags)
    return np.load(model.parent / "out/output_0.npy")


def error_of(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def run_onnxruntime(model, x):
    return onnxruntime.InferenceSession(model).run(None, {"x": x})[0]


def weight_bytes(model, *flags):
    return json.loads(texelnet("info", model, "--json", *flags).stdout)["totals"]["constant_bytes"]


@pytest.mark.parametrize(
    ("shape", "weight_type", "x_zero", "zero_shape"),
    [((2, 9, 301), np.int8, 131, (13,)), ((301,), np.uint8, 7, ()), ((3, 301), np.uint8, [[1], [200], [255]], (1, 13))],
)
def test_integer_products_are_exact_in_every_plan(tmp_path, shape, weight_type, x_zero, zero_shape):
    x, w = random_bytes(np.uint8, *shape), random_bytes(weight_type, 301, 13, seed=1)
    constants = {"w": w, "x0": np.array(x_zero, np.uint8), "w0": random_bytes(weight_type, *zero_shape, seed=2)}
    node = make_node("MatMulInteger", ["x", "w", "x0", "w0"], ["y"])
    model = save_model(tmp_path / "m.onnx", [node], shape, constants, input_type=onnx.TensorProto.UINT8)
    expected = (x.astype(np.int32) - constants["x0"]) @ (w.astype(np.int32) - constants["w0"])
    for flags in PLANS:
        np.testing.assert_array_equal(run_in_fp16(model, x, *flags), expected, strict=True)
    run_model(model, x, "--verify")


def test_an_integer_convolution_is_exact_in_every_plan(tmp_path):
    x = random_bytes(np.uint8, 1, 6, 7, 5)
    constants = {"w": random_bytes(np.uint8, 4, 3, 3, 3, seed=1), "x0": np.uint8(99), "w0": np.uint8(140)}
    node = make_node("ConvInteger", ["x", "w", "x0", "w0"], ["y"], pads=[1, 0, 1, 2], group=2)
    model = save_model(tmp_path / "m.onnx", [node], x.shape, constants, input_type=onnx.TensorProto.UINT8)
    for flags in PLANS:
        np.testing.assert_array_equal(run_in_fp16(model, x, *flags), run_onnxruntime(model, x), strict=True)


@pytest.mark.parametrize("x", [random(5, 40), random(5, 40) + 3, random(5, 40) - 3, np.zeros((5, 40), np.float32)])
def test_the_range_of_dynamic_quantisation_includes_zero(tmp_path, x):
    outputs = ["y", "scale", "zero"]
    model = save_model(
        tmp_path / "m.onnx", [make_node("DynamicQuantizeLinear", ["x"], outputs)], x.shape, outputs=outputs
    )
    y, scale, zero = run_model(model, x)
    expected = onnxruntime.InferenceSession(model).run(None, {"x": x})
    np.testing.assert_array_equal(y, expected[0], strict=True)
    np.testing.assert_allclose(scale, expected[1], rtol=1e-6, strict=True)
    np.testing.assert_array_equal(zero, expected[2], strict=True)


def test_scales_too_small_for_fp16_are_kept(tmp_path):
    nodes = [
        make_node("DynamicQuantizeLinear", ["x"], ["q", "x_scale", "x0"]),
        make_node("Mul", ["x_scale", "w_scale"], ["scale"]),
        make_node("MatMulInteger", ["q", "w", "x0"], ["sums"]),
        make_node("Cast", ["sums"], ["reals"], to=onnx.TensorProto.FLOAT),
        make_node("Mul", ["reals", "scale"], ["y"]),
    ]
    constants = {"w": random_bytes(np.int8, 64, 12), "w_scale": (random(12) + 2) * 1e-5}
    model = save_model(tmp_path / "m.onnx", nodes, [1, 9, 64], constants)
    x = random(1, 9, 64).astype(np.float16).astype(np.float32) / 8
    expected = ReferenceEvaluator(str(model)).run(None, {"x": x})[0]
    for flags in PLANS:
        assert error_of(run_in_fp16(model, x, *flags), expected) < 1e-3


def test_onnx_runtimes_fused_form(tmp_path):
    node = make_node("DynamicQuantizeMatMul", ["x", "w", "scale", "w0", "bias"], ["y"], domain="com.microsoft")
    constants = {"w": random_bytes(np.uint8, 20, 6), "scale": np.float32(0.01), "w0": np.uint8(120), "bias": random(6)}
    model = save_model(tmp_path / "m.onnx", [node], [3, 20], constants)
    assert error_of(run_model(model, random(3, 20))[0], run_onnxruntime(model, random(3, 20))) < 1e-5


def blocked_model(path, shape, outputs, block, bits=4, zero_type=None):
    groups = -(-shape[-1] // block)
    constants = {
        "w": random_bytes(np.uint8, outputs, groups, block * bits // 8),
        "scales": random(outputs * groups) * 1e-2,
        "bias": random(outputs),
    }
    if zero_type == np.uint8:
        constants["zeros"] = random_bytes(np.uint8, outputs * -(-groups * bits // 8), seed=1)
    elif zero_type == np.float32:
        constants["zeros"] = random(outputs * groups, seed=1) * 4 + 8
    inputs = ["x", "w", "scales", "zeros" if zero_type else "", "", "bias"]
    node = make_node(
        "MatMulNBits", inputs, ["y"], domain="com.microsoft", K=shape[-1], N=outputs, bits=bits, block_size=block
    )
    return save_model(path / "m.onnx", [node], shape, constants)


@pytest.mark.parametrize(
    ("shape", "block", "bits", "zero_type"),
    [
        ((1, 70), 16, 4, None),
        ((2, 9, 70), 32, 4, np.uint8),
        ((3, 64), 128, 4, np.float32),
        ((5, 50), 16, 8, np.uint8),
        ((5, 80), 16, 2, np.uint8),
    ],
)
def test_blocks_of_few_bits(tmp_path, shape, block, bits, zero_type):
    model = blocked_model(tmp_path, shape, 13, block, bits, zero_type)
    x = random(*shape)
    expected = run_onnxruntime(model, x)
    assert error_of(run_model(model, x, "--verify")[0], expected) < 1e-5
    for flags in PLANS[1:]:
        assert error_of(run_in_fp16(model, x, *flags), expected) < 2e-3


@pytest.mark.parametrize("block", [16, 32])
def test_four_bits_take_little_more_than_a_quarter_of_fp16(tmp_path, block):
    model = blocked_model(tmp_path, (8, 768), 384, block, zero_type=np.uint8)
    in_fp16 = weight_bytes(model, "--precision", "fp16")
    assert in_fp16 <= 0.35 * 2 * 768 * 384
    # These scales have 24 significant bits, which the default keeps.
    assert in_fp16 < weight_bytes(model) <= 1.2 * in_fp16


def test_a_table_of_bytes_takes_a_byte_for_each(tmp_path):
    """It is large enough to go up in several strips."""
    table = random_bytes(np.int8, 30001, 190)
    rows = np.array([0, 30000, 12345, 22222])
    node = make_node("Gather", ["table", "x"], ["y"])
    model = save_model(tmp_path / "m.onnx", [node], [4], {"table": table}, input_type=onnx.TensorProto.INT64)
    np.testing.assert_array_equal(run_in_fp16(model, rows), table[rows], strict=True)
    assert weight_bytes(model) < 1.05 * table.size


def test_weights_that_are_packed_for_one_device_are_refused(tmp_path):
    path = blocked_model(tmp_path, (1, 64), 8, 32)
    model = onnx.load(path)
    model.graph.node[0].attribute.append(onnx.helper.make_attribute("weight_prepacked", 1))
    onnx.save(model, path)
    assert "weight_prepacked" in texelnet("info", path, status=1).stderr


def test_weights_of_the_wrong_size_are_refused(tmp_path):
    path = blocked_model(tmp_path, (1, 64), 8, 32)
    model = onnx.load(path)
    next(attribute for attribute in model.graph.node[0].attribute if attribute.name == "N").i = 9
    onnx.save(model, path)
    assert "its weights must have 288 elements, not 256" in texelnet("info", path, status=1).stderr
