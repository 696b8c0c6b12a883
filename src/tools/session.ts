import type { Call } from "../core/call.js";
import type { Clock } from "../core/clock.js";
import { type Deadline, DeadlineError, withDeadline } from "../core/deadline.js";
import { isTooDeep, MAX_DEPTH } from "../core/fields.js";
import { shielded } from "../core/listeners.js";
import type { Language } from "../speech/language.js";
import { MAX_SPEECH_CHARS, speechParts } from "../speech/speech-stream.js";
import { lostInSpeech, MAX_READ_BACK_CHARS } from "./consent/read-back.js";
import type { ReadBackContext } from "./consent/whole-read-back.js";
import { describeIssues } from "./definition/parameters.js";
import { IssuedValues, silentIds } from "./issued.js";
import { differOnlyInExtras } from "./json-schema/extras.js";
import { ReadCall } from "./read-call.js";
import { declined, returned, type Settlement, spoken } from "./results.js";
import type { Args, ToolContext, ToolDefinition } from "./tool.js";
import { WRITE_TIMEOUT_SECS } from "./writes/hooks.js";
import type { Store } from "./writes/lease.js";
import type { Ledger } from "./writes/ledger.js";
import type { WriteListener } from "./writes/write.js";

/** For validation and a read-back, which a short `timeoutSecs` for `run` should not starve. */
const PREPARE_TIMEOUT_SECS = 5;
/** A filler plays to its end, and the result waits for it. */
const MAX_PROGRESS_CHARS = 1000;

interface SessionOptions {
  call: Call;
  clock: Clock;
  ledger: Ledger;
  onError: Store["onError"];
}

/** What may change in the course of a call. */
interface SessionSettings {
  tools: ReadonlyMap<string, ToolDefinition>;
  language: Language;
  readTimeoutSecs: number;
}

/** A call whose arguments are valid. */
export interface Checked {
  tool: ToolDefinition;
  args: Args;
  input: Args;
  idempotencyKey: string;
}

/** How one tool call is tied to whoever made it. */
export interface Hooks {
  /** Goes with its errors. */
  toolCallId?: string;
  signals: readonly AbortSignal[];
  progress: (sentence: string) => void;
  onDeadline: (deadline: Deadline) => void;
}

/** The tool policy of one call, with no knowledge of frames. No method rejects: each failure is a settlement. */
export class ToolSession {
  readonly #issued = new IssuedValues();
  readonly #silentIds = new Set<string>();
  #lastWrite: Checked | undefined;

  constructor(
    private readonly options: SessionOptions,
    private readonly settings: () => SessionSettings,
  ) {}

  /** `offered` names the tools that the model was given, if those are not all. */
  async check(name: string, input: unknown, hooks: Hooks, offered?: readonly string[]): Promise<Checked | Settlement> {
    const { tools } = this.settings();
    const names = offered ?? [...tools.keys()];
    const tool = names.includes(name) ? tools.get(name) : undefined;
    if (!tool) return invalid(`There is no such tool. Use one of: ${names.join(", ")}.`);
    if (typeof input === "string") return invalid("The arguments were not a whole JSON object. Send the call again.");
    if (isTooDeep(input)) return invalid(`The arguments are nested more than ${MAX_DEPTH} deep. Send simpler ones.`);
    return this.#guarded(tool, PREPARE_TIMEOUT_SECS, hooks, async () => {
      const { data: args, error } = await tool.schema.safeParseAsync(input);
      if (error) return invalid(`Wrong arguments. ${describeIssues(error)}`);
      const invented = this.#issued.invented(args, tool.spec.issued);
      if (/* guard: issued-ids */ invented)
        return invalid(`${invented}: no tool has returned that value in this call. Look it up first.`);
      return { tool, args, input: input as Args, idempotencyKey: this.options.ledger.keyFor(tool, args) };
    });
  }

  /**
   * Renders the read-back, unless an earlier call of the same response became the proposal, or an earlier write already
   * answers this one. It may set `checked.idempotencyKey`.
   */
  async propose(checked: Checked, hooks: Hooks, earlierProposed: Promise<boolean>): Promise<Settlement> {
    if (await earlierProposed) return NOT_RUN;
    const { tool, args } = checked;
    const secs = tool.background ? PREPARE_TIMEOUT_SECS : Math.max(tool.timeoutSecs ?? 0, PREPARE_TIMEOUT_SECS);
    const render = async (signal: AbortSignal): Promise<Settlement> => {
      if (tool.idempotencyKey) {
        const own = await tool.idempotencyKey(args, this.#context(checked, hooks, signal));
        checked.idempotencyKey = this.options.ledger.keyFrom(someText(own, "idempotencyKey"), tool, args);
      }
      const { language } = this.settings();
      const context: ReadBackContext = {
        ...this.#context(checked, hooks, signal),
        language,
        silentIds: this.#silentIds,
      };
      const say = someText(await tool.readBack?.(args, context), "readBack");
      if (say.length > MAX_READ_BACK_CHARS) this.#tooLong(tool, hooks, "read-back", MAX_READ_BACK_CHARS);
      const lost = lostInSpeech(say, args, language);
      if (lost) return invalid(lost);
      const note = "Nothing has run. It runs by itself if the caller says yes, so do not call it again for that.";
      return { outcome: { status: "awaiting_consent", say, note }, runLlm: false };
    };
    return this.#sayable(tool, hooks, this.#earlier(checked) ?? (await this.#guarded(tool, secs, hooks, render)));
  }

  /** The deadline of a tool's `run`. */
  secsFor(tool: ToolDefinition): number {
    return tool.timeoutSecs ?? (tool.effect === "write" ? WRITE_TIMEOUT_SECS : this.settings().readTimeoutSecs);
  }

  /** `run` stands in for the tool's own, for a tool that the browser runs. */
  async read(checked: Checked, hooks: Hooks, run = checked.tool.run): Promise<Settlement> {
    const { tool, args } = checked;
    let call: ReadCall | undefined;
    const settlement = await this.#guarded(tool, this.secsFor(tool), hooks, async (signal) => {
      call = new ReadCall(this.options.call, signal);
      return returned(await run?.(args, { ...this.#context(checked, hooks, signal), call: call.view }));
    });
    call?.settle(["ok", "not_found", "refused"].includes(settlement.outcome.status));
    return this.#sayable(tool, hooks, settlement);
  }

  /** Only for a proposal that the caller has agreed to. */
  commit(checked: Checked, hooks: Hooks, listener: Omit<WriteListener, "onDeadline">): void {
    const { tool, args, input, idempotencyKey } = checked;
    // An earlier write may have turned out done while this one was being read back.
    const earlier = this.#earlier(checked);
    const onOutcome = (settlement: Settlement): void => listener.onOutcome(this.#sayable(tool, hooks, settlement));
    if (earlier) return onOutcome(earlier);
    this.#lastWrite = checked;
    const { phrases } = this.settings().language;
    const context = { call: this.options.call, idempotencyKey, progress: this.#progress(tool, hooks), phrases };
    const { onDeadline, toolCallId } = hooks;
    this.options.ledger.commit({ tool, args, context }, input, phrases, {
      ...listener,
      onOutcome,
      onDeadline,
      toolCallId,
    });
  }

  /** Asks a `filler` function for its line, and reports that as progress. It never holds up the tool. */
  async askFiller(checked: Checked, hooks: Hooks): Promise<void> {
    const { filler } = checked.tool;
    if (typeof filler !== "function") return;
    // The deadline that `collectDigits` pauses must stay the tool's own.
    const line = await this.#guarded(
      checked.tool,
      PREPARE_TIMEOUT_SECS,
      { ...hooks, onDeadline() {} },
      async (signal) => filler(checked.args, this.#context(checked, hooks, signal)),
    );
    if (typeof line === "string" && line) this.#progress(checked.tool, hooks)(line);
  }

  /** Notes the ids that a settlement issues, and leaves a sentence with nothing speakable in it to the model. */
  accept({ outcome, runLlm }: Settlement): Settlement {
    this.#issued.add(outcome.silent);
    const issued = [...this.settings().tools.values()].flatMap(({ spec }) => spec.issued);
    for (const [, id] of silentIds(outcome.silent, issued)) this.#silentIds.add(id);
    const { say, ...rest } = outcome;
    if (say === undefined || speechParts(say, this.settings().language).length > 0) return { outcome, runLlm };
    return { outcome: { ...rest, result: returned(say).outcome.result }, runLlm: true };
  }

  #earlier({ tool, args, input }: Checked): Settlement | undefined {
    if (tool.effect !== "write") return undefined;
    const last = this.#lastWrite;
    const isRepeat = last?.tool.name === tool.name && differOnlyInExtras(tool.spec.parameters, last.input, input);
    return this.options.ledger.answerFor(tool, isRepeat ? last.args : args, this.settings().language.phrases);
  }

  #context({ tool, idempotencyKey }: Checked, hooks: Hooks, signal: AbortSignal): ToolContext {
    const { phrases } = this.settings().language;
    return { signal, idempotencyKey, progress: this.#progress(tool, hooks), call: this.options.call, phrases };
  }

  #progress(tool: ToolDefinition, hooks: Hooks): Hooks["progress"] {
    return (line) =>
      line?.length > MAX_PROGRESS_CHARS
        ? this.#tooLong(tool, hooks, "progress line", MAX_PROGRESS_CHARS)
        : hooks.progress(line);
  }

  /** A sentence that is too long to say changes no outcome. A stock line or the model tells it in fewer words. */
  #sayable(tool: ToolDefinition, hooks: Hooks, settlement: Settlement): Settlement {
    const { say = "", ...outcome } = settlement.outcome;
    if (say.length <= MAX_SPEECH_CHARS) return settlement;
    this.#tooLong(tool, hooks, "sentence", MAX_SPEECH_CHARS);
    const { phrases } = this.settings().language;
    const { result } = returned(say).outcome;
    if (outcome.status === "ok" && tool.effect === "read") return { outcome: { ...outcome, result }, runLlm: true };
    const stock = { ok: phrases.done, not_found: phrases.notFound }[outcome.status as string] ?? phrases.refused;
    return { outcome: { ...outcome, result, say: stock }, runLlm: settlement.runLlm };
  }

  #tooLong(tool: ToolDefinition, { toolCallId }: Hooks, what: string, limit: number): void {
    const error = new RangeError(`Its ${what} is over ${limit} characters, so it is not said`);
    this.options.onError(error, `Tool ${tool.name}`, { toolCallId });
  }

  async #guarded<T>(
    tool: ToolDefinition,
    secs: number,
    { signals, onDeadline, toolCallId }: Hooks,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | Settlement> {
    const { clock } = this.options;
    const { language } = this.settings();
    try {
      return await withDeadline({ clock, secs, signals, what: "It" }, (deadline) => {
        onDeadline(deadline);
        return work(shielded(deadline.signal, this.options.onError));
      });
    } catch (error) {
      if (signals.some((signal) => signal.aborted)) return CANCELLED;
      const refusal = declined(error);
      if (refusal) return refusal;
      this.options.onError(error, `Tool ${tool.name}`, { toolCallId });
      return error instanceof DeadlineError
        ? spoken("timeout", tool.errors?.timeout ?? language.phrases.timeout)
        : spoken("failed", tool.errors?.failure ?? language.phrases.failure);
    }
  }
}

export const CANCELLED: Settlement = {
  outcome: { status: "cancelled", note: "The caller interrupted. Call it again if it is still wanted." },
  runLlm: false,
};

const NOT_RUN: Settlement = {
  outcome: { status: "not_run", note: "An earlier call needs the caller's yes first. Make this one again afterwards." },
  runLlm: true,
};

/** What a background tool's call settles as at once. */
export function inBackground(say: string): Settlement {
  const note = "It goes on in the background, and its result will follow. Do not call it again.";
  return { outcome: { status: "running", say, note }, runLlm: false };
}

function invalid(error: string): Settlement {
  return { outcome: { status: "invalid", error }, runLlm: true };
}

function someText(value: unknown, callback: string): string {
  if (typeof value === "string" && value.trim() !== "") return value;
  throw new TypeError(`${callback} must return some text`);
}
