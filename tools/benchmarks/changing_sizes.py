#!/usr/bin/env python3
"""Run published models at changing sizes in one engine, compare with ONNX Runtime, and time that. See docs/sizes.md.

The folder holds what buildutils/checks/published-sizes fetches. Times are CPU seconds, of all threads.
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

import texelnet

Arrays = dict[str, NDArray[Any]]

RANDOM = np.random.default_rng(0)
TOLERANCE = 1e-3


@contextmanager
def logged_lines() -> Iterator[list[str]]:
    """Takes what the library writes to standard error. The list is filled at the end."""
    lines: list[str] = []
    with tempfile.TemporaryFile("w+") as log, os.fdopen(os.dup(2)) as original:
        os.dup2(log.fileno(), 2)
        try:
            yield lines
        finally:
            os.dup2(original.fileno(), 2)
        log.seek(0)
        lines += log


@dataclass
class Trial:
    """One model in one engine, beside ONNX Runtime."""

    path: Path
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        alone = onnxruntime.SessionOptions()
        alone.intra_op_num_threads = 1  # Its idle threads spin, which would count as our time.
        self.peer = onnxruntime.InferenceSession(self.path, alone, providers=["CPUExecutionProvider"])
        self.binding_ms: list[float] = []
        self.worst_error = 0.0
        start = time.process_time()
        self.engine = texelnet.Engine(self.path, progress=False, **self.options)
        self.loading = time.process_time() - start

    def expected(self, inputs: Arrays) -> Arrays:
        names = [output.name for output in self.peer.get_outputs()]
        return dict(zip(names, self.peer.run(None, inputs), strict=True))

    def timed(self, inputs: Arrays, expected: Arrays, targets: dict[str, None] | None = None) -> float:
        with logged_lines() as lines:
            start = time.process_time()
            outputs = self.engine.run(inputs, targets)
            seconds = time.process_time() - start
        if bindings := re.findall(r"binding new sizes took (\S+) ms", "".join(lines)):
            self.binding_ms.append(sum(map(float, bindings)))
        for name, actual in outputs.items():
            if actual.shape != expected[name].shape:
                raise SystemExit(f"{self.path}: {name} has shape {actual.shape}, not {expected[name].shape}")
            error = np.linalg.norm(actual - expected[name]) / max(float(np.linalg.norm(expected[name])), 1e-6)
            self.worst_error = max(self.worst_error, float(error))
        return seconds

    def report(self, title: str, figures: str) -> None:
        binding = f"{median(self.binding_ms):.2f} ms" if self.binding_ms else "never"
        builds = self.engine.report()["builds"]
        print(f"{title}: {figures}; builds {builds}; binding {binding}; error {self.worst_error:.1e}", flush=True)
        if not self.worst_error <= TOLERANCE:
            raise SystemExit(f"{self.path} departs from ONNX Runtime")


def run_twice(trial: Trial, title: str, frames: Iterable[Arrays]) -> None:
    """The second round builds nothing, so it shows what the frames alone cost."""
    cases = [(inputs, trial.expected(inputs)) for inputs in frames]
    first, second = (sum(trial.timed(*case) for case in cases) for _ in range(2))
    trial.report(title, f"{trial.loading + first:.1f} s with building, {second:.1f} s again")


def ocr(folder: Path) -> None:
    widths = (320, 412, 655, 338, 901, 520, 760, 377)
    frames = ({"x": RANDOM.uniform(-1, 1, (1, 3, 48, width)).astype(np.float32)} for width in widths)
    run_twice(Trial(folder / "ch_PP-OCRv4_rec_infer.onnx"), "RapidOCR's recogniser, lines of 8 widths", frames)


def minilm(folder: Path) -> None:
    def sentence(length: int) -> Arrays:
        ids = RANDOM.integers(1000, 20000, (1, length))
        return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}

    run_twice(Trial(folder / "minilm.onnx"), "MiniLM, 30 sentences", map(sentence, RANDOM.integers(5, 60, 30)))


def report_tokens(trial: Trial, title: str, times: list[tuple[float, float]]) -> None:
    new, repeated = (mean(column) for column in zip(*times[2:], strict=True))
    trial.report(title, f"tokens 3 to 40 take {new:.3f} s, and {repeated:.3f} s repeated: {new / repeated:.2f} times")


def decode(trial: Trial, title: str, inputs: Arrays, advance: Callable[[Arrays, Arrays], Arrays]) -> None:
    """Hands each token's cache back as arrays, as ONNX Runtime's users do."""
    times = []
    for _ in range(40):
        expected = trial.expected(inputs)
        times.append((trial.timed(inputs, expected), trial.timed(inputs, expected)))
        inputs = advance(inputs, expected)
    report_tokens(trial, title, times)


def next_token(outputs: Arrays) -> NDArray[Any]:
    return np.asarray(outputs["logits"][:, -1:].argmax(-1))


def pasts_of(outputs: Arrays) -> Arrays:
    return {name.replace("present", "past_key_values"): cache for name, cache in outputs.items() if name != "logits"}


def whisper(folder: Path) -> None:
    def advance(inputs: Arrays, outputs: Arrays) -> Arrays:
        # Only the first token gives the encoder's keys and values.
        pasts = {name: cache for name, cache in pasts_of(outputs).items() if cache.size}
        return inputs | pasts | {"input_ids": next_token(outputs), "use_cache_branch": np.array([True])}

    trial = Trial(folder / "whisper/decoder_model_merged.onnx")
    inputs: Arrays = {one.name: np.zeros((1, 6, 0, 64), np.float32) for one in trial.engine.inputs}
    inputs["input_ids"] = np.array([[50258, 50259, 50359, 50363]])
    inputs["encoder_hidden_states"] = RANDOM.normal(size=(1, 1500, 384)).astype(np.float32)
    inputs["use_cache_branch"] = np.array([False])
    if "cache_position" in inputs:
        inputs["cache_position"] = np.arange(4)
    decode(trial, "Whisper-tiny's merged decoder", inputs, advance)


def smollm_inputs(ids: NDArray[Any], known: int) -> Arrays:
    total = known + ids.shape[1]
    return {"input_ids": ids, "attention_mask": np.ones((1, total), int), "position_ids": np.arange(known, total)[None]}


def smollm_start() -> tuple[Arrays, Arrays]:
    names = (f"past_key_values.{layer}.{part}" for layer in range(30) for part in ("key", "value"))
    prompt = np.array([[504, 3575, 282, 4649, 314, 260, 2240, 282, 7042, 28, 527, 314]])
    return smollm_inputs(prompt, 0), {name: np.zeros((1, 3, 0, 64), np.float32) for name in names}


def smollm(folder: Path) -> None:
    def advance(inputs: Arrays, outputs: Arrays) -> Arrays:
        return smollm_inputs(next_token(outputs), inputs["attention_mask"].size) | pasts_of(outputs)

    inputs, pasts = smollm_start()
    decode(Trial(folder / "smol/model.onnx"), "SmolLM2-135M, its cache as arrays", inputs | pasts, advance)


def smollm_state(folder: Path) -> None:
    inputs, pasts = smollm_start()
    trial = Trial(folder / "smol/model.onnx", {"state": {n.replace("past_key_values", "present"): n for n in pasts}})
    times = []
    for _ in range(40):
        expected = trial.expected(inputs | pasts)
        new = trial.timed(inputs, expected, {})
        trial.engine.truncate_state(inputs["position_ids"][0, 0])
        times.append((new, trial.timed(inputs, expected, {})))
        inputs, pasts = smollm_inputs(next_token(expected), inputs["attention_mask"].size), pasts_of(expected)
    report_tokens(trial, "SmolLM2-135M, its cache as a state", times)


def main() -> None:
    trials = {trial.__name__: trial for trial in (ocr, minilm, whisper, smollm, smollm_state)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=trials, default=list(trials))
    arguments = parser.parse_args()
    os.environ |= {"TEXELNET_LOG": "execution", "MESA_SHADER_CACHE_DISABLE": "true"}
    for name in arguments.only:
        trials[name](arguments.folder)


if __name__ == "__main__":
    main()
