"""The native engines, each behind a function that runs one frame and returns its first output."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import ncnn
import numpy as np
import onnxruntime

from layer_list import Array, Layer, read_layers


class Case(NamedTuple):
    name: str
    model: Path
    input: Array


class Result(NamedTuple):
    median_ms: float
    output: Array


def time_frames(frame: Callable[[], Array], runs: int) -> Result:
    output = frame()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        frame()
        times.append(1000 * (time.perf_counter() - start))
    return Result(statistics.median(times), output)


def run_onnxruntime(case: Case, runs: int) -> Result:
    onnxruntime.set_default_logger_severity(3)  # Errors only: old models draw a warning for each weight.
    session = onnxruntime.InferenceSession(case.model, providers=["CPUExecutionProvider"])
    feed = {session.get_inputs()[0].name: case.input}
    return time_frames(lambda: np.asarray(session.run(None, feed)[0], np.float32), runs)


def run_texelnet(case: Case, runs: int, program: Path, folder: Path, options: list[str]) -> Result:
    np.save(folder / "input.npy", case.input)
    arguments: list[str | Path] = [case.model, folder / "input.npy", *options]
    bench = subprocess.run(
        [program, "bench", *arguments, "--runs", str(runs), "--warmup", "0", "--json"],
        check=True,
        stdout=subprocess.PIPE,
    )
    subprocess.run([program, "run", *arguments, "-o", folder], check=True, stdout=subprocess.DEVNULL)
    return Result(json.loads(bench.stdout)["median_ms"], np.load(folder / "output_0.npy"))


def ncnn_layer(layer: Layer) -> tuple[str, str]:
    """The layer's type and parameters in ncnn's .param format."""
    window = f"1={layer.size} 3={layer.stride} 4={layer.pad}"
    activation = {"": "", "relu": "9=1", "relu6": "9=3 -23310=2,0.0,6.0", "sigmoid": "9=4"}[layer.activation]
    if layer.op == "Conv":
        common = f"0={len(layer.constants[0])} {window} 5=1 6={layer.constants[0].size} {activation}"
        return ("Convolution", common) if layer.groups == 1 else ("ConvolutionDepthWise", f"{common} 7={layer.groups}")
    if layer.op == "Gemm":
        return "InnerProduct", f"0={len(layer.constants[0])} 1=1 2={layer.constants[0].size}"
    return {
        "Relu": ("ReLU", ""),
        "Add": ("BinaryOp", "0=0"),
        "MaxPool": ("Pooling", f"0=0 1={layer.size} 2={layer.stride} 3={layer.pad} 5=1"),
        "GlobalAveragePool": ("Pooling", "0=1 4=1"),
        "Flatten": ("Flatten", ""),
        "Resize": ("Interp", "0=1 1=2.0 2=2.0"),
    }[layer.op]


def write_ncnn_model(layers: list[Layer], param: Path, weights: Path) -> None:
    """ncnn wants a Split wherever a value has several readers."""
    lines: list[str] = []
    blobs: list[str] = []
    copies: dict[str, list[str]] = {}

    def add(kind: str, inputs: list[str], outputs: list[str], parameters: str = "") -> None:
        blobs.extend(outputs)
        lines.append(
            " ".join([kind, f"layer{len(lines)}", f"{len(inputs)} {len(outputs)}", *inputs, *outputs, parameters])
        )

    def share(name: str) -> None:
        readers = sum(layer.inputs.count(name) for layer in layers)
        copies[name] = [f"{name}.{i}" for i in range(readers)] if readers > 1 else [name]
        if readers > 1:
            add("Split", [name], copies[name].copy())

    add("Input", [], layers[0].inputs)
    share(layers[0].inputs[0])
    with weights.open("wb") as file:
        for layer in layers:
            kind, parameters = ncnn_layer(layer)
            add(kind, [copies[name].pop() for name in layer.inputs], [layer.output], parameters)
            share(layer.output)
            if layer.op in ("Conv", "Gemm"):
                file.writelines([bytes(4), *(constant.tobytes() for constant in layer.constants)])  # 0 tags float32.
    param.write_text("\n".join(["7767517", f"{len(lines)} {len(blobs)}", *lines, ""]))


def ncnn_device() -> str:
    if ncnn.get_gpu_count() == 0:
        raise SystemExit("ncnn finds no Vulkan device. On Debian, install mesa-vulkan-drivers")
    return str(ncnn.get_gpu_info(0).device_name())


def run_ncnn(case: Case, runs: int, folder: Path, *, half: bool) -> Result:
    layers = read_layers(case.model)
    write_ncnn_model(layers, folder / "ncnn.param", folder / "ncnn.bin")
    net: Any = ncnn.Net()
    net.opt.use_vulkan_compute = True
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = half
    if net.load_param(str(folder / "ncnn.param")) != 0 or net.load_model(str(folder / "ncnn.bin")) != 0:
        raise SystemExit(f"ncnn cannot load {case.name}")
    if not net.opt.use_vulkan_compute:
        raise SystemExit(f"ncnn fell back to the CPU for {case.name}")

    def frame() -> Array:
        with net.create_extractor() as extractor:
            extractor.input(layers[0].inputs[0], ncnn.Mat(case.input[0]).clone())
            return np.array(extractor.extract(layers[-1].output)[1], np.float32)

    result = time_frames(frame, runs)
    net.clear()
    return result
