import { type Mention, isOpen } from "./roles.js";
import { is, valueKind } from "./tokens.js";

const SUBJECT = "i we you it that this they there he she these those everything";
const TELLING = "tell know remind wonder wondering curious explain whether";
/** What comes before the subject when a turn starts a new clause. */
const AFFIRMING = "YES OKAY RIGHT SURE SURELY UM FILLER so";

/** Where an answer starts to ask, by its word order or its question mark. */
export function questionAt(answer: readonly Mention[], text: string): number | undefined {
  const start = answer.findIndex(
    (_, at) => isQuestionWord(answer, at) || isInverted(answer, at) || asksToBeTold(answer, at),
  );
  if (start >= 0) return start;
  const mark = text.search(/[?？¿]/);
  // "Why not?" is a courtesy.
  if (mark >= 0 && !/\bwhy not\?[^?]*$/i.test(text.slice(Math.max(0, mark - 7)))) {
    return Math.max(
      0,
      answer.findLastIndex(({ at, pause }) => at < mark && pause === "."),
    );
  }
  return !/[.!]\s*$/.test(text) && soundsLikeChecking(answer) ? 0 : undefined;
}

function isQuestionWord(answer: readonly Mention[], index: number): boolean {
  const [word, next] = [answer[index], answer[index + 1]];
  if (
    !is(word, "WH when what how") ||
    (is(word, "what") && is(answer[index - 1], "know") && is(answer[index - 2], "you"))
  )
    return false;
  if (is(next, "i we you") && next?.pause === "") return false;
  if (is(answer[index - 1], "understand know") && is(answer[index - 2], "i we") && !word?.pause) return false;
  const before = word?.pause ? undefined : answer[index - 1];
  if (is(word, "who") && is(before, "someone somebody person agent representative") && is(next, "can")) return false;
  // "That's how it is" states, "when it ships" sets a condition, and "which is fine" remarks.
  if (is(word, "when")) return next === undefined || is(next, "BE AUX to exactly");
  if (is(word, "which") && is(next, "is") && is(answer[index + 2], "GOOD CORRECT what why")) return false;
  return !(is(before, "is") && is(answer[index - 2], "that this") && is(next, "it DET will"));
}

/** "Is it", "can you" and "does the": a verb before its subject. */
function isInverted(answer: readonly Mention[], index: number): boolean {
  const verb = answer[index];
  if (!is(verb, "is are am was were AUX")) return false;
  const isNegated = is(answer[index + 1], "not");
  const [next, then] = answer.slice(index + (isNegated ? 2 : 1));
  const isContracted = verb?.at === answer[index - 1]?.at;
  if (!next || next.pause || isContracted || is(answer[index + 1], "be")) return false;
  // "Do it" and "have a good day" are orders.
  if (is(verb, "do have had"))
    return is(next, is(answer[index - 1], "i please") && !verb?.pause ? "you they" : "i we you they");
  const before = verb?.pause ? undefined : answer[index - 1];
  // "The reason is that it broke" has its subject first.
  const subject = answer.slice(Math.max(0, index - 4), index).findLast((each) => !is(each, "for DET") && !each.action);
  if (before && is(subject, "reason")) return false;
  const isObject =
    is(before, "it that this") &&
    !before?.pause &&
    (answer[index - 2]?.isVerb || is(answer[index - 2], "do is PREP LIGHT WANT got have nailed"));
  if (is(before, "is") && before?.at === answer[index - 2]?.at) return false;
  if (is(before, `${SUBJECT} all what`) && !isObject) {
    // What looks like the subject may end the clause before: "I'd like that is it safe".
    const asksOfIt = is(next, "it that this there") && isOpen(then) && !then?.isVerb && !then?.pause;
    return asksOfIt || (is(verb, "can could may") && is(next, "i we you"));
  }
  if (is(next, SUBJECT)) return true;
  // "Yes is my answer" and "that is a yes" name the answer.
  if (is(next, "DET") && is(answer.at(-1), "answer response YES") && !answer.slice(index).some(isOpen)) return false;
  const startsClause =
    !before || isObject || is(before, `${AFFIRMING} GOOD CORRECT THANKS SUITS PROCEED and but also me is way do`);
  if (is(next, "DET")) return startsClause || !is(then, "one GOOD RIGHT CORRECT THING");
  return (
    (startsClause || is(before, "LIGHT CONFIRM")) &&
    isOpen(next) &&
    !(is(verb, "will") && next.isVerb && !is(then, "be"))
  );
}

function asksToBeTold(answer: readonly Mention[], index: number): boolean {
  const [word, next] = [answer[index], answer[index + 1]];
  if (is(word, "question")) return is(answer[index - 1], "a one quick");
  if (is(word, "let")) return is(next, "me us") && is(answer[index + 2], "know");
  if (is(word, "tell remind")) return is(next, "me us");
  if (is(word, "give provide") && is(next, "the")) return is(answer[index + 2], "address number details price cost");
  if (is(word, "give show get find provide")) return is(next, "me us") && is(answer[index + 2], "the their its");
  return is(word, TELLING) && (word?.word !== "know" || is(answer[index - 1], "to"));
}

/** With no mark to go by, "that's Friday right" and "okay fifty dollars" may well be asking. */
function soundsLikeChecking(answer: readonly Mention[]): boolean {
  const [last, before] = [answer.at(-1), answer.at(-2)];
  const isValue = (each: Mention | undefined): boolean => isOpen(each) && !each?.isVerb;
  const opensWithYes = is(answer[0], "YES");
  if (
    is(
      last,
      opensWithYes ? (answer.some((each) => is(each, "is")) ? "right yeah" : "right") : "right correct yeah OKAY",
    ) &&
    isValue(before)
  )
    return true;
  if (
    answer.some((each, at) => is(each, "you") && is(answer[is(answer[at + 1], "are") ? at + 2 : at + 1], "SURE said"))
  ) {
    return !answer.some((each) => is(each, "what as like everything all")) && !is(last, "it did can");
  }
  const rest = answer.filter((each) => !is(each, "OKAY RIGHT UM FILLER so DET PREP and"));
  return is(answer[0], "OKAY RIGHT oh so") && rest.length > 0 && rest.every(isValue);
}

/** "Can you make it Friday?" and "what about 8?" ask for a change, and not for an answer. */
export function requestsChange(question: readonly Mention[]): boolean {
  const seeks = question.some(
    (word, at) =>
      is(word, "anything available availability opening try make change") ||
      (is(word, "have") && is(question[at - 1], "you")),
  );
  if (seeks && question.some(valueKind)) return true;
  return question.some((word, index) => {
    const [next, then] = [question[index + 1], question[index + 2]];
    if (is(word, "what how"))
      return is(next, "about") && question.slice(index).some((each) => valueKind(each) || isOpen(then));
    // "Can I change it later?" asks about the future.
    if (is(word, "later")) return !question.some((each) => is(each, "i we")) || is(question[index - 1], "a anything");
    if (is(word, "instead rather earlier sooner cheaper different another")) return true;
    const isPolite = is(word, "can could would will") && is(next, "you");
    if (!isPolite && !(is(word, "can could may") && is(next, "i we it")) && !is(word, "possible")) return false;
    const [verb, ...rest] = question.slice(index + 2).filter((each) => !is(each, "please just also FILLER maybe"));
    if (is(verb, "do have get come be go")) return rest.some(valueKind) || is(rest[0], "it");
    const isOwn = !isPolite && is(verb, "cancel return pay change") && !rest.some(valueKind);
    const isToSelf = verb?.action === "tell" || is(rest[0], "me us");
    return !isOwn && !isToSelf && (verb?.action !== undefined || is(verb, "make put use set PROCEED"));
  });
}
