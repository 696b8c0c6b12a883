import { anyOf } from "../words.js";
import { classifyConsent } from "./consent.js";
import { needsExactWords } from "./exact-words.js";

const OPENING = /^\W*\w+(?:\W+\w+)?/;
const AMENDS = new RegExp(
  anyOf(`but, though, although, except, only, if, unless, instead, rather, actually, meant, mean, wrong, should,
    make (?:it|that), change, switch, swap, move, different, other, another`),
  "i",
);
/** A name that follows no "and" stands in the place of the one that was read: "Yes, with Doctor Patel". */
const NAME = /[\p{Ll},] \p{Lu}\p{Ll}/u;

/** Whether an answer is a yes with a remark that takes nothing back, such as "Yes, and I need parking". */
export function addsToYes(text: string): boolean {
  const opening = OPENING.exec(text)?.[0] ?? "";
  const affirms = [opening, opening.replace(/\W+\w+$/, "")].some((words) => classifyConsent(words) === "yes");
  const hasValue = /\d/.test(text) || needsExactWords(text) || NAME.test(text.split(/\band\b/i)[0] ?? "");
  return affirms && !AMENDS.test(text) && !hasValue;
}
