// Between ONNX Runtime's tensors and ours.

import { Tensor } from "onnxruntime-common";
import { TexelnetError, check } from "../errors.js";
import { OUT, call, get, read, withArena } from "../native.js";
import { numberOfType, typeOf } from "../tensors.js";

/** @import * as api from "../types.js" */
/** @typedef {Set<WeakRef<Tensor>>} Unread The tensors of a session that are only on the GPU. */

/** The types that ONNX Runtime lets a tensor on the GPU have. */
const GPU_TYPES = ["float32", "float16", "int32", "int64", "uint32", "uint8", "boolean"];

/**
 * What each tensor stands for, until its elements are read. After that the caller may change them.
 * @type {WeakMap<object, api.KeptOutput>}
 */
const onGpu = new WeakMap();

/**
 * @param {api.DataType} type
 * @returns {any}
 */
const spelled = (type) => (type === "boolean" ? "bool" : type === "bfloat16" ? "float32" : type);

/**
 * @param {number} number As ONNX numbers the types.
 * @returns {Tensor.Type}
 */
export const typeNameOf = (number) => ({ 0: "float32", 21: "uint8", 22: "int8" })[number] ?? spelled(typeOf(number)[0]);

/**
 * ONNX Runtime holds halves as their bits, where we hold them as floats.
 * @param {ArrayBufferView & {length: number}} elements
 * @param {api.DataType} from
 * @param {api.DataType} to
 */
function cast(elements, from, to) {
  return withArena((arena) => {
    const own = (/** @type {number[]} */ [tensor]) => arena.own(tensor, "texelnet_tensor_destroy");
    const shape = BigInt64Array.of(BigInt(elements.length));
    const given = own(call("texelnet_tensor_create", numberOfType(from), shape, 1, elements, elements.byteLength, OUT));
    const result = own(call("texelnet_tensor_cast", given, numberOfType(to), OUT));
    return read(get("texelnet_tensor_data", result), get("texelnet_tensor_byte_size", result));
  });
}

/**
 * The tensor may come from another copy of onnxruntime-common, so only its fields count.
 * @param {string} name
 * @param {Tensor} tensor
 * @returns {api.Input}
 */
export function toInput(name, tensor) {
  check(Array.isArray(tensor?.dims), `input "${name}" must be a Tensor`);
  const kept = onGpu.get(tensor);
  if (kept && tensor.location === "gpu-buffer" && String(kept.shape) === String(tensor.dims)) return kept;
  if (["string", "int4", "uint4"].includes(tensor.type)) {
    throw new TexelnetError("unsupported", `input "${name}" is of ${tensor.type}, which is not supported`);
  }
  const data = /** @type {api.Elements} */ (tensor.data);
  return {
    data: tensor.type === "float16" ? new Float32Array(cast(data, "float16", "float32")) : data,
    shape: tensor.dims,
  };
}

/**
 * @param {api.Tensor} output
 * @param {Tensor | null} [into]
 */
export function fromOutput({ name, type, shape, data }, into) {
  const elements = type === "float16" ? new Uint16Array(cast(data, "float32", "float16")) : data;
  const tensor = new Tensor(spelled(type), /** @type {any} */ (elements), [...shape]);
  if (!into) return tensor;
  const form = (/** @type {Tensor} */ one) => `${one.type}[${one.dims}]`;
  check(form(into) === form(tensor), `output "${name}" is ${form(tensor)}, and cannot fill ${form(into)}`);
  /** @type {any} */ (into.data).set(tensor.data);
  return into;
}

/**
 * Its location is "gpu-buffer", which tells a library to dispose of it. WebGL can read without a promise, so `data`
 * works too, and a program that knows nothing of the GPU need not change.
 * @param {api.KeptOutput} kept
 * @param {Unread} unread
 * @returns {Tensor}
 */
export function fromKept(kept, unread) {
  if (!GPU_TYPES.includes(kept.type)) {
    const output = kept.read();
    kept.dispose();
    return fromOutput(output);
  }
  /** @type {any} */
  let onHost;
  function leaveGpu() {
    kept.dispose();
    unread.delete(reference);
  }
  function elements() {
    onHost ??= fromOutput(kept.read()).data;
    onGpu.delete(tensor);
    leaveGpu();
    return onHost;
  }
  const tensor = Tensor.fromGpuBuffer(/** @type {any} */ (kept), {
    dataType: spelled(kept.type),
    dims: [...kept.shape],
    download: async () => elements(),
    dispose: leaveGpu,
  });
  const reference = new WeakRef(tensor);
  unread.add(reference);
  onGpu.set(tensor, kept);
  return Object.defineProperty(tensor, "data", { get: elements });
}
