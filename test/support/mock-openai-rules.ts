const TOOL_NAME = /^[\w-]{1,64}$/;

/** Why a strict provider would refuse this chat request, if it would. */
export function chatProblem(body: any): string | undefined {
  if (body.stream !== true) return "this mock only streams";
  if (!Array.isArray(body.messages) || body.messages.length === 0) return "messages must not be empty";
  return toolsProblem(body) ?? historyProblem(body.messages);
}

function toolsProblem({ tools, tool_choice }: any): string | undefined {
  if (tools === undefined) return tool_choice === undefined ? undefined : "tool_choice needs tools";
  if (tools.length === 0) return "tools must not be empty";
  for (const { function: tool } of tools) {
    if (!TOOL_NAME.test(tool?.name ?? "")) return `"${tool?.name}" is not a tool name`;
    if (tool.parameters?.type !== "object") return `the parameters of ${tool.name} are not an object schema`;
  }
  return undefined;
}

function historyProblem(messages: any[]): string | undefined {
  const seen = new Set<string>();
  const unanswered = new Set<string>();
  for (const [at, { role, content, tool_calls: calls, tool_call_id: answered }] of messages.entries()) {
    const where = `messages[${at}]`;
    if (!["system", "developer", "user", "assistant", "tool"].includes(role)) return `${where} has the role ${role}`;
    if (calls === undefined && (typeof content !== "string" || content === "")) return `${where} has no content`;
    if (role === "tool") {
      if (!unanswered.delete(answered)) return `${where} does not directly follow the call ${answered}`;
      continue;
    }
    if (unanswered.size > 0) return `${where} comes before the result of ${[...unanswered].join(", ")}`;
    if (calls === undefined) continue;
    if (role !== "assistant" || calls.length === 0) return `${where} must not have these tool_calls`;
    for (const { id, type, function: called } of calls) {
      if (!id || seen.has(id)) return `${where} has an empty or repeated call id`;
      if (type !== "function" || !TOOL_NAME.test(called?.name ?? "")) return `${where} calls no valid function name`;
      if (!isJsonObject(called.arguments)) return `${where} has arguments that are not a JSON object`;
      seen.add(id);
      unanswered.add(id);
    }
  }
  return unanswered.size > 0 ? `there is no result for ${[...unanswered].join(", ")}` : undefined;
}

function isJsonObject(text: unknown): boolean {
  try {
    return typeof text === "string" && text.trimStart().startsWith("{") && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}
