import type { Options } from "../types.js";

export * from "onnxruntime-common";
export { loadWasm } from "../types.js";

declare module "onnxruntime-common" {
  namespace InferenceSession {
    interface ExecutionProviderOptionMap {
      /** The options of load(), as in `executionProviders: [{ name: "texelnet", precision: "fp16" }]`. */
      texelnet: { readonly name: "texelnet" } & Omit<Options, "state" | "network" | "signature">;
    }
  }
}

/**
 * Imports transformers.js so that its models run on texelnet, whichever device they name. Import it nowhere else first.
 *
 *     const { pipeline } = await withTexelnet(() => import("@huggingface/transformers"));
 */
export function withTexelnet<Transformers>(importTransformers: () => Promise<Transformers>): Promise<Transformers>;
