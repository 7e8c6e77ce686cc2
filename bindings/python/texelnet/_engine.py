"""A network made ready to run."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _progress
from ._arrays import Array, TensorInfo, as_array, as_shape, described, native_shape
from ._context import Context
from ._errors import Error, position_of
from ._files import Content, FilePath, load_model, native_path, read_file
from ._frames import Source
from ._network import Network
from ._signature import Inputs, Output, Signature, Targets

Precision: TypeAlias = Literal["fp16", "fp32", "auto"]
Arithmetic: TypeAlias = Literal["fp16", "fp32"]
Limits: TypeAlias = Literal["device", "es30-min"]


class Engine:
    """A model, from a path, from bytes or as a Network, made ready to run. Any thread may call it.

    Each frame may have any sizes that the model leaves open. An option that is None has its default. docs/python.md
    explains each.
    """

    def __init__(
        self,
        model: FilePath | Content | Network,
        *,
        signature: str = "",
        context: Context | None = None,
        precision: Precision | None = None,
        samples: Sequence[Inputs] = (),
        precision_choice: Mapping[str, Any] | FilePath | None = None,
        arithmetic: Arithmetic | None = None,
        limits: Limits | None = None,
        shapes: Mapping[str, Sequence[int | None]] | None = None,
        reserve: Mapping[str, Sequence[int | None]] | None = None,
        resizable: bool | None = None,
        sizes_kept: int | None = None,
        state: Mapping[str, str] | None = None,
        initial_state: Mapping[str, ArrayLike] | None = None,
        tune: bool | None = None,
        cache: FilePath | None = None,
        progress: bool | Callable[[float], object] = True,
        hints: Mapping[str, str | int] | None = None,
        restore_state: bool | None = None,
        frames_in_flight: int | None = None,
        wait_for_build: bool | None = None,
        backends: str | Sequence[str] | None = None,
        threads: int | None = None,
    ) -> None:
        options = _options_with(
            precision=precision,
            arithmetic=arithmetic,
            limits=limits,
            resizable=resizable,
            sizes_kept=sizes_kept,
            tune=tune,
            restore_state=restore_state,
            frames_in_flight=frames_in_flight,
            wait_for_build=wait_for_build,
            threads=threads,
        )
        if precision_choice is not None:
            options.precision_choice(_choice_as_json(precision_choice))
        if cache is not None:
            options.cache(native_path(cache))
        if backends is not None:
            options.backends(backends if isinstance(backends, str) else ":".join(backends))
        for key, value in (hints or {}).items():
            options.hint(key, str(int(value) if isinstance(value, bool) else value))
        _set_state(options, state or {}, initial_state or {})

        network = _network_of(model, signature)
        self._signature = Signature(network, state or {}, shapes or {})
        for name, shape in (shapes or {}).items():
            options.shape(name, native_shape(as_shape(shape, name)))
        for name, shape in (reserve or {}).items():
            options.reserve(name, native_shape(as_shape(shape, name)))
        if not isinstance(samples, list | tuple):
            raise TypeError("`samples` is a list with the inputs of each frame: for one frame, give [inputs]")
        if precision == "auto" and not samples:
            raise Error('precision="auto" needs typical inputs: give samples=[inputs]')
        for sample in samples:
            options.sample(self._signature.arrays(sample))

        native_context = context._native if context else None
        with _progress.shown(progress) as show:
            options.progress(show)
            self._engine: _native.Engine | None = _native.Engine(network._native, native_context, options)

    @property
    def inputs(self) -> list[TensorInfo]:
        """The inputs that a frame gives, which leaves out states. An open size is None."""
        return list(self._signature.inputs)

    @property
    def output_names(self) -> list[str]:
        """The names of the outputs, in their order."""
        return list(self._signature.output_names)

    @property
    def outputs(self) -> list[TensorInfo]:
        """The outputs at the latest size. A length that depends on the values is its upper bound, or None."""
        return described(self._open().outputs())

    def run(self, inputs: Inputs, targets: Targets | None = None) -> dict[str, Array]:
        """Runs one frame, waits for it, and returns its outputs by name.

        `inputs` is a dict by name, a list in the order of `self.inputs`, or the only input. Each is an array of any
        type, a Source, or another engine's output(). `targets` sends outputs to a Target, or with None nowhere.
        """
        given = self._signature.in_order(inputs)
        if targets is None and not any(isinstance(one, Source | Output) for one in given):
            return self._signature.by_name(self._open().run(self._signature.arrays(given)))
        return self._signature.by_name(self._open().run_frame(*self._signature.frame(given, targets)))

    def submit(self, inputs: Inputs, targets: Targets | None = None) -> bool:
        """Starts a frame as run() does, but does not wait. A frame that gives no array is never polled.

        Returns False, and does nothing, if the engine is not ready or too many frames wait to be polled.
        """
        return self._open().submit(*self._signature.frame(inputs, targets))

    def poll(self) -> dict[str, Array] | None:
        """The outputs of the oldest submitted frame, if it has finished. It does not wait.

        A frame that failed raises its error here, and is then gone.
        """
        outputs = self._open().poll()
        return None if outputs is None else self._signature.by_name(outputs)

    def wait(self) -> dict[str, Array]:
        """Like poll(), but waits for the oldest frame."""
        return self._signature.by_name(self._open().wait())

    def ready(self) -> bool:
        """Whether the engine is built, and no submitted frame rests at a stop. It does not wait."""
        return self._open().ready()

    def output(self, name: str) -> Output:
        """Stands for this output of the latest frame, as an input of this engine or one with the same `context`."""
        name = self._signature.output_aliases.own_name(name)
        position_of(name, self.output_names, "output")
        return Output(name, self._open)

    def read_output(self, name: str) -> Array:
        """An output of the latest frame, which may have had no target."""
        return self._open().read_output(name)

    def reset_state(self) -> None:
        """Makes the next frame start from the initial state again."""
        self._open().reset_state()

    def read_state(self, name: str) -> Array:
        """What the next frame would get for the state that feeds this input."""
        return self._open().read_state(name)

    def write_state(self, name: str, value: ArrayLike) -> None:
        """Gives the next frame this value for that state."""
        self._open().write_state(name, as_array(value, f'the state "{name}"'))

    def truncate_state(self, length: int) -> None:
        """Cuts every state that the network appends to back to `length`, as to take back a decoder's last tokens."""
        self._open().truncate_state(length)

    def verify(self, inputs: Inputs) -> str | None:
        """Runs one frame here and on the CPU, which is slow.

        Returns a message that names the first layer that overflows fp16 or departs from the CPU, or None if all agree.
        """
        return self._open().verify(self._signature.arrays(inputs))

    def profile(self, inputs: Inputs) -> dict[str, Any]:
        """Times each pass alone on these inputs, which takes a few frames. docs/options.md lists the fields."""
        return dict(json.loads(self._open().profile(self._signature.arrays(inputs))))

    def report(self) -> dict[str, Any]:
        """The plan and its counts, at the latest size. docs/options.md lists the fields."""
        return dict(json.loads(self._open().report()))

    def precision_choice(self) -> dict[str, Any]:
        """What the engine keeps in fp32 by choice. Save it as JSON, or give it to another Engine."""
        return dict(json.loads(self._open().precision_choice()))

    def close(self) -> None:
        """Frees what the engine holds on the GPU now, and not when it is collected. A `with` block does so too."""
        self._engine = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> _native.Engine:
        if (engine := self._engine) is None:
            raise Error("the engine is closed")
        return engine


def _options_with(**values: str | int | None) -> _native.Options:
    options = _native.Options()
    for name, value in values.items():
        if value is not None:
            options.set(name, str(value).lower() if isinstance(value, bool | np.bool_) else str(value))
    return options


def _network_of(model: FilePath | Content | Network, signature: str) -> Network:
    if not isinstance(model, Network):
        return load_model(model, signature=signature)
    if signature:
        raise Error("a Network has been loaded already: give `signature` to load_model()")
    return model


def _choice_as_json(choice: Mapping[str, Any] | FilePath) -> str:
    try:
        return json.dumps(dict(choice) if isinstance(choice, Mapping) else json.loads(read_file(choice)))
    except ValueError as error:
        raise Error(f"{choice}: this is not JSON: {error}", "invalid_file") from None


def _set_state(options: _native.Options, state: Mapping[str, str], initial: Mapping[str, ArrayLike]) -> None:
    for name in initial:
        position_of(name, list(state.values()), "state input")
    for output, name in state.items():
        options.state(output, name, as_array(initial[name], f'the state "{name}"') if name in initial else None)
