import type { WriteState } from "../core/call.js";
import type { ToolOutcome } from "../core/conversation.js";

export type { WriteState };

/** What it takes to reconcile a write, or run its `onDone`, in another process. */
export interface WriteRequest {
  args: Record<string, unknown>;
  /** The validated arguments were not plain JSON, so `args` is the model's input and must be validated again. */
  unparsed?: true;
  idempotencyKey: string;
  call: { id: string; from?: string; to?: string; params: Record<string, unknown> };
  /** Which bot made it, if that bot has no name. */
  origin?: WriteOrigin;
}

/** What tells one bot with no name from another. Each is a hash. */
export interface WriteOrigin {
  /** The path of the bot's file, and the settings and URLs that choose its backend. */
  program: string;
  /** All its settings, and where its path means one program. */
  setup: string;
  /** Its source files' text, and its package's version. */
  edition: string;
  /** The instructions, the greeting and the tools, or a bot function's code. */
  wording: string;
}

/** A write's outcome, as the journal keeps it. */
export interface StoredOutcome extends ToolOutcome {
  /** Some was left out. Once `onDone` has run, only the status is kept, and the sentence unless the tool has `pii`. */
  trimmed?: true;
  /** It took its key from a write that may stand, for another tenant. So its failure does not free the key. */
  reused?: true;
}

/** One write. Times are whole milliseconds since 1970. */
export interface JournalEntry {
  /** A hash, so it holds nothing personal. */
  key: string;
  bot: string;
  tool: string;
  state: WriteState;
  /** Dropped once the write has settled and its `onDone` has run. */
  request: WriteRequest | null;
  outcome: StoredOutcome | null;
  /** Goes up by one with each update. */
  version: number;
  /** Until then some process is working on it. */
  leaseUntil: number;
  /** When any replica should next look at it. Null when nothing is left to do. */
  dueAt: number | null;
  createdAt: number;
  updatedAt: number;
}

/**
 * A compare-and-swap store of writes. It holds no policy. A change is durable when its promise resolves, and a store
 * that is full, locked or down rejects. Every method opens the store if need be.
 */
export interface Journal {
  /** Shown at start-up. It holds no password. */
  readonly name: string;
  /** Its absolute path, if it is a file. */
  readonly file?: string;
  /** Creates or migrates the schema. */
  open(): Promise<void>;
  /** False if the key is taken. */
  insert(entry: JournalEntry): Promise<boolean>;
  /** Replaces the entry if its stored version is `entry.version - 1`, and tells whether it did. */
  update(entry: JournalEntry): Promise<boolean>;
  get(key: string): Promise<JournalEntry | undefined>;
  /** Up to `limit` entries whose key starts so. */
  find(prefix: string, limit: number): Promise<JournalEntry[]>;
  /** Entries with `dueAt` at or before `now`, in order of `dueAt` and key. Of one bot, and past `after`, if given. */
  due(now: number, limit: number, bot?: string, after?: Pick<JournalEntry, "dueAt" | "key">): Promise<JournalEntry[]>;
  /** Entries in any of these states, oldest first. */
  list(states: readonly WriteState[]): Promise<JournalEntry[]>;
  /** The same, read a page at a time. An entry that changes state meanwhile may come twice, or not at all. */
  scan(states: readonly WriteState[]): AsyncIterable<JournalEntry>;
  /** Deletes entries with no `dueAt` that were last updated before then, and counts them. */
  prune(before: number): Promise<number>;
  /** Uses up a single-use token: true only the first time, in any replica. It is forgotten some time after `untilMs`. */
  spend(id: string, untilMs: number): Promise<boolean>;
  close(): Promise<void>;
}

/** A spent token outlasts its expiry by this, since a replica whose clock is behind would still accept it. */
const CLOCK_SKEW_MS = 600_000;

/** Tokens that expired before this can go, given one that is still good until `untilMs`. */
export function tokenHorizon(untilMs: number): number {
  return Math.min(Date.now(), untilMs) - CLOCK_SKEW_MS;
}

export function isOpen(state: WriteState): boolean {
  return state === "running" || state === "unknown";
}
