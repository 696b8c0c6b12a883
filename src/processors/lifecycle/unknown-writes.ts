import type { CallOutcome } from "../../pipeline/frames/index.js";
import type { ToolDefinition } from "../../tools/tool.js";

/** After this `reconcile` is asked too seldom to be worth a wait. */
const FRESH_MS = 60_000;

/** The writes that ended as unknown a short while ago, and that `reconcile` may still settle. */
export class UnknownWrites {
  readonly #since = new Map<string, number>();

  observe({ toolCallId, functionName, result }: CallOutcome, tools: Map<string, ToolDefinition>, now: number): void {
    if (result.status === "unknown" && tools.get(functionName)?.reconcile) this.#since.set(toolCallId, now);
    else this.#since.delete(toolCallId);
  }

  any(now: number): boolean {
    return [...this.#since.values()].some((since) => now - since < FRESH_MS);
  }
}
