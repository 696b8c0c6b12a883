import { sleep } from "../../core/deadline.js";
import { isOpen, type JournalEntry } from "../../journal/journal.js";
import type { Settlement } from "../results.js";
import { reconcile, type Subject, WRITE_TIMEOUT_SECS } from "./hooks.js";
import { askJournal, Lease, type Store, wallTime } from "./lease.js";

const POLL_MS = 200;
const MAX_ROUNDS = 3;

/**
 * Gets the right to run a write. If its key is taken, it gives what `reconcile` says instead, unless the earlier write
 * is known to have changed nothing. The stored outcome is never used: it may be undone, or another tenant's.
 * Throws if the journal fails.
 */
export async function claim(
  store: Store,
  subject: Subject,
  entry: JournalEntry,
): Promise<Lease | Settlement | "unknown"> {
  let version = 0;
  let outcome: JournalEntry["outcome"] = null;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const lease = await Lease.take(store, { ...entry, version, outcome });
    if (lease) return lease;
    const found = await awaitHolder(store, entry.key, subject.tool.timeoutSecs ?? WRITE_TIMEOUT_SECS);
    version = found?.version ?? 0;
    const failed = found?.state === "refused" || found?.state === "not-done";
    if (!found || (failed && !found.outcome?.reused)) continue;
    outcome = { status: "unknown", reused: true };
    const inFlight = isOpen(found.state) && found.leaseUntil > wallTime(store);
    const verdict = await reconcile(store, subject);
    if (verdict === "unknown" && !isOpen(found.state)) {
      const cause = `An earlier write has this key (${entry.key}), and reconcile cannot tell whether it stands`;
      const error = new Error(`${cause}, so this one was not run. If tenants can share a key, give each a name.`);
      store.onError(error, `Tool ${subject.tool.name}`);
    }
    if (verdict !== "not-done") return verdict;
    // "Not done" proves nothing while another process is still running it.
    if (inFlight) break;
  }
  return "unknown";
}

async function awaitHolder(store: Store, key: string, secs: number): Promise<JournalEntry | undefined> {
  const until = store.clock.now() + secs * 1000;
  for (;;) {
    const found = await askJournal(store, (journal) => journal.get(key));
    if (found?.state !== "running" || found.leaseUntil <= wallTime(store) || store.clock.now() >= until) return found;
    await sleep(store.clock, POLL_MS);
  }
}
