import type { Timer } from "../../core/clock.js";
import type { Activity } from "../../pipeline/activity.js";
import type { FunctionCall } from "../../pipeline/frames/index.js";

/** Leaves time for a processor that answers a call itself, or passes it on from a timer. */
export const LOST_AFTER_SECS = 10;

/** Finds the tool calls that the caller waits for, and that a processor has kept from the runner. */
export class LostCalls {
  readonly #timers = new Map<string, Timer>();
  readonly #lost = new WeakSet<FunctionCall>();

  constructor(
    private readonly after: (ms: number, work: () => void) => Timer,
    private readonly onLost: (call: FunctionCall) => void,
  ) {}

  watch({ foregroundCalls, heldBatches }: Activity, running: ReadonlyMap<string, unknown>): void {
    // A processor that is still at work on them has its own deadline.
    const awaited = heldBatches > 0 ? new Map<string, FunctionCall>() : foregroundCalls;
    for (const [id, timer] of this.#timers) {
      if (awaited.has(id) && !running.has(id)) continue;
      timer.cancel();
      this.#timers.delete(id);
    }
    for (const [id, call] of awaited) {
      if (running.has(id) || this.#timers.has(id)) continue;
      const giveUp = (): void => {
        this.#lost.add(call);
        this.onLost(call);
      };
      this.#timers.set(id, this.after(LOST_AFTER_SECS * 1000, giveUp));
    }
  }

  /** The caller has been told that it failed, so it must not run if it turns up. */
  has(call: FunctionCall): boolean {
    return this.#lost.has(call);
  }
}
