import { type Host, raise } from "../call/host.js";
import { errorMessage } from "../core/error-message.js";
import { exitAfterLog } from "./log.js";

interface Watched {
  host: Host;
  drain(): Promise<void>;
  hadCall: boolean;
}

const REJECTED = "A promise was rejected and not handled";
const servers = new Set<Watched>();

/**
 * An error that nobody catches, such as a tool's in a timer, would drop every call of the process. Its state may now
 * be wrong, so it takes no new call, lets the live ones finish, and exits with 1. Returns the function that undoes this.
 */
export function drainOnUncaught(host: Host, drain: () => Promise<void>): () => void {
  const server = { host, drain, hadCall: false };
  host.events.once("call", () => (server.hadCall = true));
  if (servers.size === 0) process.off("uncaughtException", onUncaught).on("uncaughtException", onUncaught);
  servers.add(server);
  return () => {
    if (servers.delete(server) && servers.size === 0 && !exiting) process.off("uncaughtException", onUncaught);
  };
}

let exiting = false;

/** Node also sends here a rejection that nobody handles. */
function onUncaught(thrown: unknown, origin: NodeJS.UncaughtExceptionOrigin): void {
  // A program with a handler of its own has decided what happens.
  if (process.listenerCount("uncaughtException") > 1) return;
  const what = origin === "unhandledRejection" ? REJECTED : "An error was not caught";
  report(thrown, what, " The server drains, and then exits.");
  if (exiting) return;
  exiting = true;
  process.exitCode = 1;
  void Promise.allSettled([...servers].map((server) => server.drain())).then(exitAfterLog);
}

/** For a process that is the server's alone. A promise that one tool forgot has cut no other code short. */
export function outliveRejections(): void {
  process.on("unhandledRejection", (thrown) => report(thrown, REJECTED));
}

function report(thrown: unknown, what: string, consequence = ""): void {
  // With no call to redact it by, its message could hold a caller's details.
  const detail = [...servers].some(({ hadCall }) => hadCall) ? "" : ` (${errorMessage(thrown)})`;
  const message = `${what}${detail}.${consequence}`;
  const stack = thrown instanceof Error ? [thrown.name, ...(thrown.stack?.match(/\n {4}at .*/g) ?? [])].join("") : "";
  for (const { host } of servers) {
    host.log.error({ stack }, message);
    raise(host, host.events, "error", [new Error(message, { cause: thrown }), undefined]);
  }
}
