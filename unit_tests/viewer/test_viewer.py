"""The viewer, on a virtual screen. TEXELNET_BIN is the folder that holds the programs."""

import os
import re
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest
from PIL import Image, ImageOps

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TEXELNET_BIN", ROOT / "build" / "bin")).resolve()
SIZE = (128, 96)
ASTRONAUT = ROOT.parent / "shared" / "cases" / "astronaut.png"

needs_models = pytest.mark.skipif(not any(BIN.parent.glob("models/*.tflite")), reason="the models were not fetched")


def photo(name: str) -> Image.Image:
    return ImageOps.fit(Image.open(ROOT / "data" / "photos" / name).convert("RGB"), SIZE)


def wait_until(condition: Callable[[], object], viewer: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 240
    while not condition():
        assert viewer.poll() is None, "the viewer ended"
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)


class Screen:
    """An Xvfb screen of the window's size, whose pixels lie in a file in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def screenshot(self) -> Image.Image:
        dump = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", dump[:100])
        return Image.frombytes("RGB", SIZE, dump[header[0] + 12 * header[19] :], "raw", "BGRX", header[12])

    def expect(self, viewer: subprocess.Popen[bytes], picture: Image.Image, kernel: int) -> None:
        """Waits until the screen shows what the stylenet program makes of the picture."""
        plain, styled = self.folder / "plain.png", self.folder / "styled.png"
        picture.save(plain)
        subprocess.run([BIN / "stylenet", "-k", str(kernel), plain, styled], check=True)
        expected = np.asarray(Image.open(styled), dtype=np.int32)
        wait_until(lambda: np.abs(np.asarray(self.screenshot()) - expected).max() <= 1, viewer)


@pytest.fixture
def screen(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Screen]:
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-noreset",
        "-screen",
        "0",
        f"{SIZE[0]}x{SIZE[1]}x24",
        "-fbdir",
        str(tmp_path),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield Screen(tmp_path)
        server.terminate()


@contextmanager
def running(*arguments: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([BIN / "viewer", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as viewer:
        try:
            yield viewer
        finally:
            viewer.kill()


def xdotool(*arguments: str) -> bool:
    return subprocess.run(["xdotool", *arguments], capture_output=True, check=False).returncode == 0


def test_styles_a_picture_and_switches_style(screen: Screen) -> None:
    palace = photo("palace.jpg")
    palace.save(screen.folder / "palace.png")
    with running(screen.folder / "palace.png") as viewer:
        screen.expect(viewer, palace, kernel=3)
        wait_until(lambda: xdotool("search", "--name", "[0-9] frames a second"), viewer)
        assert xdotool("key", "space")
        screen.expect(viewer, palace, kernel=9)
        assert xdotool("key", "Escape")
        assert viewer.wait(timeout=240) == 0


def test_styles_video_until_it_ends(screen: Screen) -> None:
    with running("--video", f"{SIZE[0]}x{SIZE[1]}", "--mirror") as viewer:
        assert viewer.stdin
        for frame in (photo("cat.jpg"), photo("palace.jpg")):
            viewer.stdin.write(frame.tobytes())
            viewer.stdin.flush()
            screen.expect(viewer, ImageOps.mirror(frame), kernel=3)
        output, _ = viewer.communicate(timeout=240)
        assert viewer.returncode == 0
        assert re.fullmatch(rb"showed \d+ frames, at [\d.]+ a second\n", output)


@needs_models
def test_blurs_a_picture_of_nobody(screen: Screen, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("GALLIVM_PERF", "nopt")
    stripes = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    stripes[::2] = 200
    Image.fromarray(stripes).save(screen.folder / "stripes.png")
    with running("--mode", "blur", screen.folder / "stripes.png") as viewer:
        wait_until(lambda: np.abs(np.asarray(screen.screenshot(), np.int32)[16:-16] - 100).max() < 10, viewer)


@needs_models
@pytest.mark.skipif(not ASTRONAUT.exists(), reason="../shared/cases is absent")
def test_marks_a_face_in_a_mirror(screen: Screen, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("GALLIVM_PERF", "nopt")
    Image.open(ASTRONAUT).crop((130, 0, 130 + 2 * SIZE[0], 2 * SIZE[1])).resize(SIZE).save(screen.folder / "face.png")

    def marked() -> np.ndarray:
        return np.argwhere((np.asarray(screen.screenshot()) == (0, 255, 156)).all(axis=2))

    with running("--mode", "face", "--mirror", screen.folder / "face.png") as viewer:
        wait_until(lambda: len(marked()) > 300, viewer)
        np.testing.assert_allclose(marked().mean(axis=0), [122 / 2, SIZE[0] - (224 - 130) / 2], atol=4)


def test_draws_the_boxes_that_the_program_draws(screen: Screen) -> None:
    """The detector's score is the picture's brightest value, so it shows that the picture arrives."""
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 18]>
        detector (float[1, 3, 8, 16] x) => (float[1, 4] boxes, float[1] scores, int64[1] labels) {
            boxes = Constant<value = float[1, 4] {2, 2, 8, 6}>()
            labels = Constant<value = int64[1] {3}>()
            brightest = ReduceMax<keepdims = 0>(x)
            shape = Constant<value = int64[1] {1}>()
            scores = Reshape(brightest, shape)
        }""")
    detector, plain = screen.folder / "detector.onnx", screen.folder / "plain.png"
    onnx.save(model, detector)
    picture = Image.new("RGB", SIZE, (0, 204, 0))
    picture.paste((0, 0, 100), (0, 0, 40, 10))
    picture.save(plain)
    subprocess.run([BIN / "texelnet", "run", detector, plain, "--boxes", "-o", screen.folder], check=True)
    expected = np.asarray(Image.open(screen.folder / "boxes.png"))
    assert (expected != np.asarray(picture)).any()
    with running("--mode", "objects", "--detector", detector, plain) as viewer:
        wait_until(lambda: (np.asarray(screen.screenshot()) == expected).all(), viewer)


def test_says_how_to_get_a_missing_model(screen: Screen) -> None:
    for mode, status, advice in [("blur", 1, "fetch_models.py"), ("objects", 2, "docs/program.md")]:
        command: list[str | Path] = [BIN / "viewer", "--mode", mode, "--models", screen.folder]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == status
        assert advice in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["missing.png"], "missing.png"), (["--video", "8x8"], "before one whole frame"), ([], "cannot open a window")],
)
def test_says_what_is_wrong(arguments: list[str], cause: str) -> None:
    result = subprocess.run(
        [BIN / "viewer", *arguments], input="rgb", env={}, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert cause in result.stderr
