"""`texelnet bench` with textures and with frames in flight. TEXELNET_BIN is the folder that holds the program."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from onnx import TensorProto, helper, save

BIN = Path(os.environ.get("TEXELNET_BIN", Path(__file__).resolve().parents[2] / "build" / "bin")).resolve()
PICTURE = [1, 3, 8, 8]


def bench(folder: Path, operator: str, shape: list[int], *flags: str) -> subprocess.CompletedProcess[str]:
    graph = helper.make_graph(
        [helper.make_node(operator, ["x"], ["y"])],
        operator,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), folder / "model.onnx")
    command: list[str | Path] = [BIN / "texelnet", "bench", folder / "model.onnx", "--json", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


@pytest.mark.parametrize(
    ("operator", "textures", "in_flight"),
    [("Relu", False, 3), ("Relu", True, 1), ("Relu", True, 3), ("Flatten", True, 2)],
)
def test_times_frames(tmp_path: Path, operator: str, textures: bool, in_flight: int) -> None:
    result = bench(tmp_path, operator, PICTURE, "--in-flight", str(in_flight), *["--textures"] * textures)
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout)
    assert (figures["textures"], figures["in_flight"]) == (textures, in_flight)
    assert figures["fps"] > 0


def test_textures_need_a_picture(tmp_path: Path) -> None:
    result = bench(tmp_path, "Relu", [1, 10], "--textures")
    assert result.returncode == 1
    assert "an input that is a picture" in result.stderr
