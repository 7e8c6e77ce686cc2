#!/usr/bin/env python3
"""Writes a small ONNX model that uses the custom operator."""

import argparse

import onnx
from onnx import TensorProto, helper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the .onnx file to write")
    graph = helper.make_graph(
        [
            helper.make_node("Relu", ["picture"], ["positive"]),
            helper.make_node("EdgeStrength", ["positive"], ["edges"], domain="com.example", gain=3.0),
        ],
        "edges",
        [helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 1, 2, 3])],
        [helper.make_tensor_value_info("edges", TensorProto.FLOAT, [1, 1, 1, 2])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.example", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), parser.parse_args().output)


if __name__ == "__main__":
    main()
