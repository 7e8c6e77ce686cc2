#!/usr/bin/env python3
"""Writes external.onnx, which gives x * gain + bias, and external.data, which holds the bias."""

from pathlib import Path

import numpy as np
import onnx

model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 18]>
    external (float[3] x, float[1] gain) => (float[3] y) {
      scaled = Mul(x, gain)
      y = Add(scaled, bias)
    }""")
model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([1, 2, 3], np.float32), "bias"))
path = Path(__file__).with_name("external.onnx")
path.with_suffix(".data").unlink(missing_ok=True)
onnx.save(model, path, save_as_external_data=True, location="external.data", size_threshold=0)
