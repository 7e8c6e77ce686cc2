// Headless Chromium, through Playwright, with WebGL on a software rasteriser.

import { chromium } from "playwright-core";
import { TIMEOUT } from "./page.js";
import { findProgram } from "./programs.js";

/** ANGLE's backends. Chrome on Android has one of these two. Here they draw on SwiftShader and on Mesa. */
export const BACKENDS = {
  vulkan: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  gl: ["--use-gl=angle", "--use-angle=gles-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
};
const FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
export const OFFLINE = [
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export const findChromium = () => findProgram("CHROMIUM", "chromium", "chromium-browser", "google-chrome");

/** @param {import("../browser.js").LaunchSettings} settings */
export async function launchChromium({
  fakeCamera,
  chromiumFlags = [],
  angle = process.env.TEXELNET_ANGLE ?? "vulkan",
}) {
  if (!Object.hasOwn(BACKENDS, angle)) throw new Error(`TEXELNET_ANGLE is "${angle}", but must be gl or vulkan`);
  const browser = await chromium.launch({
    executablePath: findChromium(),
    env: { ...process.env, EGL_PLATFORM: "surfaceless" },
    args: [...BACKENDS[angle], ...OFFLINE, ...(fakeCamera ? FAKE_CAMERA : []), ...chromiumFlags],
  });

  async function open(url, { before }) {
    const page = await browser.newPage();
    page.setDefaultTimeout(TIMEOUT);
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

  return { open, close: () => browser.close() };
}
