import { type Mention, clausesOf, isOpen } from "./roles.js";
import { is, same } from "./tokens.js";

/** The items of each list in a read-back: "the kettle and two lamps", or "Monday at 9 and Friday at 3". */
export function listsOf(readBack: readonly Mention[]): Mention[][][] {
  return clausesOf(readBack).flatMap((clause) =>
    clause.flatMap((mention, index) => {
      const isRange = clause.slice(Math.max(0, index - 3), index).some((each) => is(each, "between"));
      return is(mention, "and") && index > 0 && !isRange
        ? [itemsAround(clause, index)].filter(({ length }) => length > 1)
        : [];
    }),
  );
}

function itemsAround(clause: readonly Mention[], and: number): Mention[][] {
  const rest = clause.slice(and + 1);
  const tail = upTo(rest, (each, index) => index > 0 && (each.pause !== "" || is(each, "and BE AUX")));
  // "It will be cancelled and $5 will be refunded" joins two clauses.
  if (is(rest[tail.length], "BE AUX") && clause.slice(0, and).some((each) => is(each, "BE AUX"))) return [];
  const before = upTo(clause.slice(0, and).reverse(), (each) => each.isVerb || is(each, "BE AUX LIGHT and"));
  // A preposition belongs to the items only if both sides have it. Otherwise it goes with the whole list.
  const isShared = (each: Mention): boolean =>
    is(each, "PREP") && ![tail, before].every((side) => side.some(({ word }) => word === each.word));
  const items: Mention[][] = [];
  let item: Mention[] = [];
  for (const each of upTo(before, isShared)) {
    item.unshift(each);
    // "A biryani, medium spicy, and two naan" has two items, and "Ann, Bob and Cy" has three.
    if (
      each.pause &&
      (is(each, "DET") || (each.number && item.length > 1) || !(is(tail[0], "DET") || tail[0]?.number))
    ) {
      items.push(item);
      item = [];
    }
  }
  // In "for 12 months, buildings and contents", the months are no item: they lack the form that the items share.
  const isCounted = ([first]: readonly Mention[]): boolean => is(first, "DET") || first?.number !== undefined;
  if (
    items.length > 0 &&
    before.some(isShared) &&
    (isCounted(item) !== isCounted(tail) || tail.some(({ number }) => number) !== item.some(({ number }) => number))
  )
    item = [];
  // In "the lamp with a red shade, and the rug", the rug goes with the lamp.
  const verb = clause.slice(0, and).findLastIndex((each) => each.isVerb);
  if (
    is(tail[0], "the your") &&
    is(clause[verb + 1], "the your") &&
    !is((items.at(-1) ?? item)[0], "the your") &&
    !is(item[0], "the your")
  ) {
    return [
      upTo(clause.slice(verb + 1), (each) => is(each, "PREP and") || each.pause !== ""),
      upTo(tail, (each) => is(each, "PREP")),
    ];
  }
  // What follows an item's own comma describes it, and does not name it.
  const head = (each: Mention[]): Mention[] => upTo(each, ({ pause }, index) => index > 0 && pause !== "");
  return [...items, item, upTo(tail, isShared)].map(head).filter((each) => each.some(isOpen));
}

function upTo(mentions: readonly Mention[], ends: (mention: Mention, index: number) => boolean): Mention[] {
  const end = mentions.findIndex(ends);
  return mentions.slice(0, end < 0 ? undefined : end);
}

/** Whether an answer leaves out an item of a list while it names another, or mixes the words of two. */
export function altersList(answer: readonly Mention[], items: readonly Mention[][]): boolean {
  const owner = (said: Mention): number => {
    const owners = items.flatMap((item, index) => (item.some((asked) => same(said, asked)) ? [index] : []));
    return isOpen(said) && !said.isVerb && !said.action && owners.length === 1 ? (owners[0] as number) : -1;
  };
  const named = answer.map((said, index) => ({ index, item: owner(said) })).filter(({ item }) => item >= 0);
  const turns = named.filter(({ item }, index) => item !== named[index - 1]?.item);
  if (turns.length === 0) return false;
  const distinct = items.filter((item) => item.some((asked) => owner(asked) >= 0)).length;
  const continues = ({ index }: { index: number }): boolean =>
    is(answer[index - 1], "at on for to of with") || (is(answer[index - 2], "in") && is(answer[index - 1], "the"));
  const joined = (turn: { index: number }, order: number): boolean =>
    order > 0 && continues(turn) && !answer.slice(turns[order - 1]?.index, turn.index).some((each) => is(each, "and"));
  return turns.length !== distinct || new Set(turns.map(({ item }) => item)).size < distinct || turns.some(joined);
}
