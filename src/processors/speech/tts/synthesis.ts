import { audibleSpan } from "../../../audio/level.js";
import { concatSamples } from "../../../audio/pcm.js";
import { Resampler } from "../../../audio/resampler.js";
import { SpeechCheck } from "../../../audio/speech-check.js";
import type { Clock } from "../../../core/clock.js";
import type { Monitor } from "../../../core/monitor.js";
import { readSpeech } from "../../../services/read-speech.js";
import type { TtsService, WordTime } from "../../../services/types.js";
import { RequestUsage } from "../../../services/usage.js";
import type { SpeechPart, SpeechRules } from "../../../speech/speech-stream.js";
import { wordsOf } from "../../../speech/words.js";
import { VerbatimGate } from "./verbatim.js";
import { WordTimer } from "./word-timer.js";

const TIMEOUT_SECS = 4;
const MAX_PART_SECS = 120;
const KEPT_LEAD_SECS = 0.02;

export interface SynthesisOptions {
  clock: Clock;
  signals: readonly AbortSignal[];
  sampleRate: number;
  rules: SpeechRules;
  monitor: Monitor;
  /** Nothing is passed on unless the voice says the text word for word. */
  verbatim: boolean;
  /** It is a read-back or a write's outcome, so its length must fit its text. */
  mustBeHeard?: boolean;
}

/** The next audio of a part, or the ends of its written words so far. */
export type Spoken = Int16Array | number[];

/** Undefined for silence. Use it at the line's rate: a phone line drops an opening "s", which leaves more silence. */
export function fromFirstSound(samples: Int16Array, sampleRate: number): Int16Array | undefined {
  const span = audibleSpan(samples, sampleRate);
  return span && samples.subarray(Math.max(0, span.start - Math.round(KEPT_LEAD_SECS * sampleRate)));
}

/**
 * Streams one part at the wanted rate. It rejects on an error, a stall, an abort, or audio that cannot be its speech.
 * It gives true if the voice said other words.
 */
export async function synthesize(
  tts: TtsService,
  part: SpeechPart,
  { clock, signals, sampleRate, rules, monitor, verbatim, mustBeHeard = false }: SynthesisOptions,
  onItem: (item: Spoken) => void,
): Promise<true | undefined> {
  const gate = new VerbatimGate<Spoken>(
    { text: part.spoken, rules, verbatim, mayReword: tts.mayReword === true },
    onItem,
  );
  const timer = new WordTimer(part, rules, gate.pass);
  const usage = new RequestUsage(monitor, "tts", tts.name);
  const check = new SpeechCheck(tts, part.spoken, tts.sampleRate, mustBeHeard);
  const resampler = new Resampler(tts.sampleRate, sampleRate);
  // Silence at the start is cut, and until there is sound the voice has not answered.
  let opening: Int16Array | undefined = new Int16Array(0);
  const emit = (given: Int16Array, last: boolean): void => {
    let samples = given;
    if (opening) {
      opening = opening.length > 0 ? concatSamples([opening, given]) : given;
      const sound = fromFirstSound(opening, sampleRate);
      if (!sound && !last) return;
      if (!sound && wordsOf(part.spoken).length > 0) throw new Error("It sent no sound that the line can carry");
      samples = sound ?? opening;
      timer.start(((opening.length - samples.length) / sampleRate + check.skippedSecs) * 1000);
      opening = undefined;
    }
    if (samples.length > 0) gate.pass(samples);
  };
  const onAudio = (samples: Int16Array): void => {
    if (check.totalSecs > MAX_PART_SECS) throw new Error(`It sent over ${MAX_PART_SECS} s for one sentence`);
    if (samples.length > 0) emit(resampler.push(samples), false);
  };
  const onWords = (words: readonly WordTime[]): void => timer.add(words);
  const listeners = { onWords, onTranscript: gate.onTranscript, onUsage: usage.onUsage };
  try {
    const options = { clock, signals, secs: tts.timeoutSecs ?? TIMEOUT_SECS, what: "It" };
    await readSpeech(options, check, (signal) => tts.synthesize(part.spoken, { signal, ...listeners }), onAudio);
    emit(resampler.flush(), true);
    timer.finish(check.totalSecs * 1000);
    return gate.finish();
  } finally {
    if (check.totalSecs > 0) usage.count("speechChars", part.spoken.length);
    timer.close();
    resampler.close();
  }
}
