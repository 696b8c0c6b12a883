import type { Clock } from "../../../core/clock.js";
import type { SpeechKind } from "../../../pipeline/frames/index.js";
import type { Line } from "../../../pipeline/line.js";
import type { Outside } from "../../../pipeline/outside.js";
import type { Part } from "./part.js";

export const CHUNK_MS = 40;
/** Sent ahead of the clock, to ride out a stalled event loop. A browser cannot drop it, so it is short. */
export const LEAD_MS = 200;
/** A phone line can drop what it holds, so a part that has begun goes further ahead, and in fewer system calls. */
const PHONE = { chunkMs: 120, leadMs: 300 };

/** The playback clock: paces audio to a line, and knows when what it sent will have been played. */
export class Playback {
  /** When all audio sent so far will have been played. */
  endsAt = -Infinity;
  #last: Part | undefined;
  #cutAt: number;
  /** When audio last began after a gap. If it is cleared at once, the gap was never broken. */
  #resumed = { at: -Infinity, lastSoundAt: 0 };
  /** When the last part sent starts to play, and when the sound before it ends. */
  #seam = { at: -Infinity, lastSoundAt: 0 };
  /** A mark counts only if no clear came after it was sent, because a clear makes the line return them all. */
  #clears = 0;

  constructor(
    private readonly line: Line,
    private readonly clock: Clock,
    private readonly sampleRate: number,
  ) {
    // Until the first sound, the line has been silent since it opened.
    this.#cutAt = clock.now();
  }

  /** No part could be sent now. */
  get full(): boolean {
    return this.endsAt - this.clock.now() >= (this.#isPhone ? PHONE.leadMs : LEAD_MS);
  }

  hasRoomFor(part: Part, kind: SpeechKind): boolean {
    const underWay = part === this.#last && part.unsent > 0;
    return this.endsAt - this.clock.now() < (underWay && this.#inBulk(kind) ? PHONE.leadMs : LEAD_MS);
  }

  get lastSoundAt(): number {
    return this.#last ? this.endsAt - this.#last.trailingQuietMs() : this.#cutAt;
  }

  send(part: Part, kind: SpeechKind): void {
    if (this.endsAt <= this.clock.now()) this.#resumed = { at: this.clock.now(), lastSoundAt: this.lastSoundAt };
    if (part !== this.#last) this.#seam = { at: this.endsAt, lastSoundAt: this.lastSoundAt };
    const ms = this.#inBulk(kind) ? PHONE.chunkMs : CHUNK_MS;
    const samples = part.take((this.sampleRate * ms) / 1000);
    part.endsAt = this.endsAt = Math.max(this.endsAt, this.clock.now()) + (samples.length * 1000) / this.sampleRate;
    this.#last = part;
    this.line.play(samples);
  }

  mark(outside: Outside, onPlayed: () => void): void {
    const clears = this.#clears;
    this.line.mark?.(outside.port("mark", () => clears === this.#clears && onPlayed()));
  }

  clear(): void {
    this.#clears++;
    const now = this.clock.now();
    this.#cutAt = now - this.#resumed.at < CHUNK_MS ? this.#resumed.lastSoundAt : Math.min(this.lastSoundAt, now);
    // In the pause between two parts, the quiet has already begun.
    if (now < this.#seam.at) this.#cutAt = Math.min(this.#cutAt, this.#seam.lastSoundAt);
    this.#last = undefined;
    this.endsAt = Math.min(this.endsAt, this.clock.now());
    this.line.clear();
  }

  /** Not the hold sound, which an answer cuts short. */
  #inBulk(kind: SpeechKind): boolean {
    return kind !== "hold" && this.#isPhone;
  }

  get #isPhone(): boolean {
    return this.line.mark !== undefined && !this.line.ignoresClear;
  }
}
