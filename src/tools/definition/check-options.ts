import { z } from "zod";
import { SetupError } from "../../core/setup-error.js";
import { checkOptions, option } from "../../core/options.js";
import { MAX_SPEECH_CHARS } from "../../speech/speech-stream.js";

const NAME = "must be 1 to 64 letters, digits, _ or -";

/** The options of `tool()` that a tool which brings its own `run` takes too. */
export const COMMON_SHAPE = {
  name: z.string(NAME).regex(/^[\w-]{1,64}$/, NAME),
  description: option.text,
  effect: z.enum(["read", "write"], 'must be "read" or "write"').optional(),
  parameters: z.unknown().optional(),
  examples: option.texts.optional(),
  timeoutSecs: option.secs.optional(),
  timeout_secs: option.secs.optional(),
  cancelOnInterruption: option.flag.optional(),
  cancel_on_interruption: option.flag.optional(),
  background: z.strictObject({ say: option.text }, "must be { say: sentence }").optional(),
  filler: z
    .union([option.text, option.texts, option.callback], "must be a line, a list of lines or a function")
    .optional(),
  errors: z
    .strictObject(
      { timeout: option.text, failure: option.text, unknown: option.text },
      "must be { timeout, failure, unknown }",
    )
    .partial()
    .optional(),
  issued: option.texts.optional(),
  pii: option.texts.optional(),
  unspoken: option.texts.optional(),
  shareResult: option.flag.optional(),
  readBack: option.callback.optional(),
  reconcile: option.callback.optional(),
  idempotencyKey: option.callback.optional(),
  repeatable: option.flag.optional(),
  onDone: option.callback.optional(),
};
const TOOL_SHAPE = {
  ...COMMON_SHAPE,
  run: option.callback.optional(),
  client: z.literal(true, "must be true, or left out").optional(),
};

type Given = Partial<Record<keyof typeof TOOL_SHAPE, unknown>>;

export function checkToolOptions(options: unknown): void {
  const name = (options as Given | undefined)?.name;
  const owner = typeof name === "string" ? `Tool ${JSON.stringify(name)}` : "tool()";
  checkOptions(owner, TOOL_SHAPE, options);
  const conflict = conflictIn(options as Given);
  if (conflict) throw new SetupError(`${owner}: ${conflict}`);
}

function conflictIn(given: Given): string | undefined {
  const has = (key: keyof Given): boolean => given[key] !== undefined;
  for (const [ours, pipecat] of [
    ["timeoutSecs", "timeout_secs"],
    ["cancelOnInterruption", "cancel_on_interruption"],
  ] as const) {
    if (has(ours) && has(pipecat)) return `\`${ours}\` and \`${pipecat}\` are the same option. Keep one.`;
  }
  if (has("client")) {
    if (has("run")) return "the browser runs a `client` tool. Remove `run` or `client`.";
    const stray = given.effect === "write" ? "effect" : (["readBack", "pii"] as const).find(has);
    if (stray) return `a \`client\` tool cannot have that \`${stray}\`. Give it a \`run\` on the server instead.`;
  } else if (!has("run")) {
    return "`run` is missing. Give it the function that does the work.";
  }
  if (has("unspoken") && !has("readBack")) return "`unspoken` goes with `readBack`. Remove it.";
  const lines = [given.filler, ...Object.values(given.errors ?? {}), ...Object.values(given.background ?? {})].flat();
  if (lines.some((line) => typeof line === "string" && line.length > MAX_SPEECH_CHARS)) {
    return `a line in \`filler\`, \`errors\` or \`background\` is over ${MAX_SPEECH_CHARS} characters. Shorten it.`;
  }
  if (given.effect !== "write") {
    const stray = (["reconcile", "idempotencyKey", "repeatable", "onDone"] as const).find(has);
    return stray && `\`${stray}\` is for writes. Add effect: "write", or remove it.`;
  }
  if (!has("readBack")) return "a write needs `readBack`. Give it a function that returns the question to ask first.";
  if (has("idempotencyKey") && !has("reconcile")) {
    return (
      "a write with its own `idempotencyKey` needs `reconcile`, or a later call would be told of a change that has since " +
      "been undone. Add a `reconcile` that looks the change up, or remove `idempotencyKey`."
    );
  }
  if ((given.cancelOnInterruption ?? given.cancel_on_interruption) === true) {
    return "a started write is never cancelled. Remove `cancelOnInterruption`.";
  }
  return undefined;
}
