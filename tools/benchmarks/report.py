"""The comparison's results, as a Markdown table and as the groups of a chart."""

from statistics import median
from typing import NamedTuple

from contender import Settings, describe

HEADINGS = (
    *("Network", "Where", "Engine", "Settings"),
    *("Frame, ms", "Over our first row", "First frame, ms", "Over our first row", "Relative error"),
)


class Row(NamedTuple):
    engine: str
    settings: Settings
    device: str
    frames_ms: list[float]  # One for each round.
    first_frames_ms: list[float]  # Likewise, or none.
    error: float


def compared(times: list[float], ours: list[float]) -> tuple[str, str]:
    """The median time, and the median and the range of its ratio to ours in the same round."""
    if not times or not ours:
        return "", ""
    ratios = [theirs / mine for theirs, mine in zip(times, ours, strict=True)]
    return f"{median(times):.1f}", f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def print_cells(*cells: str) -> None:
    print("|", " | ".join(cells + ("",) * (len(HEADINGS) - len(cells))), "|", flush=True)


class Report:
    """Prints the table as it grows, so that a run that is cut short still shows something."""

    def __init__(self) -> None:
        self.chart: dict[str, dict[str, float]] = {}
        self.notes: list[str] = []
        print_cells(*HEADINGS)
        print_cells(*["---"] * len(HEADINGS))

    def add_reference(self, network: str, frame_ms: float) -> None:
        print_cells(network, "CPU", "ONNX Runtime", "", f"{frame_ms:.1f}")

    def add_failure(self, network: str, place: str, engine: str) -> None:
        print_cells(network, place, engine, "none gives the right result")

    def add_contest(self, network: str, place: str, rows: list[Row]) -> None:
        """Ours is the first row."""
        for row in rows:
            times = *compared(row.frames_ms, rows[0].frames_ms), *compared(row.first_frames_ms, rows[0].first_frames_ms)
            print_cells(network, place, row.engine, describe(row.settings), *times, f"{row.error:.1e}")
            self.add_note(f"{row.engine} ({place}) ran on {row.device}.")
        self.chart[f"{network}, {place}: a frame"] = {row.engine: median(row.frames_ms) for row in rows}

    def chart_first_frames(self, network: str, rows: list[Row]) -> None:
        times = {row.engine: median(row.first_frames_ms) for row in rows if row.first_frames_ms}
        self.chart[f"{network}, browser: from loading to the first frame"] = times

    def add_note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def print_notes(self) -> None:
        print("", *self.notes, sep="\n")
