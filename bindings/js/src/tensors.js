import { check, choose } from "./errors.js";
import { OUT, call, get, read, wasm, withArena } from "./native.js";

/** @import { DataType, Elements, Shaped, TensorInfo } from "./types.js" */

/**
 * Each type's name and array, by the number that ONNX gives it.
 * @type {Map<number, [DataType, new (buffer: ArrayBuffer) => Elements]>}
 */
const TYPES = new Map(
  /** @type {[number, [DataType, new (buffer: ArrayBuffer) => Elements]][]} */ ([
    [1, ["float32", Float32Array]],
    [2, ["uint8", Uint8Array]],
    [3, ["int8", Int8Array]],
    [4, ["uint16", Uint16Array]],
    [5, ["int16", Int16Array]],
    [6, ["int32", Int32Array]],
    [7, ["int64", BigInt64Array]],
    [9, ["boolean", Uint8Array]],
    [10, ["float16", Float32Array]],
    [11, ["float64", Float64Array]],
    [12, ["uint32", Uint32Array]],
    [13, ["uint64", BigUint64Array]],
    [16, ["bfloat16", Float32Array]],
  ]),
);

/**
 * What elements are for. It has no name if they are a constant. `starting` is its shape in the options.
 * @typedef {{name?: string, shape: readonly number[], starting?: readonly number[]}} Port
 */

/** @param {readonly number[]} shape */
const productOf = (shape) => shape.reduce((product, size) => product * size, 1);

/** @param {number} number */
export function typeOf(number) {
  const type = TYPES.get(number);
  check(type, `there is no element type ${number}`);
  return type;
}

/** @param {DataType} name */
export function numberOfType(name) {
  const names = Array.from(TYPES.values(), ([each]) => each);
  return [...TYPES.keys()][choose("the type", name, names)];
}

/**
 * @param {string} what
 * @param {readonly number[]} shape
 */
export function packShape(what, shape) {
  check(Array.isArray(shape) && shape.every(Number.isInteger), `the shape of ${what} must be whole numbers`);
  return BigInt64Array.from(shape, BigInt);
}

/**
 * @param {number} sizes
 * @param {number} rank
 */
function readShape(sizes, rank) {
  return Object.freeze(Array.from(new BigInt64Array(read(sizes, 8 * rank)), Number));
}

/**
 * @param {number} owner An engine or a network.
 * @param {string} count The C function that counts the inputs or the outputs.
 * @param {string} item The one that describes each.
 * @returns {readonly TensorInfo[]}
 */
export function describe(owner, count, item) {
  return Object.freeze(Array.from({ length: get(count, owner) }, (_, index) => describeOne(owner, item, index)));
}

/**
 * @param {number} owner
 * @param {string} item
 * @param {number} index
 * @returns {TensorInfo}
 */
export function describeOne(owner, item, index) {
  const [name, type, sizes, rank] = call(item, owner, index, OUT, OUT, OUT, OUT);
  return Object.freeze({ name: wasm.UTF8ToString(name), type: typeOf(type)[0], shape: readShape(sizes, rank) });
}

/**
 * The position of the input or output that has this name or alias, or else -1.
 * @param {readonly TensorInfo[]} infos
 * @param {string} wanted
 */
export function findPort(infos, wanted) {
  const position = infos.findIndex(({ name }) => name === wanted);
  return position >= 0 ? position : infos.findIndex(({ alias }) => alias === wanted);
}

/**
 * Adds the aliases that a network's ports of the same names have.
 * @param {readonly TensorInfo[]} infos
 * @param {Map<string, string>} aliases
 * @returns {readonly TensorInfo[]}
 */
export function withAliases(infos, aliases) {
  const add = (/** @type {TensorInfo} */ info) => Object.freeze({ ...info, alias: aliases.get(info.name) });
  return Object.freeze(infos.map((info) => (aliases.get(info.name) ? add(info) : info)));
}

/**
 * The position of an input or output that is given by name or by position.
 * @param {"input" | "output"} what
 * @param {readonly TensorInfo[]} infos
 * @param {string | number} which
 */
export function positionOf(what, infos, which) {
  const names = infos.map((info) => info.name);
  const position = typeof which === "string" ? findPort(infos, which) : which;
  check(position in names, `there is no ${what} ${JSON.stringify(which)}; the network has: ${names.join(", ")}`);
  return position;
}

/**
 * The shape of bare elements. That is the one which their input starts with, if they fill it. Otherwise one open size
 * follows from their number, and an open batch before it is 1.
 * @param {number} count
 * @param {Port} input
 */
function shapeFor(count, { shape, starting = shape }) {
  if (!starting.includes(-1) && (productOf(starting) === count || !shape.includes(-1))) return starting;
  const sizes = shape.map((size, axis) => (size === -1 && axis === 0 && shape.lastIndexOf(-1) > 0 ? 1 : size));
  const missing = count / productOf(sizes.filter((size) => size !== -1));
  const isClear = sizes.indexOf(-1) === sizes.lastIndexOf(-1) && Number.isInteger(missing);
  return isClear ? sizes.map((size) => (size === -1 ? missing : size)) : starting;
}

/**
 * @param {Elements | Shaped} given
 * @param {Port} input
 * @returns {number} A tensor's handle.
 */
export function makeTensor(given, input) {
  const what = input.name === undefined ? "a constant" : `input "${input.name}"`;
  const elements = ArrayBuffer.isView(given) ? given : given?.data;
  check(ArrayBuffer.isView(elements), `${what} must be a typed array`);
  const shape = (ArrayBuffer.isView(given) ? undefined : given.shape) ?? shapeFor(elements.length, input);
  const sizes = packShape(what, shape);
  check(!shape.includes(-1), `${what} has open sizes, ${shape.join("x").replaceAll("-1", "?")}: give {data, shape}`);
  // By name, since an array from another frame has that frame's classes.
  const arrayName = elements[Symbol.toStringTag]?.replace("Clamped", "");
  const [type] = [...TYPES].find(([, [, array]]) => array.name === arrayName) ?? [];
  check(type, `${what} cannot be a ${elements.constructor.name}`);
  const size = productOf(shape);
  check(elements.length === size, `${what} is ${shape.join("x")}: ${size} elements, not ${elements.length}`);
  return call("texelnet_tensor_create", type, sizes, shape.length, elements, elements.byteLength, OUT)[0];
}

/** @param {number} tensor */
export function toTensor(tensor) {
  const shape = readShape(get("texelnet_tensor_shape", tensor), get("texelnet_tensor_rank", tensor));
  return { type: typeOf(get("texelnet_tensor_type", tensor))[0], shape, data: readTensor(tensor) };
}

/**
 * @param {number} tensor
 * @returns {Elements}
 */
function readTensor(tensor) {
  const [type, array] = typeOf(get("texelnet_tensor_type", tensor));
  return withArena((arena) => {
    const float32 = 1;
    const source = type.endsWith("float16")
      ? arena.own(call("texelnet_tensor_cast", tensor, float32, OUT)[0], "texelnet_tensor_destroy")
      : tensor;
    return new array(read(get("texelnet_tensor_data", source), get("texelnet_tensor_byte_size", source)));
  });
}
