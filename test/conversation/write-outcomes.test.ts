import { describe, expect, test } from "@jest/globals";
import { refused, reply } from "holdline";
import { memoryJournal } from "../../src/journal/memory.js";
import { recoverWrites } from "../../src/tools/writes/recovery.js";
import {
  ask,
  book,
  booked,
  clock,
  dial,
  diary,
  lastRequest,
  never,
  phrases,
  readBack,
  speech,
  timesHeard,
  use,
} from "../scenarios/helpers.js";

type Diary = ReturnType<typeof diary>;

async function bookTuesday(backend: Diary, options: object = {}) {
  const call = await dial({ tools: [backend.tool] }, () => book("Tuesday"), options);
  await ask(call, "book me in");
  await call.says("yes");
  const agreedAt = clock.now();
  return { call, said: await call.listen(), quietMs: call.longestQuietMs(agreedAt) };
}

describe("the same write again", () => {
  test("returns its first result", async () => {
    const backend = diary();
    const { call } = await bookTuesday(backend);
    expect(await ask(call, "book me in again")).toBe(booked("Tuesday"));
    expect(backend.runs).toHaveLength(1);
  });

  test.each([
    ["the tool is repeatable", { repeatable: true }],
    ["it was refused", { result: () => Promise.reject(refused("That has gone.")) }],
  ])("is a new proposal with a new key if %s", async (_name, options) => {
    const backend = diary(0, options);
    const { call } = await bookTuesday(backend);
    expect(await ask(call, "book me in again")).toBe(readBack("Tuesday"));
    await ask(call, "yes");
    expect(new Set(backend.runs.map(({ key }) => key)).size).toBe(2);
  });
});

describe("a tool's own key, within a call", () => {
  async function keysOf(days: string[], options: object = {}) {
    const backend = diary(0, { idempotencyKey: ({ day }: any) => day, ...options });
    const proposals = days.map((day, n) => use("book", { day, note: "repeatable" in options ? "" : `Note ${n}` }));
    const call = await dial({ tools: [backend.tool] }, proposals);
    for (const day of days) {
      await ask(call, "book me in");
      expect(await ask(call, "yes")).toBe(booked(day));
    }
    return backend.runs.map(({ key }) => key);
  }
  const reconcile = ({ day }: any) => reply(booked(day));

  test("is made new for a repeatable tool", async () => {
    expect(new Set(await keysOf(["Monday", "Monday"], { repeatable: true, reconcile })).size).toBe(2);
  });

  test("holds when reconcile vouches for it", async () => {
    expect(await keysOf(["Monday", "Monday"], { reconcile })).toEqual(["Monday"]);
    expect(await keysOf(["Monday", "Friday", "Monday"], { reconcile })).toEqual(["Monday", "Friday"]);
  });
});

describe("across calls", () => {
  const idempotencyKey = ({ day }: any) => `patient-1:${day}`;

  async function twoCalls(options: object) {
    const [backend, journal] = [diary(0, options), memoryJournal()];
    await (await bookTuesday(backend, { journal })).call.hangUp();
    return { ...(await bookTuesday(backend, { journal })), keys: backend.runs.map(({ key }) => key) };
  }

  test("the default key differs", async () => {
    expect(new Set((await twoCalls({})).keys).size).toBe(2);
  });

  test("a hit on idempotencyKey is reconciled, and not run again", async () => {
    const { said, keys } = await twoCalls({ idempotencyKey, reconcile: () => reply("You already have that.") });
    expect([said, keys]).toEqual(["You already have that.", ["patient-1:Tuesday"]]);
  });

  test("a hit is not believed if the backend no longer has it", async () => {
    const { said, keys } = await twoCalls({ idempotencyKey, reconcile: () => "not-done" });
    expect([said, keys.length]).toEqual([booked("Tuesday"), 2]);
  });

  test("two calls that agree at once write once", async () => {
    const journal = memoryJournal();
    const backend: Diary = diary(1000, { idempotencyKey, reconcile: () => backend.days[0] && reply("You have it.") });
    const calls = [];
    for (let n = 0; n < 2; n++) calls.push(await dial({ tools: [backend.tool] }, [book("Tuesday")], { journal }));
    for (const call of calls) await ask(call, "book me in");
    for (const call of calls) await call.types("yes");
    await clock.advance(10_000);
    expect(calls.map((call) => speech(call).at(-1))).toEqual([booked("Tuesday"), "You have it."]);
    expect(backend.runs).toHaveLength(1);
  });
});

describe.each([
  ["throws", 0, () => Promise.reject(new Error("socket hang up"))],
  ["returns an error", 0, () => new Error("socket hang up")],
  ["times out", Infinity, undefined],
])("a write that %s is checked, and never run again", (_name, ms, result) => {
  test.each([
    ["a result", () => reply("It went through."), "It went through."],
    ["unknown", () => "unknown", phrases.unknown],
    ["nothing", () => undefined, phrases.unknown],
    ["an error", () => Promise.reject(new Error("down")), phrases.unknown],
    ["an error as its value", () => new Error("down"), phrases.unknown],
    ["an empty list", () => [], phrases.unknown],
    ["an empty object", () => ({}), phrases.unknown],
    ["not found", () => "not found", phrases.unknown],
    ["no answer", never, phrases.unknown],
  ])("reconcile gives %s", async (_verdict, reconcile, sentence) => {
    const backend = diary(ms, { result, reconcile });
    const { said, quietMs } = await bookTuesday(backend);
    expect(said).toBe(`${phrases.checking} ${sentence}`);
    expect(quietMs).toBeLessThanOrEqual(1500);
    await clock.advance(120_000);
    expect(backend.runs).toHaveLength(1);
  });

  test("reconcile gives not-done, and the caller may try again", async () => {
    const backend = diary(ms, { result, reconcile: () => "not-done" });
    const { call, said } = await bookTuesday(backend);
    expect(said).toBe(`${phrases.checking} ${phrases.notDone}`);
    expect(await ask(call, "try that once more")).toBe(readBack("Tuesday"));
    expect(backend.runs).toHaveLength(1);
  });

  test("while it is unknown, the tool takes no proposal", async () => {
    const { call, said } = await bookTuesday(diary(ms, { result, errors: { unknown: "I cannot tell yet." } }));
    expect(said).toBe("I cannot tell yet.");
    expect(await ask(call, "try that once more")).toBe(phrases.stillUnsure);
  });
});

test.each(
  [{ found: false }, { status: 404 }, "failed", "Done", true, 1, [{ id: 7 }], null, refused("No.")].map((each) => [
    each,
  ]),
)("%j from reconcile is unknown, with an error that says so", async (given) => {
  const sent: unknown[] = [];
  const backend = diary(Infinity, { reconcile: () => given, onDone: () => sent.push(1) });
  const { call, said } = await bookTuesday(backend);
  expect([said, sent]).toEqual([`${phrases.checking} ${phrases.unknown}`, []]);
  expect(call.errors).toContainEqual(expect.stringMatching(/^The reconcile of book: (No\.|.*no verdict.*"done")/));
});

test('"done" from reconcile means done, and the model words it', async () => {
  const journal = memoryJournal();
  const backend = diary(Infinity, { reconcile: () => "done" });
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "It is booked."], { journal });
  await ask(call, "book me in");
  expect(await ask(call, "yes")).toBe(`${phrases.checking} It is booked.`);
  expect(await journal.list(["done"])).toHaveLength(1);
});

test.each([
  ["done", reply("It went through."), "It went through.", 1, []],
  ["done", reply("It went through."), "It went through.", 1, ["day"]],
  ["not-done", "not-done", phrases.notDone, 0, []],
])("a write that recovery finds %s after the first minute is told", async (state, verdict, sentence, onDones, pii) => {
  const [journal, stop, sent, ended] = [memoryJournal(), new AbortController(), [] as unknown[], [] as unknown[]];
  const { tool } = diary(Infinity, {
    pii,
    reconcile: () => (clock.now() > 90_000 ? verdict : "unknown"),
    onDone: (args: unknown) => sent.push(args),
  });
  const bot = { tools: [tool], idleSecs: 600, onCallEnd: ({ writes }: any) => ended.push(...writes) };
  const call = await dial(bot, [book("Tuesday")], { journal });
  const botFor = async () => ({ name: "bot", tools: new Map([["book", tool as any]]) });
  const quiet = { onWrite() {}, onError() {} };
  void recoverWrites({ journal, clock, signal: stop.signal, bot: "bot", retentionDays: 30, botFor, ...quiet });
  for (const words of ["book me in", "yes"]) await ask(call, words);
  await clock.advance(200_000);
  stop.abort();
  await call.hangUp();
  expect([timesHeard(call, sentence), sent.length, ended]).toMatchObject([1, onDones, [{ state }]]);
});

test("a hang-up ends the watch on a write that stays unknown", async () => {
  const call = await dial({ tools: [diary(Infinity).tool], idleSecs: 600 }, [book("Tuesday")]);
  for (const words of ["book me in", "yes"]) await ask(call, words);
  await clock.advance(90_000);
  await call.hangUp();
  expect(clock.pendingTimers).toBe(0);
});

test("the journal has the entry before run starts", async () => {
  const journal = memoryJournal();
  let seen: unknown;
  await bookTuesday(diary(0, { result: async () => ((seen = await journal.list(["running"])), reply("Done.")) }), {
    journal,
  });
  expect(seen).toMatchObject([{ tool: "book", request: { args: { day: "Tuesday" } } }]);
  expect(await journal.list(["done"])).toMatchObject([{ request: null }]);
});

test.each([
  ["fails", () => Promise.reject(new Error("disk full"))],
  ["hangs", never],
])("if the journal %s, nothing runs and the caller is told", async (_name, insert) => {
  const backend = diary();
  const { said, quietMs } = await bookTuesday(backend, { journal: { ...memoryJournal(), insert } });
  expect([said, backend.runs]).toEqual([phrases.notRecorded, []]);
  expect(quietMs).toBeLessThanOrEqual(1500);
});

describe("onDone", () => {
  test.each([
    ["is done", 0, {}, 1],
    ["is done late", 9000, {}, 1],
    ["is reconciled as done", Infinity, { reconcile: () => reply("Done.") }, 1],
    ["is refused", 0, { result: () => Promise.reject(refused("No.")) }, 0],
    ["stays unknown", Infinity, {}, 0],
  ])("when the write %s", async (_name, ms, options, times) => {
    const sent: unknown[] = [];
    const backend = diary(ms, {
      ...options,
      onDone: (args: any, context: any) => sent.push([args, context.idempotencyKey]),
    });
    await bookTuesday(backend);
    await clock.advance(30_000);
    expect(sent).toEqual(Array.from({ length: times }, () => [{ day: "Tuesday" }, backend.runs[0].key]));
  });

  test.each([
    ["throws", () => Promise.reject(new Error("No SMS"))],
    ["hangs", never],
  ])("that %s is silent, and stays due", async (_name, onDone) => {
    const journal = memoryJournal();
    const { call } = await bookTuesday(diary(0, { onDone }), { journal });
    await clock.advance(35_000);
    expect(call.heard.at(-1)!.text).toBe(booked("Tuesday"));
    expect(await journal.list(["done"])).toMatchObject([{ dueAt: expect.any(Number) }]);
  });
});

test("pii arguments are in no error and no event, and the model still has them", async () => {
  const failing = ({ day }: any) => Promise.reject(new Error(`404 for /people?name=${encodeURIComponent(day)}`));
  const backend = diary(0, { pii: ["day"], result: failing, reconcile: failing });
  const call = await dial({ tools: [backend.tool] }, [book("Ngozi O'Brien"), "Bye."]);
  const events: unknown[] = [];
  for (const name of ["tool", "write", "filler"] as const) call.call.on(name, (event: unknown) => events.push(event));
  call.call.on("error", (error) => events.push(error.message, error.stack));
  for (const words of ["book me in", "yes", "that is all then"]) await ask(call, words);
  expect(JSON.stringify(events)).toContain("404 for /people");
  expect(JSON.stringify([events, call.errors])).not.toMatch(/Ngozi|Brien/);
  expect(JSON.stringify(lastRequest(call))).toContain("Ngozi");
});

test.each([{ ok: false }, { error: "Full" }, { status: "failed" }, { status: 500, data: {} }, { statusCode: 404 }])(
  "a write that returns %j is unknown",
  async (data) => {
    const call = await dial({ tools: [diary(0, { result: () => data }).tool] }, [book("Tuesday")]);
    await ask(call, "book me in");
    expect(await ask(call, "yes")).toBe(phrases.unknown);
    expect(call.errors).toEqual([expect.stringContaining("reports a failure")]);
  },
);
