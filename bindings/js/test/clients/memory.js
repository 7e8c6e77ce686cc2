#!/usr/bin/env node
// How much the peak memory of a page's process grows, over a model's bytes, while it loads that model and runs a first
// frame. The GPU's copy is in another process. It reads Linux's /proc.
// No driver is attached to the browser, since that would keep a copy of each download in the page's process.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { serve } from "../browser.js";
import { BACKENDS, OFFLINE, findChromium } from "../browsers/chromium.js";
import { withPrologue } from "../browsers/server.js";

const MOST_RATIO = 1.3;

// A plan, and the browser's own code for running it, take this much however small the weights are.
const MOST_FIXED_BYTES = 40e6;

// A fast connection. Chromium itself buffers a download that comes faster than a page can take it, as from loopback.
const BYTES_PER_SECOND = 40e6;

const [module, ...models] = process.argv.slice(2);
assert.ok(models.length > 0, "usage: memory.js PACKAGE_FOLDER MODEL...");

/** Of the largest page's process of the browser that has this profile. */
function peakBytes(profile) {
  const peaks = readdirSync("/proc").flatMap((id) => {
    try {
      const command = readFileSync(`/proc/${id}/cmdline`, "utf8");
      if (!command.includes("--type=renderer") || command.includes("webui") || !command.includes(profile)) return [];
      return [1024 * Number(readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1])];
    } catch {
      return []; // It is no process, or has ended.
    }
  });
  return Math.max(...peaks);
}

async function inPage(url) {
  async function mark(stage, bytes = 0) {
    console.log(`MARK ${stage} ${bytes}`);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  const { createNetwork, load, loadNetwork } = await import("/module/index.js");
  const tiny = await createNetwork();
  tiny.output("y", tiny.layer("Neg", [tiny.input("x", [1])]));
  await (await load(tiny)).run(Float32Array.of(1));
  await mark("started");

  const sizes = new Map();
  const network = await loadNetwork(url, { progress: ({ file, loaded }) => sizes.set(file, loaded) });
  const isDecoder = network.inputs.some(({ name }) => name.startsWith("past"));
  const engine = await load(isDecoder ? network.decoder(1) : network);
  const bytes = [...sizes.values()].reduce((a, b) => a + b);
  await mark("loaded", bytes);
  const inputs = engine.inputs.map(({ shape }) => {
    const known = shape.map((size, axis) => (size >= 0 ? size : [1, shape.length === 4 ? 3 : 8, 224, 224][axis]));
    return { data: new Uint8Array(known.reduce((a, b) => a * b)).fill(1), shape: known };
  });
  await engine.run(inputs);
  await mark("run", bytes);
}

async function measure(model) {
  const server = await serve({ module, model: path.dirname(model) }, BYTES_PER_SECOND);
  const profile = mkdtempSync(path.join(tmpdir(), "texelnet-memory-"));
  const script = `(${inPage})("/model/${path.basename(model)}").catch((error) => console.log("MARK " + error))`;
  const flags = ["--headless", "--no-sandbox", "--enable-logging=stderr", "--remote-debugging-port=0"];
  const browser = spawn(
    findChromium(),
    [...[...flags, ...BACKENDS.vulkan, ...OFFLINE, `--user-data-dir=${profile}`], withPrologue(server.url, script)],
    { stdio: ["ignore", "ignore", "pipe"] },
  );
  const ratios = {};
  let atStart = 0;
  try {
    for await (const line of createInterface(browser.stderr)) {
      if (!line.includes('"MARK ')) continue;
      const [, stage, bytes] = line.match(/MARK (started|loaded|run) (\d+)/) ?? assert.fail(line);
      if (stage === "started") atStart = peakBytes(profile);
      else ratios[stage] = (peakBytes(profile) - atStart) / Number(bytes);
      if (stage === "run") return { ...ratios, bytes };
    }
    throw new Error("Chromium ended early");
  } finally {
    browser.kill();
    browser.stderr.resume();
    await once(browser, "close");
    server.close();
    rmSync(profile, { recursive: true, maxRetries: 5 });
  }
}

for (const model of models) {
  const { bytes, loaded, run } = await measure(model);
  const size = `${Math.round(bytes / 1e6)} MB`;
  console.log(`${model}, of ${size}: ${loaded.toFixed(2)} times once it is loaded, ${run.toFixed(2)} after a frame`);
  if (!(loaded <= MOST_RATIO && run <= Math.max(MOST_RATIO, 1 + MOST_FIXED_BYTES / bytes))) process.exitCode = 1;
}
