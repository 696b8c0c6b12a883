import { resolve } from "node:path";
import type { Journal } from "./journal.js";
import { sqlJournal } from "./sql-journal.js";
import { SqliteThread } from "./sqlite-thread.js";

const CURE =
  "Check that it is a file that this user can write and no other program has locked, or choose another path.";

/** A journal in a file, for the processes of one machine. */
export function sqliteJournal(path: string): Journal {
  const file = resolve(path);
  return sqlJournal(path, CURE, async () => {
    let thread = new SqliteThread(file);
    try {
      await thread.query("SELECT 1", []);
    } catch (error) {
      await thread.close();
      throw error;
    }
    return {
      query(sql, values) {
        if (!thread.alive) thread = new SqliteThread(file);
        return thread.query(sql, values);
      },
      close: () => thread.close(),
    };
  });
}
