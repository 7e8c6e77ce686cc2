"""How to draw each .tflite operator, with its options, types and quantisations. Graph.kind() explains the letters."""

import numpy as np
from ai_edge_litert.schema_py_generated import TensorType
from flatbuffers import flexbuffers
from random_tflite import BOOL, FLOAT, INT, LONG, Kind
from tflite_models import SAME, VALID, filled, ints, options, steps, window

DRAWS = {}
QUANTISED = "qQw"
ANY = "ffilqQwW?bBh"


def draws(names):
    return lambda draw: DRAWS.update(dict.fromkeys(names.split(), draw))


def rounding(kind):
    """LiteRT computes quantised results in fixed point, and its 16-bit functions from tables."""
    return (64 if kind.dtype is np.int16 else 1) if kind.scale else 2e-5


def activation(g):
    return {"fusedActivationFunction": g.between(0, 3)}


def picked(g, x):
    """Converters give a picking operator's result the steps of its input, but LiteRT seldom insists."""
    return g.pick(x.kind, x.kind, g.requantised(x.kind))


def broadcast_with(g, x, kind, *limits):
    sizes = [g.between(1, 3) if size == 1 else g.pick(size, size, 1) for size in x.shape]
    return g.operand(kind, sizes[g.between(0, len(sizes)) :], *limits)


def positions(g, shape, count):
    kind, values = g.pick(INT, LONG), g.rng.integers(0, count, shape)
    return g.given(kind, np.asarray(values, kind.dtype)) if g.flag() else np.asarray(values, kind.dtype)


@draws("ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU NEG RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND SIGN SIN")
def function(g, name):
    x = g.source("ffi" + QUANTISED, 0)
    using = {"GELU": options("Gelu", approximate=g.flag()), "LEAKY_RELU": options("LeakyRelu", alpha=g.pick(0.1, 1.5))}
    reach = 400 if name == "EXP" else 4  # LiteRT's table is far off where an exponential saturates.
    g.add(name, x, gives=g.requantised(x.kind, reach), using=using.get(name), slack=rounding(x.kind))


@draws("LOG SQRT RSQRT SQUARE")
def function_of_positives(g, name):
    x = g.fresh(g.kind("f" + QUANTISED), g.shape(), 0.3, 2)
    g.add(name, x, gives=g.requantised(x.kind), slack=rounding(x.kind))


def fixed_steps(kind, low, high):
    """For a result whose range LiteRT prescribes."""
    if kind.dtype is np.int16:
        return Kind(np.int16, max(-low, high) / 32768)
    scale = (high - low) / 256
    return Kind(kind.dtype, scale, min(np.iinfo(kind.dtype).min - round(low / scale), 255)) if kind.scale else kind


@draws("LOGISTIC TANH SOFTMAX LOG_SOFTMAX L2_NORMALIZATION")
def bounded_function(g, name):
    x = g.source("f" + QUANTISED)
    using = {"SOFTMAX": options("Softmax", beta=g.pick(1, 0.5, 2)), "L2_NORMALIZATION": options("L2Norm")}
    limits = {"TANH": (-1, 1), "L2_NORMALIZATION": (-1, 1), "LOG_SOFTMAX": (-255 / 16, 1 / 16)}.get(name, (0, 1))
    g.add(name, x, gives=fixed_steps(x.kind, *limits), using=using.get(name), slack=rounding(x.kind))


@draws("CAST")
def cast(g, name):
    g.add(name, g.fresh(g.kind(ANY), g.shape(0), 0, 3), gives=g.kind("fil?bBh"))


@draws("QUANTIZE DEQUANTIZE")
def conversion(g, name):
    x = g.fresh(g.kind("fW" + QUANTISED), g.shape())
    result = FLOAT if name == "DEQUANTIZE" else g.kind("W" + QUANTISED)
    g.add(name, x, gives=result, slack=1 if result.scale else 1e-6)


@draws("FAKE_QUANT")
def fake_quantisation(g, name):
    using = options("FakeQuant", min=g.pick(-1.1, 0, -3), max=g.pick(0.7, 2), numBits=g.between(2, 8))
    g.add(name, g.fresh(FLOAT, g.shape()), gives=FLOAT, using=using, slack=1e-6)


@draws("DENSIFY")
def densify(g, name):
    kind, rows, columns = g.kind("fb"), g.between(1, 4), g.between(1, 5)
    is_kept = g.rng.random((rows, columns)) < 0.5
    is_kept[0, 0] = True
    lists = {"arraySegments": np.cumsum([0, *is_kept.sum(1)]), "arrayIndices": np.nonzero(is_kept)[1]}
    sparse = {key: filled("Int32Vector", values=ints(*values)) for key, values in lists.items()}
    axes = [filled("DimensionMetadata", denseSize=rows)]
    axes.append(filled("DimensionMetadata", format=1, arraySegmentsType=1, arrayIndicesType=1, **sparse))
    buffer = g.model.buffer(g.values(kind, is_kept.sum()).tobytes())
    sparsity = filled("SparsityParameters", traversalOrder=[0, 1], dimMetadata=axes)
    g.add(name, g.model.tensor(kind.dtype, (rows, columns), buffer=buffer, sparsity=sparsity), gives=kind)


@draws("ADD SUB MUL SQUARED_DIFFERENCE PRELU ATAN2")
def arithmetic(g, name):
    x = g.source("ffilW" + QUANTISED)
    other = broadcast_with(g, x, g.requantised(x.kind))
    if name == "ATAN2":
        other = g.operand(x.kind, x.shape)
    if name == "PRELU":
        other = g.constant(
            g.kind("q", 1) if x.kind.dtype is np.int16 else g.requantised(x.kind, 1), x.shape[-1:], -1, 1
        )
    using = options(name.title(), **activation(g)) if name in ("ADD", "SUB", "MUL") else None
    if name in ("ADD", "SUB"):
        using.potScaleInt16 = False
    g.add(name, x, other, gives=g.requantised(x.kind, 8), using=using, slack=rounding(x.kind))


@draws("DIV FLOOR_DIV FLOOR_MOD POW")
def division(g, name):
    kind = g.kind("ffiqQ" if name == "DIV" else "ffibh")
    # LiteRT's quantised division is wrong for a dividend of zero.
    x = g.fresh(kind, g.shape(), *((0.4, 2) if name == "POW" or kind.scale else ()))
    limits = (0.4, 1.5) if name == "POW" else g.pick((0.7, 3), (-3, -0.7))
    using = options("Div", **activation(g)) if name == "DIV" else None
    divisor = broadcast_with(g, x, g.requantised(x.kind), *limits)
    g.add(name, x, divisor, gives=g.requantised(x.kind), using=using, slack=rounding(x.kind))


@draws("ADD_N")
def sum_of_several(g, name):
    x = g.source("fi")
    g.add(name, x, *(g.operand(x.kind, x.shape) for _ in range(g.between(1, 3))), gives=x.kind, slack=2e-5)


@draws("MAXIMUM MINIMUM")
def extreme(g, name):
    x = g.source("fil" + QUANTISED)
    g.add(name, x, broadcast_with(g, x, picked(g, x)), gives=picked(g, x))


@draws("EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL LOGICAL_AND LOGICAL_OR")
def comparison(g, name):
    x = g.source("?" if name.startswith("LOGICAL") else "filqQ?")
    g.add(name, x, broadcast_with(g, x, x.kind), gives=BOOL)


@draws("LOGICAL_NOT")
def negation(g, name):
    g.add(name, g.source("?"), gives=BOOL)


@draws("SELECT SELECT_V2")
def select(g, name):
    x = g.fresh(g.kind(ANY), (g.between(2, 4), *g.shape(0, 3)))  # LiteRT infers no shape for a single element.
    if name == "SELECT":
        condition, other = g.fresh(BOOL, g.pick(x.shape, x.shape[:1], ())), g.operand(picked(g, x), x.shape)
    else:
        condition, other = g.fresh(BOOL, x.shape[g.between(0, 2) :]), broadcast_with(g, x, picked(g, x))
    g.add(name, condition, x, other, gives=picked(g, x))


def weights_for(g, x, shape, axis):
    """Returns weights, a bias, the result's kind and its slack. The outputs run along `axis` of the weights."""
    count, reach = shape[axis], 3 * np.sqrt(np.prod(shape) / shape[axis])
    if x.kind == FLOAT and g.pick(True, True, False):
        return g.constant(FLOAT, shape, -1, 1), g.constant(FLOAT, [count]), FLOAT, rounding(FLOAT)
    if x.kind.dtype is np.uint8:
        weights = g.constant(g.kind("Q", 1), shape, -1, 1)
        scales = np.float32([weights.kind.scale])
    else:
        scales = np.float32(g.rng.uniform(0.5, 1, g.pick(1, count)) / 127)
        bytes_ = g.rng.integers(-127, 128, shape).astype(np.int8)
        weights = g.model.constant(bytes_, quantization=steps(scales, axis=axis))
    if x.kind == FLOAT:  # LiteRT quantises the activations of such a layer, and texelnet does not.
        return weights, g.constant(FLOAT, [count]), FLOAT, 0.01 * reach
    scales = scales * np.float32(x.kind.scale)
    bias = np.round(g.rng.uniform(-2, 2, count) / scales).astype(np.int64 if x.kind.dtype is np.int16 else np.int32)
    return weights, g.model.constant(bias, quantization=steps(scales)), g.requantised(x.kind, reach), rounding(x.kind)


def picture(g, letters, channels=None, least=1):
    sides = g.between(least, least + 6), g.between(least, least + 6)
    return g.fresh(g.kind(letters), (g.between(1, 2), *sides, channels or g.between(1, 6)))


def sliding(g, kind, **fields):
    return window(kind, g.pick(SAME, VALID), (g.between(1, 3), g.between(1, 3)), **activation(g), **fields)


@draws("CONV_2D DEPTHWISE_CONV_2D")
def convolution(g, name):
    groups, depth, each = g.between(1, 3), g.between(1, 3), g.between(1, 3)
    taps = g.between(1, 3), g.between(1, 3)
    gaps = {"dilationHFactor": g.between(1, 2), "dilationWFactor": g.between(1, 2)}
    x = picture(g, "ff" + QUANTISED, groups * depth, least=5)
    if name == "CONV_2D":
        shape, axis, using = (groups * each, *taps, depth), 0, sliding(g, "Conv2D", **gaps)
    else:
        shape, axis = (1, *taps, groups * depth * each), 3
        using = sliding(g, "DepthwiseConv2D", depthMultiplier=each, **gaps)
    weights, bias, kind, slack = weights_for(g, x, shape, axis)
    g.add(name, x, weights, bias, gives=kind, using=using, slack=slack)


@draws("TRANSPOSE_CONV")
def transposed_convolution(g, name):
    x, using = picture(g, "ff" + QUANTISED), sliding(g, "TransposeConv")
    taps, strides, outputs = (g.between(1, 4), g.between(1, 4)), (using.strideH, using.strideW), g.between(1, 5)
    sides = [
        (side - 1) * stride + (1 if using.padding == SAME else tap) + g.between(0, stride - 1)
        for side, stride, tap in zip(x.shape[1:3], strides, taps, strict=True)
    ]
    weights, bias, kind, slack = weights_for(g, x, (outputs, *taps, x.shape[3]), 0)
    inputs = [ints(x.shape[0], *sides, outputs), weights, x, bias]
    g.add(name, *inputs[: g.between(3, 4)], gives=kind, using=using, slack=slack)


@draws("FULLY_CONNECTED")
def fully_connected(g, name):
    x, keeps_rank = g.fresh(g.kind("ff" + QUANTISED), g.shape(2)), g.flag()
    depth = x.shape[-1] * (1 if keeps_rank else g.pick(1, x.shape[-2]))
    weights, bias, kind, slack = weights_for(g, x, (g.between(1, 7), depth), 0)
    using = options("FullyConnected", keepNumDims=keeps_rank, **activation(g))
    g.add(name, x, weights, g.pick(bias, None), gives=kind, using=using, slack=slack)


@draws("BATCH_MATMUL")
def batch_product(g, name):
    x, using = g.fresh(g.kind("ffqwb"), g.shape(2)), options("BatchMatMul", adjX=g.flag(), adjY=g.flag())
    matrix = (x.shape[-2 if using.adjX else -1], g.between(1, 5))[:: -1 if using.adjY else 1]
    batch = [g.pick(size, 1) for size in x.shape[g.between(0, 2) : -2]]
    other = g.operand(g.requantised(x.kind), (*batch, *matrix))
    gives_sums = x.kind.dtype is np.int8 and (not x.kind.scale or g.flag())
    kind = g.pick(INT, Kind(np.int32, 0.01)) if gives_sums else g.requantised(x.kind, 16)
    g.add(name, x, other, gives=kind, using=using, slack=0 if gives_sums else rounding(x.kind))


@draws("AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D")
def pool(g, name):
    x = picture(g, "ff" + QUANTISED, least=4)
    using = sliding(g, "Pool2D", filterHeight=g.between(1, 4), filterWidth=g.between(1, 4))
    g.add(name, x, gives=picked(g, x), using=using, slack=rounding(x.kind))


@draws("LOCAL_RESPONSE_NORMALIZATION")
def local_normalization(g, name):
    using = options("LocalResponseNormalization", radius=g.between(0, 4), bias=2, alpha=0.3, beta=g.pick(0.5, 0.75, 1))
    g.add(name, picture(g, "f"), gives=FLOAT, using=using, slack=2e-5)


@draws("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def resize(g, name):
    x = g.fresh(g.kind("ff" + QUANTISED), (1, g.between(1, 30), g.between(1, 30), g.between(1, 3)))
    form = g.pick({}, {"alignCorners": True}, {"halfPixelCenters": True})
    using = options(name.title().replace("_", ""), **form)
    # For integers LiteRT steps by 1024ths of a pixel, so its 50th output is up to a fortieth off along each axis.
    slack = 2 * np.iinfo(x.kind.dtype).max / 20 if x.kind.scale else rounding(x.kind)
    slack = slack if name == "RESIZE_BILINEAR" else 0
    g.add(name, x, ints(g.between(1, 50), g.between(1, 50)), gives=picked(g, x), using=using, slack=slack)


@draws("DEPTH_TO_SPACE SPACE_TO_DEPTH")
def depth_move(g, name):
    block, (height, width, channels) = g.between(1, 3), g.shape(3, 3)
    scaled = (1, 1, block * block) if name == "DEPTH_TO_SPACE" else (block, block, 1)
    x = g.fresh(g.kind(ANY), (g.between(1, 2), *np.multiply((height, width, channels), scaled)))
    g.add(name, x, gives=picked(g, x), using=options(name.title().replace("_", ""), blockSize=block))


@draws("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def batch_move(g, name):
    block, edges = ints(g.between(1, 3), g.between(1, 3)), g.rng.integers(0, 2, (2, 2)).astype(np.int32)
    if name == "SPACE_TO_BATCH_ND":
        shape = (g.between(1, 2), *(block * g.between(3, 4) - edges.sum(1)), g.between(1, 5))
    else:
        shape = (block.prod() * g.between(1, 2), g.between(3, 5), g.between(3, 5), g.between(1, 5))
    x = g.fresh(g.kind(ANY), shape)
    g.add(name, x, block, edges, gives=picked(g, x))


@draws("MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL")
def reduction(g, name):
    x = g.source("?" if name in ("REDUCE_ANY", "REDUCE_ALL") else "ffil" + QUANTISED)
    axes = ints(*(g.axis(len(x.shape)) for _ in range(g.between(1, 3))))
    if name == "REDUCE_PROD":
        x, axes = g.fresh(g.kind("fil"), x.shape, -1.5, 1.5), axes[:1]
    picks = name in ("REDUCE_MAX", "REDUCE_MIN")
    kind = picked(g, x) if picks else g.requantised(x.kind, 20 if name == "SUM" else 4)
    g.add(name, x, axes, gives=kind, using=options("Reducer", keepDims=g.flag()), slack=0 if picks else rounding(kind))


@draws("ARG_MAX ARG_MIN")
def position_of_extreme(g, name):
    x, kind = g.source("fiqQ?"), g.pick(INT, LONG)
    using = options(name.title().replace("_", ""), outputType=TensorType.INT32 if kind == INT else TensorType.INT64)
    g.add(name, x, g.axis(len(x.shape)), gives=kind, using=using)


@draws("TOPK_V2")
def largest(g, name):
    x = g.source("fil" + QUANTISED)
    g.add(name, x, g.between(1, x.shape[-1]), gives=[picked(g, x), g.pick(INT, Kind(np.int16))])


@draws("CUMSUM")
def cumulative_sum(g, name):
    x, using = g.source("fil"), options("Cumsum", exclusive=g.flag(), reverse=g.flag())
    g.add(name, x, g.axis(len(x.shape)), gives=x.kind, using=using, slack=2e-5)


@draws("SHAPE RANK ZEROS_LIKE")
def of_the_shape(g, name):
    x = g.source(ANY, 0)
    using = options("Shape", outType=TensorType.INT32) if name == "SHAPE" else None
    g.add(name, x, gives=x.kind if name == "ZEROS_LIKE" else INT, using=using)


@draws("RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE TILE BROADCAST_TO REVERSE_V2")
def rearrangement(g, name):
    x = g.source(ANY)
    rank, shuffled = len(x.shape), g.rng.permutation(x.shape)
    shuffled[g.axis(rank)] = -1
    ones = [axis - g.pick(0, rank) for axis, size in enumerate(x.shape) if size == 1 and g.flag()]
    second = {
        "RESHAPE": [ints(*shuffled)],
        "SQUEEZE": [],
        "EXPAND_DIMS": [g.axis(rank + 1)],
        "TRANSPOSE": [ints(*g.rng.permutation(rank))],
        "TILE": [g.rng.integers(1, 3, rank).astype(g.pick(np.int32, np.int64))],
        "BROADCAST_TO": [ints(*g.shape(0, 1), *(g.between(1, 3) if size == 1 else size for size in x.shape))],
        "REVERSE_V2": [ints(g.axis(rank))],
    }[name]
    g.add(name, x, *second, gives=picked(g, x), using=None if second else options("Squeeze", squeezeDims=ones))


@draws("BROADCAST_ARGS")
def broadcast_shapes(g, name):
    shape = g.shape()
    g.add(name, *(ints(*(g.pick(size, 1) for size in part)) for part in (shape, shape[g.axis(1) :])), gives=INT)


@draws("FILL")
def fill(g, name):
    value = g.operand(g.kind(ANY), ())
    g.add(name, ints(*g.shape()), value, gives=picked(g, value))


@draws("RANGE")
def count(g, name):
    kind, step = g.kind("fil"), g.pick(1, 2, -3)
    start = g.between(-5, 5) * (0.5 if kind == FLOAT else 1)
    ends = [start, start + np.sign(step) * g.between(1, 9), step * (0.75 if kind == FLOAT else 1)]
    g.add(name, *(np.asarray(each, kind.dtype) for each in ends), gives=kind)


@draws("CONCATENATION PACK")
def join(g, name):
    x = g.source(ANY, 1, 3)
    others = [g.operand(picked(g, x), x.shape) for _ in range(g.between(0, 2))]
    if name == "PACK":
        using = options("Pack", valuesCount=1 + len(others), axis=g.axis(len(x.shape) + 1))
    else:
        using = options("Concatenation", axis=g.axis(len(x.shape)))
    g.add(name, x, *others, gives=picked(g, x), using=using, slack=int(x.kind.dtype is np.uint8))


@draws("UNPACK SPLIT SPLIT_V")
def split(g, name):
    x = g.source(ANY, 1, 3)
    axis = g.axis(len(x.shape))
    size = x.shape[axis]
    if name == "UNPACK":
        g.add(name, x, gives=[x.kind] * size, using=options("Unpack", num=size, axis=axis))
    elif name == "SPLIT":
        parts = g.pick(*(parts for parts in range(1, size + 1) if size % parts == 0))
        g.add(name, axis, x, gives=[picked(g, x) for _ in range(parts)], using=options("Split", numSplits=parts))
    else:
        first = g.between(0, size)
        sizes = ints(first, g.pick(-1, size - first))
        g.add(name, x, sizes, axis, gives=[picked(g, x), picked(g, x)], using=options("SplitV", numSplits=2))


@draws("SLICE")
def plain_slice(g, name):
    x = g.source(ANY)
    starts = [g.between(0, size - 1) for size in x.shape]
    sizes = [g.pick(-1, g.between(1, size - start)) for size, start in zip(x.shape, starts, strict=True)]
    wide = g.pick(np.int32, np.int64)
    g.add(name, x, np.array(starts, wide), np.array(sizes, wide), gives=picked(g, x))


@draws("STRIDED_SLICE")
def strided_slice(g, name):
    x = g.source(ANY, 1, 3)
    starts, ends = ([g.between(-size - 2, size + 2) for size in x.shape] for _ in range(2))
    strides = [g.pick(1, 1, 2, -1, -1, -2) for _ in x.shape]
    masks = {mask: g.between(0, 2 ** len(x.shape) - 1) for mask in ("beginMask", "endMask")}
    axis, extra = g.between(0, len(x.shape) - 1), g.pick("shrinkAxisMask", "newAxisMask", "ellipsisMask", None)
    if extra:
        masks[extra] = 1 << axis
        starts[axis], strides[axis] = g.axis(x.shape[axis]), 1
    using = options("StridedSlice", **masks)
    g.add(name, x, ints(*starts), ints(*ends), ints(*strides), gives=picked(g, x), using=using)


@draws("PAD PADV2 MIRROR_PAD")
def pad(g, name):
    x, repeats_edge = g.source(ANY), g.between(0, 1)
    most = [size - 1 + repeats_edge if name == "MIRROR_PAD" else 2 for size in x.shape]
    pads = np.array([[g.between(0, min(limit, 3)) for _ in range(2)] for limit in most], g.pick(np.int32, np.int64))
    filling = [g.constant(x.kind, g.pick((), (1,)))] if name == "PADV2" else []
    using = options("MirrorPad", mode=repeats_edge) if name == "MIRROR_PAD" else None
    g.add(name, x, pads, *filling, gives=picked(g, x), using=using)


@draws("GATHER")
def gather(g, name):
    x = g.source(ANY, 1, 3)
    axis = g.axis(len(x.shape))
    batch = x.shape[: g.pick(0, axis % len(x.shape))]
    indices = positions(g, (*batch, *g.shape(0, 2)), x.shape[axis])
    g.add(name, x, indices, gives=picked(g, x), using=options("Gather", axis=axis, batchDims=len(batch)))


@draws("GATHER_ND SCATTER_ND")
def by_tuples(g, name):
    x = g.source("fil" + QUANTISED + "?" if name == "GATHER_ND" else "fil", 1, 3)
    depth, listed = g.between(1, len(x.shape)), g.shape(1, 2)
    tuples = g.given(INT, g.rng.integers(0, x.shape[:depth], (*listed, depth)).astype(np.int32))
    if name == "GATHER_ND":
        g.add(name, x, tuples, gives=picked(g, x))
    else:
        g.add(name, tuples, g.fresh(x.kind, (*listed, *x.shape[depth:])), ints(*x.shape), gives=x.kind, slack=2e-5)


@draws("EMBEDDING_LOOKUP")
def embedding(g, name):
    shape, kind = g.shape(2, 3), g.kind("fqQ")
    rows = g.given(INT, g.rng.integers(0, shape[0], g.shape(1, 1)).astype(np.int32))
    if not kind.scale or g.flag():
        g.add(name, rows, g.constant(kind, shape), gives=kind)
    else:
        scales = steps(g.rng.uniform(0.01, 0.02, g.pick(1, shape[0])), g.pick(0, 0, 5) if kind.dtype is np.int8 else 0)
        table = g.model.constant(g.rng.integers(-127, 128, shape).astype(kind.dtype), quantization=scales)
        g.add(name, rows, table, gives=FLOAT, slack=1e-6)


@draws("ONE_HOT")
def one_hot(g, name):
    indices, kind = g.fresh(g.pick(INT, LONG), g.shape(0, 3), -0.5, 2), g.kind("fil?bB")
    using = options("OneHot", axis=g.between(-1, len(indices.shape)))
    g.add(name, indices, g.between(1, 6), g.constant(kind, ()), g.constant(kind, ()), gives=kind, using=using)


@draws("WHERE")
def true_positions(g, name):
    g.add(name, g.fresh(g.kind("?fil"), g.shape()), gives=LONG)
    g.results[-1].slack = 1e-9  # Its length varies, so nothing more should be drawn from it.


@draws("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5")
def suppression(g, name):
    """The boxes lie on a coarse grid, so that overlaps often equal the threshold."""
    corners = [g.rng.choice(5, 2, replace=False) for _ in range(40)]
    boxes = g.given(FLOAT, np.float32(corners).reshape(20, 2, 2).transpose(0, 2, 1).reshape(20, 4))
    scores = g.given(FLOAT, (g.rng.permutation(20) / 16).astype(np.float32))
    settings = [g.between(1, 20), g.pick(0.0, 0.25, 0.5, 1.0), g.pick(-1.0, 0.25)]
    if name.endswith("4"):
        g.add(name, boxes, scores, *settings, gives=[INT, INT], slack=1e-9)
    else:
        g.add(name, boxes, scores, *settings, 0.0, gives=[INT, FLOAT, INT], slack=1e-9)


@draws("TFLite_Detection_PostProcess")
def detector_tail(g, name):
    """It finds as many boxes as it has rows for, since LiteRT leaves spare rows as they were."""
    classes, kind, is_regular = g.between(1, 4), g.kind("fQ", 2), g.flag()
    settings = {"num_classes": classes, "max_detections": 3, "use_regular_nms": is_regular}
    settings |= {"max_classes_per_detection": 1 if is_regular else g.between(1, classes)}
    settings |= {"nms_score_threshold": 0.0, "nms_iou_threshold": g.pick(0.3, 0.6), "detections_per_class": 3}
    settings |= {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    columns = classes + g.between(0, 1)
    scores = g.rng.permutation(20 * columns).reshape(1, 20, columns) / 128
    scores_kind = Kind(np.uint8, 1 / 128) if kind.scale else FLOAT
    anchors = np.concatenate([g.rng.uniform(0, 1, (20, 2)), g.rng.uniform(0.1, 0.3, (20, 2))], 1).astype(np.float32)
    inputs = g.fresh(kind, (1, 20, 4), -2, 2), g.given(scores_kind, scores_kind.holding(scores))
    anchors = g.model.constant(scores_kind.holding(anchors), **scores_kind.fields())
    g.add(name, *inputs, anchors, gives=[FLOAT] * 4, using=flexbuffers.Dumps(settings), slack=2e-5)
