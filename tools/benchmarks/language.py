#!/usr/bin/env python3
"""Check that both forms of SmolLM2 give ONNX Runtime's greedy tokens, and time a token at two lengths.

The folder holds what buildutils/checks/published-language fetches. See docs/language.md.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

import texelnet

FORMS = {"float": "smol", "4-bit": "smol4"}
QUESTION = "<|im_start|>user\nTell me a long story about a lighthouse.<|im_end|>\n<|im_start|>assistant\n"
LONGEST_FRAME = 256

# How far below the reference's best logit ours may be. The 4-bit form lets ONNX Runtime round activations to bytes,
# which moves its logits. So it is also compared with ONNX Runtime without that rounding.
NEAR_TIE = 0.01
NEAR_TIE_IN_BYTES = 0.5


def inputs_for(names: list[str], tokens: list[int], known: int) -> dict[str, NDArray[Any]]:
    total = known + len(tokens)
    every = {"input_ids": [tokens], "attention_mask": [[1] * total], "position_ids": [list(range(known, total))]}
    return {name: np.array(every[name]) for name in names if name in every}


class Reference:
    def __init__(self, title: str, model: Path | bytes, near_tie: float) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Its idle threads spin, which would slow ours.
        self.session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self.title, self.near_tie = title, near_tie
        self.names = [one.name for one in self.session.get_inputs()]
        self.clear()

    def clear(self) -> None:
        self.pasts = {name: np.zeros((1, 3, 0, 64), np.float32) for name in self.names if name.startswith("past")}
        self.known = 0

    def logits_after(self, tokens: list[int]) -> NDArray[Any]:
        wanted = ["logits", *(name.replace("past_key_values", "present") for name in self.pasts)]
        logits, *presents = self.session.run(wanted, inputs_for(self.names, tokens, self.known) | self.pasts)
        self.pasts = dict(zip(self.pasts, presents, strict=True))
        self.known += len(tokens)
        return np.asarray(logits[0, -1])


def add(engine: texelnet.Engine, tokens: list[int], known: int) -> int:
    names = [one.name for one in engine.inputs]
    for start in range(0, len(tokens), LONGEST_FRAME):
        outputs = engine.run(inputs_for(names, tokens[start : start + LONGEST_FRAME], known + start))
    return int(outputs["top_tokens"][0, 0])


def references_for(form: str, path: Path) -> list[Reference]:
    if form == "float":
        return [Reference(form, path, NEAR_TIE)]
    model = onnx.load(path)
    for attribute in (attribute for node in model.graph.node for attribute in node.attribute):
        if attribute.name == "accuracy_level":
            attribute.i = 0
    unrounded = Reference(f"{form}, with no rounding", model.SerializeToString(), NEAR_TIE)
    return [Reference(form, path, NEAR_TIE_IN_BYTES), unrounded]


def follow(engine: texelnet.Engine, references: list[Reference], prompt: list[int], count: int) -> list[int]:
    """All go on with the first reference's tokens, so that a near tie does not end the comparison."""
    engine.reset_state()
    for reference in references:
        reference.clear()
    text, tokens, gaps = [], prompt, []
    for _ in range(count):
        ours = add(engine, tokens, references[0].known)
        logits = np.array([reference.logits_after(tokens) for reference in references])
        gaps.append(logits.max(axis=1) - logits[:, ours])
        tokens = [int(logits[0].argmax())]
        text += tokens
    for reference, own in zip(references, np.transpose(gaps), strict=True):
        same = f"{(own == 0).sum()} of {count} tokens are the same"
        print(f"{reference.title}, after {len(prompt)}: {same}, and the largest gap is {own.max():.3f}", flush=True)
        if own.max() > reference.near_tie:
            raise SystemExit("it departs from ONNX Runtime")
    return text


def check_in_browser(path: Path, reference: Reference, prompt: list[int], count: int) -> None:
    script = Path(__file__).parents[2] / "bindings/js/test/generate.js"
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(onnx.load(path), whole := f"{folder}/model.onnx")  # A page cannot load external data.
        tokens = json.loads(subprocess.check_output([script, whole, str(count), *map(str, prompt)]))
    for given, token in zip([prompt, *([one] for one in tokens[:-1])], tokens, strict=True):
        logits = reference.logits_after(given)
        if logits.max() - logits[token] > reference.near_tie:
            raise SystemExit("the browser departs from ONNX Runtime")
    print(f"In a browser, all {len(tokens)} tokens are those of ONNX Runtime, or near ties")


def token_ms(engine: texelnet.Engine, position: int) -> float:
    times = []
    for _ in range(9):
        engine.truncate_state(position - 1)
        start = time.perf_counter()
        add(engine, [1], position - 1)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def check(form: str, folder: Path, arguments: argparse.Namespace) -> None:
    references = references_for(form, folder / "model.onnx")
    question = Tokenizer.from_file(str(folder / "tokenizer.json")).compile().encode(QUESTION).ids
    if arguments.browser:
        check_in_browser(folder / "model.onnx", references[-1], question, arguments.tokens)
        return
    hints = {"device.renderer": arguments.renderer} if arguments.renderer else {}
    network = texelnet.load_model(folder / "model.onnx").decoder(top_tokens=1)
    engine = texelnet.Engine(network, hints=hints, limits=arguments.limits, progress=False)
    story = follow(engine, references, question, arguments.tokens)
    totals = engine.report()["totals"]
    print(
        f"{form}: {totals['draws']} draws for a token, {totals['constant_bytes'] / 1e6:.0f} MB of weights", flush=True
    )
    if arguments.short:
        return
    follow(engine, references, ((question + story) * 2000)[: 2000 - len(question)] + question, arguments.tokens)
    late, early = token_ms(engine, 1024), token_ms(engine, 128)
    print(f"{form}: a token takes {early:.1f} ms at 128 positions, and {late:.1f} at 1,024: {late / early:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--tokens", type=int, default=100)
    parser.add_argument("--short", action="store_true", help="leave out the long prompt and the timing")
    parser.add_argument("--renderer", help="plan as for this GPU")
    parser.add_argument("--browser", action="store_true", help="generate in Chromium instead, with the web build")
    parser.add_argument("--limits", default="device")
    arguments = parser.parse_args()
    for form in arguments.only:
        check(form, arguments.folder / FORMS[form], arguments)


if __name__ == "__main__":
    main()
