import type { Clock } from "../core/clock.js";
import type { CallContext } from "../pipeline/call-context.js";
import type { Codec } from "../pipeline/outside.js";
import { type Entry, FORMAT_VERSION, type Header } from "./format.js";
import { SecretInput } from "./secret-input.js";
import { SteppedClock } from "./stepped-clock.js";
import { type CallDetails, Tape } from "./tape.js";

/** Where a recording goes. Its failure must not throw, since the call goes on without it. */
export interface Sink {
  write(lines: string): void;
  /** Gives the file, if there is a whole one. */
  close(): Promise<string | undefined>;
}

interface RecorderOptions {
  clock: Clock;
  sink: Sink;
  audio: boolean;
  botFile?: string | undefined;
  onError(error: unknown): void;
}

/** Records one live call. */
export class Recorder extends Tape {
  readonly clock: SteppedClock;
  readonly #looks = new Map<string, { count: number; last: unknown }>();
  readonly #unwritten: (Entry | Header)[] = [];

  constructor(private readonly options: RecorderOptions) {
    super(true, options.audio);
    this.clock = new SteppedClock(options.clock, {
      onStall: (since) => this.add({ type: "stall", at: this.stamp(), since }),
      onRest: () => this.flush(),
      onError: (error) => options.onError(error),
    });
  }

  override begin(details: CallDetails, call: CallContext): void {
    super.begin(details, call);
    this.secrets = new SecretInput(call, () => this.stamp());
    this.keep({
      holdline_recording: FORMAT_VERSION,
      recorded_by: "holdline",
      started_at: this.clock.startedAt.toISOString(),
      utc_offset_mins: -this.clock.startedAt.getTimezoneOffset(),
      audio: this.audio,
      bot_file: this.options.botFile,
      ...details,
    });
  }

  override async end(reason: string): Promise<string | undefined> {
    // As a step, so that it follows what is still waiting for its own.
    await new Promise<void>((resolve) => this.clock.admit(resolve));
    await super.end(reason);
    this.secrets?.end();
    this.flush();
    return this.options.sink.close();
  }

  override flush(): void {
    super.flush();
    const until = this.secrets?.release() ?? Infinity;
    const held = this.#unwritten.findIndex((entry) => "at" in entry && entry.at >= until);
    const ready = this.#unwritten.splice(0, held < 0 ? Infinity : held);
    if (ready.length > 0) this.options.sink.write(ready.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  }

  read<T>(what: string, look: () => T | undefined, codec: Codec<T>): T | undefined {
    const value = look();
    const { count = 0, last } = this.#looks.get(what) ?? {};
    this.#looks.set(what, { count: count + 1, last: value });
    if (value === last) return value;
    this.add({ type: "read", at: this.stamp(), what, nth: count, value: value && codec.encode(value) });
    return value;
  }

  protected open<T>(port: string, handle: (value: T) => void, codec: Codec<T>): (value: T) => void {
    return (given) =>
      this.clock.admit(() => {
        const value = codec.encode(given);
        if (value !== undefined) this.add({ type: "input", at: this.stamp(), port, value });
        handle(given);
      });
  }

  protected stamp(): number {
    return this.clock.stamp();
  }

  protected keep(entry: Entry | Header): void {
    this.#unwritten.push(entry);
  }
}
