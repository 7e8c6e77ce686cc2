// Just enough of NumPy's format to exchange tensors with the texelnet program and with Python.

import { readFileSync, writeFileSync } from "node:fs";

const fromHalf = (bits) => {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  return (bits >> 15 ? -1 : 1) * (exponent ? 1024 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - 25);
};

const ARRAYS = { "<f4": Float32Array, "<f8": Float64Array, "<i4": Int32Array, "<i8": BigInt64Array, "|u1": Uint8Array };

/** Reads a row-major file of version 1. Half floats come back as a Float32Array. */
export function readNpy(file) {
  const bytes = readFileSync(file);
  const start = 10 + bytes.readUInt16LE(8);
  const [, type, sizes] = /'descr': '(.*?)', 'fortran_order': False, 'shape': \((.*?)\)/.exec(bytes.subarray(0, start));
  const buffer = new Uint8Array(bytes.subarray(start)).buffer;
  const data = type === "<f2" ? Float32Array.from(new Uint16Array(buffer), fromHalf) : new ARRAYS[type](buffer);
  return { shape: (sizes.match(/\d+/g) ?? []).map(Number), data };
}

export function writeNpy(file, { shape, data }) {
  const type = Object.keys(ARRAYS).find((key) => data instanceof ARRAYS[key]);
  const sizes = shape.map((size) => `${size},`).join(" ");
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${sizes}), }`.padEnd(245) + "\n";
  const lead = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1");
  writeFileSync(file, Buffer.concat([lead, new Uint8Array(data.buffer, data.byteOffset, data.byteLength)]));
}
