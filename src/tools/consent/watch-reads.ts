import { isPlain } from "../values/not-data.js";
import type { Args } from "../tool.js";

/** A spread copies symbols too, so a read of this one shows that the whole object was copied. */
const COPIED = Symbol("copied");

/** One value in a tool's arguments, and what a callback did with it. */
export interface Use {
  path: readonly (string | number)[];
  value: unknown;
  /** `copied` is a read that came only from a spread or from `JSON.stringify`. */
  how: "read" | "copied" | "unread";
}

/**
 * A copy of some arguments that notes which of them are read. It has getters, since `structuredClone` refuses a proxy.
 * @example const { view, uses } = watchReads({ amount: 9000 });
 */
export function watchReads(args: Args): { view: Args; uses: () => Use[] } {
  const found: (() => Use)[] = [];
  const watch = (source: object, path: Use["path"]): object => {
    const isList = Array.isArray(source);
    const view = isList ? [] : {};
    let copies = 0;
    for (const [key, value] of Object.entries(source) as [string, unknown][]) {
      const inner = [...path, isList ? Number(key) : key];
      const isBranch = Array.isArray(value) || isPlain(value);
      let shown = isBranch ? watch(value as object, inner) : value;
      let reads = 0;
      if (!isBranch)
        found.push(() => ({ path: inner, value, how: reads > copies ? "read" : reads ? "copied" : "unread" }));
      const access = { get: () => (reads++, shown), set: (next: unknown) => void (shown = next) };
      Object.defineProperty(view, key, { ...access, enumerable: true, configurable: true });
    }
    const get = (): void => {
      copies++;
    };
    if (!isList) Object.defineProperty(view, COPIED, { get, enumerable: true });
    if (!("toJSON" in view)) Object.defineProperty(view, "toJSON", { get });
    return view;
  };
  return { view: watch(args, []) as Args, uses: () => found.map((use) => use()) };
}
