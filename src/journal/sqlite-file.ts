import { appendFileSync, chmodSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import { SetupError } from "../core/setup-error.js";
import { migrationsAfter } from "./sql-journal.js";
import type { SqlRow, SqlValue } from "./sql-rows.js";

/** "HOLD", in the file's header. */
const APPLICATION_ID = 0x484f4c44;

/**
 * secure_delete misses the copies that a row leaves behind when SQLite moves it between pages. So a page of padding
 * pushes `request` and `outcome` out to overflow pages, which never move and are wiped when freed.
 */
const PAGE_BYTES = 1024;

/** The schema version is the number of these that have run. Add to the end, and never edit one. */
const MIGRATIONS = [
  `CREATE TABLE holdline_writes (
     key TEXT PRIMARY KEY, version INTEGER NOT NULL, bot TEXT NOT NULL, tool TEXT NOT NULL, state TEXT NOT NULL,
     lease_until INTEGER NOT NULL, due_at INTEGER, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
     padding BLOB NOT NULL DEFAULT (zeroblob(${PAGE_BYTES})), request TEXT, outcome TEXT
   ) STRICT;
   CREATE INDEX holdline_writes_due ON holdline_writes (due_at, updated_at);
   CREATE INDEX holdline_writes_state ON holdline_writes (state, created_at);
   PRAGMA application_id = ${APPLICATION_ID};`,
  // The writes are not touched, so their number does not matter, and servers of version 1 carry on.
  `CREATE TABLE IF NOT EXISTS holdline_tokens (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT;
   CREATE INDEX IF NOT EXISTS holdline_tokens_expiry ON holdline_tokens (expires_at);`,
];

// A rollback journal, because a write-ahead log would keep old copies of the arguments that secure_delete wipes.
const SETTINGS = `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA secure_delete = ON;
  PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON`;

/** The journal's file. Every call blocks, so only the child uses it. `waitMs` tells how long a lock may still take. */
export class SqliteFile {
  readonly #db: Database.Database;

  constructor(path: string, waitMs: () => number) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // Appending nothing makes the file if it is missing, and leaves any other as it is.
    appendFileSync(path, "", { mode: 0o600 });
    this.#db = new Database(path);
    try {
      this.#db.exec(`PRAGMA busy_timeout = ${waitMs()}; ${SETTINGS}`);
      this.#transaction(waitMs, () => this.#migrate(path));
    } catch (error) {
      this.#db.close();
      throw (error as { code?: string }).code === "SQLITE_NOTADB" ? foreign(path) : error;
    }
  }

  query(sql: string, values: SqlValue[], waitMs: () => number): SqlRow[] {
    return this.#transaction(waitMs, () => this.#db.prepare(sql.replaceAll("$", "?")).all(values) as SqlRow[]);
  }

  #migrate(path: string): void {
    const number = (sql: string): number => Number(this.#db.prepare(sql).pluck().all()[0]);
    const [id, version] = [number("PRAGMA application_id"), number("PRAGMA user_version")];
    const empty = id === 0 && version === 0 && number("SELECT count(*) FROM sqlite_schema") === 0;
    if (id !== APPLICATION_ID && !empty) throw foreign(path);
    const pending = migrationsAfter(version, MIGRATIONS, path);
    // SQLite gives its side files the mode of this one.
    chmodSync(path, 0o600);
    if (pending.length) this.#db.exec(`${pending.join("\n")} PRAGMA user_version = ${MIGRATIONS.length}`);
  }

  /** The lock comes first: libsql does not reset a prepared statement that found the file busy, and it keeps a lock. */
  #transaction<Result>(waitMs: () => number, work: () => Result): Result {
    this.#db.exec(`PRAGMA busy_timeout = ${waitMs()}; BEGIN EXCLUSIVE`);
    try {
      const result = work();
      this.#db.exec("COMMIT");
      return result;
    } finally {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
    }
  }
}

function foreign(path: string): SetupError {
  return new SetupError(`${path} is not a Holdline journal, and was left as it is. Choose another path.`);
}
