import { distance } from "fastest-levenshtein";
import { wordsOf } from "./words.js";

/** A caller's own answer often borrows up to three of the bot's words in a row. */
const MIN_WORDS = 4;
/** Above this, a borrowed phrase such as "Tuesday at two thirty" no longer passes for an answer. */
const MAX_ANSWER_WORDS = 7;
const MAX_PLAYED_WORDS = 200;
const MAX_SLIP_SHARE = 0.25;

/** Whether a transcript is the bot's own speech coming back down the line. */
export function isEcho(transcript: string, played: string): boolean {
  const heard = wordsOf(transcript);
  if (heard.length < MIN_WORDS - 1 || heard.length > MAX_PLAYED_WORDS) return false;
  const sentences = played.split(/(?<=[.!?。！？])\s/).map(wordsOf);
  const said = sentences.flat().slice(-MAX_PLAYED_WORDS);
  if (heard.length < MIN_WORDS) return said.join(" ") === heard.join(" ");
  const allowed = heard.length * MAX_SLIP_SHARE;
  return heard.length > MAX_ANSWER_WORDS ? slips(heard, said) <= allowed : slips(heard, said) < allowed;
}

/** The fewest word edits that make `heard` a stretch of `said`. A word that is nearly right costs little. */
function slips(heard: string[], said: string[]): number {
  let row = Array.from({ length: said.length + 1 }, () => 0);
  for (const [index, word] of heard.entries()) {
    const next = [index + 1];
    for (const [at, other] of said.entries()) {
      const cost = word === other ? 0 : distance(word, other) <= Math.max(word.length, other.length) / 2 ? 0.4 : 1;
      next.push(Math.min((row[at] ?? 0) + cost, (row[at + 1] ?? 0) + 1, (next[at] ?? 0) + 1));
    }
    row = next;
  }
  return Math.min(...row);
}
