import { anyOf } from "../words.js";
import { classifyConsent } from "./consent.js";
import { needsExactWords } from "./exact-words.js";

const OPENING = /^\W*\w+(?:\W+\w+)?/;
const AMENDS = new RegExp(
  anyOf(`but, though, although, except, only, if, unless, instead, rather, actually, meant, mean, wrong, should,
    make (?:it|that), change, switch, swap, move, different, other, another`),
  "i",
);
/** As in "Yes, with Doctor Patel". */
const NAME = /[\p{Ll},] \p{Lu}\p{Ll}/u;

/** Whether an answer is a yes with a remark that replaces no value, such as "Yes, and I need parking". */
export function addsToYes(text: string): boolean {
  const opening = OPENING.exec(text)?.[0] ?? "";
  const affirms = [opening, opening.replace(/\W+\w+$/, "")].some((words) => classifyConsent(words) === "yes");
  // A value counts where it stands in the place of the read-back's, or beside a word that amends.
  const amended = AMENDS.test(text) ? text : (text.split(/\band\b|(?<=\w{4})[.!] /i)[0] ?? "");
  return affirms && !(/\d/.test(amended) || needsExactWords(amended) || NAME.test(amended));
}
