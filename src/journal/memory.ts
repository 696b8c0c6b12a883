import { type Journal, type JournalEntry, tokenHorizon } from "./journal.js";

/**
 * A journal that lasts only as long as the process, for tests.
 * @example const call = await testCall(bot, { journal: memoryJournal() });
 */
export function memoryJournal(): Journal {
  const rows = new Map<string, string>();
  const tokens = new Map<string, number>();
  const read = (row: string): JournalEntry => JSON.parse(row) as JournalEntry;
  const all = (): JournalEntry[] => [...rows.values()].map(read);
  const get = (key: string): JournalEntry | undefined => (rows.has(key) ? read(rows.get(key)!) : undefined);
  const put = (entry: JournalEntry): boolean => Boolean(rows.set(entry.key, JSON.stringify(entry)));
  const list: Journal["list"] = async (states) =>
    all()
      .filter((entry) => states.includes(entry.state))
      .sort((a, b) => a.createdAt - b.createdAt);
  return {
    name: "memory",
    async open() {},
    insert: async (entry) => !rows.has(entry.key) && put(entry),
    update: async (entry) => get(entry.key)?.version === entry.version - 1 && put(entry),
    get: async (key) => get(key),
    find: async (prefix, limit) =>
      all()
        .filter(({ key }) => key.startsWith(prefix))
        .slice(0, limit),
    due: async (now, limit, bot, after) =>
      all()
        .filter((entry) => entry.dueAt !== null && entry.dueAt <= now && (bot === undefined || entry.bot === bot))
        .filter((entry) => !after || byDue(entry, after) > 0)
        .sort(byDue)
        .slice(0, limit),
    list,
    async *scan(states) {
      yield* await list(states);
    },
    prune: async (before) =>
      all().filter((entry) => entry.dueAt === null && entry.updatedAt < before && rows.delete(entry.key)).length,
    async spend(id, untilMs) {
      const horizon = tokenHorizon(untilMs);
      for (const [each, until] of tokens) if (until < horizon) tokens.delete(each);
      return !tokens.has(id) && Boolean(tokens.set(id, untilMs));
    },
    async close() {},
  };
}

function byDue(a: Pick<JournalEntry, "dueAt" | "key">, b: typeof a): number {
  return Number(a.dueAt) - Number(b.dueAt) || Number(a.key > b.key) - Number(a.key < b.key);
}
