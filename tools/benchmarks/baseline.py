#!/usr/bin/env python3
"""Times the default convolution against its plain setting, on StyleNet-9 at 512x512 and ResNet-50 at 224x224."""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from PIL import Image

PHOTOS = Path(__file__).resolve().parents[2] / "data" / "photos"
BASELINE = ["--hint", "conv.block=1x1", "--hint", "conv.weights=texture"]


def frame_ms(command: list[str | Path]) -> float:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    time = re.search(r"median frame time: ([\d.]+) ms", result.stdout)
    if result.returncode != 0 or not time:
        sys.exit(f"{command[0]} failed: {result.stderr.strip()}")
    return float(time[1])


def compare(name: str, command: list[str | Path], rounds: int) -> None:
    """Takes turns, so that a change in the machine's load falls on both settings."""
    times = [(frame_ms(command), frame_ms([*command, *BASELINE])) for _ in range(rounds)]
    default, baseline = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"| {name} | {default:.0f} | {baseline:.0f} | {baseline / default:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin_dir", type=Path, help="the folder with the programs stylenet and resnet")
    parser.add_argument("--resnet-weights", type=Path, metavar="FILE", help="default: download timm/resnet50.a1_in1k")
    parser.add_argument("--precision", choices=["fp16", "fp32"], default="fp32")
    parser.add_argument("--runs", type=int, default=3, help="frames in each turn (default: 3)")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each setting (default: 3)")
    arguments = parser.parse_args()

    weights = arguments.resnet_weights or hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors")
    programs = arguments.bin_dir.resolve()
    options = ["--precision", arguments.precision, "--runs", str(arguments.runs)]
    print("| network | default, ms | baseline, ms | ratio |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        photo, painting = Path(folder, "photo.png"), Path(folder, "painting.png")
        Image.open(PHOTOS / "palace.jpg").resize((512, 512)).save(photo)
        compare("StyleNet-9, 512x512", [programs / "stylenet", "-k", "9", photo, painting, *options], arguments.rounds)
    compare("ResNet-50, 224x224", [programs / "resnet", "-w", weights, PHOTOS / "cat.jpg", *options], arguments.rounds)


if __name__ == "__main__":
    main()
