// Drives a browser against folders that are served on loopback. It knows nothing of texelnet.
// TEXELNET_BROWSER picks the browser. Chromium gives Playwright's pages, and the others a small part of their
// interface: a test that runs everywhere uses only what browsers/page.js has.

import { launchChromium } from "./browsers/chromium.js";
import { launchFirefox } from "./browsers/firefox.js";
import { launchWebKit } from "./browsers/webkit.js";

export { serve } from "./browsers/server.js";

/**
 * @typedef {object} Browser
 * @property {(url: string, settings: object) => Promise<{page: object, problems: string[]}>} open
 * @property {() => Promise<void>} close
 */

/**
 * @typedef {object} LaunchSettings
 * @property {boolean} [fakeCamera] Gives pages a camera that shows a test pattern, without asking.
 * @property {string[]} [chromiumFlags]
 * @property {"gl" | "vulkan"} [angle] The backend of Chromium's ANGLE.
 */

const LAUNCHERS = { chromium: launchChromium, firefox: launchFirefox, webkit: launchWebKit };

export const browserName = process.env.TEXELNET_BROWSER ?? "chromium";

/**
 * Starts the browser, with WebGL on a software rasteriser. It can reach nothing but loopback.
 * @param {LaunchSettings} settings
 * @returns {Promise<Browser>}
 */
export function launch(settings = {}) {
  if (!Object.hasOwn(LAUNCHERS, browserName)) {
    throw new Error(`TEXELNET_BROWSER is "${browserName}", but must be one of: ${Object.keys(LAUNCHERS).join(", ")}`);
  }
  return LAUNCHERS[browserName](settings);
}

/**
 * Opens a page, of which one may be in use at a time. `problems` gathers its uncaught errors, its console's errors and
 * its WebGL errors.
 * @param {Browser} browser
 * @param {string} url
 * @param {{before?: string}} settings `before` is a script that runs in the page ahead of its own.
 */
export function open(browser, url, settings = {}) {
  return browser.open(url, settings);
}
