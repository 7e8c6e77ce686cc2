// The parts of Emscripten's detector_module.js that the page uses. The build makes that file.

export interface Module {
  [exported: `_${string}`]: (...args: number[]) => number;
  HEAPU8: Uint8Array;
  UTF8ToString(pointer: number): string;
}

export default function instantiate(settings: { wasmBinary: ArrayBuffer }): Promise<Module>;
