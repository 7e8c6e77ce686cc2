"""The ONNX backend. onnx_suite.py runs all of ONNX's cases through it."""

import numpy as np
import onnx
import pytest
from small_networks import sum_and_difference

import texelnet as tn
from texelnet import backend


def test_outputs_come_by_position_and_by_name():
    prepared = backend.prepare(onnx.load_from_string(sum_and_difference()))
    outputs = prepared.run([np.array([[70001]]), np.array([[1]])])
    assert (outputs[0].item(), outputs["difference"].item()) == (70002, 70000)


def test_an_input_becomes_a_constant_where_a_layer_needs_one():
    node = onnx.helper.make_node("Reshape", ["x", "shape"], ["y"])
    assert backend.run_node(node, [np.arange(4.0), np.array([2, 2])])[0].tolist() == [[0, 1], [2, 3]]


def test_four_bit_integers_come_in_and_go_out():
    int4 = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.INT4)
    scale, zero = np.array(2, np.float32), np.array(1, int4)
    node = onnx.helper.make_node("DequantizeLinear", ["x", "scale", "zero"], ["y"])
    assert backend.run_node(node, [np.array([-8, 7], int4), scale, zero])[0].tolist() == [-18, 12]
    node.op_type = "QuantizeLinear"
    assert backend.run_node(node, [np.array([-50, 4, 50], np.float32), scale, zero])[0].tolist() == [-8, 3, 7]
    with pytest.raises(tn.Error, match="cast to 4-bit"):
        backend.run_node(onnx.helper.make_node("CastLike", ["x", "zero"], ["y"]), [scale, zero])


def test_what_cannot_run_is_an_error():
    with pytest.raises(tn.Error, match="Det"):
        backend.run_node(onnx.helper.make_node("Det", ["x"], ["y"]), [np.eye(2)])
    with pytest.raises(tn.Error, match="CUDA"):
        backend.prepare(onnx.load_from_string(sum_and_difference()), "CUDA")
