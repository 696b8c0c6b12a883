import type { Word } from "./tokens.js";
import { classOf } from "./word-classes.js";

/** A number in any of its forms. "10:15" and "ten fifteen" both have the parts 10 and 15. */
export interface Numeral {
  parts: string[];
  /** The parts were set apart by a point or a colon, so "1.50" is not 150. */
  pointed: boolean;
  ordinal: boolean;
  clock: boolean;
}

const valued = (words: string, first: number, step: number): [string, number][] =>
  words.split(/\s+/).map((word, index) => [word, first + index * step]);
const CARDINALS = new Map([
  ...valued("zero one two three four five six seven eight nine ten eleven twelve", 0, 1),
  ...valued("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13, 1),
  ...valued("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
]);
const ORDINALS = new Map([
  ...valued("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1, 1),
  ...valued("thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth", 13, 1),
  ["thirtieth", 30],
]);
const SCALES = new Map([
  ["dozen", 12],
  ["hundred", 100],
  ["thousand", 1e3],
  ["million", 1e6],
]);
const MINUTES = new Map([
  ["half past", "30"],
  ["five past", "05"],
  ["ten past", "10"],
  ["quarter past", "15"],
  ["twenty past", "20"],
  ["twenty to", "40"],
  ["quarter to", "45"],
]);
const CURRENCY = /^(?:dollar|pound|euro)s?$/;

/** The number that starts at a word, and how many words it takes. */
export function readNumber(words: readonly Word[], start: number): { number: Numeral; length: number } | undefined {
  // A comma ends a number, unless it only groups digits that are said one by one.
  const isDigit = (index: number): boolean =>
    /^oh?$/.test(words[index]?.word ?? "") || (CARDINALS.get(words[index]?.word ?? "") ?? 10) < 10;
  const goesOn = (index: number): boolean =>
    words[index]?.pause === "," && index > start + 1 && [0, 1, 2].every((back) => isDigit(index - back));
  const at = (index: number): string =>
    index > start && words[index]?.pause && !goesOn(index) ? "" : (words[index]?.word ?? "");
  const number: Numeral = { parts: [], pointed: false, ordinal: false, clock: false };
  // "Half five" is half past.
  const lead = at(start) === "half" && at(start + 1) !== "past" ? 1 : 2;
  const isHour = (CARDINALS.get(at(start + lead)) ?? Number(at(start + lead) || NaN)) <= 12;
  const minutes = isHour ? MINUTES.get(lead === 1 ? "half past" : `${at(start)} ${at(start + 1)}`) : undefined;
  let index = minutes ? start + lead : start;
  while (!number.ordinal) {
    const [word, begun] = [at(index), number.parts.length > 0];
    const spelt = readSpelt(at, index);
    if (/^\d/.test(word)) {
      // A year after a day is a number of its own.
      if (number.parts.length === 1 && /^\d\d? 20\d\d$/.test(`${number.parts[0]} ${word}`)) break;
      number.parts.push(...word.replace(/[,a-z]/g, "").split(/[.:]/));
      number.pointed ||= /[.:]/.test(word);
      number.clock ||= word.includes(":");
      number.ordinal = /[a-z]/.test(word);
      index++;
    } else if (spelt) {
      number.parts.push(String(spelt.value));
      [index, number.ordinal] = [spelt.end, spelt.ordinal];
    } else if (
      begun &&
      /^(?:oh?|point)$/.test(word) &&
      (CARDINALS.has(at(index + 1)) || isDigit(index + 1) || (word !== "point" && number.parts.length > 2))
    ) {
      if (word === "point") number.pointed = true;
      else number.parts.push("0");
      index++;
    } else break;
  }
  if (number.parts.length === 0) return undefined;
  if (Number(minutes) > 30) number.parts = [String(Number(number.parts[0]) - 1 || 12)];
  if (minutes) Object.assign(number, { parts: [...number.parts, minutes], pointed: true, clock: true });
  const centsAt = index + (at(index + 1) === "and" ? 2 : 1);
  const cents = CURRENCY.test(at(index)) ? readSpelt(at, centsAt) : undefined;
  if (cents && /^(?:cents?|pence)$/.test(at(cents.end))) {
    Object.assign(number, { parts: [...number.parts, String(cents.value).padStart(2, "0")], pointed: true });
    index = cents.end;
  }
  if (number.parts.length > 1 && number.parts.at(-1) === "00") number.parts.pop();
  if (number.parts.length === 1 || number.clock) number.parts[0] = (number.parts[0] ?? "").replace(/^0(?=\d$)/, "");
  // The letter of "14B" is part of it. An "a" is one only if no word follows that it could be the article of.
  const isLetter =
    at(index) === "a"
      ? !at(index + 1) || (classOf(at(index + 1)) ?? "THING") !== "THING"
      : /^[b-hj-np-z]$/.test(at(index));
  if (isLetter) number.parts.push(at(index++));
  return { number, length: index - start };
}

/** One number in words, as "two hundred and five" is. "Ten fifteen" is two. */
function readSpelt(
  at: (index: number) => string,
  start: number,
): { value: number; end: number; ordinal: boolean } | undefined {
  let [total, group, room, end, ordinal] = [0, 0, Infinity, start, false];
  for (let index = start; !ordinal; index++) {
    const word = at(index);
    const small = CARDINALS.get(word) ?? ORDINALS.get(word);
    const scale = SCALES.get(word === "grand" && index > start ? "thousand" : word);
    if (small !== undefined && small < room && (small > 0 || index === start)) {
      [group, room, ordinal] = [group + small, small >= 20 ? 10 : 0, ORDINALS.has(word)];
    } else if (scale === 100) [group, room] = [(group || 1) * scale, scale];
    else if (scale) [total, group, room] = [total + (group || 1) * scale, 0, scale];
    else if (word === "a" && index === start && SCALES.has(at(index + 1))) continue;
    else if (word === "and" && SCALES.has(at(index - 1)) && index > start) continue;
    else break;
    end = index + 1;
  }
  return end > start ? { value: total + group, end, ordinal } : undefined;
}

/** A code's leading zero is left out, since an "oh" before a number is taken for a hesitation. */
export function digitsOf({ parts, pointed }: Numeral): string {
  return pointed ? parts.join("") : parts.join("").replace(/^0(?=\d{4})/, "");
}

/** Whether two numbers have the same digits, with any point in the same place. */
export function sameNumber(one: Numeral, other: Numeral): boolean {
  const cuts = ({ parts }: Numeral): number[] => parts.map((_, index) => parts.slice(0, index).join("").length);
  const keepsPoint = (a: Numeral, b: Numeral): boolean => !a.pointed || cuts(a).every((cut) => cuts(b).includes(cut));
  return digitsOf(one) === digitsOf(other) && keepsPoint(one, other) && keepsPoint(other, one);
}
