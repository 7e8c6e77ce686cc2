"""The ONNX operators of language and sound, against ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_models import random, texelnet

MALI = ("--hint", "device.renderer=Mali-G57", "--hint", "debug.poison=1")


class Given:
    """An input of the model, where a plain array is a constant."""

    def __init__(self, array):
        self.array = np.asarray(array)


def given(*shape, seed=0):
    return Given(random(*shape, seed=seed))


def four_bits(array, kind):
    return helper.make_tensor("", kind, array.shape, array.flatten().tolist())


def save(folder, op, operands, outputs=1, opset=21, after=(), **attributes):
    """A model of one node. It gives the path and the inputs."""
    names = ["" if operand is None else f"in{i}" for i, operand in enumerate(operands)]
    inputs = {name: one.array for name, one in zip(names, operands, strict=True) if isinstance(one, Given)}
    constants = []
    for name, one in zip(names, operands, strict=True):
        if name and name not in inputs:
            constants.append(one if isinstance(one, TensorProto) else numpy_helper.from_array(np.asarray(one)))
            constants[-1].name = name
    domain, _, op = op.rpartition(".")
    results = [f"out{i}" for i in range(outputs)]
    nodes = [helper.make_node(op, names, results, domain=domain, **attributes), *after]
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in inputs.items()
    ]
    wanted = [onnx.ValueInfoProto(name=name) for name in (after[-1].output if after else results)]
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "test", declared, wanted, constants)
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), folder / "model.onnx")
    return folder / "model.onnx", inputs


def run(model, inputs, *flags, status=0):
    files = [model.parent / f"{name}.npy" for name in inputs]
    for file, array in zip(files, inputs.values(), strict=True):
        np.save(file, array)
    result = texelnet("run", model, *files, "-o", model.parent / "out", *flags, status=status)
    return result.stderr if status else [np.load(path) for path in sorted((model.parent / "out").glob("*.npy"))]


def check(folder, op, *operands, tolerance=2e-5, part=lambda number, array: array, **settings):
    model, inputs = save(folder, op, operands, **settings)
    expected = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"]).run(None, inputs)
    for flags in (MALI, ("--backend", "reference")):
        for number, (ours, theirs) in enumerate(zip(run(model, inputs, *flags), expected, strict=True)):
            assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), f"output {number}"
            bound = tolerance * max(1, np.abs(theirs).max())
            np.testing.assert_allclose(part(number, ours), part(number, theirs), atol=bound, err_msg=f"output {number}")


def grouped_inputs(tokens, past, totals, length=None, *, packed=False, rotated=0, **others):
    """Six heads of queries and two of keys, of 16 values each."""
    batch = len(totals)
    heads = [given(batch, tokens, 16 * count, seed=count + i) for i, count in enumerate((6, 2, 2))]
    angles = random(64, rotated // 2) * 3
    operands = [given(batch, tokens, 160), None, None] if packed else heads
    operands += [given(batch, 2, past, 16, seed=seed) if past is not None else None for seed in (7, 8)]
    operands += [Given(np.int32(totals) - 1), np.int32(length or max(totals))]
    operands += [np.cos(angles), np.sin(angles)] if rotated else [None, None]
    later = ("positions", "bias", "sinks", "key_scale", "value_scale", "query_gains", "key_gains", "counts")
    operands += [others.get(name) for name in later]
    while operands[-1] is None:
        operands.pop()
    return operands


GROUPED = {
    "a prompt": (grouped_inputs(5, None, [5]), {}),
    "a token": (grouped_inputs(1, 37, [38], packed=True, rotated=16), {"do_rotary": 1}),
    "more of a prompt": (grouped_inputs(3, 6, [9], rotated=16), {"do_rotary": 1, "rotary_interleaved": 1}),
    "a window": (grouped_inputs(4, 5, [9]), {"local_window_size": 3, "scale": 0.4}),
    "a token's window": (grouped_inputs(1, 9, [10]), {"local_window_size": 4, "softcap": 0.5}),
    "a ragged batch": (grouped_inputs(1, 7, [8, 3], rotated=16), {"do_rotary": 1}),
    "a cache of fixed size": (grouped_inputs(1, 12, [5]), {}),
    "positions": (grouped_inputs(1, 4, [5], rotated=16, positions=Given([[21]])), {"do_rotary": 1}),
    "a bias": (grouped_inputs(1, 4, [5], bias=given(1, 6, 1, 5)), {}),
    "sinks": (grouped_inputs(2, 4, [6], sinks=random(6)), {}),
    "a smooth softmax": (grouped_inputs(1, 4, [5]), {"smooth_softmax": 1}),
    "no causality": (grouped_inputs(4, None, [4]), {"causal": 0}),
}


@pytest.mark.parametrize(("operands", "attributes"), GROUPED.values(), ids=GROUPED)
def test_grouped_attention(tmp_path, operands, attributes):
    check(
        tmp_path, "com.microsoft.GroupQueryAttention", *operands, outputs=3, num_heads=6, kv_num_heads=2, **attributes
    )


@pytest.mark.parametrize("total", [3, 6, 7, 11, 12])
def test_grouped_attention_keeps_a_window_of_its_cache(tmp_path, total):
    kept = total if total <= 6 else total - 3 * -(-(total - 6) // 3)
    check(
        tmp_path,
        "com.microsoft.GroupQueryAttention",
        *grouped_inputs(2, 6, [total]),
        part=lambda number, array: array[:, :, :kept] if number else array,
        outputs=3,
        num_heads=6,
        kv_num_heads=2,
        local_window_size=4,
        sliding_window_cache=1,
    )


def test_grouped_attention_takes_padded_chunks(tmp_path):
    check(
        tmp_path,
        "com.microsoft.GroupQueryAttention",
        *grouped_inputs(4, 12, [7], 12, counts=Given(np.int32([2]))),
        part=lambda number, array: array[:, :, :7] if number else array[:, :2],
        outputs=3,
        num_heads=6,
        kv_num_heads=2,
    )


def test_grouped_attention_with_a_cache_of_bytes(tmp_path):
    operands = grouped_inputs(1, 5, [6], key_scale=np.float32([0.01]), value_scale=np.float32([0.02]))
    operands[3:5] = [Given((past.array * 100).astype(np.int8)) for past in operands[3:5]]
    check(
        tmp_path,
        "com.microsoft.GroupQueryAttention",
        *operands,
        tolerance=0.005,
        outputs=3,
        num_heads=6,
        kv_num_heads=2,
        k_quant_type="PER_TENSOR",
        v_quant_type="PER_TENSOR",
        kv_cache_bit_width=8,
    )


def test_grouped_attention_normalises_its_heads(tmp_path):
    # ONNX Runtime has this only for GPUs, so it is given inputs that are normalised already.
    gains = random(16) + 2
    plain = grouped_inputs(3, 2, [5])
    for i in (0, 1):
        heads = plain[i].array.reshape(1, 3, -1, 16)
        plain[i] = Given((heads / np.sqrt((heads**2).mean(-1, keepdims=True) + 1e-6) * gains).reshape(1, 3, -1))
    form = {"outputs": 3, "num_heads": 6, "kv_num_heads": 2}
    model, inputs = save(tmp_path, "com.microsoft.GroupQueryAttention", plain, **form)
    expected = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"]).run(None, inputs)
    operands = grouped_inputs(3, 2, [5], query_gains=gains, key_gains=gains)
    actual = run(*save(tmp_path, "com.microsoft.GroupQueryAttention", operands, **form))
    for ours, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5)


def test_grouped_attention_refuses_lengths_that_disagree(tmp_path):
    form = {"outputs": 3, "num_heads": 6, "kv_num_heads": 2}
    model, inputs = save(tmp_path, "com.microsoft.GroupQueryAttention", grouped_inputs(1, 4, [3], 5), **form)
    assert "padding in a batch of one" in run(model, inputs, status=1)


QKV = [given(2, 3, 16, seed=1), given(2, 5, 16, seed=2), given(2, 5, 24, seed=3)]
STEP = [given(2, 1, 16, seed=seed) for seed in range(3)]
PAST = [given(2, 2, 4, 8, seed=seed) for seed in (4, 5)]
MULTI_HEAD = {
    "biases": ([*QKV, random(56), None, given(1, 2, 3, 5)], {"scale": 0.7}),
    "lengths": ([*QKV, None, Given(np.int32([5, 2]))], {}),
    "a mask": ([*QKV, None, Given(np.int32([[1, 0, 1, 1, 0], [0, 1, 1, 1, 1]]))], {"mask_filter_value": -3.0}),
    "causality": ([given(2, 4, 16, seed=seed) for seed in range(3)], {"unidirectional": 1}),
    "keys by heads": ([QKV[0], *PAST], {}),
    "a cache": ([*STEP, None, None, None, *PAST], {"outputs": 3, "unidirectional": 1}),
}


@pytest.mark.parametrize(("operands", "attributes"), MULTI_HEAD.values(), ids=MULTI_HEAD)
def test_multi_head_attention(tmp_path, operands, attributes):
    check(tmp_path, "com.microsoft.MultiHeadAttention", *operands, num_heads=2, **attributes)


def test_multi_head_attention_takes_packed_inputs(tmp_path):
    packed = random(2, 3, 2, 3, 8)
    apart = [Given(packed[:, :, :, i].reshape(2, 3, 16)) for i in range(3)]
    results = [
        run(*save(tmp_path, "com.microsoft.MultiHeadAttention", operands, num_heads=2))[0]
        for operands in (apart, [Given(packed)], [apart[0], Given(packed[:, :, :, 1:])])
    ]
    np.testing.assert_allclose(results[1:], [results[0]] * 2, atol=1e-6)


@pytest.mark.parametrize(
    ("shape", "positions", "pairs", "attributes"),
    [
        ((2, 3, 24), [4], 4, {}),
        ((2, 3, 5, 8), [[0, 3, 1, 9, 2]] * 2, 4, {"interleaved": 1}),
        ((1, 3, 24), [[5, 6, 7]], 2, {"num_heads": 3, "rotary_embedding_dim": 4}),
    ],
)
def test_rotary_embedding(tmp_path, shape, positions, pairs, attributes):
    tables = random(12, pairs), random(12, pairs, seed=1)
    check(tmp_path, "com.microsoft.RotaryEmbedding", given(*shape), Given(positions), *tables, **attributes)


def test_simplified_layer_norms(tmp_path):
    check(tmp_path, "SimplifiedLayerNormalization", given(2, 3, 13), random(13), axis=-1, epsilon=0.1)
    operands = given(2, 3, 13), given(2, 3, 13, seed=1), random(13), random(13, seed=2)
    last = [helper.make_node("Concat", ["out0", "out3"], ["both"], axis=0)]
    check(tmp_path, "com.microsoft.SkipSimplifiedLayerNormalization", *operands, outputs=4, after=last)


def codes(*shape, low=0, high=256):
    return np.random.default_rng(sum(shape)).integers(low, high, shape)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("has_zero_points", [False, True])
def test_gather_of_packed_blocks(tmp_path, bits, has_zero_points):
    zero_points = [np.uint8(codes(9, -(-3 * bits // 8)))] if has_zero_points else []
    operands = np.uint8(codes(9, 48 * bits // 8)), Given([[8, 0, -2], [3, 3, 5]]), random(9, 3), *zero_points
    check(tmp_path, "com.microsoft.GatherBlockQuantized", *operands, bits=bits, block_size=16)


@pytest.mark.parametrize(("kind", "low"), [(TensorProto.INT4, -8), (TensorProto.UINT4, 0)])
@pytest.mark.parametrize("axis", [0, 1])
def test_gather_of_four_bit_integers(tmp_path, kind, low, axis):
    blocks = (2, 20) if axis == 0 else (18, 2)
    data, zero_points = (four_bits(codes(*shape, low=low, high=low + 16), kind) for shape in ((18, 20), blocks))
    operands = data, Given([17, 2]), random(*blocks), zero_points
    check(tmp_path, "com.microsoft.GatherBlockQuantized", *operands, block_size=16, quantize_axis=axis)


@pytest.mark.parametrize(("kind", "low"), [(TensorProto.INT4, -8), (TensorProto.UINT4, 0)])
def test_quantising_by_blocks_to_four_bits(tmp_path, kind, low):
    zero_points = four_bits(codes(3, 3, 5, low=low, high=low + 16), kind)
    back = [helper.make_node("DequantizeLinear", ["out0", "in1", "in2"], ["real"], axis=1, block_size=3)]
    operands = given(3, 7, 5), np.abs(random(3, 3, 5)) / 8 + 0.05, zero_points
    check(tmp_path, "QuantizeLinear", *operands, axis=1, block_size=3, after=back)


@pytest.mark.parametrize("length", [1, 7, 64, 67, 400, 2048, 9000])
@pytest.mark.parametrize("inverse", [0, 1])
def test_dft_of_any_length(tmp_path, length, inverse):
    x = random(2, length, 2)
    (actual,) = run(*save(tmp_path, "DFT", [Given(x)], inverse=inverse))
    expected = (np.fft.ifft if inverse else np.fft.fft)(x.astype(np.float64) @ [1, 1j])
    np.testing.assert_allclose(actual @ [1, 1j], expected, atol=2e-6 * np.abs(expected).max())


def test_dft_of_real_signals(tmp_path):
    check(tmp_path, "DFT", given(2, 90, 3, 1), np.int64(128), opset=17, onesided=1)
    half = random(2, 3, 41, 2)
    (actual,) = run(*save(tmp_path, "DFT", [Given(half)], inverse=1, onesided=1))
    np.testing.assert_allclose(actual[..., 0], np.fft.irfft(half @ [1, 1j]), atol=1e-6)


@pytest.mark.parametrize(("length", "side"), [(20, 1), (400, 1), (16, 0), (512, 0)])
def test_a_negative_mean_has_the_phase_that_models_expect(tmp_path, length, side):
    (actual,) = run(*save(tmp_path, "DFT", [Given(random(9, length, 1) - 2)], onesided=1))
    assert (np.sign(actual[:, 0, 1]) == side).all()
    assert np.abs(actual[:, 0, 1]).max() < 1e-8


@pytest.mark.parametrize(("length", "onesided"), [(20, 1), (512, 1), (96, 0)])
def test_stft(tmp_path, length, onesided):
    operands = given(2, 900, 1), np.int64(length // 3), random(length), np.int64(length)
    check(tmp_path, "STFT", *operands, onesided=onesided, tolerance=1e-4)


VOLUMES = {
    "Conv": ([random(6, 2, 3, 2, 3), random(6)], {"group": 2, "strides": [2, 1, 2], "pads": [1, 0, 1, 2, 1, 0]}),
    "Conv dilated": ([random(3, 4, 2, 3, 1)], {"dilations": [3, 1, 2]}),
    "Conv same": ([random(3, 4, 4, 2, 3)], {"auto_pad": "SAME_LOWER", "strides": [2, 2, 1]}),
    "ConvTranspose": (
        [random(4, 3, 3, 2, 2), random(6)],
        {"group": 2, "strides": [2, 1, 2], "pads": [1, 0, 0, 0, 1, 1], "output_padding": [1, 0, 1]},
    ),
    "MaxPool": ([], {"kernel_shape": [3, 2, 2], "strides": [2, 2, 1], "pads": [1, 0, 1, 1, 0, 0], "ceil_mode": 1}),
    "AveragePool": ([], {"kernel_shape": [2, 3, 2], "pads": [1, 1, 0, 1, 1, 1]}),
}


@pytest.mark.parametrize("name", VOLUMES)
def test_windows_of_three_axes(tmp_path, name):
    constants, attributes = VOLUMES[name]
    check(tmp_path, name.split()[0], given(2, 4, 7, 6, 5), *constants, **attributes)


def test_a_transposed_convolution_with_a_long_stride(tmp_path):
    check(tmp_path, "ConvTranspose", given(1, 3, 4), random(3, 1, 2500), strides=[1024], pads=[700, 90])


def test_rnn(tmp_path):
    operands = given(5, 2, 3), random(2, 4, 3), random(2, 4, 4), random(2, 8), Given(np.int32([5, 3]))
    check(tmp_path, "RNN", *operands, outputs=2, hidden_size=4, direction="bidirectional")


def test_an_lstm_with_quantised_weights(tmp_path):
    weights = [np.int8(codes(1, size, 16, low=-63, high=64)) for size in (3, 4)]
    steps = [np.full((1, 16), 0.004, np.float32), np.zeros((1, 16), np.int8), np.float32([0.006]), np.int8([0])]
    operands = given(5, 2, 3), *weights, random(1, 32), None, None, None, None, *steps
    # ONNX Runtime also rounds the activations to bytes, and we do not.
    check(tmp_path, "com.microsoft.DynamicQuantizeLSTM", *operands, outputs=3, hidden_size=4, tolerance=0.005)


def test_random_numbers_have_their_distributions(tmp_path):
    def drawn(op, operand, **attributes):
        model, inputs = save(tmp_path, op, [Given(operand)], seed=3.0, **attributes)
        (values,) = run(model, inputs)
        (on_cpu,) = run(model, inputs, "--backend", "reference")
        assert np.isclose(values, on_cpu, atol=1e-3).mean() > 0.9999
        return values

    zeros = np.zeros((3, 5, 41, 67), np.float32)
    normal = drawn("RandomNormalLike", zeros, mean=1.0, scale=2.0)
    assert (normal.mean(), normal.std(), (normal > 5).mean()) == pytest.approx((1, 2, 0.0228), rel=0.08)
    assert abs(np.corrcoef(normal[..., 1:].flat, normal[..., :-1].flat)[0, 1]) < 0.02
    counts, _ = np.histogram(drawn("RandomUniformLike", zeros, low=-1.0, high=3.0), 8, (-1, 3))
    assert counts.sum() == zeros.size
    assert counts == pytest.approx([zeros.size / 8] * 8, rel=0.05)
    assert drawn("Bernoulli", zeros + 0.2).mean() == pytest.approx(0.2, abs=0.01)
    classes = drawn("Multinomial", np.log(np.float32([[0.1, 0.6, 0.3]])), sample_size=20000)
    assert np.bincount(classes[0]) / 20000 == pytest.approx([0.1, 0.6, 0.3], abs=0.015)
