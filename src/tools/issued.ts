import { canonical, fieldsNamed, leaves } from "../core/fields.js";

/** The `silent` values returned so far in one call. */
export class IssuedValues {
  readonly #returned: unknown[] = [];

  add(silent: unknown): void {
    if (silent) this.#returned.push(silent);
  }

  /** The first of the `issued` arguments whose value no tool returned under that name. */
  invented(args: unknown, issued: readonly string[]): string | undefined {
    const known = new Set(keysIn(this.#returned, issued));
    return [...fieldsNamed(args, issued)].find(([name, value]) =>
      keysOf(name, value).some((key) => !known.has(key)),
    )?.[0];
  }
}

function keysIn(silent: unknown, names: readonly string[]): string[] {
  return [...fieldsNamed(silent, names)].flatMap(([name, value]) => [...keysOf(name, value), ...keysIn(value, names)]);
}

function keysOf(name: string, value: unknown): string[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  // A model may quote a numeric id, so 7 and "7" are the same.
  return items
    .filter((item) => item !== null && item !== undefined)
    .map((item) => `${name}=${canonical(typeof item === "number" ? String(item) : item)}`);
}

/** The fields of `silent` that are never spoken: those listed in some `issued`, and those named like an id. */
export function isIdField(name: string, issued: readonly string[]): boolean {
  return issued.includes(name) || /(_id|Id)$/.test(name);
}

export function silentIds(silent: unknown, issued: readonly string[]): [name: string, id: string][] {
  return [...leaves(silent)].filter(([name]) => isIdField(name, issued)).map(([name, value]) => [name, String(value)]);
}
