import { isPast } from "../word-forms.js";
import { agrees } from "./agreement.js";
import type { Proposal } from "./proposal.js";
import { isMentioned } from "./restatement.js";
import { type Mention, isOpen } from "./roles.js";
import { pattern, shapeOf } from "./shape.js";
import { is, same, valueKind } from "./tokens.js";

/** How many words of a remark may come before its first new one: "and I'll". */
const MAX_LEAD = 7;

// In a remark, "RIVAL" could replace one of the read-back's values, "ACT" is another action still to come,
// "DID" one that is over, "PAST" any other participle, and "WORD" any other open word.

const OPEN = "(?:WORD|PAST|ASKED|THING)";
const LEAD = "^(?:(?:and|so|as|also|plus|please) )*";
const DEED = "(?:(?!tell)ACT|make|put|use|do(?! NOT| REGRET)|take|set|try(?! again))";
const TO_ONES_OWN = "(?: PARTICLE| in| on| off| me| us)* (?:DET|some|you)";

/** What a reason for cancelling or returning may say, and no other remark. */
const REGRETS = new RegExp(
  pattern(`NOT (?:longer )?(?:need|needed|want|use|using|like|fit|work|working)(?! to| you| that| this), (?<=BE )NOT, wrong, too, cheaper,
    another, other, else, my mind`),
  "g",
);
/** What makes a remark more than one. */
const UNSETTLES = pattern(`CONDITION, DOUBT, REFUSAL, RIVAL, (?!too|also|again|^but)CONTRAST, (?:with|under) WORD,
  (?:will|to) (?:check|ask|see|decide|talk|speak|pass|SUITS), my mind, (?:call|ring|get|come|that|it) back,
  BE NOT, NOT(?!(?: have| DET| PREP)* (?!afford|come|know)WORD), (?!need (?:a|an|some|to))WANT, need (?:a|an) ACT,
  BE DID, (?:GOOD|OKAY) with, (?:need|get|find)(?: \\w+){1,4} (?:number|price|cost|address|details), BE too, DO, new (?:ASKED|card|address|number), am (?:looking|checking), (?<!DET |^)WORD (?:it|that|them)$(?<!(?:i|we|to|not|will) \\w+ \\w+), WORD ASKED, should, must, AGREE, (?:has|have) to, will go, (?:RIGHT|CORRECT|OKAY)$,
  (?<!^(?:and|also|then|plus|tell|please tell) .*)${DEED}, ${DEED} (?:it|that|them|this|(?:\\w+ )*ASKED), and use,
  (?<!DET |^(?:it|they) .*)ASKED BE(?! my| our)`);
/** A remark is a clause of its own. A fragment, or "it's Patel", gives a value. */
const CLAUSES =
  pattern(`^(?:because|since), ${LEAD}THANKS (?:for|about), ^(?:but )?(?:please )?(?:be|hurry)(?!.* ASKED),
  ${LEAD}(?:then )?(?:tell (?:DET|them|him|her)|(?!find|provide)(?:WORD|${DEED})${TO_ONES_OWN}(?!.* (?:ASKED|it))),
  ${LEAD}(?:then )?(?:i|we|you|he|she|there|one of us|nobody|someone)(?! (?:WORD )*WORD$| said) \\w+ \\w+,
  ${LEAD}(?:it|that|they|DET(?: ${OPEN}){1,3}|ASKED) (?:will )?BE (?:(?:the )?REGRET|so|pretty|for|a|an|urgent|important|PAST|(?:my|our)(?!.* (?:ASKED|at))),
  ${LEAD}(?:it|they|DET(?: ${OPEN}| in){1,3}) (?:PAST|DID|got|REGRET|(?:do|does|did) REGRET|is REGRET|WORD (?:PARTICLE|at)),
  ${LEAD}(?:it|they) (?!needs|goes)WORD, ${LEAD}DET(?: (?!name)WORD){1,3} (?:AUX \\w+|BE \\w+ \\w+), ${LEAD}(?:i|we) (?:DID|PAST)`);

/**
 * The remark that follows a yes, as in "Yes, and I'll bring my dog". It leaves the proposal as it is: it has no
 * condition, no doubt and no rival value, and neither denies the action nor puts another in its place.
 */
export function asideOf(
  answer: readonly Mention[],
  labels: readonly string[],
  proposal: Proposal,
): Mention[] | undefined {
  const [firstNew, lastNew] = [labels.indexOf("NEW"), labels.lastIndexOf("NEW")];
  const ending = answer.findIndex((each, at) => at > lastNew && (each.pause === "." || is(each, "YES PROCEED so")));
  const end = ending < 0 ? answer.length : ending;
  for (let start = firstNew; start > 0 && start >= firstNew - MAX_LEAD; start--) {
    // What is new must be in the remark's own sentence.
    if (start < firstNew && answer[start + 1]?.pause === ".") break;
    const [yes, aside] = [answer.slice(0, start), answer.slice(start, end)];
    if (!startsClause(answer, start) || !isRemark(aside, proposal)) continue;
    if (!yes.some(isFirm) || !agrees(yes, proposal)) continue;
    if (end === answer.length || agrees([...yes, ...answer.slice(end)], proposal)) return aside;
  }
  return undefined;
}

/** "It's fine" and "right" may lead into a refusal that only the remark holds. */
function isFirm(word: Mention): boolean {
  return word.isVerb || is(word, "YES SURELY SURE PROCEED AGREE CONFIRM CORRECT LIGHT do perfect");
}

function startsClause(answer: readonly Mention[], at: number): boolean {
  const [before, first] = [answer[at - 1], answer[at]];
  if (first?.pause) return true;
  if (is(before, "and but because since as so also plus sorry")) return false;
  const hasEnded = is(before, "YES OKAY SURE SURELY GOOD RIGHT CORRECT SUITS PROCEED THANKS submit");
  return hasEnded || is(first, "and but because since i we they") || (is(first, "it") && is(answer[at + 1], "BE"));
}

function isRemark(aside: readonly Mention[], proposal: Proposal): boolean {
  // "I'll just walk" names what the caller will do instead.
  if (aside.some((each, at) => is(each, "just") && is(aside[at - 1], "will"))) return false;
  // "I'm still coming" speaks against a cancellation.
  const staysOn = (each: Mention, at: number): boolean =>
    is(each, "still coming attending") ||
    (is(each, "home there") && is(aside[at - 1], "be")) ||
    (is(each, "come attend") && is(aside[at - 1], "can will to"));
  if (proposal.undoes && aside.some(staysOn)) return false;
  const isOld = (said: Mention): boolean =>
    valueKind(said) !== undefined && proposal.forms.flat().some((asked) => asked.role === "old" && same(said, asked));
  if (aside.some((each) => is(each, "will")) && aside.some(isOld)) return false;
  const words = aside.filter((each) => !is(each, "FILLER just") || is(each, "then"));
  const labels = words.map((each, at) => remarkLabel(each, words[at - 1], proposal));
  const shape = shapeOf(words, labels);
  const isComplaint = proposal.undoes || proposal.actions.has("exchange");
  const remark = isComplaint ? shape.replace(REGRETS, "_REGRET") : shape;
  return CLAUSES.test(remark) && !UNSETTLES.test(remark);
}

function remarkLabel(word: Mention, before: Mention | undefined, proposal: Proposal): string {
  if (!isOpen(word) || is(word, "one")) return word.kind ?? "THING";
  const isParticiple = isPast(word.word) || /.{3}(?:en|ing)$/.test(word.word);
  if (word.action && isParticiple && !is(before, "DET")) return "DID";
  if (word.action && word.isVerb && proposal.known && proposal.actions.has(word.action)) return "DO";
  // Where money goes is never a remark.
  if (word.isVerb && is(word, "pay charge bill refund transfer")) return "RIVAL";
  if (word.action && (word.isVerb || is(before, "a an"))) return "ACT";
  if (isMentioned(word, proposal)) return "ASKED";
  if (valueKind(word) && !is(before, "that all") && hasRival(word, proposal)) return "RIVAL";
  return isParticiple ? "PAST" : "WORD";
}

function hasRival(value: Mention, { forms, known }: Proposal): boolean {
  const kind = valueKind(value);
  return (
    !known || forms.flat().some((asked) => valueKind(asked) === kind || (kind === "hour" && asked.unit === "time"))
  );
}
