// A user's page, which pipelines.js bundles outside the checkout. It runs on either runtime.

import { withTexelnet } from "texelnet/onnxruntime";

const speech = async () => new Float32Array(await (await fetch("/scratch/speech.f32")).arrayBuffer());

/** Each gives what must be the same on both runtimes, and numbers that must be close. */
const USES = {
  async "feature-extraction"(extract) {
    const texts = ["A cat sits on the mat.", "Shaders draw neural networks on any GPU that a browser has."];
    const { dims, data } = await extract(texts, { pooling: "mean", normalize: true });
    return { same: dims, close: [...data] };
  },
  async "image-classification"(classify) {
    const classes = await classify(`${location.origin}/photos/cat.jpg`, { top_k: 3 });
    return { same: classes.map(({ label }) => label), close: classes.map(({ score }) => score) };
  },
  async "automatic-speech-recognition"(transcribe) {
    return { same: (await transcribe(await speech())).text };
  },
  async "text-generation"(generate) {
    const chat = [{ role: "user", content: "Name three rivers of Europe." }];
    const [{ generated_text }] = await generate(chat, { max_new_tokens: 24, do_sample: false });
    return { same: generated_text.at(-1).content };
  },
};

/** Gives a function that says how many bytes WebGL has read back since it was last called. */
function countBytesRead() {
  let bytes = 0;
  const { readPixels } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.readPixels = function (...args) {
    bytes += args[2] * args[3] * 16;
    return readPixels.apply(this, args);
  };
  return () => [bytes, (bytes = 0)][0];
}

export async function runPipeline({ onTexelnet, task, model, options }) {
  const importTransformers = () => import("@huggingface/transformers");
  const { env, pipeline } = await (onTexelnet ? withTexelnet(importTransformers) : importTransformers());
  Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, useBrowserCache: false });
  env.localModelPath = "/models/";
  if (!onTexelnet) env.backends.onnx.wasm.wasmPaths = "/wasm/";

  const bytesRead = countBytesRead();
  const start = performance.now();
  const loaded = await pipeline(task, model, options);
  const first = await USES[task](loaded);
  const middle = performance.now();
  bytesRead();
  const again = await USES[task](loaded);
  const seconds = { first: (middle - start) / 1000, again: (performance.now() - middle) / 1000 };
  await loaded.dispose();
  return { first, again, seconds, bytesRead: bytesRead() };
}
