import { wordSet } from "../../words.js";
import { PREPOSITIONS } from "./nouns.js";
import { pattern } from "./pattern.js";
import { tokensOf } from "./tokens.js";
import { isValueWord } from "./values.js";
import { isPast } from "../word-forms.js";

export interface Clause {
  words: string[];
  text: string;
  /** The conjunction or the mark before it, and the one after it. */
  joiner: string;
  ending: string;
  isQuestion: boolean;
}

export const AUXILIARIES = wordSet("am is are was were has have had do does did");
export const MODALS = wordSet("will would can could shall should may might must");
export const CONDITION = pattern`\b(?:if|once|when|whenever|until|till|unless|whether|after|before|while|assuming
  |provided|providing|suppose|supposing|as (?:soon|long) as|in case|in the event|the moment|by the time|where)\b`;
const JOINERS = wordSet("and but so because since although though which plus");
const MARK = /^[^\p{L}\d$£€]/u;
/** Their "no" denies nothing, and their "and" joins nothing. */
const ASIDES = pattern`\b(?:no (?:problem|worries|trouble|need to worry)|not (?:a problem|to worry)|do not worry
  |rest assured|as (?:you )?(?:requested|asked|promised|discussed|agreed)|now that|once again)\b`;
const AHEAD = /\b(?:go|gone|went) (?:(?:right )?ahead )?and\b/g;
const NO_SUBJECT = /(?<=^|[,.!—–] )(?=got (?:you|him|her) \w)/g;
const INVERTED = pattern`^(?:(?:am|is|are|was|were|has|have|had|do|does|did|will|would|can|could|shall|should
  |may) (?:not )?(?:i|we|you|it|that|this|there|they|he|she|the|your|any\w*|everything)|what|where|who|why|how)\b`;

/** "Am" with no "I" is the time of day. */
export function hasFiniteVerb(words: readonly string[]): boolean {
  return words.some(
    (word, at) =>
      (AUXILIARIES.has(word) && word !== "am") ||
      /^(?:i|we)$/.test(word) ||
      (MODALS.has(word) && !isValueWord(words[at + 1])),
  );
}

/** Cuts a sentence at its marks and conjunctions, except where they only part the items of a list or a date. */
export function clausesOf(sentence: string): Clause[] {
  const tokens = tokensOf(sentence)
    .join(" ")
    .split(ASIDES)
    .join(",")
    .replace(/\bas though\b/g, "as if")
    .replace(/(?<=^|, )having (?=\w+ed\b)/g, "i have ")
    .replace(AHEAD, "just")
    .replace(NO_SUBJECT, "i have ")
    .split(" ");
  const clauses: Clause[] = [];
  let words: string[] = [];
  let joiner = "";
  for (const token of [...tokens, ""]) {
    if (token !== "" && !MARK.test(token) && !JOINERS.has(token)) {
      words.push(token);
      continue;
    }
    if (words.length > 0) add(clauses, { words, text: words.join(" "), joiner, ending: token, isQuestion: false });
    // A comma outweighs the "and" after it, since it ends the reach of an "if" or a "not".
    joiner = words.length === 0 && joiner === "," && token === "and" ? ", and" : token;
    words = [];
  }
  let asks = false;
  for (const clause of clauses) {
    asks = (asks && !/^[;:—–]$/.test(clause.joiner)) || INVERTED.test(clause.text);
    clause.isQuestion = asks || clause.ending === "?";
  }
  return clauses;
}

function add(clauses: Clause[], clause: Clause): void {
  const last = clauses.at(-1);
  if (last && continues(last, clause)) {
    last.words.push(...clause.words);
    last.text += ` ${clause.text}`;
    last.ending = clause.ending;
  } else clauses.push(clause);
}

function continues(last: Clause, { words, joiner, ending }: Clause): boolean {
  if (!/^(?:,|and|, and)$/.test(joiner) || ending === "?") return false;
  // "The table and the taxi are booked" has one subject.
  if (joiner === "and" && /^(?:the|your|both)$/.test(last.words[0]!) && !hasFiniteVerb(last.words)) {
    return !last.words.some(isPast) && !/^(?:i|we|you|it)$/.test(words[0]!);
  }
  if (last.words.length < 3 && !last.words.some(isValueWord) && !hasFiniteVerb(last.words)) return false;
  if (words.length > 6 || hasFiniteVerb(words) || words.some(isPast)) return false;
  return PREPOSITIONS.has(words[0]!) || isValueWord(words[0]) || /^(?:too|as|also)$/.test(words[0]!);
}
