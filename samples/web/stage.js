import { TexelnetError } from "texelnet";
import { Engines } from "./engines.js";
import { drawMarks } from "./marks.js";
import { element, messageOf, showMessage, showStatus } from "./page.js";
import { fitSize, flatten, resized, shrink } from "./pictures.js";

/** @import { FindSettings, Marks, Mode } from "./modes/mode.js" */
/** @import { Engine } from "texelnet" */

/**
 * @typedef {object} Scene
 * @property {HTMLVideoElement | ImageBitmap | HTMLCanvasElement} image
 * @property {Mode | undefined} mode It is undefined until the user has picked a detector.
 * @property {FindSettings} settings
 * @property {number} size The longer side's length.
 * @property {boolean} bundled Whether the image is the page's own photo.
 */

const CONTEXT_LOST = "The graphics context was lost. Waiting for the browser to restore it…";

/** Gives a function to call after each frame, which says how fast the last few came. */
function rateMeter() {
  /** @type {number[]} */
  let times = [];
  return () => {
    times = [...times.slice(-15), performance.now()];
    const rate = (1000 * (times.length - 1)) / (performance.now() - times[0]);
    return times.length > 1 ? `${rate.toFixed(1)} frames/s` : "measuring…";
  };
}

/** Shows the latest scene. Until a canvas holds that scene's result, it is dimmed and cannot be saved. */
export class Stage {
  #gl;
  #latest = new AbortController();
  /** @type {HTMLCanvasElement} */
  #drawn = element("canvas");
  /** @type {HTMLCanvasElement} */
  #marked = element("marked");
  #snapshot = document.createElement("canvas");

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.engines = new Engines(gl);
  }

  /** Gives up the scene, and dims its last frame. */
  stop(status = "") {
    this.#latest.abort();
    this.#latest = new AbortController();
    element("retry").hidden = true;
    showMessage("mode");
    this.#wait(status);
  }

  /** @param {Scene} scene */
  async show(scene) {
    if (this.#gl.isContextLost()) return this.stop(CONTEXT_LOST);
    this.stop("Preparing…");
    const { signal } = this.#latest;
    try {
      await this.#play(scene, signal);
    } catch (error) {
      if (signal.aborted || (error instanceof TexelnetError && error.code === "context_lost")) return;
      this.stop();
      this.#reveal(undefined, false);
      showMessage("mode", `This mode cannot run: ${messageOf(error)}.`);
      element("retry").hidden = false;
    }
  }

  save() {
    (this.#marked.hidden ? this.#drawn : this.#marked).toBlob((blob) => {
      showMessage("save", blob ? "" : "The browser could not make a file of the picture. Try a smaller size.");
      if (!blob) return;
      const href = URL.createObjectURL(blob);
      Object.assign(document.createElement("a"), { href, download: "texelnet.png" }).click();
      URL.revokeObjectURL(href);
    });
  }

  /**
   * Shows a photo once, and a video until the signal comes.
   * @param {Scene} scene
   * @param {AbortSignal} signal
   */
  async #play(scene, signal) {
    const { image, mode } = scene;
    const live = image instanceof HTMLVideoElement;
    const frameRate = rateMeter();
    do {
      // A video changes its shape when the phone is turned.
      const sides = live ? [image.videoWidth, image.videoHeight] : [image.width, image.height];
      const [width, height] = fitSize(scene.size, ...sides);
      const engine = mode && (await this.engines.get(mode, width, height, signal, () => this.#wait()));
      const frame = { picture: live ? image : await shrink(image, width, height), width, height, mirror: live };
      signal.throwIfAborted();

      const start = performance.now();
      const { canvas, summary } = await this.#render(scene, engine, frame, signal);
      signal.throwIfAborted();

      const speed = live ? frameRate() : `${Math.round(performance.now() - start)} ms`;
      const facts = [`${width}×${height}`, speed, summary].filter(Boolean).join(" · ");
      showStatus(engine ? facts : "Open a detector to find objects.");
      this.#reveal(canvas, scene.bundled);
      element("save").disabled = !engine;
      await new Promise(requestAnimationFrame);
    } while (live && !signal.aborted);
  }

  #wait(status = "Preparing…") {
    element("save").disabled = true;
    element("stage").classList.add("stale");
    showStatus(status);
  }

  /**
   * @param {Scene} scene
   * @param {Engine | undefined} engine
   * @param {{picture: HTMLVideoElement | HTMLCanvasElement, width: number, height: number, mirror: boolean}} frame
   * @param {AbortSignal} signal
   */
  async #render({ mode, settings }, engine, { picture, width, height, mirror }, signal) {
    if (!mode || !engine) return { canvas: this.#mark(flatten(picture, width, height, mirror, this.#snapshot)) };
    if ("draw" in mode) {
      await mode.draw(engine, picture, mirror, resized(this.#drawn, width, height));
      return { canvas: this.#drawn };
    }
    // The marks belong to this frame, and a video will have moved on when they come.
    const marks = await mode.find(engine, flatten(picture, width, height, mirror, this.#snapshot), settings);
    signal.throwIfAborted();
    if (marks.warning) showMessage("mode", marks.warning);
    return { canvas: this.#mark(this.#snapshot, marks), summary: marks.summary };
  }

  /**
   * @param {HTMLCanvasElement} picture
   * @param {Marks} [marks]
   */
  #mark(picture, marks) {
    const canvas = flatten(picture, picture.width, picture.height, false, this.#marked);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const { clientWidth, clientHeight } = element("stage");
    const zoom = Math.min(clientWidth / canvas.width, clientHeight / canvas.height);
    canvas.setAttribute("aria-label", marks ? `The picture, with ${drawMarks(pen, marks, zoom)}` : "The picture");
    return canvas;
  }

  /**
   * @param {HTMLCanvasElement | undefined} canvas
   * @param {boolean} bundled
   */
  #reveal(canvas, bundled) {
    for (const each of [this.#drawn, this.#marked]) each.hidden = each !== canvas;
    element("stage").classList.remove("stale");
    element("credit").hidden = !bundled;
  }
}
