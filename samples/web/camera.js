import { flatten } from "./pictures.js";

/** @type {Record<string, string>} */
const PROBLEMS = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser's settings for this site",
  NotFoundError: "No camera was found. Connect one",
  NotReadableError: "The camera is busy. Close the program that is using it",
};

/** A video that plays the front camera. It fails with a message for the user. */
export async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers give the camera only to pages on HTTPS or localhost. Open a picture instead.");
  }
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 1280 } });
    await video.play();
    return video;
  } catch (cause) {
    closeCamera(video);
    const { name, message } = /** @type {Error} */ (cause);
    const problem = PROBLEMS[name] ?? `The camera cannot be started (${message}). Try again`;
    throw new Error(`${problem}, or open a picture instead.`, { cause });
  }
}

/** @param {HTMLVideoElement} video */
function tracksOf(video) {
  return video.srcObject instanceof MediaStream ? video.srcObject.getTracks() : [];
}

/** @param {HTMLVideoElement} video */
export function closeCamera(video) {
  for (const track of tracksOf(video)) track.stop();
}

/**
 * A video turns black when its camera goes, so this keeps a recent frame until then.
 * @param {HTMLVideoElement} video
 * @param {(lastFrame: HTMLCanvasElement) => void} onUnplugged
 */
export function watchCamera(video, onUnplugged) {
  const [track] = tracksOf(video);
  const lastFrame = document.createElement("canvas");
  const keepFrame = () => {
    if (track.readyState !== "live") return;
    if (!track.muted && video.videoWidth > 0) flatten(video, video.videoWidth, video.videoHeight, true, lastFrame);
    setTimeout(keepFrame, 250);
  };
  keepFrame();
  track.onended = () => onUnplugged(lastFrame);
}
