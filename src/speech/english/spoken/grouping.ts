import { isAmount } from "./codes.js";
import { type Rule, rule } from "./rule.js";

const CODE = String.raw`\p{Sc}|\b(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|KRW|INR|MXN|BRL|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|Rs\.?|Fr\.|kr)`;
const MONEY_BEFORE = new RegExp(String.raw`(?:${CODE}) ?(?:-|[\d ,.]{1,16}[-–])?$`, "u");
const MONEY_AFTER = new RegExp(String.raw`^ ?(?:${CODE})(?![\p{L}\d])|^ (?:euros|yen|won|kron[eo]r|zł)`, "u");
/** Where these are used, a dot stands between thousands. */
const DOTTED_BEFORE = /(?:[€₺₫]|EUR|R\$|BRL|DKK|kr\.?) ?(?:-|[\d.]{1,16}[-–])?$/;
const DOTTED_AFTER = /^ ?(?:[€₺₫]|EUR\b|euros\b|BRL|DKK|kr\b)/;
/** A price by the litre has three decimals, and so may a number of millions. */
const HAS_DECIMALS = /^ ?(?:€|EUR|euros)? ?(?:\/ ?|per |a )(?:l\b|lit|kWh|gal)|^ ?(?:[a-z]+illion|[kmb]n?)\b/i;
/** The first group may be a number of its own: "May 3 250 people came", "2 500 mg tablets". */
const OWN_NUMBER = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|room|gate|floor|number|call|dial)[a-z]*\.? $/i;
const DOSE = /^ ?(?:m?[gl]|kg|mcg|milli\w+)\b/i;

function withCommas(whole: string, decimals: string): string {
  const grouped = whole.replace(/\D/g, "").replace(/\B(?=(?:\d{3})+$)/g, ",");
  return /\d/.test(decimals) ? `${grouped}.${decimals.slice(1)}` : grouped;
}

const DECIMALS = String.raw`([.,]\d{1,2}(?!\d)|[.,][-–—]{1,2}(?!\w))?`;
const grouped = (first: string, groups: string): RegExp =>
  new RegExp(String.raw`(?<![\d+]|\d[.,'’:/])(${first}${groups})${DECIMALS}(?![.,'’:/]?\d)`, "g");

/** Rewrites thousands as "1,250.00", which is all that later rules know. */
export const GROUPING_RULES: Rule[] = [
  // Swiss, typeset and Indian.
  rule(
    grouped(
      String.raw`[1-9]\d{0,2}`,
      String.raw`(?:(?:['’ʼ\u2009\u202f]\d{3}){1,6}|(?:,\d\d){1,6},\d{3}(?<=(?<!\d)\d\d?(?:,\d\d){1,6},\d{3}))`,
    ),
    ([, whole = "", decimals = ""]) => withCommas(whole, decimals),
  ),
  rule(
    grouped(String.raw`[1-9]\d{0,2}`, String.raw`(?:\.\d{3}){1,6}`),
    ([, whole = "", decimals = ""], { before, after }) => {
      const dots = whole.split(".").length - 1;
      const isMoney = MONEY_BEFORE.test(before) || MONEY_AFTER.test(after);
      const isDotted = (DOTTED_BEFORE.test(before) || DOTTED_AFTER.test(after)) && !HAS_DECIMALS.test(after);
      // Four groups may be an IP address, and three a phone number.
      const isMillions = dots > 1 && (isMoney || isAmount({ before, after }) || (dots === 2 && !/^\d{3}/.test(whole)));
      return decimals.startsWith(",") || isMillions || isDotted ? withCommas(whole, decimals) : undefined;
    },
  ),
  rule(grouped(String.raw`[1-9]\d{0,2}`, String.raw`(?: \d{3}){1,6}`), ([, whole = "", decimals = ""], around) => {
    const { before, after } = around;
    if (DOSE.test(after) || OWN_NUMBER.test(before) || /\d $/.test(before) || /^ \d{3}/.test(after)) return undefined;
    const isOne = MONEY_BEFORE.test(before) || MONEY_AFTER.test(after) || decimals.startsWith(",") || isAmount(around);
    return isOne ? withCommas(whole, decimals) : undefined;
  }),
];
