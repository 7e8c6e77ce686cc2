"""Where a frame's pictures come from, and where they go. docs/embedding.md explains each setting."""

import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Array, as_array, shape_text
from ._errors import Error, position_of
from ._pillow import over_white, upright_rgba

Fit: TypeAlias = Literal["stretch", "crop", "letterbox"]
YuvColors: TypeAlias = Literal[
    "bt601_full", "bt601_limited", "bt709_full", "bt709_limited", "bt2020_full", "bt2020_limited"
]
Color: TypeAlias = float | Sequence[float]


class Texture(NamedTuple):
    """Level 0 of a GL_TEXTURE_2D in the engine's context. Its first row is the top of the picture."""

    name: int
    width: int
    height: int


class Framebuffer(NamedTuple):
    """A rectangle of a framebuffer, as glViewport takes it. The window's name is 0."""

    name: int
    x: int
    y: int
    width: int
    height: int


class Yuv420(NamedTuple):
    """Three planes of bytes, of which `u` and `v` have half the height and half the width."""

    y: ArrayLike
    u: ArrayLike
    v: ArrayLike
    colors: YuvColors = "bt601_full"


class Source:
    """A picture as an input, which the GPU fits to the input's size.

    It is a Texture, a Yuv420, a Pillow image, or bytes of shape (height, width, 3 or 4) or (height, width). The steps
    run in the order of the arguments. Colours run from 0 to 1, and the network gets `(colour - mean) / deviation`.
    Without those two, a .tflite model's metadata gives them, and a uint8 input gets 0 to 255. Where the input's
    width and height are open, `size` gives them, or else the engine's `shapes`, or else the picture.

    A Pillow image is turned upright, and laid over white unless the input has a fourth channel for its alpha.
    """

    def __init__(
        self,
        picture: ArrayLike | Texture | Yuv420,
        *,
        flip: bool = False,
        region: tuple[float, float, float, float] | None = None,
        rotate: float = 0,
        mirror: bool = False,
        size: tuple[int, int] | None = None,
        fit: Fit = "stretch",
        antialias: bool = False,
        background: Color = 0,
        bgr: bool = False,
        mean: Color | None = None,
        deviation: Color | None = None,
    ) -> None:
        if isinstance(picture, str | bytes | os.PathLike):
            raise TypeError("a Source takes pixels, and not a file: open it first, as with PIL.Image.open()")
        self._native = native = _native.Source()
        self._planes: list[Array] = []  # The native source only points to them.
        image: Any = picture
        rgba = upright_rgba(image) if hasattr(image, "getexif") else None
        self._set_picture(picture if rgba is None else over_white(rgba))
        native.flip(flip)
        if region is not None:
            native.region(*region)
        native.rotate(rotate)
        native.mirror(mirror)
        if size is not None:
            native.size(*size)
        native.fit(position_of(fit, get_args(Fit), "fit"))
        native.antialias(antialias)
        native.background(_three(background, "the background"))
        native.bgr(bgr)
        if mean is not None or deviation is not None:
            native.normalize(
                _three(0 if mean is None else mean, "the mean"),
                _three(1 if deviation is None else deviation, "the deviation"),
            )
        self._native_with_alpha = native
        if rgba is not None:
            self._planes.append(rgba)
            self._native_with_alpha = native.copy()
            self._native_with_alpha.pixels(rgba)

    def transform(self, input_width: int, input_height: int) -> NDArray[np.float32]:
        """The matrix that maps a point of an input of this size back onto the picture: `matrix @ [x, y, 1]`."""
        return np.array(self._native.transform(input_width, input_height), np.float32).reshape(2, 3)

    def _set_picture(self, picture: ArrayLike | Texture | Yuv420) -> None:
        if isinstance(picture, Texture):
            self._native.texture(*picture)
        elif isinstance(picture, Yuv420):
            self._planes = _planes_of(picture)
            self._native.yuv420(*self._planes)
            self._native.yuv_colors(position_of(picture.colors, get_args(YuvColors), "colour matrix"))
        else:
            self._planes = [_pixels_of(picture)]
            self._native.pixels(self._planes[0])


class Target:
    """A Texture or a Framebuffer that an output is drawn into, resized to fill it.

    `value * scale + bias` runs from 0 for black to 1 for white. `channel` picks one as a mask, and `blend` lays the
    picture over what is there.
    """

    def __init__(
        self,
        place: Texture | Framebuffer,
        *,
        flip: bool = False,
        scale: float = 1,
        bias: float = 0,
        channel: int | None = None,
        blend: bool = False,
    ) -> None:
        self._native = native = _native.Target()
        if isinstance(place, Texture):
            native.texture(*place)
        elif isinstance(place, Framebuffer):
            native.framebuffer(*place)
        else:
            raise TypeError("a Target is a Texture or a Framebuffer. For an array, give the output to to_picture()")
        native.flip(flip)
        native.scale(scale, bias)
        native.channel(-1 if channel is None else channel)
        native.blend(blend)


def _three(color: Color, subject: str) -> list[float]:
    if np.shape(color) not in ((), (1,), (3,)):
        raise Error(f"{subject} must be one number or three")
    return list(np.broadcast_to(color, 3).astype(float).tolist())


def _bytes_of(picture: ArrayLike) -> Array:
    array = as_array(picture, "the picture")
    if array.dtype != np.uint8:
        raise Error(f"a picture must hold uint8, not {array.dtype}. An array with no Source is taken as it is")
    return array


def _pixels_of(picture: ArrayLike) -> Array:
    pixels = _bytes_of(picture)
    if pixels.ndim == 2 or pixels.shape[2:] == (1,):
        pixels = np.atleast_3d(pixels).repeat(3, axis=2)
    if pixels.shape[2:] not in ((3,), (4,)):
        raise Error(f"a picture has shape height x width x 1, 3 or 4, not {shape_text(pixels.shape)}")
    return pixels


def _planes_of(picture: Yuv420) -> list[Array]:
    y, u, v = (_bytes_of(plane) for plane in (picture.y, picture.u, picture.v))
    half = tuple((size + 1) // 2 for size in y.shape)
    if y.ndim != 2 or u.shape != half or v.shape != half:
        shapes = ", ".join(shape_text(plane.shape) for plane in (y, u, v))
        raise Error(f"YUV 4:2:0 is a plane of height x width and two of half of each, not {shapes}")
    return [y, u, v]
