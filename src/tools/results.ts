import type { ToolOutcome } from "../core/conversation.js";
import { compact } from "./values/compact.js";
import { isError, notData } from "./values/not-data.js";

export { isError };

// Registered symbols, so that results are recognised across two copies of this package.
const REPLY = Symbol.for("holdline.reply");
const DECLINED = Symbol.for("holdline.declined");
const NOT_DONE = Symbol.for("holdline.not-done");

/** The options of `reply`, `notFound` and `refused`. */
export interface ReplyOptions {
  /** Data for the model alone. Ids in it are never spoken, and are what `issued` arguments are checked against. Default none. */
  silent?: Record<string, unknown>;
  /** Also run the model after the sentence. Default false. */
  runLlm?: boolean;
}

/** What `reply` gives, for a tool to return. */
export interface Reply extends ReplyOptions {
  readonly say: string;
}

/** What the caller hears of a refusal, or nothing if the backend's answer is not known to be one. */
export type RefusalSentence = string | undefined | Promise<string | undefined>;

/**
 * A tool's result that the caller hears at once, with no second model request.
 * @example return reply("Monday at nine is free.", { silent: { slot_id: "s1" } });
 */
export function reply(say: string, options: ReplyOptions = {}): Reply {
  if (typeof say !== "string") throw new TypeError(`A result needs the sentence to say, but was given ${typeof say}`);
  return Object.assign({ say, silent: options.silent, runLlm: options.runLlm }, { [REPLY]: true });
}

/**
 * Throw it when there is nothing to find. The caller hears the sentence.
 * @example throw notFound("I can't find an order with that number.");
 */
export function notFound(sentence: string, options: ReplyOptions = {}): Error {
  return Object.assign(new Error(sentence), { [DECLINED]: ["not_found", reply(sentence, options)] });
}

/**
 * Throw it when the request is turned down and nothing was changed. The caller hears the sentence.
 * @example throw refused("That time has just been taken.");
 */
export function refused(sentence: string, options: ReplyOptions = {}): Error {
  return Object.assign(new Error(sentence), { [DECLINED]: ["refused", reply(sentence, options)] });
}

/** A failure that provably changed nothing, as when no connection was made. A write that throws it is not done. */
export function notDone(detail: string): Error {
  return Object.assign(new Error(detail), { [NOT_DONE]: true });
}

export function isNotDone(thrown: unknown): boolean {
  return NOT_DONE in Object(thrown);
}

type Status = ToolOutcome["status"];

/** An outcome, and whether the model must run for the caller to get an answer. */
export interface Settlement {
  outcome: ToolOutcome;
  runLlm: boolean;
}

export function spoken(status: Status, say: string): Settlement {
  return { outcome: { status, say }, runLlm: false };
}

/** The settlement for `notFound` or `refused`, and undefined for anything else. */
export function declined(thrown: unknown): Settlement | undefined {
  const given = (thrown as { [DECLINED]?: [Status, Reply] } | null | undefined)?.[DECLINED];
  return given && replied(...given);
}

/** The settlement for what a tool returned. An error is thrown, since `.catch((error) => error)` is no success. */
export function returned(value: unknown): Settlement {
  const refusal = declined(value);
  if (refusal) return refusal;
  const failure = isError(value) ? value : /* guard: not-data */ notData(value);
  if (failure) throw failure;
  return isReply(value) ? replied("ok", value) : { outcome: { status: "ok", result: compact(value) }, runLlm: true };
}

export function isReply(value: unknown): value is Reply {
  return typeof value === "object" && value !== null && REPLY in value;
}

function replied(status: Status, { say, silent, runLlm }: Reply): Settlement {
  const outcome: ToolOutcome = { status };
  if (say.trim()) outcome.say = say;
  if (silent) {
    outcome.silent = compact(silent) as Record<string, unknown>;
    outcome.note = "Ids in silent are for tool calls only. Never say them.";
  }
  return { outcome, runLlm: runLlm === true || outcome.say === undefined };
}
