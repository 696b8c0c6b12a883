import type { llm, voice } from "@livekit/agents";
import { type ToolOutcome, UNHEARD } from "../../core/conversation.js";
import { type Settlement, spoken } from "../../tools/results.js";
import { CANCELLED, type Checked, inBackground } from "../../tools/session.js";
import { VOID } from "../../tools/telling.js";
import type { ToolDefinition } from "../../tools/tool.js";
import type { Gate } from "./gate.js";
import { setOutput, withNote } from "./history.js";
import type { Line } from "./line.js";
import { on } from "./sdk.js";
import type { Speaker } from "./speaker.js";
import type { Run, Work } from "./work.js";

const AGREED = "The caller agreed. Its outcome comes later, as a repeat of this call. Do not call it again.";

type Output = llm.FunctionCallOutput;

/** The calls of one response of the model's, in its order. */
interface Batch {
  runs: Run[];
  /** True once a call has become the proposal. Calls with a read-back wait on this one by one. */
  proposed: Promise<boolean>;
}

/** Answers LiveKit's tool calls, and speaks for each batch when it is complete. */
export class Batches {
  /** After these outputs the model must not run, though LiveKit asks it to. */
  readonly final = new WeakSet<llm.ChatItem>();
  readonly #batches = new Map<voice.SpeechHandle, Batch>();
  #readBacks = 0;

  constructor(
    private readonly line: Line,
    private readonly speaker: Speaker,
    private readonly gate: Gate,
    private readonly work: Work,
    /** Why no read-back can be confirmed just now, if so. */
    private readonly missing: () => string | undefined,
  ) {
    on(line.session, "function_tools_executed", ({ functionCallOutputs }) => {
      for (const [speech, { runs }] of this.#batches) {
        const ours = runs.some((run) => functionCallOutputs.some(({ callId }) => callId === run.call.callId));
        if (ours) this.#finish(speech, functionCallOutputs);
      }
    });
  }

  /** The caller has moved on, also from calls that only wait for the rest of their batch. */
  pass(): void {
    for (const { runs } of this.#batches.values()) this.work.pass(runs);
  }

  /** LiveKit runs the model again if any tool returns a value. So a `reply` returns none, and `#finish` fills it in. */
  async execute(tool: ToolDefinition, sent: unknown, { ctx, abortSignal }: llm.ToolOptions): Promise<unknown> {
    const { work } = this;
    const { speechHandle: speech, functionCall } = ctx;
    const input = work.speech.ids.restore(sent);
    this.line.hidden.add(input, tool.pii);
    const run = work.begin(tool, functionCall, tool.readBack !== undefined || tool.cancelOnInterruption);
    abortSignal.addEventListener("abort", () => work.pass([run]));
    const batch = this.#batchOf(speech);
    batch.runs.push(run);
    const earlier = batch.proposed;
    const settling = work.filler.cover(run, speech, () => this.#start(run, input, earlier));
    if (tool.readBack)
      batch.proposed = settling.then(({ outcome }) => outcome.status === "awaiting_consent" || earlier);
    const given = await settling;
    const settlement = (run.settlement = run.background ? given : work.settle(run, given));
    if (this.#batches.get(speech) !== batch) this.#passedBy(run);
    return settlement.runLlm ? settlement.outcome : undefined;
  }

  #batchOf(speech: voice.SpeechHandle): Batch {
    let batch = this.#batches.get(speech);
    if (batch) return batch;
    this.#batches.set(speech, (batch = { runs: [], proposed: Promise.resolve(false) }));
    // An interruption can end a batch with no event.
    speech.addDoneCallback(() => this.#finish(speech, []));
    return batch;
  }

  async #start(run: Run, input: unknown, earlierProposed: Promise<boolean>): Promise<Settlement> {
    const { toolSession } = this.line;
    const { name, readBack, background } = run.tool;
    const missing = readBack && this.missing();
    if (missing) {
      this.line.report(`it did not run, since ${missing}`, `Tool ${name}`);
      return spoken("failed", this.line.language.phrases.notRecorded);
    }
    const checked = await toolSession.check(name, input, run);
    if (!("tool" in checked)) return checked;
    run.checked = checked;
    if (readBack) return toolSession.propose(checked, run, earlierProposed);
    if (background) {
      this.work.detach(run, checked);
      return inBackground(background.say);
    }
    void toolSession.askFiller(checked, run);
    return toolSession.read(checked, run);
  }

  #finish(speech: voice.SpeechHandle, outputs: Output[]): void {
    const runs = this.#batches.get(speech)?.runs ?? [];
    this.#batches.delete(speech);
    const more = outputs.some(({ output }) => output !== "");
    const said = new Set<string>();
    let propose: (() => void) | undefined;
    for (const run of runs) {
      const { checked, settlement } = run;
      const output = outputs.find(({ callId }) => callId === run.call.callId);
      if (!settlement) continue;
      const { outcome } = settlement;
      const proposal = outcome.status === "awaiting_consent";
      if (!output || speech.interrupted || run.passed) {
        const unheard = run.cancellable && outcome.say ? withNote({ ...outcome, heard: "" }, UNHEARD) : outcome;
        if (output) setOutput(output, proposal ? CANCELLED.outcome : unheard);
        this.#passedBy(run);
        continue;
      }
      setOutput(output, outcome);
      if (proposal && checked) propose = () => this.#propose(run, checked, output, outcome, more);
      else if (outcome.say) said.add(outcome.say);
    }
    for (const text of said) this.speaker.say(text);
    propose?.();
    // The model must not talk over a read-back, nor answer a turn that the caller has left behind.
    const stale = runs.length >= outputs.length && runs.every((run) => run.passed);
    if (more && !speech.interrupted && (propose || stale)) for (const output of outputs) this.final.add(output);
  }

  /** A result that no interruption cancels must still be told. */
  #passedBy({ call, settlement, cancellable, background }: Run): void {
    if (!settlement || cancellable || background || settlement.outcome.status === "invalid") return;
    this.work.late.tell({ call, settlement, kind: "background" });
  }

  /** With `more`, the batch left the model something to do, and it gets its turn after the outcome. */
  #propose({ tool, call }: Run, checked: Checked, item: Output, outcome: ToolOutcome, more: boolean): void {
    const { gate, speaker, work } = this;
    const number = ++this.#readBacks;
    gate.propose(tool.name, outcome.say ?? "", (state) => {
      if (state === "void") setOutput(item, outcome, VOID);
      if (state !== "accepted") return;
      setOutput(item, outcome, AGREED);
      if (tool.background) speaker.say(tool.background.say);
      const run = work.begin(tool, call, tool.cancelOnInterruption);
      let outcomes = 0;
      work.detach(run, checked, {
        earlier: () => number !== this.#readBacks,
        followUp: () => more && outcomes++ === 0,
      });
    });
  }
}
