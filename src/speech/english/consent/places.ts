import { type Mention, isOpen, isValue } from "./roles.js";
import { is, isMonth, same, valueKind } from "./tokens.js";

/** Words further apart than this are not neighbours. */
const REACH = 4;
const UNITS = "dollars pounds euros a_m pm oclock";

/** A value of the read-back, and the side of its neighbour that it stands on. */
interface Partner {
  value: Mention;
  side: number;
}

/** Whether the answer's word at `index` has the small word, the order and the neighbours that the read-back's at `at` had. */
export function keepsPlace(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const [said, asked] = [answer[index] as Mention, form[at] as Mention];
  if (!isValue(said) || is(said, UNITS)) return true;
  const rivals = form.filter((each) => isValue(each) && !same(each, asked) && kindOf(each) === kindOf(asked));
  const others = rivals.filter(({ group }) => group !== asked.group);
  const lead = said.phrase === index ? said.lead : undefined;
  // "To Boston" does not restate "Boston to Chicago".
  const isTaken = (other: Mention): boolean =>
    other.lead === lead &&
    (kindOf(asked) !== "word" ||
      (asked.isCapital && other.isCapital && (!asked.lead || gap(form, at, other.group) < Infinity)) ||
      ((lead === "to" || lead === "from") && gap(form, at, other.group) < REACH));
  const isUnsaid = (other: Mention): boolean => !answer.some((each) => each.phrase === said.phrase && same(each, other));
  if (lead && lead !== asked.lead && others.filter(isTaken).some(isUnsaid)) return false;
  // "At six" is not "between 6 and 8", nor "by 6".
  const isBound = is(form[asked.group], "by under within") || form.slice(Math.max(0, at - 4), at).some((each) => is(each, "between"));
  if (isBound && (lead === "at" || lead === "on") && valueKind(said)) return false;
  if ([said.lead, asked.lead].sort().join(" ") === "from to") return false;
  // "The fee to Jordan" does not restate "to Jordan, for a fee".
  const source = lead === "to" && !(said.objectOf && said.objectOf === asked.objectOf) ? answer[said.group - 1] : undefined;
  const isSource = (each: Mention): boolean => isValue(source) && !source.action && !is(source, UNITS) && !source.number && same(source, each);
  if (form.slice(at).some(isSource) && !form.slice(0, at).some(isSource)) return false;
  // Any word may stand near any other, so words compete only if the same small word leads to each.
  const competing =
    kindOf(asked) === "word" ? others.filter((other) => lead && other.lead === lead && asked.lead === lead) : rivals;
  const values = [asked, ...competing.filter(({ role }) => role === asked.role || (asked.role !== "old" && (!role || role === "new")))];
  const isCrossed = (step: 1 | -1): boolean => {
    const near = neighbour(answer, index, step);
    const own = answer[index - step];
    if (near === undefined || (isValue(own) && !is(own, UNITS) && same(own, form[at - step]))) return false;
    const partners = nearest(answer[near] as Mention, values, form);
    // With no comma to go by, the neighbour may go with a value on its other side: "ten milligrams thirty tablets".
    const beyond = step > 0 ? answer.slice(near + 1, near + REACH) : answer.slice(0, near).slice(1 - REACH);
    const isKept = ({ value, side }: Partner): boolean =>
      same(value, asked) || (side === step && beyond.some((each) => same(value, each)));
    return partners.length > 0 && !partners.some(isKept);
  };
  if (isCrossed(-1) || isCrossed(1)) return false;
  if (said.number && values.length > 1 && isOffTopic(answer, index, values, form)) return false;
  return said.number ? countsTheSame(answer, index, form, at) : describesTheSame(answer, index, form, at);
}

/** Of several amounts, the one to pay or redeem is the first, the total, or the one that a verb of paying has. */
function isOffTopic(answer: readonly Mention[], index: number, values: readonly Mention[], form: readonly Mention[]): boolean {
  const [asked] = values as [Mention];
  const at = form.indexOf(asked);
  const [left, right] = ([-1, 1] as const).map((step) => answer[neighbour(answer, index, step) ?? -1]);
  const isAlone = !left && !right && asked.unit === "money" && !answer.some((each) => each.isVerb || is(each, "GOOD"));
  const isShared = (value: Mention): boolean => value !== asked && same(form[at + 1] ?? asked, form[form.indexOf(value) + 1]);
  if (!(isAlone || left?.isVerb) || !values.some((value) => isShared(value) && form.indexOf(value) < at)) return false;
  if (right && asked.unit === "money" && form.some((each, place) => same(right, each) && gap(form, at, place) < 2)) return false;
  const names = (each: Mention): boolean => each.action !== undefined || is(each, "total comes difference extra additional") || same(each, left);
  return asked.role !== "new" && !form.some((each, place) => names(each) && gap(form, at, place) < REACH);
}

function kindOf(value: Mention): string {
  return value.number ? `${value.unit} number` : isMonth(value) ? "month" : (valueKind(value) ?? "word");
}

/** The place of the next open word on one side, past any small words. */
function neighbour(words: readonly Mention[], index: number, step: 1 | -1): number | undefined {
  for (let at = index + step; Math.abs(at - index) <= REACH; at += step) {
    const each = words[at];
    if (!each || words[step > 0 ? at : at + 1]?.pause || (step > 0 && each.isVerb)) return undefined;
    if (is(each, "total") || (isOpen(each) && !is(each, UNITS))) return at;
    if (!is(each, `DET PREP PARTICLE is it me us ${UNITS}`)) return undefined;
  }
  return undefined;
}

/** For each place of a word in the read-back, the closest of these values. */
function nearest(word: Mention, values: readonly Mention[], form: readonly Mention[]): Partner[] {
  if (values.length < 2 || values.some((value) => same(word, value))) return [];
  const places = values.map((value) => form.indexOf(value));
  return form.flatMap((each, at) => {
    if (!same(word, each)) return [];
    const gaps = places.map((place) => gap(form, at, place));
    const least = Math.min(REACH - 1, ...gaps);
    return values.flatMap((value, order) => (gaps[order] === least ? { value, side: Math.sign((places[order] ?? at) - at) } : []));
  });
}

/** How far apart two words are. A comma or an "and" parts them more than a word does. */
function gap(form: readonly Mention[], one: number, other: number): number {
  if (Math.abs(one - other) > 2 * REACH) return Infinity;
  const span = form.slice(Math.min(one, other) + 1, Math.max(one, other) + 1);
  if (span.some(({ pause }) => pause === ".")) return Infinity;
  const width = (each: Mention): number => (is(each, `DET of ${UNITS}`) ? 0 : is(each, "and") ? 2 : 1);
  return span.slice(0, -1).reduce((sum, each) => sum + width(each), 2 * span.filter(({ pause }) => pause).length);
}

/** The word that follows in the same phrase, with its places in the read-back. */
function following(answer: readonly Mention[], index: number, form: readonly Mention[]): number[] {
  const next = answer[index + 1];
  if (!next || next.phrase !== answer[index]?.phrase || valueKind(next) || next.action) return [];
  const isExact = form.some(({ word }) => word === next.word);
  return form.flatMap((each, at) => ((isExact ? each.word === next.word : same(next, each)) ? [at] : []));
}

/** "Lee Ann" is not "Ann Lee", and "Chase savings" is neither "Chase checking" nor "Ally savings". */
function describesTheSame(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const asked = form[at] as Mention;
  if (valueKind(asked) || asked.action) return true;
  const isWordOf = (place: number, phrase: number | undefined): boolean =>
    form[place]?.phrase === phrase && !form[place]?.number;
  const fits = (place: number): boolean =>
    form[place]?.phrase === asked.phrase
      ? place > at
      : !isWordOf(at + 1, asked.phrase) || !isWordOf(place - 1, form[place]?.phrase);
  const places = following(answer, index, form);
  return places.length === 0 || places.some(fits);
}

/** Whether a number counts what it did in the read-back, and in the same unit. */
function countsTheSame(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const [before, said, asked] = [answer[index - 1], answer[index] as Mention, form[at] as Mention];
  const next = answer[index + 1]?.pause ? undefined : answer[index + 1];
  if (said.unit === "money") return same(next as Mention, form[at + 1]) || (asked.unit === "money" && is(next, "cents pence"));
  if (said.unit) {
    // "A second" and "first" are no dates.
    const isBare = is(said, "first second") && !is(before, "the to") && !isOpen(before);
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
  if (movesMoney && asked.unit !== "money" && !(next && same(next, form[at + 1])) && form.some(({ unit }) => unit === "money")) return false;
  // A number counts the word after it, unless it is the number of the word before it: "apartment 4 Denver".
  const places = following(answer, index, form);
  if (places.length === 0 || (asked.unit === "money" && !next?.word.endsWith("s")) || (isValue(before) && same(before, form[at - 1]) && !is(form[at + 1], "to"))) return true;
  return places.some((place) => form[place]?.phrase === asked.phrase || gap(form, at, place) < (asked.unit ? 2 : 3));
}
