import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { voice } from "@livekit/agents";
import { refused, reply } from "holdline";
import { phrases } from "../../src/speech/english/phrases.js";
import { memoryJournal } from "../../src/journal/memory.js";
import { sqliteJournal } from "../../src/journal/sqlite.js";
import { booking, booksDays, dial, inRealTime, pass, read, readBackOf, settled } from "./harness.js";
import { type Script, sleep } from "./stand-ins.js";

const MONDAY = readBackOf("Monday");
const BOOKED = "Booked for Monday.";
const FILLERS = [...phrases.working, ...phrases.stillWorking, ...phrases.neutral];

/** A call whose write has just begun. */
async function writing(overrides = {}, setup = {}, script: Script = booksDays) {
  const { book, runs } = booking(overrides);
  const call = await dial([book], script, setup);
  await call.says("Book Monday.");
  await call.speaks("Yes.");
  await pass(2000, () => runs.length > 0);
  const told = () => call.heard().filter((text) => ![MONDAY, ...FILLERS].includes(text.replace("~", "")));
  const states = async () =>
    (await call.journal.list(["running", "unknown", "done", "refused"])).map(({ state }) => state);
  return { call, runs, told, states };
}

test("the same write again gives its first result, with no read-back", async () => {
  const { call, runs } = await writing();
  await call.quiet();
  await call.says("Book Monday.");
  expect([runs, call.heard()]).toEqual([["Monday"], [MONDAY, BOOKED, BOOKED]]);
});

test("a second yes buys no second write", async () => {
  const { call, runs, told } = await writing({ ms: 3000, repeatable: true });
  await call.says("Yes.");
  expect([runs, told()]).toEqual([["Monday"], [BOOKED]]);
});

test("a slow write is covered by its filler", async () => {
  const { call } = await writing({ ms: 2000, filler: "Booking that now." });
  await call.quiet();
  expect(call.heard()).toEqual([MONDAY, "Booking that now.", BOOKED]);
});

test("a barge-in stops no write: the model knows that it is running, and the outcome is told", async () => {
  const { call, runs, told, states } = await writing({ ms: 4000 });
  await call.speaks("Wait, where do I park?");
  await call.quiet(4000);
  expect(call.model.requests.at(-1)?.outputs).toMatchObject([{ note: expect.stringContaining("agreed") }]);
  expect([runs, told(), await states()]).toEqual([["Monday"], ["Model here.", BOOKED], ["done"]]);
  expect(call.outcomes().at(-1)).toEqual({ status: "ok", say: BOOKED });
});

test("the outcome waits for the caller to finish, and then cannot be cut", async () => {
  const { call, told } = await writing({ ms: 500 });
  await call.speaks("And where do I park the car?", { ms: 2000 });
  await call.hears("Booked");
  await call.speaks("Stop that right now.", { ms: 700 });
  await call.quiet();
  expect(told()).toEqual(["Model here.", BOOKED]);
});

test("an outcome that TTS lost is told again", async () => {
  const { call, told } = await writing({ ms: 200 });
  call.mouth.faults = ["error"];
  await call.quiet();
  expect(told()).toEqual([`${BOOKED}~`, BOOKED]);
});

test("an outcome that TTS keeps losing is reported, and left for the model to tell", async () => {
  const { call } = await writing({ ms: 200 });
  call.mouth.faults = ["error", "error", "error", "error"];
  await call.quiet();
  expect(call.errors).toEqual([expect.stringContaining("Tool book: its outcome could not be played")]);
  await call.says("Well?");
  expect(call.model.requests.at(-1)?.outputs.at(-1)).toMatchObject({
    say: BOOKED,
    note: expect.stringContaining("Tell the caller"),
  });
});

test("a hang-up lets the write finish, and `close` waits until SQLite has it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-livekit-"));
  const path = join(folder, "journal.db");
  const [done, events] = [[] as string[], [] as string[]];
  const options = { onWrite: ({ state }) => events.push(state) };
  const setup = { journal: inRealTime(sqliteJournal(path)), options };
  const { call } = await writing({ ms: 3000, onDone: ({ day }) => done.push(day) }, setup);
  await settled(call.session.close());
  expect(events).toEqual(["running"]);
  await settled(call.holdline.close());
  expect([events, done]).toEqual([["running", "done"], ["Monday"]]);
  expect(call.session.history.items.at(-1)).toMatchObject({ output: expect.stringContaining(BOOKED) });
  const journal = sqliteJournal(path);
  expect(await journal.list(["done"])).toMatchObject([{ tool: "book", outcome: { say: BOOKED } }]);
  await journal.close();
  rmSync(folder, { recursive: true });
});

test("after a hang-up, `close` waits for a result that comes past the deadline", async () => {
  const { call, states } = await writing({ ms: 12_000 });
  await settled(call.session.close());
  await settled(call.holdline.close());
  expect(await states()).toEqual(["done"]);
});

test("a timeout is reconciled, and never retried", async () => {
  const { call, runs, told } = await writing({
    run: () => new Promise(() => {}),
    reconcile: () => reply("It is booked."),
  });
  await call.quiet(6000);
  expect([runs, told()]).toEqual([["Monday"], [phrases.checking, "It is booked."]]);
});

test("an unknown write takes no new proposal, and its late result is told and journalled", async () => {
  const { call, runs, told, states } = await writing({ ms: 30_000 });
  await call.hears(phrases.unknown);
  await call.quiet(500);
  expect(await states()).toEqual(["unknown"]);
  await call.says("Book Monday.");
  await call.hears(BOOKED);
  await call.quiet();
  expect([runs, told(), await states()]).toEqual([
    ["Monday"],
    [phrases.unknown, phrases.stillUnsure, BOOKED],
    ["done"],
  ]);
  expect(call.outcomes().map(({ status }) => status)).toEqual(["awaiting_consent", "unknown", "not_run", "ok"]);
});

test("a later call settles a write that an earlier one left unknown", async () => {
  const store = memoryJournal();
  const first = await writing({ run: () => Promise.reject(new Error("socket hang up")) }, { journal: store });
  await settled(first.call.session.close());
  await settled(first.call.holdline.close());
  expect(await first.states()).toEqual(["unknown"]);
  const { book, runs } = booking({ reconcile: () => reply(BOOKED) });
  await dial([book], booksDays, { journal: store });
  await pass(100_000);
  expect([runs, await first.states()]).toEqual([[], ["done"]]);
});

test("an agent with no name leaves alone a write that was made for another number", async () => {
  const store = memoryJournal();
  const run = () => Promise.reject(new Error("socket hang up"));
  const first = await writing({ run }, { journal: store, options: { call: { to: "+12025550100" } } });
  await settled(first.call.session.close());
  await settled(first.call.holdline.close());
  const { book } = booking({ reconcile: () => reply(BOOKED) });
  await dial([book], booksDays, { journal: store, options: { call: { to: "+12025550199" } } });
  await pass(100_000);
  expect(await first.states()).toEqual(["unknown"]);
});

test("a refusal is spoken", async () => {
  const { call, told, states } = await writing({ run: () => Promise.reject(refused("That time has gone.")) });
  await call.quiet();
  expect([told(), await states()]).toEqual([["That time has gone."], ["refused"]]);
});

test("nothing runs if the journal cannot be written", async () => {
  const store = Object.assign(memoryJournal(), { insert: () => Promise.reject(new Error("disk full")) });
  const { call, runs, told } = await writing({}, { journal: store });
  await call.quiet();
  expect([runs, told(), call.errors]).toEqual([[], [phrases.notRecorded], ["The journal: disk full"]]);
});

test.each([
  ["phrases plain data", ["All set."], "All set."],
  ["fails, and a stock line says that it went through", new Error("503"), phrases.done],
])("the model %s", async (_, response, said) => {
  const script: Script = (last, outputs) =>
    outputs.at(-1)?.result?.number === 7 ? response : booksDays(last, outputs);
  const { call, told } = await writing({ run: () => ({ number: 7 }) }, {}, script);
  await call.quiet();
  expect(told()).toEqual([said]);
});

test("an outcome that comes over another read-back is marked as earlier news, and that is read again", async () => {
  const { book } = booking({ ms: 4500 });
  const other = booking({ name: "other" });
  const call = await dial([book, other.book], (last) => [
    [last.includes("Monday") ? "book" : "other", { day: last.slice(0, -1) }],
  ]);
  await call.says("Monday.");
  await call.speaks("Yes.");
  await pass(800);
  await call.says("Friday.");
  await call.says("Yes.");
  expect(call.heard().slice(-3)).toEqual([
    readBackOf("Friday"),
    `${phrases.aboutEarlier} ${BOOKED}`,
    readBackOf("Friday"),
  ]);
  expect(other.runs).toEqual([]);
});

test("an outcome is told after a hand-off to an agent that has none of the tools", async () => {
  const { call, told } = await writing({ ms: 900 });
  call.session.updateAgent(new voice.Agent({ instructions: "" }));
  await call.quiet();
  expect(told()).toEqual([BOOKED]);
});

test("an outcome is told during a slow hand-off", async () => {
  const agent = voice.Agent.create({ instructions: "", onExit: () => sleep(8000) });
  const { call, told } = await writing({ ms: 900 }, { agent });
  call.session.updateAgent(new voice.Agent({ instructions: "" }));
  await call.quiet(9000);
  expect([told(), call.errors]).toEqual([[BOOKED], []]);
});

test("a background write needs consent first, and is told later", async () => {
  const { call, runs } = await writing({ ms: 8000, background: { say: "I'll let you know." } });
  await call.quiet(9000);
  expect([runs, call.heard()]).toEqual([["Monday"], [MONDAY, "I'll let you know.", BOOKED]]);
});

test("an id must have been issued in this call, by any of its agents", async () => {
  const { book, runs } = booking({ issued: ["day"] });
  const offer = read("offer", () => reply("One is free.", { silent: { day: "Monday" } }));
  const call = await dial([book, offer], (last, outputs) =>
    last === "What is free?" ? [["offer"]] : booksDays(last, outputs),
  );
  await call.says("Book Monday.");
  expect(call.model.requests.at(-1)?.outputs).toMatchObject([{ status: "invalid" }]);
  await call.says("What is free?");
  call.session.updateAgent(await call.holdline.addTo(new voice.Agent({ instructions: "" }), [book]));
  await pass(500);
  await call.says("Book Monday.");
  await call.says("Yes.");
  expect([runs, Object.keys(call.model.requests.at(-1)!.tools)]).toEqual([["Monday"], ["book"]]);
});
