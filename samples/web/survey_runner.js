// Takes the survey's steps, in a worker or on the page's own thread.

import instantiate from "./survey_module.js";

/**
 * @typedef {{quick: boolean, seconds: number}} Settings Zero seconds stands for the default.
 * @typedef {{report: string, progress: number, activity: string, verdict?: string}} News The last has the verdict.
 */

/** A new WebGL2 context, or null. */
export function newContext() {
  const canvas = globalThis.document ? document.createElement("canvas") : new OffscreenCanvas(1, 1);
  return canvas.getContext("webgl2", { powerPreference: "high-performance", antialias: false, depth: false });
}

/**
 * @param {Settings} settings
 * @param {(news: News) => void} tell Called before each step, and at the end.
 */
export async function runSurvey({ quick, seconds }, tell) {
  if (!newContext()) {
    throw new Error("This browser has no WebGL2. Switch on its hardware acceleration, or try another browser.");
  }
  const wasm = await instantiate({
    makeNewContextCurrent() {
      const gl = newContext();
      const attributes = { majorVersion: 2, enableExtensionsByDefault: false };
      wasm.GL.makeContextCurrent(gl ? wasm.GL.registerContext(gl, attributes) : 0);
    },
  }).catch((cause) => {
    throw new Error("survey_module.wasm cannot be loaded. Check your connection, and start again.", { cause });
  });
  const news = () => ({
    report: wasm.ccall("survey_report", "string"),
    progress: wasm.ccall("survey_progress", "number"),
    activity: wasm.ccall("survey_activity", "string"),
  });

  const types = ["boolean", "number", "string"];
  const refusal = wasm.ccall("survey_start", "string", types, [quick, seconds, navigator.userAgent]);
  if (refusal) throw new Error(refusal);
  while (!wasm.ccall("survey_finished", "boolean")) {
    tell(news());
    await new Promise((resolve) => setTimeout(resolve));
    wasm.ccall("survey_step", null);
  }
  tell({ ...news(), verdict: wasm.ccall("survey_verdict", "string") });
}
