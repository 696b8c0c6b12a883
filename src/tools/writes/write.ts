import { type Deadline, sleep, withDeadline } from "../../core/deadline.js";
import { shielded } from "../../core/listeners.js";
import { isOpen, type JournalEntry, type WriteState } from "../../journal/journal.js";
import type { Phrases } from "../../speech/language.js";
import { declined, isNotDone, notDone, returned, type Settlement, spoken } from "../results.js";
import { unlessFailed } from "../values/reports-failure.js";
import { claim } from "./claim.js";
import { finishDone, nextLook, reconcile, type Subject, trimmed, WRITE_TIMEOUT_SECS } from "./hooks.js";
import { askJournal, displacedKey, Lease, type Store } from "./lease.js";

/** The waits before each reconcile by this process. After the last, any replica takes over. */
const RECHECK_SECS = [0, 2, 3, 5, 10, 20, 20];
/** While `run` is still pending, "not done" is believed only after this long. */
const GRACE_SECS = 5;
const WATCH_MS = 3000;
const SAY_WHICH = "Throw refused() if nothing was changed, or return a reply() if the write went through.";

export interface WriteListener {
  toolCallId?: string;
  onDeadline(deadline: Deadline): void;
  /** There is no clear outcome, and `reconcile` is being asked. */
  onChecking(): void;
  /** What to tell the caller. It comes again only if an unknown or not-done write turns out otherwise. */
  onOutcome(settlement: Settlement): void;
}

interface WriteOptions extends WriteListener {
  store: Store;
  subject: Subject;
  entry: JournalEntry;
  phrases: Phrases;
  callEnded: AbortSignal | undefined;
  onState(state: WriteState, recovered?: boolean): void;
}

/** One consented write, from its journal entry to its outcome. `run` is called at most once. */
export class Write {
  /** Resolves when the caller could be told something, and `onDone` has run if that was a success. */
  readonly concluded: Promise<void>;
  #conclude!: () => void;
  #state: WriteState | undefined;
  #lease: Lease | undefined;
  #pending = false;
  #toldUnknown = false;
  readonly #running = new AbortController();
  readonly #settled = new AbortController();

  constructor(private readonly options: WriteOptions) {
    this.concluded = new Promise((resolve) => (this.#conclude = resolve));
    void this.#start();
  }

  async #start(): Promise<void> {
    const { store, subject, entry, phrases } = this.options;
    const claimed = await claim(store, subject, entry).catch((error: unknown) => store.onError(error, "The journal"));
    if (/* guard: claimed */ !claimed) return this.#settle("not-done", spoken("failed", phrases.notRecorded));
    if (/* guard: leased */ claimed instanceof Lease) {
      this.#lease = claimed;
      if (await this.#run()) return;
    } else if (claimed !== "unknown") {
      return this.#settle("done", claimed);
    }
    if (!this.#settled.signal.aborted) await this.#findOut();
  }

  /** True if `run` gave a clear outcome in time. A late one still settles the write. */
  async #run(): Promise<boolean> {
    const { store, subject, toolCallId } = this.options;
    const { tool, args, context } = subject;
    const what = `Tool ${tool.name}`;
    const lost = this.#lease?.lost;
    lost?.addEventListener("abort", () => this.#running.abort(lost.reason));
    const work = async (deadline: Deadline): Promise<boolean> => {
      this.options.onDeadline(deadline);
      let settlement: Settlement | undefined;
      let state: WriteState = "refused";
      try {
        if (this.#lease?.expired) throw notDone("The server stalled past the write's lease, so it was not sent");
        // Not the deadline's signal: a write cut off in the middle is the outcome least likely ever to be known.
        const signal = shielded(this.#running.signal, store.onError);
        const result = await tool.run?.(args, { ...context, signal });
        /* guard: reports-failure */ unlessFailed(result, SAY_WHICH);
        settlement = returned(result);
      } catch (error) {
        settlement = declined(error);
        if (!settlement && !this.#running.signal.aborted) {
          store.onError(error, what, { toolCallId });
          if (isNotDone(error)) [state, settlement] = ["not-done", this.#notDone()];
        }
      }
      this.#pending = false;
      if (settlement) void this.#settle(settlement.outcome.status === "ok" ? "done" : state, settlement);
      return settlement !== undefined;
    };
    this.#pending = true;
    this.#enter("running");
    try {
      return await withDeadline({ clock: store.clock, secs: tool.timeoutSecs ?? WRITE_TIMEOUT_SECS, what: "It" }, work);
    } catch (error) {
      store.onError(error, what, { toolCallId });
      return false;
    }
  }

  async #findOut(): Promise<void> {
    const { store, subject, entry, callEnded } = this.options;
    const { signal } = this.#settled;
    this.#enter("unknown");
    void this.#lease?.save({ state: "unknown" });
    if (subject.tool.reconcile) this.options.onChecking();
    let waited = 0;
    for (const secs of RECHECK_SECS) {
      if (secs > 0) await sleep(store.clock, secs * 1000, signal);
      waited += secs;
      const verdict = signal.aborted ? "unknown" : await reconcile(store, subject);
      if (signal.aborted) return;
      if (typeof verdict === "object") return this.#settle("done", verdict);
      if (/* guard: unknown */ verdict === "unknown" || !this.#lease) this.#tellUnknown();
      else if (!this.#pending || waited >= GRACE_SECS) {
        this.#running.abort(new Error("The write was reconciled as not done"));
        return this.#settle("not-done", this.#notDone());
      }
    }
    this.#running.abort(new Error("The write gave no outcome for a minute past its deadline"));
    await this.#lease?.release({ dueAt: nextLook(store, entry.createdAt) });
    if (this.#lease && callEnded) await this.#watchJournal(AbortSignal.any([signal, callEnded]));
  }

  /** Recovery has the write now, in any replica. A caller who is still there is owed what it finds. */
  async #watchJournal(signal: AbortSignal): Promise<void> {
    const { store, subject, entry } = this.options;
    // Recovery reports a journal that is down.
    const get = (key: string): Promise<JournalEntry | undefined> =>
      askJournal(store, (journal) => journal.get(key)).catch(() => undefined);
    while (!signal.aborted) {
      const found = await get(entry.key);
      // A later write with this key may be another tenant's, so it says nothing about this one.
      const replaced = found && found.createdAt !== entry.createdAt;
      const ours = replaced ? await get(displacedKey(entry)) : found;
      if (ours?.state === "done") return this.#settle("done", await this.#remembered(ours), true);
      if (ours && !isOpen(ours.state)) return this.#settle("not-done", this.#notDone(), true);
      if (replaced && !ours) {
        const verdict = await reconcile(store, subject);
        if (verdict === "not-done") return this.#settle(verdict, this.#notDone(), true);
        if (verdict !== "unknown") return this.#settle("done", verdict, true);
      }
      await sleep(store.clock, WATCH_MS, signal);
    }
  }

  /** What to tell of a done entry. `reconcile` is asked for the words that the journal did not keep. */
  async #remembered(entry: JournalEntry): Promise<Settlement> {
    const { trimmed: partial, ...outcome } = entry.outcome ?? { status: "ok" };
    const whole = partial && (await reconcile(this.options.store, this.options.subject));
    return typeof whole === "object" ? whole : { outcome, runLlm: outcome.say === undefined };
  }

  #notDone(): Settlement {
    const { subject, phrases } = this.options;
    return spoken("failed", subject.tool.errors?.failure ?? phrases.notDone);
  }

  #tellUnknown(): void {
    if (this.#toldUnknown) return;
    this.#toldUnknown = true;
    const { subject, phrases } = this.options;
    const { outcome } = spoken("unknown", subject.tool.errors?.unknown ?? phrases.unknown);
    const note = "It may still happen. Do not call it done or failed, and do not try it again.";
    this.options.onOutcome({ outcome: { ...outcome, note }, runLlm: false });
    this.#conclude();
  }

  /** For a `recovered` write, the journal and `onDone` have been seen to. */
  async #settle(state: WriteState, settlement: Settlement, recovered = false): Promise<void> {
    const overturns = this.#state === "not-done" && state === "done";
    if (this.#state && !isOpen(this.#state) && !overturns) return;
    const { store, subject, entry } = this.options;
    const { outcome } = settlement;
    const lease = recovered ? undefined : this.#lease;
    const hooked = lease && state === "done" && subject.tool.onDone;
    this.#state = state;
    this.#settled.abort();
    if (hooked)
      /* guard: save-outcome */ await lease.save({ state, outcome, request: entry.request, dueAt: entry.createdAt });
    else await lease?.release({ state, outcome: trimmed(subject.tool, outcome), request: null, dueAt: null });
    if (this.#state !== state) return;
    this.options.onState(state, recovered);
    this.options.onOutcome(settlement);
    if (hooked) await finishDone(store, subject, outcome, lease, entry.createdAt);
    this.#conclude();
  }

  #enter(state: WriteState): void {
    this.#state = state;
    this.options.onState(state);
  }
}
