/** A JSON Schema, as a plain object. */
export type JsonSchema = Record<string, unknown>;

/** A tool as a language model service sees it. */
export interface ToolSpec {
  name: string;
  description: string;
  /** May carry the `.meta()` keys `ask`, `past` and `from`, which a provider must not be sent. */
  parameters: JsonSchema;
  examples: readonly string[];
  /** Arguments that must equal a `silent` value of the same name returned earlier in the call. */
  issued: readonly string[];
}

/** A model's call of a tool. */
export interface ToolCall {
  id: string;
  name: string;
  /** JSON text as the model wrote it. In the history it is always a valid JSON object. */
  arguments: string;
  /** Run the model again after this call, even if it returns a `reply`. */
  runLlm?: boolean;
  /** Provider fields that must go back with the call, such as a signature. Another service must ignore them. */
  extra?: Record<string, unknown>;
}

/** How a tool call stands. A tool message's `content` is this, as JSON. */
export interface ToolOutcome {
  status:
    | "ok"
    | "not_found"
    | "refused"
    | "timeout"
    | "failed"
    /** Unknown tool or bad arguments. Nothing ran, and `error` says why. */
    | "invalid"
    /** The caller interrupted. */
    | "cancelled"
    /** Still going when the caller spoke again. Its result comes later, as a repeat of the call. */
    | "running"
    /** `say` was the read-back. If the caller agrees, the outcome comes later, as a repeat of the call. */
    | "awaiting_consent"
    /** Another call in the same response needs consent first. */
    | "not_run"
    /** A write that may or may not have happened. */
    | "unknown";
  /** What the runtime says to the caller, with no help from the model. */
  say?: string;
  /** The words of `say` that were played, if not all were. "" means none. */
  heard?: string;
  /** For the model only. */
  silent?: Record<string, unknown>;
  /** A plain return value, compacted. */
  result?: unknown;
  error?: string;
  /** Guidance for the model. */
  note?: string;
}

/** In an outcome's `note` when the caller heard none of its `say`. */
export const UNHEARD = "The caller did not hear this.";

/** Each tool message directly follows the assistant message that made its call. */
export type Message =
  | { role: "system"; content: string }
  | { role: "user"; content: string }
  | { role: "assistant"; content: string; toolCalls?: ToolCall[] }
  | { role: "tool"; toolCallId: string; name: string; content: string };

/** What a model is asked, in no provider's own format. */
export interface LlmRequest {
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  toolChoice: "auto" | "none";
  /** The wall time on the call's clock, for relative dates. */
  now: Date;
  /** The IANA name of the zone that those dates are in. Default: the process's. */
  timeZone?: string;
}

/** A tool call's id: nine letters and digits, which is the form that the strictest providers ask for. */
export function newCallId(): string {
  return `c${crypto.randomUUID().slice(0, 8)}`;
}

/** A tool call's arguments as an object, or else the text as it came. */
export function parseArguments(json: string): unknown {
  try {
    const value: unknown = JSON.parse(json.trim() || "null") ?? {};
    // Also refuses nesting too deep for the code that walks it.
    return JSON.stringify(value).startsWith("{") ? value : json;
  } catch {
    return json;
  }
}
