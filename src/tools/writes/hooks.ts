import type { ToolOutcome } from "../../core/conversation.js";
import { withDeadline } from "../../core/deadline.js";
import { shielded } from "../../core/listeners.js";
import type { StoredOutcome } from "../../journal/journal.js";
import { isError, isReply, returned, type Settlement } from "../results.js";
import type { Args, ToolContext, ToolDefinition } from "../tool.js";
import { type Lease, type Store, wallTime } from "./lease.js";

export const WRITE_TIMEOUT_SECS = 5;
const ON_DONE_TIMEOUT_SECS = 30;

/** A write, as its tool's callbacks see it. */
export interface Subject {
  tool: ToolDefinition;
  args: Args;
  context: Omit<ToolContext, "signal">;
}

export type Verdict = Settlement | "not-done" | "unknown";

export async function reconcile(store: Store, { tool, args, context }: Subject): Promise<Verdict> {
  if (!tool.reconcile) return "unknown";
  const what = `The reconcile of ${tool.name}`;
  try {
    const options = { clock: store.clock, secs: Math.max(tool.timeoutSecs ?? 0, WRITE_TIMEOUT_SECS), what };
    const value = await withDeadline(options, ({ signal }) =>
      tool.reconcile?.(args, { ...context, signal: shielded(signal, store.onError) }),
    );
    if (value === "not-done" || value === "unknown") return value;
    if (isError(value)) throw value;
    if (/* guard: no-verdict */ value !== "done" && !isReply(value)) {
      // The value is not quoted, since it may be personal.
      const given = value === undefined || value === null ? "nothing" : `a value of type ${typeof value}`;
      throw new TypeError(
        `It returned ${given}, which is no verdict, so the write stays unknown. Return reply(...) or "done" if it was done, or else "not-done" or "unknown".`,
      );
    }
    return isReply(value) ? returned(value) : { outcome: { status: "ok" }, runLlm: true };
  } catch (error) {
    store.onError(error, what);
    return "unknown";
  }
}

/** Runs `onDone` and gives the entry up. After a failure the entry stays due, so that it runs again. */
export async function finishDone(
  store: Store,
  { tool, args, context }: Subject,
  outcome: ToolOutcome,
  lease: Lease,
  createdAt: number,
): Promise<void> {
  const what = `The onDone of ${tool.name}`;
  try {
    await withDeadline({ clock: store.clock, secs: ON_DONE_TIMEOUT_SECS, what }, ({ signal }) =>
      tool.onDone?.(args, { ...context, progress() {}, signal: shielded(signal, store.onError), outcome }),
    );
    await lease.release({ outcome: trimmed(tool, outcome), request: null, dueAt: null });
  } catch (error) {
    store.onError(error, what);
    await lease.release({ dueAt: nextLook(store, createdAt) });
  }
}

/** What the journal keeps of an outcome that no `onDone` is waiting for. */
export function trimmed(tool: ToolDefinition, outcome: ToolOutcome): StoredOutcome {
  const { status, say } = outcome;
  const kept = say === undefined || tool.pii.length > 0 ? { status } : { status, say };
  return Object.keys(outcome).every((field) => field in kept) ? kept : { ...kept, trimmed: true };
}

/** The wait grows with the entry's age, from 5 s to an hour. */
export function nextLook(store: Store, createdAt: number): number {
  const now = wallTime(store);
  return now + Math.round(Math.min(Math.max((now - createdAt) / 2, 5000), 3_600_000));
}
