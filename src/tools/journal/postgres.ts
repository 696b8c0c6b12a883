import { errorMessage } from "../../pipeline/error-message.js";
import type { Journal } from "./journal.js";
import { migrate } from "./postgres-schema.js";
import { LOCK_WAIT_MS, sqlJournal } from "./sql-journal.js";
import type { SqlRow } from "./sql-rows.js";

const CONNECT_TIMEOUT_MS = 3000;
const STATEMENT_TIMEOUT_MS = 3000;
const CURE = "Check the URL, that the server is up, and that its user may create tables.";

const SETTINGS = `SET statement_timeout = ${STATEMENT_TIMEOUT_MS}; SET lock_timeout = ${LOCK_WAIT_MS};
  SET idle_in_transaction_session_timeout = ${STATEMENT_TIMEOUT_MS}; SET synchronous_commit = on;
  SET default_transaction_isolation = 'read committed'`;

/** A journal that several replicas share. */
export function postgresJournal(url: string): Journal {
  const name = withoutSecrets(url);
  return sqlJournal(name, CURE, async () => {
    const { default: pg } = await import("pg");
    const pool = new pg.Pool({
      connectionString: url,
      fallback_application_name: "holdline",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      // For a server that has gone silent, and so cannot report its own timeout.
      query_timeout: STATEMENT_TIMEOUT_MS + 500,
      allowExitOnIdle: true,
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, though its types do not say so
      onConnect: (client) => client.query(SETTINGS),
    });
    // A lost connection rejects its query and leaves the pool. It is also emitted, which unheard would end the process.
    pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    try {
      await migrate(pool, name).catch(withCause);
    } catch (error) {
      await pool.end();
      throw error;
    }
    return {
      query: async (sql, values) => (await pool.query<SqlRow>(sql, values).catch(withCause)).rows,
      close: () => pool.end(),
    };
  });
}

function withCause(error: unknown): never {
  // When every address of a host refuses, Node's AggregateError has no message of its own.
  const { errors, detail } = error as { errors?: unknown[]; detail?: string };
  if (errors) throw new Error(errors.map(errorMessage).join(", "));
  // PostgreSQL's detail can quote the row, and so the arguments, which must not reach a log.
  throw detail ? new Error(errorMessage(error)) : error;
}

function withoutSecrets(url: string): string {
  if (!URL.canParse(url)) return "PostgreSQL";
  const { protocol, host, pathname, search, hash } = new URL(url);
  // A later "@" may end a password that was not escaped, and then any part could be a piece of it.
  return `${pathname}${search}${hash}`.includes("@") ? "PostgreSQL" : `${protocol}//${host}${pathname}`;
}
