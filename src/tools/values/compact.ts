export const MAX_RESULT_CHARS = 4000;
const MAX_DEPTH = 12;

interface Limits {
  items: number;
  fields: number;
  chars: number;
  depth: number;
}

interface Walk {
  left: number;
  ancestors: Set<unknown>;
  /** Listing the keys of a huge object is slow, so it is done once for all the tries. */
  keys: Map<object, unknown[]>;
}

/** Lists give way first, since their first items show the shape of the rest. */
const LADDER: readonly Limits[] = [
  { items: Infinity, fields: Infinity, chars: Infinity, depth: MAX_DEPTH },
  ...[200, 100, 50, 30, 20, 10].map((items) => ({ items, fields: items + 40, chars: 3000, depth: MAX_DEPTH })),
  { items: 10, fields: 40, chars: 1000, depth: 8 },
  { items: 5, fields: 30, chars: 300, depth: 6 },
  { items: 3, fields: 20, chars: 120, depth: 5 },
  { items: 2, fields: 10, chars: 80, depth: 4 },
  { items: 1, fields: 5, chars: 60, depth: 3 },
  { items: 1, fields: 2, chars: 30, depth: 1 },
];

/** Any value as JSON data of at most `maxChars`, cut by structure, with a count wherever something was left out. */
export function compact(value: unknown, maxChars: number = MAX_RESULT_CHARS): unknown {
  const keys = new Map<object, unknown[]>();
  for (const limits of LADDER) {
    // Each value takes a character at least, so a walk that has visited more than `maxChars` can stop.
    const walk = { left: maxChars, ancestors: new Set<unknown>(), keys };
    const cut = shrink(value, limits, walk) ?? null;
    if (walk.left > 0 && JSON.stringify(cut).length <= maxChars) return cut;
  }
  return "[too large to show]";
}

function shrink(given: unknown, limits: Limits, walk: Walk): unknown {
  if (--walk.left <= 0) return null;
  if (ArrayBuffer.isView(given) && given.byteLength > MAX_RESULT_CHARS) return `[${given.byteLength} bytes omitted]`;
  const toJSON = (given as { toJSON?: unknown } | null | undefined)?.toJSON;
  const value: unknown = typeof toJSON === "function" ? toJSON.call(given) : given;
  if (typeof value === "string") return clip(value, limits.chars);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (typeof value !== "object" || value === null) return value;
  if (walk.ancestors.has(value)) return "[circular]";
  if (walk.ancestors.size >= limits.depth) return "[nested too deeply]";

  walk.ancestors.add(value);
  const inner = (item: unknown): unknown => shrink(item, limits, walk);
  let cut: unknown;
  if (Array.isArray(value) || value instanceof Set) {
    const items: unknown[] = Array.isArray(value) ? value : [...value];
    const kept = items.slice(0, Math.min(limits.items, walk.left)).map((item) => inner(item) ?? null);
    cut = items.length > kept.length ? [...kept, { omitted_items: items.length - kept.length }] : kept;
  } else {
    const isMap = value instanceof Map;
    const fields: unknown[] = walk.keys.get(value) ?? (isMap ? [...value.keys()] : Object.keys(value));
    walk.keys.set(value, fields);
    const kept = fields
      .slice(0, Math.min(limits.fields, walk.left))
      .map((key) => [key, inner(isMap ? value.get(key) : Reflect.get(value, key as string))]);
    if (fields.length > kept.length) kept.push(["omitted_fields", fields.length - kept.length]);
    cut = Object.fromEntries(kept.filter(([, item]) => item !== undefined));
  }
  walk.ancestors.delete(value);
  return cut;
}

function clip(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const kept = text.slice(0, chars).replace(/[\uD800-\uDBFF]$/, "");
  return `${kept} [${text.length - kept.length} more characters omitted]`;
}
