"""Neural networks on the GPU, through OpenGL ES 3.0 shaders.

engine = texelnet.Engine("model.onnx")
outputs = engine.run({"image": array})
"""

import atexit
import os
import sys

from . import _layers, _native, _simple_layers
from ._arrays import TensorInfo
from ._context import Context
from ._engine import Engine
from ._errors import Error
from ._files import (
    available_backends,
    load_model,
    load_plugin,
    load_plugin_config,
    load_safetensors,
    onnx_metadata,
    tflite_metadata,
)
from ._frames import Framebuffer, Source, Target, Texture, Yuv420
from ._layer import CustomLayer, Layer
from ._layers import *  # noqa: F403
from ._network import Network, Value, gaussian_blur, suppress_non_maxima, swap_red_blue
from ._pictures import to_picture
from ._session import InferenceSession
from ._signature import Output
from ._simple_layers import *  # noqa: F403
from ._weights import Weights

__version__ = _native.version
__all__ = [
    "Context", "CustomLayer", "Engine", "Error", "Framebuffer", "InferenceSession", "Layer", "Network", "Output",
    "Source", "Target", "TensorInfo", "Texture", "Value", "Weights", "Yuv420", "available_backends", "gaussian_blur",
    "load_model", "load_plugin", "load_plugin_config", "load_safetensors", "onnx_metadata", "suppress_non_maxima",
    "swap_red_blue", "tflite_metadata", "to_picture",
]  # fmt: skip
__all__ += _layers.__all__
__all__ += _simple_layers.__all__

atexit.register(_native.before_exit)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_native.after_fork)
