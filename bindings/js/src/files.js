// From a file's URL, Blob or bytes to its bytes.

import { TexelnetError, check, classOf, messageOf } from "./errors.js";

/** @import { LoadOptions } from "./types.js" */

/** Bytes go to the module in pieces, so that it never holds a second copy of them all. */
const PIECE_BYTES = 1 << 18;

/** @param {any} file */
export const isUrl = (file) => typeof file === "string" || classOf(file) === "URL";

/** @param {any} file */
export const isBlob = (file) => ["Blob", "File"].includes(classOf(file));

/**
 * @param {any} file
 * @returns {string | undefined} What messages call it.
 */
export const nameOf = (file) => (isUrl(file) ? String(file) : classOf(file) === "File" ? file.name : undefined);

/**
 * @template T
 * @param {any} file
 * @param {Promise<T>} reading
 */
async function orError(file, reading) {
  try {
    return await reading;
  } catch (cause) {
    const advice = "Check the connection and the address, and that the server allows this origin";
    const problem = isUrl(file) ? `fetched (${messageOf(cause)}). ${advice}` : `read (${messageOf(cause)})`;
    throw new TexelnetError("io", `${nameOf(file) ?? "the Blob"} cannot be ${problem}`, { cause });
  }
}

/**
 * @param {any} file
 * @returns {Uint8Array<ArrayBuffer> | undefined} Its bytes, if they are in memory already.
 */
function viewOf(file) {
  if (classOf(file) === "ArrayBuffer") return new Uint8Array(file);
  if (!ArrayBuffer.isView(file)) return undefined;
  return new Uint8Array(/** @type {ArrayBuffer} */ (file.buffer), file.byteOffset, file.byteLength);
}

/**
 * One that fills our buffer again and again. A browser that lacks that leaves a buffer for each piece to its collector.
 * @param {ReadableStream} stream
 * @returns {ReadableStreamBYOBReader}
 */
function readerOf(stream) {
  try {
    return stream.getReader({ mode: "byob" });
  } catch {
    return /** @type {any} */ (stream.getReader());
  }
}

/**
 * Gives each piece of a file, with the size of the whole where that is known.
 * @param {any} file
 * @param {string} what Such as "a model".
 * @param {RequestInit} request
 * @returns {AsyncGenerator<[Uint8Array<ArrayBuffer>, number]>}
 */
async function* piecesOf(file, what, request) {
  const bytes = viewOf(file);
  if (bytes) {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield [bytes.subarray(at, at + PIECE_BYTES), bytes.length];
    return;
  }
  check(isBlob(file) || isUrl(file), `${what} must be a URL, a Blob, an ArrayBuffer or a typed array`);
  const response = isBlob(file) ? new Response(file) : await orError(file, fetch(file, request));
  if (!response.ok) throw new TexelnetError("io", `${file} cannot be fetched: the server answered ${response.status}`);
  const total = isBlob(file) ? file.size : Number(response.headers.get("Content-Length"));
  if (!response.body) return;
  const reader = readerOf(response.body);
  try {
    for (let room = new ArrayBuffer(PIECE_BYTES); ;) {
      const { value, done } = await orError(file, reader.read(new Uint8Array(room)));
      if (done) break;
      yield [value, total];
      room = value.buffer;
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/**
 * @param {any} file
 * @param {string} what
 * @param {Pick<LoadOptions, "progress" | "signal"> & {cache?: RequestCache}} watcher
 * @param {(piece: Uint8Array<ArrayBuffer>) => unknown} take It is awaited.
 */
export async function readInPieces(file, what, { progress, signal, cache }, take) {
  let loaded = 0;
  try {
    for await (const [piece, total] of piecesOf(file, what, { signal, cache })) {
      signal?.throwIfAborted();
      await take(piece);
      loaded += piece.length;
      // A server that compresses gives the length of what it sends.
      progress?.({ stage: "read", file: nameOf(file), loaded, total: total >= loaded ? total : undefined });
    }
  } finally {
    signal?.throwIfAborted();
  }
}

/**
 * @param {any} file
 * @param {string} what
 * @param {Pick<LoadOptions, "progress" | "signal">} watcher
 */
export async function bytesOf(file, what, watcher = {}) {
  const view = viewOf(file);
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const pieces = [];
  await readInPieces(file, what, watcher, (piece) => view || pieces.push(piece.slice()));
  return view ?? new Uint8Array(await new Blob(pieces).arrayBuffer());
}
