import { TTSSpeakFrame } from "../../pipeline/frames/index.js";

/** A request that comes this soon after a tool call has settled was made by that call. */
const SAME_STEP_MS = 50;

/** Finds the reply of the tool call that asked to leave, and keeps it until the caller has heard what else is owed. */
export class Farewell {
  #held: TTSSpeakFrame | undefined;
  #settled: { id: string; at: number; reply?: TTSSpeakFrame } | undefined;
  /** The call that asked, or "next" for the next to settle. */
  #asker: string | undefined;

  get isHeld(): boolean {
    return this.#held !== undefined;
  }

  settled(id: string, at: number): void {
    this.#settled = { id, at };
    if (this.#asker === "next") this.#asker = id;
  }

  /**
   * A read's request comes just before its outcome, but in a recorded call just after. It is `late` if no read is
   * running. Then the reply has gone ahead, though its audio has not, and if it `mustWait` this gives its id to cut.
   */
  requested(at: number, late: boolean, mustWait: boolean): string | undefined {
    const settled = late && this.#settled && at - this.#settled.at <= SAME_STEP_MS ? this.#settled : undefined;
    this.#asker = settled?.id ?? "next";
    this.#settled = undefined;
    if (!settled?.reply) return undefined;
    const { text, toolCallId, contextId } = settled.reply;
    this.#held = mustWait ? new TTSSpeakFrame(text, { toolCallId }) : undefined;
    return mustWait ? contextId : undefined;
  }

  /** True if it keeps the speech. A new farewell takes the place of an earlier one. */
  holds(speech: TTSSpeakFrame, mustWait: boolean): boolean {
    if (speech.protected || speech.toolCallId === undefined) return false;
    if (speech.toolCallId === this.#settled?.id) this.#settled.reply = speech;
    if (speech.toolCallId !== this.#asker) return false;
    this.#held = mustWait ? speech : undefined;
    return mustWait;
  }

  take(): TTSSpeakFrame | undefined {
    const held = this.#held;
    this.#held = this.#asker = undefined;
    return held;
  }
}
