import type { SpeechRules } from "../../../speech/speech-stream.js";
import { wordsOf } from "../../../speech/words.js";
import { BadAnswerError } from "../../failover.js";

/** A transcript may spell these either way. */
const SPELLINGS = new Map([
  ["ok", "okay"],
  ["alright", "allright"],
]);

/** `toSpoken` would drop what these enclose, but the voice has said it. */
const MARKUP = /[<>[\]{}*_~`]|\((?!\d)|(?<!\d)\)/g;
/** Signs that change a value, in a language whose spoken form keeps its digits. */
const MEANINGFUL = /([\p{Sc}%+]|(?<![\p{L}\d])-(?=\d)|(?<=\d)[.,:/ -](?=\d))/u;

/** It names no words, since they may be a caller's data. */
export class RewordedError extends BadAnswerError {
  constructor() {
    super("It said other words than it was given");
  }
}

interface GateOptions {
  /** The spoken form that the voice was given. */
  text: string;
  rules: SpeechRules;
  verbatim: boolean;
  mayReword: boolean;
}

/** Checks a voice's own transcript. Verbatim audio is held back until the transcript has said the whole text. */
export class VerbatimGate<Item> {
  readonly #held: Item[] = [];
  #transcript = "";
  #matches: boolean;

  constructor(
    private readonly options: GateOptions,
    private readonly onItem: (item: Item | Int16Array) => void,
  ) {
    this.#matches = !options.mayReword;
  }

  /** A match alone lets nothing out, since the transcript's next piece may turn "six" into "sixteen". */
  readonly pass = (item: Item): void => {
    this.#held.push(item);
    if (this.#matches || !this.options.verbatim) this.#release();
    // Empty audio shows that the voice has answered, so that it is not taken for hung.
    else if (this.#held.length === 1) this.onItem(new Int16Array(0));
  };

  readonly onTranscript = (piece: string): void => {
    this.#transcript += piece;
    this.#matches = saysTheSame(this.#transcript.trim(), this.options.text, this.options.rules);
  };

  /** The audio has ended. Other words throw if it had to be verbatim, and otherwise give true. */
  finish(): true | undefined {
    if (!this.#matches && this.options.verbatim) throw new RewordedError();
    this.#release();
    return this.#matches ? undefined : true;
  }

  #release(): void {
    for (const item of this.#held.splice(0)) this.onItem(item);
  }
}

/** Case, punctuation and spacing do not count, and a transcript may write "2:30" for "two thirty". */
function saysTheSame(transcript: string, text: string, rules: SpeechRules): boolean {
  // This is more than the text could take in any spelling, and would be slow to put into words.
  if (transcript.length > 2 * text.length + 20) return false;
  const lettersOf = (words: string): string =>
    rules
      .toSpoken(words.replace(MARKUP, " "))
      .split(MEANINGFUL)
      .flatMap((piece, index) => (index % 2 ? piece : wordsOf(piece).map((word) => SPELLINGS.get(word) ?? word)))
      .join("");
  return transcript === text || lettersOf(transcript) === lettersOf(text);
}
