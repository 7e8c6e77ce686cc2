"""The prices of a made-up GPU are found again from its survey."""

import importlib.util
import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from onnx_models import ROOT

TOOL = ROOT / "tools/survey/refit.py"
LAYERS = [(64, 56, 3, 1), (256, 14, 3, 1), (128, 56, 1, 1), (512, 7, 1, 1), (32, 112, 3, 32), (8, 8, 1, 1)]
PRICES = {"multiply_add": 1, "fetch": 2, "uniform": 0.5, "step": 3, "target": 6, "fragment": 10, "draw": 5e4}
PRICES |= {"pass": 4e5, "pipes.texel": 7, "pipes.load": 3}


@pytest.fixture(scope="module")
def refit():
    spec = importlib.util.spec_from_file_location("refit", TOOL)
    sys.modules["refit"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def entry_of(layer, variant, draws=1):
    sizes = dict(zip(("channels", "size", "kernel", "groups"), layer, strict=True))
    return sizes | {"name": str(layer), "variant": variant, "storage": "fp16", "draws": draws, "hints": {"any": "one"}}


def test_a_layers_work_is_counted(refit):
    counts = dict(zip(refit.PRICES, refit.counts_of(entry_of((8, 4, 3, 1), "2x2 uniform, 3 taps")), strict=True))
    fragments, steps = 4 * 2, 3 * 2
    assert counts["multiply_add"] == 8 * 8 * 9 * 4 * 4 / 4
    assert (counts["fetch"], counts["uniform"]) == (fragments * steps * 4, fragments * steps * 24)


def test_the_prices_of_the_pipes_are_found_again(refit):
    true_ms = np.array([PRICES.get(name, 0) for name in refit.PRICES]) * 1e-7
    entries = []
    for layer, block, source in itertools.product(LAYERS, ("1x1", "2x2", "1x4", "4x1", "2x4"), ("texture", "uniform")):
        entry = entry_of(layer, f"{block} {source}", 1 if source == "texture" else layer[0] // 4)
        entries.append(entry | {"ms": float(refit.predicted_ms(true_ms, refit.counts_of(entry)))})
    result = refit.refit({"version": 1, "device": {"renderer": "made up", "software": False}, "convolutions": entries})
    for name in ("pipes.texel", "pipes.load", "draw", "pass"):
        assert result["prices"][name] == pytest.approx(PRICES[name], rel=0.1)
    assert result["trial"]["refitted_over_best"] < 1.02


def test_a_quick_survey_is_too_little(tmp_path):
    (tmp_path / "report.json").write_text(json.dumps({"version": 1, "convolutions": []}))
    ran = subprocess.run([sys.executable, TOOL, tmp_path / "report.json"], capture_output=True, text=True, check=False)
    assert (ran.returncode, "without --quick" in ran.stderr) == (1, True)
