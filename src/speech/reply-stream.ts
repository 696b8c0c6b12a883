import type { Evidence, Language } from "./language.js";
import { RepeatFilter } from "./repeats.js";
import { type SpeechPart, SpeechStream, type StreamedPart } from "./speech-stream.js";

/** Each part is judged with its sentence so far. A longer one counts as two, or the work would grow as its square. */
const MAX_JUDGED_CHARS = 500;

/**
 * One streamed reply of a model's, as the parts that may be spoken. It ends at a false claim, since what follows builds
 * on that. Only a clause that sounds like such a claim waits for the end of its sentence.
 */
export class ReplyStream {
  /** A sentence claimed an action that the evidence lacks. */
  withheld = false;
  /** The reply passed `MAX_SPEECH_CHARS`. */
  cutShort = false;
  readonly #stream: SpeechStream;
  readonly #repeats: RepeatFilter;
  #sentence = "";
  #held: StreamedPart[] = [];

  constructor(
    private readonly language: Language,
    silentIds: ReadonlySet<string>,
    private readonly evidence: Evidence,
  ) {
    this.#stream = new SpeechStream(language, silentIds);
    this.#repeats = new RepeatFilter(language);
  }

  push(chunk: string): SpeechPart[] {
    return this.withheld ? [] : this.#stream.push(chunk).flatMap((part) => this.#check(part));
  }

  /** Gives what was held back. More text may follow. */
  flush(): SpeechPart[] {
    this.cutShort ||= this.#stream.isCutShort;
    const parts = this.#stream.flush().flatMap((part) => this.#check(part));
    this.withheld ||= this.#held.length > 0;
    return [...parts, ...this.#repeats.flush()];
  }

  #check(part: StreamedPart): SpeechPart[] {
    if (this.withheld) return [];
    const sentence = `${this.#sentence} ${part.written}`.trim();
    const isLong = sentence.length > MAX_JUDGED_CHARS;
    this.#sentence = !part.goesOn ? "" : isLong ? part.written : sentence;
    this.#held.push(part);
    if (/* guard: claims */ this.language.claimsFalsely?.(sentence, this.evidence)) {
      this.withheld = !part.goesOn || isLong;
      return [];
    }
    return this.#held.splice(0).flatMap((each) => this.#repeats.push(each));
  }
}
