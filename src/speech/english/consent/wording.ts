import { UNITS } from "./neighbours.js";
import type { Proposal } from "./proposal.js";
import { type Mention, isOpen, isValue } from "./roles.js";
import { is, same, valueKind } from "./tokens.js";

const PERIOD = /^(?:minute|hour|day|night|week|fortnight|month|quarter|year)s?$/;
const PER = "a an each per";

/** Whether each value that an answer repeats comes with the words that give it its sense, and no oftener than it was asked. */
export function keepsWording(answer: readonly Mention[], labels: readonly string[], { forms }: Proposal): boolean {
  return answer.every((said, index) => {
    if (!["ASKED", "DO"].includes(labels[index] ?? "") || is(said, UNITS)) return true;
    // Speech loses the hyphens, so the spoken form counts only for a word that the written one lacks.
    const form = forms.find((each) => each.some((asked) => same(said, asked))) ?? [];
    const places = form.flatMap((asked, at) => (same(said, asked) ? at : []));
    if (places.length === 0 || said.action) return true;
    if (!isOpen(said)) return places.some((at) => keepsTies(answer, form, at));
    // "All cheddar" leaves out the rest.
    const isMass =
      !said.number && !said.pause && !answer.some((each) => each.phrase === said.phrase && each.word.endsWith("s"));
    if (is(answer[index - 1], "all") && isMass && !places.some((at) => is(form[at - 1], "all"))) return false;
    if (answer.filter((each, at) => labels[at] === "ASKED" && same(said, each)).length > places.length) return false;
    return places.some(
      (at) => keepsTies(answer, form, at) && keepsMeasure(answer, index, form, at) && !skips(answer, index, form, at),
    );
  });
}

/** "Smith" is not "Smith-Jones", "a dozen" not "half a dozen", and "Friday" not "every other Friday". */
function keepsTies(answer: readonly Mention[], form: readonly Mention[], at: number): boolean {
  const asked = form[at] as Mention;
  const tied = [asked.isTied ? form[at - 1] : undefined, form[at + 1]?.isTied ? form[at + 1] : undefined].filter(
    // The digits of a code may be given in part.
    (each) => each && !(asked.number && each.number),
  );
  const half = form[is(form[at - 1], "a an") ? at - 2 : at - 1];
  if (is(half, "half") && !asked.pause) tied.push(half);
  if (is(form[at - 2], "each") && (is(form[at - 1], "other") || form[at - 1]?.number))
    tied.push(form[at - 2], form[at - 1]);
  if (is(form[at - 1], "each") && asked.number) tied.push(form[at - 1], form[at + 1]);
  if (is(asked, "twice half")) tied.push(form.slice(at + 1).find(isOpen));
  if (is(form[at - 1], "twice")) tied.push(form[at - 1]);
  return tied.every((word) => !word || answer.some((each) => same(word, each)));
}

/** "For a month" restates neither "for six months" nor "$30 a month". */
function keepsMeasure(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const [before, wasBefore] = [answer[index - 1], form[at - 1]];
  // A rate is not the price of the whole time.
  const isRate = form[at]?.unit === "money" && is(form[at + 2], PER) && !form[at + 2]?.pause && isValue(form[at + 3]);
  const rest = answer.slice(index + 1, index + 6).filter((each) => !is(each, UNITS));
  if (isRate && is(rest[0], "for") && (same(form[at + 3] as Mention, rest[2]) || PERIOD.test(rest[2]?.word ?? "")))
    return false;
  if (is(wasBefore, PER) && form[at - 3]?.unit === "money" && !wasBefore?.pause) {
    const amount = answer[is(answer[index - 2], UNITS) ? index - 3 : index - 2];
    return is(before, PER) ? amount?.number !== undefined : !PERIOD.test(form[at]?.word ?? "") && !before?.number;
  }
  if (!PERIOD.test(form[at]?.word ?? "") || !wasBefore?.number) return true;
  return (
    same(wasBefore, is(before, "more extra") ? answer[index - 2] : before) ||
    (wasBefore.stem === "1" && is(before, "a an the"))
  );
}

/** Whether the answer closes up a phrase over one of its words: "one lesson" for "one free lesson". */
function skips(answer: readonly Mention[], index: number, form: readonly Mention[], at: number): boolean {
  const next = answer[index + 1];
  if (!isValue(next) || next.pause) return false;
  const phrase = form.slice(at + 1).filter((each) => isValue(each) && each.phrase === form[at]?.phrase);
  const place = phrase.findIndex((each) => same(next, each));
  const isLost = (word: Mention): boolean =>
    !is(word, UNITS) && !valueKind(word) && !answer.some((each) => same(word, each));
  return place > 0 && phrase.slice(0, place).some(isLost);
}
