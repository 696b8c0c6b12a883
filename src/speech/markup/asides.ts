import type { Aside } from "../language.js";
import type { Reader, Scan } from "./reader.js";

const MAX_ASIDE = 80;
const CLOSERS: Readonly<Record<string, string>> = { "[": "]", "(": ")", "<": ">" };

export type IsStageDirection = (aside: Aside) => boolean;

/** Skips a stage direction that opens here. `before` is the last character written, spaces aside. */
export function* skipStageDirection(reader: Reader, before: string, isDirection: IsStageDirection): Scan<boolean> {
  const mark = yield* reader.at(0);
  const start = mark in CLOSERS ? 1 : yield* reader.span(0, mark === "*" ? /\*/ : /_/, 3);
  if (!/\p{L}/u.test(yield* reader.at(start))) return false;
  const words = yield* reader.span(start, /[\p{L} ,'’-]/u, MAX_ASIDE);
  const stop = yield* reader.span(words, /[.…]/, 3);
  if (!(yield* reader.has(CLOSERS[mark] ?? mark.repeat(start), stop))) return false;
  const end = stop + start;
  const gap = yield* reader.span(end, /[ \t]/, 4);
  const after = yield* reader.at(gap);
  if (mark === "[" && after === "(" && gap === end) return false;
  const isAlone = /[\n.!?…]/.test(before) && /^[\n\p{Lu}\d*_[(<"“¿¡]?$/u.test(after);
  const place = isAlone ? "alone" : /[\n\p{P}]/u.test(before) || /^\n?$/.test(after) ? "break" : "inside";
  const text = reader.seen(start, words);
  // These are tags, which may hide what follows.
  if (mark === "<" ? !text.includes(" ") : mark === "[" && /^(?:think|THINK|Think|THINKING)$/.test(text)) return false;
  const aside = { text, mark: mark === "<" ? "[" : mark, place } as Aside;
  if (!isDirection(aside)) return false;
  reader.skip(end);
  return true;
}
