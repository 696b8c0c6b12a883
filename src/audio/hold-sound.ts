const LENGTH_SECS = 0.9;
const ATTACK_SECS = 0.012;
const RELEASE_SECS = 0.06;
const DECAY_SECS = 0.45;
const PEAK = 2200;

/** C5, E5 and G5: inside the telephone band, and never a keypad's pair of a low and a high tone. */
const NOTES = [
  { hertz: 523.25, startSecs: 0 },
  { hertz: 659.26, startSecs: 0.2 },
  { hertz: 783.99, startSecs: 0.4 },
];

const byRate = new Map<number, Int16Array>();

/** A soft rising chime, audible from start to end. Calls share the samples, so don't change them. */
export function holdSound(sampleRate: number): Int16Array {
  const samples = byRate.get(sampleRate) ?? chime(sampleRate);
  byRate.set(sampleRate, samples);
  return samples;
}

function chime(sampleRate: number): Int16Array {
  return Int16Array.from({ length: Math.round(sampleRate * LENGTH_SECS) }, (_, index) => {
    const secs = index / sampleRate;
    let value = 0;
    for (const { hertz, startSecs } of NOTES) {
      const age = secs - startSecs;
      if (age < 0) continue;
      value += Math.min(1, age / ATTACK_SECS) * Math.exp(-age / DECAY_SECS) * Math.sin(2 * Math.PI * hertz * age);
    }
    return Math.round(PEAK * value * Math.min(1, (LENGTH_SECS - secs) / RELEASE_SECS));
  });
}
