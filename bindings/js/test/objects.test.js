// The sample's object detection, on made-up detectors. unit_tests/programs/test_boxes.py tries its reader further.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { NO_CAMERA, drop, screenshot, startWith, url } from "./site.js";
import { useBrowser, waitForText } from "./support.js";

const { moduleTest, pageTest } = useBrowser();

const IN_SITE = { url: "test/site.html", module: "/site/texelnet/index.js" };

/** In the page: what the mode finds in a picture of 80×80, with detectors of 40×20 that always give these outputs. */
async function detect(detectors) {
  const { objectsMode } = await import("/site/modes/objects.js");
  const { readLabels } = await import("/site/modes/decoder.js");
  const mode = objectsMode(new Blob());
  async function find({ outputs, boxLayout, labelsFile }) {
    const network = await texelnet.createNetwork();
    const zero = network.layer("ReduceMax", [network.input("image", [1, 20, 40, 3], "uint8")], { keepdims: 0 });
    for (const [name, { shape, values }] of Object.entries(outputs)) {
      const constant = network.constant(Float32Array.from(values), shape);
      network.output(name, network.layer("Add", [constant, network.layer("Cast", [zero], { to: 1 })]));
    }
    const labels = labelsFile && (await readLabels(new File([labelsFile], "a.txt")));
    const engine = await texelnet.load(network, { shapes: await mode.shapes(network, 80, 80) });
    const { boxes } = await mode.find(engine, new ImageData(80, 80), { boxLayout, labels });
    return boxes.map(({ from, to, score, label }) => [from.x, from.y, to.x, to.y, score, label].join(" ")).join();
  }
  const outcomes = [];
  for (const detector of detectors) outcomes.push(await find(detector).catch((error) => error.message));
  return outcomes;
}

const list = (...values) => ({ shape: [1, values.length], values });
const table = (...rows) => ({ shape: [1, rows.length, rows[0].length], values: rows.flat() });

const classes = list(2, 3);
const scores = list(0.75, 0.25);
const fractions = table([0.25, 0.125, 0.75, 0.5], [0, 0, 1, 1]);
const pixels = table([5, 5, 20, 15], [0, 0, 9, 9]);
const rows = table([5, 5, 20, 15, 0.75, 2], [0, 0, 9, 9, 0.25, 3]);
const classFirst = table([2, 0.75, 5, 5, 20, 15], [3, 0.25, 0, 0, 9, 9]);

moduleTest("each layout of a detector gives the same box, in a stretched picture", IN_SITE, async (page) => {
  const detectors = [
    { outputs: { a: fractions, b: classes, c: list(0.75, 0.875), d: list(1) } },
    { outputs: { a: scores, b: fractions, c: list(2), d: classes } },
    { outputs: { num_dets: list(2), det_boxes: pixels, det_scores: scores, det_classes: classes } },
    { outputs: { a: classes, b: pixels, c: scores } },
    { outputs: { rows } },
    { outputs: { classFirst }, boxLayout: "class, score, x1, y1, x2, y2" },
  ];
  assert.deepEqual(await page.evaluate(detect, detectors), Array(6).fill("10 20 40 60 0.75 class 2"));
});

moduleTest("outputs that cannot be told are refused", IN_SITE, async (page) => {
  const detectors = [{ scores }, { classFirst }, { six: list(0, 0, 0, 0, 1, 0) }].map((outputs) => ({ outputs }));
  const [lone, swapped, classifier] = await page.evaluate(detect, detectors);
  assert.match(lone, /the field "Box layout" .* gives:\n {2}scores: 1x2 float32/);
  assert.match(swapped, /has the score 20/);
  assert.match(classifier, /a classifier's scores/);
});

moduleTest("a labels file reads the same however it was saved", IN_SITE, async (page) => {
  const windows = "\ufeffperson\r\n\r\ncafé table \r\n\r\n";
  const texts = [windows, "__background__\nperson\n\ncafé table\n", "0  person\n2  café table"];
  const files = [...texts.map((text) => Buffer.from(text)), Buffer.from(windows, "utf16le")];
  files.push(Buffer.from("\n"), Buffer.from([8, 0, 1]));
  const detectors = files.map((file) => ({ outputs: { rows }, labelsFile: new Uint8Array(file) }));
  assert.deepEqual(await page.evaluate(detect, detectors), [
    ...Array(4).fill("10 20 40 60 0.75 café table"),
    "cannot read a.txt: it holds no labels",
    "cannot read a.txt: line 1 is not UTF-8 text; save the labels as UTF-8, one a line",
  ]);
});

const OBJECTS = { url, before: startWith({ mode: "objects", size: "160" }) + NO_CAMERA };

// unit_tests/programs/make_web_detector.py writes the model.
pageTest("the page reads a model's metadata, and takes labels and a layout", OBJECTS, async (page) => {
  const waitForLabel = (label) =>
    page.waitForFunction((end) => document.getElementById("marked").getAttribute("aria-label").endsWith(end), label);
  const nameLayout = (value) =>
    page.evaluate((value) => {
      Object.assign(document.getElementById("box-layout"), { value }).dispatchEvent(new Event("change"));
    }, value);
  const white = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 120 });
    canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(160 * 120 * 4).fill(255), 160), 0, 0);
    return canvas.toDataURL().split(",")[1];
  });
  await waitForText(page, "#message", "No camera was found");
  await drop(page, "white.png", Buffer.from(white, "base64"));
  await drop(page, "detector.tflite", readFileSync(path.join(import.meta.dirname, "detector.tflite")));
  await waitForLabel("1 object: bee");
  await screenshot(page, "objects");

  const detector = readFileSync(path.join(import.meta.dirname, "detector.tflite"));
  for (const forget of [() => page.click("#clear-labels"), () => drop(page, "other.tflite", detector)]) {
    await drop(page, "names.txt", Buffer.from("cat\ndog"));
    await waitForLabel("1 object: dog");
    await forget();
    await waitForLabel("1 object: bee");
  }

  await nameLayout("x1,y1,x2,y2,score,class");
  await waitForText(page, "#message", "does not fit");
  await screenshot(page, "layout");
  await nameLayout("score,x1,y1,x2,y2,_");
  await waitForLabel("1 object: ant");
});

moduleTest("labels do not cover each other, nor leave the picture", IN_SITE, async (page) => {
  const places = await page.evaluate(async () => {
    const { placeLabel } = await import("/site/marks.js");
    const taken = [];
    for (const x of [90, 95, 80]) {
      const box = { from: { x, y: 4 }, to: { x: 100, y: 60 } };
      taken.push(placeLabel(box, { width: 40, height: 12 }, { width: 100, height: 100 }, taken));
    }
    return taken.map(({ x, y }) => `${x},${y}`);
  });
  assert.deepEqual(places, ["60,0", "60,12", "60,24"]);
});
