import { types } from "node:util";

/** Past this many objects, a result is mostly left out anyway. */
const MAX_OBJECTS = 50_000;

export function isError(value: unknown): boolean {
  return value instanceof Error || types.isNativeError(value);
}

/** An object literal of any realm, or one with no prototype. */
export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The error for a result that holds a failure or unfinished work, which would show as `{}` and pass for a success. */
export function notData(result: unknown): TypeError | undefined {
  const found = new Map<unknown, string>([[result, ""]]);
  let error: TypeError | undefined;
  for (const [value, path] of found) {
    const problem = problemWith(value);
    // Nobody else will wait for it, and an unhandled rejection would stop the process.
    if (types.isPromise(value)) value.catch(() => {});
    if (problem) error ??= new TypeError(`The result${path && `'s \`${path.slice(1)}\``} is ${problem}`);
    else if (typeof value === "object" && value !== null) {
      for (const [key, item] of partsOf(value)) {
        if (found.size >= MAX_OBJECTS) break;
        if (Object(item) === item && !found.has(item)) found.set(item, `${path}.${String(key)}`.slice(0, 200));
      }
    }
  }
  return error;
}

function partsOf(value: object): Iterable<[unknown, unknown]> {
  if (ArrayBuffer.isView(value) || "toJSON" in value) return [];
  if (Array.isArray(value) || types.isMap(value)) return value.entries();
  if (types.isSet(value)) return [...value].entries();
  const fields = Object.keys(value)
    .slice(0, MAX_OBJECTS)
    .map((key): [string, unknown] => [key, Reflect.get(value, key)]);
  // A record's methods are left out harmlessly, so long as there is a record.
  const data = fields.filter(([, item]) => typeof item !== "function");
  return data.length > 0 ? data : fields;
}

function problemWith(value: unknown): string | undefined {
  if (typeof value === "function") return "a function. Call it, and return what it gives.";
  if (typeof value !== "object" || value === null) return undefined;
  const { then, status, message, [Symbol.toStringTag]: tag } = value as Record<PropertyKey, unknown>;
  if (isError(value)) return `an error: ${String(message)}`;
  if (typeof then === "function") return "a promise. Await it.";
  if (tag === "Response") return `a Response with status ${String(status)}. Check that, and return its data.`;
  if (Symbol.asyncIterator in value) return "a stream. Read it, and return its data.";
  const isCollection = Array.isArray(value) || types.isMap(value) || types.isSet(value) || ArrayBuffer.isView(value);
  if (isCollection || isPlain(value) || "toJSON" in value || Object.keys(value).length > 0) return undefined;
  return `an object of the kind ${typeof tag === "string" ? tag : value.constructor?.name}, with no fields to show. Return plain data.`;
}
