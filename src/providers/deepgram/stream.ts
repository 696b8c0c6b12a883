import { jittered, type Timer } from "../../core/clock.js";
import { untilAborted } from "../../core/deadline.js";
import type { RequestOptions, SttStream } from "../../services/types.js";
import type { Connection } from "./connection.js";
import { Recogniser } from "./recogniser.js";

/** Twice the longest that the VAD allows. It bounds what is held here, and in a socket that has stopped sending. */
const MAX_UTTERANCE_SECS = 30;
/** A longer backlog would take Deepgram longer to catch up on than a retry over HTTP takes. */
const MAX_RESEND_SECS = 2;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 8000;

interface Utterance {
  secs: number;
  /** Its audio that the present socket has not had. */
  unsent: Int16Array[];
  /** The rest, while it is short enough to send again. */
  sent: Int16Array[];
  failure?: Error;
  /** Set once it has ended. */
  settle?: (outcome: string | Error) => void;
}

const newUtterance = (): Utterance => ({ secs: 0, unsent: [], sent: [] });

/**
 * One call's utterances, over as many sockets as it takes. Only one is at Deepgram at a time, and a socket that has
 * left one unanswered is never used again, so words cannot reach another utterance.
 */
export class DeepgramStream implements SttStream {
  /** Ended, and waiting for their words in order. */
  readonly #ended: Utterance[] = [];
  #open = newUtterance();
  #recogniser: Recogniser | undefined;
  /** Why there is no socket that is ready. */
  #outage: Error | undefined;
  #failures = 0;
  #backoff: Timer | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly sampleRate: number,
  ) {
    this.#connect();
  }

  send(samples: Int16Array): void {
    const utterance = this.#open;
    if (utterance.failure || samples.length === 0) return;
    utterance.secs += samples.length / this.sampleRate;
    utterance.unsent.push(samples.slice());
    if (this.#outage && utterance.secs > MAX_RESEND_SECS) return fail(utterance, this.#outage);
    if (utterance.secs <= MAX_UTTERANCE_SECS) return this.#pump();
    const reason = `an utterance was longer than ${MAX_UTTERANCE_SECS} s`;
    fail(utterance, new Error(`The stream to Deepgram failed: ${reason}`));
    // Part of it may be there already.
    this.#recogniser?.fail(new Error(reason));
  }

  finish({ signal }: RequestOptions): Promise<string> {
    const utterance = this.#open;
    this.#open = newUtterance();
    const words = new Promise<string>((resolve, reject) => {
      utterance.settle = (outcome) => (typeof outcome === "string" ? resolve(outcome) : reject(outcome));
      const known = utterance.failure ?? (utterance.secs === 0 ? "" : this.#outage);
      if (known !== undefined) return utterance.settle(known);
      this.#ended.push(utterance);
      this.#pump();
    });
    // An aborted utterance keeps its place, so that its words still have somewhere to go.
    return untilAborted(words, signal);
  }

  close(): void {
    this.#backoff?.cancel();
    this.#recogniser?.close();
    this.#interrupt(new Error("The stream to Deepgram was closed"));
  }

  #connect(): void {
    const { clock } = this.connection;
    const recogniser: Recogniser = new Recogniser(this.connection, this.sampleRate, {
      onOpen: () => {
        this.#outage = undefined;
        this.#pump();
      },
      onWords: (text) => {
        this.#failures = 0;
        this.#ended.shift()?.settle?.(text);
        this.#pump();
      },
      onLost: (error) => {
        this.#interrupt(error);
        if (recogniser.wasSteady) this.#failures = 0;
        if (this.#failures++ === 0) return this.#connect();
        const ms = jittered(Math.min(FIRST_BACKOFF_MS * 2 ** (this.#failures - 2), MAX_BACKOFF_MS));
        this.#backoff = clock.after(ms, () => this.#connect());
      },
    });
    this.#recogniser = recogniser;
  }

  /** Utterances that have ended fail at once, for the runtime to retry. A short open one starts again. */
  #interrupt(error: Error): void {
    this.#recogniser = undefined;
    this.#outage = error;
    for (const utterance of this.#ended.splice(0)) utterance.settle?.(error);
    const utterance = this.#open;
    if (utterance.secs > MAX_RESEND_SECS) fail(utterance, error);
    else utterance.unsent.unshift(...utterance.sent.splice(0));
  }

  #pump(): void {
    const recogniser = this.#recogniser;
    if (!recogniser?.ready) return;
    const utterance = this.#ended[0] ?? this.#open;
    for (const samples of utterance.unsent.splice(0)) {
      recogniser.sendAudio(samples);
      if (utterance.secs <= MAX_RESEND_SECS) utterance.sent.push(samples);
    }
    if (utterance.settle) recogniser.end();
  }
}

function fail(utterance: Utterance, error: Error): void {
  utterance.failure ??= error;
  utterance.unsent = [];
  utterance.sent = [];
}
