import { fieldsNamed, leaves } from "./fields.js";

const PRIVATE = "[private]";

/** A copy of some arguments with the `pii` ones hidden. */
export function hidePii(args: unknown, pii: readonly string[]): unknown {
  if (pii.length === 0) return args;
  // Text that was not JSON has no fields to tell apart.
  if (typeof args !== "object") return PRIVATE;
  return JSON.parse(JSON.stringify(args, (key, value: unknown) => (pii.includes(key) ? PRIVATE : value)));
}

/** The `pii` arguments seen in one call. A backend's error often quotes them, so they are cut from what is logged. */
export class PrivateValues {
  readonly #words = new Set<string>();

  add(args: unknown, pii: readonly string[]): void {
    for (const [, field] of fieldsNamed(args, pii)) {
      // Word by word, so that a name is found in a URL too.
      for (const word of [...leaves(field)].flatMap(([, value]) => String(value).split(/\s+/))) {
        if (word.length < 2) continue;
        this.#words.add(word).add(new URLSearchParams({ word }).toString().slice("word=".length));
      }
    }
  }

  redact(text: string): string {
    if (this.#words.size === 0) return text;
    const longestFirst = [...this.#words].sort((a, b) => b.length - a.length);
    const pattern = longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
    return text.replace(new RegExp(pattern, "giu"), PRIVATE);
  }
}
