#!/usr/bin/env python3
"""Times loading and building chains of residual blocks, to show that the time grows in step with their depth."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

CHANNELS = 8


def chain(blocks: int) -> onnx.ModelProto:
    """Each block is a Conv, a Tanh and an Add, with weights of its own."""
    nodes, weights = [], []
    for i in range(blocks):
        weights.append(numpy_helper.from_array(np.full((CHANNELS, CHANNELS, 3, 3), 0.01, np.float32), f"w{i}"))
        nodes += [
            helper.make_node("Conv", [f"x{i}", f"w{i}"], [f"c{i}"], pads=[1] * 4),
            helper.make_node("Tanh", [f"c{i}"], [f"t{i}"]),
            helper.make_node("Add", [f"x{i}", f"t{i}"], [f"x{i + 1}"]),
        ]
    first, last = (
        helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.FLOAT, [1, CHANNELS, 8, 8]) for i in (0, blocks)
    )
    return helper.make_model(helper.make_graph(nodes, "chain", [first], [last], weights))


def seconds_to_build(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/bin/texelnet")
    parser.add_argument("--blocks", type=int, default=1000, help="of the shallower chain (default: 1000)")
    parser.add_argument("--backend", default="gl")
    arguments = parser.parse_args()

    times = []
    with tempfile.TemporaryDirectory() as folder:
        for blocks in (arguments.blocks, 10 * arguments.blocks):
            model = Path(folder, "chain.onnx")
            onnx.save(chain(blocks), model)
            command = [arguments.program, "info", str(model), "--backend", arguments.backend]
            times.append(min(seconds_to_build(command) for _ in range(3)))
            print(f"{3 * blocks} layers: {times[-1]:.2f} s")
    print(f"Ten times as deep takes {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
