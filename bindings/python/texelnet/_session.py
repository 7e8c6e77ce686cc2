"""ONNX Runtime's InferenceSession, so that a package which was written for that runs on the GPU."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np

from ._arrays import Array, as_array
from ._engine import Engine
from ._errors import Error, position_of
from ._files import Content, FilePath, load_model, onnx_metadata
from ._session_options import require_no_other_weights

PROVIDER = "TexelnetExecutionProvider"

Providers: TypeAlias = Sequence[str | tuple[str, Mapping[str, Any]]]
ProviderOptions: TypeAlias = Sequence[Mapping[str, Any]]

# As ONNX numbers them.
_TYPE_NAMES = {
    1: "float", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64", 9: "bool", 10: "float16",
    11: "double", 12: "uint32", 13: "uint64", 16: "bfloat16", 21: "uint4", 22: "int4",
}  # fmt: skip


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. An open size is its name in the model, or None."""

    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    """What a model says of itself."""

    producer_name: str
    graph_name: str
    graph_description: str
    domain: str
    description: str
    version: int
    custom_metadata_map: dict[str, str]


class InferenceSession:
    """Stands in for ONNX Runtime's: `onnxruntime.InferenceSession = texelnet.InferenceSession`.

    It runs on the GPU whichever providers are named. Those of "TexelnetExecutionProvider" are Engine's options.
    """

    def __init__(
        self,
        path_or_bytes: FilePath | Content,
        sess_options: object = None,
        providers: Providers | None = None,
        provider_options: ProviderOptions | None = None,
        **_: object,  # ONNX Runtime's tune its optimiser and its fallback, and it ignores any others too.
    ) -> None:
        if not isinstance(path_or_bytes, str | os.PathLike | Content):
            raise TypeError(f"a model must be a path or bytes, and not {type(path_or_bytes).__name__}")
        self._model = path_or_bytes
        # Some packages read this one of ONNX Runtime's private fields.
        self._model_path = None if isinstance(path_or_bytes, Content) else os.fspath(path_or_bytes)
        self._sess_options = sess_options
        self._options = _own_options(providers, provider_options)
        self._lock = threading.Lock()
        self._overrides: dict[str, Array] = {}
        self._build({})
        self._metadata = onnx_metadata(path_or_bytes)
        weights = set(self._metadata["initializers"])
        require_no_other_weights(sess_options, weights)

        inputs = [_node_arg(port) for port in self._metadata["inputs"]]
        self._inputs = [one for one in inputs if one.name not in weights]
        # Up to version 3, a model had to list all its weights among its inputs.
        self._overridable = [one for one in inputs if one.name in weights and self._metadata["ir_version"] > 3]

    def run(
        self, output_names: Sequence[str] | None, input_feed: Mapping[str, Any], run_options: object = None
    ) -> list[Array]:
        """Gives these outputs, or else all, in a list. No other is read back."""
        if getattr(run_options, "terminate", False):
            raise Error("the run options say to terminate")
        if run_options is not None and self._overridable:
            raise Error("run options may hold a LoRA adapter for this model, which is not supported", "unsupported")
        given = {name: _without_wrapper(value) for name, value in input_feed.items()}
        overrides = {
            one.name: as_array(given.pop(one.name), f'the input "{one.name}"')
            for one in self._overridable
            if one.name in given
        }
        with self._lock:
            if not _are_equal(overrides, self._overrides):
                self._build(overrides)
            engine = self._engine
        wanted = list(output_names or engine.output_names)
        for name in wanted:
            position_of(name, engine.output_names, "output")
        outputs = engine.run(given, dict.fromkeys(set(engine.output_names) - set(wanted)) or None)
        return [outputs[name] for name in wanted]

    def get_inputs(self) -> list[NodeArg]:
        """The inputs that each run must give."""
        return list(self._inputs)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """The inputs that have a default. A run that gives them other values than the last builds the engine again."""
        return list(self._overridable)

    def get_outputs(self) -> list[NodeArg]:
        """The outputs, as the model declares them."""
        return [_node_arg(port) for port in self._metadata["outputs"]]

    def get_modelmeta(self) -> ModelMetadata:
        """The model's maker, names and properties."""
        texts = ("producer_name", "graph_name", "graph_description", "domain", "description")
        return ModelMetadata(
            **{name: self._metadata[name] for name in texts},
            version=self._metadata["model_version"],
            custom_metadata_map={entry["key"]: entry["value"] for entry in self._metadata["properties"]},
        )

    def get_providers(self) -> list[str]:
        """Ours, and then the CPU's, which packages count on. The arrays lie in its memory, but it runs no layer."""
        return [PROVIDER, "CPUExecutionProvider"]

    def get_provider_options(self) -> dict[str, dict[str, Any]]:
        """The options of each of those."""
        return {name: dict(self._options) if name == PROVIDER else {} for name in self.get_providers()}

    def set_providers(
        self, providers: Providers | None = None, provider_options: ProviderOptions | None = None
    ) -> None:
        """Builds the engine again, if they give it other options."""
        if options := _own_options(providers, provider_options):
            with self._lock:
                self._engine = Engine(load_model(self._model, constants=self._overrides), **options)
                self._options = options

    def get_session_options(self) -> object:
        """Those that it was given."""
        return self._sess_options

    def enable_fallback(self) -> None:
        """Does nothing, since there is only one provider."""

    disable_fallback = enable_fallback

    def io_binding(self) -> NoReturn:
        """Is not supported."""
        raise Error("I/O binding is not supported: call run()", "unsupported")

    def _build(self, overrides: Mapping[str, Array]) -> None:
        self._engine = Engine(load_model(self._model, constants=overrides), **self._options)
        self._overrides = {name: value.copy() for name, value in overrides.items()}


def _own_options(providers: Providers | None, provider_options: ProviderOptions | None) -> dict[str, Any]:
    """Those of other providers are about their own hardware."""
    entries = list(providers or [])
    if provider_options:
        if len(provider_options) != len(entries):
            raise Error(f"there are {len(entries)} providers, but options for {len(provider_options)}")
        entries = [(str(name), options) for name, options in zip(entries, provider_options, strict=True)]
    own = [entry[1] for entry in entries if not isinstance(entry, str) and entry[0] == PROVIDER]
    options = dict(own[0]) if own else {}
    if hiding := {"state", "initial_state"} & set(options):
        raise Error(f"a session takes all of a model's inputs, so `{min(hiding)}` needs an Engine")
    return options


def _node_arg(port: Mapping[str, Any]) -> NodeArg:
    return NodeArg(port["name"], f"tensor({_TYPE_NAMES.get(port['type'], 'undefined')})", list(port["shape"] or []))


def _without_wrapper(value: Any) -> Any:  # noqa: ANN401
    """ONNX Runtime also takes an OrtValue."""
    return value.numpy() if type(value).__name__ == "OrtValue" else value


def _are_equal(some: Mapping[str, Array], others: Mapping[str, Array]) -> bool:
    return some.keys() == others.keys() and all(np.array_equal(some[name], others[name]) for name in some)
