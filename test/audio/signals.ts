export function tone(hertz: number, secs: number, sampleRate: number, peak = 10_000) {
  return Int16Array.from({ length: Math.round(secs * sampleRate) }, (_, index) =>
    Math.round(peak * Math.sin((2 * Math.PI * hertz * index) / sampleRate)),
  );
}

/** The whole windows in a clip. */
export function windowsOf(samples: Int16Array, size: number) {
  return Array.from({ length: Math.floor(samples.length / size) }, (_, n) => samples.slice(n * size, (n + 1) * size));
}
