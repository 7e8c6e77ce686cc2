"""Decides which cases got worse between two reports."""

import math
import statistics
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from devicebench.errors import Error
from devicebench.summary import Report, Row

Verdict = Literal["same", "better", "worse", "broken", "added", "removed", "no baseline"]

# The median of a few repeats wanders by less than this many interquartile ranges.
NOISE_FACTOR = 1.5


class Metric(StrEnum):
    MEDIAN = "median_ms"
    P90 = "p90_ms"
    FPS = "fps"
    FIRST_FRAME = "first_frame_ms"


@dataclass(frozen=True)
class Change:
    row: Row
    verdict: Verdict
    old: float | None = None
    new: float | None = None
    ratio: float | None = None
    noise: float | None = None

    @property
    def is_regression(self) -> bool:
        return self.verdict in ("worse", "broken")


def compare_reports(old: Report, new: Report, metric: Metric, threshold: float) -> list[Change]:
    before, after = ({(row.device, row.model, row.label): row for row in report.rows} for report in (old, new))
    if not any(key in after and row.measurements for key, row in before.items()):
        raise Error("no case that the old report measured is in the new one: device, model and settings must match")
    changes = [
        compare_case(before[key], row, metric, threshold) if key in before else Change(row, "added")
        for key, row in after.items()
    ]
    return changes + [Change(row, "removed") for key, row in before.items() if key not in after]


def compare_case(old: Row, new: Row, metric: Metric, threshold: float) -> Change:
    if not old.measurements:
        return Change(new, "no baseline")
    before = statistics.median(old.samples(metric))
    if not new.measurements or (new.status in ("failed", "hung") and old.status == "ok"):
        return Change(new, "broken", before)
    after = statistics.median(new.samples(metric))
    noise = NOISE_FACTOR * (spread(old, metric) + spread(new, metric))
    slowdown = math.log(before / after if metric == Metric.FPS else after / before)
    verdict: Verdict = "same"
    if abs(slowdown) > math.log1p(max(threshold, noise)):
        verdict = "worse" if slowdown > 0 else "better"
    return Change(new, verdict, before, after, after / before, noise)


def spread(row: Row, metric: Metric) -> float:
    """The repeats' interquartile range, as a fraction of their median. A lone repeat has only its frames to go by."""
    samples = row.samples(metric)
    if len(samples) == 1:
        return row.measurements[0].p90_ms / row.measurements[0].median_ms - 1
    low, median, high = statistics.quantiles(samples, method="inclusive")
    return (high - low) / median
