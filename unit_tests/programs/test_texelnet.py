"""The texelnet program, as a user meets it."""

import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.helper import make_node
from onnx_models import PROGRAM, Array, random, run_model, save_model, texelnet
from PIL import Image

PIXELS = np.random.default_rng(0).integers(0, 256, (10, 12, 3), np.uint8)


def identity(folder: Path, *shape: int | str, input_type: int = onnx.TensorProto.FLOAT) -> Path:
    return save_model(folder / "m.onnx", [make_node("Identity", ["x"], ["y"])], shape, input_type=input_type)


def run_on_picture(model: Path, *flags: str) -> Array:
    Image.fromarray(PIXELS).save(model.parent / "a phôto.png")
    texelnet("run", model, model.parent / "a phôto.png", "-o", model.parent / "out", "--precision", "fp32", *flags)
    return np.asarray(np.load(model.parent / "out/output_0.npy"))


def test_run_writes_each_output_with_its_shape_and_type(tmp_path: Path) -> None:
    nodes = [make_node("Relu", ["x"], ["y"]), make_node("ArgMax", ["x"], ["best"], axis=1, keepdims=0)]
    x = random(2, 5, 3)
    best, y = run_model(save_model(tmp_path / "m.onnx", nodes, ["n", 5, "w"], outputs=["best", "y"]), x)
    np.testing.assert_array_equal(best, x.argmax(1), strict=True)
    np.testing.assert_array_equal(y, np.maximum(x, 0), strict=True)


@pytest.mark.parametrize("dtype", ["float64", "float16", "uint8", ">f4", ">i8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_run_reads_npy_files_as_numpy_writes_them(tmp_path: Path, dtype: str, order: str) -> None:
    x = np.arange(24).reshape(2, 3, 4).astype(dtype)
    np.testing.assert_array_equal(
        run_model(identity(tmp_path, 2, 3, 4), np.asfortranarray(x) if order == "F" else x)[0], x
    )


def test_a_picture_runs_from_0_to_1_and_comes_back_as_a_picture(tmp_path: Path) -> None:
    y = run_on_picture(identity(tmp_path, "n", 3, "h", "w"))
    np.testing.assert_allclose(y[0].transpose(1, 2, 0), PIXELS / 255, atol=1e-6)
    np.testing.assert_array_equal(Image.open(tmp_path / "out/output_0.png"), PIXELS)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--mean 0.4,0.5,0.6 --std 0.25", (PIXELS / 255 - [0.4, 0.5, 0.6]) / 0.25),
        ("--mean 100,110,120 --bgr", PIXELS[..., ::-1] - np.array([100, 110, 120])),
        ("--mean 127.5 --std 127.5", PIXELS / 127.5 - 1),
        ("--std 1", PIXELS),
        ("--mean 0.5 --std 1", PIXELS / 255 - 0.5),
    ],
)
def test_pictures_are_normalised(tmp_path: Path, flags: str, expected: Array) -> None:
    np.testing.assert_allclose(run_on_picture(identity(tmp_path, 1, 10, 12, 3), *flags.split())[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("flags", "input_type", "message"),
    [
        ("--mean 0 --std 1", onnx.TensorProto.FLOAT, "either range"),
        ("--mean 0,0,0 --std 1,1,1", onnx.TensorProto.FLOAT, "either range"),
        ("--mean 127.5 --std 0.5", onnx.TensorProto.FLOAT, "different scales"),
        ("--mean 0.485 --std 58.4", onnx.TensorProto.FLOAT, "different scales"),
        ("--std 255", onnx.TensorProto.UINT8, "do not fit the uint8"),
    ],
)
def test_a_doubtful_normalisation_is_refused(tmp_path: Path, flags: str, input_type: int, message: str) -> None:
    Image.fromarray(PIXELS).save(tmp_path / "photo.png")
    model = identity(tmp_path, 1, 10, 12, 3, input_type=input_type)
    assert message in texelnet("run", model, tmp_path / "photo.png", "-o", tmp_path, *flags.split(), status=1).stderr


def test_a_picture_for_an_integer_input_is_bytes(tmp_path: Path) -> None:
    y = run_on_picture(identity(tmp_path, 1, 10, 12, 3, input_type=onnx.TensorProto.UINT8))
    np.testing.assert_array_equal(y[0], PIXELS, strict=True)


def test_a_picture_never_wraps_around_in_an_integer_input(tmp_path: Path) -> None:
    model = identity(tmp_path, 1, 10, 12, 3, input_type=onnx.TensorProto.INT8)
    np.testing.assert_array_equal(run_on_picture(model, "--mean", "128")[0], PIXELS.astype(int) - 128)
    assert "--mean 128" in texelnet("run", model, tmp_path / "a phôto.png", "-o", tmp_path, status=1).stderr


def test_run_keeps_its_input_and_warns_of_an_old_preview(tmp_path: Path) -> None:
    model, out = identity(tmp_path, 1, 3, 10, 12), tmp_path / "out"
    run_on_picture(model)
    assert "would be replaced" in texelnet("run", model, out / "output_0.png", "-o", out, status=1).stderr
    np.save(tmp_path / "x.npy", random(2))
    assert "another run" in texelnet("run", identity(tmp_path, 2), tmp_path / "x.npy", "-o", out).stderr


def test_a_flag_that_can_have_no_effect_is_reported(tmp_path: Path) -> None:
    model, x = identity(tmp_path, 2), tmp_path / "x.npy"
    np.save(x, random(2))
    assert "pictures" in texelnet("run", model, x, "-o", tmp_path, "--mean", 1, status=1).stderr
    assert "--bgr" in texelnet("run", model, x, "-o", tmp_path, "--bgr").stderr
    assert "bogus" in texelnet("info", "--backend", "bogus", status=1).stderr
    assert "cache folder" in texelnet("info", model, "--tune", "--cache", x / "cache").stderr


def test_a_shape_for_no_input_says_so(tmp_path: Path) -> None:
    error = texelnet("info", identity(tmp_path, 1, "open"), "--shape", "z=1x3", status=1).stderr
    assert 'no input called "z"; the inputs are: x' in error


def test_names_from_a_model_stay_text(tmp_path: Path) -> None:
    name = "é\x1b[2J\x9b\u202e\rfake\nline"
    x, picture = tmp_path / "x.npy", tmp_path / "x.png"
    np.save(x, np.full((2, 5), 300, np.float32))
    Image.fromarray(PIXELS).save(picture)

    def model_of(op: str, *inputs: str, size: int | str = 5, **attributes: str) -> Path:
        node = make_node(op, [name + "x", *inputs], [name], name, **attributes)
        path = save_model(tmp_path / f"{op[:3]}{size}.onnx", [node], [2, size], outputs=[name])
        model = onnx.load(path)
        model.graph.input[0].name = name + "x"
        onnx.save(model, path)
        return path

    square, open_sized = model_of("Mul", name + "x"), model_of("Relu", size="open")
    for status, *arguments in [
        (0, "run", square, x, "-o", tmp_path),
        (0, "run", square, x, "-o", tmp_path, "--precision", "auto"),
        (1, "run", square, x, "--verify", "--precision", "fp16"),
        (1, "run", square, x, x, "-o", tmp_path),
        (1, "run", square, picture, "-o", tmp_path, "--layout", "nhwc"),
        (1, "run", model_of("Relu", size=6), x, "-o", tmp_path),
        (0, "info", square),
        (0, "bench", square, "--profile", "--runs", "1"),
        (1, "info", open_sized),
        (1, "info", open_sized, "--shape", "z=1"),
        (1, "info", model_of("Bad" + name)),
        (1, "info", model_of("Add", name + "missing")),
        (1, "info", model_of("Gelu", approximate=name)),
    ]:
        result = texelnet(*arguments, status=status)
        lines = (result.stdout + result.stderr).split("\n")
        assert all(line.isprintable() and not line.startswith(("fake", "line")) for line in lines), arguments
        assert any("é" in line for line in lines), arguments


def test_a_picture_is_resized_and_made_grey(tmp_path: Path) -> None:
    expected = Image.fromarray(PIXELS).resize((7, 5), Image.Resampling.BILINEAR).convert("L")
    np.testing.assert_allclose(
        run_on_picture(identity(tmp_path, 1, 1, 5, 7), "--std", "1")[0, 0], np.array(expected), atol=1.5
    )
    assert run_on_picture(identity(tmp_path, 1, 3, "h", "w"), "--shape", "x=1x3x4x6").shape == (1, 3, 4, 6)


def test_labels_print_the_top_five(tmp_path: Path) -> None:
    model = identity(tmp_path, 1, 6)
    np.save(tmp_path / "x.npy", np.log([[2, 100, 60, 8, 20, 10]]))
    (tmp_path / "labels.txt").write_bytes(b"\xef\xbb\xbfa\r\nb\r\nc\r\nd\r\ne\r\nf\r\n\r\n")
    printed = texelnet(
        "run", model, tmp_path / "x.npy", "--labels", tmp_path / "labels.txt", "--precision", "fp32"
    ).stdout
    assert printed.split() == ["50.00%", "b", "30.00%", "c", "10.00%", "e", "5.00%", "f", "4.00%", "d"]

    (tmp_path / "labels.txt").write_text("a\n\u009b2J\n\u202ec\nd\ne\nf", encoding="utf-8")
    printed = texelnet("run", model, tmp_path / "x.npy", "--labels", tmp_path / "labels.txt").stdout
    assert printed.split()[1:4:2] == ["\\xc2\\x9b2J", "\\xe2\\x80\\xaec"]

    (tmp_path / "labels.txt").write_text("a\nb\n")
    assert "2 names" in texelnet("run", model, tmp_path / "x.npy", "--labels", tmp_path / "labels.txt", status=1).stderr


def test_verify_names_the_layer_that_overflows(tmp_path: Path) -> None:
    nodes = [make_node("Conv", ["x", "w"], ["big"], "culprit"), make_node("Conv", ["big", "w"], ["y"], "victim")]
    model = save_model(tmp_path / "m.onnx", nodes, [1, 4, 3, 3], {"w": np.full((4, 4, 1, 1), 300, np.float32)})
    np.save(tmp_path / "x.npy", np.full((1, 4, 3, 3), 100))
    run = ("run", model, tmp_path / "x.npy")
    assert "culprit" in texelnet(*run, "--verify", "--precision", "fp16", status=1).stderr
    assert "agrees" in texelnet(*run, "--verify").stdout
    assert "--precision auto" in texelnet(*run, "-o", tmp_path, "--precision", "fp16").stderr


def test_a_failed_run_names_the_cause_and_keeps_the_old_output(tmp_path: Path) -> None:
    model = identity(tmp_path, 2, 3)
    run_model(model, random(2, 3))
    before = (tmp_path / "out/output_0.npy").read_bytes()
    np.save(tmp_path / "wide.npy", random(2, 4))
    (tmp_path / "pointer.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    (tmp_path / "cut.onnx").write_bytes(model.read_bytes()[:20])
    save_model(tmp_path / "rare.onnx", [make_node("Det", ["x"], ["a"]), make_node("Unique", ["a"], ["y"])], [2, 3])
    for files, causes in {
        "m.onnx wide.npy": ["wide.npy", "2x4", "2x3"],
        "m.onnx absent.npy": ["absent.npy", "No such file"],
        "m.onnx x.npy x.npy": ["takes 1 input, not 2"],
        "pointer.onnx x.npy": ["Git LFS"],
        "cut.onnx x.npy": ["cut short"],
        "rare.onnx x.npy": ['Det "a"', 'Unique "y"'],
    }.items():
        message = texelnet("run", *(tmp_path / name for name in files.split()), "-o", tmp_path / "out", status=1).stderr
        assert all(cause in message for cause in causes), message
    assert (tmp_path / "out/output_0.npy").read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "walk",
        "run m.onnx",
        "run m.onnx x.npy",
        "run m.onnx x.png -o out --std 0",
        "run m.onnx x.png -o out --mean 1,2",
        "info --precision fp8",
        "info m.onnx --shape 1x3",
        "info m.onnx --shape x=1x-1",
        "info m.onnx --shape x=1xx3",
        "bench m.onnx --runs 0",
        "test cases --seed 3",
    ],
)
def test_wrong_usage_has_status_2(arguments: str) -> None:
    assert texelnet(*arguments.split(), status=2).stderr


def test_info_shows_the_device() -> None:
    assert json.loads(texelnet("info", "--json").stdout)["renderer"] in texelnet("info").stdout


def test_info_shows_a_models_plan(tmp_path: Path) -> None:
    nodes = [make_node("Conv", ["x", "w"], ["c"], "stem"), make_node("Relu", ["c"], ["y"], "rectifier")]
    model = save_model(tmp_path / "m.onnx", nodes, ["n", 3, "h", "w"], {"w": random(5, 3, 3, 3)})
    assert "--shape x=1x3x224x224" in texelnet("info", model, status=1).stderr
    assert '"z"' in texelnet("info", model, "--shape", "x=1x3x8x9", "--shape", "z=1", status=1).stderr
    printed = texelnet("info", "--shape", "x=1x3x8x9", model, "--limits", "es30-min").stdout
    assert all(word in printed for word in ["stem", "1x5x6x7", "draws", "memory"]), printed


def test_bench_reports_json(tmp_path: Path) -> None:
    result = json.loads(
        texelnet("bench", identity(tmp_path, "n", 3, 8, 8), "--runs", 3, "--warmup", 0, "--json").stdout
    )
    assert (result["version"], result["runs"]) == (1, 3)
    assert 0 < result["min_ms"] <= result["median_ms"] <= result["p90_ms"]
    assert all(result[key] > 0 for key in ["fps", "first_frame_ms", "draws", "texture_bytes", "peak_rss_bytes"])
    assert all(result[key] for key in ["renderer", "vendor", "gl_version"])


def test_only_a_terminal_gets_progress(tmp_path: Path) -> None:
    model = identity(tmp_path, 1, 4)
    assert "Timing" not in texelnet("bench", model, "--runs", 2).stderr
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, "bench", model, "--runs", "2"], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert b"Building" in shown.read(4096)


def test_test_tells_passed_from_refused_and_wrong(tmp_path: Path) -> None:
    x = random(2, 3)
    for name, op, y in [("good", "Neg", -x * 1.0005), ("off", "Neg", -x * 1.002), ("unknown", "Det", x)]:
        data = tmp_path / name / "test_data_set_0"
        data.mkdir(parents=True)
        save_model(data.parent / "model.onnx", [make_node(op, ["x"], ["y"])], x.shape)
        onnx.save_tensor(numpy_helper.from_array(x), data / "input_0.pb")
        onnx.save_tensor(numpy_helper.from_array(y), data / "output_0.pb")
    good, off, unknown, totals = texelnet("test", tmp_path, status=1).stdout.splitlines()
    assert [line.split()[0] for line in (good, off, unknown)] == ["passed", "wrong", "refused"]
    assert "Det" in unknown
    assert totals == "1 passed, 1 refused, 1 wrong"
    texelnet("test", tmp_path / "good")
    assert "no model.onnx" in texelnet("test", tmp_path / "good/test_data_set_0", status=1).stderr
