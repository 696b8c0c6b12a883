import { errorMessage } from "../core/error-message.js";
import type { Journal } from "./journal.js";
import { migrate } from "./postgres-schema.js";
import { runStatement, STATEMENT_TIMEOUT_MS } from "./postgres-transaction.js";
import { sqlJournal } from "./sql-journal.js";

const CONNECT_TIMEOUT_MS = 3000;
const CURE = "Check the URL, that the server is up, and that its user may create tables.";

/** A journal that several replicas share. It keeps no session state, so it works behind a transaction pooler. */
export function postgresJournal(url: string): Journal {
  const name = withoutSecrets(url);
  return sqlJournal(name, CURE, async () => {
    const { default: pg } = await import("pg");
    const pool = new pg.Pool({
      connectionString: url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      // For a server that has gone silent, or a pooler with none free, where no timeout of the server's can fire.
      query_timeout: STATEMENT_TIMEOUT_MS + 500,
      allowExitOnIdle: true,
      pipeline: true,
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
      query: (sql, values) => runStatement(pool, sql, values).catch(withCause),
      close: () => pool.end(),
      tiebreak: "key",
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
