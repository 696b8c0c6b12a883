import { canonical } from "../../core/fields.js";
import type { Journal, JournalEntry, WriteOrigin, WriteRequest } from "../../journal/journal.js";
import { displacedKey } from "./lease.js";
import { isSameBot, UNNAMED } from "./origin.js";

/**
 * The journal as a call must write to it, given that other bots and tenants may too. This lies below a recording,
 * which holds no other call's request, and must replay in any program.
 */
export function sharing(journal: Journal, origin?: () => WriteOrigin | undefined): Journal {
  const marked = (entry: JournalEntry): JournalEntry => {
    const mark = entry.bot === UNNAMED && entry.request && origin?.();
    return mark && entry.request ? { ...entry, request: { ...entry.request, origin: mark } } : entry;
  };
  return {
    ...journal,
    insert: (entry) => journal.insert(marked(entry)),
    async update(given) {
      const entry = marked(given);
      const earlier = entry.state === "running" ? await journal.get(entry.key) : undefined;
      // One tenant's "not done" says nothing of another's unfinished write with that key, so recovery keeps that one.
      const replaces = earlier?.version === entry.version - 1 && earlier.request && entry.request;
      if (replaces && !isSameTenant(earlier.request!, entry.request!)) {
        await journal.insert({ ...earlier, key: displacedKey(earlier) });
      }
      return journal.update(entry);
    },
  };
}

function isSameTenant(a: WriteRequest, b: WriteRequest): boolean {
  if (a.origin && b.origin && !isSameBot(a.origin, b.origin)) return false;
  return a.call.to === b.call.to && canonical(a.call.params) === canonical(b.call.params);
}
