import type { JsonSchema } from "../../core/conversation.js";
import { canonical } from "../../core/fields.js";
import { at, entriesOf, isObject } from "../../core/json-schema/subschemas.js";
import { compileJsonSchema } from "./compile.js";

const EXTRAS = ["additionalProperties", "unevaluatedProperties"];

/**
 * Whether two sets of valid arguments are the same, but that one has extra fields which the other lacks. An extra is
 * one that an object lets through unchecked, beside those that it lists.
 */
export function differOnlyInExtras(schema: JsonSchema, first: unknown, second: unknown): boolean {
  const closed = JSON.stringify(schema, function (this: unknown, key, value: unknown) {
    const isOpen = EXTRAS.includes(key) && (value === true || (isObject(value) && entriesOf(value).length === 0));
    return isOpen && entriesOf(at(this, ["properties"])).length > 0 ? undefined : value;
  });
  if (closed === JSON.stringify(schema) || clash(first, second)) return false;
  try {
    const listed = compileJsonSchema(JSON.parse(closed) as JsonSchema).schema;
    return canonical(listed.parse(first)) === canonical(listed.parse(second));
  } catch {
    // zod may take what its JSON Schema does not. The write is then read back as a new one.
    return false;
  }
}

/** Whether a field that both have holds different values. */
function clash(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a !== b;
  return Object.entries(a).some(([key, value]) => Object.hasOwn(b, key) && clash(value, Reflect.get(b, key)));
}
