// Face landmarks: a detector, a crop around its best face and a mesh, as one network. Only the points are read back.

import { createNetwork } from "texelnet";
import { applyMediaPipe } from "./mediapipe.js";

/** @import { Network, Value } from "texelnet" */

const SIDE = 512;
const DETECTOR_SIDE = 128;
const MESH_SIDE = 192;
/** The mesh was trained on crops this much larger than the detector's boxes. */
const MARGIN = 1.5;

/** @param {number[]} values */
const integers = (...values) => BigInt64Array.from(values, BigInt);

/** The centre of each of the detector's anchors: two in each cell of one grid, and then six in each of a coarser. */
function anchorCentres() {
  /** @type {(cells: number, perCell: number) => number[][]} */
  const grid = (cells, perCell) =>
    Array.from({ length: cells * cells * perCell }, (_, anchor) => {
      const cell = Math.floor(anchor / perCell);
      return [cell % cells, Math.floor(cell / cells)].map((position) => ((position + 0.5) * SIDE) / cells);
    });
  return Float32Array.from([...grid(16, 2), ...grid(8, 6)].flat());
}

/**
 * The likeliest face's square, turned so that its eyes are level.
 * @param {Network} network
 * @param {Value} picture
 */
async function findFace(network, picture) {
  const layer = network.layer.bind(network);
  const shrink = SIDE / DETECTOR_SIDE;
  const small = layer("AveragePool", [picture], { kernel_shape: [shrink, shrink], strides: [shrink, shrink] });
  const signed = layer("Sub", [layer("Mul", [small, 2]), 1]);
  const [faces, scores] = await applyMediaPipe(network, "face_detection_short_range", signed);

  // A face is its centre's offset from the anchor, its width and height, and then its eyes and other points.
  const best = layer("ArgMax", [layer("Reshape", [scores, integers(-1)])]);
  const face = layer("Mul", [layer("Gather", [layer("Reshape", [faces, integers(-1, 16)]), best]), shrink]);
  /** @type {(start: number, end: number) => Value} */
  const fields = (start, end) => layer("Slice", [face, integers(start), integers(end), integers(1)]);
  const anchor = layer("Gather", [network.constant(anchorCentres(), [896, 2]), best]);
  const across = layer("Max", [layer("Sub", [fields(6, 7), fields(4, 5)]), 1]);
  return {
    centre: layer("Add", [anchor, fields(0, 2)]),
    side: layer("Mul", [layer("Max", [fields(2, 3), fields(3, 4)]), MARGIN]),
    angle: layer("Atan", [layer("Div", [layer("Sub", [fields(7, 8), fields(5, 6)]), across])]),
  };
}

async function compose() {
  const network = await createNetwork();
  const layer = network.layer.bind(network);
  const picture = network.input("picture", [1, 3, SIDE, SIDE]);
  const { centre, side, angle } = await findFace(network, picture);
  const box = layer("Concat", [centre, side, side, angle], { axis: 1 });
  const crop = layer("RotatedCrop", [picture, box], { size: [MESH_SIDE, MESH_SIDE] });
  const [mesh, presence] = await applyMediaPipe(network, "face_landmark", crop);

  // The mesh is x, y and depth in the crop's pixels. Undo the crop.
  const inCrop = layer("Slice", [layer("Reshape", [mesh, integers(-1, 3)]), integers(0), integers(2), integers(1)]);
  const offsets = layer("Mul", [layer("Sub", [layer("Div", [inCrop, MESH_SIDE]), 0.5]), side]);
  const [cos, sin] = [layer("Cos", [angle]), layer("Sin", [angle])];
  const rotation = layer("Concat", [cos, sin, layer("Neg", [sin]), cos], { axis: 1 });
  const turned = layer("MatMul", [offsets, layer("Reshape", [rotation, integers(2, 2)])]);
  network.output("points", layer("Add", [turned, centre]));
  network.output("presence", layer("Sigmoid", [presence]));
  return network;
}

/** @type {import("./mode.js").FindingMode} */
export const faceMode = {
  network: compose,
  precision: "fp16",
  shapes: () => [],
  async find(engine, image) {
    const picture = { image, fit: /** @type {const} */ ("letterbox"), antialias: true };
    const [{ shape, data }, presence] = await engine.run(picture);
    if (!(presence.data[0] > 0.5)) return { summary: "no face", points: [], boxes: [] };
    const toPicture = engine.transform(picture);
    const points = Array.from({ length: shape[0] }, (_, i) =>
      toPicture.transformPoint({ x: Number(data[2 * i]), y: Number(data[2 * i + 1]) }),
    );
    return { summary: `${points.length} points`, points, boxes: [] };
  },
};
