import { toCardinal, toOrdinal } from "n2words/en-US";

/** A number as written, with or without thousands separators and decimals. */
export const NUMBER = String.raw`(?:(?<!\d)(?:\d{1,3}(?:,\d{3}){1,7}(?!\d)|\d{1,24}(?!\d))(?:\.\d{1,24})?|(?<![\w.])\.\d{1,24})`;

const DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

export function eachDigit(digits: string): string {
  return digits.replace(/\d/g, (digit) => `${DIGITS[Number(digit)]} `).trim();
}

export function cardinal(value: string | number): string {
  return toCardinal(BigInt(value)).replaceAll("-", " ");
}

export function ordinal(value: string | number): string {
  return BigInt(value) === 0n ? "zeroth" : toOrdinal(BigInt(value)).replaceAll("-", " ");
}

/** Says a match of `NUMBER`. */
export function decimal(written: string): string {
  const [whole = "", fraction] = written.replaceAll(",", "").split(".");
  const words = whole === "" ? "" : cardinal(whole);
  return fraction === undefined ? words : `${words} point ${eachDigit(fraction)}`.trim();
}

/** Two digits as in a year or a time: "oh five", "fifteen". */
export function pair(digits: string): string {
  return digits.startsWith("0") ? `oh ${eachDigit(digits.slice(1))}` : cardinal(digits);
}

export function year(digits: string): string {
  if (digits.length === 2) return digits === "00" ? "oh oh" : pair(digits);
  if (/^0|^\d00\d$/.test(digits)) return cardinal(digits);
  return `${cardinal(digits.slice(0, 2))} ${digits.endsWith("00") ? "hundred" : pair(digits.slice(2))}`;
}

/** A number and its noun, given as "foot|feet" or as a singular that takes an "s". */
export function counted(written: string, noun: string): string {
  return `${decimal(written)} ${nounFor(written, noun)}`;
}

export function nounFor(written: string, noun: string): string {
  const [one = "", many = `${one}s`] = noun.split("|");
  return /^0?1$/.test(written) ? one : many;
}
