// From a model's URL or bytes to the C API's network.

import { TexelnetError, check, isObject } from "./errors.js";
import { bytesOf, isBlob, isUrl, nameOf, readInPieces } from "./files.js";
import { OUT, call, get, start, wasm, withArena } from "./native.js";
import { makeTensor } from "./tensors.js";
import { Weights, withWeights } from "./weights.js";

/** @import * as api from "./types.js" */
/** @typedef {{name: string, type: number, shape: (number | string | null)[] | null}} DeclaredPort */
/** @typedef {{inputs: DeclaredPort[], outputs: DeclaredPort[]}} Metadata */
/** @typedef {{handle: number, weights: Weights[]}} Read A network of the C API. */

const UNNAMED = "the model in memory";

export const READING_KEYS = ["signature", "constants", "externalData"];
export const WATCHING_KEYS = ["progress", "signal"];

/**
 * @param {number} loader
 * @returns {Metadata}
 */
export const metadataOf = (loader) =>
  JSON.parse(wasm.UTF8ToString(call("texelnet_loader_onnx_metadata", loader, OUT)[0]));

/**
 * Bytes may have changed by then, and pages revoke a blob: URL once they have loaded it.
 * @param {unknown} file
 */
const canBeReadAgain = (file) => isBlob(file) || (isUrl(file) && !String(file).startsWith("blob:"));

/**
 * Where a file of the model's weights is: as the caller says, or else beside the model.
 * @param {string} name
 * @param {any} model
 * @param {Record<string, api.Model>} given
 */
function locate(name, model, given) {
  const plain = (/** @type {string} */ path) => path.replace(/^\.\//, "");
  const [, file] = Object.entries(given).find(([path]) => plain(path) === plain(name)) ?? [];
  if (file !== undefined) return file;
  const address = isUrl(model) ? new Request(model).url : "";
  if (/^(blob:|data:|$)/.test(address)) {
    throw new TexelnetError("io", `it keeps weights in the file "${name}": give that in the option externalData`);
  }
  return new URL(name.split("/").map(encodeURIComponent).join("/"), address);
}

/**
 * @param {number} loader
 * @param {NonNullable<api.LoadOptions["constants"]>} constants
 */
function setConstants(loader, constants) {
  if (Object.keys(constants).length === 0) return; // A .tflite model has no such metadata.
  const { inputs } = metadataOf(loader);
  for (const [name, given] of Object.entries(constants)) {
    const declared = inputs.find((input) => input.name === name)?.shape ?? [-1];
    const shape = declared.map((size) => (typeof size === "number" ? size : -1));
    const elements = typeof given === "number" ? Float64Array.of(given) : given;
    withArena((arena) => {
      const tensor = arena.own(makeTensor(elements, { name, shape }), "texelnet_tensor_destroy");
      call("texelnet_loader_constant", loader, name, tensor);
    });
  }
}

/**
 * @param {unknown} model
 * @param {api.Options & Required<Pick<api.Options, "signature" | "constants" | "externalData">>} options
 * @param {(loader: number) => void} inspect
 * @returns {Promise<Read>}
 */
async function loadInPieces(model, options, inspect) {
  const { signature, constants, externalData, progress, signal } = options;
  const weights = new Weights(options.context);
  const goesToGpu = [model, ...Object.values(externalData)].every(canBeReadAgain);
  let loader = 0;
  // The module and the model are fetched at the same time.
  const started = start().then(
    () => (loader = goesToGpu ? weights.makeLoader() : call("texelnet_loader_create", OUT)[0]),
  );
  const settled = started.catch(() => {});
  /** @type {(name: string, file: any, what: string) => Promise<void>} */
  async function append(name, file, what) {
    // A relative address would lead elsewhere once the page has changed its own.
    const base = globalThis.document?.baseURI ?? location.href;
    await readInPieces(file, what, { progress, signal }, async (piece) => {
      await started;
      call("texelnet_loader_append", loader, name, piece, piece.length);
      weights.throwIfFailed();
    });
    if (goesToGpu) weights.files.push([name, isUrl(file) ? new URL(file, base) : file]);
  }
  try {
    await append("", model, "a model");
    await started;
    for (let index = 0, text; ([text] = call("texelnet_loader_external_file", loader, index, OUT))[0]; index++) {
      const name = wasm.UTF8ToString(text);
      call("texelnet_loader_append", loader, name, 0, 0); // An empty file has no piece.
      await append(name, locate(name, model, externalData), `the external data "${name}"`);
    }
    setConstants(loader, constants);
    inspect(loader);
    const [handle] = await withWeights([weights], signal, () =>
      call("texelnet_loader_network", loader, signature, OUT),
    );
    return { handle, weights: [weights] };
  } finally {
    void settled.then(() => loader && get("texelnet_loader_destroy", loader));
  }
}

/**
 * @param {unknown} model With a hand-coded `network`, it is that network's weights.
 * @param {api.Options} options
 * @param {(loader: number) => void} inspect Is shown the model once it has all arrived.
 * @returns {Promise<Read>}
 */
export async function readModel(model, options, inspect = () => {}) {
  const { network, signature = "", constants = {}, externalData = {} } = options;
  check(typeof signature === "string", "the signature must be a name");
  check(isObject(constants) && isObject(externalData), "constants and externalData must be objects, by name");
  try {
    if (network === undefined)
      return await loadInPieces(model, { ...options, signature, constants, externalData }, inspect);
    const [bytes] = await Promise.all([bytesOf(model, "a model", options), start()]);
    return { handle: call("texelnet_web_network", String(network), bytes, bytes.length, OUT)[0], weights: [] };
  } catch (error) {
    const name = nameOf(model);
    const isUnnamed = error instanceof TexelnetError && !error.cause && !error.message.startsWith(`${name} `);
    if (name && isUnnamed) error.message = `${name}: ${error.message.replace(`${UNNAMED}: `, "")}`;
    throw error;
  }
}
