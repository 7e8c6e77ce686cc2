// From a file's URL, Blob or bytes to its bytes.

import { TexelnetError, check, classOf, messageOf } from "./errors.js";

/** @param {any} file */
const isUrl = (file) => typeof file === "string" || classOf(file) === "URL";

/** @param {string | URL} url */
async function download(url) {
  let response;
  try {
    response = await fetch(url);
    if (response.ok) return await response.arrayBuffer();
  } catch (cause) {
    const advice = "Check the connection and the address, and that the server allows this origin";
    throw new TexelnetError("io", `${url} cannot be fetched (${messageOf(cause)}). ${advice}`, { cause });
  }
  throw new TexelnetError("io", `${url} cannot be fetched: the server answered ${response.status}`);
}

/**
 * @param {any} file
 * @returns {string | undefined} What messages call it.
 */
export const nameOf = (file) => (isUrl(file) ? String(file) : classOf(file) === "File" ? file.name : undefined);

/**
 * @param {any} file
 * @param {string} what Such as "a model".
 * @returns {Promise<Uint8Array>}
 */
export async function bytesOf(file, what) {
  if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
  if (isUrl(file)) return new Uint8Array(await download(file));
  if (classOf(file) === "ArrayBuffer") return new Uint8Array(file);
  check(["Blob", "File"].includes(classOf(file)), `${what} must be a URL, a Blob, an ArrayBuffer or a typed array`);
  return new Uint8Array(await file.arrayBuffer());
}
