import { distance } from "fastest-levenshtein";
import { MAKING } from "./actions.js";
import { withCourtesy } from "./courtesy.js";
import { type Proposal, mentions } from "./proposal.js";
import { isMentioned, isRecalled, restates } from "./restatement.js";
import { type Mention, isOpen } from "./roles.js";
import { MARKED, isNew, paysPart } from "./small-words.js";
import { is } from "./tokens.js";
import { isUndoing } from "./undoing.js";
import { classOf } from "./word-classes.js";

/** An answer may restate this many words, which bounds the work. */
const MAX_VALUES = 30;
const OFTEN_MISTYPED = "yes right correct perfect please proceed details confirm sounds thanks exactly enough alright";

/**
 * What each word of an answer is, given what was asked. "ASKED" restates a value, "DO" the action as a verb and "ACTION"
 * as a noun, and "NEW" is anything new. Any other label is a closed class.
 */
export function labelsOf(answer: readonly Mention[], proposal: Proposal): string[] {
  let values = 0;
  const labels = answer.map((said, index) => {
    if (isOpen(said)) return values++ < MAX_VALUES ? openLabel(answer, index, proposal) : "NEW";
    if (isNew(answer, index, proposal)) return "NEW";
    if (is(said, MARKED)) return "ASKED";
    return is(said, "just") ? "FILLER" : is(said, "ADDRESS") ? "THANKS" : `${said.kind}`;
  });
  for (const [index, said] of answer.entries()) {
    const [next, then] = answer.slice(index + 1, index + 3);
    if (said.number?.parts.join(":") === "100" && is(next, "percent") && !mentions(proposal, "percent")) {
      labels.splice(index, 2, "SURELY", "FILLER");
    }
    // "No changes" agrees, but to "Shall I change it?" it may refuse.
    const length = is(next, "changes") ? 2 : is(next, "to") && is(then, "change") ? 3 : 0;
    const isSafe =
      !(proposal.known && proposal.actions.has("change")) || answer.slice(index).some((each) => is(each, "PROCEED"));
    if (is(said, "no nothing") && !next?.pause && isSafe) labels.fill("THANKS", index, index + length);
  }
  return withCourtesy(answer, labels, proposal);
}

function openLabel(answer: readonly Mention[], index: number, proposal: Proposal): string {
  const said = answer[index] as Mention;
  if (is(said, "balance") && said.objectOf === "pay" && paysPart(proposal)) return "NEW";
  if (!restates(answer, index, proposal)) return (isMentioned(said, proposal) ? undefined : mistyped(said)) ?? "NEW";
  // "I'll lose the deposit" accepts what follows from the action, and is not the action.
  const follows = !said.action && is(answer[index - 1], "will") && !proposal.toolWords.includes(said.stem);
  if (said.isVerb) return follows || isRecalled(said, proposal) ? "ASKED" : "DO";
  return proposal.undoes && (said.action ? !MAKING.has(said.action) : isUndoing(said)) ? "ACTION" : "ASKED";
}

/** The label of a slip in a common word of agreement. Only in a long word can a slip make a yes. */
function mistyped({ word, action, number }: Mention): string | undefined {
  if (action || number || word.length < 4) return undefined;
  const letters = (text: string): string => Array.from(text).sort().join("");
  const meant = OFTEN_MISTYPED.split(" ").find(
    (known) => word[0] === known[0] && (distance(word, known) === 1 || letters(word) === letters(known)),
  );
  return meant && (meant.length > 6 ? classOf(meant) : "FILLER");
}
