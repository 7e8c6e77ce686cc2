"""--precision auto, and the files that keep its choice."""

import json
from pathlib import Path

import numpy as np
import pytest
from onnx.helper import make_node
from onnx_models import random, save_model, texelnet

CHOICE = {"version": 1, "tensors": ["loud"], "weights": []}


@pytest.fixture
def model(tmp_path: Path) -> Path:
    """It gives back its input, which is a million times as large on the way."""
    eye = np.eye(4, dtype=np.float32).reshape(4, 4, 1, 1)
    nodes = [make_node("Conv", ["x", "up"], ["loud"]), make_node("Conv", ["loud", "down"], ["y"])]
    return save_model(tmp_path / "m.onnx", nodes, [1, 4, "side", "side"], {"up": eye * 2**20, "down": eye / 2**20})


def gives_back_its_input(model: Path, side: int, *flags: object) -> bool:
    x = random(1, 4, side, side)
    np.save(model.parent / "x.npy", x)
    texelnet("run", model, model.parent / "x.npy", "-o", model.parent, *flags)
    return np.allclose(np.load(model.parent / "output_0.npy"), x, atol=1e-3)


def test_a_saved_choice_serves_another_size(model: Path, tmp_path: Path) -> None:
    saved = tmp_path / "choice.json"
    assert gives_back_its_input(model, 5)
    assert not gives_back_its_input(model, 300, "--precision", "fp16")
    assert gives_back_its_input(model, 5, "--precision", "auto", "--save-precision", saved)
    assert json.loads(saved.read_text()) == CHOICE
    assert gives_back_its_input(model, 300, "--precision-file", saved, "--hint", "device.renderer=Mali-G57")
    assert "kept in fp32: loud" in texelnet("info", model, "--shape", "x=1x4x2x2", "--precision-file", saved).stdout


def test_bench_takes_its_inputs_as_samples(model: Path, tmp_path: Path) -> None:
    np.save(tmp_path / "x.npy", random(1, 4, 3, 3))
    result = json.loads(texelnet("bench", model, tmp_path / "x.npy", "--precision", "auto", "--json").stdout)
    assert (result["precision"], result["precision_choice"]) == ("auto", CHOICE)


@pytest.mark.parametrize("command", ["bench", "info"])
def test_auto_needs_samples(model: Path, command: str) -> None:
    assert "sample" in texelnet(command, model, "--shape", "x=1x4x2x2", "--precision", "auto", status=1).stderr


def test_only_auto_has_a_choice_to_save(model: Path, tmp_path: Path) -> None:
    assert "needs --precision auto" in texelnet("bench", model, "--save-precision", tmp_path / "c", status=2).stderr


def test_a_choice_may_be_saved_as_on_windows(model: Path, tmp_path: Path) -> None:
    (tmp_path / "choice.json").write_text(json.dumps(CHOICE, indent=2), encoding="utf-8-sig", newline="\r\n")
    assert gives_back_its_input(model, 3, "--precision-file", tmp_path / "choice.json")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "not JSON"),
        (b'{"version": 1,\n"tensors": ["loud",]}', "line 2"),
        (json.dumps(CHOICE).encode("utf-16"), "UTF-16"),
        (b'["loud"]', "JSON object"),
        (b'{"tensors": ["loud"]}', "no version"),
        (b'{"version": 2, "layers": {}}', "version 2"),
        (b'{"version": 1, "tensor": ["loud"]}', '"tensor"'),
        (b'{"version": 1, "tensors": "loud"}', "list of names"),
        (b'{"version": 1, "weights": ["quiet"]}', '"quiet"'),
    ],
)
def test_a_faulty_choice_is_refused(model: Path, tmp_path: Path, contents: bytes, cause: str) -> None:
    (tmp_path / "choice.json").write_bytes(contents)
    flags = ["--shape", "x=1x4x2x2", "--precision-file", tmp_path / "choice.json"]
    assert cause in texelnet("info", model, *flags, status=1).stderr
