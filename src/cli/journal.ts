import { once } from "node:events";
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { errorMessage } from "../core/error-message.js";
import { SetupError } from "../core/setup-error.js";
import { isOpen, type Journal, type JournalEntry, type WriteState } from "../journal/journal.js";
import { DEFAULT_JOURNAL, isPostgresUrl, openJournal } from "../journal/open.js";

const STATES: readonly WriteState[] = ["running", "unknown", "done", "refused", "not-done"];
const USAGE =
  "Use: holdline journal [list [--all] [--json] | show KEY | resolve KEY done|not-done | assign KEY BOT] [--journal LOCATION]";
/** A list is printed in parts of this many rows, so that a long one is never all in memory. */
const ROWS = 1000;
const OPTIONS = { all: { type: "boolean" }, json: { type: "boolean" }, journal: { type: "string" } } as const;

export async function journalCommand(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const action = chooseAction(positionals, values);
  const location = values.journal ?? (process.env.HOLDLINE_JOURNAL || DEFAULT_JOURNAL);
  const journal = openJournal(location);
  // "No open writes" would be a dangerous answer to a mistyped path.
  if (!isPostgresUrl(location) && !existsSync(location)) {
    throw new SetupError(`There is no journal at ${location}. Name the server's with --journal or HOLDLINE_JOURNAL.`);
  }
  try {
    await action(journal);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(`The journal ${journal.name} failed: ${errorMessage(error)}. Try again.`);
  } finally {
    await journal.close();
  }
}

function chooseAction(words: string[], flags: { all?: boolean; json?: boolean }): (journal: Journal) => Promise<void> {
  const [command = "list", key = "", value] = words;
  const onEntry =
    (act: (journal: Journal, entry: JournalEntry) => string | Promise<string>) => async (journal: Journal) =>
      print(await act(journal, await find(journal, key)));
  if (command === "list" && words.length <= 1) return (journal) => list(journal, flags);
  if (command === "show" && key && words.length === 2) return onEntry((_, entry) => toJson(entry));
  if (command === "resolve" && key && (value === "done" || value === "not-done") && words.length === 3) {
    return onEntry((journal, entry) => resolve(journal, entry, value));
  }
  if (command === "assign" && key && value && words.length === 3) {
    return onEntry((journal, entry) => assign(journal, entry, value));
  }
  throw new SetupError(`Cannot run "journal ${words.join(" ")}". ${USAGE}`);
}

/** Leaves out the request and the outcome, since either can be personal. */
async function list(journal: Journal, { all, json }: { all?: boolean; json?: boolean }): Promise<void> {
  const header = ["KEY", "STATE", "BOT", "TOOL", "STARTED"];
  let widths = header.map(({ length }) => length);
  let first = true;
  const printPart = async (entries: JournalEntry[], last: boolean): Promise<void> => {
    if (json) {
      const items = toJson(entries.map(({ request: _request, outcome: _outcome, ...rest }) => rest)).slice(2, -2);
      return print(`${first ? "[\n" : ""}${items}${last ? "\n]" : ","}`);
    }
    const rows = entries.map((each) => [each.key, each.state, each.bot, each.tool, time(each.createdAt)]);
    widths = widths.map((width, column) => Math.max(width, ...rows.map((row) => row[column]?.length ?? 0)));
    const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
    return print([...(first ? [header] : []), ...rows].map((row) => line(row).trimEnd()).join("\n"));
  };
  const part: JournalEntry[] = [];
  // The open ones are read in one statement, so that none is missed as it goes from running to unknown.
  for await (const entry of all ? journal.scan(STATES) : await journal.list(STATES.filter(isOpen))) {
    if (part.length === ROWS) {
      await printPart(part.splice(0), false);
      first = false;
    }
    part.push(entry);
  }
  if (part.length) await printPart(part, true);
  else await print(json ? "[]" : `No ${all ? "" : "running or unknown "}writes in ${journal.name}.`);
}

async function print(text: string): Promise<void> {
  console.log(text);
  if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
}

async function find(journal: Journal, prefix: string): Promise<JournalEntry> {
  const exact = await journal.get(prefix);
  const [entry, other] = exact ? [exact] : await journal.find(prefix, 2);
  if (!entry) throw new SetupError(`No write's key starts with ${prefix}. List them with: holdline journal --all`);
  if (other) throw new SetupError(`At least 2 keys start with ${prefix}. Give more of the key.`);
  return entry;
}

async function resolve(journal: Journal, entry: JournalEntry, state: "done" | "not-done"): Promise<string> {
  if (!isOpen(entry.state)) throw settled(entry);
  // A done write keeps its request and falls due, so that a server runs its onDone.
  const rest: Partial<JournalEntry> =
    state === "done" ? { outcome: { status: "ok" }, dueAt: Date.now() } : { request: null, dueAt: null };
  await change(journal, entry, { ...rest, state });
  return `Write ${entry.key} is now ${state}.${state === "done" ? " A server will run its tool's onDone, if it has one." : ""}`;
}

async function assign(journal: Journal, entry: JournalEntry, bot: string): Promise<string> {
  if (!entry.request) throw settled(entry);
  const { origin: _origin, ...request } = entry.request;
  await change(journal, entry, { bot, request, dueAt: Date.now() });
  return `Write ${entry.key} is now left to the bot named "${bot}".`;
}

function settled({ key, state }: JournalEntry): SetupError {
  return new SetupError(`Write ${key} is already settled as ${state}. Nothing was changed.`);
}

async function change(journal: Journal, entry: JournalEntry, changes: Partial<JournalEntry>): Promise<void> {
  const now = Date.now();
  const write = `Write ${entry.key}`;
  if (entry.leaseUntil > now) {
    throw new SetupError(`${write} is leased to a server that is working on it. Try after ${time(entry.leaseUntil)}.`);
  }
  if (!(await journal.update({ ...entry, ...changes, version: entry.version + 1, updatedAt: now }))) {
    throw new SetupError(`${write} changed just now, so it was left as it is. Look at it again.`);
  }
}

function time(ms: number): string {
  return new Date(ms).toISOString();
}

/** JSON leaves the C1 controls as they are, and a terminal would obey those in a caller's text. */
function toJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
}
