"""Small ONNX models for the tests, and a way to run the texelnet program on them."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("TEXELNET_BIN", ROOT / "build/bin"), "texelnet")


def texelnet(*arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def random(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def save_model(
    path: Path,
    nodes: Sequence[onnx.NodeProto],
    shape: Sequence[int | str],
    constants: Mapping[str, Array] | None = None,
    *,
    opset: int = 18,
    input_type: int = onnx.TensorProto.FLOAT,
    outputs: Sequence[str] = ("y",),
) -> Path:
    """Save a model whose one input is called x."""
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", input_type, shape)],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in (constants or {}).items()],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path


def run_model(model: Path, x: Array, *flags: str) -> list[Array]:
    """The model's outputs for one input, in fp32."""
    np.save(model.parent / "x.npy", x)
    texelnet("run", model, model.parent / "x.npy", "-o", model.parent / "out", "--precision", "fp32", *flags)
    return [np.load(path) for path in sorted((model.parent / "out").glob("*.npy"))]
