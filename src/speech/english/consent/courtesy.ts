import { type Proposal, mentions } from "./proposal.js";
import { pattern, shapeOf } from "./shape.js";
import type { Token } from "./tokens.js";

const TROUBLE =
  "(?:problem|problems|worries|issue|issues|concerns|complaints|objection|objections|questions|corrections|mistakes|errors|doubts|bother|trouble|dramas|rush|else)";
const FIRM = "(?:YES|SURELY|PROCEED|CONFIRM|CORRECT|DO)";
/** What thanks or an apology are for. A new word may only follow the verb or its article, where no value stands. */
const DEED = `(?:(?:double )?GERUND(?: (?:so|such a|very) (?:NEW|GERUND)| FILLER GOOD care)?|(?:all )?(?:your|the|any) (?:GOOD |THANKS |quick |prompt )?(?:THANKS|GERUND|(?<=your |${FIRM} .*)NEW(?! ASKED| NEW)))`;
const ONLY_THANKS = "(?=(?: THANKS| ADDRESS| FILLER)*$)";

/** Places where a word that would be new is only manners or emphasis, by the label that the whole stretch then gets. */
const HARMLESS = Object.entries({
  // To deny any trouble, to say what the thanks are for, to wish well, and to leave the moment to the other.
  THANKS: `(?:no|nothing|not (?:have|see) (?:any|a)) (?:further |other |more )?${TROUBLE}(?: here| there)?, nothing (?:to (?:add|correct)|wrong),
    (?:(?:thanks|thank|cheers|ta|grateful|sorry|apologize|apologise|apologies)(?: THANKS| ADDRESS| FILLER| so| much| again| a lot)* (?:for|about)|appreciate(?: you)?) ${DEED}(?: (?:and|in|with) ${DEED})?(?: the time| me know| (?:it|this|that|me|everything) (?:out|up|so (?:NEW|FILLER|GOOD)))?(?: today)?,
    if you (?:would )?(?:thanks|please), (?<=(?:grateful|obliged|appreciate it|be GOOD) )if you (?:would|could), if you (?:would|could)(?= YES| PROCEED), (?:you are|you have been) (?:a|an|the) (?:FILLER |GOOD )?(?:ADDRESS|best), (?<=is )the lot, (?<=the whole )lot, (?<=SUITS (?:with )?my )(?:schedule|budget), (?<=THANKS )(?:(?:ever )?so (?:very )?much|a (?:lot|bunch|ton)), (?<=THANKS (?:it|that) )(?:so much|a lot), help today, all (?:i need )?for today, (?<=YES .*)thanks for trying, thanks (?:again|one|so(?= FILLER)),
    have a (?:GOOD|blessed) (?:day|one|evening|weekend|night|afternoon|rest of (?:your|the) day), (?<=GOOD )on my end, a relief,
    (?:when|whenever|as soon as) you (?:are ready|can)${ONLY_THANKS}`,
  SURELY: `if you (?:would|could|THANKS)${ONLY_THANKS}, (?<=please )if (?:it|that) is (?:OKAY|no trouble|not too much trouble)${ONLY_THANKS}, please and thanks,
    could not (?:be (?:better|happier)|agree more), ^very well${ONLY_THANKS}`,
  GOOD: `(?<=(?:that|this)(?: BE| AUX| SEEMS| SUITS| FILLER| even| way| much)+ )better, super(?! NEW| ASKED), more than (?:GOOD|OKAY), (?<=i am )down(?! with| NEW),
    (?<=be )a (?:big|great|huge) help`,
  SAID: "(?<=(?:am|was|were|been) )(?:(?:looking|waiting|hoping) for|after$), (?<=(?:what|why) i )(?:called|am calling)(?: for| about)?, (?<=you (?:have )?)NEW(?= (?:it|that|everything)(?: all)? (?:correctly|perfectly|accurately)), (?<=YES )i know",
  UM: "(?<=(?:YES|OKAY) )well$, i mean, (?<!AUX )you know",
  // After a yes, "I think that's fine" only softens. "I think so" and "fine, I think" still doubt.
  FILLER: `(?<=(?:YES|GOOD) )i (?:think|believe)(?= (?:that|it) (?:is|will|SUITS|SEEMS)), i see(?= that| YES| OKAY),
    (?:actually|again)(?= YES), (?<=BE |SUITS )actually, even(?= better), (?<=(?:me|GOOD|with this|with that) )too,
    (?<=(?:CORRECT|RIGHT) )only(?= please|$), already(?= said), (?<=nailed it )again, (?<=SAID )(?:earlier|before|already),
    (?:every|each)(?= detail), consider(?= it), (?<=to )cover,
    (?<=(?:as|i|you|THING|ASKED) )(?:provided|given)(?= THANKS| BE| earlier|$), so(?= quickly| promptly),
    (?<=^yeah )no(?= .*(?:YES|PROCEED)), (?<=DO )away, (?<=send (?:it|that|them) )off, off(?= you go)`,
  LINK: "(?<=that is )(?:where|when|why)(?= i), (?:because|since)(?= i| we| it| they| my), (?<=ASKED )who(?= can (?:ASKED|help))",
}).map(([label, choices]) => [label, new RegExp(pattern(choices), "g")] as const);

const AFTER_YES = `(?<=${FIRM} .*)`;
/** Other words for a reason or a next step, which are harmless if the read-back has the word that they are listed under. */
const PARAPHRASES = Object.entries({
  longer: `${AFTER_YES}(?:i|we) (?:FILLER )?(?:no longer|do not) need (?:it|them|(?:the|this|these|those) (?:order|item|items))(?: anymore| any longer| any more)?`,
  mistake: `${AFTER_YES}(?:it|that|the order) was (?:a|my) mistake, (?<=ordered (?:it |them )?)by accident`,
  plans: `${AFTER_YES}(?:my|our) plans (?:have )?changed, (?<=reason (?:\\w+ ){1,5})change of (?:plan|plans)`,
  "email refund refunded": `${AFTER_YES}i will (?:(?:look|watch)(?: out)?|keep an eye out|wait) for (?:the|that) (?=ASKED|ACTION)(?:email|refund)`,
  all: `(?:i do not have any|there are no) (?:other|more|further) changes, nothing else (?:i (?:need|want) )?to (?:change|modify)`,
}).map(([words, choices]) => [words, new RegExp(pattern(choices), "g")] as const);

/** Relabels the words that are harmless where they stand, as "no" is in "no problem". */
export function withCourtesy(answer: readonly Token[], labels: readonly string[], proposal: Proposal): string[] {
  const isGerund = ({ word, action }: Token): boolean => !action && /(?<!morn|even|try)ing$/.test(word);
  const marked = answer.map((each, at) => (isGerund(each) && !each.pause ? "GERUND" : (labels[at] ?? "")));
  const shape = shapeOf(answer, marked);
  const result = [...labels];
  const paraphrases = PARAPHRASES.filter(([words]) => mentions(proposal, words)).map(
    ([, way]) => ["THANKS", way] as const,
  );
  for (const [label, harmless] of [...HARMLESS, ...paraphrases]) {
    for (const { 0: found, index } of shape.matchAll(harmless)) {
      const start = shape.slice(0, index).split(" ").length - 1;
      const end = start + found.split(" ").length;
      // "No, problem" is not "no problem".
      if (answer.slice(start + 1, end).some(({ pause }) => pause)) continue;
      result.fill("FILLER", start, end)[start] = label;
    }
  }
  return result;
}
