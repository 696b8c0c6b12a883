import { type Mention, isOpen } from "./roles.js";
import { is, same, valueKind } from "./tokens.js";

/** Whether the answer's number at `index` counts what the read-back's at `at` did, and in the same unit. */
export function countsTheSame(
  answer: readonly Mention[],
  index: number,
  form: readonly Mention[],
  at: number,
): boolean {
  const [before, said, asked] = [answer[index - 1], answer[index] as Mention, form[at] as Mention];
  const next = answer[index + 1]?.pause ? undefined : answer[index + 1];
  if (said.unit && said.unit !== asked.unit) return false;
  // "A second" and "first" are no dates.
  if (said.number?.ordinal && !is(before, "the to") && !isOpen(before)) return false;
  const countsPeople =
    is(next, "people guests persons") ||
    (is(next, "of") && is(answer[index + 2], "us them")) ||
    (is(before, "for") && !is(form[at - 1], "for"));
  if (countsPeople && asked.unit && !said.unit) return false;
  // "For two" counts people, and "for 2 nights" does not.
  if (is(before, "for") && !isOpen(next) && is(form[at + 1], "nights days weeks months hours")) return false;
  if (before?.isVerb && !isObjectOf(before, form, asked)) return false;
  const [left, right] = [nounsOf(answer, index, -1)[0], nounsOf(answer, index, 1)[0]];
  const competes = (other: Mention): boolean => other.number !== undefined && other.unit === asked.unit;
  // What comes after a bare number is what it counts, and "a biryani" is one.
  const counts = (other: Mention): boolean =>
    other.number ? competes(other) || (!said.unit && !valueKind(right as Mention)) : !asked.unit && is(other, "a an");
  return !belongsToAnother(left, asked, form, competes) && !belongsToAnother(right, asked, form, counts);
}

/** "Send $3" does not restate "send $200, with a $3 fee". */
function isObjectOf(verb: Mention, form: readonly Mention[], asked: Mention): boolean {
  const movesMoney = is(verb, "pay send transfer refund charge") && form.some(({ unit }) => unit === "money");
  if (movesMoney && asked.unit !== "money") return false;
  const objects = form.filter((each, at) => each.number && form[at - 1]?.isVerb && same(verb, form[at - 1]));
  return objects.length === 0 || objects.includes(asked);
}

/** Whether the read-back has this noun beside other numbers only. */
function belongsToAnother(
  noun: Mention | undefined,
  asked: Mention,
  form: readonly Mention[],
  competes: (other: Mention) => boolean,
): boolean {
  if (!noun || !form.some((each) => same(noun, each))) return false;
  const owners = form.filter(
    (each, at) =>
      competes(each) &&
      (each.role !== "old" || asked.role === "old") &&
      [...nounsOf(form, at, -1), ...nounsOf(form, at, 1)].some((other) => same(noun, other)),
  );
  return owners.length > 0 && !owners.some((each) => same(asked, each));
}

/** The words that a number may belong to on one side, nearest first: "size 10", "two butter naan", "a fee of $5". */
function nounsOf(mentions: readonly Mention[], index: number, step: 1 | -1): Mention[] {
  const found: Mention[] = [];
  for (let at = index + step; found.length < (step > 0 ? 2 : 1) && Math.abs(at - index) < 5; at += step) {
    const each = mentions[at];
    if (!each || each.number || each.isVerb || mentions[step > 0 ? at : at + 1]?.pause) break;
    if (is(each, "dollars pounds euros a_m pm") || (step < 0 && is(each, "of is"))) continue;
    if (!isOpen(each) && !is(each, "total")) break;
    found.push(each);
  }
  return found;
}
