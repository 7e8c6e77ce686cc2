// Sorts out what the caller gave as a frame's inputs.

import { check, classOf, knownSettings } from "./errors.js";
import { toPicture } from "./sources.js";
import { positionOf } from "./tensors.js";

/** @import * as api from "./types.js" */
/** @typedef {api.Shaped | api.Picture | api.EngineOutput} Source */

/**
 * @param {any} input
 * @returns {Source}
 */
function toSource(input) {
  if (ArrayBuffer.isView(input)) return { data: /** @type {api.Elements} */ (input) };
  if (input?.engine !== undefined) return knownSettings("an input's setting", input, ["engine", "output", "input"]);
  // ImageData has data too.
  const isElements = ArrayBuffer.isView(input?.data) && !classOf(input);
  // A frame's own tensors have a name and a type too.
  const keys = ["data", "shape", "input", "name", "alias", "type"];
  return isElements ? knownSettings("an input's setting", input, keys) : toPicture(input);
}

/**
 * Puts each input where its `input` says, or else where it stands in the list.
 * @param {readonly any[]} given
 * @param {readonly api.TensorInfo[]} infos
 */
export function toSources(given, infos) {
  check(typeof given[0] !== "number", "elements must be in a typed array, such as a Float32Array");
  const names = infos.map((info) => info.name).join(", ");
  check(given.length === infos.length, `${given.length} inputs were given, but the network takes: ${names}`);
  /** @type {Source[]} */
  const sources = [];
  for (const [index, input] of given.entries()) {
    const position = positionOf("input", infos, input?.input ?? index);
    check(!sources[position], `input "${infos[position].name}" was given twice`);
    sources[position] = toSource(input);
  }
  return sources;
}
