import { Worker } from "node:worker_threads";
import { SetupError } from "../../pipeline/setup-error.js";
import type { SqlConnection } from "./sql-journal.js";
import type { SqlRow, SqlValue } from "./sql-rows.js";

// Always the built file, also when this one runs from src/.
const ENTRY = new URL("../../../dist/tools/journal/sqlite-worker.js", import.meta.url);

/** `sentMs` is on the monotonic clock that all threads share. */
export type ThreadRequest = { sql: string; values: SqlValue[]; sentMs: number } | "close";
export type ThreadReply = { rows: SqlRow[] } | { error: string; setup: boolean };

export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

/** One life of the worker that owns the file. It keeps the process alive only while a reply is awaited. */
export class SqliteThread implements SqlConnection {
  alive = true;
  readonly #worker: Worker;
  readonly #exited: Promise<void>;
  /** The worker answers in order. */
  readonly #waiting: ((reply: ThreadReply) => void)[] = [];

  constructor(file: string) {
    // The parent's flags (--eval, a loader) are not meant for the worker.
    this.#worker = new Worker(ENTRY, { workerData: file, execArgv: [] });
    let cause = "its thread stopped";
    this.#worker.on("error", (error) => (cause = error.message));
    this.#worker.on("message", (reply: ThreadReply) => {
      this.#waiting.shift()?.(reply);
      if (this.alive && this.#waiting.length === 0) this.#worker.unref();
    });
    this.#exited = new Promise((resolve) => {
      this.#worker.on("exit", () => {
        this.alive = false;
        for (const settle of this.#waiting.splice(0)) settle({ error: cause, setup: false });
        resolve();
      });
    });
  }

  query(sql: string, values: SqlValue[]): Promise<SqlRow[]> {
    return new Promise((resolve, reject) => {
      this.#send({ sql, values, sentMs: monotonicMs() });
      this.#waiting.push((reply) => {
        if ("rows" in reply) resolve(reply.rows);
        else reject(reply.setup ? new SetupError(reply.error) : new Error(reply.error));
      });
    });
  }

  close(): Promise<void> {
    this.alive = false;
    this.#send("close");
    return this.#exited;
  }

  #send(request: ThreadRequest): void {
    this.#worker.postMessage(request);
    this.#worker.ref();
  }
}
