#!/usr/bin/env python3
"""On each trained model in ../shared, --precision auto adds at most a tenth to fp16's texture bytes."""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

SHARED = Path(__file__).resolve().parents[3] / "shared"
MOST_GROWTH = 1.1


def report_of(*command: object) -> dict[str, Any]:
    return dict(json.loads(subprocess.check_output([*map(str, command), "--json"])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="texelnet")
    parser.add_argument("--only", nargs="+", metavar="MODEL")
    given, flags = parser.parse_known_args()
    sys.path.append(str(SHARED))
    load_input = importlib.import_module("check_models").load_input

    models = sorted(SHARED.glob("models/*/model.onnx"))
    models = [model for model in models if not given.only or model.parent.name in given.only]
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        sample = Path(scratch, "sample.npy")
        for model in models:
            spec = json.loads(model.with_name("input.json").read_text())
            np.save(sample, load_input(model.with_name("input.png"), spec))
            bench = [given.program, "bench", model, sample, "--runs", 1, "--warmup", 0, *flags]
            plain, auto = report_of(*bench, "--precision", "fp16"), report_of(*bench, "--precision", "auto")
            growth = auto["texture_bytes"] / plain["texture_bytes"]
            failed += growth > MOST_GROWTH
            counts = ", ".join(f"{len(auto['precision_choice'][kind])} {kind}" for kind in ("tensors", "weights"))
            print(f"{'FAIL' if growth > MOST_GROWTH else 'ok  '} {model.parent.name:22} {growth:.3f}x; {counts}")
    print(f"{len(models) - failed} passed, {failed} failed")
    return int(failed > 0 or not models)


if __name__ == "__main__":
    sys.exit(main())
