import type { SpeechRules, StreamedPart } from "./part-cutter.js";
import { wordsOf } from "./words.js";

const DIGITS = "0123456789".split("");

/**
 * Drops the sentences of a model that goes round in a loop. A sentence that comes again after a new one stays, as the
 * price does in "Monday at nine. It is $20. Friday at two. It is $20."
 */
export class RepeatFilter {
  readonly #said: string[] = [];
  /** The sentences since the last new one, each said before. */
  readonly #repeats = new Map<string, StreamedPart[]>();
  #sentence = "";
  #held: StreamedPart[] = [];

  constructor(private readonly rules: SpeechRules) {}

  push(part: StreamedPart): StreamedPart[] {
    const sentence = (this.#sentence += `${wordsOf(part.spoken).join(" ")} `);
    this.#held.push(part);
    if (part.goesOn) return this.#said.some((each) => each.startsWith(sentence)) ? [] : this.flush();
    this.#sentence = "";
    if (/* guard: loops */ this.#said.includes(sentence) && !this.#spells(sentence.trim())) {
      this.#repeats.set(sentence, this.#held.splice(0));
      return [];
    }
    const parts = this.flush();
    this.#said.push(sentence);
    return parts;
  }

  flush(): StreamedPart[] {
    const loops = this.#repeats.has(this.#said.at(-1) ?? "");
    const parts = [...(loops ? [] : this.#repeats.values()), this.#held.splice(0)].flat();
    this.#repeats.clear();
    return parts;
  }

  /** "Five. Five. One." is a number that is read out. */
  #spells(sentence: string): boolean {
    return sentence.length === 1 || DIGITS.some((digit) => wordsOf(this.rules.toSpoken(digit)).join(" ") === sentence);
  }
}
