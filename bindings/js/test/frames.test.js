import assert from "node:assert/strict";
import { HAND_CODED, assertNear, useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

const HALF_LEVEL = 0.5 / 255;

moduleTest("each kind of picture gives its pixels", HAND_CODED, async (page) => {
  const { expected, results } = await page.evaluate(async () => {
    const pixels = kit.pattern(6, 4);
    const canvas = kit.canvas(6, 4, pixels);
    const image = Object.assign(new Image(60, 60), { src: canvas.toDataURL() });
    await image.decode();
    const video = Object.assign(document.createElement("video"), { muted: true, srcObject: canvas.captureStream() });
    const repaint = setInterval(() => canvas.getContext("2d").putImageData(pixels, 0, 0), 20);
    await video.play();
    clearInterval(repaint);
    const offscreen = new OffscreenCanvas(6, 4);
    offscreen.getContext("2d").putImageData(pixels, 0, 0);
    const frame = new VideoFrame(canvas, { timestamp: 0 });

    const engine = await kit.copier(6, 4);
    const results = [];
    for (const input of [pixels, canvas, offscreen, image, video, frame, await createImageBitmap(pixels)]) {
      results.push((await engine.run(input))[0].data);
    }
    frame.close();
    return { expected: kit.planes(pixels.data), results };
  });
  for (const result of results) assertNear(result, expected, HALF_LEVEL);
});

moduleTest("a picture's settings reach the GPU, and transform() undoes them", HAND_CODED, async (page) => {
  const cases = await page.evaluate(async () => {
    const image = kit.pattern(6, 4);
    const cases = [];
    // The size of the input, the settings, and which of the picture's pixels each of the input's shows.
    for (const [width, height, settings, from] of [
      [6, 4, { mirror: true }, (x, y) => [5 - x, y]],
      [4, 6, { rotate: 90 }, (x, y) => [y, 3 - x]],
      [3, 2, { region: [2, 1, 3, 2] }, (x, y) => [x + 2, y + 1]],
      [4, 4, { fit: "crop" }, (x, y) => [x + 1, y]],
      [6, 6, { fit: "letterbox", background: [1, 0, 1] }, (x, y) => [x, y - 1]],
    ]) {
      const engine = await kit.copier(width, height);
      const points = Array.from({ length: width * height }, (_, i) => from(i % width, Math.floor(i / width)));
      const colorAt = ([x, y]) =>
        y < 0 || y > 3 ? [255, 0, 255, 255] : [...image.data.subarray(4 * (6 * y + x)).slice(0, 4)];
      cases.push([(await engine.run({ image, ...settings }))[0].data, kit.planes(points.flatMap(colorAt))]);
      const back = engine.transform({ image, ...settings }).transformPoint({ x: 2.5, y: 1.5 });
      cases.push([[back.x - 0.5, back.y - 0.5], from(2, 1)]);
    }
    const planes = kit.planes(image.data);
    const engine = await kit.copier(6, 4);
    const [, doubled] = await engine.run({ image, bgr: true, mean: [0.1, 0.2, 0.3], deviation: 2 });
    cases.push([
      doubled.data,
      planes.map((_, i) => planes[(i % 24) + 24 * (2 - Math.floor(i / 24))] - 0.1 * Math.ceil((i + 1) / 24)),
    ]);
    return cases;
  });
  for (const [actual, expected] of cases) assertNear(actual, expected, HALF_LEVEL);
});

moduleTest("outputs are drawn upright to several canvases", HAND_CODED, async (page) => {
  const { source, whole, mask } = await page.evaluate(async () => {
    const image = kit.pattern(6, 4);
    const engine = await kit.copier(6, 4);
    const [whole, mask] = [kit.canvas(6, 4), new OffscreenCanvas(6, 4)];
    const first = engine.draw(image, [whole, { canvas: mask, output: "double", channel: 1, scale: -0.5, bias: 1 }]);
    await Promise.all([first, engine.draw(new ImageData(3, 3), kit.canvas(9, 9))]);
    return { source: image.data, whole: kit.pixelsOf(whole), mask: kit.pixelsOf(mask) };
  });
  assertNear(whole, source, 0);
  assertNear(
    mask,
    source.map((_, i) => (i % 4 === 3 ? 255 : 255 - source[i - (i % 4) + 1])),
    0,
  );
});

moduleTest("a uint8 input gets a picture's bytes, and a float16 output comes as floats", HAND_CODED, async (page) => {
  const { image, bytes, halves } = await page.evaluate(async () => {
    const image = kit.pattern(6, 4);
    const [bytes, halves] = await (await texelnet.load(new Uint8Array(), { network: "bytes" })).run(image);
    return {
      image: Array.from(kit.planes(image.data), (value) => Math.round(255 * value)),
      bytes: [...bytes.data],
      halves: [...halves.data],
    };
  });
  assert.deepEqual(bytes, image);
  assert.deepEqual(halves, image);
});

moduleTest("every draw in the page's context starts during its call", HAND_CODED, async (page) => {
  const draws = await page.evaluate(async () => {
    const calls = kit.spy("drawArrays");
    const canvas = kit.canvas(6, 4);
    const engine = await kit.copier(6, 4, { context: canvas.getContext("webgl2") });
    const draws = [];
    const frames = Array.from({ length: 6 }, () => {
      const frame = engine.draw(kit.pattern(6, 4), canvas);
      draws.push(calls.splice(0).length);
      return frame;
    });
    await Promise.all(frames);
    return draws;
  });
  assert.ok(draws[0] > 0);
  assert.deepEqual(draws, Array(6).fill(draws[0]));
});

moduleTest("many frames at once finish in order, each with the array that it was given", HAND_CODED, async (page) => {
  const results = await page.evaluate(async () => {
    const engine = await kit.copier(2, 2);
    const input = new Uint8Array(12);
    const results = [];
    const frame = async (value) => results.push((await engine.run(input.fill(value)))[1].data[11]);
    await Promise.all(Array.from({ length: 20 }, (_, i) => frame(i)));
    return results;
  });
  assert.deepEqual(
    results,
    Array.from({ length: 20 }, (_, i) => 2 * i),
  );
});

moduleTest("frames that wait keep the picture that they were given, and free it", HAND_CODED, async (page) => {
  const { levels, kept } = await page.evaluate(async () => {
    const [made, deleted] = ["createTexture", "deleteTexture"].map(kit.spy);
    const engine = await kit.copier(6, 4);
    const canvas = kit.canvas(6, 4);
    const pen = canvas.getContext("2d");
    await engine.run(canvas);
    const before = made.length - deleted.length;
    const frames = Array.from({ length: 8 }, (_, level) => {
      pen.fillStyle = `rgb(${level} 0 0)`;
      pen.fillRect(0, 0, 6, 4);
      return engine.run({ image: canvas, deviation: 1 / 255 });
    });
    const levels = (await Promise.all(frames)).map(([{ data }]) => Math.round(data[0]));
    return { levels, kept: made.length - deleted.length - before };
  });
  assert.deepEqual(levels, [0, 1, 2, 3, 4, 5, 6, 7]);
  assert.equal(kept, 0);
});

moduleTest("a model's metadata normalises a picture, unless the caller does", {}, async (page) => {
  const { greens, refusal, precision } = await page.evaluate(async () => {
    const engine = await texelnet.load("/test/detector.tflite");
    const image = new ImageData(new Uint8ClampedArray(256).fill(255), 8);
    const green = async (settings) => (await engine.run({ image, ...settings }))[0].data[0];
    const refusal = await kit.outcome(() => green({ mean: 127.5 }));
    return { greens: [await green({}), await green({ mean: 0.5 })], refusal, precision: engine.report().precision };
  });
  assert.equal(precision, "fp32");
  assertNear(greens, [(255 - 100) / 200, 0.5], 1e-5);
  assert.match(refusal, /^invalid_argument: .*0 to 1/);
});

moduleTest("no frame makes a call that waits for the GPU, and drawing reads nothing back", HAND_CODED, async (page) => {
  const counts = await page.evaluate(async () => {
    const names = ["finish", "getError", "checkFramebufferStatus", "readPixels", "getBufferSubData", "compileShader"];
    const spies = names.map((name) => [name, kit.spy(name)]);
    const canvas = kit.canvas(6, 4);
    const engine = await kit.copier(6, 4, { context: canvas.getContext("webgl2") });
    const image = kit.pattern(6, 4);
    const counted = () =>
      Object.fromEntries(spies.map(([name, calls]) => [name, calls.splice(0).length]).filter(([, n]) => n));
    await Promise.all([engine.draw(image, canvas), engine.run(image)]);
    counted();
    await engine.draw(image, canvas);
    const drawing = counted();
    const running = engine.run(image);
    const starting = counted();
    await running;
    return { drawing, starting, finishing: counted() };
  });
  assert.deepEqual(counts.drawing, {});
  assert.deepEqual(Object.keys(counts.starting), ["readPixels"], "these go to a pixel buffer");
  assert.ok(counts.finishing.getBufferSubData > 0);
});

moduleTest("dispose() deletes every WebGL object", HAND_CODED, async (page) => {
  const counts = await page.evaluate(async () => {
    const kinds = ["Texture", "Buffer", "Framebuffer", "Program", "Shader", "VertexArray", "Sampler"];
    const pairs = [...kinds.map((kind) => [`create${kind}`, `delete${kind}`]), ["fenceSync", "deleteSync"]];
    const spies = pairs.map((pair) => pair.map(kit.spy));
    const engine = await kit.copier(6, 4);
    await engine.draw(kit.pattern(6, 4), kit.canvas(6, 4));
    const unfinished = [engine.run(kit.pattern(6, 4)), engine.draw(kit.pattern(6, 4), kit.canvas(6, 4))];
    engine.dispose();
    await Promise.allSettled(unfinished);
    return spies.map(([made, deleted]) => [made.length, deleted.length]);
  });
  assert.ok(counts[0][0] > 0);
  for (const [made, deleted] of counts) assert.equal(deleted, made);
});
