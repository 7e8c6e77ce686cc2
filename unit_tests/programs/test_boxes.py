"""`texelnet run --boxes` reads each layout of a detector's results, and draws them onto the photo."""

import re

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx_models import ROOT, texelnet
from PIL import Image

CASES = ROOT.parent / "shared" / "cases"
GREY = (90, 90, 90)

# Two objects and a spare row, with corners as fractions: x1, y1, x2, y2. The models' input is 40 wide and 20 high.
CORNERS = np.float32([[0.5, 0.5, 0.75, 1], [0.125, 0.25, 0.375, 0.75], [0, 0, 0, 0]])
PIXELS = CORNERS * np.float32([40, 20, 40, 20])
Y_FIRST = CORNERS[:, [1, 0, 3, 2]]
SCORES = np.float32([0.625, 0.75, 0])
CLASSES = np.float32([0, 2, 0])
FOUND = [" 75.00%  cat  from (40, 60) to (120, 180)", " 62.50%  ant  from (160, 120) to (240, 240)"]


def rows(corners, classes=CLASSES):
    return np.column_stack([corners, SCORES, classes]).astype(np.float32)


def detector(folder, outputs, nodes=(), constants=None, more_inputs=()):
    """Each output is an array that the model always gives, or the name of what a node computes. Keys name them."""
    if not isinstance(outputs, dict):
        outputs = {each if isinstance(each, str) else f"out_{i}": each for i, each in enumerate(outputs)}
    names = list(outputs)
    arrays = {f"constant_{name}": each for name, each in outputs.items() if not isinstance(each, str)}
    copies = [helper.make_node("Identity", [name], [name.removeprefix("constant_")]) for name in arrays]
    graph = helper.make_graph(
        [*nodes, *copies],
        "detector",
        [*more_inputs, helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", 3, 20, 40])],
        [onnx.ValueInfoProto(name=name) for name in names],
        [numpy_helper.from_array(np.asarray(each), name) for name, each in (arrays | (constants or {})).items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8), folder / "m.onnx")
    return folder / "m.onnx"


def run_boxes(model, *flags, labels="ant\nbee\ncat\n", status=0):
    folder = model.parent
    Image.new("RGB", (320, 240), GREY).save(folder / "photo.png")
    (folder / "labels.txt").write_text(labels, encoding="utf-8")
    arguments = [model, folder / "photo.png", "--boxes", "--labels", folder / "labels.txt", "-o", folder / "out"]
    result = texelnet("run", *arguments, *flags, status=status)
    return result.stderr if status else [line for line in result.stdout.splitlines() if "%  " in line]


LAYOUTS = {
    "tensorflow-1": [Y_FIRST[None], CLASSES[None], SCORES[None], np.float32([2])],
    "tensorflow-2": [SCORES[None], Y_FIRST[None], np.float32([3]), CLASSES[None]],
    "rows-past-the-count": [Y_FIRST[None], CLASSES[None], np.float32([[0.625, 0.75, 0.9]]), np.float32([2])],
    "three": [CLASSES[None].astype(np.int64), PIXELS[None], SCORES[None]],
    "three-with-no-batch": [PIXELS, SCORES, CLASSES],
    "rows-in-pixels": [rows(PIXELS)[None]],
    "rows-in-fractions": [rows(CORNERS)],
    "yolo-with-a-count": {
        "num_dets": np.int32([[2]]),
        "det_boxes": PIXELS[None],
        "det_scores": SCORES[None],
        "det_classes": CLASSES[None],
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reads_each_layout(tmp_path, layout):
    assert run_boxes(detector(tmp_path, LAYOUTS[layout])) == FOUND


SIZES = PIXELS[:, 2:] - PIXELS[:, :2]

# By the layout that reads each: why it is refused without, and the outputs.
UNTOLD = {
    "class,score,x1,y1,x2,y2": ("the score 30", [np.column_stack([CLASSES, SCORES, PIXELS])]),
    "Class Score X1 Y1 X2 Y2": ("ends before it starts", [np.column_stack([CLASSES, SCORES, CORNERS])]),
    "x1,y1,x2,y2,class,score": ("the class 0.625", [np.column_stack([PIXELS, CLASSES, SCORES])]),
    "x1,y1,w,h,score,class": ("ends before it starts", [rows(np.hstack([PIXELS[:, :2], SIZES]))]),
    "_,cx,cy,w,h,class,score": (
        "neither",
        [np.column_stack([SCORES, PIXELS[:, :2] + SIZES / 2, SIZES, CLASSES, SCORES])],
    ),
    "x1,y1,x2,y2,score,class": ("neither", [np.column_stack([PIXELS, SCORES])[None], CLASSES[None]]),
    "count,x1,y1,x2,y2,score,class": ("in pixels", [np.float32([2]), PIXELS[None], SCORES[None], CLASSES[None]]),
    "count,y1,x1,y2,x2,score,class": ("y first", [np.int32([2]), Y_FIRST[None], SCORES[None], CLASSES[None]]),
}


@pytest.mark.parametrize("layout", UNTOLD)
def test_refuses_what_it_cannot_tell_until_it_is_named(tmp_path, layout):
    cause, outputs = UNTOLD[layout]
    model = detector(tmp_path, outputs)
    assert re.search(f"{cause}.* --box-layout ", run_boxes(model, status=1))
    assert run_boxes(model, "--box-layout", layout) == FOUND


def test_a_classifier_of_six_classes_is_no_detector(tmp_path):
    assert "classifier" in run_boxes(detector(tmp_path, [np.float32([[0, 0, 0, 0, 1, 0]])]), status=1)


def test_lists_that_could_each_be_the_scores_need_names(tmp_path):
    lists = [PIXELS[None], np.float32([[1, 0, 0]]), np.float32([[0, 1, 0]])]
    assert "either list" in run_boxes(detector(tmp_path, lists), status=1)
    assert run_boxes(detector(tmp_path, dict(zip(["boxes", "labels", "scores"], lists, strict=True)))) == [
        "100.00%  ant  from (40, 60) to (120, 180)"
    ]


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ("xyxy", '"xyxy", which is none of x1'),
        ("x1,y1,x2,x2,score,class", "x2 twice"),
        ("x1,y1,x2,y2,_,class", "needs a score"),
        ("x1,y1,x2,y2,score", "does not fit"),
        ("class,score,x1,y1,x2,y2", "has the score 10"),
    ],
)
def test_a_wrong_layout_is_named(tmp_path, layout, cause):
    assert cause in run_boxes(detector(tmp_path, [rows(PIXELS)]), "--box-layout", layout, status=1)


@pytest.mark.parametrize(("count", "black"), [("num_dets", 0), ("num_detections", -1)])
def test_only_tensorflows_detectors_get_colours_from_minus_one(tmp_path, count, black):
    nodes = [
        helper.make_node("ReduceMax", ["x"], ["level"], keepdims=0),
        helper.make_node("Add", ["level", "two"], [count]),
    ]
    outputs = {count: count, "boxes": CORNERS[None], "scores": SCORES[None], "classes": CLASSES[None]}
    run_boxes(detector(tmp_path, outputs, nodes, {"two": np.float32([2])}))
    assert np.load(tmp_path / "out" / "output_0.npy") - 2 == pytest.approx(
        black + (1 - black) * GREY[0] / 255, abs=0.01
    )


def test_torchvisions_detectors_count_the_background(tmp_path):
    labels = "__background__\nant\nbee\ncat"
    assert run_boxes(detector(tmp_path, [PIXELS, SCORES, CLASSES + 1]), labels=labels) == FOUND
    assert "calls that the background" in run_boxes(
        detector(tmp_path, [PIXELS, SCORES, CLASSES]), labels=labels, status=1
    )


def test_draws_outlines_and_captions_and_leaves_the_rest(tmp_path):
    run_boxes(detector(tmp_path, [rows(PIXELS)]))
    drawn = np.asarray(Image.open(tmp_path / "out" / "boxes.png"))
    changed = (drawn != GREY).any(axis=2)
    assert changed[60:180, [40, 119]].all()
    assert changed[[120, 239], 160:240].all()
    assert not changed[61:179, 41:119].any()
    assert not changed[:, 240:].any()
    assert (drawn[45:60, 40:120] == 0).all(axis=2).sum() > 30, "the caption has black text"


def test_gives_a_second_input_the_size(tmp_path):
    nodes = [
        helper.make_node("Cast", ["orig_target_sizes"], ["size"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Concat", ["size", "size"], ["sizes"], axis=1),
        helper.make_node("Mul", ["corners", "sizes"], ["boxes"]),
    ]
    size = helper.make_tensor_value_info("orig_target_sizes", onnx.TensorProto.INT64, ["n", 2])
    model = detector(tmp_path, [CLASSES[None], "boxes", SCORES[None]], nodes, {"corners": CORNERS[None]}, [size])
    assert run_boxes(model) == FOUND


@pytest.mark.parametrize(("least", "expected"), [(0.7, FOUND[:1]), (0.9, [])])
def test_takes_as_many_rows_as_a_frame_has(tmp_path, least, expected):
    nodes = [
        helper.make_node("ReduceMax", ["x"], ["brightest"], keepdims=0),
        helper.make_node("Sign", ["brightest"], ["one"]),
        helper.make_node("Mul", ["scores", "one"], ["seen"]),
        helper.make_node("Greater", ["seen", "least"], ["is_kept"]),
        helper.make_node("NonZero", ["is_kept"], ["places"]),
        helper.make_node("Gather", ["rows", "places"], ["kept"]),
    ]
    model = detector(tmp_path, ["kept"], nodes, {"scores": SCORES, "least": np.float32(least), "rows": rows(PIXELS)})
    assert run_boxes(model) == expected
    assert (np.asarray(Image.open(tmp_path / "out" / "boxes.png")) == GREY).all() == (not expected)


def test_thresholds_and_odd_labels(tmp_path):
    model = detector(tmp_path, [rows(PIXELS)])
    assert run_boxes(model, "--min-score", 0.7) == FOUND[:1]
    for labels in ("???\nant\nbee\ncat", "background\nant\n\ncat", "0  ant\n2  cat"):
        assert run_boxes(model, "--min-score", 0, labels=labels) == FOUND
    names = [line.split("  ")[1] for line in run_boxes(model, labels="猫\u202e%s")]
    assert names == ["class 2", "猫\\xe2\\x80\\xae%s"]


def test_says_what_it_cannot_read(tmp_path):
    message = run_boxes(detector(tmp_path, [np.zeros((1, 84, 10), np.float32), SCORES]), status=1)
    assert message.endswith("this model gives:\n  out_0: 1x84x10 float32\n  out_1: 3 float32\n")
    assert not (tmp_path / "out").exists()
    assert "lacks its post-processing" in run_boxes(detector(tmp_path, [rows(PIXELS, SCORES)]), status=1)
    hidden = helper.make_tensor_value_info("hidden", onnx.TensorProto.FLOAT, [7])
    assert "hidden: 7 float32" in run_boxes(detector(tmp_path, [rows(PIXELS)], more_inputs=[hidden]), status=1)
    assert "-o DIR" in texelnet("run", tmp_path / "m.onnx", tmp_path / "photo.png", "--boxes", status=2).stderr


def test_never_replaces_the_photo(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "boxes.png")
    arguments = [detector(tmp_path, [rows(PIXELS)]), tmp_path / "boxes.png", "--boxes", "-o", tmp_path]
    assert "would be replaced" in texelnet("run", *arguments, status=1).stderr


@pytest.mark.skipif(not CASES.exists(), reason="../shared/cases is absent")
@pytest.mark.parametrize(
    ("model", "label"),
    [("tflite/ssd_mobilenet_v1_uint8/model.tflite", "person"), ("onnx/deimv2_atto/model.onnx", "class 0")],
)
def test_published_detectors_find_the_astronaut(tmp_path, monkeypatch, model, label):
    monkeypatch.setenv("GALLIVM_PERF", "nopt")
    printed = texelnet("run", CASES / model, CASES / "astronaut.png", "--boxes", "-o", tmp_path).stdout
    best = re.search(r"%  (.*)  from \((\d+), (\d+)\) to \((\d+), (\d+)\)", printed)
    assert best
    assert best[1] == label
    np.testing.assert_allclose([int(side) for side in best.groups()[1:]], [15, 15, 365, 510], atol=25)
