import type { Language } from "../../speech/language.js";
import { speechParts } from "../../speech/speech-stream.js";
import { leaves } from "../../core/fields.js";
import type { Args } from "../tool.js";

/** About four minutes of speech, and well within what is said of one text. */
export const MAX_READ_BACK_CHARS = 4000;
const ADDRESS = /.@.|\.\p{L}{2}/u;
const QUERY = /[?#][^?#]*[\p{L}\p{N}].*/u;

/** Why the caller would not hear all that this read-back says of its arguments, if they would not. */
export function lostInSpeech(say: string, args: Args, language: Language): string | undefined {
  if (say.length > MAX_READ_BACK_CHARS) {
    return `The read-back would be over ${MAX_READ_BACK_CHARS} characters. Send shorter arguments, or tell the caller.`;
  }
  const render = (text: string, form: "written" | "spoken"): string =>
    speechParts(text, language)
      .map((part) => part[form].replace(/\s/g, ""))
      .join("");
  const written = render(say, "written");
  const heard = letters(written);
  const values = [...leaves(args)].map(([, value]) => String(value));
  const asked = letters(say);
  if (heard === "" || values.map(letters).some((value) => asked.includes(value) && !heard.includes(value))) {
    return "An argument holds JSON or markup, which cannot be read back. Send plain words.";
  }
  // In an address every mark counts, and speech drops emphasis marks and a URL's query.
  const isCut = (word: string): boolean =>
    !written.includes(word) ||
    (QUERY.test(word) && render(word.replace(QUERY, ""), "spoken") === render(word, "spoken"));
  const words = [...new Set(values.flatMap((value) => value.split(/\s+/)))];
  return words.some((word) => isAddress(word) && say.includes(word) && isCut(word))
    ? "Part of an address would not be spoken, so it cannot be read back. Do not change it: tell the caller."
    : undefined;
}

export function isAddress(word: string): boolean {
  return ADDRESS.test(word);
}

function letters(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}
