import {
  type CallOutcome,
  type Frame,
  type FrameDirection,
  FunctionCallsStartedFrame,
  hasOutcome,
  HeardBeforeFrame,
  InterruptionFrame,
  SpeechEndedFrame,
  TTSSpeakFrame,
  wasHeardBefore,
} from "../../pipeline/frames/index.js";
import { MAX_RETELLINGS, stockPhraseFor } from "../../tools/telling.js";
import { CallProcessor } from "../call-processor.js";

interface MustHear {
  outcome: CallOutcome;
  retellings: number;
}

/** Turns the sentences in tool outcomes into speech: a batch's in call order, with its read-back last. */
export class SpeakableResultProcessor extends CallProcessor {
  /** The batch's calls that have not been spoken for, in order. */
  #batch = new Map<string, CallOutcome | undefined>();
  #readBack: CallOutcome | undefined;
  readonly #said = new Set<string>();
  /** Outcomes that must be heard, by the speech that tells them. */
  readonly #mustHear = new Map<string, MustHear>();
  #unheard: MustHear[] = [];
  /** The call that was last read back or agreed to. The caller takes a write's outcome to be about that one. */
  #inMind: string | undefined;
  #heardBefore: HeardBeforeFrame | undefined;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    this.pushFrame(frame, direction);
    if (frame instanceof FunctionCallsStartedFrame) {
      this.#endBatch();
      for (const { toolCallId, consentedId } of frame.functionCalls) {
        this.#batch.set(toolCallId, undefined);
        if (consentedId) this.#inMind = toolCallId;
      }
    } else if (frame instanceof InterruptionFrame) {
      this.#endBatch();
      for (const { outcome, retellings } of this.#unheard.splice(0)) this.#say(outcome, retellings + 1);
    } else if (frame instanceof SpeechEndedFrame) this.#onEnded(frame);
    else if (frame instanceof HeardBeforeFrame) this.#heardBefore = frame;
    else if (hasOutcome(frame)) this.#onOutcome(frame);
  }

  #onOutcome(outcome: CallOutcome): void {
    if (!this.#batch.has(outcome.toolCallId)) return this.#say(outcome);
    this.#batch.set(outcome.toolCallId, outcome);
    for (const [id, next] of this.#batch) {
      if (!next) return;
      this.#batch.delete(id);
      const { status, say = "" } = next.result;
      if (status === "awaiting_consent") this.#readBack = next;
      // Three lookups that time out together get one apology.
      else if (next.owed || !this.#said.has(say)) /* guard: once */ this.#say(next);
      this.#said.add(say);
    }
    if (this.#readBack) this.#say(this.#readBack);
    this.#endBatch();
  }

  /** Reads that were waiting their turn go unspoken. The context tells the model so. */
  #endBatch(): void {
    for (const outcome of this.#batch.values()) if (outcome?.owed) this.#say(outcome);
    this.#batch = new Map();
    this.#readBack = undefined;
    this.#said.clear();
  }

  #say(outcome: CallOutcome, retellings = 0): void {
    const { result, toolCallId, owed } = outcome;
    if (!result.say) return;
    if (result.status === "awaiting_consent") this.#inMind = toolCallId;
    if (owed === "write" && (this.#inMind ?? toolCallId) !== toolCallId) this.#notice("aboutEarlier");
    const guarded = owed !== undefined || result.status === "awaiting_consent";
    const short = wasHeardBefore(this.#heardBefore, toolCallId, result.say);
    const speak = new TTSSpeakFrame(short ? this.language.phrases.askAgain : result.say, {
      toolCallId,
      protected: /* guard: protected */ guarded,
      interruptible: /* guard: uninterruptible */ !owed,
    });
    if (owed) /* guard: retold */ this.#mustHear.set(speak.contextId, { outcome, retellings });
    this.pushFrame(speak);
  }

  /** Only a failure of synthesis leaves protected speech unheard. The stock line is cached, so it still plays. */
  #onEnded({ contextId, complete }: SpeechEndedFrame): void {
    const told = this.#mustHear.get(contextId);
    this.#mustHear.delete(contextId);
    if (!told || complete) return;
    if (told.retellings < MAX_RETELLINGS) this.#unheard.push(told);
    if (told.retellings > 0 || told.outcome.owed !== "write") return;
    this.#notice(stockPhraseFor(told.outcome.result));
  }

  #notice(phrase: "aboutEarlier" | "done" | "unknown" | "notDone"): void {
    const options = { protected: true, interruptible: false, appendToContext: false };
    this.pushFrame(new TTSSpeakFrame(this.language.phrases[phrase], options));
  }
}
