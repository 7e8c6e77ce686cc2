// What the tests share on Node's side.

import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { launch, open, serve } from "./browser.js";
import { root, webBuild } from "./folders.js";

/** Serves the build, and starts Chromium, for the tests of one file. */
export function useBrowser(flags = []) {
  const shared = {};
  before(async () => {
    shared.server = await serve({
      module: path.join(webBuild, "package/js"),
      site: path.join(webBuild, "site"),
      built: path.join(webBuild, "bindings/js/test"),
      test: import.meta.dirname,
      data: path.join(root, "data"),
    });
    shared.browser = await launch(flags);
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
  function pageTest(name, { url = "", expected, before }, body) {
    test(name, async () => {
      const { page, problems } = await visit(shared.server.url + url, before);
      try {
        await body(page);
        const unexpected = problems.filter((problem) => !expected?.test(problem));
        assert.deepEqual(unexpected, []);
      } finally {
        if (before) await page.close();
      }
    });
  }

  /** The same, with a module in the page's global `texelnet`, and kit.js in `kit`. */
  function moduleTest(name, { module = "/module/index.js", ...settings }, body) {
    pageTest(name, settings, async (page) => {
      await page.evaluate(async (url) => {
        Object.assign(globalThis, { texelnet: await import(url), kit: await import("/test/kit.js") });
      }, module);
      await body(page);
    });
  }

  return { pageTest, moduleTest };
}

/** Settings for moduleTest() that give it the networks of hand_coded.cpp. */
export const HAND_CODED = { module: "/built/hand_coded/index.js" };

export function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const worst = Array.from(actual).reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  assert.ok(worst <= tolerance, `the largest difference is ${worst}, and ${tolerance} is allowed`);
  return worst;
}
