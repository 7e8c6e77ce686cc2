import { check } from "./errors.js";
import { OUT, call, get, withArena } from "./native.js";
import { toTensor } from "./tensors.js";

/** @import * as api from "./types.js" */
/** @import { Device } from "./device.js" */

/** @param {{device: Device, source: number}} held */
function free({ device, source }) {
  device.bridge.enter(() => get("texelnet_source_destroy", source));
}

const forgotten = new FinalizationRegistry(free);

/** @implements {api.KeptOutput} */
export class KeptOutput {
  /** @type {{device: Device, source: number} | undefined} */
  #held;

  /**
   * @param {api.TensorInfo} info
   * @param {Device} device
   * @param {number} source It is taken over.
   */
  constructor({ name, type, shape }, device, source) {
    this.name = name;
    this.type = type;
    this.shape = shape;
    this.#held = { device, source };
    forgotten.register(this, this.#held, this);
  }

  /** @param {KeptOutput} kept */
  static sourceOf(kept) {
    return kept.#alive().source;
  }

  read() {
    const { device, source } = this.#alive();
    const [tensor] = device.enter(() => call("texelnet_source_read", source, OUT));
    return withArena((arena) => ({ name: this.name, ...toTensor(arena.own(tensor, "texelnet_tensor_destroy")) }));
  }

  dispose() {
    if (forgotten.unregister(this) && this.#held) free(this.#held);
    this.#held = undefined;
  }

  #alive() {
    check(this.#held, `the kept output "${this.name}" was disposed of`);
    this.#held.device.requireAlive();
    return this.#held;
  }
}
