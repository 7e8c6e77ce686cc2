// From a model's URL or bytes to the C API's network.

import { TexelnetError, check } from "./errors.js";
import { bytesOf, nameOf } from "./files.js";
import { OUT, call, start } from "./native.js";

const UNNAMED = "the model in memory";

/**
 * @param {unknown} model
 * @param {{network?: string, signature?: string}} part With a hand-coded `network`, the model is its weights.
 * @returns {Promise<number>} A network's handle.
 */
export async function readModel(model, { network, signature = "" }) {
  check(typeof signature === "string", "the signature must be a name");
  const [bytes] = await Promise.all([bytesOf(model, "a model"), start()]);
  try {
    if (network !== undefined) return call("texelnet_web_network", String(network), bytes, bytes.length, OUT)[0];
    return call("texelnet_network_load_signature_bytes", bytes, bytes.length, signature, OUT)[0];
  } catch (error) {
    const name = nameOf(model);
    if (name && error instanceof TexelnetError) error.message = `${name}: ${error.message.replace(`${UNNAMED}: `, "")}`;
    throw error;
  }
}
