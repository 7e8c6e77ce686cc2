"""Runs texelnet and its peers in turn on the same networks, each peer at the best settings that trying them finds."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cases import NETWORKS, ROOT, Case, network_case, segmenter_case
from chart import bar_chart
from contender import MOST_RELATIVE_ERROR, Contender, EngineError, Result, Settings, relative_error, run_checked
from in_browser import BrowserEngines
from language_peer import compare_decoders
from layer_list import Array
from native import NativeEngines, driver_environment, run_onnxruntime
from report import Report, Row
from search import BestSettings

PEERS = ("ncnn", "webgpu", "tensorflow", "onnxruntime")

Offers = dict[str, Callable[[], Contender]]


@dataclass
class Contest:
    """One network, on one driver."""

    place: str
    case: Case
    expected: Array
    ours: list[Contender]
    peers: list[Contender]


def contests_of(case: Case, expected: Array, arguments: argparse.Namespace, folder: Path) -> list[Contest]:
    mesa = None if arguments.system_drivers else arguments.mesa
    native = NativeEngines(arguments.program, driver_environment(mesa), folder)
    browser = BrowserEngines(arguments.module, folder)

    # ncnn and TensorFlow.js are given a list of layers, which has only the operators of our own networks.
    wanted = set(arguments.peers) if case.name in NETWORKS else set(arguments.peers) & {"onnxruntime", "webgpu"}
    if case.tflite:
        wanted = {"mediapipe"}
    in_browser: Offers = {
        "tensorflow": lambda: browser.tensorflow(case),
        "onnxruntime": browser.onnxruntime,
        "mediapipe": browser.mediapipe,
    }

    natively: Offers = {"ncnn": native.ncnn, "webgpu": lambda: native.webgpu(arguments.webgpu)}

    contests = []
    for place, engines, offered in (("native", native, natively), ("browser", browser, in_browser)):
        if peers := [make() for name, make in offered.items() if name in wanted]:
            tunings = [False, True] if arguments.tune else [False]
            ours = [engines.texelnet(precision, tune=tune) for tune in tunings for precision in arguments.precisions]
            contests.append(Contest(place, case, expected, ours, peers))
    return contests


def summarise(engine: str, settings: Settings, rounds: list[Result], expected: Array) -> Row:
    frames = [statistics.median(result.frames_ms) for result in rounds]
    first_frames = [result.first_frame_ms for result in rounds if result.first_frame_ms]
    return Row(engine, settings, rounds[0].device, frames, first_frames, relative_error(rounds[0].output, expected))


def compare_masks(ours: Array, mediapipes: Array) -> str:
    error = relative_error(ours, mediapipes)
    verdict = f"Our mask departs from MediaPipe's by a relative error of {error:.1e}."
    if not error <= MOST_RELATIVE_ERROR:
        sys.exit(verdict)
    return f"{verdict} They cover {np.mean(ours > 0.5):.1%} and {np.mean(mediapipes > 0.5):.1%} of the photo."


def hold(contest: Contest, best: BestSettings, arguments: argparse.Namespace, report: Report) -> None:
    case = contest.case
    entries: list[tuple[Contender, Settings]] = [(ours, {}) for ours in contest.ours]
    for peer in contest.peers:
        if (settings := best.of(peer, contest.case, contest.expected)) is None:
            report.add_failure(case.name, contest.place, peer.name)
        else:
            entries.append((peer, settings))

    # The engines take turns, so that a change in the machine's load falls on all of them.
    results: dict[str, list[Result]] = {engine.name: [] for engine, _ in entries}
    for engine, settings in entries * arguments.rounds:
        try:
            results[engine.name].append(run_checked(engine, case, settings, arguments.runs, contest.expected))
        except EngineError as error:
            sys.exit(f"{engine.name} ({contest.place}) fails on {case.name}: {error}")

    rows = [summarise(engine.name, settings, results[engine.name], contest.expected) for engine, settings in entries]
    report.add_contest(case.name, contest.place, rows)
    if case.tflite and len(entries) > len(contest.ours):
        report.chart_first_frames(case.name, rows)
        report.add_note(compare_masks(results[rows[0].engine][0].output, results[rows[-1].engine][0].output))


def compare(cases: list[Case], arguments: argparse.Namespace, folder: Path) -> None:
    best = BestSettings(arguments.settings, arguments.trial_runs)
    references = [run_onnxruntime(case, arguments.runs) for case in cases]
    contests = []
    for case, reference in zip(cases, references, strict=True):
        if case.tflite and not 0.05 < np.mean(reference.output > 0.5) < 0.95:
            sys.exit(f"the mask of {case.name} is nearly all one value, so it would prove little. Give another photo")
        contests += contests_of(case, reference.output, arguments, folder)
    for contest in contests:
        for peer in contest.peers:
            best.of(peer, contest.case, contest.expected)
    if arguments.search_only:
        return

    report = Report()
    for contest in contests:
        hold(contest, best, arguments, report)
    for case, reference in zip(cases, references, strict=True):
        report.add_reference(case.name, statistics.median(reference.frames_ms))
    report.print_notes()
    if arguments.chart:
        arguments.chart.write_text(bar_chart(report.chart))


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/benchmarks/peers", description=__doc__)
    add = parser.add_argument
    add("networks", nargs="*", help=f"{', '.join(NETWORKS)}, or ONNX files (default: the three, unless --mediapipe)")
    add("--peers", nargs="+", choices=PEERS, default=PEERS, help="those to run on these networks (default: all)")
    add("--mediapipe", nargs=3, type=Path, metavar=("TFLITE", "ONNX", "PHOTO"), help="one segmenter in both formats")
    add("--decoder", type=Path, metavar="MODEL", help="compare only on this 4-bit language model, with webgpu")
    add("--size", type=count, default=512, help="the width and height of an input that leaves them open (default: 512)")
    add("--runs", type=count, default=3, help="frames to time in each turn, after one that is not (default: 3)")
    add("--rounds", type=count, default=9, help="turns of each engine (default: 9)")
    add("--precisions", nargs="+", choices=("fp32", "fp16"), default=("fp32", "fp16"), help="ours (default: both)")
    add("--trial-runs", type=count, default=1, help="frames to time for each setting that is tried (default: 1)")
    add("--settings", type=Path, metavar="FILE.json", help="use the settings in this file, and add those that it lacks")
    add("--search-only", action="store_true", help="stop once the settings are found")
    add("--tune", action="store_true", help="also time texelnet after tuning")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the times")
    add("--mesa", type=Path, metavar="FOLDER", help="a conda environment with the native drivers (default: Mesa 26)")
    add("--webgpu", type=Path, metavar="FOLDER", help="where the package onnxruntime-webgpu is installed")
    add("--system-drivers", action="store_true", help="use the system's native drivers instead, as for a GPU")
    add("--program", type=Path, default=ROOT / "build/bin/texelnet")
    add("--module", type=Path, default=ROOT / "build/web/package/js")
    arguments = parser.parse_args()

    for file in [*(Path(name) for name in arguments.networks if name not in NETWORKS), *(arguments.mediapipe or [])]:
        if not file.is_file():
            parser.error(f"there is no file {file}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    names = arguments.networks or ([] if arguments.mediapipe else NETWORKS)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.decoder:
            compare_decoders(arguments, Path(folder))
            return
        cases = [network_case(name, arguments.size, Path(folder)) for name in names]
        if arguments.mediapipe:
            cases.append(segmenter_case(*arguments.mediapipe))
        compare(cases, arguments, Path(folder))


if __name__ == "__main__":
    main()
