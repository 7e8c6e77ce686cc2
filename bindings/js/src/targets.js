import { check, classOf, knownSettings, numbers } from "./errors.js";
import { call } from "./native.js";

/** @import { Device } from "./device.js" */
/** @import { Canvas, Target } from "./types.js" */

const KEYS = [
  "canvas",
  "texture",
  "width",
  "height",
  "framebuffer",
  "viewport",
  "output",
  "channel",
  "scale",
  "bias",
  "flip",
  "blend",
];

/** @param {unknown} value */
const isCanvas = (value) => ["HTMLCanvasElement", "OffscreenCanvas"].includes(classOf(value));

/**
 * @param {any} target
 * @returns {Target}
 */
export function toTarget(target) {
  if (isCanvas(target)) return { canvas: target };
  const isFramebuffer = target?.framebuffer === null || classOf(target?.framebuffer) === "WebGLFramebuffer";
  check(
    isCanvas(target?.canvas) || classOf(target?.texture) === "WebGLTexture" || isFramebuffer,
    "a target must be a canvas, or an object with a canvas, a texture or a framebuffer",
  );
  return knownSettings("a target's setting", target, KEYS);
}

/** The targets of one frame. Canvases that are not the context's own are drawn side by side in the hidden one. */
export class Drawing {
  #device;
  #width = 0;
  /** @type {{painter: CanvasRenderingContext2D, x: number, width: number, height: number}[]} */
  #copies = [];
  /** @type {object[]} The page's textures and framebuffers among them. */
  objects = [];

  /** @param {Device} device */
  constructor(device) {
    this.#device = device;
  }

  /**
   * @param {number} handle
   * @param {Target} target
   */
  add(handle, target) {
    const { isHidden } = this.#device;
    check("canvas" in target || !isHidden, "to draw to a texture or framebuffer, give load() its context");
    if ("canvas" in target) {
      call("texelnet_target_framebuffer", handle, 0, ...this.#place(target.canvas));
    } else if ("texture" in target) {
      const size = numbers("a texture's width and height", [target.width, target.height], 2);
      call("texelnet_target_texture", handle, this.#nameOf(target.texture), ...size);
    } else {
      const name = target.framebuffer ? this.#nameOf(target.framebuffer) : 0;
      call("texelnet_target_framebuffer", handle, name, ...numbers("viewport", target.viewport, 4));
    }
    const { scale = 1, bias = 0, channel = -1, flip, blend } = target;
    call("texelnet_target_scale", handle, ...numbers("scale and bias", [scale, bias], 2));
    check(Number.isInteger(channel), "channel must be a whole number");
    call("texelnet_target_channel", handle, channel);
    call("texelnet_target_flip", handle, !!flip);
    check(!blend || !isHidden, "to blend over what a canvas holds, give load() its WebGL2 context");
    call("texelnet_target_blend", handle, !!blend);
  }

  /** Sizes the hidden canvas, before the frame is drawn. */
  prepare() {
    if (this.#copies.length === 0) return;
    const { gl } = this.#device;
    const height = Math.max(...this.#copies.map((copy) => copy.height));
    if (gl.canvas.width !== this.#width) gl.canvas.width = this.#width;
    if (gl.canvas.height !== height) gl.canvas.height = height;
    const fits = gl.drawingBufferWidth === this.#width && gl.drawingBufferHeight === height;
    check(fits, `this device cannot draw ${this.#width}x${height} pixels`);
  }

  /** Takes what was drawn, before another frame replaces it. Gives a function that puts it in the canvases. */
  capture() {
    const captured = this.#copies.length > 0 ? createImageBitmap(this.#device.gl.canvas) : undefined;
    return async () => {
      const bitmap = await captured;
      if (!bitmap) return;
      for (const { painter, x, width, height } of this.#copies) {
        painter.clearRect(0, 0, width, height);
        painter.drawImage(bitmap, x, bitmap.height - height, width, height, 0, 0, width, height);
      }
      bitmap.close();
    };
  }

  /** @param {object} object */
  #nameOf(object) {
    this.objects.push(object);
    return this.#device.bridge.nameOf(object);
  }

  /** @param {Canvas} canvas */
  #place(canvas) {
    const { gl, isHidden } = this.#device;
    const { width, height } = canvas;
    check(width > 0 && height > 0, "the canvas has no pixels");
    if (canvas === gl.canvas) return [0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight];
    check(isHidden, "an engine in the page's context can draw to no canvas but that context's own");
    const painter = /** @type {CanvasRenderingContext2D | null} */ (canvas.getContext("2d"));
    check(painter, "the canvas has a context that is not 2D; if it is WebGL2, give it to load()");
    const x = this.#width;
    this.#copies.push({ painter, x, width, height });
    this.#width += width;
    return [x, 0, width, height];
  }
}
