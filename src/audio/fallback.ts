import { readFileSync } from "node:fs";
import { resample } from "./resampler.js";
import { decodeWav } from "./wav.js";

const byRate = new Map<number, Int16Array>();

/**
 * "Sorry, we are having trouble on this line. Please call again in a few minutes.", for when TTS has never worked.
 * The resampler must be loaded. Calls share the samples, so don't change them.
 */
export function fallbackAudio(sampleRate: number): Int16Array {
  let samples = byRate.get(sampleRate);
  if (!samples) {
    const recording = decodeWav(readFileSync(new URL("../../assets/fallback.wav", import.meta.url)));
    samples = resample(recording.samples, recording.sampleRate, sampleRate);
    byRate.set(sampleRate, samples);
  }
  return samples;
}
