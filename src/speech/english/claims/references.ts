import type { Evidence } from "../../language.js";
import type { Clause } from "./clauses.js";
import { pattern } from "./pattern.js";
import { isValueWord, valuesOf } from "./values.js";

const REFERENCE = pattern`
  \b(?:confirmation|reference|(?:booking|order|ticket|case|claim|cancellation|tracking|authori[sz]ation
  |transaction) (?:number|code|id))(?: number| code| id)?(?: for(?: \w+){1,3}?)? (?:is :|is
  |:) (?!\w+ (?:digits|characters|letters))(.+)`;

const squash = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, "");

/** Whether the clauses give the caller a confirmation number, or the like, that is nowhere in the evidence. */
export function inventsReference(clauses: Clause[], { done, read, instructions }: Evidence): boolean {
  if (/^(?:is that )?(?:right|correct)$/.test(clauses.at(-1)?.text ?? "")) return false;
  const stated = clauses.flatMap(({ text, ending, isQuestion }) => (isQuestion ? [] : `${text} ${ending}`));
  const words = REFERENCE.exec(stated.join(" "))?.[1]!.split(" ") ?? [];
  // A few letters may come first, as in "CL-2231" and "A B 1 2".
  const start = words.findIndex((word, at) => isValueWord(word) || word.length > (at === 0 ? 3 : 1));
  if (!isValueWord(words[start])) return false;
  const end = words.findIndex((word, at) => at > start && !isValueWord(word));
  const code = words.slice(start, end < 0 ? undefined : end);
  const forms = [squash(code.join("")), ...valuesOf(code).map(({ text }) => text)];
  const texts = [...done, ...read].map((outcome) => outcome.words);
  return ![...texts, instructions].map(squash).some((text) => forms.some((form) => text.includes(form)));
}
