#!/usr/bin/env python3
"""Cost six models on four GPUs' compilers, and compare them with the baseline and the budget. See docs/devices.md.

The baseline is commit fd378ec. It was recorded with --program, from a build whose report had been given today's five
fields about reads.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from drivers import GPUS
from estimate import READINGS, Figures
from frame_cost import frame_cost, traced_run
from installation import GpusError

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PRECISIONS = ["fp32", "fp16"]
BUDGETED_GPUS = ["mali-g52", "mali-g57", "adreno-630", "pi4"]
COUNTS = ["slots", "fetches", "loads", "read_bytes", "bytes_written", "weight_bytes", "passes", "draws", "programs"]
TIMES = [f"{reading}_ms" for reading in READINGS]
FAULTS = ["spilling_programs", "blend_shader_warnings", "uncounted_loops", "gl_errors"]

Totals = dict[str, float]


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


def totals_of(cost: Figures) -> Totals:
    times = {f"{reading}_ms": round(estimate["ms"], 3) for reading, estimate in cost.get("estimates", {}).items()}
    return {**cost["totals"], **times}


def complaints(totals: Totals, baseline: Totals, budget: Totals) -> Iterator[str]:
    yield from (f"{key} is {totals[key]}" for key in FAULTS if totals[key] > 0)
    slower = [key for key in TIMES if key in baseline and totals[key] > baseline[key]]
    yield from (f"{key} is {totals[key]}, over the baseline's {baseline[key]}" for key in slower)
    yield from (f"{key} is {totals[key]}, over {limit}" for key, limit in budget.items() if totals[key] > 1.01 * limit)


def describe(totals: Totals, baseline: Totals) -> str:
    counts = ", ".join(f"{totals[key]} {key}" for key in ("passes", "draws", "programs"))
    times = [f"{totals[key]:.1f} {key} ({baseline[key] / totals[key]:.2f}x)" for key in TIMES if key in baseline]
    return ", ".join([f"{totals['slots'] / 1e9:6.3f}e9 slots", counts, *times])


def report(measured: dict[str, Totals], baseline: dict[str, Totals], budget: dict[str, Totals]) -> int:
    """Print a line for each case, and return how many fail. A factor says how much faster than the baseline it is."""
    failed = 0
    for case, totals in measured.items():
        print(f"{case:28}", describe(totals, baseline.get(case, {})))
        found = list(complaints(totals, baseline.get(case, {}), budget.get(case, {})))
        print("".join(f"  FAILED: {complaint}\n" for complaint in found), end="")
        failed += bool(found)
    for gpu, key in product(BUDGETED_GPUS, TIMES):
        cases = [case for case in measured if case.startswith(gpu) and key in baseline.get(case, {})]
        if gains := [baseline[case][key] / measured[case][key] for case in cases]:
            print(f"{gpu}, {key}: {statistics.geometric_mean(gains):.2f}x less in the geometric mean")
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "build/bin/texelnet"))
    parser.add_argument("--gpus", nargs="+", choices=BUDGETED_GPUS, default=BUDGETED_GPUS)
    parser.add_argument("--precision", choices=PRECISIONS, default="fp32")
    parser.add_argument("--arithmetic", choices=["fp16"], help="this has no budget")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write the figures there, as for a new budget")
    given = parser.parse_args()
    options = ["--precision", given.precision, *(["--arithmetic", given.arithmetic] if given.arithmetic else [])]
    options.append("--textures")
    stored, baseline = (HERE / f"figures/{kind}-{given.precision}.json" for kind in ("budget", "baseline"))

    device = json.loads(traced_run(GPUS["mali-g57"], [given.program, "info", "--json"], dumps=False).output)
    mesa = device["gl_version"].partition("Mesa ")[2].partition("-")[0]
    if not given.record and mesa != json.loads(stored.read_text())["mesa"]:
        print(f"The stored figures are not for Mesa {mesa}. Record them again.\n0 passed, 0 failed, 1 skipped")
        return 0

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        wanted = models(Path(scratch))
        cases = [(gpu, name) for gpu in given.gpus for name in wanted if Path(wanted[name][0]).exists()]
        costs = pool.map(lambda case: frame_cost(GPUS[case[0]], given.program, wanted[case[1]] + options), cases)
        measured = {" ".join(case): totals_of(cost) for case, cost in zip(cases, costs, strict=True)}

    if given.record:
        figures = {
            case: {key: totals[key] for key in COUNTS + TIMES if key in totals} for case, totals in measured.items()
        }
        given.record.write_text(json.dumps({"version": 1, "mesa": mesa, "figures": figures}, indent=1) + "\n")
    budget = {} if given.arithmetic or given.record else json.loads(stored.read_text())["figures"]
    failed = report(measured, json.loads(baseline.read_text())["figures"], budget)
    print(f"{len(cases) - failed} passed, {failed} failed, {len(wanted) * len(given.gpus) - len(cases)} skipped")
    return int(failed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GpusError as error:
        sys.exit(f"budget: {error}")
