// Fetches the page's large files. It tells of their progress, and starts a download again if it stalls.

const STALL_SECONDS = 10;
const TRIES = 3;

/** @typedef {{received: number, size: number, isRetry: boolean}} Progress The size is 0 until the server tells it. */

/** The downloads under way, by URL. */
export const downloads = /** @type {Map<string, Progress>} */ (new Map());

/** It gets an event "progress" whenever those change. */
export const downloadEvents = new EventTarget();

/** The server has answered, so trying again would not help. */
export class Refused extends Error {}

/**
 * @param {string} url
 * @param {Progress | undefined} progress
 */
function report(url, progress) {
  if (progress) downloads.set(url, progress);
  else downloads.delete(url);
  downloadEvents.dispatchEvent(new Event("progress"));
}

/**
 * @param {string} url
 * @param {boolean} isRetry
 */
async function fetchOnce(url, isRetry) {
  const stall = new AbortController();
  let timer = 0;
  /** @type {(received: number, size: number) => void} */
  const advance = (received, size) => {
    clearTimeout(timer);
    timer = setTimeout(() => stall.abort(), 1000 * STALL_SECONDS);
    report(url, { received, size, isRetry });
  };
  try {
    advance(0, 0);
    const response = await fetch(url, { signal: stall.signal });
    if (!response.ok || !response.body) throw new Refused(`the server answered ${response.status}`);
    // The length of a compressed answer says nothing of the bytes that arrive here.
    const size = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
    const reader = response.body.getReader();
    const chunks = [];
    for (let received = 0, chunk; (chunk = (await reader.read()).value); chunks.push(chunk)) {
      advance((received += chunk.length), size);
    }
    return new File(chunks, url);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} url
 * @returns {Promise<File>} It fails with a message for the user.
 */
export async function download(url) {
  try {
    for (let tries = 1; ; ++tries) {
      try {
        return await fetchOnce(url, tries > 1);
      } catch (cause) {
        if (cause instanceof Refused) throw new Refused(`${url} cannot be fetched: ${cause.message}`);
        if (tries === TRIES) throw new Error(`${url} cannot be fetched. Check your connection`, { cause });
        await new Promise((resolve) => setTimeout(resolve, 500 * tries));
      }
    }
  } finally {
    report(url, undefined);
  }
}

/**
 * Gives a function that does the work once, or again after it has failed.
 * @template T
 * @param {() => Promise<T>} work
 */
export function once(work) {
  /** @type {Promise<T> | undefined} */
  let done;
  return () =>
    (done ??= work().catch((error) => {
      done = undefined;
      throw error;
    }));
}
