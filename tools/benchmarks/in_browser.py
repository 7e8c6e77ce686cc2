"""The engines that run in Chromium. browser/engines.js is the other half, and gives each setting its meaning."""

import base64
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from PIL import Image

from cases import Case
from contender import Contender, Result, Settings, our_name, output_of
from layer_list import read_layers

BROWSER = Path(__file__).resolve().parent / "browser"


def with_fixed_input(case: Case) -> onnx.ModelProto:
    """onnxruntime-web's WebGL backend refuses open sizes."""
    model = onnx.load(case.model)
    for size, value in zip(model.graph.input[0].type.tensor_type.shape.dim, case.input.shape, strict=True):
        size.dim_value = value
    return model


@dataclass
class BrowserEngines:
    module: Path
    folder: Path

    def texelnet(self, precision: str, *, tune: bool) -> Contender:
        job = {"engine": "texelnet", "precision": precision, "tune": tune}
        return self.reader_of_files(our_name(precision, tune=tune), {}, job)

    def onnxruntime(self) -> Contender:
        choices = {"textures": ["unpacked", "packed"]}
        return self.reader_of_files("onnxruntime-web, WebGL", choices, {"engine": "onnxruntime"})

    def mediapipe(self) -> Contender:
        return self.reader_of_files("MediaPipe, WebGL", {"mode": ["video", "image"]}, {"engine": "mediapipe"})

    def reader_of_files(self, name: str, choices: dict[str, list[str]], job: dict[str, Any]) -> Contender:
        """An engine that reads the case's model file itself."""

        def run(case: Case, settings: Settings, runs: int) -> Result:
            onnx.save(with_fixed_input(case), self.folder / "model.onnx")
            if case.tflite:
                shutil.copyfile(case.tflite, self.folder / "model.tflite")
                Image.fromarray(np.rint(255 * case.input[0]).astype(np.uint8)).save(self.folder / "input.png")
            else:
                case.input.tofile(self.folder / "input.bin")
            return self.run_job({**job, "shape": case.input.shape, "isPicture": bool(case.tflite)}, settings, runs)

        return Contender(name, choices, run)

    def tensorflow(self, case: Case) -> Contender:
        choices = {"convolution": ["im2col", "packed", "direct"], "precision": ["fp32", "fp16"]}
        if any(layer.groups > 1 for layer in read_layers(case.model)):
            choices["depthwise"] = ["packed", "unpacked"]
        return Contender("TensorFlow.js, WebGL", choices, self.run_tensorflow)

    def run_tensorflow(self, case: Case, settings: Settings, runs: int) -> Result:
        """It is given its own layout, channels last, and the transposes are not timed."""
        layers = []
        with (self.folder / "weights.bin").open("wb") as file:
            for layer in read_layers(case.model):
                constants = layer.constants if layer.op in ("Conv", "Gemm") else []
                if layer.op == "Conv":
                    constants[0] = constants[0].transpose((2, 3, 1, 0) if layer.groups == 1 else (2, 3, 0, 1))
                file.writelines(constant.tobytes() for constant in constants)
                layers.append({**vars(layer), "constants": None, "shapes": [constant.shape for constant in constants]})
        pixels = case.input.transpose(0, 2, 3, 1)
        pixels.tofile(self.folder / "input.bin")
        result = self.run_job({"engine": "tensorflow", "shape": pixels.shape, "layers": layers}, settings, runs)
        if layers[-1]["op"] == "Gemm":
            return result
        return result._replace(output=result.output.reshape(*pixels.shape[:3], -1).transpose(0, 3, 1, 2))

    def run_job(self, job: dict[str, Any], settings: Settings, runs: int) -> Result:
        """Each job gets a new browser, so nothing is cached."""
        (self.folder / "job.json").write_text(json.dumps({**job, "settings": settings, "runs": runs}))
        report = json.loads(output_of(["node", BROWSER / "measure.js", self.folder, self.module]))
        output = np.frombuffer(base64.b64decode(report["output"]), np.float32)
        return Result(report["framesMs"], output, report["device"], report["firstFrameMs"])
