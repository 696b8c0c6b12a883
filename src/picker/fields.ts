import type { JsonSchema, ToolSpec } from "../core/conversation.js";
import { combined, merged } from "../core/json-schema/merge.js";
import { patternOf } from "../core/json-schema/pattern.js";
import { at as valueAt, entriesOf, hasType, isObject as isRecord, listOf } from "../core/json-schema/subschemas.js";
import { within } from "../core/json-schema/within.js";
import { isCommon, sameStem, wordsOf } from "./words/common-words.js";

/** On a longer value, a pattern that backtracks could hold up every call. */
const QUICK_CHARS = 16;
const MAX_MATCH_MS = 10;

export type Kind = "id" | "text" | "range" | "datetime" | "date" | "code" | "time" | "choice" | "number" | "boolean";
export type Arguments = Record<string, unknown>;

/** One thing that can be asked for. An object's members are fields of their own, unless it is a range of days. */
export interface Field {
  path: string[];
  name: string;
  /** Fields of different tools with one key share what the caller gave. */
  key: string;
  kind: Kind;
  schema: JsonSchema;
  /** Required with no default, if the object that holds it is given. */
  required: boolean;
  /** It lies in an object that may be left out. */
  inOptional: boolean;
  fallback: unknown;
  /** An array, of which `schema` describes one item. */
  list: boolean;
  past: boolean;
  choices: unknown[];
  /** Words by which a caller might name it. */
  cues: string[];
}

export interface Tool extends ToolSpec {
  fields: Field[];
}

export { isRecord, valueAt };

const valuesOf = (schema: JsonSchema): unknown[] =>
  Array.isArray(schema.enum) ? schema.enum : "const" in schema ? [schema.const] : [];

/** Follows references, and takes a union as its constants or else its first member. */
function resolve(node: unknown, root: JsonSchema, depth = 0): JsonSchema {
  if (!isRecord(node) || depth > 8) return {};
  const { anyOf, oneOf, ...own } = merged(node, root);
  const members = listOf(anyOf ?? oneOf)
    .filter(isRecord)
    .map((member) => resolve(member, root, depth + 1))
    .filter((member) => member.type !== "null");
  const constants = members.flatMap(valuesOf);
  return combined([members[0] ?? {}, constants.length ? { enum: constants } : {}, own]);
}

function kindOf(schema: JsonSchema, name = ""): Kind {
  if (valuesOf(schema).length) return "choice";
  if (hasType(schema, "boolean")) return "boolean";
  if (hasType(schema, "integer") || hasType(schema, "number")) return "number";
  if (schema.format === "date" || schema.format === "time") return schema.format;
  if (schema.format === "date-time") return "datetime";
  if (schema.format === "email") return "text";
  if (typeof schema.pattern === "string") return kindByPattern(patternOf(schema.pattern));
  return /^(number|id|code|reference|zip|postcode|phone|pin)$/.test(wordsOf(name).at(-1) ?? "") ? "code" : "text";
}

/** zod gives a time or a local date-time no `format`, and people write their own patterns for both. */
function kindByPattern(pattern: RegExp): Kind {
  const fits = (...samples: string[]): boolean => samples.some((sample) => pattern.test(sample));
  if (fits("Ann Fox")) return "text";
  if (fits("1430", "2027")) return "code";
  if (fits("14:30", "14:30:00", "14:30:00.000")) return "time";
  if (fits("2027-03-09")) return fits("20-27") ? "code" : "date";
  return fits("2027-03-09T14:30:00") ? "datetime" : "code";
}

function cuesOf(name: string, schema: JsonSchema): string[] {
  const question = typeof schema.ask === "string" ? wordsOf(schema.ask).filter((word) => !isCommon(word)) : [];
  const own = wordsOf(name).filter((word) => !isCommon(word) || /^(from|to|in|out)$/.test(word));
  const direction = own.some((word) => /^(origin|source|start|departure|pickup|in)$/.test(word))
    ? ["from"]
    : own.some((word) => /^(to|destination|target|end|return|out)$/.test(word))
      ? ["to", "into", "until"]
      : [];
  const cues = [...own, ...question.slice(0, 2), ...direction];
  return [...new Set(cues.some((cue) => /^(birth|born$|dob$)/.test(cue)) ? [...cues, "birth", "born", "dob"] : cues)];
}

function fieldsOf(spec: ToolSpec, parent: JsonSchema, above: string[], inOptional: boolean): Field[] {
  return entriesOf(parent.properties).flatMap(([name, node]) => {
    const outer = resolve(node, spec.parameters);
    const list = hasType(outer, "array");
    const schema = list ? { ...outer, ...resolve(outer.items, spec.parameters) } : outer;
    const path = [...above, name];
    const fallback = outer.default ?? valueAt(parent.default, [name]);
    const required = [parent.required].flat().includes(name) && fallback === undefined;
    const members = entriesOf(schema.properties).map(([, member]) => resolve(member, spec.parameters));
    const range = members.length === 2 && members.every((member) => kindOf(member) === "date");
    if (members.length && !range && !list) {
      // A schema may refer to itself.
      return above.length < 3 ? fieldsOf(spec, schema, path, inOptional || !required) : [];
    }
    const kind = !above.length && spec.issued.includes(name) ? "id" : range ? "range" : kindOf(schema, name);
    const past = [schema, parent, ...members].some((part) => part.past === true);
    const choices = valuesOf(schema).filter((choice) => choice !== null);
    const key = [path.join("."), kind, past, list].join();
    const cues = cuesOf(name, schema);
    return { path, name, key, kind, schema, required, inOptional, fallback, list, past, choices, cues };
  });
}

export function toTool(spec: ToolSpec): Tool {
  return { ...spec, fields: fieldsOf(spec, resolve(spec.parameters, spec.parameters), [], false) };
}

export const takes = (tool: Tool | undefined, field: Field): boolean =>
  !!tool?.fields.some(({ key }) => key === field.key);
export const isComingDay = ({ kind, past }: Field): boolean => /date|range/.test(kind) && !past;
export const isTextOrCode = ({ kind }: Field): boolean => kind === "text" || kind === "code";

export function setValue(args: Arguments, path: readonly string[], value: unknown): void {
  const parent = path.slice(0, -1).reduce((node, key) => (node[key] ??= {}) as Arguments, args);
  parent[path.at(-1)!] = value;
}

/** Whether a value, perhaps given for another tool, is within this field's limits. */
export function accepts(field: Field, value: unknown): boolean {
  if (Array.isArray(value)) return value.every((item) => accepts(field, item));
  if (field.kind === "choice") return field.choices.includes(value);
  const limit = (name: string, otherwise: number): number => Number(field.schema[name] ?? otherwise);
  if (typeof value === "number") {
    if (hasType(field.schema, "integer") && !hasType(field.schema, "number") && !Number.isInteger(value)) return false;
    const above = value >= limit("minimum", -Infinity) && value > limit("exclusiveMinimum", -Infinity);
    return above && value <= limit("maximum", Infinity) && value < limit("exclusiveMaximum", Infinity);
  }
  if (typeof value !== "string") return value !== undefined;
  if (value.length < limit("minLength", 1) || value.length > limit("maxLength", Infinity)) return false;
  const { pattern } = field.schema;
  if (typeof pattern !== "string") return true;
  const matches = (): boolean => patternOf(pattern).test(value);
  return value.length <= QUICK_CHARS ? matches() : within(MAX_MATCH_MS, matches) === true;
}

/** Whether a word is one by which the caller names this field. */
export function isCue(field: Field, word: string): boolean {
  return field.cues.some((cue) => sameStem(cue, word));
}
