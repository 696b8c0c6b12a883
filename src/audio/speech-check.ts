import { AUDIBLE_RMS, isAudible, windowSize } from "./level.js";
import { concatSamples } from "./pcm.js";

/** Over five times as fast as people speak, since a voice's speed may be set to four. */
const LEAST_SECS_PER_LETTER = 0.012;
const LEAST_SECS = 0.06;
/** A long quiet may stand where words should be, so the sound around it must be nearer to a natural length. */
const GAPPED = { afterSecs: 1, leastSecsPerLetter: 0.035 };
/** A slow voice. In other scripts, and as a digit, one character may be a whole word. */
const SLOW = { secs: 2.5, looseSecs: 30, perLatin: 0.15, perOther: 0.5 };
/** The part of a pause that is played. It is less than the quiet that a filler ends. */
const KEPT_QUIET_SECS = 0.8;
const MAX_QUIET_SECS = 10;
/** A test's stand-in for speech is a steady level in this range. */
const STAND_IN_LEVELS = { least: 1000, most: 31_000 };

/** Marks a voice whose text is shown and not said, so that its audio may be any short sound. */
export const TEXT_ONLY = Symbol("text only");

/** The voices that have given a wave, and so are no stand-ins. */
const realVoices = new WeakSet<object>();

/** Checks that one synthesis is audible speech of a length that fits its text, and cuts its long silences short. */
export class SpeechCheck {
  /** The last `push` held some sound. */
  sounding = false;
  /** The length of all the audio so far. */
  totalSecs = 0;
  /** How much was cut before the first sound. */
  skippedSecs = 0;
  readonly #letters: number;
  readonly #slowSecs: number;
  /** Less than a window. */
  #carried: Int16Array = new Int16Array(0);
  /** What runs past a slow voice's length waits for the end, as it may be noise. */
  readonly #overrun: Int16Array[] = [];
  #keptSecs = 0;
  #soundSecs = 0;
  #quietSecs = 0;
  #gapped = false;

  constructor(
    private readonly voice: object,
    text: string,
    private readonly sampleRate: number,
    /** False for speech that no promise rests on, and that the caller can cut short. It has wider bounds. */
    private readonly strict = true,
  ) {
    const others = text.match(/[^\p{Script=Latin}\s.,']/gu)?.length ?? 0;
    this.#letters = TEXT_ONLY in voice ? 0 : (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0);
    this.#slowSecs =
      (strict ? SLOW.secs : SLOW.looseSecs) + others * SLOW.perOther + (text.length - others) * SLOW.perLatin;
  }

  /** Gives the audio that may be played now. Throws once it cannot be speech. */
  push(given: Int16Array): Int16Array {
    const samples = this.#carried.length > 0 ? concatSamples([this.#carried, given]) : given;
    const size = windowSize(this.sampleRate);
    const whole = samples.length - (samples.length % size);
    const kept: Int16Array[] = [];
    this.sounding = false;
    this.totalSecs += given.length / this.sampleRate;
    this.#carried = samples.subarray(whole);
    for (let at = 0; at < whole; at += size) this.#take(samples.subarray(at, at + size), kept);
    return concatSamples(kept);
  }

  /** Gives the rest of the audio. Throws if there was too little sound. */
  finish(): Int16Array {
    if (this.totalSecs === 0) throw new Error("It sent no audio");
    if (this.#carried.length > 0) this.#take(this.#carried, this.#overrun);
    const perLetter = this.#gapped ? GAPPED.leastSecsPerLetter : this.strict ? LEAST_SECS_PER_LETTER : 0;
    const least = this.#letters > 0 ? Math.max(LEAST_SECS, this.#letters * perLetter) : 0;
    if (/* guard: audible */ this.#soundSecs >= least) return concatSamples(this.#overrun);
    if (this.#soundSecs === 0) throw new Error("It sent only silence");
    throw new Error(`It sent only ${this.#soundSecs.toFixed(2)} s of sound for ${this.#letters} letters`);
  }

  #take(window: Int16Array, kept: Int16Array[]): void {
    const secs = window.length / this.sampleRate;
    const loud = isAudible(window);
    const sound = loud && !this.#isFlat(window);
    if (sound) this.#soundSecs += secs;
    this.sounding ||= sound;
    this.#quietSecs = sound ? 0 : this.#quietSecs + secs;
    this.#gapped ||= this.#quietSecs > GAPPED.afterSecs;
    if (this.#quietSecs > MAX_QUIET_SECS) throw new Error(`It sent over ${MAX_QUIET_SECS} s of silence`);
    if (this.#quietSecs > KEPT_QUIET_SECS) return void (this.skippedSecs += this.#soundSecs === 0 ? secs : 0);
    this.#keptSecs += secs;
    const most = 2 * this.#slowSecs;
    if (this.#keptSecs > most) throw new Error(`It sent over ${Math.floor(most)} s, which is too long for its text`);
    // Later stages would take a flat line for sound.
    const clean = loud && !sound ? new Int16Array(window.length) : window;
    (this.#keptSecs > this.#slowSecs ? this.#overrun : kept).push(clean);
  }

  /** A constant offset makes no sound, however large it is. */
  #isFlat(window: Int16Array): boolean {
    let [low, high] = [Infinity, -Infinity];
    for (let i = 0; i < window.length; i++) {
      low = Math.min(low, window[i]!);
      high = Math.max(high, window[i]!);
      if (low > -AUDIBLE_RMS || high < AUDIBLE_RMS) continue;
      realVoices.add(this.voice);
      return false;
    }
    const standsIn = low >= STAND_IN_LEVELS.least && high <= STAND_IN_LEVELS.most && !realVoices.has(this.voice);
    return high - low < AUDIBLE_RMS && !standsIn;
  }
}
