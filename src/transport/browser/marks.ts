import type { Clock, Timer } from "../../core/clock.js";
import type { CallSocket } from "../../server/transport.js";

/** Allows for the browser's own buffer. */
export const BROWSER_MARGIN_MS = 200;
const PING_EVERY_MS = 160;
/** How long input waits for a pong that should be just behind it. */
const HOLD_MS = 500;

interface Mark {
  onPlayed: () => void;
  /** When the audio before it will have been played. Unknown until that audio has been delivered. */
  dueAt?: number;
}

/**
 * Marks for a client that reports no playback. A ping follows each stretch of audio, and its pong proves delivery.
 * A stretch is taken to play from its pong on, so a client that stalled must still have had the time to play it.
 */
export class BrowserMarks {
  /** When the audio will have been played: by the time it was sent, and by the time it was delivered. */
  #sentEndsAt = -Infinity;
  #deliveredEndsAt = -Infinity;
  #unpingedMs = 0;
  #marks: Mark[] = [];
  #timer: Timer | undefined;
  #held: { input: (() => void)[]; timer: Timer } | undefined;

  constructor(
    private readonly socket: Pick<CallSocket, "ping" | "closed">,
    private readonly clock: Clock,
  ) {
    socket.closed.addEventListener("abort", () => {
      this.#timer?.cancel();
      this.#held?.timer.cancel();
    });
  }

  /** Call it after sending this much audio. */
  sent(ms: number): void {
    const afterGap = this.#sentEndsAt <= this.clock.now();
    this.#sentEndsAt = Math.max(this.#sentEndsAt, this.clock.now()) + ms;
    // The last of a filler has no ping behind it, and must not be counted with the speech after the gap.
    this.#unpingedMs = ms + (afterGap ? 0 : this.#unpingedMs);
    if (afterGap || this.#unpingedMs >= PING_EVERY_MS) this.#ping();
  }

  mark(onPlayed: () => void): void {
    const mark: Mark = { onPlayed };
    const byClock = this.#sentEndsAt + BROWSER_MARGIN_MS;
    this.#marks.push(mark);
    this.#ping(() => {
      mark.dueAt = Math.max(byClock, this.#deliveredEndsAt);
      this.#settle();
      if (this.#marks.length === 0) this.#release();
    });
  }

  clear(): void {
    this.#sentEndsAt = Math.min(this.#sentEndsAt, this.clock.now());
    for (const { onPlayed } of this.#marks.splice(0)) onPlayed();
  }

  /** With audio off, a client can answer a text before it has read the ping behind it. Such input follows the pong. */
  afterMarks(deliver: () => void): void {
    this.#settle();
    const onlyText = this.#sentEndsAt + BROWSER_MARGIN_MS <= this.clock.now();
    if (!this.#held && !(onlyText && this.#marks.some(({ dueAt }) => dueAt === undefined))) return deliver();
    this.#held ??= { input: [], timer: this.clock.after(HOLD_MS, () => this.#release()) };
    this.#held.input.push(deliver);
  }

  #ping(onPong?: () => void): void {
    const ms = this.#unpingedMs;
    this.#unpingedMs = 0;
    this.socket.ping(() => {
      if (ms > 0) this.#deliveredEndsAt = Math.max(this.#deliveredEndsAt, this.clock.now()) + ms;
      onPong?.();
    });
  }

  #settle(): void {
    this.#timer?.cancel();
    while ((this.#marks[0]?.dueAt ?? Infinity) <= this.clock.now()) this.#marks.shift()?.onPlayed();
    const dueAt = this.#marks[0]?.dueAt;
    if (dueAt !== undefined) this.#timer = this.clock.after(dueAt - this.clock.now(), () => this.#settle());
  }

  #release(): void {
    const held = this.#held;
    this.#held = undefined;
    held?.timer.cancel();
    for (const deliver of held?.input ?? []) deliver();
  }
}
