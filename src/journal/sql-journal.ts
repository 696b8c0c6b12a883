import { createHash } from "node:crypto";
import { errorMessage } from "../core/error-message.js";
import { SetupError } from "../core/setup-error.js";
import { type Journal, tokenHorizon } from "./journal.js";
import { COLUMNS, escapeText, fromRow, type SqlRow, type SqlValue, toValues } from "./sql-rows.js";

export const LOCK_WAIT_MS = 1500;
/** Small enough that pruning never holds up a write for long. */
const PRUNE_BATCH = 500;

/** An open database with the current schema. Each query is one statement, committed when it resolves. */
export interface SqlConnection {
  query(sql: string, values: SqlValue[]): Promise<SqlRow[]>;
  close(): Promise<void>;
}

const SLOTS = "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11";
const SELECT = `SELECT ${COLUMNS} FROM holdline_writes`;
const INSERT = `INSERT INTO holdline_writes (${COLUMNS}) VALUES (${SLOTS}) ON CONFLICT (key) DO NOTHING RETURNING key`;
const UPDATE = `UPDATE holdline_writes SET (${COLUMNS}) = (${SLOTS}) WHERE key = $1 AND version = $2 - 1 RETURNING key`;
const EXPIRED = "due_at IS NULL AND updated_at < $1";
// The condition stands twice because PostgreSQL checks only the outer one again on a row that changed meanwhile.
const PRUNE = `DELETE FROM holdline_writes WHERE ${EXPIRED}
  AND key IN (SELECT key FROM holdline_writes WHERE ${EXPIRED} LIMIT ${PRUNE_BATCH}) RETURNING key`;
const SPEND = "INSERT INTO holdline_tokens (id, expires_at) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING RETURNING id";
const PRUNE_TOKENS = `DELETE FROM holdline_tokens
  WHERE id IN (SELECT id FROM holdline_tokens WHERE expires_at < $1 LIMIT ${PRUNE_BATCH}) RETURNING id`;

/** The journal in the SQL that SQLite and PostgreSQL share. `cure` is what to try when `connect` fails. */
export function sqlJournal(name: string, cure: string, connect: () => Promise<SqlConnection>): Journal {
  let opening: Promise<SqlConnection> | undefined;
  const inFlight = new Set<Promise<unknown>>();

  function open(): Promise<SqlConnection> {
    if (opening) return opening;
    const attempt = connect().catch((error: unknown) => {
      if (opening === attempt) opening = undefined;
      if (error instanceof SetupError) throw error;
      throw new SetupError(`The journal ${name} did not open: ${errorMessage(error).replace(/\s+/g, " ")}. ${cure}`);
    });
    return (opening = attempt);
  }

  function query(sql: string, values: SqlValue[]): Promise<SqlRow[]> {
    const rows = open().then((connection) => connection.query(sql, values));
    inFlight.add(rows);
    return rows.finally(() => inFlight.delete(rows));
  }

  return {
    name,
    open: () => open().then(() => {}),
    insert: async (entry) => (await query(INSERT, toValues(entry))).length === 1,
    update: async (entry) => (await query(UPDATE, toValues(entry))).length === 1,
    get: async (key) => (await query(`${SELECT} WHERE key = $1`, [escapeText(key)])).map(fromRow)[0],
    async due(now, limit, bot) {
      const [filter, values] = bot === undefined ? ["", []] : ["AND bot = $3", [escapeText(bot)]];
      const sql = `${SELECT} WHERE due_at <= $1 ${filter} ORDER BY due_at, key LIMIT $2`;
      return (await query(sql, [whole(now), whole(limit), ...values])).map(fromRow);
    },
    async list(states) {
      const slots = states.map((_, index) => `$${index + 1}`).join(", ") || "NULL";
      return (await query(`${SELECT} WHERE state IN (${slots}) ORDER BY created_at, key`, [...states])).map(fromRow);
    },
    async prune(before) {
      for (let count = 0; ;) {
        const { length } = await query(PRUNE, [whole(Math.ceil(before))]);
        count += length;
        if (length < PRUNE_BATCH) return count;
      }
    },
    async spend(id, untilMs) {
      // Here, because a bot that never writes has no recovery to prune for it.
      await query(PRUNE_TOKENS, [whole(tokenHorizon(untilMs))]);
      const hash = createHash("sha256").update(escapeText(id)).digest("hex");
      return (await query(SPEND, [hash, whole(untilMs)])).length === 1;
    },
    async close() {
      const closing = opening?.catch(() => undefined);
      opening = undefined;
      await Promise.allSettled(inFlight);
      await (await closing)?.close();
    },
  };
}

/** The migrations that a store at `version` still needs. */
export function migrationsAfter(version: number, migrations: readonly string[], name: string): readonly string[] {
  if (version <= migrations.length) return migrations.slice(version);
  throw new SetupError(
    `The journal ${name} has schema version ${version}, and this Holdline reads up to ${migrations.length}. Upgrade Holdline.`,
  );
}

/** The nearest value at or below that a 64-bit column takes, also for Infinity. */
function whole(value: number): number {
  return Math.max(Number.MIN_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, Math.floor(value)));
}
