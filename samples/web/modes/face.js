// Face landmarks: a detector, a mesh of its best face, and a better mesh from that one, as one network. Only the points
// and a score are read back.

import { createNetwork } from "texelnet";
import { withMediaPipe } from "./mediapipe.js";

/** @import { Network, Value } from "texelnet" */
/** @import { Applied } from "./mediapipe.js" */

/** @typedef {{centre: Value, side: Value, angle: Value, logit: Value}} Face A square in which the eyes are level. */

const SIDE = 512;
const DETECTOR_SIDE = 128;
const MESH_SIDE = 192;
/** The mesh was trained on crops this much larger than the detector's boxes. */
const MARGIN = 1.5;
// The mesh draws an upright face on one that lies on its side or its head, and finds that fairly likely. A true face
// gets a logit over 20, and moves by little of the crop's side from the first mesh to the second.
const LEAST_LOGIT = 12;
const MOST_MOVEMENT = 0.05;
const [LEFT_EYE, RIGHT_EYE] = [33, 263];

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

/** @type {(network: Network, value: Value, axis: number, start: number, count?: number) => Value} */
const slice = (network, value, axis, start, count = 1) =>
  network.layer("Slice", [value, integers(start), integers(start + count), integers(axis)]);

/** @type {(network: Network, leftEye: Value, rightEye: Value) => Value} */
function slope(network, leftEye, rightEye) {
  const line = network.layer("Sub", [rightEye, leftEye]);
  const across = network.layer("Max", [slice(network, line, 1, 0), 1]);
  return network.layer("Atan", [network.layer("Div", [slice(network, line, 1, 1), across])]);
}

/** @type {(network: Network, detector: Applied, picture: Value) => Face} */
function likeliestFace(network, detector, picture) {
  const layer = network.layer.bind(network);
  const shrink = SIDE / DETECTOR_SIDE;
  const small = layer("AveragePool", [picture], { kernel_shape: [shrink, shrink], strides: [shrink, shrink] });
  const [faces, scores] = detector(layer("Sub", [layer("Mul", [small, 2]), 1]));

  // A face is its centre's offset from the anchor, its width and height, and then its eyes and other points.
  const logits = layer("Reshape", [scores, integers(-1)]);
  const best = layer("ArgMax", [logits]);
  const face = layer("Mul", [layer("Gather", [layer("Reshape", [faces, integers(-1, 16)]), best]), shrink]);
  /** @type {(start: number, count?: number) => Value} */
  const fields = (start, count) => slice(network, face, 1, start, count);
  return {
    centre: layer("Add", [layer("Gather", [network.constant(anchorCentres(), [896, 2]), best]), fields(0, 2)]),
    side: layer("Mul", [layer("Max", [fields(2), fields(3)]), MARGIN]),
    angle: slope(network, fields(4, 2), fields(6, 2)),
    logit: layer("Gather", [logits, best]),
  };
}

/**
 * Gives the mesh's points in the picture's pixels, and the face as they show it.
 * @type {(network: Network, mesh: Applied, picture: Value, face: Face) => Face & {points: Value}}
 */
function fitMesh(network, mesh, picture, { centre, side, angle }) {
  const layer = network.layer.bind(network);
  const box = layer("Concat", [centre, side, side, angle], { axis: 1 });
  const [found, presence] = mesh(layer("RotatedCrop", [picture, box], { size: [MESH_SIDE, MESH_SIDE] }));

  // The mesh is x, y and depth in the crop's pixels. Undo the crop.
  const inCrop = slice(network, layer("Reshape", [found, integers(-1, 3)]), 1, 0, 2);
  const offsets = layer("Mul", [layer("Sub", [layer("Div", [inCrop, MESH_SIDE]), 0.5]), side]);
  const [cos, sin] = [layer("Cos", [angle]), layer("Sin", [angle])];
  const rotation = layer("Concat", [cos, sin, layer("Neg", [sin]), cos], { axis: 1 });
  const points = layer("Add", [layer("MatMul", [offsets, layer("Reshape", [rotation, integers(2, 2)])]), centre]);

  const [low, high] = ["ReduceMin", "ReduceMax"].map((end) => layer(end, [points, integers(0)]));
  const [leftEye, rightEye] = [LEFT_EYE, RIGHT_EYE].map((index) => slice(network, inCrop, 0, index));
  return {
    points,
    centre: layer("Mean", [low, high]),
    side: layer("Mul", [layer("ReduceMax", [layer("Sub", [high, low])]), MARGIN]),
    angle: layer("Add", [angle, slope(network, leftEye, rightEye)]),
    logit: layer("Reshape", [presence, integers(1)]),
  };
}

/** @type {(network: Network, detector: Applied, mesh: Applied) => void} */
function compose(network, detector, mesh) {
  const layer = network.layer.bind(network);
  const picture = network.input("picture", [1, 3, SIDE, SIDE]);
  const detected = likeliestFace(network, detector, picture);
  const rough = fitMesh(network, mesh, picture, detected);
  const fine = fitMesh(network, mesh, picture, rough);
  network.output("points", fine.points);

  // Each of the three is positive for a face.
  const movement = layer("ReduceMean", [layer("Abs", [layer("Sub", [fine.points, rough.points])]), integers(0)]);
  const steadiness = layer("Sub", [layer("Mul", [rough.side, MOST_MOVEMENT]), layer("ReduceSum", [movement])]);
  network.output("score", layer("Min", [detected.logit, layer("Sub", [fine.logit, LEAST_LOGIT]), steadiness]));
}

/** @type {import("./mode.js").FindingMode} */
export const faceMode = {
  async network() {
    const network = await createNetwork();
    const names = ["face_detection_short_range", "face_landmark"];
    return withMediaPipe(network, names, (detector, mesh) => compose(network, detector, mesh));
  },
  precision: "fp16",
  shapes: () => [],
  async find(engine, image) {
    const picture = { image, fit: /** @type {const} */ ("letterbox"), antialias: true };
    const [{ shape, data }, score] = await engine.run(picture);
    if (!(score.data[0] > 0)) return { summary: "no face", points: [], boxes: [] };
    const toPicture = engine.transform(picture);
    const points = Array.from({ length: shape[0] }, (_, i) =>
      toPicture.transformPoint({ x: Number(data[2 * i]), y: Number(data[2 * i + 1]) }),
    );
    return { summary: `${points.length} points`, points, boxes: [] };
  },
};
