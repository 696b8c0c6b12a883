import { REACH, UNITS, following, gap, neighbour } from "./neighbours.js";
import { countsTheSame, isOffTopic } from "./quantities.js";
import { type Mention, isValue } from "./roles.js";
import { is, isMonth, same, valueKind } from "./tokens.js";

/** Values further apart than this many words are not rivals, which bounds the work. */
const SCOPE = 40;
const GRADES = "premium basic extra plus diet semi pro max mini junior senior";

/** A value of the read-back, and the side of its neighbour that it stands on. */
interface Partner {
  value: Mention;
  side: number;
}

/** Whether the answer's word at `index` keeps the preposition, the order and the neighbours of the read-back's at `at`. */
export function keepsPlace(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const [said, asked] = [answer[index] as Mention, form[at] as Mention];
  if (!isValue(said) || is(said, UNITS)) return true;
  const kind = kindOf(asked);
  const rivals = form
    .slice(Math.max(0, at - SCOPE), at + SCOPE)
    .filter((each) => isValue(each) && !same(each, asked) && kindOf(each) === kind);
  if (!keepsLead(answer, index, form, at, rivals)) return false;
  // Any word may stand near any other, so plain words compete only if the same preposition leads to each.
  const sharesLead = ({ lead, group }: Mention): boolean =>
    said.phrase === index && lead !== undefined && lead === said.lead && lead === asked.lead && group !== asked.group;
  const competing = rivals
    .filter((rival) => kind !== "word" || sharesLead(rival))
    .filter(({ role }) => role === asked.role || (asked.role !== "old" && (!role || role === "new")));
  if (isCrossed(answer, index, form, at, competing)) return false;
  if (isOutOfOrder(answer, index, form, at) || isSwapped(answer, index, form, at)) return false;
  if (!said.number) return describesTheSame(answer, index, form, at);
  return countsTheSame(answer, index, form, at) && !isOffTopic(answer, index, form, at, competing);
}

function kindOf(value: Mention): string {
  return value.number ? `${value.unit} number` : isMonth(value) ? "month" : (valueKind(value) ?? "word");
}

/** "To Boston" does not restate "Boston to Chicago". */
function keepsLead(
  answer: readonly Mention[],
  index: number,
  form: readonly Mention[],
  at: number,
  rivals: readonly Mention[],
): boolean {
  const [said, asked] = [answer[index] as Mention, form[at] as Mention];
  if (["from to", "to from"].includes(`${said.lead} ${asked.lead}`)) return false;
  const lead = said.phrase === index ? said.lead : undefined;
  if (!lead) return true;
  // "At six" is not "between 6 and 8", nor "by 6".
  const isBound =
    is(form[asked.group], "by under within") || form.slice(Math.max(0, at - 4), at).some((each) => is(each, "between"));
  if (isBound && (lead === "at" || lead === "on") && valueKind(said)) return false;
  if (lead === asked.lead) {
    // "The fee to Jordan" does not restate "to Jordan, for a fee".
    const source = answer[said.group - 1];
    if (lead !== "to" || !isValue(source) || source.action || source.number || is(source, UNITS)) return true;
    const isSameDeed = said.objectOf !== undefined && said.objectOf === asked.objectOf;
    return isSameDeed || form.findIndex((each) => same(source, each)) < at;
  }
  return !rivals.some((rival) => {
    if (rival.lead !== lead || rival.group === asked.group) return false;
    if (answer.some((each) => each.phrase === said.phrase && same(each, rival))) return false;
    const distance = gap(form, at, rival.group);
    const areNames = asked.isCapital && rival.isCapital && (!asked.lead || distance < Infinity);
    return kindOf(asked) !== "word" || areNames || ((lead === "to" || lead === "from") && distance < REACH);
  });
}

/** Whether a neighbour in the answer belongs to a rival: "December third", to "December 20 and January 3". */
function isCrossed(
  answer: readonly Mention[],
  index: number,
  form: readonly Mention[],
  at: number,
  rivals: readonly Mention[],
): boolean {
  const asked = form[at] as Mention;
  // A price that stands by itself is the price of it all.
  const isOverall = answer[index]?.lead === "for" && asked.unit === "money" && asked.pause !== "";
  return ([-1, 1] as const).some((step) => {
    if (isOverall && step < 0) return false;
    const near = neighbour(answer, index, step);
    const own = answer[index - step];
    if (near === undefined || (isValue(own) && !is(own, UNITS) && same(own, form[at - step]))) return false;
    const partners = nearest(answer[near] as Mention, [asked, ...rivals], form);
    // With no comma to go by, the neighbour may go with a value on its other side: "ten milligrams thirty tablets".
    const beyond = step > 0 ? answer.slice(near + 1, near + REACH) : answer.slice(0, near).slice(1 - REACH);
    const isKept = ({ value, side }: Partner): boolean =>
      same(value, asked) || (side === step && beyond.some((each) => same(value, each)));
    return partners.length > 0 && !partners.some(isKept);
  });
}

/** For each place of a word in the read-back, the closest of these values. */
function nearest(word: Mention, values: readonly Mention[], form: readonly Mention[]): Partner[] {
  if (values.length < 2 || values.some((value) => same(word, value))) return [];
  const places = values.map((value) => form.indexOf(value));
  return form.flatMap((each, at) => {
    if (!same(word, each)) return [];
    const gaps = places.map((place) => gap(form, at, place));
    const least = Math.min(REACH - 1, ...gaps);
    return values.flatMap((value, order) =>
      gaps[order] === least ? { value, side: Math.sign((places[order] ?? at) - at) } : [],
    );
  });
}

/** Two numbers, days or names may come in another order only if one of them keeps a word that tells it from the other. */
function isOutOfOrder(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const sortOf = (value: Mention): string | false =>
    value.number ? "number" : (valueKind(value) ?? (value.isCapital && "name"));
  const isTold = (said: number, place: number, other: number): boolean =>
    (answer[said]?.unit !== undefined && form[place]?.unit !== form[other]?.unit) ||
    [-1, 1].some((step) => {
      const word = answer[said + step];
      return (
        word &&
        !is(word, "DET and") &&
        said + step !== index &&
        same(word, form[place + step]) &&
        !same(word, form[other + step])
      );
    });
  const sort = sortOf(form[at] as Mention);
  if (!sort) return false;
  return answer.some((later, said) => {
    if (said <= index || !isValue(later) || later.role === "denied" || same(later, form[at])) return false;
    const place = form.findLastIndex((each) => same(later, each) && sortOf(each) === sort);
    return place >= 0 && place < at && !isTold(index, at, place) && !isTold(said, place, at);
  });
}

/** Whether two words have changed places: "pick up downtown, drop off at the airport". */
function isSwapped(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const beside = (words: readonly Mention[], place: number, step: 1 | -1): Mention | undefined =>
    words[neighbour(words, place, step) ?? -1];
  const [now, before] = [beside(answer, index, -1), beside(form, at, -1)];
  if (!now || !before || same(now, before)) return false;
  const origin = form.findIndex((each) => same(now, each));
  const displaced = origin < 0 ? undefined : beside(form, origin, 1);
  return (
    displaced !== undefined &&
    !same(displaced, form[at]) &&
    answer.some((each, place) => same(before, each) && same(displaced, beside(answer, place, 1)))
  );
}

/** "Lee Ann" is not "Ann Lee", and "Chase savings" is neither "Chase checking" nor "Ally savings". */
function describesTheSame(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const asked = form[at] as Mention;
  if (valueKind(asked) || asked.action) return true;
  // "Economy" alone is another grade than "premium economy".
  const grade = [form[at - 1], form[at + 1]].find((each) => each?.phrase === asked.phrase && is(each, GRADES));
  if (grade && !is(answer[index - 1], "DET") && !answer.some((each) => same(grade, each))) return false;
  const isWordOf = (place: number, phrase: number | undefined): boolean =>
    form[place]?.phrase === phrase && !form[place]?.number;
  const fits = (place: number): boolean =>
    form[place]?.phrase === asked.phrase
      ? place > at
      : !isWordOf(at + 1, asked.phrase) || !isWordOf(place - 1, form[place]?.phrase);
  const places = following(answer, index, form);
  return places.length === 0 || places.some(fits);
}
