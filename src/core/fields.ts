export type Leaf = string | number | boolean;

/** Every plain value in some JSON, at any depth, with the name of the field that holds it or its list. */
export function* leaves(value: unknown, name = ""): Generator<[name: string, value: Leaf]> {
  if (Array.isArray(value)) for (const item of value) yield* leaves(item, name);
  else if (typeof value === "object" && value !== null) {
    for (const [key, item] of Object.entries(value)) yield* leaves(item, key);
  } else if (value !== null && value !== undefined) yield [name, value as Leaf];
}

/** A copy of some JSON, with each plain value changed. `name` is as in `leaves`. */
export function mapLeaves(value: unknown, change: (value: Leaf, name: string) => Leaf, name = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change, name));
  if (value === null || value === undefined) return value;
  if (typeof value !== "object") return change(value as Leaf, name);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change, key)]));
}

/** The whole value of each field with one of these names, at any depth. */
export function* fieldsNamed(value: unknown, names: readonly string[]): Generator<[name: string, value: unknown]> {
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    if (names.includes(key)) yield [key, item];
    else yield* fieldsNamed(item, names);
  }
}

/** Deeper data would overflow the stack of whatever walks it next. */
export const MAX_DEPTH = 64;

export function isTooDeep(value: unknown, levels: number = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}

/** JSON with sorted keys, so that equal arguments give equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === "bigint") return String(item);
    if (item instanceof Set || item instanceof Map) return [...item];
    if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/** What some text holds as JSON, or `otherwise` if it is not JSON. */
export function jsonIn(text: string, otherwise?: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}
