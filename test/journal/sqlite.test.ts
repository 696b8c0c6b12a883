import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import Database from "libsql";
import type { JournalEntry } from "../../src/journal/journal.js";
import { openJournal } from "../../src/journal/open.js";
import {
  afterTest,
  ALL_STATES,
  closing,
  entry,
  scriptArgs,
  setupError,
  T0,
  tempFile,
  VERSION_1_ENTRIES,
} from "./helpers.js";

const run = promisify(execFile);
const mode = (path: string) => statSync(path).mode & 0o777;

function direct(file: string, sql: string) {
  const db = new Database(file);
  afterTest(() => db.close());
  db.exec(sql);
  return db;
}

async function opened(file = tempFile()) {
  const journal = closing(openJournal(file));
  await journal.open();
  return { file, journal };
}

test("touches nothing until used, then makes a folder and files that only their owner can read", async () => {
  const file = tempFile("new/folder/journal.db");
  const journal = closing(openJournal(file));
  await journal.close();
  expect(existsSync(dirname(file))).toBe(false);
  await journal.insert(entry("a"));
  direct(file, "BEGIN; DELETE FROM holdline_writes");
  expect([dirname(file), file, `${file}-journal`].map(mode)).toEqual([0o700, 0o600, 0o600]);
});

test("takes other users' access away from a file that exists", async () => {
  const file = tempFile();
  writeFileSync(file, "");
  chmodSync(file, 0o666);
  await opened(file);
  expect(mode(file)).toBe(0o600);
});

test("dropped arguments and pruned outcomes are gone from every file, while it is still open", async () => {
  const { file, journal } = await opened();
  const bytes = () =>
    readdirSync(dirname(file))
      .map((name) => readFileSync(join(dirname(file), name), "latin1"))
      .join();
  // Rows that grow and shrink in no order, so that SQLite moves them between pages.
  const steps = fc.sample(fc.noBias(fc.tuple(fc.nat(150), fc.nat(30), fc.nat(30))), { seed: 1, numRuns: 400 });
  const stored = new Map<number, JournalEntry>();
  for (const [row, name, say] of steps) {
    const next = entry(`k${row}`, {
      version: (stored.get(row)?.version ?? 0) + 1,
      request: { ...entry("").request!, args: { name: "Garcia".repeat(name) } },
      outcome: { status: "ok", say: "Okafor".repeat(say) },
    });
    await (stored.has(row) ? journal.update(next) : journal.insert(next));
    stored.set(row, next);
  }
  expect(bytes()).toContain("Garcia");
  for (const each of stored.values())
    await journal.update({ ...each, version: each.version + 1, request: null, dueAt: null });
  expect([bytes().includes("Garcia"), bytes().includes("Okafor")]).toEqual([false, true]);
  await journal.prune(T0 + 1);
  expect(bytes().includes("Okafor")).toBe(false);
});

test.each([
  ["a writer", "BEGIN EXCLUSIVE"],
  ["a reader", "BEGIN; SELECT count(*) FROM holdline_writes"],
])("locked by %s, it rejects a whole queue after one wait, and then recovers", async (_, lock) => {
  const { file, journal } = await opened();
  const other = direct(file, lock);
  // If each waited in turn, these would outlast the test's time limit.
  const results = await Promise.allSettled(
    Array.from({ length: 40 }, (_, index) => journal.insert(entry(`k${index}`))),
  );
  expect(results).toEqual(Array(40).fill({ status: "rejected", reason: new Error("database is locked") }));
  other.exec("ROLLBACK; BEGIN EXCLUSIVE; COMMIT");
  expect(await journal.insert(entry("a"))).toBe(true);
  expect(await journal.list(ALL_STATES)).toEqual([entry("a")]);
});

test("waits for a lock off the event loop, so this thread can release it", async () => {
  const { file, journal } = await opened();
  const other = direct(file, "BEGIN EXCLUSIVE");
  setTimeout(() => other.exec("COMMIT"), 50);
  expect(await journal.insert(entry("a"))).toBe(true);
});

test("locked at start, it says so, and opens once the lock has gone", async () => {
  const file = tempFile();
  const other = direct(file, "BEGIN EXCLUSIVE");
  const journal = closing(openJournal(file));
  await expect(journal.open()).rejects.toMatchObject(setupError(/did not open: database is locked/));
  other.exec("ROLLBACK");
  expect(await journal.insert(entry("a"))).toBe(true);
});

test("when the file cannot grow it rejects, and keeps exactly what it accepted", async () => {
  const file = tempFile();
  const fill = `let count = 0;
    try { for (;; count++) await journal.insert({ ...entry("k" + count), tool: "x".repeat(3000) }); }
    catch (error) { console.log(JSON.stringify([count, error.message, (await journal.list(["running"])).length])); }`;
  const { stdout } = await run("sh", [
    "-c",
    'ulimit -f 200; exec "$@"',
    "sh",
    process.execPath,
    ...scriptArgs(file, fill),
  ]);
  const [count, message, listed] = JSON.parse(stdout);
  expect(count).toBeGreaterThan(0);
  expect([message, listed]).toEqual([expect.stringMatching(/disk/), count]);
  expect(await (await opened(file)).journal.list(ALL_STATES)).toHaveLength(count);
});

test("every acknowledged write survives SIGKILL", async () => {
  const file = tempFile();
  const code = `for (let n = 0; ; n++) { await journal.insert(entry("k" + n)); console.log("k" + n); }`;
  const child = spawn(process.execPath, scriptArgs(file, code), { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const acknowledged: string[] = [];
  for await (const key of createInterface(child.stdout)) if (acknowledged.push(key) === 20) child.kill("SIGKILL");
  expect(await closed).toEqual([null, "SIGKILL"]);
  const stored = await (await opened(file)).journal.list(ALL_STATES);
  expect(stored.map(({ key }) => key)).toEqual(expect.arrayContaining(acknowledged));
});

test("carries on when its child is sent Ctrl-C, and replaces one that was killed", async () => {
  const code = `let child;
    (await import("node:diagnostics_channel")).subscribe("child_process", (event) => (child = event.process));
    await journal.open();
    process.kill(child.pid, "SIGINT");
    console.log(await journal.insert(entry("a")));
    process.kill(child.pid, "SIGKILL");
    console.log(await journal.insert(entry("b")).catch((error) => error.message));
    console.log(await journal.insert(entry("b")));`;
  const { stdout } = await run(process.execPath, scriptArgs(tempFile(), code));
  expect(stdout).toMatch(/^true\nSQLite failed: its process (ended|failed) \(.+\)\ntrue\n$/);
});

test.each([
  ["with no close", `await journal.open(); void journal.insert(entry("a"));`],
  ["after close", `await journal.insert(entry("a")); await journal.close();`],
  [
    "by process.exit in the middle of commits",
    `await journal.insert(entry("a"));
     for (let n = 0; n < 2000; n++) void journal.insert(entry("k" + n));
     setTimeout(() => process.exit(0), 20);`,
  ],
])("the process exits cleanly %s", async (_, code) => {
  const file = tempFile();
  expect(await run(process.execPath, scriptArgs(file, code), { timeout: 20_000 })).toEqual({ stdout: "", stderr: "" });
  expect(await (await opened(file)).journal.get("a")).toEqual(entry("a"));
});

test.each([
  [
    "text",
    (file: string) => writeFileSync(file, "These are somebody's notes.\n".repeat(20)),
    /is not a Holdline journal/,
  ],
  ["another program's database", (file: string) => direct(file, "CREATE TABLE t (a)"), /is not a Holdline journal/],
  [
    "a newer schema",
    (file: string) => direct(file, `${fixture()} PRAGMA user_version = 3`),
    /schema version 3.*Upgrade Holdline/,
  ],
])("refuses %s, and leaves it as it is", async (_, make, message) => {
  const file = tempFile();
  make(file);
  const before = [readFileSync(file), mode(file)];
  await expect(opened(file)).rejects.toMatchObject(setupError(message));
  expect([readFileSync(file), mode(file)]).toEqual(before);
});

test("names a path that cannot be a file", async () => {
  const file = tempFile();
  writeFileSync(file, "");
  for (const path of [dirname(file), join(file, "journal.db")]) {
    await expect(opened(path)).rejects.toMatchObject(setupError(/did not open: .+choose another path/));
  }
});

test.each(["", ":memory:", "mysql://user:secret@127.0.0.1/db"])("refuses the location %j", (location) => {
  expect(() => openJournal(location)).toThrow(/^The journal must be a file's path.*URL\.$/);
});

test("opens a file of schema version 1 whole", async () => {
  const file = tempFile();
  direct(file, fixture());
  const { journal } = await opened(file);
  expect(await journal.list(ALL_STATES)).toEqual(VERSION_1_ENTRIES);
  expect(await journal.update(entry("a1", { version: 2 }))).toBe(true);
});

test("prunes more than one batch", async () => {
  const { file, journal } = await opened();
  direct(
    file,
    `WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 1201)
     INSERT INTO holdline_writes SELECT i, 1, 'b', 't', 'done', 0, NULL, 0, 0, x'', NULL, NULL FROM n`,
  );
  const pruning = journal.prune(1);
  // A statement sent meanwhile waits for one batch only.
  expect((await journal.list(ALL_STATES)).length).toBeGreaterThan(900);
  expect([await pruning, await journal.list(ALL_STATES)]).toEqual([1201, []]);
});

function fixture() {
  return readFileSync(new URL("fixtures/sqlite-v1.sql", import.meta.url), "utf8");
}
