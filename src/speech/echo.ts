import { distance } from "fastest-levenshtein";
import { wordsOf } from "./words.js";

const MIN_WORDS = 3;
/** From this length, the opening of one of the bot's sentences is echo. */
const MIN_OPENING_WORDS = 5;
/** Up to this length a caller may borrow a phrase: "Tuesday at two thirty with Doctor Lee". */
const MAX_ANSWER_WORDS = 8;
/** From this length a strange first word is a slip, and not the caller's "no". */
const MIN_LONG_WORDS = 13;
const MAX_WORDS = 200;
const MAX_WORD_LENGTH = 32;
const MAX_SLIP_SHARE = 0.25;
const NEAR_MISS = 0.4;

/** Whether a transcript is the bot's own speech coming back down the line. Give both in the same written form. */
export function isEcho(transcript: string, played: string): boolean {
  const heard = shortWords(transcript).slice(0, MAX_WORDS);
  if (heard.length < MIN_WORDS) return false;
  const sentences = played
    .slice(-MAX_WORDS * 8)
    .split(/(?<=[.!?])(?<!\b\p{Lu}\p{Ll}{0,2}\.)\s|[。！？]/u)
    .map(shortWords);
  const said = sentences.flat();
  const allowed = heard.length * MAX_SLIP_SHARE;
  if (heard.length < MIN_LONG_WORDS && !said.some((word) => cost(heard[0] ?? "", word) < 1)) return false;
  if (heard.length > MAX_ANSWER_WORDS) return Math.min(...edits(heard, said, 0)) <= allowed;

  // An answer borrows from the middle of a sentence. Echo starts where a sentence does, or runs on into the next.
  let start = 0;
  return sentences.some(({ length }) => {
    const opening = edits(heard, said.slice(start, start + 2 * heard.length), 1);
    const opens = cost(heard[0] ?? "", said[start] ?? "") < 1 || heard[0] === said[start + 1];
    start += length;
    if (heard.length < MIN_OPENING_WORDS) return (opening[length] ?? Infinity) <= allowed;
    const across = said.slice(Math.max(0, start - heard.length + 2), start + heard.length - 2);
    return (opens && Math.min(...opening) <= allowed) || Math.min(...edits(heard, across, 0)) <= allowed / 2;
  });
}

function shortWords(text: string): string[] {
  return wordsOf(text).map((word) => word.slice(0, MAX_WORD_LENGTH));
}

function cost(heard: string, said: string): number {
  if (heard === said) return 0;
  // A recogniser may write a spoken number in digits.
  if (/^\d/.test(heard) !== /^\d/.test(said)) return NEAR_MISS;
  return distance(heard, said) <= Math.max(heard.length, said.length) * 0.6 ? NEAR_MISS : 1;
}

/** For each end in `said`, the fewest word edits that make `heard` a stretch ending there. */
function edits(heard: string[], said: string[], costOfLateStart: number): number[] {
  let row = Array.from({ length: said.length + 1 }, (_, start) => start * costOfLateStart);
  for (const [index, word] of heard.entries()) {
    const next = [index + 1];
    for (const [at, other] of said.entries()) {
      next.push(Math.min((row[at] ?? 0) + cost(word, other), (row[at + 1] ?? 0) + 1, (next[at] ?? 0) + 1));
    }
    row = next;
  }
  return row;
}
