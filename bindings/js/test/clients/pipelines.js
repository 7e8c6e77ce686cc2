#!/usr/bin/env node
// Runs pipelines of transformers.js in Chromium on texelnet, and compares each with itself on onnxruntime-web's wasm.
// SCRATCH holds speech.f32, and a node_modules with both packages. MODELS is what published-clients fetches.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { launch, open, serve } from "../browser.js";
import { root } from "../folders.js";

const [scratch, models, only = ""] = process.argv.slice(2);
assert.ok(models, "usage: pipelines.js SCRATCH MODELS [TASK]");

// Whisper's encoder has its attentions as outputs, which take 288 MB. Its cache would add 18 MB more.
const CASES = [
  { task: "feature-extraction", model: "hub_minilm", options: { dtype: "fp32" }, mostError: 1e-3 },
  { task: "feature-extraction", model: "hub_minilm", options: { dtype: "q8" }, mostError: 1e-3 },
  { task: "image-classification", model: "hub_resnet", options: { dtype: "fp32", subfolder: "" }, mostError: 1e-3 },
  { task: "automatic-speech-recognition", model: "hub_whisper", options: { dtype: "fp32" }, mostBytesRead: 310e6 },
  { task: "text-generation", model: "smol_q4", options: { dtype: "q4" }, mostBytesRead: 30e6 },
];

const modules = path.join(scratch, "node_modules");
copyFileSync(path.join(import.meta.dirname, "app.js"), path.join(scratch, "app.js"));
copyFileSync(path.join(modules, "texelnet/texelnet.wasm"), path.join(scratch, "texelnet.wasm"));
await build({ absWorkingDir: scratch, entryPoints: ["app.js"], outfile: "bundle.js", bundle: true, format: "esm" });
const wasm = path.join(modules, "onnxruntime-web/dist");
const server = await serve({ scratch, models, wasm, photos: path.join(root, "data/photos") });

async function run(settings) {
  const browser = await launch();
  try {
    const { page, problems } = await open(browser, server.url);
    const result = await page.evaluate(async (all) => (await import("/scratch/bundle.js")).runPipeline(all), settings);
    // transformers.js also asks for files that a model need not have.
    assert.deepEqual(
      problems.filter((problem) => !problem.includes("404")),
      [],
    );
    return result;
  } finally {
    await browser.close();
  }
}

const norm = (values) => Math.hypot(...values);
const times = ({ seconds }) => `${seconds.first.toFixed(1)} s with loading, and ${seconds.again.toFixed(2)} s again`;

try {
  for (const { mostError, mostBytesRead = Infinity, ...settings } of CASES.filter(({ task }) => task.includes(only))) {
    const theirs = await run(settings);
    const ours = await run({ ...settings, onTexelnet: true });
    console.log(`${settings.task} in ${settings.options.dtype}: ${JSON.stringify(ours.first.same)}`);
    console.log(`  texelnet: ${times(ours)}, reading back ${ours.bytesRead} bytes\n  wasm: ${times(theirs)}`);
    assert.deepEqual(ours.first.same, theirs.first.same);
    assert.deepEqual(ours.again, ours.first);
    assert.ok(ours.bytesRead > 0 && ours.bytesRead <= mostBytesRead, "only the results may be read back");
    if (!mostError) continue;
    const error = norm(ours.first.close.map((value, i) => value - theirs.first.close[i])) / norm(theirs.first.close);
    console.log(`  error ${error.toExponential(1)}`);
    assert.ok(error <= mostError);
  }
} finally {
  server.close();
}
