import { randomUUID } from "node:crypto";
import { audibleSpan } from "../audio/level.js";
import type { Connection } from "../call/connection.js";
import type { CallIdentity } from "../core/call.js";
import type { Timer } from "../core/clock.js";
import { type Frame, InputAudioRawFrame } from "../pipeline/frames/index.js";
import { BROWSER_MARGIN_MS } from "../transport/browser/marks.js";
import { type Levels, SAMPLE_RATE } from "./stand-ins.js";
import type { TestCallOptions } from "./test-call.js";
import type { VirtualClock } from "./virtual-clock.js";

const FRAME_SAMPLES = SAMPLE_RATE / 50;
/** Enough silence for the VAD to end a segment. Sending it for ever would only slow tests down. */
const TAIL_FRAMES = 25;

/** An unbroken sound at the caller's ear. */
export interface Sound {
  /** What TTS was given. Empty for any other sound, such as the hold sound. */
  text: string;
  startMs: number;
  endMs: number;
}

/** The far end of a test call. Like a phone line, it plays what it gets in order, and returns marks. */
export class TestLine implements Connection {
  readonly audioInSampleRate = SAMPLE_RATE;
  readonly audioOutSampleRate = SAMPLE_RATE;
  readonly identity: CallIdentity;
  readonly transport: Connection["transport"];
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;
  readonly clearsMs: number[] = [];
  readonly ignoresClear: boolean;
  mark: (onPlayed: () => void) => void;
  message?: () => void;
  transfer?: (to: string) => Promise<void>;
  #sounds: Sound[] = [];
  #playsUntil = -Infinity;
  readonly #marks = new Map<() => void, Timer | undefined>();
  /** What the caller did before anything listened. */
  readonly #early: Frame[] = [];
  #onFrame = (frame: Frame): void => void this.#early.push(frame);
  #microphone: Int16Array[] = [];
  #sending: Timer | undefined;

  constructor(
    private readonly clock: VirtualClock,
    private readonly levels: Levels,
    options: TestCallOptions,
  ) {
    const { transport = "twilio", markDelayMs = 0, from, to, params = {} } = options;
    const transfer = options.transfer?.bind(options);
    this.identity = { id: randomUUID(), from, to, params };
    this.transport = transport;
    this.ignoresClear = transport === "browser";
    this.mark = (onPlayed) => this.#mark(onPlayed, markDelayMs);
    if (transport === "browser") this.message = () => {};
    if (!transfer && transport === "browser") return;
    this.transfer = async (to) => {
      if (!transfer) throw new Error("The test call has no carrier. Give testCall a `transfer` option");
      await transfer(to);
    };
  }

  /** Up to now. */
  get sounds(): Sound[] {
    const now = this.clock.now();
    return this.#sounds
      .filter((sound) => sound.startMs < now)
      .map((sound) => ({ ...sound, endMs: Math.min(sound.endMs, now) }));
  }

  listen(onFrame: (frame: Frame) => void): void {
    this.#onFrame = onFrame;
    for (const frame of this.#early.splice(0)) onFrame(frame);
  }

  send(frame: Frame): void {
    if (!this.closed.aborted) this.#onFrame(frame);
  }

  /** Starts sending the samples in real time, in place of any that are still being sent. */
  speak(samples: Int16Array): void {
    const padded = new Int16Array((Math.ceil(samples.length / FRAME_SAMPLES) + TAIL_FRAMES) * FRAME_SAMPLES);
    padded.set(samples);
    this.#microphone = Array.from({ length: padded.length / FRAME_SAMPLES }, (_, index) =>
      padded.subarray(index * FRAME_SAMPLES, (index + 1) * FRAME_SAMPLES),
    );
    const next = (): void => {
      const audio = this.#microphone.shift();
      if (!audio || this.closed.aborted) return;
      this.#sending = this.clock.after(20, () => {
        next();
        this.send(new InputAudioRawFrame({ audio, sampleRate: SAMPLE_RATE }));
      });
    };
    this.#sending?.cancel();
    next();
  }

  play(samples: Int16Array): void {
    const at = Math.max(this.#playsUntil, this.clock.now());
    const timeOf = (index: number): number => at + (index * 1000) / SAMPLE_RATE;
    this.#playsUntil = timeOf(samples.length);
    const span = audibleSpan(samples, SAMPLE_RATE);
    if (!span) return;
    const level = samples[span.start + ((span.end - span.start) >> 1)] ?? 0;
    const steady = samples[span.start + ((span.end - span.start) >> 2)] === level;
    const text = (steady && this.levels.textAt(level)) || "";
    const last = this.#sounds.at(-1);
    if (last?.text === text && timeOf(span.start) - last.endMs < 1) last.endMs = timeOf(span.end);
    else this.#sounds.push({ text, startMs: timeOf(span.start), endMs: timeOf(span.end) });
  }

  clear(): void {
    this.clearsMs.push(this.clock.now());
    this.#silence();
    for (const onPlayed of this.#marks.keys()) this.#returnMark(onPlayed, 0);
  }

  close(): void {
    if (this.closed.aborted) return;
    this.#silence();
    this.#sending?.cancel();
    for (const timer of this.#marks.values()) timer?.cancel();
    this.#closing.abort();
  }

  #silence(): void {
    this.#sounds = this.sounds;
    this.#playsUntil = this.clock.now();
  }

  #mark(onPlayed: () => void, delayMs: number): void {
    const playedAt = this.#playsUntil + (this.transport === "browser" ? BROWSER_MARGIN_MS : 0);
    if (delayMs === Infinity) this.#marks.set(onPlayed, undefined);
    else this.#returnMark(onPlayed, Math.max(0, playedAt - this.clock.now()) + delayMs);
  }

  #returnMark(onPlayed: () => void, ms: number): void {
    this.#marks.get(onPlayed)?.cancel();
    this.#marks.set(
      onPlayed,
      this.clock.after(ms, () => this.#marks.delete(onPlayed) && onPlayed()),
    );
  }
}
