// Composed networks, state, and engines that feed one another.

import assert from "node:assert/strict";
import { HAND_CODED, assertNear, useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

moduleTest("state lasts from frame to frame on the GPU, and is reset in its turn", {}, async (page) => {
  const { inputs, frames, costs, atLoss, afterLoss } = await page.evaluate(async () => {
    const counted = kit.countCostlyCalls();
    const network = await texelnet.createNetwork();
    const [before, step] = [network.input("before", [2]), network.input("step", [2])];
    network.output("after", network.layer("Add", [network.layer("Mul", [before, 0.9]), step]));
    const state = [{ output: "after", input: "before", initial: Float32Array.of(5, -5) }];
    const gl = kit.canvas(1, 1).getContext("webgl2");
    const engine = await texelnet.load(network, { state, precision: "fp32", context: gl });
    network.dispose();

    const next = () => engine.run(Float32Array.of(1, 2)).then(([{ data }]) => [...data]);
    const frames = await Promise.all([...Array.from({ length: 20 }, next), engine.resetState(), next()]);

    const feedback = () => engine.run({ engine: constant }, []);
    const source = await texelnet.createNetwork();
    source.output("step", source.layer("Relu", [source.input("x", [2])]));
    const constant = await texelnet.load(source, { context: gl });
    await constant.run(Float32Array.of(1, 2), []);
    await Promise.all([feedback(), feedback()]);
    counted();
    await Promise.all([feedback(), feedback()]);
    const costs = counted();

    await (
      await kit.lose(gl)
    )();
    const atLoss = await kit.outcome(next);
    return { inputs: engine.inputs.map(({ name }) => name), frames, costs, atLoss, afterLoss: await next() };
  });
  assert.deepEqual(inputs, ["step"]);
  let expected = [5, -5];
  for (const frame of frames.slice(0, 20)) {
    expected = [0.9 * expected[0] + 1, 0.9 * expected[1] + 2];
    assertNear(frame, expected, 1e-4);
  }
  assert.deepEqual(frames.at(-1), frames[0]);
  assert.match(atLoss, /^context_lost.*state was lost/);
  assert.deepEqual(afterLoss, frames[0]);
  assert.deepEqual(costs, {});
});

moduleTest("an engine reads the frame of another that was asked for last, however many wait", {}, async (page) => {
  const results = await page.evaluate(async () => {
    const double = await texelnet.createNetwork();
    double.output("doubled", double.layer("Mul", [double.input("x", [1]), 2]));
    const outer = await texelnet.createNetwork();
    const [a, b] = [outer.input("a", [1]), outer.input("b", [1])];
    outer.output("unread", a);
    outer.output("difference", outer.layer("Sub", [...outer.apply(double, [a]), b]));
    const [first, second] = await Promise.all([texelnet.load(double), texelnet.load(outer)]);

    const frames = Array.from({ length: 8 }, (_, i) => {
      void first.run(Float32Array.of(i), []);
      const inputs = [
        { input: "b", data: Float32Array.of(1) },
        { input: "a", engine: first, output: "doubled" },
      ];
      return second.run(inputs, ["difference"]);
    });
    return (await Promise.all(frames)).map((outputs) => outputs.map(({ name, data }) => `${name} ${data}`).join());
  });
  assert.deepEqual(
    results,
    Array.from({ length: 8 }, (_, i) => `difference ${4 * i - 1}`),
  );
});

moduleTest("engines of one network share their weights", {}, async (page) => {
  const [first, second] = await page.evaluate(async () => {
    const network = await texelnet.createNetwork();
    const weights = network.constant(Float32Array.from({ length: 8 * 8 * 9 }, Math.random), [8, 8, 3, 3]);
    network.output("y", network.layer("Conv", [network.input("x", [1, 8, -1, -1]), weights]));
    const sharedBytes = async (...sizes) =>
      (await texelnet.load(network, { shapes: [sizes] })).report().totals.shared_bytes;
    return [await sharedBytes(1, 8, 8, 12), await sharedBytes(1, 8, 12, 8)];
  });
  assert.ok(second > first, `the first engine shared ${first} bytes, and the second ${second}`);
});

moduleTest("an output has its true length, which may be 0", {}, async (page) => {
  const { most, some, none } = await page.evaluate(async () => {
    const network = await texelnet.createNetwork();
    network.output("positions", network.layer("NonZero", [network.input("x", [4])]));
    const engine = await texelnet.load(network);
    const run = async (...values) => (await engine.run(Float32Array.from(values)))[0];
    return { most: engine.outputs[0].shape, some: await run(0, 3, 0, 1), none: await run(0, 0, 0, 0) };
  });
  assert.deepEqual(most, [1, 4]);
  assert.deepEqual([some.shape, some.data], [[1, 2], BigInt64Array.of(1n, 3n)]);
  assert.deepEqual([none.shape, none.data], [[1, 0], new BigInt64Array()]);
});

moduleTest("a picture is turned and antialiased, and a target blends", HAND_CODED, async (page) => {
  const results = await page.evaluate(async () => {
    const engine = await kit.copier(4, 4);
    const run = async (picture) => (await engine.run(picture))[0].data;
    const image = kit.pattern(4, 4);
    // One column in four is white, and bilinear filtering alone would miss them all.
    const stripes = new ImageData(16, 16);
    stripes.data.forEach((_, i) => (stripes.data[i] = i % 4 === 3 || (i >> 2) % 4 === 0 ? 255 : 0));

    const network = await texelnet.createNetwork();
    network.output("y", network.layer("Relu", [network.input("x", [1, 4, 4, 4])]));
    const canvas = kit.canvas(1, 1);
    const context = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
    const painter = await texelnet.load(network, { context });
    const flat = (...colour) => Float32Array.from({ length: 64 }, (_, i) => colour[i >> 4]);
    await painter.draw(flat(1, 0, 0, 1), canvas);
    await painter.draw(flat(0, 0, 1, 0.25), { canvas, blend: true });

    const { x, y } = engine.transform({ image, rotate: 22.5 }).transformPoint({ x: 3, y: 2 });
    return {
      turned: [x, y],
      shrunk: await run({ image: stripes, antialias: true }),
      blended: kit.pixelsOf(canvas),
    };
  });
  assertNear(results.turned, [2 + Math.cos(Math.PI / 8), 2 - Math.sin(Math.PI / 8)], 1e-5);
  assertNear([results.shrunk[5]], [0.25], 1 / 255);
  assertNear(results.blended, [191, 0, 64, 255], 1);
});

moduleTest("a mistake in composing or in joining engines names its cause", {}, async (page) => {
  const cases = await page.evaluate(async () => {
    const [network, other] = await Promise.all([texelnet.createNetwork(), texelnet.createNetwork()]);
    const x = network.input("x", [2]);
    network.output("y", network.layer("Add", [x, network.input("z", [2])]));
    const data = new Float32Array(2);
    let engine, elsewhere;
    const cases = [];
    for (const [pattern, work] of [
      [/Reloo/, () => network.layer("Reloo", [x])],
      [/axis/, () => network.layer("Softmax", [x], { axis: {} })],
      [/inputs of Relu must be a list/, () => network.layer("Relu", x)],
      [/input 0 of Relu is not a value of this network/, () => other.layer("Relu", [x])],
      [/input 1 of Reshape is not a value/, () => network.layer("Reshape", [x, [1, 2]])],
      [/a constant is 3: 3 elements, not 2/, () => network.constant(data, [3])],
      [/type is "float"/, () => network.input("w", [1], "float")],
      [/apply\(\) takes a network/, () => other.apply("model.onnx", [])],
      [/state must be a list/, () => texelnet.load(network, { state: { y: "x" } })],
      [/no input "w".*x, z/, () => texelnet.load(network, { state: [{ output: "y", input: "w" }] })],
      [/"w"/, () => texelnet.load(network, { state: [{ output: "w", input: "x" }] })],
      [/^ok$/, async () => (engine = await texelnet.load(network))],
      [
        /^ok$/,
        async () => (elsewhere = await texelnet.load(network, { context: kit.canvas(1, 1).getContext("webgl2") })),
      ],
      [/cannot change while it has an engine/, () => network.layer("Relu", [x])],
      [/input "x" was given twice/, () => engine.run([data, { input: "x", data }])],
      [/no output "w"/, () => engine.run([data, data], ["w"])],
      [/same context/, () => engine.run([data, { engine: elsewhere }])],
      [/network was disposed of/, () => texelnet.load((network.dispose(), network))],
      [/^ok$/, () => engine.run([data, data])],
    ]) {
      cases.push([pattern, await kit.outcome(work)]);
    }
    return cases;
  });
  for (const [pattern, outcome] of cases) {
    assert.match(outcome, pattern);
    assert.match(outcome, /^(ok$|invalid_argument|unsupported)/);
  }
});
