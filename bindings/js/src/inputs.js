// Sorts out what the caller gave as a frame's inputs.

import { check, classOf, isObject, knownSettings } from "./errors.js";
import { KeptOutput } from "./kept.js";
import { hasPicture, toPicture } from "./sources.js";
import { findPort, positionOf } from "./tensors.js";

/** @import * as api from "./types.js" */
/** @typedef {api.Shaped | api.Picture | api.EngineOutput | KeptOutput} Source */

/**
 * @param {any} input
 * @returns {Source}
 */
function toSource(input) {
  const isPlain = typeof input === "number" || Array.isArray(input);
  check(!isPlain, "elements must be in a typed array, such as a Float32Array");
  if (input instanceof KeptOutput) return input;
  if (ArrayBuffer.isView(input)) return { data: /** @type {api.Elements} */ (input) };
  if (input?.engine !== undefined) return knownSettings("an input's setting", input, ["engine", "output", "input"]);
  // ImageData has data too.
  const isElements = ArrayBuffer.isView(input?.data) && !classOf(input);
  // A frame's own tensors have a name and a type too.
  const keys = ["data", "shape", "input", "name", "alias", "type"];
  return isElements ? knownSettings("an input's setting", input, keys) : toPicture(input);
}

/**
 * Whether it lists inputs by name, and is not one input with its settings. The name "image" or "data" can be either.
 * @param {any} given
 * @param {readonly api.TensorInfo[]} infos
 */
function isByName(given, infos) {
  const isPlain = isObject(given) && !Array.isArray(given) && !classOf(given) && !(given instanceof KeptOutput);
  if (!isPlain) return false;
  if (infos.length > 1 && Object.keys(given).some((key) => findPort(infos, key) >= 0)) return true;
  return !ArrayBuffer.isView(given.data) && !hasPicture(given) && given.engine === undefined;
}

/**
 * Puts each input where its name or its `input` says, or else where it stands in the list.
 * @param {any} given
 * @param {readonly api.TensorInfo[]} infos
 */
export function toSources(given, infos) {
  const byName = isByName(given, infos);
  /** @type {[string | number, any][]} */
  const entries = byName ? Object.entries(given) : [given].flat().map((one, index) => [one?.input ?? index, one]);
  const listed = entries.map(([which, input]) => /** @type {const} */ ([which, toSource(input)]));
  const names = infos.map((info) => info.name).join(", ");
  const isComplete = byName || listed.length === infos.length;
  check(isComplete, `${listed.length} inputs were given, but the network takes: ${names}`);
  /** @type {Source[]} */
  const sources = [];
  for (const [which, source] of listed) {
    const position = positionOf("input", infos, which);
    check(!sources[position], `input "${infos[position].name}" was given twice`);
    sources[position] = source;
  }
  infos.forEach(({ name }, position) => check(sources[position], `input "${name}" is missing`));
  return sources;
}
