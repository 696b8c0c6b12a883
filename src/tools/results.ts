import type { ToolOutcome } from "../pipeline/conversation.js";
import { compact } from "./compact.js";

// Registered symbols, so that results are recognised across two copies of this package.
const REPLY = Symbol.for("holdline.reply");
const DECLINED = Symbol.for("holdline.declined");

export interface ReplyOptions {
  /** Data for the model alone. Ids in it are never spoken, and are what `issued` arguments are checked against. */
  silent?: Record<string, unknown>;
  /** Also run the model after the sentence. */
  runLlm?: boolean;
}

export interface Reply extends ReplyOptions {
  readonly say: string;
}

/** The caller hears `say` at once, with no second model request. */
export function reply(say: string, options: ReplyOptions = {}): Reply {
  if (typeof say !== "string") throw new TypeError(`reply() takes the sentence to say, but was given ${typeof say}`);
  return Object.assign({ say, silent: options.silent, runLlm: options.runLlm }, { [REPLY]: true });
}

/** Throw it when there is nothing to find. The caller hears the sentence. */
export function notFound(sentence: string): Error {
  return Object.assign(new Error(sentence), { [DECLINED]: "not_found" });
}

/** Throw it when the request is turned down and nothing was changed. The caller hears the sentence. */
export function refused(sentence: string): Error {
  return Object.assign(new Error(sentence), { [DECLINED]: "refused" });
}

/** An outcome, and whether the model must run for the caller to get an answer. */
export interface Settlement {
  outcome: ToolOutcome;
  runLlm: boolean;
}

export function spoken(status: ToolOutcome["status"], say: string): Settlement {
  return { outcome: { status, say }, runLlm: false };
}

/** The settlement for `notFound` or `refused`, and undefined for anything else. */
export function declined(thrown: unknown): Settlement | undefined {
  const status = (thrown as { [DECLINED]?: "not_found" | "refused" } | null | undefined)?.[DECLINED];
  if (!status) return undefined;
  const { message } = thrown as Error;
  return message.trim() ? spoken(status, message) : { outcome: { status }, runLlm: true };
}

/** The settlement for what a tool returned. */
export function returned(value: unknown): Settlement {
  if (!isReply(value)) return declined(value) ?? { outcome: { status: "ok", result: compact(value) }, runLlm: true };
  const outcome: ToolOutcome = { status: "ok" };
  if (value.say.trim()) outcome.say = value.say;
  if (value.silent) {
    outcome.silent = compact(value.silent) as Record<string, unknown>;
    outcome.note = "Ids in silent are for tool calls only. Never say them.";
  }
  return { outcome, runLlm: value.runLlm === true || outcome.say === undefined };
}

function isReply(value: unknown): value is Reply {
  return typeof value === "object" && value !== null && REPLY in value;
}
