import type { Claim } from "./find-claims.js";
import { BOOKING, topicsOf } from "./nouns.js";
import { pattern } from "./pattern.js";
import { namesOf } from "./tokens.js";
import { type Value, valuesOf } from "./values.js";
import { stem } from "../word-forms.js";
import { type Action, ACTION_OF } from "./verbs.js";

/** A claim, in the terms in which it is compared with the evidence. */
export interface Said extends Claim {
  text: string;
  /** The verb's action. For a verb such as "process", those of the nouns beside it, if any. */
  actions: Action[];
  /** Whether the verb leaves open what was done. */
  isVague: boolean;
  /** What it was done to, and all that the claim is about. */
  things: Set<string>;
  topics: Set<string>;
  values: Value[];
  names: string[];
  /** Whether it tells of one more action, where the call has no second write. */
  isFurther: boolean;
  /** Whether it is told as something from before. */
  isEarlier: boolean;
  /** Whether it brings in a thing, as "a taxi" does, and does not point back to one. */
  isIndefinite: boolean;
}

/** What was replaced, as in "moved from Monday", need not be in the write. */
const REPLACED = /\b(?:from (?=.* to )|instead of |rather than )(?:(?!to\b)\S+ ?){1,5}|\bquarter to \S+/g;
/** The first "to" of "The flight from Oslo to Rome has been moved to Friday". */
const ROUTE = /\bfrom (?:\S+ ){1,3}to (?=.* to )/;
const NOT_AN_ACTION = pattern`\b(?:(?:credit|debit) card|return (?:flight|trip|leg|ticket)s?|on file|work order
  |(?:payment|delivery|shipping|billing|email|mailing) (?:method|address|details))`;

/** `writes` is how many writes of the call are done. */
export function interpret(claim: Claim, sentence: string, writes: number): Said {
  const text = claim.words.join(" ");
  const things = topicsOf(claim.object);
  const own = ACTION_OF.get(claim.verb);
  const words = (claim.verb === "hold" ? text : text.replace(ROUTE, "").replace(REPLACED, "")).split(" ");
  // In "Your Monday visit has been moved to Friday", only a code must be the write's before the "to".
  const to = own === "change" ? Math.max(0, words.indexOf("to")) : 0;
  const codes = valuesOf(words.slice(0, to)).filter(({ kind }) => kind.startsWith("code"));
  const values = [...codes, ...valuesOf(words.slice(to))];
  // What is scheduled may be a payment or a cancellation.
  const isDeferred = claim.verb === "schedul" && namedActions(claim.object).some((action) => action !== "book");
  const isVague = own === "any" || own === "approve" || claim.verb === "be" || isDeferred;
  const actions = isVague ? namedActions(claim.object) : own ? [own] : [];
  const isBooking =
    things.has(BOOKING) || (things.size === 0 && values.some(({ kind }) => kind === "day" || kind === "hour"));
  if (isDeferred && !actions.includes("cancel")) actions.push("book");
  if (actions.length === 0 && isBooking && /^(?:confirm|secur|hold|sav|arrang)$/.test(claim.verb)) actions.push("book");
  if (actions.length === 0 && own === "approve") actions.push(own);
  const named = namesOf(sentence);
  return {
    ...claim,
    text,
    actions,
    isVague,
    things,
    topics: topicsOf(claim.words),
    values,
    names: claim.words.filter((word) => named.has(word)),
    isEarlier: /\b(?:already|still|since|last|(?<!seconds? |moments? )ago)\b/.test(text),
    isIndefinite: claim.object.some((word) => /^(?:an?|some|another)$/.test(word)),
    isFurther: /\b(?:also|too|as well|another|a second(?! ago))\b/.test(text) && writes < 2,
  };
}

/** In "your order cancellation" the last noun is the action. */
function namedActions(object: string[]): Action[] {
  const nouns = object.join(" ").replace(NOT_AN_ACTION, "").split(" ");
  const actions = nouns
    .flatMap((noun) => ACTION_OF.get(stem(noun)) ?? [])
    .filter((action) => action !== "any" && action !== "approve");
  return actions.includes("cancel") ? ["cancel"] : actions.reverse();
}
