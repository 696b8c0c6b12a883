const SAMPLE_RATE = 24_000;

/** A head start after a gap, so that the next chunk can be a little late. */
const LEAD_SAMPLES = 0.04 * SAMPLE_RATE;

/**
 * Plays the bot's audio. The stock player comes only with an open microphone and a secure origin, and it cuts off a
 * farewell when the socket closes.
 */
export class Player {
  readonly #context = new AudioContext({ sampleRate: SAMPLE_RATE });
  readonly #queued = new Set<AudioBufferSourceNode>();
  /** Counted in samples, so that chunks meet exactly. */
  #nextSample = 0;
  #closing = false;

  play(samples: Int16Array): void {
    if (this.#closing || samples.length === 0) return;
    const context = this.#context;
    const buffer = context.createBuffer(1, samples.length, SAMPLE_RATE);
    buffer.getChannelData(0).set(Float32Array.from(samples, (sample) => sample / 0x8000));
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.addEventListener("ended", () => {
      this.#queued.delete(source);
      this.#closeIfDone();
    });

    const now = Math.ceil(context.currentTime * SAMPLE_RATE);
    if (this.#nextSample <= now) this.#nextSample = now + LEAD_SAMPLES;
    source.start(this.#nextSample / SAMPLE_RATE);
    this.#nextSample += samples.length;
    this.#queued.add(source);
  }

  flush(): void {
    for (const source of this.#queued) source.stop();
    this.#queued.clear();
    this.#nextSample = 0;
  }

  /** What is queued plays out first. */
  close(): void {
    this.#closing = true;
    this.#closeIfDone();
  }

  #closeIfDone(): void {
    if (this.#closing && this.#queued.size === 0 && this.#context.state !== "closed") void this.#context.close();
  }
}
