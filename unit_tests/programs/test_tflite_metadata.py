"""`texelnet run` takes the normalisation and the labels from a .tflite model's metadata."""

import zipfile

import flatbuffers
import numpy as np
import pytest
from flatbuffers import flexbuffers
from onnx_models import texelnet
from PIL import Image
from test_tflite_operators import detector_model
from tflite_models import Model, filled, ints, options, steps

AXIS_LABELS, VALUE_LABELS = 2, 3


def write(builder, value):
    """A dictionary is a table, by the numbers of its fields. An integer is a byte."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        tables = [write(builder, each) for each in value]
        builder.StartVector(4, len(tables), 4)
        for table in reversed(tables):
            builder.PrependUOffsetTRelative(table)
        return builder.EndVector()
    parts = {field: part if isinstance(part, int) else write(builder, part) for field, part in value.items()}
    builder.StartObject(max(value, default=0) + 1)
    for field, part in parts.items():
        prepend = builder.PrependUint8Slot if isinstance(value[field], int) else builder.PrependUOffsetTRelativeSlot
        prepend(field, part, 0)
    return builder.EndObject()


def with_metadata(model, inputs, outputs):
    builder = flatbuffers.Builder()
    builder.Finish(write(builder, {3: [{2: inputs, 3: outputs}]}), file_identifier=b"M001")
    model.file.metadata.append(filled("Metadata", name="TFLITE_METADATA", buffer=model.buffer(builder.Output())))
    return model


def normalised(mean, deviation):
    return {4: [{0: 1, 1: {0: np.array(mean, np.float32), 1: np.array(deviation, np.float32)}}]}


def labelled(kind):
    return {6: [{0: "notes.txt", 2: 1}, {0: "labels.txt", 2: kind}]}


def classifier(dtype=np.float32, quantization=None, about_scores=None):
    """Its scores are the picture's mean colour, as the network sees it."""
    model = Model()
    x = model.input(np.zeros((1, 8, 8, 3), dtype), quantization=quantization)
    model.output(model.op("MEAN", x, ints(1, 2), using=options("Reducer"), gives=dtype, quantization=quantization))
    return with_metadata(model, [normalised([0, 100, 0], [200, 200, 400])], [about_scores or labelled(AXIS_LABELS)])


LABELS = {"notes.txt": "Not these.", "labels.txt": "red\r\n\nblue\x1b[2J\n"}


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (8, 8), (100, 150, 50)).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.mark.parametrize("form", [(), (np.int8, steps(1 / 256, -128))], ids=["float", "int8"])
def test_a_classifier_needs_no_flags(tmp_path, photo, form):
    printed = texelnet("run", classifier(*form).save(tmp_path, LABELS), photo).stdout
    assert printed.splitlines() == [" 50.00%  red", " 25.00%  class 1", " 12.50%  blue?[2J"]


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("text", ["red\ngreen\nblue\n\n", "\ufeffred\t\rgreen\rblue\r \r", "0 red\n1 green\n2 blue"])
def test_attached_labels_are_read_however_they_were_packed(tmp_path, photo, text, compression):
    result = texelnet("run", classifier().save(tmp_path, {"labels.txt": text}, compression), photo)
    assert (result.stdout.split()[1::2], result.stderr) == (["red", "green", "blue"], "")


@pytest.mark.parametrize(
    ("attached", "compression", "cause"),
    [
        ({}, zipfile.ZIP_STORED, "not attached"),
        ({"other.txt": "red"}, zipfile.ZIP_STORED, "not attached"),
        (LABELS, zipfile.ZIP_BZIP2, "another method"),
        ({"labels.txt": "red".encode("utf-16")}, zipfile.ZIP_STORED, "not UTF-8"),
        ({"labels.txt": "a" * (17 << 20)}, zipfile.ZIP_DEFLATED, "past the limit"),
        ({"labels.txt": "red\ngreen"}, zipfile.ZIP_STORED, "2 lines of labels for 3 classes"),
    ],
    ids=range(6),
)
def test_attached_labels_never_vanish_in_silence(tmp_path, photo, attached, compression, cause):
    assert cause in texelnet("run", classifier().save(tmp_path, attached, compression), photo).stderr


def test_damaged_labels_leave_the_rest_of_the_metadata(tmp_path, photo):
    path = classifier().save(tmp_path, LABELS)
    path.write_bytes(path.read_bytes().replace(b"red\r", b"rod\r"))
    result = texelnet("run", path, photo)
    assert "damaged" in result.stderr
    assert "3 values from 0.125 to 0.5" in result.stdout


@pytest.mark.parametrize(("transformation", "red"), [(0, 0.5), (1, 1 / (1 + 4 * np.e)), (2, 1 / (1 + np.e))])
def test_scores_are_calibrated(tmp_path, photo, transformation, red):
    """Red scores 0.5 before. Green is under its least score, and blue has no line."""
    about = {4: [{0: 2, 1: {0: transformation}}], 6: [{0: "labels.txt", 2: AXIS_LABELS}, {0: "sigmoids.csv", 2: 4}]}
    attached = {"labels.txt": "red\ngreen\nblue", "sigmoids.csv": "0.8, 2, -1\n1,1,0,0.3\n\n"}
    printed = texelnet("run", classifier(about_scores=about).save(tmp_path, attached), photo).stdout
    assert printed.split() == [f"{80 * red:.2f}%", "red", "0.00%", "green", "0.00%", "blue"]
    damaged = classifier(about_scores=about).save(tmp_path, attached | {"sigmoids.csv": "1,2"})
    assert "not calibrated" in texelnet("run", damaged, photo).stderr


def test_a_uint8_input_takes_the_bytes(tmp_path, photo):
    printed = texelnet("run", classifier(np.uint8, steps(1 / 200)).save(tmp_path, LABELS), photo).stdout
    assert [line.split("%")[0] for line in printed.splitlines()] == [" 75.00", " 50.00", " 25.00"]


def test_flags_win(tmp_path, photo):
    (tmp_path / "own.txt").write_text("a\nb\nc\n")
    flags = ("--labels", tmp_path / "own.txt", "--std", "200")
    printed = texelnet("run", classifier().save(tmp_path, LABELS), photo, *flags).stdout
    assert printed.splitlines() == [" 75.00%  b", " 50.00%  a", " 25.00%  c"]


def test_a_detector_names_what_it_finds(tmp_path):
    model = with_metadata(detector_model(), [], [{3: {0: 3, 1: {}}}, labelled(VALUE_LABELS), {}, {}])
    boxes, classes, scores, _ = model.run_texelnet(tmp_path)
    path = model.save(tmp_path, {"labels.txt": "ant\nbee\ncat"})
    best = texelnet("run", path, *sorted(tmp_path.glob("input_*")), "--precision", "fp32").stdout.splitlines()[0]
    label, corners = ["ant", "bee", "cat"][int(classes[0, 0])], " ".join(f"{side:.2f}" for side in boxes[0, 0])
    assert best == f"{100 * scores[0, 0]:6.2f}%  {label}  in the box {corners}"


def test_labels_must_fit_a_detectors_classes(tmp_path, photo):
    """Its one box is of the last of its three classes."""
    model = Model()
    scores = model.op("MEAN", model.input(np.zeros((1, 8, 8, 3), np.float32)), ints(1, 2), using=options("Reducer"))
    scores = model.op("RESHAPE", model.op("ADD", scores, np.float32([0, 0, 1.5]), using=options("Add")), ints(1, 1, 3))
    settings = {"num_classes": 3, "max_detections": 1, "max_classes_per_detection": 1, "nms_score_threshold": 0.1}
    settings |= dict.fromkeys(["nms_iou_threshold", "y_scale", "x_scale", "h_scale", "w_scale"], 1.0)
    inputs = np.zeros((1, 1, 4), np.float32), scores, np.float32([[0.5, 0.5, 1, 0.5]])
    using = flexbuffers.Dumps(settings)
    model.output(model.op("TFLite_Detection_PostProcess", *inputs, using=using, gives=[np.float32] * 4))
    command = ["run", model.save(tmp_path), photo, "--boxes", "-o", tmp_path / "out", "--labels", tmp_path / "own.txt"]
    for text in ("ant\n\ncat", "background\nant\nbee\ncat", "1 ant\n3 cat"):
        (tmp_path / "own.txt").write_text(text)
        assert "cat  from (2, 0) to (6, 8)" in texelnet(*command).stdout
    (tmp_path / "own.txt").write_text("ant\ncat\n")
    assert "own.txt has 2 names, but the model has 3 classes" in texelnet(*command, status=1).stderr


def test_the_metadata_gives_the_order_of_a_boxs_numbers(tmp_path, photo):
    model = Model()
    model.input(np.zeros((1, 8, 8, 3), np.float32))
    for numbers in ([[[4, 2, 4, 2]]], [[0.75]], [[5]]):
        model.output(model.op("ABS", np.float32(numbers)))
    centre_and_size = {3: {0: 3, 1: {0: np.uint32([1, 0, 3, 2]), 1: 3}}}
    path = with_metadata(model, [], [centre_and_size, {}, {}]).save(tmp_path)
    assert "class 5  from (1, 2) to (3, 6)" in texelnet("run", path, photo, "--boxes", "-o", tmp_path / "out").stdout


def test_damaged_metadata_does_not_stop_the_model(tmp_path, photo):
    model = classifier()
    model.file.buffers[-1].data = model.file.buffers[-1].data[:40]
    assert "metadata: the file is damaged" in texelnet("run", model.save(tmp_path), photo, "-o", tmp_path).stderr
    assert (tmp_path / "output_0.npy").exists()
