import {
  type Frame,
  FunctionCallCancelFrame,
  FunctionCallInProgressFrame,
  FunctionCallsStartedFrame,
  isSettled,
  ProposalFrame,
} from "../../pipeline/frames/index.js";
import type { ToolDefinition } from "../../tools/tool.js";
import { hidePii, piiOf } from "../../tools/values/private-values.js";
import type { Send } from "./transcript-events.js";

/**
 * Tells an RTVI client of tool calls and proposals. A caller gets a tool's name and status, and only what the tool opts
 * to share. The operator's page gets all but what is `pii`.
 */
export function toolEvents(
  send: Send,
  tools: ReadonlyMap<string, ToolDefinition>,
  operator: boolean,
): (frame: Frame) => void {
  const unannounced = new Set<string>();
  const isPrivate = (name: string): boolean => piiOf(tools, name).length > 0;
  // A name that the model made up could hold anything that it has read.
  const shown = (name: string): string => (operator || tools.has(name) ? name : "(unknown)");

  return (frame) => {
    // A start has no id, and Pipecat's React client gives the next id to the last start. So each goes just before its id.
    if ((frame instanceof FunctionCallInProgressFrame || isSettled(frame)) && unannounced.delete(frame.toolCallId)) {
      send("llm-function-call-started", { function_name: shown(frame.functionName) });
    }
    if (frame instanceof FunctionCallsStartedFrame) {
      for (const call of frame.functionCalls) unannounced.add(call.toolCallId);
    } else if (frame instanceof FunctionCallInProgressFrame) {
      const { toolCallId, functionName: name, arguments: args } = frame;
      // The model may have taken an argument from another tool's result, so `shareResult` does not cover them.
      const shared = typeof args === "object" && (operator || tools.get(name)?.client);
      send("llm-function-call-in-progress", {
        tool_call_id: toolCallId,
        function_name: shown(name),
        arguments: shared ? hidePii(args, piiOf(tools, name)) : {},
      });
    } else if (isSettled(frame)) {
      const { toolCallId, functionName: name } = frame;
      const { status, say, result, error } = frame.result;
      const whole = operator && !isPrivate(name);
      const shared = whole || tools.get(name)?.shareResult;
      send("llm-function-call-stopped", {
        tool_call_id: toolCallId,
        function_name: shown(name),
        cancelled: frame instanceof FunctionCallCancelFrame,
        result: { status, ...(shared && { say, result }), ...(whole && { error }) },
      });
    } else if (frame instanceof ProposalFrame) {
      const { toolCallId: id, functionName: tool, state, readBack } = frame;
      send("server-message", { type: "proposal", id, tool, state, ...(!isPrivate(tool) && { readBack }) });
    }
  };
}
