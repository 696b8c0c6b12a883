import type { Reader, Scan } from "./reader.js";

const MAX_KEYS = 40;
const MAX_EMPHASIS = 60;

/** Takes keypad keys that start with a star, such as `*72#`. Gives nothing if the star is emphasis, as in `*72*`. */
export function* takeKeys(reader: Reader): Scan<string | undefined> {
  const end = yield* reader.span(0, /[\d*#]/, MAX_KEYS);
  const run = reader.seen(0, end);
  // The keys may stand in emphasis themselves.
  const [, , inner] = /^(\*+)(\*.*[\d#])\1$/.exec(run) ?? [];
  const keys = inner ?? run;
  const isCode =
    /^\*.*\d.*#$/.test(keys) || (/^\*\d+(?:\*\d+)*$/.test(keys) && (inner || !(yield* closes(reader, end))));
  if (!isCode) return undefined;
  reader.skip(end);
  return keys;
}

/** Whether a star closes emphasis before the sentence ends. */
function* closes(reader: Reader, from: number): Scan<boolean> {
  for (let offset = from, last = "0"; offset < from + MAX_EMPHASIS; offset++) {
    const next = yield* reader.at(offset);
    if (next === "*") return last !== " ";
    if (next === "" || next === "\n" || (next === " " && /[.!?]/.test(last))) break;
    last = next;
  }
  return false;
}
