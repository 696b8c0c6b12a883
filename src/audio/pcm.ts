// Typed arrays use the machine's byte order, which is little-endian wherever this package's dependencies run.

/** Copies 16-bit little-endian PCM, at any byte offset, into samples. A last odd byte is left out. */
export function pcmToSamples(bytes: Uint8Array): Int16Array {
  const samples = new Int16Array(bytes.length >> 1);
  new Uint8Array(samples.buffer).set(bytes.length % 2 ? bytes.subarray(0, -1) : bytes);
  return samples;
}

/** The samples as 16-bit little-endian PCM. It shares their memory. */
export function samplesToPcm(samples: Int16Array): Uint8Array {
  return new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
}

export function concatSamples(chunks: readonly Int16Array[]): Int16Array {
  const joined = new Int16Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}

/** Reads a PCM stream whose chunks may end in the middle of a sample. */
export class PcmJoiner {
  #carried: number | undefined;

  push(bytes: Uint8Array): Int16Array {
    const whole = this.#carried === undefined ? bytes : Buffer.concat([Uint8Array.of(this.#carried), bytes]);
    this.#carried = whole.length % 2 ? whole.at(-1) : undefined;
    return pcmToSamples(whole);
  }
}
