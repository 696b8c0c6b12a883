import { errorMessage } from "../core/error-message.js";
import { MAX_DEPTH } from "../core/fields.js";
import type { CallContext } from "../pipeline/call-context.js";
import { type Frame, InputTextRawFrame, LLMMessagesAppendFrame } from "../pipeline/frames/index.js";
import type { AskOptions, Outside } from "../pipeline/outside.js";
import { type Secrets, secretsOf } from "../pipeline/secrets.js";
import { declined, isError } from "../tools/results.js";

/** A frame from the line, with no secret number in its words. */
export function admitted(frame: Frame, call: CallContext): Frame {
  const admit = (text: string): string => secretsOf(call).admit(text, call.activity.waitingForKeys, call.language);
  if (frame instanceof InputTextRawFrame) return new InputTextRawFrame(admit(frame.text));
  if (!(frame instanceof LLMMessagesAppendFrame)) return frame;
  const messages = frame.messages.map((message) => ({ ...message, content: admit(message.content) }));
  return new LLMMessagesAppendFrame(messages, frame);
}

/** The same `outside`, with the call's secrets cut from tools' results and from errors before anything keeps them. */
export function scrubbedOutside(outside: Outside, secrets: Secrets): Outside {
  const scrub = <T>(value: T, thrown = false): T => {
    if (!secrets.any) return value;
    // A backend's error often quotes a PIN. A result or a refusal that does so is what its author meant to say.
    const failure = (thrown || isError(value)) && !declined(value);
    return withTexts(value, (text) => secrets.scrub(text, failure)) as T;
  };
  return {
    port: (...args) => outside.port(...args),
    frames: (...args) => outside.frames(...args),
    stream: (...args) => outside.stream(...args),
    read: (...args) => outside.read(...args),
    ask<T, Item>(kind: string, work: (emit: (item: Item) => void) => T | Promise<T>, options?: AskOptions<T, Item>) {
      // With a part of it gone, one write's key could be another's.
      const told = options?.tool !== undefined && options.tool.callback !== "idempotencyKey";
      const onResult = (result: T): T => (told ? scrub(result) : result);
      const onError = (error: unknown): never => {
        throw scrub(error, true);
      };
      const scrubbed = (emit: (item: Item) => void): T | Promise<T> => {
        try {
          const result = work(told ? (item) => emit(scrub(item)) : emit);
          return isThenable(result) ? Promise.resolve(result).then(onResult, onError) : onResult(result);
        } catch (error) {
          return onError(error);
        }
      };
      return outside.ask(kind, scrubbed, options);
    },
  };
}

function isThenable<T>(value: T | Promise<T>): value is Promise<T> {
  return typeof (value as Partial<Promise<T>> | null | undefined)?.then === "function";
}

/** A value with every text in it changed. Only what holds a change is copied, and it keeps its symbols. */
function withTexts(root: unknown, change: (text: string) => string): unknown {
  const seen = new Map<object, unknown>();
  const visit = (value: unknown, depth: number): unknown => {
    if (typeof value === "string") return change(value);
    if (typeof value === "number" || typeof value === "bigint") {
      return change(String(value)) === String(value) ? value : change(String(value));
    }
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || depth > MAX_DEPTH) return value;
    if (seen.has(value)) return seen.get(value);
    // A cycle is cut, since it leads back to what has not been changed.
    seen.set(value, undefined);
    const result = changed(value, (inner) => visit(inner, depth + 1));
    seen.set(value, result);
    return result;
  };
  return visit(root, 0);
}

function changed(value: object, visit: (inner: unknown) => unknown): unknown {
  const differs = (before: unknown, after: unknown): boolean => after !== undefined && !Object.is(before, after);
  if (Symbol.iterator in value || "toJSON" in value) {
    const { toJSON } = value as Partial<Date>;
    const items: unknown[] = toJSON ? [toJSON.call(value)] : isCollection(value) ? [...value] : [];
    const visited = items.map(visit);
    return visited.some((item, i) => differs(items[i], item)) ? (toJSON ? visited[0] : visited) : value;
  }
  const before = { ...value, ...(isError(value) && { message: errorMessage(value), stack: (value as Error).stack }) };
  const fields = Reflect.ownKeys(before).map((key) => {
    const old: unknown = Reflect.get(before, key);
    return { key: visit(key) as PropertyKey, was: key, old, now: visit(old) };
  });
  if (!fields.some(({ key, was, old, now }) => key !== was || differs(old, now))) return value;
  const copy = isError(value) ? Object.assign(new Error(), { name: (value as Error).name }) : {};
  return Object.assign(copy, Object.fromEntries(fields.map(({ key, now }) => [key, now])));
}

function isCollection(value: object): value is Iterable<unknown> {
  return Array.isArray(value) || "size" in value;
}
