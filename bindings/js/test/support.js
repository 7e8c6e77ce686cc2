// What the tests share on Node's side.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { browserName, launch, open, serve } from "./browser.js";
import { cases, root, webBuild } from "./folders.js";

/**
 * Serves the build, and starts the browser, for the tests of one file.
 * @param {import("./browser.js").LaunchSettings} settings
 */
export function useBrowser(settings = {}) {
  const shared = {};
  before(async () => {
    shared.server = await serve({
      module: path.join(webBuild, "package/js"),
      site: path.join(webBuild, "site"),
      built: path.join(webBuild, "bindings/js/test"),
      test: import.meta.dirname,
      data: path.join(root, "data"),
      cases,
      formats: path.join(root, "unit_tests/formats"),
      go: path.join(root, "bindings/go/testdata"),
      common: path.join(root, "bindings/js/node_modules/onnxruntime-common/dist/esm"),
    });
    shared.browser = await launch(settings);
  });
  after(async () => {
    await shared.browser?.close();
    shared.server?.close();
  });

  // Opening a tab is slow, so tests that need no script of their own take turns in one.
  async function visit(url, before) {
    if (before) return open(shared.browser, url, { before });
    if (!shared.tab) return (shared.tab = await open(shared.browser, url));
    await shared.tab.page.goto(url);
    shared.tab.problems.length = 0;
    return shared.tab;
  }

  /** A test on a fresh page. It fails on any WebGL error, and on any other but those that `expected` matches. */
  function pageTest(name, { url = "", expected, before, skip }, body) {
    test(name, { skip }, async () => {
      const { page, problems } = await visit(shared.server.url + url, before);
      try {
        await body(page, shared.server);
        const unexpected = problems.filter((problem) => !expected?.test(problem));
        assert.deepEqual(unexpected, []);
      } finally {
        if (before) await page.close();
      }
    });
  }

  /** The same, with a module in the page's global `texelnet`, and kit.js in `kit`. */
  function moduleTest(name, { module = "/module/index.js", ...settings }, body) {
    pageTest(name, settings, async (page, server) => {
      await page.evaluate(async (url) => {
        Object.assign(globalThis, { texelnet: await import(url), kit: await import("/test/kit.js") });
      }, module);
      await body(page, server);
    });
  }

  return { pageTest, moduleTest };
}

/** Settings for moduleTest() that give it the networks of hand_coded.cpp. */
export const HAND_CODED = { module: "/built/hand_coded/index.js" };

/** Waits until the text of an element matches a string or a regular expression. */
export function waitForText(page, selector, pattern) {
  const matches = ([selector, pattern]) => document.querySelector(selector).textContent.search(pattern) >= 0;
  return page.waitForFunction(matches, [selector, pattern]);
}

/** Clicks an element, and gives the bytes of the file that the page then offers. */
export async function download(page, selector) {
  if (browserName === "chromium") {
    const [file] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    return readFileSync(await file.path());
  }
  // WebDriver knows nothing of downloads, so the page fetches the link in the browser's place.
  await page.evaluate(() => {
    globalThis.offered = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(fetch(this.href));
      };
      addEventListener("click", (event) => {
        const link = event.target.closest("a[download]");
        if (!link) return;
        event.preventDefault();
        link.click();
      });
    });
  });
  await page.click(selector);
  return Buffer.from(await page.evaluate(async () => (await globalThis.offered).bytes()));
}

export function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const worst = Array.from(actual).reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  assert.ok(worst <= tolerance, `the largest difference is ${worst}, and ${tolerance} is allowed`);
  return worst;
}
