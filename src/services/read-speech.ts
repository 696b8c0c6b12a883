import { PcmJoiner } from "../audio/pcm.js";
import type { SpeechCheck } from "../audio/speech-check.js";
import { type DeadlineOptions, readStream } from "../core/deadline.js";

/** Reads a voice's stream through a check. Silence is no progress, so a mute voice meets its deadline as a hung one does. */
export async function readSpeech(
  limit: DeadlineOptions,
  check: SpeechCheck,
  open: (signal: AbortSignal) => AsyncIterable<Uint8Array>,
  onAudio: (samples: Int16Array) => void,
): Promise<void> {
  const joiner = new PcmJoiner();
  async function* checked(signal: AbortSignal): AsyncIterable<Int16Array> {
    for await (const bytes of open(signal)) yield check.push(joiner.push(bytes));
  }
  await readStream({ ...limit, renews: () => check.sounding }, checked, onAudio);
  onAudio(check.finish());
}
