"""NumPy's arrays and types, as the engine takes and describes them."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import Error

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
OpenShape: TypeAlias = tuple[int | None, ...]

# As ONNX numbers them.
_TYPE_NUMBERS: dict[np.dtype[Any], int] = {
    np.dtype(np.float32): 1,
    np.dtype(np.uint8): 2,
    np.dtype(np.int8): 3,
    np.dtype(np.uint16): 4,
    np.dtype(np.int16): 5,
    np.dtype(np.int32): 6,
    np.dtype(np.int64): 7,
    np.dtype(np.bool_): 9,
    np.dtype(np.float16): 10,
    np.dtype(np.float64): 11,
    np.dtype(np.uint32): 12,
    np.dtype(np.uint64): 13,
}
_BFLOAT16 = 16
_TYPES = {number: dtype for dtype, number in _TYPE_NUMBERS.items()} | {_BFLOAT16: np.dtype(np.float32)}
_OPEN_SIZE = -1


class TensorInfo(NamedTuple):
    """Describes an input or an output. An open size is None."""

    name: str
    shape: OpenShape
    dtype: np.dtype[Any]


def described(tensors: Iterable[tuple[str, list[int], int]]) -> list[TensorInfo]:
    return [
        TensorInfo(name, tuple(None if size == _OPEN_SIZE else size for size in shape), _TYPES[number])
        for name, shape, number in tensors
    ]


def as_shape(shape: Sequence[int | None], name: str) -> OpenShape:
    """What a caller gave as the shape of the input `name`."""
    try:
        sizes = tuple(None if size is None else operator.index(size) for size in shape)
    except TypeError:
        raise TypeError(f'the shape of "{name}" must list whole numbers or None, and cannot be {shape!r}') from None
    return tuple(None if size == _OPEN_SIZE else size for size in sizes)


def native_shape(shape: OpenShape) -> list[int]:
    return [_OPEN_SIZE if size is None else size for size in shape]


def shape_text(shape: Sequence[int | None]) -> str:
    return "x".join("?" if size is None else str(size) for size in shape) or "scalar"


def type_number(dtype: DTypeLike) -> int:
    if np.dtype(dtype) not in _TYPE_NUMBERS:
        raise Error(f"a tensor cannot have the type {np.dtype(dtype)}", "unsupported")
    return _TYPE_NUMBERS[np.dtype(dtype)]


def as_array(value: ArrayLike, subject: str) -> Array:
    """`value` as a packed array of a type that the engine has. It is copied only if it is not one yet."""
    if hasattr(value, "detach"):
        value = _from_pytorch(value)
    try:
        array = np.asarray(value, order="C")
    except ValueError as error:
        raise Error(f"{subject} is not an array: {error}") from None
    if array.dtype not in _TYPE_NUMBERS:
        array = _with_known_type(array, subject)
    return array


def as_constant(value: ArrayLike, subject: str) -> Array:
    """The same for weights. NumPy makes float64 of plain numbers, which nobody means."""
    array = as_array(value, subject)
    return array.astype(np.float32) if array.dtype == np.float64 else array


def _from_pytorch(tensor: Any) -> Any:  # noqa: ANN401  # PyTorch need not be installed.
    tensor = tensor.detach().cpu()
    has_no_numpy_type = str(tensor.dtype).startswith(("torch.bfloat16", "torch.float8"))
    return (tensor.float() if has_no_numpy_type else tensor).numpy()


def _with_known_type(array: Array, subject: str) -> Array:
    if array.dtype == object:
        array = np.array(array.tolist())
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.newbyteorder("=") in _TYPE_NUMBERS:
        return array.astype(array.dtype.newbyteorder("="), order="C")
    if array.dtype.kind == "f" or np.can_cast(array.dtype, np.float64):
        return array.astype(np.float64)
    raise Error(f"{subject} must hold real numbers, not {array.dtype.name}")
