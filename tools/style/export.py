"""Writes a trained StyleNet in the formats that texelnet reads."""

import io
import warnings
from pathlib import Path

import torch
from safetensors.torch import save

from stylenet import StyleNet

FORMAT_VERSION = "1"


def write_atomically(path: Path, content: bytes) -> None:
    """Stopping the training at any moment must leave a whole checkpoint."""
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)


def save_safetensors(network: StyleNet, path: Path) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in network.folded().state_dict().items()}
    metadata = {"network": f"stylenet{network.kernel}", "format_version": FORMAT_VERSION}
    write_atomically(path, save(weights, metadata))


def save_onnx(network: StyleNet, path: Path) -> None:
    open_size = {2: "height", 3: "width"}
    model = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its successor needs one more package.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network.folded().cpu(),
            (torch.zeros(1, 3, 64, 64),),
            model,  # type: ignore[arg-type]  # Only the newer exporter needs a path.
            input_names=["image"],
            output_names=["styled"],
            dynamic_axes={"image": open_size, "styled": open_size},
            opset_version=13,
            dynamo=False,
        )
    write_atomically(path, model.getvalue())
