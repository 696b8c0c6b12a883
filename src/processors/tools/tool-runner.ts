import type { Deadline } from "../../core/deadline.js";
import {
  type CallOutcome,
  ClientToolResultFrame,
  type Frame,
  type FrameDirection,
  type FunctionCall,
  FunctionCallCancelFrame,
  FunctionCallInProgressFrame,
  FunctionCallProgressFrame,
  FunctionCallResultFrame,
  FunctionCallsStartedFrame,
  FunctionCallUpdateFrame,
  InterruptionFrame,
  KeypadRemarkFrame,
  TTSSpeakFrame,
  WaitingForKeysFrame,
} from "../../pipeline/frames/index.js";
import { recordedTools } from "../../tools/recorded.js";
import { type Settlement, spoken } from "../../tools/results.js";
import { CANCELLED, type Checked, type Hooks, inBackground, ToolSession } from "../../tools/session.js";
import type { ToolDefinition } from "../../tools/tool.js";
import { Ledger } from "../../tools/writes/ledger.js";
import { CallProcessor } from "../call-processor.js";
import { BackgroundUpdates } from "./background-updates.js";
import { LOST_AFTER_SECS, LostCalls } from "./lost-calls.js";
import { ownLedger } from "./own-ledger.js";

/** The options of `ToolRunnerProcessor`. */
export interface ToolRunnerOptions {
  /** Where no server runs the pipeline, its journal: a SQLite path or a PostgreSQL URL. Default ".holdline/journal.db". */
  journal?: string;
}

interface Run extends Hooks {
  call: FunctionCall;
  tool: ToolDefinition | undefined;
  controller: AbortController;
  cancellable: boolean;
  background: boolean;
  /** It waits for keys, and goes on waiting while the model answers a remark. */
  spared?: boolean;
  deadline?: Deadline;
  resume?: (() => void) | undefined;
  onClientResult?: (result: unknown) => void;
}

/** Owns every tool call's state, deadline and abort signal. Each call settles exactly once. */
export class ToolRunnerProcessor extends CallProcessor<ToolRunnerOptions> {
  readonly #runs = new Map<string, Run>();
  readonly #updates = new BackgroundUpdates(
    // Speaking over an open proposal would mean reading it back again.
    () => this.activity.paused && !this.activity.proposalOpen,
    (ms, work) => this.after(ms, work),
  );
  readonly #lost = new LostCalls(
    (ms, work) => this.after(ms, work),
    (call) => this.#giveUp(call),
  );
  #session!: ToolSession;
  #proposal: { id: string; checked: Checked; runLlm: boolean | undefined } | undefined;

  override setup(): void {
    const { callContext, clock, outside, report: onError } = this;
    // In a hand-built pipeline, the other processors follow the runner's tools.
    if (callContext.tools.length === 0) callContext.tools = this.options.tools ?? [];
    const { call, writes } = callContext;
    const ledger = writes instanceof Ledger ? writes : ownLedger(callContext, this.options.journal, onError);
    callContext.writes = ledger;
    this.#session = new ToolSession({ call, clock, ledger, onError }, () => ({
      tools: recordedTools(this.tools, outside),
      language: this.language,
      readTimeoutSecs: this.pacing.timeoutSecs,
    }));
  }

  protected override onActivity(): void {
    this.#updates.wait();
    this.#lost.watch(this.activity, this.#runs);
  }

  override cleanup(): void {
    // A write goes on after the call, and must not be left with no deadline.
    for (const run of this.#runs.values()) run.resume?.();
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof ClientToolResultFrame) return this.#runs.get(frame.toolCallId)?.onClientResult?.(frame.result);
    this.pushFrame(frame, direction);
    if (frame instanceof FunctionCallsStartedFrame) this.#startBatch(frame);
    else if (frame instanceof InterruptionFrame) {
      for (const run of this.#runs.values()) if (run.cancellable && !run.spared) this.#settle(run, CANCELLED);
    } else if (frame instanceof KeypadRemarkFrame && (frame.remark === "other" || frame.remark === "leave")) {
      if (frame.remark === "leave") this.#cancelSpared();
      else for (const run of this.#runs.values()) run.spared = this.activity.waitingForKeys;
    } else if (frame instanceof WaitingForKeysFrame) {
      for (const run of this.#runs.values()) {
        if (!frame.waiting) run.resume?.();
        run.spared = false;
        run.resume = frame.waiting ? run.deadline?.pause() : undefined;
      }
    }
  }

  #cancelSpared(): void {
    for (const run of this.#runs.values()) if (run.cancellable && run.spared) this.#settle(run, CANCELLED);
  }

  #startBatch({ functionCalls, id }: FunctionCallsStartedFrame): void {
    // The model has moved on from the keys.
    this.#cancelSpared();
    // Calls with a read-back go one by one, because only the first to reach its read-back may be proposed.
    let proposed = Promise.resolve(false);
    for (const call of functionCalls) {
      if (this.#lost.has(call)) continue;
      const run = this.#register(call);
      const earlier = proposed;
      const started = this.#start(run, `group-${id}`, earlier);
      if (run.tool?.readBack) proposed = started.then((mine) => mine || earlier);
    }
    this.#lost.watch(this.activity, this.#runs);
  }

  #giveUp(call: FunctionCall): void {
    const run = this.#register(call);
    const { failure, notDone } = this.language.phrases;
    const error = new Error(`It did not reach the tool runner in ${LOST_AFTER_SECS} s, so a processor dropped it`);
    this.pushError(error, `Tool ${call.functionName}`);
    if (call.consentedId === undefined)
      return this.#settle(run, spoken("failed", run.tool?.errors?.failure ?? failure));
    if (call.consentedId === this.#proposal?.id) this.#proposal = undefined;
    this.#settle(run, spoken("failed", notDone));
  }

  #register(call: FunctionCall): Run {
    const tool = this.tools.get(call.functionName);
    const controller = new AbortController();
    const proposing = tool?.readBack !== undefined && call.consentedId === undefined;
    const run: Run = {
      call,
      tool,
      toolCallId: call.toolCallId,
      controller,
      signals: [controller.signal, this.signal],
      cancellable: proposing || (tool?.cancelOnInterruption ?? true),
      background: false,
      progress: (text) => this.atomically(() => this.#onProgress(run, text)),
      onDeadline: (deadline) => (run.deadline = deadline),
    };
    this.#runs.set(call.toolCallId, run);
    return run;
  }

  /** Resolves true if the call became the open proposal. */
  async #start(run: Run, groupId: string, earlierProposed: Promise<boolean>): Promise<boolean> {
    const { functionName, toolCallId, arguments: args, consentedId, offered } = run.call;
    // Whatever claims a yes is held to the proposal, unless `check` is sure to refuse it as not offered.
    const checked = await (consentedId !== undefined && (offered?.includes(functionName) ?? true)
      ? this.#consented(run)
      : this.#session.check(functionName, args, run, offered));
    const runs = "tool" in checked && /* guard: consent */ (consentedId !== undefined || !checked.tool.readBack);
    const timeoutSecs = runs ? this.#session.secsFor(checked.tool) : undefined;
    const timing = { cancelOnInterruption: run.cancellable, timeoutSecs };
    const fields = { functionName, toolCallId, arguments: args, groupId, ...timing };
    // This frame is what makes a browser run its tool.
    if (!run.tool?.client || "tool" in checked) {
      this.#whileOpen(run, () => this.broadcastFrame(() => new FunctionCallInProgressFrame(fields)));
    }
    if (!("tool" in checked)) this.#whileOpen(run, () => this.#settle(run, checked));
    else if (runs) this.#whileOpen(run, () => this.#execute(run, checked));
    else {
      const settlement = await this.#session.propose(checked, run, earlierProposed);
      const proposed = settlement.outcome.status === "awaiting_consent";
      this.#whileOpen(run, () => {
        if (proposed) this.#proposal = { id: toolCallId, checked, runLlm: run.call.runLlm };
        this.#settle(run, settlement);
      });
      return proposed;
    }
    return false;
  }

  /** The arguments come from the proposal that was read back, never from the frame. One yes spends it. */
  #consented(run: Run): Checked | Settlement {
    const proposal = this.#proposal;
    // With no gate in the pipeline a proposal has no state, and the frame's word is all there is.
    const state = this.activity.proposals.get(proposal?.id ?? "") ?? "accepted";
    const refusal = spoken("failed", this.language.phrases.notDone);
    if (!proposal || proposal.id !== run.call.consentedId || state !== "accepted") return refusal;
    this.#proposal = undefined;
    // The tool may have been withdrawn since its read-back.
    if (!this.tools.has(proposal.checked.tool.name)) return refusal;
    run.call = { ...run.call, runLlm: proposal.runLlm };
    return proposal.checked;
  }

  #execute(run: Run, checked: Checked): void {
    const { background, client, effect } = checked.tool;
    if (background) {
      const fields = this.#fields(run, inBackground(background.say));
      this.broadcastFrame(() => new FunctionCallUpdateFrame(fields));
      run.background = true;
    }
    if (effect === "write") this.#commit(run, checked);
    else {
      const inBrowser = (): Promise<unknown> => new Promise((resolve) => (run.onClientResult = resolve));
      void this.#session.read(checked, run, client ? inBrowser : undefined).then((settlement) => {
        const settle = (): void => this.#settle(run, settlement, background && "background");
        this.#whileOpen(run, background ? () => this.#updates.hold(run, "result", settle) : settle);
      });
    }
    if (!background) void this.#session.askFiller(checked, run);
  }

  #commit(run: Run, checked: Checked): void {
    const checking = this.language.phrases.checking;
    this.#session.commit(checked, run, {
      onChecking: () => this.atomically(() => this.pushFrame(new TTSSpeakFrame(checking, { appendToContext: false }))),
      onOutcome: (settlement) =>
        this.atomically(() => {
          if (this.#runs.has(run.call.toolCallId)) return this.#settle(run, settlement, "write");
          const fields = this.#fields(run, settlement, "write");
          this.broadcastFrame(() => new FunctionCallUpdateFrame(fields));
        }),
    });
  }

  #onProgress(run: Run, text: string): void {
    if (typeof text !== "string" || !this.#runs.has(run.call.toolCallId)) return;
    if (!run.background) return this.pushFrame(new FunctionCallProgressFrame(run.call.toolCallId, text));
    this.#updates.hold(run, "progress", () => this.pushFrame(new TTSSpeakFrame(text, { appendToContext: false })));
  }

  #settle(run: Run, settlement: Settlement, owed?: CallOutcome["owed"]): void {
    const fields = this.#fields(run, settlement, owed);
    const { status } = settlement.outcome;
    this.#runs.delete(run.call.toolCallId);
    this.#updates.forget(run);
    const Settled = status === "cancelled" || status === "timeout" ? FunctionCallCancelFrame : FunctionCallResultFrame;
    this.broadcastFrame(() => new Settled(fields));
    run.controller.abort(new DOMException("The result is no longer wanted", "AbortError"));
  }

  #fields({ call }: Run, given: Settlement, owed?: CallOutcome["owed"]): CallOutcome {
    const { outcome: result, runLlm } = this.#session.accept(given);
    const goesOn = call.runLlm === true && result.status === "ok";
    const { functionName, toolCallId, arguments: args } = call;
    return { functionName, toolCallId, arguments: args, result, runLlm: runLlm || goesOn, owed };
  }

  /** Does nothing for a call that has been cancelled meanwhile. */
  #whileOpen(run: Run, work: () => void): void {
    this.atomically(() => {
      if (this.#runs.get(run.call.toolCallId) === run) work();
    });
  }
}
