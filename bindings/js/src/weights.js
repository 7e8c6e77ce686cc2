// A model's weights on the GPU, from when they arrive until a plan has them. See "Shared weights" in
// docs/architecture.md.

import { contextLost, hiddenContext } from "./device.js";
import { TexelnetError } from "./errors.js";
import { readInPieces } from "./files.js";
import { OUT, call, get, wasm } from "./native.js";

/** @import { Store } from "./texelnet.js" */

/** One download may follow a lost context, and one more a build that failed after it had spent some weights. */
const MOST_DOWNLOADS_AGAIN = 2;

/** @type {Map<number, Partial<Store>>} */
const stores = new Map();
let storeCount = 0;

/**
 * A loader whose weights go to the store.
 * @param {Partial<Store>} store It must not throw, since WebAssembly calls it.
 */
function loaderFor(store) {
  wasm.callStore = (number, method, piece, bytes) => {
    const called = stores.get(number);
    if (method === "close") stores.delete(number);
    return called?.[method]?.(piece, bytes);
  };
  stores.set(++storeCount, store);
  return call("texelnet_web_loader", storeCount, OUT)[0];
}

/** @param {Uint8Array} bytes */
function checksumOf(bytes) {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  let sum = bytes.subarray(4 * words.length).reduce((all, byte) => (all << 8) | byte, bytes.length);
  for (let i = 0; i < words.length; i++) sum = Math.imul((sum << 5) ^ (sum >>> 27) ^ words[i], 0x9e3779b1);
  return sum;
}

/** The store of engine/core/weight_store.hpp, with a buffer for each piece. */
export class Weights {
  /** @type {[string, unknown][]} The model's files, by the names that a loader knows. */
  files = [];
  /** Whether a read has failed that fetching the model again would mend. */
  isMissed = false;

  #context;
  /** @type {WebGL2RenderingContext | undefined} */
  #gl;
  /** @type {Map<number, WebGLBuffer>} */
  #buffers = new Map();
  /** @type {Map<number, number>} Of each piece that may yet be read. */
  #checksums = new Map();
  /** @type {Set<number>} What the only engine has spent, and a network may still need. */
  #spent = new Set();
  #networks = 0;
  #engines = 0;
  #hasDeletedSpent = false;
  #keepsAll = false;
  #hasModelChanged = false;
  #closing = new AbortController();
  /** @type {Promise<void> | undefined} */
  #fetching;
  /** @type {unknown} What went wrong where it could not be thrown. */
  #failure;

  /** @param {WebGL2RenderingContext} [context] */
  constructor(context) {
    this.#context = context;
  }

  makeLoader() {
    return loaderFor(this);
  }

  /**
   * Counts those that may read the weights.
   * @param {number} networks How many more there are from which the caller can build an engine.
   * @param {number} engines
   */
  addHolders(networks, engines) {
    this.#networks += networks;
    this.#engines += engines;
    if (engines !== 0) this.#spent.clear();
    this.#deleteSpent();
  }

  throwIfFailed() {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
  }

  /**
   * False while the model is fetched again.
   * @param {boolean} needsAll Otherwise it is fetched only once a read has failed.
   */
  ready(needsAll) {
    this.throwIfFailed();
    if (needsAll && !this.#fetching && !this.#isWhole()) this.#miss();
    if (this.isMissed && !this.#fetching) this.fetchAgain().catch((error) => (this.#failure = error));
    return !this.isMissed;
  }

  fetchAgain() {
    return (this.#fetching ??= this.#refill().finally(() => {
      this.isMissed = false;
      this.#fetching = undefined;
    }));
  }

  /** @type {Store["write"]} */
  write(piece, bytes) {
    this.#checksums.set(piece, checksumOf(bytes));
    this.#upload(piece, bytes);
  }

  /** @type {Store["read"]} */
  read(piece, bytes) {
    const buffer = this.#liveBuffers().get(piece);
    if (!buffer) {
      this.#miss();
      return false;
    }
    this.#withBound(buffer, (gl) => gl.getBufferSubData(gl.COPY_READ_BUFFER, 0, bytes));
    // A context that is being lost gives nothing, and does not say so.
    return checksumOf(bytes) === this.#checksums.get(piece);
  }

  /** @type {Store["spend"]} */
  spend(piece) {
    if (this.#engines === 1) this.#spent.add(piece);
    this.#deleteSpent();
  }

  /** @type {Store["drop"]} */
  drop(piece) {
    this.#checksums.delete(piece);
    this.#delete(piece);
  }

  close() {
    this.#closing.abort();
  }

  #miss() {
    this.isMissed = true;
    // An engine that has needed spent weights may do so again, and one more download is enough.
    this.#keepsAll ||= this.#hasDeletedSpent;
  }

  async #refill() {
    const awaited = new Set(this.#checksums.keys());
    const loader = loaderFor({
      write: (piece, bytes) => {
        if (checksumOf(bytes) !== this.#checksums.get(piece)) return;
        awaited.delete(piece);
        if (!this.#liveBuffers().has(piece)) this.#upload(piece, bytes);
      },
    });
    try {
      for (const [name, file] of this.#hasModelChanged ? [] : this.files) {
        await readInPieces(file, "a model", { signal: this.#closing.signal, cache: "force-cache" }, (bytes) => {
          call("texelnet_loader_append", loader, name, bytes, bytes.length);
          this.throwIfFailed();
        });
      }
      this.#hasModelChanged = [...awaited].some((piece) => this.#checksums.has(piece));
      if (this.#hasModelChanged) throw new TexelnetError("io", "the model has changed since it was loaded");
      if (!this.#isWhole()) throw contextLost();
    } catch (error) {
      if (error instanceof TexelnetError) error.message = `the weights must be read again, but ${error.message}`;
      throw error;
    } finally {
      get("texelnet_loader_destroy", loader);
    }
  }

  /**
   * @param {number} piece
   * @param {Uint8Array} bytes
   */
  #upload(piece, bytes) {
    try {
      const buffers = this.#liveBuffers();
      const gl = (this.#gl = this.#context ?? hiddenContext());
      gl.canvas.addEventListener("webglcontextlost", this.#forgetBuffers, { signal: this.#closing.signal });
      while (this.#context && gl.getError()); // Those are the page's.
      const buffer = gl.createBuffer();
      buffers.set(piece, buffer);
      this.#withBound(buffer, () => gl.bufferData(gl.COPY_READ_BUFFER, bytes, gl.STATIC_DRAW));
      // This also waits, so that the browser's queue of uploads does not grow.
      if (gl.getError() === gl.OUT_OF_MEMORY) {
        this.#delete(piece);
        throw new TexelnetError("out_of_memory", "the GPU has too little memory for the model's weights");
      }
    } catch (error) {
      this.#failure = error;
    }
  }

  #liveBuffers() {
    if (this.#gl?.isContextLost()) this.#forgetBuffers();
    return this.#buffers;
  }

  /** @type {(event?: Event) => void} A context that has been replaced may tell of its loss only now. */
  #forgetBuffers = (event) => {
    if (event && event.target !== this.#gl?.canvas) return;
    this.#buffers.clear();
    this.#hasDeletedSpent = false;
  };

  #isWhole() {
    return this.#liveBuffers().size === this.#checksums.size;
  }

  #deleteSpent() {
    if (this.#networks > 0 || this.#keepsAll) return;
    for (const piece of this.#spent) this.#delete(piece);
    this.#hasDeletedSpent ||= this.#spent.size > 0;
    this.#spent.clear();
  }

  /** @param {number} piece */
  #delete(piece) {
    this.#gl?.deleteBuffer(this.#liveBuffers().get(piece) ?? null);
    this.#buffers.delete(piece);
  }

  /**
   * @param {WebGLBuffer} buffer
   * @param {(gl: WebGL2RenderingContext) => void} work
   */
  #withBound(buffer, work) {
    const gl = /** @type {WebGL2RenderingContext} */ (this.#gl);
    const before = gl.getParameter(gl.COPY_READ_BUFFER_BINDING);
    gl.bindBuffer(gl.COPY_READ_BUFFER, buffer);
    work(gl);
    gl.bindBuffer(gl.COPY_READ_BUFFER, before);
  }
}

/**
 * Gives nothing if the work failed for want of weights. It can be done again once they are ready().
 * @template T
 * @param {readonly Weights[]} weights
 * @param {() => T} work
 */
export function unlessMissed(weights, work) {
  try {
    return work();
  } catch (error) {
    if (weights.some((each) => each.isMissed)) return undefined;
    throw error;
  }
}

/**
 * Does work that reads weights, and first fetches those that it turns out to miss.
 * @template T
 * @param {readonly Weights[]} weights
 * @param {AbortSignal | undefined} signal It ends only the wait, since others may be waiting too.
 * @param {() => T} work
 */
export async function withWeights(weights, signal, work) {
  for (let downloads = 0; downloads < MOST_DOWNLOADS_AGAIN; downloads++) {
    const result = unlessMissed(weights, work);
    if (result !== undefined) return result;
    await new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      Promise.all(weights.map((each) => each.isMissed && each.fetchAgain())).then(resolve, reject);
    });
  }
  return work();
}
