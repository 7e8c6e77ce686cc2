// The model runs here, so that the page answers while it is read, built and run.

import { withTexelnet } from "texelnet/onnxruntime";
import { Conversation } from "./conversation.js";
import { findModel, folderAt } from "./folders.js";

/** @import { News, Order } from "./messages.js" */

/** @param {News} news */
const tell = (news) => postMessage(news);

/** @type {{folder: import("./folders.js").Folder} & Awaited<ReturnType<typeof findModel>>} */
let found;
/** @type {Conversation} */
let conversation;

/** @param {Order & {kind: "look"}} order */
async function look({ place, page }) {
  const gl = globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error("This browser gives a worker no WebGL2, which this page needs.");
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  const folder = folderAt(place, page);
  found = { folder, ...(await findModel(folder)) };
  tell({ kind: "found", origin: folder.origin, isDownload: folder.isDownload, files: found.files });
}

async function load() {
  const { folder, files, settings } = found;
  const library = await withTexelnet(() => import("@huggingface/transformers"));
  const name = folder.hubName ?? "chosen/folder";
  if (!folder.hubName) {
    library.env.useBrowserCache = false;
    library.env.fetch = (url, request) => folder.fetch(String(url).replace(/^.*?\/resolve\/main\/+/, ""), request);
  }

  /** @type {Map<string, number>} */
  const arrived = new Map();
  const weights = new Set(files.map((file) => file.name).filter((file) => file.includes(".onnx")));
  /** @type {import("@huggingface/transformers").ProgressCallback} */
  function progress_callback(event) {
    if (event.status === "progress" && weights.size > 0) {
      arrived.set(event.file, event.loaded);
      tell({ kind: "loading", loaded: [...arrived.values()].reduce((sum, bytes) => sum + bytes) });
    }
    if (event.status === "done" && weights.delete(event.file.replace(/^\//, "")) && weights.size === 0) {
      tell({ kind: "building" });
    }
  }
  const tokenizer = await library.AutoTokenizer.from_pretrained(name, { progress_callback });
  const template = files.find((file) => file.name === "chat_template.jinja");
  if (template) tokenizer.chat_template ??= await (await folder.fetch(template.name)).text();
  if (!tokenizer.chat_template) throw new Error("This model has no chat template, so it cannot chat.");
  const model = await library.AutoModelForCausalLM.from_pretrained(name, { ...settings, progress_callback });
  conversation = new Conversation(library, model, tokenizer);
  tell({ kind: "ready" });
}

/** @param {Order} order */
async function serve(order) {
  if (order.kind === "look") await look(order);
  if (order.kind === "load") await load();
  if (order.kind === "stop") conversation.stop();
  if (order.kind === "forget") conversation.forget();
  if (order.kind === "ask") {
    tell({ kind: "answered", ...(await conversation.answer(order.question, (text) => tell({ kind: "text", text }))) });
  }
}

addEventListener("message", ({ data }) => {
  serve(data).catch((error) => tell({ kind: "failed", message: error?.message ?? String(error) }));
});
