import { keepsDeeds } from "./deeds.js";
import { labelsOf } from "./labels.js";
import { altersList } from "./lists.js";
import type { Proposal } from "./proposal.js";
import type { Mention } from "./roles.js";
import { pattern, shapeOf } from "./shape.js";
import { is } from "./tokens.js";
import { clings } from "./undoing.js";
import { keepsWording } from "./wording.js";

const APPROVAL = "(?:GOOD|RIGHT|CORRECT|OKAY)";
const IT = "(?:it|that|this|them|those|these)";
const SPEAKER = "(?:i|we)";
const FACT = "(?:details|info|information|number|total|amount|price|cost|address)";
const THE = "(?:the|my|our|this|that)";
/** The start of a clause, which a recogniser does not mark. */
const START = `(?:^|(?<=\\b(?:YES|SURELY|SURE|THANKS|UM|and|so|am|help me|${APPROVAL}) ))`;
/** What may lead into an order: "let's", "you can", "I'd like you to". */
const BIDDING = `${START}(?:lets |you (?:can|may) |${SPEAKER} (?:would |do )?WANT (?:you )?to )?`;

/** The ways to affirm. */
const AFFIRMS = [
  // To say so.
  `YES, SURELY, PROCEED, AGREE, ${SPEAKER} (?:can |do )?CONFIRM, (?:my|have|you) LEAVE, afraid so, LEAVE (?:\\w+ )*(?:allowed|granted)`,
  // "Okay" and "sure" may only lead into something else: "okay, I get it".
  `(?<!DET )(?:OKAY|SURE|RIGHT)(?!(?: (?!THANKS)\\w+)* (?!i THANKS|it is$)(?:PRO|LIGHT|SAID)),
    (?:BE|AUX|SEEMS|PRO) (?:OKAY|SURE|RIGHT)`,
  // To approve, but not as in "the correct card" or "you've been great".
  `(?<!(?:DET|been) )(?:GOOD|CORRECT), (?:BE|WANT) DET ${APPROVAL}, SUITS, (?:will|would|should|ought to) do, SEEMS (?:like|as) (?:a THING|what),
    ${SPEAKER} (?:would )?WANT (?:${IT}|to$), (?:is|be) (?:what|how|true|(?:the|my) (?:one|place|plan|choice|thing)),
    that (?:is|would be) (?:about )?it, is a go, that is (?:them|does it), that does it, that (?:is|was) my (?:order|request), you (?:have )?(?:got|gotten|have) it`,
  // To give the order.
  `${BIDDING}(?:DO|CONFIRM|do|go|submit|start|begin), ${BIDDING}LIGHT (?:${IT}|${THE}|with),
    ${SPEAKER} will (?:take ${IT}|go with)`,
  // To give the question's verb back.
  `^(?:OKAY |SURE |RIGHT )?(?:i (?:do|am|am in|would|can)|(?:off )?you (?:are|go)|(?:that )?it (?:is|does)|you (?:have|did|do|can|may))(?: thanks| please)*$, ^please$`,
].map(pattern);

/** The ways in which harmless words do something other than agree. */
const DISAGREES = [
  // To break off.
  `(?:DET|into|with|of|and|as|by|about|from|at|i|we|UM|pretty|(?<!(?:YES|SURE|OKAY) )lets|(?<!(?:WANT|happy|glad|listen) )to|(?<!SAID )for)$,
    (?<!(?:do|it|afraid|THANKS|GOOD) )so$, (?<!(?:what|as|how|all|that|THING|SURELY) )${SPEAKER} (?:would )?WANT$,
    (?<!\\b(?:PRO|SURE|SURELY) )(?:will|may|can|should)$, (?:ASKED|THING) (?:is|are|was)$,
    (?:YES|SURE|${APPROVAL}) and (?:the|my) (?:ASKED|THING)$`,
  // To decline politely, or with irony.
  `${SPEAKER} (?:am|are|will be) (?:all )?(?:good|fine|OKAY|done|sorted|comfortable)(?! (?:with|to|for)\\b), would have(?! to say), ^yeah right$,
    ^(?:OKAY|RIGHT) thanks for the, you (?:wish|will)$, wish (?!to), (?:to|on|from|use) your ASKED,
    ^(?!.*YES|.*PROCEED .*sorry).*(?:BYE|${IT} was GOOD|(?:am|are) allset(?! to)|you are (?:good|fine)|sorry), (?<!(?:GOOD|be) )enough, (?:GOOD|OKAY) (?:as|how|the way) PRO BE, all the same, BE (?:out|through|over)`,
  // To put it off, or to keep it for oneself.
  `(?:have|has|got) to (?!say\\b)\\w+, need to (?!DO|PROCEED|do$)\\w+, ${SPEAKER} (?:may|should|could), (?:could|may) (?:be|SUITS),
    ${SPEAKER} (?:will|am going to) (?:(?!pay the)(?<!^YES i will )DO|do|confirm(?! ${IT})|verify|SEEMS|(?!take|go)LIGHT), i can DO, pretty SURE, be SURE, look (?:at|into),
    WANT to (?:look|verify|read|understand)`,
  // To ask for a correction, or for the details once more.
  `${BIDDING}correct (?:${IT}(?: THANKS)?$|${THE} \\w+$), (?:to|can|please) correct, (?:make|get|put) ${IT} (?:RIGHT|CORRECT),
    ${START}(?:CONFIRM|read|say) (?:the ${FACT}$|${IT} (?:out|to)), (?:need|want) (?:it )?to be`,
  // A particle gives a light verb a sense of its own: "take it out", "start over", "run through it".
  `(?!sort|sorted|carry)LIGHT (?:${IT} )?(?:out|over|down), (?:take|get|put)(?: DET| ASKED| THING)+ (?:out|down), run (?:through|${IT} by), give up`,
  // To tell what happened, or to check it.
  `${SPEAKER} (?:am|was|are|were) LIGHT(?! with), (?<!what )${SPEAKER} wanted to, you DO, (?:it|that) is DO$, (?:they|you) SAID YES, (?:he|she) (?!can)\\w+, (?<!(?:as|how) it )should be$,
    (?:YES|OKAY) (?:and|so) (?:that|it) is (?:PREP|ASKED), ^GOOD a ASKED$, BE much$, will go$`,
  // To talk of something else.
  `(?:hear|heard|got) you, (?:am|are) (?:here$|there$|(?:in|at|on) DET), ^OKAY i SAID$, ^(?:please )?say,
    ${SPEAKER} (?:have |had )?(?:DO|work), ${SPEAKER} (?:have|had)(?: got)? (?:DET|ASKED|THING), been (?:DO|ASKED)`,
  // To ask for a fact, with no question.
  `(?:WANT|get) (?:the|a) (?:ASKED )?${FACT}(?! (?:to|DO))\\b, (?:^|(?<=\\b(?:YES|OKAY|GOOD) ))(?:the )?${FACT}(?: THANKS)?$`,
].map(pattern);

/** With no read-back, "a table" or "by bus" cannot be told from a new request. */
const NAMES_ITS_OWN = pattern(
  `(?:a|an) (?:GOOD )?ASKED, (?:^|YES |OKAY )(?:PREP |all )?(?:DET )?ASKED(?: THANKS)?$, and (?:DET )?ASKED, as for, ^i would WANT to DO$`,
);
const ASKS_FOR_PERSON = pattern("transfer (?:me|us), WANT (?:help|assistance)");
/** "That's okay" declines an offer, unless the question was whether it is okay. */
const WAVES_OFF = pattern("^(?:that|it) is OKAY(?: THANKS)*$");

/** Whether an answer affirms, and holds nothing else but courtesy and what was asked. */
export function agrees(answer: readonly Mention[], proposal: Proposal, labels = labelsOf(answer, proposal)): boolean {
  if (labels.includes("NEW") || proposal.lists.some((items) => altersList(answer, items))) return false;
  if (proposal.known && !(keepsWording(answer, labels, proposal) && keepsDeeds(answer, labels, proposal))) return false;
  const shape = shapeOf(answer, labels)
    .replace(/\w*_FILLER ?/g, "")
    .trim();
  if (!proposal.known && NAMES_ITS_OWN.test(shape)) return false;
  if (proposal.undoes && clings(answer, labels, shape, proposal)) return false;
  if (!proposal.handsOff && ASKS_FOR_PERSON.test(shape)) return false;
  const isContracted = answer[0]?.at === answer[1]?.at;
  if (
    isContracted &&
    !is(answer.at(-1), "now") &&
    WAVES_OFF.test(shape) &&
    !proposal.forms[0]?.slice(-4).some((asked) => is(asked, "OKAY"))
  )
    return false;
  // Alone, "cancel" or "cancel that" may call off the cancelling.
  if (answer[0]?.action === "cancel" && answer.slice(1).every((each) => is(each, "that"))) return false;
  return AFFIRMS.some((way) => way.test(shape)) && !DISAGREES.some((way) => way.test(shape));
}
