// texelnet/onnxruntime on small models. buildutils/checks/published-clients runs transformers.js on it.

import assert from "node:assert/strict";
import { useBrowser } from "./support.js";

const { pageTest } = useBrowser();

function sessionTest(name, body) {
  pageTest(name, { url: "test/onnxruntime.html" }, async (page) => {
    await page.evaluate(async () => {
      globalThis.ort = await import("/module/onnxruntime/index.js");
      globalThis.kit = await import("/test/kit.js");
      globalThis.texelnet = await import("/module/index.js");
    });
    await body(page);
  });
}

sessionTest("a session describes its model, and gives each type whichever provider is named", async (page) => {
  const { metadata, results, best, filled } = await page.evaluate(async () => {
    const session = await ort.InferenceSession.create("/go/scores.onnx", { executionProviders: ["wasm"] });
    const x = new ort.Tensor("float32", [3, 1], [1, 2]);
    const bitsOf = ({ type, data }) => (type === "float16" ? new Uint16Array(data.buffer) : data);
    const results = Object.values(await session.run({ x })).map((one) => `${one.type} ${one.dims}: ${bitsOf(one)}`);
    const scores = new ort.Tensor("float32", [9, 9, 9], [1, 3]);
    await session.run({ x }, { scores });
    const best = Object.keys(await session.run({ x }, ["best"]));
    return { metadata: session.inputMetadata, results, best, filled: [...scores.data] };
  });
  assert.deepEqual(metadata, [{ name: "x", isTensor: true, type: "float32", shape: ["batch", 2] }]);
  assert.deepEqual(results, ["float32 1,3: 3,7,0", "int64 1: 1", `float16 1,3: ${0x4200},${0x4700},0`]);
  assert.deepEqual(best, ["best"]);
  assert.deepEqual(filled, [3, 7, 0]);
});

sessionTest("it takes external data, halves and options of its own, and its errors name the cause", async (page) => {
  const { y, outcomes } = await page.evaluate(async () => {
    const model = new Uint8Array(await (await fetch("/formats/external.onnx")).arrayBuffer());
    const externalData = [{ path: "external.data", data: "/formats/external.data" }];
    const executionProviders = [{ name: "texelnet", constants: { gain: 2 } }];
    const session = await ort.InferenceSession.create(model, { externalData, executionProviders });
    const x = new ort.Tensor("float16", Uint16Array.of(0x3c00, 0x4000, 0xc200));
    const outcomes = [
      await kit.outcome(() => ort.InferenceSession.create(model)),
      await kit.outcome(() => session.run({ x, z: x })),
      await kit.outcome(() => session.run({ x: new ort.Tensor(["a", "b", "c"]) })),
      await kit.outcome(() => session.run({ x }, { y: new ort.Tensor("float32", [0]) })),
    ];
    return { y: [...(await session.run({ x })).y.data], outcomes };
  });
  assert.deepEqual(y, [3, 6, -3]);
  [/external.data/, /no input "z"/, /^unsupported: .*string/, /cannot fill/].forEach((pattern, i) =>
    assert.match(outcomes[i], pattern),
  );
});

sessionTest("a cache stays on the GPU, and each run's stays valid until it is disposed of", async (page) => {
  const { reads, location, caches, changed, disposed } = await page.evaluate(async () => {
    const session = await ort.InferenceSession.create("/go/appending.onnx");
    const row = (value) => new ort.Tensor("float32", [value, value], [1, 2]);
    const append = async (past, value) => (await session.run({ past, x: row(value) })).present;
    const reads = kit.spy("readPixels");
    const stem = await append(await append(new ort.Tensor("float32", [], [0, 2]), 1), 2);
    const [left, right] = await Promise.all([append(stem, 3), append(stem, 4)]);
    const longer = await append(left, 5);
    const before = { reads: reads.length, location: longer.location };
    const caches = [longer.data, await right.getData(), stem.data].map(String);
    stem.data.fill(9);
    left.dispose();
    const disposed = await kit.outcome(() => append(left, 0));
    const last = await append(stem, 6);
    await session.release();
    return { ...before, caches, changed: String(last.data), disposed };
  });
  assert.deepEqual({ reads, location }, { reads: 0, location: "gpu-buffer" });
  assert.deepEqual(caches, ["1,1,2,2,3,3,5,5", "1,1,2,2,4,4", "1,1,2,2"]);
  assert.equal(changed, "9,9,9,9,6,6");
  assert.match(disposed, /disposed of/);
});
