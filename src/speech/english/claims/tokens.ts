import { isValueWord } from "./values.js";
import { isPast } from "../word-forms.js";

const TOKEN = /[$£€]?\d+(?:[:.,]\d+)*[\p{L}\d]*|\p{L}[\p{L}\d]*(?:'\p{L}+)?|[,;:?—–{}]|[.!](?=\s|$)|\n| - /gu;
const SHORT_FOR: Record<string, string> = { ve: "have", re: "are", m: "am", ll: "will", d: "would" };
const BEFORE_NOT: Record<string, string> = { ca: "can", wo: "will", sha: "shall" };
const NEVER_OWNS = /^(?:it|that|he|she|there|here|what|who|everything|nothing|where|how)$/;
const AFTER_IS =
  /^(?:been|being|all|now|already|just|not|on|in|with|off|down|good|complete|successful(?:ly)?|officially|yours|active|live)$/;

/** Lower-case words and the marks that part clauses, with contractions written out and no possessive endings. */
export function tokensOf(text: string): string[] {
  const tokens =
    text
      .toLowerCase()
      .replace(/[’‘]/g, "'")
      .replace(/\b([ap])\.m\b\.?/g, "$1m")
      .replace(/\b(dr|mr|mrs|ms|st)\./g, "$1")
      .replace(/\b(re|e|un|pre|double)-(?=[a-z])/g, "$1")
      .replace(/\bcheck-up/g, "checkup")
      .replace(/\b(le|gi)mme\b/g, (_, start) => (start === "le" ? "let me" : "give me"))
      .replaceAll("o'clock", "oclock")
      .match(TOKEN) ?? [];
  if (!/['’‘]|cannot/i.test(text)) return tokens;
  return tokens.flatMap((token, at) => {
    if (token === "cannot") return ["can", "not"];
    if (!token.includes("'")) return token;
    const [word = "", ending = ""] = token.split("'");
    const next = tokens[at + 1] ?? "";
    if (ending === "t") return [BEFORE_NOT[word.slice(0, -1)] ?? word.slice(0, -1), "not"];
    if (ending !== "s") return SHORT_FOR[ending] ? [word, SHORT_FOR[ending]] : word + ending;
    if (word === "let") return ["let", "us"];
    return NEVER_OWNS.test(word) || AFTER_IS.test(next) || isPast(next) ? [word, "is"] : word;
  });
}

/** The words that are written as names, in lower case. The first word of a sentence does not show it. */
export function namesOf(text: string): Set<string> {
  return new Set(
    text
      .replace(/\b(Dr|Mrs?|Ms)\./g, "$1")
      .match(/(?<=[\p{L}\d"] |:")\p{Lu}\p{Ll}{2,}/gu)
      ?.map((name) => name.toLowerCase())
      .filter((name) => !isValueWord(name)),
  );
}
