import { createHash } from "node:crypto";
import type { ToolOutcome } from "../../core/conversation.js";
import { isTooDeep, type Leaf, mapLeaves } from "../../core/fields.js";
import { isRemovableId } from "../../speech/speech-stream.js";
import { isIdField } from "../issued.js";
import type { ToolDefinition } from "../tool.js";

const DATE_OR_TIME = /^\d{4}-\d\d-\d\d|^\d\d?:\d\d/;

/**
 * The ids that tools have given the model in this call, to be cut from what it says. An id such as 48213 could not be
 * told from any other number, so the model gets a stand-in for it.
 */
export class SilentIds {
  /** Each as the model knows it. */
  readonly values = new Set<string>();
  /** By stand-in. */
  readonly #real = new Map<string, string | number>();

  constructor(private readonly tools: () => Iterable<ToolDefinition>) {}

  /** Notes the ids in an outcome, and gives it as the model may see it. */
  hide(outcome: ToolOutcome): ToolOutcome {
    if (!outcome.silent) return outcome;
    const issued = [...this.tools()].flatMap(({ spec }) => spec.issued);
    const silent = mapLeaves(outcome.silent, (value, name) => {
      if (!isIdField(name, issued) || typeof value === "boolean") return value;
      const shown = isRemovableId(String(value)) ? value : /* guard: stand-in */ standInFor(name, value);
      if (shown === undefined) return value;
      if (shown !== value) {
        this.#real.set(String(shown), value);
        for (const form of rewritten(shown)) this.values.add(form);
      }
      /* guard: silent-ids */ this.values.add(String(shown));
      return shown;
    });
    return { ...outcome, silent: silent as ToolOutcome["silent"] };
  }

  /** A model's arguments, with the real id in the place of each stand-in. */
  restore(args: unknown): unknown {
    if (this.#real.size === 0 || isTooDeep(args)) return args;
    return mapLeaves(args, (value) => {
      const real = this.#real.get(String(value));
      return real === undefined ? value : typeof value === "string" ? String(real) : real;
    });
  }
}

/** How a model may write a stand-in for a listener. The caller would take it for their real number. */
function rewritten(standIn: Leaf): string[] {
  if (typeof standIn === "number") return [standIn.toLocaleString("en-US")];
  const tag = /^ref_(\w{6})$/.exec(String(standIn))?.[1];
  return tag ? [`ref ${tag}`, `ref-${tag}`, tag] : [];
}

/** It depends on the id alone, so that each processor works out the same one. A date or a time may be said. */
function standInFor(name: string, id: string | number): Leaf | undefined {
  const hash = createHash("sha256").update(`${name}=${id}`).digest();
  // A schema that takes a number takes no text.
  if (typeof id === "number") return 100_000_000 + (hash.readUInt32BE() % 900_000_000);
  if (id.trim() === "" || DATE_OR_TIME.test(id)) return undefined;
  const tag = hash.toString("hex", 0, 3);
  // The model may need a word's meaning to choose among ids.
  return /\p{L}/u.test(id) ? `ref_${id.replace(/[^\p{L}\p{N}]+/gu, "_")}_${tag.slice(0, 3)}` : `ref_${tag}`;
}
