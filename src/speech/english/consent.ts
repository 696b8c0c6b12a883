import type { AnswerContext } from "../language.js";
import { agrees } from "./consent/agreement.js";
import { asideOf } from "./consent/asides.js";
import { holdsNothing } from "./consent/empty.js";
import { labelsOf } from "./consent/labels.js";
import { proposalOf } from "./consent/proposal.js";
import { questionAt, requestsChange } from "./consent/questions.js";
import { type Mention, mentionsOf } from "./consent/roles.js";
import { is, tokensOf, valueKind } from "./consent/tokens.js";

/** Nobody agrees at this length, and it bounds the work. */
const MAX_CHARACTERS = 600;
const MAX_WORDS = 80;
const MAX_EARLIER = 5;

/**
 * Whether an answer to a read-back agrees to it: it affirms, and all else in it is courtesy or restates what was asked.
 * @example classifyConsent("Yes, go ahead with cancelling it", "Shall I cancel your order?") // "yes"
 */
export function classifyConsent(text: string, readBack?: string, context?: AnswerContext): "yes" | "no" | "unclear" {
  if (typeof text !== "string") throw new TypeError(`classifyConsent needs a string, not ${typeof text}.`);
  if (readBack !== undefined && typeof readBack !== "string") {
    throw new TypeError(`classifyConsent needs the read-back as a string, not ${typeof readBack}.`);
  }
  const answer = read(text);
  if (text.length > MAX_CHARACTERS || answer.length > MAX_WORDS) return is(answer[0], "no REFUSAL") ? "no" : "unclear";
  const proposal = proposalOf(readBack, context?.tool);
  const question = questionAt(answer, text);
  if (question === undefined) {
    const labels = labelsOf(answer, proposal);
    if (agrees(answer, proposal, labels)) return "yes";
    const aside = asideOf(answer, labels, proposal);
    if (aside) return wasSaid(aside, context?.earlier ?? []) ? "yes" : "unclear";
    return refuses(answer, labels, false) ? "no" : "unclear";
  }
  // "Can you stop?" is an order.
  const isAsking = question === 0 && !(is(answer[1], "you") && requestsChange(answer));
  const told = answer.slice(0, question || undefined);
  return refuses(told, labelsOf(told, proposal), isAsking) ? "no" : "unclear";
}

/** The question in an answer, as it was worded. A request for a change is a correction, and not a question. */
export function questionAfterYes(text: string): string | undefined {
  if (text.length > MAX_CHARACTERS) return undefined;
  const answer = read(text);
  const start = questionAt(answer, text);
  if (start === undefined || requestsChange(answer.slice(start))) return undefined;
  const corrects = (each: Mention, at: number): boolean =>
    is(each, "but") ? answer.slice(at, start).some(valueKind) : is(each, "instead rather make meant actually");
  return answer.slice(0, start).some(corrects) ? undefined : text.slice(answer[start]?.at).trim();
}

/** Whether an answer holds nothing for the model to act on, so that asking again is the best reply. */
export function isPlainlyUnclear(text: string): boolean {
  if (text.length > MAX_CHARACTERS) return false;
  const answer = read(text);
  return holdsNothing(answer, questionAt(answer, text)) && classifyConsent(text) === "unclear";
}

function read(text: string): Mention[] {
  return mentionsOf(tokensOf(text.slice(0, MAX_CHARACTERS)));
}

/** Whether the model has already heard all of a remark, and kept the proposal as it was. */
function wasSaid(aside: readonly Mention[], earlier: readonly string[]): boolean {
  const said = new Set(earlier.slice(-MAX_EARLIER).flatMap((text) => read(text).map(({ stem }) => stem)));
  return (
    said.size > 0 && aside.every((word) => is(word, "DET PRO BE AUX PREP FILLER THANKS UM and") || said.has(word.stem))
  );
}

function refuses(answer: readonly Mention[], labels: readonly string[], isQuestion: boolean): boolean {
  return answer.some((each, at) => {
    if (labels[at] !== "NEW" || (isQuestion && at > 0)) return false;
    if (is(each, "REFUSAL") || (each.action === "cancel" && each.isVerb)) return true;
    if (is(each, "mind")) return is(answer[at - 2], "change changed");
    // "Not sure" and "I didn't catch that" are doubt.
    const doubts = answer
      .slice(at + 1, at + 4)
      .some(
        (next) =>
          !next.pause &&
          is(next, "SURE idea clue knowledge know hear catch get understand decide say tell remember answer have"),
      );
    return (
      is(each, "no not never") &&
      !(doubts && !answer[at + 1]?.pause && !is(answer[at + 1], "i the is")) &&
      !is(answer[at - 1], "or and")
    );
  });
}
