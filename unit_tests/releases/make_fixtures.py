#!/usr/bin/env python3
"""Store what a release writes, in a folder beside this script that is named after it. Do it once."""

import argparse
import importlib
import json
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from uses import CACHES, REPORTS, STYLES, classify, devicebench, paint, run, survey, tflite_metadata, variants

SIDE = 24

EXPERIMENT = """\
version: 1
name: stored
builds:
  - {name: release, kind: ready, directory: build, commit: release}
devices:
  - {name: computer, kind: local}
models:
  - path: model.onnx
matrix:
  precision: [fp16, fp32]
repeats: 2
runs: 2
output: devicebench
"""

PLUGIN_CONFIG = """\
# A relative path starts at this file's folder.
minimal:plugins/libtexelnet_minimal.so
"""


def write_inputs(tree: Path, folder: Path) -> None:
    """A small model with a dense, a depthwise and a pointwise convolution, an input for it, and a photo."""
    random = np.random.RandomState(1)
    shapes = {"dense": (16, 4, 3, 3), "depthwise": (16, 1, 3, 3), "pointwise": (8, 16, 1, 1)}
    weights = [
        numpy_helper.from_array(random.normal(0, 0.2, shape).astype("f"), name) for name, shape in shapes.items()
    ]
    nodes = [
        helper.make_node("Conv", ["input", "dense"], ["a"], "dense", pads=[1] * 4),
        helper.make_node("Relu", ["a"], ["b"], "relu"),
        helper.make_node("Conv", ["b", "depthwise"], ["c"], "depthwise", pads=[1] * 4, group=16),
        helper.make_node("Conv", ["c", "pointwise"], ["d"], "pointwise"),
        helper.make_node("MaxPool", ["d"], ["output"], "pool", kernel_shape=[2, 2], strides=[2, 2]),
    ]
    first = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 4, SIDE, SIDE])
    last = helper.make_tensor_value_info("output", TensorProto.FLOAT, [1, 8, SIDE // 2, SIDE // 2])
    graph = helper.make_graph(nodes, "stored", [first], [last], weights)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / "model.onnx"
    )
    np.save(folder / "input.npy", random.uniform(-1, 1, (1, 4, SIDE, SIDE)).astype("f"))
    Image.open(tree / "data/photos/cat.jpg").resize((48, 32)).save(folder / "photo.png")


def write_caches(texelnet: Path, folder: Path) -> None:
    for name, options in CACHES.items():
        variants(texelnet, "--tune", "--cache", f"caches/{name}", *options, cwd=folder)


def write_precision_choice(texelnet: Path, folder: Path) -> None:
    """The input is too loud for fp16."""
    np.save(folder / "loud.npy", 1e6 * np.load(folder / "input.npy"))
    search = ["--precision", "auto", "--save-precision", "choice.json"]
    run(texelnet, "bench", "model.onnx", "loud.npy", "--runs", "1", *search, cwd=folder)


def write_metadata(tree: Path, folder: Path, scratch: Path) -> None:
    sys.path.append(str(tree / "unit_tests/programs"))
    models = importlib.import_module("test_tflite_metadata")
    models.classifier(np.int8, models.steps(1 / 256, -128)).save(folder, {"labels.txt": "red\ngreen\nblue\n"})
    (folder / "metadata.json").write_text(tflite_metadata(tree / "engine/include", tree / "build/lib", scratch, folder))


def write_experiment(tree: Path, folder: Path, scratch: Path) -> None:
    (folder / "experiment.yaml").write_text(EXPERIMENT)
    (scratch / "build").symlink_to(tree / "build")
    shutil.copy(folder / "model.onnx", scratch)
    devicebench(tree, "all", folder / "experiment.yaml", cwd=scratch)
    (folder / "devicebench/bundles").mkdir(parents=True)
    for name in ("results.jsonl", "report.json", "report.csv", "bundles/release.json"):
        stored = (scratch / "devicebench" / name).read_bytes()
        # The one edit: the name of the computer is nobody else's business.
        anonymous = re.sub(rb'("system": ?")' + re.escape(platform.node().encode()), rb"\1computer", stored)
        (folder / "devicebench" / name).write_bytes(anonymous)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="the release's source tree, built in its build/")
    parser.add_argument("name", help="as buildutils/checks/release calls the release")
    given = parser.parse_args()
    tree = given.tree.resolve()
    programs = tree / "build/bin"
    texelnet = programs / "texelnet"
    folder = Path(__file__).resolve().with_name(given.name)
    folder.mkdir()

    write_inputs(tree, folder)
    run(texelnet, "run", "model.onnx", "input.npy", "--precision", "fp32", "-o", ".", cwd=folder)
    for name, arguments in REPORTS.items():
        (folder / name).write_text(run(texelnet, *arguments, cwd=folder))
    write_caches(texelnet, folder)
    write_precision_choice(texelnet, folder)
    survey(texelnet, "survey.json", cwd=folder)
    (folder / "plugins.conf").write_text("texelnet plugins 1\n" + PLUGIN_CONFIG)
    (folder / "plugins_unversioned.conf").write_text(PLUGIN_CONFIG)
    for style in STYLES:
        paint(programs / "stylenet", tree, style, folder / f"{style}.png", cwd=folder)
    with tempfile.TemporaryDirectory() as scratch:
        write_json(folder / "classes.json", classify(programs / "resnet", Path(scratch), cwd=folder))
        write_metadata(tree, folder, Path(scratch))
        write_experiment(tree, folder, Path(scratch))


if __name__ == "__main__":
    main()
