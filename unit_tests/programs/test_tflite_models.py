"""Whole .tflite models: their weights, their ports, what they cost, and how faulty ones are refused."""

import json

import numpy as np
import pytest
from onnx.helper import make_node
from onnx_models import random, save_model, texelnet
from tflite_models import (
    RELU,
    RELU6,
    Model,
    assert_matches_litert,
    assert_same,
    filled,
    ints,
    options,
    steps,
    window,
)

X = random(1, 8, 6, 4)


def whole(dtype, *shape, seed=0):
    limits = np.iinfo(dtype)
    return np.random.default_rng(seed).integers(limits.min + 1, limits.max, shape, dtype)


def convolution(weights_of):
    model = Model()
    return model.output(model.op("CONV_2D", model.input(X), weights_of(model), random(8), using=window("Conv2D")))


def test_half_weights(tmp_path):
    model = convolution(lambda m: m.op("DEQUANTIZE", random(8, 3, 2, 4).astype(np.float16)))
    model.output(model.op("MUL", model.graph.outputs[0], model.op("DEQUANTIZE", random(8).astype(np.float16))))
    assert_matches_litert(model, tmp_path)


def test_dynamic_range_weights_are_their_real_numbers(tmp_path):
    weights, scales = whole(np.int8, 8, 3, 2, 4) // 16, np.linspace(0.01, 0.1, 8)
    nibbles = weights.reshape(-1, 2).astype(np.uint8) & 15
    packed = (nibbles[:, 0] | nibbles[:, 1] << 4).tobytes()
    forms = [
        (scales, lambda m: m.constant(weights, quantization=steps(scales))),
        (scales, lambda m: m.tensor("int4", weights.shape, buffer=m.buffer(packed), quantization=steps(scales))),
        (scales[:1], lambda m: m.constant(weights.view(np.uint8), quantization=steps(scales[0]))),
    ]
    for scale, form in forms:
        expected = convolution(
            lambda _, scale=scale: (weights * scale[:, None, None, None]).astype(np.float32)
        ).run_litert()
        assert_same(convolution(form).run_texelnet(tmp_path), expected)


def sparse_weights(model, block, damage=0):
    """A 1x1 convolution's weights, compressed along the inputs, in blocks of so many outputs and inputs."""
    dense = random(8, 4)
    blocks = dense.reshape(8 // block[0], block[0], 4 // block[1], block[1]).transpose(0, 2, 1, 3)
    is_kept = random(*blocks.shape[:2], seed=1) > -0.3
    starts = filled("Int32Vector", values=[0, *np.cumsum(is_kept.sum(axis=1))])
    positions = filled("Uint8Vector", values=np.nonzero(is_kept)[1].astype(np.uint8) + damage)
    levels = [filled("DimensionMetadata", denseSize=size) for size in (len(blocks), 1, 1)]
    levels.append(
        filled(
            "DimensionMetadata",
            format=1,
            arraySegmentsType=1,
            arraySegments=starts,
            arrayIndicesType=3,
            arrayIndices=positions,
        )
    )
    blocked = {axis: size for axis, size in zip((0, 3), block, strict=True) if size > 1}
    levels += [filled("DimensionMetadata", denseSize=size) for size in blocked.values()]
    sparsity = filled(
        "SparsityParameters", traversalOrder=list(range(len(levels))), blockMap=list(blocked), dimMetadata=levels
    )
    stored = model.buffer(blocks[is_kept].tobytes())
    return model.op("DENSIFY", model.tensor(np.float32, (8, 1, 1, 4), buffer=stored, sparsity=sparsity))


@pytest.mark.parametrize("block", [(1, 1), (4, 1), (2, 2)], ids=str)
def test_sparse_weights(tmp_path, block):
    assert_matches_litert(convolution(lambda m: sparse_weights(m, block)), tmp_path, "--backend", "reference")


def quantised_model(dtype):
    """Every layer reads the input and is an output, so that a difference of one step cannot grow."""
    model = Model()
    middle = 128 if dtype == np.uint8 else 0
    given = steps(0.02, middle + 5)
    x = model.input(whole(dtype, *X.shape), quantization=given)

    def weighted(name, shape, axis, using, result):
        scales = np.linspace(0.002, 0.004, shape[axis]) if dtype == np.int8 else np.array([0.003])
        weights = model.constant(whole(dtype, *shape, seed=1), quantization=steps(scales, middle, axis))
        bias = model.constant(whole(np.int16, shape[axis]).astype(np.int32) // 4, quantization=steps(scales * 0.02))
        return model.op(name, x, weights, bias, using=using, gives=dtype, quantization=result)

    def plain(name, *inputs, result=given, using=None):
        return model.op(name, *inputs, using=using, gives=dtype, quantization=result)

    lowest, wider = middle - 128, steps(0.03, middle - 9)
    return model.output(
        [
            weighted(
                "CONV_2D", (5, 3, 3, 4), 0, window("Conv2D", fusedActivationFunction=RELU6), steps(6 / 255, lowest)
            ),
            weighted("CONV_2D", (5, 1, 1, 4), 0, window("Conv2D", fusedActivationFunction=RELU), wider),
            weighted("DEPTHWISE_CONV_2D", (1, 3, 3, 4), 3, window("DepthwiseConv2D", depthMultiplier=1), given),
            weighted("FULLY_CONNECTED", (3, X.size), 0, options("FullyConnected"), steps(0.1, middle)),
            plain("ADD", x, plain("QUANTIZE", x, result=wider), result=wider, using=options("Add")),
            plain("PAD", x, ints([0, 0], [1, 1], [2, 0], [0, 0])),
            plain("MEAN", x, ints(1, 2), result=steps(0.005, middle), using=options("Reducer")),
            plain("SOFTMAX", x, result=steps(1 / 256, lowest), using=options("Softmax", beta=1)),
            model.op("DEQUANTIZE", x),
            model.op("CAST", x),
        ]
    )


@pytest.mark.parametrize(("dtype", "precision"), [(np.uint8, "fp32"), (np.int8, "fp16")])
def test_quantised_layers_are_within_one_step_of_litert(tmp_path, dtype, precision):
    model = quantised_model(dtype)
    expected = model.run_litert()
    actual = model.run_texelnet(tmp_path, precision=precision)
    assert_same(actual[:-2], expected[:-2], tolerance=1)
    assert_same(actual[-2:], expected[-2:], tolerance=1e-4 if precision == "fp32" else 2e-3)


def test_sixteen_bit_activations_keep_their_steps(tmp_path):
    model = Model()
    x = model.input(whole(np.int16, *X.shape), quantization=steps(1e-4))
    weights = model.constant(whole(np.int8, 5, 1, 1, 4), quantization=steps(np.full(5, 0.01)))
    bias = model.constant(whole(np.int16, 5).astype(np.int64), quantization=steps(np.full(5, 1e-6)))
    y = model.op("CONV_2D", x, weights, bias, using=window("Conv2D"), gives=np.int16, quantization=steps(3e-4))
    assert_matches_litert(model.output(y), tmp_path, tolerance=1)


def test_only_sizes_that_the_file_does_not_know_are_open(tmp_path):
    model = Model()
    x = model.input(X, shapeSignature=[-1, -1, 6, 4])
    model.graph.tensors[x].shape = [1, 1, 6, 4]
    size = model.op(
        "SLICE",
        model.op("SHAPE", x, using=options("Shape", outType=2), gives=np.int32),
        ints(1),
        ints(2),
        gives=np.int32,
    )
    doubled = model.op("MUL", size, 2, gives=np.int32)
    model.output(model.op("RESIZE_BILINEAR", x, doubled, using=options("ResizeBilinear")))
    assert_matches_litert(model, tmp_path)
    assert "1x?x6x4" in texelnet("bench", tmp_path / "model.tflite", status=1).stderr


def test_outputs_keep_their_order_whatever_their_names(tmp_path):
    model = Model()
    x = model.input(X, name="")
    first, second = model.op("NEG", x, name="y"), model.op("ABS", x, name="y")
    assert_same(model.output([second, first, x]).run_texelnet(tmp_path), [abs(X), -X, X])


def segmenter_pair(folder):
    """One network with its channels last, and as ONNX with them first."""
    m, nodes, constants = Model(), [], {}

    def both(tflite, op, *inputs, **attributes):
        names = [
            each[1] if isinstance(each, tuple) else f"c{len(constants) + i}_{len(nodes)}"
            for i, each in enumerate(inputs)
        ]
        constants.update({name: each for name, each in zip(names, inputs, strict=True) if not isinstance(each, tuple)})
        nodes.append(make_node(op, names, [f"v{len(nodes)}"], **attributes))
        return tflite, nodes[-1].output[0]

    def conv(x, *shape, padding=0, stride=1):
        weights, bias, edge = random(*shape), random(shape[0]), 0 if padding else shape[1] // 2
        tflite = m.op("CONV_2D", x[0], weights, bias, using=window("Conv2D", padding, (stride, stride)))
        return both(tflite, "Conv", x, weights.transpose(0, 3, 1, 2), bias, pads=[edge] * 4, strides=[stride] * 2)

    sample = random(1, 16, 12, 3)
    x = m.input(sample), "x"
    x = both(m.op("SUB", x[0], random(3)), "Sub", x, random(3, 1, 1))
    x = both(m.op("PAD", x[0], ints([0, 0], [0, 1], [0, 1], [0, 0])), "Pad", x, np.array([0, 0, 0, 0, 0, 0, 1, 1]))
    y = conv(x, 8, 3, 3, 3, padding=1, stride=2)
    y = both(m.op("PRELU", y[0], random(1, 1, 8)), "PRelu", y, random(8, 1, 1))
    mean = m.op("RESHAPE", m.op("MEAN", y[0], ints(1, 2), using=options("Reducer")), ints(1, 1, 1, 8))
    gate = conv(both(mean, "GlobalAveragePool", y), 8, 1, 1, 8)
    gate = both(m.op("LOGISTIC", gate[0]), "Sigmoid", gate)
    z = both(m.op("MUL", y[0], gate[0]), "Mul", y, gate)
    z = both(m.op("CONCATENATION", y[0], z[0], using=options("Concatenation", axis=3)), "Concat", y, z, axis=1)
    larger = m.op("RESIZE_BILINEAR", z[0], ints(16, 12), using=options("ResizeBilinear", halfPixelCenters=True))
    z = both(larger, "Resize", z, np.zeros(0, np.float32), np.array([1, 1, 2, 2], np.float32), mode="linear")
    z = conv(z, 5, 3, 3, 16)
    z = both(m.op("SOFTMAX", z[0], using=options("Softmax", beta=1)), "Softmax", z, axis=1)
    return m.output(z[0]), save_model(folder / "model.onnx", nodes, (1, 3, 16, 12), constants, outputs=[z[1]])


@pytest.mark.parametrize("renderer", ["llvmpipe", "Mali-G57", "Adreno (TM) 630"])
def test_channels_last_cost_no_pass(tmp_path, renderer):
    model, onnx_path = segmenter_pair(tmp_path)
    device = ("--hint", f"device.renderer={renderer}")
    assert_matches_litert(model, tmp_path, "--verify", *device)
    plans = [json.loads(texelnet("info", path, "--json", *device).stdout) for path in (model.save(tmp_path), onnx_path)]
    assert len(plans[0]["passes"]) == len(plans[1]["passes"])


def test_a_refusal_has_one_line_for_each_operator(tmp_path):
    model = Model()
    x = model.input(X)
    for name in ["Mystery"] * 30 + ["FlexErf", "SVDF", "SVDF"]:
        x = model.op("RELU", model.op(name, x, shape=X.shape))
    lines = texelnet("info", model.output(x).save(tmp_path), status=1).stderr.splitlines()[1:]
    assert [line.split()[0] for line in lines] == ["Mystery", "FlexErf", "SVDF"]
    assert ["TFLITE_BUILTINS" in line for line in lines] == [False, True, False]


def endless_composite():
    model = Model()
    return model.output(model.op("STABLEHLO_COMPOSITE", model.input(X), using=options("StableHLOComposite")))


FAULTY = {
    "needs 768 bytes, but has 8": lambda: convolution(
        lambda m: m.tensor(np.float32, (8, 3, 2, 4), buffer=m.buffer(bytes(8)))
    ),
    "nothing gives the tensor": lambda: convolution(lambda m: m.tensor(np.float32, (8, 3, 2, 4))),
    "faulty scales": lambda: convolution(lambda m: m.constant(whole(np.int8, 8, 1, 1, 4), quantization=steps([1, 2]))),
    "sparse tensor": lambda: convolution(lambda m: sparse_weights(m, (1, 1), damage=3)),
    "strings": lambda: convolution(lambda m: m.tensor("string", (8, 1, 1, 4))),
    "nested past the limit": endless_composite,
}


@pytest.mark.parametrize("cause", FAULTY)
def test_a_faulty_model_gets_an_error_that_names_the_cause(tmp_path, cause):
    assert cause in texelnet("info", FAULTY[cause]().save(tmp_path), status=1).stderr


def test_a_cut_file_is_called_that(tmp_path):
    path = convolution(lambda _: random(8, 1, 1, 4)).save(tmp_path)
    path.write_bytes(path.read_bytes()[:200])
    assert "cut short" in texelnet("info", path, status=1).stderr


def test_a_task_bundle_is_recognised(tmp_path):
    path = tmp_path / "hands.task"
    path.write_bytes(b"\0\0PK\3\4" + bytes(26) + b"hand_detector.tflite")
    assert "Unzip it" in texelnet("info", path, status=1).stderr
