#!/usr/bin/env python3
"""Writes valid files for the fuzzer to start from, in a folder for each parser."""

import copy
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from PIL import Image
from safetensors.numpy import save_file

ONNX_CASES = Path("/usr/share/libonnx-testdata/data")


def onnx_seeds(folder: Path) -> None:
    """ONNX's own test models, with every input but the first made a constant, as weights and shapes really are."""
    for path in ONNX_CASES.glob("*/*/model.onnx"):
        model = onnx.load(path)
        if not all(value.type.HasField("tensor_type") for value in model.graph.input):
            continue
        for number, value in enumerate(model.graph.input):
            data = path.parent / "test_data_set_0" / f"input_{number}.pb"
            if number > 0 and data.exists():
                model.graph.initializer.append(onnx.load_tensor(str(data)))
                model.graph.initializer[-1].name = value.name
        if model.ByteSize() < 4096:
            onnx.save(model, folder / f"{path.parent.name}.onnx")


def tflite_seeds(folder: Path, metadata_folder: Path) -> None:
    """The models of the program tests. Those with many outputs are cut down to one at a time."""
    sys.path.append(str(Path(__file__).parents[1] / "programs"))
    import test_tflite_metadata as metadata
    import test_tflite_models as models
    import test_tflite_operators as operators

    metadata.classifier().save(metadata_folder, metadata.LABELS)
    whole = [operators.family_model(family) for family in operators.FAMILIES]
    whole += [models.quantised_model(np.int8), models.convolution(lambda model: models.sparse_weights(model, (2, 2)))]
    for number, model in enumerate(whole):
        model.run_litert()
        for output in model.graph.outputs:
            (folder / f"{number}_{output}").write_bytes(only_output(model, output).to_bytes())
    (folder / "detector").write_bytes(operators.detector_model().to_bytes())
    (folder / "unpooling").write_bytes(operators.unpooling_model(operators.X).to_bytes())


def only_output(whole, output):
    """Tensors and buffers keep their numbers, but those that the output does not need become empty."""
    model = copy.deepcopy(whole)
    graph, needed, kept = model.graph, {output, *model.graph.inputs}, []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs, operator.outputs)
            kept.insert(0, operator)
    graph.operators, graph.outputs = kept, [output]
    graph.tensors = [each if number in needed else type(each)() for number, each in enumerate(graph.tensors)]
    buffers = {tensor.buffer for tensor in graph.tensors}
    model.file.buffers = [each if number in buffers else type(each)() for number, each in enumerate(model.file.buffers)]
    return model


def main() -> None:
    parsers = ("config", "metadata", "onnx", "picture", "pieces", "precision", "safetensors", "tensor", "tflite")
    folders = {name: Path(sys.argv[1], name) for name in parsers}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    onnx_seeds(folders["onnx"])
    onnx_seeds(folders["pieces"])
    shutil.copy(Path(__file__).parents[1] / "formats/external.onnx", folders["pieces"])
    tflite_seeds(folders["tflite"], folders["metadata"])
    (folders["config"] / "two").write_text("# A comment\r\nfirst: lib/first.so\r\n\r\nsecond:/opt/second.so\n")
    (folders["precision"] / "choice").write_text('{"version": 1, "tensors": ["a", "\\u00e9"], "weights": ["b"]}')

    exif = Image.Exif()
    exif[0x0112] = 6
    (folders["picture"] / "exif").write_bytes(exif.tobytes().removeprefix(b"Exif\0\0"))
    for name in ("small.jpg", "small.png", "small.webp", "small.gif", "small.bmp"):
        Image.new("RGB", (3, 2)).save(folders["picture"] / name, exif=exif)
    first, second = (Image.new("RGBA", (3, 2), colour) for colour in ("red", "blue"))
    for name in ("moving.webp", "moving.gif"):
        first.save(folders["picture"] / name, save_all=True, append_images=[second], lossless=True)
    first.convert("1").save(folders["picture"] / "palette.bmp")

    arrays = {name: np.arange(6).reshape(2, 3).astype(name) for name in ("float32", "float16", "int64", "uint8")}
    save_file(arrays, folders["safetensors"] / "mixed", metadata={"format": "np"})
    for name, array in arrays.items():
        np.save(folders["tensor"] / name, array.T)
        onnx.save_tensor(numpy_helper.from_array(array), str(folders["tensor"] / f"{name}.pb"))


if __name__ == "__main__":
    main()
