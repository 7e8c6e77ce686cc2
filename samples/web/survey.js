/**
 * @typedef {import("./survey_runner.js").Settings} Settings
 * @typedef {import("./survey_runner.js").News} News
 */

/**
 * @param {string} id
 * @returns {any}
 */
const element = (id) => document.getElementById(id);

const query = new URLSearchParams(location.search);

// A phone may close the tab when memory runs short, so the report so far is kept where a reload finds it.
const KEPT_REPORT = "texelnet survey";
const KEPT_VERDICT = "texelnet survey verdict";

let report = "";

/**
 * @param {string} text
 * @param {boolean} isEarlier Whether it is from before this visit, or before the last click on Start.
 */
function offerReport(text, isEarlier) {
  report = text;
  element("download").disabled = !text;
  element("download").textContent = isEarlier ? "Download the earlier report" : "Download the report";
}

/** @param {News} news */
function keep({ report, verdict = "" }) {
  try {
    localStorage.setItem(KEPT_VERDICT, verdict);
    localStorage.setItem(KEPT_REPORT, report);
  } catch {
    // Storage is turned off or full. The report can still be downloaded.
  }
}

/** @returns {{kept: string, running?: string, verdict: string | null} | undefined} */
function readKept() {
  try {
    const kept = localStorage.getItem(KEPT_REPORT);
    return kept ? { kept, running: JSON.parse(kept).running, verdict: localStorage.getItem(KEPT_VERDICT) } : undefined;
  } catch {
    return undefined;
  }
}

function showLastSurvey() {
  const last = readKept();
  if (!last) return;
  offerReport(last.kept, true);
  if (last.running) return showMessage(`The last survey in this browser was cut short in the step "${last.running}".`);
  showVerdict(last.verdict || (JSON.parse(last.kept).passed ? "PASSED" : "FAILED"), true);
}

function download() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([report], { type: "application/json" }));
  link.download = "texelnet-survey.json";
  link.click();
}

function showMessage(text = "") {
  element("message").textContent = text;
  element("message").hidden = !text;
}

/**
 * @param {string} verdict
 * @param {boolean} isEarlier
 */
function showVerdict(verdict, isEarlier) {
  const [outcome, ...details] = verdict.trimEnd().split("\n");
  element("earlier").hidden = !isEarlier;
  element("outcome").textContent = outcome;
  element("details").replaceChildren(
    ...details.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
  element("verdict").className = JSON.parse(report).passed ? "passed" : "failed";
  element("verdict").hidden = false;
}

/** @param {News} news */
function show(news) {
  keep(news);
  offerReport(news.report, false);
  element("progress").value = news.progress;
  element("activity").textContent = news.activity;
  if (news.verdict) showVerdict(news.verdict, false);
}

/**
 * @param {Settings} settings
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} False if this browser's workers cannot run it.
 */
function runInWorker(settings, signal) {
  const worker = new Worker("survey_worker.js", { type: "module" });
  const outcome = new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = () => resolve(false);
    worker.onmessage = ({ data: { unable, error, news } }) => {
      if (unable) return resolve(false);
      if (error) return reject(new Error(error));
      show(news);
      if (news.verdict) resolve(true);
    };
    worker.postMessage(settings);
  });
  return outcome.finally(() => worker.terminate());
}

/**
 * @param {Settings} settings
 * @param {AbortSignal} signal
 */
async function runInPage(settings, signal) {
  const { runSurvey } = await import("./survey_runner.js").catch((cause) => {
    const files = "survey_runner.js or survey_module.js";
    throw new Error(`${files} cannot be loaded. Check your connection, and reload the page.`, { cause });
  });
  await runSurvey(settings, (news) => {
    signal.throwIfAborted();
    show(news);
  });
}

/** @param {boolean} running */
function setRunning(running) {
  element("start").disabled = element("quick").disabled = running;
  element("working").hidden = element("stop").hidden = !running;
}

async function start() {
  const settings = { quick: element("quick").checked, seconds: Number(query.get("seconds")) || 0 };
  const stopping = new AbortController();
  element("stop").onclick = () => stopping.abort();
  const earlier = report;
  offerReport("", false);
  showMessage();
  element("verdict").hidden = true;
  element("progress").value = 0;
  element("activity").textContent = "Loading";
  setRunning(true);
  // A phone would otherwise go to sleep half way.
  const wakeLock = navigator.wakeLock?.request("screen").catch(() => undefined);
  try {
    if (!(await runInWorker(settings, stopping.signal))) await runInPage(settings, stopping.signal);
  } catch (error) {
    const cause = stopping.signal.aborted ? "You stopped it." : /** @type {Error} */ (error).message;
    showMessage(`The survey did not ${report ? "finish, so its report is partial" : "start"}. ${cause}`);
    if (!report && earlier) offerReport(earlier, true);
  } finally {
    setRunning(false);
    (await wakeLock)?.release();
  }
}

element("quick").checked = query.has("quick");
element("start").addEventListener("click", start);
element("download").addEventListener("click", download);
showLastSurvey();
setRunning(false);
