// Runs in the page. Each engine turns a job into a function that runs one frame and gives its first output.

/* global ort, tf */

async function addScript(path) {
  const script = Object.assign(document.createElement("script"), { src: `/peers/node_modules/${path}` });
  await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
}

const fetchBytes = async (name) => (await fetch(`/job/${name}`)).arrayBuffer();

// The input is a Float32Array or an ImageBitmap.
async function texelnet(job, input) {
  const { load } = await import("/texelnet/index.js");
  const engine = await load("/job/model.onnx", { precision: job.precision, tune: job.tune });
  return async () => (await engine.run(input))[0].data;
}

async function mediapipe(job, picture) {
  const folder = "/peers/node_modules/@mediapipe/tasks-vision";
  const { FilesetResolver, ImageSegmenter } = await import(`${folder}/vision_bundle.mjs`);
  const isVideo = job.settings.mode === "video";
  const segmenter = await ImageSegmenter.createFromOptions(await FilesetResolver.forVisionTasks(`${folder}/wasm`), {
    baseOptions: { modelAssetPath: "/job/model.tflite", delegate: "GPU" },
    runningMode: isVideo ? "VIDEO" : "IMAGE",
    outputConfidenceMasks: true,
    outputCategoryMask: false,
  });
  let timestamp = 0;
  return async () => {
    // A callback is its quickest way: it copies the results that it returns.
    let values;
    const readMask = ({ confidenceMasks: [mask] }) => {
      if (!mask.hasWebGLTexture()) throw new Error("MediaPipe did not make its mask with WebGL");
      values = mask.getAsFloat32Array();
    };
    if (isVideo) segmenter.segmentForVideo(picture, ++timestamp, readMask);
    else segmenter.segment(picture, readMask);
    return values;
  };
}

async function onnxruntime(job, input) {
  await addScript("onnxruntime-web/dist/ort.webgl.min.js");
  ort.env.webgl.pack = job.settings.textures === "packed";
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
  const { convolution, depthwise, precision } = job.settings;
  tf.env().set("SOFTWARE_WEBGL_ENABLED", true);
  tf.env().set("WEBGL_CONV_IM2COL", convolution === "im2col");
  tf.env().set("WEBGL_EXP_CONV", convolution === "packed");
  tf.env().set("WEBGL_PACK_DEPTHWISECONV", depthwise !== "unpacked");
  tf.env().set("WEBGL_FORCE_F16_TEXTURES", precision === "fp16");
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
    const data = output.dataSync(); // data() would wait longer, as it polls.
    output.dispose();
    return data;
  };
}

async function readInput(job) {
  if (!job.isPicture) return new Float32Array(await fetchBytes("input.bin"));
  return createImageBitmap(new Blob([await fetchBytes("input.png")]));
}

function rendererName() {
  const gl = document.createElement("canvas").getContext("webgl2");
  return gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
}

/** Gives the times, and the output as base 64. The first frame's time includes fetching the engine and the model. */
export async function measure(job) {
  const input = await readInput(job);
  const device = rendererName(); // This also starts the browser's GPU process, which no engine should pay for.

  const loadingStart = performance.now();
  const frame = await { texelnet, mediapipe, onnxruntime, tensorflow }[job.engine](job, input);
  const values = await frame();
  const firstFrameMs = performance.now() - loadingStart;
  const output = Float32Array.from(values);

  const framesMs = [];
  for (let i = 0; i < job.runs; i++) {
    const start = performance.now();
    await frame();
    framesMs.push(performance.now() - start);
  }
  const characters = Array.from(new Uint8Array(output.buffer), (byte) => String.fromCharCode(byte));
  return { framesMs, firstFrameMs, device, output: btoa(characters.join("")) };
}
