import { setImmediate } from "node:timers";
import type { Clock } from "../../core/clock.js";
import { errorMessage } from "../../core/error-message.js";
import { SetupError } from "../../core/setup-error.js";
import { TimerQueue } from "../../core/timer-queue.js";
import type { AskOptions, Codec } from "../../pipeline/outside.js";
import type { Entry, EntryOf, Recording } from "../../recording/format.js";
import { MIN_TIMER_MS } from "../../recording/stepped-clock.js";
import { Tape } from "../../recording/tape.js";

type Lined<Type extends Entry["type"]> = EntryOf<Type> & { line: number };

const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** Stands in for time and for everything outside a call, from a recording. It takes steps as `SteppedClock` does. */
export class Player extends Tape {
  readonly clock: Clock;
  /** What the replay would have recorded. */
  readonly entries: Entry[] = [];
  /** Resolves once something waits for an answer or a timer, which only the replay's going on can give it. */
  readonly waitedFor: Promise<void>;
  /** For a processor in another's place, the name that its `askOutside` had. */
  readonly recordedAs = new Map<string, string>();
  #onWait = (): void => {};
  /** A recorded value that could not be read. Inside the call it would pass for a failure of the call's own. */
  #fault: SetupError | undefined;
  readonly #timers = new TimerQueue();
  readonly #ports = new Map<string, (input: Lined<"input">) => void>();
  readonly #looks = new Map<string, { count: number; reads: Lined<"read">[] }>();
  #time = 0;

  constructor({ header, entries }: Recording) {
    super(false, false);
    this.clock = {
      now: () => this.#time,
      date: () => new Date(Date.parse(header.started_at) + this.#time),
      after: (ms, callback) => {
        this.#onWait();
        return this.#timers.add(this.#time + Math.max(MIN_TIMER_MS, ms), callback);
      },
    };
    this.waitedFor = new Promise((resolve) => (this.#onWait = resolve));
    for (const entry of entries) if (entry.type === "read") this.#looksAt(entry.what).reads.push(entry);
  }

  get nextTimerAt(): number {
    return this.#timers.nextAt;
  }

  /** Ends a step: lets its promises settle. */
  async settle(): Promise<void> {
    await nextTurn();
    this.flush();
    if (this.#fault) throw this.#fault;
  }

  async runTimer(): Promise<void> {
    this.moveTo(this.#timers.nextAt);
    this.#timers.runNext();
    await this.settle();
  }

  moveTo(at: number): void {
    this.#time = Math.max(this.#time, at);
  }

  /** Runs the timers before an entry, and then it. It stops short of `until()`, which each step may bring nearer. */
  async play(entry: Lined<"input" | "stall">, until: () => number): Promise<void> {
    const due = (at: number): boolean => (entry.type === "stall" ? at < entry.since : at <= entry.at);
    while (due(this.nextTimerAt) && this.nextTimerAt <= until()) await this.runTimer();
    if (entry.at > until()) return;
    this.moveTo(entry.at);
    const port = entry.type === "input" && this.#ports.get(entry.port);
    if (!port) return;
    try {
      port(entry);
    } catch (error) {
      throw (this.#fault ??= wrongLine(entry.line, error));
    }
    await this.settle();
  }

  /** Ends a call that the recording has left open, so that its processors clean up. */
  async hangUp(): Promise<void> {
    this.#ports.get("closed 1")?.({ type: "input", at: this.#time, port: "closed 1", line: 0 });
    await nextTurn();
  }

  override ask<T, Item = never>(
    kind: string,
    work: (emit: (item: Item) => void) => T | Promise<T>,
    options?: AskOptions<T, Item>,
  ): Promise<T> {
    this.#onWait();
    return super.ask(this.recordedAs.get(kind) ?? kind, work, options);
  }

  read<T>(what: string, _look: unknown, codec: Codec<T>): T | undefined {
    const looks = this.#looksAt(what);
    const nth = looks.count++;
    const read = looks.reads.findLast((each) => each.nth <= nth);
    return read?.value === undefined ? undefined : this.#decode(read, codec);
  }

  protected open<T>(name: string, handle: (value: T) => void, codec: Codec<T>): (value: T) => void {
    this.#ports.set(name, (input) => handle(this.#decode(input, codec)));
    return () => {};
  }

  protected stamp(): number {
    return this.#time;
  }

  protected keep(entry: Entry): void {
    this.entries.push(entry);
  }

  #looksAt(what: string): { count: number; reads: Lined<"read">[] } {
    const looks = this.#looks.get(what) ?? { count: 0, reads: [] };
    this.#looks.set(what, looks);
    return looks;
  }

  #decode<T>({ value, line }: Lined<"input" | "read">, codec: Codec<T>): T {
    try {
      return codec.decode(value);
    } catch (error) {
      throw (this.#fault ??= wrongLine(line, error));
    }
  }
}

export function wrongLine(line: number, error: unknown): SetupError {
  return new SetupError(`The recording, line ${line}: its value is wrong. ${errorMessage(error).replace(/\s+/g, " ")}`);
}
