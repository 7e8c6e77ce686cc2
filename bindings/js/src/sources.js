import { TexelnetError, check, choose, classOf, knownSettings, messageOf, numbers } from "./errors.js";
import { call } from "./native.js";

/** @import { Device } from "./device.js" */
/** @import { Picture } from "./types.js" */

const KEYS = [
  "input",
  "image",
  "texture",
  "width",
  "height",
  "flip",
  "region",
  "rotate",
  "mirror",
  "size",
  "fit",
  "antialias",
  "background",
  "bgr",
  "mean",
  "deviation",
];

const IMAGE_CLASS = /^(HTML(Video|Image|Canvas)Element|OffscreenCanvas|ImageBitmap|ImageData|VideoFrame)$/;

/** @param {any} input */
export const hasPicture = (input) =>
  IMAGE_CLASS.test(classOf(input?.image)) || classOf(input?.texture) === "WebGLTexture";

/**
 * @param {any} input
 * @returns {Picture}
 */
export function toPicture(input) {
  if (IMAGE_CLASS.test(classOf(input))) return { image: input };
  check(
    hasPicture(input),
    "an input must be a typed array, a video, a canvas, an image, or an object with an image, a texture or an engine",
  );
  return knownSettings("a picture's setting", input, KEYS);
}

/**
 * The size in the picture's own pixels, which an element's width and height need not be.
 * @param {Picture} picture
 */
export function sizeOf(picture) {
  if (!("image" in picture)) return numbers("a texture's width and height", [picture.width, picture.height], 2);
  const image = /** @type {any} */ (picture.image);
  const width = image.videoWidth ?? image.naturalWidth ?? image.displayWidth ?? image.width;
  const height = image.videoHeight ?? image.naturalHeight ?? image.displayHeight ?? image.height;
  const loading = image.readyState < 2 || image.complete === false;
  check(width > 0 && height > 0 && !loading, `the ${classOf(image)} has no picture: it is empty, or is still loading`);
  return [width, height];
}

/**
 * @param {Device} device
 * @param {Picture & {image: TexImageSource}} picture
 * @param {WebGLTexture} texture
 */
export function upload(device, picture, texture) {
  const size = sizeOf(picture);
  const limit = device.gl.getParameter(device.gl.MAX_TEXTURE_SIZE);
  if (Math.max(...size) > limit) {
    throw new TexelnetError(
      "unsupported",
      `the picture is ${size.join("x")}, and this device's limit is ${limit} a side`,
    );
  }
  try {
    device.upload(picture.image, texture);
  } catch (cause) {
    throw new TexelnetError("invalid_argument", `the picture cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/**
 * @param {string} what
 * @param {number | readonly number[]} value
 */
const perChannel = (what, value) =>
  Float32Array.from(numbers(what, typeof value === "number" ? [value, value, value] : value, 3));

/**
 * Points a source at a texture that holds the picture, with the picture's settings.
 * @param {number} source
 * @param {Picture} picture
 * @param {number} textureName
 */
export function setPicture(source, picture, textureName) {
  const { flip, region, rotate = 0, mirror, fit = "stretch", antialias, background = 0 } = picture;
  const { size, bgr, mean, deviation } = picture;
  check(Number.isFinite(rotate), "rotate must be a number of degrees");
  call("texelnet_source_texture", source, textureName, ...sizeOf(picture));
  call("texelnet_source_flip", source, !!flip);
  if (region) call("texelnet_source_region", source, ...numbers("region", region, 4));
  call("texelnet_source_rotate", source, rotate);
  call("texelnet_source_mirror", source, !!mirror);
  call("texelnet_source_fit", source, choose("fit", fit, ["stretch", "crop", "letterbox"]));
  if (size) call("texelnet_source_size", source, ...numbers("size", size, 2));
  call("texelnet_source_antialias", source, !!antialias);
  call("texelnet_source_background", source, ...perChannel("background", background));
  call("texelnet_source_bgr", source, !!bgr);
  if (mean === undefined && deviation === undefined) return;
  call("texelnet_source_normalize", source, perChannel("mean", mean ?? 0), perChannel("deviation", deviation ?? 1));
}
