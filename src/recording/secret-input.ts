import type { CallContext } from "../pipeline/call-context.js";
import {
  type Frame,
  InputAudioRawFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  TranscriptionFrame,
  TurnWordsFrame,
} from "../pipeline/frames/index.js";
import { secretsOf } from "../pipeline/secrets.js";
import { zeroNumbers } from "../speech/secrets/numbers.js";
import { DoubtfulTurns } from "./doubtful-turns.js";

/** A key's tone comes before the key, and a word's first sound before the detector is sure of it. */
const AUDIO_LEAD_MS = 1000;
const WORDS = [TranscriptionFrame, InputTextRawFrame, TurnWordsFrame];

/** A part of an entry that has not been written yet, and how to blank it. */
interface Doubt {
  kind: "key" | "words" | "audio";
  /** Just before its entry's time. */
  at: number;
  blank(): void;
}

/**
 * Keeps secret numbers out of a recording. A turn's first digits look like any others, so the caller's input is held
 * back until its turn has been judged. A secret one is kept with zeros, since a replay needs only its length.
 */
export class SecretInput {
  #doubts: Doubt[] = [];
  #doubtful = new DoubtfulTurns();

  constructor(
    private readonly call: CallContext,
    private readonly now: () => number,
  ) {
    secretsOf(call).onVerdict = (input, secret, doubtful) => {
      const judged = this.#doubts.filter(({ kind }) => input === "turn" || kind !== "words");
      if (secret) /* guard: blank */ for (const each of judged) each.blank();
      else if (doubtful)
        this.#doubtful.hold(
          doubtful,
          judged[0]?.at ?? now() - 1,
          judged.map((each) => () => each.blank()),
        );
      // The last of the audio may lead into the next turn.
      this.#doubts = this.#doubts.filter(({ kind }) =>
        kind === "audio" ? !secret : kind === "words" && input === "keys",
      );
    };
  }

  /** Takes note of a frame's fields, as they are about to be kept. */
  watch(frame: Frame, fields: Record<string, unknown>): void {
    this.#doubtful.watch(frame, fields);
    if (frame instanceof InputAudioRawFrame) {
      this.#doubt("audio", () => delete (fields.audio as { pcm?: string }).pcm);
    } else if (frame instanceof InputDTMFFrame && frame.button !== "#") this.#doubt("key", () => (fields.button = "0"));
    else if (WORDS.some((type) => frame instanceof type)) this.watchWords(fields, "text");
  }

  watchWords(holder: Record<string, unknown>, field: string): void {
    const [words, { language }] = [holder[field], this.call];
    const zeroed = typeof words === "string" ? zeroNumbers(words, language) : words;
    if (zeroed !== words) this.#doubt("words", () => (holder[field] = zeroed));
  }

  /** Gives the time before which entries may be written. They can no longer be blanked. */
  release(): number {
    const { openSince } = secretsOf(this.call);
    const audioFrom = Math.min(openSince, this.now()) - AUDIO_LEAD_MS;
    this.#doubts = this.#doubts.filter(({ kind, at }) => (kind === "audio" ? at >= audioFrom : openSince < Infinity));
    return Math.min(this.#doubts[0]?.at ?? Infinity, this.#doubtful.release(this.now()));
  }

  /** The call is over. A turn that it cut short was never judged, and may be the most of a card. */
  end(): void {
    if (secretsOf(this.call).openSince < Infinity) for (const each of this.#doubts) each.blank();
    this.#doubts = [];
    this.#doubtful = new DoubtfulTurns();
  }

  #doubt(kind: Doubt["kind"], blank: () => void): void {
    if (kind !== "words" && this.call.keypad?.collecting) blank();
    else this.#doubts.push({ kind, at: this.now() - 1, blank });
  }
}
