import { anyOf, wordsOf } from "../words.js";

export { soundsUnfinished } from "./unfinished.js";

const MAX_CHECK_IN_WORDS = 12;
const MAX_BACKCHANNEL_WORDS = 6;
const BACKCHANNEL = new RegExp(
  anyOf(`[au]h h[au]h?, m+ ?h+m+, u+[hm]+, e+r+m*, a+h+a?, h+m+, m+, o+h+, yes, yeah, yea, yep, yup, ya, ok, okay, o k, all right,
    alright, (?:thats )?right, sure, i see, i know, got it, gotcha, understood, (?:thats |sounds |very )?(?:good|great|fine),
    cool, nice, perfect, lovely, wow, thanks, thank you, of course, go on, go ahead, makes sense, exactly, indeed,
    no (?:problem|worries|rush), take your time, ill (?:wait|hold), i can (?:wait|hold)`),
  "g",
);
const CHECK_IN = new RegExp(
  anyOf(`(?:are )?you (?:still )?(?:there|here|with me|on the line|checking|looking), (?:is )?any(?:one|body) (?:still )?(?:there|home),
    still (?:there|here|checking|looking), (?:can|do) you (?:still )?hear me, did i lose you, have i lost you,
    are we still connected, did (?:we|i) get (?:cut off|disconnected), did you hang up, is (?:this|it) (?:still )?working,
    (?:im |i am )?still waiting, (?:im|i am) waiting, any (?:luck|news|update), how much longer, h[eau]llo+, hi, hey`),
  "g",
);
const AROUND_CHECK_IN = /\b(?:sorry|excuse me|there|so)\b/g;

/** What a caller's words are, when they come while the bot speaks or works. */
export function classifyRemark(text: string): "backchannel" | "check-in" | "turn" {
  const words = wordsOf(text);
  const said = words.join(" ");
  // "Uh-uh" is a no, made of two hesitations.
  if (words.length > MAX_CHECK_IN_WORDS || /\buh uh\b/.test(said)) return "turn";
  const besides = said.replace(CHECK_IN, "");
  const rest = besides.replace(BACKCHANNEL, "");
  if (besides !== said) return rest.replace(AROUND_CHECK_IN, "").trim() === "" ? "check-in" : "turn";
  return rest.trim() === "" && words.length <= MAX_BACKCHANNEL_WORDS ? "backchannel" : "turn";
}
