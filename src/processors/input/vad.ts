import { rms } from "../../audio/level.js";
import { Slab } from "../../audio/slab.js";
import type { Timer } from "../../core/clock.js";
import { errorMessage } from "../../core/error-message.js";
import type { ProcessorSetup } from "../../pipeline/frame-processor.js";
import {
  ErrorFrame,
  type Frame,
  FrameDirection,
  InputAudioRawFrame,
  UserSpeakingFrame,
  VADUserStartedSpeakingFrame,
  VADUserStoppedSpeakingFrame,
} from "../../pipeline/frames/index.js";
import type { VadService, VadStream } from "../../services/types.js";
import { CallProcessor } from "../call-processor.js";
import { Verdicts } from "./vad-verdicts.js";

const START_PROBABILITY = 0.5;
const STAY_PROBABILITY = 0.35;
const START_MS = 60;
const STOP_MS = 350;
/** This soon after a segment, weaker evidence starts the next: a clipped digit that is missed would end the turn. */
const RESUME_MS = 1000;
const MAX_SEGMENT_MS = 15_000;
/** A segment this long ends at a shorter pause. Noise with no longer one would hold back the words before it. */
const LONG_SEGMENT_MS = 6000;
const LONG_STOP_MS = 150;
const REPORT_EVERY_MS = 90;
/** A muted microphone sends nothing at all, which must end a segment too. */
const NO_AUDIO_MS = 450;
const LOOK_AGAIN_MS = 50;
/** Batching alone stays under this. */
const USUAL_LAG_MS = 100;
const MAX_LAG_MS = 1000;

interface Segment {
  lengthMs: number;
  voicedMs: number;
  reportedMs: number;
  quietMs: number;
  peak: number;
  lastVoicedAt: number;
}

/** Finds speech segments. It passes audio on only once that was judged, so its frames keep step with the audio. */
export class VADProcessor extends CallProcessor<{ vad: VadService }> {
  #stream!: VadStream;
  #verdicts!: Verdicts;
  /** What is heard in audio comes from outside the call, so that a replay needs no audio. */
  #emit!: (frame: Frame) => void;
  #sampleRate = 0;
  readonly #slab = new Slab();
  #window: Int16Array = new Int16Array(0);
  #filled = 0;
  #onsetMs = 0;
  #segment: Segment | undefined;
  #resumesUntil = -Infinity;
  #lastJudgedAt = 0;
  #watch: Timer | undefined;

  override setup({ audioInSampleRate }: ProcessorSetup): void {
    this.#sampleRate = audioInSampleRate;
    this.#emit = this.outside.frames("vad", (frame) => {
      const direction = frame instanceof ErrorFrame ? FrameDirection.UPSTREAM : FrameDirection.DOWNSTREAM;
      this.atomically(() => this.pushFrame(frame, direction));
    });
    this.#stream = this.options.vad.open(audioInSampleRate);
    this.#window = this.#slab.take(this.#stream.windowSamples);
    this.#verdicts = new Verdicts(this.#stream, {
      now: () => this.clock.now(),
      after: (ms, callback) => this.after(ms, callback),
      atomically: (work) => this.atomically(work),
      onVerdict: (window, probability, endsAt) => this.#judge(window, probability, endsAt),
      onFailure: (error) =>
        this.#emit(new ErrorFrame(`Voice detection: ${errorMessage(error)}`, error, { service: "vad" })),
    });
  }

  override cleanup(): void {
    // Undefined if the call ended before set-up.
    (this.#stream as VadStream | undefined)?.close();
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (!(frame instanceof InputAudioRawFrame)) return this.pushFrame(frame, direction);
    const { audio } = frame;
    for (let offset = 0; offset < audio.length;) {
      const room = this.#window.length - this.#filled;
      const piece = offset === 0 && audio.length <= room ? audio : audio.subarray(offset, offset + room);
      this.#window.set(piece, this.#filled);
      this.#filled += piece.length;
      offset += piece.length;
      if (this.#filled < this.#window.length) return;
      this.#verdicts.ask(this.#window, this.clock.now() - ((audio.length - offset) * 1000) / this.#sampleRate);
      this.#window = this.#slab.take(this.#window.length);
      this.#filled = 0;
    }
  }

  #judge(window: Int16Array, probability: number, endsAt: number): void {
    const ms = (window.length * 1000) / this.#sampleRate;
    this.#lastJudgedAt = this.clock.now();
    this.#emit(new InputAudioRawFrame({ audio: window, sampleRate: this.#sampleRate }));
    const segment = this.#segment;
    if (!segment) {
      const needed = endsAt < this.#resumesUntil ? STAY_PROBABILITY : START_PROBABILITY;
      this.#onsetMs = probability >= needed ? this.#onsetMs + ms : 0;
      if (this.#onsetMs >= START_MS) this.#start(endsAt);
      return;
    }
    segment.lengthMs += ms;
    if (probability < STAY_PROBABILITY) segment.quietMs += ms;
    else this.#voiced(segment, rms(window), ms, endsAt);
    const stopMs = segment.lengthMs >= LONG_SEGMENT_MS ? LONG_STOP_MS : STOP_MS;
    if (segment.quietMs >= stopMs || segment.lengthMs >= MAX_SEGMENT_MS) {
      this.#stop(segment, this.#lastJudgedAt - endsAt);
    }
  }

  #voiced(segment: Segment, level: number, ms: number, endsAt: number): void {
    segment.quietMs = 0;
    segment.peak = Math.max(segment.peak, level);
    // The detector lingers after a word. Counting that would start the silence timer late.
    if (level < segment.peak / 20) return;
    segment.lastVoicedAt = endsAt - ms / 2;
    segment.voicedMs += ms;
    if (segment.voicedMs - segment.reportedMs < REPORT_EVERY_MS) return;
    segment.reportedMs = segment.voicedMs;
    this.#emit(new UserSpeakingFrame(segment.voicedMs));
  }

  #start(at: number): void {
    const ms = this.#onsetMs;
    const segment = { lengthMs: ms, voicedMs: ms, reportedMs: 0, quietMs: 0, peak: 0, lastVoicedAt: at };
    this.#segment = segment;
    this.#onsetMs = 0;
    this.#emit(new VADUserStartedSpeakingFrame(at - ms));
    // It looks twice, since after a blocked event loop timers run before the audio that came meanwhile is read.
    const watch = (lookedBefore: boolean): void => {
      const left = this.#lastJudgedAt + NO_AUDIO_MS - this.clock.now();
      const none = left <= 0 && !this.#verdicts.pending;
      if (none && lookedBefore) this.#stop(segment);
      else this.#watch = this.after(Math.max(left, LOOK_AGAIN_MS), () => watch(none));
    };
    watch(false);
  }

  #stop(segment: Segment, lagMs = 0): void {
    this.#segment = undefined;
    this.#resumesUntil = segment.lastVoicedAt + RESUME_MS;
    this.#watch?.cancel();
    const frame = new VADUserStoppedSpeakingFrame(segment.lastVoicedAt);
    if (lagMs > USUAL_LAG_MS) frame.lagMs = Math.min(lagMs, MAX_LAG_MS);
    this.#emit(frame);
  }
}
