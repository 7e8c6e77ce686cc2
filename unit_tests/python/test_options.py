"""Each option of Engine, and what an engine says about itself."""

import inspect
import json
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from small_networks import ROOT, doubling, network_of, random

import texelnet as tn

LOUD = np.full(4, 1000)


def squaring():
    return network_of(lambda x: x.then(tn.Mul().named("loud"), [x]), (None,))


def convolution():
    return network_of(lambda x: x.then(tn.Conv(random(8, 8, 3, 3)).named("conv")), (1, 8, 9, 9))


def summing():
    network = tn.Network()
    network.output("total", network.input("x", (2,)) + network.input("before", (2,)))
    return network


def test_every_option_of_cpp_has_an_argument():
    setters = set(re.findall(r"Options& (\w+)\(", (ROOT / "engine/include/texelnet/options.hpp").read_text()))
    arguments = inspect.signature(tn.Engine).parameters
    assert len(setters) > 10
    assert [name for name in setters - {"set"} if name not in arguments and name + "s" not in arguments] == []


@pytest.mark.parametrize(("option", "value"), [("precision", "fp16"), ("arithmetic", "fp16"), ("limits", "es30-min")])
def test_choices_reach_the_report(option, value):
    assert tn.Engine(convolution()).report()[option] != value
    assert tn.Engine(convolution(), **{option: value}).report()[option] == value
    with pytest.raises(tn.Error, match=f'{option} takes .*"{value}".*, not "best"'):
        tn.Engine(convolution(), **{option: "best"})


def test_automatic_precision_serves_every_size_and_can_be_stored(tmp_path):
    engine = tn.Engine(squaring(), precision="auto", samples=[LOUD])
    assert engine.run(LOUD[:2])["y"].tolist() == [1e6, 1e6]
    assert engine.precision_choice()["tensors"] == ["loud"]

    file = tmp_path / "choice.json"
    file.write_text(json.dumps(engine.precision_choice()), encoding="utf-8-sig")
    for choice in (engine.precision_choice(), file):
        assert tn.Engine(squaring(), precision_choice=choice).run(LOUD)["y"][0] == 1e6


def test_automatic_precision_needs_samples_and_a_choice_needs_json(tmp_path):
    with pytest.raises(tn.Error, match="samples="):
        tn.Engine(squaring(), precision="auto")
    with pytest.raises(TypeError, match=r"give \[inputs\]"):
        tn.Engine(squaring(), precision="auto", samples={"x": LOUD})
    (tmp_path / "choice.json").write_text("loud")
    with pytest.raises(tn.Error, match=r"choice\.json: this is not JSON"):
        tn.Engine(squaring(), precision_choice=tmp_path / "choice.json")


def test_verify_names_the_layer_that_overflows():
    engine = tn.Engine(squaring(), precision="fp16")
    assert engine.verify(LOUD / 100) is None
    assert "loud" in engine.verify(LOUD)


def test_the_profile_has_each_pass():
    profile = tn.Engine(convolution()).profile(random(1, 8, 9, 9))
    assert [(one["name"], type(one["ms"])) for one in profile["passes"]] == [("conv", float)]


def test_shapes_build_an_open_network_at_once():
    assert tn.Engine(doubling((None,)), shapes={"x": [5]}).outputs[0].shape == (5,)
    with pytest.raises(tn.Error, match='no input "z"'):
        tn.Engine(doubling((None,)), shapes={"z": [5]})


def test_state_carries_over_and_resets():
    engine = tn.Engine(summing(), state={"total": "before"}, initial_state={"before": [10, 20]})
    assert [declared.name for declared in engine.inputs] == ["x"]
    assert engine.run(np.ones(2), {"total": None}) == {}
    assert engine.run(np.ones(2))["total"].tolist() == [12, 22]
    engine.reset_state()
    assert engine.run(np.ones(2))["total"].tolist() == [11, 21]


def test_a_state_survives_a_change_of_size():
    network = tn.Network()
    network.output("total", network.input("x", (None,)).then(tn.Layer("ReduceSum")) + network.input("before", (1,)))
    engine = tn.Engine(network, state={"total": "before"})
    assert [engine.run(np.ones(size))["total"] for size in (4, 4, 3, 4, 1000, 1)] == [4, 8, 11, 15, 1015, 1016]


def test_a_state_grows_and_can_be_read_set_and_cut():
    network = tn.Network()
    past = network.input("past", (None,))
    network.output("present", past.then(tn.Concat(0), [network.input("x", (None,))]))
    engine = tn.Engine(network, state={"present": "past"})
    assert engine.read_state("past").shape == (0,)
    engine.run(np.array([1, 2, 3]), {"present": None})
    assert engine.run(np.array([4]))["present"].tolist() == [1, 2, 3, 4]
    engine.truncate_state(2)
    assert engine.run(np.array([5]))["present"].tolist() == [1, 2, 5]
    engine.write_state("past", [7, 8])
    engine.run(np.array([9]), {"present": None})
    assert engine.read_state("past").tolist() == [7, 8, 9]
    with pytest.raises(tn.Error, match='"x"'):
        engine.read_state("x")
    engine.reset_state()
    assert engine.run(np.array([6]))["present"].tolist() == [6]


def test_a_misspelt_hint_is_refused():
    with pytest.raises(tn.Error, match=r"conv\.blok"):
        tn.Engine(convolution(), hints={"conv.blok": "2x2"})


def test_hints_change_the_plan():
    variants = {
        tn.Engine(convolution(), hints={"conv.block": block}).report()["passes"][0]["variant"]
        for block in ("1x1", "2x2")
    }
    assert len(variants) == 2


def test_tuning_fills_the_cache(tmp_path):
    tn.Engine(convolution(), tune=True, cache=tmp_path / "cache")
    assert any((tmp_path / "cache").iterdir())


def test_backends_and_threads():
    assert "reference" in tn.available_backends()
    engine = tn.Engine(convolution(), backends=["reference", "gl"], threads=1)
    assert [partition["backend"] for partition in engine.report()["partitions"]] == ["reference"]
    with pytest.raises(tn.Error, match="absent"):
        tn.load_plugin("absent.so")


def test_run_waits_for_a_build_that_the_constructor_did_not():
    engine = tn.Engine(doubling(), wait_for_build=False)
    assert_array_equal(engine.run(np.ones((2, 3)))["y"], np.full((2, 3), 2))
    assert engine.ready()


def test_an_error_in_the_progress_function_ends_the_build():
    with pytest.raises(ZeroDivisionError):
        tn.Engine(convolution(), progress=lambda done: done / 0)


def test_one_engines_output_is_anothers_input():
    context = tn.Context.headless()
    assert context.report()["limits"]["max_texture_size"] >= 2048
    first, second = (tn.Engine(doubling((None,)), context=context) for _ in range(2))
    first.run(np.arange(3), {"y": None})
    assert second.run(first.output("y"))["y"].tolist() == [0, 4, 8]
    with pytest.raises(tn.Error, match="ontext"):
        tn.Engine(doubling((None,))).run(first.output("y"))
