import { type Context, createContext, Script } from "node:vm";

const MAX_TRIES = 4;
const RUN = new Script("work()");
let context: Context | undefined;

/** A server's pattern can backtrack for hours, and only a script's timeout stops a regular expression. */
export function within<T>(ms: number, work: () => T): T | undefined {
  context ??= createContext();
  const start = process.cpuUsage();
  // On a busy machine the time can pass while this process does not run, which is no fault of the arguments.
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    context.work = work;
    try {
      return RUN.runInContext(context, { timeout: ms * tries }) as T;
    } catch (error) {
      if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    } finally {
      context.work = undefined;
    }
    const { user, system } = process.cpuUsage(start);
    if ((user + system) / 1000 > ms * 0.8) break;
  }
  return undefined;
}
