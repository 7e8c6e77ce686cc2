// Drives headless Chromium against folders that are served on loopback. It knows nothing of texelnet.

import { accessSync, constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

const MEDIA_TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
  ".jpg": "image/jpeg",
  ".png": "image/png",
};

const BLANK_PAGE = '<!doctype html><link rel="icon" href="data:,"><body></body>';

const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/** Flags for a camera that shows a test pattern, and is granted without asking. */
export const FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];

/**
 * Serves each folder under its name, as a plain static host would: {data: "x/y"} puts x/y/z at /data/z.
 * The root is a blank page.
 * @param {Record<string, string>} folders
 */
export async function serve(folders) {
  const server = createServer(async (request, response) => {
    try {
      const [, name, ...rest] = path.posix.normalize(decodeURIComponent(request.url.split("?")[0])).split("/");
      const file = name ? path.join(folders[name], ...rest, rest.at(-1) ? "" : "index.html") : "blank.html";
      const body = name ? await readFile(file) : BLANK_PAGE;
      response.writeHead(200, { "Content-Type": MEDIA_TYPES[path.extname(file)] ?? "application/octet-stream" });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function findChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  for (const name of ["chromium", "chromium-browser", "google-chrome"]) {
    for (const file of folders.map((folder) => path.join(folder, name))) {
      try {
        accessSync(file, constants.X_OK);
        return file;
      } catch {
        continue;
      }
    }
  }
  throw new Error("there is no Chromium on the PATH: install it, or set CHROMIUM to its program");
}

/**
 * Starts Chromium, with WebGL on SwiftShader.
 * @param {string[]} flags Any more.
 */
export function launch(flags = []) {
  const executablePath = process.env.CHROMIUM ?? findChromium();
  return chromium.launch({ executablePath, args: [...SOFTWARE_WEBGL, ...OFFLINE, ...flags] });
}

/**
 * Opens a page. `problems` gathers its uncaught errors, its console's errors and its WebGL errors.
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {{before?: () => void} & import("playwright-core").BrowserContextOptions} settings `before` runs in the page
 *   ahead of its own scripts.
 */
export async function open(browser, url, { before, ...settings } = {}) {
  const page = await browser.newPage(settings);
  page.setDefaultTimeout(300_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    const isWebGlError = /INVALID_|OUT_OF_MEMORY|GL ERROR/.test(message.text());
    if (message.type() === "error" || isWebGlError) problems.push(message.text());
  });
  if (before) await page.addInitScript(before);
  await page.goto(url);
  return { page, problems };
}
