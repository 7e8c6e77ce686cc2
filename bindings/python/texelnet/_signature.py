"""What a frame takes and gives: Python's dicts, lists and pictures, put in the order that a native engine wants."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, OpenShape, TensorInfo, as_array, as_shape, shape_text
from ._errors import Error, listed, position_of
from ._frames import Source, Target, Texture, Yuv420
from ._names import Aliases, Outputs
from ._network import Network
from ._pictures import has_alpha


class Output:
    """An output of an engine's latest frame, where it lies on the GPU. Engine.output() gives one."""

    def __init__(self, name: str, engine: Callable[[], _native.Engine]) -> None:
        self._name = name
        self._engine = engine


Input: TypeAlias = ArrayLike | Source | Output
Inputs: TypeAlias = Mapping[str, Input] | Sequence[Input] | Input
Targets: TypeAlias = Mapping[str, Target | None] | Target
NativeSource: TypeAlias = _native.Source | tuple[_native.Engine, str]


class Frame(NamedTuple):
    sources: list[NativeSource]
    targets: list[_native.Target]


class Signature:
    """The inputs and outputs of an engine's frames. `state` maps an output to the input that it feeds."""

    def __init__(self, network: Network, state: Mapping[str, str], shapes: Mapping[str, Sequence[int | None]]) -> None:
        self._input_aliases = Aliases([declared.name for declared in network.inputs], network.input_aliases)
        self.output_aliases = Aliases(network.output_names, network.output_aliases)
        shapes = self._input_aliases.by_own_names(shapes)
        state = {self.output_aliases.own_name(out): self._input_aliases.own_name(to) for out, to in state.items()}
        for name in shapes:
            position_of(name, [declared.name for declared in network.inputs], "input")
        self.inputs = [declared for declared in network.inputs if declared.name not in state.values()]
        self.output_names = network.output_names
        self._shapes = [_narrowed(one, shapes.get(one.name, one.shape)) for one in self.inputs]
        self._state_outputs = set(state)

    def in_order(self, inputs: Inputs) -> list[Input]:
        names = [declared.name for declared in self.inputs]
        if isinstance(inputs, Mapping):
            inputs = self._input_aliases.by_own_names(inputs)
            for name in inputs:
                position_of(name, names, "input")
            if missing := [name for name in names if name not in inputs]:
                raise Error(f"an input is missing: {listed(missing)}")
            return [inputs[name] for name in names]
        is_list = isinstance(inputs, list | tuple) and not isinstance(inputs, Texture | Yuv420)
        given: Any = inputs if is_list else [inputs]
        if len(given) != len(names):
            raise Error(f"the network takes {listed(names) or 'no input'}, but was given {len(given)}")
        return list(given)

    def arrays(self, inputs: Inputs) -> list[Array]:
        return [_array_for(*pair) for pair in zip(self.inputs, self.in_order(inputs), strict=True)]

    def frame(self, inputs: Inputs, targets: Targets | None) -> Frame:
        given = zip(self.inputs, self._shapes, self.in_order(inputs), strict=True)
        chosen = self._chosen_targets(targets)
        return Frame([_source_for(*one) for one in given], [_native_target(name, chosen) for name in self.output_names])

    def by_name(self, outputs: Sequence[Array | None]) -> dict[str, Array]:
        arrays = {name: array for name, array in zip(self.output_names, outputs, strict=True) if array is not None}
        return Outputs(arrays, self.output_aliases) if self.output_aliases else arrays

    def _chosen_targets(self, targets: Targets | None) -> dict[str, Target | None]:
        """The targets of the outputs that do not come back as arrays."""
        if targets is None:
            return {}
        if not isinstance(targets, Mapping):
            shown = [name for name in self.output_names if name not in self._state_outputs] or self.output_names
            if len(shown) != 1:
                raise Error(f"the network gives {listed(shown)}: say in a dict which of them the target is for")
            targets = {shown[0]: targets}
        targets = self.output_aliases.by_own_names(targets)
        for name, target in targets.items():
            position_of(name, self.output_names, "output")
            if not isinstance(target, Target | None):
                raise TypeError(f'the output "{name}" can go to a Target or to None, but not to {target!r}')
        return dict.fromkeys(self._state_outputs) | dict(targets)


def _may_take_any_rank(declared: TensorInfo) -> bool:
    """An input that leaves its number of axes open is listed with one open size. The engine can tell them apart."""
    return declared.shape == (None,)


def _narrowed(declared: TensorInfo, given: Sequence[int | None]) -> OpenShape:
    """The input's shape with the sizes that are given. None leaves a size as the network has it."""
    shape = as_shape(given, declared.name)
    if _may_take_any_rank(declared):
        return shape
    pairs = list(zip(declared.shape, shape, strict=False))
    if len(shape) != len(declared.shape) or any(None not in pair and pair[0] != pair[1] for pair in pairs):
        raise Error(f'the input "{declared.name}" takes {shape_text(declared.shape)}, not {shape_text(shape)}')
    return tuple(own if size is None else size for own, size in pairs)


def _array_for(declared: TensorInfo, given: Input) -> Array:
    subject = f'the input "{declared.name}"'
    if isinstance(given, Source | Output):
        raise Error(f"{subject} must be an array here: only run() and submit() take pictures and other outputs")
    if isinstance(given, Texture | Yuv420):
        raise Error(f"{subject} is a picture: give texelnet.Source(picture)")
    array = as_array(given, subject)
    sizes = zip(declared.shape, array.shape, strict=False)
    if array.ndim == len(declared.shape) and all(wanted in (None, size) for wanted, size in sizes):
        return array
    if _may_take_any_rank(declared):
        return array
    message = f"{subject} takes {shape_text(declared.shape)}, not {shape_text(array.shape)}"
    if array.ndim == len(declared.shape) - 1 and declared.shape[0] in (1, None):
        message += ". It may lack the axis of the batch"
    if len(declared.shape) == 4 and array.shape[2:] in ((3,), (4,)):
        message += ". If that is a picture, give texelnet.Source(picture)"
    raise Error(message)


def _source_for(declared: TensorInfo, shape: OpenShape, given: Input) -> NativeSource:
    if isinstance(given, Source):
        return given._native_with_alpha if has_alpha(shape) else given._native
    if isinstance(given, Output):
        return given._engine(), given._name
    source = _native.Source()
    source.tensor(_array_for(declared, given))
    return source


def _native_target(name: str, chosen: Mapping[str, Target | None]) -> _native.Target:
    if target := chosen.get(name):
        return target._native
    native = _native.Target()
    if name in chosen:
        native.discard()
    return native
