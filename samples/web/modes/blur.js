// Background blur: a segmenter, a blur and the mix of two pictures, as one network. Nothing leaves the GPU.

import { createNetwork } from "texelnet";
import { withMediaPipe } from "./mediapipe.js";

const SEGMENTER_SIZES = BigInt64Array.of(256n, 256n);
const BOX_BLUR = { kernel_shape: [5, 5], pads: [2, 2, 2, 2] };

/**
 * @param {import("texelnet").Network} network
 * @param {import("./mediapipe.js").Applied} segmenter
 */
function compose(network, segmenter) {
  const layer = network.layer.bind(network);
  /** @type {(value: import("texelnet").Value, sizes: import("texelnet").Operand) => import("texelnet").Value} */
  const resize = (value, sizes) => layer("Resize", [value, null, null, sizes], { mode: "linear", axes: [2, 3] });

  const picture = network.input("picture", [1, 3, -1, -1]);
  const small = resize(picture, SEGMENTER_SIZES);
  const [mask] = segmenter(small);
  const person = layer("Transpose", [mask], { perm: [0, 3, 1, 2] });

  // The person has next to no weight in the blur, or their colours would spread around them as a halo.
  const weight = layer("Sub", [1.01, person]);
  let sums = layer("Concat", [layer("Mul", [small, weight]), weight], { axis: 1 });
  sums = layer("AveragePool", [sums], { kernel_shape: [4, 4], strides: [4, 4] });
  sums = layer("AveragePool", [layer("AveragePool", [sums], BOX_BLUR)], BOX_BLUR);
  const blurred = layer("Div", network.layerOutputs("Split", [sums, BigInt64Array.of(3n, 1n)], { axis: 1 }, 2));

  const sizes = layer("Shape", [picture], { start: 2 });
  const background = resize(blurred, sizes);
  const difference = layer("Sub", [picture, background]);
  network.output("mixed", layer("Add", [background, layer("Mul", [difference, resize(person, sizes)])]));
}

/** @type {import("./mode.js").DrawingMode} */
export const blurMode = {
  async network() {
    const network = await createNetwork();
    return withMediaPipe(network, ["selfie_segmentation"], (segmenter) => compose(network, segmenter));
  },
  precision: "fp16",
  shapes: (_, width, height) => [[1, 3, height, width]],
  draw: (engine, image, mirror, canvas) => engine.draw({ image, mirror, fit: "crop", antialias: true }, canvas),
};
