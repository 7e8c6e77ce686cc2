import { Device } from "./device.js";
import { check } from "./errors.js";
import { OUT, call, get, read, wasm, withArena } from "./native.js";
import { setPicture, sizeOf, upload } from "./sources.js";
import { Drawing } from "./targets.js";
import { describe, makeTensor, readTensor, shapeOf } from "./tensors.js";

/** @import { Elements, Picture, Target, Tensor } from "./types.js" */
/** @typedef {Elements | Picture | {build: Build, output: string}} BuildInput */

/**
 * Asks after a frame, without waiting. It gives nothing until the frame has finished.
 * @template T
 * @typedef {() => {result: T} | undefined} Poll
 */

/** The C API's engine on one device. It is replaced when that is lost. */
export class Build {
  #handle = 0;
  #ready = false;
  /**
   * What images are uploaded to, for each input.
   * @type {WebGLTexture[]}
   */
  #textures = [];
  /**
   * The pictures of frames that wait.
   * @type {Set<WebGLTexture>}
   */
  #copies = new Set();
  /** @type {Set<WebGLSync>} */
  #fences = new Set();

  /**
   * @param {number} network
   * @param {number} options
   * @param {WebGL2RenderingContext | undefined} gl
   */
  constructor(network, options, gl) {
    this.device = Device.acquire(gl);
    try {
      this.device.enter(
        () => ([this.#handle] = call("texelnet_engine_create", network, this.device.context, options, OUT)),
      );
      this.inputs = describe(this.#handle, "texelnet_engine_input_count", "texelnet_engine_input");
      this.outputs = describe(this.#handle, "texelnet_engine_output_count", "texelnet_engine_output");
      this.report = wasm.UTF8ToString(call("texelnet_engine_report", this.#handle, OUT)[0]);
      this.precisionChoice = wasm.UTF8ToString(call("texelnet_engine_precision_choice", this.#handle, OUT)[0]);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Whether the shaders are compiled. It does not wait. */
  ready() {
    return (this.#ready ||= this.device.enter(() => call("texelnet_engine_ready", this.#handle, OUT)[0] !== 0));
  }

  /**
   * @param {BuildInput[]} inputs
   * @param {number[]} wanted The positions of the outputs to read back.
   * @returns {Poll<Tensor[]>}
   */
  run(inputs, wanted) {
    withArena((arena) => {
      const targets = this.outputs.map((_, position) => {
        const target = arena.own(call("texelnet_target_create", OUT)[0], "texelnet_target_destroy");
        if (!wanted.includes(position)) call("texelnet_target_discard", target);
        return target;
      });
      this.#submit(inputs, targets);
    });
    if (wanted.length === 0) {
      const finished = this.#fence();
      return () => (finished() ? { result: [] } : undefined);
    }
    const count = this.outputs.length;
    return () =>
      withArena((arena) => {
        const handles = arena.allocate(4 * count);
        if (!call("texelnet_engine_poll", this.#handle, handles, count, OUT)[0]) return undefined;
        const tensors = new Int32Array(read(handles, 4 * count));
        for (const tensor of tensors) arena.own(tensor, "texelnet_tensor_destroy");
        // A detector's outputs may be shorter than `outputs` says.
        const result = wanted.map((i) => ({
          ...this.outputs[i],
          shape: shapeOf(tensors[i]),
          data: readTensor(tensors[i]),
        }));
        return { result };
      });
  }

  /**
   * @param {BuildInput[]} inputs
   * @param {(Target | undefined)[]} targets One for each output.
   * @returns {Poll<Promise<void>>}
   */
  draw(inputs, targets) {
    const drawing = new Drawing(this.device);
    withArena((arena) => {
      const handles = targets.map((target) => {
        const handle = arena.own(call("texelnet_target_create", OUT)[0], "texelnet_target_destroy");
        if (target) drawing.add(handle, target);
        else call("texelnet_target_discard", handle);
        return handle;
      });
      drawing.prepare();
      this.#submit(inputs, handles);
    });
    const finished = this.#fence();
    const show = drawing.capture();
    return () => (finished() ? { result: show() } : undefined);
  }

  /**
   * @param {import("./inputs.js").Source} source
   * @returns {import("./inputs.js").Source}
   */
  copyOf(source) {
    if (ArrayBuffer.isView(source)) return source.slice();
    if (!("image" in source)) return source;
    const { image, ...settings } = source;
    const [width, height] = sizeOf(source);
    const texture = this.device.gl.createTexture();
    this.#copies.add(texture);
    this.device.enter(() => upload(this.device, { image }, texture));
    return { ...settings, texture, width, height };
  }

  resetState() {
    call("texelnet_engine_reset_state", this.#handle);
  }

  dispose() {
    this.device.release(() => {
      get("texelnet_engine_destroy", this.#handle);
      if (this.device.lost) return;
      for (const texture of [...this.#textures, ...this.#copies]) if (texture) this.device.gl.deleteTexture(texture);
      this.#fences.forEach((fence) => this.device.gl.deleteSync(fence));
    });
  }

  /** Gives a function that says whether the GPU has done all that it was given so far. */
  #fence() {
    const { gl } = this.device;
    const fence = /** @type {WebGLSync} */ (gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0));
    this.#fences.add(fence);
    gl.flush();
    return () => {
      if (gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.SIGNALED) return false;
      this.#fences.delete(fence);
      gl.deleteSync(fence);
      return true;
    };
  }

  /**
   * @param {BuildInput[]} inputs
   * @param {number[]} targets
   */
  #submit(inputs, targets) {
    withArena((arena) => {
      const sources = Int32Array.from(inputs, (input, i) => {
        const source = arena.own(call("texelnet_source_create", OUT)[0], "texelnet_source_destroy");
        if (ArrayBuffer.isView(input)) {
          call(
            "texelnet_source_tensor",
            source,
            arena.own(makeTensor(input, this.inputs[i]), "texelnet_tensor_destroy"),
          );
        } else if ("build" in input) {
          call("texelnet_source_output", source, input.build.#handle, input.output);
        } else {
          setPicture(source, input, this.device.bridge.nameOf(this.#textureOf(input, i)));
        }
        return source;
      });
      const args = [sources, sources.length, Int32Array.from(targets), targets.length];
      check(call("texelnet_engine_submit", this.#handle, ...args, OUT)[0], "the engine has too many frames in flight");
    });
  }

  /**
   * @param {Picture} picture
   * @param {number} position
   */
  #textureOf(picture, position) {
    if (!("image" in picture) && this.#copies.delete(picture.texture)) {
      // It takes the place of the input's last picture, and so is deleted in its turn.
      this.device.gl.deleteTexture(this.#textures[position] ?? null);
      return (this.#textures[position] = picture.texture);
    }
    if (!("image" in picture)) {
      check(!this.device.isHidden, "to read a texture, give load() its context");
      return picture.texture;
    }
    const texture = (this.#textures[position] ??= this.device.gl.createTexture());
    upload(this.device, picture, texture);
    return texture;
  }
}
