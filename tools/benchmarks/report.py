"""The comparison's results, as a Markdown table and as the groups of a chart."""

from typing import NamedTuple

from contender import Settings, describe

HEADINGS = ("Network", "Where", "Engine", "Settings", "Frame, ms", "Over our fp32", "First frame, ms", "Relative error")


class Row(NamedTuple):
    engine: str
    settings: Settings
    device: str
    frame_ms: float
    first_frame_ms: float | None
    error: float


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
            times = f"{row.frame_ms:.1f}", f"{row.frame_ms / rows[0].frame_ms:.2f}"
            first_frame = f"{row.first_frame_ms:.0f}" if row.first_frame_ms else ""
            print_cells(network, place, row.engine, describe(row.settings), *times, first_frame, f"{row.error:.1e}")
            self.add_note(f"{row.engine} ({place}) ran on {row.device}.")
        self.chart[f"{network}, {place}: a frame"] = {row.engine: row.frame_ms for row in rows}

    def chart_first_frames(self, network: str, rows: list[Row]) -> None:
        times = {row.engine: row.first_frame_ms for row in rows if row.first_frame_ms}
        self.chart[f"{network}, browser: from loading to the first frame"] = times

    def add_note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def print_notes(self) -> None:
        print("", *self.notes, sep="\n")
