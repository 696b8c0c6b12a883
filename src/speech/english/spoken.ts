import { stripMarkup } from "../markup/strip-markup.js";
import { ADDRESS_RULES } from "./spoken/addresses.js";
import { CODE_RULES, PHONE_RULES } from "./spoken/codes.js";
import { DATE_RULES } from "./spoken/dates.js";
import { MONEY_RULES } from "./spoken/money.js";
import { NUMBER_RULES } from "./spoken/quantities.js";
import { applyRules } from "./spoken/rule.js";
import { TIME_RULES } from "./spoken/times.js";
import { SYMBOL_RULES, TITLE_RULES } from "./spoken/titles-and-symbols.js";

export { sayDigits } from "./spoken/codes.js";
export { sayDate } from "./spoken/dates.js";
export { sayTime } from "./spoken/times.js";

/** The most specific shapes come first: each rule sees only the digits that earlier ones left. */
const DIGIT_RULES = [...MONEY_RULES, ...DATE_RULES, ...PHONE_RULES, ...TIME_RULES, ...CODE_RULES, ...NUMBER_RULES];
/** Words that no rule would change. The stream asks about such text after every word. */
const PLAIN_WORDS = /^(?!.*\b(?:Dr|Mrs?|Ms|Prof|[JS]r|vs)\b)[A-Za-z][A-Za-z ,'’]*$/;

/** Writes English text out as it is said: no digits, symbols, markup or JSON are left. */
export function toSpoken(text: string): string {
  if (typeof text !== "string") throw new TypeError(`toSpoken needs a string, not ${typeof text}.`);
  if (PLAIN_WORDS.test(text) && !/ [ ,]|,,/.test(text)) return text.trim();
  const prose = stripMarkup(text)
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
  const text = applyRules(applyRules(line.replace(/\s+/g, " ").trim(), ADDRESS_RULES), TITLE_RULES);
  return applyRules(/\d/.test(text) ? applyRules(text, DIGIT_RULES) : text, SYMBOL_RULES).trim();
}
