// The package's entry point. types.d.ts describes it.

import { Engine } from "./engine.js";
import { TexelnetError, check } from "./errors.js";
import { READING_KEYS, WATCHING_KEYS, readModel } from "./models.js";
import { OUT, call, get, start } from "./native.js";
import { Network } from "./network.js";
import { setOptions, toOptions } from "./options.js";
import { withWeights } from "./weights.js";

/** @import * as api from "./types.js" */

export { TexelnetError };

/** @type {typeof api.loadWasm} */
export const loadWasm = (file) => start(file);

/** @type {typeof api.loadNetwork} */
export async function loadNetwork(model, options = {}) {
  return new Network(await readModel(model, toOptions(options, [...READING_KEYS, ...WATCHING_KEYS])));
}

/** @type {typeof api.createNetwork} */
export async function createNetwork() {
  await start();
  return new Network({ handle: call("texelnet_network_create", OUT)[0], weights: [] });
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
  const late = READING_KEYS.find((key) => Reflect.get(options, key));
  check(!isNetwork || !late, `a Network has been read already: give the ${late} to loadNetwork()`);
  const network = isNetwork ? model : new Network(await readModel(model, options), true);
  const { progress, signal } = options;
  /** @type {Engine | undefined} */
  let engine;
  const abort = () => engine?.dispose();
  signal?.addEventListener("abort", abort);
  try {
    progress?.({ stage: "build" });
    signal?.throwIfAborted();
    return await Engine.whenReady(
      await withWeights(Network.weightsOf(network), signal, () => (engine = makeEngine(network, options))),
    );
  } catch (error) {
    abort();
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", abort);
    if (!isNetwork) network.dispose();
  }
}
