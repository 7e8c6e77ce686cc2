"""Reads a convolutional ONNX model as a plain list of layers, which the peers without an ONNX importer are given."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

Array = np.typing.NDArray[np.float32]
ACTIVATIONS = {"Relu": "relu", "Clip": "relu6", "Sigmoid": "sigmoid"}


@dataclass
class Layer:
    op: str
    inputs: list[str]
    output: str
    constants: list[Array] = field(default_factory=list)
    size: int = 1
    stride: int = 1
    pad: int = 0
    groups: int = 1
    activation: str = ""  # Fused into a convolution, as each peer's own converter would.


def read_layers(path: Path) -> list[Layer]:
    """The network's input is the first layer's, and its output is the last layer's."""
    graph = onnx.load(path).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    readers = [name for node in graph.node for name in node.input]
    layers: list[Layer] = []
    for node in graph.node:
        attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        if node.op_type == "Constant":
            constants[node.output[0]] = numpy_helper.to_array(attributes["value"])
            continue
        inputs = [name for name in node.input if name and name not in constants]
        follows_conv = layers and layers[-1].op == "Conv" and inputs == [layers[-1].output]
        if node.op_type in ACTIVATIONS and follows_conv and readers.count(inputs[0]) == 1:
            layers[-1].activation, layers[-1].output = ACTIVATIONS[node.op_type], node.output[0]
            continue
        size, stride, pad = (attributes.get(name, [1])[0] for name in ("kernel_shape", "strides", "pads"))
        own = [constants[name] for name in node.input if name in constants]
        layers.append(Layer(node.op_type, inputs, node.output[0], own, size, stride, pad, attributes.get("group", 1)))
    return layers
