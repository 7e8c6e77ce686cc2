import { closeCamera, openCamera, watchCamera } from "./camera.js";
import { download } from "./modes/download.js";
import { messageOf, showMessage } from "./page.js";
import { flatten } from "./pictures.js";

/**
 * What the page works on: the camera, or else a photo. Requests for either are numbered, and an answer is dropped if a
 * later request was answered first.
 */
export class Subject {
  /** @type {HTMLVideoElement | undefined} */
  camera;
  /** @type {{image: ImageBitmap | HTMLCanvasElement, bundled: boolean} | undefined} */
  photo;

  #onChange;
  #lastRequest = 0;
  #answeredRequest = 0;
  /** @type {Set<number>} */
  #photoRequests = new Set();
  /** @type {number | undefined} */
  #cameraRequest;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Whether a photo that would replace the subject is being read. */
  get isOpening() {
    return [...this.#photoRequests].some((request) => this.#isWanted(request));
  }

  /** Takes away what was said of failures, once there is something to look at and nothing to wait for. */
  clearMessages() {
    if (!this.camera && !this.photo) return;
    showMessage("picture");
    if (this.#cameraRequest === undefined) showMessage("camera");
  }

  /** @param {string} url A photo to show for want of anything else. */
  async openBundled(url) {
    const isNeeded = () => !this.camera && !this.photo;
    this.#photoRequests.add(0);
    try {
      const image = await createImageBitmap(await download(url)).catch(() => {
        throw new Error(`${url} is not a picture`);
      });
      this.photo ??= { image, bundled: true };
    } catch (error) {
      if (isNeeded()) showMessage("picture", `${messageOf(error)}. Open a picture of your own.`);
    }
    this.#photoRequests.delete(0);
    if (this.#answeredRequest === 0) this.#onChange();
  }

  /** @param {File} file */
  async openPhoto(file) {
    const request = ++this.#lastRequest;
    this.#photoRequests.add(request);
    this.#onChange();
    const image = await createImageBitmap(file).catch(() => undefined);
    this.#photoRequests.delete(request);
    if (!this.#isWanted(request)) return image?.close();
    if (image) {
      this.photo = { image, bundled: false };
      this.#answer(request, undefined);
    } else {
      showMessage("picture", `${file.name} is not a picture that this browser can read. Try a JPEG or a PNG.`);
      this.#onChange();
    }
  }

  async startCamera() {
    const isAsking = this.#cameraRequest !== undefined;
    this.#cameraRequest = ++this.#lastRequest;
    showMessage("camera", "Waiting for the camera. Allow it if your browser asks.");
    if (isAsking) return;
    try {
      const video = await openCamera();
      if (!this.#isWanted(this.#cameraRequest)) return closeCamera(video);
      watchCamera(video, (image) => {
        this.photo = { image, bundled: false };
        this.#answer(this.#answeredRequest, undefined);
        showMessage(
          "camera",
          "The camera was disconnected, and this is its last frame. Connect it, and start it again.",
        );
      });
      this.#answer(this.#cameraRequest, video);
    } catch (error) {
      if (this.#isWanted(this.#cameraRequest)) showMessage("camera", `${messageOf(error)}.`);
    } finally {
      this.#cameraRequest = undefined;
    }
  }

  /** Keeps the last frame as the photo. */
  stopCamera() {
    const video = this.camera;
    if (!video) return;
    this.photo = { image: flatten(video, video.videoWidth, video.videoHeight, true), bundled: false };
    this.#answer(this.#answeredRequest, undefined);
  }

  /** @param {number} request */
  #isWanted(request) {
    return request >= this.#answeredRequest;
  }

  /**
   * @param {number} request
   * @param {HTMLVideoElement | undefined} camera
   */
  #answer(request, camera) {
    this.#answeredRequest = request;
    if (this.camera) closeCamera(this.camera);
    this.camera = camera;
    showMessage("camera");
    showMessage("picture");
    this.#onChange();
  }
}
