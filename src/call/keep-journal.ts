import { existsSync } from "node:fs";
import type { BotSource } from "../bot/define-bot.js";
import { NO_KEYS } from "../core/call.js";
import { errorMessage } from "../core/error-message.js";
import type { Journal } from "../journal/journal.js";
import { DEFAULT_JOURNAL } from "../journal/open.js";
import { definitionsOf } from "../tools/tool.js";
import { recoverWrites } from "../tools/writes/recovery.js";
import { sharing } from "../tools/writes/sharing.js";
import { botFor, type Host, raise, reportError } from "./host.js";
import { servedOrigin } from "./served-origin.js";

/**
 * Opens the journal and keeps it recovered. A bot that never writes gets no journal file.
 * `given` is the source as its author wrote it, where the host's is a wrapper.
 */
export async function keepJournal(
  host: Host,
  signal: AbortSignal,
  options: { journal?: string | undefined; retentionDays?: number },
  given: BotSource = host.source,
): Promise<Journal | undefined> {
  const { source, journal, clock, events, log } = host;
  const origin = servedOrigin(given, journal, signal);
  host.journal = sharing(journal, () => origin);
  const recover = (): void =>
    void recoverWrites({
      journal,
      clock,
      signal,
      bot: typeof source === "function" ? undefined : source.name,
      origin,
      retentionDays: options.retentionDays,
      async botFor(call) {
        const { name, tools } = await botFor(host, Object.assign(call, NO_KEYS), [signal]);
        return { name, tools: definitionsOf(tools) };
      },
      onError: (error, what, hidden, call) => reportError(host, `${what}: ${errorMessage(error)}`, error, call, hidden),
      onWrite(event, call) {
        const cure = `If it stays unknown, check your backend and run: holdline journal resolve ${event.key} done|not-done`;
        if (event.state === "unknown") log.warn({ call: call.id, ...event, cure }, "write recovered");
        else log.info({ call: call.id, ...event }, "write recovered");
        raise(host, events, event.state === "unknown" ? "unknownWrite" : "write", [event, call]);
      },
    });

  const needed =
    typeof source === "function"
      ? options.journal !== undefined || existsSync(DEFAULT_JOURNAL)
      : source.tools.some((tool) => tool.effect === "write");
  if (!needed) return void events.once("write", recover);
  await journal.open();
  recover();
  return journal;
}
