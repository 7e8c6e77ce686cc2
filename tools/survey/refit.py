#!/usr/bin/env python3
"""Fit a device's prices to the convolutions of a survey report, and test the fit. See docs/devices.md."""

import argparse
import json
import math
import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Vector = NDArray[np.float64]

# As engine/device/prices.hpp names them. The first is the unit.
INSTRUCTIONS = ["multiply_add", "fetch", "uniform", "step", "sum", "target", "fragment"]
FIXED = ["pass", "draw"]
PIPES = ["pipes.texel", "pipes.load", "pipes.byte"]
PRICES = INSTRUCTIONS + FIXED + PIPES

WEIGHT_OF_ARITHMETIC = 0.5  # As in engine/device/work.cpp.
FEWEST_TIMINGS = 2 * len(PRICES)


@dataclass(frozen=True)
class Timing:
    layer: str
    counts: Vector  # One for each price.
    ms: float
    is_default: bool


def counts_of(entry: dict[str, Any]) -> Vector:
    """What one of the survey's convolutions does in a frame, as engine/layers/conv_cost.cpp counts it."""
    variant, size, kernel = entry["variant"], entry["size"], entry["kernel"]
    slices, pixels = map(int, variant.split()[0].split("x"))
    taps = int(found[1]) if (found := re.search(r"(\d+) taps", variant)) else 1
    is_paired = "pairs" in entry["storage"]
    is_uniform = "uniform" in variant
    channel_slices = math.ceil(entry["channels"] / 4)
    is_depthwise = entry["groups"] > 1

    tiles = math.ceil(channel_slices / slices)
    fragments = tiles * size * math.ceil(size / pixels)
    slices_in_step = slices if is_depthwise else 2 if is_paired and slices % 2 == 0 and channel_slices % 2 == 0 else 1
    steps = fragments * kernel * kernel / taps * (1 if is_depthwise else channel_slices / slices_in_step)
    weights = taps * slices * (1 if is_depthwise else 4 * slices_in_step)
    reads = steps * weights / (2 if is_paired or "halves" in variant else 1)
    columns = steps * (pixels + taps - 1) * (slices_in_step / 2 if is_paired else slices_in_step)
    fetches, loads = (columns, reads) if is_uniform else (columns + reads, 0)
    targets = fragments * slices * pixels / (2 if is_paired else 1)
    texel_bytes = 8 if entry["storage"] == "fp16" else 16

    instructions = [steps * weights * pixels, fetches, loads, steps, steps * slices * pixels, targets, fragments]
    return np.array([*instructions, 1, entry["draws"], fetches * texel_bytes / 8, loads, 2 * targets * texel_bytes])


def timings_in(report: dict[str, Any]) -> list[Timing]:
    """Left out are variants whose counts the report does not give, and times that noise has made negative."""
    return [
        Timing(entry["name"], counts_of(entry), entry["ms"], not entry["hints"])
        for entry in report["convolutions"]
        if entry["ms"] > 0 and not re.search("passes|Winograd|arithmetic", entry["variant"])
    ]


def predicted_ms(prices: Vector, counts: Vector) -> Vector:
    parts = np.split(counts * prices, [len(INSTRUCTIONS), len(INSTRUCTIONS) + len(FIXED)], axis=-1)
    arithmetic, fixed = parts[0].sum(axis=-1), parts[1].sum(axis=-1)
    busiest = np.maximum(arithmetic, parts[2].max(axis=-1))
    return np.asarray(WEIGHT_OF_ARITHMETIC * arithmetic + (1 - WEIGHT_OF_ARITHMETIC) * busiest + fixed)


def fit(timings: list[Timing], *, has_pipes: bool) -> Vector:
    """Return each price in milliseconds. Errors count as ratios, so that small layers matter too."""
    counts = np.array([timing.counts for timing in timings])
    ms = np.array([timing.ms for timing in timings])
    units = np.median(ms) / np.maximum(counts.mean(axis=0), 1)
    units[-len(PIPES) :] *= has_pipes

    def errors(shares: Vector) -> Vector:
        return np.asarray(np.log(predicted_ms(shares * units, counts) / ms))

    # A pipe that is never the busiest has no slope, so the search starts from several places.
    starts = np.random.default_rng(0).uniform(0.01, 1, (8, len(PRICES)))
    starts[:, : -len(PIPES)] /= len(INSTRUCTIONS)
    results = [least_squares(errors, start, bounds=(1e-9, np.inf), loss="soft_l1", f_scale=0.1) for start in starts]
    return np.asarray(min(results, key=lambda result: result.cost).x * units)


def trial(timings: list[Timing], *, has_pipes: bool) -> dict[str, float]:
    """Each layer in turn is left out of the fit, and gets the variant that the fit prefers."""
    errors, chosen, defaults = [], [], []
    for layer in sorted({timing.layer for timing in timings}):
        own = [timing for timing in timings if timing.layer == layer]
        prices = fit([timing for timing in timings if timing.layer != layer], has_pipes=has_pipes)
        predicted = predicted_ms(prices, np.array([timing.counts for timing in own]))
        best = min(timing.ms for timing in own)
        errors += [abs(ms / timing.ms - 1) for ms, timing in zip(predicted, own, strict=True)]
        chosen.append(own[int(predicted.argmin())].ms / best)
        defaults += [timing.ms / best for timing in own if timing.is_default]
    figures = {"median_error": statistics.median(errors), "refitted_over_best": statistics.geometric_mean(chosen)}
    return figures | ({"default_over_best": statistics.geometric_mean(defaults)} if defaults else {})


def refit(report: dict[str, Any]) -> dict[str, Any]:
    if report.get("version") != 1 or "convolutions" not in report:
        raise ValueError("this is not a survey report of version 1")
    timings = timings_in(report)
    if len(timings) < FEWEST_TIMINGS or len({timing.layer for timing in timings}) < 3:
        raise ValueError(f"it has only {len(timings)} timings. Survey again without --quick, or with more --seconds")
    has_pipes = not report["device"]["software"]
    unit, *others = fit(timings, has_pipes=has_pipes)
    return {
        "renderer": report["device"]["renderer"],
        "timings": len(timings),
        "multiply_adds_per_second": float(f"{1000 / unit:.3g}"),
        "prices": {name: float(f"{price / unit:.3g}") for name, price in zip(PRICES[1:], others, strict=True)},
        "trial": {name: round(figure, 3) for name, figure in trial(timings, has_pipes=has_pipes).items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    path = parser.parse_args().report
    try:
        print(json.dumps(refit(json.loads(path.read_bytes())), indent=2))
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")


if __name__ == "__main__":
    main()
