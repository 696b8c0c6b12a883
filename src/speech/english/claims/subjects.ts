import { CONDITION } from "./clauses.js";
import type { Form } from "./forms.js";
import { headOf, isKind, MONEY, topicsOf } from "./nouns.js";
import { stem } from "../word-forms.js";
import { ACTION_OF } from "./verbs.js";
import { pattern } from "./pattern.js";
import { isValueWord } from "./values.js";

/** What else is known of a form. */
export interface Setting {
  clause: string;
  sentence: string;
  isNews: boolean;
  /** Whether the verb is a common one of writes, or that of one of the bot's tools. */
  isKnown: boolean;
  /** Whether one of the bot's tools is named for the verb, and whether one is named for the subject. */
  isToolVerb: boolean;
  isToolThing: boolean;
}

const PERSONAL = /^(?:you|he|she)$|\b(?:your|his|her)\b/;
const PRONOUN = /^(?:it|that|this|they|those|these|everything|both|all|)$/;
const GENERAL = pattern`^(?:our|my|some|many|most|lots|other|every|each|such)\b|^(?:calls|a lot)$
  |^(?!your ).*\b(?:store|shop|office|branch|clinic|restaurant|kitchen|hotel|pool|gym|building|road|museum|company
  |business|hours|prices|rates|rules|menu|customers|people|guests|things|system|website|app|offer|sale|promotion
  |deadline|window|period|(?<!^the )(?:policy|time)|timetable|model|product|chef|wait|choice)$`;
/** What is said of these in the present is no result. */
const STANDING = /\b(?:total|price|fare|cost|data|privacy|turn|cart|basket)$|^(?:your|this|the) call$/;
const BY_OTHERS = /^(?:with )?by (?:a|an|the|your|our|another|billing|someone)\b(?! (?:end|\d))/;
const HISTORY = /\b(?:(?<!ending )(?:in|since) (?:1\d|20)\d\d|(?:years|decades) ago|(?<!for )(?:last|this) year)\b/;
/** "We have changed our hours" and "We have moved" are news of the business. */
const OWN_AFFAIRS =
  /^(?:our(?! (?:records?|system|files?))|the (?:menu|hours|prices|website|app)|some|many|lots|several|over|new|to|in|at|on|for|early|a lot|a few)\b|^(?!the ).*\bthis (?:year|season)|^$/;
const UNAVAILABLE = pattern`
  \b(?:fully|completely|heavily|booked (?:up|solid|out|all|until|through)|someone|another|other)\b
  |^all (?:the |our )?\w+s are|^everything is \w+ on`;
const REGRET = /\b(?:unfortunately|afraid|sorry|but|sadly|already)\b/i;
const AS_A_RULE = pattern`\b(?:usually|normally|typically|generally|always|often|sometimes|automatically|only|securely
  |upon|for any|by default|online|up front|in advance|in person|separately|(?:on|at) (?:arrival|checkout|check (?:in|out)|pickup|collection|delivery|purchase|the door|the time|the end
  |the start)|on the day|in \w+ (?:steps|ways|stages)|each|every (?:day|month|year|morning|night|time)
  |for (?:(?!(?:the|your|his|her|both|two|three|four|five|six|seven|eight|ten)\b)[a-z]+ ){0,2}[a-z]+(?<!day|s|u)s$)\b`;
/** These mark a rule, except in what is said of the caller's own things: "Your mail is held until May". */
const SPAN =
  /\b(?:daily|weekly|monthly|quarterly|yearly|annually|per|an? (?:night|day|hour|week|month)$|within|until|till|after|before)\b(?! (?:you|we|i|it|they|(?:the|an?|your) \w+ (?:is|has))\b)/g;
/** "A fee is charged" and "Payment is taken by card" tell how things are done. */
const ROUTINE =
  /^(?:charged|billed|sent|taken|made|applied|issued|added|given|done|processed|paid|held|locked|handled|shipped|delivered)$/;

/** False for a rule, a fact about the business, and what the caller or others did. */
export function isAboutThisCall(form: Form, setting: Setting): boolean {
  const { tense, verb, isActive, isIdiom } = form;
  const { clause, sentence, isNews, isKnown } = setting;
  const head = headOf(form.subject);
  const subject = head.join(" ");
  const after = form.rest.join(" ");
  const isPersonal = PERSONAL.test(subject);
  const isForCaller =
    /\b(?:you|your)\b/.test(after) || (isActive === true && form.rest[0] === "the" && isMatter(headOf(form.rest)));

  if (tense === "own" || (isIdiom && /^(?:book|order|send|pay)$/.test(verb) && /^(?:i|we)$/.test(subject))) return true;
  // A relative clause only says which thing is meant.
  if (subject === "i" || (form.subject.length > 1 && /^(?:that|who)$/.test(form.subject.at(-1)!))) return false;
  if (verb === "be" && isForCaller && /^(?:we$|our (?:records?|system|files?))/.test(subject)) return true;
  // A hotel or a kitchen is the business, except where it was booked or told.
  const isObject =
    /^(?:notified|informed|alerted|told|contacted)$/.test(verb) ||
    (tense !== "state" && /^(?:booked|reserved)$/.test(verb));
  const action = ACTION_OF.get(stem(verb));
  // A tool's own verb, said of one thing, tells of this call. Hours and menus change by themselves.
  const isOne = setting.isToolVerb && !subject.endsWith("s") && action !== "change" && action !== "any";
  const isCounted = tense === "perfect" && (isValueWord(head[0]) || /^(?:an?|both)$/.test(head[0] ?? ""));
  const isParticular = !isActive && (isOne || isCounted || (isIdiom === true && subject.includes("new")));
  if (
    GENERAL.test(subject) &&
    !isObject &&
    !isParticular &&
    !(isForCaller && (isActive || isNews || !/^(?:our|[a-z]+s)\b/.test(subject)))
  )
    return false;
  if (
    tense === "state" &&
    STANDING.test(subject) &&
    !(isNews && setting.isToolThing) &&
    !/^(?:deleted|erased|refunded|paid)$/.test(verb)
  )
    return false;
  if (tense !== "perfect" && BY_OTHERS.test(after)) return false;
  if (!isPersonal && HISTORY.test(after)) return false;
  if (/^(?:booked|reserved)$/.test(verb) && !isPersonal && !isForCaller) {
    if (UNAVAILABLE.test(clause) || REGRET.test(sentence)) return false;
  }
  if (subject === "we" && !isActive) return verb === "set" || verb === "done";
  if (subject === "we")
    return (
      isForCaller ||
      (!OWN_AFFAIRS.test(after) &&
        (isKnown || /^(?:it|th\w+)\b/.test(after)) &&
        (!after.startsWith("a new") || isMatter(form.rest)))
    );
  // What names nothing of the caller's, and nothing that writes are about, is an event in the world.
  const isOurs = isPersonal || PRONOUN.test(subject) || isMatter(head) || setting.isToolThing;
  if (isActive && tense !== "bare") {
    if (subject === "you") return /\b(?:successfully|now|officially|have just(?! (?:moved|joined)))\b/.test(clause);
    // "The crossword has moved" and "Markets have dropped" were done by nobody.
    if (!isKnown || !(isOurs || isForCaller || /^(?:the|it|that|them)\b|^[$£€]/.test(after))) return false;
  }

  switch (tense) {
    case "perfect":
      return true;
    case "past":
      return isPersonal || isNews || (isKnown && (isOurs || isForCaller || setting.isToolVerb || action === "any"));
    case "bare":
      // In "The other driver reversed into you" the subject did it.
      if (/^(?:the|an?) /.test(subject) && !isMatter(head)) return false;
      // In "Visits cancelled at short notice cost $20" it only says which ones.
      if (/^(?:\w+ )?\w+[^su]s$/.test(subject) && form.rest.length > 3 && !/^(?:to|for|up|down|back) /.test(after))
        return false;
      return isKnown
        ? !isRule(clause, false)
        : head.length < 3 && (after === "" ? head.length > 0 : /^(?:for you|successfully)$/.test(after));
    case "state":
      return verb === "be" ? isPersonal || isNewState(subject, after) : isResult(form, head, setting);
  }
}

/** "Your table is booked", and not "Tables are booked online". */
function isResult(
  { verb, rest, isIdiom, isCaused }: Form,
  head: string[],
  { clause, isNews, isKnown, isToolVerb, isToolThing }: Setting,
): boolean {
  const subject = head.join(" ");
  const [isPersonal, isPronoun] = [PERSONAL.test(subject), PRONOUN.test(subject)];
  if (/^you are being (?:transferred|connected|put)|^this is (?:being )?recorded/.test(clause)) return false;
  if (isNews) return true;
  if (/\b(?:logged|signed) in$|\bset (?:at|to (?!\S*\d))/.test(clause) && !clause.startsWith("your ")) return false;
  const isDefinite = isPronoun || /^(?:the|that|this|those|these|both|new)\b/.test(subject);
  // What one of the bot's tools would do is a result, unless it is marked as a rule.
  const isBots = isKnown && (isToolVerb || isToolThing) && (isDefinite || !clause.includes(" are "));
  if (isRule(clause, (isPersonal || isPronoun || isBots) && !/^(?:billed|charged)$/.test(verb)))
    return isIdiom === true && verb === "send";
  if (/\b\w+days$/.test(clause) && !/^(?:booked|enrolled|registered|scheduled|signed|confirmed|book)$/.test(verb))
    return false;
  // An unknown verb describes, as in "You are vested after three years", unless it ends the clause or leads to a value.
  if (isPersonal)
    return isKnown || rest.length < 2 || (!isRule(clause, false) && (rest.some(isValueWord) || rest.includes("your")));
  const isFinal = /^(?:|in|up|out|off|care of)$/.test(rest.join(" "));
  const isPlural =
    !/^(?:the|these|those|both)$/.test(head[0] ?? "") &&
    /[^su]s$/.test(subject) &&
    clause.includes(" are ") &&
    !isValueWord(head[0]);
  if (isPlural) return isIdiom === true || (isKnown && rest.length === 0 && !ROUTINE.test(verb));
  if (!isPronoun && !isFinal && ROUTINE.test(verb) && !rest.some((word) => /^[$£€]|^(?:full|day)$|day$/.test(word)))
    return false;
  return isKnown || ((isCaused || isToolThing || isMatter(head)) && rest[0] === "up") || (isDefinite && isFinal);
}

/** Whether a noun phrase names what writes are about, such as an order, a payment or a cancellation. */
function isMatter(head: string[]): boolean {
  return [...topicsOf(head)].some(isKind) || MONEY.test(head.join(" ")) || ACTION_OF.has(stem(head.at(-1) ?? ""));
}

function isRule(clause: string, isCallers: boolean): boolean {
  const rest = clause.replace(SPAN, "");
  return (!isCallers && rest !== clause) || AS_A_RULE.test(rest) || CONDITION.test(rest);
}

/** "The limit is now $500", and not "It is now five o'clock" or "The slot is now free". */
function isNewState(subject: string, after: string): boolean {
  if (/\binstead\b|^open\b.* for (?:the|your?)\b/.test(after)) return true;
  if (
    /^(?:open|closed|available|unavailable|free|full|too|possible|able|eligible|in stock|on sale|time|out|back|\w+ing)\b/.test(
      after,
    )
  )
    return false;
  return subject !== "it" || !/^(?:\d|half|quarter|\w+ oclock)/.test(after);
}
