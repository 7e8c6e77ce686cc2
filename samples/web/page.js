// The page's elements, its messages and its status line.

import { downloadEvents, downloads } from "./modes/download.js";

/**
 * @param {string} id
 * @returns {any}
 */
export const element = (id) => document.getElementById(id);

/**
 * Each topic has a message of its own, so that none hides another. The newest comes first.
 * @param {"camera" | "picture" | "mode" | "labels" | "save"} topic
 * @param {string} text None takes the message away.
 */
export function showMessage(topic, text = "") {
  const list = element("message");
  const shown = list.querySelector(`.${topic}`);
  if (shown?.textContent === text) return;
  shown?.remove();
  if (text) list.prepend(Object.assign(document.createElement("p"), { className: topic, textContent: text }));
  list.hidden = !list.firstChild;
}

export function showStatus(text = "") {
  element("status").textContent = text;
  element("status").hidden = !text;
}

/** @param {number} bytes */
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

downloadEvents.addEventListener("progress", () => {
  const all = [...downloads.values()];
  const sum = (/** @type {"received" | "size"} */ field) => all.reduce((total, one) => total + one[field], 0);
  const isSized = all.every(({ size }) => size > 0);
  const verb = all.some(({ isRetry }) => isRetry) ? "The download stopped. Trying again" : "Downloading";
  const amount = `${megabytes(sum("received"))}${isSized ? ` of ${megabytes(sum("size"))}` : ""} MB`;
  element("download").hidden = all.length === 0;
  element("download-text").textContent = `${verb}: ${amount}`;
  if (isSized && all.length > 0) element("download-bar").value = sum("received") / sum("size");
  else element("download-bar").removeAttribute("value");
});

/**
 * With no full stop at its end.
 * @param {unknown} error
 */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
