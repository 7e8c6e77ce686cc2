"""The engines that run in Chromium. browser/engines.js is the other half."""

import base64
import json
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from layer_list import read_layers
from runners import Case, Result

BROWSER = Path(__file__).resolve().parent / "browser"


def run_job(job: dict[str, Any], folder: Path, module: Path) -> Result:
    (folder / "job.json").write_text(json.dumps(job))
    done = subprocess.run(["node", BROWSER / "measure.js", folder, module], check=True, stdout=subprocess.PIPE)
    result = json.loads(done.stdout)
    return Result(statistics.median(result["times"]), np.frombuffer(base64.b64decode(result["output"]), np.float32))


def run_onnx_in_browser(
    case: Case, runs: int, folder: Path, module: Path, engine: str, *, tune: bool = False
) -> Result:
    shutil.copy(case.model, folder / "model.onnx")
    case.input.tofile(folder / "input.bin")
    return run_job({"engine": engine, "runs": runs, "shape": case.input.shape, "tune": tune}, folder, module)


def run_tensorflow(case: Case, runs: int, folder: Path, module: Path) -> Result:
    """It is given its own layout, channels last, and the transposes are not timed."""
    layers = []
    with (folder / "weights.bin").open("wb") as file:
        for layer in read_layers(case.model):
            constants = layer.constants if layer.op in ("Conv", "Gemm") else []
            if layer.op == "Conv":
                constants[0] = constants[0].transpose((2, 3, 1, 0) if layer.groups == 1 else (2, 3, 0, 1))
            file.writelines(constant.tobytes() for constant in constants)
            layers.append({**vars(layer), "constants": None, "shapes": [constant.shape for constant in constants]})
    pixels = case.input.transpose(0, 2, 3, 1)
    pixels.tofile(folder / "input.bin")
    result = run_job({"engine": "tensorflow", "runs": runs, "shape": pixels.shape, "layers": layers}, folder, module)
    if layers[-1]["op"] == "Gemm":
        return result
    return Result(result.median_ms, result.output.reshape(*pixels.shape[:3], -1).transpose(0, 3, 1, 2))
