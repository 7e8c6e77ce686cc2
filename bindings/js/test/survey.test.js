// Set TEXELNET_SCREENSHOTS to a folder to keep a picture of each state, and the report.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { browserName } from "./browser.js";
import { download, useBrowser, waitForText } from "./support.js";

const { pageTest } = useBrowser();

// Enough time for a busy machine, so that no step is passed over.
const url = "site/survey.html?quick&seconds=3000";

const keptFolder = process.env.TEXELNET_SCREENSHOTS;
const keptFile = (name) => path.join(keptFolder, `survey-${browserName}-${name}`);

async function screenshot(page, name) {
  if (keptFolder) await page.screenshot({ path: keptFile(`${name}.png`) });
}

const waitForAStep = (page) => waitForText(page, "#activity", /^(?!Loading)./);
const downloadedReport = async (page) => JSON.parse(await download(page, "#download"));

// Counts the page's own contexts, and gathers the activities that it shows while its timers are able to run.
const WATCH = `
  globalThis.contextsOfPage = 0;
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (...args) {
    ++globalThis.contextsOfPage;
    return getContext.apply(this, args);
  };
  globalThis.shown = new Set();
  setInterval(() => shown.add(document.getElementById("activity")?.textContent), 5);`;

pageTest(
  "the quick survey passes, shows its progress, and offers its report",
  { url, before: WATCH },
  async (page, server) => {
    await page.setViewportSize({ width: 380, height: 740 });
    await page.click("#start");
    await waitForAStep(page);
    await screenshot(page, "running");
    await page.waitForFunction(() => document.getElementById("working").hidden);
    await screenshot(page, "passed");
    assert.equal(await page.textContent("#message"), "");
    const report = await downloadedReport(page);
    if (keptFolder) writeFileSync(keptFile("report.json"), JSON.stringify(report));

    assert.deepEqual(report.failures, []);
    assert.match(await page.textContent("#outcome"), /^PASSED/);
    assert.match(await page.textContent("#details"), /ResNet-50 at 48 px, in fp16: [\d.]+ ms/);
    assert.equal(report.host, await page.evaluate(() => navigator.userAgent));
    assert.ok(report.parts.every((part) => part.run === part.steps));
    assert.deepEqual(
      report.networks.map((network) => network.plan),
      ["default", "default", "default", "hinted"],
    );
    assert.ok((await page.evaluate(() => globalThis.shown.size)) > 20);

    // WebKitGTK gives a worker no WebGL. Elsewhere, the page's own thread must be spared.
    if (browserName !== "webkit") assert.equal(await page.evaluate(() => globalThis.contextsOfPage), 0);

    const details = await page.textContent("#details");
    await page.goto(server.url + url);
    await waitForText(page, "#outcome", /^PASSED/);
    assert.ok(await page.isVisible("#earlier"));
    assert.equal(await page.textContent("#details"), details);
  },
);

// Faults reach only the page's own contexts, so this also imitates a browser whose workers cannot run the survey.
const faulty = (script) => `
  globalThis.Worker = class {
    postMessage() { this.onmessage({ data: { unable: true } }); }
    terminate() {}
  };
  const { drawArrays } = WebGL2RenderingContext.prototype;
  let draws = 0;
  WebGL2RenderingContext.prototype.drawArrays = function (...args) {
    ++draws;
    ${script}
    drawArrays.apply(this, args);
  };`;

const LOSE = `this.getExtension("WEBGL_lose_context")?.loseContext();`;
const expected = /context.*lost|lost.*context/i;

pageTest(
  "wrong results and lost contexts fail the survey, and what was found is kept",
  { url, expected, before: faulty(`if (draws <= 2) return; if (draws === 12 || draws > 30) ${LOSE}`) },
  async (page) => {
    await page.click("#start");
    await waitForText(page, "#outcome", /^FAILED/);
    await screenshot(page, "failed");
    const report = await downloadedReport(page);
    assert.deepEqual(
      report.failures.map((failure) => failure.kind),
      ["wrong_result", ...Array(5).fill("context_lost")],
    );
    assert.ok(report.conformance.passed > 0);
  },
);

pageTest("a survey that is cut short leaves its report for the next visit", { url }, async (page, server) => {
  await page.click("#start");
  await waitForAStep(page);
  await page.goto(server.url + url);
  await waitForText(page, "#message", /cut short in the step/);
  const report = await downloadedReport(page);
  assert.equal(report.passed, false);
  assert.ok(report.running);
});

const NO_WEBGL = faulty("") + "HTMLCanvasElement.prototype.getContext = () => null;";

pageTest("with no WebGL2, the page says so", { url, before: NO_WEBGL }, async (page) => {
  await page.click("#start");
  await waitForText(page, "#message", /no WebGL2/);
  assert.ok(await page.isHidden("#verdict"));
});

pageTest(
  "Stop ends it, and a start that fails offers no report as new",
  { url, expected: /./ },
  async (page, server) => {
    await page.click("#start");
    await waitForAStep(page);
    await page.click("#stop");
    await waitForText(page, "#message", "its report is partial. You stopped it");
    assert.equal(await page.textContent("#download"), "Download the report");

    try {
      server.missing.add("/site/survey_module.wasm");
      await page.click("#start");
      await waitForText(page, "#message", "did not start. survey_module.wasm cannot be loaded");
      assert.equal(await page.textContent("#download"), "Download the earlier report");

      for (const script of ["survey_module.js", "survey.js"]) {
        server.missing.add(`/site/${script}`);
        await page.goto(server.url + url);
        if (script !== "survey.js") await page.click("#start");
        await waitForText(page, "#message", `${script} cannot be loaded`);
      }
    } finally {
      server.missing.clear();
    }
  },
);
