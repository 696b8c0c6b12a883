import {
  AggregatedTextFrame,
  EndRequestFrame,
  type Frame,
  type FunctionCall,
  FunctionCallsStartedFrame,
  hasOutcome,
  InputAudioRawFrame,
  InputTextRawFrame,
  InterruptionFrame,
  isSettled,
  LLMFullResponseEndFrame,
  LLMFullResponseStartFrame,
  LLMTextFrame,
  NoisyLineFrame,
  ProposalFrame,
  ReplyOwedFrame,
  SpeechEndedFrame,
  SpeechQueuedFrame,
  TextFrame,
  TransferringFrame,
  TTSSpeakFrame,
  UserStartedSpeakingFrame,
  UserStoppedSpeakingFrame,
  UserTurnFrame,
  VADUserStartedSpeakingFrame,
  VADUserStoppedSpeakingFrame,
  WaitingForKeysFrame,
} from "./frames/index.js";

/** Longer than any gap within one reply in which `callersTurn` holds. */
export const SETTLE_MS = 400;
const REPLY_FRAMES = [UserTurnFrame, TTSSpeakFrame, LLMTextFrame, LLMFullResponseEndFrame, AggregatedTextFrame];
const INPUT_FRAMES = [VADUserStartedSpeakingFrame, VADUserStoppedSpeakingFrame, InputTextRawFrame];

/** What is going on in a call. The pipeline keeps one up to date from the frames that its processors push. */
export class Activity {
  /** The caller has begun a sound, and it has not yet become a turn or been dismissed. */
  callerSpeaking = false;
  /** When the caller's voice was last heard, in ms on the call's clock. It is `Infinity` while they make a sound. */
  lastVoicedAt = -Infinity;
  /** `collectDigits` has the keypad. */
  waitingForKeys = false;
  /** The ids of speech that is queued or playing. */
  readonly speech = new Set<string>();
  /** The ids of tool calls that have not settled, background ones too. */
  readonly toolCalls = new Set<string>();
  /** The latest state of each proposal, by its tool call's id. */
  readonly proposals = new Map<string, ProposalFrame["state"]>();
  /** A read-back is being said, or waits for its answer. */
  proposalOpen = false;
  /** The bot is about to hang up or transfer, other than on a silent line. */
  leaving = false;
  /** The tool calls that the caller waits for, by id. */
  readonly foregroundCalls = new Map<string, FunctionCall>();
  /** How many batches of tool calls an async processor holds. */
  heldBatches = 0;
  readonly #listeners: (() => void)[] = [];
  #held = 0;
  #heldInput = 0;
  #leavingByTransfer = false;
  #modelDue = false;
  #modelRunning = false;
  #noisy = false;
  #transferring = false;

  /** The model, or a tool that the caller waits for, is working on a reply. */
  get thinking(): boolean {
    return this.#modelDue || this.foregroundCalls.size > 0 || this.#held > 0;
  }

  /** The bot is thinking or speaking. */
  get busy(): boolean {
    return this.thinking || this.speech.size > 0;
  }

  /** The caller waits to hear from the bot, which is busy, has yet to take in their words, or is about to leave. */
  get replyPending(): boolean {
    return this.busy || this.#heldInput > 0 || this.#transferring;
  }

  /** Nobody is speaking, or about to. */
  get paused(): boolean {
    return !this.busy && !this.callerSpeaking && !this.waitingForKeys;
  }

  /** The bot waits for the caller's words or keys. Between two steps of one reply this can hold for a moment. */
  get callersTurn(): boolean {
    if (!this.waitingForKeys) return this.paused && !this.replyPending;
    return this.speech.size === 0 && !this.callerSpeaking && !this.#modelRunning;
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  observe(frame: Frame): void {
    // Audio and text are nearly all of a call's frames.
    if (frame instanceof InputAudioRawFrame || frame instanceof TextFrame) return;
    this.#followLeaving(frame);
    if (frame instanceof LLMFullResponseStartFrame) return void (this.#modelRunning = true);
    if (frame instanceof LLMFullResponseEndFrame || frame instanceof InterruptionFrame) {
      const wasRunning = this.#modelRunning;
      this.#modelRunning = false;
      if (!wasRunning || !this.waitingForKeys) return;
    } else if (frame instanceof UserStartedSpeakingFrame) this.callerSpeaking = true;
    else if (frame instanceof UserStoppedSpeakingFrame) this.callerSpeaking = false;
    else if (frame instanceof VADUserStartedSpeakingFrame && !this.#noisy) this.lastVoicedAt = Infinity;
    else if (frame instanceof VADUserStoppedSpeakingFrame && !this.#noisy) this.lastVoicedAt = frame.lastVoicedAt;
    else if (frame instanceof NoisyLineFrame) {
      if (this.#noisy && frame.noisy) return;
      this.#noisy = frame.noisy;
      this.lastVoicedAt = frame.lastVoicedAt ?? Infinity;
    } else if (frame instanceof ReplyOwedFrame) this.#modelDue = frame.owed;
    else if (frame instanceof TransferringFrame) this.#transferring = frame.waiting;
    else if (frame instanceof WaitingForKeysFrame) this.waitingForKeys = frame.waiting;
    else if (frame instanceof SpeechQueuedFrame) this.speech.add(frame.contextId);
    else if (frame instanceof SpeechEndedFrame) this.speech.delete(frame.contextId);
    else if (frame instanceof ProposalFrame) {
      if (this.proposals.get(frame.toolCallId) === "void") return;
      this.proposals.set(frame.toolCallId, frame.state);
      this.proposalOpen = frame.state === "reading" || frame.state === "awaiting";
    } else if (frame instanceof FunctionCallsStartedFrame) {
      for (const call of frame.functionCalls) {
        this.toolCalls.add(call.toolCallId);
        this.foregroundCalls.set(call.toolCallId, call);
      }
    } else if (hasOutcome(frame)) {
      this.foregroundCalls.delete(frame.toolCallId);
      if (isSettled(frame)) this.toolCalls.delete(frame.toolCallId);
    } else return;
    this.#changed();
  }

  /** A reply that an async processor holds is still on its way. `change` is 1 as it takes one, then -1. */
  held(frame: Frame, change: 1 | -1): void {
    if (hasOutcome(frame) || REPLY_FRAMES.some((type) => frame instanceof type)) this.#held += change;
    else if (frame instanceof FunctionCallsStartedFrame) this.heldBatches += change;
    else if (INPUT_FRAMES.some((type) => frame instanceof type)) this.#heldInput += change;
    else return;
    this.#changed();
  }

  #followLeaving(frame: Frame): void {
    const transferFailed = frame instanceof TransferringFrame && !frame.waiting && this.#leavingByTransfer;
    if (frame instanceof EndRequestFrame) {
      this.leaving = frame.reason !== "idle";
      this.#leavingByTransfer = frame.to !== undefined;
    } else if (frame instanceof InterruptionFrame || this.proposalOpen || transferFailed) this.leaving = false;
  }

  #changed(): void {
    for (const listener of this.#listeners) listener();
  }
}
