"""The engine on real drivers, and the tool's power to find faults. buildutils/checks/gpus builds what these run."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from budget import COUNTS, FAULTS, TIMES, complaints
from estimate import PHONES, READINGS, bounds, milliseconds
from onnx import helper, numpy_helper
from shader_coverage import unused_templates

ROOT = Path(__file__).resolve().parents[3]
TEXELNET = ROOT / "build/bin/texelnet"
EVERY_KERNEL = ROOT / "build/tests/every_kernel"
MAKE_GL_FAULT = ROOT / "build/tests/make_gl_fault"
STYLES = sorted((ROOT / "data/styles").glob("*.onnx"))

GPUS = ["mali-g52", "mali-g57", "adreno-630", "adreno-307", "pi4"]


def gpus(*arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    command = [ROOT / "tools/gpus/gpus.py", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def save_packed_products(path: Path) -> Path:
    """A product with 4-bit weights, and then one with 8-bit weights."""
    constants = {
        "nibbles": np.ones((64, 2, 16), np.uint8),
        "scales": np.ones(128, np.float32),
        "zeros": np.ones(64, np.uint8),
        "bytes": np.ones((64, 64), np.int8),
    }
    sizes = {"K": 64, "N": 64, "bits": 4, "block_size": 32}
    nodes = [
        helper.make_node("MatMulNBits", ["x", "nibbles", "scales", "zeros"], ["a"], domain="com.microsoft", **sizes),
        helper.make_node("DynamicQuantizeMatMul", ["a", "bytes", "scale"], ["y"], domain="com.microsoft"),
    ]
    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 512, 64])] for name in "xy"]
    tensors = [numpy_helper.from_array(v, k) for k, v in {**constants, "scale": np.ones(1, np.float32)}.items()]
    onnx.save(helper.make_model(helper.make_graph(nodes, "packed", *ends, tensors)), path)
    return path


def save_decoder_parts(path: Path) -> Path:
    """One row of a 4-bit table with noise added, and its product with that table."""
    constants = {"table": np.ones((64, 32), np.uint8), "scales": np.ones((64, 2), np.float32)}
    form = {"bits": 4, "block_size": 32, "domain": "com.microsoft"}
    nodes = [
        helper.make_node("Cast", ["x"], ["token"], to=onnx.TensorProto.INT64),
        helper.make_node("GatherBlockQuantized", ["table", "token", "scales"], ["row"], **form),
        helper.make_node("RandomNormalLike", ["row"], ["noise"]),
        helper.make_node("Add", ["row", "noise"], ["sum"]),
        helper.make_node("MatMulNBits", ["sum", "table", "scales"], ["y"], K=64, N=64, **form),
    ]
    x, y = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        for name, shape in (("x", [1, 1]), ("y", None))
    )
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    onnx.save(helper.make_model(helper.make_graph(nodes, "decoder", [x], [y], tensors)), path)
    return path


@pytest.mark.parametrize("gpu", GPUS)
def test_every_kernel_builds_and_draws(gpu: str, tmp_path: Path) -> None:
    dumped = tmp_path / "shaders"
    dumped.mkdir()
    packed = save_packed_products(tmp_path / "packed.onnx")
    decoder = save_decoder_parts(tmp_path / "decoder.onnx")
    ran = gpus("check", gpu, EVERY_KERNEL, packed, decoder, TEXELNET_DUMP_SHADERS=str(dumped))
    assert ran.returncode == 0, ran.stderr
    shaders = [path.read_text(encoding="utf-8") for path in dumped.iterdir()]
    assert unused_templates(ROOT / "shaders", shaders) == [], "give every_kernel.cpp a layer that uses each of these"


@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize("style", STYLES, ids=lambda path: path.stem)
def test_bundled_style_builds_and_draws(style: Path, gpu: str) -> None:
    one_frame = ["--shape", "image=1x3x512x512", "--textures", "--runs", "1", "--warmup", "0", "--json"]
    ran = gpus("check", gpu, TEXELNET, "bench", style, *one_frame)
    assert ran.returncode == 0, ran.stderr
    assert not json.loads(ran.stdout)["software"]


@pytest.mark.parametrize("gpu", ["mali-g52", "adreno-307", "pi4"])
@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [("link", "link error"), ("enum", "GL error: GL_INVALID_ENUM"), ("framebuffer", "incomplete framebuffer")],
)
def test_check_finds_a_fault_that_the_program_ignores(mistake: str, complaint: str, gpu: str) -> None:
    ran = gpus("check", gpu, MAKE_GL_FAULT, mistake)
    assert ran.returncode == 1
    assert f"gpus: {complaint}" in ran.stderr


@pytest.mark.parametrize(
    ("mistake", "status", "words"),
    [
        ("none", 0, "with no fault"),
        ("no-draw", 1, "nothing was drawn"),
        ("unknown-function", 1, "not know glDispatchCompute"),
    ],
)
def test_check_gives_a_clear_verdict(mistake: str, status: int, words: str) -> None:
    ran = gpus("check", "mali-g57", MAKE_GL_FAULT, mistake)
    assert ran.returncode == status
    assert words in ran.stderr


@pytest.mark.parametrize("line", ["FS shader failed to compile. Expect corruption.", "MESA: error: compile failed!"])
def test_check_finds_a_driver_that_only_prints_its_failure(line: str) -> None:
    """The lines are the Pi's and the Adreno's. No shader is known that makes them fail, so a shell prints them."""
    ran = gpus("check", "pi4", "sh", "-c", '"$0" && echo "$1" >&2', MAKE_GL_FAULT, line)
    assert ran.returncode == 1
    assert f"driver error: {line}" in ran.stderr


@pytest.mark.parametrize("gpu", ["mali-g52", "mali-g57", "adreno-630", "pi4"])
def test_cost_counts_a_few_slots_for_each_multiply_add(gpu: str, tmp_path: Path) -> None:
    shape = [1, 32, 128, 128]
    weight = np.random.default_rng(1).random((32, 32, 3, 3), dtype=np.float32)
    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)] for name in "xy"]
    nodes = [helper.make_node("Conv", ["x", "w"], ["y"], pads=[1] * 4)]
    graph = helper.make_graph(nodes, "conv", ends[0], ends[1], [numpy_helper.from_array(weight, "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), tmp_path / "conv.onnx")

    one_pass = [tmp_path / "conv.onnx", "--hint", "conv.passes=1"]
    ran = gpus("cost", gpu, TEXELNET, *one_pass)
    assert ran.returncode == 0, ran.stderr
    cost = json.loads(ran.stdout)
    totals = cost["totals"]
    plan = json.loads(gpus("run", gpu, TEXELNET, "info", *one_pass, "--json").stdout)["totals"]
    assert (totals["draws"], totals["programs"]) == (plan["draws"], plan["programs"])
    assert totals["slots"] == cost["passes"][0]["slots"] > totals["vertex_slots"] > 0
    assert totals["bytes_written"] == 4 * np.prod(shape)
    # A slot does at most one multiply-add, and a loop that went uncounted would give far fewer.
    assert 1 <= totals["slots"] / (plan["flops"] / 2) <= 4


NESTED_LOOPS = """#version 300 es
precision highp float;
uniform highp sampler2D picture;
uniform ivec2 turns;
layout(std140) uniform Weights { vec4 weights[1024]; };
out vec4 sum;
void main() {
  sum = vec4(0.0);
  for (int y = 0; y < turns.y; ++y) {
    vec4 pixel = textureLod(picture, gl_FragCoord.xy + float(y), 0.0);
    for (int x = 0; x < turns.x; ++x) sum += pixel * weights[y * turns.x + x];
  }
}
"""


@pytest.mark.parametrize("gpu", ["mali-g52", "mali-g57", "adreno-630", "pi4"])
def test_shader_counts_the_fetches_and_loads_of_each_loop(gpu: str, tmp_path: Path) -> None:
    (tmp_path / "loops.frag").write_text(NESTED_LOOPS)
    ran = gpus("shader", gpu, tmp_path / "loops.frag", "3", "21")
    assert ran.returncode == 0, ran.stderr
    cost = json.loads(ran.stdout)
    assert (cost["fetches"], cost["loads"], cost["spills"]) == (3, 21, 0)
    assert cost["registers"] >= 8
    assert cost["threads"] >= 2


def test_shader_gives_the_compilers_complaint(tmp_path: Path) -> None:
    (tmp_path / "wrong.frag").write_text(NESTED_LOOPS.replace("pixel *", "misspelt *"))
    ran = gpus("shader", "mali-g57", tmp_path / "wrong.frag")
    assert ran.returncode == 1
    assert "misspelt" in ran.stderr


def test_the_budget_names_each_figure_that_is_too_high() -> None:
    budget = dict.fromkeys(COUNTS + TIMES, 100)
    within = budget | dict.fromkeys(FAULTS, 0)
    assert list(complaints(within, budget, budget)) == []
    worse = {"fetches": 102, "loads": 50, "passes": 102, "wary_ms": 100.5, "spilling_programs": 1}
    assert list(complaints(within | worse, budget, budget)) == [
        "spilling_programs is 1",
        "wary_ms is 100.5, over the baseline's 100",
        "fetches is 102, over 100",
        "passes is 102, over 100",
    ]


def test_a_pass_takes_as_long_as_its_busiest_pipe() -> None:
    idle = ("loads", "waits", "half_multiply_adds", "bytes_written")
    counts = dict.fromkeys(idle, 0) | {"slots": 38.4e6, "fetches": 3.2e6, "texel_bits": 64, "mediump": False}
    counts |= {"fragments": 768_000, "threads": 1, "read_bytes": 6e5, "swept_bytes": 6e5, "sweeps": 5}
    counts |= {"pages": 1, "draws": 2}
    phone, wary = PHONES["mali-g52"], READINGS["wary"]
    seconds = {"arithmetic": 1e-3, "texture": 2e-3, "loads": 0, "memory": 5e-4, "latency": 1.25e-4}
    assert bounds(counts, phone, wary) == pytest.approx(seconds)
    assert bounds(counts | {"mediump": True}, phone, wary)["texture"] == pytest.approx(1e-3)
    assert milliseconds([counts], phone, wary) == pytest.approx({"texture": 2, "fixed": 0.06})


def test_cost_counts_the_entrance_and_the_exit_of_a_camera_frame() -> None:
    ran = gpus("cost", "mali-g57", TEXELNET, STYLES[0], "--shape", "image=1x3x32x32", "--textures")
    assert ran.returncode == 0, ran.stderr
    entrance, *_, leaving = json.loads(ran.stdout)["passes"]
    assert [(one["name"], one["fragments"]) for one in (entrance, leaving)] == [("entrance", 1024), ("exit", 1024)]


def test_a_template_that_no_shader_uses_is_named(tmp_path: Path) -> None:
    (tmp_path / "used.glsl").write_text("vec4 $name(int x) {\n@if wide\nreturn wide($(x * (2 + y)));\n@end\n}\n")
    (tmp_path / "unused.glsl").write_text("vec4 $name(int x) {\n@if wide\nreturn narrow($size[0]);\n@end\n}\n")
    assert unused_templates(tmp_path, ["vec4 first(int x) {\nreturn wide(8);\n}"]) == ["unused.glsl"]
