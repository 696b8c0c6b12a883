import { type LlmRequest, newCallId, parseArguments, type ToolCall } from "../../core/conversation.js";
import { DeadlineError, readStream } from "../../core/deadline.js";
import {
  type Frame,
  FrameDirection,
  type FunctionCall,
  FunctionCallsStartedFrame,
  hasOutcome,
  InterruptionFrame,
  LLMContextFrame,
  LLMFullResponseEndFrame,
  LLMResponseFrame,
  LLMToolNamedFrame,
} from "../../pipeline/frames/index.js";
import { isProgress, probedLlm } from "../../services/probes.js";
import type { LlmEvent, LlmService } from "../../services/types.js";
import { RequestUsage } from "../../services/usage.js";
import { UnopenedReasoning } from "../../speech/markup/unopened-reasoning.js";
import { SilentIds } from "../../tools/values/silent-ids.js";
import { CallProcessor } from "../call-processor.js";
import { type Attempt, BadAnswerError, Failover, FLAG } from "../failover.js";
import { inSlices } from "./in-slices.js";
import { ResponseText } from "./response-text.js";

export const MODEL_TIMEOUT_SECS = 6;
// These two are shorter, so that a caller hears of a hung model within 9 s.
const HEDGE_TIMEOUT_SECS = 5;
const AFTER_STALL_TIMEOUT_SECS = 2;
const MAX_TEXT_CHARS = 20_000;
const MAX_CALLS = 16;

/** Models whose last reply began with reasoning that had no opening tag. Their next one waits for its end. */
const reasonsFirst = new WeakSet<LlmService>();

/** Streams one response at a time. Its calls start only once the whole response has arrived. */
export class LLMProcessor extends CallProcessor<{ llm: LlmService; fallback?: LlmService | undefined }> {
  readonly #usedIds = new Set<string>();
  readonly #ids = new SilentIds(() => this.tools.values());
  #failover: Failover<LlmService> | undefined;
  #run: AbortController | undefined;
  /** Where a retry goes. */
  #next: LlmService | undefined;
  /** The last response began, and then stopped coming. */
  #stalled = false;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof LLMContextFrame) return void this.#respond(frame);
    if (frame instanceof InterruptionFrame) this.#run?.abort();
    else if (hasOutcome(frame)) this.#ids.hide(frame.result);
    this.pushFrame(frame, direction);
  }

  async #respond({ context, retry }: LLMContextFrame): Promise<void> {
    this.#run?.abort();
    const { signal } = (this.#run = new AbortController());
    const { llm: primary, fallback } = this.options;
    const toolsOn = context.toolChoice !== "none";
    const expected = this.outside.read("llm reasons first", () => reasonsFirst.has(primary) || undefined, FLAG);
    const reasoning = new UnopenedReasoning(expected, (text) => this.language.soundsLikeReasoning?.(text) === true);
    const reply = new ResponseText(reasoning, (frame) => this.pushFrame(frame));

    let toolCalls: ToolCall[] = [];
    const onEvent = (event: LlmEvent): void => {
      if (event.type === "tool-call") toolCalls.push({ ...event.call, id: this.#uniqueId(event.call.id) });
      if (event.type === "text" && reply.received + event.text.length > MAX_TEXT_CHARS)
        throw new BadAnswerError(`The response is over ${MAX_TEXT_CHARS} characters`);
      if (toolCalls.length > MAX_CALLS) throw new BadAnswerError(`The response has over ${MAX_CALLS} tool calls`);
      this.atomically(() => {
        if (event.type === "text") reply.add(event.text);
        else if (event.type === "tool-named" && toolsOn) this.pushFrame(new LLMToolNamedFrame(event.name));
      });
    };
    // Through `outside`, so that a replay waits as long as the recorded call did.
    const hurried = retry && !fallback && this.outside.read("llm stalled", () => this.#stalled || undefined, FLAG);
    const secs = hurried ? AFTER_STALL_TIMEOUT_SECS : MODEL_TIMEOUT_SECS;
    this.#stalled = false;
    const ask = (attempt: Attempt<LlmService>): Promise<void> =>
      this.#ask(context, attempt, attempt.isHedge ? HEDGE_TIMEOUT_SECS : secs, onEvent);
    this.#failover ??= new Failover(this, this.callContext, { primary, fallback, probed: probedLlm });
    const llm = this.#next ?? fallback ?? primary;
    const { ok, next } = retry
      ? { ok: await this.#failover.once(llm, signal, ask), next: llm }
      : await this.#failover.race(signal, ask);
    if (signal.aborted) return;

    this.#next = next;
    if (!ok) toolCalls = [];
    if (reasoning.found) reasonsFirst.add(primary);
    else if (ok && reply.received > 0) reasonsFirst.delete(primary);
    const offered = context.tools.map(({ name }) => name);
    const wasRemoved = ({ name }: ToolCall): boolean => !offered.includes(name) && this.tools.has(name);
    const calls = toolCalls.map((call) => ({
      ...toFunctionCall(call, this.#ids),
      ...(wasRemoved(call) && { offered }),
    }));
    this.atomically(() => {
      if (ok) reply.end();
      if (toolsOn && calls.length > 0) this.broadcastFrame(() => new FunctionCallsStartedFrame(calls));
      this.pushFrame(new LLMFullResponseEndFrame(!ok));
      const stored = toolCalls.map((call, index) => toStored(call, calls[index]));
      const response = { contextId: reply.contextId, text: reply.text, toolCalls: stored, failed: !ok };
      this.pushFrame(new LLMResponseFrame(next ? response : { ...response, retried: true }), FrameDirection.UPSTREAM);
    });
  }

  async #ask(
    request: LlmRequest,
    attempt: Attempt<LlmService>,
    defaultSecs: number,
    onEvent: (event: LlmEvent) => void,
  ): Promise<void> {
    const llm = attempt.service;
    const { onUsage } = new RequestUsage(this.callContext.monitor, "llm", llm.name);
    const secs = llm.timeoutSecs ?? defaultSecs;
    let begun = false;
    try {
      await readStream(
        { clock: this.clock, secs, what: "It", signals: [attempt.signal, this.signal], renews: isProgress },
        (signal) =>
          this.outside.stream("llm", () =>
            inSlices(llm.stream(request, { signal, onUsage }), this.clock, signal, MAX_TEXT_CHARS),
          ),
        (event) => {
          begun ||= isProgress(event);
          if (begun) attempt.answered();
          onEvent(event);
        },
      );
    } catch (error) {
      if (begun && error instanceof DeadlineError) this.#stalled = true;
      throw error;
    }
  }

  #uniqueId(given: string): string {
    const id = given && /* guard: unique-ids */ !this.#usedIds.has(given) ? given : newCallId();
    this.#usedIds.add(id);
    return id;
  }
}

function toFunctionCall({ id, name, arguments: json, runLlm }: ToolCall, ids: SilentIds): FunctionCall {
  return { toolCallId: id, functionName: name, arguments: ids.restore(parseArguments(json)), runLlm };
}

/** Providers reject a history with broken JSON or a malformed name in it, for the rest of the call. */
function toStored(call: ToolCall, parsed: FunctionCall | undefined): ToolCall {
  const json =
    /* guard: json-arguments */ typeof parsed?.arguments === "object" && call.arguments.includes("{")
      ? call.arguments
      : "{}";
  return { ...call, name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed", arguments: json };
}
