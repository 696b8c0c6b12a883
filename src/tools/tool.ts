import type { z } from "zod";
import type { Call, Tool } from "../core/call.js";
import type { JsonSchema, ToolOutcome, ToolSpec } from "../core/conversation.js";
import type { Phrases } from "../speech/language.js";
import { wholeReadBack } from "./consent/whole-read-back.js";
import { checkToolOptions } from "./definition/check-options.js";
import { readParameters } from "./definition/parameters.js";

const TOOL = Symbol.for("holdline.tool");
const BACKGROUND_TIMEOUT_SECS = 60;

/** What each callback of a tool gets after its arguments. */
export interface ToolContext<State = Record<string, unknown>> {
  /** Aborts when the result is no longer wanted. */
  signal: AbortSignal;
  /** Send it to the backend with a write. It is the same in `run`, `reconcile` and `onDone`. */
  idempotencyKey: string;
  /** A short sentence about how the work is going, spoken when there is room. It does not extend the deadline. */
  progress: (sentence: string) => void;
  call: Call<State>;
  /** The stock lines of the call's language. Absent when a write is settled later, with no caller on the line. */
  phrases?: Phrases;
}

/** A function of a tool's validated arguments. */
export type Callback<Args, State, Result> = (args: Args, context: ToolContext<State>) => Result | Promise<Result>;

/** The options that every kind of tool has. */
export interface CommonOptions<Parameters, Args, State> {
  /** What the model calls it by. */
  name: string;
  /** Say when to call it, and when not to. */
  description: string;
  /** A zod object or a JSON Schema. Default: no arguments. */
  parameters?: Parameters;
  /** A few things that a caller would say to want this tool. Default: none. */
  examples?: readonly string[];
  /** The deadline of `run`, in seconds. Default 5; 2.5 for an eager read; 60 in the background. */
  timeoutSecs?: number;
  /** Pipecat's name for `timeoutSecs`, with the same seconds and default. */
  timeout_secs?: number;
  /** A barge-in aborts `run`. Default: true for a read that is not in the background. */
  cancelOnInterruption?: boolean;
  /** Pipecat's name for `cancelOnInterruption`, with the same default. */
  cancel_on_interruption?: boolean;
  /** Says `say` now and lets the conversation go on. The result is spoken later, at a pause. Default: off. */
  background?: { say: string };
  /** Said while it runs. With `[]` it gets only neutral lines, and only after a silence. Default: stock lines. */
  filler?: string | readonly string[] | Callback<Args, State, string>;
  /** What the caller hears when it ends in each of these ways. Default: stock lines. */
  errors?: { timeout?: string; failure?: string; unknown?: string };
  /** Arguments that must equal a `silent` value of the same name, returned earlier in this call. Default: none. */
  issued?: readonly (keyof Args & string)[];
  /** Arguments kept out of logs, metrics, client events and the settled journal, as the result then is. Default: none. */
  pii?: readonly (keyof Args & string)[];
  /** Arguments that the caller need not hear. Any other that `readBack` leaves out is added to it. Default: none. */
  unspoken?: readonly (keyof Args & string)[];
  /** The caller's browser gets the result, and not only its status. Default false. */
  shareResult?: boolean;
}

/** The options of a tool that changes nothing. */
export interface ReadOptions<Args, State> {
  /** Default "read". */
  effect?: "read";
  /** Does the work. Return `reply()` to be spoken as it is, or data for the model to phrase. */
  run: Callback<Args, State, unknown>;
  /** A question that the caller must say yes to first, as for a write. Default: none. */
  readBack?: Callback<Args, State, string>;
}

/** The options of a tool that runs in the browser. */
export interface ClientOptions {
  /** Default "read". */
  effect?: "read";
  /** The browser runs it, through `registerFunctionCallHandler`. It is not offered on a phone call. */
  client: true;
}

/** The options of a tool that changes something. */
export interface WriteOptions<Args, State> {
  /** It runs only with the caller's consent, and is kept in the journal. */
  effect: "write";
  /** The question that the caller must hear to its end, and say yes to, before `run`. */
  readBack: Callback<Args, State, string>;
  /** Makes the change. Send the context's `idempotencyKey` with it. */
  run: Callback<Args, State, unknown>;
  /** Only reads. Gives a `reply()` or "done", "not-done" (it never will be) or "unknown". Default: "unknown". */
  reconcile?: Callback<Args, State, unknown>;
  /** A key that holds across calls, in place of the default one. It needs `reconcile`. */
  idempotencyKey?: Callback<Args, State, string>;
  /** The same arguments again are a new write. Default false. */
  repeatable?: boolean;
  /** Runs silently, at least once, when the write is known to be done. Default: none. */
  onDone?: (args: Args, context: ToolContext<State> & { outcome: ToolOutcome }) => unknown;
}

/** The arguments that a tool with these `parameters` gets. */
export type ArgsOf<Parameters> = Parameters extends z.ZodType ? z.output<Parameters> : Args;

/** The options of `tool()`. */
export type ToolOptions<Parameters, State> = CommonOptions<Parameters, ArgsOf<Parameters>, State> &
  (ReadOptions<ArgsOf<Parameters>, State> | WriteOptions<ArgsOf<Parameters>, State> | ClientOptions);

/** A tool's arguments, by name. */
export type Args = Record<string, unknown>;

export type { Tool };

/** A tool with its options and its checked schema, as a transport or a processor sees it. */
export interface ToolDefinition
  extends
    Tool,
    Partial<Omit<WriteOptions<Args, Args>, "effect">>,
    Pick<CommonOptions<unknown, Args, Args>, "background" | "filler" | "errors" | "timeoutSecs" | "shareResult"> {
  readonly spec: ToolSpec;
  readonly schema: z.ZodType<Args>;
  readonly cancelOnInterruption: boolean;
  readonly pii: readonly string[];
  readonly client?: boolean;
}

/**
 * Defines a tool that the model can call. It throws if an option is wrong.
 * @example tool({ name: "hours", description: "Use for opening hours.", run: () => reply("Nine to five.") })
 */
export function tool<Parameters extends z.ZodType | JsonSchema = JsonSchema, State = Record<string, unknown>>(
  options: ToolOptions<Parameters, State>,
): Tool {
  checkToolOptions(options);
  const {
    name,
    description,
    effect = "read",
    examples = [],
    issued = [],
    pii = [],
    unspoken = [],
    background,
  } = options;
  const { readBack } = options as Partial<ToolDefinition>;
  const { schema, json } = readParameters(name, options.parameters, { issued, pii, unspoken });
  const cancel = options.cancelOnInterruption ?? options.cancel_on_interruption;
  const definition: ToolDefinition = {
    ...(options as Partial<ToolDefinition>),
    name,
    description,
    effect,
    pii,
    schema,
    ...(readBack && { readBack: wholeReadBack(readBack.bind(options), json, [...issued, ...unspoken]) }),
    spec: { name, description, parameters: json, examples, issued },
    timeoutSecs: options.timeoutSecs ?? options.timeout_secs ?? (background && BACKGROUND_TIMEOUT_SECS),
    cancelOnInterruption: cancel ?? (effect === "read" && !background),
  };
  return Object.assign(definition, { [TOOL]: true });
}

export function isTool(value: unknown): value is ToolDefinition {
  return typeof value === "object" && value !== null && TOOL in value;
}

export function definitionsOf(tools: readonly Tool[] = []): Map<string, ToolDefinition> {
  return new Map(tools.filter(isTool).map((each) => [each.name, each]));
}
