import type { Language } from "../../speech/language.js";
import { stripMarkup } from "../../speech/markup/strip-markup.js";

/** Marks that change what a value means. A hyphen does so only at its start. */
const MARK = /[*#+/\\_~^|=<>%&@$`]|^-(?=.)/g;
/** The rules of speech look no further than this. */
const CONTEXT = 60;
/** Past this many marks in one read-back, each is named with no trial. */
const MAX_TRIALS = 40;

/** A read-back in which each mark of these words is said: by speech as it stands, or else by its name. */
export function withMarksSaid(say: string, words: readonly string[], language: Language): string {
  const places = new Set<number>();
  for (const word of new Set(words)) {
    if (!say.includes(word)) continue;
    const offsets = [...word.matchAll(MARK)].map(({ index }) => index);
    if (offsets.length === 0) continue;
    for (let at = say.indexOf(word); at >= 0; at = say.indexOf(word, at + word.length)) {
      for (const offset of offsets) places.add(at + offset);
    }
  }
  const sound = (text: string): string => language.toSpoken(stripMarkup(text)).replace(/[\s,.]|-(?!\d)/g, "");
  const isSilent = (at: number): boolean => {
    const before = say.slice(Math.max(0, at - CONTEXT), at);
    const after = say.slice(at + 1, at + CONTEXT);
    const withMark = sound(before + say.charAt(at) + after);
    return ["", " ", ", "].some((gap) => sound(before + gap + after) === withMark);
  };
  const silent = new Set([...places].filter((at) => places.size > MAX_TRIALS || isSilent(at)));
  if (silent.size === 0) return say;
  // Naming one mark can change how its neighbours read, so the whole word is spelled.
  return say.replace(/\S+/g, (word, start: number) => {
    const characters = word.split("");
    if (!characters.some((_, offset) => silent.has(start + offset))) return word;
    const named = (mark: string, offset: number): string =>
      places.has(start + offset) ? ` ${language.symbolNames?.[mark] ?? mark} ` : mark;
    return characters
      .map(named)
      .join("")
      .replace(/ +/g, " ")
      .replace(/(?<=\p{L}) (?=[,.?!]$)/u, "")
      .trim();
  });
}

/** A value with every mark by its name, for one that speech would take for markup or cut short. */
export function spelledOut(value: string, { symbolNames }: Language): string {
  const named = value.replace(/[^\p{L}\p{M}\p{N}\s]/gu, (mark) => ` ${symbolNames?.[mark] ?? ""} `);
  return named.replace(/\s+/g, " ").trim();
}
