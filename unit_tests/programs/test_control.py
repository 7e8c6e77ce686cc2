"""Branches and loops give what ONNX Runtime and LiteRT give, and stop a frame only where they must."""

import json

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from onnx_models import random, texelnet
from tflite_models import SAME, Model, assert_same, ints, options, window

X = random(3, 4)

BRANCH_BY_HOST = """
g (float[3, 4] x, int64 rate) => (float[] y) <int64 high = {16000}> {
  is_high = Equal(rate, high)
  y = If(is_high) <then_branch = a () => (float[] t) { t = Sin(x) },
                   else_branch = b () => (float[] e) { e = Concat<axis = 0>(x, x) }>
}"""

NESTED_BRANCHES_BY_GPU = """
g (float[3, 4] x) => (float[] y) <float zero = {0}, float five = {5}, float[4, 2] w = {2, 0, 0, 2, 0, 0, 0, 0}> {
  doubled = MatMul(x, w)
  sum = ReduceSum<keepdims = 0>(doubled)
  is_positive = Greater(sum, zero)
  chosen = If(is_positive) <
    then_branch = a () => (float[] t) {
      top = ReduceMax<keepdims = 0>(doubled)
      is_large = Greater(top, five)
      t = If(is_large) <then_branch = c () => (float[] u) { u = Tanh(doubled) },
                        else_branch = d () => (float[] v) { v = Transpose(doubled) }>
    },
    else_branch = b () => (float[] e) { e = Neg(x) }>
  y = Exp(chosen)
}"""

COUNTED_LOOP = """
g (float[3, 4] x, int64 turns) => (float[] y, float[] each) {
  y, each = Loop(turns, "", x) <body = b (int64 i, bool go, float[3, 4] a) => (bool on, float[3, 4] b, float[3, 4] c) {
    on = Identity(go)
    number = Cast<to = 1>(i)
    moved = Add(a, number)
    b = Sin(moved)
    c = Mul(b, x)
  }>
}"""

GROWING_UNTIL = """
g (float[3, 4] x, float limit) => (float[] y) <bool yes = {1}> {
  y = Loop("", yes, x) <body = b (int64 i, bool go, float[?, 4] a) => (bool on, float[?, 4] b) {
    row = ReduceMax<axes = [0]>(a)
    larger = Exp(row)
    rising = Log(larger)
    next = Add(rising, row)
    b = Concat<axis = 0>(a, next)
    top = ReduceMax<keepdims = 0>(b)
    on = Less(top, limit)
  }>
}"""

NESTED_LOOPS = """
g (float[3, 4] x) => (float[] y) <int64 four = {4}, int64 two = {2}> {
  y = Loop(four, "", x) <body = outer (int64 i, bool go, float[3, 4] a) => (bool on, float[3, 4] b) {
    on = Identity(go)
    b = Loop(i, "", a) <body = inner (int64 j, bool g2, float[3, 4] c) => (bool o2, float[3, 4] d) {
      o2 = Identity(g2)
      is_early = Less(j, two)
      d = If(is_early) <then_branch = p () => (float[3, 4] t) { t = Add(c, x) },
                        else_branch = q () => (float[3, 4] e) { e = Cos(c) }>
    }>
  }>
}"""

SCAN = """
g (float[3] first, float[3, 4] x, float[4, 3] z) => (float[] last, float[] forward, float[] backward) {
  last, forward, backward = Scan(first, x, z) <
    num_scan_inputs = 2, scan_input_axes = [-1, 0], scan_input_directions = [0, 1],
    scan_output_axes = [1, 0], scan_output_directions = [0, 1],
    body = b (float[3] h, float[3] p, float[3] q) => (float[3] next, float[3] u, float[3] v) {
      mixed = Mul(h, p)
      next = Add(mixed, q)
      u = Tanh(next)
      v = Neg(next)
    }>
}"""

BATCHED_SCAN = """
g (int64[2] lengths, float[2, 3] first, float[2, 4, 3] x) => (float[] last, float[] each) {
  last, each = Scan(lengths, first, x) <num_scan_inputs = 1, directions = [1],
    body = b (float[3] h, float[3] p) => (float[3] next, float[3] u) {
      mixed = Tanh(h)
      next = Add(mixed, p)
      u = Identity(next)
    }>
}"""

COMPUTED_LENGTH = """
g (float[3, 4] x) => (float[] y) <float zero = {0}, float one = {1}> {
  sizes = Gemm<transB = 1>(x, x)
  sum = ReduceSum<keepdims = 0>(sizes)
  end = Ceil(sum)
  steps = Range(zero, end, one)
  y = Sin(steps)
}"""

ENDLESS = """
g (float[1] x) => (float[] y) <bool yes = {1}> {
  y = Loop("", yes, x) <body = b (int64 i, bool go, float[1] a) => (bool on, float[1] b) {
    on = Identity(go)
    b = Neg(a)
  }>
}"""


def save(folder, text, inputs, opset=17):
    """The program's arguments for this graph and these inputs."""
    header = f'<ir_version: 8, opset_import: ["": {opset}]>'
    onnx.save(onnx.parser.parse_model(header + text), folder / "model.onnx")
    for number, array in enumerate(inputs):
        np.save(folder / f"input_{number}.npy", array)
    return [folder / "model.onnx", *(folder / f"input_{number}.npy" for number in range(len(inputs)))]


def report(arguments):
    return json.loads(texelnet("info", *arguments, "--json").stdout)


CASES = {
    "a branch that the host decides": (BRANCH_BY_HOST, [X, np.array(16000)], 0),
    "its other side": (BRANCH_BY_HOST, [X, np.array(8000)], 0),
    "an outer branch": (NESTED_BRANCHES_BY_GPU, [X - 1], 1),
    "an inner branch": (NESTED_BRANCHES_BY_GPU, [X + 1], 1),
    "its other inner side": (NESTED_BRANCHES_BY_GPU, [X + 3], 1),
    "a counted loop": (COUNTED_LOOP, [X, np.array(5)], 0),
    "a loop of no turns": (COUNTED_LOOP, [X, np.array(0)], 0),
    "a growing loop": (GROWING_UNTIL, [X, np.array(20, np.float32)], 1),
    "nested loops": (NESTED_LOOPS, [X], 0),
    "a scan": (SCAN, [random(3, seed=1), X, random(4, 3, seed=2)], 0),
    "a batched scan": (BATCHED_SCAN, [np.array([4, 2]), random(2, 3, seed=1), random(2, 4, 3)], 0),
    "a computed length": (COMPUTED_LENGTH, [X], 1),
}


@pytest.mark.parametrize("case", CASES)
def test_onnx_control_matches_onnx_runtime(tmp_path, case):
    text, inputs, stops = CASES[case]
    arguments = save(tmp_path, text, inputs, 8 if text is BATCHED_SCAN else 17)
    session = onnxruntime.InferenceSession(arguments[0])
    expected = session.run(None, {port.name: array for port, array in zip(session.get_inputs(), inputs, strict=True)})
    for flags in ([], ["--hint", "device.renderer=Mali-G57"], ["--backend", "reference"]):
        texelnet("run", *arguments, "-o", tmp_path, *flags)
        assert_same([np.load(tmp_path / f"output_{i}.npy") for i in range(len(expected))], expected)
    assert len(report(arguments)["stops"]) == stops


def test_more_turns_take_no_more_builds(tmp_path):
    few, many = (report(save(tmp_path, COUNTED_LOOP, [X, np.array(turns)]))["builds"] for turns in (4, 100))
    assert few == many


def test_info_names_each_stop(tmp_path):
    shown = texelnet("info", *save(tmp_path, GROWING_UNTIL, [X, np.array(20, np.float32)])).stdout
    assert "its condition is computed in each turn" in shown


def test_a_loop_that_never_ends_meets_the_limit(tmp_path):
    arguments = save(tmp_path, ENDLESS, [random(1)])
    assert "32768" in texelnet("run", *arguments, "-o", tmp_path, status=1).stderr


def test_a_choice_that_numbered_a_branchs_values_still_keeps_them_exact(tmp_path):
    text = """
    g (float[3, 4] x) => (float[] y) <bool yes = {1}, float up = {1000000}> {
      y = If(yes) <then_branch = a () => (float[] t) {
                     loud = Mul(x, up)
                     sum = ReduceSum<keepdims = 0>(loud)
                     t = Div(sum, up)
                   },
                   else_branch = b () => (float[] e) { e = Neg(x) }>
    }"""
    choice = tmp_path / "choice.json"
    choice.write_text(json.dumps({"version": 1, "tensors": ["(branch value 0)", "(branch value 1)"], "weights": []}))
    texelnet("run", *save(tmp_path, text, [X + 1]), "-o", tmp_path, "--precision-file", choice)
    np.testing.assert_allclose(np.load(tmp_path / "output_0.npy"), np.sum(X + 1), 2e-3)


def add_subgraph(model, inputs, results):
    """A graph whose inputs are like these arrays, and whose outputs `results` makes of them. Gives its number."""
    outer, model.graph = model.graph, model.add_graph()
    number = len(model.file.subgraphs) - 1
    model.graph.inputs = [model.tensor(array.dtype, array.shape) for array in inputs]
    model.output(results(*model.graph.inputs))
    model.graph = outer
    return number


PICTURE = random(1, 5, 6, 4)


def convolved(model, x):
    weights = random(4, 3, 3, 4, seed=1) / 4
    return model.op("CONV_2D", x, weights, random(4), using=window("Conv2D", SAME), shape=PICTURE.shape)


def total(model, x):
    return model.op("SUM", x, ints(0, 1, 2, 3), using=options("Reducer"))


@pytest.mark.parametrize("offset", [-1, 1])
def test_a_tflite_branch_matches_litert(tmp_path, offset):
    model = Model()
    x = model.input(PICTURE + offset)
    sides = options(
        "If",
        thenSubgraphIndex=add_subgraph(model, [PICTURE], lambda given: convolved(model, given)),
        elseSubgraphIndex=add_subgraph(model, [PICTURE], lambda given: model.op("SIN", given, shape=PICTURE.shape)),
    )
    model.output(model.op("IF", model.op("GREATER", total(model, x), 0.0, gives=bool), x, using=sides))
    expected = model.run_litert()
    assert_same(model.run_texelnet(tmp_path), expected)


@pytest.mark.parametrize("limit", [0, 3])
def test_a_tflite_loop_matches_litert(tmp_path, limit):
    model = Model()
    carried = [np.array(0, np.int32), PICTURE, np.array(limit, np.int32)]

    def turn(count, picture, end):
        return [model.op("ADD", count, 1, using=options("Add"), gives=np.int32), convolved(model, picture), end]

    parts = options(
        "While",
        condSubgraphIndex=add_subgraph(model, carried, lambda count, _, end: model.op("LESS", count, end, gives=bool)),
        bodySubgraphIndex=add_subgraph(model, carried, turn),
    )
    start = [0, convolved(model, model.input(PICTURE)), model.input(carried[2])]
    model.output(model.op("WHILE", *start, using=parts, gives=[np.int32, np.float32, np.int32])[:2])
    expected = model.run_litert()
    assert_same(model.run_texelnet(tmp_path), expected)
