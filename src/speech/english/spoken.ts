import { stripMarkup } from "../markup/strip-markup.js";
import { withoutUnopenedReasoning } from "../markup/unopened-reasoning.js";
import { isStageDirection } from "./asides.js";
import { ADDRESS_RULES } from "./spoken/addresses.js";
import { CODE_RULES, PHONE_RULES } from "./spoken/codes.js";
import { DATE_RULES, WEEKDAY_RULES } from "./spoken/dates.js";
import { GROUPING_RULES } from "./spoken/grouping.js";
import { MONEY_RULES } from "./spoken/money.js";
import { NUMBER_RULES } from "./spoken/quantities.js";
import { applyRules } from "./spoken/rule.js";
import { TIME_RULES } from "./spoken/times.js";
import { SHORT_FORM, SYMBOL_RULES, TITLE_RULES } from "./spoken/titles-and-symbols.js";

export { sayDigits } from "./spoken/codes.js";
export { sayDate } from "./spoken/dates.js";
export { sayTime } from "./spoken/times.js";

const WORD_RULES = [...ADDRESS_RULES, ...TITLE_RULES, ...WEEKDAY_RULES];
/** The most specific shapes come first: each rule sees only the digits that earlier ones left. */
const DIGIT_RULES = [...MONEY_RULES, ...DATE_RULES, ...PHONE_RULES, ...TIME_RULES, ...CODE_RULES, ...NUMBER_RULES];
/** Words that no rule would change. The stream asks about such text after every word. */
const PLAIN_WORDS = /^[A-Za-z](?:[A-Za-z'’]|,? (?=[A-Za-z]))*[,.?!]?$/;
const MAX_PASSES = 6;

/**
 * Writes English text out as it is said: no digits, symbols, markup or JSON are left.
 * @example toSpoken("It is $5.") // "It is five dollars."
 */
export function toSpoken(text: string): string {
  if (typeof text !== "string") throw new TypeError(`toSpoken needs a string, not ${typeof text}.`);
  // One rule's words can complete another's pattern, so go on until nothing changes.
  let spoken = withoutUnopenedReasoning(text);
  for (let pass = 0, before = ""; pass < MAX_PASSES && spoken !== before; pass++) {
    before = spoken;
    spoken = PLAIN_WORDS.test(spoken) && !SHORT_FORM.test(spoken) ? spoken : sayOnce(spoken);
  }
  return spoken;
}

function sayOnce(text: string): string {
  const prose = stripMarkup(text, isStageDirection)
    .replace(/\d?[¼-¾⅐-⅞]/g, (fraction) => fraction.replace(/^\d/, "$& "))
    .replace(/[\p{No}\uff01-\uff5e]/gu, (form) => (/[²³]/.test(form) ? form : form.normalize("NFKC")))
    .replaceAll("⁄", "/")
    .replace(/[‐‑‒−]/g, "-");
  const lines = prose.split("\n").map(sayLine).filter(Boolean);
  return lines
    .map((line, index) => (index < lines.length - 1 && !/[.!?,:;]$/.test(line) ? `${line}.` : line))
    .join(" ");
}

function sayLine(line: string): string {
  // A thin space is left only between the groups of a number.
  const spaced = line.replace(/[^\S\u2009\u202f]+/g, " ").trim();
  const text = applyRules(
    /\d\D\d\d/.test(spaced) ? applyRules(spaced, GROUPING_RULES).replace(/\s/g, " ") : spaced,
    WORD_RULES,
  );
  return applyRules(/\d/.test(text) ? applyRules(text, DIGIT_RULES) : text, SYMBOL_RULES).trim();
}
