import type { KeypadRemark } from "../../pipeline/frames/index.js";
import type { Language } from "../../speech/language.js";
import { concealNumbers, PRIVATE } from "../../speech/secrets/conceal.js";

/** What to make of words that come while the bot waits for keys. */
export function keypadRemark(text: string, language: Language): KeypadRemark {
  const meant = language.classifyKeypadRemark?.(text) ?? (language.classifyConsent(text) === "no" ? "leave" : "other");
  if (meant === "leave" || meant === "wait") return meant;
  if (concealNumbers(text, language).includes(PRIVATE)) return "number";
  const remark = language.classifyRemark(text);
  if (remark === "turn") return meant;
  return remark === "check-in" ? remark : "ready";
}
