// From the options of load() to the C API's.

import { FRAMES_IN_FLIGHT } from "./engine.js";
import { TexelnetError, check, choose, classOf, isObject, knownSettings } from "./errors.js";
import { call, withArena } from "./native.js";
import { findPort, makeTensor, packShape, positionOf } from "./tensors.js";

/** @import * as api from "./types.js" */

const KEYS = [
  "context",
  "shapes",
  "state",
  "precision",
  "samples",
  "precisionChoice",
  "arithmetic",
  "limits",
  "tune",
  "hints",
  "network",
  "signature",
];

/**
 * Checks what can be checked before the model is fetched.
 * @param {api.Options} given
 */
export function toOptions(given) {
  check(isObject(given), "the options must be an object");
  const options = knownSettings("an option", given, KEYS);
  const { context } = options;
  if (context === null) throw new TexelnetError("no_device", "the context is null: this browser may have no WebGL2");
  check(!context || classOf(context) === "WebGL2RenderingContext", "the context must be a WebGL2 one");
  return options;
}

/**
 * @param {number} handle
 * @param {readonly api.TensorInfo[]} inputs
 * @param {NonNullable<api.Options["shapes"]>} shapes
 * @returns The inputs, with those shapes.
 */
function setShapes(handle, inputs, shapes) {
  const count = inputs.length;
  check(!Array.isArray(shapes) || shapes.length <= count, `there are more shapes than the network's ${count} inputs`);
  const shaped = inputs.map((input) => ({ ...input }));
  for (const [key, shape] of Object.entries(shapes)) {
    const input = Array.isArray(shapes) ? inputs[Number(key)].name : key;
    call("texelnet_options_shape", handle, input, packShape(`"${input}"`, shape), shape.length);
    Object.assign(shaped[findPort(inputs, input)] ?? {}, { shape });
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
  check(initial === undefined || ArrayBuffer.isView(initial), `the initial state of "${input}" must be a typed array`);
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
  check(list.every(ArrayBuffer.isView), "a sample must be a typed array, or a list of one for each input");
  check(list.length === inputs.length, `a sample has ${list.length} inputs, but the network takes ${inputs.length}`);
  withArena((arena) => {
    const tensors = Int32Array.from(inputs, (input, i) =>
      arena.own(makeTensor(/** @type {api.Elements} */ (list[i]), input), "texelnet_tensor_destroy"),
    );
    call("texelnet_options_sample", handle, tensors, tensors.length);
  });
}

/**
 * @param {number} handle
 * @param {readonly api.TensorInfo[]} networkInputs
 * @param {api.Options} options
 */
export function setOptions(handle, networkInputs, options) {
  const { shapes = {}, precision, arithmetic = "fp32", limits = "device", tune, hints = {} } = options;
  const { state = [], samples = [], precisionChoice } = options;
  check(isObject(shapes) && isObject(hints), "shapes and hints must be objects");
  check(Array.isArray(state), "the state must be a list, as in [{output, input}]");
  check(Array.isArray(samples), "the samples must be a list of frames' inputs");
  call("texelnet_options_wait_for_build", handle, false);
  call("texelnet_options_frames_in_flight", handle, FRAMES_IN_FLIGHT);
  if (precision !== undefined) {
    call("texelnet_options_precision", handle, choose("precision", precision, ["fp16", "fp32", "auto"]));
  }
  call("texelnet_options_arithmetic", handle, choose("arithmetic", arithmetic, ["fp16", "fp32"]));
  call("texelnet_options_limits", handle, choose("limits", limits, ["device", "es30-min"]));
  if (tune !== undefined) call("texelnet_options_tune", handle, !!tune);
  const inputs = setShapes(handle, networkInputs, shapes);
  for (const each of state) addState(handle, inputs, each);
  const frameInputs = inputs.filter((_, i) => !state.some(({ input }) => findPort(inputs, input) === i));
  for (const sample of samples) addSample(handle, frameInputs, sample);
  if (precisionChoice !== undefined) call("texelnet_options_precision_choice", handle, JSON.stringify(precisionChoice));
  for (const [key, value] of Object.entries(hints)) call("texelnet_options_hint", handle, key, String(value));
}
