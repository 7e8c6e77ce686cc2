// In the page: a model that is large enough for its weights to go to the GPU, and a stand-in for its server.

const [ROWS, WIDTH, OUTPUTS] = [2048, 576, 1920];
export const TABLE_BYTES = 4 * ROWS * WIDTH;
export const MATRIX_BYTES = 4 * WIDTH * OUTPUTS;

const varint = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...varint(number >> 7)]);
const number = (field, value) => Uint8Array.of(field << 3, ...varint(value));

function message(field, ...parts) {
  const content = new Blob(parts);
  return new Blob([Uint8Array.of((field << 3) | 2, ...varint(content.size)), content]);
}

function tensor(name, rows, columns, phase) {
  const values = Float32Array.from({ length: rows * columns }, (_, i) => Math.sin(i + phase) / 8);
  return message(5, number(1, rows), number(1, columns), number(2, 1), message(8, name), message(9, values));
}

const node = (operator, a, b, output) =>
  message(1, message(1, a), message(1, b), message(2, output), message(4, operator));

/** y = table[ids] · matrix, as ONNX. Without a `length`, the number of ids is open. */
export function largeModel(length, phase = 0) {
  const size = message(1, length ? number(1, length) : message(2, "n"));
  const graph = [
    node("Gather", "table", "ids", "rows"),
    node("MatMul", "rows", "matrix", "y"),
    tensor("table", ROWS, WIDTH, phase),
    tensor("matrix", WIDTH, OUTPUTS, 1),
    message(11, message(1, "ids"), message(2, message(1, number(1, 6), message(2, size)))),
    message(12, message(1, "y")),
  ];
  return new Blob([number(1, 8), message(7, ...graph), message(8, number(2, 18))]);
}

/** Answers fetch() for /large.onnx with the result's `model`, or with a 404 while that is missing. */
export function serve(model) {
  const server = { model, requests: 0 };
  const original = fetch;
  globalThis.fetch = async (address, request) => {
    if (new URL(address, location.href).pathname !== "/large.onnx") return original(address, request);
    server.requests++;
    return new Response(server.model, { status: server.model ? 200 : 404 });
  };
  return server;
}

/** Follows the buffers that hold weights as they arrived. */
export function watchBuffers() {
  const sizes = new Map();
  const watch = {
    bytes: () => [...sizes].reduce((sum, [buffer, size]) => sum + (watch.gl.isBuffer(buffer) ? size : 0), 0),
  };
  const methods = WebGL2RenderingContext.prototype;
  const { bufferData } = methods;
  methods.bufferData = function (target, data, ...rest) {
    if (target === this.COPY_READ_BUFFER) {
      watch.gl = this;
      sizes.set(this.getParameter(this.COPY_READ_BUFFER_BINDING), data.length);
    }
    bufferData.call(this, target, data, ...rest);
  };
  return watch;
}

export const ids = (length) => Int32Array.from({ length }, (_, i) => (i * 701) % ROWS);

/** Whether a result for ids(length) is that of largeModel() with no phase, at both ends of each row. */
export function isRight([{ data }], length) {
  const expected = (id, output) => {
    let sum = 0;
    for (let i = 0; i < WIDTH; i++) sum += (Math.sin(id * WIDTH + i) * Math.sin(i * OUTPUTS + output + 1)) / 64;
    return sum;
  };
  return ids(length).every((id, row) =>
    [0, OUTPUTS - 1].every((output) => Math.abs(data[row * OUTPUTS + output] - expected(id, output)) < 1e-5),
  );
}
