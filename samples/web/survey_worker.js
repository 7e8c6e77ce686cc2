// Some steps take many seconds, so the survey runs here wherever the browser gives a worker WebGL2.

import { newContext, runSurvey } from "./survey_runner.js";

addEventListener("message", async ({ data: settings }) => {
  if (!globalThis.OffscreenCanvas || !newContext()) return postMessage({ unable: true });
  try {
    await runSurvey(settings, (news) => postMessage({ news }));
  } catch (error) {
    postMessage({ error: /** @type {Error} */ (error).message });
  }
});
