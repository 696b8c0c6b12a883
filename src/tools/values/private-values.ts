import { sayDate } from "../../speech/english/spoken/dates.js";
import { fieldsNamed, leaves } from "../../core/fields.js";
import { PRIVATE } from "../../speech/secrets/conceal.js";

/** What `JSON.parse` quotes of its input. It cuts words in two, so no search for a whole value would find them. */
const JSON_EXCERPT = /(?:\.{3})?".{0,64}?"(?:\.{3})? is not valid JSON/gs;

/** A copy of some arguments with the `pii` ones hidden. */
export function hidePii(args: unknown, pii: readonly string[]): unknown {
  if (pii.length === 0) return args;
  // Text that was not JSON has no fields to tell apart.
  if (typeof args !== "object") return PRIVATE;
  return JSON.parse(JSON.stringify(args, (key, value: unknown) => (pii.includes(key) ? PRIVATE : value)));
}

/** A misnamed call may still carry another tool's private arguments. */
export function piiOf(tools: ReadonlyMap<string, { pii: readonly string[] }>, name: string): readonly string[] {
  return tools.get(name)?.pii ?? [...tools.values()].flatMap((tool) => tool.pii);
}

/** The `pii` arguments seen in one call. A backend's error often quotes them, so they are cut from what is logged. */
export class PrivateValues {
  readonly #words = new Set<string>();
  readonly #datePatterns = new Set<string>();

  add(args: unknown, pii: readonly string[]): void {
    for (const [, field] of fieldsNamed(args, pii)) {
      for (const value of [...leaves(field)].map(([, leaf]) => String(leaf))) {
        for (const pattern of datePatterns(value)) this.#datePatterns.add(pattern);
        // Word by word, so that a name is found in a URL too, and "Garcia-Lopez," as "Garcia".
        for (const word of [...value.split(/\s+/), ...(value.match(/\p{L}{3,}/gu) ?? [])]) {
          if (word.length >= 2) for (const form of encodings(word)) this.#words.add(form);
        }
      }
    }
  }

  redact(text: string): string {
    const unquoted = text.replace(JSON_EXCERPT, `${PRIVATE} is not valid JSON`);
    // A pattern of all the words of a huge argument takes seconds to compile.
    const upper = unquoted.toUpperCase();
    const present = [...this.#words].filter((word) => upper.includes(word.toUpperCase()));
    if (present.length + this.#datePatterns.size === 0) return unquoted;
    const longestFirst = present.sort((a, b) => b.length - a.length);
    const words = longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    return unquoted.replace(new RegExp([...this.#datePatterns, ...words].join("|"), "giu"), PRIVATE);
  }
}

/** As it is, in a URL, and in JSON that escapes all but ASCII. */
function encodings(word: string): string[] {
  const escaped = word.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return [word, new URLSearchParams({ word }).toString().slice("word=".length), escaped];
}

/** An ISO date as a backend may write it, or as it was said in English. Nothing for any other value. */
function datePatterns(value: string): string[] {
  const [iso, yyyy, mm, dd] = /^(\d{4})-(\d\d)-(\d\d)/.exec(value) ?? [];
  if (!iso || new Date(iso).getUTCDate() !== Number(dd)) return [];
  const gap = "(?:[^a-z\\d]{0,3}| of | the )";
  const [, name = "", ordinal = "", words = ""] = /^(\w+) (.+), (.+)$/.exec(sayDate(iso)) ?? [];
  const said = (text: string): string => text.split(/\W+/).join(gap);
  const month = `(?:0?${Number(mm)}|${name}|${name.slice(0, 3)})`;
  const day = `(?:0?${Number(dd)}(?:st|nd|rd|th)?|${said(ordinal)})`;
  const year = `(?:${yyyy}|${said(words)})`;
  return [[year, month, day].join(gap), [month, day, year].join(gap), [day, month, year].join(gap)];
}
