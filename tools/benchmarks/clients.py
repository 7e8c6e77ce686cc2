#!/usr/bin/env python3
"""Run RapidOCR, silero-vad and piper-tts unmodified on texelnet, and compare each with itself on ONNX Runtime.

buildutils/checks/published-clients runs this. Each engine gets a process of its own, since a package picks its session
class when it is imported.
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy.signal import resample_poly

import texelnet

SENTENCE = "The quick brown fox jumps over the lazy dog."
LINES = ("Invoice 2041", "Total due: 318.50 EUR", "Thank you for your order")
RATE = 16000
MOST_ERROR = 0.01

# What must be the same, and numbers that must be close.
Outcome = tuple[object, NDArray[Any]]


def speak(models: Path, _: Path) -> Outcome:
    from piper import PiperVoice, SynthesisConfig

    voice = PiperVoice.load(models / "piper.onnx")
    (chunk,) = voice.synthesize(SENTENCE, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    return f"{len(chunk.audio_float_array)} samples", chunk.audio_float_array


def find_speech(_: Path, scratch: Path) -> Outcome:
    import torch
    from silero_vad import get_speech_timestamps, load_silero_vad

    sound = torch.from_numpy(np.pad(np.tile(np.pad(np.fromfile(scratch / "speech.f32", np.float32), RATE), 2), RATE))
    model = load_silero_vad(onnx=True)
    return get_speech_timestamps(sound, model), model.audio_forward(sound, RATE).numpy()


def read_text(_: Path, __: Path) -> Outcome:
    from rapidocr import RapidOCR

    page = Image.new("RGB", (480, 240), "white")
    for row, line in enumerate(LINES):
        ImageDraw.Draw(page).text((20, 25 + 70 * row), line, "black", ImageFont.load_default(32))
    result: Any = RapidOCR(params={"Global.log_level": "error"})(page)
    return (result.txts, result.boxes.tolist()), np.array(result.scores)


def run(client: Callable[[Path, Path], Outcome], on_gpu: bool, models: Path, scratch: Path) -> tuple[Outcome, float]:
    if on_gpu:
        onnxruntime.InferenceSession = texelnet.InferenceSession
    start = time.perf_counter()
    return client(models, scratch), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder that holds piper.onnx")
    parser.add_argument("scratch", type=Path, help="a folder to leave speech.f32 in")
    arguments = parser.parse_args()

    for name, client in (("piper-tts", speak), ("silero-vad", find_speech), ("RapidOCR", read_text)):
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            results = [
                pool.apply(run, (client, on_gpu, arguments.models, arguments.scratch)) for on_gpu in (False, True)
            ]
        ((expected, their_numbers), their_time), ((actual, numbers), own_time) = results
        if not expected or actual != expected:
            raise SystemExit(f"{name} gives {actual}, but {expected} on ONNX Runtime")
        error = np.linalg.norm(numbers - their_numbers) / np.linalg.norm(their_numbers)
        print(f"{name}: {actual}\n  error {error:.1e}, in {own_time:.1f} s against {their_time:.1f} s", flush=True)
        if not error <= MOST_ERROR:
            raise SystemExit(f"{name} departs from itself on ONNX Runtime")
        if client is speak:
            resample_poly(their_numbers, 320, 441).astype(np.float32).tofile(arguments.scratch / "speech.f32")


if __name__ == "__main__":
    main()
