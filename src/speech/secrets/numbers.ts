import type { DigitGroup, Language } from "../language.js";

/** Groups of digits with nothing between them but punctuation and hesitation, such as "4111, um, one one". */
export interface WrittenNumber extends DigitGroup {
  groups: DigitGroup[];
}

const NUMERALS = /\p{Nd}+/gu;
const WORD = /[\p{L}\p{N}]/u;

/** The numbers in some text, whether in numerals or in the language's words. */
export function numbersIn(text: string, language: Language): WrittenNumber[] {
  const numerals = [...text.matchAll(NUMERALS)].map(({ 0: found, index: start }) => ({
    start,
    end: start + found.length,
    digits: found.replace(/\D/gu, asciiDigit),
  }));
  const groups = [...numerals, ...(language.digitWords?.(text) ?? [])].sort((a, b) => a.start - b.start);
  const numbers: WrittenNumber[] = [];
  let reach = 0;
  for (const group of groups) {
    const last = numbers.at(-1);
    const goesOn = last !== undefined && !WORD.test(text.slice(reach, group.start));
    if (group.digits === "") {
      if (goesOn) reach = group.end;
      continue;
    }
    reach = group.end;
    if (!goesOn) numbers.push({ ...group, groups: [group] });
    else {
      last.groups.push(group);
      last.digits += group.digits;
      last.end = group.end;
    }
  }
  return numbers;
}

/** Unicode keeps each script's ten digits together and in order. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** The text with each of some numbers, given in order, replaced by what `change` makes of it. */
export function replaceNumbers(text: string, numbers: readonly DigitGroup[], change: (old: string) => string): string {
  const heads = numbers.map(
    ({ start, end }, i) => text.slice(numbers[i - 1]?.end ?? 0, start) + change(text.slice(start, end)),
  );
  return heads.join("") + text.slice(numbers.at(-1)?.end ?? 0);
}

/** The numbers that may be part of a longer one. The "one" of "one moment" is not. */
export function dictatedIn(text: string, language: Language): WrittenNumber[] {
  const numbers = numbersIn(text, language);
  const alone = !WORD.test(replaceNumbers(text, numbers, () => ""));
  return numbers.filter(({ digits }) => alone || digits.length > 1);
}

/** The text with zeros for those numbers. It has as many words, so its turn takes as long to end. */
export function zeroNumbers(text: string, language: Language): string {
  return replaceNumbers(text, dictatedIn(text, language), (old) => old.replace(/\p{L}+|\p{Nd}/gu, "0"));
}
