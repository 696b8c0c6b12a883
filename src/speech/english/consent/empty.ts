import { wordSet } from "../../words.js";
import { type Token, is, valueKind } from "./tokens.js";

/** Words of not hearing, not knowing and asking for a repeat. */
const AT_A_LOSS = wordSet(`pardon excuse huh eh hello hi repeat repeated again once more come hear catch missed
  question last part know uncertain clue depends either see give decide yourself louder slower slowly mean time he back
  run tell told ask restate rephrase speak whatever hard breaking knowledge message if suppose but or second`);

const NO_TOPIC = "YES OKAY SURE RIGHT CORRECT GOOD UM FILLER THANKS PRO BE AUX DET NOT what";
const OF_HEARING = `SAID pardon excuse huh eh hello repeat repeated again more hear missed question louder slower slowly mean restate rephrase speak tell told ask know`;

/** Whether these words hold nothing for the model to act on. */
export function holdsNothing(answer: readonly Token[], question: number | undefined): boolean {
  const words = answer.filter((each, at) => !is(each, "UM") && !isMoment(answer, at));
  // A question has an answer, unless it is about what was said or is a mere "Okay?".
  const asked = question === undefined ? [] : answer.slice(question);
  if (asked.some((each) => !is(each, NO_TOPIC)) && !asked.some((each) => is(each, OF_HEARING))) return false;
  const isRequest = (each: Token): boolean =>
    valueKind(each) !== undefined ||
    (each.action !== undefined && each.action !== "tell") ||
    (is(each, "WH how BYE CONTRAST help make") && !AT_A_LOSS.has(each.word)) ||
    is(
      each,
      "doctor nurse agent operator human person representative someone emergency urgent address name price cost",
    );
  if (words.some(isRequest)) return false;
  const strange = words.filter(
    (each) =>
      (!each.kind || is(each, "CONDITION THING")) &&
      !AT_A_LOSS.has(each.word) &&
      !is(each, "one thing answer idea information response"),
  );
  // A short answer with one strange word is taken for a recogniser's slip ("Ness, please"), unless it follows a yes.
  return (
    strange.length === 0 ||
    (strange.length === 1 && words.length <= 2 && !is(words[0], "YES OKAY SURE RIGHT CORRECT GOOD what any"))
  );
}

/** "One moment", "a second" and "one more time" name no value. */
function isMoment(answer: readonly Token[], at: number): boolean {
  const [before, word, next] = [answer[at - 1], answer[at], answer[at + 1]];
  if (is(word, "second")) return is(before, "a");
  return (
    is(word, "one") && (word?.number?.ordinal === true || is(before, "either") || is(next, "more sec moment minute"))
  );
}
