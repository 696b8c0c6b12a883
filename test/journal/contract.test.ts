import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import type { Journal, JournalEntry } from "../../src/journal/journal.js";
import { memoryJournal } from "../../src/journal/memory.js";
import { openJournal } from "../../src/journal/open.js";
import { describePgBouncer, startPgBouncer } from "../support/pgbouncer.js";
import type { PgBouncer } from "../support/pgbouncer.js";
import { describePostgres, startPostgres } from "../support/postgres.js";
import type { Postgres } from "../support/postgres.js";
import { closing, entry, T0, tempFile } from "./helpers.js";

const keys = (entries: JournalEntry[]) => entries.map(({ key }) => key);

/** `newStore` gives a function that connects to one new, empty store. */
function contract(newStore: () => Promise<() => Journal>) {
  let connect: () => Journal;
  let journal: Journal;
  const insertAll = (entries: JournalEntry[]) => Promise.all(entries.map((each) => journal.insert(each)));
  const racers = () => [journal, connect(), connect()].flatMap((each) => [each, each, each, each]);

  beforeEach(async () => {
    const open = await newStore();
    connect = () => closing(open());
    journal = connect();
  });

  test("keeps the first entry under a key", async () => {
    expect(await journal.get("a")).toBeUndefined();
    expect(await journal.insert(entry("a"))).toBe(true);
    expect(await journal.insert(entry("a", { tool: "other" }))).toBe(false);
    expect(await journal.get("a")).toEqual(entry("a"));
  });

  test("replaces every field, but only over the version before", async () => {
    const next: JournalEntry = {
      key: "a",
      bot: "b",
      tool: "t",
      state: "done",
      request: null,
      outcome: { status: "ok", result: [1, null] },
      version: 2,
      leaseUntil: 0,
      dueAt: null,
      createdAt: 3,
      updatedAt: 4,
    };
    expect(await journal.update(next)).toBe(false);
    await insertAll([entry("a"), entry("b")]);
    for (const version of [1, 3]) expect(await journal.update({ ...next, version })).toBe(false);
    expect(await journal.get("a")).toEqual(entry("a"));
    expect(await journal.update(next)).toBe(true);
    expect([await journal.get("a"), await journal.get("b")]).toEqual([next, entry("b")]);
  });

  test("one of many racing inserts wins, while the schema is still being made", async () => {
    const won = await Promise.all(racers().map((each, index) => each.insert(entry("a", { tool: `t${index}` }))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect((await journal.get("a"))?.tool).toBe(`t${won.indexOf(true)}`);
  });

  test("one of many racing updates wins, each time", async () => {
    await journal.insert(entry("a"));
    const all = racers();
    for (let version = 2; version <= 6; version++) {
      const won = await Promise.all(all.map((each, index) => each.update(entry("a", { version, tool: `t${index}` }))));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await journal.get("a")).toMatchObject({ version, tool: `t${won.indexOf(true)}` });
    }
  });

  test("gives what is due, longest first, up to a limit and by bot", async () => {
    await insertAll([
      entry("a", { dueAt: T0 }),
      entry("b", { dueAt: T0 - 5, bot: "support" }),
      entry("c", { dueAt: 0 }),
      entry("later", { dueAt: T0 + 1 }),
      entry("never", { dueAt: null }),
    ]);
    expect(keys(await journal.due(T0 + 0.5, Infinity))).toEqual(["c", "b", "a"]);
    expect(keys(await journal.due(T0, 2))).toEqual(["c", "b"]);
    expect(keys(await journal.due(T0, 2, "clinic"))).toEqual(["c", "a"]);
    expect(await journal.due(T0, 2, "")).toEqual([]);
  });

  test("pages through what is due, also among equal times", async () => {
    await insertAll([entry("b"), entry("c"), entry("a"), entry("0", { dueAt: T0 + 10_001 })]);
    expect(keys(await journal.due(Infinity, 2, undefined, entry("a")))).toEqual(["b", "c"]);
    expect(keys(await journal.due(Infinity, 2, "clinic", entry("c")))).toEqual(["0"]);
  });

  test("finds keys by their start, which is no pattern", async () => {
    await insertAll(["aa", "ab", "ab~", "abé", "aB", "ac"].map((key) => entry(key)));
    expect(keys(await journal.find("ab", 9)).sort()).toEqual(["ab", "ab~", "abé"]);
    expect([await journal.find("a%", 9), (await journal.find("a", 2)).length]).toEqual([[], 2]);
  });

  test("scans more than a page, oldest first, with each entry once", async () => {
    const stored = Array.from({ length: 320 }, (_, index) =>
      entry(`k${index}`, { state: index % 8 ? "done" : "refused", createdAt: index % 3 }),
    );
    for (const each of [...stored, entry("open")]) await journal.insert(each);
    const found: JournalEntry[] = [];
    for await (const each of journal.scan(["done", "refused", "unknown"])) found.push(each);
    expect(keys(found).sort()).toEqual(keys(stored).sort());
    expect(found.map(({ createdAt }) => createdAt)).toEqual(
      stored.map(({ createdAt }) => createdAt).sort((a, b) => a - b),
    );
  });

  test("lists by state, oldest first", async () => {
    await insertAll([entry("a"), entry("b", { state: "unknown", createdAt: 1 }), entry("c", { state: "done" })]);
    expect(keys(await journal.list(["running", "unknown"]))).toEqual(["b", "a"]);
    expect(await journal.list([])).toEqual([]);
  });

  test("prunes only what is old and has nothing left to do", async () => {
    await insertAll([
      entry("old", { state: "done", dueAt: null, updatedAt: T0 - 1 }),
      entry("due", { state: "done", updatedAt: T0 - 1 }),
      entry("new", { state: "done", dueAt: null, createdAt: 1 }),
    ]);
    expect(await journal.prune(-Infinity)).toBe(0);
    expect(await journal.prune(T0)).toBe(1);
    expect(keys(await journal.list(["done"]))).toEqual(["new", "due"]);
  });

  test("one of many racing replicas spends a token", async () => {
    const until = Date.now() + 60_000;
    expect((await Promise.all(racers().map((each) => each.spend("a\0", until)))).filter(Boolean)).toHaveLength(1);
    expect([await journal.spend("b", until), await journal.spend("a\0", until)]).toEqual([true, false]);
  });

  test("forgets a token only well after it has expired", async () => {
    const now = Date.now();
    const spendAll = async () => [await journal.spend("old", now - 3_600_000), await journal.spend("new", now - 1000)];
    expect(await spendAll()).toEqual([true, true]);
    await journal.spend("other", now + 86_400_000);
    expect(await spendAll()).toEqual([true, false]);
  });

  test("keeps any text as it is", async () => {
    const awkward = ["\0", "\ud800", "\udc00", "'", '"', "\\", "\\u0000", "$1", "?", "\n", "😀", "é", "null", "'; --"];
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: "binary", maxLength: 2 })),
    });
    let count = 0;
    const keeps = async (value: string) => {
      const stored = entry(`${count++}:${value}`, {
        bot: value,
        tool: value,
        request: { args: { [value]: value }, idempotencyKey: value, call: { id: value, params: {} } },
        outcome: { status: "ok", say: value },
      });
      expect(await journal.insert(stored)).toBe(true);
      expect(await journal.get(stored.key)).toEqual(stored);
      expect(await journal.due(Infinity, 100, value)).toContainEqual(stored);
    };
    await fc.assert(fc.asyncProperty(text, keeps), { seed: 1, numRuns: 50, examples: [[awkward.join("")], [""]] });
  });

  test("finishes a write that is under way when it closes, and opens again", async () => {
    const inserting = journal.insert(entry("a"));
    await journal.close();
    await journal.close();
    expect(await inserting).toBe(true);
    expect(await journal.get("a")).toEqual(entry("a"));
  });
}

describe("in memory", () => {
  contract(async () => {
    const journal = memoryJournal();
    return () => journal;
  });
});

describe("on SQLite", () => {
  contract(async () => {
    const file = tempFile();
    return () => openJournal(file);
  });
});

describePostgres("on PostgreSQL", () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.stop());
  contract(async () => {
    const url = await server.createDatabase();
    return () => openJournal(url);
  });
});

describePgBouncer("behind PgBouncer", () => {
  let server: Postgres;
  let pooler: PgBouncer;
  beforeAll(async () => {
    server = await startPostgres();
    pooler = await startPgBouncer(server.url, { poolSize: 2 });
  });
  afterAll(async () => {
    await pooler?.stop();
    await server?.stop();
  });
  contract(async () => {
    const url = pooler.urlFor(await server.createDatabase());
    return () => openJournal(url);
  });
});
