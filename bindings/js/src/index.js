// The package's entry point. types.d.ts describes it.

import { Engine } from "./engine.js";
import { TexelnetError, check, isObject, knownSettings } from "./errors.js";
import { readModel } from "./models.js";
import { OUT, call, get, start } from "./native.js";
import { Network } from "./network.js";
import { setOptions, toOptions } from "./options.js";

/** @import * as api from "./types.js" */

export { TexelnetError };

/** @type {typeof api.loadWasm} */
export const loadWasm = (file) => start(file);

/** @type {typeof api.loadNetwork} */
export async function loadNetwork(model, options = {}) {
  check(isObject(options), "the options must be an object");
  return new Network(await readModel(model, knownSettings("an option", options, ["signature"])));
}

/** @type {typeof api.createNetwork} */
export async function createNetwork() {
  await start();
  return new Network(call("texelnet_network_create", OUT)[0]);
}

/**
 * @param {Network} network
 * @param {api.Options} options
 */
function makeEngine(network, options) {
  const [settings] = call("texelnet_options_create", OUT);
  try {
    return new Engine(network, settings, options.context, setOptions(settings, network.inputs, options));
  } catch (error) {
    get("texelnet_options_destroy", settings);
    throw error;
  }
}

/** @type {typeof api.load} */
export async function load(model, given = {}) {
  const options = toOptions(given);
  const isNetwork = model instanceof Network;
  check(!isNetwork || options.network === undefined, "a hand-coded network needs its weights, and not a Network");
  check(!isNetwork || !options.signature, "a Network has been read already: give the signature to loadNetwork()");
  const network = isNetwork ? model : new Network(await readModel(model, options));
  let engine;
  try {
    engine = makeEngine(network, options);
    return await Engine.whenReady(engine);
  } catch (error) {
    engine?.dispose();
    throw error;
  } finally {
    if (!isNetwork) network.dispose();
  }
}
