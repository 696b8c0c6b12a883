import { accepts, type Field } from "../fields.js";
import { months } from "../words/calendar-words.js";
import { isCommon, wordsOf } from "../words/common-words.js";
import type { Mention, Utterance } from "../words/utterance.js";

const place = /^(city|town|location|destination|origin|place|area)$/;

/** The "Boston" of "a hotel in Boston". Only its capital marks it as a place, so in lower case it is asked for. */
export function placeMentions(turn: Utterance, field: Field): Mention<string>[] {
  if (!wordsOf(field.name).some((word) => place.test(word))) return [];
  const lead = field.cues.includes("from") ? "from" : field.cues.includes("to") ? "to" : "in|near";
  const isProper = (at: number): boolean =>
    /^[a-z]/.test(turn.word(at)) &&
    !months.includes(turn.word(at)) &&
    (!isCommon(turn.word(at)) || turn.word(at) === "new") &&
    /^\p{Lu}/u.test(turn.raw({ from: at, to: at + 1 }));
  return turn.find(lead).flatMap(({ to: from }) => {
    let to = from;
    while (isProper(to) && (to === from || !turn.tokens[to - 1]!.pause)) to++;
    const value = turn.raw({ from, to });
    return accepts(field, value) ? { from, to, value } : [];
  });
}
