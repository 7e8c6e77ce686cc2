import { load, loadWasm } from "texelnet";
import { download, once } from "./modes/download.js";

/** @import { Engine, Network } from "texelnet" */
/** @import { Mode } from "./modes/mode.js" */

// texelnet would fetch this by itself, but could not show the progress.
const startTexelnet = once(() => loadWasm(download("texelnet/texelnet.wasm")));

/** Keeps the engine that the page wants now. A build that is no longer wanted delays nothing, and is thrown away. */
export class Engines {
  #gl;
  /** @type {Map<Mode, Promise<Network>>} */
  #networks = new Map();
  /** @type {{mode: Mode, shapes: string, engine: Engine} | undefined} */
  #built;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /**
   * @param {Mode} mode
   * @param {number} width
   * @param {number} height
   * @param {AbortSignal} signal Says that another engine is wanted instead.
   * @param {() => void} onWait Called if there is something to fetch or to build.
   */
  async get(mode, width, height, signal, onWait) {
    if (this.#built?.mode !== mode) onWait();
    const [, network] = await Promise.all([startTexelnet(), this.#networkOf(mode)]);
    signal.throwIfAborted();
    const shapes = await mode.shapes(network, width, height);
    signal.throwIfAborted();
    if (this.#built?.mode === mode && this.#built.shapes === String(shapes)) return this.#built.engine;

    onWait();
    const engine = await load(network, { context: this.#gl, shapes, precision: mode.precision });
    if (signal.aborted) engine.dispose();
    signal.throwIfAborted();
    // The old engine goes last, so that the new one has taken over its weights.
    this.#built?.engine.dispose();
    this.#built = { mode, shapes: String(shapes), engine };
    return engine;
  }

  /**
   * Frees the network of a mode that will not be used again.
   * @param {Mode} mode
   */
  async forget(mode) {
    const network = this.#networks.get(mode);
    this.#networks.delete(mode);
    (await network?.catch(() => undefined))?.dispose();
  }

  /** @param {Mode} mode */
  #networkOf(mode) {
    const network = this.#networks.get(mode) ?? mode.network();
    this.#networks.set(mode, network);
    return network.catch((error) => {
      // The next request tries again.
      if (this.#networks.get(mode) === network) this.#networks.delete(mode);
      throw error;
    });
  }
}
