"""Small seeded language models, in the two forms that exporters give."""

import itertools

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WORDS, WIDTH, INNER, BLOCKS = 300, 96, 160, 2
HEADS, KEY_HEADS, HEAD = 6, 2, 16
CONTEXT = 512
FREQUENCIES = 10000.0 ** (-np.arange(0, HEAD, 2, dtype=np.float32) / HEAD)


class Writer:
    def __init__(self):
        self.nodes, self.constants, self.inputs, self.outputs = [], [], [], []
        self.random = np.random.default_rng(0)
        self.names = (f"t{number}" for number in itertools.count())

    def input(self, name, kind, *shape):
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def name_of(self, operand):
        if isinstance(operand, str):
            return operand
        array = np.float32(operand) if isinstance(operand, float) else np.asarray(operand)
        self.constants.append(numpy_helper.from_array(array, next(self.names)))
        return self.constants[-1].name

    def __call__(self, op, *operands, gives=None, **attributes):
        domain, _, op = op.rpartition(".")
        outputs = gives or [next(self.names)]
        self.nodes.append(helper.make_node(op, list(map(self.name_of, operands)), outputs, domain=domain, **attributes))
        self.outputs += [name for name in outputs if name.startswith(("present", "logits"))]
        return outputs[0]

    def normal(self, *shape, scale=1.0):
        return self.random.normal(0, scale, shape).astype(np.float32)

    def gains(self):
        return 1 + self.normal(WIDTH, scale=0.2)

    def pasts(self, block, head):
        shape = "batch", KEY_HEADS, "past", head
        return [self.input(f"past_key_values.{block}.{part}", TensorProto.FLOAT, *shape) for part in ("key", "value")]

    def to_bytes(self):
        outputs = [onnx.ValueInfoProto(name=name) for name in sorted(self.outputs)]
        graph = helper.make_graph(self.nodes, "decoder", self.inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def spelled_out(experts=1):
    """As optimum exports a Llama. Each block adds up the results of all its `experts`."""
    op = Writer()
    ids, mask, positions = (
        op.input(name, TensorProto.INT64, "batch", name) for name in ("input_ids", "attention_mask", "position_ids")
    )

    def product(x, inputs, outputs):
        return op("MatMul", x, op.normal(inputs, outputs, scale=2 * inputs**-0.5))

    def norm(x):
        mean = op("ReduceMean", op("Pow", op("Cast", x, to=1), 2.0), [-1])
        return op("Mul", op.gains(), op("Cast", op("Mul", x, op("Div", 1.0, op("Sqrt", op("Add", mean, 1e-5)))), to=1))

    def heads(x, count):
        return op("Transpose", op("Reshape", product(x, WIDTH, count * HEAD), [0, 0, count, HEAD]), perm=[0, 2, 1, 3])

    def rotated(x):
        turned = op(
            "Concat",
            op("Neg", op("Slice", x, [HEAD // 2], [2**62], [3])),
            op("Slice", x, [0], [HEAD // 2], [3]),
            axis=-1,
        )
        return op("Add", op("Mul", x, op("Unsqueeze", cosines, [1])), op("Mul", turned, op("Unsqueeze", sines, [1])))

    def repeated(x):
        expanded = op("Expand", op("Unsqueeze", x, [2]), [1, 1, HEADS // KEY_HEADS, 1, 1])
        return op("Reshape", expanded, [0, HEADS, -1, HEAD])

    angles = op("Mul", op("Unsqueeze", op("Cast", positions, to=1), [2]), FREQUENCIES)
    cosines, sines = (op(name, op("Concat", angles, angles, axis=-1)) for name in ("Cos", "Sin"))
    keys_so_far = op("Range", 0, op("Gather", op("Shape", mask), 1), 1)
    is_earlier = op("LessOrEqual", keys_so_far, op("Unsqueeze", positions, [1, 3]))
    is_seen = op("And", is_earlier, op("Unsqueeze", op("Cast", mask, to=9), [1, 2]))
    table = op.name_of(op.normal(WORDS, WIDTH, scale=0.3))
    x = op("Gather", table, ids)
    for block in range(BLOCKS):
        y = norm(x)
        new = rotated(heads(y, KEY_HEADS)), heads(y, KEY_HEADS)
        keys, values = (
            repeated(op("Concat", past, added, axis=-2, gives=[past.replace("past_key_values", "present")]))
            for past, added in zip(op.pasts(block, HEAD), new, strict=True)
        )
        columns = op("Mul", op("Transpose", keys, perm=[0, 1, 3, 2]), 0.5)
        scores = op("MatMul", op("Mul", rotated(heads(y, HEADS)), 0.5), columns)
        weights = op("Softmax", op("Add", scores, op("Where", is_seen, 0.0, -np.inf)), axis=-1)
        attended = op("MatMul", op("Where", op("IsNaN", weights), 0.0, weights), values)
        x = op("Add", x, product(op("Reshape", op("Transpose", attended, perm=[0, 2, 1, 3]), [0, 0, -1]), WIDTH, WIDTH))
        y = norm(x)
        for _ in range(experts):
            gate = product(y, WIDTH, INNER)
            inner = op("Mul", op("Mul", gate, op("Sigmoid", gate)), product(y, WIDTH, INNER))
            x = op("Add", x, product(inner, INNER, WIDTH))
    op("MatMul", norm(x), op("Transpose", table), gives=["logits"])
    return op.to_bytes()


def four_bit():
    """As ONNX Runtime's model builder gives it."""
    op = Writer()
    ids, mask = (op.input(name, TensorProto.INT64, "batch", name) for name in ("input_ids", "attention_mask"))

    def matrix(inputs, outputs):
        codes = op.random.integers(0, 256, (outputs, inputs // 32, 16), np.uint8)
        return op.name_of(codes), op.name_of(op.normal(outputs, inputs // 32, scale=0.4 * inputs**-0.5))

    def product(x, inputs, outputs, weights=None, gives=None):
        form = {"K": inputs, "N": outputs, "bits": 4, "block_size": 32}
        return op("com.microsoft.MatMulNBits", x, *(weights or matrix(inputs, outputs)), gives=gives, **form)

    def added_and_normalised(x, y):
        names = [next(op.names), "", "", next(op.names)]
        op("com.microsoft.SkipSimplifiedLayerNormalization", x, y, op.gains(), epsilon=1e-5, gives=names)
        return names[3], names[0]

    last = op("Cast", op("Sub", op("ReduceSum", mask, [1], keepdims=0), [1]), to=6)
    total = op("Cast", op("Gather", op("Shape", mask), 1), to=6)
    angles = np.outer(np.arange(CONTEXT, dtype=np.float32), FREQUENCIES)
    tables = op.name_of(np.cos(angles)), op.name_of(np.sin(angles))
    codes, scales = matrix(WIDTH, WORDS)
    x = op("com.microsoft.GatherBlockQuantized", op("Reshape", codes, [WORDS, -1]), ids, scales, bits=4, block_size=32)
    y = op("SimplifiedLayerNormalization", x, op.gains(), axis=-1, epsilon=1e-5)
    for block in range(BLOCKS):
        attended = op(
            "com.microsoft.GroupQueryAttention",
            product(y, WIDTH, (HEADS + 2 * KEY_HEADS) * HEAD),
            "",
            "",
            *op.pasts(block, "head"),
            last,
            total,
            *tables,
            num_heads=HEADS,
            kv_num_heads=KEY_HEADS,
            do_rotary=1,
            gives=[next(op.names), f"present.{block}.key", f"present.{block}.value"],
        )
        x, y = added_and_normalised(x, product(attended, WIDTH, WIDTH))
        gate = product(y, WIDTH, INNER)
        inner = op("Mul", op("Mul", gate, op("Sigmoid", gate)), product(y, WIDTH, INNER))
        x, y = added_and_normalised(x, product(inner, INNER, WIDTH))
    product(y, WIDTH, WORDS, (codes, scales), gives=["logits"])
    return op.to_bytes()
