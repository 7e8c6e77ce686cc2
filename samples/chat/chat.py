#!/usr/bin/env python3
"""Chat with a language model in a terminal. It needs `pip install 'tokenizers>=1' jinja2`. See docs/language.md."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

import texelnet

# A longer prompt goes in several frames, since a frame's scores take memory for each pair of tokens.
LONGEST_FRAME = 128
CANDIDATES = 40


class ContextIsFullError(Exception):
    """The model has no room for another token."""


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text(encoding="utf-8-sig")))


def context_length(folder: Path) -> int:
    if (folder / "genai_config.json").exists():
        return int(read_json(folder / "genai_config.json")["model"]["context_length"])
    return int(read_json(folder / "config.json")["max_position_embeddings"])


class Model:
    """The engine, and the tokens that its cache holds."""

    def __init__(self, folder: Path, context: int, temperature: float) -> None:
        network = texelnet.load_model(folder / "model.onnx")
        self.engine = texelnet.Engine(network.decoder(top_tokens=CANDIDATES if temperature > 0 else 1))
        self.context = context
        self.temperature = temperature
        self.random = np.random.default_rng()
        self.cached: list[int] = []

    def next_token(self, tokens: list[int]) -> int:
        """What follows all these tokens. Those that the cache has already are not computed again."""
        if len(tokens) >= self.context:
            raise ContextIsFullError
        same = (old == new for old, new in zip(self.cached, tokens[:-1], strict=False))
        kept = next((i for i, is_same in enumerate(same) if not is_same), min(len(self.cached), len(tokens) - 1))
        self.engine.truncate_state(kept)
        self.cached = tokens[:kept]
        for start in range(kept, len(tokens), LONGEST_FRAME):
            outputs = self.add(tokens[start : start + LONGEST_FRAME])
        scores = outputs["top_logits"][0] + self.temperature * self.random.gumbel(size=outputs["top_logits"].size)
        return int(outputs["top_tokens"][0, scores.argmax()])

    def add(self, tokens: list[int]) -> dict[str, Any]:
        total = len(self.cached) + len(tokens)
        inputs = {
            "input_ids": np.array([tokens]),
            "attention_mask": np.ones((1, total), np.int64),
            "position_ids": np.arange(len(self.cached), total)[None],
        }
        outputs = self.engine.run({one.name: inputs[one.name] for one in self.engine.inputs})
        self.cached += tokens
        return outputs


class Chat:
    def __init__(self, folder: Path, model: Model) -> None:
        config = read_json(folder / "tokenizer_config.json")
        file = folder / "chat_template.jinja"
        template = file.read_text(encoding="utf-8-sig") if file.exists() else config["chat_template"]
        special = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in config.items()
            if name.endswith("_token")
        }
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self.template = environment.from_string(template, special)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.last_token = self.tokenizer.token_to_id(special["eos_token"])
        self.model = model
        self.messages: list[dict[str, str]] = []

    def answer(self, question: str) -> Iterator[str]:
        self.messages.append({"role": "user", "content": question})
        prompt = self.template.render(messages=self.messages, add_generation_prompt=True)
        tokens = self.tokenizer.encode(prompt, add_special_tokens=False).ids
        self.messages.append({"role": "assistant", "content": ""})
        stream = self.tokenizer.decode_stream()
        while (token := self.model.next_token(tokens)) != self.last_token:
            tokens.append(token)
            piece = stream.step(token) or ""
            self.messages[-1]["content"] += piece
            yield piece


def printable(text: str) -> str:
    """A model's text must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter in "\n\t" else "\ufffd" for letter in text)


def converse(chat: Chat) -> None:
    print("Ctrl-C stops an answer, and Ctrl-D ends the chat.")
    while True:
        question = input("\n> ")
        try:
            for piece in chat.answer(question):
                print(printable(piece), end="", flush=True)
            print()
        except KeyboardInterrupt:
            print(" [stopped]")
        except ContextIsFullError:
            print(f"\n[The context of {chat.model.context} tokens is full, so a new conversation starts.]")
            chat.messages.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with model.onnx and the tokenizer's files")
    parser.add_argument("--temperature", type=float, default=0.3, help="0 takes the likeliest token (default: 0.3)")
    parser.add_argument("--context", type=int, help="the most tokens in a conversation (default: the model's own)")
    arguments = parser.parse_args()
    try:
        model = Model(arguments.folder, arguments.context or context_length(arguments.folder), arguments.temperature)
        converse(Chat(arguments.folder, model))
    except (EOFError, KeyboardInterrupt):
        print()
    except (OSError, texelnet.Error) as error:
        sys.exit(f"chat: {error}")


if __name__ == "__main__":
    main()
