import type { Pool, PoolClient } from "pg";
import { SetupError } from "../core/setup-error.js";
import { inTransaction, runStatement } from "./postgres-transaction.js";
import { migrationsAfter } from "./sql-journal.js";

/** "HOLD". Replicas that start together take turns on this advisory lock. */
const MIGRATION_LOCK = 0x484f4c44;

/** The schema version is the number of these that have run. Add to the end, and never edit one. */
const MIGRATIONS = [
  `CREATE TABLE holdline_schema (version integer NOT NULL);
   INSERT INTO holdline_schema VALUES (0);
   CREATE TABLE holdline_writes (
     key text COLLATE "C" PRIMARY KEY, version integer NOT NULL, bot text NOT NULL, tool text NOT NULL,
     state text NOT NULL, request text, outcome text,
     lease_until bigint NOT NULL, due_at bigint, created_at bigint NOT NULL, updated_at bigint NOT NULL
   );
   CREATE INDEX holdline_writes_due ON holdline_writes (due_at, updated_at);
   CREATE INDEX holdline_writes_state ON holdline_writes (state, created_at);`,
  // The writes are not touched, so their number does not matter, and servers of version 1 carry on.
  `CREATE TABLE IF NOT EXISTS holdline_tokens (id text COLLATE "C" PRIMARY KEY, expires_at bigint NOT NULL);
   CREATE INDEX IF NOT EXISTS holdline_tokens_expiry ON holdline_tokens (expires_at);`,
];

/** The journal that a session would write to, with the settings that lead it there. */
const REACHED = `SELECT oid, relnamespace::regnamespace::text AS schema, quote_ident(session_user) AS login,
    quote_ident(current_user) AS role
  FROM pg_class WHERE relname = 'holdline_writes' AND pg_table_is_visible(oid) AND has_table_privilege(oid, 'INSERT')`;

export async function migrate(pool: Pool, name: string): Promise<void> {
  await refuseOtherJournal(pool, name);
  const pending = async (client: PoolClient): Promise<readonly string[]> =>
    migrationsAfter(await storedVersion(client, name), MIGRATIONS, name);
  // A current schema needs no lock and no write, so a standby can be read too.
  if ((await inTransaction(pool, "read", pending)).length === 0) return;
  await inTransaction(pool, "write", async (client) => {
    await client.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const left = await pending(client);
    if (left.length) await client.query(`${left.join("\n")} UPDATE holdline_schema SET version = ${MIGRATIONS.length}`);
  });
}

/**
 * Our transactions ignore a session's `search_path` and role, since a pooler's own `SET` looks like another client's.
 * If those lead to another journal, it may hold this bot's writes, and going on without them could run one twice.
 */
async function refuseOtherJournal(pool: Pool, name: string): Promise<void> {
  const [other] = (await pool.query<{ oid: number; schema: string; login: string; role: string }>(REACHED)).rows;
  if (!other || other.oid === (await runStatement(pool, REACHED, []))[0]?.oid) return;
  const { schema, login, role } = other;
  const settings = [`search_path = ${schema}`, ...(role === login ? [] : [`role = ${role}`])];
  throw new SetupError(
    `${name} reaches the journal in schema ${schema} only through a SET on the session, such as PgBouncer's ` +
      `connect_query, which Holdline ignores. To use that journal, run this and restart the pooler: ` +
      settings.map((setting) => `ALTER ROLE ${login} SET ${setting};`).join(" "),
  );
}

async function storedVersion(client: PoolClient, name: string): Promise<number> {
  const tables = await client.query(
    "SELECT 1 FROM pg_class WHERE relname IN ('holdline_schema', 'holdline_writes') AND pg_table_is_visible(oid)",
  );
  if (tables.rows.length === 0) return 0;
  if (tables.rows.length === 2) {
    const version = (await client.query<{ version?: unknown }>("SELECT * FROM holdline_schema")).rows[0]?.version;
    if (typeof version === "number" && version > 0) return version;
  }
  throw new SetupError(
    `${name} has a table named holdline_writes or holdline_schema that is not a Holdline journal. Choose another database.`,
  );
}
