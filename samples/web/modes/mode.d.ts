import type { Engine, Network } from "texelnet";

interface Buildable {
  /** Reads or composes the network. The page asks once. */
  network(): Promise<Network>;
  /** The shapes of its inputs, for a picture of this size. Other shapes are another engine. */
  shapes(network: Network, width: number, height: number): number[][] | Promise<number[][]>;
  /** A mode asks for fp16 only if a test shows that it suits its model. */
  precision?: "fp16";
}

/** A mode that turns a picture into another, on the GPU. */
export interface DrawingMode extends Buildable {
  draw(engine: Engine, image: TexImageSource, mirror: boolean, canvas: HTMLCanvasElement): Promise<void>;
}

/** A mode that finds things in a picture. */
export interface FindingMode extends Buildable {
  find(engine: Engine, image: HTMLCanvasElement | ImageData, settings?: FindSettings): Promise<Marks>;
}

/** What the user says of a detector. */
export interface FindSettings {
  labels?: Labels;
  boxLayout?: string;
}

/** A labels file, in UTF-8. */
export interface Labels {
  name: string;
  bytes: Uint8Array;
}

export type Mode = DrawingMode | FindingMode;

/** What was found, in the picture's pixels. */
export interface Marks {
  summary: string;
  points: DOMPoint[];
  boxes: Box[];
  warning?: string;
}

export interface Box {
  from: DOMPoint;
  to: DOMPoint;
  classIndex: number;
  label: string;
  score: number;
}
