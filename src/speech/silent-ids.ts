import { type Reader, type Scan, TextFilter } from "./markup/reader.js";
import { stripMarkup } from "./markup/strip-markup.js";

const WORD = /[\p{L}\p{N}]/u;

/** Whether an id can be removed from speech with no risk of removing an ordinary word, number, date or time. */
export function isRemovableId(id: string): boolean {
  if (!/\p{L}/u.test(id)) return false;
  if (/[\p{L}\d]_+[\p{L}\d]/u.test(id)) return true;
  if (!/\d/.test(id)) return !/\s/.test(id) && (id.match(/\p{Ll}\p{Lu}/gu) ?? []).length >= 3;
  const isQuantity = /^\d[\d:.,]{0,7}[ -]?\p{Ll}+$|^\d[\d:.]{0,4} ?[AP]M$/u.test(id);
  const isTimestamp = /^\d{4}-\d\d-\d\dT[\d:.+Z-]+$/.test(id);
  const isPhrase = /\s/.test(id) && !/\p{L}\d/u.test(id);
  return !isQuantity && !isTimestamp && !isPhrase;
}

/** A filter that drops these ids where they stand as whole tokens, in any case. The set may grow. */
export function silentIdFilter(ids: ReadonlySet<string>): TextFilter {
  let size = 0;
  let byInitial = new Map<string, string[]>();

  function startingWith(initial: string): string[] {
    if (ids.size !== size) {
      size = ids.size;
      byInitial = new Map();
      // Ids are looked for in text that has lost its markup, so they lose theirs too.
      const cleaned = [...ids].map((id) => stripMarkup(id).trim().toLowerCase());
      for (const id of cleaned.sort((a, b) => b.length - a.length)) {
        byInitial.set(id.charAt(0), [...(byInitial.get(id.charAt(0)) ?? []), id]);
      }
    }
    return byInitial.get(initial.toLowerCase()) ?? [];
  }

  return new TextFilter(function* (reader, write) {
    let last = "";
    for (let next = yield* reader.at(0); next !== ""; next = yield* reader.at(0)) {
      const length = WORD.test(last) ? 0 : yield* idLength(reader, startingWith(next));
      if (length === 0) write(next);
      reader.skip(length || 1);
      last = next;
    }
  });
}

function* idLength(reader: Reader, ids: string[]): Scan<number> {
  for (const id of ids) {
    if ((yield* reader.has(id)) && !WORD.test(yield* reader.at(id.length))) return id.length;
  }
  return 0;
}
