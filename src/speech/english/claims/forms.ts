import { wordSet } from "../../words.js";
import { AUXILIARIES, hasFiniteVerb, MODALS } from "./clauses.js";
import { IDIOMS, MAY_RESULT } from "./idioms.js";
import { DETERMINERS, PREPOSITIONS } from "./nouns.js";
import { pattern } from "./pattern.js";
import { isPast, stem } from "../word-forms.js";
import { ACTION_OF } from "./verbs.js";

/**
 * "own" is "I have booked it", "perfect" is "It has been booked", "past" is "It was booked", "state" is "It is booked",
 * and "bare" is "Booked".
 */
export type Tense = "own" | "perfect" | "past" | "state" | "bare";

/** A verb in a form that can say that something has happened. */
export interface Form {
  tense: Tense;
  verb: string;
  /** Where the verb and its auxiliaries begin in the clause. */
  start: number;
  subject: string[];
  /** The words after the verb. */
  rest: string[];
  /** Whether the subject did it, so that `rest` holds the thing that it was done to. */
  isActive?: boolean;
  /** Whether the bot says that it has the subject so, as in "I have a taxi lined up". */
  isCaused?: boolean;
  /** Whether a set phrase gave the verb. */
  isIdiom?: boolean;
}

const ADVERBS = wordSet("just now already also all both then even since indeed still too hereby first each");
const isAdverb = (word = ""): boolean =>
  ADVERBS.has(word) || /(?<!near|hard|rare|probab|possib|fami|ju|supp|app|rep|ita|assemb)ly$/.test(word);
const OPENS_CLAUSE = wordSet("confirm see say know tell news like shows says show seems appears report note that");

const HAS_IT = pattern`^(?:consider|that is|you (?:now )?have|(?:i|we) (?:now |just )?(?:have|had|got
  |(?:was able|were able|managed) to get)(?: now| just)?(?: got| had| gotten)?|got)\s((?:you|it|that|them|him|her
  |everything)|(?!no\b|not\b|to\b|been\b)\S+(?: (?!(?:i|you|we|that)\b)\S+){1,5})$`;
/** "I have had the courier redirect it". */
const HAD_OTHERS = /\bi (?:have )?had (?:the |our )?(?!(?:an?|to|no)$)\w+$/;
/** These tell of a deed only after "I": a parcel that is stuck was stuck by nobody. */
const RARE_PASTS = wordSet("stuck stood bound swung hung slid spun sped snuck fed won");
/** With these before it, a participle is no report: "Well done", "To get it refunded". */
const NO_REPORT = wordSet(
  "you they he she who well thanks thank please let with like to get getting having keep leave stay far",
);

/** The verbs of a clause that are perfect, past or passive, and the set phrases that say as much. */
export function formsIn(words: string[], isToolThing: (subject: string[]) => boolean): Form[] {
  const forms = words.flatMap((_, at) => formAt(words, at) ?? []);
  const text = words.join(" ");
  for (const [verb, idiom] of [...IDIOMS, ["be", MAY_RESULT] as const]) {
    const match = idiom.exec(text);
    if (!match) continue;
    const before = text.slice(0, match.index).match(/\S+/g) ?? [];
    const rest = text.slice(match.index + match[0].length).match(/\S+/g) ?? [];
    if (
      idiom === MAY_RESULT &&
      !ACTION_OF.has(stem(before.at(-1) ?? "")) &&
      !isToolThing([...before, ...rest.filter((word) => word === "list")])
    )
      break;
    if (verb === "be" && forms.length > 0) break;
    const tense =
      before.at(-1) === "i" && match[0].startsWith("got")
        ? "own"
        : /\b(?:went|was|were|came)\b/.test(match[0])
          ? "past"
          : /gone|come/.test(match[0])
            ? "perfect"
            : "state";
    return [{ tense, verb, start: before.length, subject: subjectOf(before), rest, isIdiom: true }, ...forms];
  }
  return forms;
}

function formAt(words: string[], at: number): Form | undefined {
  const verb = words[at]!;
  const isInfinitive = /^(?:managed|able) to$/.test(`${words[at - 2]} ${words[at - 1]}`);
  const isEmphatic =
    `${words[at - 2]} ${words[at - 1]}` === "i did" && !DETERMINERS.has(verb) && !/^(?:not|it)$/.test(verb);
  // Some participles are the same as the base form, as in "We have fit you in".
  const isPlain =
    /^(?:i|we) have \w+ (?:you|your|the|him|her|them|it)$/.test(words.slice(Math.max(0, at - 2), at + 2).join(" ")) &&
    (verb === "fit" || ACTION_OF.has(stem(verb)));
  const lead = words.slice(Math.max(0, at - 5), at).join(" ");
  const hasObject = DETERMINERS.has(words[at + 1] ?? "") || /^(?:it|you|them)$/.test(words[at + 1] ?? "");
  if (
    hasObject &&
    ((ACTION_OF.has(stem(verb)) && !isPast(verb) && HAD_OTHERS.test(lead)) ||
      (RARE_PASTS.has(verb) && /\bi(?: have)?$/.test(lead)))
  ) {
    return { tense: "own", verb, start: at, subject: ["i"], rest: words.slice(at + 1), isActive: true };
  }
  if (!isPast(verb) && !isPlain && !isInfinitive && !isEmphatic) return undefined;
  if (words[at + 1] === "to" && verb === "managed") return undefined;

  let start = isInfinitive ? at - 2 : at;
  const chain: string[] = [];
  for (let word; (word = words[start - 1]); start--) {
    if (AUXILIARIES.has(word) || /^(?:been|being|got)$/.test(word)) chain.unshift(word);
    else if (!isAdverb(word)) break;
  }
  const before = words.slice(0, start);
  const last = before.at(-1) ?? "";
  if (MODALS.has(last) || /^(?:to|be|not|never|get|gets|getting)$/.test(last)) return undefined;
  const form = { verb, start, subject: subjectOf(before), rest: words.slice(at + 1) };
  const auxiliaries = chain.join(" ");
  const isPassive = !isInfinitive && /\b(?:am|is|are|was|were|been|being|got)\b/.test(auxiliaries);

  if (last === "i" && !isPassive) return { ...form, tense: "own", isActive: true };
  if (auxiliaries.includes("been")) return { ...form, tense: "perfect", isActive: !isPassive };
  if (/^(?:am|is|are)/.test(auxiliaries) && !isInfinitive) return { ...form, tense: "state" };
  if (/^(?:was|were|got)/.test(auxiliaries)) return { ...form, tense: "past", isActive: !isPassive };
  if (/^ha(?:s|ve)/.test(auxiliaries)) return { ...form, tense: "perfect", isActive: true };
  if (chain.length > 0) return undefined;
  if (/^(?:we|you)$/.test(last) && before.length === 1) return { ...form, tense: "past", isActive: true };
  // "The bank took your payment" has a subject and an object.
  const isTransitive = /^(?:the|our)$/.test(before[0] ?? "") && /^(?:the|your)$/.test(words[at + 1] ?? "");
  if (isTransitive && before.length > 1 && before.length < 4 && !hasFiniteVerb(words))
    return { ...form, tense: "past", isActive: true };
  return causative(form) ?? bare(form, words);
}

/** "I have you booked", "That is your table reserved" and "Consider it done". */
function causative(form: Omit<Form, "tense">): Form | undefined {
  const subject = HAS_IT.exec(form.subject.join(" "))?.[1]!.split(" ");
  if (!subject || !endsPhrase(form.rest)) return undefined;
  return {
    ...form,
    subject,
    isCaused: true,
    tense: /\b(?:had|get|gotten)\b/.test(form.subject.join(" ")) ? "perfect" : "state",
  };
}

/** "Booked for Friday" and "Payment received". */
function bare(form: Omit<Form, "tense">, words: string[]): Form | undefined {
  const { subject, rest, start, verb } = form;
  const last = subject.at(-1) ?? "";
  if (start > 5 || verb === "given" || (DETERMINERS.has(last) && last !== "that")) return undefined;
  if (hasFiniteVerb(words.filter((word) => word !== verb))) return undefined;
  if (subject.some((word, at) => NO_REPORT.has(word) && (at === 0 || !PREPOSITIONS.has(word)))) return undefined;
  const next = rest[0] ?? "";
  const hasObject = start === 0 && (DETERMINERS.has(next) || /^(?:you|it|them|him|[$£€].*)$/.test(next));
  return hasObject || endsPhrase(rest) ? { ...form, tense: "bare", isActive: hasObject } : undefined;
}

/** False where a noun follows, as in "a confirmed booking". */
function endsPhrase([next]: string[]): boolean {
  return (
    next === undefined ||
    PREPOSITIONS.has(next) ||
    isAdverb(next) ||
    /^(?:up|down|out|back|care|today|without|fine)$/.test(next)
  );
}

/** Leaves out what leads in, as "I can confirm that" does. */
function subjectOf(before: string[]): string[] {
  const last = before.at(-1) ?? "";
  if (/^(?:i|we)$/.test(last)) return [last];
  const lead = before.findLastIndex((word, at) => {
    const next = before[at + 1] ?? "";
    return OPENS_CLAUSE.has(word) && (DETERMINERS.has(next) || /^(?:it|you|they|he|she|everything)$/.test(next));
  });
  return before.slice(lead + 1);
}
