#!/usr/bin/env python3
"""Writes the tests' models.

scores.onnx gives relu(x times a matrix), the place of its largest element, and the same scores as float16.
appending.onnx gives its input "past" with the rows of x appended.
decoder.onnx also gives "logits", which are a softmax down the columns of that.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

graph = helper.make_graph(
    [
        helper.make_node("MatMul", ["x", "matrix"], ["product"]),
        helper.make_node("Relu", ["product"], ["scores"]),
        helper.make_node("ArgMax", ["scores"], ["best"], axis=1, keepdims=0),
        helper.make_node("Cast", ["scores"], ["halves"], to=TensorProto.FLOAT16),
    ],
    "scores",
    [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 2])],
    [
        helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["batch", 3]),
        helper.make_tensor_value_info("best", TensorProto.INT64, ["batch"]),
        helper.make_tensor_value_info("halves", TensorProto.FLOAT16, ["batch", 3]),
    ],
    [numpy_helper.from_array(np.array([[1, 2, -1], [0, 1, -1]], np.float32), "matrix")],
)
appending = helper.make_graph(
    [helper.make_node("Concat", ["past", "x"], ["present"], axis=0)],
    "appending",
    [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, 2]) for name in ("past", "x")],
    [helper.make_tensor_value_info("present", TensorProto.FLOAT, [None, 2])],
)
decoder = helper.make_graph(
    [*appending.node, helper.make_node("Softmax", ["present"], ["logits"], axis=0)],
    "decoder",
    appending.input,
    [*appending.output, helper.make_tensor_value_info("logits", TensorProto.FLOAT, [None, 2])],
)
for each in (graph, appending, decoder):
    model = helper.make_model(each, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, Path(__file__).with_name(f"{each.name}.onnx"))
