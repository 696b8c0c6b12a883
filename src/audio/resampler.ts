import createSpeex, { type Speex } from "@echogarden/speex-resampler-wasm/simd";
import { concatSamples } from "./pcm.js";

const QUALITY = 5;
const SCRATCH_SAMPLES = 8192;
const ZEROS = new Int16Array(256);

/** The module and its scratch memory, which every resampler can share because each use is synchronous. */
interface Engine {
  speex: Speex;
  input: number;
  output: number;
  lengths: number;
}

let engine: Engine | undefined;
let loading: Promise<void> | undefined;

/** Await this once before converting between two different rates. */
export function loadResampler(): Promise<void> {
  return (loading ??= createSpeex().then((speex) => {
    const scratch = (): number => speex._malloc(SCRATCH_SAMPLES * 2);
    engine = { speex, input: scratch(), output: scratch(), lengths: speex._malloc(8) };
  }));
}

/** Converts one mono stream. With `flush`, the output has exactly the input's duration, and no delay. */
export class Resampler {
  readonly #from: number;
  readonly #to: number;
  #state = 0;
  #samplesIn = 0;
  #samplesOut = 0;

  constructor(from: number, to: number) {
    for (const rate of [from, to]) {
      if (!Number.isInteger(rate) || rate < 1000 || rate > 384_000) {
        throw new RangeError(`A sample rate must be a whole number from 1000 to 384000, not ${rate}.`);
      }
    }
    this.#from = from;
    this.#to = to;
    if (from === to) return;
    if (!engine) throw new Error("Await loadResampler() before resampling.");
    this.#state = engine.speex._speex_resampler_init(1, from, to, QUALITY, engine.lengths);
    if (!this.#state) throw new Error(`Could not start resampling from ${from} Hz to ${to} Hz.`);
    engine.speex._speex_resampler_skip_zeros(this.#state);
  }

  push(samples: Int16Array): Int16Array {
    if (this.#from === this.#to) return samples;
    const converted = this.#convert(samples);
    this.#samplesIn += samples.length;
    this.#samplesOut += converted.length;
    return converted;
  }

  /** Gives the few samples still in the filter. The next `push` starts a new stream. */
  flush(): Int16Array {
    const owed = Math.round((this.#samplesIn * this.#to) / this.#from) - this.#samplesOut;
    const tail = new Int16Array(Math.max(0, owed));
    for (let filled = 0; filled < tail.length;) {
      const chunk = this.#convert(ZEROS).subarray(0, tail.length - filled);
      tail.set(chunk, filled);
      filled += chunk.length;
    }
    this.#samplesIn = this.#samplesOut = 0;
    if (this.#state) {
      engine?.speex._speex_resampler_reset_mem(this.#state);
      engine?.speex._speex_resampler_skip_zeros(this.#state);
    }
    return tail;
  }

  /** Frees memory that the garbage collector cannot see. Safe to call twice. */
  close(): void {
    if (this.#state) engine?.speex._speex_resampler_destroy(this.#state);
    this.#state = this.#samplesIn = this.#samplesOut = 0;
  }

  #convert(samples: Int16Array): Int16Array {
    if (!engine || !this.#state) throw new Error("This resampler is closed.");
    const { speex, input, output, lengths } = engine;
    const chunks: Int16Array[] = [];
    for (let offset = 0; offset < samples.length;) {
      const block = samples.subarray(offset, offset + SCRATCH_SAMPLES);
      speex.HEAP16.set(block, input / 2);
      // Speex overwrites these two lengths with how much it read and wrote.
      speex.HEAPU32[lengths / 4] = block.length;
      speex.HEAPU32[lengths / 4 + 1] = SCRATCH_SAMPLES;
      speex._speex_resampler_process_int(this.#state, 0, input, lengths, output, lengths + 4);
      offset += speex.HEAPU32[lengths / 4]!;
      chunks.push(speex.HEAP16.slice(output / 2, output / 2 + speex.HEAPU32[lengths / 4 + 1]!));
    }
    return chunks.length === 1 ? chunks[0]! : concatSamples(chunks);
  }
}

/** Converts a whole clip. */
export function resample(samples: Int16Array, from: number, to: number): Int16Array {
  const resampler = new Resampler(from, to);
  try {
    return from === to ? samples : concatSamples([resampler.push(samples), resampler.flush()]);
  } finally {
    resampler.close();
  }
}
