import type { llm, voice } from "@livekit/agents";
import { newCallId, type ToolOutcome } from "../../core/conversation.js";
import type { Line } from "./line.js";
import { unlessClosing } from "./sdk.js";

/** Every copy of the chat context shares the item, so this reaches them all. */
export function setOutput(item: llm.FunctionCallOutput, outcome: ToolOutcome, note?: string): void {
  item.output = JSON.stringify(note ? { ...outcome, note } : outcome);
}

export function withNote(outcome: ToolOutcome, note: string): ToolOutcome {
  return { ...outcome, note: [note, outcome.note].filter(Boolean).join(" ") };
}

/** Adds an outcome that came after its call had been answered, as a repeat of that call. */
export function recordOutcome(line: Line, call: llm.FunctionCall, outcome: ToolOutcome): llm.ChatItem[] {
  const { sdk, session } = line;
  const { name, args, extra, thoughtSignature } = call;
  const callId = newCallId();
  const items = [
    sdk.llm.FunctionCall.create({ callId, name, args, extra, thoughtSignature }),
    sdk.llm.FunctionCallOutput.create({ callId, name, output: JSON.stringify(outcome), isError: false }),
  ];
  session.history.insert(items);
  const chatCtx = session.currentAgent.chatCtx.copy();
  chatCtx.insert(items);
  session.currentAgent.updateChatCtx(chatCtx).catch((error: unknown) => line.report(error, "The chat history"));
  return items;
}

/** The chat context of a second request. Only that request holds the note. */
export function withRetryNote(
  chatCtx: llm.ChatContext,
  { said, note }: { said: string; note: string },
): llm.ChatContext {
  const copy = chatCtx.copy();
  if (said) copy.addMessage({ role: "assistant", content: said });
  copy.addMessage({ role: "system", content: note });
  return copy;
}

/** Runs the model. Undefined if the session takes no speech, as when it is closing. */
export function runModel(line: Line, items: llm.ChatItem[] = []): voice.SpeechHandle | undefined {
  const { session } = line;
  const chatCtx = session.currentAgent.chatCtx.copy();
  // An agent that has taken over keeps no calls of tools that it lacks.
  chatCtx.insert(items.filter((item) => !chatCtx.getById(item.id)));
  return unlessClosing(() => session.generateReply({ chatCtx, toolChoice: "auto", inputModality: "audio" }));
}
