import { existsSync } from "node:fs";
import { beforeEach, expect, jest, test } from "@jest/globals";
import Database from "libsql";
import { journalCommand } from "../../src/cli/journal.js";
import type { Journal } from "../../src/journal/journal.js";
import { openJournal } from "../../src/journal/open.js";
import { afterTest, closing, entry, setupError, tempFile } from "./helpers.js";

const unknown = entry("ab12", { state: "unknown", leaseUntil: 0, createdAt: 0 });
const leased = entry("ab34", { leaseUntil: Date.UTC(2200, 0), createdAt: 1000 });
const done = entry("cd56", { state: "done", outcome: { status: "ok", say: "Booked for Maria Garcia\x9b" } });

let file: string;
let journal: Journal;
beforeEach(async () => {
  file = tempFile();
  journal = closing(openJournal(file));
  for (const each of [unknown, leased, done]) await journal.insert(each);
});

async function output(args: string[]) {
  const log = jest.spyOn(console, "log").mockImplementation(() => {});
  try {
    await journalCommand(args);
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

const command = (...args: string[]) => output(["--journal", file, ...args]);

test("lists running and unknown writes", async () => {
  expect((await command()).split("\n")).toEqual([
    "KEY   STATE    BOT     TOOL              STARTED",
    "ab12  unknown  clinic  book_appointment  1970-01-01T00:00:00.000Z",
    "ab34  running  clinic  book_appointment  1970-01-01T00:00:01.000Z",
  ]);
});

test("lists them all as JSON, with nothing personal", async () => {
  const text = await command("list", "--all", "--json");
  expect(JSON.parse(text)).toMatchObject([{ key: "ab12" }, { key: "ab34" }, { key: "cd56", state: "done" }]);
  expect(text).not.toMatch(/Garcia|idem-1/);
});

test("prints a long list whole, in parts", async () => {
  const db = new Database(file);
  afterTest(() => db.close());
  db.exec(`WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 1997)
    INSERT INTO holdline_writes SELECT i, 1, 'b', 't', 'done', 0, NULL, 5, 0, x'', NULL, NULL FROM n`);
  expect(JSON.parse(await command("--all", "--json"))).toHaveLength(2000);
  expect(new Set((await command("--all")).split("\n")).size).toBe(2001);
});

test("assign hands an unfinished write to a bot of another name", async () => {
  await command("assign", "ab12", "dental");
  expect(await journal.due(Date.now(), 1, "dental")).toMatchObject([{ state: "unknown", request: unknown.request }]);
});

test("finds a key by its start without reading the other entries", async () => {
  const db = new Database(file);
  afterTest(() => db.close());
  // Reading this row would throw.
  db.exec("UPDATE holdline_writes SET request = '{' WHERE key = 'ab12'");
  await expect(command("show", "ab12")).rejects.toThrow("failed");
  expect(JSON.parse(await command("show", "cd")).key).toBe("cd56");
});

test("shows one whole, with no control characters", async () => {
  const text = await command("show", "c");
  expect(JSON.parse(text)).toEqual(done);
  expect(text).not.toContain("\x9b");
});

test("done keeps the request and makes the write due, for its onDone", async () => {
  expect(await command("resolve", "ab1", "done")).toMatch(/^Write ab12 is now done/);
  expect(await journal.due(Date.now(), 1)).toMatchObject([
    { key: "ab12", state: "done", request: unknown.request, outcome: { status: "ok" }, version: 2 },
  ]);
});

test("not-done drops the request and leaves nothing to do", async () => {
  await command("resolve", "ab12", "not-done");
  expect(await journal.get("ab12")).toMatchObject({ state: "not-done", request: null, dueAt: null, version: 2 });
});

test("says so when its swap loses", async () => {
  const db = new Database(file);
  afterTest(() => db.close());
  db.exec("CREATE TRIGGER lose BEFORE UPDATE ON holdline_writes BEGIN SELECT RAISE(IGNORE); END");
  await expect(command("resolve", "ab12", "done")).rejects.toMatchObject(setupError(/changed just now/));
});

test.each([
  ["resolve cd56 not-done", /already settled as done/],
  ["resolve ab34 done", /leased to a server/],
  ["assign ab34 dental", /leased to a server/],
  ["resolve ab done", /2 keys start with ab/],
  ["show zz", /No write's key starts with zz/],
  ["resolve ab12 maybe", /Cannot run "journal resolve ab12 maybe". Use:/],
  ["show", /Use: holdline journal/],
])("refuses %s in one line, and changes nothing", async (line, message) => {
  await expect(command(...line.split(" "))).rejects.toMatchObject(setupError(message));
  expect(await journal.list(["unknown", "running", "done"])).toEqual([unknown, leased, done]);
});

test("reads HOLDLINE_JOURNAL, which --journal overrides, and creates no missing file", async () => {
  const missing = tempFile();
  const env = jest.replaceProperty(process, "env", { ...process.env, HOLDLINE_JOURNAL: missing });
  afterTest(() => env.restore());
  await expect(output([])).rejects.toThrow(`There is no journal at ${missing}.`);
  expect(existsSync(missing)).toBe(false);
  expect(await command()).toContain("ab12");
});
