"""A network made ready to run."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias, get_args

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Shape, TensorInfo, as_array, described
from ._context import Context
from ._errors import Error, position_of
from ._files import Content, FilePath, load_model, native_path, read_file
from ._frames import Source
from ._locks import Turns
from ._network import Network
from ._signature import Inputs, Output, Signature, Targets
from ._sizes import Sizes

Precision: TypeAlias = Literal["fp16", "fp32", "auto"]
Arithmetic: TypeAlias = Literal["fp16", "fp32"]
Limits: TypeAlias = Literal["device", "es30-min"]


class Engine:
    """A model, from a path, from bytes or as a Network, made ready to run. Any thread may call it.

    Open sizes come from the inputs: a new size builds the network again, and the last `sizes_kept` are kept.
    docs/python.md explains each option.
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
        arithmetic: Arithmetic = "fp32",
        limits: Limits = "device",
        shapes: Mapping[str, Sequence[int | None]] | None = None,
        sizes_kept: int = 4,
        state: Mapping[str, str] | None = None,
        initial_state: Mapping[str, ArrayLike] | None = None,
        tune: bool = False,
        cache: FilePath | None = None,
        progress: bool | Callable[[float], object] = True,
        hints: Mapping[str, str | int] | None = None,
        restore_state: bool = True,
        frames_in_flight: int = 2,
        wait_for_build: bool = True,
        backends: str | Sequence[str] | None = None,
        threads: int = 0,
    ) -> None:
        options = _native.Options()
        if precision is not None:
            options.precision(position_of(precision, get_args(Precision), "precision"))
        options.arithmetic(position_of(arithmetic, get_args(Arithmetic), "arithmetic"))
        options.limits(position_of(limits, get_args(Limits), "set of limits"))
        options.tune(tune)
        options.restore_state(restore_state)
        options.frames_in_flight(frames_in_flight)
        options.wait_for_build(wait_for_build)
        options.threads(threads)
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
        for name, shape in self._signature.state_shapes.items():
            options.shape(name, shape)
        self._turns = Turns()
        self._frames = _native.FrameQueue(frames_in_flight)
        self._sizes: Sizes | None = Sizes(network._native, self.inputs, context, options, progress, sizes_kept)
        if not isinstance(samples, list | tuple):
            raise TypeError("`samples` is a list with the inputs of each frame: for one frame, give [inputs]")
        self._build_if_sized(precision, [self._signature.arrays(sample) for sample in samples])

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
        """The outputs at the latest size. Where a length depends on the values, this gives its upper bound."""
        return described(self._latest().outputs())

    def run(self, inputs: Inputs, targets: Targets | None = None) -> dict[str, Array]:
        """Runs one frame, waits for it, and returns its outputs by name.

        `inputs` is a dict by name, a list in the order of `self.inputs`, or the only input. Each is an array of any
        type, a Source, or another engine's output(). `targets` sends outputs to a Target, or with None nowhere.
        """
        given = self._signature.in_order(inputs)
        if targets is None and not any(isinstance(one, Source | Output) for one in given):
            arrays = self._signature.arrays(given)
            with self._turns.lock:
                return self._signature.by_name(self._engine_for_frame(_shapes_of(arrays)).run(arrays))
        frame = self._signature.frame(given, targets)
        with self._turns.lock:
            engine = self._engine_for_frame(frame.shapes)
            while not engine.ready():
                time.sleep(0.001)
            return self._signature.by_name(self._frames.run(engine, frame.sources, frame.targets, frame.gives_arrays))

    def submit(self, inputs: Inputs, targets: Targets | None = None) -> bool:
        """Starts a frame as run() does, but does not wait. A frame that gives no array is never polled.

        Returns False, and does nothing, if the engine is not ready or too many frames wait to be polled.
        """
        frame = self._signature.frame(inputs, targets)
        with self._turns.lock:
            engine = self._engine_for_frame(frame.shapes)
            return self._frames.submit(engine, frame.sources, frame.targets, frame.gives_arrays)

    def poll(self) -> dict[str, Array] | None:
        """The outputs of the oldest submitted frame, if it has finished. It does not wait.

        A frame that failed raises its error here, and is then gone.
        """
        with self._turns.lock:
            outputs = self._frames.poll()
            return None if outputs is None else self._signature.by_name(outputs)

    def wait(self) -> dict[str, Array]:
        """Like poll(), but waits for the oldest frame."""
        with self._turns.lock:
            return self._signature.by_name(self._frames.wait())

    def ready(self) -> bool:
        """Whether the latest size is built. Only `wait_for_build=False` can make this False."""
        with self._turns.lock:
            return self._latest().ready()

    def output(self, name: str) -> Output:
        """Stands for this output of the latest frame, as an input of another engine that has the same `context`."""
        name = self._signature.output_aliases.own_name(name)
        position_of(name, self.output_names, "output")
        return Output(name, self._latest)

    def reset_state(self) -> None:
        """Makes the next frame start from the initial state again."""
        with self._turns.lock:
            self._open().reset_state()

    def verify(self, inputs: Inputs) -> str | None:
        """Runs one frame here and on the CPU, which is slow.

        Returns a message that names the first layer that overflows fp16 or departs from the CPU, or None if all agree.
        """
        arrays = self._signature.arrays(inputs)
        with self._turns.lock:
            return self._open().engine_for(_shapes_of(arrays)).verify(arrays)

    def profile(self, inputs: Inputs) -> dict[str, Any]:
        """Times each pass alone on these inputs, which takes a few frames. docs/reports.md lists the fields."""
        arrays = self._signature.arrays(inputs)
        with self._turns.lock:
            return dict(json.loads(self._open().engine_for(_shapes_of(arrays)).profile(arrays)))

    def report(self) -> dict[str, Any]:
        """The plan and its counts, at the latest size. docs/reports.md lists the fields."""
        with self._turns.lock:
            return dict(json.loads(self._latest().report()))

    def precision_choice(self) -> dict[str, Any]:
        """What the engine keeps in fp32 by choice. Save it as JSON, or give it to another Engine."""
        return dict(json.loads(self._latest().precision_choice()))

    def close(self) -> None:
        """Frees what the engine holds on the GPU now, and not when it is collected. A `with` block does so too."""
        with self._turns.lock:
            self._sizes = None
            self._frames.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _build_if_sized(self, precision: Precision | None, samples: list[list[Array]]) -> None:
        if precision == "auto":
            if not samples:
                raise Error('precision="auto" needs typical inputs: give samples=[inputs]')
            self._open().search_precision(samples)
        shapes: Any = self._signature.preferred_shapes
        if not any(None in shape for shape in shapes):
            self._open().engine_for(shapes)

    def _open(self) -> Sizes:
        if self._sizes is None:
            raise Error("the engine is closed")
        return self._sizes

    def _latest(self) -> _native.Engine:
        if (latest := self._open().latest) is None:
            raise Error("the network has open sizes, so nothing is built yet: give `shapes`, or run a frame first")
        return latest

    def _engine_for_frame(self, shapes: tuple[Shape, ...]) -> _native.Engine:
        sizes = self._open()
        engine = sizes.engine_for(shapes)
        sizes.holds_state = self._signature.has_state
        return engine


def _network_of(model: FilePath | Content | Network, signature: str) -> Network:
    if not isinstance(model, Network):
        return load_model(model, signature=signature)
    if signature:
        raise Error("a Network has been loaded already: give `signature` to load_model()")
    # A copy, since later sizes are built from it, and its owner may go on adding to it.
    return Network._of(model._native.copy())


def _shapes_of(arrays: list[Array]) -> tuple[Shape, ...]:
    return tuple(array.shape for array in arrays)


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
