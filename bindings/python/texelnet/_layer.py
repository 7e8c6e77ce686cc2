"""Any layer by its ONNX name, and layers with GLSL of your own."""

import operator
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Shape, as_constant


def sizes_of(sizes: int | Sequence[int]) -> list[int]:
    return [operator.index(size) for size in np.atleast_1d(sizes)]


def integers(numbers: int | Sequence[int]) -> Array:
    return np.array(sizes_of(numbers), np.int64)


class Layer:
    """One step of a network. It means what the ONNX operator called `op` means in the current opset.

    Each setter changes the layer and returns it. A network that the layer was applied to does not change.
    """

    def __init__(self, op: str) -> None:
        self._native = _native.Layer(op)

    def set(self, attribute: str, value: str | ArrayLike) -> Self:
        """Sets an attribute by its ONNX name, to a number, text, a list of numbers or an array."""
        if isinstance(value, str):
            self._native.set(attribute, value)
            return self
        array = as_constant(value, f'the attribute "{attribute}"')
        if isinstance(value, int | float | list | tuple | np.generic) and array.ndim < 2:
            self._native.set(attribute, array.astype(float if array.dtype.kind == "f" else np.int64).tolist())
        else:
            self._native.set_array(attribute, array)
        return self

    def operand(self, position: int, constant: ArrayLike | None) -> Self:
        """Makes input number `position` a constant. The values that the layer is applied to fill the others."""
        if constant is not None:
            self._native.operand(position, as_constant(constant, f"input {position} of {type(self).__name__}"))
        return self

    def outputs(self, count: int) -> Self:
        """Asks for this many outputs, from a layer that can give several."""
        self._native.outputs(count)
        return self

    def named(self, name: str) -> Self:
        """Names the layer in errors and reports."""
        self._native.named(name)
        return self

    def stride(self, steps: int | Sequence[int]) -> Self:
        """Sets the stride of every spatial axis, or of each."""
        self._native.stride(sizes_of(steps))
        return self

    def dilation(self, gaps: int | Sequence[int]) -> Self:
        """Sets the dilation of every spatial axis, or of each."""
        self._native.dilation(sizes_of(gaps))
        return self

    def pad(self, sizes: int | Sequence[int]) -> Self:
        """Pads every side, or the top, left, bottom and right."""
        self._native.pad(sizes_of(sizes))
        return self

    def groups(self, count: int) -> Self:
        """Splits a convolution's channels into groups."""
        self._native.groups(count)
        return self

    def transposed(self) -> Self:
        """Says that Gemm's weight has shape (outputs, inputs), as PyTorch stores it."""
        self._native.transposed()
        return self


class CustomLayer(Layer):
    """A layer called `op`, whose GLSL defines `vec4 compute(int x, int y, int slice, int image)`.

    docs/networks.md says what the GLSL can use.
    """

    _native: _native.CustomLayer

    def __init__(self, op: str, fragment_glsl: str) -> None:
        self._native = _native.CustomLayer(op, fragment_glsl)

    def shape(self, function: Callable[[list[Shape]], Sequence[int]]) -> Self:
        """Sets how the output's shape follows from those of the inputs. The default is the first input's."""
        self._native.shape(lambda shapes: sizes_of(function([tuple(shape) for shape in shapes])))
        return self

    def constant(self, name: str, value: float) -> Self:
        """Declares `const float name` in the GLSL. Pass tables and weights as inputs, with operand()."""
        self._native.constant(name, value)
        return self

    def vertex_shader(self, glsl: str) -> Self:
        """Adds GLSL that defines `void prepare()`, which hands its results on in `flat out` variables."""
        self._native.vertex_shader(glsl)
        return self

    def reference(self, function: Callable[[list[Array]], ArrayLike]) -> Self:
        """Sets the same computation on the CPU, from float32 arrays, which Engine.verify() checks the GLSL against."""
        self._native.reference(lambda inputs: as_constant(function(inputs), "the result of a reference"))
        return self
