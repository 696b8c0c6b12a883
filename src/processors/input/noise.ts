/** The line is noisy after this many sounds in a row with no words, or after one that is this long. */
const BURSTS = 2;
const LONG_BURST_MS = 3000;
/** It is clear again after this long with no such sound. */
const CLEAR_AFTER_MS = 3000;

/** A speech segment, as far as the detector knows it. */
export interface Sound {
  startedAt: number;
  endedAt: number | undefined;
  voicedMs: number;
}

/** Learns from sounds that held no words when a line is noisy, and what its noise is like. */
export class Noise {
  #bursts = 0;
  #longestMs = 0;
  #endedAt = -Infinity;
  #knownAt = -Infinity;

  /** A recogniser often makes nothing of a lone digit, so a sound counts for less while the caller is `dictating`. */
  wordless({ startedAt, endedAt = startedAt, voicedMs }: Sound, now: number, dictating: boolean): void {
    if (startedAt - this.#endedAt > CLEAR_AFTER_MS) this.#bursts = this.#longestMs = 0;
    this.#bursts += voicedMs >= LONG_BURST_MS ? BURSTS : dictating ? 0.5 : 1;
    this.#longestMs = Math.max(this.#longestMs, voicedMs);
    this.#endedAt = endedAt;
    this.#knownAt = now;
  }

  /** A cough on either side of a sentence does not make a noisy line. */
  words(): void {
    if (this.#bursts < BURSTS) this.#bursts = this.#longestMs = 0;
  }

  isOn(now: number): boolean {
    return this.#bursts >= BURSTS && now - this.#knownAt <= CLEAR_AFTER_MS;
  }

  /** Whether a sound is about as short as the noise has been. */
  explains({ voicedMs }: Sound): boolean {
    return voicedMs <= 1.25 * this.#longestMs + 200;
  }
}
