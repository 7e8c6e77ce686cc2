"""Writes a report as JSON, CSV and HTML."""

import csv
import io
import math
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from devicebench.cases import label, setting_text
from devicebench.experiment import Experiment, Format, Matrix
from devicebench.files import write_text
from devicebench.summary import FIGURES, Report, Row


def report_path(experiment: Experiment, kind: Format) -> Path:
    return experiment.directory / f"report.{kind}"


def write_report(report: Report, kind: Format, path: Path) -> None:
    if kind == "json":
        report.save(path)
    else:
        write_text(path, as_csv(report) if kind == "csv" else as_html(report))


def as_csv(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    facts = ("temperature_c", "renderer", "vendor", "driver", "commit", "error")
    # The settings go last, so that a new one moves no other column.
    writer.writerow(["version", "device", "model", "status", "repeats", *FIGURES, *facts, *Matrix.model_fields])
    for row in report.rows:
        cells = [
            report.version,
            row.device,
            row.model,
            row.status,
            len(row.measurements),
            *(row.figures.get(name) for name in FIGURES),
            *(getattr(row, name) for name in facts),
            *(setting_text(row.settings.get(name, "")) for name in Matrix.model_fields),
        ]
        writer.writerow(map(plain_cell, cells))
    return "\ufeff" + text.getvalue()  # without the mark, Excel does not read UTF-8


def plain_cell(value: object) -> object:
    """Keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


@dataclass
class Chart:
    """A bar for each device and setting of one model at one input size."""

    model: str
    shape: str
    bars: list[tuple[str, Row]] = field(default_factory=list)

    @property
    def ticks(self) -> list[float]:
        """Round times from zero to past the longest."""
        longest = max((time for _, row in self.bars for time in row.samples("median_ms")), default=1)
        power = 10.0 ** math.floor(math.log10(longest / 5))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 5 >= longest)
        return [step * index for index in range(math.ceil(longest / step) + 1)]


def charts_of(report: Report) -> list[Chart]:
    charts: dict[tuple[str, str], Chart] = {}
    for row in report.rows:
        settings = dict(row.settings)
        title = row.model, setting_text(settings.pop("shape", ""))
        charts.setdefault(title, Chart(*title)).bars.append((label(settings), row))
    return list(charts.values())


def as_html(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("devicebench", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(report=report, charts=charts_of(report))
