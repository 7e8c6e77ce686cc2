import { Build } from "./build.js";
import { contextLost } from "./device.js";
import { TexelnetError, check } from "./errors.js";
import { toSources } from "./inputs.js";
import { OUT, call, get, read, withArena } from "./native.js";
import { Network } from "./network.js";
import { setPicture, toPicture } from "./sources.js";
import { toTarget } from "./targets.js";
import { positionOf, withAliases } from "./tensors.js";
import { unlessMissed } from "./weights.js";

/** @import * as api from "./types.js" */
/** @import { BuildInput, Poll } from "./build.js" */
/** @import { Source } from "./inputs.js" */
/** @typedef {{resolve: (result: any) => void, reject: (error: unknown) => void}} Settlers */

/**
 * A frame that has not started. It stands in the queue of its own engine, and of each one whose output it reads, so
 * that it sees their earlier frames and none of their later ones.
 * @typedef {object} Waiting
 * @property {Engine[]} engines Its own is the first.
 * @property {(build: Build) => Poll<unknown> | undefined} start It gives nothing if the frame must wait for a build.
 * @property {boolean} needsSlot Whether it waits while too many frames are in flight.
 */

export const FRAMES_IN_FLIGHT = 3;

/**
 * Returns to the event loop, which WebGL's fences need. The message keeps timers from nesting, and slowing to 4 ms.
 * @param {number} milliseconds
 */
function pause(milliseconds) {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve(undefined);
    };
    setTimeout(() => port2.postMessage(0), milliseconds);
  });
}

/**
 * @template T
 * @param {T | readonly T[]} value
 * @returns {readonly T[]}
 */
const toList = (value) => (Array.isArray(value) ? value : [/** @type {T} */ (value)]);

/**
 * Keeps frames in order, and builds again after a lost context.
 * @implements {api.Engine}
 */
export class Engine {
  #network;
  #options;
  #gl;
  #build;
  #ports;
  #aliases;
  /** The ports as they were at first, for their names. */
  #inputs;
  #outputs;
  #hasState;
  #precisionChoice;
  #disposed = false;
  #pumping = false;
  /** @type {Build | undefined} The build that holds a state, until the caller resets that or hears of its loss. */
  #holderOfState;
  /** @type {(Settlers & Waiting)[]} */
  #waiting = [];
  /** @type {(Settlers & {poll: Poll<unknown>})[]} */
  #running = [];

  /**
   * Takes over the options, unless it fails.
   * @param {Network} network
   * @param {number} options
   * @param {WebGL2RenderingContext | undefined} gl
   * @param {readonly import("./options.js").Input[]} ports
   */
  constructor(network, options, gl, ports) {
    this.#ports = ports;
    this.#network = Network.retain(network);
    this.#options = options;
    this.#gl = gl;
    let build;
    try {
      this.#build = build = new Build(this.#network, options, gl, ports);
      build.make();
    } catch (error) {
      build?.dispose();
      this.#network.release();
      throw error;
    }
    this.#precisionChoice = this.#build.precisionChoice();
    // Building again, after a lost context, happens inside a frame, which must not block for minutes.
    call("texelnet_options_set", options, "tune", "false");
    if (this.report().precision === "auto") {
      call("texelnet_options_set", options, "precision", "fp16");
      call("texelnet_options_precision_choice", options, this.#precisionChoice);
    }
    this.#aliases = Network.aliasesOf(network);
    this.#inputs = this.inputs;
    this.#outputs = this.outputs;
    this.#hasState = this.#inputs.length < network.inputs.length;
  }

  /** @returns {readonly api.TensorInfo[]} */
  get inputs() {
    return this.#disposed || !this.#build.isMade
      ? this.#inputs
      : withAliases(this.#build.latestInputs(), this.#aliases.inputs);
  }

  /** @returns {readonly api.TensorInfo[]} */
  get outputs() {
    return this.#disposed || !this.#build.isMade
      ? this.#outputs
      : withAliases(this.#build.latestOutputs(), this.#aliases.outputs);
  }

  /** @param {Engine} engine */
  static whenReady(engine) {
    return engine.#enqueue(() => () => ({ result: engine }));
  }

  /** @type {api.Engine["run"]} */
  async run(inputs, outputs = [...this.#outputs.keys()]) {
    check(Array.isArray(outputs), "the outputs to read must be a list of names or positions");
    const wanted = outputs.map((output) => positionOf("output", this.#outputs, output));
    return this.#enqueueFrame(inputs, (build, sources) => build.run(sources, wanted));
  }

  /** @type {api.Engine["draw"]} */
  async draw(inputs, targets) {
    /** @type {(api.Target | undefined)[]} */
    const byOutput = this.#outputs.map(() => undefined);
    for (const target of toList(targets).map(toTarget)) {
      const position = positionOf("output", this.#outputs, target.output ?? 0);
      check(!byOutput[position], `output "${this.#outputs[position].name}" has two targets`);
      byOutput[position] = target;
    }
    // In the page's context, its next GL calls expect the result.
    return this.#enqueueFrame(inputs, (build, sources) => build.draw(sources, byOutput), this.#gl === undefined);
  }

  /** @type {api.Engine["readOutput"]} */
  async readOutput(output) {
    const { name } = this.#outputs[positionOf("output", this.#outputs, output)];
    return this.#inTurn((build) => build.readOutput(name));
  }

  /** @type {api.Engine["keepOutput"]} */
  async keepOutput(output) {
    const position = positionOf("output", this.#outputs, output);
    return this.#inTurn((build) => build.keepOutput(position));
  }

  /** @type {api.Engine["resetState"]} */
  resetState() {
    this.#holderOfState = undefined;
    return this.#inTurn((build) => build.resetState());
  }

  /** @type {api.Engine["readState"]} */
  async readState(input) {
    this.#followState();
    return this.#inTurn((build) => build.readState(input));
  }

  /** @type {api.Engine["writeState"]} */
  async writeState(input, value) {
    const copy = ArrayBuffer.isView(value) ? value.slice() : { ...value, data: value?.data?.slice() };
    return this.#inTurn((build) => build.writeState(input, copy));
  }

  /** @type {api.Engine["truncateState"]} */
  async truncateState(length) {
    check(Number.isInteger(length) && length < 2 ** 31, "a state's length must be a whole number");
    return this.#inTurn((build) => build.truncateState(length));
  }

  /** @type {api.Engine["transform"]} */
  transform(picture, input = 0) {
    const { name, shape } = this.inputs[positionOf("input", this.inputs, input)];
    const isPicture = shape.length === 2 || shape.length === 3 || (shape.length === 4 && shape[0] === 1);
    check(isPicture, `input "${name}" is not one picture`);
    // As in the engine, the channels are the shorter of the outer two of the last three axes.
    const sizes = shape.slice(-3);
    const settings = toPicture(picture);
    const [height, width] = settings.size?.slice().reverse() ?? (sizes[0] <= sizes[2] ? sizes.slice(1) : sizes);
    check(
      height > 0 && width > 0 && (settings.size || !sizes.includes(-1)),
      `input "${name}" has open sizes: run a frame first, or give the picture a size`,
    );
    return withArena((arena) => {
      const source = arena.own(call("texelnet_source_create", OUT)[0], "texelnet_source_destroy");
      const anyTexture = 1;
      setPicture(source, settings, anyTexture);
      const floats = arena.allocate(24);
      call("texelnet_source_transform", source, width, height, floats);
      const t = new Float32Array(read(floats, 24));
      return new DOMMatrix([t[0], t[3], t[1], t[4], t[2], t[5]]);
    });
  }

  /** @type {api.Engine["verify"]} */
  async verify(inputs) {
    return (await this.#inspect("texelnet_engine_verify", inputs)) || undefined;
  }

  /** @type {api.Engine["profile"]} */
  async profile(inputs) {
    return JSON.parse(await this.#inspect("texelnet_engine_profile", inputs));
  }

  report() {
    check(!this.#disposed, "the engine was disposed of");
    if (!this.#build.isMade) throw contextLost();
    return JSON.parse(this.#build.report());
  }

  precisionChoice() {
    return JSON.parse(this.#precisionChoice);
  }

  dispose() {
    if (this.#disposed) return;
    this.#disposed = true;
    this.#rejectAll(new TexelnetError("invalid_argument", "the engine was disposed of"));
    this.#build.dispose();
    get("texelnet_options_destroy", this.#options);
    this.#network.release();
  }

  /**
   * Does something after the frames that were asked for earlier, and before later ones.
   * @template T
   * @param {(build: Build) => T} action
   * @returns {Promise<T>}
   */
  #inTurn(action) {
    return this.#enqueue((build) => {
      const result = action(build);
      return () => ({ result });
    }, false);
  }

  /**
   * @template T
   * @param {api.Inputs} inputs
   * @param {(build: Build, sources: BuildInput[]) => Poll<T | Promise<T>> | undefined} start
   * @param {boolean} needsSlot
   * @returns {Promise<T>}
   */
  #enqueueFrame(inputs, start, needsSlot = true) {
    const given = toSources(inputs, this.#inputs);
    const producers = given.flatMap((source) => ("engine" in source ? [this.#producerOf(source)] : []));
    check(!this.#disposed, "the engine was disposed of");
    if (this.#build.device.lost) this.#rebuild();
    this.#followState();
    const startsNow =
      (!needsSlot || this.#running.length < FRAMES_IN_FLIGHT) &&
      [this, ...producers].every(
        (engine) => engine.#waiting.length === 0 && !engine.#build.device.lost && engine.#build.ready(),
      );
    // The caller may fill an array or a canvas again while its frame waits.
    const copies = () => given.map((source) => this.#build.copyOf(source));
    let sources = startsNow ? given : copies();
    const tryToStart = (/** @type {Build} */ build) => {
      const poll = unlessMissed(this.#network.weights, () => start(build, this.#toBuildInputs(sources)));
      if (!poll && sources === given) sources = copies();
      return poll;
    };
    return this.#enqueue(tryToStart, needsSlot, producers);
  }

  /**
   * @param {string} inspector
   * @param {api.Inputs} inputs
   * @returns {Promise<string>}
   */
  #inspect(inspector, inputs) {
    return this.#enqueueFrame(inputs, (build, sources) => {
      const result = build.inspect(inspector, sources);
      return () => ({ result });
    });
  }

  #followState() {
    if (this.#holderOfState && this.#holderOfState !== this.#build) {
      this.#holderOfState = undefined;
      throw new TexelnetError("context_lost", "the state was lost with the context. The next frame starts it again");
    }
    if (this.#hasState) this.#holderOfState = this.#build;
  }

  /**
   * @param {Settlers} frame
   * @param {unknown} error
   */
  #fail(frame, error) {
    if (error instanceof TexelnetError && error.code === "context_lost") this.#holderOfState = undefined;
    frame.reject(error);
  }

  /** @param {api.EngineOutput} source */
  #producerOf({ engine }) {
    check(engine instanceof Engine, "an input's engine must be one from load()");
    check(!engine.#disposed, "the engine whose output is read was disposed of");
    check(engine.#gl === this.#gl, "to read another engine's output, give load() the same context for both");
    return engine;
  }

  /**
   * @param {Source[]} sources
   * @returns {BuildInput[]}
   */
  #toBuildInputs(sources) {
    return sources.map((source) => {
      if (!("engine" in source)) return source;
      const producer = this.#producerOf(source);
      const { name } = producer.#outputs[positionOf("output", producer.#outputs, source.output ?? 0)];
      if (producer.#build.device.lost || !producer.#build.isMade)
        throw new TexelnetError("context_lost", `"${name}" was lost with the context`);
      return { build: producer.#build, output: name };
    });
  }

  /**
   * @template T
   * @param {(build: Build) => Poll<T | Promise<T>> | undefined} start
   * @param {boolean} needsSlot
   * @param {Engine[]} producers
   * @returns {Promise<T>}
   */
  #enqueue(start, needsSlot = true, producers = []) {
    return new Promise((resolve, reject) => {
      check(!this.#disposed, "the engine was disposed of");
      if (this.#build.device.lost) this.#rebuild();
      const engines = [...new Set([this, ...producers])];
      const frame = { engines, start, needsSlot, resolve, reject };
      for (const engine of engines) engine.#waiting.push(frame);
      this.#startFrames();
      for (const engine of engines) void engine.#pump();
    });
  }

  #rebuild() {
    this.#finishFrames();
    this.#startFrames();
    const lost = this.#build;
    this.#build = new Build(this.#network, this.#options, this.#gl, this.#ports);
    lost.dispose();
  }

  async #pump() {
    if (this.#pumping) return;
    this.#pumping = true;
    let since = performance.now();
    while (this.#waiting.length + this.#running.length > 0) {
      // A slow frame is asked after less often, which spares the CPU and delays it by at most 2%.
      await pause(Math.max(1, (performance.now() - since) / 50));
      const running = this.#running.length;
      this.#finishFrames();
      if (this.#running.length < running) since = performance.now();
      this.#startFrames();
    }
    this.#pumping = false;
  }

  #startFrames() {
    const build = this.#build;
    while (this.#waiting.length > 0 && this.#canStart(this.#waiting[0])) {
      const frame = this.#waiting[0];
      try {
        if (!build.device.lost && !build.ready()) return;
        const poll = build.device.enter(() => frame.start(build));
        if (!poll) return;
        this.#running.push({ ...frame, poll });
      } catch (error) {
        this.#fail(frame, error);
      }
      Engine.#leaveQueues(frame);
    }
  }

  /** @param {Waiting} frame */
  #canStart(frame) {
    const isNext = frame.engines[0] === this && frame.engines.every((engine) => engine.#waiting[0] === frame);
    return isNext && (!frame.needsSlot || this.#running.length < FRAMES_IN_FLIGHT);
  }

  /** @param {Waiting} frame */
  static #leaveQueues(frame) {
    for (const engine of frame.engines) engine.#waiting = engine.#waiting.filter((other) => other !== frame);
  }

  #finishFrames() {
    while (this.#running.length > 0) {
      const frame = this.#running[0];
      try {
        const finished = this.#build.device.enter(frame.poll);
        if (!finished) return;
        frame.resolve(finished.result);
      } catch (error) {
        this.#fail(frame, error);
      }
      this.#running.shift();
    }
  }

  /** @param {unknown} error */
  #rejectAll(error) {
    for (const frame of [...this.#running.splice(0), ...this.#waiting]) frame.reject(error);
    this.#waiting.forEach(Engine.#leaveQueues);
  }
}
