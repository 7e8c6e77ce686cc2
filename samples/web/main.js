import { TexelnetError } from "texelnet";
import { closeCamera, openCamera, tracksOf } from "./camera.js";
import { Painter } from "./painter.js";

/**
 * @param {string} id
 * @returns {any}
 */
const element = (id) => document.getElementById(id);

/** @type {HTMLCanvasElement} */
const canvas = element("canvas");

/** @type {HTMLVideoElement | undefined} */
let camera;
/** @type {{bitmap: ImageBitmap, bundled: boolean} | undefined} */
let picture;
/** Whether the canvas is out of date. With the camera on, it always is. */
let stale = false;

function showMessage(text = "") {
  element("message").textContent = text;
  element("message").hidden = !text;
}

function showStatus(text = "") {
  element("status").textContent = text;
  element("status").hidden = !text;
}

/** @param {HTMLVideoElement | undefined} video */
function setCamera(video) {
  if (camera) closeCamera(camera);
  camera = video;
  element("camera").textContent = camera ? "Stop camera" : "Start camera";
  stale = true;
}

async function startCamera() {
  element("camera").disabled = true;
  try {
    const video = await openCamera();
    tracksOf(video)[0].onended = () => {
      setCamera(undefined);
      showMessage("The camera was disconnected.");
    };
    setCamera(video);
    showMessage();
  } catch (error) {
    showMessage(/** @type {Error} */ (error).message);
  }
  element("camera").disabled = false;
}

/** @param {File | undefined} file */
async function openPicture(file) {
  if (!file) return;
  try {
    picture = { bitmap: await createImageBitmap(file), bundled: false };
    setCamera(undefined);
    showMessage();
  } catch {
    showMessage(`${file.name} is not a picture that this browser can read.`);
  }
}

function save() {
  canvas.toBlob((blob) => {
    if (!blob) return;
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: "painting.png" }).click();
    URL.revokeObjectURL(href);
  });
}

/**
 * The chosen size is the longer side's. StyleNet's sides are multiples of 4.
 * @param {number[]} sides
 */
function fitSize(...sides) {
  const scale = element("size").value / Math.max(...sides);
  return sides.map((side) => 4 * Math.max(1, Math.round((side * scale) / 4)));
}

/**
 * When each of the last few camera frames was finished.
 * @type {number[]}
 */
let frameTimes = [];

function frameRate() {
  frameTimes = [...frameTimes.slice(-15), performance.now()];
  const rate = (1000 * (frameTimes.length - 1)) / (performance.now() - frameTimes[0]);
  return frameTimes.length > 1 ? `${rate.toFixed(1)} frames/s` : "measuring…";
}

/** @param {Painter} painter */
async function paintOnce(painter) {
  const [video, still] = [camera, picture];
  const image = video ?? still?.bitmap;
  if (!image) return;
  const [width, height] = video ? fitSize(video.videoWidth, video.videoHeight) : fitSize(image.width, image.height);
  await painter.prepare(element("style").value, width, height, () => {
    frameTimes = [];
    showStatus("Preparing the style…");
  });

  if (video) {
    if (video !== camera) return;
    await painter.paint(video, true);
    showStatus(`${width}×${height} · ${frameRate()}`);
  } else {
    // The browser shrinks a large photo more smoothly than one bilinear fetch does.
    const small = await createImageBitmap(image, { resizeWidth: width, resizeHeight: height, resizeQuality: "high" });
    const start = performance.now();
    await painter.paint(small, false).finally(() => small.close());
    frameTimes = [];
    showStatus(`${width}×${height} · ${Math.round(performance.now() - start)} ms`);
  }
  element("credit").hidden = !!video || !still?.bundled;
  element("save").disabled = false;
}

/** @param {WebGL2RenderingContext} gl */
async function paintForEver(gl) {
  const painter = new Painter(gl);
  for (;;) {
    await new Promise(requestAnimationFrame);
    if (!(stale || camera) || gl.isContextLost()) continue;
    stale = false;
    try {
      await paintOnce(painter);
    } catch (error) {
      if (error instanceof TexelnetError && error.code === "context_lost") continue;
      setCamera(undefined);
      stale = false;
      showStatus();
      showMessage(`Painting failed: ${/** @type {Error} */ (error).message}`);
    }
  }
}

function listen() {
  element("style").onchange = element("size").onchange = () => {
    stale = true;
    showMessage();
  };
  element("camera").onclick = () => (camera ? setCamera(undefined) : startCamera());
  element("choose").onclick = () => element("file").click();
  element("file").onchange = () => openPicture(element("file").files[0]).then(() => (element("file").value = ""));
  element("save").onclick = save;

  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        event.preventDefault();
        document.body.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") void openPicture(event.dataTransfer?.files[0]);
      };

  // A browser restores a context only if the page prevents this default. The engine then builds itself again.
  canvas.addEventListener("webglcontextlost", (event) => {
    event.preventDefault();
    showStatus("The graphics context was lost. Waiting for the browser to restore it…");
  });
  canvas.addEventListener("webglcontextrestored", () => (stale = true));
}

// Save reads the canvas long after it was drawn.
const gl = canvas.getContext("webgl2", { antialias: false, depth: false, preserveDrawingBuffer: true });
if (gl) {
  listen();
  void paintForEver(gl);
  void startCamera();
  const bitmap = await createImageBitmap(await (await fetch("palace.jpg")).blob());
  picture ??= { bitmap, bundled: true };
  stale = true;
} else {
  element("controls").disabled = true;
  showStatus();
  showMessage("This browser has no WebGL2. Switch on its hardware acceleration, or try another browser.");
}
