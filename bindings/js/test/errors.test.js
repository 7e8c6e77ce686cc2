import assert from "node:assert/strict";
import { HAND_CODED, useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

/** Each case is what the outcome must match, and the outcome. */
function assertOutcomes(cases) {
  for (const [pattern, outcome] of cases) assert.match(outcome, pattern);
}

moduleTest("load() names the cause of a failure", { expected: /404/ }, async (page) => {
  const cases = await page.evaluate(async () => {
    const style = "/data/styles/stylenet3.onnx";
    const shapes = [[1, 3, 8, 8]];
    const cut = (await (await fetch(style)).arrayBuffer()).slice(0, 5000);
    const cases = [];
    for (const [pattern, model, options] of [
      [/^io: \/data\/none.onnx .* 404/, "/data/none.onnx"],
      [/^invalid_file: \/data\/photos\/cat.jpg: /, "/data/photos/cat.jpg"],
      [/^invalid_file: /, cut],
      [/^invalid_argument: a model must be/, 7],
      [/^ok$/, style],
      [/^invalid_argument: .*"picture"/, style, { shapes: { picture: shapes[0] } }],
      [/^invalid_argument: .*whole numbers/, style, { shapes: [[1, 3, 8.5, 8]] }],
      [/^invalid_argument: the option precision takes "fp16", "fp32".*not "fp8"/, style, { shapes, precision: "fp8" }],
      [/^invalid_argument: an option is "shape"/, style, { shape: shapes }],
      [/^invalid_argument: .*no hand-coded networks/, style, { network: "mine" }],
      [/^invalid_argument: .*WebGL2/, style, { shapes, context: kit.canvas(1, 1).getContext("webgl") }],
      [/^invalid_argument: the options must/, style, null],
      [/^invalid_argument: .*shapes/, style, { shapes: null }],
      [/^invalid_argument: .*more shapes/, style, { shapes: [...shapes, ...shapes] }],
      [/^no_device: /, style, { shapes, context: null }],
      [/^ok$/, style, { shapes }],
    ]) {
      cases.push([pattern, await kit.outcome(() => texelnet.load(model, options))]);
    }
    return cases;
  });
  assertOutcomes(cases);
});

moduleTest("a bad frame names its cause, and leaves the engine working", HAND_CODED, async (page) => {
  const cases = await page.evaluate(async () => {
    const engine = await kit.copier(6, 4);
    const image = kit.pattern(6, 4);
    const canvas = kit.canvas(6, 4);
    const gl = kit.canvas(6, 4).getContext("webgl2");
    const texture = { texture: gl.createTexture(), width: 6, height: 4 };
    const cases = [];
    for (const [pattern, work] of [
      [/72 elements, not 5/, () => engine.run(new Float32Array(5))],
      [/typed array/, () => engine.run([1, 2, 3])],
      [/an input must be/, () => engine.run("cat.jpg")],
      [/2 inputs were given.*image/, () => engine.run([image, image])],
      [/HTMLVideoElement has no picture/, () => engine.run(document.createElement("video"))],
      [/setting is "mirrored"/, () => engine.run({ image, mirrored: true })],
      [/number of degrees/, () => engine.run({ image, rotate: "left" })],
      [/to blend.*give load\(\)/, () => engine.draw(image, { canvas, blend: true })],
      [/region must be 4 numbers/, () => engine.run({ image, region: [1, 2] })],
      [/give load\(\) its context/, () => engine.run(texture)],
      [/give load\(\) its context/, () => engine.draw(image, texture)],
      [/give it to load\(\)/, () => engine.draw(image, gl.canvas)],
      [/a target must be/, () => engine.draw(image)],
      [/no output "mask".*copy, double/, () => engine.draw(image, { canvas, output: "mask" })],
      [/channel/, () => engine.draw(image, { canvas, channel: 3 })],
      [/no network called other/, () => texelnet.load(new Uint8Array(), { network: "other" })],
    ]) {
      cases.push([new RegExp(`^invalid_argument: .*${pattern.source}`), await kit.outcome(work)]);
    }
    cases.push([/^ok$/, await kit.outcome(() => engine.run(image))]);
    engine.dispose();
    engine.dispose();
    cases.push([/disposed/, await kit.outcome(() => engine.run(image))]);
    return cases;
  });
  assertOutcomes(cases);
});

moduleTest("values that do not fit, and a frame that fails, leave the other frames right", {}, async (page) => {
  const outcomes = await page.evaluate(async () => {
    const network = await texelnet.createNetwork();
    const index = network.layer("Cast", [network.input("x", [1], "int8")], { to: 6 });
    network.output("y", network.layer("Gather", [Float32Array.of(10, 20, 30), index]));
    const engine = await texelnet.load(network);
    const misfits = [Float32Array.of(0.5), Uint8Array.of(200), Float64Array.of(NaN), { data: [200] }];
    const inputs = [Float64Array.of(0), Int8Array.of(7), BigInt64Array.of(1n), ...misfits, Uint8Array.of(2)];
    const frames = await Promise.allSettled(inputs.map((input) => engine.run(input)));
    return frames.map(({ value, reason }) => (value ? String(value[0].data) : reason.message));
  });
  const patterns = [/^10$/, /Gather/, /^20$/, /input "x"/, /input "x"/, /input "x"/, /typed array/, /^30$/];
  assertOutcomes(patterns.map((pattern, i) => [pattern, outcomes[i]]));
});

moduleTest("a missing texelnet.wasm is reported, and fetched again later", { expected: /./ }, async (page, server) => {
  const load = () => kit.outcome(() => texelnet.load("/data/styles/stylenet3.onnx", { shapes: [[1, 3, 8, 8]] }));
  server.missing.add("/module/texelnet.wasm");
  assert.match(await page.evaluate(load), /^io: texelnet.wasm cannot be loaded/);
  server.missing.clear();
  assert.equal(await page.evaluate(load), "ok");
});

moduleTest("a browser that has WebGL2 only outside workers is told from one that has none", {}, async (page) => {
  const outcome = await page.evaluate(() => {
    async function loadWithoutWebGl(origin) {
      OffscreenCanvas.prototype.getContext = () => null;
      globalThis.texelnet = await import(`${origin}/module/index.js`);
      const { outcome } = await import(`${origin}/test/kit.js`);
      return outcome(() => texelnet.load(`${origin}/data/styles/stylenet3.onnx`, { shapes: [[1, 3, 8, 8]] }));
    }
    return kit.inWorker(loadWithoutWebGl);
  });
  assert.match(outcome, /^no_device: .*no WebGL2 in workers/);
});
