#!/usr/bin/env python3
"""With no options, each trained model in ../shared is as close to ONNX Runtime as 32 bits must be."""

import argparse
import importlib
import json
import sys
from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="texelnet")
    parser.add_argument("--only", nargs="+", metavar="MODEL")
    given = parser.parse_args()
    sys.path.append(str(SHARED))
    shared = importlib.import_module("check_models")

    models = sorted(SHARED.glob("models/*/model.onnx"))
    models = [model for model in models if not given.only or model.parent.name in given.only]
    failed = 0
    for model in models:
        spec = json.loads(model.with_name("input.json").read_text())
        tensor = shared.load_input(model.with_name("input.png"), spec)
        actual, expected = shared.run_texelnet([given.program], model, tensor), shared.run_onnxruntime(model, tensor)
        error = shared.worst_error(actual, expected)
        if spec["compare"] == "top1":
            is_right = bool(actual[0].argmax() == expected[0].argmax())
        else:
            is_right = error <= shared.TOLERANCE["fp16" if spec["dtype"] == "float16" else "fp32"]
        failed += not is_right
        print(f"{'ok  ' if is_right else 'FAIL'} {model.parent.name:22} error {error:.1e}", flush=True)
    print(f"{len(models) - failed} passed, {failed} failed")
    return int(failed > 0 or not models)


if __name__ == "__main__":
    sys.exit(main())
