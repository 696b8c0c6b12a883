/** Gives the words for a match, or nothing to leave it to later rules. A group that did not match is "". */
type Say = (groups: string[], around: { before: string; after: string }) => string | undefined;

export type Rule = (text: string) => string;

const CONTEXT = 48;

/** Patterns must take bounded time at each position, so that the whole stays linear. */
export function rule(pattern: RegExp | string, say: Say | string): Rule {
  const everywhere = typeof pattern === "string" ? new RegExp(pattern, "gi") : pattern;
  if (typeof say === "string") return (text) => text.replace(everywhere, say);
  return (text) =>
    text.replace(everywhere, (match: string, ...rest: unknown[]) => {
      const start = rest.at(-2) as number;
      const end = start + match.length;
      const groups = [match, ...(rest.slice(0, -2) as (string | undefined)[]).map((group) => group ?? "")];
      const before = text.slice(Math.max(0, start - CONTEXT), start);
      const after = text.slice(end, end + CONTEXT);
      const words = say(groups, { before, after });
      if (words === undefined) return match;
      return `${/[\p{L}\d]$/u.test(before) ? " " : ""}${words}${/^[\p{L}\d]/u.test(after) ? " " : ""}`;
    });
}

export function applyRules(text: string, rules: Rule[]): string {
  return rules.reduce((result, apply) => apply(result), text);
}

/** The full stop that an abbreviation's dot also stands for, where the sentence ends with it. */
export function fullStop(match: string, after: string): string {
  const endsSentence = /^$|^ (?!\w+day\b|[A-Z]{2,4}\b|Eastern|Central|Mountain|Pacific)[A-Z]/.test(after);
  return match.endsWith(".") && endsSentence ? "." : "";
}

/** Reads "key value, key value" into a map. */
export function table(entries: string): Map<string, string> {
  const pairs = entries.split(",").map((entry) => entry.trim().split(" "));
  return new Map(pairs.map(([key = "", ...words]) => [key, words.join(" ")]));
}
