// The servers that a browser talks to. Both listen on loopback.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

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

/** What agent.js needs in every page. */
const OWN_FOLDERS = { devalue: path.dirname(fileURLToPath(import.meta.resolve("devalue"))) };

/** @type {string[]} */
const prologues = [];

/**
 * The address at which serve() gives a page with a script ahead of its own. WebDriver has no way to add one.
 * @param {string} url
 * @param {string} script
 */
export function withPrologue(url, script) {
  const address = new URL(url);
  address.searchParams.set("prologue", prologues.push(script) - 1);
  return address.href;
}

/** @param {import("node:http").Server} server */
async function listen(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://${host}/`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/**
 * Serves each folder under its name, as a plain static host would: {data: "x/y"} puts x/y/z at /data/z.
 * The root is a blank page. A path in the result's `missing` is not found, for as long as it is there.
 * Its `headers` go with every answer.
 * @param {Record<string, string>} folders
 * @param {number} bytesPerSecond
 */
export async function serve(folders, bytesPerSecond = Infinity) {
  const served = { ...OWN_FOLDERS, ...folders };
  const missing = new Set();
  const headers = new Map();

  async function contentOf({ pathname, searchParams }) {
    if (missing.has(pathname)) throw new Error("missing");
    const [, name, ...rest] = path.posix.normalize(decodeURIComponent(pathname)).split("/");
    const file = name ? path.join(served[name], ...rest, rest.at(-1) ? "" : "index.html") : "blank.html";
    const type = MEDIA_TYPES[path.extname(file)] ?? "application/octet-stream";
    const body = name ? await readFile(file) : BLANK_PAGE;
    const prologue = prologues[searchParams.get("prologue")];
    if (!prologue) return { type, body };
    const page = String(body).replace(/<!doctype html>/i, (doctype) => `${doctype}<script>${prologue}</script>`);
    return { type: `${type}; charset=utf-8`, body: page };
  }

  const server = createServer(async (request, response) => {
    for (const [name, value] of headers) response.setHeader(name, value);
    try {
      const { type, body } = await contentOf(new URL(request.url, "http://127.0.0.1"));
      response.writeHead(200, { "Content-Type": type, "Content-Length": Buffer.byteLength(body) });
      if (bytesPerSecond === Infinity || request.method === "HEAD") return response.end(body);
      const bytes = Buffer.from(body);
      for (let at = 0; at < bytes.length && !response.destroyed; at += bytesPerSecond / 100) {
        response.write(bytes.subarray(at, at + bytesPerSecond / 100));
        await sleep(10);
      }
      response.end();
    } catch {
      response.writeHead(404).end();
    }
  });
  return { ...(await listen(server)), missing, headers };
}

/** A proxy that refuses everything. A browser that is sent to it for all but loopback can reach nothing else. */
export function startDeadEnd() {
  return listen(createServer((_, response) => response.writeHead(403).end()));
}
