import { resolve } from "node:path";
import { builtEntry } from "../core/child/child.js";
import { WorkerProcess } from "../core/child/worker-process.js";
import { SetupError } from "../core/setup-error.js";
import type { Journal } from "./journal.js";
import { type SqlConnection, sqlJournal } from "./sql-journal.js";
import type { SqlRow, SqlValue } from "./sql-rows.js";

const CURE =
  "Check that it is a file that this user can write and no other program has locked, or choose another path.";

export type SqliteRequest = { sql: string; values: SqlValue[]; sentMs: number };
export type SqliteReply = { rows: SqlRow[] } | { error: string; setup: boolean };

/** The machine's monotonic clock, which both processes read. */
export const monotonicMs = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/** A journal in a file, for the processes of one machine. */
export function sqliteJournal(path: string): Journal {
  const file = resolve(path);
  const journal = sqlJournal(path, CURE, async () => {
    // Not a thread, because libsql can abort the whole process if that exits in the middle of a statement.
    const worker = new WorkerProcess<SqliteRequest, SqliteReply>({
      name: "SQLite",
      entry: builtEntry("journal/sqlite-child.js"),
      hungSecs: 120,
      maxWaiting: Infinity,
      setUp: async () => [file],
      cure: () => "Install holdline again.",
    });
    const query: SqlConnection["query"] = async (sql, values) => {
      const reply = await worker.request({ sql, values, sentMs: monotonicMs() });
      if ("rows" in reply) return reply.rows;
      throw new (reply.setup ? SetupError : Error)(reply.error);
    };
    await query("SELECT 1", []).catch((error: unknown) => worker.stop().then(() => Promise.reject(error)));
    return { query, close: () => worker.stop(), tiebreak: "rowid" };
  });
  return { ...journal, file };
}
