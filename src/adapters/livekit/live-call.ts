import { type ReadableStream, TransformStream } from "node:stream/web";
import type { llm } from "@livekit/agents";
import { type CallActions, checkNumber, type EndReason } from "../../core/call.js";
import { withDeadline } from "../../core/deadline.js";
import { Batches } from "./batches.js";
import { Caller } from "./caller.js";
import { Filler } from "./filler.js";
import { Gate } from "./gate.js";
import { LateOutcomes } from "./late-outcomes.js";
import { lazyStream } from "./lazy-stream.js";
import { type Line, until } from "./line.js";
import type { LivekitOptions } from "./livekit-tools.js";
import { checkedReply, type Model, type ModelChunk } from "./model-text.js";
import { type Agent, on } from "./sdk.js";
import { Speaker } from "./speaker.js";
import { Work } from "./work.js";

const LEAVE_WAIT_MS = 30_000;
const TRANSFER_SECS = 30;

/** Ties the parts of one call to a session's events, and decides when the model must keep quiet. */
export class LiveCall implements Omit<CallActions, "collectDigits"> {
  readonly agents = new WeakSet<Agent>();
  readonly batches: Batches;
  /** Set once a tool has ended the call. */
  reason: EndReason | undefined;
  readonly #speaker: Speaker;
  readonly #gate: Gate;
  readonly #late: LateOutcomes;
  readonly #work: Work;
  /** For each turn, whether it was answered without the model. */
  readonly #answered = new WeakMap<llm.ChatItem, boolean>();
  #turns = 0;
  #leaving = false;

  constructor(
    readonly line: Line,
    private readonly options: LivekitOptions,
  ) {
    const speaker = (this.#speaker = new Speaker(line));
    const caller = new Caller(line);
    const gate = (this.#gate = new Gate(line, speaker, caller));
    const late = (this.#late = new LateOutcomes(line, speaker, caller, gate));
    const work = (this.#work = new Work(line, speaker, late, new Filler(line, speaker, gate)));
    this.batches = new Batches(line, speaker, gate, work, () => this.#missing());
    line.signal.addEventListener("abort", () => gate.withdraw());
    on(line.session, "conversation_item_added", ({ item }) => {
      if (item.type === "agent_handoff") gate.withdraw();
      else if (item.role === "user") this.#answered.set(item, this.#onTurn(item));
    });
  }

  /** Stands before an agent's `llmNode`, which `model` calls. */
  reply(chatCtx: llm.ChatContext, model: Model): ReadableStream<ModelChunk> {
    const { session } = this.line;
    const { items } = chatCtx;
    const isNewTurn = (item: llm.ChatItem): boolean =>
      item.type === "message" && item.role === "user" && !session.history.getById(item.id);
    const turns = this.#gate.open || this.#work.awaited ? items.filter(isNewTurn) : [];
    return lazyStream(async (signal) => {
      const last = items.at(-1);
      if (last && this.batches.final.delete(last)) return null;
      if (turns.length > 0 && (await this.#isAnswered(turns, signal))) return null;
      // A generator that waits for a hung model cannot be cancelled, so the model's stream is.
      const cancellable: Model = async (retry) =>
        (await model(retry))?.pipeThrough(new TransformStream<ModelChunk, ModelChunk>(), { signal }) ?? null;
      return checkedReply(this.line, this.#work, cancellable, this.options.filterText === false);
    });
  }

  say(text: string, options?: { protected?: boolean }): void {
    if (typeof text !== "string") throw new TypeError("call.say() needs some text");
    this.#speaker.say(text, { protected: options?.protected });
  }

  end(): void {
    void this.#leave("ended", () => {});
  }

  transfer(to: string): void {
    checkNumber(to);
    void this.#leave("transferred", () => {
      if (!this.options.transfer) throw new Error("livekitTools() was given no `transfer` function to do it with");
      return this.options.transfer(to, this.line.call);
    });
  }

  /** LiveKit asks for a reply before the turn is in the history: a moment before, or preemptively, long before. */
  async #isAnswered(turns: llm.ChatItem[], signal: AbortSignal): Promise<boolean> {
    const { clock } = this.line;
    const judged = (): boolean => turns.some((item) => this.#answered.has(item));
    await until({ clock, signal }, () => judged() || !this.#speaker.preempting);
    // A message that the agent made up for one request never gets there.
    await until({ clock, signal }, judged, 1);
    return signal.aborted || turns.some((item) => this.#answered.get(item));
  }

  #onTurn(message: llm.ChatMessage): boolean {
    const { language } = this.line;
    const asked = this.#gate.open;
    if (this.#gate.offer(message)) return true;
    const remark = !asked && this.#work.awaited ? language.classifyRemark(message.textContent ?? "") : "turn";
    if (remark === "check-in") this.#speaker.say(language.phrases.reassurance[0] ?? "", { aside: true });
    if (remark !== "turn") return true;
    this.#turns++;
    this.#work.pass();
    this.batches.pass();
    return false;
  }

  #missing(): string | undefined {
    if (!this.agents.has(this.line.session.currentAgent)) return "its agent did not go through addTo().";
    return this.#speaker.audible ? undefined : "the session has no audio output to play the read-back on.";
  }

  async #leave(reason: EndReason, act: () => unknown): Promise<void> {
    if (this.#leaving) return;
    this.#leaving = true;
    const { line } = this;
    const turns = this.#turns;
    const stays = (): boolean => this.#turns !== turns || this.#gate.open;
    const settled = (): boolean => !this.#work.running && this.#late.told && this.#late.paused;
    await until(line, () => stays() || settled(), LEAVE_WAIT_MS);
    try {
      if (stays() || line.signal.aborted) return;
      this.reason = reason;
      await withDeadline({ clock: line.clock, secs: TRANSFER_SECS, what: "It", signals: [line.signal] }, act);
      line.session.shutdown();
    } catch (error) {
      if (line.signal.aborted) return;
      this.reason = undefined;
      line.report(error, "The transfer");
      this.#speaker.say(line.language.phrases.transferFailed);
    } finally {
      this.#leaving = false;
    }
  }
}
