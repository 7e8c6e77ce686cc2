"""texelnet as an ONNX backend, for ONNX's backend test suite and the tools that expect one. It needs onnx."""

from collections.abc import Mapping, Sequence
from typing import Any

import onnx
import onnx.backend.base
from numpy.typing import ArrayLike

from ._arrays import Array
from ._engine import Engine
from ._errors import Error, listed
from ._files import load_model

__all__ = ["is_compatible", "prepare", "run_model", "run_node", "supports_device"]


class _Prepared(onnx.backend.base.BackendRep):
    def __init__(self, model: onnx.ModelProto, options: Mapping[str, Any]) -> None:
        weights = {tensor.name for tensor in model.graph.initializer}
        self._input_names = [declared.name for declared in model.graph.input if declared.name not in weights]
        self._output_types = {declared.name: declared.type.tensor_type.elem_type for declared in model.graph.output}
        self._content = model.SerializeToString()
        self._options = {"precision": "fp32", **options}
        self._engine: Engine | Error
        try:
            self._engine = Engine(self._content, **self._options)
        except Error as refusal:
            if len(self._input_names) < 2:
                raise
            self._engine = refusal

    def run(self, inputs: Any, **_: object) -> tuple[Array, ...]:  # noqa: ANN401
        """Takes a list, a dict by name or the only input. The outputs come by position and by name."""
        engine = self._engine
        if isinstance(engine, Error):
            try:
                engine, inputs = self._engine_with_constants(self._by_name(inputs))
            except Error as error:
                raise Error(f"{engine}\nWith constants for its later inputs: {error}", error.code) from None
        outputs = engine.run(inputs)
        named = onnx.backend.base.namedtupledict("Outputs", list(self._output_types))
        return named(*(_as_declared(outputs[name], declared) for name, declared in self._output_types.items()))

    def _by_name(self, inputs: Mapping[str, ArrayLike] | Sequence[ArrayLike]) -> dict[str, ArrayLike]:
        if isinstance(inputs, Mapping):
            return dict(inputs)
        if len(inputs) != len(self._input_names):
            raise Error(f"the model takes {listed(self._input_names)}, but was given {len(inputs)}")
        return dict(zip(self._input_names, inputs, strict=True))

    def _engine_with_constants(self, inputs: Mapping[str, ArrayLike]) -> tuple[Engine, dict[str, ArrayLike]]:
        """ONNX's cases pass shapes as inputs, where some layers need constants. Each run then builds anew."""
        constants = {name: value for name, value in inputs.items() if name != self._input_names[0]}
        engine = Engine(load_model(self._content, constants=constants), **self._options)
        return engine, {name: value for name, value in inputs.items() if name not in constants}


def _as_declared(output: Array, declared: int) -> Array:
    is_widened = declared in (onnx.TensorProto.BFLOAT16, onnx.TensorProto.INT4, onnx.TensorProto.UINT4)
    return output.astype(onnx.helper.tensor_dtype_to_np_dtype(declared)) if is_widened else output


class _Backend(onnx.backend.base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        """ONNX knows only "CPU" and "CUDA". The arrays are in the CPU's memory, though the GPU does the work."""
        return device == "CPU"

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> _Prepared:  # noqa: ANN401
        """Makes `model` ready to run. The options are Engine's, but the precision is fp32 unless you give one."""
        if not cls.supports_device(device):
            raise Error(f'the device must be "CPU", not "{device}"', "unsupported")
        return _Prepared(model, options)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Sequence[Array],
        device: str = "CPU",
        outputs_info: object = None,
        **options: Any,  # noqa: ANN401
    ) -> tuple[Array, ...]:
        """Runs one node, in the current opset or in `opset_version`."""
        describe = onnx.helper.make_tensor_value_info
        given = dict(zip(filter(None, node.input), inputs, strict=True))
        graph = onnx.helper.make_graph(
            [node],
            "node",
            [describe(name, onnx.helper.np_dtype_to_tensor_dtype(one.dtype), one.shape) for name, one in given.items()],
            [onnx.helper.make_empty_tensor_value_info(name) for name in filter(None, node.output)],
        )
        opset = onnx.helper.make_opsetid(node.domain, options.pop("opset_version", onnx.defs.onnx_opset_version()))
        return cls.prepare(onnx.helper.make_model(graph, opset_imports=[opset]), device, **options).run(given)


is_compatible = _Backend.is_compatible
prepare = _Backend.prepare
run_model = _Backend.run_model
run_node = _Backend.run_node
supports_device = _Backend.supports_device
