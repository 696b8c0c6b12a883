import { expect, test } from "@jest/globals";
import { z } from "zod";
import { VirtualClock } from "../../src/testing/virtual-clock.js";
import { memoryJournal } from "../../src/journal/memory.js";
import { definitionsOf, tool } from "../../src/tools/tool.js";
import { Lease } from "../../src/tools/writes/lease.js";
import { recoverWrites } from "../../src/tools/writes/recovery.js";
import { reply } from "../../src/tools/results.js";
import { afterTest, ALL_STATES, entry, T0 } from "./helpers.js";

const DAY_MS = 86_400_000;

function setUp() {
  const errors: string[] = [];
  const store = {
    journal: memoryJournal(),
    clock: new VirtualClock(new Date(T0)),
    onError: (_error: unknown, what: string) => void errors.push(what),
  };
  function recover(hooks = {}, botForMs = 0) {
    const stop = new AbortController();
    afterTest(() => stop.abort());
    const book = tool({
      name: "book_appointment",
      effect: "write",
      description: "Use to book.",
      parameters: z.object({ name: z.string() }),
      readBack: () => "Shall I?",
      run: () => errors.push("It ran again"),
      reconcile: () => "done",
      ...hooks,
    });
    const botFor = async () => {
      if (botForMs) await store.clock.sleep(botForMs);
      return { name: "clinic", tools: definitionsOf([book]) };
    };
    void recoverWrites({ ...store, signal: stop.signal, bot: undefined, retentionDays: 30, botFor, onWrite() {} });
  }
  return { ...store, store, errors, recover };
}

test("a write whose lease is renewed is left alone, however long it runs", async () => {
  const { store, journal, clock, recover } = setUp();
  await Lease.take(store, entry("a", { version: 0 }));
  recover();
  await clock.advance(60_000);
  expect(await journal.get("a")).toMatchObject({ state: "running" });
});

test("another bot's backlog is left alone, and does not hold up this bot's writes", async () => {
  const { journal, clock, errors, recover } = setUp();
  for (let index = 0; index < 50; index++) await journal.insert(entry(`x${index}`, { bot: "other", dueAt: T0 - 1 }));
  await journal.insert(entry("a", { dueAt: T0 }));
  recover();
  await clock.advance(10_000);
  expect(await journal.list(["done", "unknown"])).toMatchObject([{ key: "a", state: "done" }]);
  expect(errors).toEqual([]);
});

test("an onDone that fails runs again, ever more slowly, until it succeeds", async () => {
  const { journal, clock, recover } = setUp();
  const secs: number[] = [];
  await journal.insert(entry("a"));
  recover({ onDone: () => secs.push(clock.now() / 1000) < 5 && Promise.reject(new Error("No signal")) });
  await clock.advance(200_000);
  expect(secs).toEqual([10, 15, 23, 35, 53]);
  expect(await journal.get("a")).toMatchObject({ state: "done", request: null, dueAt: null });
});

test("old outcomes are pruned each hour, also while the journal is too full to take a lease", async () => {
  const { journal, clock, errors, recover } = setUp();
  await journal.insert(entry("open", { dueAt: T0, updatedAt: T0 - 99 * DAY_MS }));
  await journal.insert(entry("old", { state: "done", dueAt: null, updatedAt: T0 - 30 * DAY_MS + 1000 }));
  journal.update = () => Promise.reject(new Error("The disk is full"));
  recover();
  await clock.advance(3_599_000);
  expect(await journal.list(["done"])).toHaveLength(1);
  await clock.advance(1000);
  expect(await journal.list(["done", "running"])).toMatchObject([{ key: "open" }]);
  expect(errors).toEqual(["The journal"]);
});

test.each([
  ["not-done", []],
  ["unknown", []],
  ["done", ["Tool book_appointment"]],
] as const)("a process that lost its lease and reports %s leaves a newer attempt alone", async (state, clashes) => {
  const { store, journal, errors } = setUp();
  const stale = await Lease.take(store, entry("a", { version: 0 }));
  await Lease.take(store, entry("a", { version: 1, createdAt: T0 + 20_000 }));
  await stale!.release({ state, dueAt: null });
  expect(await journal.get("a")).toMatchObject({ state: "running" });
  expect([errors, (await journal.list(["done"])).length]).toEqual([clashes, clashes.length]);
});

test("recovery's not-done gives way to a process that has woken and renewed its lease", async () => {
  const { store, journal, clock, recover } = setUp();
  const owner = await Lease.take(store, entry("a", { version: 0 }));
  await journal.update(entry("a", { version: 2, dueAt: T0 }));
  recover({ reconcile: () => owner!.save({}).then(() => "not-done") });
  await clock.advance(2000);
  expect(await journal.get("a")).toMatchObject({ state: "running" });
});

test.each([
  ["old ones whose reconcile hangs", { state: "unknown", createdAt: T0 - DAY_MS }],
  ["old ones that were never looked at", { createdAt: T0 - DAY_MS }],
  ["newer ones of another bot", { bot: "other", createdAt: T0 + 1 }],
] as const)("a crash behind 2,000 %s is settled within a second", async (_name, changes) => {
  const { journal, clock, recover } = setUp();
  const request = { ...entry("").request!, args: { name: "slow" } };
  for (let index = 0; index < 2000; index++)
    await journal.insert(entry(`x${index}`, { ...changes, request, dueAt: 1 }));
  await journal.insert(entry("before", { dueAt: T0 }));
  await journal.insert(entry("during", { dueAt: T0 + 2500 }));
  recover({ reconcile: ({ name }) => (name === "slow" ? new Promise(() => {}) : "done") }, 100);
  await clock.advance(1000);
  expect(await journal.get("before")).toMatchObject({ state: "done" });
  await clock.advance(2500);
  expect(await journal.get("during")).toMatchObject({ state: "done" });
});

test("a long backlog is worked off with no pause", async () => {
  const { journal, clock, recover } = setUp();
  for (let index = 0; index < 600; index++) await journal.insert(entry(`x${index}`, { dueAt: T0 }));
  recover();
  await clock.advance(1000);
  expect(await journal.list(["done"])).toHaveLength(600);
});

test("a pii tool's result reaches its onDone after a crash, and is then gone with the request", async () => {
  const { journal, clock, recover } = setUp();
  const outcome = { status: "ok", say: "Booked for Maria." } as const;
  const given: unknown[] = [];
  await journal.insert(entry("open"));
  await journal.insert(entry("owed", { state: "done", outcome }));
  recover({
    pii: ["name"],
    reconcile: () => reply(outcome.say),
    onDone: (_args, context) => given.push(context.outcome),
  });
  await clock.advance(11_000);
  expect(given).toEqual([outcome, outcome]);
  expect(JSON.stringify(await journal.list(ALL_STATES))).not.toMatch(/Maria|call-1/);
});
