// The page of memory.js. It marks each stage on the console, with the bytes that WebGL has been asked to hold.

/** Gives a function that says how many bytes the buffers and array textures take, now and at most. */
function countGpuBytes() {
  const [sizes, bound] = [new Map(), new Map()];
  let [now, most] = [0, 0];
  function resize(object, bytes) {
    now += bytes - (sizes.get(object) ?? 0);
    most = Math.max(most, now);
    sizes.set(object, bytes);
  }
  const gl = WebGL2RenderingContext.prototype;
  const texelBytes = { [gl.RGBA32F]: 16, [gl.RGBA32UI]: 16, [gl.RGBA16F]: 8, [gl.RGBA16UI]: 8 };
  const watchers = {
    bindBuffer: (target, buffer) => bound.set(target, buffer),
    bindTexture: (target, texture) => bound.set(target, texture),
    bufferData: (target, data, _usage, _offset, length) => resize(bound.get(target), length ?? data.byteLength ?? data),
    texImage3D: (target, _level, format, width, height, layers) =>
      resize(bound.get(target), width * height * layers * (texelBytes[format] ?? 4)),
    deleteBuffer: (buffer) => resize(buffer, 0),
    deleteTexture: (texture) => resize(texture, 0),
  };
  for (const [name, watcher] of Object.entries(watchers)) {
    const original = gl[name];
    gl[name] = function (...args) {
      watcher(...args);
      return original.apply(this, args);
    };
  }
  return () => ({ now, most });
}

/** A batch of one, with `tokens` new tokens after `past` earlier ones, or with a picture of 224×224. */
function inputsOf(engine, tokens, past) {
  return engine.inputs.map(({ name, shape }) => {
    const open = shape.length === 4 ? [1, 3, 224, 224] : [1, name.includes("mask") ? past + tokens : tokens];
    const known = shape.length === 4 ? open : open.slice(0, shape.length);
    return { data: new Uint8Array(known.reduce((a, b) => a * b)).fill(1), shape: known };
  });
}

export async function loadAndRun(url, isDecoder) {
  const gpuBytes = countGpuBytes();
  const sizes = new Map();
  async function mark(stage) {
    const bytes = [...sizes.values()].reduce((a, b) => a + b, 0);
    const downloads = performance.getEntriesByName(new URL(url, location.href).href).length;
    console.log(`MARK ${stage} ${[bytes, gpuBytes().now, gpuBytes().most, downloads].join(" ")}`);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  const { createNetwork, load, loadNetwork } = await import("/module/index.js");
  const tiny = await createNetwork();
  tiny.output("y", tiny.layer("Neg", [tiny.input("x", [1])]));
  await (await load(tiny)).run(Float32Array.of(1));
  await mark("started");

  const watcher = { progress: ({ file, loaded = 0 }) => sizes.set(file, loaded) };
  async function loadDecoder() {
    const network = await loadNetwork(url, watcher);
    const decoder = network.decoder(1);
    network.dispose();
    return load(decoder).finally(() => decoder.dispose());
  }
  const engine = await (isDecoder ? loadDecoder() : load(url, watcher));
  await mark("loaded");
  await engine.run(inputsOf(engine, 8, 0));
  await mark("run");

  // For text, each of these needs another plan.
  await engine.run(inputsOf(engine, 1, isDecoder ? 8 : 0));
  await engine.run(inputsOf(engine, 140, isDecoder ? 9 : 0));
  await mark("grown");
}
