// The sample's modes on their trained models.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { browserName } from "./browser.js";
import { cases, webBuild } from "./folders.js";
import { NO_CAMERA, drop, screenshot, startWith, url } from "./site.js";
import { assertNear, download, useBrowser, waitForText } from "./support.js";

const { moduleTest, pageTest } = useBrowser();

const IN_SITE = { url: "test/site.html", module: "/site/texelnet/index.js" };

/** Why a test of trained models cannot run. They take long to compile, so only one browser runs them, if asked. */
function lacking(...files) {
  if (!process.env.TEXELNET_TRAINED_MODELS) return "buildutils/checks/web --models runs it";
  const missing = files.find((file) => !existsSync(file));
  return missing ? `there is no ${missing}` : browserName !== "chromium" && "only Chromium runs trained models";
}

const astronaut = path.join(cases, "astronaut.png");
const mediaPipe = path.join(webBuild, "site/models/face_landmark.tflite");

moduleTest(
  "background blur keeps the person, and a steady frame only uploads the picture",
  { ...IN_SITE, skip: lacking(astronaut, mediaPipe) },
  async (page) => {
    const { costs, face, background } = await page.evaluate(async () => {
      const { blurMode } = await import("/site/modes/blur.js");
      const counted = kit.countCostlyCalls();
      const photo = await createImageBitmap(await (await fetch("/cases/astronaut.png")).blob());
      const image = new ImageData(kit.pixelsOf(photo, 256, 256), 256);
      const canvas = kit.canvas(256, 256);
      const network = await blurMode.network();
      const shapes = blurMode.shapes(network, 256, 256);
      const engine = await texelnet.load(network, {
        context: canvas.getContext("webgl2", { preserveDrawingBuffer: true }),
        shapes,
        precision: blurMode.precision,
      });
      await blurMode.draw(engine, image, false, canvas);
      counted();
      await blurMode.draw(engine, image, false, canvas);
      const costs = counted();

      const result = kit.pixelsOf(canvas);
      const detail = (pixels, left, top) => {
        const starts = Array.from({ length: 900 }, (_, i) => 4 * (256 * (top + Math.floor(i / 30)) + left + (i % 30)));
        return starts.reduce((sum, start) => sum + (pixels[start + 1] - pixels[start + 5]) ** 2, 0);
      };
      const kept = (left, top) => detail(result, left, top) / detail(image.data, left, top);
      return { costs, face: kept(97, 45), background: kept(5, 20) };
    });
    assert.deepEqual(costs, { texImage2D: 1 });
    assertNear([face], [1], 0.05);
    assert.ok(background < 0.1, `the flag keeps ${background} of its detail`);
  },
);

/** Where a model saw these in astronaut.png, by the mesh's points that surround each. */
const FEATURES = [
  { name: "the eye on the left", points: [33, 133], at: [203, 101] },
  { name: "the eye on the right", points: [362, 263], at: [247, 104] },
  { name: "the mouth", points: [61, 291], at: [223, 142] },
];

moduleTest(
  "landmarks lie on the face, upright and turned, and only they are read back",
  { ...IN_SITE, skip: lacking(astronaut, mediaPipe) },
  async (page) => {
    const { faces, empty, costs, floatsRead } = await page.evaluate(async () => {
      const { faceMode } = await import("/site/modes/face.js");
      const counted = kit.countCostlyCalls();
      const photo = await createImageBitmap(await (await fetch("/cases/astronaut.png")).blob());
      const engine = await texelnet.load(await faceMode.network(), { precision: faceMode.precision });
      const faces = [];
      for (const degrees of [0, 30, 60, 75, 90, -105, 180]) {
        const canvas = kit.canvas(560, 420);
        const placing = new DOMMatrix().translate(280, 200).rotate(degrees).translate(-225, -130);
        canvas.getContext("2d").setTransform(placing);
        canvas.getContext("2d").drawImage(photo, 0, 0);
        const { points } = await faceMode.find(engine, canvas);
        faces.push(points.map((point) => placing.inverse().transformPoint(point)).map(({ x, y }) => [x, y]));
      }

      let floatsRead = 0;
      const { readPixels } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.readPixels = function (x, y, width, height, ...rest) {
        floatsRead += 4 * width * height;
        readPixels.call(this, x, y, width, height, ...rest);
      };
      counted();
      const empty = await faceMode.find(engine, new ImageData(560, 420));
      return { faces, empty: empty.summary, costs: counted(), floatsRead };
    });
    // From 75 degrees on it may find no face, but never a wrong one.
    for (const face of faces.filter((points, i) => i < 3 || points.length > 0)) {
      assert.equal(face.length, 468);
      for (const { name, points, at } of FEATURES) {
        const middle = [0, 1].map((axis) => (face[points[0]][axis] + face[points[1]][axis]) / 2);
        assert.ok(Math.hypot(middle[0] - at[0], middle[1] - at[1]) < 4, `${name} is at ${middle}`);
      }
    }
    assert.equal(empty, "no face");
    assert.deepEqual(Object.keys(costs).sort(), ["getBufferSubData", "readPixels", "texImage2D"]);
    assert.ok(floatsRead <= 4 * (468 + 1), `${floatsRead} floats were read`);
  },
);

/** In the page: what a mode makes of a photo in the precision that it asks for, and in fp32. */
async function inBothPrecisions([file, exported, argument, url]) {
  const found = (await import(`/site/modes/${file}.js`))[exported];
  const mode = argument ? found(argument) : found;
  const side = "draw" in mode ? 64 : 512;
  const photo = await createImageBitmap(await (await fetch(url)).blob());
  const image = new ImageData(kit.pixelsOf(photo, side, side), side);
  const network = await mode.network();
  const results = [];
  for (const precision of [mode.precision, "fp32"]) {
    const engine = await texelnet.load(network, { shapes: mode.shapes(network, side, side), precision });
    const canvas = kit.canvas(side, side);
    await mode.draw?.(engine, image, false, canvas);
    const marks = await mode.find?.(engine, image);
    const numbers = marks ? marks.points.flatMap(({ x, y }) => [x, y]) : [...kit.pixelsOf(canvas)];
    results.push({ precision: engine.report().precision, numbers });
    engine.dispose();
  }
  return results;
}

/** The tolerance is in levels of 255 for a picture, and in pixels of 512 for points. */
const FP16_MODES = {
  "The Great Wave": { mode: ["style", "styleMode", "/site/stylenet3.onnx"], tolerance: 2 },
  "The Starry Night": { mode: ["style", "styleMode", "/site/stylenet9.onnx"], tolerance: 2 },
  "background blur": { mode: ["blur", "blurMode", ""], tolerance: 2, needsPerson: true },
  "face landmarks": { mode: ["face", "faceMode", ""], tolerance: 1, needsPerson: true },
};

for (const [name, { mode, tolerance, needsPerson }] of Object.entries(FP16_MODES)) {
  moduleTest(`fp16 suits ${name}`, { ...IN_SITE, skip: needsPerson && lacking(astronaut, mediaPipe) }, async (page) => {
    const photo = needsPerson ? "/cases/astronaut.png" : "/data/photos/palace.jpg";
    const [asked, exact] = await page.evaluate(inBothPrecisions, [...mode, photo]);
    assert.deepEqual([asked.precision, exact.precision], ["fp16", "fp32"]);
    assert.ok(new Set(exact.numbers).size > 100, "there is a result to compare");
    assertNear(asked.numbers, exact.numbers, tolerance);
  });
}

for (const file of ["tflite/ssd_mobilenet_v1_uint8/model.tflite", "onnx/deimv2_atto/model.onnx"]) {
  const detector = path.join(cases, file);
  const name = path.basename(path.dirname(file));
  const before = startWith({ mode: "objects" }) + NO_CAMERA;
  pageTest(
    `the page finds the astronaut with ${name}`,
    { url, before, skip: lacking(astronaut, detector) },
    async (page) => {
      await waitForText(page, "#message", "No camera was found");
      await drop(page, "astronaut.png", readFileSync(astronaut));
      await drop(page, "labels.txt", Buffer.from("0  <i>person</i>\r\n16  cat\r\n"));
      await waitForText(page, "#detector-files", "labels.txt");
      await drop(page, path.basename(file), readFileSync(detector));
      await page.waitForFunction(
        () => !document.getElementById("save").disabled || !document.getElementById("message").hidden,
      );
      await screenshot(page, name);
      assert.equal(await page.textContent("#message"), "");
      const { label, png } = await page.evaluate(() => {
        const canvas = document.getElementById("marked");
        return { label: canvas.getAttribute("aria-label"), png: canvas.toDataURL() };
      });
      assert.match(label, /objects?: <i>person<\/i>/);
      assert.equal(`data:image/png;base64,${(await download(page, "#save")).toString("base64")}`, png);
    },
  );
}
