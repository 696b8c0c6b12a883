import { distance } from "fastest-levenshtein";
import { wordSet } from "../../words.js";
import { HESITATION } from "../vocabulary.js";
import { ENDORSEMENT, GOOD, HARMLESS, OPENER, VERB, YES } from "./agreement-words.js";
import { IDIOMS } from "./idioms.js";
import { NOT_AGREEMENT } from "./not-agreement.js";

const KNOWN = new RegExp(`${ENDORSEMENT}|${GOOD}|${YES}|${VERB}`, "g");
/** "Book it" agrees. "Book a table" is a new request. */
const ORDER =
  `(?!get|make|verify)${VERB}(?: (?:it|that|this|them|those|em|please|now|away|further|with)\\b|(?<!to \\w+)$)|` +
  `(?:i|we|can|do) confirm\\b|confirming\\b|${VERB} (?:the|my|that) (?:reservation|booking|appointment|payment|purchase|tickets?|table|song|movie|transfer|order|transaction|ride|cab|visit|seats?|bus|flight|music)\\b`;
/** The agreement comes first, or after the bare frame of a sentence: "that all sounds", but not "make it". */
const AGREES = new RegExp(`^(?:${OPENER} )*(?:${ENDORSEMENT}|${GOOD}|${YES}|${ORDER})`);

/** A typing mistake in one of these is let pass beside an agreement. It never makes one. */
const OFTEN_MISTYPED = [
  ...wordSet(`yes correct perfect please proceed details confirm sounds reservation right alright great thats thanks enough
  confirmed exactly everything appointment information absolutely definitely excellent wonderful fantastic awesome appreciate`),
];

/** Whether these words agree, and do nothing else. */
export function isAgreement(words: string[]): boolean {
  const plain = IDIOMS.reduce((text, [idiom, meaning]) => text.replace(idiom, meaning), words.join(" "));
  const unknown = plain
    .replace(KNOWN, "")
    .split(" ")
    .filter((word) => word && !HARMLESS.has(word) && !HESITATION.test(word));
  if (!unknown.every(isMistyped)) return false;
  const said = plain
    .split(" ")
    .map((word) => (unknown.includes(word) ? "oh" : word))
    .join(" ");
  return AGREES.test(said) && !NOT_AGREEMENT.test(said);
}

function isMistyped(word: string): boolean {
  const letters = (text: string): string => Array.from(text).sort().join("");
  return OFTEN_MISTYPED.some((known) => {
    if (word.length < 4 || word[0] !== known[0]) return false;
    return distance(word, known) === 1 || (known.length > 5 && letters(word) === letters(known));
  });
}
