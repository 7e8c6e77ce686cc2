"""Backends, as a user of the texelnet program meets them. TEXELNET_BIN is the folder that holds it."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TEXELNET_BIN", ROOT / "build" / "bin")).resolve()
XNNPACK = BIN.parent / "lib" / "texelnet" / "libtexelnet_xnnpack.so"
NO_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent.json", "DISPLAY": "", "WAYLAND_DISPLAY": ""}

Result = subprocess.CompletedProcess[str]
needs_xnnpack = pytest.mark.skipif(not XNNPACK.exists(), reason="the xnnpack backend was not built")


@pytest.fixture
def model(tmp_path: Path) -> Path:
    """It has a layer that xnnpack lacks, between two that it has."""
    text = """<ir_version: 8, opset_import: ["" : 17]>
        mixed (float[1, 3, 16, 16] x) => (float[1, 3, 16, 16] y) { a = Relu(x)  b = Cos(a)  y = Mul(b, x) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


def texelnet(*arguments: str | Path, cwd: Path | None = None, **variables: str) -> Result:
    command = [BIN / "texelnet", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | variables, check=False)


def output_of(result: Result) -> str:
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_fails(result: Result, *words: str | Path) -> None:
    assert result.returncode == 1, result.stdout + result.stderr
    for word in words:
        assert str(word) in result.stdout + result.stderr


def plugin(path: Path, *changes: tuple[str, str]) -> Path:
    """Builds the template, with some of its text replaced."""
    source = (ROOT / "templates" / "backend" / "minimal.c").read_text()
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    path.parent.mkdir(parents=True, exist_ok=True)
    command: list[str | Path] = ["cc", "-shared", "-fPIC", "-I", ROOT / "engine" / "include", "-xc", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def called(name: str) -> tuple[str, str]:
    return '"minimal"', f'"{name}"'


def listed(*arguments: str | Path, cwd: Path | None = None, **variables: str) -> list[str]:
    """The backends that the test has added, in order."""
    result = texelnet("info", "--json", "--backend", "reference", *arguments, cwd=cwd, **variables)
    return [name for name in json.loads(output_of(result))["backends"] if name not in ("gl", "reference", "xnnpack")]


def backends_used(model: Path, *arguments: str | Path, **variables: str) -> set[str]:
    report = json.loads(output_of(texelnet("info", "--json", model, *arguments, cwd=None, **variables)))
    return {partition["backend"] for partition in report["partitions"]}


def test_a_folder_loads_in_the_order_of_its_names(tmp_path: Path) -> None:
    for file, name in [("b.so", "second"), ("c.so", "third"), ("a.so", "first")]:
        plugin(tmp_path / file, called(name))
    (tmp_path / "notes.txt").write_text("not a library")
    assert listed("--plugin", tmp_path) == ["first", "second", "third"]
    assert listed("--plugin", "c.so", "--plugin", ".", cwd=tmp_path) == ["third", "first", "second"]


def test_a_config_file_names_libraries_from_its_own_folder(tmp_path: Path) -> None:
    plugin(tmp_path / "libraries" / "a.so", called("near"))
    far = plugin(tmp_path / "b.so", called("far"))
    config = tmp_path / "plugins.conf"
    config.write_text(f"# Comment\n\n near : libraries/a.so\r\nfar:{far}")
    assert listed("--plugin-config", config) == ["near", "far"]
    assert listed(TEXELNET_PLUGIN_CONFIG=str(config)) == ["near", "far"]

    config.write_bytes("\ufefftexelnet plugins 1\r\n\r\nfar:b.so\r\n".encode())
    assert listed("--plugin-config", config) == ["far"]

    config.write_text("far:b.so", encoding="utf-16")
    assert_fails(texelnet("info", "--plugin-config", config), config, "UTF-8")
    config.write_text("texelnet plugins 2\nfar:b.so")
    assert_fails(texelnet("info", "--plugin-config", config), config, "version 1")
    config.write_text("other:b.so")
    assert_fails(texelnet("info", "--plugin-config", config), far, 'called "far", not "other"')
    config.write_text("b.so")
    assert_fails(texelnet("info", "--plugin-config", config), config, "name:library")
    assert_fails(texelnet("test", "--backend", "far", cwd=None, TEXELNET_PLUGIN_CONFIG=str(config)), "name:library")


def test_the_current_folder_is_never_searched(tmp_path: Path) -> None:
    shutil.copy(plugin(tmp_path / "texelnet" / "libtexelnet_minimal.so"), tmp_path)
    (tmp_path / "elsewhere").mkdir()
    config = tmp_path / "elsewhere" / "plugins.conf"
    config.write_text("minimal:libtexelnet_minimal.so")
    assert listed(cwd=tmp_path) == []
    assert_fails(texelnet("test", "--backend", "minimal", cwd=tmp_path), 'no backend called "minimal"')
    assert_fails(texelnet("info", "--plugin-config", config, cwd=tmp_path), "No such file")


def test_a_bad_plugin_gets_a_clear_error(tmp_path: Path) -> None:
    text = tmp_path / "text.so"
    text.write_text("not a library")
    (tmp_path / "empty").mkdir()
    for path, words in [
        (tmp_path / "missing.so", "No such file"),
        (tmp_path / "empty", "no library"),
        (text, "cannot be loaded"),
        (plugin(tmp_path / "other.so", ("texelnet_get_plugin", "other")), "not a texelnet plugin"),
        (plugin(tmp_path / "future.so", ("TEXELNET_PLUGIN_MAJOR", "2")), "built for version 2.0"),
        (plugin(tmp_path / "gl.so", called("gl")), 'already a backend called "gl"'),
    ]:
        assert_fails(texelnet("info", "--plugin", path), path, words)
    one, two = plugin(tmp_path / "one.so"), plugin(tmp_path / "two.so")
    assert_fails(texelnet("info", "--plugin", one, "--plugin", two), one, two, "already")


@pytest.mark.parametrize(
    ("change", "case"),
    [
        (("call->a[i] + call->b[i]", "call->a[i] + 1.002F * call->b[i]"), "Add/same-shape"),
        (("= call->a[i] < 0 ? 0 :", "+= call->a[i] < 0 ? 0 :"), "Relu/picture"),
        (("given->floats[0]", "0.01F"), "LeakyRelu/alpha"),
        (("    unused += call.result_count;\n", ""), "graph/"),
        (("(void)host;", 'return host->fail(host, "the device is gone");'), "Relu/matrix"),
    ],
    ids=["inexact", "keeps its last result", "ignores an attribute", "overwrites a live tensor", "fails"],
)
def test_the_suite_catches_a_wrong_plugin(tmp_path: Path, change: tuple[str, str], case: str) -> None:
    path = plugin(tmp_path / "a folder" / "wrong.so", change)
    result = texelnet("test", "--plugin", path, "--graphs", "40", "--backend", "minimal")
    assert_fails(result, f"wrong: {case}")
    command = re.findall(f"To reproduce it: (.* --case {case}.*)", result.stdout)[0]
    assert_fails(texelnet(*shlex.split(command)[1:]), f"wrong: {case}", "0 passed, 0 declined, 1 wrong")


def test_the_suite_fails_a_plugin_that_claims_nothing(tmp_path: Path) -> None:
    path = plugin(tmp_path / "shy.so", ("kernel_of(layer) == NULL", "1"))
    assert_fails(texelnet("test", "--plugin", path, "--backend", "minimal"), "nothing was tested")


@needs_xnnpack
def test_the_flag_comes_before_the_variable_and_the_default_is_gl(model: Path) -> None:
    assert backends_used(model) == {"gl"}
    assert backends_used(model, "--backend", "gl:xnnpack") == {"gl"}
    assert backends_used(model, TEXELNET_BACKENDS="xnnpack:reference") == {"xnnpack", "reference"}
    assert backends_used(model, "--backend", "reference", TEXELNET_BACKENDS="xnnpack") == {"reference"}


@needs_xnnpack
def test_info_says_where_each_layer_runs_and_why(model: Path) -> None:
    table = output_of(texelnet("info", model, "--backend", "xnnpack:gl"))
    assert re.search(r"xnnpack +Relu .* first choice", table)
    assert re.search(r"gl +Cos .* xnnpack: it has no Cos", table)


@needs_xnnpack
def test_with_no_driver_the_next_backend_runs_the_model(model: Path, tmp_path: Path) -> None:
    np.save(tmp_path / "input.npy", np.random.default_rng(1).random((1, 3, 16, 16), np.float32))
    run: list[str | Path] = ["run", model, tmp_path / "input.npy", "--precision", "fp32", "-o"]
    assert_fails(texelnet(*run, tmp_path / "none", cwd=None, **NO_DRIVER), "no usable OpenGL driver")
    output_of(texelnet(*run, tmp_path / "cpu", "--backend", "gl:xnnpack:reference", cwd=None, **NO_DRIVER))
    output_of(texelnet(*run, tmp_path / "gpu"))
    cpu, gpu = (np.load(tmp_path / folder / "output_0.npy") for folder in ("cpu", "gpu"))
    assert np.linalg.norm(cpu - gpu) < 1e-3 * np.linalg.norm(gpu)

    timings = texelnet("bench", model, "--json", "--backend", "gl:xnnpack:reference", cwd=None, **NO_DRIVER)
    assert json.loads(output_of(timings))["backends"] == ["xnnpack", "reference"]


def test_the_log_is_silent_until_it_is_asked_for(model: Path) -> None:
    def tags(**variables: str) -> set[str]:
        result = texelnet("bench", model, "--runs", "1", cwd=None, **variables)
        output_of(result)
        return {line.split()[1].strip("[]") for line in result.stderr.splitlines()}

    assert tags() == set()
    assert tags(TEXELNET_LOG="all") == {"model", "compilation", "execution", "backend", "gl"}
    assert tags(TEXELNET_LOG="model gl:backend,typo") == {"model", "gl", "backend", "TEXELNET_LOG"}
