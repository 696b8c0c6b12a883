import { type IsStageDirection, skipStageDirection } from "./asides.js";
import { skipCall, skipJson } from "./data.js";
import { takeKeys } from "./keys.js";
import { type Reader, type Scan, TextFilter } from "./reader.js";
import { skipBracketToken, skipTag } from "./tags.js";

const MAX_LINK = 500;
const WORD = /[\p{L}\p{N}]/u;
const PLAIN = /[a-z\d ,.?:;'"()$%@/-]/i;
/** Text that the scanner would leave as it is. The rules of speech ask about such text after every word. */
const NO_MARKUP = /^(?!1\. )[a-z\d$][a-z\d ,.?;'"$%@/-]*$/i;
const UNSEEN =
  /[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{Cc}\p{Cs}\p{Co}\u2500-\u27bf•‣⁃\ufffd]/u;
const ZERO_WIDTH = /\p{Variation_Selector}|\u20e3|(?!\u200c)\p{Cf}/u;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " }));
/** The labels of the ReAct prompt format, whose lines are a model's notes to itself. */
const NOTE_LABELS = ["thought:", "reasoning:", "observation:", "action input:", "tool call:", "function call:"];

/** A filter that leaves only prose. A "\n" in its output is a break between lines or blocks. */
export function markupFilter(isStageDirection?: IsStageDirection): TextFilter {
  return /* guard: markup */ new TextFilter((reader, write) =>
    new MarkupScanner(reader, write, isStageDirection).run(),
  );
}

export function stripMarkup(text: string, isStageDirection?: IsStageDirection): string {
  return NO_MARKUP.test(text) ? text : markupFilter(isStageDirection).end(text);
}

class MarkupScanner {
  private last = "\n";
  /** The same, spaces aside. */
  private lastMark = "\n";
  private nextItem = 1;

  constructor(
    private readonly reader: Reader,
    private readonly output: (text: string) => void,
    private readonly isStageDirection: IsStageDirection | undefined,
  ) {}

  *run(): Scan {
    const { reader } = this;
    yield* this.skipLineMarks();
    for (let next = yield* reader.at(0); next !== ""; next = yield* reader.at(0)) {
      const startsWord = /[a-z]/i.test(next) && !WORD.test(this.last);
      if (startsWord && (yield* skipCall(reader))) this.write(" ");
      else if ("*_[(<".includes(next) && (yield* this.skipAside())) this.write(" ");
      else if (PLAIN.test(next)) this.write(this.take(1, next));
      else if (next === "\n") yield* this.breakLine();
      else this.write(yield* this.replace(next));
    }
  }

  private write(text: string): void {
    this.output(text);
    this.last = text.at(-1) ?? this.last;
    if (this.last !== " ") this.lastMark = this.last;
  }

  private *skipAside(): Scan<boolean> {
    const { reader, isStageDirection } = this;
    if (!isStageDirection || WORD.test(this.last)) return false;
    return yield* skipStageDirection(reader, this.lastMark, isStageDirection);
  }

  private take(count: number, replacement: string): string {
    this.reader.skip(count);
    return replacement;
  }

  private *breakLine(): Scan {
    // The space goes first, so that a finished sentence does not wait for the next line.
    this.write(this.take(1, " "));
    const indent = yield* this.reader.span(0, /[ \t]/, 64);
    if (!/\p{Ll}/u.test(yield* this.reader.at(indent))) this.write("\n");
    yield* this.skipLineMarks();
  }

  /** Headings, quotes, bullets, rules, list numbers and labels at the start of a line. */
  private *skipLineMarks(): Scan {
    const { reader } = this;
    for (;;) {
      reader.skip(yield* reader.span(0, /[ \t]/, 64));
      const marks = yield* reader.span(0, /[-#>*+=|:_–—]/, 64);
      if (marks === 0 || (marks < 64 && /\S/.test(yield* reader.at(marks)))) break;
      reader.skip(marks);
    }
    for (const item of new Set([this.nextItem, 1])) {
      if (!(yield* reader.has(`${item}. `)) && !(yield* reader.has(`${item}) `))) continue;
      this.nextItem = item + 1;
      return reader.skip(`${item}. `.length);
    }
    if (yield* reader.has("final answer:")) return reader.skip("final answer:".length);
    let isNote = (yield* reader.has("action: ")) && (yield* reader.at(yield* reader.span(8, /[a-z]/, 32))) === "_";
    for (const label of NOTE_LABELS) isNote ||= yield* reader.has(label);
    while (isNote && !/^[\n{]?$/.test(yield* reader.at(0))) reader.skip(1);
  }

  /** Consumes the construct that starts with this character, and gives what is left of it. */
  private *replace(next: string): Scan<string> {
    const { reader } = this;
    switch (next) {
      case "<":
        return (yield* skipTag(reader)) ?? this.take(1, next);
      case "[":
        return (yield* skipBracketToken(reader)) || (yield* skipJson(reader)) ? " " : this.take(1, "");
      case "{":
        return (yield* skipJson(reader)) ? " " : this.take(1, " ");
      case "]":
        return this.take((yield* reader.at(1)) === "(" ? yield* this.through(/[^)\s]/, ")") : 1, "");
      case "【":
        return this.take(yield* this.through(/[^【】\s]/, "】"), " ");
      case "!":
        return this.take(1, /\s/.test(this.last) && (yield* reader.at(1)) === "[" ? "" : next);
      case "`":
      case "~":
        return yield* this.fence(next);
      case "*":
        return (WORD.test(this.last) ? undefined : yield* takeKeys(reader)) ?? (yield* this.emphasis(next));
      case "_":
        return yield* this.emphasis(next);
      case "&":
        return yield* this.entity();
      case "\\":
        return (yield* reader.has("\\n")) ? this.take(2, " ") : this.take(1, "");
      case "|":
        return this.take(1, this.last === "\n" ? "" : ", ");
      case "\u2009":
      case "\u202f":
        // A thin space stays only between thousands.
        return this.take(1, /\d/.test(this.last) && (yield* reader.span(1, /\d/, 4)) === 4 ? next : " ");
      case "◁":
        if (!(yield* reader.has("◁think▷"))) break;
        yield* reader.skipPast("◁/think▷");
        return " ";
      case "}":
        return this.take(1, " ");
    }
    const isPair = /[\ud800-\udbff]/.test(next) && /[\udc00-\udfff]/.test(yield* reader.at(1));
    const character = reader.seen(0, isPair ? 2 : 1);
    return this.take(character.length, ZERO_WIDTH.test(character) ? "" : UNSEEN.test(character) ? " " : character);
  }

  /** The length up to and with `closer`, or 1 if it does not come. */
  private *through(inside: RegExp, closer: string): Scan<number> {
    const end = yield* this.reader.span(1, inside, MAX_LINK);
    return (yield* this.reader.at(end)) === closer ? end + 1 : 1;
  }

  private *fence(mark: string): Scan<string> {
    const length = yield* this.reader.span(0, mark === "`" ? /`/ : /~/, 8);
    this.reader.skip(length);
    if (length < 3) return mark === "~" && length === 1 ? mark : "";
    yield* this.reader.skipPast(mark.repeat(length));
    return "\n";
  }

  /** Keeps the marks that are not emphasis: a_b, 2*3, 2 * 3. */
  private *emphasis(mark: string): Scan<string> {
    const after = yield* this.reader.at(1);
    const around = this.last + after;
    const isKept = mark === "_" ? WORD.test(this.last) && WORD.test(after) : /^(?:\d\d| {2})$/.test(around);
    if (isKept) return this.take(1, mark);
    // The whole run goes, or the second star of "**72" would pass for a key.
    return this.take(mark === "*" ? yield* this.reader.span(0, /\*/, 3) : 1, "");
  }

  private *entity(): Scan<string> {
    const end = yield* this.reader.span(1, /[#\w]/, 8);
    const name = this.reader.seen(1, end);
    if (name.length < 2 || (yield* this.reader.at(end)) !== ";") return this.take(1, "&");
    if (!/^#(?:\d+|x[\da-f]+)$/i.test(name)) return this.take(end + 1, ENTITIES.get(name) ?? " ");
    const character = String.fromCodePoint(Math.min(Number(`0${name.slice(1)}`), 0x10ffff));
    return this.take(end + 1, /[\p{L}\p{N}'’"$%&]/u.test(character) ? character : " ");
  }
}
