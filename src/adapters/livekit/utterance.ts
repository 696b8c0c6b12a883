import { ReadableStream, type ReadableStreamDefaultReader } from "node:stream/web";
import type { voice } from "@livekit/agents";
import type { AudioFrame } from "@livekit/rtc-node";
import { audibleSpan } from "../../audio/level.js";
import { SpeechCheck } from "../../audio/speech-check.js";
import type { SpeechPart } from "../../speech/speech-stream.js";
import { wordsOf } from "../../speech/words.js";
import { type Line, now } from "./line.js";
import type { Agent } from "./sdk.js";
import { suspendTtsRetries } from "./tts-retries.js";

/** Resampling may lose this much. */
const SLACK_SECS = 0.1;
/** Four times as fast as anyone speaks. A TTS stream can end early with no error. */
const MIN_SECS_PER_LETTER = 0.018;
/** A longer quiet at the end may be a soft voice. */
const MAX_TAIL_SECS = 1;

export interface SayOptions {
  /** It plays to its end, and LiveKit drops what the caller says meanwhile. */
  protected?: boolean | undefined;
  /** It stays out of the history. */
  aside?: boolean;
}

/**
 * One `session.say`, and the evidence that it was heard. A speech handle is none: it finishes in the same way when
 * synthesis fails, stalls or has no output. So the audio is drawn from the agent's `ttsNode` here, and counted.
 */
export class Utterance {
  readonly handle: voice.SpeechHandle;
  /** When its last sound was played, or undefined if it was not played whole. */
  readonly heardAt: Promise<number | undefined>;
  #reader: ReadableStreamDefaultReader<AudioFrame> | undefined;
  #output: voice.AudioOutput | null = null;
  #playback: voice.PlaybackFinishedEvent | undefined;
  #check: SpeechCheck | undefined;
  #secs = 0;
  /** Where its sound ends. Many voices add silence, in which a prompt answer begins. */
  #soundSecs: number | undefined;
  #restoreRetries: (() => void) | undefined;
  #synthesis: "waiting" | "running" | "whole" | "failed" = "waiting";
  readonly #spoken: string;
  readonly #onPlayed = (event: voice.PlaybackFinishedEvent): void => void (this.#playback = event);

  /** Throws if the session takes no speech, as when it is closing. */
  constructor(
    private readonly line: Line,
    private readonly agent: () => Agent,
    parts: readonly SpeechPart[],
    options: SayOptions,
  ) {
    this.#spoken = parts.map((part) => part.spoken).join(" ");
    this.handle = line.session.say(parts.map((part) => part.written).join(" "), {
      // LiveKit reads it only once this speech has the output.
      audio: new ReadableStream({ pull: (controller) => this.#pull(controller) }, { highWaterMark: 0 }),
      allowInterruptions: !options.protected,
      addToChatCtx: !options.aside,
    });
    this.heardAt = new Promise((resolve) => this.handle.addDoneCallback(() => resolve(this.#finish())));
  }

  get playing(): boolean {
    return this.#synthesis !== "waiting" && !this.handle.done();
  }

  /** A TTS plugin reports an error to the session, and then ends its stream as if all were well. */
  ttsFailed(): void {
    if (this.#synthesis === "running") this.#synthesis = "failed";
  }

  async #pull(controller: { enqueue(frame: AudioFrame): void; close(): void }): Promise<void> {
    try {
      if (this.#synthesis === "waiting") await this.#begin();
      const next = await this.#reader?.read();
      if (next?.value) {
        this.#count(next.value);
        return controller.enqueue(next.value);
      }
      if (this.#synthesis === "running" && !this.handle.done()) this.#check?.finish();
      if (this.#synthesis === "running") this.#synthesis = "whole";
    } catch (error) {
      this.#synthesis = "failed";
      if (!this.handle.interrupted) this.line.report(error, "Speech");
    }
    this.#endSynthesis();
    controller.close();
  }

  #count({ data, channels, sampleRate, samplesPerChannel }: AudioFrame): void {
    if (!this.handle.done()) this.#restoreRetries ??= suspendTtsRetries(this.line.session, this.agent());
    (this.#check ??= new SpeechCheck(this.line.session, this.#spoken, sampleRate * channels)).push(data);
    const sound = audibleSpan(data, sampleRate * channels);
    if (sound) this.#soundSecs = this.#secs + sound.end / channels / sampleRate;
    this.#secs += samplesPerChannel / sampleRate;
  }

  #endSynthesis(): void {
    this.#restoreRetries?.();
    this.#restoreRetries = undefined;
  }

  async #begin(): Promise<void> {
    const { sdk, session } = this.line;
    this.#synthesis = "running";
    this.#output = session.output.audio;
    this.#output?.on("playbackFinished", this.#onPlayed);
    const transforms = session.sessionOptions.ttsTextTransforms ?? [];
    const text = sdk.voice.textTransforms.applyTextTransforms(ReadableStream.from([this.#spoken]), transforms);
    this.#reader = (await this.agent().ttsNode(text, {}))?.getReader();
    if (this.handle.done()) await this.#reader?.cancel();
  }

  #finish(): number | undefined {
    this.#output?.off("playbackFinished", this.#onPlayed);
    this.#reader?.cancel().catch(() => {});
    this.#endSynthesis();
    const { audio, audioEnabled } = this.line.session.output;
    const least = wordsOf(this.#spoken).join("").length * MIN_SECS_PER_LETTER;
    const synthesised = this.#synthesis === "whole" && this.#secs >= least;
    // A pause for a false interruption throws away the audio that was queued.
    const played = this.#playback?.interrupted === false && this.#playback.playbackPosition >= this.#secs - SLACK_SECS;
    const audible = audioEnabled && audio === this.#output;
    if (!synthesised || !played || !audible || this.handle.interrupted) return undefined;
    return now(this.line) - Math.min(this.#secs - (this.#soundSecs ?? this.#secs), MAX_TAIL_SECS) * 1000;
  }
}
