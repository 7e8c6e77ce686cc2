// node measure.js JOB_FOLDER TEXELNET_MODULE_FOLDER: times the job in Chromium, and prints the result as JSON.

/* global process */

import { readFile } from "node:fs/promises";
import { launch, open, serve } from "../../../bindings/js/test/browser.js";

const [job, texelnet] = process.argv.slice(2);
const server = await serve({ job, texelnet, peers: import.meta.dirname });
const browser = await launch();
try {
  const { page } = await open(browser, server.url);
  const settings = JSON.parse(await readFile(`${job}/job.json`));
  const result = await page.evaluate(async (given) => (await import("/peers/engines.js")).measure(given), settings);
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
  server.close();
}
