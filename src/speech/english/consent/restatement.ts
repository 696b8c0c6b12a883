import { isPast } from "../word-forms.js";
import { MAKING, REPLACING, UNDOING } from "./actions.js";
import { CARDS, CURRENCIES, isImplied } from "./implied.js";
import { keepsPlace } from "./places.js";
import { type Proposal, mentions } from "./proposal.js";
import { type Mention, isOpen, isValue } from "./roles.js";
import { is, same, valueKind } from "./tokens.js";

/** A word is tried against this many of its places in the read-back, which bounds the work. */
const MAX_PLACES = 6;

/** Whether the read-back has this word at all. */
export function isMentioned(said: Mention, { forms }: Proposal): boolean {
  return forms.some((form) => form.some((asked) => same(said, asked)));
}

/** Whether the open word at `index` says only what was asked: the same action, or the same value in the same role. */
export function restates(answer: readonly Mention[], index: number, proposal: Proposal): boolean {
  const said = answer[index] as Mention;
  // To cancel the fee is not to cancel what it is for.
  if (isUndone(answer, index) && is(said, "fee charge cost price penalty deposit")) return wasUndone(said, proposal);
  const verdict = said.role === "denied" ? undefined : judgeAction(answer, index, proposal);
  if (verdict !== undefined) return verdict;
  if (said.number && countsWhatWasNamed(said, answer[index + 1], proposal)) return true;
  // The "new" of "my new address" is not that of "New York".
  const isOwnWord = is(said, "new") && is(answer[index - 1], "DET") && is(answer[index + 1], "address");
  if (isOwnWord && isImplied(answer, index, proposal)) return true;
  if (!isMentioned(said, proposal)) return said.role !== "denied" && isImplied(answer, index, proposal);
  if (!said.action && makesVerbOfThing(answer, index, proposal)) return false;
  return proposal.forms.some((form) => {
    let tried = 0;
    return form.some(
      (asked, at) =>
        same(said, asked) &&
        tried++ < MAX_PLACES &&
        keepsRole(answer, index, form, at, proposal) &&
        keepsPlace(answer, index, form, at) &&
        namesTheSame(answer, index, form, at),
    );
  });
}

/** Whether a small word, such as "after" or "on", comes in the read-back before the same word as here. */
export function restatesPair(answer: readonly Mention[], index: number, { forms }: Proposal): boolean {
  const following = (words: readonly Mention[], at: number): Mention[] => {
    const first = words.slice(at + 1, at + 5).find(isOpen);
    return words.filter(({ phrase }) => phrase === first?.phrase);
  };
  const [before, said, [next]] = [answer[index - 1], answer[index], following(answer, index)];
  const isPair = (form: readonly Mention[], at: number): boolean =>
    is(said, "plus") && isValue(before) && form[at]?.isCapital
      ? same(before, form[at - 1])
      : next
        ? following(form, at).some((each) => same(next, each))
        : is(said, "only") && isValue(before) && same(before, form[at - 1]);
  return forms.some((form) => form.some((asked, at) => asked.word === said?.word && isPair(form, at)));
}

/** Whether a verb repeats what the read-back told of the past: "ordered by mistake". */
export function isRecalled({ word, action }: Mention, proposal: Proposal): boolean {
  return action !== undefined && !proposal.actions.has(action) && isPast(word) && mentions(proposal, word);
}

/** Undefined leaves the word to be judged as any other. */
function judgeAction(answer: readonly Mention[], index: number, proposal: Proposal): boolean | undefined {
  const [before, said] = [answer[index - 1], answer[index] as Mention];
  const { action, isVerb } = said;
  const {
    actions,
    forms: [written = []],
  } = proposal;
  if (!action) return undefined;
  // A bare "stop" calls the whole thing off.
  if (is(said, "stop") && !is(answer[index + 1], "DET") && !mentions(proposal, "stop")) return false;
  if (!isVerb && MAKING.has(action) && isNewPlural(said, written)) return false;
  // So does "cancel the refund".
  if (isUndone(answer, index) && (UNDOING.has(action) || action === "refund" || action === "return")) {
    return wasUndone(said, proposal);
  }
  // A word that says which or how is a value, and has no synonyms: "my debit card", "for delivery".
  const isKind =
    (isValue(answer[index + 1]) &&
      answer[index + 1]?.phrase === said.phrase &&
      !answer[index + 1]?.action &&
      !answer[index + 1]?.number) ||
    is(before, "by as");
  if (
    !isVerb &&
    isKind &&
    !isPast(said.word) &&
    !written.some(({ stem }) => stem === said.stem) &&
    !isImplied(answer, index, proposal)
  )
    return false;
  if (actions.has(action)) return true;
  // "Donate it" does not agree to stopping "your donation".
  if (isVerb && !isPast(said.word) && proposal.undone.some((asked) => same(said, asked))) return false;
  // A charge that "is correct" needs no refund.
  if (actions.has("refund") && is(said, "charge") && is(answer[index + 1], "is was")) return false;
  if (isRecalled(said, proposal)) return true;
  const object = answer.slice(index + 1).find((each) => !is(each, "DET"));
  if (action === "return" && actions.has("refund") && is(object, "money deposit payment difference")) return true;
  // Whatever is done may be called the change.
  if (action === "change" && is(before, "the these those") && !is(answer[index - 2], "with")) return true;
  // An action that was only mentioned may be mentioned again in the same words: "with free cancellation".
  if (UNDOING.has(action) || REPLACING.has(action)) {
    const isQuoted = (asked: Mention, at: number): boolean =>
      said.objectOf === "send"
        ? asked.objectOf === "send"
        : said.lead
          ? said.lead === asked.lead
          : written[at - 1]?.word === before?.word && !is(before, "DET PREP");
    return !isVerb && written.some((asked, at) => same(said, asked) && isQuoted(asked, at));
  }
  const givesBack = proposal.undoes || actions.has("refund");
  // "File the report" and "send it in" only hand it over.
  const handsOver =
    action === "open" ? is(answer[index + 1], "the") : is(said, "send") && is(answer[index + 2], "in through");
  if (handsOver && (!givesBack || is(answer[index + 2], "dispute withdrawal waiver"))) return true;
  // To agree to a price is to agree to pay it. A lone "Bill" may be a name.
  if (action === "pay" && !givesBack && answer.length > 2 && mentions(proposal, CURRENCIES)) return true;
  if (action === "ship" && !givesBack && isMentioned(said, proposal)) return undefined;
  if (action === "send" && actions.has("refund") && is(object, "refund difference")) return true;
  if (action === "book" && actions.has("change") && is(object, "new")) return true;
  if (action === "send" && !givesBack && written.some((each, at) => is(each, "go goes") && is(written[at + 1], "to")))
    return true;
  // "Order it" does not agree to cancelling an order, or to changing one.
  if (isVerb && MAKING.has(action) && (givesBack || [...actions].some((each) => REPLACING.has(each)))) return false;
  if (isUndone(answer, index) && isMentioned(said, proposal)) return undefined;
  // Whatever is asked about may be called the order or the booking.
  return is(said, givesBack ? "order booking reservation" : "order booking reservation purchase") &&
    is(answer[said.phrase - 1], "the my this")
    ? true
    : undefined;
}

/** "One biryani" restates "a biryani", and "three items" a list of three. */
function countsWhatWasNamed(
  count: Mention,
  noun: Mention | undefined,
  { forms: [written = []], lists }: Proposal,
): boolean {
  const digits = count.number?.parts.join(":");
  if (!noun || noun.pause) return false;
  if (is(noun, "items")) return lists.some(({ length }) => digits === `${length}`);
  return digits === "1" && written.some((asked, at) => same(noun, asked) && is(written[at - 1], "a an"));
}

/** "I want to stay" does not agree to cancelling "your stay", nor "unfreeze it" to "you can unfreeze it later". */
function makesVerbOfThing(
  answer: readonly Mention[],
  index: number,
  { forms: [written = []], toolWords }: Proposal,
): boolean {
  const said = answer[index] as Mention;
  const isWanted = is(answer[index - 1], "to") && is(answer[index - 2], "WANT");
  if (toolWords[0] === said.stem || !(isWanted || (said.isVerb && is(answer[index + 1], "it them me")))) return false;
  const isOffered = (asked: Mention, at: number): boolean => {
    const before = written[is(written[at - 1], "to") ? at - 2 : at - 1];
    return asked.role !== "option" && (asked.isVerb || asked.pause !== "" || !(is(before, "DET") || isOpen(before)));
  };
  return !written.some((asked, at) => same(said, asked) && isOffered(asked, at));
}

/** "A card" may be another one than "your card", and "my orders" are more than "your order". */
function namesTheSame(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const said = answer[index] as Mention;
  const wasIndefinite = form.slice(Math.max(0, at - 4), at).some((each) => is(each, "a an"));
  if (said.action || said.number || said.role === "denied" || is(said, CURRENCIES)) return true;
  const isAnother =
    !wasIndefinite &&
    !isPast(form[at]?.word) &&
    is(answer[index - 1], "a an") &&
    answer[index + 1]?.phrase !== said.phrase;
  return (
    !isAnother &&
    (((!wasIndefinite || form[at - 1]?.number !== undefined) && answer[said.phrase]?.number !== undefined) ||
      !isNewPlural(said, form))
  );
}

function isNewPlural(said: Mention, readBack: readonly Mention[]): boolean {
  const isPlural = ({ word }: Mention): boolean => /[^su]s$/.test(word);
  if (!isPlural(said)) return false;
  const matches = readBack.filter((asked) => same(said, asked) && !asked.isVerb);
  // The "tire" of "tire rotation" has no number.
  const isHead = (asked: Mention): boolean =>
    readBack.findLast(({ phrase, number }) => phrase === asked.phrase && !number) === asked;
  return matches.length === 1 && !matches.some(isPlural) && (valueKind(said) !== undefined || matches.some(isHead));
}

function keepsRole(
  answer: readonly Mention[],
  index: number,
  form: readonly Mention[],
  at: number,
  { replaces }: Proposal,
): boolean {
  const [said, asked] = [answer[index] as Mention, form[at] as Mention];
  if (said.role === "option" || asked.role === "option") return false;
  // "The 28th" restates "until the 28th" if there is no other date that it could replace.
  const isOnly = !said.lead && !form.some((each) => each.role !== "limit" && (valueKind(each) || each.unit));
  if ((said.role === "limit") !== (asked.role === "limit") && !(isOnly && !said.role)) return false;
  if ((said.role === "denied") !== (asked.role === "denied")) return said.role === "denied" && asked.role === "old";
  // What is undone is not the card that a refund goes to, nor a thing that is named beside the one asked about.
  if (isUndone(answer, index) && !said.number) {
    const hasObject = form.some((each, place) => isValue(each) && isUndone(form, place));
    const isBeside = !asked.objectOf || (asked.lead !== undefined && asked.lead !== "for");
    if ((hasObject && isBeside) || asked.lead === "to" || (asked.lead === "on" && is(said, `card ${CARDS}`)))
      return false;
  }
  const isTarget = isAfter(answer, index, "to into");
  const [one, other] = [said.objectOf, asked.objectOf];
  if (one && other && one !== other && (said.phrase === index || valueKind(said))) {
    const isOpposed = (UNDOING.has(one) && MAKING.has(other)) || (MAKING.has(one) && UNDOING.has(other));
    if (isOpposed || (isTarget && said.role === "new" && asked.role !== "new")) return false;
  }
  if (said.role === "old") return asked.role !== "new";
  if (asked.role !== "old") return true;
  // An old value alone asks to keep it. It may lead to the new one, or be what is changed.
  const goesOn = answer.slice(index + 1).some((each) => is(each, other === "exchange" ? "to for with" : "to into"));
  const isChanged = one && REPLACING.has(one) && !is(answer[index - 1], "for on at");
  return said.role !== "new" && !isTarget && (!replaces || goesOn || isChanged === true);
}

/** Whether a word is the direct object of "cancel" or the like. */
function isUndone(words: readonly Mention[], index: number): boolean {
  const verb = governor(words, index);
  return !words[index]?.pause && verb?.isVerb === true && verb.action !== undefined && UNDOING.has(verb.action);
}

function wasUndone(said: Mention, { forms: [written = []] }: Proposal): boolean {
  return written.some((asked) => same(said, asked) && isUndone(written, asked.phrase));
}

function isAfter(words: readonly Mention[], index: number, choices: string): boolean {
  return is(governor(words, index), choices);
}

function governor(words: readonly Mention[], index: number): Mention | undefined {
  return words[is(words[index - 1], "DET") ? index - 2 : index - 1];
}
