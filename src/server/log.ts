import { levels, type Logger, pino } from "pino";
import { SetupError } from "../core/setup-error.js";
import { env } from "./serve-options.js";

/** What is kept for a reader that has fallen behind. Later lines are dropped. */
const MAX_UNWRITTEN_BYTES = 4_000_000;

const ignore = (): void => {};

/** A log whose failure ends no call: the user's own, or JSON lines on stderr. */
export function serverLog(own: Logger | undefined): Logger {
  if (!own) return stderrLog();
  const safely = (level: "info" | "warn" | "error") => [
    level,
    (...args: Parameters<Logger["info"]>) => {
      try {
        own[level](...args);
      } catch {
        // There is nowhere left to say so.
      }
    },
  ];
  return Object.assign(Object.create(own), Object.fromEntries((["info", "warn", "error"] as const).map(safely)));
}

/** Not pino's own destination, which tries a full disk or a full pipe for ever, on the event loop. */
function stderrLog(): Logger {
  const level = env("HOLDLINE_LOG_LEVEL") ?? "info";
  const known = [...Object.keys(levels.values), "silent"];
  if (!known.includes(level))
    throw new SetupError(`HOLDLINE_LOG_LEVEL is "${level}". Use one of: ${known.join(", ")}.`);

  const stderr = process.stderr as typeof process.stderr & { _handle?: { setBlocking?(on: boolean): void } };
  stderr.off("error", ignore).on("error", ignore);
  let lost = 0;
  const write = (line: string): void => {
    if (stderr.writableLength > MAX_UNWRITTEN_BYTES) {
      lost++;
      return;
    }
    // Starting a child that shares the pipe, such as an MCP server, makes it block for this process too.
    if (!stderr.isTTY && process.platform !== "win32") stderr._handle?.setBlocking?.(false);
    stderr.write(line, (error) => {
      if (error) lost++;
      if (error || lost === 0) return;
      const lines = lost;
      lost = 0;
      log.warn({ lines }, "log lines lost");
    });
  };
  const log = pino({ level, base: undefined }, { write });
  return log;
}

/** Ends the process with its `exitCode`, once the log has been read or has had a second to be. */
export function exitAfterLog(): void {
  const exit = (): never => process.exit();
  process.stderr.write("", exit);
  setTimeout(exit, 1000);
}
