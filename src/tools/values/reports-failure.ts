import { isPlain } from "./not-data.js";

/** What a write gave. It throws if that is data which itself says that the write failed. */
export function unlessFailed(data: unknown, cure = "Give the tool a `result` that reads it."): unknown {
  if (!isPlain(data)) return data;
  const isGiven = (value: unknown): boolean =>
    typeof value === "object" ? Object.keys(value ?? {}).length > 0 : Boolean(value);
  const field =
    ["ok", "success"].find((name) => data[name] === false) ??
    ["error", "errors"].find((name) => isGiven(data[name])) ??
    ["status", "result"].find(
      (name) => typeof data[name] === "string" && /^(?:error|fail(?:ed|ure)?)$/i.test(data[name]),
    ) ??
    ["status", "statusCode"].find((name) => typeof data[name] === "number" && data[name] >= 400 && data[name] < 600);
  if (field) throw new Error(`The answer's \`${field}\` reports a failure. ${cure}`);
  return data;
}
