import { audibleSpan } from "../../audio/level.js";
import { pcmToSamples } from "../../audio/pcm.js";
import { SpeechCheck } from "../../audio/speech-check.js";
import type { TtsService, WordTime } from "../../services/types.js";
import { wordsOf } from "../../speech/words.js";
import { serviceRules, streamAbortRules } from "./common.js";
import { must, type Rules, show, type Trial } from "./rule.js";

const SHORT = "Thank you for calling.";
const LONG =
  "Your table is ready on the terrace, and we will hold it until the evening, so there is no need to hurry over.";
/** Speech runs near 0.06 s a character. */
const SECS_PER_CHARACTER = { least: 0.01, most: 0.25 };
const FILE_HEADER = /^(RIFF|ID3|OggS|fLaC)/;
const TIME_SLACK_SECS = 0.25;

interface Spoken {
  bytes: Buffer;
  secs: number;
  words: WordTime[];
}

async function speak(tts: TtsService, text: string, signal: AbortSignal, onOutput?: () => void): Promise<Spoken> {
  const chunks: Uint8Array[] = [];
  const words: WordTime[] = [];
  for await (const chunk of tts.synthesize(text, { signal, onWords: (more) => void words.push(...more) })) {
    // Not instanceof, which a test runner's sandbox confuses.
    must(ArrayBuffer.isView(chunk) && chunk.BYTES_PER_ELEMENT === 1, "It gave a chunk that is not a Uint8Array.");
    chunks.push(Buffer.from(chunk));
    onOutput?.();
  }
  const bytes = Buffer.concat(chunks);
  return { bytes, secs: bytes.length / 2 / tts.sampleRate, words };
}

/** Near 1 for a voice. Other encodings, read as 16-bit little-endian, are noise and near 0. */
function smoothness(samples: Int16Array): number {
  let [product, energy, previous] = [0, 0, 0];
  for (const sample of samples) {
    product += sample * previous;
    energy += sample * sample;
    previous = sample;
  }
  return product / energy;
}

async function says(tts: TtsService, { signal }: Trial, text = SHORT): Promise<Spoken> {
  const spoken = await speak(tts, text, signal);
  const { bytes, secs } = spoken;
  const samples = pcmToSamples(bytes);
  must(!FILE_HEADER.test(bytes.toString("latin1", 0, 4)), "Its audio begins with a file header.");
  must(bytes.length % 2 === 0, "Its audio ends in the middle of a sample.");
  const { least, most } = SECS_PER_CHARACTER;
  must(secs >= text.length * least && secs <= text.length * most, `It gave ${secs.toFixed(2)} s for ${show(text)}.`);
  must(audibleSpan(samples, tts.sampleRate), "Its audio is silent.");
  must(smoothness(samples) > 0.3, "Its audio is noise when read as 16-bit little-endian PCM.");
  mustPassInACall(tts, text, samples);
  return spoken;
}

function mustPassInACall(tts: TtsService, text: string, samples: Int16Array): void {
  const check = new SpeechCheck(tts, text, tts.sampleRate);
  try {
    check.push(samples);
    check.finish();
  } catch (error) {
    must(false, `${(error as Error).message}, so a call would not take it as ${show(text)}.`);
  }
}

function mustBeTimed({ words, secs }: Spoken, text: string): void {
  if (words.length === 0) return;
  const given = words.map(({ word }) => word).join(" ");
  must(wordsOf(given).join() === wordsOf(text).join(), `For ${show(text)} it timed ${show(given)}.`);
  let previous = 0;
  for (const time of words) {
    const { startSecs, endSecs } = time;
    must(startSecs >= previous && endSecs >= startSecs, `${show(time)} is out of order.`);
    must(endSecs <= secs + TIME_SLACK_SECS, `${show(time)} lies past the end of its ${secs.toFixed(2)} s of audio.`);
    previous = startSecs;
  }
}

async function works(tts: TtsService, trial: Trial): Promise<void> {
  await says(tts, trial);
}

export const ttsRules: Rules<TtsService> = {
  "has a sampleRate, and a cacheKey that is text if any": ({ sampleRate, cacheKey }) => {
    must(Number.isInteger(sampleRate) && sampleRate >= 8000, `Its sampleRate is ${show(sampleRate)}.`);
    must(cacheKey === undefined || (typeof cacheKey === "string" && cacheKey), `Its cacheKey is ${show(cacheKey)}.`);
  },
  "speaks in bare 16-bit little-endian PCM": works,
  "works without onWords": async (tts, { signal }) => {
    let length = 0;
    for await (const chunk of tts.synthesize(SHORT, { signal })) length += chunk.length;
    must(length > 0, "It gave no audio.");
  },
  "if it times words, gives each once and in order, from the start of its own audio": async (tts, trial) => {
    for (const text of [LONG, SHORT]) mustBeTimed(await says(tts, trial, text), text);
  },
  "keeps concurrent requests apart": async (tts, trial) => {
    const [long, short] = await Promise.all([says(tts, trial, LONG), says(tts, trial, SHORT)]);
    const lengths = `${long.secs.toFixed(2)} s and ${short.secs.toFixed(2)} s`;
    must(long.secs > short.secs * 1.5, `It gave ${lengths} for ${LONG.length} and ${SHORT.length} characters.`);
    mustBeTimed(long, LONG);
    mustBeTimed(short, SHORT);
  },
  ...streamAbortRules((tts: TtsService) => (signal, onOutput) => speak(tts, LONG, signal, onOutput), works),
  ...serviceRules(works),
};
