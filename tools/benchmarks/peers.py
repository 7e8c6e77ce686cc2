"""Runs texelnet and its peers in turn on the same networks, checks that the outputs agree, and prints the ratios."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx

import networks
from chart import bar_chart
from in_browser import run_onnx_in_browser, run_tensorflow
from runners import Case, Result, ncnn_device, run_ncnn, run_onnxruntime, run_texelnet

ROOT = Path(__file__).resolve().parents[2]
NETWORKS = ("resnet50", "mobilenet_v2", "stylenet9")
MOST_RELATIVE_ERROR = 0.02

Runner = Callable[[Case, int], Result]


def make_case(name: str, folder: Path) -> Case:
    """A name that is not one of NETWORKS is the path of an ONNX file. Open sizes are 1 for the batch, or else 512."""
    model = ROOT / "data/styles/stylenet9.onnx" if name == "stylenet9" else Path(name)
    if name in ("resnet50", "mobilenet_v2"):
        model = folder / f"{name}.onnx"
        onnx.save(getattr(networks, name)(), model)
    sizes = onnx.load(model).graph.input[0].type.tensor_type.shape.dim
    shape = [size.dim_value or (512 if axis > 0 else 1) for axis, size in enumerate(sizes)]
    return Case(name, model, np.random.default_rng(0).random(shape, np.float32))


def contest(place: str, case: Case, arguments: argparse.Namespace, folder: Path) -> dict[str, Runner]:
    """Ours first."""
    if place == "native":
        ours = partial(run_texelnet, program=arguments.program, folder=folder)
        runners: dict[str, Runner] = {"texelnet": partial(ours, options=[])}
        if arguments.tune:
            runners["texelnet, tuned"] = partial(ours, options=["--tune", "--cache", str(folder / "cache")])
        if case.name in NETWORKS:
            for precision in arguments.ncnn:
                runners[f"ncnn, Vulkan, {precision}"] = partial(run_ncnn, folder=folder, half=precision == "fp16")
        return runners

    from_onnx = partial(run_onnx_in_browser, folder=folder, module=arguments.module)
    runners = {"texelnet": partial(from_onnx, engine="texelnet")}
    if arguments.tune:
        runners["texelnet, tuned"] = partial(from_onnx, engine="texelnet", tune=True)
    if case.name in NETWORKS:
        runners["TensorFlow.js, WebGL"] = partial(run_tensorflow, folder=folder, module=arguments.module)
    else:
        runners["onnxruntime-web, WebGL"] = partial(from_onnx, engine="onnxruntime")
    return runners


def compare(case: Case, arguments: argparse.Namespace, folder: Path) -> dict[str, float]:
    reference = run_onnxruntime(case, arguments.runs)
    expected = reference.output.ravel()
    times = {"ONNX Runtime, CPU": reference.median_ms}
    print(f"| {case.name} | CPU | ONNX Runtime | {reference.median_ms:.1f} | | |", flush=True)
    for place in arguments.only:
        for engine, run in contest(place, case, arguments, folder).items():
            result = run(case, arguments.runs)
            error = np.linalg.norm(result.output.ravel() - expected) / np.linalg.norm(expected)
            if not error <= MOST_RELATIVE_ERROR:
                sys.exit(f"{engine} departs from ONNX Runtime on {case.name} by a relative error of {error:.2g}")
            times[f"{engine} ({place})"] = result.median_ms
            ratio = result.median_ms / times[f"texelnet ({place})"]
            print(
                f"| {case.name} | {place} | {engine} | {result.median_ms:.1f} | {ratio:.2f} | {error:.1e} |", flush=True
            )
    return times


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/benchmarks/peers", description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS, help=f"{', '.join(NETWORKS)}, or ONNX files")
    parser.add_argument("--only", nargs="+", choices=["native", "browser"], default=["native", "browser"])
    parser.add_argument("--runs", type=int, default=3, help="frames to time, after one that is not (default: 3)")
    parser.add_argument("--tune", action="store_true", help="also time texelnet after tuning")
    parser.add_argument("--ncnn", nargs="*", choices=["fp16", "fp32"], default=["fp16", "fp32"], help="its precisions")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the times")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/texelnet")
    parser.add_argument("--module", type=Path, default=ROOT / "build/web/package/js")
    arguments = parser.parse_args()

    if "native" in arguments.only and arguments.ncnn:
        print(f"ncnn's Vulkan device: {ncnn_device()}\n")
    print("| Network | Where | Engine | Median frame, ms | Time over ours | Relative error |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        times = {network: compare(make_case(network, folder), arguments, folder) for network in arguments.networks}
    if arguments.chart:
        arguments.chart.write_text(bar_chart(times))


if __name__ == "__main__":
    main()
