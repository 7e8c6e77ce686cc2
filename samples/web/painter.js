// All of the sample that uses texelnet.

import { load } from "texelnet";

/** Paints pictures on a canvas, and builds a new engine whenever the style or the size changes. */
export class Painter {
  #gl;
  #built = "";
  /** @type {import("texelnet").Engine | undefined} */
  #engine;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /**
   * @param {string} style The model's URL.
   * @param {number} width
   * @param {number} height
   * @param {() => void} onBuild Called first, if there is an engine to build.
   */
  async prepare(style, width, height, onBuild) {
    const wanted = `${style} ${width} ${height}`;
    if (wanted === this.#built) return;
    onBuild();
    const engine = await load(style, { context: this.#gl, shapes: { image: [1, 3, height, width] } });
    this.#engine?.dispose();
    this.#engine = engine;
    this.#built = wanted;
  }

  /**
   * @param {TexImageSource} image
   * @param {boolean} mirror
   */
  async paint(image, mirror) {
    if (!this.#engine) return;
    const canvas = this.#gl.canvas;
    const [, , height, width] = this.#engine.outputs[0].shape;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    await this.#engine.draw({ image, mirror, fit: "crop" }, canvas);
  }
}
