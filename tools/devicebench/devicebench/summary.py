"""Boils the journal down to a row for each case. This is the JSON report."""

import statistics
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from devicebench.bundle import load_bundle
from devicebench.cases import Case, Settings, cases_of, label
from devicebench.experiment import Experiment, address
from devicebench.files import Stored
from devicebench.results import DeviceState, Journal, Measurement, Result, Status, now

FIGURES = ("median_ms", "fps", "min_ms", "p90_ms", "first_frame_ms", "draws", "texture_bytes", "peak_rss_bytes")


class Row(BaseModel):
    device: str
    model: str
    settings: Settings
    status: Status | Literal["incomplete"]
    error: str = ""
    commit: str = ""
    renderer: str = ""
    vendor: str = ""
    driver: str = ""
    temperature_c: float | None = None
    figures: dict[str, int | float] = {}
    measurements: list[Measurement] = []

    @property
    def label(self) -> str:
        return label(self.settings)

    def samples(self, figure: str) -> list[float]:
        return [getattr(measurement, figure) for measurement in self.measurements]


class DeviceRow(BaseModel):
    name: str
    address: str
    system: str
    status: Status | Literal["incomplete"]
    error: str


class Report(Stored):
    experiment: str
    time: datetime
    devices: list[DeviceRow]
    rows: list[Row]


def summarise(experiment: Experiment, journal: Journal) -> Report:
    """Results from other binaries, models or settings than today's are left out."""
    report = Report(experiment=experiment.name, time=now(), devices=[], rows=[])
    for device in experiment.devices:
        bundle = load_bundle(experiment, experiment.build_of(device))
        state = journal.states.get(device.name) or DeviceState(device=device.name)
        rows = []
        for case in cases_of(experiment, device):
            key = case.key(bundle)
            results = [journal.results.get((key, repeat)) for repeat in range(experiment.repeats)]
            rows.append(summarise_case(case, results, state))
        worst = min(rows, key=lambda row: ["hung", "failed", "incomplete", "ok"].index(row.status))
        report.devices.append(
            DeviceRow(
                name=device.name, address=address(device), system=state.system, status=worst.status, error=worst.error
            )
        )
        report.rows += rows
    return report


def summarise_case(case: Case, repeats: list[Result | None], state: DeviceState) -> Row:
    results = [result for result in repeats if result]
    row = Row(device=case.device.name, model=case.model.name, settings=case.settings, status="ok")
    if failure := next((result for result in results if result.status != "ok"), None):
        row.status, row.error = failure.status, failure.error
    elif len(results) < len(repeats):
        row.status, row.error = "incomplete" if state.status == "ok" else state.status, state.error
    row.commit = results[-1].commit if results else ""
    readings = [reading for result in results for reading in (result.temperature_before, result.temperature_after)]
    row.temperature_c = max((reading.celsius for reading in readings if reading), default=None)
    row.measurements = [result.measurement for result in results if result.measurement]
    if row.measurements:
        last = row.measurements[-1]
        row.renderer, row.vendor, row.driver = last.renderer, last.vendor, last.gl_version
        row.figures = {figure: statistics.median(row.samples(figure)) for figure in FIGURES}
    return row
