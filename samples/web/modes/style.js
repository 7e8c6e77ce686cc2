// Style transfer: one model, from picture to picture.

import { loadNetwork } from "texelnet";
import { download } from "./download.js";

/**
 * @param {string} url The style's model.
 * @returns {import("./mode.js").DrawingMode}
 */
export const styleMode = (url) => ({
  network: async () => loadNetwork(await download(url)),
  precision: "fp16",
  shapes: (_, width, height) => [[1, 3, height, width]],
  draw: (engine, image, mirror, canvas) => engine.draw({ image, mirror, fit: "crop" }, canvas),
});
