import { REACH, following, gap, neighbour } from "./neighbours.js";
import { type Mention, isOpen, isValue } from "./roles.js";
import { is, same } from "./tokens.js";

/** Whether a number counts what it did in the read-back, and in the same unit. */
export function countsTheSame(
  answer: readonly Mention[],
  index: number,
  form: readonly Mention[],
  at: number,
): boolean {
  const [before, said, asked] = [answer[index - 1], answer[index] as Mention, form[at] as Mention];
  const next = answer[index + 1]?.pause ? undefined : answer[index + 1];
  if (said.unit === "money")
    return same(next as Mention, form[at + 1]) || (asked.unit === "money" && is(next, "cents pence"));
  if (said.unit) {
    // "A second" and "first" are no dates.
    const isBare = is(said, "first second") && !is(before, "DET to") && !isOpen(before);
    const isPrice = asked.unit === "money" && is(before, "at") && !is(next, "a_m pm oclock");
    return isPrice || (said.unit === asked.unit && !isBare);
  }
  const countsPeople =
    is(next, "people guests persons") ||
    (is(next, "of") && is(answer[index + 2], "us them")) ||
    (is(before, "for") && !is(form[at - 1], "for") && Number(said.stem) <= 20);
  if (countsPeople && asked.unit) return false;
  // "For two" counts people, and "for 2 nights" does not.
  if (is(before, "for") && !isOpen(next) && is(form[at + 1], "nights days weeks months hours")) return false;
  const movesMoney = before?.isVerb && is(before, "pay send transfer refund charge");
  if (
    movesMoney &&
    asked.unit !== "money" &&
    !(next && same(next, form[at + 1])) &&
    form.some(({ unit }) => unit === "money")
  )
    return false;
  // A number counts the word after it, unless it is the number of the word before it: "apartment 4 Denver".
  const places = following(answer, index, form);
  if (
    places.length === 0 ||
    (asked.unit === "money" && !next?.word.endsWith("s")) ||
    (isValue(before) && same(before, form[at - 1]) && !is(form[at + 1], "to"))
  )
    return true;
  return places.some((place) => form[place]?.phrase === asked.phrase || gap(form, at, place) < (asked.unit ? 2 : 3));
}

/** Of several amounts, the one to pay or redeem is the first, the total, or the one that a verb of paying has. */
export function isOffTopic(
  answer: readonly Mention[],
  index: number,
  form: readonly Mention[],
  at: number,
  rivals: readonly Mention[],
): boolean {
  const asked = form[at] as Mention;
  const [left, right] = ([-1, 1] as const).map((step) => answer[neighbour(answer, index, step) ?? -1]);
  const isAlone = !left && !right && asked.unit === "money" && !answer.some((each) => each.isVerb || is(each, "GOOD"));
  const isShared = (value: Mention): boolean => same(form[at + 1] ?? asked, form[form.indexOf(value) + 1]);
  if (!(isAlone || left?.isVerb) || !rivals.some((value) => isShared(value) && form.indexOf(value) < at)) return false;
  const names = (each: Mention): boolean =>
    each.action !== undefined || is(each, "total comes difference extra additional") || same(each, left);
  return asked.role !== "new" && !form.some((each, place) => names(each) && gap(form, at, place) < REACH);
}
