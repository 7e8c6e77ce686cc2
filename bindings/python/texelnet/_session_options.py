"""Whether ONNX Runtime's SessionOptions would change a model's results.

Nearly all of them tune its CPU code. The rest replace weights, and cannot be read back. So ONNX Runtime is given a
model that holds only the names of the weights, and shows whether it replaces any.
"""

import importlib
from collections.abc import Collection

from ._errors import Error, listed


def require_no_other_weights(options: object, weights: Collection[str]) -> None:
    names = sorted(name for name in weights if name)
    if not names or not type(options).__module__.startswith("onnxruntime"):
        return
    runtime = importlib.import_module("onnxruntime.capi.onnxruntime_inference_collection")
    lacking = "add_initializer() and add_external_initializers() are not supported"

    # The trial must not write the files that the options ask for.
    quiet = {"optimized_model_filepath": "", "enable_profiling": False, "log_severity_level": 4}
    before = {name: getattr(options, name) for name in quiet}
    try:
        for name, value in quiet.items():
            setattr(options, name, value)
        trial = runtime.InferenceSession(_model_of_names(names), options, ["CPUExecutionProvider"])
        values = trial.run(None, {})
    except Exception as error:  # Its errors have no base of their own.
        raise Error(f"the session options change the model, and {lacking}: {error}", "unsupported") from None
    finally:
        for name, value in before.items():
            setattr(options, name, value)
    if replaced := [name for name, value in zip(names, values, strict=True) if value.size != 0]:
        raise Error(f"the session options replace {listed(replaced)}, but {lacking}", "unsupported")


def _model_of_names(names: list[str]) -> bytes:
    """An ONNX model whose outputs are its weights, which are all empty. The numbers are those of onnx.proto."""
    float32 = 1
    graph = _field(2, b"names")
    for name in map(str.encode, names):
        graph += _field(5, _field(1, 0) + _field(2, float32) + _field(8, name))
        graph += _field(12, _field(1, name) + _field(2, _field(1, _field(1, float32))))
    return _field(1, 8) + _field(8, _field(2, 13)) + _field(7, graph)


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
