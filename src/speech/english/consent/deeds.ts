import { isPast } from "../word-forms.js";
import { UNITS } from "./neighbours.js";
import type { Proposal } from "./proposal.js";
import { type Mention, clausesOf, isOpen, isValue } from "./roles.js";
import { is, same } from "./tokens.js";

/** A verb with its subject and all that it governs, or a stretch of words that has no verb. */
interface Deed {
  verb?: Mention | undefined;
  words: Mention[];
}

/** Whether all that an answer ties to a verb was tied to that verb in the read-back. */
export function keepsDeeds(answer: readonly Mention[], labels: readonly string[], proposal: Proposal): boolean {
  const [written = []] = proposal.forms;
  const asked = deedsOf(written, (at) => leadsDeed(written, at));
  // Whoever a cancelled visit was with is part of it.
  const undone = [
    ...proposal.undone,
    ...written.filter(({ isCapital, lead }) => proposal.undoes && isCapital && lead === "with"),
  ];
  const isAction = (word: Mention): boolean => ["DO", "ACTION"].includes(labels[answer.indexOf(word)] ?? "");
  const isRestated = (word: Mention): boolean => isAction(word) || labels[answer.indexOf(word)] === "ASKED";
  const isVerb = (at: number): boolean => {
    const word = answer[at] as Mention;
    if (word.isVerb || followsSubject(answer, at)) return true;
    const opens = at === 0 || word.pause !== "" || is(answer[at - 1], "YES OKAY SURE AUX and please just");
    return opens && asked.some(({ verb }) => same(word, verb));
  };
  return deedsOf(answer, isVerb, ",").every(({ verb, words }) => {
    const values = words.filter(
      (word) =>
        word !== verb &&
        isValue(word) &&
        isRestated(word) &&
        !is(word, UNITS) &&
        written.some((each) => same(word, each)),
    );
    if (verb && !(staysWithVerb({ verb, words }, values, asked) && keepsTarget(verb, values, written))) return false;
    const namesUndone = values.some((said) => undone.some((each) => same(said, each)));
    // The "visit" of "she will visit" is what was to be cancelled, and not the cancelling.
    const namesAction = words.some((word) => isAction(word) && !undone.some((each) => same(word, each)));
    return !namesUndone || namesAction || quotes(words, values, written);
  });
}

/** Cuts at each full stop or other `pause`, and before each further verb or its subject. */
function deedsOf(words: readonly Mention[], isVerb: (at: number) => boolean, pause = "."): Deed[] {
  const deeds: Deed[] = [];
  for (const [at, word] of words.entries()) {
    if (at === 0 || word.pause === "." || word.pause === pause || startsSubject(words, at)) deeds.push({ words: [] });
    const last = deeds.at(-1) as Deed;
    if (!isVerb(at)) last.words.push(word);
    else if (is(words[at - 1], "and please")) deeds.push({ verb: word, words: [word] });
    else if (!last.verb) Object.assign(last, { verb: word, words: [...last.words, word] });
    else {
      const start = last.words.findLastIndex((each) => is(each, "and") || each.pause !== "");
      const hasSubject =
        start > last.words.indexOf(last.verb) && (is(words[at - 1], "AUX BE") || followsSubject(words, at));
      deeds.push({ verb: word, words: [...(hasSubject ? last.words.splice(start) : []), word] });
    }
  }
  return deeds;
}

/** A verb that is not known as one still shows by its place: "and restart on Monday", "and deposit $100". */
function leadsDeed(words: readonly Mention[], at: number): boolean {
  const [before, word, next] = [words[at - 1], words[at] as Mention, words[at + 1]];
  if (word.isVerb) return !isPast(word.word) || is(before, "be will to i");
  if (followsSubject(words, at) || (is(word, "LIGHT") && is(before, "will and"))) return true;
  if (!isOpen(word) || word.number || word.isCapital || !is(before, "and") || next?.pause !== "") return false;
  return next.number !== undefined || next.isCapital || (is(next, "on at from") && !word.word.endsWith("s"));
}

/** A recogniser writes no full stop in "return those the card is fine". */
function startsSubject(words: readonly Mention[], at: number): boolean {
  const end = words.slice(at + 1).find((each) => !isValue(each));
  return is(words[at - 1], "it them those these") && is(words[at], "DET") && is(end, "BE");
}

/** "Omar takes", "Omar gets". */
function followsSubject(words: readonly Mention[], at: number): boolean {
  return isValue(words[at - 1]) && !words[at]?.pause && is(words[at], "takes gets covers has");
}

/** "Skip the 21st" does not restate "skip the 7th and resume on the 21st", nor does "skip both". */
function staysWithVerb({ verb, words }: Deed, values: readonly Mention[], asked: readonly Deed[]): boolean {
  const has = (deed: Deed, said: Mention): boolean => deed.words.some((each) => same(said, each));
  // "Shall I book it?" has no values of its own, and stands for all that went before.
  const deeds = asked.filter((deed) => deed.verb && deed.words.some((each) => each !== deed.verb && isValue(each)));
  const own = deeds.filter((deed) => same(verb as Mention, deed.verb));
  if (own.length === 0 || deeds.length < 2) return true;
  const owned = values.filter((said) => deeds.some((deed) => has(deed, said)));
  const [object, noun] = words
    .slice(words.indexOf(verb as Mention) + 1)
    .filter((each) => !is(each, "it them DET PREP") || is(each, "each"));
  const takesAll = is(object, "both all each everything");
  const hasSeveral = (deed: Deed): boolean =>
    deed.words
      .slice(deed.words.indexOf(deed.verb as Mention) + 1)
      .some(
        (each, at, rest) =>
          (is(each, "and") && at < rest.length - 1) ||
          is(each, "both all each everything items") ||
          (each.word === noun?.word && each.word.endsWith("s")),
      );
  return own.some((deed) => owned.every((said) => has(deed, said)) && (!takesAll || hasSeveral(deed)));
}

/** "Add 25" does not restate "from 10 to 25": the new value needs its "to". */
function keepsTarget(verb: Mention, values: readonly Mention[], readBack: readonly Mention[]): boolean {
  const isAmount = (each: Mention): boolean =>
    each.number !== undefined && each.unit !== "date" && each.unit !== "time";
  if (!readBack.some((each) => each.role === "old" && isAmount(each)) || !isOpen(verb)) return true;
  return values.every((said) => {
    const places = readBack.filter((each) => same(said, each));
    return !isAmount(said) || said.lead === "to" || !places.every(({ role, lead }) => role === "new" && lead === "to");
  });
}

/** What is to be undone may be named as it was read back, or called the right one. Any other word about it is new. */
function quotes(words: readonly Mention[], values: readonly Mention[], readBack: readonly Mention[]): boolean {
  const verb = words.findIndex((each, at) => at > words.indexOf(values[0] as Mention) && is(each, "BE AUX"));
  const predicate = verb < 0 ? [] : words.slice(verb + 1).filter((each) => !is(each, "DET FILLER BE"));
  if (is(predicate[0], "RIGHT CORRECT one what it")) return true;
  const claim = predicate.find(isOpen);
  const wasClaimed = (asked: Mention, at: number): boolean => {
    if (!same(asked, claim)) return false;
    const lead = readBack.slice(0, at).findLastIndex((each) => !is(each, "BE AUX DET PREP NOT too"));
    const isSubject = is(readBack[lead], "it they") || same(words[verb - 1] as Mention, readBack[lead]);
    return is(readBack[at - 1], "as") || (isSubject && is(readBack[lead + 1], "BE AUX"));
  };
  if (verb >= 0 && !readBack.some(wasClaimed)) return false;
  // A number or a date has its place checked already, and may come first: "size ten boots".
  const ordered = values.filter(({ phrase }) => !values.some((each) => each.phrase === phrase && each.number));
  return clausesOf(readBack).some((clause) => {
    let from = 0;
    return ordered.every((said) => (from = 1 + clause.findIndex((each, at) => at >= from && same(said, each))) > 0);
  });
}
