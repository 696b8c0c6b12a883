import { anyOf } from "../../words.js";
import type { Token } from "./tokens.js";

/** Writes each word with its label, for a `pattern` to read. */
export function shapeOf(tokens: readonly Token[], labels: readonly string[]): string {
  return tokens
    .map(({ word, kind }, index) => {
      // The "as" of "as soon as you can" has become thanks, and no longer counts as itself.
      const isItself = !kind || [kind, "NEW", "ASKED", "GERUND"].includes(labels[index] ?? "");
      return `${isItself ? word.replace(/[^a-z]/g, "") : ""}_${labels[index]}`;
    })
    .join(" ");
}

/**
 * Any of these comma-separated patterns over a shape, in which a word in capitals is a label and any other is itself.
 * So "YES DO my ASKED" matches "Yes, cancel my order".
 */
export function pattern(choices: string): RegExp {
  const terms = /(?<![\\\w])(?:([a-z]+)|([A-Z]+))/g;
  return new RegExp(
    anyOf(choices.replace(terms, (_, word, label) => (word ? `\\b${word}_[A-Z]+\\b` : `\\b[a-z]*_${label}\\b`))),
  );
}
