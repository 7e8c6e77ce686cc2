"""Each .tflite operator gives what LiteRT gives, or NumPy where LiteRT lacks it."""

import os
import re

import numpy as np
import pytest
from flatbuffers import flexbuffers
from onnx_models import ROOT, random
from tflite_models import (
    RELU,
    RELU6,
    RELU_N1_TO_1,
    SAME,
    VALID,
    Model,
    assert_matches_litert,
    assert_same,
    ints,
    options,
    window,
)

X = random(2, 5, 6, 4) * 3
F, I, B = np.float32, np.int32, np.bool_  # noqa: E741

# The layers' shaders have tests of their own, so these spare the time of compiling them unless a backend is asked for.
BACKEND = ("--backend", os.environ.get("TEXELNET_BACKENDS", "reference"))


def unary(m, x):
    plain = "ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC NEG RELU ROUND SIGN SIN TANH SQUARE ZEROS_LIKE"
    yield from (m.op(name, x) for name in [*plain.split(), "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1"])
    yield from (m.op(name, m.op("EXP", x)) for name in ("LOG", "SQRT", "RSQRT"))
    yield m.op("LEAKY_RELU", x, using=options("LeakyRelu", alpha=0.3))
    yield from (m.op("GELU", x, using=options("Gelu", approximate=form)) for form in (False, True))
    yield m.op("CAST", x, gives=I)
    yield m.op("FAKE_QUANT", x, using=options("FakeQuant", min=-1.1, max=2.0, numBits=4))


def binary(m, x):
    other = m.input(random(6, 1, seed=1))
    for operand in (0.7, random(4), random(5, 1, 4), other, m.op("COS", x)):
        yield from (m.op(name, operand, x) for name in ("MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"))
        yield m.op("ADD", x, operand, using=options("Add", fusedActivationFunction=RELU))
        yield m.op("SUB", operand, x, using=options("Sub", fusedActivationFunction=RELU_N1_TO_1))
        yield m.op("MUL", x, operand, using=options("Mul", fusedActivationFunction=RELU6))
    yield m.op("DIV", x, random(4) + 2, using=options("Div"))
    yield m.op("POW", m.op("ABS", x), random(4) + 2)
    yield m.op("PRELU", x, random(1, 1, 4))
    yield m.op("ADD_N", x, m.op("COS", x), random(*X.shape))
    yield m.op("ATAN2", x, m.op("ROUND", m.op("COS", x)))
    for name in ("FLOOR_DIV", "FLOOR_MOD"):
        yield m.op(name, x, np.array([0.7, -0.7, 2, -2], F))
        yield m.op(name, m.op("CAST", x, gives=I), ints(2, -2, 3, 1), gives=I)


def logic(m, x):
    whole = m.op("ROUND", x)
    for name in ("EQUAL", "NOT_EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL"):
        yield m.op(name, whole, np.array([0, 1, -1, 2], F), gives=B)
    low, high = m.op("LESS", x, 2.0, gives=B), m.op("GREATER", x, -1.0, gives=B)
    yield from (m.op(name, low, m.op("LOGICAL_NOT", high, gives=B), gives=B) for name in ("LOGICAL_AND", "LOGICAL_OR"))
    yield from (m.op(name, high, ints(3), using=options("Reducer"), gives=B) for name in ("REDUCE_ANY", "REDUCE_ALL"))
    yield m.op("SELECT", np.array([True, False]), x, whole)
    yield m.op("SELECT_V2", low, x, random(4))
    yield m.op("WHERE", m.op("GREATER", x, 2.5, gives=B), gives=np.int64)


def convolutions(m, x):
    for padding in (SAME, VALID):
        plain = window("Conv2D", padding, (2, 1), fusedActivationFunction=RELU6)
        yield m.op("CONV_2D", x, random(3, 2, 3, 4), random(3), using=plain)
        yield m.op("CONV_2D", x, random(6, 2, 2, 2), random(6), using=window("Conv2D", padding, dilationWFactor=3))
        depthwise = window("DepthwiseConv2D", padding, (1, 2), depthMultiplier=2, dilationHFactor=2)
        yield m.op("DEPTHWISE_CONV_2D", x, random(1, 3, 3, 8), random(8), using=depthwise)
    for padding, size in ((SAME, (10, 18)), (SAME, (9, 16)), (VALID, (11, 19)), (VALID, (12, 21))):
        spreading = window("TransposeConv", padding, (2, 3), fusedActivationFunction=RELU)
        computed = m.op(
            "ADD",
            m.op("SHAPE", x, using=options("Shape", outType=2), gives=I),
            ints(2, *size, 3) - ints(*X.shape),
            gives=I,
        )
        for shape in (ints(2, *size, 3), computed):
            yield m.op("TRANSPOSE_CONV", shape, random(3, 3, 4, 4), x, random(3), using=spreading)


def products(m, x):
    yield m.op(
        "FULLY_CONNECTED", x, random(7, 120), random(7), using=options("FullyConnected", fusedActivationFunction=RELU)
    )
    yield m.op("FULLY_CONNECTED", x, random(7, 4), None, using=options("FullyConnected"))
    yield m.op("FULLY_CONNECTED", x, random(7, 4), random(7), using=options("FullyConnected", keepNumDims=True))
    yield m.op("BATCH_MATMUL", x, random(4, 3), using=options("BatchMatMul"))
    yield m.op("BATCH_MATMUL", x, x, using=options("BatchMatMul", adjX=True))
    yield m.op("BATCH_MATMUL", x, x, using=options("BatchMatMul", adjY=True))


def pictures(m, x):
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"):
        for padding in (SAME, VALID):
            yield m.op(
                name,
                x,
                using=window("Pool2D", padding, (2, 3), filterHeight=2, filterWidth=4, fusedActivationFunction=RELU6),
            )
    for name, kind in (("RESIZE_BILINEAR", "ResizeBilinear"), ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor")):
        for form in ({}, {"alignCorners": True}, {"halfPixelCenters": True}):
            yield from (m.op(name, x, size, using=options(kind, **form)) for size in (ints(9, 12), ints(3, 4)))
    yield m.op(
        "LOCAL_RESPONSE_NORMALIZATION",
        x,
        using=options("LocalResponseNormalization", radius=1, bias=2, alpha=0.3, beta=0.7),
    )
    large = m.op("DEPTH_TO_SPACE", m.op("TILE", x, ints(1, 1, 1, 3)), using=options("DepthToSpace", blockSize=2))
    yield from (large, m.op("SPACE_TO_DEPTH", large, using=options("SpaceToDepth", blockSize=2)))
    batch = m.op("SPACE_TO_BATCH_ND", x, ints(2, 3), ints([1, 0], [1, 2]))
    yield from (batch, m.op("BATCH_TO_SPACE_ND", batch, ints(3, 2), ints([0, 2], [1, 0])))


def reductions(m, x):
    for name in ("MEAN", "SUM", "REDUCE_PROD", "REDUCE_MAX", "REDUCE_MIN"):
        yield from (m.op(name, x, axes, using=options("Reducer")) for axes in (ints(1), ints(0, -2, 2), ints()))
        yield m.op(name, m.op("COS", x), ints(1, 2), using=options("Reducer", keepDims=True))
    yield m.op("ARG_MAX", x, 3, using=options("ArgMax", outputType=4), gives=np.int64)
    yield m.op("ARG_MIN", x, 1, using=options("ArgMin", outputType=2), gives=I)
    yield m.op("SOFTMAX", x, using=options("Softmax", beta=0.5))
    yield m.op("LOG_SOFTMAX", x)
    yield m.op("L2_NORMALIZATION", m.op("RELU", x), using=options("L2Norm"))
    yield m.op("CUMSUM", x, 1, using=options("Cumsum", exclusive=True))
    yield m.op("CUMSUM", x, -1, using=options("Cumsum", reverse=True))
    yield from m.op("TOPK_V2", x, 3, gives=[F, I])


def shapes(m, x):
    shape = m.op("SHAPE", x, using=options("Shape", outType=2), gives=I)
    yield from (shape, m.op("RANK", x, gives=I), m.op("FILL", shape, 1.5), m.op("RANGE", 7, 0, -2, gives=I))
    yield m.op("RESHAPE", x, ints(2, -1, 3))
    yield m.op("RESHAPE", x, using=options("Reshape", newShape=[10, 24]))
    yield m.op("RESHAPE", x, m.op("REVERSE_V2", shape, ints(0), gives=I))
    yield m.op("EXPAND_DIMS", x, -2)
    yield m.op("TRANSPOSE", m.op("TRANSPOSE", x, ints(1, 3, 0, 2)), ints(0, 2, 3, 1))
    yield m.op("TILE", x, ints(1, 2, 1, 3))
    thin = m.op("SUM", x, ints(0, 2), using=options("Reducer", keepDims=True))
    yield from (m.op("SQUEEZE", thin, using=options("Squeeze", squeezeDims=axes)) for axes in ([], [-2], [0]))
    yield from (m.op("BROADCAST_TO", thin, target) for target in (shape, ints(3, 1, 5, 2, 4)))
    yield m.op("BROADCAST_ARGS", ints(3, 1, 1, 6, 1), shape, gives=I)


def slices(m, x):
    for axis in (0, 1, -1):
        yield m.op("CONCATENATION", random(*X.shape), x, using=options("Concatenation", axis=axis))
        yield m.op("PACK", x, m.op("NEG", x), using=options("Pack", valuesCount=2, axis=axis))
    yield from m.op("UNPACK", x, using=options("Unpack", num=5, axis=1), gives=[F] * 5)
    yield from m.op("SPLIT", 3, x, using=options("Split", numSplits=2), gives=[F, F])
    yield from m.op("SPLIT_V", x, ints(1, -1, 2), 2, using=options("SplitV", numSplits=3), gives=[F] * 3)
    yield m.op("SLICE", x, ints(1, 0, 2, 1), ints(1, -1, 3, 2))
    yield from (m.op("REVERSE_V2", x, axes) for axes in (ints(1), ints(2, 3)))
    pads = ints([0, 0], [1, 2], [3, 0], [1, 1])
    yield from (m.op("PAD", x, pads), m.op("PADV2", x, pads, 1.5))
    for mode in (0, 1):
        yield from (
            m.op("MIRROR_PAD", x, each, using=options("MirrorPad", mode=mode)) for each in (pads, pads.clip(0, 1))
        )


def strided_slices(m, x):
    def cut(starts, ends, strides, **masks):
        return m.op(
            "STRIDED_SLICE", x, ints(*starts), ints(*ends), ints(*strides), using=options("StridedSlice", **masks)
        )

    yield cut((0, 1, -5, 0), (2, 99, -1, 3), (1, 2, 1, 2))
    yield cut((0, 3, 1, 3), (0, 0, 1, 1), (1, -1, -2, -1), beginMask=0b0101, endMask=0b0111)
    yield cut((1, -1, 0, 2), (2, 0, 4, 3), (1, 1, 1, 1), shrinkAxisMask=0b1010)
    yield cut((0, 1), (0, 3), (1, 1), ellipsisMask=0b01)
    yield cut(
        (1, 0, 0, 1, 0), (2, 0, 0, 3, 0), (1,) * 5, shrinkAxisMask=0b00001, newAxisMask=0b10010, ellipsisMask=0b100
    )
    yield cut((1, 2), (2, 4), (1, 1))
    yield cut((0, 1, 2, 1), (2, 2, 3, 2), (1, 1, 1, 1), offset=True)


def indexing(m, x):
    positions = m.input(ints([3, 0, 1], [2, 2, 0]))
    for indices in (1, ints(3, 0), positions):
        yield from (m.op("GATHER", x, indices, using=options("Gather", axis=axis)) for axis in (1, -1))
    yield m.op("GATHER", x, positions, using=options("Gather", axis=1, batchDims=1))
    tuples = m.input(ints([1, 4], [0, 2], [1, 4]))
    picked = m.op("GATHER_ND", x, tuples)
    yield from (picked, m.op("SCATTER_ND", tuples, picked, ints(*X.shape)))
    yield m.op("EMBEDDING_LOOKUP", m.input(ints(2, 0, 2)), random(3, 5))
    yield from (m.op("ONE_HOT", positions, 3, 2.0, -1.0, using=options("OneHot", axis=axis)) for axis in (-1, 1))


FAMILIES = [
    unary,
    binary,
    logic,
    convolutions,
    products,
    pictures,
    reductions,
    shapes,
    slices,
    strided_slices,
    indexing,
]

# The importer holds a tensor in whatever order it was made in, so each rule must suit any.
ORDERS = {
    "channels_first": lambda m: m.input(X),
    "as_in_the_file": lambda m: m.op("RESHAPE", m.input(X.ravel()), ints(*X.shape)),
    "shuffled": lambda m: m.op("TRANSPOSE", m.input(X.transpose(2, 0, 3, 1).copy()), ints(1, 3, 0, 2)),
}


def family_model(family, order="channels_first"):
    model = Model()
    return model.output(list(family(model, ORDERS[order](model))))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("family", FAMILIES)
def test_operators_match_litert(tmp_path, family, order):
    assert_matches_litert(family_model(family, order), tmp_path, *BACKEND)


def operators_with_rules():
    sources = "".join(path.read_text() for path in (ROOT / "engine/formats/tflite").glob("*.cpp"))
    return re.findall(r'\{"(\w+)", import_', sources)


def test_the_manual_lists_exactly_the_operators_that_have_rules():
    table = (ROOT / "docs/operators.md").read_text().split("## .tflite operators")[1].split("\n## ")[0]
    listed = [name for row in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"`(\w+)`", row)]
    of_variables = ["VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE", "CALL_ONCE"]
    assert sorted(listed) == sorted([*operators_with_rules(), *of_variables, "STABLEHLO_COMPOSITE", "IF", "WHILE"])


def test_a_composite_runs_its_body(tmp_path):
    model = Model()
    main, model.graph = model.graph, model.add_graph()
    model.graph.inputs = [model.tensor(F, X.shape)]
    model.output(model.op("MUL", model.graph.inputs[0], model.op("SIN", model.graph.inputs[0])))
    model.graph = main
    call = options("StableHLOComposite", name="test.wave", decompositionSubgraphIndex=1)
    model.output(
        model.op("STABLEHLO_COMPOSITE", model.op("STABLEHLO_COMPOSITE", model.input(X), using=call), using=call)
    )
    once = X * np.sin(X)
    assert_same(model.run_texelnet(tmp_path, *BACKEND), [once * np.sin(once)])


def test_mediapipes_transposed_convolution_is_the_built_in_one_with_a_bias(tmp_path):
    built_in, custom = Model(), Model()
    weights, bias = random(3, 4, 2, 4), random(3)
    spreading = window("TransposeConv", SAME, (3, 2), fusedActivationFunction=0)
    built_in.output(
        built_in.op("TRANSPOSE_CONV", ints(2, 15, 12, 3), weights, built_in.input(X), bias, using=spreading)
    )
    custom.output(
        custom.op("Convolution2DTransposeBias", custom.input(X), weights, bias, using=ints(1, 2, 3).tobytes())
    )
    assert_same(custom.run_texelnet(tmp_path, *BACKEND), built_in.run_litert())


def unpooling_model(x):
    model = Model()
    settings = ints(1, 3, 2, 3, 2, 0, 0, 0, 0, 0).tobytes()  # Padded to the same size, with windows and strides of 2x3.
    pooled, taps = model.op("MaxPoolingWithArgmax2D", model.input(x), using=settings, gives=[F, F])
    return model.output([pooled, model.op("MaxUnpooling2D", pooled, taps, using=settings)])


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_mediapipes_unpooling_puts_each_first_maximum_back(tmp_path, precision):
    x = np.round(random(1, 7, 9, 5) * 4) - 3  # With ties, and with windows that are all negative.
    model = unpooling_model(x)
    padded = np.pad(x, [(0, 0), (0, 1), (0, 0), (0, 0)], constant_values=-99)
    windows = padded.reshape(4, 2, 3, 3, 5).transpose(0, 2, 4, 1, 3).reshape(4, 3, 5, 6)
    kept = np.where(np.arange(6) == windows.argmax(-1)[..., None], windows, 0)
    unpooled = kept.reshape(4, 3, 5, 2, 3).transpose(0, 3, 1, 4, 2).reshape(1, 8, 9, 5)
    assert_same(
        model.run_texelnet(tmp_path, "--hint", "device.renderer=Mali-G57", precision=precision),
        [windows.max(-1)[None], unpooled],
    )


def detector_model(background=1, **settings):
    model = Model()
    anchors = np.concatenate([random(60, 2, seed=1) * 0.3 + 0.5, random(60, 2, seed=2) * 0.1 + 0.3], axis=1)
    inputs = model.input(random(1, 60, 4, seed=3) * 2), model.input(random(1, 60, 3 + background, seed=4)), anchors
    usual = {"num_classes": 3, "max_detections": 12, "max_classes_per_detection": 1}
    usual |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.3}
    usual |= {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    using = flexbuffers.Dumps(usual | settings)
    return model.output(model.op("TFLite_Detection_PostProcess", *inputs, using=using, gives=[F] * 4))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"background": 0, "nms_score_threshold": 0.9},
        {"max_classes_per_detection": 2},
        {"use_regular_nms": True},
        {"use_regular_nms": True, "detections_per_class": 2},
    ],
    ids=str,
)
def test_detection_post_processing_matches_litert(tmp_path, settings):
    model = detector_model(**settings)
    expected = model.run_litert()
    rows = int(expected[3][0]) * settings.get("max_classes_per_detection", 1)
    assert rows > 1
    for table in expected[:3]:
        table[:, rows:] = 0  # LiteRT leaves the spare rows as they were.
    assert_same(model.run_texelnet(tmp_path), expected)


def test_non_max_suppression_matches_litert(tmp_path):
    model = Model()
    boxes, scores = model.input(random(30, 4)), model.input(random(30, seed=1))
    model.output(model.op("NON_MAX_SUPPRESSION_V4", boxes, scores, 4, 0.2, 0.0, gives=[I, I]))
    model.output(model.op("NON_MAX_SUPPRESSION_V5", boxes, scores, 20, 0.2, 0.3, 0.0, gives=[I, F, I]))
    assert_matches_litert(model, tmp_path)
