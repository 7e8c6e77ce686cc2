// ONNX Runtime's API on WebGL2. types.d.ts describes it.

import * as common from "onnxruntime-common";
import { check } from "../errors.js";
import { Session } from "./session.js";

export * from "onnxruntime-common";
export { loadWasm } from "../index.js";

/** @type {common.Backend} */
const backend = { init: async () => {}, createInferenceSessionHandler: Session.create };

// A program that names another provider gets this one, unless the page has that provider too.
common.registerBackend("texelnet", backend, 100);
for (const name of ["cpu", "wasm", "webgl", "webgpu", "webnn"]) common.registerBackend(name, backend, -100);

/** @type {typeof import("./types.js").withTexelnet} */
export async function withTexelnet(importTransformers) {
  check(typeof importTransformers === "function", 'give withTexelnet() () => import("@huggingface/transformers")');
  Object.assign(globalThis, { [Symbol.for("onnxruntime")]: common });
  const transformers = /** @type {any} */ (await importTransformers());
  check(
    transformers.env.backends.onnx.wasm === common.env.wasm,
    "transformers.js has chosen its runtime already: import it only through withTexelnet()",
  );

  // With a runtime that it does not know, it refuses every device but "auto".
  const onAnyDevice = (/** @type {object} */ options) => ({ ...options, device: "auto" });
  const { PreTrainedModel, pipeline } = transformers;
  const { from_pretrained: loadModel } = PreTrainedModel;
  PreTrainedModel.from_pretrained = function (/** @type {string} */ model, options = {}) {
    return loadModel.call(this, model, onAnyDevice(options));
  };
  return {
    ...transformers,
    pipeline: (/** @type {string} */ task, /** @type {string} */ model, options = {}) =>
      pipeline(task, model, onAnyDevice(options)),
  };
}
