import type { Clock, Timer } from "../../core/clock.js";
import { withDeadline } from "../../core/deadline.js";
import { isOpen, type Journal, type JournalEntry } from "../../journal/journal.js";

const JOURNAL_TIMEOUT_SECS = 3;
const LEASE_MS = 10_000;
const RENEW_MS = 3000;

/** Where writes are kept. Its clock is the server's, not a call's, because a write outlives a hang-up. */
export interface Store {
  journal: Journal;
  clock: Clock;
  onError: (error: unknown, what: string, origin?: { toolCallId?: string }) => void;
}

export function wallTime(store: Pick<Store, "clock">): number {
  return store.clock.date().getTime();
}

export function askJournal<T>(store: Omit<Store, "onError">, ask: (journal: Journal) => Promise<T>): Promise<T> {
  const options = { clock: store.clock, secs: JOURNAL_TIMEOUT_SECS, what: "The journal" };
  return withDeadline(options, () => ask(store.journal));
}

/** Where an entry goes when a later write takes its key while it still has something to record. */
export function displacedKey({ key, createdAt }: JournalEntry): string {
  return `${key}-${createdAt}`;
}

type Changes = Partial<Pick<JournalEntry, "state" | "outcome" | "request" | "dueAt">>;

/** One process's hold on a journal entry. It renews itself, and retries a change until the journal has it. */
export class Lease {
  #entry: JournalEntry;
  /** As this process last stored it. */
  #stored: JournalEntry;
  #released = false;
  #renewal: Timer | undefined;
  #saving: Promise<void> = Promise.resolve();
  readonly #lost = new AbortController();
  /** Aborts on finding that another process has given the write up, or has taken it back from recovery. */
  readonly lost: AbortSignal = this.#lost.signal;
  readonly #recovering: boolean;

  private constructor(
    private readonly store: Store,
    entry: JournalEntry,
  ) {
    this.#entry = this.#stored = entry;
    this.#recovering = entry.state !== "running";
    this.#renewLater();
  }

  /** Any replica may have taken the write over by now. */
  get expired(): boolean {
    return this.#stored.leaseUntil <= wallTime(this.store);
  }

  /** Stores `entry` over the version that it names, or as new for version 0. Undefined if another process was first. */
  static async take(store: Store, entry: JournalEntry): Promise<Lease | undefined> {
    const held = next(entry, wallTime(store), false);
    const storing = entry.version === 0 ? store.journal.insert(held) : store.journal.update(held);
    try {
      return (await askJournal(store, () => storing)) ? new Lease(store, held) : undefined;
    } catch (error) {
      // If it lands after all, it must not look like a write that may have run.
      const undo = async (): Promise<void> => {
        if (await storing) await new Lease(store, held).release({ state: "not-done", request: null, dueAt: null });
      };
      if (entry.state === "running") undo().catch(() => {});
      throw error;
    }
  }

  /** Resolves after one try, stored or not. */
  save(changes: Changes): Promise<void> {
    const reused = changes.state !== "done" && this.#entry.outcome?.reused;
    this.#entry = { ...this.#entry, ...changes };
    if (reused && changes.outcome) this.#entry.outcome = { ...changes.outcome, reused };
    return (this.#saving = this.#saving.then(() => this.#try()));
  }

  release(changes: Changes & Pick<JournalEntry, "dueAt">): Promise<void> {
    this.#released = true;
    return this.save(changes);
  }

  async #try(): Promise<void> {
    this.#renewal?.cancel();
    const released = this.#released;
    try {
      await askJournal(this.store, (journal) => this.#write(journal));
      if (released) return;
    } catch (error) {
      this.store.onError(error, "The journal");
    }
    this.#renewLater();
  }

  async #write(journal: Journal): Promise<void> {
    if (await this.#put(journal, this.#stored.version)) return;
    // Someone else wrote meanwhile. What they settled stands, unless this process saw the write succeed.
    const current = await this.#find(journal);
    const givenUp = !current || current.state === "not-done" || current.state === "refused";
    if (this.#entry.state !== "done" || (givenUp && this.#stored.state === "done")) {
      // Recovery gives way, since the process that ran the write may be alive after all.
      if (givenUp || this.#recovering) return this.#lost.abort(new Error("Another process has settled the write"));
      if (!isOpen(current.state)) return;
    }
    if (!(await this.#put(journal, current?.version ?? 0)))
      throw new Error("Another process keeps changing this entry");
    if (!givenUp) return;
    const { key, tool } = this.#entry;
    const clash = `Write ${key} went through after it had been settled as not done, so the caller may have made it twice`;
    this.store.onError(new Error(`${clash}. Check your backend.`), `Tool ${tool}`);
  }

  /** This write's entry as it is now. A later write's under the same key is never touched. */
  async #find(journal: Journal): Promise<JournalEntry | undefined> {
    const current = await journal.get(this.#entry.key);
    if (!current || current.createdAt === this.#entry.createdAt) return current;
    this.#entry = { ...this.#entry, key: displacedKey(this.#entry) };
    return journal.get(this.#entry.key);
  }

  async #put(journal: Journal, version: number): Promise<boolean> {
    const entry = next({ ...this.#entry, version }, wallTime(this.store), this.#released);
    const stored = await (version === 0 ? journal.insert(entry) : journal.update(entry));
    if (stored) this.#stored = entry;
    return stored;
  }

  #renewLater(): void {
    this.#renewal = this.store.clock.after(RENEW_MS, () => void this.save({}));
  }
}

function next(entry: JournalEntry, now: number, released: boolean): JournalEntry {
  const hold = released ? { leaseUntil: now } : { leaseUntil: now + LEASE_MS, dueAt: now + LEASE_MS };
  return { ...entry, ...hold, version: entry.version + 1, updatedAt: now };
}
