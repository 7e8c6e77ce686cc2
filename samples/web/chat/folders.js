// Where a model's files are, and which of them a chat needs.

/** @import { Place } from "./messages.js" */

/**
 * @typedef {object} Folder
 * @property {string} origin What the page calls it.
 * @property {string} [hubName] Set if it is on Hugging Face.
 * @property {boolean} isDownload
 * @property {(name: string, request?: RequestInit) => Promise<Response>} fetch
 */

const TEXTS = ["config.json", "tokenizer.json", "tokenizer_config.json"];

/** The smallest first. Each is a dtype of transformers.js, and what that adds to the file's name. */
const FORMS = /** @type {const} */ ([
  ["q4", "_q4"],
  ["q8", "_quantized"],
  ["fp32", ""],
]);

/**
 * @param {Place} place A file's name starts with its folder's.
 * @param {string} page The address that a relative one starts from.
 * @returns {Folder}
 */
export function folderAt(place, page) {
  if (typeof place !== "string") {
    const [root] = place[0]?.name.split("/") ?? [""];
    async function read(/** @type {string} */ name) {
      const file = /** @type {File[]} */ (place).find((each) => each.name === `${root}/${name}`);
      return new Response(file, { status: file ? 200 : 404, headers: { "Content-Length": String(file?.size ?? 0) } });
    }
    return { origin: `the folder "${root}"`, isDownload: false, fetch: read };
  }
  const typed = place.trim().replace(/\/+$/, "");
  const hubName = typed.match(/^(?:(?:https:\/\/)?huggingface\.co\/)?(\w[\w.-]*\/[\w.-]+)(?:\/tree\/main)?$/)?.[1];
  const base = new URL(hubName ? `https://huggingface.co/${hubName}/resolve/main/` : `${typed}/`, page);
  const origin = hubName ? `${hubName} on Hugging Face` : base.href;
  async function download(/** @type {string} */ name, request = {}) {
    try {
      return await fetch(new URL(name, base), request);
    } catch (cause) {
      throw new Error(`${origin} cannot be reached. Check the connection and the address.`, { cause });
    }
  }
  return { origin, hubName, isDownload: true, fetch: download };
}

/**
 * It downloads none of them.
 * @param {Folder} folder
 */
export async function findModel(folder) {
  /** @param {string[]} names */
  async function present(...names) {
    const answers = await Promise.all(names.map((name) => folder.fetch(name, { method: "HEAD" })));
    // Some servers answer with a page for any name.
    const isFile = (/** @type {Response} */ { ok, headers }) => ok && !headers.get("Content-Type")?.includes("html");
    return answers.flatMap((answer, i) =>
      isFile(answer) ? [{ name: names[i], size: Number(answer.headers.get("Content-Length")) || null }] : [],
    );
  }

  const texts = await present(...TEXTS, "generation_config.json", "chat_template.jinja");
  const missing = TEXTS.filter((name) => !texts.some((file) => file.name === name));
  if (missing.length > 0) throw new Error(`There is no ${missing.join(" or ")} in ${folder.origin}.`);
  for (const subfolder of ["onnx", ""]) {
    for (const [dtype, ending] of FORMS) {
      const name = `${subfolder && `${subfolder}/`}model${ending}.onnx`;
      const files = await present(name, `${name}_data`);
      if (files[0]?.name !== name) continue;
      const settings = { dtype, subfolder, use_external_data_format: files.length > 1 };
      return { files: [...files, ...texts], settings };
    }
  }
  throw new Error(`There is no onnx/model_q4.onnx, onnx/model_quantized.onnx or model.onnx in ${folder.origin}.`);
}
