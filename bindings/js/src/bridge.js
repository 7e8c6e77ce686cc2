import { wasm } from "./native.js";

/** @type {Record<string, import("./texelnet.js").Table>} */
const TABLES = {
  WebGLBuffer: "buffers",
  WebGLFramebuffer: "framebuffers",
  WebGLProgram: "programs",
  WebGLSampler: "samplers",
  WebGLTexture: "textures",
  WebGLVertexArrayObject: "vaos",
  WebGLTransformFeedback: "transformFeedbacks",
};

/**
 * Emscripten's tables hold these objects only during a Bridge.enter(), so that they can still be collected.
 * @type {WeakMap<object, number>}
 */
const names = new WeakMap();

/** @param {any} object */
const tableOf = (object) => wasm.GL[TABLES[object?.[Symbol.toStringTag]]];

/**
 * Joins a WebGL2 context to Emscripten's GL, which knows only the objects that it made itself. The page's objects are
 * lent names here, so that the engine can use them, and bind them again when it restores the state. Emscripten gets a
 * stand-in for the context, so nothing of the page's is written to.
 */
export class Bridge {
  #handle;
  /** @type {Map<object, number>} */
  #lent = new Map();

  /**
   * The page's objects that frames have yet to draw to. They are lent in each enter().
   * @type {Set<object[]>}
   */
  awaited = new Set();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    /** @type {Record<string, unknown>} */
    const standIn = {};
    for (const key in gl) {
      const member = Reflect.get(gl, key);
      if (key !== "canvas") standIn[key] = typeof member === "function" ? member.bind(gl) : member;
    }
    standIn.getParameter = (/** @type {number} */ name) => this.#named(gl.getParameter(name));
    standIn.getIndexedParameter = (/** @type {number} */ name, /** @type {number} */ index) =>
      this.#named(gl.getIndexedParameter(name, index));
    this.#handle = wasm.GL.registerContext(standIn, { majorVersion: 2, enableExtensionsByDefault: false });
  }

  /**
   * Runs work that calls the engine.
   * @template T
   * @param {() => T} work
   */
  enter(work) {
    wasm.GL.makeContextCurrent(this.#handle);
    try {
      for (const objects of this.awaited) objects.forEach((object) => this.nameOf(object));
      return work();
    } finally {
      for (const [object, name] of this.#lent) tableOf(object)[name] = null;
      this.#lent.clear();
    }
  }

  /**
   * The GL name of a WebGL object, until enter() ends.
   * @param {object} object
   */
  nameOf(object) {
    const name = names.get(object) ?? wasm.GL.getNewId(tableOf(object));
    names.set(object, name);
    this.#lent.set(object, name);
    tableOf(object)[name] = object;
    return name;
  }

  close() {
    wasm.GL.deleteContext(this.#handle);
  }

  /**
   * What Emscripten expects of a query's result: an object has its GL name in `name`.
   * @param {any} result
   */
  #named(result) {
    const table = tableOf(result);
    if (!table || table[result.name] === result) return result;
    return Object.create(Object.getPrototypeOf(result), { name: { value: this.nameOf(result) } });
  }
}
