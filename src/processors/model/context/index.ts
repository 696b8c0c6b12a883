import { processTimeZone } from "../../../core/local-time.js";
import {
  type CallOutcome,
  CardBeganFrame,
  type Frame,
  type FrameDirection,
  FunctionCallsStartedFrame,
  hasOutcome,
  InterruptionFrame,
  LLMContextFrame,
  LLMMessagesAppendFrame,
  LLMResponseFrame,
  LLMRunFrame,
  ProposalFrame,
  ReplyOwedFrame,
  SpeechEndedFrame,
  SpeechQueuedFrame,
  SpeechTextFrame,
  StartFrame,
  TTSSpeakFrame,
  TurnOfferFrame,
  TurnVerdictFrame,
  UserStartedSpeakingFrame,
  UserStoppedSpeakingFrame,
  UserTurnFrame,
} from "../../../pipeline/frames/index.js";
import { TEXT } from "../../../pipeline/outside.js";
import type { LlmService } from "../../../services/types.js";
import { ModelSpeech } from "../../../tools/model-speech.js";
import { stockPhraseFor } from "../../../tools/telling.js";
import { CallProcessor } from "../../call-processor.js";
import { Budget } from "./budget.js";
import { concealCard } from "./conceal-card.js";
import { Recorder } from "./record.js";
import { summarize } from "./summarizer.js";
import { TimeNotes } from "./time-notes.js";
import { Untold } from "./untold.js";

export const DEFAULT_CONTEXT_TOKENS = 8000;

/** Longer than a processor takes to say something in place of the text that it dropped. */
const REPLACEMENT_WAIT_MS = 100;

/** The options of `ContextProcessor`. Each is as in `defineBot`, and by default is the bot's. */
export interface ContextOptions {
  /** Said first. Default: the bot's, or else none. */
  greeting?: string | undefined;
  /** The most rounds of tool calls in one turn. Default: the bot's, or else 3. */
  maxToolSteps?: number | undefined;
  /** The budget of one model request, in tokens. Default: the bot's, or else 8000. */
  contextTokens?: number | undefined;
  /** An IANA name, for the date and time that the model is told. Default: the bot's, or else the process's. */
  timeZone?: string | undefined;
  /** Adds prose to the summary of older history. Default: the bot's, or else none. */
  summarizer?: LlmService | undefined;
  /** Called after the stuck sentence is queued. A reply stays pending until it settles. Default: the bot's. */
  onStuck?: (() => unknown) | undefined;
}

/** Why the model should run. After a sentence that answered the caller already, it may have nothing to add. */
type Need = "answer" | "optional";

/** Owns the history, and when the model runs: one run at a time, one follow-up for each batch, and the step ceiling. */
export class ContextProcessor extends CallProcessor<ContextOptions> {
  readonly #speech = new ModelSpeech(() => ({
    tools: this.tools,
    language: this.language,
    instructions: this.instructions,
  }));
  readonly #untold = new Untold();
  readonly #budget = new Budget();
  readonly #record = new Recorder(this.#budget.entries);
  #startedAt!: Date;
  #time: TimeNotes | undefined;
  /** Unlike `activity.callerSpeaking`, it lasts until the turn has got here. */
  #turnOpen = false;
  /** The last response, if it had words for the caller and no tool call. */
  #answer: string | undefined;
  #spokeSinceRequest = false;
  #need: Need | undefined;
  #run: { need: Need; retry: boolean; toolsOff: boolean } | undefined;
  /** The calls that the next run waits for. An interruption empties it. */
  readonly #batch = new Set<string>();
  /** The calls that the caller is waiting for, which an interruption may leave running. */
  readonly #awaited = new Set<string>();
  /** The latest proposal's tool call. */
  #proposalId = "";
  /** The caller asked something about the open proposal, so the model may run. */
  #asked = false;
  /** The model has had its second request of this turn, after a false claim or an empty promise. */
  #corrected = false;
  #offers = 0;
  #steps = 0;
  #failedLast = false;
  #pending = false;
  /** The summary that the summariser was last asked to extend. */
  #summarized: string | undefined;

  override setup(): void {
    this.#startedAt = this.clock.date();
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (!this.#consume(frame)) {
      this.pushFrame(frame, direction);
      if (!this.#follow(frame)) return;
    }
    this.#advance();
  }

  #consume(frame: Frame): boolean {
    if (frame instanceof LLMResponseFrame) this.#onResponse(frame);
    else if (frame instanceof SpeechTextFrame) this.#onSpeechText(frame);
    else if (frame instanceof CardBeganFrame) concealCard(this.#record.since(frame.turnsBack), this.language);
    else if (frame instanceof LLMRunFrame) this.#need = "answer";
    else if (frame instanceof LLMMessagesAppendFrame) {
      for (const { role, content } of frame.messages) this.#record.text(role, content);
      if (frame.runLlm) this.#need = "answer";
    } else if (frame instanceof TurnVerdictFrame) {
      this.#offers--;
      this.#asked = frame.isQuestion;
      if (frame.isQuestion) this.#record.asked(this.#proposalId);
      if (!frame.handled) this.#need = "answer";
    } else return false;
    return true;
  }

  #follow(frame: Frame): boolean {
    if (frame instanceof StartFrame && this.options.greeting) this.pushFrame(new TTSSpeakFrame(this.options.greeting));
    else if (frame instanceof InterruptionFrame) this.#onInterruption();
    else if (frame instanceof UserTurnFrame) this.#onTurn(frame);
    else if (frame instanceof ProposalFrame) {
      if (frame.state === "void") this.#record.voided(frame.toolCallId);
      if (frame.toolCallId !== this.#proposalId) this.#asked = false;
      this.#proposalId = frame.toolCallId;
    } else if (frame instanceof SpeechQueuedFrame) {
      this.#record.speechQueued(frame);
      this.#spokeSinceRequest ||= frame.text !== "";
    } else if (frame instanceof SpeechEndedFrame) {
      this.#record.speechEnded(frame);
      if (this.#untold.ended(frame)) this.#tellWrites();
    } else if (frame instanceof FunctionCallsStartedFrame) {
      for (const { consentedId, toolCallId } of frame.functionCalls) {
        if (consentedId === undefined) continue;
        this.#record.consented(consentedId, toolCallId);
        this.#await(toolCallId);
      }
    } else if (hasOutcome(frame)) this.#onOutcome(frame);
    else if (frame instanceof UserStartedSpeakingFrame) this.#turnOpen = true;
    else if (frame instanceof UserStoppedSpeakingFrame) this.#turnOpen = false;
    else return false;
    return true;
  }

  #onInterruption(): void {
    this.#answer = undefined;
    if (this.#run) this.#tellWrites();
    this.#run = undefined;
    this.#batch.clear();
    this.#record.interrupted();
  }

  #onTurn(turn: UserTurnFrame): void {
    this.#record.turn(turn.text);
    this.#steps = 0;
    this.#corrected = false;
    if (!this.activity.proposalOpen) return void (this.#need = "answer");
    this.#offers++;
    this.pushFrame(new TurnOfferFrame(turn));
  }

  #onResponse(response: LLMResponseFrame): void {
    const run = this.#run;
    if (!run) return;
    this.#run = undefined;
    const stream = this.#speech.stream();
    const parts = response.failed ? [] : [...stream.push(response.text), ...stream.flush()];
    const said = parts.map(({ written }) => written).join(" ");
    const spoke = parts.length > 0;
    const called = response.toolCalls.length > 0;
    this.#record.response(response.contextId, said);
    const note = called ? undefined : this.#speech.noteFor(stream, said, this.activity.toolCalls.size > 0);
    if (note && !run.toolsOff && !this.#corrected) {
      this.#corrected = true;
      // The voice reports its text too late for this request.
      this.#record.speechText(response.contextId, said);
      this.#record.text("system", note);
      return this.#request(run.need, false);
    }
    if (spoke && !called && !note) this.#answer = response.contextId;
    if (called && !run.toolsOff) {
      this.#steps++;
      // If these calls end the turn, the model gets no other chance to tell a write's outcome.
      this.#tellWrites();
      this.#record.calls(response.toolCalls);
      for (const { id } of response.toolCalls) this.#await(id);
    } else if (!called && !note && (spoke || (run.need === "optional" && !response.failed))) {
      this.#untold.toldBy(response.contextId);
    } else if (run.toolsOff) {
      return this.#handOff(response.contextId);
    } else if (!note && !run.retry && !response.retried) {
      return this.#request(run.need, true);
    } else {
      const { modelFailed, stillFailing } = this.language.phrases;
      /* guard: apology */ this.#giveUp(this.#failedLast ? stillFailing : modelFailed);
      return void (this.#failedLast = true);
    }
    this.#failedLast = false;
  }

  /** A processor may have dropped the whole answer, and the caller must still hear something. */
  #onSpeechText({ contextId, text }: SpeechTextFrame): void {
    this.#record.speechText(contextId, text);
    if (text !== "" || contextId !== this.#answer) return;
    this.#untold.ended({ contextId, complete: false });
    this.#awaited.add(contextId);
    this.after(REPLACEMENT_WAIT_MS, () => {
      this.#awaited.delete(contextId);
      if (contextId === this.#answer && !this.#spokeSinceRequest) this.#giveUp(this.language.phrases.modelFailed);
      this.#advance();
    });
  }

  #onOutcome(outcome: CallOutcome): void {
    const { functionName, toolCallId, result, runLlm, owed } = outcome;
    const shown = this.#speech.note(functionName, outcome.arguments, result, owed === "write");
    const stored = this.#record.outcome(outcome, shown);
    this.#batch.delete(toolCallId);
    this.#awaited.delete(toolCallId);
    if (runLlm) this.#need = result.say || result.status === "not_run" ? (this.#need ?? "optional") : "answer";
    if (stored && owed && !result.say) this.#untold.add(stored);
  }

  #await(toolCallId: string): void {
    this.#batch.add(toolCallId);
    this.#awaited.add(toolCallId);
  }

  #handOff(id: string): void {
    const { onStuck } = this.options;
    const { stuck, stuckHandOff } = this.language.phrases;
    this.#giveUp(onStuck ? stuckHandOff : stuck);
    if (!onStuck) return;
    this.#awaited.add(id);
    const handedOff = this.outside.ask("onStuck", async () => {
      await onStuck();
    });
    void Promise.allSettled([handedOff]).then(() =>
      this.atomically(() => {
        this.#awaited.delete(id);
        this.#advance();
      }),
    );
  }

  #giveUp(sentence: string): void {
    this.#tellWrites();
    this.pushFrame(new TTSSpeakFrame(sentence));
  }

  /** The model did not get to tell a write's outcome, so a stock line does. */
  #tellWrites(): void {
    for (const { outcome } of this.#untold.takeWrites()) {
      const options = { protected: true, interruptible: false, appendToContext: false };
      this.pushFrame(new TTSSpeakFrame(this.language.phrases[stockPhraseFor(outcome)], options));
    }
  }

  #advance(): void {
    const { proposalOpen } = this.activity;
    if (!this.#need && !this.#run && this.#awaited.size + this.#offers === 0 && !this.#turnOpen && !proposalOpen) {
      for (const stored of this.#untold.overlooked()) {
        this.#record.repeat(stored);
        this.#need = "optional";
      }
    }
    // Speech after a read-back would spoil it, so a run waits for the caller's answer.
    const need = proposalOpen && !this.#asked ? undefined : this.#need;
    if (need && !this.#run && this.#batch.size === 0 && this.#offers === 0 && !this.#turnOpen)
      this.#request(need, false);
    const pending = need !== undefined || this.#run !== undefined || this.#awaited.size > 0 || this.#offers > 0;
    if (pending === this.#pending) return;
    this.#pending = pending;
    this.broadcastFrame(() => new ReplyOwedFrame(pending));
    if (pending) return;
    this.#asked = false;
    this.#summarizeAhead();
  }

  #request(need: Need, retry: boolean): void {
    const toolsOff = this.#steps >= (this.options.maxToolSteps ?? 3);
    const { contextTokens = DEFAULT_CONTEXT_TOKENS } = this.options;
    this.#time ??= new TimeNotes(this.#startedAt, this.#timeZone());
    const content = `${this.instructions}\n\n${this.#time.opening}`.trim();
    const now = this.clock.date();
    this.#time.update(this.#budget.entries, now);
    const tools = [...this.tools.values()].map(({ spec }) => spec);
    const messages = this.#budget.messages({ role: "system", content }, tools, contextTokens);
    // Some providers refuse to go on from their own words, such as a failed response's or an idle prompt.
    if (messages.at(-1)?.role === "assistant") messages.pop();
    if (!retry) this.#need = undefined;
    this.#run = { need, retry, toolsOff };
    this.#answer = undefined;
    this.#spokeSinceRequest = false;
    this.#untold.requested();
    const toolChoice = toolsOff ? "none" : "auto";
    this.pushFrame(new LLMContextFrame({ messages, tools, toolChoice, now, timeZone: this.#time.timeZone }, retry));
  }

  /** An older recording holds no zone. */
  #timeZone(): string {
    return this.options.timeZone ?? this.outside.read("time zone", processTimeZone, TEXT) ?? processTimeZone();
  }

  #summarizeAhead(): void {
    const { summarizer } = this.options;
    const { summary } = this.#budget;
    const due = summarizer && this.#summarized !== summary.text ? this.#budget.dueToFold() : [];
    if (!summarizer || due.length === 0) return;
    this.#summarized = summary.text;
    const ask = (): Promise<string> => summarize(summarizer, summary.prose, due, this.callContext);
    Promise.resolve(this.outside.ask("summarizer", ask)).then(
      (prose) => (summary.prose = prose || summary.prose),
      (error: unknown) => this.report(error, `The summariser (${summarizer.name})`),
    );
  }
}
