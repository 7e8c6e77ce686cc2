/** A model on Hugging Face, the address of a folder, or the files of one on this device. */
export type Place = string | File[];

/** What the page asks of its worker. */
export type Order =
  | { kind: "look"; place: Place; page: string }
  | { kind: "load" }
  | { kind: "ask"; question: string }
  | { kind: "stop" }
  | { kind: "forget" };

/** What the worker tells the page. A size is in bytes, and is null if the server does not say it. */
export type News =
  | { kind: "found"; origin: string; isDownload: boolean; files: { name: string; size: number | null }[] }
  | { kind: "loading"; loaded: number }
  | { kind: "building" }
  | { kind: "ready" }
  | { kind: "text"; text: string }
  | { kind: "answered"; tokensPerSecond: number; ending: "finished" | "stopped" | "too long" }
  | { kind: "failed"; message: string };
