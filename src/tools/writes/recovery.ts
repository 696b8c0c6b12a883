import { type Call, createCall, type WriteEvent } from "../../core/call.js";
import { sleep } from "../../core/deadline.js";
import { isOpen, type JournalEntry, type WriteOrigin, type WriteRequest } from "../../journal/journal.js";
import type { ToolDefinition } from "../tool.js";
import { PrivateValues } from "../values/private-values.js";
import { Backlog } from "./backlog.js";
import { finishDone, nextLook, reconcile, type Subject, trimmed } from "./hooks.js";
import { Lease, type Store, wallTime } from "./lease.js";
import { isSameBot } from "./origin.js";

const SWEEP_MS = 1000;
const PRUNE_MS = 3_600_000;
const PRUNE_RETRY_MS = 60_000;
const BATCH = 20;
const WARN_MS = 3_600_000;

export interface RecoveryOptions extends Omit<Store, "onError"> {
  signal: AbortSignal;
  /** Left out when each call has a bot of its own. */
  bot: string | undefined;
  /** Tells this bot's writes from those of other bots with no name. */
  origin?: WriteOrigin;
  /** Default 30. */
  retentionDays: number | undefined;
  /** The bot that this call would get today. */
  botFor(call: Call): Promise<{ name: string; tools: ReadonlyMap<string, ToolDefinition> }>;
  onWrite(event: WriteEvent, call: Call): void;
  onError(error: unknown, what: string, hidden?: PrivateValues, call?: Call): void;
}

/** Until the signal aborts: settles writes whose process has died or given up, and deletes old outcomes. */
export async function recoverWrites(options: RecoveryOptions): Promise<void> {
  // Apart, because on a full disk recovery fails until pruning has made room.
  await Promise.all([keepSweeping(options), keepPruning(options)]);
}

async function keepSweeping(options: RecoveryOptions): Promise<void> {
  const { clock, signal, origin } = options;
  const backlog = new Backlog(options, options.bot);
  let failing = false;
  let warnAt = -Infinity;
  const failed = (error: unknown): void => {
    if (!failing && !signal.aborted) options.onError(error, "The journal");
    failing = true;
    backlog.reset();
  };
  const settle = async (entry: JournalEntry): Promise<void> => {
    const theirs = entry.request?.origin;
    const stranger = origin && theirs && !isSameBot(origin, theirs);
    if (stranger && clock.now() >= warnAt) {
      warnAt = clock.now() + WARN_MS;
      options.onError(strangersWrite(entry), `The recovery of ${entry.tool}`);
    }
    if (stranger || (await recover(options, entry)) === "foreign") backlog.passOver(entry);
    else failing = false;
  };
  const work = async (tick: AbortSignal): Promise<void> => {
    if (backlog.size === 0) failing = false;
    while (backlog.size > 0 && !tick.aborted && !signal.aborted) await backlog.take(BATCH, settle);
  };
  while (!signal.aborted) {
    const tick = new AbortController();
    // Only the read is awaited. A slow batch runs on beside the next tick's, so it cannot hold up a fresh crash.
    await backlog.refill(signal).then(() => void work(tick.signal).catch(failed), failed);
    await sleep(clock, SWEEP_MS, signal);
    tick.abort();
  }
}

function strangersWrite({ key }: JournalEntry): Error {
  return new Error(
    `Write ${key} was made by a bot with no name that differs from this one, so it is left alone. Give each bot ` +
      `a name. If the write is this bot's, run: holdline journal assign ${key} NAME`,
  );
}

async function keepPruning(options: RecoveryOptions): Promise<void> {
  const { journal, clock, signal, retentionDays = 30 } = options;
  while (!signal.aborted) {
    try {
      // With no deadline: nothing waits on it, and a long backlog takes many statements.
      await journal.prune(Math.floor(wallTime(options) - retentionDays * 86_400_000));
      await sleep(clock, PRUNE_MS, signal);
    } catch (error) {
      if (!signal.aborted) options.onError(error, "Pruning the journal");
      await sleep(clock, PRUNE_RETRY_MS, signal);
    }
  }
}

async function recover(options: RecoveryOptions, entry: JournalEntry): Promise<"foreign" | void> {
  const { request, key, createdAt } = entry;
  if (!request) return "foreign";
  const hidden = new PrivateValues();
  const call = createCall({ from: undefined, to: undefined, ...request.call });
  const store: Store = { ...options, onError: (error, what) => options.onError(error, what, hidden, call) };
  let subject: Subject | undefined;
  try {
    const bot = await options.botFor(call);
    if (bot.name !== entry.bot) return "foreign";
    const tool = bot.tools.get(entry.tool);
    if (!tool) throw new Error(`The bot no longer has this tool. Restore it, or see: holdline journal show ${key}`);
    hidden.add(request.args, tool.pii);
    subject = await subjectOf(tool, request, call);
  } catch (error) {
    store.onError(error, `The recovery of ${entry.tool}`);
  }

  const open = isOpen(entry.state);
  const lease = await Lease.take(store, { ...entry, state: open ? "unknown" : entry.state });
  if (!lease) return;
  let outcome = entry.outcome ?? { status: "ok" };
  if (open) {
    const verdict = /* guard: recovered */ subject ? await reconcile(store, subject) : "unknown";
    if (verdict === "unknown") await lease.release({ dueAt: nextLook(store, createdAt) });
    else if (verdict === "not-done") await lease.release({ state: verdict, request: null, dueAt: null });
    else if (subject) {
      ({ outcome } = verdict);
      await lease.save({ state: "done", outcome: subject.tool.onDone ? outcome : trimmed(subject.tool, outcome) });
    }
    if (lease.lost.aborted && typeof verdict === "string") return;
    options.onWrite({ tool: entry.tool, key, state: typeof verdict === "string" ? verdict : "done" }, call);
    if (typeof verdict === "string") return;
  }
  if (subject) /* guard: recovered-hook */ await finishDone(store, subject, outcome, lease, createdAt);
  else await lease.release({ dueAt: nextLook(store, createdAt) });
}

async function subjectOf(tool: ToolDefinition, request: WriteRequest, call: Call): Promise<Subject> {
  const args = request.unparsed ? await tool.schema.parseAsync(request.args) : request.args;
  return { tool, args, context: { call, idempotencyKey: request.idempotencyKey, progress() {} } };
}
