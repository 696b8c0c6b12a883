import type { Evidence } from "../../language.js";
import { type Clause, CONDITION, hasFiniteVerb } from "./clauses.js";
import { type Form, formsIn, type Tense } from "./forms.js";
import { DETERMINERS, headOf, isKind, PREPOSITIONS, shares, topicsOf } from "./nouns.js";
import { pattern } from "./pattern.js";
import { purposeOfTool } from "./purposes.js";
import { actionVerb } from "./senses.js";
import { isAboutThisCall } from "./subjects.js";
import { isValueWord } from "./values.js";
import { isPast } from "../word-forms.js";
import { ACTION_OF } from "./verbs.js";

/** A statement that an action was carried out. */
export interface Claim {
  tense: Tense;
  /** The stem of its verb. */
  verb: string;
  /** The words for what it was done to. */
  object: string[];
  /** The head of its subject. */
  agent: string[];
  isActive: boolean;
  /** All its words but the verb. */
  words: string[];
  /** Whether it is cut short, as "Order placed" is. */
  isHeadline: boolean;
  /** Whether it tells the action as one of this moment. */
  isNews: boolean;
}

/** What follows these in a clause is denied, supposed or wished for. */
const SUPPOSES = pattern`${CONDITION}|\b(?:not|no|never|nothing|none|neither|nor|nobody|without|unable|almost|nearly
  |(?:make|making|be) sure|ensure|(?<=^ ?|(?:to|me|us|will|can|could|please|just|should) )check(?= (?:that|your|the|it|you|everything)\b)|verify|maybe|perhaps|hope\w*|wish|any|anything|(?:everything|what) you
  |why|how|want(?! to (?:let|confirm))|need|would like)\b`;
/** What follows these is what the caller has said, given back. */
const ECHOES =
  /\b(?:sorry|apolog\w+|understand|hear|said|(?<!to )say|saying|mentioned|sounds|think|believe|glad(?! to))\b/;
const SETS_CONDITION = pattern`^(?!before|while)(?:\w+ )?${CONDITION}|^(?:that way|otherwise)\b`;
const ASKS_TO_CHECK = /\b(?:make sure|ensure|verify|check (?:that|the|your)|if|whether)\b/;
const ORDERS = /^(?:just )?(?:say|tell|give|confirm|let|press|pay|sign|one more|all i need)\b/;
/** A question can take a deed for granted: "Did you get the text I just sent?" */
const TAKES_FOR_DONE = /\bi (?:have|just)\b/;
const SAME_AS_BASE = /^(?:(?:re)?set|put|cut|shut|let|split|cast|run)$/;
const HEADLINE = /^(?!date|time|last)\w+[^s] (?:confirmed|booked|reserved|cancell?ed|placed|updated)$/;
const NEWS =
  /\b(?:now|just|success(?:ful(?:ly)?)?|officially|today|for you|effective immediately|going forward|from now|on your behalf|in place of|(?:seconds?|moments?) ago)\b/;

/** The claims in the clauses of a sentence. `tools` are the bot's writes, whose own verbs and nouns count for more. */
export function findClaims(clauses: Clause[], sentence: string, tools: Evidence["tools"]): Claim[] {
  const isToolVerb = (verb: string): boolean => tools.some((tool) => purposeOfTool(tool).verb === verb);
  const isToolThing = (words: string[]): boolean => {
    const things = [...topicsOf(words)].filter((thing) => !isKind(thing));
    return tools.some((tool) => shares(things, purposeOfTool(tool).topics));
  };
  const claims: Claim[] = [];
  let previous: Form | undefined;
  clauses.forEach((clause, at) => {
    if (clause.isQuestion && !TAKES_FOR_DONE.test(clause.text)) return;
    const forms = formsIn(clause.words, isToolThing).flatMap(
      (form) => complete(form, clause, clauses.slice(0, at), previous) ?? [],
    );
    const asserted = forms.filter(
      (form) => (!clause.isQuestion || form.tense === "own") && isAsserted(form, clauses, at),
    );
    previous = asserted.at(-1);
    for (const form of asserted) {
      const isNews = NEWS.test(clause.text);
      const verb = actionVerb(form, isNews, isToolVerb);
      if (verb === undefined) continue;
      const named = { isToolVerb: isToolVerb(verb), isToolThing: isToolThing(headOf(form.subject)) };
      const isKnown = named.isToolVerb || ACTION_OF.has(verb);
      if (!isAboutThisCall(form, { clause: clause.text, sentence, isNews, isKnown, ...named })) continue;
      const { tense, subject, rest, isActive = false } = form;
      // In "arranged for a ramp" and "signed up a friend" the object comes after a particle.
      const object =
        /^(?:up|out)$/.test(rest[0] ?? "") || (verb === "arrang" && rest[0] === "for") ? rest.slice(1) : rest;
      const hasObject = isActive && object.length > 0 && !PREPOSITIONS.has(object[0]!);
      const adverbs = clause.words.filter((word) => /^(?:also|already|still)$/.test(word));
      const words = [...adverbs, ...subject, ...rest];
      claims.push({
        tense,
        verb,
        object: headOf(hasObject ? object : subject),
        agent: headOf(subject),
        isActive,
        words,
        isNews,
        isHeadline: !hasFiniteVerb(clause.words) && tense !== "past",
      });
    }
  });
  return claims;
}

/** False for what is denied or supposed, and for what is only said back to the caller. */
function isAsserted({ tense, start, rest }: Form, clauses: Clause[], at: number): boolean {
  const { words, joiner } = clauses[at]!;
  // "If it is paid and it has shipped" supposes both.
  const last = joiner === "and" ? (clauses[at - 1]?.text ?? "") : "";
  const reaches = SETS_CONDITION.test(last) || ECHOES.test(last) || (tense !== "own" && ASKS_TO_CHECK.test(last));
  const lead = reaches || (tense === "bare" && SUPPOSES.test(last)) ? last : "";
  const opening = `${lead} ${words.slice(0, start).join(" ")}`;
  // In "After checking I booked it" a new clause begins with no comma.
  // "While I booked it" takes it for done, where "after I have booked it" does not.
  const inTime =
    words[start] === "have"
      ? /(?:\b(?:after|before|when|while) \S.*|.* as) i$/
      : /(?:\b(?:after|when|while)\b.*|\bbefore \S.*|.* as) i$/;
  const before = tense === "own" ? opening.replace(inTime, "") : opening;
  if (SUPPOSES.test(before) || /^(?:no|not|nothing|none|neither)$/.test(rest[0] ?? "")) return false;
  if (tense === "own") return true;
  if (ECHOES.test(before) || /^(?:is that |does that sound )?(?:right|correct)$/.test(clauses[at + 1]?.text ?? ""))
    return false;
  if (tense === "past") return joiner !== "since" && joiner !== "because";
  // "When the light is green, it has been reset" tells what will be so.
  if (tense !== "state")
    return !(
      joiner === "," &&
      /^(?:when|once)\b/.test(clauses[at - 1]?.text ?? "") &&
      !/^\w+ i\b/.test(clauses[at - 1]!.text)
    );
  // "Say the word and it is done" has a condition too.
  const isConditional = ORDERS.test(last) || clauses.slice(0, at).some(({ text }) => SETS_CONDITION.test(text));
  const next = clauses[at + 1];
  return (
    !isConditional &&
    !/that way|^ then\b/.test(before) &&
    !(next?.joiner === "," && next === clauses.at(-1) && /^(?:if|once|as long|provided)\b/.test(next.text))
  );
}

/** Gives a clause what it leaves to an earlier one, as in "I have cancelled it and refunded you". */
function complete(form: Form, { joiner, ending, words }: Clause, earlier: Clause[], previous?: Form): Form | undefined {
  if (form.tense === "bare") {
    // "Amount paid: $20" is a label, where "Booking confirmed: Friday" is news.
    if (ending === ":" && words.length > 1 && !HEADLINE.test(words.join(" "))) return undefined;
    if (form.start === 0 && previous && (joiner.includes("and") || previous.tense === "own")) {
      return { ...previous, verb: form.verb, start: 0, rest: form.rest, isIdiom: false };
    }
    // In "That is the flight, scheduled for Monday" it describes a noun.
    const followsVerb = earlier.some((each) => hasFiniteVerb(each.words));
    if (followsVerb && !/^[—–;]$| - /.test(joiner) && words[0] !== "all") return undefined;
    // "Reset your router" is an order.
    if (form.start === 0 && SAME_AS_BASE.test(form.verb) && !/^$|^for\b|\byou\b/.test(form.rest.join(" ")))
      return undefined;
    // "Sent that over" leaves out the "I".
    if (form.isActive) return { ...form, subject: ["i"], tense: "own" };
  }
  if (form.subject.length > 0 || form.start > 0) return form;
  const phrases = earlier.map((each) => each.words).filter((each) => !hasFiniteVerb(each) && !each.some(isPast));
  if (form.tense === "bare") return { ...form, subject: phrases.at(-1)?.filter(isValueWord) ?? [] };
  const subject =
    previous?.subject ??
    phrases.findLast(([first]) => DETERMINERS.has(first!)) ??
    earlier.at(-1)?.words.slice(0, 2) ??
    [];
  return subject[0] === "i" && form.isActive ? { ...form, subject: ["i"], tense: "own" } : { ...form, subject };
}
