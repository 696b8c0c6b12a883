import type { Timer } from "../../core/clock.js";
import { withDeadline } from "../../core/deadline.js";
import type { CallHost } from "../../pipeline/call-context.js";
import {
  CutSpeechFrame,
  EndRequestFrame,
  type Frame,
  FrameDirection,
  hasOutcome,
  InterruptionFrame,
  isSettled,
  LLMMessagesAppendFrame,
  SpeechEndedFrame,
  SpeechHeardFrame,
  TransferringFrame,
  TTSSpeakFrame,
} from "../../pipeline/frames/index.js";
import { CallProcessor } from "../call-processor.js";
import { Farewell } from "./farewell.js";
import { UnknownWrites } from "./unknown-writes.js";

const SETTLE_MS = 100;
const MARK_WAIT_MS = 2000;
/** For the talk to pause. Tools have deadlines of their own, so their time does not count. */
const LIMIT_MS = 30_000;
/** For `reconcile` to settle a write that the caller has been told is unknown. */
const RECONCILE_WAIT_MS = 10_000;
const LEAVE_TIMEOUT_SECS = 5;

/** The options of `CallEndProcessor`. */
export interface CallEndOptions {
  /** Hangs up or transfers. It rejects if the call is still up. Default: the call's own. */
  leave?: CallHost["leave"];
}

/** The one way out of a call: let tools settle and speech be heard, then act, once. */
export class CallEndProcessor extends CallProcessor<CallEndOptions> {
  #request: EndRequestFrame | undefined;
  #leaving = false;
  /** The caller can no longer call it off. */
  #final = false;
  /** The last speech, while the line has yet to report it played. */
  #unconfirmed: string | undefined;
  readonly #unknown = new UnknownWrites();
  readonly #farewell = new Farewell();
  /** The filler has been told that the caller waits. */
  #covered = false;
  #reconciling: Timer | undefined;
  #timer: Timer | undefined;
  #limit: Timer | undefined;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof EndRequestFrame) return this.#onRequest(frame);
    if (frame instanceof TTSSpeakFrame && this.#farewell.holds(frame, this.#workLeft)) return;
    if (hasOutcome(frame)) this.#unknown.observe(frame, this.tools, this.clock.now());
    if (isSettled(frame)) this.#farewell.settled(frame.toolCallId, this.clock.now());
    this.pushFrame(frame, direction);
    if (frame instanceof InterruptionFrame) this.#callOff("the caller interrupted");
    else if (frame instanceof SpeechEndedFrame && frame.complete && frame.heard !== "") {
      this.#unconfirmed = frame.confirmed ? undefined : frame.contextId;
    } else if (frame instanceof SpeechHeardFrame && frame.contextId === this.#unconfirmed)
      this.#unconfirmed = undefined;
    if (frame instanceof SpeechEndedFrame || frame instanceof SpeechHeardFrame || hasOutcome(frame)) this.onActivity();
  }

  /** A tool or `reconcile` may yet have something to tell the caller. */
  get #workLeft(): boolean {
    if (this.#final || !this.#request) return false;
    return this.activity.toolCalls.size > 0 || (this.#reconciling !== undefined && this.#unknown.any(this.clock.now()));
  }

  #onRequest(request: EndRequestFrame): void {
    this.#final ||= request.reason === "time-limit" || request.reason === "error";
    if (this.#leaving) return;
    if (!this.#request && request.reason !== "idle") {
      this.#reconciling = this.after(RECONCILE_WAIT_MS, () => {
        this.#reconciling = undefined;
        this.onActivity();
      });
    }
    this.#request ??= request;
    const open = [...this.activity.foregroundCalls.values()];
    const late = open.every(({ functionName }) => this.tools.get(functionName)?.effect === "write");
    const early = this.#farewell.requested(this.clock.now(), late, this.#workLeft);
    if (early) this.pushFrame(new CutSpeechFrame(early));
    this.onActivity();
  }

  #callOff(because: string): void {
    if (!this.#request || this.#leaving || this.#final) return;
    const what = this.#request.to ? "The transfer" : "Hanging up";
    this.#drop();
    this.#tellModel(`${what} was called off because ${because}. The call goes on.`);
  }

  protected override onActivity(): void {
    if (this.activity.proposalOpen && this.#request?.reason !== "idle")
      this.#callOff("a read-back needs the caller's answer");
    if (!this.#request || this.#leaving) return;
    // The wait for a transfer's last mark, and for the carrier's answer, is one more for the filler to cover.
    const waits = (this.#workLeft || this.#farewell.isHeld) && (this.#covered || !this.activity.thinking);
    this.#cover(waits || this.#request.to !== undefined);
    this.#timer?.cancel();
    if (this.#workLeft) {
      this.#limit?.cancel();
      return void (this.#limit = undefined);
    }
    this.#limit ??= this.after(LIMIT_MS, () => void this.#leave());
    if (this.#final ? this.activity.busy : !this.activity.paused) return;
    const waitMs = this.#unconfirmed && !this.#farewell.isHeld ? MARK_WAIT_MS : SETTLE_MS;
    this.#timer = this.after(waitMs, () => this.#atPause());
  }

  #atPause(): void {
    const farewell = this.#farewell.take();
    if (!farewell || this.#final) return void this.#leave();
    this.pushFrame(farewell);
    this.onActivity();
  }

  #cover(waiting: boolean): void {
    if (waiting === this.#covered) return;
    this.#covered = waiting;
    this.pushFrame(new TransferringFrame(waiting));
  }

  async #leave(): Promise<void> {
    const request = this.#request;
    if (!request || this.#leaving) return;
    this.#leaving = true;
    try {
      const { leave = this.callContext.leave } = this.options;
      const options = { clock: this.clock, secs: LEAVE_TIMEOUT_SECS, what: "It", signals: [this.signal] };
      await withDeadline(options, ({ signal }) => this.outside.ask("leave", () => leave(request, signal)));
    } catch (error) {
      this.atomically(() => this.#stay(error));
    }
  }

  #stay(error: unknown): void {
    this.#leaving = false;
    this.pushError(error, "The transfer");
    const { transferFailed } = this.language.phrases;
    this.#tellModel("The transfer failed. The call goes on.");
    this.pushFrame(new TTSSpeakFrame(transferFailed, { protected: true, interruptible: false }));
    this.#drop();
    if (this.#final) this.#onRequest(new EndRequestFrame("time-limit"));
  }

  #drop(): void {
    this.#timer?.cancel();
    this.#limit?.cancel();
    this.#reconciling?.cancel();
    this.#request = this.#limit = this.#reconciling = undefined;
    this.#farewell.take();
    this.#cover(false);
  }

  #tellModel(content: string): void {
    this.pushFrame(new LLMMessagesAppendFrame([{ role: "system", content }]), FrameDirection.UPSTREAM);
  }
}
