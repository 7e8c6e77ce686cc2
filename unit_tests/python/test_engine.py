"""Loading models, and running arrays through them."""

import gc
import pickle

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper
from small_networks import doubling, network_of, onnx_model, random, sum_and_difference
from tflite_models import Model, with_signatures

import texelnet as tn

NUMBERS = np.arange(6).reshape(2, 3)


@pytest.fixture(scope="module")
def doubler():
    return tn.Engine(doubling())


@pytest.mark.parametrize("form", [str, lambda path: path, lambda path: path.read_bytes(), tn.load_model])
def test_a_model_comes_from_a_path_from_bytes_or_as_a_network(form, tmp_path):
    path = tmp_path / "modèle 模型.onnx"
    path.write_bytes(sum_and_difference())
    outputs = tn.Engine(form(path)).run({"b": [[1]], "a": [[5]]})
    assert {name: array.tolist() for name, array in outputs.items()} == {"sum": [[6]], "difference": [[4]]}


def test_a_tflite_model_gives_what_litert_gives(tmp_path):
    model = Model()
    model.output(model.op("LOGISTIC", model.input(random(1, 4, 4, 3), name="image"), name="mask"))
    expected = model.run_litert()
    outputs = tn.Engine(model.save(tmp_path), precision="fp16").run({"image": model.samples[0]})
    assert_allclose(outputs["mask"], expected[0], atol=1e-3)
    assert tn.tflite_metadata(model.to_bytes())["version"] == 1


def test_a_signature_is_chosen_by_name_and_its_ports_answer_to_both_names():
    model = with_signatures(negate="NEG", square="SQUARE").to_bytes()
    with pytest.raises(tn.Error, match='"negate", "square"'):
        tn.Engine(model)
    engine = tn.Engine(model, signature="square", shapes={"x": (1, 2)})
    for name in ("x", "square_x:0"):
        outputs = engine.run({name: [[3, -2]]})
        assert list(outputs) == ["square_y:0"]
        assert outputs["y"].tolist() == outputs.get("y").tolist() == [[9, 4]]
    assert engine.run([[[3, -2]]], {"y": None}) == {}
    with pytest.raises(tn.Error, match="only one of them"):
        engine.run({"x": [[1, 1]], "square_x:0": [[2, 2]]})
    stateful = tn.Engine(model, signature="square", state={"y": "x"}, initial_state={"x": [[2, 3]]})
    assert [stateful.run({})["y"].tolist() for _ in range(2)] == [[[4, 9]], [[16, 81]]]
    assert tn.tflite_metadata(model, signature="negate")["inputs"] == [{}]


def test_inputs_come_as_a_list_too():
    assert tn.Engine(sum_and_difference()).run([NUMBERS, 2 * NUMBERS])["difference"].tolist() == (-NUMBERS).tolist()


def test_it_describes_itself():
    engine = tn.Engine(doubling((None, 3), np.int32))
    assert engine.inputs == [tn.TensorInfo("x", (None, 3), np.dtype(np.int32))]
    assert engine.output_names == ["y"]
    assert engine.report()["is_partial"]
    engine.run(NUMBERS)
    assert not engine.report()["is_partial"]
    assert engine.outputs == [tn.TensorInfo("y", (2, 3), np.dtype(np.int32))]


@pytest.mark.parametrize("dtype", [*"bBhHiIlLqQefdgFDO", ">f4", ">i2", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
def test_any_type_goes_in(doubler, dtype):
    output = doubler.run(NUMBERS.astype(dtype))["y"]
    assert output.dtype == np.float32
    assert_array_equal(output, 2 * NUMBERS)


@pytest.mark.parametrize(
    "array",
    [
        NUMBERS > 2,
        np.asfortranarray(NUMBERS),
        NUMBERS[::-1, ::-1],
        np.arange(24.0).reshape(4, 6)[::2, 1::2],
        np.broadcast_to(np.float32(3), (2, 3)),
        np.frombuffer(b"\0" + NUMBERS.astype(np.float32).tobytes(), np.float32, offset=1).reshape(2, 3),
    ],
)
def test_any_strides_go_in(doubler, array):
    assert_array_equal(doubler.run(array)["y"], 2 * array)


@pytest.mark.parametrize("dtype", "?bBhHiIqQefd")
def test_an_output_has_the_networks_type(dtype):
    output = tn.Engine(network_of(lambda x: x.then(tn.Cast(dtype)), (2, 3))).run(NUMBERS)["y"]
    assert output.dtype == dtype
    assert_array_equal(output, NUMBERS.astype(dtype))


def test_scalars_and_empty_arrays_keep_their_shape():
    assert tn.Engine(doubling(())).run(1.5)["y"].tolist() == 3
    assert tn.Engine(doubling((None, 3))).run(np.zeros((0, 3)))["y"].shape == (0, 3)


def test_an_output_is_not_copied_yet_is_the_callers_own():
    engine = tn.Engine(doubling())
    first = engine.run(NUMBERS)["y"]
    assert not first.flags.owndata
    first += 1
    engine.run(5 * NUMBERS)
    del engine
    gc.collect()
    assert_array_equal(first, 2 * NUMBERS + 1)


def test_changing_a_constant_output_leaves_the_next_frames_alone():
    network = doubling()
    network.output("fixed", network.constant([1.0, 2.0]))
    engine = tn.Engine(network)
    engine.run(NUMBERS)["fixed"][:] = 0
    assert engine.run(NUMBERS)["fixed"].tolist() == [1, 2]


def builds_for(engine, sizes):
    """Whether each of these sizes took a build."""
    counts = [engine.report()["builds"]]
    for size in sizes:
        assert_array_equal(engine.run(np.ones(size))["y"], np.full(size, 2))
        counts.append(engine.report()["builds"])
    return (np.diff(counts) > 0).tolist()


def test_one_plan_serves_many_sizes():
    assert builds_for(tn.Engine(doubling((None,))), (40, 20, 33, 2, 100)) == [True, False, False, False, False]


def test_reserved_sizes_never_build():
    engine = tn.Engine(doubling((None,)), reserve={"x": [5000]})
    assert builds_for(engine, (3, 1, 5000, 5001)) == [False, False, False, True]


def test_the_plans_that_were_used_last_are_kept():
    engine = tn.Engine(doubling((None,)), resizable=False, sizes_kept=2)
    assert builds_for(engine, (1, 2, 1, 3, 1, 2)) == [True, True, False, True, False, True]


def test_a_network_may_grow_after_an_engine_is_made_of_it():
    network = doubling((None,))
    engine = tn.Engine(network)
    network.output("later", network.input("more", (1,)))
    assert list(engine.run(np.ones(2))) == ["y"]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"z": NUMBERS}, 'no input "z": choose among "x"'),
        ({}, 'missing: "x"'),
        ([NUMBERS, NUMBERS], 'takes "x", but was given 2'),
        (NUMBERS.T, '"x" takes 2x3, not 3x2'),
        (NUMBERS * 1j, '"x" must hold real numbers'),
        ("photo.jpg", '"x" must hold real numbers'),
        (None, '"x" must hold real numbers'),
        ({"x": [[1], [2, 3]]}, '"x" is not an array'),
        (tn.Texture(1, 2, 3), "give texelnet.Source"),
    ],
)
def test_bad_inputs_are_named(doubler, inputs, cause):
    with pytest.raises(tn.Error, match=cause):
        doubler.run(inputs)
    assert_array_equal(doubler.run(NUMBERS)["y"], 2 * NUMBERS)


@pytest.mark.parametrize(
    ("model", "code", "cause"),
    [
        ("absent.onnx", "io", "absent.onnx"),
        ("absent\udcff.onnx", "io", "absent"),
        (b"no model at all", "invalid_file", "ONNX"),
        (onnx_model([helper.make_node("Det", ["x"], ["y"])], ["x"], ["y"]), "unsupported", "Det"),
    ],
)
def test_bad_models_are_named(model, code, cause):
    with pytest.raises(tn.Error, match=cause) as caught:
        tn.Engine(model)
    assert caught.value.code == code
    assert pickle.loads(pickle.dumps(caught.value)).code == code


def test_the_default_precision_is_exact():
    assert tn.Engine(doubling((1,))).run(np.float32([90_001]))["y"] == 180_002


def test_a_nan_that_the_gpu_would_lose_is_refused():
    network = tn.Network()
    network.output("y", network.input("x", (1,)).then(tn.Relu()))
    with pytest.raises(tn.Error, match=r'input "x".*NaN'):
        tn.Engine(network).run(np.float32([np.nan]))


@pytest.mark.parametrize(
    ("dtype", "given"),
    [(np.uint8, [0.5]), (np.int8, np.uint8([200])), (np.uint8, [-1]), (np.int32, [2**40]), (np.float32, [1e300])],
)
def test_an_array_that_does_not_fit_its_input_is_refused(dtype, given):
    engine = tn.Engine(doubling((1,), dtype))
    for call in (engine.run, engine.submit):
        with pytest.raises(tn.Error, match='input "x"'):
            call({"x": given})
    assert engine.poll() is None
    assert engine.run({"x": [3.0]})["y"] == 6


@pytest.mark.parametrize("backend", ["gl", "reference"])
def test_a_frame_that_fails_leaves_the_others_in_order(backend):
    network = tn.Network()
    table = network.constant(np.float32([10, 20, 30]))
    network.output("y", table.then(tn.Layer("Gather"), [network.input("x", (1,), np.int32)]))
    engine = tn.Engine(network, backends=backend, frames_in_flight=3)
    outcomes = []

    def note(call, *arguments):
        try:
            outcomes.append(call(*arguments))
        except tn.Error as error:
            outcomes.append(error)

    for index in (0, 7, 1):
        note(engine.submit, np.int32([index]))
    assert engine.run(np.int32([2]), {})["y"] == 30
    for _ in range(outcomes.count(True)):
        note(engine.wait)
    assert [one["y"] for one in outcomes if isinstance(one, dict)] == [10, 20]
    assert ["Gather" in str(one) for one in outcomes if isinstance(one, tn.Error)] == [True]
    assert engine.poll() is None


def test_a_closed_engine_says_so():
    with tn.Engine(doubling()) as engine:
        engine.run(NUMBERS)
    with pytest.raises(tn.Error, match="closed"):
        engine.run(NUMBERS)


def test_frames_come_back_in_order_across_sizes():
    engine = tn.Engine(doubling((None,)), frames_in_flight=2)
    assert engine.poll() is None
    assert [engine.submit(np.ones(size)) for size in (1, 2, 2)] == [True, True, False]
    assert engine.wait()["y"].tolist() == [2]
    while (outputs := engine.poll()) is None:
        pass
    assert outputs["y"].tolist() == [2, 2]
    with pytest.raises(tn.Error, match="no frame"):
        engine.wait()


def test_a_run_leaves_the_submitted_frames_to_be_polled():
    engine = tn.Engine(doubling((1,)), frames_in_flight=2)
    assert [engine.submit(np.full(1, number)) for number in (1, 2)] == [True, True]
    assert engine.run(np.full(1, 3), {})["y"] == 6
    assert not engine.submit(np.full(1, 4))
    assert [engine.wait()["y"], engine.poll()["y"], engine.poll()] == [2, 4, None]


@pytest.mark.parametrize("shape", [(None, None), (None, 3), (2, None), (-1, np.int64(3))])
def test_none_in_shapes_leaves_a_size_as_the_network_has_it(shape):
    assert_array_equal(tn.Engine(doubling((None, 3)), shapes={"x": shape}).run(NUMBERS)["y"], 2 * NUMBERS)


def test_bad_shapes_are_named():
    with pytest.raises(tn.Error, match=r'"x" takes \?x3, not \?$'):
        tn.Engine(doubling((None, 3)), shapes={"x": (None,)})
    with pytest.raises(tn.Error, match=r'"x" takes \?x3, not \?x4'):
        tn.Engine(doubling((None, 3)), shapes={"x": (None, 4)})
    for shape in (("batch", 3), (2.0, 3), 6, None):
        with pytest.raises(TypeError, match='the shape of "x" must list whole numbers'):
            tn.Engine(doubling((None, 3)), shapes={"x": shape})
        with pytest.raises(TypeError, match='the shape of "x" must list whole numbers'):
            doubling(shape)


def test_inputs_can_become_constants():
    weights = random(2, 3)
    engine = tn.Engine(tn.load_model(sum_and_difference(), constants={"b": weights}), precision="fp32")
    assert_allclose(engine.run(NUMBERS)["sum"], NUMBERS + weights, rtol=1e-6)
