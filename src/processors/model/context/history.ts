import type { Message, ToolCall, ToolOutcome } from "../../../core/conversation.js";

export interface StoredCall {
  call: ToolCall;
  outcome: ToolOutcome;
  /** The outcome of a write, which a summary must keep. */
  write?: boolean;
  /** The note that says how little of its sentence was heard. */
  cut?: string;
  /** A request has held it, so it must not change. */
  sent?: boolean;
}

interface Text {
  role: "user" | "system";
  text: string;
  /** A note of the time. The latest one is never folded into the summary. */
  pinned?: true;
}

export interface Speech {
  role: "speech";
  text: string;
}

/** A "calls" entry holds calls together with their results, so that nothing can come between them. */
export type Entry = Text | Speech | { role: "calls"; calls: StoredCall[] };

export const RUNNING: ToolOutcome = {
  status: "running",
  note: "Its result will follow, and the caller will be told. Do not call it again.",
};

export function toMessages(entries: readonly Entry[]): Message[] {
  const messages: Message[] = [];
  let said: string[] = [];
  const flush = (toolCalls?: ToolCall[]): void => {
    if (said.length > 0 || toolCalls)
      messages.push({ role: "assistant", content: said.join(" "), ...(toolCalls && { toolCalls }) });
    said = [];
  };
  for (const entry of entries) {
    if (entry.role === "speech") {
      if (entry.text.trim()) said.push(entry.text.trim());
    } else if (entry.role === "calls") {
      flush(entry.calls.map(({ call }) => call));
      for (const { call, outcome } of entry.calls) {
        messages.push({ role: "tool", toolCallId: call.id, name: call.name, content: JSON.stringify(outcome) });
      }
    } else {
      flush();
      messages.push({ role: entry.role, content: entry.text });
    }
  }
  flush();
  return messages;
}

export function callsIn(entries: readonly Entry[]): StoredCall[] {
  return entries.flatMap((entry) => (entry.role === "calls" ? entry.calls : []));
}

export function addNote(stored: StoredCall, note: string): void {
  stored.outcome = { ...stored.outcome, note: [note, stored.outcome.note].filter(Boolean).join(" ") };
}
