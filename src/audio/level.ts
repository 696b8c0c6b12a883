/** About -50 dBFS: above a synthesiser's hiss, below a soft consonant. */
export const AUDIBLE_RMS = 100;
const WINDOW_SECS = 0.01;
/** Kept on each side of a trim, for the faint start and end of a word. */
const MARGIN_SECS = 0.02;

export function rms(samples: Int16Array): number {
  let sum = 0;
  for (let i = 0; i < samples.length; i++) sum += samples[i]! * samples[i]!;
  return samples.length ? Math.sqrt(sum / samples.length) : 0;
}

export function windowSize(sampleRate: number): number {
  return Math.max(1, Math.round(sampleRate * WINDOW_SECS));
}

/** Whether the window from `from` to `to` is loud enough. Speech shows that in its first few samples. */
export function isAudible(samples: Int16Array, from = 0, to = samples.length): boolean {
  let needed = AUDIBLE_RMS ** 2 * (to - from);
  for (let i = from; i < to; i++) if ((needed -= samples[i]! * samples[i]!) <= 0) return true;
  return false;
}

/** The sample indices where sound starts and (exclusively) ends, to 10 ms. Undefined for silence. */
export function audibleSpan(samples: Int16Array, sampleRate: number): { start: number; end: number } | undefined {
  const size = windowSize(sampleRate);
  const audible = (at: number): boolean => isAudible(samples, at, Math.min(at + size, samples.length));
  let start = 0;
  while (start < samples.length && !audible(start)) start += size;
  if (start >= samples.length) return undefined;
  let last = Math.floor((samples.length - 1) / size) * size;
  while (!audible(last)) last -= size;
  return { start, end: Math.min(samples.length, last + size) };
}

/** A view of the samples without their leading and trailing silence. */
export function trimSilence(samples: Int16Array, sampleRate: number): Int16Array {
  const span = audibleSpan(samples, sampleRate);
  if (!span) return samples.subarray(0, 0);
  const margin = Math.round(sampleRate * MARGIN_SECS);
  return samples.subarray(Math.max(0, span.start - margin), span.end + margin);
}
