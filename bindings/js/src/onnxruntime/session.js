// What onnxruntime-common asks of a backend's session.

import { check } from "../errors.js";
import { load } from "../index.js";
import { metadataOf, readModel } from "../models.js";
import { Network } from "../network.js";
import { toOptions } from "../options.js";
import { fromKept, fromOutput, toInput, typeNameOf } from "./tensors.js";

/** @import * as ort from "onnxruntime-common" */
/** @import * as api from "../types.js" */
/** @import { DeclaredPort, Metadata } from "../models.js" */
/** @typedef {ort.InferenceSession.SessionOptions} SessionOptions */

/**
 * The other session options tune ONNX Runtime's own code, and change no result.
 * @param {SessionOptions} options
 * @returns {api.Options}
 */
function ownOptionsIn({ executionProviders = [], externalData = [] }) {
  const provider = executionProviders.find((each) => typeof each === "object" && each.name === "texelnet");
  const own = Object.entries(provider ?? {}).filter(([key]) => key !== "name");
  const files = externalData.map((file) => {
    const { path, data } = /** @type {{path?: string, data?: unknown}} */ (file);
    check(typeof file === "string" || path, "external data must be a URL, or {path, data}");
    return typeof file === "string" ? [file, file] : [path, data];
  });
  const options = toOptions({ externalData: Object.fromEntries(files), ...Object.fromEntries(own) });
  check(!options.state, "a session takes all of a model's inputs, so the option state needs load()");
  return options;
}

/**
 * @param {DeclaredPort} port
 * @returns {ort.InferenceSession.ValueMetadata}
 */
function describe({ name, type, shape }) {
  return { name, isTensor: true, type: typeNameOf(type), shape: (shape ?? []).map((size) => size ?? "") };
}

/** @implements {ort.InferenceSessionHandler} */
export class Session {
  #engine;
  #locations;
  /** @type {import("./tensors.js").Unread} */
  #unread = new Set();

  /**
   * @param {string | Uint8Array} model
   * @param {SessionOptions} sessionOptions
   */
  static async create(model, sessionOptions = {}) {
    const { constants, externalData, ...options } = ownOptionsIn(sessionOptions);
    /** @type {Metadata} */
    let metadata = { inputs: [], outputs: [] };
    const reading = { ...options, constants, externalData };
    const network = new Network(await readModel(model, reading, (loader) => (metadata = metadataOf(loader))), true);
    try {
      return new Session(await load(network, options), metadata, sessionOptions.preferredOutputLocation);
    } finally {
      network.dispose();
    }
  }

  /**
   * @param {api.Engine} engine
   * @param {Metadata} metadata
   * @param {SessionOptions["preferredOutputLocation"]} locations
   */
  constructor(engine, metadata, locations) {
    this.#engine = engine;
    this.#locations = locations;
    this.inputNames = engine.inputs.map(({ name }) => name);
    this.outputNames = engine.outputs.map(({ name }) => name);
    this.inputMetadata = metadata.inputs.filter(({ name }) => this.inputNames.includes(name)).map(describe);
    this.outputMetadata = metadata.outputs.map(describe);
  }

  /**
   * @param {ort.SessionHandler.FeedsType} feeds
   * @param {ort.SessionHandler.FetchesType} fetches An output that is not null there is filled.
   * @param {ort.InferenceSession.RunOptions} options
   */
  async run(feeds, fetches, options) {
    check(!options.terminate, "the run options say to terminate");
    const inputs = Object.entries(feeds).map(([input, tensor]) => [input, toInput(input, tensor)]);
    const wanted = Object.keys(fetches);
    const staying = wanted.filter((name) => !fetches[name] && this.#staysOnGpu(name));
    const frame = this.#engine.run(
      Object.fromEntries(inputs),
      wanted.filter((name) => !staying.includes(name)),
    );
    // Asking now puts these ahead of any other run's frame.
    const keeping = staying.map((name) => this.#engine.keepOutput(name));
    try {
      const [read, ...kept] = await Promise.all([frame, ...keeping]);
      const tensors = new Map([
        ...read.map((output) => /** @type {const} */ ([output.name, fromOutput(output, fetches[output.name])])),
        ...kept.map((output) => /** @type {const} */ ([output.name, fromKept(output, this.#unread)])),
      ]);
      return Object.fromEntries(wanted.map((name) => [name, /** @type {ort.Tensor} */ (tensors.get(name))]));
    } catch (error) {
      for (const output of keeping) output.then((kept) => kept.dispose()).catch(() => {});
      throw error;
    }
  }

  /** ONNX Runtime's tensors outlive their session. */
  async dispose() {
    await Promise.allSettled([...this.#unread].map((tensor) => tensor.deref()?.getData()));
    this.#engine.dispose();
  }

  startProfiling() {}

  endProfiling() {}

  /**
   * A decoder's cache does unless the caller says otherwise. The next run appends to it in place.
   * @param {string} name
   */
  #staysOnGpu(name) {
    const location = typeof this.#locations === "string" ? this.#locations : this.#locations?.[name];
    if (location?.startsWith("cpu")) return false;
    return name.startsWith("present") && this.inputNames.some((input) => input.startsWith("past"));
  }
}
