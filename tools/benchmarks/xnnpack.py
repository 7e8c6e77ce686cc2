#!/usr/bin/env python3
"""Times a model on the xnnpack backend and in ONNX Runtime, with the same threads, turn and turn about."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import onnxruntime


def time_texelnet(program: Path, model: Path, threads: int, runs: int) -> float:
    flags = ["--backend", "xnnpack", "--threads", str(threads), "--runs", str(runs), "--json"]
    return float(json.loads(subprocess.check_output([program, "bench", model, *flags]))["median_ms"])


def time_onnxruntime(model: Path, threads: int, runs: int) -> float:
    """With a new session each time, so that its threads do not spin while texelnet is timed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    runner = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    random = np.random.default_rng(1)
    inputs = {
        port.name: random.random([size if isinstance(size, int) else 1 for size in port.shape], np.float32)
        for port in runner.get_inputs()
    }
    warmup = 4
    times = []
    for _ in range(warmup + runs):
        start = time.perf_counter()
        runner.run(None, inputs)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[warmup:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texelnet", type=Path, help="the texelnet program")
    parser.add_argument("model", type=Path, help="an ONNX file with float32 inputs")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--runs", type=int, default=10, help="frames in each round")
    given = parser.parse_args()

    ours, theirs = [], []
    for _ in range(given.rounds):
        ours.append(time_texelnet(given.texelnet.resolve(), given.model, given.threads, given.runs))
        theirs.append(time_onnxruntime(given.model, given.threads, given.runs))
        print(f"xnnpack {ours[-1]:.1f} ms, ONNX Runtime {theirs[-1]:.1f} ms", flush=True)
    ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
    print(f"Medians: xnnpack {statistics.median(ours):.1f} ms, ", end="")
    print(f"ONNX Runtime {onnxruntime.__version__} {statistics.median(theirs):.1f} ms, ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
