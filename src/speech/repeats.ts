import type { SpeechRules, StreamedPart } from "./part-cutter.js";
import { wordsOf } from "./words.js";

const DIGITS = "0123456789".split("");
/** A phrase of up to this many words, this many times in a row, is a loop within a sentence. */
const MAX_PHRASE = 12;
const LOOP_TIMES = 4;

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
    const stutters = this.#stutters(part);
    const sentence = (this.#sentence += `${wordsOf(part.spoken).join(" ")} `);
    if (!part.goesOn) this.#sentence = "";
    if (stutters) return [];
    this.#held.push(part);
    if (part.goesOn) return this.#said.some((each) => each.startsWith(sentence)) ? [] : this.flush();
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

  /** Whether the part only carries on a loop, as in "I am sorry, I am sorry, ...". A number may repeat its digits. */
  #stutters({ spoken, written }: StreamedPart): boolean {
    if (this.#sentence === "" || /\p{N}/u.test(written)) return false;
    const added = wordsOf(spoken);
    const words = [...this.#sentence.trim().split(" "), ...added];
    for (let length = 1; length <= MAX_PHRASE; length++) {
      const span = Math.max(added.length + length, LOOP_TIMES * length);
      const tail = words.slice(-span);
      if (tail.length < span || !tail.every((word, i) => word === tail[i % length])) continue;
      return !tail.slice(0, length).every((word) => this.#spells(word));
    }
    return false;
  }

  /** "Five. Five. One." is a number that is read out. */
  #spells(sentence: string): boolean {
    return sentence.length === 1 || DIGITS.some((digit) => wordsOf(this.rules.toSpoken(digit)).join(" ") === sentence);
  }
}
