import { eachDigit } from "./numbers.js";
import { type Rule, rule, table } from "./rule.js";

const MARKS = table(". dot, @ at, - dash, _ underscore, + plus, / slash, : colon, ~ tilde, % percent");
const HOST = String.raw`(?:[a-z\d-]{1,63}\.){1,6}`;
const PATH = String.raw`(?::\d{1,5})?(?:[/?#][^\s<>"]{0,2000}[\w/=]|/)?`;

function sayAddress(address: string): string {
  const marked = address.replace(/[^\p{L}\d]/gu, (mark) => ` ${MARKS.get(mark) ?? ""} `);
  return marked
    .replace(/\d+/g, (digits) => ` ${eachDigit(digits)} `)
    .replace(/\bwww\b/i, "W W W")
    .replace(/ +/g, " ")
    .trim();
}

/** Nobody can use a scheme, a query or a fragment by ear. */
function sayUrl(url: string): string {
  return sayAddress(url.replace(/^https?:\/\//i, "").replace(/\/?(?:[?#].*)?$/, ""));
}

export const ADDRESS_RULES: Rule[] = [
  rule(String.raw`(?<![\w.+-])(?:mailto:)?(\w[\w.+%-]{0,63}@${HOST}[a-z]{2,24})\b`, ([, address = ""]) =>
    sayAddress(address),
  ),
  rule(String.raw`(?<![\w.-])(?:https?://(?:${HOST})?|www\.(?:${HOST})?)[a-z\d-]{1,63}${PATH}`, ([url = ""]) =>
    sayUrl(url),
  ),
  rule(
    new RegExp(
      String.raw`(?<![\w.-])(?:[A-Za-z\d-]{1,63}\.){1,6}(?:com|org|net|edu|gov|io|ai|app|dev|info|co|uk|ca|au|health)\b${PATH}`,
      "g",
    ),
    ([url = ""]) => sayUrl(url),
  ),
];
