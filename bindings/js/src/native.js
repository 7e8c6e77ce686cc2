// Calls into the C API. The build exports each texelnet_ function that these sources name.

import { TexelnetError, messageOf } from "./errors.js";
import { bytesOf, nameOf } from "./files.js";
import instantiate from "./texelnet.js";

/** @typedef {number | boolean | string | ArrayBufferView | typeof OUT} Argument */

/** Stands for a pointer through which a function gives a result. */
export const OUT = Symbol("out");

/** @type {Record<number, import("./types.js").ErrorCode>} */
const ERROR_CODES = {
  1: "invalid_argument",
  2: "io",
  3: "invalid_file",
  4: "unsupported",
  5: "no_device",
  6: "out_of_memory",
  7: "driver",
  8: "context_lost",
};

/** @type {import("./texelnet.js").Module} */
export let wasm;

/** @type {Promise<void> | undefined} */
let starting;

/** @type {unknown} */
let source;

const WHERE_TO_SAY =
  'If a bundler has moved the package, call loadWasm() first, with the URL or the bytes of "texelnet/texelnet.wasm"';

/** @param {unknown} given */
async function startFrom(given) {
  try {
    // Bundlers that know this form copy the file.
    const file = (await given) ?? new URL("./texelnet.wasm", import.meta.url);
    const wasmBinary = await bytesOf(file, "it");
    if (new TextDecoder().decode(wasmBinary.subarray(0, 4)) !== "\0asm") {
      throw new Error(
        `${nameOf(file) ?? "what was given"} is no WebAssembly file. A server may have sent a page instead`,
      );
    }
    wasm = await instantiate({ wasmBinary, locateFile: (name) => name });
  } catch (cause) {
    starting = undefined;
    const advice = given === undefined ? `. ${WHERE_TO_SAY}` : "";
    throw new TexelnetError("io", `texelnet.wasm cannot be loaded: ${messageOf(cause)}${advice}`, { cause });
  }
}

/**
 * Fetches and starts the WebAssembly module, once. After a failure, the next call tries again.
 * @param {unknown} [file] Where it is, from now on.
 */
export function start(file) {
  source = file ?? source;
  return (starting ??= startFrom(source));
}

/** Memory and handles that last for one withArena(). */
class Arena {
  /** @type {(() => void)[]} */
  cleanUps = [];

  /** @param {number} size */
  allocate(size) {
    const pointer = size < 2 ** 31 ? wasm._malloc(Math.max(size, 1)) : 0;
    if (!pointer) throw new TexelnetError("out_of_memory", `WebAssembly has no room for ${size} more bytes`);
    this.cleanUps.push(() => wasm._free(pointer));
    return pointer;
  }

  /** @param {ArrayBufferView} view */
  copy(view) {
    const pointer = this.allocate(view.byteLength);
    wasm.HEAPU8.set(new Uint8Array(view.buffer, view.byteOffset, view.byteLength), pointer);
    return pointer;
  }

  /**
   * @param {number} handle
   * @param {string} destroy
   */
  own(handle, destroy) {
    this.cleanUps.push(() => get(destroy, handle));
    return handle;
  }
}

/**
 * @template T
 * @param {(arena: Arena) => T} work
 */
export function withArena(work) {
  const arena = new Arena();
  try {
    return work(arena);
  } finally {
    for (const cleanUp of arena.cleanUps.reverse()) cleanUp();
  }
}

/**
 * Calls a function that cannot fail.
 * @param {string} name
 * @param {number[]} args
 */
export function get(name, ...args) {
  return wasm[`_${name}`](...args);
}

/**
 * Calls a function that returns a status, and gives what it wrote through each OUT. Strings and arrays are copied in.
 * @param {string} name
 * @param {Argument[]} args
 */
export function call(name, ...args) {
  return withArena((arena) => {
    const values = args.map((argument) => {
      if (argument === OUT) return arena.allocate(4);
      if (typeof argument === "string") return arena.copy(new TextEncoder().encode(`${argument}\0`));
      return ArrayBuffer.isView(argument) ? arena.copy(argument) : Number(argument);
    });
    const status = get(name, ...values);
    if (status !== 0)
      throw new TexelnetError(ERROR_CODES[status] ?? "internal", wasm.UTF8ToString(get("texelnet_last_error")));
    return values.filter((_, i) => args[i] === OUT).map((pointer) => wasm.HEAP32[pointer / 4]);
  });
}

/**
 * A copy of the module's memory, which moves when it grows.
 * @param {number} pointer
 * @param {number} size
 */
export function read(pointer, size) {
  return wasm.HEAPU8.buffer.slice(pointer, pointer + size);
}
