#!/usr/bin/env python3
"""Check that both forms of SmolLM2 give ONNX Runtime's greedy tokens, and time a token at two lengths.

The folder holds what buildutils/checks/published-language fetches. See docs/language.md.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

import texelnet

FORMS = {"float": "smol", "4-bit": "smol4"}
QUESTION = "<|im_start|>user\nTell me a long story about a lighthouse.<|im_end|>\n<|im_start|>assistant\n"
LONGEST_FRAME = 256

# How far below the reference's best logit ours may be. For the 4-bit form, ONNX Runtime rounds activations to bytes.
NEAR_TIE = {"float": 0.01, "4-bit": 0.5}


def inputs_for(names: list[str], tokens: list[int], known: int) -> dict[str, NDArray[Any]]:
    total = known + len(tokens)
    every = {"input_ids": [tokens], "attention_mask": [[1] * total], "position_ids": [list(range(known, total))]}
    return {name: np.array(every[name]) for name in names if name in every}


class Reference:
    def __init__(self, session: Any) -> None:
        self.session = session
        self.names = [one.name for one in session.get_inputs()]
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


def follow(form: str, engine: texelnet.Engine, reference: Reference, prompt: list[int], count: int) -> list[int]:
    """Both go on with the reference's tokens, so that a near tie does not end the comparison."""
    engine.reset_state()
    text, tokens, gaps = [], prompt, []
    for _ in range(count):
        ours = add(engine, tokens, reference.known)
        logits = reference.logits_after(tokens)
        tokens = [int(logits.argmax())]
        text += tokens
        if ours != tokens[0]:
            gaps.append(float(logits.max() - logits[ours]))
    print(f"{form}, after {len(prompt)}: {count - len(gaps)} of {count} tokens are the same; gaps {np.round(gaps, 3)}")
    if max(gaps, default=0) > NEAR_TIE[form]:
        raise SystemExit(f"the {form} form departs from ONNX Runtime")
    return text


def token_ms(engine: texelnet.Engine, position: int) -> float:
    times = []
    for _ in range(9):
        engine.truncate_state(position - 1)
        start = time.perf_counter()
        add(engine, [1], position - 1)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def check(form: str, folder: Path, arguments: argparse.Namespace) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Its idle threads spin, which would slow ours.
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, providers=["CPUExecutionProvider"])
    hints = {"device.renderer": arguments.renderer} if arguments.renderer else {}
    network = texelnet.load_model(folder / "model.onnx").decoder(top_tokens=1)
    engine = texelnet.Engine(network, hints=hints, limits=arguments.limits, progress=False)
    question = Tokenizer.from_file(str(folder / "tokenizer.json")).compile().encode(QUESTION).ids
    story = follow(form, engine, Reference(session), question, arguments.tokens)
    totals = engine.report()["totals"]
    print(f"{form}: {totals['draws']} draws for a token, {totals['constant_bytes'] / 1e6:.0f} MB of weights", flush=True)
    if arguments.short:
        return
    follow(form, engine, Reference(session), ((question + story) * 2000)[: 2000 - len(question)] + question, arguments.tokens)
    late, early = token_ms(engine, 1024), token_ms(engine, 128)
    print(f"{form}: a token takes {early:.1f} ms at 128 positions, and {late:.1f} at 1,024: {late / early:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--tokens", type=int, default=100)
    parser.add_argument("--short", action="store_true", help="leave out the long prompt and the timing")
    parser.add_argument("--renderer", help="plan as for this GPU")
    parser.add_argument("--limits", default="device")
    arguments = parser.parse_args()
    for form in arguments.only:
        check(form, arguments.folder / FORMS[form], arguments)


if __name__ == "__main__":
    main()
