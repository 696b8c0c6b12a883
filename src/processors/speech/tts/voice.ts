import { z } from "zod";
import { samplesLike, type Shape, shapeOf } from "../../../audio/shape.js";
import type { CallContext } from "../../../pipeline/call-context.js";
import type { Codec } from "../../../pipeline/outside.js";
import type { TtsService } from "../../../services/types.js";
import type { SpeechPart, SpeechRules } from "../../../speech/speech-stream.js";
import { type CachedPart, LineCache } from "./line-cache.js";
import { type Spoken, synthesize } from "./synthesis.js";

const EndsJson = z.array(z.number()).optional();

/** What may change in the course of a call. */
interface VoiceSettings {
  /** Those whose cached lines may be played, the one in use first. */
  voices: readonly TtsService[];
  rules: SpeechRules;
}

/** Where one call's audio comes from, at the line's rate. A recording keeps its shape, which is all a replay needs. */
export class Voice {
  /** Progress lines, which may hold this caller's data. */
  #own: LineCache | undefined;
  readonly #samples: Codec<Int16Array>;
  readonly #spoken: Codec<Spoken>;
  readonly #parts: Codec<readonly CachedPart[]>;

  constructor(
    private readonly call: CallContext,
    private readonly sampleRate: number,
    private readonly settings: () => VoiceSettings,
  ) {
    this.#samples = {
      encode: (samples) => shapeOf(samples, sampleRate),
      decode: (shape) => samplesLike(shape as Shape, sampleRate),
    };
    this.#spoken = {
      // In the format every item is audio, so times go with an empty piece.
      encode: (item) => (Array.isArray(item) ? { samples: 0, ends_ms: item } : this.#samples.encode(item)),
      decode: (json) => EndsJson.parse((json as { ends_ms?: unknown }).ends_ms) ?? this.#samples.decode(json),
    };
    this.#parts = {
      encode: (parts) =>
        parts.map(({ samples, endsMs, ...text }) => ({
          ...text,
          audio: this.#samples.encode(samples),
          ends_ms: endsMs,
        })),
      decode: (json) =>
        (json as (SpeechPart & { audio: Shape; ends_ms?: unknown })[]).map(({ audio, ends_ms, ...text }) => ({
          ...text,
          samples: this.#samples.decode(audio),
          endsMs: EndsJson.parse(ends_ms),
        })),
    };
  }

  cached(text: string): readonly CachedPart[] | undefined {
    const { sampleRate } = this;
    const look = (): readonly CachedPart[] | undefined => {
      for (const tts of this.settings().voices) {
        const parts = LineCache.of(tts).get(text, sampleRate);
        if (parts) return parts;
      }
      return this.#own?.get(text, sampleRate);
    };
    return this.call.outside.read(`cached: ${text}`, look, this.#parts);
  }

  /** Gives true if the voice said other words, which `verbatim` makes a failure. */
  async speak(
    tts: TtsService,
    part: SpeechPart,
    { signal, ...checks }: { signal: AbortSignal; verbatim: boolean; mustBeHeard: boolean },
    onItem: (item: Spoken) => void,
  ): Promise<true | undefined> {
    const options = {
      ...this.call,
      ...this.settings(),
      sampleRate: this.sampleRate,
      signals: [signal, this.call.signal],
      ...checks,
    };
    const work = (emit: (item: Spoken) => void): Promise<true | undefined> =>
      LineCache.of(tts).live(synthesize(tts, part, options, emit));
    return this.call.outside.ask("tts", work, { onItem, item: this.#spoken });
  }

  /** Synthesises lines ahead of need. An `own` line is kept for this call alone. */
  async prepare(tts: TtsService, lines: readonly string[], how: "urgent" | "unhurried" | "own"): Promise<void> {
    const cache = how === "own" ? (this.#own ??= new LineCache()) : LineCache.of(tts);
    const options = { ...this.call, ...this.settings(), tts, unhurried: how === "unhurried" };
    return this.call.outside.ask("tts.prepare", () => cache.fill(lines, options));
  }
}
