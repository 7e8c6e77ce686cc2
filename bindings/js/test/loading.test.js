// How a model reaches the module, and inputs by name. external.onnx gives x * gain + [1, 2, 3].

import assert from "node:assert/strict";
import { useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

moduleTest("external data comes from beside the model, or from where the caller says", {}, async (page) => {
  const { sums, missing, short } = await page.evaluate(async () => {
    const [model, data] = await Promise.all(
      ["onnx", "data"].map(async (ending) => (await fetch(`/formats/external.${ending}`)).blob()),
    );
    async function sumFrom(model, options) {
      const engine = await texelnet.load(model, { constants: { gain: 10 }, ...options });
      return [...(await engine.run(Float32Array.of(1, 1, 2)))[0].data];
    }
    const sums = [
      await sumFrom("formats/external.onnx?version=2"),
      await sumFrom(model, { externalData: { "external.data": data } }),
      await sumFrom(await model.arrayBuffer(), { externalData: { "./external.data": Float32Array.of(0, 0, 7) } }),
    ];
    const missing = await kit.outcome(() => sumFrom(model));
    const short = await kit.outcome(() => sumFrom(model, { externalData: { "external.data": new Uint8Array() } }));
    return { sums, missing, short };
  });
  assert.deepEqual(sums.flat(), [11, 12, 23, 11, 12, 23, 10, 10, 27]);
  assert.match(missing, /^io: .*"external.data".*externalData/);
  assert.match(short, /^invalid_file: .*external.data is cut short/);
});

moduleTest("progress counts each file's bytes, and then says that the engine is being built", {}, async (page) => {
  const events = await page.evaluate(async () => {
    const events = [];
    await texelnet.load("/formats/external.onnx", { progress: (event) => events.push(event) });
    return events.map(({ stage, file, loaded, total }) => [stage, file?.split("/").pop(), loaded === total].join());
  });
  assert.deepEqual(events, ["read,external.onnx,true", "read,external.data,true", "build,,true"]);
});

moduleTest("a signal ends the loading at each stage, and later loads work", {}, async (page) => {
  const outcomes = await page.evaluate(async () => {
    const url = "/data/styles/stylenet3.onnx";
    const shapes = [[1, 3, 8, 8]];
    function abortedAt(stage, when = (abort) => abort()) {
      const controller = new AbortController();
      const progress = (event) => event.stage === stage && when(() => controller.abort());
      return texelnet.load(url, { shapes, progress, signal: controller.signal });
    }
    return [
      await kit.outcome(() => texelnet.load(url, { signal: AbortSignal.abort() })),
      await kit.outcome(() => abortedAt("read")),
      await kit.outcome(() => abortedAt("build")),
      await kit.outcome(() => abortedAt("build", queueMicrotask)),
      await kit.outcome(() => abortedAt("never")),
    ];
  });
  assert.deepEqual(
    outcomes.map((outcome) => outcome.split(":")[0]),
    [...Array(4).fill("AbortError"), "ok"],
  );
});

moduleTest("inputs may go by name, even by the names of settings", {}, async (page) => {
  const { sums, outcomes } = await page.evaluate(async () => {
    async function adder(...names) {
      const network = await texelnet.createNetwork();
      const inputs = names.map((name) => network.input(name, [-1]));
      network.output("sum", network.layer("Sum", inputs));
      return texelnet.load(network);
    }
    const [one, two] = [Float32Array.of(1), Float32Array.of(2)];
    const sums = [];
    for (const names of [["x"], ["image"], ["data"], ["input"], ["data", "shape"], ["image", "engine"]]) {
      const engine = await adder(...names);
      for (const value of [two, { data: two, shape: [1] }]) {
        sums.push((await engine.run(Object.fromEntries(names.map((name) => [name, value]))))[0].data[0]);
      }
    }
    const engine = await adder("a", "b");
    const wrong = [{ a: one }, { a: one, c: two }, { a: [1], b: two }];
    return { sums, outcomes: await Promise.all(wrong.map((inputs) => kit.outcome(() => engine.run(inputs)))) };
  });
  assert.deepEqual(sums, [...Array(8).fill(2), ...Array(4).fill(4)]);
  assert.match(outcomes[0], /input "b" is missing/);
  assert.match(outcomes[1], /no input "c"; the network has: a, b/);
  assert.match(outcomes[2], /typed array/);
});

moduleTest("verify() finds an overflow, and profile() times each pass", {}, async (page) => {
  const { fine, overflow, profile } = await page.evaluate(async () => {
    const engine = await texelnet.load("/formats/external.onnx", { precision: "fp16" });
    const x = Float32Array.of(1, 2, 300);
    const [fine, overflow] = await Promise.all([2, 1000].map((gain) => engine.verify([x, Float32Array.of(gain)])));
    return { fine, overflow, profile: await engine.profile([x, Float32Array.of(2)]) };
  });
  assert.equal(fine, undefined);
  assert.match(overflow, /fp16/);
  assert.ok(profile.passes.length > 0 && profile.passes.every(({ ms }) => ms >= 0));
});
