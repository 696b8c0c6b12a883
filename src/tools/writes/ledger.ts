import { isDeepStrictEqual } from "node:util";
import { identityOf, type WriteEvent, type WriteRecord } from "../../core/call.js";
import { canonical } from "../../core/fields.js";
import { isOpen, type JournalEntry, type WriteRequest, type WriteState } from "../../journal/journal.js";
import type { Phrases } from "../../speech/language.js";
import { type Settlement, spoken } from "../results.js";
import type { Args, ToolDefinition } from "../tool.js";
import { digest } from "./digest.js";
import type { Subject } from "./hooks.js";
import { type Store, wallTime } from "./lease.js";
import { Write, type WriteListener } from "./write.js";

interface Attempt extends WriteEvent {
  idempotencyKey: string;
  args: Args;
  canonical: string;
  settlement?: Settlement;
  concluded?: Promise<void>;
}

interface LedgerOptions {
  store: Store;
  bot: string;
  callId: string;
  /** Until it aborts, a write left to recovery is followed in the journal. */
  callEnded?: AbortSignal;
  onWrite(event: WriteEvent, recovered?: boolean): void;
}

/** The writes of one call. It decides whether a proposal is new, and what its key is. */
export class Ledger {
  readonly #attempts: Attempt[] = [];

  constructor(private readonly options: LedgerOptions) {}

  /** What answers a proposed write in place of a read-back, if it is not a new one. */
  answerFor(tool: ToolDefinition, args: Args, phrases: Phrases): Settlement | undefined {
    if (this.#attempts.some((each) => each.tool === tool.name && /* guard: open-write */ isOpen(each.state))) {
      return spoken("not_run", phrases.stillUnsure);
    }
    const last = this.#attempts.findLast((each) => each.state !== "refused" && each.state !== "not-done");
    const same = last?.tool === tool.name && last.canonical === canonical(args);
    return /* guard: repeat */ same && !tool.repeatable ? last.settlement : undefined;
  }

  keyFor(tool: ToolDefinition, args: Args): string {
    const text = canonical(args);
    // A not-done attempt keeps its number, so that the backend can still match it if it does arrive.
    const earlier = this.#attempts.filter(
      (each) => each.tool === tool.name && each.canonical === text && each.state !== "not-done",
    );
    return digest([this.options.bot, this.options.callId, tool.name, text, earlier.length]);
  }

  /** A tool's own key, made new for each repeat of a `repeatable` tool in this call. */
  keyFrom(own: string, tool: ToolDefinition, args: Args): string {
    const made = this.#attempts.filter((each) => each.state !== "refused" && each.state !== "not-done");
    const spent = made.some((each) => each.tool === tool.name && each.idempotencyKey === own);
    return spent && tool.repeatable ? `${own}:${this.keyFor(tool, args)}` : own;
  }

  /** Runs a write that the caller has agreed to. `input` is its arguments before validation. */
  commit(subject: Subject, input: Args, phrases: Phrases, listener: WriteListener): void {
    const { store, bot, callEnded } = this.options;
    const { tool, args, context } = subject;
    const { idempotencyKey } = context;
    const key = digest([bot, tool.name, idempotencyKey]);
    const attempt: Attempt = {
      tool: tool.name,
      key,
      idempotencyKey,
      args,
      canonical: canonical(args),
      state: "running",
    };
    this.#attempts.push(attempt);
    const plain = isDeepStrictEqual(JSON.parse(attempt.canonical), args);
    const request: WriteRequest = {
      ...(plain ? { args: JSON.parse(attempt.canonical) as Args } : { args: input, unparsed: true }),
      idempotencyKey,
      call: identityOf(context.call),
    };
    const now = wallTime(store);
    const times = { leaseUntil: now, dueAt: now, createdAt: now, updatedAt: now };
    const entry: JournalEntry = {
      key,
      bot,
      tool: tool.name,
      state: "running",
      request,
      outcome: null,
      version: 0,
      ...times,
    };
    const onState = (state: WriteState, recovered?: boolean): void => {
      attempt.state = state;
      this.options.onWrite({ tool: tool.name, key, state }, recovered);
    };
    const onOutcome = (settlement: Settlement): void => {
      attempt.settlement = settlement;
      listener.onOutcome(settlement);
    };
    const write = new Write({ ...listener, store, subject, entry, phrases, callEnded, onState, onOutcome });
    attempt.concluded = write.concluded;
  }

  /** Every write of the call, once each has been done, refused or found unknown. */
  async settled(): Promise<WriteRecord[]> {
    for (const attempt of this.#attempts) await attempt.concluded;
    return this.records;
  }

  get records(): WriteRecord[] {
    return this.#attempts.map(({ tool, key, args, state, settlement }) => ({
      tool,
      key,
      args,
      state,
      outcome: settlement?.outcome,
    }));
  }
}
