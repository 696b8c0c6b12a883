import { resample } from "../../../audio/resampler.js";
import type { Timer } from "../../../core/clock.js";
import { Scope } from "../../../core/scope.js";
import { tickerOf } from "../../../core/tick.js";
import type { ProcessorSetup } from "../../../pipeline/frame-processor.js";
import {
  AggregatedTextFrame,
  BotStartedSpeakingFrame,
  BotStoppedSpeakingFrame,
  CancelFrame,
  CutSpeechFrame,
  Frame,
  FrameDirection,
  InputDTMFFrame,
  InputTextRawFrame,
  InterruptionFrame,
  LLMConfigureOutputFrame,
  OutputAudioRawFrame,
  OutputTransportMessageFrame,
  OutputTransportMessageUrgentFrame,
  PauseSpeechFrame,
  SpeechEndedFrame,
  SpeechHeardFrame,
  SpeechPartFrame,
  TTSAudioRawFrame,
  TTSStartedFrame,
  TTSStoppedFrame,
  TTSTextFrame,
  UserStartedSpeakingFrame,
  UserStoppedSpeakingFrame,
  VADUserStartedSpeakingFrame,
  waitsForSpeech,
  WordTimesFrame,
} from "../../../pipeline/frames/index.js";
import type { Line } from "../../../pipeline/line.js";
import { CallProcessor } from "../../call-processor.js";
import { Part } from "./part.js";
import { Playback } from "./playback.js";
import { Utterance } from "./utterance.js";

/** Allows for the network and the far end's buffer, before audio counts as played by the clock alone. */
const MARGIN_MS = 200;

/** Paces speech to a line, and owns what the caller has heard. */
export class OutputProcessor extends CallProcessor<{ line?: Line }> {
  #line!: Line;
  #playback!: Playback;
  #sampleRate = 0;
  /** Speech, and the frames that wait for it. */
  #queue: (Utterance | Frame)[] = [];
  /** Behind a slow processor, a cut overtakes its speech. */
  readonly #cutAhead = new Set<string>();
  #filler: Utterance | undefined;
  /** The filler began after the caller's last sound, so it is no part of what their turn interrupts. */
  #fillerCoversTurn = false;
  /** Whose audio was sent last. */
  #sounding: Utterance | undefined;
  #speaking = false;
  #callerSpeaking = false;
  #paused = false;
  #muted = false;
  #segments = 0;
  #tick: Timer | undefined;

  override setup({ clock, audioOutSampleRate }: ProcessorSetup): void {
    this.#line = this.options.line ?? this.callContext.line;
    this.#sampleRate = audioOutSampleRate;
    this.#playback = new Playback(this.#line, clock, audioOutSampleRate);
  }

  override cleanup(): void {
    this.#tick?.cancel();
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (direction === FrameDirection.UPSTREAM) return this.pushFrame(frame, direction);
    if (!waitsForSpeech(frame)) this.#onUrgent(frame);
    else if (!this.#onSpeech(frame)) this.#queue.push(frame);
    if (!(frame instanceof CancelFrame)) this.#run();
  }

  #onSpeech(frame: Frame): boolean {
    const find = (id: string): Utterance | undefined =>
      [this.#filler, ...this.#speech()].find((each) => each?.contextId === id);
    if (frame instanceof TTSStartedFrame) this.#admit(new Utterance(frame));
    else if (frame instanceof AggregatedTextFrame)
      find(frame.contextId)?.parts.push(this.#part(frame.rawText, frame.text));
    else if (frame instanceof TTSAudioRawFrame) find(frame.contextId)?.parts.at(-1)?.append(this.#samples(frame));
    else if (frame instanceof TTSStoppedFrame) find(frame.contextId)?.close(frame.failed);
    else if (frame instanceof TTSTextFrame) find(frame.contextId)?.closePart(this.#muted);
    else if (frame instanceof OutputAudioRawFrame) {
      const sound = new Utterance({ contextId: `audio-${frame.id}`, kept: !frame.interruptible });
      const part = this.#part("", "");
      part.append(this.#samples(frame));
      sound.parts.push(part);
      sound.close(false);
      this.#admit(sound);
    } else if (frame instanceof WordTimesFrame) {
      const part = find(frame.contextId)?.parts.at(-1);
      if (part) part.times = frame;
    } else return false;
    return true;
  }

  #onUrgent(frame: Frame): void {
    if (frame instanceof InterruptionFrame) this.#interrupt();
    else if (frame instanceof CancelFrame) for (const each of this.#speech()) this.#reportCut(each);
    else if (frame instanceof LLMConfigureOutputFrame) this.#muted = frame.skipTts;
    else if (frame instanceof CutSpeechFrame) this.#cut(frame.contextId);
    else if (frame instanceof PauseSpeechFrame) this.#pause();
    else if (frame instanceof OutputTransportMessageUrgentFrame) this.#line.message?.(frame.message);
    else if (frame instanceof UserStartedSpeakingFrame) this.#callerSpeaking = true;
    else if (frame instanceof UserStoppedSpeakingFrame)
      this.#callerSpeaking = this.#paused = this.#fillerCoversTurn = false;
    else if ([VADUserStartedSpeakingFrame, InputTextRawFrame, InputDTMFFrame].some((type) => frame instanceof type)) {
      this.#fillerCoversTurn = false;
    }
    this.pushFrame(frame);
  }

  #admit(utterance: Utterance): void {
    if (this.#cutAhead.delete(utterance.contextId)) return this.#end(utterance, false);
    if (utterance.kind === "speech") return void this.#queue.push(utterance);
    if (this.#filler?.kind === "filler" || this.#nextSpeech()) return;
    if (this.#filler) this.#end(this.#filler, false);
    this.#filler = utterance;
    this.#fillerCoversTurn = this.#callerSpeaking;
  }

  #interrupt(): void {
    const cut = this.#speech().filter((each) => !each.kept && !each.unstoppable);
    if (this.#filler && !this.#fillerCoversTurn) cut.push(this.#filler);
    const clear = this.#canClear() && !(this.#sounding === this.#filler && this.#fillerCoversTurn);
    for (const utterance of cut) this.#end(utterance, false);
    this.#queue = this.#queue.filter((item) => !(item instanceof Frame && item.interruptible));
    if (clear) this.#clear();
  }

  #cut(contextId: string): void {
    const utterance = this.#speech().find((each) => each.contextId === contextId);
    if (!utterance) return void this.#cutAhead.add(contextId);
    this.#end(utterance, false);
    if (this.#sounding === utterance && !this.#speech().some((each) => each.unstoppable)) this.#clear();
  }

  #pause(): void {
    const now = this.clock.now();
    const parts = this.#speech().flatMap((each) => each.parts.filter((part) => part.begun && !part.ended));
    const playing = parts.filter((part) => !part.delivered || part.endsAt - part.trailingQuietMs() > now);
    // On a noisy line, a sentence that started again at every sound would never end.
    if (this.#speech().some((each) => each.unstoppable) || playing.some((part) => part.rewound && !this.#paused))
      return;
    if (!this.#paused) for (const part of playing) part.rewind(now);
    this.#paused = true;
    const clear = this.#canClear();
    if (this.#filler) this.#end(this.#filler, false);
    if (clear) this.#clear();
  }

  /** A clear drops all that the line holds, so it must wait out protected speech. */
  #canClear(): boolean {
    const last = this.#sounding;
    if (!last || last.unstoppable || this.#speech().some((each) => each.unstoppable)) return false;
    return this.#speaking || (this.#line.mark !== undefined && last.kind === "speech" && last.markedAt === undefined);
  }

  #clear(): void {
    this.#playback.clear();
    this.#sounding = undefined;
    if (this.#speaking) this.#stopSpeaking();
  }

  #run(): void {
    this.#send();
    this.#retire();
    this.#send();
    const playing = this.#filler !== undefined || this.#speech().some((each) => each.begun && !this.#paused);
    if (this.#speaking && this.clock.now() >= this.#playback.endsAt + MARGIN_MS) this.#stopSpeaking();
    if (this.#speaking || playing) {
      this.#tick ??= tickerOf(this.clock instanceof Scope ? this.clock.parent : this.clock).add(() =>
        this.atomically(() => this.#run()),
      );
    } else {
      this.#tick?.cancel();
      this.#tick = undefined;
    }
  }

  #send(): void {
    while (!this.#playback.full) {
      const speech = this.#nextSpeech();
      // A filler is finished once begun. The hold sound is not worth waiting for.
      const hold = speech && /* guard: whole-filler */ this.#filler?.kind === "hold" ? this.#filler : undefined;
      const utterance = this.#filler && !this.#filler.delivered && !hold ? this.#filler : speech;
      const part = utterance?.current;
      if (!utterance || !part || (part.unsent === 0 && !part.closed)) return;
      if (!this.#playback.hasRoomFor(part, utterance.kind)) return;
      if (hold) this.#end(hold, false);
      if (!part.begun) this.#report(utterance, part, undefined);
      utterance.begun = part.begun = true;
      if (part.unsent > 0) this.#play(utterance, part);
      if (part.closed && part.unsent === 0) this.#deliver(utterance, part);
    }
  }

  #play(utterance: Utterance, part: Part): void {
    if (!this.#speaking) this.broadcastFrame(() => new BotStartedSpeakingFrame());
    this.#speaking = true;
    this.#sounding = utterance;
    this.#playback.send(part, utterance.kind);
  }

  #deliver(utterance: Utterance, part: Part): void {
    part.delivered = true;
    if (utterance.kind !== "speech") return;
    this.#playback.mark(this.outside, () =>
      this.atomically(() => {
        part.markedAt = this.clock.now();
        if (utterance.ended) this.#confirm(utterance);
        this.#run();
      }),
    );
  }

  /** The speech that has audio to send, and may send it now. */
  #nextSpeech(): Utterance | undefined {
    for (const utterance of this.#speech()) {
      // Nothing follows protected speech until it has been played, so that no clear can take its last words.
      if (utterance.delivered && !utterance.unstoppable) continue;
      const part = utterance.current;
      const underWay = utterance.begun && !part?.awaitsRestart;
      const held = underWay ? this.#paused && !utterance.unstoppable : /* guard: caller-first */ this.#callerSpeaking;
      return part && !held && (part.unsent > 0 || part.closed) ? utterance : undefined;
    }
    return undefined;
  }

  #retire(): void {
    if (this.#filler && this.#played(this.#filler)) this.#end(this.#filler, true);
    for (let head = this.#queue[0]; head; head = this.#queue[0]) {
      if (head instanceof Frame) {
        this.#queue.shift();
        if (head instanceof OutputTransportMessageFrame) this.#line.message?.(head.message);
        this.pushFrame(head);
      } else if (this.#played(head)) this.#end(head, !head.failed);
      else return;
    }
  }

  #played(utterance: Utterance): boolean {
    for (const part of utterance.parts) {
      if (part.ended) continue;
      if (!part.delivered || (part.markedAt === undefined && this.clock.now() < part.endsAt + MARGIN_MS)) return false;
      this.#report(utterance, part, part.heard(this.clock.now()));
      this.pushFrame(new TTSTextFrame(part.text, utterance.contextId));
    }
    return utterance.closed;
  }

  #end(utterance: Utterance, complete: boolean): void {
    const now = this.clock.now();
    this.#reportCut(utterance);
    utterance.ended = true;
    utterance.failed = !complete;
    if (utterance === this.#filler) return void (this.#filler = undefined);
    this.#queue = this.#queue.filter((item) => item !== utterance);
    const heard = utterance.parts.flatMap((part) => (part.begun && part.heard(now)) || []).join(" ");
    const fields = { contextId: utterance.contextId, heard, complete, confirmed: this.#confirm(utterance) };
    this.pushFrame(new SpeechEndedFrame(fields), FrameDirection.UPSTREAM);
  }

  #confirm(utterance: Utterance): boolean {
    const at = this.#line.mark ? utterance.markedAt : this.clock.now();
    if (utterance.failed || at === undefined) return false;
    this.pushFrame(new SpeechHeardFrame(utterance.contextId, at), FrameDirection.UPSTREAM);
    return true;
  }

  #reportCut(utterance: Utterance): void {
    const now = this.clock.now();
    for (const part of utterance.parts) if (part.begun && !part.ended) this.#report(utterance, part, part.heard(now));
  }

  #report({ contextId, kind }: Utterance, part: Part, heard: string | undefined): void {
    const { segmentId, text, spoken } = part;
    part.ended = heard !== undefined;
    this.pushFrame(new SpeechPartFrame({ contextId, segmentId, kind, text, spoken, heard }), FrameDirection.UPSTREAM);
  }

  #stopSpeaking(): void {
    const { lastSoundAt } = this.#playback;
    this.#speaking = false;
    this.broadcastFrame(() => new BotStoppedSpeakingFrame(lastSoundAt));
  }

  #speech(): Utterance[] {
    return this.#queue.filter((item) => item instanceof Utterance);
  }

  #part(text: string, spoken: string): Part {
    return new Part(++this.#segments, text, spoken, this.#sampleRate);
  }

  #samples({ audio, sampleRate }: OutputAudioRawFrame): Int16Array {
    return sampleRate === this.#sampleRate ? audio : resample(audio, sampleRate, this.#sampleRate);
  }
}
