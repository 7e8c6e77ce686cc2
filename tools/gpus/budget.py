#!/usr/bin/env python3
"""Cost six models on four GPUs' compilers, and compare them with release 1.0.0 and the budget. See docs/gpus.md."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drivers import GPUS
from frame_cost import frame_cost, traced_run
from installation import GpusError

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BASELINE = HERE / "figures/release-1.0.0.json"
BUDGETS = {precision: HERE / f"figures/budget-{precision}.json" for precision in ("fp32", "fp16")}
BUDGETED_GPUS = ["mali-g52", "mali-g57", "adreno-630", "pi4"]
BUDGETED = ["slots", "fetches", "loads", "bytes_written", "weight_bytes", "draws", "programs"]
FAULTS = ["spilling_programs", "blend_shader_warnings", "uncounted_loops", "gl_errors"]

Totals = dict[str, int]


def models(scratch: Path) -> dict[str, list[str]]:
    """Return each model's arguments. The trained ones are kept outside the project, so they may be missing."""
    subprocess.run([sys.executable, ROOT / "tools/benchmarks/networks.py", scratch], check=True)
    trained = ROOT.parent / "shared/models"
    return {
        "resnet50": [str(scratch / "resnet50.onnx")],
        "mobilenet_v2": [str(scratch / "mobilenet_v2.onnx")],
        "stylenet9": [str(ROOT / "data/styles/stylenet9.onnx"), "--shape", "image=1x3x512x512"],
        **{name: [str(trained / name / "model.onnx")] for name in ("face_mesh", "selfie_landscape", "yolox_nano")},
    }


def guarded_ratios(totals: Totals, baseline: Totals) -> dict[str, tuple[float, float]]:
    """Return each ratio to the release's, with its limit. Without these, a phone could get slower while slots fall."""
    reads = (totals["fetches"] + totals["loads"]) / (baseline["fetches"] + baseline["loads"])
    return {
        "fetches and loads": (reads, 1),
        "bytes written": (totals["bytes_written"] / baseline["bytes_written"], 1.25),
        "weight bytes": (totals["weight_bytes"] / baseline["weight_bytes"], 1.5),
    }


def complaints(totals: Totals, baseline: Totals | None, budget: Totals | None) -> Iterator[str]:
    yield from (f"{key} is {totals[key]}" for key in FAULTS if totals[key] > 0)
    for name, (ratio, limit) in (guarded_ratios(totals, baseline) if baseline else {}).items():
        if ratio > limit:
            yield f"{name} are {ratio:.2f} times the release's, and {limit} is allowed"
    if budget is not None:
        over = [key for key in BUDGETED if totals[key] > 1.01 * budget[key]]
        yield from (f"{key} is {totals[key]}, over {budget[key]}" for key in over)


def report(measured: dict[str, Totals], baseline: dict[str, Totals], budget: dict[str, Totals]) -> int:
    """Print a line for each case, and return how many fail."""
    failed = 0
    for case, totals in measured.items():
        line = f"{case:28} {totals['slots'] / 1e9:7.3f}e9 slots, {totals['draws']} draws, {totals['programs']} programs"
        if then := baseline.get(case):
            ratios = ", ".join(f"{name} {ratio:.2f}" for name, (ratio, _) in guarded_ratios(totals, then).items())
            line += f"; {then['slots'] / totals['slots']:.2f}x fewer slots, {ratios}"
        print(line)
        found = list(complaints(totals, then, budget.get(case)))
        print("".join(f"  FAILED: {complaint}\n" for complaint in found), end="")
        failed += bool(found)
    for gpu in sorted({case.split()[0] for case in measured if case in baseline}):
        gains = [baseline[case]["slots"] / totals["slots"] for case, totals in measured.items() if case.startswith(gpu)]
        print(f"{gpu}: {statistics.geometric_mean(gains):.2f}x fewer slots in the geometric mean")
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "build/bin/texelnet"))
    parser.add_argument("--gpus", nargs="+", choices=BUDGETED_GPUS, default=BUDGETED_GPUS)
    parser.add_argument("--precision", choices=list(BUDGETS), default="fp32")
    parser.add_argument("--arithmetic", choices=["fp16"], help="this has no budget")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write the figures there, as for a new budget")
    given = parser.parse_args()
    options = ["--precision", given.precision, *(["--arithmetic", given.arithmetic] if given.arithmetic else [])]
    stored = BUDGETS[given.precision]

    device = json.loads(traced_run(GPUS["mali-g57"], [given.program, "info", "--json"], dumps=False).output)
    mesa = device["gl_version"].partition("Mesa ")[2].partition("-")[0]
    if not given.record and mesa != json.loads(stored.read_text())["mesa"]:
        print(f"The stored figures are not for Mesa {mesa}. Record them again.\n0 passed, 0 failed, 1 skipped")
        return 0

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        wanted = models(Path(scratch))
        cases = [(gpu, name) for gpu in given.gpus for name in wanted if Path(wanted[name][0]).exists()]
        costs = pool.map(lambda case: frame_cost(GPUS[case[0]], given.program, wanted[case[1]] + options), cases)
        measured = {" ".join(case): cost["totals"] for case, cost in zip(cases, costs, strict=True)}

    if given.record:
        figures = {case: {key: totals[key] for key in BUDGETED} for case, totals in measured.items()}
        given.record.write_text(json.dumps({"version": 1, "mesa": mesa, "figures": figures}, indent=1) + "\n")
    budget = {} if given.arithmetic or given.record else json.loads(stored.read_text())["figures"]
    baseline = json.loads(BASELINE.read_text())["figures"] if given.precision == "fp16" else {}
    failed = report(measured, baseline, budget)
    print(f"{len(cases) - failed} passed, {failed} failed, {len(wanted) * len(given.gpus) - len(cases)} skipped")
    return int(failed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GpusError as error:
        sys.exit(f"budget: {error}")
