import { isPast } from "../word-forms.js";
import { type Action, REPLACING } from "./actions.js";
import { type Token, is, isMonth, valueKind } from "./tokens.js";

/** A token, and the part that it plays in its sentence. */
export interface Mention extends Token {
  /**
   * "From checking to savings" has an old value and a new one. "With no fee" and "instead of home" deny one.
   * "Until Friday" sets a limit. "By card or by check" and "you can turn it off" only name options.
   */
  role?: "old" | "new" | "denied" | "limit" | "option" | undefined;
  /** It is used as a verb: "order it", but not "your order". */
  isVerb: boolean;
  /** The action whose object it is. */
  objectOf?: Action | undefined;
  unit?: "money" | "time" | "date" | undefined;
  /** Where its run of values starts, as "12 Oak Street" is one. */
  phrase: number;
  /** The preposition that governs it. */
  lead?: string | undefined;
  /** Where that preposition is, or else its phrase. "To 12 Oak Street, Denver" is one group of two phrases. */
  group: number;
}

/** Whether a token could be a value or an action. */
export function isOpen(token: Token | undefined): boolean {
  return token !== undefined && token.kind === undefined;
}

/** Whether a word names something, and is no verb. */
export function isValue(word: Mention | undefined): word is Mention & { isVerb: false } {
  return isOpen(word) && !word?.isVerb;
}

/** Reads a read-back and an answer in the same way, so that their roles can be compared. */
export function mentionsOf(tokens: readonly Token[]): Mention[] {
  const mentions: Mention[] = tokens.map((token, index) => ({
    ...token,
    isVerb: isVerb(tokens, index),
    unit: token.number && unitOf(tokens, index),
    phrase: index,
    group: index,
  }));
  markPhrases(mentions);
  for (const clause of clausesOf(mentions)) {
    markObjects(clause);
    markDirection(clause);
  }
  markDenied(mentions);
  markOptions(mentions);
  return mentions;
}

function isVerb(tokens: readonly Token[], index: number): boolean {
  const [token, after] = [tokens[index], tokens[index + 1]];
  if (!token || !isOpen(token) || valueKind(token)) return false;
  const before = token.pause ? undefined : tokens[index - 1];
  const isDetermined =
    is(before, "DET these those") || (is(before, "FILLER GOOD RIGHT CORRECT SAID") && is(tokens[index - 2], "DET"));
  if (isDetermined || is(before, "give") || /.{3}(?:ment|tion)s?$/.test(token.word)) return false;
  if (after?.pause === "" && is(after, "DET it them me us him her") && (token.action || !isOpen(before))) return true;
  if (!token.action) return is(before, "will shall") || (is(before, "i") && is(tokens[index - 2], "shall"));
  if (isOpen(before) || is(before, "NOT of for this that") || (is(before, "SAID") && is(after, "AUX BE"))) return false;
  // "Order 4471" names an order, unless someone is to do it.
  const hasSubject = is(before, "AUX i to and please lets");
  return hasSubject || !(isOpen(after) && after?.pause === "" && is(token, "order"));
}

function unitOf(tokens: readonly Token[], index: number): Mention["unit"] {
  const [before, token, after] = [tokens[index - 1], tokens[index], tokens[index + 1]];
  if (/^(?:dollar|pound|euro|cent|pence)s?$/.test(after?.word ?? "")) return "money";
  if (token?.number?.clock || is(after, "a_m pm oclock")) return "time";
  const isDay = (isMonth(before) && !token?.pause) || (isMonth(after) && !after?.pause);
  if (token?.number?.ordinal || (isDay && !/^(?:3[2-9]|[4-9]\d|\d{3})$/.test(token?.stem ?? ""))) return "date";
  return is(before, "at") ? "time" : undefined;
}

/** Cuts at each full stop, and at each "and" that starts another action. */
export function clausesOf(mentions: readonly Mention[]): Mention[][] {
  const clauses: Mention[][] = [];
  for (const [index, mention] of mentions.entries()) {
    const next = mentions[index + 1];
    const startsAction = is(mention, "and") && (next?.isVerb || is(next, "LIGHT PROCEED THANKS i we you it"));
    if (index === 0 || mention.pause === "." || startsAction) clauses.push([]);
    clauses.at(-1)?.push(mention);
  }
  return clauses;
}

function markPhrases(words: Mention[]): void {
  for (const [index, word] of words.entries()) {
    const before = words[index - 1];
    if (!isValue(word)) continue;
    if (isValue(before) && word.pause !== ".") {
      if (!word.pause) word.phrase = before.phrase;
      // In "to flight 12, Boston to Chicago", a new group starts after the comma.
      const end = word.pause ? words.slice(index, index + 4).find((each) => !isValue(each)) : undefined;
      if (!is(end, "to")) [word.lead, word.group] = [before.lead, before.group];
      continue;
    }
    let at = index;
    while (!words[at]?.pause && is(words[at - 1], "DET SAID RIGHT CORRECT these those same")) at--;
    const lead = words[at]?.pause ? undefined : words[at - 1];
    // "Go ahead with" takes any object.
    if (is(lead, "PREP") && !is(lead, "of") && !(is(lead, "with") && is(words[at - 2], "PROCEED GOOD OKAY go"))) {
      [word.lead, word.group] = [is(lead, "into") ? "to" : lead?.word, at - 1];
    }
  }
}

function markOptions(words: Mention[]): void {
  const mark = (options: Mention[]): void => {
    for (const option of options) if (isOpen(option)) option.role = "option";
  };
  for (const [index, word] of words.entries()) {
    const [before, after] = [words[index - 1], words.slice(index + 1, index + 5)];
    if (is(word, "can may could") && is(before, "you")) mark(after.filter((each) => each.isVerb || is(each, "off")));
    if (is(word, "right option") && is(after[0], "to") && is(before, "DET")) mark(after.slice(1, 2));
    if (is(word, "which") && (word.pause === "." || is(before, "CONFIRM know me"))) mark(words.slice(index));
    const other = after.find((each) => !is(each, "DET PREP"));
    if (is(word, "or") && isValue(before) && isValue(other))
      mark(words.filter(({ phrase }) => phrase === before.phrase || phrase === other.phrase));
  }
}

function markObjects(clause: Mention[]): void {
  let action: Action | undefined;
  for (const mention of clause) {
    if (mention.isVerb) action = mention.action;
    else mention.objectOf = action;
  }
}

/** Finds "from A to B", "to B from A" and "change A to B". */
function markDirection(clause: Mention[]): void {
  const mark = (role: Mention["role"], start: number, ends: string): void => {
    for (const mention of clause.slice(start + 1)) {
      if (is(mention, ends) || mention.isVerb || (mention.pause && !mention.number && !isMonth(mention))) return;
      mention.role = role;
    }
  };
  const isTo = (mention: Mention, index: number): boolean =>
    is(mention, "to into") && !clause[index + 1]?.isVerb && !is(clause[index + 1], "LIGHT PROCEED CONFIRM BE me");
  const verb = clause.findIndex(({ action, isVerb }) => isVerb && action && REPLACING.has(action));
  const swaps = clause[verb]?.action === "exchange";
  const from = clause.findIndex((mention) => is(mention, "from"));
  const start = from >= 0 && !swaps ? from : verb;
  const ends = swaps ? "for with to" : "to into";
  const after = clause.findIndex((each, index) => index > start && (swaps ? is(each, ends) : isTo(each, index)));
  const to = after < 0 && from >= 0 ? clause.findLastIndex(isTo) : after;
  if (start >= 0 && (to >= 0 || (start === from && verb >= 0))) mark("old", start, ends);
  // In "change your address to Oak Street", the address is what changes, and is not a value.
  const object = clause.slice(verb + 1);
  const isNamed = start === verb && !swaps && (is(object[0], "DET") || object[1]?.number);
  const head = isNamed ? headOf(object.filter((each) => !is(each, "DET"))) : undefined;
  // Nor are the people in "from four people to six".
  const counted = clause.filter((each, index) => each.role === "old" && clause[index - 1]?.number && !each.pause);
  // Nor is the word that says which field it is.
  const field = clause.filter((each) => each.phrase === head?.phrase && is(each, "default shipping delivery billing"));
  const isOneField = clause.filter((each) => each.word === head?.word).length === 1;
  for (const noun of [head, ...counted, ...(isOneField ? field : [])])
    if (noun && !valueKind(noun)) noun.role = undefined;
  // An amount that is moved to an account is not replaced by it.
  if (
    from < 0 &&
    !swaps &&
    !clause.slice(to).some(({ unit }) => unit === "money") &&
    clause.some(({ role, unit }) => role === "old" && unit === "money")
  ) {
    for (const each of clause) if (each.role === "old") each.role = undefined;
  }
  if (to >= 0 && (start >= 0 || clause[to + 1]?.kind === undefined)) mark("new", to, "from with and");
}

function headOf(phrase: readonly Mention[]): Mention | undefined {
  return phrase.find((_, index) => !isOpen(phrase[index + 1]) || phrase[index + 1]?.number);
}

function markDenied(mentions: Mention[]): void {
  for (const [index, mention] of mentions.entries()) {
    if (!is(mention, "NOT instead rather except until till before after")) continue;
    const role = is(mention, "CONDITION") ? "limit" : "denied";
    // The denial may come last: "lunch is not included", "Insurance: no."
    const subject = mentions.slice(Math.max(0, index - 2), index).findLast((each) => !is(each, "BE AUX"));
    const [next, then] = mentions.slice(index + 1, index + 3);
    const isLast = is(mention, "not")
      ? !mention.pause && isPast(is(next, "be") ? then?.word : next?.word)
      : is(mention, "no none") && mention.pause === "," && (!next || next.pause === ".");
    if (isLast && isValue(subject)) for (const each of mentions) if (each.phrase === subject.phrase) each.role = role;
    let begun = false;
    for (const next of mentions.slice(index + 1, index + 6)) {
      if (next.pause || (begun && (!isOpen(next) || next.isVerb))) break;
      if (isOpen(next)) [next.role, begun] = [role, true];
    }
  }
}
