import { newCallId, type ToolCall, type ToolOutcome, UNHEARD } from "../../../core/conversation.js";
import type { CallOutcome, SpeechEndedFrame, SpeechQueuedFrame } from "../../../pipeline/frames/index.js";
import { wordsOf } from "../../../speech/words.js";
import { ASKED, VOID } from "../../../tools/telling.js";
import { addNote, type Entry, RUNNING, type Speech, type StoredCall } from "./history.js";

/** Writes what happens into the history, and keeps that to what the caller heard. */
export class Recorder {
  /** Every call of the model's or the gate's. A late outcome is appended as a repeat of it. */
  readonly #calls = new Map<string, StoredCall>();
  /** Outcomes whose sentence has not reached TTS, by call id. */
  readonly #unsaid = new Map<string, StoredCall>();
  /** By context id. Speech is recorded as it reaches TTS, and cut back if it is not all heard. */
  readonly #speech = new Map<string, Speech>();
  readonly #saying = new Map<string, StoredCall>();
  readonly #turns = new WeakSet<Entry>();

  constructor(private readonly entries: Entry[]) {}

  turn(text: string): void {
    this.text("user", text);
    this.#turns.add(this.entries.at(-1)!);
  }

  /** The entries from that many turns ago. A message that code has added is no turn. */
  since(turnsBack: number): Entry[] {
    const first = this.entries.filter((entry) => this.#turns.has(entry)).at(-turnsBack);
    return this.entries.slice(first ? this.entries.indexOf(first) : 0);
  }

  text(role: "user" | "system", text: string): void {
    this.entries.push({ role, text });
  }

  speechQueued({ contextId, text, appendToContext, toolCallId }: SpeechQueuedFrame): void {
    if (toolCallId !== undefined) {
      const stored = this.#unsaid.get(toolCallId);
      this.#unsaid.delete(toolCallId);
      if (!stored) return;
      this.#saying.set(contextId, stored);
      const changed = wordsOf(text).join() !== wordsOf(stored.outcome.say ?? "").join();
      if (changed && !stored.sent) stored.outcome = { ...stored.outcome, say: text };
    } else if (appendToContext && !this.#speech.has(contextId)) {
      this.#addSpeech(contextId, text);
    }
  }

  speechEnded({ contextId, heard, complete }: SpeechEndedFrame): void {
    const speech = this.#speech.get(contextId);
    const saying = this.#saying.get(contextId);
    if (speech && !complete) speech.text = heard;
    if (saying && !complete) noteCut(saying, heard);
    this.#speech.delete(contextId);
    this.#saying.delete(contextId);
  }

  /** A response that TTS has taken on waits for `speechText`. This is for one that it has not, or not yet. */
  response(contextId: string, text: string): void {
    if (text !== "" && !this.#speech.has(contextId)) this.#addSpeech(contextId, text);
  }

  speechText(contextId: string, text: string): void {
    const speech = this.#speech.get(contextId);
    if (speech) speech.text = text;
  }

  calls(toolCalls: readonly ToolCall[]): void {
    const calls = toolCalls.map((call): StoredCall => ({ call, outcome: RUNNING }));
    for (const stored of calls) this.#calls.set(stored.call.id, stored);
    this.entries.push({ role: "calls", calls });
  }

  consented(proposalId: string, id: string): void {
    const proposed = this.#calls.get(proposalId)?.call;
    if (proposed) this.calls([{ ...proposed, id }]);
  }

  outcome({ toolCallId, owed }: CallOutcome, result: ToolOutcome): StoredCall | undefined {
    let stored = this.#calls.get(toolCallId);
    if (!stored) return undefined;
    if (stored.sent || stored.outcome !== RUNNING) stored = this.repeat(stored);
    stored.outcome = result;
    stored.write = owed === "write";
    if (result.say && !owed) this.#unsaid.set(toolCallId, stored);
    return stored;
  }

  repeat({ call, outcome }: StoredCall): StoredCall {
    const stored = { call: { ...call, id: newCallId() }, outcome };
    this.entries.push({ role: "calls", calls: [stored] });
    return stored;
  }

  voided(proposalId: string): void {
    const stored = this.#calls.get(proposalId);
    if (!stored?.sent) return setNote(stored, VOID);
    // The model answered a question while it was open, so that entry must not change.
    const text = `The ${stored.call.name} call that was read back above is void. ${VOID}`;
    const at = this.entries.length - Number(this.entries.at(-1)?.role === "user");
    if (this.entries.at(-1)?.role !== "calls") this.entries.splice(at, 0, { role: "system", text });
  }

  asked(proposalId: string): void {
    const stored = this.#calls.get(proposalId);
    if (!stored?.sent) setNote(stored, ASKED);
  }

  interrupted(): void {
    for (const stored of this.#unsaid.values()) noteCut(stored, "");
    this.#unsaid.clear();
  }

  #addSpeech(contextId: string, text: string): void {
    const speech: Speech = { role: "speech", text };
    this.#speech.set(contextId, speech);
    // What a tool says while it runs goes before its call, so that the next request ends on the result.
    const last = this.entries.at(-1);
    const duringCall = last?.role === "calls" && last.calls.some((each) => each.outcome === RUNNING && !each.sent);
    this.entries.splice(this.entries.length - Number(duringCall), 0, speech);
  }
}

function setNote(stored: StoredCall | undefined, note: string): void {
  if (stored) stored.outcome = { ...stored.outcome, note: [stored.cut, note].filter(Boolean).join(" ") };
}

function noteCut(stored: StoredCall, heard: string): void {
  stored.cut = heard ? `The caller heard only: ${JSON.stringify(heard)}.` : UNHEARD;
  stored.outcome = { ...stored.outcome, heard };
  addNote(stored, stored.cut);
}
