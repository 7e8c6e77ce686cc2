"""Models, weights and plugins, from files or from memory."""

import json
import mmap
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, as_array
from ._errors import Error
from ._layer import Layer
from ._network import Network
from ._weights import Weights

FilePath: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = bytes | bytearray | memoryview
LayerFactory: TypeAlias = Callable[[dict[str, Any]], Layer]


def load_model(
    file: FilePath | Content,
    *,
    signature: str = "",
    constants: Mapping[str, ArrayLike] | None = None,
    custom_operators: Mapping[tuple[str, str], LayerFactory] | None = None,
) -> Network:
    """Reads an ONNX or a .tflite model, from a path or from its bytes.

    `signature` names one of a .tflite model's. The other options are for ONNX. `constants` turns inputs into constants,
    by name. `custom_operators` maps an operator's domain and name to a function that makes a layer from a node's
    attributes.
    """
    has_onnx_options = bool(constants or custom_operators)
    if signature and has_onnx_options:
        raise Error("`signature` is for .tflite models, and `constants` and `custom_operators` are for ONNX")
    options = _native.OnnxOptions()
    for name, value in (constants or {}).items():
        options.constant(name, as_array(value, f'the constant "{name}"'))
    for (domain, name), factory in (custom_operators or {}).items():
        options.custom_operator(domain, name, _native_factory(factory))
    return Network._of(_native.load_model(_native_file(file), options if has_onnx_options else None, signature))


def load_safetensors(file: FilePath | Content) -> Weights:
    """Reads a safetensors file, from a path or from its bytes."""
    return Weights(_native.load_safetensors(_native_file(file)))


def tflite_metadata(file: FilePath | Content, *, signature: str = "") -> dict[str, Any]:
    """What a .tflite model says of its inputs and outputs: their quantisation, normalisation and labels."""
    content = file if isinstance(file, Content) else read_file(file)
    return dict(json.loads(_native.tflite_metadata(np.frombuffer(content, np.uint8), signature)))


def onnx_metadata(file: FilePath | Content) -> dict[str, Any]:
    """What an ONNX model says of itself: its maker, its properties, and its inputs and outputs."""
    if isinstance(file, Content):
        return dict(json.loads(_native.onnx_metadata(np.frombuffer(file, np.uint8))))
    # Mapping it leaves the weights unread.
    try:
        with Path(file).open("rb") as opened:
            mapped = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError) as error:
        raise Error(f"{file}: {getattr(error, 'strerror', error)}", "io") from None
    return onnx_metadata(memoryview(mapped))


def load_plugin(path: FilePath) -> None:
    """Adds the backend in the library at `path` or, if that is a folder, those in each library there."""
    _native.load_plugin(native_path(path))


def load_plugin_config(path: FilePath) -> None:
    """Adds the backends that a file of `name:library` lines lists."""
    _native.load_plugin_config(native_path(path))


def available_backends() -> list[str]:
    """The names that Engine's `backends` can list."""
    return _native.available_backends()


def read_file(path: FilePath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise Error(f"{path}: {error.strerror}", "io") from None


def native_path(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error("a path cannot hold a null character")
    return encoded


def _native_file(file: FilePath | Content) -> bytes | Array:
    return np.frombuffer(file, np.uint8) if isinstance(file, Content) else native_path(file)


def _native_factory(factory: LayerFactory) -> Callable[[dict[str, Any]], _native.Layer]:
    return lambda attributes: factory(attributes)._native
