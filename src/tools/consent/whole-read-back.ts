import type { JsonSchema } from "../../core/conversation.js";
import { leaves } from "../../core/fields.js";
import { allProperties } from "../../core/json-schema/merge.js";
import { at } from "../../core/json-schema/subschemas.js";
import type { Language } from "../../speech/language.js";
import { stripMarkup } from "../../speech/markup/strip-markup.js";
import { isRemovableId } from "../../speech/speech-stream.js";
import { wordsOf } from "../../speech/words.js";
import { isIdField } from "../issued.js";
import type { Args, Callback, ToolContext } from "../tool.js";
import { compact } from "../values/compact.js";
import { isAddress, lostInSpeech, MAX_READ_BACK_CHARS } from "./read-back.js";
import { spelledOut, withMarksSaid } from "./unsaid-marks.js";
import { type Use, watchReads } from "./watch-reads.js";

/** A whole number up to this often stands for a choice, a weekday or a month, which a read-back says by its name. */
const MAX_CHOICE = 12;
/** Among more values than this, none is looked for in the read-back. */
const MAX_SEARCHED = 200;

/** What a call adds to the context of a `readBack`. */
export interface ReadBackContext extends ToolContext {
  language: Language;
  /** The ids that tools have returned as `silent`, which are never spoken. */
  silentIds: ReadonlySet<string>;
}

type ReadBack = Callback<Args, Args, string>;

/**
 * A tool's `readBack`, made to say every argument but the `exempt` ones, and every mark in them. It is all one
 * callback, so that a recording holds the finished question.
 */
export function wholeReadBack(own: ReadBack, parameters: JsonSchema, exempt: readonly string[]): ReadBack {
  return async (args, context) => {
    const { language, silentIds } = context as Partial<ReadBackContext>;
    const { view, uses } = watchReads(args);
    const say = await own(view, context);
    if (!language || typeof say !== "string" || say.trim() === "" || say.length > MAX_READ_BACK_CHARS) return say;
    const values = uses().filter(({ value }) => textOf(value, language).trim() !== "");
    const isSaid = hearing(say, values, language);
    const isExempt = ({ path, value }: Use): boolean =>
      path.some((key) => exempt.includes(key as string)) ||
      // A quantity may equal an id by chance.
      (silentIds?.has(String(value)) === true && (isIdField(nameOf(path), []) || isRemovableId(String(value))));
    const missed = values.filter((use) => !isExempt(use) && /* guard: unread-arguments */ !isSaid(use));
    const plain = missed.map(({ value }) => textOf(value, language)).join(" ");
    // It will be refused for its length, so the wording does not matter.
    if (plain.length > MAX_READ_BACK_CHARS) return `${plain.slice(0, MAX_READ_BACK_CHARS)} ${say}`;
    const whole = beforeQuestion(say, sentencesFor(missed, parameters, language), language);
    if (lostInSpeech(whole, args, language)) return whole;
    // In a word of the schema's own, such as "follow_up", an underscore is only a space.
    const schema = JSON.stringify(parameters);
    const words = values
      .flatMap(({ value }) => textOf(value, language).split(/\s+/))
      .filter((word) => !isAddress(word) && !(/^\w+$/.test(word) && schema.includes(`"${word}"`)));
    return /* guard: marks */ withMarksSaid(whole, words, language);
  };
}

/** Tells whether the read-back accounts for a value. One that was read may have been put in other words. */
function hearing(say: string, all: readonly Use[], language: Language): (use: Use) => boolean {
  const sound = (text: string): string => ` ${wordsOf(language.toSpoken(text)).join(" ")} `;
  const heard = sound(say);
  const [written, texts] = [
    ` ${wordsOf(say).join(" ")} `,
    all.map(({ value }) => ` ${wordsOf(String(value)).join(" ")} `),
  ];
  const numbers = wordsOf(say).filter((word) => /\p{N}/u.test(word) || numberWords(language).has(word));
  const piecesOf = ({ value }: Use): string[] => wordsOf(String(value)).map(unpadded);
  const quoted = new Set(all.flatMap(piecesOf));
  const hasUnquoted = numbers.some((word) => !quoted.has(unpadded(word)));
  const said = new Set(numbers.map(unpadded));
  return (use) => {
    const { path, value, how } = use;
    if (how === "read") {
      if (typeof value !== "number" || isChoice(value) || isIdField(nameOf(path), [])) return true;
      // It was read only to be checked, if each number in the read-back is another argument's.
      return hasUnquoted || said.has(piecesOf(use)[0] ?? "");
    }
    if (all.length > MAX_SEARCHED) return false;
    // A number or a short word is too easily there by chance.
    if (typeof value === "boolean" || (how === "unread" && !/\p{L}{3}/u.test(String(value)))) return false;
    const text = texts[all.indexOf(use)] ?? "";
    const isShared = texts.filter((other) => other.includes(text)).length > 1;
    return (
      !isShared &&
      (written.includes(text) || (how === "copied" && text.length < say.length && heard.includes(sound(String(value)))))
    );
  };
}

const NUMBER_WORDS = new WeakMap<Language, ReadonlySet<string>>();

function numberWords(language: Language): ReadonlySet<string> {
  if (!NUMBER_WORDS.has(language)) {
    const numbers = Array.from({ length: 101 }, (_, number) => language.toSpoken(String(number)));
    NUMBER_WORDS.set(language, new Set(wordsOf(numbers.join(" "))));
  }
  return NUMBER_WORDS.get(language)!;
}

/** "03" in a date is said as "3". */
function unpadded(word: string): string {
  return word.replace(/^0+(?=\d)/, "");
}

function isChoice(value: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= MAX_CHOICE;
}

function nameOf(path: Use["path"]): string {
  return String(path.findLast((key) => typeof key === "string"));
}

/** "Amount: 9000." A list of plain values shares one label, and a list of objects is numbered. */
function sentencesFor(missed: readonly Use[], parameters: JsonSchema, language: Language): string {
  const fields = allProperties(parameters);
  const byLabel = new Map<string, string[]>();
  for (const { path, value } of missed) {
    const keys = path.slice(0, path.findLastIndex((key) => typeof key === "string") + 1);
    const names = keys.map((key) => (typeof key === "number" ? String(key + 1) : spaced(key)));
    const title = at(fields, [String(path[0]), "title"]);
    const label = [typeof title === "string" ? title : names[0], ...names.slice(1)].join(" ");
    if (!byLabel.has(label)) byLabel.set(label, []);
    const text = textOf(value, language).replace(/\s+/g, " ").trim();
    const isLost = /[^\p{L}\p{N} ]/u.test(text) && lostInSpeech(text, { text }, language);
    byLabel.get(label)!.push(isLost ? spelledOut(text, language) : text);
  }
  const sentence = ([name, texts]: [string, string[]]): string => {
    const label = name.charAt(0).toUpperCase() + name.slice(1);
    const text = texts.join(", ").replace(/(?<![.!?])$/, ".");
    // A line that starts with "Reasoning:" would be dropped as a model's note.
    return `${label}${stripMarkup(`${label}: ${text.slice(0, 40)}`).startsWith(label) ? ":" : ","} ${text}`;
  };
  return [...byLabel].map(sentence).join(" ");
}

function spaced(name: string): string {
  return name
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[_-]+/gu, " ")
    .toLowerCase()
    .trim();
}

function textOf(value: unknown, language: Language): string {
  if (typeof value === "boolean") return language.symbolNames?.[String(value)] ?? String(value);
  if (typeof value !== "object") return value === undefined ? "" : String(value as string);
  // A schema may have made a Date or a Set of it.
  return [...leaves(compact(value, 2 * MAX_READ_BACK_CHARS))].map(([, leaf]) => String(leaf)).join(", ");
}

/** The read-back must still end on its question, or on its last sentence if it has none. */
function beforeQuestion(say: string, addition: string, language: Language): string {
  if (addition === "") return say;
  const sentences = language.splitSentences(say);
  const question = sentences.findLast((sentence) => language.isQuestion(sentence)) ?? sentences.at(-1) ?? say;
  const start = Math.max(0, say.lastIndexOf(question));
  return `${say.slice(0, start)}${addition} ${say.slice(start)}`;
}
