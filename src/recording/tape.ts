import type { Clock } from "../core/clock.js";
import { errorMessage } from "../core/error-message.js";
import type { CallContext } from "../pipeline/call-context.js";
import { type Frame, InputAudioRawFrame } from "../pipeline/frames/index.js";
import type { AskOptions, Codec, Outside } from "../pipeline/outside.js";
import type { HopObserver } from "../pipeline/pipeline.js";
import type { WriteEvent } from "../core/call.js";
import { Aliases } from "./aliases.js";
import type { Entry, Header } from "./format.js";
import { frameFromJson, type FrameJson, frameToJson, isCompared, isRetired, kindOf, plain } from "./frame-json.js";
import { FrameLog } from "./frame-log.js";
import type { SecretInput } from "./secret-input.js";

/** What only the call knows of its header. */
export type CallDetails = Omit<
  Header,
  "holdline_recording" | "recorded_by" | "started_at" | "utc_offset_mins" | "audio"
>;

type Answer<T, Item> = { item: Item } | { result: T } | { error: unknown };

const asJson = { encode: plain, decode: (json: unknown): never => plain(json) as never };
const asError: Codec<unknown> = {
  encode: (error) => errorMessage(error),
  decode: (message) => new Error(String(message)),
};

/** What recording and replay have in common: the names of ports, and the entries that a call makes of itself. */
export abstract class Tape implements Outside {
  abstract readonly clock: Clock;
  readonly aliases = new Aliases();
  readonly #counts = new Map<string, number>();
  #log: FrameLog | undefined;
  /** A replay has no secrets. */
  protected secrets: SecretInput | undefined;

  /** `live` is false in a replay, where nothing outside may be touched. */
  constructor(
    private readonly live: boolean,
    protected readonly audio: boolean,
  ) {}

  abstract read<T>(what: string, look: () => T | undefined, codec: Codec<T>): T | undefined;
  /** A value that `codec` encodes as undefined comes in, but is not kept. */
  protected abstract open<T>(name: string, handle: (value: T) => void, codec: Codec<T>): (value: T) => void;
  protected abstract stamp(): number;
  protected abstract keep(entry: Entry): void;

  begin({ processors }: CallDetails, _call: CallContext): void {
    this.#log = new FrameLog({
      processors,
      audio: this.audio,
      now: () => this.stamp(),
      toJson: (frame) => this.#toJson(frame),
      write: (entry) => this.keep(entry),
    });
  }

  readonly hop: HopObserver = (...push) => this.#log?.hop(...push);

  wrote(event: WriteEvent): void {
    this.add({ type: "write", at: this.stamp(), ...event });
  }

  /** Gives the file, if there is one. */
  async end(reason: string): Promise<string | undefined> {
    this.add({ type: "end", at: this.stamp(), reason });
    this.#log = undefined;
    return undefined;
  }

  flush(): void {
    this.#log?.flush();
  }

  port<T = void>(kind: string, handle: (value: T) => void, codec?: Codec<T>): (value: T) => void {
    return this.open(this.#nameFor(kind), handle, codec ?? { ...asJson, encode: (value) => plain(value) ?? null });
  }

  frames(kind: string, handle: (frame: Frame) => void): (frame: Frame) => void {
    return this.port<Frame | undefined>(kind, (frame) => frame && handle(frame), {
      encode: (frame) => (frame instanceof InputAudioRawFrame ? undefined : frame && this.#toJson(frame)),
      decode: (json) => {
        const frame = frameFromJson(json as FrameJson, { id: this.aliases.idOf });
        return isRetired(json as FrameJson) ? undefined : frame;
      },
    });
  }

  ask<T, Item = never>(
    kind: string,
    work: (emit: (item: Item) => void) => T | Promise<T>,
    options: AskOptions<T, Item> = {},
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      const handle = (answer: Answer<T, Item>): void => {
        if ("item" in answer) options.onItem?.(answer.item);
        else if ("error" in answer) reject(answer.error);
        else resolve(answer.result);
      };
      const codec = answerCodec(options);
      const encode = (answer: Answer<T, Item>): unknown => {
        const json = codec.encode(answer) as Record<string, unknown>;
        if (kind === "stt") this.secrets?.watchWords(json, "result");
        return json;
      };
      const send = this.open(this.#nameFor(kind), handle, { ...codec, encode });
      if (!this.live) return;
      (async () => work((item) => send({ item })))().then(
        (result) => send({ result }),
        (error: unknown) => send({ error }),
      );
    });
  }

  async *stream<T>(kind: string, open: () => AsyncIterable<T>): AsyncIterable<T> {
    const name = this.#nameFor(kind);
    let source: AsyncIterator<T> | undefined;
    // Through a generator, which takes all that `for await` does.
    const start = async function* (): AsyncIterator<T> {
      yield* open();
    };
    try {
      for (;;) {
        const next = await new Promise<Answer<null, T>>((resolve) => {
          const send = this.open(name, resolve, answerCodec<null, T>({}));
          if (!this.live) return;
          (source ??= start()).next().then(
            ({ done, value }) => send(done ? { result: null } : { item: value }),
            (error: unknown) => send({ error }),
          );
        });
        if ("error" in next) throw next.error;
        if ("result" in next) return;
        yield next.item;
      }
    } finally {
      // Not awaited, since only what is recorded may decide when the call goes on.
      source?.return?.().catch(() => {});
    }
  }

  protected add(entry: Entry): void {
    if (!this.#log) return;
    this.#log.flush();
    this.keep(entry);
  }

  #nameFor(kind: string): string {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return `${kind} ${count}`;
  }

  #toJson(frame: Frame): FrameJson {
    // In a replay, a private frame must not take the alias that a public one has in the recording.
    const id = this.live || isCompared(kindOf(frame)) ? this.aliases.aliasOf : undefined;
    const json = frameToJson(frame, { id, audio: this.audio });
    this.secrets?.watch(frame, json.fields);
    return json;
  }
}

function answerCodec<T, Item>(options: AskOptions<T, Item>): Codec<Answer<T, Item>> {
  const { item = asJson, result = asJson, error = asError } = options;
  return {
    encode(answer) {
      try {
        if ("item" in answer) return { item: item.encode(answer.item) ?? null };
        return "error" in answer ? { error: error.encode(answer.error) } : { result: result.encode(answer.result) };
      } catch (thrown) {
        // A result that throws when it is read will do so for the call too.
        return { error: error.encode(thrown) };
      }
    },
    decode(json) {
      const answer = json as Answer<unknown, unknown>;
      if ("item" in answer) return { item: item.decode(answer.item) };
      return "error" in answer ? { error: error.decode(answer.error) } : { result: result.decode(answer.result) };
    },
  };
}
