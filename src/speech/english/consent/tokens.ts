import { isPast, stem as stemOf } from "../word-forms.js";
import { HESITATION, MONTH } from "../vocabulary.js";
import { type Action, actionOf } from "./actions.js";
import { type Numeral, digitsOf, readNumber, sameNumber } from "./numbers.js";
import { COMPOUNDS, type WordClass, classOf } from "./word-classes.js";

/** A word, a compound or a whole number. */
export interface Token {
  word: string;
  stem: string;
  /** Where it starts in the text. */
  at: number;
  /** The punctuation before it. A recogniser may give none. */
  pause: "" | "," | ".";
  /** It has a capital, and does not start a sentence. */
  isCapital: boolean;
  /** A hyphen ties it to the word before. */
  isTied?: boolean | undefined;
  /** Absent for a word of an open class, which may be a value. */
  kind?: WordClass | undefined;
  action?: Action | undefined;
  number?: Numeral | undefined;
  /** The words of a compound, as they were said. */
  idiom?: string | undefined;
}

export type Word = Pick<Token, "word" | "at" | "pause" | "idiom">;

const WORD = /\d+(?:,\d{3}\b)*(?:[.:]\d+)*(?:(?:st|nd|rd|th)\b)?|[ap]\.m\b\.?|[\p{L}\p{M}]+(?:'\p{L}+)?|[\p{S}%&]/gu;
const SIGNS: Record<string, string> = { $: "dollars", "£": "pounds", "€": "euros" };
const SPELLINGS: Record<string, string> = {
  "%": "percent",
  "&": "and",
  "👍": "yes",
  "a.m": "a_m",
  "p.m": "pm",
  bucks: "dollars",
  quid: "pounds",
  dr: "doctor",
  st: "street",
  rd: "road",
  ave: "avenue",
  apt: "apartment",
  u: "you",
  every: "each",
  ur: "your",
  yall: "you",
  onto: "to",
  thru: "through",
  till: "until",
  til: "until",
  appt: "appointment",
  // Two names for one thing.
  house: "home",
  kid: "child",
  kids: "children",
  gb: "gigabytes",
  gig: "gigabytes",
  gigs: "gigabytes",
  mg: "milligrams",
  tyre: "tire",
  tyres: "tires",
  cheque: "check",
  cab: "taxi",
  package: "parcel",
  membership: "subscription",
  cause: "because",
  em: "them",
  gonna: "going to",
  wanna: "want to",
  cannot: "can not",
  cant: "can not",
  wont: "will not",
  thts: "that is",
  aint: "is not",
};
const CLITICS: Record<string, string> = { s: "is", re: "are", m: "am", ve: "have", ll: "will", d: "would" };
/** The apostrophe may be left out, unless that leaves another word: "were", "well", "id". */
const CONTRACTION =
  /^(i(?=[mvl'])|(?:we|he|she|who)(?=')|you|they|it|that|there|here|what|where|when|how|everything)'?(s|re|m|ve|ll|d)$/;
const NEGATED = /^(do|does|did|is|are|was|were|has|have|had|would|could|should)nt$/;
const CALENDAR = new RegExp(`^${MONTH}$`);
const DAY = /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|week)day|tomorrow|tonight|weekend)s?$/;
const HOUR = /^(?:morning|afternoon|evening|noon|midday|midnight|a_m|pm)s?$/;
const LONGEST_COMPOUND = 5;

/** The words of a text, in a form that is the same whether it was typed or came from a recogniser. */
export function tokensOf(text: string): Token[] {
  const words = joinCompounds(split(text));
  const tokens: Token[] = [];
  for (let index = 0; index < words.length;) {
    const { number, length = 1 } = readNumber(words, index) ?? {};
    const { word, at, pause, idiom } = words[index] as Word;
    const isTied = !pause && text[at - 1] === "-";
    const stem = stemOf(word);
    const kind = HESITATION.test(word) && !classOf(word) ? "UM" : classOf(word);
    const isCapital = index > 0 && pause !== "." && /\p{Lu}/u.test(text[at] ?? "");
    tokens.push(
      number
        ? { word: word === "a" ? "one" : word, stem: digitsOf(number), at, pause, isCapital, isTied, number }
        : { word, stem, at, pause, isCapital, isTied, kind, idiom },
    );
    index += length;
  }
  for (const [index, token] of tokens.entries()) settle(token, tokens[index - 1], tokens[index + 1]);
  for (const index of tokens.keys()) settleSwitch(tokens.slice(index, index + 6));
  return tokens;
}

export function isMonth(token: Token | undefined): boolean {
  return token !== undefined && !token.kind && CALENDAR.test(token.word);
}

/** Whether two tokens name one value, thing or action, whatever their forms. */
export function same(one: Token, other: Token | undefined): boolean {
  if (one.stem !== other?.stem) return one.action !== undefined && one.action === other?.action;
  if (!one.kind !== !other.kind) return false;
  if (one.number && other.number) return sameNumber(one.number, other.number);
  // Only an ending may differ, so "Anne" is not "Ann", nor "off" "of".
  return one.word === other.word || [one, other].some(({ word }) => /(?:s|ing|ation|ment)$/.test(word) || isPast(word));
}

/** The kind of a word that is a value wherever it stands. */
export function valueKind(token: Token): "number" | "day" | "hour" | undefined {
  if (token.number) return token.number.ordinal ? "day" : "number";
  if (isMonth(token) || DAY.test(token.word)) return "day";
  return HOUR.test(token.word) ? "hour" : undefined;
}

/** Whether a token is one of these words or classes, which are written with spaces between them. */
export function is(token: Token | undefined, choices: string): boolean {
  return token !== undefined && (lists(choices, token.word) || lists(choices, token.kind));
}

/** Splitting the list would cost more than all the rest of an answer's judging. */
function lists(choices: string, word: string | undefined): boolean {
  if (!word) return false;
  for (let at = choices.indexOf(word); at >= 0; at = choices.indexOf(word, at + 1)) {
    if ((choices[at - 1] ?? " ") === " " && (choices[at + word.length] ?? " ") === " ") return true;
  }
  return false;
}

/** Decides the words whose class depends on their neighbours. */
function settle(token: Token, before: Token | undefined, after: Token | undefined): void {
  const beside = before?.number ?? (after?.pause === "" ? after.number : undefined);
  if (token.word === "am" && before?.number) Object.assign(token, { word: "a_m", stem: "a_m", kind: undefined });
  if (token.word === "may" && (beside || is(before, "PREP"))) token.kind = undefined;
  if (is(token, "hold forward decline refuse") && is(after, "DET it them that") && !after?.pause)
    token.kind = undefined;
  if (is(token, "hold") && !token.pause && before && (is(before, "DET") || !before.kind) && !is(after, "on up"))
    token.kind = undefined;
  if (is(token, "checked") && after && !after.kind && !after.pause) token.kind = undefined;
  // "Off the old plan and onto the new."
  if (is(token, "off") && is(after, "DET") && (!before || is(before, "YES")))
    Object.assign(token, { word: "from", kind: "PREP" });
  if (token.word === "work" && is(before, "DET for at from")) token.kind = undefined;
  if (token.word === "one" && token.number?.parts.join("") === "1" && token.pause === "") {
    const counts = after?.pause === "" && !after.kind && !actionOf(after.stem) && !/(?:ing|ed)$/.test(after.word);
    const isPronoun =
      is(before, "the that this same RIGHT CORRECT GOOD") ||
      (before && !before.kind && (!before.action || before.action === "send"));
    if (isPronoun && !counts) Object.assign(token, { stem: "one", kind: "THING", number: undefined });
  }
  if (!token.kind) token.action = actionOf(token.stem);
}

/** "Turn it on" and "switch off" are to activate and to deactivate. */
function settleSwitch([verb, ...rest]: Token[]): void {
  if (!verb || verb.kind || !/^(?:turn|switch)$/.test(verb.stem)) return;
  const at = rest.findIndex((each) => each.pause || (each.kind ? !is(each, "DET it that them") : is(each, "off")));
  const [particle, next] = [rest[at], rest[at + 1]];
  if (!particle || particle.pause || !is(particle, "on off") || (at > 0 && next && valueKind(next))) return;
  const word = is(particle, "on") ? "activate" : "deactivate";
  Object.assign(verb, { word, stem: stemOf(word), action: word });
  Object.assign(particle, { kind: "FILLER", action: undefined });
}

function split(text: string): Word[] {
  const plain = text.toLowerCase().replace(/[’‘`]/g, "'");
  const words: Word[] = [];
  let [end, currency] = [0, ""];
  for (const { 0: written, index: at } of plain.matchAll(WORD)) {
    const gap = plain.slice(end, at);
    const sign = SIGNS[written];
    if (sign && /\d/.test(plain[at + 1] ?? "")) {
      currency = sign;
      continue;
    }
    const isTitle = /^(?:doctor|mrs?|ms|street)$/.test(words.at(-1)?.word ?? "") && gap === ". ";
    const pause = /[.!?;\n]/.test(gap) && !isTitle ? "." : /[,:()—–]| -|- /.test(gap) ? "," : "";
    const parts = `${expand(written, plain.slice(at + written.length, at + written.length + 12))} ${currency}`;
    for (const [index, word] of parts.trim().split(" ").entries()) words.push({ word, at, pause: index ? "" : pause });
    [end, currency] = [at + written.length, ""];
  }
  return words;
}

function expand(written: string, following: string): string {
  const word = written.replace(/'|\.$/g, "").normalize("NFKC");
  if (Object.hasOwn(SPELLINGS, word)) return SPELLINGS[word] as string;
  if (word === "id" && /^ (?:like|love|really|be|appreciate)\b/.test(following)) return "i would";
  const [, host, clitic = ""] = CONTRACTION.exec(written) ?? [];
  if (host) return `${host} ${CLITICS[clitic]}`;
  if (word.startsWith("is") && classOf(word.slice(2)) === "GOOD") return `is ${word.slice(2)}`;
  if (word !== "lets" && written.endsWith("'s")) {
    // "Friday's fine" has a verb, and "Friday's booking" has none.
    const isVerb = classOf(/^ (\w+)/.exec(following)?.[1] ?? "") !== undefined;
    return word.slice(0, -1) + (isVerb ? " is" : "");
  }
  return word.replace(NEGATED, "$1 not").replace(/^(ye)e*(s|p|ah)[sph]*$/, "$1$2");
}

function joinCompounds(words: Word[]): Word[] {
  const joined: Word[] = [];
  for (let index = 0; index < words.length;) {
    const first = words[index] as Word;
    let [word, length, spelling] = [first.word, 1, first.word];
    for (const [extra, next] of words.slice(index + 1, index + LONGEST_COMPOUND).entries()) {
      if (next.pause) break;
      spelling += ` ${next.word}`;
      const compound = COMPOUNDS.get(spelling);
      // "That's right now" approves.
      if (compound && !(first.word === "right" && joined.at(-1)?.word === "is")) [word, length] = [compound, extra + 2];
    }
    const said = words.slice(index, index + length).map((each) => each.word);
    joined.push({ ...first, word, idiom: length > 1 ? said.join(" ") : undefined });
    index += length;
  }
  return joined;
}
