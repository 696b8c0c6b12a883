import type { Message, ToolSpec } from "../../../core/conversation.js";
import { compact, MAX_RESULT_CHARS } from "../../../tools/values/compact.js";
import { callsIn, type Entry, toMessages } from "./history.js";
import { Summary } from "./summary.js";

/** On the safe side: JSON, times and ids run near this, and prose near 4. */
const CHARS_PER_TOKEN = 3;
/** Shares of the room left by the instructions and tools. What they leave is what a fold frees. */
const SUMMARY_SHARE = 0.4;
const RECENT_SHARE = 0.15;
const PREPARE_SHARE = 0.8;

/** Characters outside ASCII take more bytes, and more tokens too. */
function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** A call's `extra` does not count. It is mostly encrypted reasoning, whose bytes say nothing of its tokens. */
function sizeOfHistory(messages: readonly Message[]): number {
  return Buffer.byteLength(JSON.stringify(messages, (key, value: unknown) => (key === "extra" ? undefined : value)));
}

export function tokensOf(value: unknown): number {
  return Math.ceil(sizeOf(value) / CHARS_PER_TOKEN);
}

/** Keeps a history inside `contextTokens`. It folds seldom and deep, so that between folds the prefix stays the same. */
export class Budget {
  readonly entries: Entry[] = [];
  readonly summary = new Summary();
  #room = Infinity;

  messages(head: Message, tools: readonly ToolSpec[], tokens: number): Message[] {
    this.#room = Math.max(tokens * CHARS_PER_TOKEN - sizeOf([[head], tools]), 600);
    const issued = tools.flatMap((tool) => tool.issued);
    // Before the fold, so that the result of a folded call that is still running comes as a new entry.
    for (const stored of callsIn(this.entries)) stored.sent = true;
    if (this.#size() > this.#room) this.#fold(issued);
    for (let chars = MAX_RESULT_CHARS / 2; chars >= 100 && this.#size() > this.#room; chars /= 2) this.#shrink(chars);
    return [head, ...this.#body()];
  }

  /** The entries that the next fold will take, once that is near. */
  dueToFold(): Entry[] {
    return this.#size() > this.#room * PREPARE_SHARE ? this.entries.slice(0, this.#cut()) : [];
  }

  #fold(issued: readonly string[]): void {
    const isPinned = (entry: Entry): boolean => "pinned" in entry;
    const pinned = this.entries.findLast(isPinned);
    const folded = this.entries.splice(0, this.#cut());
    if (pinned && folded.includes(pinned)) this.entries.unshift(pinned);
    this.summary.fold(
      folded.filter((entry) => !isPinned(entry)),
      this.#room * SUMMARY_SHARE,
      issued,
    );
  }

  #body(): Message[] {
    const { text } = this.summary;
    return [...(text ? [{ role: "system", content: text } as const] : []), ...toMessages(this.entries)];
  }

  #size(): number {
    return sizeOfHistory(this.#body());
  }

  /** Always at a turn of the caller's. It spares the last two where they fit, as the latest may answer the one before. */
  #cut(): number {
    const turns = this.entries.flatMap((entry, index) => (entry.role === "user" ? [index] : []));
    const fits = (index: number, share: number): boolean =>
      sizeOfHistory(toMessages(this.entries.slice(index))) <= this.#room * share;
    const shareFor = (index: number): number => (index === turns.at(-2) ? 1 - SUMMARY_SHARE : RECENT_SHARE);
    return turns.find((index) => fits(index, shareFor(index))) ?? turns.at(-1) ?? 0;
  }

  /** The last resort, when the live turn alone is too large. */
  #shrink(chars: number): void {
    for (const entry of this.entries) {
      if (entry.role !== "calls" && entry.text.length > chars) entry.text = `${entry.text.slice(0, chars - 1)}…`;
    }
    for (const stored of callsIn(this.entries)) {
      const { result, silent } = stored.outcome;
      if (result !== undefined) stored.outcome = { ...stored.outcome, result: compact(result, chars) };
      if (silent) stored.outcome = { ...stored.outcome, silent: compact(silent, chars) as typeof silent };
    }
  }
}
