#!/usr/bin/env node
// Stands in for `texelnet run`, and runs the model in a browser. So whatever checks that program can check the module.

import { mkdirSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { launch, open, serve } from "./browser.js";
import { readNpy, writeNpy } from "./npy.js";
import { webBuild } from "./folders.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    output: { type: "string", short: "o" },
    precision: { type: "string" },
    arithmetic: { type: "string" },
    limits: { type: "string" },
    hint: { type: "string", multiple: true },
  },
});
const { output: folder, hint = [], ...options } = values;
options.hints = Object.fromEntries(hint.map((pair) => pair.split(/=(.*)/, 2)));
const [command, model, ...files] = positionals;
if (command !== "run" || files.length === 0 || !folder) {
  console.error(
    "usage: run.js run MODEL INPUT.npy... -o DIR [--precision P] [--arithmetic P] [--limits L] [--hint K=V]",
  );
  process.exit(2);
}

async function runInPage({ url, inputs, options }) {
  const { load } = await import("/module/index.js");
  const frame = inputs.map((input) => input.data);
  const engine = await load(url, { ...options, shapes: inputs.map((input) => input.shape), samples: [frame] });
  return engine.run(frame);
}

const server = await serve({ module: path.join(webBuild, "package/js"), model: path.dirname(model) });
const browser = await launch();
try {
  const { page, problems } = await open(browser, server.url);
  const url = `/model/${encodeURIComponent(path.basename(model))}`;
  const outputs = await page.evaluate(runInPage, { url, inputs: files.map(readNpy), options });
  if (problems.length > 0) throw new Error(problems.join("\n"));
  mkdirSync(folder, { recursive: true });
  outputs.forEach((output, i) => writeNpy(path.join(folder, `output_${i}.npy`), output));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await browser.close();
  server.close();
}
