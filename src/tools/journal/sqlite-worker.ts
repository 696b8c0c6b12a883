import { parentPort, workerData } from "node:worker_threads";
import { errorMessage } from "../../pipeline/error-message.js";
import { SetupError } from "../../pipeline/setup-error.js";
import { LOCK_WAIT_MS } from "./sql-journal.js";
import { SqliteFile } from "./sqlite-file.js";
import { monotonicMs, type ThreadReply, type ThreadRequest } from "./sqlite-thread.js";

const startedMs = monotonicMs();
let file: SqliteFile | undefined;

function answer({ sql, values, sentMs }: Exclude<ThreadRequest, "close">): ThreadReply {
  // Time in the queue counts, so that ten requests behind one lock do not wait ten times over.
  const deadlineMs = Math.max(sentMs, startedMs) + LOCK_WAIT_MS;
  const waitMs = (): number => Math.max(0, deadlineMs - monotonicMs());
  try {
    file ??= new SqliteFile(workerData as string, waitMs);
    return { rows: file.query(sql, values, waitMs) };
  } catch (error) {
    return { error: errorMessage(error), setup: error instanceof SetupError };
  }
}

parentPort?.on("message", (request: ThreadRequest) => {
  if (request !== "close") return parentPort?.postMessage(answer(request));
  file?.close();
  parentPort?.close();
});
