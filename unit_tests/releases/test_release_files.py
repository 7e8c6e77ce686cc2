"""Files of each format that a release stored open today. docs/limits.md lists the formats."""

import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from uses import (
    CACHES,
    REPORTS,
    STYLES,
    assert_minimal_backend_conforms,
    assert_same_picture,
    devicebench,
    paint,
    run,
    survey,
    tflite_metadata,
    variants,
)

ROOT = Path(__file__).resolve().parents[2]


def read_json(path: Path):
    return json.loads(path.read_text(encoding="utf-8"))


def leaves(value, path=()):
    """Yield each plain value in some JSON, with the keys and positions that lead to it."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def field_types(report) -> dict[str, set[type]]:
    """Return the types of each field, such as passes.*.name."""
    types = defaultdict(set)
    for path, value in leaves(report):
        types[".".join("*" if isinstance(key, int) else key for key in path)].add(type(value))
    return types


def assert_keeps_every_field_and_its_type(then, today):
    assert today["version"] == then["version"]
    types_today = field_types(today)
    for field, types in field_types(then).items():
        allowed = types | {int} if float in types else types  # A real number may happen to be whole.
        assert field in types_today
        assert types_today[field] <= allowed, field


def read_if_stored(path: Path):
    if not path.exists():
        pytest.skip("the release had no such format")
    return read_json(path)


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_keeps_every_field_and_its_type(texelnet, stored, name):
    today = json.loads(run(texelnet, *REPORTS[name], cwd=stored))
    assert_keeps_every_field_and_its_type(read_json(stored / name), today)


def test_a_survey_keeps_every_field_and_its_type(texelnet, stored):
    then = read_if_stored(stored / "survey.json")
    survey(texelnet, "today.json", cwd=stored)
    assert_keeps_every_field_and_its_type(then, read_json(stored / "today.json"))


def test_a_precision_choice_means_what_it_did(texelnet, stored):
    choice = read_if_stored(stored / "choice.json")
    applied = ["--precision-file", "choice.json"]
    plan = json.loads(run(texelnet, "info", "model.onnx", "--json", *applied, cwd=stored))
    assert choice["tensors"]
    assert (plan["precision"], plan["precision_choice"]) == ("fp16", choice)
    run(texelnet, "run", "model.onnx", "loud.npy", *applied, "-o", "today", cwd=stored)
    expected = 1e6 * np.load(stored / "output_0.npy")
    np.testing.assert_allclose(np.load(stored / "today/output_0.npy"), expected, atol=2e-3 * np.abs(expected).max())


def test_metadata_says_what_it_did(installed, stored, tmp_path):
    then = read_if_stored(stored / "metadata.json")
    libraries = next(installed.rglob("libtexelnet.so")).parent
    today = json.loads(tflite_metadata(installed / "include", libraries, tmp_path, cwd=stored))
    assert dict(leaves(then)).items() <= dict(leaves(today)).items()


@pytest.mark.parametrize("cache", CACHES)
def test_a_cache_is_kept_whole_and_takes_new_entries(texelnet, stored, cache):
    """An entry holds a compiled shader, or the fastest among some. Once those shaders change, it no longer applies."""
    folder = stored / "caches" / cache
    entries = {path: path.read_bytes() for path in folder.iterdir()}
    tuned = variants(texelnet, "--tune", "--cache", folder, *CACHES[cache], cwd=stored)
    assert variants(texelnet, "--cache", folder, *CACHES[cache], cwd=stored) == tuned
    assert all(path.read_bytes() == content for path, content in entries.items())
    assert {path.read_bytes().partition(b"\n")[0] for path in folder.iterdir()} == {b"texelnet cache 1"}


@pytest.mark.parametrize("cache", CACHES)
def test_results_are_right_with_a_cache(texelnet, stored, cache):
    options = ["--cache", f"caches/{cache}", *CACHES[cache]]
    run(texelnet, "run", "model.onnx", "input.npy", *options, "-o", "today", cwd=stored)
    expected = np.load(stored / "output_0.npy")
    np.testing.assert_allclose(np.load(stored / "today/output_0.npy"), expected, atol=2e-3 * np.abs(expected).max())


@pytest.fixture(scope="module")
def old_plugin(release_tree, tmp_path_factory):
    """The backend template, compiled with the release's own header, and so with its table."""
    library = tmp_path_factory.mktemp("plugin") / "libtexelnet_minimal.so"
    source = release_tree / "templates/backend/minimal.c"
    run("cc", "-shared", "-fPIC", "-Iengine/include", source, "-o", library, cwd=release_tree)
    return library


def test_a_plugin_library_works(texelnet, old_plugin):
    assert_minimal_backend_conforms(texelnet, "--plugin", old_plugin)


@pytest.mark.parametrize("config", ["plugins.conf", "plugins_unversioned.conf"])
def test_a_plugin_config_is_read(texelnet, old_plugin, stored, config):
    (stored / "plugins").symlink_to(old_plugin.parent)
    assert_minimal_backend_conforms(texelnet, "--plugin-config", stored / config)


@pytest.mark.parametrize("style", STYLES)
def test_a_trained_style_paints_as_it_did(installed, release_tree, stored, style):
    paint(installed / "bin/stylenet", release_tree, style, stored / "today.png", cwd=stored)
    assert_same_picture(stored / "today.png", stored / f"{style}.png")


@pytest.mark.parametrize("style", STYLES)
def test_a_trained_style_paints_as_it_did_from_onnx(texelnet, release_tree, stored, style):
    model = release_tree / f"data/styles/{style}.onnx"
    photo = np.asarray(Image.open(stored / "photo.png"), dtype=np.float32) / 255
    np.save(stored / "photo.npy", photo.transpose(2, 0, 1)[None])
    run(texelnet, "run", model, "photo.npy", "--precision", "fp32", "-o", "today", cwd=stored)
    painting = np.load(stored / "today/output_0.npy")[0].transpose(1, 2, 0)
    Image.fromarray(np.rint(255 * painting).astype(np.uint8)).save(stored / "today.png")
    assert_same_picture(stored / "today.png", stored / f"{style}.png")


def read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_devicebench_makes_the_same_reports_from_an_experiment_and_its_results(stored):
    report, table = stored / "devicebench/report.json", stored / "devicebench/report.csv"
    old_report, old_table = report.rename(stored / "old.json"), table.rename(stored / "old.csv")
    devicebench(ROOT, "report", "experiment.yaml", cwd=stored)

    kept = {path: value for path, value in leaves(read_json(old_report)) if path != ("time",)}
    assert kept.items() <= dict(leaves(read_json(report))).items()
    for old_row, row in zip(read_csv(old_table), read_csv(table), strict=True):
        assert old_row.items() <= row.items()


def test_devicebench_compares_with_a_report(stored):
    old_report = (stored / "devicebench/report.json").rename(stored / "old.json")
    devicebench(ROOT, "report", "experiment.yaml", cwd=stored)
    assert devicebench(ROOT, "compare", old_report, "devicebench", cwd=stored).count(" same") == 2


def test_devicebench_reads_the_example_experiment(release_tree):
    printed = devicebench(ROOT, "all", "tools/devicebench/examples/local.yaml", "--dry-run", cwd=release_tree)
    assert printed.count("--shape image=1x3x128x128") == 4  # Two models, in two precisions.
