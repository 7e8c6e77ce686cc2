"""The native engines. Those that need a driver run in processes of their own, which get the driver's environment."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

import ncnn_peer
import webgpu_peer
from cases import Case
from contender import Contender, Result, Settings, our_name, output_of, time_frames
from layer_list import Array


def run_onnxruntime(case: Case, runs: int) -> Result:
    onnxruntime.set_default_logger_severity(3)  # Errors only: old models draw a warning for each weight.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))  # By itself it counts cores that we may not have.
    session = onnxruntime.InferenceSession(case.model, options, providers=["CPUExecutionProvider"])
    feed = {session.get_inputs()[0].name: case.input}
    return time_frames(lambda: np.asarray(session.run(None, feed)[0], np.float32), runs, "the CPU")


def driver_environment(mesa: Path | None) -> dict[str, str]:
    """Makes both EGL and Vulkan load the Mesa of that conda environment, or else leaves them the system's drivers."""
    # GALLIVM_PERF turns off optimisations in Mesa's software drivers.
    environment = {name: value for name, value in os.environ.items() if name != "GALLIVM_PERF"}
    if mesa is None:
        return environment
    lavapipe = next(mesa.glob("share/vulkan/icd.d/lvp_icd*.json"), None)
    if lavapipe is None:
        sys.exit(f"{mesa} lacks conda-forge's mesa-lavapipe")
    return environment | {
        "LD_LIBRARY_PATH": str(mesa / "lib"),
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(mesa / "share/glvnd/egl_vendor.d/50_mesa.json"),
        "VK_DRIVER_FILES": str(lavapipe),
        "VK_ICD_FILENAMES": str(lavapipe),  # The same, for older loaders.
    }


@dataclass
class NativeEngines:
    program: Path
    environment: dict[str, str]
    folder: Path

    def texelnet(self, precision: str, *, tune: bool) -> Contender:
        flags: list[str | Path] = ["--tune", "--cache", self.folder / "cache"] if tune else []
        flags += ["--precision", precision]
        outputs: dict[str, Array] = {}

        def run(case: Case, _: Settings, runs: int) -> Result:
            arguments = [case.model, self.save_input(case), *flags]
            timing = ["--runs", str(runs), "--warmup", "0", "--json"]
            bench = json.loads(output_of([self.program, "bench", *arguments, *timing], self.environment))
            if case.name not in outputs:
                output_of([self.program, "run", *arguments, "-o", self.folder], self.environment)
                outputs[case.name] = np.load(self.folder / "output_0.npy")
            device = f"{bench['renderer']}, {bench['gl_version']}"
            return Result([bench["median_ms"]], outputs[case.name], device)

        return Contender(our_name(precision, tune=tune), {}, run)

    def ncnn(self) -> Contender:
        def run(case: Case, settings: Settings, runs: int) -> Result:
            job = [str(case.model), str(self.save_input(case)), json.dumps(settings), str(runs), str(self.folder)]
            report = json.loads(output_of([sys.executable, ncnn_peer.__file__, *job], self.environment))
            return Result(report["frames_ms"], np.load(self.folder / "ncnn.npy"), report["device"])

        return Contender("ncnn, Vulkan", ncnn_peer.CHOICES, run)

    def webgpu(self, package: Path) -> Contender:
        def run(case: Case, settings: Settings, runs: int) -> Result:
            output = self.folder / "webgpu.npy"
            job = [str(case.model), str(self.save_input(case)), json.dumps(settings), str(runs), str(output)]
            environment = self.environment | {"PYTHONPATH": str(package)}
            report = json.loads(output_of([sys.executable, webgpu_peer.__file__, *job], environment))
            return Result(report["frames_ms"], np.load(output), report["device"])

        return Contender("ONNX Runtime, WebGPU", webgpu_peer.CHOICES, run)

    def save_input(self, case: Case) -> Path:
        np.save(self.folder / "input.npy", case.input)
        return self.folder / "input.npy"
