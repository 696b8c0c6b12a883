import type { llm } from "@livekit/agents";
import { sleep } from "../../core/deadline.js";
import type { Settlement } from "../../tools/results.js";
import { MAX_RETELLINGS, stockPhraseFor, UNTOLD } from "../../tools/telling.js";
import type { Caller } from "./caller.js";
import type { Gate } from "./gate.js";
import { recordOutcome, runModel, setOutput, withNote } from "./history.js";
import { type Line, until } from "./line.js";
import type { Speaker } from "./speaker.js";

const RETELL_MS = 500;
/** A write's outcome waits no longer for a pause. */
const MAX_WAIT_MS = 10_000;

export interface LateOutcome {
  call: llm.FunctionCall;
  settlement: Settlement;
  /** Unset for a read that the caller is waiting for, which they may cut off. */
  kind?: "write" | "background" | undefined;
  /** Something else has been read back since. */
  earlier?(): boolean;
  /** Whether the model still has something to take up once this was told. */
  followUp?(): boolean;
}

/** Outcomes that come after LiveKit's tool call is over. Each goes into the history at once, and is told at a pause. */
export class LateOutcomes {
  #writes = Promise.resolve();
  #untold = 0;

  constructor(
    private readonly line: Line,
    private readonly speaker: Speaker,
    private readonly caller: Caller,
    private readonly gate: Gate,
  ) {}

  get told(): boolean {
    return this.#untold === 0;
  }

  /** Speaking over an open proposal would mean reading it back again. */
  get paused(): boolean {
    return this.#quiet && !this.gate.open;
  }

  get #quiet(): boolean {
    return this.speaker.idle && !this.caller.midTurn;
  }

  tell(late: LateOutcome): void {
    const { outcome } = late.settlement;
    const items = recordOutcome(this.line, late.call, outcome.say ? outcome : withNote(outcome, UNTOLD));
    const tell = (): Promise<void> =>
      this.#tell(late, items)
        .catch((error: unknown) => this.line.report(error, "Telling an outcome"))
        .finally(() => this.#untold--);
    this.#untold++;
    // In order, so that "I'm not sure" never follows "You're booked".
    if (late.kind === "write") this.#writes = this.#writes.then(tell);
    else void tell();
  }

  async #tell(late: LateOutcome, items: llm.ChatItem[]): Promise<void> {
    const { line, gate } = this;
    const { phrases } = line.language;
    const { outcome, runLlm } = late.settlement;
    const write = late.kind === "write";
    await this.#pause(late);
    if (line.signal.aborted) return;
    const stock = phrases[stockPhraseFor(outcome)];
    const lead = write && late.earlier?.() ? `${phrases.aboutEarlier} ` : "";
    // A reply of the model's could propose something else over an open proposal.
    const say = outcome.say ?? (write && gate.open ? stock : undefined);
    if (say && !(await this.#say(late, items, lead + say))) return;
    const followUp = late.followUp?.();
    if (gate.open || line.signal.aborted || !(runLlm || followUp)) return;
    const phrased = await this.#phrase(items);
    if (phrased || say || !write) return;
    await this.#pause(late);
    await this.#say(late, items, lead + stock);
  }

  async #pause({ kind }: LateOutcome): Promise<void> {
    const paused = (): boolean => (kind === "background" ? this.paused : this.#quiet);
    await until(this.line, paused, kind === "background" ? Infinity : MAX_WAIT_MS);
  }

  /** False if the caller cut it off. */
  async #say(late: LateOutcome, items: llm.ChatItem[], text: string): Promise<boolean> {
    const { line, speaker } = this;
    for (let retellings = 0; ; retellings++) {
      const utterance = speaker.say(text, { protected: late.kind !== undefined, aside: retellings > 0 });
      const heard = (await utterance?.heardAt) !== undefined;
      if (!late.kind) return utterance?.handle.interrupted === false;
      if (heard || (utterance && !speaker.audible) || line.signal.aborted) return true;
      if (retellings === MAX_RETELLINGS) break;
      await sleep(line.clock, RETELL_MS, line.signal);
      await this.#pause(late);
    }
    // The history would have the model believe that the caller knows.
    const untold = withNote(late.settlement.outcome, UNTOLD);
    for (const item of items) if (item.type === "function_call_output") setOutput(item, untold);
    line.report("its outcome could not be played to the caller.", `Tool ${late.call.name}`);
    return true;
  }

  /** True if the model said something, to its end. */
  async #phrase(items: llm.ChatItem[]): Promise<boolean> {
    const { ttsErrors } = this.speaker;
    const handle = runModel(this.line, items);
    if (!handle) return false;
    await handle.waitForPlayout();
    const spoke = handle.chatItems.some((item) => item.type === "message" && item.role === "assistant");
    return spoke && !handle.interrupted && this.speaker.ttsErrors === ttsErrors;
  }
}
