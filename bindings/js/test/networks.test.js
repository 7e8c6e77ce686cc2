import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { nativePrograms, root } from "./folders.js";
import { readNpy, writeNpy } from "./npy.js";
import { HAND_CODED, assertNear, useBrowser } from "./support.js";

const { pageTest, moduleTest } = useBrowser();

const SHAPE = [1, 3, 48, 64];

function runNatively(model, data) {
  const folder = mkdtempSync(path.join(tmpdir(), "texelnet-"));
  try {
    const input = path.join(folder, "input.npy");
    writeNpy(input, { shape: SHAPE, data });
    const args = ["run", path.join(root, model), input, "-o", folder, "--precision", "fp32"];
    execFileSync(path.join(nativePrograms, "texelnet"), args, { stdio: "pipe" });
    return readNpy(path.join(folder, "output_0.npy")).data;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function stylePhoto({ url, shape, options }) {
  const input = kit.planes(await kit.photo(shape[3], shape[2]));
  const engine = await texelnet.load(url, { shapes: { image: shape }, ...options });
  const [output] = await engine.run(input);
  return { input, output, inputs: engine.inputs, report: engine.report() };
}

// The native run is fp32. Pixels run from 0 to 1, so fp16 may be off by three 8-bit levels.
for (const [kernel, options, tolerance] of [
  [3, { precision: "fp32" }, 1e-4],
  [9, {}, 3 / 255],
  [3, { network: "stylenet", limits: "es30-min" }, 3 / 255],
]) {
  const settings = options.network ? HAND_CODED : {};
  moduleTest(`StyleNet-${kernel} with ${JSON.stringify(options)} matches the native output`, settings, async (page) => {
    const style = `data/styles/stylenet${kernel}`;
    const url = `/${style}.${options.network ? "safetensors" : "onnx"}`;
    const { input, output, inputs } = await page.evaluate(stylePhoto, { url, shape: SHAPE, options });
    assert.deepEqual(inputs, [{ name: "image", type: "float32", shape: SHAPE }]);
    assert.deepEqual([output.name, output.shape], ["styled", SHAPE]);
    console.log("largest difference:", assertNear(output.data, runNatively(`${style}.onnx`, input), tolerance));
  });
}

moduleTest("a model may be bytes of any kind, and options change the plan", {}, async (page) => {
  const plans = await page.evaluate(async () => {
    const url = new URL("/data/styles/stylenet3.onnx", location);
    const bytes = await (await fetch(url)).arrayBuffer();
    const padded = new Uint8Array([0, ...new Uint8Array(bytes)]);
    const plan = async (model, options) => {
      const engine = await texelnet.load(model, { shapes: [[1, 3, 16, 16]], ...options });
      const report = JSON.stringify(engine.report());
      engine.dispose(); // Or the next would share its weights, and report that.
      return report;
    };
    return {
      same: [await plan(url), await plan(bytes), await plan(padded.subarray(1)), await plan(new Blob([bytes]))],
      others: [
        await plan(bytes, { precision: "fp16" }),
        await plan(bytes, { arithmetic: "fp16" }),
        await plan(bytes, { limits: "es30-min" }),
      ],
      // Either may be a device's default.
      blocks: [
        await plan(bytes, { hints: { "conv.block": "1x1" } }),
        await plan(bytes, { hints: { "conv.block": "1x2" } }),
      ],
    };
  });
  assert.equal(new Set(plans.same).size, 1);
  assert.equal(new Set([plans.same[0], ...plans.others]).size, 4);
  assert.notEqual(...plans.blocks);
});

moduleTest("auto precision finds what overflows, and its choice serves another size", {}, async (page) => {
  const found = await page.evaluate(async () => {
    const url = "/data/styles/stylenet3.onnx";
    const loud = (side) => Float32Array.from({ length: 3 * side * side }, (_, i) => 1e6 * (i % 7));
    const shapes = (side) => [[1, 3, side, side]];
    const searched = await texelnet.load(url, { shapes: shapes(16), precision: "auto", samples: [loud(16)] });
    const precisionChoice = searched.precisionChoice();
    const run = async (options) => (await texelnet.load(url, { shapes: shapes(24), ...options })).run(loud(24));
    return {
      precisionChoice,
      chosen: (await run({ precisionChoice }))[0].data,
      exact: (await run({ precision: "fp32" }))[0].data,
      refusal: await run({ precision: "auto" }).catch((error) => error.message),
    };
  });
  assert.ok(found.precisionChoice.tensors.includes("image"));
  assertNear(found.chosen, found.exact, 0.05);
  assert.match(found.refusal, /needs sample inputs/);
});

moduleTest("tuning tries more shaders, and changes no result", HAND_CODED, async (page) => {
  const [plain, tuned] = await page.evaluate(async () => {
    const links = kit.spy("linkProgram");
    async function blur(tune) {
      const engine = await texelnet.load(new Uint8Array(), { network: "blur", shapes: [[1, 3, 10, 10]], tune });
      const programs = links.splice(0).length;
      const [{ data }] = await engine.run(kit.planes(kit.pattern(10, 10).data));
      engine.dispose();
      return { programs, data };
    }
    return [await blur(false), await blur(true)];
  });
  assert.ok(tuned.programs > plain.programs);
  assertNear(tuned.data, plain.data, 0.5 / 255);
});

moduleTest("a hand-coded network runs its custom layer", HAND_CODED, async (page) => {
  const [height, width] = [4, 5];
  const input = Float32Array.from({ length: 3 * height * width }, (_, i) => Math.sin(i * i));
  const [output] = await page.evaluate(
    async ([data, shape]) => {
      const engine = await texelnet.load(new Uint8Array(), { network: "edges", shapes: [shape], precision: "fp32" });
      return engine.run(data);
    },
    [input, [1, 3, height, width]],
  );
  const expected = [...input.keys()]
    .filter((i) => i % width < width - 1 && Math.floor(i / width) % height < height - 1)
    .map((i) => 2 * Math.hypot(input[i + 1] - input[i], input[i + width] - input[i]));
  assert.deepEqual(output.shape, [1, 3, height - 1, width - 1]);
  assertNear(output.data, expected, 1e-5);
});

moduleTest("the longest chain of fused layers fits the stack", HAND_CODED, async (page) => {
  const { input, output } = await page.evaluate(async () => {
    const input = kit.planes(kit.pattern(4, 4).data);
    const engine = await texelnet.load(new Uint8Array(), {
      network: "deep",
      shapes: [[1, 3, 4, 4]],
      precision: "fp32",
    });
    const [{ data }] = await engine.run(input);
    engine.dispose();
    return { input, output: data };
  });
  assert.deepEqual(output, input);
});

// buildutils/checks/web links that program in each of CMake's configurations.
for (const program of (process.env.TEXELNET_WEB_PROGRAMS ?? "program.js").split(" ")) {
  pageTest(`a C++ program runs on the library: ${program}`, {}, async (page) => {
    const lines = await page.evaluate(
      (src) =>
        new Promise((resolve, reject) => {
          const printed = [];
          globalThis.onerror = reject;
          globalThis.Module = { print: (line) => printed.push(line), postRun: () => resolve(printed) };
          document.body.append(document.createElement("canvas"));
          document.body.append(Object.assign(document.createElement("script"), { src, onerror: reject }));
        }),
      `/built/${program}`,
    );
    assert.deepEqual(lines, ["-1 1 4", "caught"]);
  });
}

// This stays last: WebKitGTK 2.50 can crash when such a worker ends, at once or some pages later.
moduleTest("the module runs in a worker", {}, async (page) => {
  const [inWorker, inPage] = await page.evaluate(async () => {
    async function paint(origin) {
      const { load } = await import(`${origin}/module/index.js`);
      const engine = await load(`${origin}/data/styles/stylenet3.onnx`, { shapes: [[1, 3, 8, 8]] });
      const canvas = new OffscreenCanvas(8, 8);
      await engine.draw(new Float32Array(192).fill(0.5), canvas);
      return canvas.getContext("2d").getImageData(0, 0, 8, 8).data;
    }
    return [await kit.inWorker(paint), await paint(location.origin)];
  });
  assert.ok(inPage[0] > 0);
  assert.deepEqual(inWorker, inPage);
});

moduleTest("a signature is chosen by name, and its ports answer to both their names", {}, async (page) => {
  const { unnamed, inputs, squares } = await page.evaluate(async () => {
    const file = new File([await (await fetch("/formats/signatures.tflite")).blob()], "two.tflite");
    const engine = await texelnet.load(file, { signature: "square", shapes: { x: [1, 2] } });
    const [{ data }] = await engine.run({ input: "x", data: Float32Array.of(3, -2) }, ["y"]);
    return { unnamed: await kit.outcome(() => texelnet.load(file)), inputs: engine.inputs, squares: [...data] };
  });
  assert.match(unnamed, /^invalid_argument: two.tflite: it has several signatures.*"negate", "square"/);
  assert.deepEqual(inputs, [{ name: "square_x:0", alias: "x", type: "float32", shape: [1, 2] }]);
  assert.deepEqual(squares, [9, 4]);
});
