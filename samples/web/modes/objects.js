// Object detection, with a model that the user picks. Nothing says that fp16 suits that, so it keeps the default.

import { loadNetwork } from "texelnet";
import { Decoder } from "./decoder.js";

/** @param {Blob} file */
async function openDecoder(file) {
  const decoder = await Decoder.create();
  return { decoder, warning: decoder.readMetadata(new Uint8Array(await file.arrayBuffer())).join("\n") };
}

/**
 * @param {Blob} file
 * @returns {import("./mode.js").FindingMode}
 */
export function objectsMode(file) {
  /** @type {Awaited<ReturnType<typeof openDecoder>> | undefined} */
  let opened;
  const open = async () => (opened ??= await openDecoder(file));
  return {
    network: () => loadNetwork(file),
    shapes: async ({ inputs }) => (await open()).decoder.shapes(inputs),

    async find(engine, image, settings = {}) {
      const { decoder, warning } = await open();
      const { picture, colours, size } = decoder.prepare(engine, settings);
      const inputs = engine.inputs.map((_, i) =>
        i === picture ? { image, antialias: true, ...colours } : Int32Array.from(size),
      );
      const boxes = decoder.boxes(await engine.run(inputs)).map(({ corners: [left, top, right, bottom], ...rest }) => ({
        from: new DOMPoint(left * image.width, top * image.height),
        to: new DOMPoint(right * image.width, bottom * image.height),
        ...rest,
      }));
      return { summary: boxes.length === 1 ? "1 object" : `${boxes.length} objects`, points: [], boxes, warning };
    },
  };
}
