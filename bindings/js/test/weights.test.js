// A large model's weights go to the GPU as they arrive, and are fetched again if they have gone when they are needed.

import assert from "node:assert/strict";
import { MATRIX_BYTES, TABLE_BYTES } from "./large_model.js";
import { useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

const ALL_BYTES = TABLE_BYTES + MATRIX_BYTES;
const LOSES_CONTEXT = { expected: /context.*lost|CONTEXT_LOST/i };

/** Runs `work` in the page with large_model.js, its `server` and its `buffers`. Then `check` is given the result. */
function weightsTest(name, { length, ...settings }, work, check) {
  moduleTest(name, settings, async (page) => {
    await page.evaluate(async (length) => {
      const large = await import("/test/large_model.js");
      globalThis.large = { ...large, server: large.serve(large.largeModel(length)), buffers: large.watchBuffers() };
    }, length);
    check(await page.evaluate(work));
  });
}

weightsTest(
  "weights reach the GPU during the download, and are there once when the engine is built",
  { length: 3 },
  async () => {
    const { buffers, server, ids, isRight } = globalThis.large;
    let mostBehind = 0;
    const progress = ({ loaded = 0 }) => (mostBehind = Math.max(mostBehind, loaded - buffers.bytes()));
    const engine = await texelnet.load("/large.onnx", { progress });
    return {
      mostBehind,
      left: buffers.bytes(),
      right: isRight(await engine.run(ids(3)), 3),
      requests: server.requests,
    };
  },
  ({ mostBehind, ...rest }) => {
    assert.ok(mostBehind < 300_000, `${mostBehind} bytes had arrived, and were not on the GPU`);
    assert.deepEqual(rest, { left: 0, right: true, requests: 1 });
  },
);

weightsTest(
  "an engine grows without a second download",
  {},
  async () => {
    const { buffers, server, ids, isRight } = globalThis.large;
    const engine = await texelnet.load("/large.onnx");
    const right = [];
    for (const length of [3, 1, 200]) right.push(isRight(await engine.run(ids(length)), length));
    const left = buffers.bytes();
    engine.dispose();
    return { right, left, afterwards: buffers.bytes(), requests: server.requests };
  },
  (result) => assert.deepEqual(result, { right: [true, true, true], left: MATRIX_BYTES, afterwards: 0, requests: 1 }),
);

weightsTest(
  "a network keeps the weights for more engines, also inside another network",
  { length: 3 },
  async () => {
    const { buffers, server, ids, isRight } = globalThis.large;
    const inner = await texelnet.loadNetwork("/large.onnx");
    (await texelnet.load(inner, { precision: "fp16" })).dispose();
    const outer = await texelnet.createNetwork();
    outer.output("y", outer.apply(inner, [outer.input("ids", [3], "int32")])[0]);
    inner.dispose();
    const engine = await texelnet.load(outer, { context: kit.canvas(1, 1).getContext("webgl2") });
    const kept = buffers.bytes();
    outer.dispose();
    return { kept, left: buffers.bytes(), right: isRight(await engine.run(ids(3)), 3), requests: server.requests };
  },
  (result) => assert.deepEqual(result, { kept: ALL_BYTES, left: 0, right: true, requests: 1 }),
);

weightsTest(
  "bytes and a blob: URL, which may not last, stay in the page",
  { length: 3 },
  async () => {
    const { buffers, server } = globalThis.large;
    const sizes = [];
    for (const model of [await server.model.arrayBuffer(), URL.createObjectURL(server.model), server.model]) {
      await texelnet.loadNetwork(model);
      sizes.push(buffers.bytes());
    }
    return sizes;
  },
  (sizes) => assert.deepEqual(sizes, [0, 0, ALL_BYTES]),
);

weightsTest(
  "verify() fetches spent weights again, and frames go on if it cannot",
  { length: 3 },
  async () => {
    const { server, ids, isRight, largeModel } = globalThis.large;
    const engine = await texelnet.load("/large.onnx");
    const outcomes = [];
    for (const model of [undefined, largeModel(3), undefined]) {
      server.model = model;
      const [outcome, result] = await Promise.all([kit.outcome(() => engine.verify(ids(3))), engine.run(ids(3))]);
      outcomes.push(`${outcome}, ${isRight(result, 3)}`);
    }
    return outcomes;
  },
  ([missing, ...rest]) => {
    assert.match(missing, /^io: the weights must be read again, but .*large.onnx .* 404, true$/);
    assert.deepEqual(rest, ["ok, true", "ok, true"]);
  },
);

weightsTest(
  "a model that has changed on its server is refused, and fetched no more",
  { length: 3, ...LOSES_CONTEXT },
  async () => {
    const { buffers, server, ids, largeModel } = globalThis.large;
    const engine = await texelnet.load("/large.onnx");
    server.model = largeModel(3, 1);
    await kit.lose(buffers.gl);
    const frame = () => kit.outcome(() => engine.run(ids(3)));
    return { outcomes: [await frame(), await frame()], requests: server.requests };
  },
  ({ outcomes, requests }) => {
    for (const outcome of outcomes) assert.match(outcome, /^io: .*the model has changed since it was loaded$/);
    assert.equal(requests, 2);
  },
);

weightsTest(
  "a GPU that loses its context in every download ends the load",
  { length: 3, ...LOSES_CONTEXT },
  async () => {
    const { server } = globalThis.large;
    const methods = WebGL2RenderingContext.prototype;
    const { bufferData } = methods;
    let uploads = 0;
    methods.bufferData = function (...args) {
      if (++uploads % 30 === 0) this.getExtension("WEBGL_lose_context").loseContext();
      bufferData.apply(this, args);
    };
    return [(await kit.outcome(() => texelnet.load("/large.onnx"))).split(":")[0], server.requests];
  },
  (result) => assert.deepEqual(result, ["context_lost", 2]),
);

for (const length of [3, undefined]) {
  weightsTest(
    `frames after a lost context wait for the weights, with ${length ? "fixed" : "open"} sizes`,
    { length, ...LOSES_CONTEXT },
    async () => {
      const { buffers, server, ids, isRight } = globalThis.large;
      const engine = await texelnet.load("large.onnx");
      await engine.run(ids(3));
      history.pushState(null, "", "/another/page");
      await kit.lose(buffers.gl);

      const { model } = server;
      server.model = undefined;
      const offline = await kit.outcome(() => engine.run(ids(3)));
      server.model = model;
      const input = ids(3);
      const frames = [engine.run(input), engine.run(input)];
      input.fill(0);
      const names = engine.inputs.map(({ name }) => name);
      const right = (await Promise.all(frames)).map((result) => isRight(result, 3));
      return { offline, names, right, requests: server.requests };
    },
    ({ offline, ...rest }) => {
      assert.match(offline, /^io: the weights must be read again/);
      assert.deepEqual(rest, { names: ["ids"], right: [true, true], requests: 3 });
    },
  );
}

weightsTest(
  "a context that is lost during the download costs only another",
  { length: 3, ...LOSES_CONTEXT },
  async () => {
    const { buffers, server, ids, isRight } = globalThis.large;
    let losses = 1;
    const progress = ({ loaded }) =>
      loaded > 1e6 && losses-- > 0 && buffers.gl.getExtension("WEBGL_lose_context").loseContext();
    const engine = await texelnet.load("/large.onnx", { progress });
    return { right: isRight(await engine.run(ids(3)), 3), left: buffers.bytes(), requests: server.requests };
  },
  (result) => assert.deepEqual(result, { right: true, left: 0, requests: 2 }),
);

weightsTest(
  "the page's context takes the weights, keeps its bindings, and gets them again once it is restored",
  { length: 3, ...LOSES_CONTEXT },
  async () => {
    const { buffers, ids, isRight } = globalThis.large;
    const gl = kit.canvas(1, 1).getContext("webgl2");
    const own = gl.createBuffer();
    gl.bindBuffer(gl.COPY_READ_BUFFER, own);
    const engine = await texelnet.load("/large.onnx", { context: gl });
    const isBound = gl.getParameter(gl.COPY_READ_BUFFER_BINDING) === own;
    const restore = await kit.lose(gl);
    await restore();
    return [buffers.gl === gl, isBound, isRight(await engine.run(ids(3)), 3), buffers.bytes()];
  },
  (result) => assert.deepEqual(result, [true, true, true, 0]),
);

weightsTest(
  "a load that is aborted, or finds the GPU full, leaves no buffer",
  { length: 3 },
  async () => {
    const { buffers } = globalThis.large;
    const controller = new AbortController();
    const abort = ({ loaded }) => loaded > 1e6 && controller.abort();
    const fillGpu = ({ loaded }) => loaded > 1e6 && (buffers.gl.getError = () => buffers.gl.OUT_OF_MEMORY);
    const outcomes = [];
    for (const options of [{ progress: abort, signal: controller.signal }, { progress: fillGpu }]) {
      const outcome = await kit.outcome(() => texelnet.load("/large.onnx", options));
      outcomes.push(`${outcome.split(":")[0]}, ${buffers.bytes()}`);
    }
    return outcomes;
  },
  (outcomes) => assert.deepEqual(outcomes, ["AbortError, 0", "out_of_memory, 0"]),
);
