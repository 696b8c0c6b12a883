import { fallbackAudio } from "../../../audio/fallback.js";
import { holdSound } from "../../../audio/hold-sound.js";
import { loadResampler } from "../../../audio/resampler.js";
import type { CallContext } from "../../../pipeline/call-context.js";
import type { ProcessorSetup } from "../../../pipeline/frame-processor.js";
import {
  AggregatedTextFrame,
  CutSpeechFrame,
  FillerFrame,
  fillerFrames,
  Frame,
  FrameDirection,
  InterruptionFrame,
  LLMConfigureOutputFrame,
  LLMFullResponseEndFrame,
  LLMFullResponseStartFrame,
  LLMTextFrame,
  PrepareSpeechFrame,
  SpeechEndedFrame,
  SpeechPreparedFrame,
  SpeechQueuedFrame,
  SpeechTextFrame,
  StartFrame,
  TTSAudioRawFrame,
  TTSSpeakFrame,
  TTSStartedFrame,
  TTSStoppedFrame,
  TTSTextFrame,
  waitsForSpeech,
  WordTimesFrame,
} from "../../../pipeline/frames/index.js";
import { probedTts } from "../../../services/probes.js";
import type { TtsService } from "../../../services/types.js";
import type { SpeechPart } from "../../../speech/speech-stream.js";
import { CallProcessor } from "../../call-processor.js";
import { Failover } from "../../failover.js";
import { fixedLines } from "./fixed-lines.js";
import type { CachedPart } from "./line-cache.js";
import type { Spoken } from "./synthesis.js";
import { Takes } from "./takes.js";
import { RewordedError } from "./verbatim.js";
import { Voice } from "./voice.js";

/** The options of `TTSProcessor`. */
export interface TTSOptions {
  /** The voice. */
  tts: TtsService;
  /** Takes over in an outage. Default: none. */
  fallback?: TtsService | undefined;
}

/** One piece of speech. A model's response has its place in the queue before it has any text. */
interface Job {
  contextId: string;
  protected: boolean;
  kept: boolean;
  /** Code wrote its text, not the model. */
  scripted: boolean;
  parts: (SpeechPart | CachedPart)[];
  /** Model text that no speakable-text processor has cut into parts. */
  raw: string;
  /** The written form of each part that a response has brought. */
  said: string[];
  open: boolean;
  started: boolean;
  synthesis?: AbortController | undefined;
}

/** Turns speech into audio, in order, a part at a time. Fillers come from the cache and skip the queue. */
export class TTSProcessor extends CallProcessor<TTSOptions> {
  #voice!: Voice;
  #failover!: Failover<TtsService>;
  #queue: (Job | Frame)[] = [];
  #response: Job | undefined;
  /** It goes to the end of the queue, so one serves for all the speech before it. */
  #apology: Job | undefined;
  #sampleRate = 0;
  #muted = false;
  /** Whose fixed lines have been made, or are being made. */
  #prepared: Pick<CallContext, "tools" | "language"> | undefined;

  override async setup({ audioOutSampleRate: sampleRate, callContext }: ProcessorSetup): Promise<void> {
    const { tts: primary, fallback } = this.options;
    this.#sampleRate = sampleRate;
    this.#failover = new Failover(this, callContext, { primary, fallback, probed: probedTts });
    this.#voice = new Voice(callContext, sampleRate, () => ({
      voices: this.#failover.liveOrder(),
      rules: this.language,
    }));
    await loadResampler();
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof FillerFrame) return this.#fill(frame);
    if (frame instanceof PrepareSpeechFrame) return void this.#prepareOwn(frame.lines);
    if (direction === FrameDirection.DOWNSTREAM && waitsForSpeech(frame)) this.#enqueue(frame);
    else this.pushFrame(frame, direction);
    if (frame instanceof StartFrame) this.#prepareFixedLines();
    else if (frame instanceof LLMConfigureOutputFrame) this.#muted = frame.skipTts;
    else if (frame instanceof InterruptionFrame) this.#interrupt();
    else if (frame instanceof SpeechEndedFrame || frame instanceof CutSpeechFrame)
      this.#drop((job) => job.contextId === frame.contextId);
    this.#advance();
  }

  #enqueue(frame: Frame): void {
    const response = this.#response;
    if (frame instanceof TTSSpeakFrame) {
      const job = this.#add(frame.contextId, frame);
      const parts = frame.parts ?? (frame.text.trim() ? [{ written: frame.text, spoken: frame.text }] : []);
      job.parts.push(...(this.#voice.cached(frame.text) ?? parts));
    } else if (frame instanceof AggregatedTextFrame) {
      response?.parts.push({ written: frame.written, spoken: frame.text });
      response?.said.push(frame.written);
    } else if (frame instanceof LLMTextFrame) {
      if (response) response.raw += frame.text;
    } else if (frame instanceof LLMFullResponseStartFrame || frame instanceof LLMFullResponseEndFrame) {
      if (response?.raw.trim()) response.parts.push({ written: response.raw, spoken: response.raw });
      if (response) {
        response.open = false;
        const text = [...response.said, response.raw].join(" ").trim();
        this.pushFrame(new SpeechTextFrame(response.contextId, text), FrameDirection.UPSTREAM);
      }
      this.#queue.push(frame);
      this.#response = frame instanceof LLMFullResponseStartFrame ? this.#add(frame.contextId) : undefined;
    } else this.#queue.push(frame);
  }

  #add(contextId: string, speak?: TTSSpeakFrame): Job {
    const { appendToContext = true, toolCallId, interruptible = true } = speak ?? {};
    const text = speak?.parts?.map(({ written }) => written).join(" ") ?? speak?.text ?? "";
    const state = { parts: [], raw: "", said: [], open: !speak, scripted: speak !== undefined, started: false };
    const job: Job = { contextId, protected: speak?.protected ?? false, kept: !interruptible, ...state };
    this.#queue.push(job);
    this.pushFrame(new SpeechQueuedFrame({ contextId, text, appendToContext, toolCallId }), FrameDirection.UPSTREAM);
    return job;
  }

  #advance(): void {
    for (let head = this.#queue[0]; head; head = this.#queue[0]) {
      if (head instanceof Frame) {
        this.#queue.shift();
        this.pushFrame(head);
        continue;
      }
      const part = head.synthesis ? undefined : head.parts.shift();
      if (part) this.#speak(head, part);
      else if (head.synthesis || head.open) return;
      else this.#finish(this.#queue.shift() as Job, true);
    }
  }

  #speak(job: Job, part: SpeechPart | CachedPart): void {
    const { contextId } = job;
    if (!job.started) this.pushFrame(new TTSStartedFrame({ contextId, protected: job.protected, kept: job.kept }));
    job.started = true;
    this.#emit(job, new AggregatedTextFrame(part.spoken, part.written, contextId));
    if (this.#muted || "samples" in part) {
      if ("samples" in part && !this.#muted) {
        if (part.endsMs) this.#emit(job, new WordTimesFrame({ contextId, endsMs: part.endsMs, restartMs: 0 }));
        this.#emit(job, this.#audio(part.samples, contextId));
      }
      return this.#emit(job, new TTSTextFrame(part.written, contextId));
    }
    const { signal } = (job.synthesis = new AbortController());
    void this.#synthesize(job, part, signal).then((worked) =>
      this.atomically(() => {
        if (signal.aborted) return;
        job.synthesis = undefined;
        if (worked) this.#emit(job, new TTSTextFrame(part.written, contextId));
        else this.#fail(job);
        if (worked && !this.#isPrepared) this.#prepareFixedLines();
        this.#advance();
      }),
    );
  }

  async #synthesize(job: Job, part: SpeechPart, signal: AbortSignal): Promise<boolean> {
    const takes = new Takes(job.contextId, this.#sampleRate);
    const emit = (frame: Frame | undefined): void =>
      frame && this.atomically(() => signal.aborted || this.#emit(job, frame));
    // A model's small talk may be reworded, but not a sentence that code wrote, or a value or a denial.
    const exact = /\p{N}/u.test(part.written) || this.language.needsExactWords?.(part.written) === true;
    const verbatim = /* guard: verbatim */ job.scripted || exact;
    return this.#failover.run(signal, async ({ service: tts, signal: unwanted, answered }) => {
      const onItem = (item: Spoken): void => {
        answered();
        if (unwanted.aborted) return;
        if (Array.isArray(item)) return emit(takes.timed(item));
        takes.samples += item.length;
        if (item.length > 0) emit(this.#audio(item, job.contextId));
      };
      try {
        const reworded = await this.#voice.speak(
          tts,
          part,
          { signal: unwanted, verbatim, mustBeHeard: job.protected },
          onItem,
        );
        if (reworded) this.#failover.failed(new RewordedError(), tts);
      } catch (error) {
        if (!unwanted.aborted) emit(takes.failed());
        throw error;
      }
    });
  }

  /** Gives up the rest of the job, and says so with audio that needs no TTS. */
  #fail(job: Job): void {
    this.#queue.shift();
    this.#finish(job, false);
    const { speechFailed } = this.language.phrases;
    const shipped = (): CachedPart[] => [{ written: "", spoken: "", samples: fallbackAudio(this.#sampleRate) }];
    if (this.#queue.includes(this.#apology as Job)) return;
    const speak = new TTSSpeakFrame(speechFailed, { appendToContext: false });
    this.#apology = this.#add(speak.contextId, speak);
    this.#apology.parts.push(...(this.#voice.cached(speechFailed) ?? shipped()));
  }

  /** The output reports the end of a job that it has seen start. */
  #finish(job: Job, complete: boolean): void {
    const { contextId } = job;
    job.synthesis?.abort();
    if (job === this.#response) this.#response = undefined;
    if (job.started) return this.pushFrame(new TTSStoppedFrame(contextId, !complete));
    this.pushFrame(new SpeechEndedFrame({ contextId, heard: "", complete, confirmed: false }), FrameDirection.UPSTREAM);
  }

  #interrupt(): void {
    this.#queue = this.#queue.filter((item) => !(item instanceof Frame && item.interruptible));
    // Only the output knows whether protected speech has begun to play. If it has not, the output ends it.
    this.#drop((job) => !job.kept && !(job.protected && job.started));
  }

  #drop(test: (job: Job) => boolean): void {
    const dropped = this.#queue.filter((item): item is Job => !(item instanceof Frame) && test(item));
    this.#queue = this.#queue.filter((item) => item instanceof Frame || !dropped.includes(item));
    for (const job of dropped) this.#finish(job, false);
  }

  #fill({ id, lines }: FillerFrame): void {
    if (this.#muted) return;
    const line = lines.find((each) => this.#voice.cached(each)) ?? "";
    const parts = this.#voice.cached(line) ?? [{ spoken: "", samples: holdSound(this.#sampleRate) }];
    const contextId = `filler-${id}`;
    const frames = [
      new TTSStartedFrame({ contextId, kind: line ? "filler" : "hold" }),
      new AggregatedTextFrame(parts.map((part) => part.spoken).join(" "), line, contextId),
      ...parts.map(({ samples }) => this.#audio(samples, contextId)),
      new TTSTextFrame(line, contextId),
      new TTSStoppedFrame(contextId),
    ];
    for (const frame of frames) fillerFrames.add(frame);
    for (const frame of frames) this.pushFrame(frame);
  }

  get #isPrepared(): boolean {
    return this.#prepared?.tools === this.callContext.tools && this.#prepared.language === this.language;
  }

  #prepareFixedLines(): void {
    const { urgent, rest } = fixedLines(this.language.phrases, [...this.tools.values()]);
    this.#prepared = { tools: this.callContext.tools, language: this.language };
    void this.#prepare(urgent, "urgent").then(() => this.#prepared && this.#prepare(rest, "unhurried"));
  }

  async #prepareOwn(lines: readonly string[]): Promise<void> {
    await this.#prepare(lines, "own");
    this.atomically(() => this.pushFrame(new SpeechPreparedFrame(), FrameDirection.UPSTREAM));
  }

  #prepare(lines: readonly string[], how: "urgent" | "unhurried" | "own"): Promise<void> {
    const [tts] = this.#failover.order();
    return this.#voice.prepare(tts, lines, how).catch((error: unknown) => {
      this.#failover.failed(error, tts);
      if (this.#failover.order()[0] !== tts) return this.#prepare(lines, how);
      this.#prepared = undefined;
      return undefined;
    });
  }

  #audio(audio: Int16Array, contextId: string): TTSAudioRawFrame {
    return new TTSAudioRawFrame({ audio, sampleRate: this.#sampleRate, contextId });
  }

  #emit(job: Job, frame: Frame): void {
    frame.interruptible = !job.protected && !job.kept;
    this.pushFrame(frame);
  }
}
