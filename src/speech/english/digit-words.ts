import type { DigitGroup } from "../language.js";
import { wordSet } from "../words.js";

const SMALL = [
  ...wordSet(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen`),
];
const TENS = [...wordSet("twenty thirty forty fifty sixty seventy eighty ninety")];
const VALUES = new Map([
  ...SMALL.map((word, value) => [word, value] as const),
  ...TENS.map((word, i) => [word, 20 + 10 * i] as const),
  ["nought", 0],
]);
/** Digits only next to a number word. A recogniser writes "four two" as "for two". */
const SOUND_ALIKE = new Map(Object.entries({ oh: 0, o: 0, won: 1, to: 2, too: 2, for: 4, fore: 4, ate: 8 }));
const REPEATS = new Map(Object.entries({ double: 2, triple: 3, treble: 3, quadruple: 4 }));
const SCALES = new Map(Object.entries({ hundred: 100, thousand: 1000 }));
const BETWEEN = /^(?:u+[hm]+|e+r+m*|a+h+|h?m+|and|then|dash|hyphen|space|slash)$/;

/** The digits that English words spell: "double four" is 44, "forty two" 42 and "six hundred and one" 601. */
export function digitWords(text: string): DigitGroup[] {
  const tokens = [...text.matchAll(/[a-z]+|\d+/gi)];
  const words = tokens.map(([word]) => word.toLowerCase());
  const groups: DigitGroup[] = [];
  /** The last group takes a value below this into itself. */
  let room = 0;
  for (const [i, { 0: written, index: start }] of tokens.entries()) {
    const [before = "", word = "", after = ""] = [words[i - 1], words[i], words[i + 1]];
    const end = start + written.length;
    const last = groups.findLast(({ digits }) => digits !== "");
    const follows = last !== undefined && /^[\s-]+(?:and\s+)?$/i.test(text.slice(last.end, start));
    const [value, scale] = [VALUES.get(word) ?? soundAlike(before, word, after), SCALES.get(word)];
    if (follows && (scale || (value && value < room && !REPEATS.has(before)))) {
      const sum = Number(last.digits);
      // In "two thousand four hundred", only the four is multiplied.
      last.digits = String(scale ? sum + (sum % 1000) * (scale - 1) : sum + (value ?? 0));
      last.end = end;
      groups.length = groups.lastIndexOf(last) + 1;
    } else if (value !== undefined) {
      const times = REPEATS.get(before);
      groups.push({ start: times ? tokens[i - 1]!.index : start, end, digits: String(value).repeat(times ?? 1) });
    } else if (REPEATS.has(word) && /^\d$/.test(after)) {
      groups.push({ start, end, digits: after.repeat((REPEATS.get(word) ?? 1) - 1) });
    } else if (BETWEEN.test(word)) groups.push({ start, end, digits: "" });
    if (word !== "and") room = scale ?? (value !== undefined && value >= 20 && before !== "double" ? 10 : 0);
  }
  return groups;
}

function soundAlike(before: string, word: string, after: string): number | undefined {
  const value = SOUND_ALIKE.get(word);
  if (value === undefined) return undefined;
  const isDigit = (other: string): boolean => VALUES.has(other) || SOUND_ALIKE.has(other) || /^\d$/.test(other);
  if (value === 0) return isDigit(before) || REPEATS.has(before) || VALUES.has(after) ? 0 : undefined;
  // "For two" may be a table for two, so such a word never begins a number.
  return REPEATS.has(before) || (isDigit(before) && isDigit(after)) ? value : undefined;
}
