import type { Reader, Scan } from "./reader.js";

const MAX_NAME = 64;
const MAX_INDENT = 64;
const MAX_BARE_VALUE = 120;
const MAX_FIRST_STRING = 500;
const LITERAL = /^(?:true|false|null|none|undefined|nan)$/i;

/** Skips JSON, or its JavaScript or Python look-alike, that starts here. */
export function* skipJson(reader: Reader): Scan<boolean> {
  if (!(yield* startsJson(reader))) return false;
  yield* skipBrackets(reader);
  return true;
}

/** Skips a tool call written as `name(arguments)` or `tool_name {json}`. */
export function* skipCall(reader: Reader): Scan<boolean> {
  const end = yield* reader.span(0, /[\w.]/, MAX_NAME);
  const isCodeName = /[a-z\d]_[a-z]|^[a-z]+[A-Z][a-z]|^(?:functions?|tools?)\.\w/.test(reader.seen(0, end));
  if ((yield* reader.at(end)) === "(") {
    const word = yield* reader.span(end + 1, /\w/, MAX_NAME);
    const marks = word > end + 1 ? /=/ : /[{["')]/;
    if (!isCodeName && !marks.test(yield* reader.at(word))) return false;
    reader.skip(end);
    yield* skipBrackets(reader);
    return true;
  }
  if (!isCodeName) return false;
  const next = yield* reader.span(end, /[\s:]/, 4);
  if ((yield* reader.at(next)) !== "{" && !(yield* reader.has("[args]", next))) return false;
  reader.skip(next);
  return true;
}

function* startsJson(reader: Reader): Scan<boolean> {
  const first = yield* reader.span(1, /\s/, MAX_INDENT);
  const next = yield* reader.at(first);
  if (next === "\\") return true;
  if (/["'“]/.test(next)) return yield* isDataString(reader, first);
  if ((yield* reader.at(0)) === "{") {
    const key = yield* reader.span(first, /\w/, MAX_NAME);
    return /[a-z_]/i.test(next) && /[:=]/.test(yield* reader.at(key));
  }
  if (next === "{") return true;
  const end = yield* reader.span(first, /[^\][{"]/, MAX_BARE_VALUE);
  const items = reader.seen(first, end).split(",");
  const isList = items.length > 1 || (yield* reader.at(end)) === "]";
  return isList && items.every((item) => /^[-\d.]*$/.test(item.trim()) || LITERAL.test(item.trim()));
}

/** A key or an item is followed by a separator. A quotation in prose is not. */
function* isDataString(reader: Reader, start: number): Scan<boolean> {
  const quote = (yield* reader.at(start)).replace("“", "”");
  const end = yield* reader.span(start + 1, new RegExp(`[^${quote}\\\\]`), MAX_FIRST_STRING);
  const stop = yield* reader.at(end);
  if (stop === "") return !reader.seen(start, end).includes(" ");
  if (stop !== quote) return stop === "\\";
  return /^[:,\]}]?$/.test(yield* reader.at(yield* reader.span(end + 1, /\s/, MAX_INDENT)));
}

/** Skips to the matching bracket, or to where prose resumes after data that was cut off. */
function* skipBrackets(reader: Reader): Scan {
  let depth = 0;
  do {
    const next = yield* reader.at(0);
    if (next === "") return;
    if (next === '"' || next === "'") {
      yield* skipString(reader, next);
    } else if (/[\p{L}\d]/u.test(next)) {
      const end = yield* reader.span(0, /[\p{L}\d_'’]/u, MAX_NAME);
      if (yield* isProse(reader, end)) return;
      reader.skip(end);
    } else {
      if ("{[(".includes(next)) depth++;
      if ("}])".includes(next)) depth--;
      yield* skipCharacter(reader);
    }
  } while (depth > 0);
}

function* isProse(reader: Reader, wordEnd: number): Scan<boolean> {
  const word = reader.seen(0, wordEnd);
  if (/^\d/.test(word) || LITERAL.test(word) || /[:=\\]/.test(yield* reader.at(wordEnd))) return false;
  const stop = yield* reader.span(wordEnd, /[^}\])=:]/, MAX_BARE_VALUE);
  const mark = yield* reader.at(stop);
  // A colon is a sign of data only after a key: "at 9:30" is prose.
  return mark === ":" ? !/,\s*["']?\w+["']?$/.test(reader.seen(wordEnd, stop)) : !/[}\])=]/.test(mark);
}

function* skipString(reader: Reader, quote: string): Scan {
  reader.skip(1);
  for (let next = yield* reader.at(0); next !== "" && next !== quote; next = yield* reader.at(0)) {
    if (yield* reader.has("\n\n")) return;
    yield* skipCharacter(reader);
  }
  reader.skip(1);
}

function* skipCharacter(reader: Reader): Scan {
  const isEscape = (yield* reader.at(0)) === "\\" && (yield* reader.at(1)) !== "";
  reader.skip(isEscape ? 2 : 1);
}
