#!/usr/bin/env node
// How much memory a page takes, over a model's bytes, while it loads that model and runs a first frame. That is the
// growth of its process's peak, from Linux's /proc, and what it asks of WebGL: on a phone the two share one memory.
// No driver is attached to the browser, since that would keep a copy of each download in the page's process.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { serve } from "../browser.js";
import { BACKENDS, OFFLINE, findChromium } from "../browsers/chromium.js";
import { withPrologue } from "../browsers/server.js";

const MOST_RATIO = 1.3;

// A plan, and the browser's own code for running it, take up to 60 MB. A copy of any model here would take more.
const MOST_PAGE_BYTES = 80e6;

// A fast connection. Chromium itself buffers a download that comes faster than a page can take it, as from loopback.
const BYTES_PER_SECOND = 40e6;

const options = { model: { type: "string", multiple: true }, decoder: { type: "string", multiple: true } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [module] = positionals;
const { model: others = [], decoder: decoders = [] } = values;
const models = [...decoders, ...others];
assert.ok(module && models.length > 0, "usage: memory.js PACKAGE_FOLDER [--model FILE]... [--decoder FILE]...");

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

async function measure(model) {
  const server = await serve({ module, clients: import.meta.dirname, model: path.dirname(model) }, BYTES_PER_SECOND);
  const profile = mkdtempSync(path.join(tmpdir(), "texelnet-memory-"));
  const given = [`/model/${path.basename(model)}`, decoders.includes(model)];
  const script = `import("/clients/memory_page.js").then((page) => page.loadAndRun(...${JSON.stringify(given)}))
    .catch((error) => console.log("MARK " + error))`;
  const flags = ["--headless", "--no-sandbox", "--enable-logging=stderr", "--remote-debugging-port=0"];
  const browser = spawn(
    findChromium(),
    [...[...flags, ...BACKENDS.vulkan, ...OFFLINE, `--user-data-dir=${profile}`], withPrologue(server.url, script)],
    { stdio: ["ignore", "ignore", "pipe"] },
  );
  const stages = {};
  try {
    for await (const line of createInterface(browser.stderr)) {
      if (!line.includes('"MARK ')) continue;
      const [, stage, numbers] = line.match(/MARK (started|loaded|run|grown) ([\d ]+)/) ?? assert.fail(line);
      const [bytes, gpu, gpuPeak, downloads] = numbers.split(" ").map(Number);
      stages[stage] = { bytes, gpu, gpuPeak, downloads, page: peakBytes(profile) - (stages.started?.page ?? 0) };
      if (stage === "grown") return stages;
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
  const { loaded, run, grown } = await measure(model);
  const { bytes } = loaded;
  const peaks = [loaded.page + loaded.gpuPeak, run.page + run.gpuPeak, run.page + run.gpu];
  const [loading, building, running] = peaks.map((peak) => (peak / bytes).toFixed(2));
  console.log(
    `${model}, of ${Math.round(bytes / 1e6)} MB: ${loading} times while it loads, ${building} in the first frame, ` +
      `and ${running} after that, with ${Math.round(run.page / 1e6)} MB in the page. Downloads: ${grown.downloads}`,
  );
  // With fixed sizes, loading makes the plan too. That may be larger than the file, as Winograd's weights are.
  const isLean = peaks[0] <= MOST_RATIO * Math.max(bytes, loaded.gpu) && run.page <= MOST_PAGE_BYTES;
  if (!isLean || grown.downloads !== 1) process.exitCode = 1;
}
