import { stemSet } from "../word-forms.js";
import { UNDOING } from "./actions.js";
import type { Proposal } from "./proposal.js";
import { type Mention, clausesOf, isValue } from "./roles.js";
import { pattern } from "./shape.js";
import { type Token, is, same } from "./tokens.js";

/** Verbs that undo a thing, and have no synonym that is safe to take for them. */
const REVERSING =
  stemSet(`dispute contest challenge reverse reversal recall withdraw withdrawal retract rescind skip end
  waive waiver forgive release forfeit surrender relinquish abandon discard dismiss mute ban exclude omit halt leave
  resign retire archive clear wipe destroy disallow deregister detach expire lapse appeal defer deferral pull`);

/** These ask for things to stay as they are: "I need it", "go ahead with my order". */
const CLINGS = pattern(
  `(?:(?<!ASKED )(?:WANT|continue|take|save|start|begin|use|place|issue) (?:it|them)|(?:WANT|PROCEED|CONFIRM|(?!use|using|apply|put)LIGHT)(?: with)?(?: DET| this| that)? (?!money|funds)ASKED|continue DET plan)(?!(?: ASKED| of| for| DET)* (?:DO|LIGHT|to|ACTION|off|back)),
    opt (?:me |us )?in`,
);
/** What callers say of themselves when they mean to come, or stand by what they did. */
const TAKES_PART = pattern(`(?:i|we) (?:will|can) (?!CONFIRM|PROCEED$|AGREE|ASKED|be GOOD)\\w+, (?:am|are) (?:in|going),
  (?:i|we) (?:have )?(?:made|did|YES|recognize) (?:it|that|this), was (?:me|us), apply$, to go$,
  (?:time|day|date) SUITS, will be (?:in|there|at), (?:i|we) use, GOOD to give`);
const ACCEPTS = pattern("accept, AGREE (?:it|them|DET), BE (?:approved|accepted), (?:it|that) through");
const LOOKS_FORWARD = /^(?:see you|count |lock|can \w+ wait|look\w* forward)/;
/** To do anything with a thing, or to approve of it. */
const FAVOURS =
  pattern(`LIGHT, WANT, SUITS(?! THANKS|$), ASKED SUITS, AGREE, can, needs, ASKED granted, PROCEED with, GOOD (?:with|for), YES with,
  (?:ASKED|assistance) (?:BE|SEEMS) (?:a )?(?:GOOD|OKAY|YES)`);
/** A charge that "is correct" is not to be disputed, where an order that "is correct" is the one to cancel. */
const VOUCHES = pattern("BE (?:RIGHT|CORRECT), recognize");

/** Whether a word, as a verb, takes something away. */
export function isUndoing({ action, stem, word }: Token): boolean {
  if (action) return UNDOING.has(action) || action === "return";
  return (REVERSING.has(stem) && word !== "ending") || /^un(?!der|til|less|it|i[fov])\w{3,}(?<!ed|able)$/.test(word);
}

/**
 * The words for what a read-back would undo, as opposed to what follows from that. Undefined if it undoes nothing.
 * `isKnown` says that its actions or its tool already tell that it does.
 */
export function undoneBy(readBack: readonly Mention[], isKnown: boolean): Mention[] | undefined {
  const clauses = clausesOf(readBack);
  for (const clause of clauses) {
    const verb = clause.findIndex((_, at) => startsUndoing(clause, at, isKnown));
    if (verb < 0) continue;
    const rest = clause.slice(verb + 1);
    const end = rest.findIndex((each) => is(each, "with so because costs means BE AUX") || each.action === "refund");
    const object = rest.slice(0, end < 0 ? undefined : end).filter(isThing);
    // "Shall I cancel it?" points back.
    if (object.length === 0 && !is(rest[0], "FILLER")) return clauses[0]?.filter(isThing);
    return clause[verb]?.isVerb || is(clause[verb], "take") ? object : clause.filter(isThing);
  }
  return isKnown ? (clauses[0]?.filter(isThing) ?? []) : undefined;
}

function isThing(word: Mention): boolean {
  return is(word, "account plan") || isValue(word);
}

function startsUndoing(clause: readonly Mention[], at: number, isKnown: boolean): boolean {
  const [before, word, next] = [clause[at - 1], clause[at] as Mention, clause[at + 1]];
  const rest = clause.slice(at + 1);
  if (is(word, "come attend make renew") && is(before, "not"))
    return clause.slice(0, at).some((each) => is(each, "you your"));
  if (is(word, "chargeback absent")) return true;
  if (is(word, "opt take")) {
    const phrase = rest.slice(0, 5);
    return phrase.some((each) => is(each, "out off") || each.idiom === "out of") && !phrase.some(({ unit }) => unit);
  }
  if (is(word, "report flag")) return rest.some((each) => is(each, "fraud fraudulent unauthorized unauthorised"));
  // An unknown verb may well work against the payment that is its object.
  if (word.isVerb && !word.action && !word.role && is(next, "the your")) {
    const end = rest.findIndex((each, place) => place > 0 && (!isValue(each) || each.pause));
    const head = rest.at(end < 0 ? -1 : end - 1);
    if (head?.action === "pay" || head?.action === "transfer") return true;
  }
  if (word.action && !isKnown) return false;
  // To withdraw or release money hands it over.
  if (!word.isVerb || !isUndoing(word) || word.role || is(before, "you can may") || next?.unit === "money")
    return false;
  return !is(word, "leave clear release") || !rest.some((each) => is(each, is(word, "release") ? "to" : "to on at"));
}

/** Whether an answer to an undoing speaks for the thing, and so against the undoing: "Yes, I'll be there." */
export function clings(
  answer: readonly Mention[],
  labels: readonly string[],
  shape: string,
  proposal: Proposal,
): boolean {
  if (CLINGS.test(shape)) return true;
  if (answer.some(({ isCapital }, at) => !isCapital && ["DO", "ACTION"].includes(labels[at] ?? ""))) return false;
  if (TAKES_PART.test(shape) || answer.some(({ idiom = "" }) => LOOKS_FORWARD.test(idiom))) return true;
  if (answer.some(({ idiom }, at) => idiom === "carry on" && is(answer[at + 1], "with"))) return true;
  if (proposal.actions.has("decline") && ACCEPTS.test(shape)) return true;
  // The new date of a postponement is not what is undone.
  const undone = proposal.undone.filter(({ role }) => role !== "new" || !proposal.replaces);
  const named = answer.filter((said) => undone.some((asked) => same(said, asked)));
  const vouches = named.some(({ action }) => action === "pay") && VOUCHES.test(shape);
  return named.length > 0 && (vouches || FAVOURS.test(shape));
}
