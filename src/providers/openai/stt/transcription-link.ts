import { loadResampler } from "../../../audio/resampler.js";
import { jittered } from "../../../core/clock.js";
import { Scope } from "../../../core/scope.js";
import { Dropped } from "../../hosted/failure.js";
import type { SessionSettings } from "../realtime/socket.js";
import { TranscriptionSession } from "./transcription-session.js";

/** How long after the call's start an utterance may still wait for the first session. */
const FIRST_OPEN_MS = 1000;
/** The wait before each next try. */
const BACKOFF_MS = [0, 1000, 4000, 15_000, 60_000, 300_000];
/** A session that took speech and gave no words has cost the caller a wait, so the next try is a minute away. */
const BACKOFF_AFTER_HARM = 4;

/** Keeps a transcription session ready for one call, over as many sockets as it takes. */
export class TranscriptionLink {
  /** Undefined while none is ready. */
  session: TranscriptionSession | undefined;
  readonly #scope: Scope;
  #opening: TranscriptionSession | undefined;
  #previous: TranscriptionSession | undefined;
  #due = false;
  #failures = 0;

  /** `onSettled` is called, perhaps more than once, when a session is ready, has failed or is late. */
  constructor(
    private readonly settings: SessionSettings,
    private readonly sampleRate: number,
    private readonly onSettled: () => void,
  ) {
    this.#scope = new Scope(settings.connection.clock);
    this.#scope.after(FIRST_OPEN_MS, this.onSettled);
    loadResampler().then(() => this.#open(), this.onSettled);
  }

  get closed(): boolean {
    return this.#scope.closed;
  }

  close(): void {
    this.#scope.close();
    for (const session of [this.session, this.#opening, this.#previous]) session?.close();
    this.session = undefined;
    this.onSettled();
  }

  #open(): void {
    if (this.closed || this.#opening) return;
    const session: TranscriptionSession = new TranscriptionSession(this.settings, this.sampleRate, {
      onReady: () => {
        this.session?.retire();
        [this.#previous, this.session, this.#opening] = [this.session, session, undefined];
        session.setBusy(false);
        this.onSettled();
      },
      onOld: () => this.#open(),
      onLost: (error) => this.#replace(session, error),
    });
    this.#opening = session;
    // An utterance may be waiting for it.
    session.setBusy(true);
  }

  #replace(lost: TranscriptionSession, error: Error): void {
    this.onSettled();
    if (lost === this.#opening) this.#opening = undefined;
    else if (lost === this.session) {
      this.session = undefined;
      if (!(error instanceof Dropped)) this.#failures = Math.max(this.#failures, BACKOFF_AFTER_HARM);
      else if (lost.wasSteady) this.#failures = 0;
    }
    if (this.#due || lost === this.#previous) return;
    const ms = BACKOFF_MS[Math.min(this.#failures++, BACKOFF_MS.length - 1)]!;
    if (ms === 0) return this.#open();
    this.#due = true;
    this.#scope.after(jittered(ms), () => {
      this.#due = false;
      this.#open();
    });
  }
}
