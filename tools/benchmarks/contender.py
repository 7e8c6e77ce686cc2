"""What the comparison needs of an engine, and how its output is checked."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cases import Case
from layer_list import Array

MOST_RELATIVE_ERROR = 0.02

Settings = dict[str, str]


class Result(NamedTuple):
    frames_ms: list[float]
    output: Array
    device: str
    first_frame_ms: float | None = None  # From the start of loading. Only a browser's caches are sure to be empty.


class Contender(NamedTuple):
    name: str
    choices: dict[str, list[str]]  # The values of each setting that are worth trying.
    run: Callable[[Case, Settings, int], Result]  # Runs one frame, and then times so many more.


class EngineError(Exception):
    """An engine could not run a network, or got it wrong."""


def our_name(precision: str, *, tune: bool) -> str:
    return f"texelnet, {precision}" + (", tuned" if tune else "")


def time_frames(frame: Callable[[], Array], runs: int, device: str) -> Result:
    output = frame()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        frame()
        times.append(1000 * (time.perf_counter() - start))
    return Result(times, output, device)


def output_of(command: list[str | Path], environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise EngineError(done.stderr.strip() or f"{command[0]} ended with status {done.returncode}")
    return done.stdout


def relative_error(output: Array, expected: Array) -> float:
    if output.size != expected.size:
        raise EngineError(f"it gives {output.size} numbers, where ONNX Runtime gives {expected.size}")
    return float(np.linalg.norm(output.ravel() - expected.ravel()) / np.linalg.norm(expected))


def run_checked(contender: Contender, case: Case, settings: Settings, runs: int, expected: Array) -> Result:
    result = contender.run(case, settings, runs)
    error = relative_error(result.output, expected)
    if not error <= MOST_RELATIVE_ERROR:
        raise EngineError(f"it departs from ONNX Runtime by a relative error of {error:.2g}")
    return result


def describe(settings: Settings) -> str:
    return ", ".join(f"{name}: {value}" for name, value in settings.items())
