"""Times SmolLM2's 4-bit form in turn with ONNX Runtime's WebGPU provider. `peers --decoder MODEL` runs this."""

import argparse
import json
import sys
from pathlib import Path
from statistics import median

import numpy as np
import onnx

import webgpu_decoder
from contender import output_of
from native import driver_environment
from report import compared

PROMPT = 64
TOKENS = 9
RATES = {"tokens_per_s": "A token", "prompt_tokens_per_s": f"A prompt of {PROMPT}"}
ACCURACY_LEVELS = (4, 0)  # The first lets the peer round activations to bytes.


def save_for_peer(model: Path, accuracy_level: int, folder: Path) -> Path:
    """Like us, it then computes only the last position's logits."""
    changed = onnx.load(model)
    graph = changed.graph
    for attribute in (attribute for node in graph.node for attribute in node.attribute):
        if attribute.name == "accuracy_level":
            attribute.i = accuracy_level
    (head,) = (node for node in graph.node if "logits" in node.output)
    limits = {"last.start": -1, "last.end": 1 << 30, "last.axis": 1}
    graph.initializer.extend(onnx.numpy_helper.from_array(np.array([n]), name) for name, n in limits.items())
    graph.node.append(onnx.helper.make_node("Slice", [head.input[0], *limits], ["last"]))
    head.input[0] = "last"
    (logits,) = (output for output in graph.output if output.name == "logits")
    logits.type.tensor_type.ClearField("shape")
    onnx.save(changed, path := folder / f"level-{accuracy_level}.onnx")
    return path


def compare_decoders(arguments: argparse.Namespace, folder: Path) -> None:
    environment = driver_environment(None if arguments.system_drivers else arguments.mesa)

    def ours() -> dict[str, float]:
        flags = [f"--prompt={PROMPT}", f"--runs={TOKENS}", "--json"]
        return dict(json.loads(output_of([arguments.program, "bench", arguments.decoder, *flags], environment)))

    def theirs(model: Path) -> dict[str, float]:
        command: list[str | Path] = [sys.executable, webgpu_decoder.__file__, model, str(PROMPT), str(TOKENS)]
        return dict(json.loads(output_of(command, environment | {"PYTHONPATH": str(arguments.webgpu)})))

    models = [save_for_peer(arguments.decoder, level, folder) for level in ACCURACY_LEVELS]
    trials = {model: theirs(model) for model in models}
    best = {rate: max((trial[rate], model) for model, trial in trials.items())[1] for rate in RATES}
    rounds = [(ours(), {model: theirs(model) for model in set(best.values())}) for _ in range(arguments.rounds)]
    for rate, title in RATES.items():
        mine = [one[rate] for one, _ in rounds]
        peers = [others[best[rate]][rate] for _, others in rounds]
        print(
            f"{title}: {median(mine):.1f} tokens a second, against {median(peers):.1f} with {best[rate].name}:",
            f"{compared(mine, peers)[1]} times as fast",
        )
