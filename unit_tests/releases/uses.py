"""Things that a user does with texelnet. make_fixtures.py does them with a release, and the tests with today's."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

# Each report's file, and the command that prints it. `bench --profile` holds Engine::profile().
REPORTS = {
    "device.json": ["info", "--json"],
    "plan.json": ["info", "model.onnx", "--json"],
    "bench.json": ["bench", "model.onnx", "--json", "--profile", "--runs", "2"],
}

# Each cache's folder, and the options that it was tuned with.
CACHES = {"software": [], "mali": ["--hint", "device.renderer=Mali-G57"]}

STYLES = ["stylenet3", "stylenet9"]


def run(*command: str | Path, cwd: Path, **variables: str) -> str:
    ran = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, f"{' '.join(map(str, command))}\n{ran.stdout}{ran.stderr}"
    return ran.stdout


def devicebench(tree: Path, *arguments: str | Path, cwd: Path) -> str:
    """Run the devicebench of this source tree."""
    return run(
        sys.executable, "-B", "-m", "devicebench", *arguments, cwd=cwd, PYTHONPATH=str(tree / "tools/devicebench")
    )


def variants(texelnet: Path, *options: str | Path, cwd: Path) -> dict[str, str]:
    """Return the variant of each of the model's convolutions."""
    plan = json.loads(run(texelnet, "info", "model.onnx", "--json", *options, cwd=cwd))
    return {one["name"]: one["variant"] for one in plan["passes"] if one["op"] == "Conv"}


def tflite_metadata(headers: Path, libraries: Path, scratch: Path, cwd: Path) -> str:
    """Return what the library in that folder says of model.tflite."""
    source, program = Path(__file__).with_name("print_metadata.cpp"), scratch / "print_metadata"
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ltexelnet"]
    run("c++", "-std=c++20", f"-I{headers}", source, "-o", program, *linking, cwd=cwd)
    return subprocess.check_output(program, input=(cwd / "model.tflite").read_bytes()).decode()


def survey(texelnet: Path, report: str, cwd: Path) -> None:
    run(texelnet, "survey", "--quick", "-o", report, cwd=cwd)


def paint(stylenet: Path, tree: Path, style: str, painting: Path, cwd: Path) -> None:
    """Paint the photo with one of this source tree's trained styles."""
    run(
        stylenet, "--precision", "fp32", "-w", tree / f"data/styles/{style}.safetensors", "photo.png", painting, cwd=cwd
    )


def slim_resnet() -> dict[str, np.ndarray]:
    """ResNet-50's layers, with four channels and ten classes."""
    random = np.random.RandomState(1)  # NumPy promises never to change this generator.
    tensors = {"fc.weight": random.normal(0, 0.3, (10, 4)), "fc.bias": random.normal(0, 1, 10)}

    def add(conv: str, norm: str, kernel: int, inputs: int = 4) -> None:
        tensors[f"{conv}.weight"] = random.normal(0, 0.4 / kernel, (4, inputs, kernel, kernel))
        for part, middle in {"weight": 1, "bias": 0.1, "running_mean": 0, "running_var": 1}.items():
            tensors[f"{norm}.{part}"] = random.normal(middle, 0.1, 4)

    add("conv1", "bn1", 7, inputs=3)
    for stage, blocks in enumerate((3, 4, 6, 3), start=1):
        add(f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", 1)
        for block in range(blocks):
            for number, kernel in enumerate((1, 3, 1), start=1):
                add(f"layer{stage}.{block}.conv{number}", f"layer{stage}.{block}.bn{number}", kernel)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def classify(resnet: Path, scratch: Path, cwd: Path) -> dict[str, float]:
    """Return the photo's five likeliest classes, in percent."""
    weights, labels = scratch / "resnet.safetensors", scratch / "labels.txt"
    save_file(slim_resnet(), weights)
    labels.write_text("\n".join("abcdefghij"))
    printed = run(resnet, "--precision", "fp32", "-w", weights, "-c", labels, "photo.png", cwd=cwd)
    return {label: float(percent.rstrip("%")) for percent, label in map(str.split, printed.splitlines())}


def assert_same_picture(path: Path, expected: Path) -> None:
    """A value that lies between two levels may round to either."""
    np.testing.assert_allclose(np.asarray(Image.open(path), dtype=int), np.asarray(Image.open(expected)), atol=1)


def assert_minimal_backend_conforms(texelnet: Path, *options: str | Path) -> None:
    """These layers use a plugin's inputs, shapes and attributes. The command fails if all its cases are declined."""
    for layer in ("Relu", "LeakyRelu", "Add", "GlobalAveragePool"):
        printed = run(texelnet, "test", *options, "--backend", "minimal", "--case", layer, cwd=texelnet.parent)
        assert printed.endswith(" 0 wrong\n")
