// Sizes that change from frame to frame, states that grow, and frames that stop on the way.

import assert from "node:assert/strict";
import { HAND_CODED, assertNear, useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

moduleTest("one engine takes tensors of every size, with no new shader or texture", {}, async (page) => {
  const { sums, made, larger, inputs } = await page.evaluate(async () => {
    const network = await texelnet.createNetwork();
    network.output("sum", network.layer("ReduceSum", [network.input("x", [-1, -1])]));
    const engine = await texelnet.load(network);
    const sumOf = async (rows, columns) => {
      const [{ data }] = await engine.run({ data: new Float32Array(rows * columns).fill(1), shape: [rows, columns] });
      return data[0];
    };
    const sums = [await sumOf(8, 40)];
    const calls = ["linkProgram", "texStorage3D"].map(kit.spy);
    sums.push(...(await Promise.all([sumOf(4, 20), sumOf(7, 33), sumOf(8, 40)])));
    const made = calls.flat().length;
    const larger = await Promise.all([sumOf(300, 700), sumOf(5, 21)]);
    return { sums, made, larger, inputs: engine.inputs };
  });
  assert.deepEqual(sums, [320, 80, 231, 320]);
  assert.equal(made, 0);
  assert.deepEqual(larger, [210000, 105]);
  assert.deepEqual(inputs[0].shape, [5, 21]);
});

moduleTest("a picture runs at its own size, or at the one that it is given", HAND_CODED, async (page) => {
  const { results, expected, sized } = await page.evaluate(async () => {
    const engine = await texelnet.load(new Uint8Array(), { network: "copy" });
    const pictures = [kit.pattern(6, 4), kit.pattern(9, 7), kit.pattern(3, 5)];
    const results = await Promise.all(pictures.map(async (picture) => (await engine.run(picture))[0].data));
    const [{ shape }] = await engine.run({ image: pictures[0], size: [12, 8] });
    return { results, expected: pictures.map(({ data }) => kit.planes(data)), sized: shape };
  });
  results.forEach((result, i) => assertNear(result, expected[i], 0.5 / 255));
  assert.deepEqual(sized, [1, 3, 8, 12]);
});

moduleTest("a state grows, and is read, set and cut in its turn", {}, async (page) => {
  const results = await page.evaluate(async () => {
    const network = await texelnet.createNetwork();
    const both = [network.input("past", [-1]), network.input("x", [-1])];
    network.output("present", network.layer("Concat", both, { axis: 0 }));
    const engine = await texelnet.load(network, { state: [{ output: "present", input: "past" }] });
    const append = (...numbers) => engine.run(Float32Array.from(numbers)).then(([tensor]) => tensor);
    const steps = await Promise.all([
      append(1, 2, 3),
      append(4),
      engine.truncateState(2),
      append(5),
      engine.readState("past"),
      engine.writeState("past", Float32Array.of(7, 8)),
      append(9),
    ]);
    return steps.filter(Boolean).map(({ data }) => data.join(""));
  });
  assert.deepEqual(results, ["123", "1234", "125", "125", "789"]);
});

moduleTest("a decoder keeps its cache, and so do outputs that are handed back", {}, async (page) => {
  const { tokens, rows } = await page.evaluate(async () => {
    const network = await texelnet.createNetwork();
    const present = network.layer("Concat", [network.input("past", [-1, 2]), network.input("x", [-1, 2])], { axis: 0 });
    network.output("present", present);
    network.output("logits", network.layer("Softmax", [present], { axis: 0 }));
    const decoder = await texelnet.load(network.decoder(1));
    const first = await decoder.run(Float32Array.of(9, 0, 2, 1));
    const second = await decoder.run(Float32Array.of(10, 9));

    const engine = await texelnet.load(network);
    await engine.run([Float32Array.of(1, 2), Float32Array.of(3, 4)], []);
    await engine.run([{ engine, output: "present" }, Float32Array.of(5, 6)], []);
    const { data } = await engine.readOutput("present");
    return { tokens: [first, second].map(([best]) => Number(best.data[0])), rows: data.join("") };
  });
  assert.deepEqual(tokens, [1, 1]);
  assert.equal(rows, "123456");
});

moduleTest("a frame passes a stop without waiting for the GPU", {}, async (page) => {
  const { rows, pixels, stops, earlyReads } = await page.evaluate(async () => {
    // Counts up to the square of its input, and draws the mean of those numbers.
    const network = await texelnet.createNetwork();
    const x = network.input("x", [1, 1]);
    const [int64, float32] = [7, 1];
    const whole = (number) => network.constant(BigInt64Array.of(BigInt(number)), []);
    const end = network.layer("Cast", [network.layer("Squeeze", [network.layer("MatMul", [x, x])])], { to: int64 });
    const numbers = network.layer("Cast", [network.layer("Range", [whole(0), end, whole(1)])], { to: float32 });
    const row = network.layer("Unsqueeze", [numbers, BigInt64Array.of(0n)]);
    network.output("squares", network.layer("Gemm", [row, row], { transB: 1 }));
    network.output("mean", network.layer("Div", [network.layer("ReduceMean", [row]), 255]));
    const engine = await texelnet.load(network);

    // A read waits unless a fence has passed since the last draw.
    const gl = WebGL2RenderingContext.prototype;
    const { drawArrays, getSyncParameter, clientWaitSync, getBufferSubData, readPixels } = gl;
    let [hasCaughtUp, earlyReads] = [true, 0];
    const watch = (original, note) =>
      function (...args) {
        const result = original.apply(this, args);
        note(result, args, this);
        return result;
      };
    gl.drawArrays = watch(drawArrays, () => (hasCaughtUp = false));
    gl.getSyncParameter = watch(getSyncParameter, (status) => (hasCaughtUp ||= status === gl.SIGNALED));
    gl.clientWaitSync = watch(clientWaitSync, (status) => (hasCaughtUp ||= status !== gl.TIMEOUT_EXPIRED));
    gl.getBufferSubData = watch(getBufferSubData, () => (earlyReads += !hasCaughtUp));
    gl.readPixels = watch(readPixels, (_, args) => (earlyReads += ArrayBuffer.isView(args[6])));
    await engine.run(Float32Array.of(2));
    earlyReads = 0;
    await engine.run(Float32Array.of(3));
    const counted = earlyReads;

    const canvas = kit.canvas(1, 1);
    const squares = (number) => engine.run(Float32Array.of(number), ["squares"]).then(([{ data }]) => data[0]);
    const [first, , last] = await Promise.all([
      squares(2),
      engine.draw(Float32Array.of(11), { canvas, output: "mean" }),
      squares(3),
    ]);
    return { rows: [first, last], pixels: kit.pixelsOf(canvas), stops: engine.report().stops, earlyReads: counted };
  });
  assert.deepEqual(rows, [14, 204]);
  assertNear(pixels, [60, 60, 60, 255], 0);
  assert.deepEqual(
    stops.map(({ op }) => op),
    ["Range"],
  );
  assert.equal(earlyReads, 0);
});
