"""Old, composed and quantised operators give what ONNX Runtime gives. ONNX's own cases cover few of them."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.helper import make_node
from onnx_models import Array, random, run_model, save_model, texelnet

X = random(1, 4, 5, 6)


def run_onnxruntime(model: Path, x: Array) -> Any:
    return onnxruntime.InferenceSession(model).run(None, {"x": x})[0]


def floats(*values: float) -> Array:
    return np.array(values, np.float32)


SINGLE_NODES: list[tuple[int, str, list[Array], dict[str, Any]]] = [
    (9, "Softmax", [], {}),
    (11, "LogSoftmax", [], {"axis": -2}),
    (11, "Softmax", [], {"axis": 0}),
    (7, "Upsample", [], {"scales": [1.0, 1.0, 2.0, 1.5]}),
    (9, "Upsample", [floats(1, 1, 2, 3)], {"mode": "linear"}),
    (10, "Resize", [floats(1, 1, 0.6, 0.7)], {}),
    (10, "Resize", [floats(1, 1, 1.7, 0.6)], {}),
    (10, "Resize", [floats(1, 1, 0.6, 2)], {"mode": "linear"}),
    (11, "Resize", [floats(), floats(), np.array([1, 4, 7, 3])], {"mode": "linear"}),
    (
        13,
        "Resize",
        [floats(), floats(1, 1, 0.7, 1.6)],
        {"mode": "linear", "coordinate_transformation_mode": "align_corners"},
    ),
    (
        13,
        "Resize",
        [floats(0, 0, 0, 0, 1, 1, 1, 1), floats(1, 1, 1.5, 0.7)],
        {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"},
    ),
    *((19, "Pad", [np.array([0, 0, 2, -2, 0, 0, -1, 3])], {"mode": mode}) for mode in ("wrap", "reflect", "edge")),
    (9, "Clip", [], {"max": 0.25}),
    (9, "Pad", [], {"pads": [0, 1, 2, 0, 0, 0, 1, 3], "value": 7.0}),
    (9, "Slice", [], {"starts": [1, -4], "ends": [3, 1000], "axes": [1, 3]}),
    (11, "Squeeze", [], {}),
    (12, "Unsqueeze", [], {"axes": [-1]}),
    (17, "ReduceMax", [], {"axes": [1, 3], "keepdims": 0}),
    (11, "CumSum", [np.array(1, np.int32)], {}),
    (14, "CumSum", [np.array(-1)], {"exclusive": 1, "reverse": 1}),
    (13, "LpNormalization", [], {"axis": 1}),
    (13, "ReverseSequence", [np.array([3])], {"batch_axis": 0, "time_axis": 1}),
    (13, "GatherElements", [np.array([[[[0, -1], [2, 3]]]])], {"axis": 2}),
    (13, "GatherND", [np.array([[[3, 1], [0, -1]]])], {"batch_dims": 1}),
    (13, "ScatterND", [np.array([[0, 2, 1], [0, 0, 4]]), random(2, 6, seed=1)], {}),
]


@pytest.mark.parametrize(("opset", "op", "operands", "attributes"), SINGLE_NODES)
def test_single_node(tmp_path: Path, opset: int, op: str, operands: list[Array], attributes: dict[str, Any]) -> None:
    constants = {f"c{i}": operand for i, operand in enumerate(operands)}
    node = make_node(op, ["x", *constants], ["y"], **attributes)
    model = save_model(tmp_path / "m.onnx", [node], X.shape, constants, opset=opset)
    np.testing.assert_allclose(run_model(model, X)[0], run_onnxruntime(model, X), rtol=1e-4, atol=1e-5, strict=True)


def test_an_input_of_any_rank(tmp_path: Path) -> None:
    model = save_model(tmp_path / "m.onnx", [make_node("Neg", ["x"], ["y"])], None)
    np.testing.assert_array_equal(run_model(model, X)[0], -X, strict=True)


FOLDED_NODES: list[tuple[str, list[Array], dict[str, Any]]] = [
    ("Shape", [X], {"start": -3, "end": 9}),
    ("Size", [X], {}),
    ("ConstantOfShape", [np.array([2, 3])], {"value": onnx.numpy_helper.from_array(np.array([7], np.int32))}),
    ("Range", [np.array(9), np.array(-2), np.array(-3)], {}),
    ("Range", [np.array(value, np.float32) for value in (0, 1, 0.1)], {}),
    ("CumSum", [X, np.array(2)], {"exclusive": 1, "reverse": 1}),
    ("CumSum", [np.arange(6).reshape(2, 3), np.array(-1)], {}),
    ("NonZero", [X > 0.5], {}),
    ("Trilu", [X, np.array(-1)], {"upper": 0}),
    ("Trilu", [X], {}),
]


@pytest.mark.parametrize(("op", "operands", "attributes"), FOLDED_NODES)
def test_folded_node(tmp_path: Path, op: str, operands: list[Array], attributes: dict[str, Any]) -> None:
    constants = {f"c{i}": operand for i, operand in enumerate(operands)}
    model = save_model(tmp_path / "m.onnx", [make_node(op, list(constants), ["y"], **attributes)], X.shape, constants)
    np.testing.assert_allclose(run_model(model, X)[0], run_onnxruntime(model, X), rtol=1e-5, atol=1e-6, strict=True)


OUTPUT_STEP = 0.01
WEIGHTS = np.random.default_rng(2).integers(-60, 60, (6, 4, 3, 3), np.int8)
QUANTISED_CONSTANTS: dict[str, Array] = {
    "xs": np.array(1 / 128, np.float32),
    "xz": np.array(128, np.uint8),
    "ys": np.array(OUTPUT_STEP, np.float32),
    "yz": np.array(20, np.uint8),  # So negative results saturate.
    "ps": np.array(1 / 256, np.float32),
    "pz": np.array(0, np.uint8),
    "w": WEIGHTS,
    "matrix": WEIGHTS.reshape(-1)[:36].reshape(6, 6),
    "ws": np.linspace(0.0051, 0.0203, 6, dtype=np.float32),  # So no result lies exactly between two steps.
    "wz": np.zeros(6, np.int8),
    "bias": np.arange(6, dtype=np.int32) * 2000,
    "row": np.arange(6, dtype=np.uint8) * 40,
}
QUANTISED_NODES: list[tuple[str, str, dict[str, Any]]] = [
    ("QLinearConv", "q xs xz w ws wz ys yz bias", {"pads": [1, 1, 1, 1]}),
    ("QLinearMatMul", "q xs xz matrix ws wz ys yz", {}),
    ("QGemm", "flat xs xz matrix ws wz bias ys yz", {"transB": 1, "alpha": 0.5}),
    ("QLinearAdd", "q xs xz row ps pz ys yz", {}),
    ("QLinearMul", "q xs xz row ps pz ys yz", {}),
    ("QLinearConcat", "ys yz q xs xz q ps pz", {"axis": 1}),
    ("QLinearLeakyRelu", "q xs xz ys yz", {"alpha": 0.3}),
    ("QLinearSigmoid", "q xs xz ys yz", {}),
    ("QLinearSoftmax", "q xs xz ps pz", {"axis": 1, "opset": 13}),
    ("QLinearAveragePool", "q xs xz ys yz", {"kernel_shape": [2, 2]}),
    ("QLinearGlobalAveragePool", "q xs xz ys yz", {"channels_last": 1}),
]


@pytest.mark.parametrize(("op", "inputs", "attributes"), QUANTISED_NODES)
def test_quantised_node(tmp_path: Path, op: str, inputs: str, attributes: dict[str, Any]) -> None:
    x = np.round(X * 127) / 128  # Exactly on the steps, so only the output's rounding can differ.
    domain = "" if op in ("QLinearConv", "QLinearMatMul") else "com.microsoft"
    output_steps = ["ps", "pz"] if op == "QLinearSoftmax" else ["ys", "yz"]
    nodes = [
        make_node("QuantizeLinear", ["x", "xs", "xz"], ["q"]),
        make_node("Flatten", ["q"], ["flat"], axis=3),
        make_node(op, inputs.split(), ["r"], domain=domain, **attributes),
        make_node("DequantizeLinear", ["r", *output_steps], ["y"]),
    ]
    model = save_model(tmp_path / "m.onnx", nodes, X.shape, QUANTISED_CONSTANTS)
    np.testing.assert_allclose(run_model(model, x)[0], run_onnxruntime(model, x), atol=0.01 * OUTPUT_STEP, strict=True)


@pytest.mark.parametrize(("zero", "scale"), [(np.uint8(128), 0.5), (np.int8(-3), 1 / 64), (np.int16(9), 2**-15)])
def test_quantising_rounds(tmp_path: Path, zero: Any, scale: float) -> None:
    x = (X * 3).astype(np.float16).astype(np.float32)
    nodes = [make_node("QuantizeLinear", ["x", "s", "z"], ["q"]), make_node("DequantizeLinear", ["q", "s", "z"], ["y"])]
    model = save_model(tmp_path / "m.onnx", nodes, x.shape, {"s": np.array(scale, np.float32), "z": zero}, opset=21)
    np.save(tmp_path / "x.npy", x)
    texelnet("run", model, tmp_path / "x.npy", "-o", tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "output_0.npy"), run_onnxruntime(model, x), strict=True)


@pytest.mark.parametrize(("mode", "order"), [("DCR", (0, 3, 5, 1, 2, 4)), ("CRD", (0, 1, 3, 5, 2, 4))])
def test_space_to_depth_has_two_modes(tmp_path: Path, mode: str, order: tuple[int, ...]) -> None:
    x = random(2, 3, 4, 6)
    node = make_node("SpaceToDepth", ["x"], ["y"], blocksize=2, mode=mode)
    expected = x.reshape(2, 3, 2, 2, 3, 2).transpose(order).reshape(2, 12, 2, 3)
    np.testing.assert_array_equal(run_model(save_model(tmp_path / "m.onnx", [node], x.shape, opset=28), x)[0], expected)


@pytest.mark.parametrize("value", [1, ["a", "list"]])
def test_an_unknown_attribute_is_refused_only_in_an_unknown_opset(tmp_path: Path, value: Any) -> None:
    def model(opset: int, **more: Any) -> Path:
        return save_model(tmp_path / "m.onnx", [make_node("Elu", ["x"], ["y"], alpha=2.0, **more)], [4], opset=opset)

    texelnet("info", model(13, novel=value))
    texelnet("info", model(99))
    assert 'attribute "novel" is unknown, and opset 99' in texelnet("info", model(99, novel=value), status=1).stderr


def test_each_attribute_of_the_newest_known_opset_is_known_in_later_ones(tmp_path: Path) -> None:
    schemas = [schema for schema in onnx.defs.get_all_schemas() if schema.domain == "" and schema.since_version <= 29]
    nodes = [
        make_node(schema.name, ["x"], [schema.name], **dict.fromkeys([*schema.attributes, "novel"], 1))
        for schema in schemas
        if schema.name != "If"
    ]
    for node in nodes:
        node.attribute.sort(key=lambda attribute: attribute.name == "novel")  # The first that is unknown is named.
    model = save_model(tmp_path / "m.onnx", nodes, [4], opset=99, outputs=[node.op_type for node in nodes])
    refused = re.findall(r'attribute "(\w+)" is unknown', texelnet("info", model, status=1).stderr)
    assert len(refused) > 100
    assert set(refused) == {"novel"}


def branch(*nodes: onnx.NodeProto) -> onnx.GraphProto:
    return onnx.helper.make_graph(nodes, "branch", [], [onnx.ValueInfoProto(name="local")])


def test_an_if_on_a_size_takes_one_branch(tmp_path: Path) -> None:
    squeeze, negate = make_node("Squeeze", ["x", "one"], ["local"]), make_node("Neg", ["x"], ["local"])
    nodes = [
        make_node("Shape", ["x"], ["size"], start=1),
        make_node("Equal", ["size", "one"], ["is_one"]),
        make_node("If", ["is_one"], ["y"], then_branch=branch(squeeze), else_branch=branch(negate)),
    ]
    model = save_model(tmp_path / "m.onnx", nodes, [2, "n"], {"one": np.array([1])})
    np.testing.assert_array_equal(run_model(model, random(2, 1))[0], random(2, 1)[:, 0], strict=True)
    np.testing.assert_array_equal(run_model(model, random(2, 3))[0], -random(2, 3), strict=True)


def test_an_if_nested_too_deep_is_refused(tmp_path: Path) -> None:
    leaf = branch(make_node("Not", ["x"], ["local"]))
    node = make_node("If", ["x"], ["local"], then_branch=leaf, else_branch=leaf)
    for _ in range(16):
        node = make_node("If", ["x"], ["local"], then_branch=branch(node), else_branch=leaf)
    model = save_model(tmp_path / "m.onnx", [node], [1], input_type=onnx.TensorProto.BOOL, outputs=["local"])
    assert "nested" in texelnet("info", model, status=1).stderr


def test_external_data_as_onnx_writes_it(tmp_path: Path) -> None:
    model = save_model(tmp_path / "m.onnx", [make_node("Add", ["x", "w"], ["y"])], X.shape, {"w": X})
    onnx.save(onnx.load(model), model, save_as_external_data=True, location="m.data", size_threshold=0)
    assert (tmp_path / "m.data").stat().st_size >= X.nbytes
    np.testing.assert_array_equal(run_model(model, X)[0], 2 * X)
