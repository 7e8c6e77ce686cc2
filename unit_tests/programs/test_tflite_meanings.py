"""A .tflite file means what LiteRT makes of it, or is refused."""

import gzip
import os
import zipfile

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from onnx_models import ROOT, texelnet
from random_tflite import Graph
from random_tflite_operators import DRAWS
from test_tflite_operators import detector_model, operators_with_rules
from tflite_models import Model, assert_same, options, with_signatures

SEEDS = int(os.environ.get("TEXELNET_RANDOM_GRAPHS", "4"))
NAMES = sorted(DRAWS)
OPERATORS_IN_GRAPH = 12
ON_CPU = ("--backend", "reference")


def random_graph(seed, names):
    graph = Graph(seed)
    for name in names:
        assert any(graph.attempt(DRAWS[name], name) for _ in range(40)), f"LiteRT refuses every draw of {name}"
    return graph


def test_every_operator_that_litert_has_is_drawn_or_has_a_test_of_sequences():
    mediapipes = {"Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D"}
    sequences = (ROOT / "unit_tests/programs/test_tflite_sequences.py").read_text()
    others = {name for name in operators_with_rules() if name not in NAMES and f'"{name}"' in sequences}
    assert set(NAMES) | others == set(operators_with_rules()) - mediapipes


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_graphs_match_litert(tmp_path, seed):
    """Each seed draws every operator once. Shaders take long to compile, so only one of its graphs runs on them."""
    names = np.random.default_rng(seed).permutation(NAMES)
    for start in range(0, len(names), OPERATORS_IN_GRAPH):
        graph = random_graph([seed, start], map(str, names[start : start + OPERATORS_IN_GRAPH]))
        outputs = graph.model.run_texelnet(tmp_path, *(ON_CPU if start > 0 else ()), precision=None)
        assert list(graph.differences(outputs)) == []


def is_known_to_litert(model):
    try:
        Interpreter(model_content=model.to_bytes())
    except ValueError as error:
        return "version" not in str(error)
    return True


@pytest.mark.parametrize("name", ["ADD", "CAST", "FULLY_CONNECTED", "NEG", "WHERE"])
def test_a_version_is_refused_where_litert_refuses_it(tmp_path, name):
    model = random_graph(0, [name]).model
    code = model.file.operatorCodes[-1]
    while is_known_to_litert(model):
        texelnet("info", model.save(tmp_path), *ON_CPU)
        code.version += 1
    assert f"it has version {code.version}," in texelnet("info", model.save(tmp_path), status=1).stderr


@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"gives": np.int32}, "it gives float32, but the file declares int32"),
        ({"shape": [1, 4, 3, 2]}, "it gives the shape 1x4x2x3, but the file declares 1x4x3x2"),
        ({"shape": [24]}, "but the file declares 24"),
    ],
)
def test_a_result_must_be_as_the_file_declares_it(tmp_path, declared, cause, is_constant):
    model, x = Model(), np.ones((1, 4, 2, 3), np.float32)
    given = model.input(x)
    wrong = model.op("ABS", x if is_constant else given, name="culprit", **declared)
    message = texelnet("info", model.output(model.op("CAST", wrong)).save(tmp_path), status=1).stderr
    assert 'ABS "culprit"' in message
    assert cause in message


def test_a_size_that_the_file_calls_variable_may_differ(tmp_path):
    model = Model()
    sizes = {"shape": [1, 1], "shapeSignature": [1, -1]}
    model.graph.inputs.append(model.tensor(np.float32, **sizes))
    model.samples.append(np.float32([[1, -2, 3]]))
    model.output(model.op("ABS", model.op("NEG", model.graph.inputs[0], **sizes), shape=[1, 1]))
    assert model.run_texelnet(tmp_path, *ON_CPU)[0].tolist() == [[1, 2, 3]]


def test_a_box_keeps_its_rows_where_the_model_has_fewer_classes(tmp_path):
    model = detector_model(max_classes_per_detection=5, max_detections=4)
    expected = model.run_litert()
    for table in expected[:3]:
        table[:, np.arange(20) % 5 >= 3] = 0  # LiteRT leaves the spare rows as they were.
    assert_same(model.run_texelnet(tmp_path, *ON_CPU), expected)


def test_a_detector_with_more_classes_than_scores_is_refused(tmp_path):
    path = detector_model(num_classes=5).save(tmp_path)
    assert "5 classes, but 4 scores" in texelnet("info", path, status=1).stderr


def test_custom_options_may_follow_the_flatbuffer(tmp_path):
    model = detector_model()
    expected = model.run_texelnet(tmp_path, *ON_CPU)
    operator = model.graph.operators[0]
    settings, operator.customOptions = bytes(operator.customOptions), None
    operator.largeCustomOptionsOffset, operator.largeCustomOptionsSize = 1 << 16, len(settings)
    whole = model.to_bytes().ljust(1 << 16, b"\0") + settings
    model.to_bytes = lambda: whole
    assert_same(model.run_texelnet(tmp_path, *ON_CPU), expected)


def test_several_signatures_need_a_name(tmp_path):
    model = with_signatures(negate="NEG", square="SQUARE")
    assert model.to_bytes() == (ROOT / "unit_tests/formats/signatures.tflite").read_bytes(), "other tests read that"
    assert 'name one of them: "negate", "square"' in texelnet("info", model.save(tmp_path), status=1).stderr
    assert 'only "negate"' in texelnet("info", model.save(tmp_path), "--signature", "cube", status=1).stderr
    assert model.run_texelnet(tmp_path, "--signature", "square")[0].tolist() == [[9, 4]]


def test_serving_default_needs_no_name_and_its_ports_answer_to_its_names(tmp_path):
    model = with_signatures(negate="NEG", serving_default="EXP")
    np.testing.assert_allclose(model.run_texelnet(tmp_path, "--shape", "x=1x2")[0], np.exp([[3, -2]]), 1e-5)
    texelnet("run", model.save(tmp_path), "--state", "y=x", "--frames", 2, "-o", tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "output_0.npy"), [[np.e, np.e]], 1e-5)


def test_a_newer_composite_is_refused(tmp_path):
    model = Model()
    model.output(model.op("STABLEHLO_COMPOSITE", model.input(np.ones(1)), using=options("StableHLOComposite")))
    model.file.operatorCodes[0].version = 2
    assert "it has version 2," in texelnet("info", model.save(tmp_path), status=1).stderr


def test_a_packed_model_is_named_for_what_it_is(tmp_path):
    contents = with_signatures(negate="NEG").to_bytes()
    (tmp_path / "model.gz").write_bytes(gzip.compress(contents))
    assert "gunzip" in texelnet("info", tmp_path / "model.gz", status=1).stderr
    for name, kind in (("model.tflite", ".tflite models"), ("model.onnx", "an ONNX model")):
        with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
            archive.writestr("README", "Read me. " * 100)
            archive.writestr(name, contents)
        assert kind in texelnet("info", tmp_path / "model.zip", status=1).stderr
