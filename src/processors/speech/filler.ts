import type { Timer } from "../../core/clock.js";
import {
  BotStartedSpeakingFrame,
  BotStoppedSpeakingFrame,
  FillerFrame,
  type Frame,
  type FrameDirection,
  FunctionCallProgressFrame,
  FunctionCallsStartedFrame,
  hasOutcome,
  HedgeFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  InterruptionFrame,
  LLMFullResponseEndFrame,
  LLMFullResponseStartFrame,
  LLMTextFrame,
  LLMToolNamedFrame,
  NoisyLineFrame,
  PrepareSpeechFrame,
  SpeechEndedFrame,
  SpeechPartFrame,
  SpeechPreparedFrame,
  UserCheckInFrame,
  UserStartedSpeakingFrame,
} from "../../pipeline/frames/index.js";
import { CallProcessor } from "../call-processor.js";
import { FillerLines } from "./filler-lines.js";

/** The bound is on what the caller hears, so the timer leaves room for its own lateness. */
const EARLY_MS = 50;
const HOLD_GAP_MS = 600;

/** Owns the one silence timer. It runs while a reply is pending, from the last sound that either side made. */
export class FillerProcessor extends CallProcessor {
  readonly #lines = new FillerLines();
  /** Work begun during `collectDigits`. The caller waits for this, unlike for the tool that waits for them. */
  readonly #besideKeys = new Set<string>();
  #timer: Timer | undefined;
  #quietSince = 0;
  /** Stands in for a filler's sound until the output reports what was played. */
  #askedAt = -Infinity;
  #pending = false;
  #pendingUntil = -Infinity;
  #botSounding = false;
  #preamble = false;
  #checkedIn = false;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    this.pushFrame(frame, direction);
    this.#followWork(frame);
    const changed = this.#followSound(frame);
    if (this.#followBesideKeys(frame) || changed) this.onActivity();
  }

  #followBesideKeys(frame: Frame): boolean {
    const work = this.#besideKeys;
    const before = work.size;
    if (!this.activity.waitingForKeys) work.clear();
    else if (frame instanceof LLMFullResponseStartFrame) work.add("model");
    else if (frame instanceof LLMFullResponseEndFrame || frame instanceof InterruptionFrame) work.delete("model");
    else if (frame instanceof FunctionCallsStartedFrame)
      for (const call of frame.functionCalls) work.add(call.toolCallId);
    else if (hasOutcome(frame)) work.delete(frame.toolCallId);
    return work.size !== before;
  }

  #followWork(frame: Frame): void {
    if (frame instanceof LLMTextFrame) this.#preamble ||= frame.text.trim() !== "";
    else if (frame instanceof LLMFullResponseStartFrame) this.#preamble = false;
    else if (frame instanceof LLMFullResponseEndFrame) this.#lines.toolEnded("");
    else if (frame instanceof LLMToolNamedFrame) this.#onTool("", frame.functionName, false);
    else if (frame instanceof FunctionCallsStartedFrame) {
      for (const call of frame.functionCalls) this.#onTool(call.toolCallId, call.functionName, !!call.consentedId);
    } else if (frame instanceof FunctionCallProgressFrame) {
      this.#lines.progress(frame.toolCallId, frame.text);
      this.pushFrame(new PrepareSpeechFrame([frame.text]));
    } else if (hasOutcome(frame)) this.#lines.toolEnded(frame.toolCallId);
    else if (frame instanceof SpeechEndedFrame) this.#lines.speechEnded();
    else if (frame instanceof HedgeFrame) this.#lines.answerIsNear();
    else if (frame instanceof SpeechPreparedFrame) this.#fillAtOnce();
    else if (frame instanceof UserStartedSpeakingFrame) this.#lines.callerStarted();
    else if (frame instanceof InterruptionFrame) {
      this.#checkedIn = this.#preamble = false;
      this.#lines.toolEnded("");
      this.#lines.newTurn();
    } else if (frame instanceof SpeechPartFrame && frame.heard === undefined) {
      if (frame.kind === "speech") this.#checkedIn = false;
      this.#lines.played(frame.kind, frame.text);
    }
  }

  #followSound(frame: Frame): boolean {
    if (frame instanceof BotStartedSpeakingFrame) this.#botSounding = true;
    else if (frame instanceof BotStoppedSpeakingFrame) {
      this.#botSounding = false;
      this.#askedAt = -Infinity;
      this.#soundAt(frame.lastSoundAt);
    } else if (frame instanceof InputDTMFFrame || frame instanceof InputTextRawFrame) this.#soundAt(this.clock.now());
    // The sound was the caller's after all, so they have been waiting since it ended.
    else if (frame instanceof NoisyLineFrame && !frame.noisy) this.#pendingUntil = this.clock.now();
    else if (frame instanceof UserCheckInFrame) this.#checkedIn = true;
    else return false;
    return true;
  }

  #soundAt(time: number): void {
    this.#quietSince = Math.max(this.#quietSince, time);
  }

  /** A call that the model has only named has no id yet, and goes by "". */
  #onTool(id: string, name: string, consented: boolean): void {
    const tool = this.tools.get(name);
    // Before its yes, a line such as "Booking that now" would be untrue.
    if (!tool || tool.background || (tool.readBack && !consented)) return;
    const own = typeof tool.filler === "function" ? undefined : tool.filler;
    if (own?.length === 0) return;
    this.#lines.toolStarted(id, typeof own === "string" ? [own] : own);
    // A function's line is not known yet. The timer plays a stock one if it comes late.
    if (typeof tool.filler !== "function") this.#fillAtOnce();
  }

  #fillAtOnce(): void {
    const room = !this.#preamble && !this.#botSounding && this.activity.lastVoicedAt < Infinity;
    if (this.pacing.fillAtOnce && room && this.#lines.toolUncovered) this.#fill();
  }

  protected override onActivity(): void {
    const { replyPending, callerSpeaking, waitingForKeys, speech, lastVoicedAt } = this.activity;
    const pending = callerSpeaking || (waitingForKeys ? speech.size + this.#besideKeys.size > 0 : replyPending);
    // A gap between two steps of one reply, such as the model's and a tool's, does not start the quiet again.
    if (pending && !this.#pending && this.clock.now() - this.#pendingUntil > EARLY_MS) this.#soundAt(this.clock.now());
    if (!pending && this.#pending) this.#pendingUntil = this.clock.now();
    if (!pending) this.#checkedIn = false;
    this.#pending = pending;
    this.#timer?.cancel();
    if (/* guard: silence-timer */ !pending || this.#botSounding || lastVoicedAt === Infinity) return;
    this.#soundAt(/* guard: last-voiced */ lastVoicedAt);
    const { firstFillerSecs, laterFillerSecs } = this.pacing;
    const boundMs = (this.#lines.filled ? laterFillerSecs : firstFillerSecs) * 1000 - EARLY_MS;
    const quietMs = this.#checkedIn ? 0 : this.#lines.holding ? Math.min(HOLD_GAP_MS, boundMs) : boundMs;
    this.#timer = this.after(Math.max(this.#quietSince, this.#askedAt) + quietMs - this.clock.now(), () =>
      this.#fill(),
    );
  }

  #fill(): void {
    const lines = this.#lines.next(this.language.phrases, this.pacing.maxLines, this.#checkedIn);
    this.#checkedIn = false;
    // If the output drops it, the timer must not fire again at once.
    this.#askedAt = this.clock.now() + EARLY_MS;
    this.pushFrame(new FillerFrame(lines));
    this.onActivity();
  }
}
