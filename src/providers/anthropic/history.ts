import { createHash } from "node:crypto";
import type { TextBlockParam, ToolResultBlockParam, ToolUseBlockParam } from "@anthropic-ai/sdk/resources/messages";
import type { Message, ToolCall } from "../../core/conversation.js";
import { systemNote, wellFormed, withoutNoteTags } from "../hosted/text.js";

export type Block = TextBlockParam | ToolUseBlockParam | ToolResultBlockParam;

export interface Turn {
  role: "user" | "assistant";
  content: Block[];
}

/**
 * A history as the Messages API takes it: turns that alternate, from the user's to the user's. A message always
 * gives the same blocks, whatever follows it, so that one request is a prefix of the next.
 */
export function toHistory(messages: readonly Message[]): { system: TextBlockParam[]; turns: Turn[] } {
  const system: TextBlockParam[] = [];
  const turns: Turn[] = [];
  const add = (role: Turn["role"], blocks: Block[]): void => {
    if (blocks.length === 0) return;
    if (turns.length === 0 && role === "assistant") add("user", note("The call begins."));
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else turns.push({ role, content: blocks });
  };

  for (const message of messages) {
    const { content } = message;
    if (message.role === "assistant") add("assistant", [...text(content), ...(message.toolCalls ?? []).map(toolUse)]);
    else if (message.role === "tool") {
      add("user", [{ type: "tool_result", tool_use_id: legalId(message.toolCallId), content: wellFormed(content) }]);
    } else if (message.role === "user") add("user", text(withoutNoteTags(content)));
    // The first message's last paragraph tells the time. In a block of its own, it leaves the rest for all calls to share.
    else if (message === messages[0]) system.push(...content.split(/\n\n(?![^]*\n\n)/).flatMap(text));
    else if (turns.length === 0) system.push(...text(content));
    // Most models take no system turn, and moving it to the front would void the cache.
    else add("user", note(content));
  }
  if (turns.at(-1)?.role !== "user")
    add("user", note(turns.length > 0 ? "The caller is waiting." : "The call begins."));
  return { system, turns };
}

/** The API refuses a blank block. */
function text(content: string): TextBlockParam[] {
  return content.trim() ? [{ type: "text", text: wellFormed(content) }] : [];
}

function note(content: string): TextBlockParam[] {
  return content.trim() ? text(systemNote(content)) : [];
}

function toolUse({ id, name, arguments: json }: ToolCall): ToolUseBlockParam {
  return { type: "tool_use", id: legalId(id), name, input: toInput(json) };
}

/** Another provider's id may be in the history, when this model is its fallback. */
function legalId(id: string): string {
  return /^[\w-]{1,64}$/.test(id) ? id : `c${createHash("sha256").update(id).digest("hex").slice(0, 24)}`;
}

function toInput(json: string): object {
  try {
    const input: unknown = JSON.parse(json, (_, value: unknown) =>
      typeof value === "string" ? wellFormed(value) : value,
    );
    return typeof input === "object" && input !== null && !Array.isArray(input) ? input : {};
  } catch {
    return {};
  }
}
