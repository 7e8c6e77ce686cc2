// Runs in the page. Each engine turns a job into a function that runs one frame and gives its first output.

/* global ort, tf */

async function addScript(path) {
  const script = Object.assign(document.createElement("script"), { src: `/peers/node_modules/${path}` });
  await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
}

const fetchBytes = async (name) => (await fetch(`/job/${name}`)).arrayBuffer();

async function texelnet(job, input) {
  const { load } = await import("/texelnet/index.js");
  const engine = await load("/job/model.onnx", { shapes: [job.shape], tune: job.tune });
  return async () => (await engine.run(input))[0].data;
}

async function onnxruntime(job, input) {
  await addScript("onnxruntime-web/dist/ort.webgl.min.js");
  const session = await ort.InferenceSession.create("/job/model.onnx", { executionProviders: ["webgl"] });
  return async () => {
    const outputs = await session.run({ [session.inputNames[0]]: new ort.Tensor("float32", input, job.shape) });
    return outputs[session.outputNames[0]].data;
  };
}

function applyLayer(layer, [x, other], [filter, bias]) {
  const { stride: strides, pad, size } = layer;
  const convolution = { x, filter, bias, strides, pad, activation: layer.activation || "linear" };
  const operations = {
    Conv: () => (layer.groups > 1 ? tf.fused.depthwiseConv2d : tf.fused.conv2d)(convolution),
    Gemm: () => tf.fused.matMul({ a: x, b: filter, bias, transposeB: true }),
    Relu: () => tf.relu(x),
    Add: () => tf.add(x, other),
    MaxPool: () => tf.maxPool(x, size, strides, pad),
    GlobalAveragePool: () => tf.mean(x, [1, 2]),
    Flatten: () => x,
    Resize: () => tf.image.resizeNearestNeighbor(x, [2 * x.shape[1], 2 * x.shape[2]]),
  };
  return operations[layer.op]();
}

// Its input, weights and output have their channels last.
async function tensorflow(job, input) {
  await addScript("@tensorflow/tfjs-core/dist/tf-core.min.js");
  await addScript("@tensorflow/tfjs-backend-webgl/dist/tf-backend-webgl.min.js");
  tf.env().set("SOFTWARE_WEBGL_ENABLED", true);
  if (!(await tf.setBackend("webgl"))) throw new Error("TensorFlow.js has no WebGL");

  const weights = new Float32Array(await fetchBytes("weights.bin"));
  let end = 0;
  const constants = job.layers.map((layer) =>
    layer.shapes.map((shape) => tf.tensor(weights.slice(end, (end += tf.util.sizeFromShape(shape))), shape)),
  );
  return async () => {
    const output = tf.tidy(() => {
      const values = { [job.layers[0].inputs[0]]: tf.tensor(input, job.shape) };
      job.layers.forEach((layer, i) => {
        const inputs = layer.inputs.map((name) => values[name]);
        values[layer.output] = applyLayer(layer, inputs, constants[i]);
      });
      return values[job.layers.at(-1).output];
    });
    const data = await output.data();
    output.dispose();
    return data;
  };
}

/** Gives the frames' times, and the output as base 64. */
export async function measure(job) {
  const input = new Float32Array(await fetchBytes("input.bin"));
  const frame = await { texelnet, onnxruntime, tensorflow }[job.engine](job, input);
  const output = Float32Array.from(await frame());
  const times = [];
  for (let i = 0; i < job.runs; i++) {
    const start = performance.now();
    await frame();
    times.push(performance.now() - start);
  }
  const characters = Array.from(new Uint8Array(output.buffer), (byte) => String.fromCharCode(byte));
  return { times, output: btoa(characters.join("")) };
}
