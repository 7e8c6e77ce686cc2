import { Device } from "./device.js";
import { check } from "./errors.js";
import { KeptOutput } from "./kept.js";
import { OUT, call, get, read, wasm, withArena } from "./native.js";
import { setPicture, sizeOf, upload } from "./sources.js";
import { Drawing } from "./targets.js";
import { describe, describeOne, makeTensor, positionOf, toTensor } from "./tensors.js";

/** @import { Elements, Picture, Shaped, Target, Tensor } from "./types.js" */
/** @typedef {Shaped | Picture | KeptOutput | {build: Build, output: string}} BuildInput */

/**
 * Asks after a frame, without waiting. It gives nothing until the frame has finished.
 * @template T
 * @typedef {() => {result: T} | undefined} Poll
 */

/** The C API's engine on one device. It is replaced when that is lost. */
export class Build {
  #handle = 0;
  #network;
  #options;
  #ports;
  /** @type {import("./options.js").Input[]} */
  inputs = [];
  /** @type {ReturnType<Build["latestOutputs"]>} */
  outputs = [];
  /** @type {{drawing: Drawing, end: () => void} | undefined} A frame that draws, and rests at a stop. */
  #undrawn;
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
   * It has no engine until make() or ready() has made that.
   * @param {import("./models.js").Read} network
   * @param {number} options
   * @param {WebGL2RenderingContext | undefined} gl
   * @param {readonly import("./options.js").Input[]} ports All the network's inputs.
   */
  constructor(network, options, gl, ports) {
    this.#network = network;
    this.#options = options;
    this.#ports = ports;
    this.device = Device.acquire(gl);
  }

  get isMade() {
    return this.#handle !== 0;
  }

  make() {
    const args = [this.#network.handle, this.device.context, this.#options];
    this.device.enter(() => ([this.#handle] = call("texelnet_engine_create", ...args, OUT)));
    this.outputs = this.latestOutputs();
    this.inputs = this.latestInputs().map(({ name }) => this.#portCalled(name));
  }

  precisionChoice() {
    return wasm.UTF8ToString(call("texelnet_engine_precision_choice", this.#handle, OUT)[0]);
  }

  latestInputs() {
    return describe(this.#handle, "texelnet_engine_input_count", "texelnet_engine_input");
  }

  latestOutputs() {
    return describe(this.#handle, "texelnet_engine_output_count", "texelnet_engine_output");
  }

  report() {
    return wasm.UTF8ToString(call("texelnet_engine_report", this.#handle, OUT)[0]);
  }

  /** Whether the weights are at hand, the shaders are compiled, and no frame rests at a stop. It does not wait. */
  ready() {
    if (!this.#network.weights.every((each) => each.ready(!this.isMade))) return false;
    if (!this.isMade) this.make();
    return this.device.enter(() => this.#advance());
  }

  /**
   * @param {BuildInput[]} inputs
   * @param {number[]} wanted The positions of the outputs to read back.
   * @returns {Poll<Tensor[]> | undefined} Nothing if it must be asked again once it is ready.
   */
  run(inputs, wanted) {
    const isTaken = withArena((arena) => {
      const targets = this.outputs.map((_, position) => {
        const target = arena.own(call("texelnet_target_create", OUT)[0], "texelnet_target_destroy");
        if (!wanted.includes(position)) call("texelnet_target_discard", target);
        return target;
      });
      return this.#submit(inputs, targets);
    });
    if (!isTaken) return undefined;
    if (wanted.length === 0) return this.#whenDrawn(new Drawing(this.device), () => []);
    const count = this.outputs.length;
    return () =>
      withArena((arena) => {
        const handles = arena.allocate(4 * count);
        this.#undrawn?.drawing.prepare();
        try {
          if (!call("texelnet_engine_poll", this.#handle, handles, count, OUT)[0]) return undefined;
        } finally {
          if (this.#undrawn) this.#advance();
        }
        const tensors = new Int32Array(read(handles, 4 * count));
        for (const tensor of tensors) arena.own(tensor, "texelnet_tensor_destroy");
        const result = wanted.map((i) => ({ ...this.outputs[i], ...toTensor(tensors[i]) }));
        return { result };
      });
  }

  /**
   * @param {BuildInput[]} inputs
   * @param {(Target | undefined)[]} targets One for each output.
   * @returns {Poll<Promise<void>> | undefined} As for run().
   */
  draw(inputs, targets) {
    const drawing = new Drawing(this.device);
    const isTaken = withArena((arena) => {
      const handles = targets.map((target) => {
        const handle = arena.own(call("texelnet_target_create", OUT)[0], "texelnet_target_destroy");
        if (target) drawing.add(handle, target);
        else call("texelnet_target_discard", handle);
        return handle;
      });
      drawing.prepare();
      return this.#submit(inputs, handles);
    });
    return isTaken ? this.#whenDrawn(drawing, (shown) => shown) : undefined;
  }

  /**
   * @param {import("./inputs.js").Source} source
   * @returns {import("./inputs.js").Source}
   */
  copyOf(source) {
    if ("data" in source) return { data: source.data.slice(), shape: source.shape?.slice() };
    if (!("image" in source)) return source;
    const { image, ...settings } = source;
    const [width, height] = sizeOf(source);
    const texture = this.device.gl.createTexture();
    this.#copies.add(texture);
    this.device.enter(() => upload(this.device, { image }, texture));
    return { ...settings, texture, width, height };
  }

  /**
   * @param {string} inspector A C function that runs frames of its own, and gives a text.
   * @param {BuildInput[]} inputs
   */
  inspect(inspector, inputs) {
    return withArena((arena) => {
      const tensors = Int32Array.from(inputs, (input, i) => {
        check("data" in input, `input "${this.inputs[i].name}" must be a typed array here`);
        return arena.own(makeTensor(input, this.inputs[i]), "texelnet_tensor_destroy");
      });
      return wasm.UTF8ToString(call(inspector, this.#handle, tensors, tensors.length, OUT)[0]);
    });
  }

  resetState() {
    call("texelnet_engine_reset_state", this.#handle);
  }

  /** @param {string} input */
  readState(input) {
    return this.#read("texelnet_engine_read_state", input);
  }

  /** @param {string} output */
  readOutput(output) {
    return this.#read("texelnet_engine_read_output", output);
  }

  /** @param {number} position */
  keepOutput(position) {
    const [source] = call("texelnet_source_create", OUT);
    const kept = new KeptOutput(describeOne(this.#handle, "texelnet_engine_output", position), this.device, source);
    try {
      call("texelnet_source_kept_output", source, this.#handle, kept.name);
    } catch (error) {
      kept.dispose();
      throw error;
    }
    return kept;
  }

  /**
   * @param {string} reader
   * @param {string} name
   */
  #read(reader, name) {
    return withArena((arena) => {
      const tensor = arena.own(call(reader, this.#handle, name, OUT)[0], "texelnet_tensor_destroy");
      return { name, ...toTensor(tensor) };
    });
  }

  /**
   * @param {string} input
   * @param {Elements | Shaped} value
   */
  writeState(input, value) {
    withArena((arena) => {
      const tensor = arena.own(makeTensor(value, this.#portCalled(input)), "texelnet_tensor_destroy");
      call("texelnet_engine_write_state", this.#handle, input, tensor);
    });
  }

  /** @param {number} length */
  truncateState(length) {
    call("texelnet_engine_truncate_state", this.#handle, length);
  }

  dispose() {
    if (this.#undrawn) this.device.bridge.awaited.delete(this.#undrawn.drawing.objects);
    this.device.release(() => {
      get("texelnet_engine_destroy", this.#handle);
      if (this.device.lost) return;
      for (const texture of [...this.#textures, ...this.#copies]) if (texture) this.device.gl.deleteTexture(texture);
      this.#fences.forEach((fence) => this.device.gl.deleteSync(fence));
    });
  }

  /** @param {string} name */
  #portCalled(name) {
    return this.#ports[positionOf("input", this.#ports, name)];
  }

  /** Takes a frame past its stop if it can, and says whether the engine is ready. */
  #advance() {
    this.#undrawn?.drawing.prepare();
    const isReady = call("texelnet_engine_ready", this.#handle, OUT)[0] !== 0;
    if (isReady) this.#undrawn?.end();
    return isReady;
  }

  /**
   * Follows the frame just submitted, which gives no tensors. Its canvases are taken as soon as it is drawn.
   * @template T
   * @param {Drawing} drawing
   * @param {(shown: Promise<void>) => T} resultOf
   * @returns {Poll<T>}
   */
  #whenDrawn(drawing, resultOf) {
    /** @type {{finished: () => boolean, show: () => Promise<void>} | undefined} */
    let drawn;
    const end = () => {
      this.device.bridge.awaited.delete(drawing.objects);
      this.#undrawn = undefined;
      drawn = { finished: this.#fence(), show: drawing.capture() };
    };
    this.device.bridge.awaited.add(drawing.objects);
    this.#undrawn = { drawing, end };
    this.#advance();
    return () => {
      if (!drawn) this.#advance();
      if (!drawn?.finished()) return undefined;
      return { result: resultOf(drawn.show()) };
    };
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
    return withArena((arena) => {
      const sources = Int32Array.from(inputs, (input, i) => {
        if (input instanceof KeptOutput) return KeptOutput.sourceOf(input);
        const source = arena.own(call("texelnet_source_create", OUT)[0], "texelnet_source_destroy");
        if ("data" in input) {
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
      return call("texelnet_engine_submit", this.#handle, ...args, OUT)[0] !== 0;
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
      check(
        !this.device.isHidden || picture.texture === this.#textures[position],
        "to read a texture, give load() its context",
      );
      return picture.texture;
    }
    const texture = (this.#textures[position] ??= this.device.gl.createTexture());
    upload(this.device, picture, texture);
    return texture;
  }
}
