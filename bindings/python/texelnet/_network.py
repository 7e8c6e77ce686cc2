"""Networks, and the values that flow through them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._arrays import TensorInfo, as_constant, as_shape, described, native_shape, type_number
from ._layer import Layer


class Network:
    """A description of a computation. It needs no GPU, and building an Engine from it never changes it."""

    def __init__(self) -> None:
        self._native = _native.Network()

    @classmethod
    def _of(cls, native: _native.Network) -> Self:
        network = cls()
        network._native = native
        return network

    def input(self, name: str, shape: Sequence[int | None], dtype: DTypeLike = np.float32) -> "Value":
        """Adds an input. A size of None stays open."""
        return Value(self, self._native.input(name, native_shape(as_shape(shape, name)), type_number(dtype)))

    def constant(self, array: ArrayLike) -> "Value":
        """Adds a constant."""
        return Value(self, self._native.constant(as_constant(array, "a constant")))

    def output(self, name: str, value: "Value") -> None:
        """Makes `value` the next output."""
        self._native.output(name, value._native)

    def decoder(self, top_tokens: int = 0) -> Self:
        """This language model with its cache kept on the GPU, and only the last position's logits.

        With `top_tokens`, the outputs "top_tokens" and "top_logits" have that many of the likeliest instead.
        """
        return self._of(self._native.decoder(top_tokens))

    @property
    def inputs(self) -> list[TensorInfo]:
        """The inputs, in their order."""
        return described(self._native.inputs())

    @property
    def output_names(self) -> list[str]:
        """The names of the outputs, in their order."""
        return self._native.output_names()

    @property
    def input_aliases(self) -> list[str]:
        """For each input, the second name that a .tflite signature gives it, or an empty one. It answers to both."""
        return self._native.input_aliases()

    @property
    def output_aliases(self) -> list[str]:
        """The same for each output."""
        return self._native.output_aliases()


class Value:
    """A tensor that a network will compute. +, -, * and / broadcast, and take arrays and numbers too."""

    __array_ufunc__ = None  # So that NumPy leaves `array * value` to us.

    def __init__(self, network: Network, native: _native.Value) -> None:
        self._network = network
        self._native = native

    def then(self, step: Layer | Network, others: Sequence["Value | None"] = ()) -> "Value":
        """Applies a layer or a whole network to this value and then `others`, and returns its first output."""
        return self.then_all(step, others)[0]

    def then_all(self, step: Layer | Network, others: Sequence["Value | None"] = ()) -> list["Value"]:
        """Like then(), but returns every output. None stands for an optional input that is left out."""
        inputs = [_native.Value() if other is None else other._native for other in others]
        if isinstance(step, Network):
            results = self._native.then_network(step._native, inputs)
        elif isinstance(step, Layer):
            results = self._native.then_layer(step._native, inputs)
        else:
            raise TypeError(f"then() takes a Network or a layer object, such as Relu(), and not {step!r}")
        return [Value(self._network, result) for result in results]

    def _value_of(self, other: "Value | ArrayLike") -> "Value":
        if isinstance(other, Value):
            return other
        return self._network.constant(float(other) if isinstance(other, int) else other)

    def __add__(self, other: "Value | ArrayLike") -> "Value":
        return self.then(Layer("Add"), [self._value_of(other)])

    def __sub__(self, other: "Value | ArrayLike") -> "Value":
        return self.then(Layer("Sub"), [self._value_of(other)])

    def __mul__(self, other: "Value | ArrayLike") -> "Value":
        return self.then(Layer("Mul"), [self._value_of(other)])

    def __truediv__(self, other: "Value | ArrayLike") -> "Value":
        return self.then(Layer("Div"), [self._value_of(other)])

    def __radd__(self, other: ArrayLike) -> "Value":
        return self._value_of(other) + self

    def __rsub__(self, other: ArrayLike) -> "Value":
        return self._value_of(other) - self

    def __rmul__(self, other: ArrayLike) -> "Value":
        return self._value_of(other) * self

    def __rtruediv__(self, other: ArrayLike) -> "Value":
        return self._value_of(other) / self


def gaussian_blur(picture: Value, sigma: float) -> Value:
    """Blurs each channel with a Gaussian of `sigma` pixels, repeating the edge."""
    return Value(picture._network, _native.gaussian_blur(picture._native, sigma))


def suppress_non_maxima(picture: Value, size: int = 3) -> Value:
    """Keeps the values that are the largest in the square window around them, whose `size` is odd. The rest are 0."""
    return Value(picture._network, _native.suppress_non_maxima(picture._native, size))


def swap_red_blue(picture: Value) -> Value:
    """Turns a picture of three channels from RGB to BGR, or back."""
    return Value(picture._network, _native.swap_red_blue(picture._native))
