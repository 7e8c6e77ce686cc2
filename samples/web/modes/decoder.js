// Calls the C++ that reads a detector's results and labels for the programs too: see ../detector_module.cpp.

import { download, once } from "./download.js";

/** @import { Tensor, TensorInfo } from "texelnet" */
/** @import { FindSettings, Labels } from "./mode.js" */

const MAX_LABELS_BYTES = 16 << 20;

const fetchWasm = once(async () => (await download("modes/detector_module.wasm")).arrayBuffer());

/** @param {unknown} cause */
function lackScript(cause) {
  throw new Error("modes/detector_module.js cannot be fetched. Check your connection, and reload the page", { cause });
}

/** Serves one detector. */
export class Decoder {
  #wasm;

  /** @param {import("./detector_module.js").Module} wasm */
  constructor(wasm) {
    this.#wasm = wasm;
  }

  /** Only those who detect objects fetch the module. */
  static async create() {
    const script = import("./detector_module.js");
    const [wasmBinary] = await Promise.all([fetchWasm(), script.catch(lackScript)]);
    return new Decoder(await (await script).default({ wasmBinary }));
  }

  /**
   * @param {Uint8Array} model
   * @returns {string[]} What could not be read.
   */
  readMetadata(model) {
    return this.#call("metadata", null, model);
  }

  /** @param {Labels} labels */
  checkLabels({ name, bytes }) {
    this.#call("check_labels", name, bytes);
  }

  /**
   * @param {readonly TensorInfo[]} inputs
   * @returns {number[][]}
   */
  shapes(inputs) {
    return this.#call("shapes", inputs);
  }

  /**
   * Gives the position of the picture's input, how to normalise it, and the numbers for any other input.
   * @param {{inputs: readonly TensorInfo[], outputs: readonly TensorInfo[]}} engine
   * @param {FindSettings} settings
   * @returns {{picture: number, colours: {mean?: number, deviation?: number}, size: number[]}}
   */
  prepare({ inputs, outputs }, { labels, boxLayout = "" }) {
    return this.#call("prepare", { inputs, outputs, boxLayout, labelsName: labels?.name }, labels?.bytes);
  }

  /**
   * The corners are the left, top, right and bottom, as fractions of the picture.
   * @param {Tensor[]} outputs
   * @returns {{corners: number[], score: number, classIndex: number, label: string}[]}
   */
  boxes(outputs) {
    const lists = outputs.map(({ data }) => Array.from(/** @type {ArrayLike<number | bigint>} */ (data), Number));
    return this.#call("boxes", lists);
  }

  /**
   * @param {string} name
   * @param {unknown} request
   * @param {Uint8Array} file
   */
  #call(name, request, file = new Uint8Array()) {
    const wasm = this.#wasm;
    const json = new TextEncoder().encode(`${JSON.stringify(request)}\0`);
    const start = wasm._malloc(file.length + json.length);
    if (!start) throw new Error(`there is no room for ${file.length + json.length} more bytes`);
    try {
      wasm.HEAPU8.set(file, start);
      wasm.HEAPU8.set(json, start + file.length);
      const reply = JSON.parse(wasm.UTF8ToString(wasm[`_detector_${name}`](start + file.length, start, file.length)));
      if ("error" in reply) throw new Error(reply.error);
      return reply.result;
    } finally {
      wasm._free(start);
    }
  }
}

/**
 * Throws unless it is a labels file.
 * @param {File} file
 * @returns {Promise<Labels>}
 */
export async function readLabels(file) {
  if (file.size > MAX_LABELS_BYTES) throw new Error(`${file.name} is too large for a labels file.`);
  const saved = new Uint8Array(await file.arrayBuffer());
  const utf16 = { "255,254": "utf-16le", "254,255": "utf-16be" }[saved.subarray(0, 2).join()];
  const labels = {
    name: file.name,
    bytes: utf16 ? new TextEncoder().encode(new TextDecoder(utf16).decode(saved)) : saved,
  };
  (await Decoder.create()).checkLabels(labels);
  return labels;
}
