"""The native engines of one network, of which each serves one set of input sizes."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

from . import _native, _progress
from ._arrays import Array, Shape, TensorInfo, shape_text
from ._context import Context
from ._errors import Error

_FP16 = 0


class Sizes:
    """Builds an engine for each new set of sizes, and keeps those that were used last. The caller holds a lock."""

    def __init__(
        self,
        network: _native.Network,
        inputs: list[TensorInfo],
        context: Context | None,
        options: _native.Options,
        progress: bool | Callable[[float], object],
        kept: int,
    ) -> None:
        if kept < 1:
            raise Error(f"at least one size must be kept, not {kept}")
        self._network = network
        self._inputs = inputs
        self._context = context._native if context else _own_context()
        self._options = options
        self._progress = progress
        self._kept = kept
        self._engines: OrderedDict[tuple[Shape, ...], _native.Engine] = OrderedDict()
        self.latest: _native.Engine | None = None
        self.holds_state = False  # Whether the latest engine has a state that earlier frames have left.

    def engine_for(self, shapes: tuple[Shape, ...]) -> _native.Engine:
        engine = self._engines.get(shapes)
        if self.holds_state and engine is not self.latest:
            self._refuse_to_lose_state(shapes)
        if engine is None:
            engine = self._build(shapes, self._options.copy())
        elif engine is not self.latest:
            self._engines.move_to_end(shapes)
        self.latest = engine
        return engine

    def search_precision(self, samples: Sequence[list[Array]]) -> None:
        """Builds the engine for the samples' size. Every other size then takes the choice that it made."""
        options = self._options.copy()
        for sample in samples:
            options.sample(sample)
        self.latest = self._build(tuple(array.shape for array in samples[0]), options)
        self._options.precision(_FP16)
        self._options.precision_choice(self.latest.precision_choice())

    def reset_state(self) -> None:
        if self.latest:
            self.latest.reset_state()
        self.holds_state = False

    def _refuse_to_lose_state(self, shapes: tuple[Shape, ...]) -> None:
        for declared, shape in zip(self._inputs, shapes, strict=True):
            _require_fit(declared, shape)
        raise Error(
            f"inputs of another size, {', '.join(map(shape_text, shapes))}, would lose the state. Call reset_state() "
            "first to start again. To carry it over, leave `state` out and give it as an input of each frame"
        )

    def _build(self, shapes: tuple[Shape, ...], options: _native.Options) -> _native.Engine:
        for declared, shape in zip(self._inputs, shapes, strict=True):
            _require_fit(declared, shape)
            options.shape(declared.name, shape)
        with _progress.shown(self._progress) as show:
            options.progress(show)
            engine = _native.Engine(self._network, self._context, options)
        # The oldest goes only now, so that the new one could share its weights.
        self._engines[shapes] = engine
        while len(self._engines) > self._kept:
            self._engines.popitem(last=False)
        return engine


def _own_context() -> _native.Context | None:
    try:
        return Context.headless()._native
    except Error as error:
        if error.code != "no_device":
            raise
        return None  # Building then turns to the other backends, or raises this again.


def _require_fit(declared: TensorInfo, shape: Shape) -> None:
    sizes = zip(declared.shape, shape, strict=False)
    if len(shape) == len(declared.shape) and all(wanted in (None, size) for wanted, size in sizes):
        return
    message = f'the input "{declared.name}" takes {shape_text(declared.shape)}, not {shape_text(shape)}'
    if len(declared.shape) == 4 and shape[2:] in ((3,), (4,)):
        message += ". If that is a picture, give texelnet.Source(picture)"
    raise Error(message)
