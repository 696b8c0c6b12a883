import { LRUCache } from "lru-cache";
import type { JournalEntry } from "../../journal/journal.js";
import { askJournal, type Store, wallTime } from "./lease.js";

const PAGE = 250;
/** After reading everything that is due, only what is newly due is read for this long for each entry. */
const REREAD_MS_EACH = 10;
/** Covers a replica whose clock is behind, and a commit that was slow. */
const OVERLAP_MS = 5000;
const MAX_FOREIGN = 100_000;

/** The entries that are due, in the order in which recovery should take them. */
export class Backlog {
  readonly #waiting = new Map<string, JournalEntry>();
  readonly #taken = new Set<string>();
  /** The version of each entry that was found to be another bot's. */
  readonly #foreign = new LRUCache<string, number>({ maxSize: MAX_FOREIGN, sizeCalculation: () => 1 });
  readonly #foreignBots = new Set<string>();
  /** Least urgent first. Undefined when it needs sorting again. */
  #order: JournalEntry[] | undefined;
  #readUntil = 0;
  #rereadAt = -Infinity;

  constructor(
    private readonly store: Omit<Store, "onError">,
    private readonly bot: string | undefined,
  ) {}

  get size(): number {
    return this.#waiting.size;
  }

  async refill(signal: AbortSignal): Promise<void> {
    const { store, bot } = this;
    const now = wallTime(store);
    const everything = store.clock.now() >= this.#rereadAt;
    let after: Pick<JournalEntry, "dueAt" | "key"> | undefined;
    if (!everything) after = { dueAt: this.#readUntil - OVERLAP_MS, key: "" };
    let count = 0;
    do {
      const page = await askJournal(store, (journal) => journal.due(now, PAGE, bot, after));
      for (const entry of page) {
        const { key, version } = entry;
        if (!this.#taken.has(key) && this.#foreign.get(key) !== version) this.#waiting.set(key, entry);
      }
      this.#order = undefined;
      count += page.length;
      after = page[PAGE - 1];
    } while (after && !signal.aborted);
    this.#readUntil = now;
    if (everything) this.#rereadAt = store.clock.now() + count * REREAD_MS_EACH;
  }

  /**
   * Gives the most urgent entries to `work`: the newest, since a caller may be waiting for those. Names that have
   * proved to be other bots' go last.
   */
  async take(count: number, work: (entry: JournalEntry) => Promise<void>): Promise<void> {
    const rank = ({ bot }: JournalEntry): number => (this.#foreignBots.has(bot) ? 0 : 1);
    this.#order ??= [...this.#waiting.values()].sort((a, b) => rank(a) - rank(b) || a.createdAt - b.createdAt);
    const workOn = (entry: JournalEntry): Promise<void> => {
      this.#waiting.delete(entry.key);
      this.#taken.add(entry.key);
      return work(entry).finally(() => this.#taken.delete(entry.key));
    };
    await Promise.all(this.#order.splice(-count).reverse().map(workOn));
  }

  /** Leaves another bot's entry out from now on, unless it changes. */
  passOver({ key, version, bot, request }: JournalEntry): void {
    this.#foreign.set(key, version);
    if (request?.origin || this.#foreignBots.has(bot)) return;
    this.#foreignBots.add(bot);
    this.#order = undefined;
  }

  /** After a failure, which may have dropped entries that were taken. */
  reset(): void {
    this.#waiting.clear();
    this.#order = undefined;
    this.#rereadAt = -Infinity;
  }
}
