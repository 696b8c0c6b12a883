import { MAKING, REPLACING, UNDOING } from "./actions.js";
import { altersList } from "./lists.js";
import { sameNumber } from "./numbers.js";
import { type Proposal, mentions } from "./proposal.js";
import { type Mention, isOpen } from "./roles.js";
import { is } from "./tokens.js";

/** Words that say no more than another does, if the read-back has that one. */
const IMPLIED_BY = new Map([
  ["morning", "a_m"],
  ["afternoon", "pm"],
  ["evening", "pm"],
  ["card", "visa mastercard amex"],
  ["money", "dollars pounds euros refund transfer payment"],
  ["funds", "dollars pounds euros"],
  ["cents", "dollars euros"],
  ["extra", "additional remaining difference"],
  ["price", "dollars pounds euros cost"],
  ["cost", "dollars pounds euros price"],
  ["fee", "dollars pounds euros cost charge"],
  ["cab", "taxi"],
  ["taxi", "cab"],
  ["ride", "taxi cab"],
  ["additional", "extra difference"],
  ["people", "for guests party"],
  ["send", "text email mail post message submit"],
  ["payment", "dollars pounds euros card"],
  ["difference", "refund refunded charge charged"],
  ["back", "refund refunded return"],
  ["new", "change update move exchange replace replacement modify"],
  ["subscription", "plan membership"],
  ["address", "street road avenue lane drive"],
]);

/** Whether two mentions are of one value, thing or action, whatever their roles. */
function same(said: Mention, asked: Mention): boolean {
  if (said.number) return asked.number !== undefined && sameNumber(said.number, asked.number);
  return said.stem === asked.stem || (said.action !== undefined && said.action === asked.action);
}

/** Whether the read-back has this word at all. */
export function isMentioned(said: Mention, proposal: Proposal): boolean {
  return proposal.forms.some((form) => form.some((asked) => same(said, asked)));
}

/** Whether the open word at `index` says only what was asked: the same action, or the same value in the same role. */
export function restates(answer: readonly Mention[], index: number, proposal: Proposal): boolean {
  const said = answer[index] as Mention;
  if (said.action && said.role !== "denied") {
    const verdict = judgeAction(answer, index, proposal);
    if (verdict !== undefined) return verdict;
  }
  if (is(answer[index + 1], "items") && proposal.lists.some(({ length }) => said.number?.parts[0] === `${length}`))
    return true;
  if (said.number?.parts.join("") === "1" && countsOne(answer[index + 1], proposal)) return true;
  if (isMentioned(said, proposal)) {
    if (!said.action && makesVerbOfThing(answer, index, proposal)) return false;
    return proposal.forms.some((form) =>
      form.some(
        (asked, at) => same(said, asked) && keepsRole(answer, index, form, at) && fits(answer, index, form, at),
      ),
    );
  }
  if (said.role === "denied") return false;
  const sources = IMPLIED_BY.get(said.word) ?? "";
  const isTimeOrDate = said.word === "time" || said.word === "date" || said.word === "day";
  if (isTimeOrDate || said.word === "oclock") return is(answer[index - 1], "that the") || said.word === "oclock";
  return proposal.toolWords.has(said.stem) || mentions(proposal, sources);
}

/** Undefined leaves the word to be judged as any other. */
function judgeAction(answer: readonly Mention[], index: number, proposal: Proposal): boolean | undefined {
  const { actions, forms } = proposal;
  const said = answer[index] as Mention;
  const [action, all] = [said.action, forms.flat()];
  if (!action) return undefined;
  // A bare "stop" calls the whole thing off.
  const hasObject = is(answer[index + 1], "DET") || all.some(({ stem }) => stem === said.stem);
  if (said.word === "stop" && !hasObject) return false;
  if (!said.isVerb && isNewPlural(said, all)) return false;
  if (
    isUndone(answer, index) &&
    (UNDOING.has(action) || /^(?:refund|return)$/.test(action)) &&
    !all.some((asked, at) => same(said, asked) && isUndone(all, at))
  ) {
    return false;
  }
  if (actions.has(action)) return true;
  const object = answer.slice(index + 1).find((each) => !is(each, "DET"));
  if (action === "return" && actions.has("refund") && is(object, "money deposit payment difference")) return true;
  // Whatever is done may be called the change.
  if (action === "change" && is(answer[index - 1], "the these those") && !is(answer[index - 2], "with")) return true;
  if (UNDOING.has(action) || REPLACING.has(action)) {
    const follows = (asked: Mention, at: number): boolean => same(said, asked) && all[at - 1]?.word === before?.word;
    const before = answer[index - 1];
    return !said.isVerb && !is(before, "DET PREP") && all.some(follows);
  }
  // "Order it" does not agree to cancelling an order.
  const undoes = [...actions].some((each) => UNDOING.has(each) || each === "refund" || each === "return");
  const replaces = [...actions].some((each) => REPLACING.has(each)) && action !== "pay";
  if (said.isVerb && MAKING.has(action) && (undoes || replaces)) return false;
  if (action === "pay" && !undoes && mentions(proposal, "dollars pounds euros")) return true;
  // Whatever is asked about may be called the order or the booking.
  return !said.isVerb && /^(?:order|booking|reservation)$/.test(said.word) && is(answer[index - 1], "the my")
    ? true
    : undefined;
}

/** "One biryani" restates "a biryani". */
function countsOne(noun: Mention | undefined, { forms: [written = []] }: Proposal): boolean {
  return noun?.pause === "" && written.some((asked, at) => is(written[at - 1], "a an") && same(noun, asked));
}

/** "I want to stay" does not agree to cancelling "your stay". */
function makesVerbOfThing(answer: readonly Mention[], index: number, { forms, toolWords }: Proposal): boolean {
  const said = answer[index] as Mention;
  const isWanted = is(answer[index - 1], "to") && is(answer[index - 2], "WANT");
  if (!isWanted && !(said.isVerb && is(answer[index + 1], "it them me"))) return false;
  const [written = []] = forms;
  const isThing = (asked: Mention, at: number): boolean =>
    !same(said, asked) ||
    is(written[at - 1], "can may") ||
    (!asked.isVerb && (is(written[at - 1], "DET") || isOpen(written[at - 1])));
  return written.every(isThing) && [...toolWords][0] !== said.stem;
}

/** "My orders" are more than "your order". */
function isNewPlural(said: Mention, readBack: readonly Mention[]): boolean {
  const isPlural = ({ word }: Mention): boolean => /[^su]s$/.test(word);
  const matches = readBack.filter((asked) => same(said, asked) && !asked.isVerb);
  const isThing = !said.action || MAKING.has(said.action);
  return isThing && isPlural(said) && matches.length === 1 && !matches.some(isPlural);
}

function keepsRole(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const [said, asked] = [answer[index] as Mention, form[at] as Mention];
  if ((said.role === "limit") !== (asked.role === "limit")) return false;
  // The card that a refund goes to is not what is cancelled.
  if (isUndone(answer, index) && !isUndone(form, at) && isAfter(form, at, "to on")) return false;
  if ((said.role === "denied") !== (asked.role === "denied")) return said.role === "denied" && asked.role === "old";
  const [one, other] = [said.objectOf, asked.objectOf];
  if (one && other && ((UNDOING.has(one) && MAKING.has(other)) || (MAKING.has(one) && UNDOING.has(other))))
    return false;
  if (said.role === "new" && isAfter(answer, index, "to into") && asked.role !== "new" && one && other && one !== other)
    return false;
  if (said.role === "old") return asked.role !== "new";
  if (asked.role !== "old") return true;
  // An old value alone asks to keep it. It may come before the new one, or as what is to be changed.
  const goesOn = answer.slice(index + 1).some((each) => is(each, "to into"));
  const isChanged = said.objectOf !== undefined && REPLACING.has(said.objectOf) && !is(answer[index - 1], "for on at");
  const pays = said.objectOf === "pay" || isAfter(answer, index, "use using");
  return said.role !== "new" && !isAfter(answer, index, "to into") && (goesOn || isChanged || pays);
}

/** Whether a word is the direct object of "cancel" or the like. */
function isUndone(mentions: readonly Mention[], index: number): boolean {
  const verb = mentions.slice(0, index).findLast((each) => !is(each, "DET"));
  return !mentions[index]?.pause && verb?.isVerb === true && verb.action !== undefined && UNDOING.has(verb.action);
}

function isAfter(mentions: readonly Mention[], index: number, choices: string): boolean {
  return is(
    mentions.slice(0, index).findLast((each) => !is(each, "DET")),
    choices,
  );
}

/** Whether a word has the neighbours that it had: a number must count the same thing, in the same unit. */
function fits(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const [said, asked] = [answer[index] as Mention, form[at] as Mention];
  // "A card" may be another one than "your card".
  const isAnother =
    is(answer[index - 1], "a an") &&
    !said.action &&
    !said.number &&
    !form.slice(Math.max(0, at - 4), at).some((each) => is(each, "a an"));
  if (isAnother) return false;
  if (!said.number) return !isNewPlural(said, form) || /^(?:dollar|pound|euro)s$/.test(said.word);
  if (said.unit && said.unit !== asked.unit) return false;
  if (said.number.ordinal && !is(answer[index - 1], "the to") && !isOpen(answer[index - 1])) return false;
  const next = answer[index + 1]?.pause ? undefined : answer[index + 1];
  if (!said.unit && asked.unit) {
    const counts = is(next, "people guests persons") || (is(next, "of") && is(answer[index + 2], "us them"));
    if (counts || (is(answer[index - 1], "for") && !is(form[at - 1], "for"))) return false;
  }
  // "For two" counts people, and "for 2 nights" does not.
  if (is(answer[index - 1], "for") && !isOpen(next) && is(form[at + 1], "nights days weeks months hours")) return false;
  const verb = answer[index - 1]?.isVerb ? answer[index - 1] : undefined;
  const objects = form.filter(
    (each, place) => each.number && verb && form[place - 1]?.isVerb && same(verb, form[place - 1] as Mention),
  );
  const isSum = is(verb, "pay send transfer refund charge") && form.some(({ unit }) => unit === "money");
  if (isSum && asked.unit !== "money") return false;
  if (objects.length > 0 && !objects.includes(asked)) return false;
  return [-1, 1].every((step) => {
    const noun = neighbour(answer, index, step)[0];
    const owners = form.filter(
      (each, place) =>
        (each.role !== "old" || asked.role === "old") &&
        (each.number
          ? each.unit === asked.unit || (step > 0 && !said.unit && !each.unit)
          : step > 0 && !asked.unit && is(each, "a an")) &&
        [-1, 1].some((side) => neighbour(form, place, side).some((other) => noun && same(noun, other))),
    );
    return owners.length === 0 || owners.some((each) => same(said, each));
  });
}

/** The words that a number may belong to on one side, nearest first: "size 10", "two butter naan", "a fee of $5". */
function neighbour(mentions: readonly Mention[], index: number, step: number): Mention[] {
  const found: Mention[] = [];
  for (let at = index + step; found.length < (step > 0 ? 2 : 1); at += step) {
    const each = mentions[at];
    if (!each || each.number || each.isVerb || mentions[step > 0 ? at : at + 1]?.pause) break;
    if (is(each, "dollars pounds euros a_m pm") || (step < 0 && is(each, "of is"))) continue;
    if (!isOpen(each) && !is(each, "total")) break;
    found.push(each);
  }
  return found;
}

/** Whether an answer agrees to only a part of what was listed, or mixes its items up. */
export function altersLists(answer: readonly Mention[], proposal: Proposal): boolean {
  return proposal.lists.some((items) => altersList(answer, items, same));
}

/** Whether a small word, such as "after" or "off", comes in the read-back before the same word as here. */
export function restatesPair(answer: readonly Mention[], index: number, proposal: Proposal): boolean {
  const following = (mentions: readonly Mention[], at: number): Mention | undefined =>
    mentions.slice(at + 1, at + 5).find(isOpen);
  const next = following(answer, index);
  return proposal.forms.some((form) =>
    form.some((asked, at) => {
      const other = asked.word === answer[index]?.word ? following(form, at) : undefined;
      return next !== undefined && other !== undefined && same(next, other);
    }),
  );
}
