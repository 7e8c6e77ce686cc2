// Joins the page's controls to the stage. The code that uses texelnet is in modes/ and engines.js.

import { blurMode } from "./modes/blur.js";
import { readLabels } from "./modes/decoder.js";
import { faceMode } from "./modes/face.js";
import { objectsMode } from "./modes/objects.js";
import { styleMode } from "./modes/style.js";
import { element, messageOf, showMessage, showStatus } from "./page.js";
import { Stage } from "./stage.js";
import { Subject } from "./subject.js";

/** @type {Record<string, import("./modes/mode.js").Mode | undefined>} */
const modes = { wave: styleMode("stylenet3.onnx"), night: styleMode("stylenet9.onnx"), blur: blurMode, face: faceMode };

/** @type {{detector?: File, labels?: File}} */
const files = {};
/** @type {import("./modes/mode.js").Labels | undefined} */
let labels;
let labelsRequests = 0;

const subject = new Subject(refresh);
/** @type {Stage} */
let stage;

function refresh() {
  element("camera").textContent = subject.camera ? "Stop camera" : "Start camera";
  element("detection").hidden = element("mode").value !== "objects";
  const names = [files.detector?.name, files.labels?.name].filter(Boolean);
  element("detector-files").textContent = names.join(", ") || "An .onnx or .tflite file";
  element("choose-labels").hidden = labels !== undefined;
  element("clear-labels").hidden = labels === undefined;

  const image = subject.camera ?? subject.photo?.image;
  if (subject.isOpening) return stage.stop("Loading…");
  if (!image) return stage.stop();
  const bundled = !subject.camera && !!subject.photo?.bundled;
  const settings = { labels, boxLayout: element("box-layout").value.trim() };
  void stage.show({
    image,
    bundled,
    mode: modes[element("mode").value],
    settings,
    size: Number(element("size").value),
  });
}

function onSettingChanged() {
  subject.clearMessages();
  showMessage("labels");
  refresh();
}

function forgetLabels() {
  ++labelsRequests;
  labels = files.labels = undefined;
}

/** @param {File} file */
function openDetector(file) {
  const isReplaced = files.detector !== undefined;
  if (modes.objects) void stage.engines.forget(modes.objects);
  modes.objects = objectsMode(file);
  files.detector = file;
  // What was said of one detector would misread the next.
  element("box-layout").value = "";
  if (isReplaced) forgetLabels();
  element("mode").value = "objects";
  onSettingChanged();
}

/** @param {File} file */
async function openLabels(file) {
  const request = ++labelsRequests;
  try {
    const read = await readLabels(file);
    if (request !== labelsRequests) return;
    labels = read;
    files.labels = file;
    onSettingChanged();
  } catch (error) {
    if (request === labelsRequests) showMessage("labels", `${messageOf(error)}.`);
  }
}

/** @param {File[]} dropped */
function openDropped(dropped) {
  if (dropped.length === 0)
    showMessage("picture", "That was a link or some text. Save the picture as a file, and drop the file.");
  const detector = dropped.find((file) => /\.(onnx|tflite)$/i.test(file.name));
  if (detector) openDetector(detector);
  const text = dropped.find((file) => element("mode").value === "objects" && /\.(txt|names)$/i.test(file.name));
  if (text) void openLabels(text);
  const photo = dropped.find((file) => file !== detector && file !== text);
  if (photo) void subject.openPhoto(photo);
}

/**
 * @param {string} button
 * @param {string} input
 * @param {(file: File) => unknown} open
 */
function offerFiles(button, input, open) {
  element(button).onclick = () => element(input).click();
  element(input).onchange = () => {
    const [file] = element(input).files;
    if (file) open(file);
    // Otherwise picking the same file again would be no change.
    element(input).value = "";
  };
}

function listen() {
  element("mode").onchange = element("size").onchange = element("box-layout").onchange = onSettingChanged;
  element("camera").onclick = () => (subject.camera ? subject.stopCamera() : subject.startCamera());
  element("save").onclick = () => stage.save();
  element("retry").onclick = refresh;
  element("clear-labels").onclick = () => {
    forgetLabels();
    onSettingChanged();
    element("choose-labels").focus();
  };
  offerFiles("choose", "file", (file) => subject.openPhoto(file));
  offerFiles("choose-detector", "detector", openDetector);
  offerFiles("choose-labels", "labels", openLabels);

  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        event.preventDefault();
        document.body.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") openDropped([...(event.dataTransfer?.files ?? [])]);
      };

  // A browser restores a context only if the page prevents this default. The engine then builds itself again.
  element("canvas").addEventListener("webglcontextlost", (/** @type {Event} */ event) => {
    event.preventDefault();
    refresh();
  });
  element("canvas").addEventListener("webglcontextrestored", refresh);
}

// Save reads the canvas long after it was drawn.
const gl = element("canvas").getContext("webgl2", { antialias: false, depth: false, preserveDrawingBuffer: true });
if (gl) {
  stage = new Stage(gl);
  listen();
  element("controls").disabled = false;
  void subject.openBundled("palace.jpg");
  void subject.startCamera();
} else {
  showStatus();
  showMessage("mode", "This browser has no WebGL2. Switch on its hardware acceleration, or try another browser.");
}
