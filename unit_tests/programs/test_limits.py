"""Small files that ask for too much get a clear refusal, under a cap on memory and processor time."""

import subprocess
import sys
import zlib

import numpy as np
import pytest
from onnx.helper import make_node
from onnx_models import PROGRAM, save_model
from PIL import Image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the caps")


def refusal(*arguments, megabytes=600):
    capped = f'ulimit -d {megabytes * 1000} && ulimit -t 30 && LP_NUM_THREADS=2 exec "$@"'
    result = subprocess.run(
        ["sh", "-c", capped, "sh", PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert result.returncode == 1, result.stderr
    return result.stderr


def node(op, *inputs, output="y", **attributes):
    return make_node(op, inputs, [output], **attributes)


ONE = np.ones((1, 1, 1, 1), np.float32)
ZEROS = node("ConstantOfShape", "sizes", output="zeros")

# The nodes, the input's shape and the constants of each model.
GREEDY_MODELS = {
    "a huge input": ([node("Relu", "x")], [2**16, 2**16], {}),
    "a huge result": ([node("Tile", "x", "sizes")], [4, 4], {"sizes": [2**15, 2**15]}),
    "a huge constant": ([ZEROS, node("Add", "x", "zeros")], [1], {"sizes": [2**29]}),
    "a huge broadcast": ([node("Expand", "one", "sizes")], [1], {"one": ONE, "sizes": [2**29]}),
    "a slow constant": (
        [node("MaxPool", "one", kernel_shape=[30000] * 2, pads=[29999, 29999, 99, 99])],
        [1],
        {"one": ONE},
    ),
    "a million axes": (
        [node("Expand", "one", "sizes", output="shape"), node("Reshape", "x", "shape")],
        [1],
        {"one": [1], "sizes": [10**6]},
    ),
    "a long resize": ([node("Resize", "x", "", "", "sizes", mode="cubic")], [1, 1, 2], {"sizes": [1, 1, 2**29]}),
    "a long search": ([node("ArgMax", "x")], [2**29], {}),
    "a wide stride": (
        [ZEROS, node("ConvTranspose", "x", "zeros", strides=[256, 256])],
        [1, 64, 1, 1],
        {"sizes": [64, 64, 1, 1]},
    ),
    "many inputs to a node": ([node("Sum", *["x"] * 4097)], [1], {}),
    "many attributes": ([node("Relu", "x", **{f"a{i}": 1 for i in range(257)})], [1], {}),
}


@pytest.mark.parametrize("name", GREEDY_MODELS)
def test_a_greedy_model_is_past_a_limit(tmp_path, name):
    assert "past the limit" in refusal("info", save_model(tmp_path / "m.onnx", *GREEDY_MODELS[name]))


def test_constants_that_double_again_and_again_are_past_a_limit(tmp_path):
    nodes = [node("Concat", f"c{i}", f"c{i}", output=f"c{i + 1}", axis=0) for i in range(40)]
    model = save_model(tmp_path / "m.onnx", nodes, [1], {"c0": ONE}, outputs=["c40"])
    assert "past the limit" in refusal("info", model, megabytes=1500)


def test_a_huge_file_is_not_read(tmp_path):
    with (tmp_path / "m.onnx").open("wb") as file:
        file.truncate(2**31)
    assert "2 GiB limit" in refusal("info", tmp_path / "m.onnx")


def test_an_npy_file_is_checked_against_its_header(tmp_path):
    model = save_model(tmp_path / "m.onnx", [node("Relu", "x")], ["n"])
    with (tmp_path / "x.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (2**30,)})
    assert "needs 4294967296 bytes" in refusal("run", model, tmp_path / "x.npy", "-o", tmp_path)


def test_a_png_file_may_not_inflate_past_its_size(tmp_path):
    def chunk(content):
        return (len(content) - 4).to_bytes(4, "big") + content + zlib.crc32(content).to_bytes(4, "big")

    model, picture = save_model(tmp_path / "m.onnx", [node("Relu", "x")], [1, 3, 1, 1]), tmp_path / "x.png"
    Image.new("RGB", (1, 1)).save(picture)
    header = picture.read_bytes()[:33]
    picture.write_bytes(header + chunk(b"IDAT" + zlib.compress(bytes(10**7))) + chunk(b"IEND"))
    assert "more data than its size" in refusal("run", model, picture, "-o", tmp_path)


def test_a_model_that_fills_the_gpu_is_an_error(tmp_path):
    """Only a software rasteriser's memory is under the cap, so no other driver is tried."""
    model = save_model(tmp_path / "m.onnx", [node("Relu", "x")], [1, 4, 8192, 8192])
    if "llvmpipe" not in subprocess.check_output([PROGRAM, "info"], text=True):
        pytest.skip("the driver is not llvmpipe")
    assert "out of memory" in refusal("info", model)
