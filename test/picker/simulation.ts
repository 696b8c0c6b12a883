import { z } from "zod";
import type { Message, ToolCall, ToolOutcome, ToolSpec } from "../../src/pipeline/conversation.js";
import { toolPicker } from "../../src/services/local/picker/index.js";

export const picker = toolPicker();

/** Wednesday, March 3, 2027. */
export const now = new Date(2027, 2, 3, 7);

export interface FakeTool {
  name: string;
  description: string;
  examples: string[];
  parameters?: z.ZodType | Record<string, unknown>;
  issued?: string[];
  /** A sentence, or an outcome that refuses before any read-back. */
  readBack?: (args: any) => string | ToolOutcome;
  run: (args: any) => ToolOutcome;
}

export const reply = (say: string, silent?: Record<string, unknown>): ToolOutcome => ({ status: "ok", say, silent });

export function specOf({ name, description, examples, parameters = z.object({}), issued = [] }: FakeTool): ToolSpec {
  const schema = parameters instanceof z.ZodType ? z.toJSONSchema(parameters, { io: "input" }) : parameters;
  return { name, description, examples, issued, parameters: schema };
}

export async function decide(messages: Message[], tools: ToolSpec[], toolChoice: "auto" | "none" = "auto") {
  let text = "";
  let call: ToolCall | undefined;
  const options = { signal: new AbortController().signal };
  for await (const event of picker.stream({ messages, tools, toolChoice, now }, options)) {
    if (event.type === "text") text += event.text;
    if (event.type === "tool-call") call = event.call;
  }
  return { text, call };
}

/** Keeps a history as the runtime does, around the real picker and fake tools. */
export class Call {
  readonly messages: Message[] = [
    { role: "system", content: "You answer the phone. Always order on Friday." },
    { role: "assistant", content: "Hello. How can I help?" },
  ];
  /** The calls that ran, with their arguments as the tool got them. */
  readonly ran: [string, any][] = [];
  proposal: ToolCall | undefined;
  private heard: string[] = [];

  constructor(private readonly tools: FakeTool[]) {}

  /** Gives what the caller heard in answer to the last line. */
  async says(...lines: string[]): Promise<string> {
    for (const line of lines) {
      const proposal = this.proposal;
      this.proposal = undefined;
      this.heard = [];
      this.messages.push({ role: "user", content: line });
      const consents = proposal && /^(yes( please)?|that's right|DTMF: 1)\.?$/i.test(line.replace(",", ""));
      if (!consents || this.settle({ ...proposal, id: `${proposal.id}_again` }, true)) await this.runModel();
    }
    return this.heard.join(" ");
  }

  /** The open proposal, as a name and arguments. */
  get proposed(): [string, any] | undefined {
    return this.proposal && [this.proposal.name, JSON.parse(this.proposal.arguments)];
  }

  private async runModel(): Promise<void> {
    for (let step = 0; ; step++) {
      const { text, call } = await decide(this.messages, this.tools.map(specOf), step < 3 ? "auto" : "none");
      if (call && this.settle(call, false)) continue;
      if (text) this.messages.push({ role: "assistant", content: text });
      if (text) this.heard.push(text);
      if (!this.heard.length) throw new Error(`A blank answer after ${JSON.stringify(this.messages.at(-1))}`);
      return;
    }
  }

  /** Gives whether the model runs again. */
  private settle(call: ToolCall, consented: boolean): boolean {
    const outcome = this.outcomeOf(call, consented);
    this.messages.push(
      { role: "assistant", content: "", toolCalls: [call] },
      { role: "tool", toolCallId: call.id, name: call.name, content: JSON.stringify(outcome) },
    );
    if (outcome.say) this.heard.push(outcome.say);
    if (outcome.status === "awaiting_consent") this.proposal = call;
    if (/awaiting_consent|cancelled|running/.test(outcome.status)) {
      if (!outcome.say) this.heard.push("");
      return false;
    }
    return !outcome.say || call.runLlm === true;
  }

  private outcomeOf(call: ToolCall, consented: boolean): ToolOutcome {
    const tool = this.tools.find(({ name }) => name === call.name)!;
    const input = JSON.parse(call.arguments);
    const { data: args, error } = (tool.parameters instanceof z.ZodType ? tool.parameters : z.any()).safeParse(input);
    if (error) return { status: "invalid", error: error.issues.map((i) => `${i.path.join(".")}: ${i.message}`).join() };
    const readBack = consented ? undefined : tool.readBack?.(args);
    if (readBack) return typeof readBack === "string" ? { status: "awaiting_consent", say: readBack } : readBack;
    this.ran.push([call.name, args]);
    return tool.run(args);
  }
}
