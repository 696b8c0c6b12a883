import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../core/error-message.js";
import { SetupError } from "../core/setup-error.js";
import { type Journal, type JournalEntry, tokenHorizon, type WriteState } from "./journal.js";
import { COLUMNS, escapeText, fromRow, type SqlRow, type SqlValue, toValues } from "./sql-rows.js";

export const LOCK_WAIT_MS = 1500;
/** The rows in one statement of a long job. Few enough that a write never waits long behind it. */
const BATCH = 250;

/** An open database with the current schema. Each query is one statement, committed when it resolves. */
export interface SqlConnection {
  query(sql: string, values: SqlValue[]): Promise<SqlRow[]>;
  close(): Promise<void>;
  /** The column that orders rows whose indexed columns are equal. */
  tiebreak: "rowid" | "key";
}

const SLOTS = "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11";
const SELECT = `SELECT ${COLUMNS} FROM holdline_writes`;
const INSERT = `INSERT INTO holdline_writes (${COLUMNS}) VALUES (${SLOTS}) ON CONFLICT (key) DO NOTHING RETURNING key`;
const UPDATE = `UPDATE holdline_writes SET (${COLUMNS}) = (${SLOTS}) WHERE key = $1 AND version = $2 - 1 RETURNING key`;
// PostgreSQL checks only the outer condition again on a row that changed meanwhile. Its "+ 0" keeps it off the index,
// through which each batch would read every expired row.
const PRUNE = `DELETE FROM holdline_writes WHERE due_at + 0 IS NULL AND updated_at + 0 < $1 AND key IN (
  SELECT key FROM holdline_writes WHERE due_at IS NULL AND updated_at < $1 ORDER BY due_at, updated_at LIMIT ${BATCH}
) RETURNING key`;
// Stored keys are printable ASCII, so DEL sorts after whatever follows the prefix.
const FIND = `${SELECT} WHERE key >= $1 AND key < $1 || '\x7f' ORDER BY key LIMIT $2`;
const SPEND = "INSERT INTO holdline_tokens (id, expires_at) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING RETURNING id";
const PRUNE_TOKENS = `DELETE FROM holdline_tokens
  WHERE id IN (SELECT id FROM holdline_tokens WHERE expires_at < $1 LIMIT ${BATCH}) RETURNING id`;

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

  /** One batch of a long job. After a full one it rests, so that other processes get the file's lock. */
  async function batch(sql: string, values: SqlValue[]): Promise<SqlRow[]> {
    const start = performance.now();
    const rows = await query(sql, values);
    if (rows.length === BATCH) await sleep(performance.now() - start);
    return rows;
  }

  async function* inState(state: WriteState): AsyncGenerator<JournalEntry, undefined> {
    const { tiebreak } = await open();
    const select = `SELECT ${COLUMNS}, ${tiebreak} AS tiebreak FROM holdline_writes WHERE state = $1`;
    const order = `ORDER BY created_at, ${tiebreak} LIMIT ${BATCH}`;
    let rows = await batch(`${select} ${order}`, [state]);
    for (;;) {
      yield* rows.map(fromRow);
      const last = rows[BATCH - 1];
      if (!last) return;
      const past = `created_at >= $2 AND (created_at > $2 OR ${tiebreak} > $3)`;
      rows = await batch(`${select} AND ${past} ${order}`, [state, Number(last.created_at), last.tiebreak ?? null]);
    }
  }

  return {
    name,
    open: () => open().then(() => {}),
    insert: async (entry) => (await query(INSERT, toValues(entry))).length === 1,
    update: async (entry) => (await query(UPDATE, toValues(entry))).length === 1,
    get: async (key) => (await query(`${SELECT} WHERE key = $1`, [escapeText(key)])).map(fromRow)[0],
    find: async (prefix, limit) => (await query(FIND, [escapeText(prefix), whole(limit)])).map(fromRow),
    async due(now, limit, bot, after = { dueAt: -Infinity, key: "" }) {
      const [filter, name] = bot === undefined ? ["", []] : ["AND bot = $5", [escapeText(bot)]];
      const past = "due_at >= $3 AND (due_at > $3 OR key > $4)";
      const sql = `${SELECT} WHERE due_at <= $1 AND ${past} ${filter} ORDER BY due_at, key LIMIT $2`;
      const values = [whole(now), whole(limit), whole(Number(after.dueAt)), escapeText(after.key), ...name];
      return (await query(sql, values)).map(fromRow);
    },
    async list(states) {
      const slots = states.map((_, index) => `$${index + 1}`).join(", ") || "NULL";
      return (await query(`${SELECT} WHERE state IN (${slots}) ORDER BY created_at, key`, [...states])).map(fromRow);
    },
    scan: (states) => oldestFirst(states.map(inState)),
    async prune(before) {
      for (let count = 0; ;) {
        const { length } = await batch(PRUNE, [whole(Math.ceil(before))]);
        count += length;
        // Another batch would open a journal that has been closed.
        if (length < BATCH || !opening) return count;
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

/** Merges lists that are each oldest first. */
async function* oldestFirst(lists: AsyncGenerator<JournalEntry, undefined>[]): AsyncIterable<JournalEntry> {
  const heads = await Promise.all(lists.map(async (list) => ({ list, entry: (await list.next()).value })));
  for (;;) {
    const [head] = heads.filter(({ entry }) => entry).sort((a, b) => a.entry!.createdAt - b.entry!.createdAt);
    if (!head?.entry) return;
    yield head.entry;
    head.entry = (await head.list.next()).value;
  }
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
