#!/usr/bin/env node
// Runs a decoder in a browser, and prints its greedy tokens as JSON.

import path from "node:path";
import { launch, open, serve } from "./browser.js";
import { webBuild } from "./folders.js";

const [model, count, ...prompt] = process.argv.slice(2);
if (prompt.length === 0) {
  console.error("usage: generate.js MODEL COUNT TOKEN...");
  process.exit(2);
}

async function generateInPage({ url, count, prompt }) {
  const { load, loadNetwork } = await import("/module/index.js");
  const engine = await load((await loadNetwork(url)).decoder(1));
  const tokens = prompt.map(BigInt);
  for (let known = 0; tokens.length < prompt.length + count; known = tokens.length - 1) {
    const [best] = await engine.run(
      [BigInt64Array.from(tokens.slice(known)), BigInt64Array.from(tokens, () => 1n)].map((data) => ({
        data,
        shape: [1, data.length],
      })),
    );
    tokens.push(best.data[0]);
  }
  return tokens.slice(prompt.length).map(Number);
}

const server = await serve({ module: path.join(webBuild, "package/js"), model: path.dirname(model) });
const browser = await launch();
try {
  const { page, problems } = await open(browser, server.url);
  const url = `/model/${encodeURIComponent(path.basename(model))}`;
  const tokens = await page.evaluate(generateInPage, { url, count: Number(count), prompt });
  if (problems.length > 0) throw new Error(problems.join("\n"));
  console.log(JSON.stringify(tokens));
} finally {
  await browser.close();
  server.close();
}
