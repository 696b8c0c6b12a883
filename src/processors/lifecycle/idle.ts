import type { Timer } from "../../core/clock.js";
import { SETTLE_MS } from "../../pipeline/activity.js";
import {
  EndRequestFrame,
  type Frame,
  type FrameDirection,
  StartFrame,
  TTSSpeakFrame,
  UserCheckInFrame,
  UserTurnFrame,
} from "../../pipeline/frames/index.js";
import { CallProcessor } from "../call-processor.js";

/** The options of `IdleProcessor`. */
export interface IdleOptions {
  /** After this many seconds with nothing going on the bot asks, and after as long again it hangs up. Default 45. */
  idleSecs?: number | undefined;
  /** The longest call, in seconds. Default 3600. */
  maxCallSecs?: number | undefined;
}

/** Ends a call that has gone quiet, or on too long. */
export class IdleProcessor extends CallProcessor<IdleOptions> {
  #timer: Timer | undefined;
  #asked = false;
  /** Undefined while something is going on. A sound with no words does not move it. */
  #quietSince: number | undefined;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    this.pushFrame(frame, direction);
    if (frame instanceof UserTurnFrame || frame instanceof UserCheckInFrame) {
      this.#asked = false;
      this.#quietSince = undefined;
      this.onActivity();
    }
    if (!(frame instanceof StartFrame)) return;
    this.after((this.options.maxCallSecs ?? 3600) * 1000, () => this.#timeUp());
    this.onActivity();
  }

  protected override onActivity(): void {
    this.#timer?.cancel();
    const { busy, waitingForKeys, toolCalls, callerSpeaking } = this.activity;
    if (busy || waitingForKeys || toolCalls.size > 0) return void (this.#quietSince = undefined);
    this.#quietSince ??= this.clock.now();
    if (callerSpeaking) return;
    const leftMs = this.#quietSince + (this.options.idleSecs ?? 45) * 1000 - this.clock.now();
    this.#timer = this.after(leftMs > 0 ? leftMs : SETTLE_MS, () => this.#idle());
  }

  #idle(): void {
    this.#quietSince = undefined;
    this.pushFrame(new TTSSpeakFrame(this.#asked ? this.language.phrases.idleGoodbye : this.language.phrases.idle));
    if (this.#asked) this.broadcastFrame(() => new EndRequestFrame("idle"));
    this.#asked = true;
  }

  #timeUp(): void {
    this.pushFrame(new TTSSpeakFrame(this.language.phrases.timeUp, { protected: true, interruptible: false }));
    this.pushFrame(new EndRequestFrame("time-limit"));
  }
}
