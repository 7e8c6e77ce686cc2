// The parts of Emscripten's texelnet.js that this package uses. The build makes that file.

export type Table = "buffers" | "framebuffers" | "programs" | "samplers" | "textures" | "vaos" | "transformFeedbacks";

/** As in engine/core/weight_store.hpp. The bytes are a view of the module's memory. */
export interface Store {
  write(piece: number, bytes: Uint8Array): void;
  read(piece: number, bytes: Uint8Array): boolean;
  spend(piece: number): void;
  drop(piece: number): void;
  close(): void;
}

export interface Module {
  [exported: `_${string}`]: (...args: number[]) => number;
  HEAPU8: Uint8Array<ArrayBuffer>;
  HEAP32: Int32Array<ArrayBuffer>;
  UTF8ToString(pointer: number): string;
  /** We set it, and native/module.cpp calls it. */
  callStore(store: number, method: keyof Store, piece: number, bytes: Uint8Array): unknown;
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
