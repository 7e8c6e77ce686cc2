// The parts of Emscripten's texelnet.js that this package uses. The build makes that file.

export type Table = "buffers" | "framebuffers" | "programs" | "samplers" | "textures" | "vaos" | "transformFeedbacks";

export interface Module {
  [exported: `_${string}`]: (...args: number[]) => number;
  HEAPU8: Uint8Array<ArrayBuffer>;
  HEAP32: Int32Array<ArrayBuffer>;
  UTF8ToString(pointer: number): string;
  GL: {
    registerContext(gl: object, attributes: object): number;
    makeContextCurrent(handle: number): void;
    deleteContext(handle: number): void;
    getNewId(table: unknown[]): number;
  } & Record<Table, unknown[]>;
}

export default function instantiate(settings: {
  wasmBinary: Uint8Array;
  locateFile(name: string): string;
}): Promise<Module>;
