import { anyOf, wordSet, wordsOf } from "../words.js";
import { HESITATION, MONTH, NUMBER_WORD, ORDINAL_WORD } from "./vocabulary.js";

const MAX_REMARK_WORDS = 12;
const MAX_BACKCHANNEL_WORDS = 6;
const BACKCHANNEL = new RegExp(
  anyOf(`uh huh, m+ ?h+m+, u+[hm]+, e+r+m*, a+h+a?, h+m+, m+, o+h+, yes, yeah, yea, yep, yup, ya, ok, okay, k, all right,
    alright, right, sure, i see, i know, got it, gotcha, understood, (?:thats |sounds |very )?(?:good|great|fine),
    cool, nice, perfect, lovely, wow, thanks, thank you, of course, go on, go ahead, makes sense, exactly, indeed,
    no (?:problem|worries|rush), take your time, ill (?:wait|hold), i can (?:wait|hold)`),
  "g",
);
const CHECK_IN = new RegExp(
  anyOf(`(?:are )?you (?:still )?(?:there|here|with me|on the line|checking|looking), (?:is )?any(?:one|body) (?:still )?(?:there|home),
    still (?:there|here|checking|looking), (?:can|do) you (?:still )?hear me, did i lose you, have i lost you,
    are we still connected, did (?:we|i) get (?:cut off|disconnected), is (?:this|it) (?:still )?working,
    (?:im |i am )?still waiting, (?:im|i am) waiting, any (?:luck|news|update), how much longer, h[eau]llo+, hi, hey`),
  "g",
);

/** Words that cannot end a sentence. */
const DANGLING = wordSet(`and or but because cause although unless if whether than the a an my your our their of from
  into onto between im id ill ive its whos very dr mr mrs ms mister named called spelled spelt dot dash hyphen
  underscore slash double triple i`);
/** Words that end a sentence only when a question word came earlier: "who is it with". */
const STRANDED = wordSet("to for with at about on in by is are was be");
const COMPLETE = new RegExp(
  `${anyOf(`(?:hold|hang|go|carry|come|later|move) on, (?:check|checked|come|walk|log|sign|fit me|pencil me|count me|im) in,
    (?:stop|drop|come) by, (?:like|love|want|have|happy|glad) to(?<=(?:love|happy|glad) to), (?:it|that|they|you|we|she|he) (?:is|are|was)(?<=(?:yes|yeah|sure|think|so) \\w+ \\w+),
    (?:do|am|can|will) i, (?:plan|option|vitamin|suite|apartment) a`)}$`,
);
const OPENING = new RegExp(
  `(?:^(?:so|well|actually|also|like|its|thats|it is|wait so|okay so|ok so|yeah so)|${anyOf(`(?:i|we) (?:need|want|have|was wondering|would like|mean|think)(?<!(?:what|all|that) \\w+ \\w+),
    id like, (?:can|could|would|will) (?:you|i|we)(?: please)?, let me (?:see|think|check), (?:with|see) doctor, (?<!the )next, born, oh`)})$`,
);
const GIVING = new RegExp(`(?:\\d|${ORDINAL_WORD}|${MONTH}|${NUMBER_WORD}|\\b[b-z]|\\bas in \\w+)$`);
const WHOLE_VALUE = new RegExp(
  `(?:${anyOf(`(?:that|this|the \\w+|which|any|no|good|either) one, (?:a|one) second, [ap] m, o k, (?:i|you) may,
    (?:at|the|about|around) (?:\\d\\d?(?: \\d\\d)?|${NUMBER_WORD}(?: (?:fifteen|thirty|forty five))?)(?<!twenty|the thirty)`)}|` +
    // A date that has its year.
    `${MONTH} (?:\\w+ ){0,3}(?:(?:19|20)\\d\\d|(?:nineteen|twenty) (?:\\w+ty|oh) ${NUMBER_WORD}))$`,
);

/** What a caller's words are, when they come while the bot speaks or works. */
export function classifyRemark(text: string): "backchannel" | "check-in" | "turn" {
  const words = wordsOf(text);
  if (words.length > MAX_REMARK_WORDS) return "turn";
  const said = words.join(" ");
  if (/\buh uh\b/.test(said)) return "turn";
  const rest = said.replace(CHECK_IN, "");
  if (
    rest
      .replace(BACKCHANNEL, "")
      .replace(rest === said ? "" : /\b(?:sorry|excuse me|there|so)\b/g, "")
      .trim() !== ""
  )
    return "turn";
  if (rest !== said) return "check-in";
  return words.length <= MAX_BACKCHANNEL_WORDS ? "backchannel" : "turn";
}

/** Whether the caller will probably go on. A recogniser ends every stretch with a full stop, so only words count. */
export function soundsUnfinished(text: string): boolean {
  const words = wordsOf(text).slice(-MAX_REMARK_WORDS);
  const last = words.at(-1);
  const said = words.join(" ");
  if (last === undefined || COMPLETE.test(said) || /\b(?:mm|uh) (?:hm+|huh|uh)$/.test(said)) return false;
  if (DANGLING.has(last) || HESITATION.test(last) || OPENING.test(said)) return true;
  if (STRANDED.has(last))
    return (
      !/\b(?:what|whats|who|whos|where|which|how|when)\b(?! about$)/.test(said) ||
      /^\w+ (?:\w+ )?(?:is|are|about)$/.test(said)
    );
  return GIVING.test(said) && !WHOLE_VALUE.test(said);
}
