#!/usr/bin/env python3
"""Write ResNet-50 and MobileNetV2 as ONNX files, with seeded random weights and their batch norms folded."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.channels = {"image": 3}
        self.random = np.random.default_rng(0)

    def constant(self, values: np.typing.ArrayLike) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def weights(self, shape: tuple[int, ...], deviation: float) -> str:
        return self.constant(self.random.standard_normal(shape, np.float32) * np.float32(deviation))

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:  # noqa: ANN401
        name = f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        self.channels[name] = self.channels[inputs[0]]
        return name

    def conv(self, x: str, outputs: int, size: int, stride: int = 1, groups: int = 1, gain: float = 2) -> str:
        """A gain of 2 keeps the variance through a ReLU."""
        inputs = self.channels[x] // groups
        weights = self.weights((outputs, inputs, size, size), (gain / (inputs * size * size)) ** 0.5)
        window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        y = self.add("Conv", x, weights, self.weights((outputs,), 0.05), group=groups, **window)
        self.channels[y] = outputs
        return y

    def relu6(self, x: str) -> str:
        return self.add("Clip", x, self.constant(0), self.constant(6))

    def classifier(self, x: str) -> onnx.ModelProto:
        features = self.add("Flatten", self.add("GlobalAveragePool", x))
        weights = self.weights((1000, self.channels[x]), self.channels[x] ** -0.5)
        scores = self.add("Gemm", features, weights, self.weights((1000,), 0.05), transB=1)
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, 224, 224])
        output = helper.make_tensor_value_info(scores, TensorProto.FLOAT, [1, 1000])
        graph = helper.make_graph(self.nodes, "classifier", [image], [output], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)


def resnet50() -> onnx.ModelProto:
    net = Builder()
    x = net.add("Relu", net.conv("image", 64, 7, 2))
    x = net.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for width, blocks, first_stride in ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)):
        for block in range(blocks):
            stride = first_stride if block == 0 else 1
            y = net.add("Relu", net.conv(x, width, 1))
            y = net.add("Relu", net.conv(y, width, 3, stride))
            y = net.conv(y, 4 * width, 1, gain=0.2)
            x = net.add("Relu", net.add("Add", y, net.conv(x, 4 * width, 1, stride) if block == 0 else x))
    return net.classifier(x)


def mobilenet_v2() -> onnx.ModelProto:
    net = Builder()
    x = net.relu6(net.conv("image", 32, 3, 2))
    stages = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))
    for expansion, outputs, blocks, first_stride in stages:
        for block in range(blocks):
            width = net.channels[x] * expansion
            y = net.relu6(net.conv(x, width, 1)) if expansion > 1 else x
            y = net.relu6(net.conv(y, width, 3, first_stride if block == 0 else 1, groups=width))
            y = net.conv(y, outputs, 1, gain=1)
            x = net.add("Add", x, y) if block > 0 else y
    return net.classifier(net.relu6(net.conv(x, 1280, 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for make in (resnet50, mobilenet_v2):
        onnx.save(make(), folder / f"{make.__name__}.onnx")


if __name__ == "__main__":
    main()
