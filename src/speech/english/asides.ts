import type { Aside } from "../language.js";
import { wordSet } from "../words.js";

// What a model writes for a reader or for itself, and not for the caller.

/** Noises and gestures. */
const GESTURES = wordSet(`sigh laugh laughter chuckle giggle chortle snicker snort scoff gasp groan grunt gulp sniff
  sniffle sob yawn whisper mutter mumble murmur stammer grin smirk wink shrug nod frown blush wince inhale exhale ahem
  inaudible`);
/** The same, in words that a sentence may also stress: "your plan *pauses* in May". */
const ACTS = wordSet(`pause smile cough sneeze breathe breath hesitate think ponder wait hum beam wave clap cry shout
  whistle type silence beat applause music throat head eyebrow voice tone`);
/** What else a direction may say before its verb or noun. */
const MANNER =
  /^(?:a|an|the|in|with|takes?|taking|lets?|out|clears?|clearing|shakes|raises|his|her|my|their|long|short|brief|deep|soft|small|slight|warm|nervous|awkward|gentle|heavy|light|big|dramatic|thoughtful|cheerful|friendly|calm|quiet|\w+ly)$/;
/** Adverbs that tell a fact, and not how something is said. */
const FACTUAL =
  /^(?:(?:bi|semi)?(?:hour|dai|night|week|month|quarter|year|annual)|on|ear|real|ju|ita|fami|usual|normal|typical|approximate|rough|most|probab|possib|like|previous|former|current|separate|respective|immediate|short|exact|definite|absolute|final|actual|ideal|preferab|unfortunate|automatical|local|remote|direct|app|supp|rep)ly$/;

function isFormOf(words: ReadonlySet<string>, word: string): boolean {
  const stem = word.replace(/(?:ing|s)$/, "");
  return [word, stem, `${stem}e`, stem.replace(/e$/, ""), stem.replace(/(.)\1$/, "$1")].some((each) => words.has(each));
}

/** Whether words between marks tell how something is said or what the speaker does, as `*sighs*` does. */
export function isStageDirection({ text, mark, place }: Aside): boolean {
  const words: string[] = text.toLowerCase().match(/[\p{L}'’]+/gu) ?? [];
  const [first = ""] = words;
  const head = words.find((word) => !MANNER.test(word)) ?? "";
  const isStress = mark === "*" || mark === "_";
  const isThirdPerson = /^\w{2,}[^isu]s$/.test(first) && !/(?:days|ends|ings|ways|times|^thanks|^perhaps)$/.test(first);
  // "That was a *laugh*" needs its word.
  if (isFormOf(GESTURES, head)) return place !== "inside" || !isStress || isThirdPerson;
  if (isFormOf(ACTS, head)) {
    if (mark === "[") return true;
    const isAct = isThirdPerson || head !== first || /^(?:pause|silence|beat)$/.test(first);
    if (isAct && (place !== "inside" || mark === "("))
      return words.length - words.indexOf(head) <= 3 || place === "alone";
    if (place === "alone" && !isStress) return words.length === 1;
  }
  if (place !== "alone") return false;
  if (!isStress && words.every((word) => /\w{2}ly$/.test(word) && !FACTUAL.test(word))) return true;
  // Brackets of the round kind often hold a fact: "(includes tax)".
  if (mark === "(" || !/^\p{Ll}/u.test(text)) return false;
  return (
    isThirdPerson ||
    (/\w{3}ing$/.test(first) && !/(?:thing|morning|evening|cluding)$/.test(first)) ||
    (mark === "[" && !/^to(?:day|morrow|night)$|day\b/.test(text))
  );
}

/** Whether a reply opens by talking about the caller, or about how to answer them. */
export function soundsLikeReasoning(opening: string): boolean {
  return /\b(?:the (?:user|caller)|^\W*(?:user|caller))(?:['’]s)? (?:is|was|has|just|asks|asked|wants|needs|says|said)\b|^\W*(?:we|i) (?:need to|should|must) (?:respond|answer|reply)\b|^\W*thinking process\b/i.test(
    opening,
  );
}
