"""Small .tflite models for the tests, and ways to run them in LiteRT and in the texelnet program."""

import itertools
import zipfile
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from onnx_models import texelnet

SAME, VALID = 0, 1
RELU, RELU_N1_TO_1, RELU6 = 1, 2, 3


def ints(*values):
    return np.array(values, np.int32)


def filled(kind, **fields):
    table = getattr(schema, f"{kind}T")()
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


def options(kind, **fields):
    return filled(f"{kind}Options", **fields)


def window(kind, padding=SAME, strides=(1, 1), **fields):
    return options(kind, padding=padding, strideH=strides[0], strideW=strides[1], **fields)


def steps(scale, zero_point=0, axis=0):
    scales = np.atleast_1d(scale).astype(np.float32)
    zero_points = np.broadcast_to(zero_point, scales.shape).astype(np.int64)
    return filled("QuantizationParameters", scale=scales, zeroPoint=zero_points, quantizedDimension=axis)


class Number(int):
    """A tensor's number, as opposed to an integer constant."""


class Model:
    def __init__(self):
        self.file = filled("Model", version=3, operatorCodes=[], subgraphs=[], buffers=[filled("Buffer")], metadata=[])
        self.graph = self.add_graph()
        self.samples = []  # One for each input.

    def add_graph(self):
        self.file.subgraphs.append(filled("SubGraph", tensors=[], inputs=[], outputs=[], operators=[]))
        return self.file.subgraphs[-1]

    def buffer(self, data):
        self.file.buffers.append(filled("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.file.buffers) - 1

    def tensor(self, dtype, shape=(), **fields):
        number = len(self.graph.tensors)
        kind = getattr(schema.TensorType, (dtype if isinstance(dtype, str) else np.dtype(dtype).name).upper())
        self.graph.tensors.append(
            filled("Tensor", **{"name": f"t{number}", "type": kind, "shape": list(shape)} | fields)
        )
        return Number(number)

    def input(self, sample, **fields):
        self.samples.append(sample)
        self.graph.inputs.append(self.tensor(sample.dtype, sample.shape, **fields))
        return self.graph.inputs[-1]

    def constant(self, array, **fields):
        return self.tensor(array.dtype, array.shape, buffer=self.buffer(array.tobytes()), **fields)

    def operand(self, value):
        if isinstance(value, Number) or value is None:
            return -1 if value is None else value
        narrow = {int: np.int32, float: np.float32}.get(type(value))
        return self.constant(np.asarray(value, narrow))

    def op(self, name, /, *inputs, using=None, gives=np.float32, **fields):
        """Add an operator. `using` is its options, and `gives` its result's type, or a list for several."""
        number = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code = filled("OperatorCode", builtinCode=number, deprecatedBuiltinCode=min(number, 127))
        code.version = 2 if name == "BROADCAST_TO" else 1  # LiteRT has withdrawn its first.
        operator = filled("Operator", opcodeIndex=len(self.file.operatorCodes))
        if number == schema.BuiltinOperator.CUSTOM:
            code.customCode, operator.customOptions = name, list(using or b"")
        elif using is not None:
            kind = type(using).__name__.removesuffix("T")
            if hasattr(schema.BuiltinOptions, kind):
                operator.builtinOptions, operator.builtinOptionsType = using, getattr(schema.BuiltinOptions, kind)
            else:
                operator.builtinOptions2, operator.builtinOptions2Type = using, getattr(schema.BuiltinOptions2, kind)
        operator.inputs = [self.operand(value) for value in inputs]
        operator.outputs = [self.tensor(dtype, **fields) for dtype in (gives if isinstance(gives, list) else [gives])]
        self.file.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return operator.outputs if isinstance(gives, list) else operator.outputs[0]

    def output(self, results):
        self.graph.outputs += results if isinstance(results, list) else [results]
        return self

    def to_bytes(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.file.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def save(self, folder, attachments=None, compression=zipfile.ZIP_STORED):
        path = Path(folder, "model.tflite")
        path.write_bytes(self.to_bytes())
        for name, contents in (attachments or {}).items():
            with zipfile.ZipFile(path, "a", compression) as archive:
                archive.writestr(name, contents)
        return path

    def run_litert(self, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES):
        """LiteRT's outputs. It also declares each result's shape, as a converter would have."""
        interpreter = Interpreter(
            model_content=self.to_bytes(),
            experimental_op_resolver_type=kernels,
            experimental_preserve_all_tensors=True,
        )
        for number, sample in zip(self.graph.inputs, self.samples, strict=True):
            interpreter.resize_tensor_input(number, sample.shape)
        interpreter.allocate_tensors()
        for number, sample in zip(self.graph.inputs, self.samples, strict=True):
            interpreter.set_tensor(number, sample)
        interpreter.invoke()
        shapes = {details["index"]: details["shape"] for details in interpreter.get_tensor_details()}
        for number in itertools.chain.from_iterable(operator.outputs for operator in self.graph.operators):
            self.graph.tensors[number].shape = shapes[number]
        return [interpreter.get_tensor(number) for number in self.graph.outputs]

    def run_texelnet(self, folder, *flags, precision="fp32"):
        inputs = [Path(folder, f"input_{i}.npy") for i in range(len(self.samples))]
        for path, sample in zip(inputs, self.samples, strict=True):
            np.save(path, sample)
        texelnet(
            "run", self.save(folder), *inputs, "-o", folder, *(["--precision", precision] if precision else []), *flags
        )
        return [np.load(Path(folder, f"output_{i}.npy")) for i in range(len(self.graph.outputs))]


def assert_same(actual, expected, tolerance=1e-4):
    for number, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), f"output {number}"
        np.testing.assert_allclose(
            ours.astype(float), theirs.astype(float), 1e-4, tolerance, err_msg=f"output {number}"
        )


def assert_matches_litert(model, folder, *flags, tolerance=1e-4):
    expected = model.run_litert()
    assert_same(model.run_texelnet(folder, *flags), expected, tolerance)


def with_signatures(**operators):
    """A graph for each signature, which applies that operator to "x" and gives "y"."""
    model = Model()
    model.file.subgraphs, model.file.signatureDefs = [], []
    for number, (key, operator) in enumerate(operators.items()):
        model.graph = model.add_graph()
        x = model.input(np.float32([[3, -2]]), name=f"{key}_x:0")
        y = model.op(operator, x, name=f"{key}_y:0", shape=[1, 2])
        model.output(y)
        ports = {"inputs": [filled("TensorMap", name="x", tensorIndex=x)]}
        ports["outputs"] = [filled("TensorMap", name="y", tensorIndex=y)]
        model.file.signatureDefs.append(filled("SignatureDef", signatureKey=key, subgraphIndex=number, **ports))
    del model.samples[1:]
    return model
