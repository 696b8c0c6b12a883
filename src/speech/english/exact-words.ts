import { anyOf, wordsOf } from "../words.js";

const EXACT = new RegExp(
  anyOf(`no, not, never, none, nothing, neither, nor, without, cannot, unable, unavailable,
    (?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should|must)nt,
    zero, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, (?:thir|four|fif|six|seven|eigh|nine)teen,
    (?:twen|thir|for|fif|six|seven|eigh|nine)ty, hundred, thousand, million, half, noon, midnight, today, tonight, tomorrow,
    (?:mon|tues|wednes|thurs|fri|satur|sun)day, january, february, march, april, june, july, august, september, october,
    november, december`),
);

/** Whether a clause holds a denial, a number or a day. "One" and "may" are mostly small talk. */
export function needsExactWords(text: string): boolean {
  return EXACT.test(wordsOf(text).join(" "));
}
