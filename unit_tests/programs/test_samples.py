"""The stylenet and resnet programs, as a user meets them. TEXELNET_BIN is the folder that holds them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image, ImageOps

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TEXELNET_BIN", ROOT / "build" / "bin")).resolve()
CAT = ROOT / "data" / "photos" / "cat.jpg"
STYLE3 = ROOT / "data" / "styles" / "stylenet3.safetensors"
SHARED_PICTURES = sorted((ROOT.parent / "shared" / "pictures").glob("*.[jp][pn]g"))
RARE_JPEGS = {"testimgari.jpg": "arithmetic", "testorig12.jpg": "12-bit"}

Array = NDArray[np.float64]


def run(program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BIN / program, *arguments], capture_output=True, text=True, timeout=900, check=False)


def succeed(program: str, *arguments: str | Path) -> str:
    result = run(program, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_refused(result: subprocess.CompletedProcess[str], *words: str | Path) -> None:
    assert result.returncode == 1, result.stderr
    for word in words:
        assert str(word) in result.stderr


def peak_megabytes(command: list[str | Path]) -> float:
    """Measured from a small process, because a child's peak starts at its parent's."""
    script = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script, *command]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def save_weights(path: Path, tensors: dict[str, Array]) -> Path:
    header, data = {}, b""
    for name, tensor in tensors.items():
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [len(data), len(data) + 4 * tensor.size]}
        data += tensor.astype("<f4").tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)
    return path


def pixels(path: Path) -> Array:
    return np.asarray(Image.open(path), dtype=np.float64)


def small_photo(folder: Path, width: int, height: int) -> Path:
    Image.open(CAT).resize((width, height)).save(folder / "photo.png")
    return folder / "photo.png"


def mosaic_tensors() -> dict[str, Array]:
    """A slim StyleNet-3 whose result is known: see mosaic()."""
    identity = np.zeros((3, 3, 3, 3))
    identity[:, :, 1, 1] = np.eye(3)
    gains = {f"conv{i}": 1 for i in range(1, 6)} | {f"res{i}.conv{j}": 0 for i in (1, 2) for j in (1, 2)} | {"conv6": 4}
    weights = {f"{name}.weight": gain * identity for name, gain in gains.items()}
    return weights | {f"{name}.bias": np.full(3, -2.0 if name == "conv6" else 0.0) for name in gains}


def mosaic(picture: Array) -> Array:
    """Each 4x4 block takes the colour of its first pixel, through a sigmoid."""
    blocks: Array = 255 / (1 + np.exp(2 - 4 * picture[::4, ::4] / 255))
    return blocks.repeat(4, axis=0).repeat(4, axis=1)[: picture.shape[0], : picture.shape[1]]


@pytest.fixture
def mosaic_style(tmp_path: Path) -> Path:
    return save_weights(tmp_path / "mosaic.safetensors", mosaic_tensors())


@pytest.fixture
def slim_resnet(tmp_path: Path) -> Path:
    """ResNet-50's layers with four channels and six classes. Its probabilities are as 1 : 2 : 3 : 4 : 10 : 20."""
    tensors = {"fc.weight": np.zeros((6, 4)), "fc.bias": np.log([1, 2, 3, 4, 10, 20])}

    def add(conv: str, norm: str, kernel: int, inputs: int = 4) -> None:
        tensors[f"{conv}.weight"] = np.full((4, inputs, kernel, kernel), 0.01)
        tensors.update({f"{norm}.{part}": np.ones(4) for part in ("weight", "bias", "running_mean", "running_var")})

    add("conv1", "bn1", 7, inputs=3)
    for stage, blocks in enumerate((3, 4, 6, 3), start=1):
        add(f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", 1)
        for block in range(blocks):
            for number, kernel in enumerate((1, 3, 1), start=1):
                add(f"layer{stage}.{block}.conv{number}", f"layer{stage}.{block}.bn{number}", kernel)
    return save_weights(tmp_path / "resnet.safetensors", tensors)


@pytest.mark.parametrize("kernel", ["3", "9"])
def test_fp16_suits_the_bundled_styles(tmp_path: Path, kernel: str) -> None:
    photo = small_photo(tmp_path, 96, 64)
    succeed("stylenet", "-k", kernel, photo, tmp_path / "fp16.png")
    succeed("stylenet", "-k", kernel, "--precision", "fp32", photo, tmp_path / "fp32.png")
    difference = np.abs(pixels(tmp_path / "fp16.png") - pixels(tmp_path / "fp32.png"))
    assert 0 < difference.mean() < 0.5  # In levels of 255.


@pytest.mark.parametrize(("kernel", "width", "height"), [("3", 163, 239), ("9", 301, 22)])
def test_tiles_leave_no_seam(tmp_path: Path, kernel: str, width: int, height: int) -> None:
    photo = small_photo(tmp_path, width, height)
    succeed("stylenet", "-k", kernel, "--precision", "fp32", photo, tmp_path / "whole.png")
    succeed("stylenet", "-k", kernel, "--precision", "fp32", "--tile", "150", photo, tmp_path / "tiled.png")
    whole = pixels(tmp_path / "whole.png")
    assert whole.shape == (height, width, 3)
    assert np.abs(whole - pixels(photo)).mean() > 5
    assert np.abs(whole - pixels(tmp_path / "tiled.png")).max() <= 1


def test_a_program_on_the_path_finds_its_bundled_style(tmp_path: Path) -> None:
    (tmp_path / "stylenet").write_text("The shell passes over a file that it may not run.")
    command = ["stylenet", "-k", "3", small_photo(tmp_path, 16, 12), "painting.png"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": f"{tmp_path}::{BIN}"}, check=True)
    assert pixels(tmp_path / "painting.png").shape == (12, 16, 3)


def test_a_phone_photo_takes_bounded_memory(tmp_path: Path, mosaic_style: Path) -> None:
    photo, painting = tmp_path / "phone.png", tmp_path / "painting.jpg"
    Image.open(CAT).resize((4032, 3024)).save(photo, compress_level=1)
    command: list[str | Path] = [BIN / "stylenet", "--limits", "es30-min", "-w", mosaic_style, photo, painting]
    assert peak_megabytes(command) < 500
    assert np.abs(pixels(painting) - mosaic(pixels(photo))).mean() < 2


def as_a_viewer_shows(path: Path) -> Array:
    upright = ImageOps.exif_transpose(Image.open(path))
    if upright.mode == "I;16":
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    over_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    return np.asarray(over_white.convert("RGB"), dtype=np.float64)


@pytest.mark.parametrize("picture", [CAT, *SHARED_PICTURES], ids=lambda path: path.name)
def test_pictures_are_read_as_a_viewer_shows_them(tmp_path: Path, mosaic_style: Path, picture: Path) -> None:
    result = run("stylenet", "-w", mosaic_style, picture, tmp_path / "out.png")
    if picture.name in RARE_JPEGS:
        assert_refused(result, picture, RARE_JPEGS[picture.name])
        return
    assert result.returncode == 0, result.stderr
    expected, actual = mosaic(as_a_viewer_shows(picture)), pixels(tmp_path / "out.png")
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).mean() < 1


def test_paths_may_have_spaces_and_accents_and_frames_are_timed(tmp_path: Path) -> None:
    folder = tmp_path / "été à Paris"
    folder.mkdir()
    weights = save_weights(folder / "mon style", mosaic_tensors())
    printed = succeed("stylenet", "-w", weights, "--runs", "2", small_photo(folder, 1, 1), folder / "peinture é.JPG")
    assert re.fullmatch(r"median frame time: [\d.]+ ms over 2 runs\n", printed)
    assert pixels(folder / "peinture é.JPG").shape == (1, 1, 3)


def test_bad_files_are_named_and_the_output_survives(tmp_path: Path) -> None:
    output = tmp_path / "out.jpg"
    output.write_text("precious")
    absent, cut_photo, cut_style = tmp_path / "absent", tmp_path / "cut.jpg", tmp_path / "cut.safetensors"
    cut_photo.write_bytes(CAT.read_bytes()[:9000])
    cut_style.write_bytes(STYLE3.read_bytes()[:-1])
    misfit = save_weights(tmp_path / "misfit", mosaic_tensors() | {"conv3.weight": np.zeros((3, 5, 3, 3))})
    grey = save_weights(
        tmp_path / "grey", mosaic_tensors() | {"conv6.weight": np.zeros((1, 3, 3, 3)), "conv6.bias": np.zeros(1)}
    )

    for photo in (absent, cut_photo, STYLE3, tmp_path):
        assert_refused(run("stylenet", photo, output), photo)
    for weights in (absent, cut_style, CAT, misfit, grey, STYLE3.with_suffix(".onnx")):
        assert_refused(run("stylenet", "-w", weights, CAT, output), weights)
    assert_refused(run("stylenet", "-k", "9", "-w", STYLE3, CAT, output), STYLE3, "not 9")
    assert_refused(run("stylenet", "--tile", "64", CAT, output), "at least")
    assert_refused(run("stylenet", CAT, absent / "out.jpg"), absent)
    assert_refused(run("stylenet", CAT, tmp_path / "out.gif"), "out.gif")
    assert output.read_text() == "precious"


def run_with_memory(megabytes: int, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command: list[str | Path] = ["sh", "-c", f'ulimit -d {megabytes * 1000} && exec "$@"', "sh", BIN / "stylenet"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=300, check=False)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_huge_claims_are_refused_before_they_take_memory(tmp_path: Path) -> None:
    photo, weights = tmp_path / "huge.jpg", tmp_path / "huge.safetensors"
    jpeg = CAT.read_bytes()
    size_at = jpeg.index(b"\xff\xc0") + 5
    photo.write_bytes(jpeg[:size_at] + (60000).to_bytes(2, "big") * 2 + jpeg[size_at + 4 :])
    assert_refused(run_with_memory(100, photo, tmp_path / "out.jpg"), photo, "60000")

    with weights.open("wb") as file:
        file.write((10**9).to_bytes(8, "little") + b"{")
        file.truncate(2 * 10**9)
    assert_refused(run_with_memory(100, "-w", weights, CAT, tmp_path / "out.jpg"), weights, "limit")


@pytest.mark.parametrize("arguments", ["", "-k 5 a b", "--precision fp8 a b", "--runs 0 a b", "--hint block a b"])
def test_wrong_usage_has_status_2(arguments: str) -> None:
    result = run("stylenet", *arguments.split())
    assert result.returncode == 2
    assert "--help" in result.stderr


def test_resnet_prints_the_top_five(tmp_path: Path, slim_resnet: Path) -> None:
    labels = tmp_path / "labels.txt"
    labels.write_bytes("\ufeffant\r\nbee\r\n\r\ncat\r\ndog\r\neel\r\nred fox\r\n".encode())
    printed = succeed("resnet", "-w", slim_resnet, "-c", labels, "--precision", "fp32", small_photo(tmp_path, 1, 3000))
    assert printed == " 50.00%  red fox\n 25.00%  eel\n 10.00%  dog\n  7.50%  cat\n  5.00%  bee\n"


def test_resnet_refuses_what_does_not_match(slim_resnet: Path) -> None:
    assert_refused(
        run("resnet", "-w", slim_resnet, CAT), "imagenet_labels.txt has 1000 names, but the model has 6 classes"
    )
    assert_refused(run("resnet", "-w", STYLE3, CAT), STYLE3, "bn1")
    assert "resnet50.a1_in1k" in succeed("resnet", "--help")
