import type { llm } from "@livekit/agents";
import { ModelSpeech } from "../../tools/model-speech.js";
import type { Settlement } from "../../tools/results.js";
import type { Checked, Hooks } from "../../tools/session.js";
import type { ToolDefinition } from "../../tools/tool.js";
import type { Filler } from "./filler.js";
import type { LateOutcome, LateOutcomes } from "./late-outcomes.js";
import { type Line, until } from "./line.js";
import type { Speaker } from "./speaker.js";

/** One tool call, from the model's request or from the caller's yes. */
export interface Run extends Hooks {
  tool: ToolDefinition;
  call: llm.FunctionCall;
  controller: AbortController;
  startedAt: number;
  cancellable: boolean;
  background: boolean;
  /** The caller has taken a turn since it began. */
  passed: boolean;
  /** Its latest progress, while that waits for a pause. */
  heldProgress?: string | undefined;
  /** It is a write that the caller has agreed to. */
  writes: boolean;
  /** Set once its arguments are found valid. */
  checked?: Checked;
  /** What LiveKit's tool call was answered with. */
  settlement?: Settlement;
}

/** The tools that are running, whoever started them. */
export class Work {
  readonly speech: ModelSpeech;
  readonly #runs = new Set<Run>();

  constructor(
    private readonly line: Line,
    private readonly speaker: Speaker,
    readonly late: LateOutcomes,
    readonly filler: Filler,
  ) {
    this.speech = new ModelSpeech(() => {
      const { instructions } = line.session.currentAgent;
      return { tools: line.tools, language: line.language, instructions: String(instructions) };
    });
  }

  get running(): boolean {
    return this.#runs.size > 0;
  }

  /** The caller is waiting for a tool. */
  get awaited(): boolean {
    return [...this.#runs].some((run) => !run.background && !run.passed);
  }

  begin(tool: ToolDefinition, call: llm.FunctionCall, cancellable: boolean): Run {
    const controller = new AbortController();
    const run: Run = {
      tool,
      call,
      controller,
      cancellable,
      startedAt: this.line.clock.now(),
      background: false,
      passed: false,
      writes: false,
      signals: [controller.signal, this.line.signal],
      progress: (text) => this.#progress(run, text),
      onDeadline() {},
    };
    this.#runs.add(run);
    return run;
  }

  /** The caller has moved on. */
  pass(runs: Iterable<Run> = this.#runs): void {
    for (const run of runs) {
      run.passed = true;
      if (run.cancellable) run.controller.abort(new DOMException("The caller interrupted", "AbortError"));
    }
  }

  /** Ends a run, and gives its settlement as the model and the caller get it. */
  settle(run: Run, given: Settlement): Settlement {
    const { line } = this;
    const { outcome, runLlm } = line.toolSession.accept(given);
    const { status } = outcome;
    const settlement = { outcome: this.speech.note(run.tool.name, run.checked?.input, outcome, run.writes), runLlm };
    if (!this.#runs.delete(run)) return settlement;
    run.controller.abort(new DOMException("The result is no longer wanted", "AbortError"));
    const secs = (line.clock.now() - run.startedAt) / 1000;
    const event = { name: run.tool.name, toolCallId: run.call.callId, status, secs };
    line.notify("A tool listener", () => line.call.emit("tool", event));
    return settlement;
  }

  /** Runs a tool outside LiveKit's tool call, where no interruption reaches it, and tells each outcome later. */
  detach(run: Run, checked: Checked, about: Pick<LateOutcome, "earlier" | "followUp"> = {}): void {
    const { toolSession, language, report } = this.line;
    const write = run.tool.effect === "write";
    Object.assign(run, { checked, writes: write, background: run.tool.background !== undefined });
    const work = (): Promise<void> =>
      new Promise((done) => {
        const onOutcome = (given: Settlement): void => {
          done();
          const settlement = this.settle(run, given);
          if (settlement.outcome.status === "cancelled") return;
          const kind = write ? "write" : run.background || run.passed ? "background" : undefined;
          this.late.tell({ ...about, call: run.call, settlement, kind });
        };
        const onChecking = (): void => void this.speaker.say(language.phrases.checking, { aside: true });
        if (write) toolSession.commit(checked, run, { onChecking, onOutcome });
        else void toolSession.read(checked, run).then(onOutcome);
        if (!run.background) void toolSession.askFiller(checked, run);
      });
    const done = run.background ? work() : this.filler.cover(run, undefined, work);
    done.catch((error: unknown) => report(error, `Tool ${run.tool.name}`));
  }

  #progress(run: Run, text: string): void {
    if (typeof text !== "string" || !this.#runs.has(run)) return;
    if (!run.background) return this.filler.progress(run.call, text);
    const waiting = run.heldProgress !== undefined;
    run.heldProgress = text;
    if (waiting) return;
    void until(this.line, () => this.late.paused || !this.#runs.has(run)).then(() => {
      if (run.heldProgress && this.#runs.has(run)) this.speaker.say(run.heldProgress, { aside: true });
      run.heldProgress = undefined;
    });
  }
}
