import { counted, decimal, nounFor, NUMBER } from "./numbers.js";
import { type Rule, rule, table } from "./rule.js";

/** Each currency's unit, then its hundredth where people name it. */
const CURRENCIES = table(`$ dollar/cent, US$ US dollar/cent, USD US dollar/cent, £ pound/penny|pence,
  GBP pound/penny|pence, € euro/cent, EUR euro/cent, ¥ yen|yen, JPY yen|yen, ₩ won|won, KRW won|won,
  ₹ rupee/paisa|paise, INR rupee/paisa|paise, CA$ Canadian dollar/cent, C$ Canadian dollar/cent,
  CAD Canadian dollar/cent, AU$ Australian dollar/cent, A$ Australian dollar/cent, AUD Australian dollar/cent,
  NZ$ New Zealand dollar/cent, NZD New Zealand dollar/cent, HK$ Hong Kong dollar/cent, S$ Singapore dollar/cent,
  MX$ Mexican peso, MXN Mexican peso, R$ real|reais, CHF Swiss franc, CNY yuan|yuan, ₽ ruble, ₺ lira|lira,
  ₪ shekel, ₦ naira|naira, ₱ peso, ₫ dong|dong, ฿ baht|baht, ₴ hryvnia, ₿ bitcoin, ¢ cent`);
const SCALES = table("k thousand, m million, mm million, mn million, b billion, bn billion, t trillion, tn trillion");
/** What a price is charged by, where the slash before it is short for "per". */
const PER = table("d day, w week, y year, qtr quarter, pp person, ea item, sq\u00a0ft square foot");

const SIGN = [...CURRENCIES.keys()].map((sign) => sign.replace("$", "\\$").replace(/^[A-Z]/, "\\b$&")).join("|");
const SCALE = String.raw`(?: ?([Tt]housand|lakh|crore|(?:[MmBb]|[Tt]r|[Qq]uadr|[Qq]uint)illion|THOUSAND|(?:[MB]|TR)ILLION|[kKmMbB]n?|MM|tn|T)\b(?!['’-]\w))?`;
const AMOUNT = String.raw`(\d{1,3}(?:\.\d{3}){0,4},\d\d(?!,?\d)|\d{4,12},\d\d(?!,?\d)|${NUMBER})`;

export function sayCurrency(sign: string): string {
  return nounFor("", CURRENCIES.get(sign)?.split("/")[0] ?? "|");
}

function sayMoney(sign: string, written: string, scale: string): string {
  const [unit = "", hundredth] = (CURRENCIES.get(sign) ?? "").split("/");
  // "12,50" has a decimal comma.
  const amount = /,\d\d$/.test(written) ? written.replaceAll(".", "").replace(",", ".") : written;
  if (scale) return `${decimal(amount)} ${SCALES.get(scale.toLowerCase()) ?? scale.toLowerCase()} ${nounFor("", unit)}`;
  const [whole = "", fraction = ""] = amount.split(".");
  if (/^0*$/.test(fraction)) return counted(whole || "0", unit);
  if (!hundredth || !/^\d\d?0*$/.test(fraction)) return counted(amount, unit);
  const cents = counted(fraction.padEnd(2, "0").slice(0, 2), hundredth);
  return Number(whole) === 0 ? cents : `${counted(whole, unit)} and ${cents}`;
}

export const MONEY_RULES: Rule[] = [
  rule(/\bus\$(?=\d)/g, "US$$"),
  rule(/\bRs\.? ?(?=\d)/g, "₹"),
  rule(/(?<=\p{Sc}[\d,.]{1,16})\/(sq ft|[a-z]{1,12})\b(?:\/([a-z]{1,12})\b)?/gu, ([, unit = "", next]) => {
    const name = PER.get(unit.replace(" ", "\u00a0")) ?? (next || unit.length > 3 ? unit : undefined);
    return name && `per ${name}${next && `/${next}`}`;
  }),
  rule(new RegExp(String.raw`(?<![\w)])-(?=(?:${SIGN})\d)`, "g"), (_, { before }) =>
    /\d $/.test(before) ? "to " : "minus ",
  ),
  rule(new RegExp(String.raw`(${SIGN})-(?=\d)`, "g"), "minus $1"),
  rule(
    new RegExp(
      String.raw`(${SIGN}) ?${AMOUNT}${SCALE}(?:(?:[-–]| to | [-–] (?=${SIGN}))(${SIGN})?${AMOUNT}${SCALE})?(?: (dollars?|USD)\b)?`,
      "g",
    ),
    ([match = "", sign = "", from = "", scale = "", toSign = "", to = "", toScale = "", name = ""]) => {
      const currency = name === "USD" ? name : sign;
      if (!to) return sayMoney(currency, from, scale);
      // "$5-10 million" shares its scale; "$500 to $2 million" does not.
      const start = toSign || scale ? sayMoney(currency, from, scale) : decimal(from);
      if (!toSign && match.includes(" to ") && !toScale) return `${sayMoney(currency, from, scale)} to ${to}`;
      return `${start} to ${sayMoney(toSign || currency, to, toScale)}`;
    },
  ),
  rule(
    new RegExp(String.raw`(?<![\d.,])${AMOUNT}${SCALE} ?(${SIGN})(?![A-Za-z\d])`, "g"),
    ([, amount = "", scale = "", sign = ""]) => sayMoney(sign, amount, scale),
  ),
];
