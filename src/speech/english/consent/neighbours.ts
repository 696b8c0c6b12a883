import { type Mention, isOpen } from "./roles.js";
import { is, same, valueKind } from "./tokens.js";

/** Words further apart than this are not neighbours. */
export const REACH = 4;
export const UNITS = "dollars pounds euros a_m pm oclock";

/** The place of the next open word on one side, past any small words. */
export function neighbour(words: readonly Mention[], index: number, step: 1 | -1): number | undefined {
  for (let at = index + step; Math.abs(at - index) <= REACH; at += step) {
    const each = words[at];
    if (!each || words[step > 0 ? at : at + 1]?.pause || (step > 0 && each.isVerb)) return undefined;
    if (is(each, "total") || (isOpen(each) && !is(each, UNITS))) return at;
    if (is(each, "with") && words[index]?.number) return undefined;
    if (!is(each, `DET PREP PARTICLE is it me us ${UNITS}`)) return undefined;
  }
  return undefined;
}

/** How far apart two words are. A comma or an "and" parts them more than a word does. */
export function gap(form: readonly Mention[], one: number, other: number): number {
  if (Math.abs(one - other) > 2 * REACH) return Infinity;
  const span = form.slice(Math.min(one, other) + 1, Math.max(one, other) + 1);
  if (span.some(({ pause }) => pause === ".")) return Infinity;
  const width = (each: Mention): number => (is(each, `DET of ${UNITS}`) ? 0 : is(each, "and") ? 2 : 1);
  return span.slice(0, -1).reduce((sum, each) => sum + width(each), 2 * span.filter(({ pause }) => pause).length);
}

/** The word that follows in the same phrase, with its places in the read-back. */
export function following(answer: readonly Mention[], index: number, form: readonly Mention[]): number[] {
  const next = answer[index + 1];
  if (!next || next.phrase !== answer[index]?.phrase || valueKind(next) || next.action) return [];
  const isExact = form.some(({ word }) => word === next.word);
  return form.flatMap((each, at) => ((isExact ? each.word === next.word : same(next, each)) ? [at] : []));
}
