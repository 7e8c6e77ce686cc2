"""Seeded random .tflite graphs. LiteRT's reference kernels say which draws are valid, and what they give."""

from dataclasses import dataclass

import numpy as np
from ai_edge_litert.interpreter import OpResolverType
from tflite_models import Model, Number, ints, steps


@dataclass(frozen=True)
class Kind:
    """An element type. Quantised ones have a scale."""

    dtype: type
    scale: float = 0
    zero_point: int = 0

    def fields(self):
        return {"quantization": steps(self.scale, self.zero_point)} if self.scale else {}

    def holding(self, reals):
        if self.scale:
            limits = np.iinfo(self.dtype)
            reals = np.clip(np.round(reals / self.scale) + self.zero_point, limits.min, limits.max)
        return np.asarray(reals > 0 if self.dtype is np.bool_ else reals).astype(self.dtype)


FLOAT, INT, LONG, BOOL = Kind(np.float32), Kind(np.int32), Kind(np.int64), Kind(np.bool_)
PLAIN_TYPES = {"f": np.float32, "i": np.int32, "l": np.int64, "?": np.bool_, "b": np.int8, "B": np.uint8, "h": np.int16}
QUANTISED_TYPES = {"q": np.int8, "Q": np.uint8, "w": np.int16}


@dataclass
class Operand:
    number: Number
    shape: tuple
    kind: Kind


@dataclass
class Result:
    operand: Operand
    about: str
    slack: float  # How far it may be from LiteRT's, in steps if it is quantised. 0 if it must be equal.


class Graph:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.model = Model()
        self.model.input(np.zeros(1, np.float32))  # Some operators read only constants.
        self.results = []
        self.expected = []

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def flag(self):
        return self.pick(False, True)

    def shape(self, least_rank=1, most_rank=4):
        return tuple(self.between(1, 6) for _ in range(self.between(least_rank, most_rank)))

    def axis(self, rank):
        return self.between(-rank, rank - 1)

    def kind(self, letters, reach=4.0):
        """One of the types that the letters of PLAIN_TYPES and QUANTISED_TYPES name. W is int32 with a scale."""
        letter = self.pick(*letters)
        if letter == "W":
            return self.requantised(Kind(np.int32, 1))
        if letter in PLAIN_TYPES:
            return Kind(PLAIN_TYPES[letter])
        return self.requantised(Kind(QUANTISED_TYPES[letter], 1), reach)

    def requantised(self, kind, reach=4.0):
        """The same type with other steps, which cover about this far from zero."""
        if not kind.scale:
            return kind
        if kind.dtype is np.int32:
            return Kind(np.int32, self.pick(0.004, 0.013))
        limits = np.iinfo(kind.dtype)
        scale = float(np.float32(self.rng.uniform(0.7, 1.4) * 2 * reach / (limits.max - limits.min)))
        middle = (limits.min + limits.max + 1) // 2
        return Kind(kind.dtype, scale, 0 if kind.dtype is np.int16 else middle + self.between(-30, 30))

    def values(self, kind, shape, low=-3.0, high=3.0):
        if not kind.scale and np.issubdtype(kind.dtype, np.integer):
            lowest = max(int(np.ceil(3 * low)), np.iinfo(kind.dtype).min)
            return self.rng.integers(lowest, int(3 * high) + 1, shape).astype(kind.dtype)
        return kind.holding(self.rng.uniform(low, high, shape))

    def constant(self, kind, shape, *limits):
        return Operand(self.model.constant(self.values(kind, shape, *limits), **kind.fields()), tuple(shape), kind)

    def given(self, kind, values):
        """An input. Some come through a transpose, since the importer holds a tensor in the order it was made in."""
        if not (2 <= values.ndim <= 4 and kind.dtype in (np.float32, np.int8, np.int32) and self.flag()):
            return Operand(self.model.input(values, **kind.fields()), values.shape, kind)
        order = self.rng.permutation(values.ndim)
        source = self.model.input(values.transpose(order).copy(), **kind.fields())
        back = self.model.op("TRANSPOSE", source, ints(*np.argsort(order)), gives=kind.dtype, **kind.fields())
        return Operand(back, values.shape, kind)

    def fresh(self, kind, shape, *limits):
        return self.given(kind, np.asarray(self.values(kind, shape, *limits)))

    def operand(self, kind, shape, *limits):
        return self.pick(self.fresh, self.fresh, self.constant)(kind, shape, *limits)

    def source(self, letters, least_rank=1, most_rank=4):
        """A new input, or an earlier result that both engines give exactly."""
        kind = self.kind(letters)
        earlier = [
            result.operand
            for result, value in zip(self.results, self.expected, strict=False)
            if result.slack == 0 and 0 < value.size < 2000 and least_rank <= value.ndim <= most_rank
            if (result.operand.kind.dtype, bool(result.operand.kind.scale)) == (kind.dtype, bool(kind.scale))
            if kind.scale or np.abs(value.astype(float)).max() < 10
        ]
        return self.pick(*earlier) if earlier and self.flag() else self.fresh(kind, self.shape(least_rank, most_rank))

    def add(self, name, *inputs, gives, using=None, slack=0):
        """Adds an operator, whose results all become outputs. `gives` is a Kind, or a list of them."""
        kinds = gives if isinstance(gives, list) else [gives]
        numbers = [each.number if isinstance(each, Operand) else each for each in inputs]
        made = self.model.op(name, *numbers, using=using, gives=[kind.dtype for kind in kinds])
        shown = [(each.shape, each.kind) if isinstance(each, Operand) else each for each in inputs]
        about = f"{name} of {shown} with {getattr(using, '__dict__', using)} to {kinds}"
        for number, kind in zip(made, kinds, strict=True):
            self.model.graph.tensors[number].quantization = kind.fields().get("quantization")
            self.model.output(number)
            is_exact = not kind.scale and kind.dtype is not np.float32
            self.results.append(Result(Operand(number, (), kind), about, 0 if is_exact else slack))

    def attempt(self, draw, name):
        """Adds what `draw` does, unless LiteRT refuses that."""
        graph = self.model.graph
        lists = [graph.tensors, graph.inputs, graph.outputs, graph.operators, self.model.samples, self.results]
        lists += [self.model.file.operatorCodes, self.model.file.buffers]
        lengths = [len(each) for each in lists]
        draw(self, name)
        try:
            self.expected = self.model.run_litert(OpResolverType.BUILTIN_REF)
        except (RuntimeError, ValueError):
            for each, length in zip(lists, lengths, strict=True):
                del each[length:]
            return False
        for result, value in zip(self.results, self.expected, strict=True):
            result.operand.shape = value.shape
        return True

    def differences(self, outputs):
        """A few reference kernels have faults of their own, so what LiteRT gives by default is right too."""
        usual = self.model.run_litert()
        for result, ours, reference, other in zip(self.results, outputs, self.expected, usual, strict=True):
            if (fault := difference(result, ours, reference)) and difference(result, ours, other):
                yield f"{result.about}: {fault}"


def difference(result, ours, theirs):
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return f"{ours.dtype}{ours.shape} for {theirs.dtype}{theirs.shape}"
    size = 1 if result.operand.kind.scale else np.abs(theirs.astype(float)).max(initial=1)
    is_same = (ours == theirs) | (np.abs(ours.astype(float) - theirs) <= result.slack * size)
    return None if is_same.all() else f"{ours[~is_same][:4]} for {theirs[~is_same][:4]}"
