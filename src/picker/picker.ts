import { randomUUID } from "node:crypto";
import { localTime } from "../core/local-time.js";
import type { LlmService } from "../services/types.js";
import { lines } from "./dialogue/lines.js";
import { replay } from "./dialogue/replay.js";
import { Dialogue } from "./dialogue/state.js";
import { toTool } from "./fields.js";
import { type Encoder, Router } from "./router.js";
import { isoDay } from "./values/days.js";

export function pickerOn(encoder: Encoder): LlmService {
  const router = new Router(encoder);
  return {
    name: "tool picker (MiniLM)",
    isChatModel: false,
    isLocal: true,
    async prepare(options) {
      await encoder.prepare(options);
      // The first ranking embeds every tool's examples, and should not be a caller's.
      await router.rank("What is the weather like on Monday?", options?.tools?.map(toTool) ?? []);
    },
    async *stream({ messages, tools: specs, toolChoice, now, timeZone }, { signal }) {
      signal.throwIfAborted();
      const tools = specs.map(toTool);
      const dialogue = new Dialogue(tools, isoDay(new Date(localTime(now, timeZone).day)), (text) =>
        router.rank(text, tools),
      );
      const step = await replay(dialogue, messages, signal);
      if (!step) return;
      if ("say" in step) yield { type: "text", text: step.say };
      else if (toolChoice === "none") yield { type: "text", text: lines.outOfSteps };
      else {
        const call = { id: `call_${randomUUID()}`, name: step.tool.name, arguments: JSON.stringify(step.args) };
        yield { type: "tool-named", name: call.name };
        yield { type: "tool-call", call: step.runLlm ? { ...call, runLlm: true } : call };
      }
      signal.throwIfAborted();
    },
  };
}
