import { describe, expect, test } from "@jest/globals";
import { refused, reply } from "holdline";
import { type Journal, memoryJournal } from "holdline/testing";
import { agree, ask, book, clock, dial, diary, phrases, speech } from "../scenarios/helpers.js";

async function proposed(backend: { tool: any }, journal: Journal, tenant = "") {
  const options = { journal, params: { tenant } };
  const call = await dial({ tools: [backend.tool], idleSecs: 600 }, () => book("Tuesday"), options);
  await ask(call, "book me in");
  return call;
}

describe("two tenants of one name, with one key", () => {
  function tenant(name: string, options = {}, ms = 0) {
    const result = () => reply(`Booked at ${name}.`);
    const reconcile = () => (backend.days.length ? result() : "not-done");
    const backend = diary(ms, { idempotencyKey: () => "tuesday", result, reconcile, ...options });
    const calls = (journal: Journal) => proposed(backend, journal, name);
    return { ...backend, calls, books: async (journal: Journal) => ask(await calls(journal), "yes") };
  }

  test("each books, and hears its own outcome", async () => {
    const [journal, north, south] = [memoryJournal(), tenant("north"), tenant("south")];
    const said = [await north.books(journal), await south.books(journal), await north.books(journal)];
    expect(said).toEqual(["Booked at north.", "Booked at south.", "Booked at north."]);
    expect([north.runs.length, south.runs.length]).toEqual([1, 1]);
  });

  test("one's refusal does not let the other book twice", async () => {
    const [journal, north] = [memoryJournal(), tenant("north")];
    const south = tenant("south", { result: () => Promise.reject(refused("That has gone.")) });
    for (const each of [north, south, north]) await each.books(journal);
    expect([north.runs.length, south.runs.length]).toEqual([1, 1]);
  });

  test("one whose reconcile cannot tell hears that, and the error names the cure", async () => {
    const journal = memoryJournal();
    await tenant("north").books(journal);
    const call = await tenant("south", { reconcile: () => "unknown" }).calls(journal);
    expect(await ask(call, "yes")).toBe(`${phrases.checking} ${phrases.unknown}`);
    expect(call.errors).toEqual([expect.stringContaining("give each a name")]);
  });

  test("one's unknown write stays open when the other takes the key, and its caller hears nothing of that", async () => {
    const journal = memoryJournal();
    const waiting = await tenant("north", { reconcile: () => "unknown" }, Infinity).calls(journal);
    await ask(waiting, "yes");
    await clock.advance(70_000);
    expect(await tenant("south").books(journal)).toBe("Booked at south.");
    await clock.advance(10_000);
    expect(speech(waiting).join(" ")).toMatch(new RegExp(`${phrases.unknown}$`));
    expect(await journal.list(["unknown"])).toMatchObject([{ request: { call: { params: { tenant: "north" } } } }]);
  });
});

describe("a write that another replica settles as not done", () => {
  async function settleElsewhere(journal: Journal) {
    const [entry] = await journal.list(["running"]);
    await journal.update({ ...entry!, version: entry!.version + 1, state: "not-done", request: null, dueAt: null });
  }

  test("is reported as a clash if it goes through", async () => {
    const [journal, backend] = [memoryJournal(), diary(1000)];
    const call = await proposed(backend, journal);
    await agree(call, backend);
    await settleElsewhere(journal);
    expect(await call.listen()).toContain("You are booked");
    expect(call.errors).toEqual([expect.stringMatching(/^Tool book: Write \w+ went through after/)]);
    expect(await journal.list(["done"])).toHaveLength(1);
  });

  test("has its signal aborted, so that it is not sent", async () => {
    const run = async (_args, { signal }) => {
      backend.runs.push({} as any);
      await clock.sleep(4000);
      signal.throwIfAborted();
      backend.days.push("Tuesday");
    };
    const [journal, backend] = [memoryJournal(), diary(0, { run, reconcile: () => "not-done" })];
    const call = await proposed(backend, journal);
    await agree(call, backend);
    await settleElsewhere(journal);
    expect([await call.listen(), backend.days]).toEqual([expect.stringContaining(phrases.notDone), []]);
  });

  test("is not started once its lease has run out", async () => {
    const backend = diary();
    const call = await proposed(backend, memoryJournal());
    const date = clock.date.bind(clock);
    call.call.once("write", () => (clock.date = () => new Date(date().getTime() + 15_000)));
    expect([await ask(call, "yes"), backend.runs]).toEqual([phrases.notDone, []]);
  });
});

test.each([
  ["a reply", {}, reply("Booked.", { silent: { id: "b1" } }), { status: "ok", say: "Booked.", trimmed: true }],
  ["plain data", {}, { staff_note: "Rude" }, { status: "ok", trimmed: true }],
  ["a pii tool's reply", { pii: ["day"] }, reply("Booked."), { status: "ok", trimmed: true }],
  ["a pii tool's refusal", { pii: ["day"] }, refused("Ann has that."), { status: "refused", trimmed: true }],
])("of %s the journal keeps only what its author chose", async (_name, options, value, outcome) => {
  const journal = memoryJournal();
  const call = await proposed(diary(0, { ...options, result: () => value }), journal);
  await ask(call, "yes");
  expect((await journal.list(["done", "refused"])).map((each) => [each.outcome, each.request])).toEqual([
    [outcome, null],
  ]);
});
