import type { EventEmitter } from "eventemitter3";
import type { Logger } from "pino";
import type { Clock } from "../pipeline/clock.js";
import { withDeadline } from "../pipeline/deadline.js";
import { errorMessage } from "../pipeline/error-message.js";
import { SetupError } from "../pipeline/setup-error.js";
import type { Call, EndReason, ToolEvent, WriteEvent } from "../tools/call.js";
import type { Journal } from "../tools/journal/journal.js";
import type { PrivateValues } from "../tools/private-values.js";
import { type Bot, type BotSource, isBot } from "./define-bot.js";
import type { Services } from "./services.js";

const FACTORY_TIMEOUT_SECS = 10;
const MAX_DETAIL_CHARS = 4000;

export interface ServerEvents {
  call: [call: Call];
  callEnd: [call: Call, reason: EndReason];
  tool: [event: ToolEvent, call: Call];
  filler: [text: string, call: Call];
  write: [event: WriteEvent, call: Call];
  /** A write is still unknown after its process gave up or died. It comes again at each further look. */
  unknownWrite: [event: WriteEvent, call: Call];
  error: [error: Error, call: Call | undefined];
}

/** What all the calls of one server share. */
export interface Host {
  source: BotSource;
  /** It outlives every call. */
  clock: Clock;
  journal: Journal;
  log: Logger;
  events: EventEmitter<ServerEvents>;
  servicesFor(bot: Bot): Services;
}

export function checkSource(source: unknown, what: string): asserts source is BotSource {
  if (isBot(source) || typeof source === "function") return;
  throw new SetupError(`${what} is not a bot. Make one with defineBot({ ... }), or give a function that returns one.`);
}

export async function botFor(
  { source, clock }: Pick<Host, "source" | "clock">,
  call: Call,
  signals: readonly AbortSignal[] = [],
): Promise<Bot> {
  if (typeof source !== "function") return source;
  const bot: unknown = await withDeadline({ clock, secs: FACTORY_TIMEOUT_SECS, what: "It", signals }, () =>
    source(call),
  );
  if (!isBot(bot)) throw new SetupError("The bot function returned no bot. Return defineBot({ ... }).");
  return bot;
}

/** Logs an error and raises its event, with the call's `pii` values cut out of both. */
export function reportError(host: Host, message: string, thrown: unknown, call?: Call, hidden?: PrivateValues): void {
  const redact = (text: string): string => (hidden?.redact(text) ?? text).slice(0, MAX_DETAIL_CHARS);
  const { stack, cause, name } = (thrown ?? {}) as Partial<Error>;
  const error = new Error(redact(cause === undefined ? message : `${message} (${errorMessage(cause)})`));
  const ours = name === "TimeoutError" || name === "SetupError";
  const detail = typeof stack === "string" && !ours ? redact(stack) : undefined;
  error.stack = detail ?? error.message;
  host.log.warn({ call: call?.id, stack: detail }, error.message);
  guarded(host, () => call?.emit("error", error));
  guarded(host, () => host.events.emit("error", error, call));
}

/** A listener that throws must not break the call that raised its event. */
export function guarded(host: Host, emit: () => unknown, hidden?: PrivateValues): void {
  try {
    emit();
  } catch (error) {
    const message = `An event listener threw: ${errorMessage(error)}`;
    host.log.warn(hidden?.redact(message) ?? message);
  }
}
