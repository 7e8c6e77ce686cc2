"""Language models with a cache, against ONNX Runtime."""

import numpy as np
import onnxruntime
import pytest
import small_decoders
from small_decoders import BLOCKS, CONTEXT, HEAD, KEY_HEADS, WORDS

import texelnet

PLANS = {
    "own": {},
    "Mali": {"hints": {"device.renderer": "Mali-G57", "debug.poison": 1}},
    "Adreno": {"hints": {"device.renderer": "Adreno (TM) 630", "debug.poison": 1}},
    "weakest": {"limits": "es30-min"},
}


@pytest.fixture(scope="module", params=["spelled_out", "four_bit"])
def model(request):
    return getattr(small_decoders, request.param)()


def steps(model, lengths, batch=1):
    """For each of these numbers of new tokens: the inputs but for the cache, and what ONNX Runtime then gives."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    names = [one.name for one in session.get_inputs()]
    pasts = {name: np.zeros((batch, KEY_HEADS, 0, HEAD), np.float32) for name in names if name.startswith("past")}
    random, known = np.random.default_rng(1), 0
    for length in lengths:
        inputs = {
            "input_ids": random.integers(0, WORDS, (batch, length)),
            "attention_mask": np.ones((batch, known + length), np.int64),
            "position_ids": np.tile(np.arange(known, known + length), (batch, 1)),
        }
        inputs = {name: array for name, array in inputs.items() if name in names}
        outputs = dict(zip((one.name for one in session.get_outputs()), session.run(None, inputs | pasts), strict=True))
        pasts = {name: outputs[name.replace("past_key_values", "present")] for name in pasts}
        known += length
        yield inputs, outputs


def assert_close(actual, expected, tolerance=1e-4):
    assert actual.shape == expected.shape
    assert np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("options", PLANS.values(), ids=PLANS)
def test_a_conversation_follows_onnx_runtime(model, options):
    engine = texelnet.Engine(texelnet.load_model(model).decoder(), **options)
    assert engine.output_names == ["logits"]
    for inputs, expected in steps(model, [9, 1, 1, 1, 13, 1, 1]):
        assert_close(engine.run(inputs)["logits"], expected["logits"][:, -1:])
    assert_close(engine.read_state("past_key_values.1.key"), expected["present.1.key"])


def test_blocks_with_many_products_of_one_input_keep_their_own_weights():
    model = small_decoders.spelled_out(experts=6)
    engine = texelnet.Engine(texelnet.load_model(model).decoder())
    for inputs, expected in steps(model, [9, 1]):
        assert_close(engine.run(inputs)["logits"], expected["logits"][:, -1:])


def test_fp16_and_verifying(model):
    engine = texelnet.Engine(texelnet.load_model(model).decoder(), precision="fp16")
    for inputs, expected in steps(model, [9, 1]):
        assert engine.verify(inputs) is None
        assert_close(engine.run(inputs)["logits"], expected["logits"][:, -1:], 3e-2)


def test_the_cache_grows_is_cut_back_and_is_reset(model):
    engine = texelnet.Engine(texelnet.load_model(model).decoder(top_tokens=3))
    frames = list(steps(model, [126, 1, 1, 1, 1]))
    for start, replayed in ((None, frames), (127, frames[2:]), (0, frames[:2])):
        if start is not None:
            engine.truncate_state(start) if start else engine.reset_state()
        for inputs, expected in replayed:
            outputs = engine.run(inputs)
            best = np.argsort(-expected["logits"][:, -1])[:, :3]
            np.testing.assert_array_equal(outputs["top_tokens"], best)
            assert_close(outputs["top_logits"], np.take_along_axis(expected["logits"][:, -1], best, 1))


def test_a_token_takes_few_passes_and_copies_no_cache(model):
    engine = texelnet.Engine(texelnet.load_model(model).decoder(top_tokens=1), **PLANS["Mali"])
    for inputs, expected in steps(model, [100, 1, 1]):
        assert engine.run(inputs)["top_tokens"] == expected["logits"][0, -1].argmax()
        logits = [one for one in engine.report()["passes"] if one["flops"] and WORDS in one["shape"]]
        assert all(one["flops"] < 1e5 for one in logits)
    passes = engine.report()["passes"]
    assert sum(one["op"] == "Attention" for one in passes) == 4 * BLOCKS
    assert [one["fragments"] for one in passes if one["shape"] == [1, KEY_HEADS, 102, HEAD]] == [HEAD] * 2 * BLOCKS
    assert len(passes) <= 13 * BLOCKS + 20


def test_a_batch(model):
    engine = texelnet.Engine(texelnet.load_model(model))
    pasts = {one.name: np.zeros((2, KEY_HEADS, 0, HEAD), np.float32) for one in engine.inputs if "past" in one.name}
    for inputs, expected in steps(model, [3, 1], batch=2):
        outputs = engine.run(inputs | pasts)
        assert_close(outputs["logits"], expected["logits"])
        pasts = {name: outputs[name.replace("past_key_values", "present")] for name in pasts}


def test_outputs_that_are_handed_back_stay_in_place(model):
    engine = texelnet.Engine(texelnet.load_model(model))
    pasts = {one.name: np.zeros((1, KEY_HEADS, 0, HEAD), np.float32) for one in engine.inputs if "past" in one.name}
    presents = {name: name.replace("past_key_values", "present") for name in pasts}
    for inputs, expected in steps(model, [9, 1, 1, 1]):
        assert_close(engine.run(inputs | pasts, dict.fromkeys(presents.values()))["logits"], expected["logits"])
        pasts = {name: engine.output(present) for name, present in presents.items()}
    appended = [one for one in engine.report()["passes"] if one["shape"] == [1, KEY_HEADS, 12, HEAD]]
    assert [one["fragments"] for one in appended] == [HEAD] * 2 * BLOCKS
    assert_close(engine.read_output("present.0.value"), expected["present.0.value"])


def test_a_full_context_is_an_error():
    engine = texelnet.Engine(texelnet.load_model(small_decoders.four_bit()).decoder(top_tokens=1))
    with pytest.raises(texelnet.Error, match=f"outside an axis of {CONTEXT}"):
        engine.run([np.ones((1, CONTEXT + 1), np.int64)] * 2)


def test_only_a_decoder_can_be_one():
    network = texelnet.Network()
    network.output("logits", network.input("x", [1, 2, 3]))
    with pytest.raises(texelnet.Error, match="no decoder with a cache"):
        network.decoder()
