"""Finds a peer's best settings by trying them."""

import json
import math
import statistics
import sys
from pathlib import Path

from cases import Case
from contender import Contender, EngineError, Settings, describe, run_checked
from layer_list import Array


def find_best_settings(contender: Contender, case: Case, runs: int, expected: Array) -> Settings | None:
    """Takes the settings in turn, and keeps the fastest value of each. None if the engine never gets the case right."""

    def try_out(settings: Settings) -> float:
        try:
            median_ms = statistics.median(run_checked(contender, case, settings, runs, expected).frames_ms)
            outcome = f"{median_ms:.1f} ms"
        except EngineError as error:
            median_ms, outcome = math.inf, f"fails: {error}"
        print(f"{case.name}, {contender.name} ({describe(settings)}): {outcome}", file=sys.stderr)
        return median_ms

    best = {name: values[0] for name, values in contender.choices.items()}
    best_ms = try_out(best)
    tried = [best]
    # Twice, since the best precision for one kind of convolution may not be the best for another.
    for name, values in [*contender.choices.items()] * 2:
        for value in values:
            if (settings := {**best, name: value}) in tried:
                continue
            tried.append(settings)
            if (median_ms := try_out(settings)) < best_ms:
                best, best_ms = settings, median_ms
    return best if best_ms < math.inf else None


class BestSettings:
    """Searches once for each peer and network, and keeps what it finds in a file if it has one."""

    def __init__(self, file: Path | None, trial_runs: int) -> None:
        self.file = file
        self.trial_runs = trial_runs
        self.known: dict[str, Settings | None] = {}
        if file and file.exists():
            stored = json.loads(file.read_text())
            if stored.get("version") != 1:
                sys.exit(f"{file} is not a file of settings of version 1")
            self.known = stored["settings"]

    def of(self, peer: Contender, case: Case, expected: Array) -> Settings | None:
        key = f"{case.name}: {peer.name}"
        if key not in self.known:
            self.known[key] = find_best_settings(peer, case, self.trial_runs, expected)
            if self.file:
                self.file.write_text(json.dumps({"version": 1, "settings": self.known}, indent=2) + "\n")
        return self.known[key]
