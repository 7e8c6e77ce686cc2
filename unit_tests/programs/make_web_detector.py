"""Writes bindings/js/test/detector.tflite, since the browser's tests have no Python.

Its one box scores the picture's mean green, as its metadata normalises that, and has a label that is compressed.
"""

import shutil
import tempfile
import zipfile

import numpy as np
from onnx_models import ROOT
from test_tflite_metadata import VALUE_LABELS, labelled, normalised, with_metadata
from tflite_models import Model, ints, options

model = Model()
colour = model.op("MEAN", model.input(np.zeros((1, 8, 8, 3), np.float32)), ints(1, 2), using=options("Reducer"))
model.output(model.op("SLICE", colour, ints(0, 1), ints(1, 1)))
model.output([model.op("ABS", np.float32(numbers)) for numbers in ([[[2, 2, 6, 4]]], [[1]])])
with_metadata(model, [normalised([100], [200])], [{}, {}, labelled(VALUE_LABELS)])
with tempfile.TemporaryDirectory() as folder:
    saved = model.save(folder, {"labels.txt": "ant\nbee\n\n"}, zipfile.ZIP_DEFLATED)
    shutil.copy(saved, ROOT / "bindings/js/test/detector.tflite")
