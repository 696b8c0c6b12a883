import { MAKING } from "./actions.js";
import { CARDS } from "./implied.js";
import { type Proposal, mentions } from "./proposal.js";
import { isMentioned, restates, restatesPair } from "./restatement.js";
import { type Mention, isOpen, isValue } from "./roles.js";
import { is, same, valueKind } from "./tokens.js";

/** These bring something new, unless the read-back has them before the same word. */
export const MARKED = "NOT REFUSAL CONDITION CONTRAST DOUBT WH each";
/** Small words that turn the sense round: "turn it on" does not agree to "turn it off". */
const OPPOSITES = new Map(
  Object.entries({ on: "off", up: "down", down: "up", in: "out", out: "in", right: "left", with: "without" }),
);
/** With one of these in the read-back, "the whole amount" may be more than was asked. */
const PART = "minimum part partial half deposit instalment installment percent towards toward";

/** Whether a word of a closed class changes what was asked. */
export function isNew(answer: readonly Mention[], index: number, proposal: Proposal): boolean {
  const [before, said, after] = [answer[index - 1], answer[index] as Mention, answer[index + 1]];
  const rest = answer.slice(index + 1);
  const denied = answer.findIndex(({ role }, at) => at > index && at < index + 5 && role === "denied");
  // "PayPal instead" restates a change to PayPal.
  if (is(said, "instead") && !is(after, "of") && proposal.replaces)
    return !namesNewValue(answer.slice(0, index), proposal);
  if (is(said, "NOT instead rather")) return denied < 0 || after?.pause !== "" || !restates(answer, denied, proposal);
  if (is(said, "only") && is(before, "the") && is(answer[index - 2], "is")) return proposal.lists.length > 0;
  if (is(said, "too") && !proposal.known) return !is(before, "that");
  if (is(said, "whole entire full") || (is(said, "total") && is(answer[index - 2], "pay"))) {
    return paysPart(proposal) || (mentions(proposal, PART) && !restatesPair(answer, index, proposal));
  }
  if (is(said, "me us") && is(before, "remove delete block"))
    return proposal.undone.some(({ isCapital }) => isCapital) && !mentions(proposal, "you");
  if (standsForValue(answer, index, proposal) && !mentions(proposal, said.word)) return true;
  if (is(said, "now immediately asap") && hastens(answer.slice(0, index), proposal)) return true;
  if (is(said, "me us name") && isFor(answer, index))
    return proposal.forms.some((form) =>
      form.some(({ lead, isCapital }) => isCapital && (lead === "for" || lead === "under")),
    );
  // "Cancel my account" names a thing of its own, where "cancel the request" only points back.
  if (is(said, "account data plan plans details information info number id method name")) {
    return (
      said.objectOf !== undefined &&
      !MAKING.has(said.objectOf) &&
      isDirectObject(answer, index) &&
      !(is(before, "my") && is(answer[index - 2], "update") && is(after, "with")) &&
      !mentions(proposal, is(said, "plan") ? "plan subscription" : is(said, "name") ? "name passenger" : said.word) &&
      !proposal.toolWords.includes(said.stem)
    );
  }
  if (is(said, "anyway")) return is(before, "THANKS");
  if (is(said, "now")) return is(before, "for");
  if (is(said, "just"))
    return namesPart(rest, proposal) && !(proposal.lists.length === 0 && mentions(proposal, "only just"));
  // "The same flight" keeps what was to be changed, and "this Friday" is not "next Friday".
  if (is(said, "same") && isValue(after) && !after.action)
    return proposal.known && proposal.replaces && !mentions(proposal, "same");
  if (is(said, "this") && isValue(after) && mentions(proposal, "next"))
    return proposal.forms.some((form) => form.some((each, at) => is(each, "next") && same(after, form[at + 1])));
  if (is(said, "them") && is(before, "for to") && is(answer[index - 2], "YES it")) return true;
  if (is(said, "any") && isValue(after))
    return !is(answer[index - 1], "for cover pay") && !restatesPair(answer, index, proposal);
  if (is(said, "up down forward") && is(answer[index - 2], "put"))
    return is(said, "forward") || proposal.actions.has(is(said, "up") ? "lower" : "increase");
  if (is(said, "me")) return isRedirected(answer.slice(0, index), proposal);
  if (is(said, "all both everything")) return widens(answer, index) && !hasSeveral(rest, proposal);
  // "By Friday" is not "on Friday", and "about fifty" is not fifty.
  const qualifies =
    is(said, "by about over through under between within") &&
    !after?.pause &&
    isOpen(is(after, "DET") ? rest[1] : after);
  const turns = mentions(proposal, OPPOSITES.get(said.word) ?? "") && takesEffect(said, before);
  return (is(said, MARKED) || qualifies || turns) && !restatesPair(answer, index, proposal);
}

/** A word that is harmless elsewhere is a value where only a value can stand: "the Grand Hotel", "to Nice", "for a friend". */
function standsForValue(answer: readonly Mention[], index: number, proposal: Proposal): boolean {
  const [before, said, after] = [answer[index - 1], answer[index] as Mention, answer[index + 1]];
  if (said.pause) return false;
  if (is(said, "ADDRESS") && is(before, "with for to and")) return !is(answer[index - 2], "WANT");
  if (is(said, "GOOD")) {
    if (is(before, "to from at")) return true;
    if (is(answer[index - 2], "BE")) return false;
  }
  if (
    is(before, "DET") &&
    is(answer[index - 2], is(said, "ADDRESS") ? "PREP" : "at to from") &&
    !is(said, "THING SAID RIGHT CORRECT same")
  )
    return true;
  if (is(said, "account") && is(before, "DET"))
    return is(answer[index - 2], "to into from") && proposal.known && mentions(proposal, `card paypal ${CARDS}`);
  const describes = isValue(after) && !after.pause && !after.number && isMentioned(after, proposal);
  if (before?.number) return describes && !before.unit && is(said, "GOOD PROCEED LIGHT PARTICLE FILLER");
  return describes && is(before, "DET") && !is(said, "SAID THING RIGHT CORRECT same exact actual necessary final");
}

function namesNewValue(words: readonly Mention[], { forms: [written = []] }: Proposal): boolean {
  const last = words.findLast((each) => !is(each, "THING"));
  const roles = written.filter((asked) => isValue(last) && same(last, asked)).map(({ role }) => role);
  return roles.length > 0 && roles.every((role) => role === "new");
}

/** "Send it now" does not agree to sending it on Friday. A booking is made now, whenever it is for. */
function hastens(before: readonly Mention[], { actions, forms: [written = []], ...proposal }: Proposal): boolean {
  const isLater = written.some((each) => valueKind(each) === "day" || each.unit === "date" || is(each, "end"));
  const isOrder =
    before.slice(-4).some((each) => each.isVerb || is(each, "do LIGHT")) || is(before.at(-1), "YES effective starting");
  const isBooking = actions.has("book") || actions.has("buy");
  return isLater && isOrder && !isBooking && !["now", "today", "immediately"].some((word) => proposal.words.has(word));
}

/** Whether the read-back tells a balance beside the amount that it would pay. */
export function paysPart({ actions, forms: [written = []] }: Proposal): boolean {
  const amounts = new Set(written.flatMap(({ unit, stem }) => (unit === "money" ? stem : [])));
  return actions.has("pay") && amounts.size > 1 && written.some((each) => is(each, "balance owe") && !each.objectOf);
}

/** "Yes, for me" and "in my name" say whose it is. */
function isFor(answer: readonly Mention[], index: number): boolean {
  const [first, second] = [answer[index - 2], answer[index - 1]];
  return (is(first, "YES") && is(second, "for")) || (is(first, "in under") && is(second, "my our"));
}

function isDirectObject(answer: readonly Mention[], index: number): boolean {
  return answer.slice(0, index).findLast((each) => !is(each, "DET FILLER"))?.isVerb === true;
}

/** Whether a word that has an opposite is used in that sense: "the right knee", but not "that's right". */
function takesEffect(said: Mention, before: Mention | undefined): boolean {
  if (is(said, "right")) return is(before, "DET");
  if (is(said, "with")) return !is(before, "PROCEED GOOD OKAY go");
  return is(said, "on") || is(before, "it me us") || before?.isVerb === true;
}

/** "Just the kettle" may leave something out, and so may "just cancel it" if there was more to do. */
function namesPart(rest: readonly Mention[], { known, forms: [written = []] }: Proposal): boolean {
  const actions = new Set(written.flatMap(({ isVerb, action }) => (isVerb && action ? action : [])));
  const head = rest.find((each) => !is(each, "DET PREP this") && !each.isVerb);
  return isOpen(head) || is(head, "THING") || (known && rest[0]?.isVerb === true && actions.size > 1);
}

/** "Send it to me" names another recipient, unless the read-back speaks of the caller's own. */
function isRedirected(before: readonly Mention[], proposal: Proposal): boolean {
  const verb = before.findLast((each) => !is(each, "it that to"));
  if (!verb?.isVerb) return false;
  const [written = []] = proposal.forms;
  const isOthers = written.some((each) => each.lead === "to" && !is(written[each.group + 1], "your"));
  return (
    is(verb, "pay") ||
    (is(before.at(-1), "to") && !mentions(proposal, "email text") && (isOthers || !mentions(proposal, "you your")))
  );
}

/** "Cancel everything" and "all my orders" say how much, but "that's all correct" does not. */
function widens(answer: readonly Mention[], index: number): boolean {
  const [before, said] = [answer[index - 1], answer[index]];
  const verb = is(before, "them it") ? answer[index - 2] : before;
  const noun = answer.slice(index + 1, index + 4).find((each) => !is(each, "DET of"));
  // "Both names are right" and "they are both fine" approve.
  if (is(before, "BE") || (is(answer[index + 2], "are look") && is(answer[index + 3], "RIGHT CORRECT"))) return false;
  const isObject = said?.pause === "" && verb?.isVerb === true;
  return (
    is(said, "both") ||
    isObject ||
    (is(before, "YES") && is(answer.at(-1), "it them") && answer.length - index === 3) ||
    (noun?.pause === "" && (isOpen(noun) || is(noun, "them items")))
  );
}

function hasSeveral(rest: readonly Mention[], proposal: Proposal): boolean {
  const noun = rest.find((each) => !is(each, "the these those of"))?.word ?? "";
  return proposal.lists.length > 0 || mentions(proposal, `all both items${noun.endsWith("s") ? ` ${noun}` : ""}`);
}
