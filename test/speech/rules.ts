import { splitSentences, toSpoken } from "../../src/speech/index.js";
import { type SpeechPart, SpeechStream } from "../../src/speech/speech-stream.js";

export const english = { splitSentences, toSpoken };

export function streamed(chunks: Iterable<string>, silentIds: string[] = []): SpeechPart[] {
  const stream = new SpeechStream(english, new Set(silentIds));
  return [...[...chunks].flatMap((chunk) => stream.push(chunk)), ...stream.flush()];
}

/** A table of cases, written with bars or line breaks between them. */
export function cases(list: string): string[] {
  return list
    .split(/[|\n]/)
    .map((text) => text.trim())
    .filter(Boolean);
}

/** Text as a recogniser may give it. */
export function bare(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\w\s']/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}
