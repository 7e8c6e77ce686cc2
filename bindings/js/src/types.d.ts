/** An ONNX or .tflite model: its URL, or its bytes. */
export type Model = string | URL | Blob | ArrayBuffer | ArrayBufferView;

/** How a model is read. */
export interface LoadOptions {
  /** Which of a .tflite model's signatures to run. The default is the only one, or else "serving_default". */
  signature?: string;
  /** Turns inputs of an ONNX model into constants, by name. A number is one element. */
  constants?: Record<string, number | Elements | Shaped>;
  /** The files in which an ONNX model keeps weights, by the names that it gives them. The default is beside its URL. */
  externalData?: Record<string, Model>;
  /** Is told of each piece that has been read, and then once that the engine is being built. */
  progress?: (progress: Progress) => void;
  /** Ends the loading, which then fails with the signal's reason. */
  signal?: AbortSignal;
}

/** `loaded` and `total` are bytes of one file. A server need not say the total. */
export type Progress = { stage: "read"; file?: string; loaded: number; total?: number } | { stage: "build" };

/** How an engine is built. The defaults suit most uses. */
export interface Options extends LoadOptions {
  /** The page's own context, whose state is left as it was found. Without it, engines share a hidden one. */
  context?: WebGL2RenderingContext;
  /** The sizes that inputs start with, where they are open. Pictures are fitted to them. Other frames may have others. */
  shapes?: Shapes;
  /** The largest shapes of inputs. No frame within them waits for a build. */
  reserve?: Shapes;
  /** Whether one plan serves many sizes, which is the default. If not, each gets its own, which is a little faster. */
  resizable?: boolean;
  /** How many plans stay built, for sizes that one plan does not serve. */
  sizesKept?: number;
  /** Outputs that feed inputs of the next frame, on the GPU. Those inputs are then none of the engine's. */
  state?: readonly State[];
  /**
   * How tensors and weights are stored on the GPU. The default is "fp32". "fp16" is faster, but does not suit every
   * model. "auto" needs `samples`.
   */
  precision?: "fp16" | "fp32" | "auto";
  /** The inputs of some typical frames, from which "auto" finds what needs 32 bits. That blocks the thread. */
  samples?: readonly (Elements | Shaped | readonly (Elements | Shaped)[])[];
  /** Keeps in 32 bits what an engine's precisionChoice() once gave, at any size and on any device. */
  precisionChoice?: PrecisionChoice;
  /** How convolutions multiply. The default is "fp32". Phones are faster in "fp16", but it is less exact. */
  arithmetic?: "fp16" | "fp32";
  /** "es30-min" keeps to the limits of the weakest WebGL2 device. The default is "device". */
  limits?: "device" | "es30-min";
  /** Whether variants are timed on the device while the engine is built. That blocks the thread. */
  tune?: boolean;
  /** Picks variants. A hint never changes what a network means. */
  hints?: Record<string, string>;
  /** The name of a hand-coded network that was linked into the module. The model's bytes are then its weights. */
  network?: string;
}

/** A shape for each of some inputs, by name; or for the inputs in order. */
export type Shapes = Record<string, readonly number[]> | readonly (readonly number[])[];

/** Elements and their shape. That can be left out if their number tells it, as for a text's ids in a batch of one. */
export interface Shaped {
  data: Elements;
  shape?: readonly number[];
}

/** An output that becomes an input of the next frame. */
export interface State {
  output: string;
  input: string;
  /** What the first frame gets, and the first after resetState() or the error for a lost context. The default is zeros. */
  initial?: Elements | Shaped;
}

/** The tensors and weights that are kept in 32 bits, by name. It can be stored as JSON. */
export interface PrecisionChoice {
  version: number;
  tensors: readonly string[];
  weights: readonly string[];
}

export type DataType =
  | "float32"
  | "float64"
  | "float16"
  | "bfloat16"
  | "boolean"
  | "int8"
  | "int16"
  | "int32"
  | "int64"
  | "uint8"
  | "uint16"
  | "uint32"
  | "uint64";

/** Elements in row-major order. An input takes any of these, if the values fit its type. */
export type Elements =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array;

/** Describes an input or an output. */
export interface TensorInfo {
  readonly name: string;
  /** The second name that a .tflite signature gives it. It answers to both. */
  readonly alias?: string;
  readonly type: DataType;
  readonly shape: readonly number[];
}

/** An output, in this frame's shape. 16-bit floats come in a Float32Array, and booleans in a Uint8Array. */
export interface Tensor extends TensorInfo {
  readonly data: Elements;
}

/** Level 0 of a TEXTURE_2D in the page's context. Its first row is the top of the picture. */
export interface Texture {
  texture: WebGLTexture;
  width: number;
  height: number;
}

/** A picture, and how the GPU fits it to an input. The steps happen in this order. */
export type Picture = ({ image: TexImageSource } | Texture) & {
  /** Says that the last row is the top, as in a texture that WebGL has drawn to. */
  flip?: boolean;
  /** Takes only this rectangle, in pixels from the top left. */
  region?: readonly [x: number, y: number, width: number, height: number];
  /** Turns it clockwise about its centre, by any number of degrees. Its size is that of the nearest quarter turn. */
  rotate?: number;
  /** Swaps left and right. */
  mirror?: boolean;
  /** The size of the input, where that is open. The default is that of the option `shapes`, or else its own. */
  size?: readonly [width: number, height: number];
  /** How it fills an input of another shape. The default is "stretch". */
  fit?: "stretch" | "crop" | "letterbox";
  /** Averages all the pixels that shrink into one, which takes longer. */
  antialias?: boolean;
  /** The red, green and blue, from 0 to 1, of what lies outside it. The default is black. */
  background?: readonly [number, number, number];
  /** Gives the network blue first. */
  bgr?: boolean;
  /** The network gets (colour - mean) / deviation, where colours run from 0 to 1. */
  mean?: number | readonly [number, number, number];
  deviation?: number | readonly [number, number, number];
};

/** An output of the last frame that was asked of another engine in the same context. It never leaves the GPU. */
export interface EngineOutput {
  engine: Engine;
  /** Which output, by name or position. The default is the first. */
  output?: string | number;
}

/** An output that stays on the GPU as it is, whatever frames follow. Engines of its context take it as an input. */
export interface KeptOutput extends TensorInfo {
  /** The thread waits for the GPU to give it. */
  read(): Tensor;
  /** Frees its memory now, and not when it is collected. */
  dispose(): void;
}

/** One input: its elements, a video, canvas or image, a picture with settings, or another engine's output. */
export type Input =
  | Elements
  | TexImageSource
  | KeptOutput
  | ((Picture | EngineOutput | Shaped) & {
      /** Which input, by name or position. The default is its position in the list. */
      input?: string | number;
    });

/** The only input, a list of them, or each by its name. */
export type Inputs = Input | readonly Input[] | Readonly<Record<string, Input>>;

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

/** A rectangle of a framebuffer in the page's context, as gl.viewport() takes it. The picture is upright on screen. */
export interface Framebuffer {
  framebuffer: WebGLFramebuffer | null;
  viewport: readonly [x: number, y: number, width: number, height: number];
}

/** Where an output is drawn. It is stretched to fill the target. */
export type Target = ({ canvas: Canvas } | Texture | Framebuffer) & {
  /** Which output, by name or position. The default is the first. */
  output?: string | number;
  /** Draws only this channel, as a mask. */
  channel?: number;
  /** Draws value * scale + bias, where 0 is black and 1 is white. */
  scale?: number;
  bias?: number;
  /** Draws the picture the other way up. */
  flip?: boolean;
  /** Lays it over what is there, in the page's context. A fourth channel is its alpha. A mask is the alpha of white. */
  blend?: boolean;
};

declare const opaque: unique symbol;

/** A tensor that a network will compute. Only that network takes it. */
export interface Value {
  readonly [opaque]: never;
}

/** A layer's input. A number is a float32 scalar, elements are a constant of one axis, and null leaves an input out. */
export type Operand = Value | number | Elements | null;

/** A layer's attributes, as ONNX names them. */
export type Attributes = Record<string, number | string | readonly number[]>;

/**
 * A description of a computation. Its engines in one context share their weights. It cannot change while it has any.
 * It holds a copy of the weights, so dispose of it once you have made your engines.
 */
export interface Network {
  /** An open size is -1. */
  readonly inputs: readonly TensorInfo[];

  /** Adds an input. A size of -1 is open. The default type is "float32". */
  input(name: string, shape: readonly number[], type?: DataType): Value;

  /** Adds a copy of the elements. The default shape has one axis. */
  constant(elements: Elements, shape?: readonly number[]): Value;

  /** Adds a layer of one output, which means what the ONNX operator of that name means. */
  layer(operator: string, inputs: readonly Operand[], attributes?: Attributes): Value;

  /** Adds a layer of `count` outputs, such as Split or TopK. */
  layerOutputs(operator: string, inputs: readonly Operand[], attributes: Attributes, count: number): Value[];

  /** Adds the layers of another network, which may be disposed of afterwards, and gives its outputs. */
  apply(network: Network, inputs: readonly Operand[]): Value[];

  /** Makes a value the next output. */
  output(name: string, value: Value): void;

  /**
   * This language model with its cache kept on the GPU, and only the last position's logits. With `topTokens`, the
   * outputs "top_tokens" and "top_logits" have that many of the likeliest instead.
   */
  decoder(topTokens?: number): Network;

  /** Frees the network's memory, once its engines are disposed of too. They go on working. */
  dispose(): void;
}

/** A network made ready to run, at any sizes that it leaves open. Its frames run in the order of the calls. */
export interface Engine {
  /** At the sizes of the latest frame. Before the first, an open size is -1. */
  readonly inputs: readonly TensorInfo[];
  /** Likewise. A length that depends on the values, as in a detector, is the most that it can be, or -1. */
  readonly outputs: readonly TensorInfo[];

  /** Runs a frame, and gives the outputs that are listed by name or position, or else all. No other is read back. */
  run(inputs: Inputs, outputs?: readonly (string | number)[]): Promise<Tensor[]>;

  /** Runs a frame and draws its outputs, which never leave the GPU. It settles when the GPU has finished. */
  draw(inputs: Inputs, targets: Canvas | Target | readonly (Canvas | Target)[]): Promise<void>;

  /** An output of the latest frame, which `run()` may have left on the GPU. The thread waits for the GPU to give it. */
  readOutput(output: string | number): Promise<Tensor>;

  /** Holds on to an output of the last frame that was asked for, which `run()` may have left on the GPU. */
  keepOutput(output: string | number): Promise<KeptOutput>;

  /** Gives the next frame the initial state. Frames that were asked for earlier are not affected. */
  resetState(): Promise<void>;

  /** What the next frame would get for the state that feeds this input. The thread waits for the GPU to give it. */
  readState(input: string): Promise<Tensor>;

  /** Gives the next frame this value for that state. */
  writeState(input: string, value: Elements | Shaped): Promise<void>;

  /** Cuts every state that the network appends to back to this length, as to take back a decoder's last tokens. */
  truncateState(length: number): Promise<void>;

  /** Maps a point of an input back onto the picture that it came from, in pixels from the top left. */
  transform(picture: TexImageSource | Picture, input?: string | number): DOMMatrix;

  /**
   * Runs typed arrays here and on the CPU, which blocks the thread for long. It names the first layer that overflows
   * fp16 or departs from the CPU, if one does.
   */
  verify(inputs: Inputs): Promise<string | undefined>;

  /** Times each pass alone on typed arrays, which blocks the thread for a few frames. */
  profile(inputs: Inputs): Promise<Record<string, unknown>>;

  /** The plan and its counts, with a "version" field. */
  report(): Record<string, unknown>;

  /** What the precision "auto" keeps in 32 bits. A page can ship it, so that its visitors need not search. */
  precisionChoice(): PrecisionChoice;

  /** Frees the engine's memory, and rejects its unfinished frames. */
  dispose(): void;
}

/** Later versions may add more. */
export type ErrorCode =
  | "invalid_argument"
  | "io"
  | "invalid_file"
  | "unsupported"
  | "no_device"
  | "out_of_memory"
  | "driver"
  | "context_lost"
  | "internal";

/** What every call fails with. */
export class TexelnetError extends Error {
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown });
  readonly code: ErrorCode;
}

/** Builds an engine from a model, which it reads, or from a network. */
export function load(model: Model | Network, options?: Options): Promise<Engine>;

/** Reads a model, to build several engines from or to apply inside another network. */
export function loadNetwork(model: Model, options?: LoadOptions): Promise<Network>;

/**
 * Says where texelnet.wasm is, for a bundler that has moved it, and starts it. Call it before any other function.
 * Without it, the file is fetched from beside the module.
 */
export function loadWasm(file: Model | Promise<Model>): Promise<void>;

/** Makes an empty network. */
export function createNetwork(): Promise<Network>;

// Keeps `opaque` from being exported.
export {};
