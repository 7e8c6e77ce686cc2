"""Pictures as tensors: which axis is which."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import OpenShape, as_array, shape_text
from ._errors import Error


def has_alpha(shape: OpenShape) -> bool:
    """As in the engine, the channels are the shorter of the outer two of the last three axes."""
    return len(shape) > 2 and min((size for size in (shape[-3], shape[-1]) if size is not None), default=3) == 4


def to_picture(
    output: ArrayLike, *, scale: float = 1, bias: float = 0, channel: int | None = None
) -> NDArray[np.uint8]:
    """An output as bytes of shape (height, width, channels), or (height, width) for grey, as Pillow takes them.

    As for a Target, `value * scale + bias` runs from 0 for black to 1 for white, and `channel` picks one as a mask.
    The output is NCHW or NHWC with a batch of 1, CHW, HWC or HW: the shorter axis is taken for the channels.
    """
    array = as_array(output, "the output")
    if array.ndim not in (2, 3, 4) or (array.ndim == 4 and len(array) != 1):
        raise Error(f"an output of shape {shape_text(array.shape)} is not one picture")
    pixels = array[np.newaxis] if array.ndim == 2 else array.reshape(array.shape[-3:])
    if pixels.shape[0] <= pixels.shape[2]:
        pixels = pixels.transpose(1, 2, 0)
    channels = pixels.shape[2]
    if channel is None and channels not in (1, 3, 4):
        raise Error(f"a picture cannot have {channels} channels: pick one with `channel`")
    if channel is not None and not 0 <= channel < channels:
        raise Error(f"there is no channel {channel}, since the output has {channels}")
    if channel is not None or channels == 1:
        pixels = pixels[..., channel or 0]
    levels = np.nan_to_num(pixels.astype(np.float32) * scale + bias).clip(0, 1) * 255
    return np.ascontiguousarray(levels.round(), np.uint8)
