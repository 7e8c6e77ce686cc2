"""Pillow's images, read as the texelnet program reads their files. Pillow need not be installed."""

import struct
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

if TYPE_CHECKING:
    from PIL.Image import Image

_ORIENTATION_TAG = 0x0112

# For each EXIF orientation: the quarter turns anticlockwise that undo it, and whether left and right then swap.
_UNDOINGS = {2: (0, True), 3: (2, False), 4: (2, True), 5: (3, True), 6: (3, False), 7: (1, True), 8: (1, False)}


def upright_rgba(image: "Image") -> NDArray[np.uint8]:
    """The picture's bytes, turned as its EXIF orientation says."""
    rgba = _rgba_of(image)
    turns, mirrors = _UNDOINGS.get(_orientation_of(image), (0, False))
    turned = np.rot90(rgba, turns)
    return np.ascontiguousarray(turned[:, ::-1] if mirrors else turned)


def over_white(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """What a viewer shows. The colour under a transparent pixel may be anything."""
    if (rgba[..., 3] == 255).all():
        return rgba
    darkness = (255 - rgba[..., :3]).astype(np.uint16) * rgba[..., 3:]
    return np.asarray(255 - (darkness + 127) // 255, np.uint8)


def _orientation_of(image: "Image") -> int:
    """Damaged EXIF counts as upright, as in a viewer. ImageOps.exif_transpose() would raise an error."""
    try:
        return int(image.getexif().get(_ORIENTATION_TAG, 1))
    except (SyntaxError, TypeError, ValueError, struct.error):
        return 1


def _rgba_of(image: "Image") -> NDArray[np.uint8]:
    # Older Pillows open 16-bit grey files in their mode for 32 bits.
    if image.mode.startswith("I;16") or (image.mode == "I" and image.format in ("PNG", "PPM")):
        return _from_16_bit_grey(image)
    if image.mode in ("I", "F"):
        raise Error(f'a Pillow image of mode "{image.mode}" does not say which value is white: scale it to bytes')
    return np.asarray(image.convert("RGBA"))


def _from_16_bit_grey(image: "Image") -> NDArray[np.uint8]:
    """Pillow's own conversion clips at 255."""
    levels = np.asarray(image)
    alpha = np.where(levels == image.info.get("transparency", -1), 0, 255)
    return np.dstack([levels >> 8] * 3 + [alpha]).astype(np.uint8)
