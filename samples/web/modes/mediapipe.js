import { loadNetwork } from "texelnet";
import { Refused, download } from "./download.js";

/** @import { Network, Value } from "texelnet" */
/** @typedef {(picture: Value) => Value[]} Applied */

/** @param {string} name */
function fetchModel(name) {
  return download(`models/${name}.tflite`).catch((cause) => {
    if (!(cause instanceof Refused)) throw cause;
    throw new Error(`${cause.message}. A build that has no network leaves this model out`, { cause });
  });
}

/**
 * Lends MediaPipe's models to `compose`, each as a function of a picture. They want its channels last.
 * @param {Network} network
 * @param {string[]} names
 * @param {(...models: Applied[]) => void} compose
 */
export async function withMediaPipe(network, names, compose) {
  /** @type {Network[]} */
  const models = [];
  try {
    for (const file of await Promise.all(names.map(fetchModel))) models.push(await loadNetwork(file));
    const channelsLast = (/** @type {Value} */ picture) =>
      network.layer("Transpose", [picture], { perm: [0, 2, 3, 1] });
    compose(
      ...models.map((model) => /** @type {Applied} */ ((picture) => network.apply(model, [channelsLast(picture)]))),
    );
    return network;
  } catch (error) {
    network.dispose();
    throw error;
  } finally {
    for (const model of models) model.dispose();
  }
}
