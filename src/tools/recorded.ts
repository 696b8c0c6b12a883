import { errorMessage } from "../core/error-message.js";
import type { Journal, JournalEntry } from "../journal/journal.js";
import { type Codec, type Outside, unrecorded } from "../pipeline/outside.js";
import { declined, isError, isNotDone, isReply, notDone, notFound, refused, type Reply, reply } from "./results.js";
import type { Args, ToolContext, ToolDefinition } from "./tool.js";
import { compact } from "./values/compact.js";
import { notData } from "./values/not-data.js";

const CALLBACKS = ["run", "readBack", "reconcile", "idempotencyKey", "filler", "onDone"] as const;

interface ResultJson {
  kind: "reply" | "not_found" | "refused" | "not_done" | "error" | "value";
  say?: string | undefined;
  silent?: unknown;
  run_llm?: boolean | undefined;
  value?: unknown;
}

/** What a callback gave or threw, as far as the runtime reads it. */
const results: Codec<unknown> = {
  encode(value): ResultJson {
    // Compacted, a Response or a promise would replay as a success.
    const given = isError(value) ? value : (notData(value) ?? value);
    if (isReply(given)) {
      return { kind: "reply", say: given.say, silent: given.silent && compact(given.silent), run_llm: given.runLlm };
    }
    const { outcome, runLlm } = declined(given) ?? {};
    if (outcome)
      return { kind: outcome.status as "refused", say: outcome.say, silent: outcome.silent, run_llm: runLlm };
    if (isError(given)) return { kind: isNotDone(given) ? "not_done" : "error", value: errorMessage(given) };
    return { kind: "value", value: typeof given === "string" ? given : compact(given) };
  },
  decode(json) {
    const { kind, say = "", silent, run_llm: runLlm, value } = json as ResultJson;
    if (kind === "not_done") return notDone(String(value));
    if (kind === "value" || kind === "error") return kind === "value" ? value : new Error(String(value));
    return { reply, not_found: notFound, refused }[kind](say, { silent, runLlm } as Reply);
  },
};

const thrown: Codec<unknown> = {
  encode: (given) => results.encode(declined(given) || isNotDone(given) ? given : new Error(errorMessage(given))),
  decode: (json) => results.decode(json),
};

/** The same tools, with each callback asked through `outside`, so that a replay runs none of them. */
export function recordedTools(tools: Map<string, ToolDefinition>, outside: Outside): Map<string, ToolDefinition> {
  if (outside === unrecorded) return tools;
  const wrap = (tool: ToolDefinition): ToolDefinition => {
    const wrapped = CALLBACKS.flatMap((name) => {
      const callback = tool[name];
      if (typeof callback !== "function") return [];
      const ask = (args: Args, context: ToolContext): unknown =>
        outside.ask<unknown, string>(
          `${tool.name}.${name}`,
          (progress) => Reflect.apply(callback, tool, [args, { ...context, progress }]),
          { tool: { name: tool.name, callback: name }, onItem: context.progress, result: results, error: thrown },
        );
      return [[name, ask] as const];
    });
    return { ...tool, ...Object.fromEntries(wrapped) };
  };
  return new Map([...tools].map(([name, tool]) => [name, wrap(tool)]));
}

/** The entry may be another call's, so its arguments and identity are left out. */
const entries: Codec<JournalEntry | undefined> = {
  encode: (entry) => entry && { ...entry, request: null },
  decode: (json) => json as JournalEntry | undefined,
};

/** The same journal, with what a call asks of it going through `outside`. */
export function recordedJournal(journal: Journal, outside: Outside): Journal {
  if (outside === unrecorded) return journal;
  const asked: Pick<Journal, "insert" | "update" | "get"> = {
    insert: async (entry) => outside.ask("journal.insert", () => journal.insert(entry)),
    update: async (entry) => outside.ask("journal.update", () => journal.update(entry)),
    get: async (key) => outside.ask("journal.get", () => journal.get(key), { result: entries }),
  };
  return { ...journal, ...asked };
}
