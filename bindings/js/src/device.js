import { Bridge } from "./bridge.js";
import { TexelnetError } from "./errors.js";
import { OUT, call, get } from "./native.js";

/** @type {WeakMap<WebGL2RenderingContext, Device>} */
const devices = new WeakMap();

/** @type {WebGL2RenderingContext | undefined} */
let hidden;

function makeHiddenContext() {
  const canvas = globalThis.document?.createElement("canvas") ?? new OffscreenCanvas(1, 1);
  const attributes = { antialias: false, depth: false, premultipliedAlpha: false, powerPreference: "high-performance" };
  const gl = canvas.getContext("webgl2", attributes);
  if (gl) return /** @type {WebGL2RenderingContext} */ (gl);
  // Some, such as WebKitGTK, have it in pages only.
  const where = globalThis.document ? "" : " in workers";
  throw new TexelnetError("no_device", `this browser has no WebGL2${where}, or has it switched off`);
}

/** The context of engines that are given none. A lost one is replaced. */
export function hiddenContext() {
  if (!hidden || hidden.isContextLost()) hidden = makeHiddenContext();
  return hidden;
}

export const contextLost = () => new TexelnetError("context_lost", "the WebGL2 context was lost");

/** A WebGL2 context as the engine knows it. Once lost it stays lost: a restored context is a new device. */
export class Device {
  #users = 0;
  #lost = false;
  #onLost = () => void (this.#lost = true);

  /**
   * The device of the page's context, or of the hidden one. Each acquire() needs a release().
   * @param {WebGL2RenderingContext | undefined} gl
   */
  static acquire(gl) {
    gl ??= hiddenContext();
    let device = devices.get(gl);
    if (!device || device.lost) devices.set(gl, (device = new Device(gl)));
    device.#users++;
    return device;
  }

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    if (gl.isContextLost()) throw contextLost();
    this.gl = gl;
    this.isHidden = gl === hidden;
    this.bridge = new Bridge(gl);
    try {
      this.context = this.enter(() => call("texelnet_context_current", 0, 0, OUT)[0]);
    } catch (error) {
      this.bridge.close();
      throw error;
    }
    gl.canvas.addEventListener("webglcontextlost", this.#onLost);
  }

  get lost() {
    return (this.#lost ||= this.gl.isContextLost());
  }

  requireAlive() {
    if (this.lost) throw contextLost();
  }

  /**
   * Runs work that calls the engine. Whatever goes wrong in a lost context is put down to the loss.
   * @template T
   * @param {() => T} work
   */
  enter(work) {
    try {
      if (!this.lost) {
        const result = this.bridge.enter(work);
        if (!this.lost) return result;
      }
    } catch (error) {
      if (!this.lost) throw error;
    }
    throw contextLost();
  }

  /** @param {() => void} free Frees the user's objects. */
  release(free) {
    if (this.lost) call("texelnet_context_abandon", this.context);
    this.bridge.enter(() => {
      free();
      if (--this.#users === 0) get("texelnet_context_destroy", this.context);
    });
    if (this.#users > 0) return;
    this.bridge.close();
    this.gl.canvas.removeEventListener("webglcontextlost", this.#onLost);
    if (devices.get(this.gl) === this) devices.delete(this.gl);
  }

  /**
   * @param {TexImageSource} image
   * @param {WebGLTexture} texture
   */
  upload(image, texture) {
    const gl = this.gl;
    const settings = [
      gl.UNPACK_ROW_LENGTH,
      gl.UNPACK_SKIP_ROWS,
      gl.UNPACK_SKIP_PIXELS,
      gl.UNPACK_FLIP_Y_WEBGL,
      gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL,
      gl.UNPACK_COLORSPACE_CONVERSION_WEBGL,
    ];
    const values = settings.map((name) => gl.getParameter(name));
    const boundTexture = gl.getParameter(gl.TEXTURE_BINDING_2D);
    const boundBuffer = gl.getParameter(gl.PIXEL_UNPACK_BUFFER_BINDING);
    try {
      for (const name of settings) gl.pixelStorei(name, 0);
      gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.BROWSER_DEFAULT_WEBGL);
      gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, null);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    } finally {
      settings.forEach((name, i) => gl.pixelStorei(name, values[i]));
      gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, boundBuffer);
      gl.bindTexture(gl.TEXTURE_2D, boundTexture);
    }
  }
}
