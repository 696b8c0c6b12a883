import { anyOf, wordSet, wordsOf } from "../words.js";
import { HESITATION, MONTH, NUMBER_WORD, ORDINAL_WORD } from "./vocabulary.js";

const LAST_WORDS = 12;

function ending(phrases: string): RegExp {
  return new RegExp(`${anyOf(phrases)}$`);
}

/** Words that cannot end a sentence. */
const DANGLING = wordSet(`and or but because cause although unless if whether than the a an my your our their of from
  into onto between i im id ill ive its whos very dr mr mrs ms mister named called spelled spelt born dot dash hyphen
  underscore slash double triple`);
/** Words that end a sentence only when a question word came earlier: "who is it with". */
const STRANDED = wordSet("to for with at about on in by is are was be");
const QUESTION_WORD = /\b(?:what|whats|who|whos|where|which|how|when)\b(?! (?:about|is|are)$)/;
/** Whole phrases that end in one of those words. */
const COMPLETE =
  ending(`(?:hold|hang|go|carry|come|later|move) on, (?:check|checked|come|walk|log|sign|me) in, ^is (?:\\w+ )+in,
  (?:stop|drop|come) by, (?:love|happy|glad) to, ^(?:yes|yeah|no|sure) .*(?:like|want) to, (?:do|am|can|will) i,
  (?:yes|yeah|sure|think) (?:it|that|they|you|we|she|he) (?:is|are|was), (?:plan|option|vitamin|suite|apartment) a,
  (?:mm|uh) (?:hm+|huh|uh)`);
const OPENING = ending(`^(?:(?:ok|okay|yeah|yes|wait) )?(?:so|well|actually|also|like|thats), id like, (?<!the )next,
  (?<!(?:what|all|that) )(?:i|we) (?:need|want|have|was wondering|would like|mean|think),
  (?:can|could|would|will) (?:you|i|we)(?: please)?, let me (?:see|think|check), (?:with|see) doctor`);
/** A number, a date or a spelling. A lone "five" often comes out as "fine". */
const BEING_GIVEN = ending(`\\w*\\d, ${ORDINAL_WORD}, ${MONTH}, ${NUMBER_WORD}, [b-z], as in \\w+, ^fine`);
/** A pick, a time, or a date that has its year. */
const WHOLE_VALUE =
  ending(`(?:that|this|the \\w+|which|any|no|good|either) one, (?:a|one) second, [ap] m, o k, (?:i|you) may,
  (?:at|the|about|around) (?:\\d\\d?(?: \\d\\d)?|${NUMBER_WORD}(?: (?:fifteen|thirty|forty five))?)(?<!twenty|the thirty),
  ${MONTH} (?:\\w+ ){0,3}(?:(?:19|20)\\d\\d|(?:nineteen|twenty) (?:\\w+ty|oh) ${NUMBER_WORD})`);

/** Whether the caller will probably go on. A recogniser ends every stretch with a full stop, so only words count. */
export function soundsUnfinished(text: string): boolean {
  const words = wordsOf(text.slice(-200)).slice(-LAST_WORDS);
  const last = words.at(-1);
  const said = words.join(" ");
  if (last === undefined || COMPLETE.test(said) || WHOLE_VALUE.test(said)) return false;
  if (STRANDED.has(last)) return !QUESTION_WORD.test(said);
  return DANGLING.has(last) || HESITATION.test(last) || OPENING.test(said) || BEING_GIVEN.test(said);
}
