import type { ToolOutcome } from "../core/conversation.js";
import type { Evidence, Language } from "../speech/language.js";
import { ReplyStream } from "../speech/reply-stream.js";
import type { ToolDefinition } from "./tool.js";
import { SilentIds } from "./values/silent-ids.js";

/** The most reads that a claim is checked against. */
const MAX_READS = 32;

/** What is reported when a claim is withheld. It leaves out the sentence, which may be private. */
export const WITHHELD = "it said that an action was carried out which no write of this call did. That was not spoken.";
const CLAIM_NOTE =
  "Your last reply said that something had been done, but no tool has done it in this call, so the caller did not hear that part. If it is wanted, call the tool now. Otherwise say what is true.";
const PROMISE_NOTE =
  "Your last reply promised to look or to act, but called no tool, and the caller is waiting. Call the tool now, or answer.";

/** What may change in the course of a call. */
interface Settings {
  tools: ReadonlyMap<string, ToolDefinition>;
  language: Language;
  instructions: string;
}

/** What a model may say, given what its tools have returned in this call. */
export class ModelSpeech {
  readonly ids = new SilentIds(() => this.settings().tools.values());
  readonly #done: Evidence["done"][number][] = [];
  readonly #read: Evidence["read"][number][] = [];
  /** Each tool's latest read-back. */
  readonly #readBacks = new Map<string, string | undefined>();
  /** Write tools whose latest outcome is unknown. */
  readonly #unknown = new Set<string>();

  constructor(private readonly settings: () => Settings) {}

  /** Takes each outcome, and gives it as the model may see it. A write is "ok" only once the journal has it as done. */
  note(tool: string, args: unknown, outcome: ToolOutcome, isWrite: boolean): ToolOutcome {
    const { status, say, result, silent } = outcome;
    if (status === "awaiting_consent") this.#readBacks.set(tool, say);
    if (isWrite) this.#unknown[status === "unknown" ? "add" : "delete"](tool);
    if (/* guard: only-done */ status === "ok") {
      if (isWrite) this.#done.push({ tool, words: asText(this.#readBacks.get(tool), args, say, result) });
      else this.#read.push({ tool, words: asText(say, result, silent) });
      this.#read.splice(0, this.#read.length - MAX_READS);
    }
    return this.ids.hide(outcome);
  }

  /** For the text of one response. */
  stream(): ReplyStream {
    const { tools, language, instructions } = this.settings();
    const writes = [...tools.values()].filter(({ effect }) => effect === "write");
    const evidence = { tools: writes, done: this.#done, read: this.#read, instructions };
    return new ReplyStream(language, this.ids.values, evidence);
  }

  /** Why a response that called no tool gets a second request, if it does. `working` is true while any tool runs. */
  noteFor(stream: ReplyStream, said: string, working: boolean): string | undefined {
    if (stream.withheld) return CLAIM_NOTE;
    if (working || this.#unknown.size > 0 || said === "") return undefined;
    return /* guard: promise */ this.settings().language.onlyPromises?.(said) ? PROMISE_NOTE : undefined;
  }
}

function asText(...values: unknown[]): string {
  return values.flatMap((each) => (typeof each === "string" ? each : (JSON.stringify(each) ?? []))).join(" ");
}
