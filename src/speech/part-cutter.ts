import type { Language } from "./language.js";

export interface SpeechPart {
  /** The cleaned text, for transcripts and the history. */
  written: string;
  /** Its spoken form, for TTS. */
  spoken: string;
}

/** A part of a stream. Its sentence may go on in the next one. */
export interface StreamedPart extends SpeechPart {
  goesOn?: true;
}

export type SpeechRules = Pick<Language, "splitSentences" | "toSpoken" | "isStageDirection">;

/** In spoken characters. A longer part keeps a local voice silent for too long while it is synthesised. */
const MAX_PART = 100;
/** A shorter clause is over before the next part has been synthesised. */
const MIN_CLAUSE = 12;
/** In written characters: text that has no good place to cut is cut here. */
const MAX_HELD = 200;
const MAX_CUTS_TRIED = 6;
/**
 * How many characters the rules are given, over a whole text, to judge it after every word. That lasts for minutes of
 * prose. Past it, text is judged once for each part and by its written length, so that no text holds up other calls.
 */
const CAREFUL_CHARS = 30_000;
/** What asking the rules costs apart from the text, in the same characters. */
const ASKING_CHARS = 15;
/** How far around a cut is looked at after that. */
const NEAR_CUT = 12;
/** A thin space joins the groups of a number. */
const SPACE = /[^\S\u2009\u202f]/;
const CLAUSE_END = /[,;:—–，；、]["'”’)]?$/;
/** Marks that end a word with no space after them. */
const ENDS_WORD = /[。！？，；、]/;
const CONTENT = /[\p{L}\p{N}]/u;

/** Cuts clean text into parts, a character at a time. */
export class PartCutter {
  private held = "";
  private isFirst = true;
  private care = CAREFUL_CHARS;
  private parts: StreamedPart[] = [];

  constructor(private readonly rules: SpeechRules) {}

  push(text: string): StreamedPart[] {
    for (const character of text) this.add(character);
    return this.parts.splice(0);
  }

  private add(character: string): void {
    const isBetweenWords = this.held === "" || this.held.endsWith(" ");
    if (SPACE.test(character)) {
      if (!isBetweenWords) this.endWord();
      if (character === "\n" && this.care <= 0) this.releaseSentences("");
      if (character === "\n") this.release(this.held.length);
      else if (this.held !== "" && !this.held.endsWith(" ")) this.held += " ";
      return;
    }
    this.held += character;
    if (this.care > 0 && isBetweenWords && /\p{P} \S+$/u.test(this.held)) this.releaseSentences("");
    if (ENDS_WORD.test(character)) this.endWord();
    if (this.held.length >= MAX_HELD) this.release(this.held.lastIndexOf(" ") + 1 || this.held.length, true);
  }

  private endWord(): void {
    if (this.care <= 0) {
      if (this.held.length <= MAX_PART) return;
      this.releaseSentences("");
      this.shorten();
      return this.held.length > MAX_PART ? this.release(this.held.length, true) : undefined;
    }
    this.shorten();
    // A sentence that ends here even before a lower-case word need not wait for that word.
    if (/\p{P}(?: \S+)?$/u.test(this.held)) this.releaseSentences(" x");
    if (this.isFirst) this.releaseFirstClause();
  }

  private releaseSentences(nextWord: string): void {
    this.care -= this.held.length / 4;
    for (const sentence of this.rules.splitSentences(this.held + nextWord).slice(0, -1)) {
      const start = this.held.indexOf(sentence);
      if (start >= 0) this.release(start + sentence.length);
    }
  }

  private releaseFirstClause(): void {
    const { held } = this;
    const isClause = (end: number): boolean => end >= MIN_CLAUSE && CLAUSE_END.test(held.slice(0, end));
    const lastGap = held.lastIndexOf(" ");
    if (isClause(lastGap) && !/\d\S{0,3} \d\S*$/.test(held) && this.isSafeCut(lastGap)) this.release(lastGap, true);
    // After a number or a colon, the next word decides: "March 4, 2027", "code: 4821".
    else if (isClause(held.length) && !/(?:\d\S{0,3}|:)$/.test(held)) this.release(held.length, true);
  }

  /** Cuts at the last clause that fits, or else between words. */
  private shorten(): void {
    while (this.spokenLength(this.held.length) > MAX_PART) {
      const gaps = [...this.held.matchAll(/ /g)].map((gap) => gap.index).reverse();
      const clauses = gaps.filter((gap) => gap >= MIN_CLAUSE && CLAUSE_END.test(this.held.slice(0, gap)));
      // The last two gaps come last, so that the sentence's end is not left as a lone word.
      const choices = [...clauses, ...gaps.slice(2), ...gaps.slice(0, 2)];
      const tries = this.care > 0 ? MAX_CUTS_TRIED : 2;
      const fitting: number[] = [];
      for (const gap of choices) {
        if (fitting.length < tries && this.spokenLength(gap) <= MAX_PART) fitting.push(gap);
      }
      const cut = fitting.find((gap) => this.isSafeCut(gap)) ?? fitting[0];
      if (cut === undefined) return;
      this.release(cut, true);
    }
  }

  private spokenLength(end: number): number {
    return this.care > 0 ? this.say(this.held.slice(0, end)).length : end;
  }

  private say(text: string): string {
    const spoken = this.rules.toSpoken(text);
    // Text that the rules change costs them several times as much.
    this.care -= (text.length + ASKING_CHARS) / (spoken === text ? 4 : 1);
    return spoken;
  }

  /** Whether the two sides say apart what they say together, as "$5" and "million" do not. */
  private isSafeCut(at: number): boolean {
    const say = (text: string): string => this.say(text).replace(/[\s\p{P}]/gu, "");
    const reach = this.care > 0 ? MAX_HELD : NEAR_CUT;
    const [before, after] = [this.held.slice(Math.max(0, at - reach), at), this.held.slice(at, at + reach)];
    return say(before) + say(after) === say(before + after);
  }

  private release(end: number, goesOn = false): void {
    const written = tidy(this.held.slice(0, end));
    this.held = this.held.slice(end).trimStart();
    const spoken = CONTENT.test(written) ? this.rules.toSpoken(written) : "";
    if (!CONTENT.test(spoken)) return;
    this.parts.push(goesOn ? { written, spoken, goesOn } : { written, spoken });
    this.isFirst = false;
  }
}

/** Clears up the punctuation that removed text leaves behind. */
function tidy(text: string): string {
  return text
    .replace(/\([\s,#]*\)|""|''|“”/g, "")
    .replace(/(?:[\s,:]|(?<!\d)#)+([,.)])(?!\d)/g, "$1")
    .replace(/^(?:[\s,;:!?)]|\.(?!\d))+/, "")
    .replace(/ +/g, " ")
    .trim();
}
