import type { Frame } from "./frames/index.js";

/** How a value is kept in a recording. Without one it is kept as JSON. */
export interface Codec<T> {
  encode(value: T): unknown;
  decode(json: unknown): T;
}

export const TEXT: Codec<string> = { encode: String, decode: String };

/** One of a tool's callbacks, such as `run`. */
export interface ToolCallback {
  name: string;
  callback: string;
}

/** The options of `Outside.ask`. */
export interface AskOptions<T, Item> {
  /** Set if the work is a tool's. Default: none. */
  tool?: ToolCallback;
  /** Gets what the work emits on its way. Default: none. */
  onItem?: (item: Item) => void;
  /** How each of those is recorded. Default: as JSON. */
  item?: Codec<Item>;
  /** How the result is recorded. Default: as JSON. */
  result?: Codec<T>;
  /** How a failure is recorded. Default: by its message. */
  error?: Codec<unknown>;
}

/**
 * The one way by which anything but time reaches a call, so that a recording can keep it and a replay stand in for it.
 * Each use has a `kind`, and is told from others of its kind by its order.
 */
export interface Outside {
  /** Gives the function by which values come in. In a replay it does nothing, and `handle` gets the recorded ones. */
  port<T = void>(kind: string, handle: (value: T) => void, codec?: Codec<T>): (value: T) => void;
  /** A port for frames. Input audio goes through, but is not replayed. */
  frames(kind: string, handle: (frame: Frame) => void): (frame: Frame) => void;
  /** In a replay, `work` does not run. Nor do `open` and `look` below. */
  ask<T, Item = never>(
    kind: string,
    work: (emit: (item: Item) => void) => T | Promise<T>,
    options?: AskOptions<T, Item>,
  ): T | Promise<T>;
  stream<T>(kind: string, open: () => AsyncIterable<T>): AsyncIterable<T>;
  /** For state that other calls change, such as a cache. */
  read<T>(what: string, look: () => T | undefined, codec: Codec<T>): T | undefined;
}

export const unrecorded: Outside = {
  port: (_kind, handle) => handle,
  frames: (_kind, handle) => handle,
  ask: (_kind, work, options) => work(options?.onItem ?? (() => {})),
  stream: (_kind, open) => open(),
  read: (_what, look) => look(),
};
