"""The .tflite operators of sound and text, against LiteRT. Those with a state run for several frames."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from onnx_models import random
from tflite_models import RELU, SAME, VALID, Model, assert_same, filled, ints, options

TANH = 4
FRAMES = 3


def check(model, folder, frames=1):
    """The same inputs go into each frame, and the last frame's outputs count."""
    model.run_litert()
    interpreter = Interpreter(model_content=model.to_bytes())
    interpreter.allocate_tensors()
    for _ in range(frames):
        for number, sample in zip(model.graph.inputs, model.samples, strict=True):
            interpreter.set_tensor(number, sample)
        interpreter.invoke()
    expected = [interpreter.get_tensor(number) for number in model.graph.outputs]
    assert_same(model.run_texelnet(folder, "--frames", frames), expected)


def state(model, *shape):
    return model.tensor(np.float32, shape, isVariable=True)


def lstm_weights(seed, *, couples=False, peepholes=False, outputs=5):
    def gates(*shape, count=4):
        return [None if couples and i == 0 else random(*shape, seed=seed + i + sum(shape)) for i in range(count)]

    projection = [random(outputs, 5), random(outputs)] if outputs != 5 else [None, None]
    return [*gates(5, 3), *gates(5, outputs), *(gates(5, count=3) if peepholes else [None] * 3), *gates(5), *projection]


@pytest.mark.parametrize(
    ("form", "normalises", "fields"),
    [
        ({}, False, {"timeMajor": True}),
        ({"couples": True, "peepholes": True}, False, {"cellClip": 0.4}),
        ({"outputs": 4}, False, {"projClip": 0.5}),
        ({"peepholes": True}, True, {}),
        ({"couples": True}, True, {}),
    ],
)
def test_lstm_of_a_sequence(tmp_path, form, normalises, fields):
    model = Model()
    x = model.input(random(4, 2, 3) if fields.get("timeMajor") else random(2, 4, 3))
    gains = [random(5, seed=i) if normalises and (i or not form.get("couples")) else None for i in range(4)]
    states = state(model, 2, form.get("outputs", 5)), state(model, 2, 5)
    using = options("UnidirectionalSequenceLSTM", fusedActivationFunction=TANH, **fields)
    model.output(model.op("UNIDIRECTIONAL_SEQUENCE_LSTM", x, *lstm_weights(0, **form), *states, *gains, using=using))
    check(model, tmp_path, FRAMES)


def test_lstm_of_one_step(tmp_path):
    model = Model()
    operands = model.input(random(2, 3)), *lstm_weights(0), state(model, 2, 5), state(model, 2, 5), *[None] * 4
    check(
        model.output(model.op("LSTM", *operands, using=options("LSTM", fusedActivationFunction=TANH))), tmp_path, FRAMES
    )


def test_bidirectional_lstm(tmp_path):
    model = Model()
    states = [state(model, 2, 5) for _ in range(4)]
    operands = model.input(random(4, 2, 3)), *lstm_weights(0), *lstm_weights(9), *states, *[None] * 9
    using = options("BidirectionalSequenceLSTM", fusedActivationFunction=TANH)
    model.output(model.op("BIDIRECTIONAL_SEQUENCE_LSTM", *operands, using=using, gives=[np.float32] * 2))
    check(model, tmp_path, FRAMES)


def rnn_operands(model, seed):
    return random(5, 3, seed=seed), random(5, 5, seed=seed) / 2, random(5, seed=seed), state(model, 2, 5)


def test_rnns(tmp_path):
    model = Model()
    step, sequence = model.input(random(2, 3)), model.input(random(2, 4, 3))
    model.output(model.op("RNN", step, *rnn_operands(model, 0), using=options("RNN", fusedActivationFunction=RELU)))
    using = options("SequenceRNN", fusedActivationFunction=TANH)
    model.output(model.op("UNIDIRECTIONAL_SEQUENCE_RNN", sequence, *rnn_operands(model, 1), using=using))
    using = options("BidirectionalSequenceRNN", fusedActivationFunction=TANH, mergeOutputs=True)
    both = *rnn_operands(model, 2), *rnn_operands(model, 3), None, None, None
    check(model.output(model.op("BIDIRECTIONAL_SEQUENCE_RNN", sequence, *both, using=using)), tmp_path, FRAMES)


def test_a_variable_lasts_from_frame_to_frame(tmp_path):
    model = Model()

    def handle():
        return model.op("VAR_HANDLE", using=options("VarHandle", sharedName="sum"), gives="resource")

    main, model.graph = model.graph, model.add_graph()
    model.op("ASSIGN_VARIABLE", handle(), random(2, 3), gives=[])
    model.graph = main
    model.op("CALL_ONCE", using=options("CallOnce", initSubgraphIndex=1), gives=[])
    variable = handle()
    before = model.op("READ_VARIABLE", variable, shape=[2, 3])
    model.op("ASSIGN_VARIABLE", variable, model.op("ADD", before, model.input(random(2, 3, seed=1))), gives=[])
    check(model.output([before, model.op("READ_VARIABLE", variable, shape=[2, 3])]), tmp_path, FRAMES)


@pytest.mark.parametrize("lengths", [(1, 128), (4, 8), (8, 4)])
def test_spectrum(tmp_path, lengths):
    model = Model()
    spectrum = model.op("RFFT2D", model.input(random(2, 5, 7)), ints(*lengths), gives=np.complex64)
    flat = model.op("RESHAPE", spectrum, ints(2, -1), gives=np.complex64)
    turned = model.op("MUL", flat, np.complex64([0.5 - 2j]), gives=np.complex64)
    check(model.output([model.op(name, turned) for name in ("REAL", "IMAG", "COMPLEX_ABS")]), tmp_path)


@pytest.mark.parametrize(
    ("update", "starts"), [((2, 1, 4), (0, 3, 0)), ((1, 3, 2), (1, 9, -4)), ((2, 5, 4), (1, 1, 1))]
)
def test_updating_a_slice(tmp_path, update, starts):
    model = Model()
    operands = [model.input(array) for array in (random(2, 5, 4), random(*update, seed=1), ints(*starts))]
    check(model.output(model.op("DYNAMIC_UPDATE_SLICE", *operands)), tmp_path)


def test_a_dilated_sequence(tmp_path):
    model = Model()
    spread = model.op("SPACE_TO_BATCH_ND", model.input(random(2, 7, 3)), ints(3), ints([3, 2]))
    check(model.output([spread, model.op("BATCH_TO_SPACE_ND", spread, ints(3), ints([1, 4]))]), tmp_path)


@pytest.mark.parametrize("padding", [SAME, VALID])
def test_convolutions_of_volumes(tmp_path, padding):
    model = Model()
    using = filled("Conv3DOptions", padding=padding, strideD=2, strideH=1, strideW=2)
    y = model.op("CONV_3D", model.input(random(1, 7, 5, 6, 3)), random(3, 2, 2, 3, 4), random(4), using=using)
    back = model.op("CONV_3D_TRANSPOSE", ints(1, 7, 5, 6, 3), random(3, 2, 2, 3, 4), y, random(3), using=using)
    check(model.output([y, back]), tmp_path)


def test_random_numbers_differ_from_frame_to_frame(tmp_path):
    model = Model()
    noise = model.op("RANDOM_STANDARD_NORMAL", ints(100, 100), using=options("Random", seed=1, seed2=2))
    model.output(model.op("ADD", noise, model.input(np.zeros(1, np.float32)))).run_litert()
    first, again, second = (model.run_texelnet(tmp_path, "--frames", frames)[0] for frames in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (second.mean(), second.std()) == pytest.approx((0, 1), abs=0.04)
    assert abs(np.corrcoef(first.flat, second.flat)[0, 1]) < 0.04


def test_uniform_numbers_and_classes_have_their_distributions(tmp_path):
    model, using = Model(), options("Random", seed=1, seed2=2)
    chances = np.float32([[0.1, 0.6, 0.3]])
    classes = model.op(
        "MULTINOMIAL", model.input(np.log(chances)), np.array(4000, np.int32), using=using, gives=np.int64
    )
    model.output([classes, model.op("RANDOM_UNIFORM", ints(4000), using=using)]).run_litert()
    drawn, fractions = model.run_texelnet(tmp_path)
    np.testing.assert_allclose(np.bincount(drawn[0].astype(int)) / 4000, chances[0], atol=0.03)
    np.testing.assert_allclose(np.quantile(fractions, [0, 0.25, 0.5, 1]), [0, 0.25, 0.5, 1], atol=0.03)
