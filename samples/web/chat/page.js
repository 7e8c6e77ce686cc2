// Shows what the worker says. All that a model or a server gives is set as text.

/** @import { News, Place, Order } from "./messages.js" */

/** @type {(id: string) => HTMLInputElement} */
const element = (id) => /** @type {any} */ (document.getElementById(id));

/** What is shown at each step. */
const SHOWN = {
  choosing: ["setup"],
  looking: ["setup"],
  offering: ["setup", "offer", "load"],
  loading: ["setup", "offer", "progress", "cancel"],
  listening: ["turns", "asking", "send", "forget"],
  answering: ["turns", "asking", "stop"],
};

/** @type {keyof typeof SHOWN} */
let step = "choosing";
let totalBytes = 0;
let worker = startWorker();

/** @param {Order} order */
const ask = (order) => worker.postMessage(order);

/** @param {number | null} bytes */
function sizeText(bytes) {
  if (bytes === null) return "size unknown";
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${Math.round(bytes / 1e6)} MB`;
}

/**
 * @param {keyof typeof SHOWN} next
 * @param {string} state
 */
function go(next, state = "") {
  step = next;
  for (const id of Object.values(SHOWN).flat()) element(id).hidden = !SHOWN[step].includes(id);
  for (const id of ["place", "look", "choose"]) element(id).disabled = step === "looking" || step === "loading";
  element("look").classList.toggle("main", step === "choosing");
  element("state").textContent = state;
  element("message").hidden = true;
}

function startWorker() {
  const started = new Worker("worker.js", { type: "module" });
  started.onmessage = ({ data }) => hear(data);
  started.onerror = ({ message }) => {
    go("choosing");
    showError(message ?? "worker.js cannot be loaded. Check your connection, and reload the page.");
  };
  return started;
}

/** @param {string} textContent */
function showError(textContent) {
  Object.assign(element("message"), { textContent, hidden: false });
}

/** transformers.js cannot stop a download, and after a failed run it fails every later one. */
function startAgain() {
  worker.terminate();
  worker = startWorker();
  element("turns").replaceChildren();
  go("choosing");
}

/**
 * @param {string} tag
 * @param {string} textContent
 */
const make = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

/** @param {News & {kind: "found"}} found */
function offer({ origin, isDownload, files }) {
  totalBytes = files.some(({ size }) => size === null) ? 0 : files.reduce((sum, { size }) => sum + Number(size), 0);
  const amount = totalBytes ? sizeText(totalBytes) : "these files";
  element("summary").textContent = `Starting will ${isDownload ? "download" : "read"} ${amount} from ${origin}:`;
  element("files").replaceChildren(...files.map(({ name, size }) => make("li", `${name}, ${sizeText(size)}`)));
  element("load").textContent = isDownload ? "Download and start" : "Start";
  go("offering");
}

/** @param {number} [fraction] */
function showProgress(fraction) {
  if (fraction === undefined) element("progress").removeAttribute("value");
  else element("progress").setAttribute("value", String(fraction));
}

/** @param {string} text */
function extendAnswer(text) {
  const turns = element("turns");
  const isAtEnd = turns.scrollHeight - turns.scrollTop - turns.clientHeight < 40;
  turns.lastElementChild?.append(text);
  if (isAtEnd) turns.scrollTop = turns.scrollHeight;
}

/** @param {News} news */
function hear(news) {
  if (news.kind === "found") offer(news);
  if (news.kind === "loading") {
    showProgress(totalBytes ? news.loaded / totalBytes : undefined);
    element("state").textContent = sizeText(news.loaded) + (totalBytes ? ` of ${sizeText(totalBytes)}` : "");
  }
  if (news.kind === "building") {
    showProgress();
    element("state").textContent = "Preparing the GPU…";
  }
  if (news.kind === "ready") {
    go("listening", "The first answer takes longer, while its shaders are compiled.");
    element("question").focus();
  }
  if (news.kind === "text") {
    extendAnswer(news.text);
    if (!element("stop").disabled) element("state").textContent = "Answering…";
  }
  if (news.kind === "answered") {
    const rate = news.tokensPerSecond ? `${news.tokensPerSecond.toFixed(1)} tokens a second.` : "";
    go("listening", news.ending === "stopped" ? `Stopped. ${rate}` : rate);
    element("turns").querySelector(".assistant:empty")?.remove();
    if (news.ending === "too long") showError("This chat has grown too long for the model. Start a new one.");
  }
  if (news.kind === "failed") {
    if (step === "looking") go("choosing");
    else startAgain();
    showError(news.message);
  }
}

/** @param {Place} place */
function look(place) {
  go("looking", "Looking for the model's files…");
  ask({ kind: "look", place, page: location.href });
}

element("choice").onsubmit = (event) => {
  event.preventDefault();
  look(element("place").value);
};
element("place").oninput = () => go("choosing");
element("choose").onclick = () => element("folder").click();
element("folder").onchange = () => {
  look([...(element("folder").files ?? [])].map((file) => new File([file], file.webkitRelativePath)));
  element("folder").value = "";
};
element("load").onclick = () => {
  go("loading");
  showProgress(0);
  element("cancel").scrollIntoView();
  ask({ kind: "load" });
};
element("cancel").onclick = startAgain;
element("asking").onsubmit = (event) => {
  event.preventDefault();
  const question = element("question").value.trim();
  if (!question || step !== "listening") return;
  element("question").value = "";
  element("stop").disabled = false;
  element("turns").append(make("p", question, "user"), make("p", "", "assistant"));
  go("answering", "Reading your message…");
  element("turns").scrollTop = element("turns").scrollHeight;
  ask({ kind: "ask", question });
};
element("stop").onclick = () => {
  element("stop").disabled = true;
  element("state").textContent = "Stopping…";
  ask({ kind: "stop" });
};
element("forget").onclick = () => {
  element("turns").replaceChildren();
  go("listening");
  ask({ kind: "forget" });
};
