// From the options of load() to the C API's.

import { FRAMES_IN_FLIGHT } from "./engine.js";
import { TexelnetError, check, classOf, isObject, knownSettings } from "./errors.js";
import { READING_KEYS, WATCHING_KEYS } from "./models.js";
import { call, withArena } from "./native.js";
import { findPort, makeTensor, packShape, positionOf } from "./tensors.js";

/** @import * as api from "./types.js" */

/** @typedef {api.TensorInfo & {starting?: readonly number[]}} Input */

/** @param {any} given */
const isTensor = (given) => ArrayBuffer.isView(given) || ArrayBuffer.isView(given?.data);

const KEYS = [
  "context",
  "shapes",
  "reserve",
  "resizable",
  "sizesKept",
  "state",
  "precision",
  "samples",
  "precisionChoice",
  "arithmetic",
  "limits",
  "tune",
  "hints",
  "network",
  ...READING_KEYS,
  ...WATCHING_KEYS,
];

/**
 * Checks what can be checked before the model is fetched.
 * @param {api.Options} given
 * @param {string[]} keys
 */
export function toOptions(given, keys = KEYS) {
  check(isObject(given), "the options must be an object");
  const options = knownSettings("an option", given, keys);
  const { context, progress, signal } = options;
  check(!progress || typeof progress === "function", "progress must be a function");
  check(!signal || classOf(signal) === "AbortSignal", "the signal must be an AbortSignal");
  signal?.throwIfAborted();
  if (context === null) throw new TexelnetError("no_device", "the context is null: this browser may have no WebGL2");
  check(!context || classOf(context) === "WebGL2RenderingContext", "the context must be a WebGL2 one");
  return options;
}

/**
 * @param {readonly api.TensorInfo[]} inputs
 * @param {api.Shapes} shapes
 * @returns {[string, readonly number[]][]} By the inputs' names.
 */
function namedShapes(inputs, shapes) {
  check(isObject(shapes), "shapes must be in an object or a list");
  const count = inputs.length;
  check(!Array.isArray(shapes) || shapes.length <= count, `there are more shapes than the network's ${count} inputs`);
  return Object.entries(shapes).map(([key, shape]) => [Array.isArray(shapes) ? inputs[Number(key)].name : key, shape]);
}

/**
 * @param {number} handle
 * @param {readonly api.TensorInfo[]} inputs
 * @param {api.Options} options
 * @returns {Input[]} The inputs, with the shapes that they start with.
 */
function setShapes(handle, inputs, { shapes = {}, reserve = {} }) {
  const shaped = inputs.map((input) => ({ ...input }));
  for (const [input, starting] of namedShapes(inputs, shapes)) {
    call("texelnet_options_shape", handle, input, packShape(`"${input}"`, starting), starting.length);
    Object.assign(shaped[findPort(inputs, input)] ?? {}, { starting });
  }
  for (const [input, largest] of namedShapes(inputs, reserve)) {
    call("texelnet_options_reserve", handle, input, packShape(`"${input}"`, largest), largest.length);
  }
  return shaped;
}

/**
 * @param {number} handle
 * @param {readonly api.TensorInfo[]} inputs
 * @param {api.State} state
 */
function addState(handle, inputs, state) {
  const isNamed = typeof state?.output === "string" && typeof state.input === "string";
  check(isNamed, "a state must have the names of an output and of an input");
  const { output, input, initial } = knownSettings("a state's setting", state, ["output", "input", "initial"]);
  const info = inputs[positionOf("input", inputs, input)];
  check(initial === undefined || isTensor(initial), `the initial state of "${input}" must be a typed array`);
  withArena((arena) => {
    const tensor = initial ? arena.own(makeTensor(initial, info), "texelnet_tensor_destroy") : 0;
    call("texelnet_options_state", handle, output, input, tensor);
  });
}

/**
 * @param {number} handle
 * @param {readonly api.TensorInfo[]} inputs
 * @param {unknown} sample
 */
function addSample(handle, inputs, sample) {
  const list = Array.isArray(sample) ? sample : [sample];
  check(list.every(isTensor), "a sample must be a typed array, or a list of one for each input");
  check(list.length === inputs.length, `a sample has ${list.length} inputs, but the network takes ${inputs.length}`);
  withArena((arena) => {
    const tensors = Int32Array.from(inputs, (input, i) =>
      arena.own(makeTensor(list[i], input), "texelnet_tensor_destroy"),
    );
    call("texelnet_options_sample", handle, tensors, tensors.length);
  });
}

/**
 * @param {number} handle
 * @param {readonly api.TensorInfo[]} networkInputs
 * @param {api.Options} options
 * @returns {Input[]} All the network's inputs.
 */
export function setOptions(handle, networkInputs, options) {
  const { precision, arithmetic, limits, resizable, sizesKept, tune } = options;
  const { state = [], samples = [], precisionChoice, hints = {} } = options;
  check(isObject(hints), "hints must be an object");
  check(Array.isArray(state), "the state must be a list, as in [{output, input}]");
  check(Array.isArray(samples), "the samples must be a list of frames' inputs");
  const named = { precision, arithmetic, limits, resizable, sizes_kept: sizesKept, tune };
  for (const [name, value] of Object.entries({ ...named, wait_for_build: false, frames_in_flight: FRAMES_IN_FLIGHT })) {
    if (value !== undefined) call("texelnet_options_set", handle, name, String(value));
  }
  const inputs = setShapes(handle, networkInputs, options);
  for (const each of state) addState(handle, inputs, each);
  const frameInputs = inputs.filter((_, i) => !state.some(({ input }) => findPort(inputs, input) === i));
  for (const sample of samples) addSample(handle, frameInputs, sample);
  if (precisionChoice !== undefined) call("texelnet_options_precision_choice", handle, JSON.stringify(precisionChoice));
  for (const [key, value] of Object.entries(hints)) call("texelnet_options_hint", handle, key, String(value));
  return inputs;
}
