import { describe, expect, test } from "@jest/globals";
import { reply } from "holdline";
import { z } from "zod";
import { memoryJournal } from "../../src/journal/memory.js";
import {
  agree,
  ask,
  book,
  booked,
  clock,
  contents,
  dial,
  diary,
  lastRequest,
  LIST,
  outcomes,
  phrases,
  readBack,
  slowRead,
  speech,
  timesHeard,
  until,
  untilHeard,
  use,
} from "./helpers.js";

describe.each(["twilio", "browser"] as const)("over %s", (transport) => {
  async function propose(...later: any[]) {
    const backend = diary();
    const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), ...later], { transport });
    await call.types("book me in");
    return { call, backend };
  }

  test("a read-back, then a yes, is one write with no further model request", async () => {
    const { call, backend } = await propose();
    expect(await call.listen()).toBe(readBack("Tuesday"));
    expect(backend.runs).toEqual([]);
    expect(await ask(call, "yes")).toBe(booked("Tuesday"));
    expect(backend.days).toEqual(["Tuesday"]);
    expect(call.requests).toHaveLength(1);
  });

  test.each([100, 1000, 2000, 2800])("'yes' at %i ms, over the read-back, runs nothing", async (ms) => {
    const { call, backend } = await propose();
    await until(ms);
    await ask(call, "yes");
    expect(backend.runs).toEqual([]);
    expect(speech(call).join(" ")).toBe(`${readBack("Tuesday")} ${phrases.askAgain}`);
    expect(await ask(call, "yes")).toBe(booked("Tuesday"));
  });

  test("'yes, but Friday' runs nothing", async () => {
    const { call, backend } = await propose(book("Friday"));
    await call.listen();
    expect(await ask(call, "yes, but Friday")).toBe(readBack("Friday"));
    expect(backend.runs).toEqual([]);
    await ask(call, "yes");
    expect(backend.days).toEqual(["Friday"]);
  });

  test("'yes' and 0.4 s later 'but Friday' runs nothing", async () => {
    const { call, backend } = await propose(book("Friday"));
    await call.listen();
    await call.says("yes");
    await clock.advance(400);
    expect(await ask(call, "but Friday")).toBe(readBack("Friday"));
    expect(contents(lastRequest(call), "user").at(-1)).toBe("yes but Friday");
    expect(backend.runs).toEqual([]);
  });

  test.each([
    ["whole, as it plays", 300, readBack("Tuesday")],
    ["its question, late", 3200, "Shall I book it?"],
    ["its last words, as they play", 2700, "book it"],
    ["its last words, late", 3250, "book it"],
  ])("the read-back echoed back (%s) runs nothing, and a yes still can", async (_name, ms, echo) => {
    const { call, backend } = await propose();
    await until(ms);
    await ask(call, echo);
    expect(backend.runs).toEqual([]);
    expect(await ask(call, "yes")).toBe(booked("Tuesday"));
  });
});

test("the model repeats a held call with no caller speech: nothing runs", async () => {
  const backend = diary();
  const look = slowRead(100, { result: () => "free" });
  const again = book("Tuesday").calls;
  const call = await dial({ tools: [backend.tool, look.tool] }, () => ({
    calls: [...again, { name: "look" }, ...again],
  }));
  await call.types("book me in");
  await until(40_000);
  expect(timesHeard(call, readBack("Tuesday"))).toBe(1);
  expect(backend.runs).toEqual([]);
});

test("Twilio returns every mark after a clear: the read-back counts as unheard", async () => {
  const backend = diary();
  const stt = (standIn) => ({
    ...standIn,
    transcribe: (audio, options) => clock.sleep(2000).then(() => standIn.transcribe(audio, options)),
  });
  const call = await dial({ tools: [backend.tool] }, () => book("Tuesday"), { markDelayMs: Infinity, stt });
  await call.types("book me in");
  await call.listen();
  // The read-back's mark is still out when a noise cuts a filler off. Other speech would spoil it by itself.
  await call.says("", { ms: 200 });
  await untilHeard(call, phrases.neutral[0]);
  await call.says("", { ms: 900 });
  expect(call.clearsMs).toHaveLength(1);
  await call.listen();
  expect(await ask(call, "yes")).toBe(readBack("Tuesday"));
  expect(backend.runs).toEqual([]);
});

test("a yes that begins before the read-back's mark has come back runs nothing", async () => {
  const backend = diary();
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday")], { markDelayMs: 700 });
  await call.types("book me in");
  await until(3300);
  await ask(call, "yes");
  expect(backend.runs).toEqual([]);
  await clock.advance(700);
  expect(await ask(call, "yes")).toBe(booked("Tuesday"));
});

test("success at 0.4, barge-in at 0.6, the same call under a new id with keys reordered: one write, heard", async () => {
  const backend = diary(400);
  const script = [use("book", '{"day":"Tuesday","note":"x"}'), use("book", '{"note":"x","day":"Tuesday"}')];
  const call = await dial({ tools: [backend.tool] }, script);
  await ask(call, "book me in");
  await until((await agree(call, backend)) + 600);
  await ask(call, "did you get that booking");
  expect(backend.runs).toHaveLength(1);
  expect(outcomes(lastRequest(call))).toContainEqual({ status: "ok", say: booked("Tuesday") });
  expect(timesHeard(call, booked("Tuesday"))).toBeGreaterThanOrEqual(1);
  expect(timesHeard(call, "Shall I book it?")).toBe(1);
});

test.each([
  ["with", () => "unknown"],
  ["without", undefined],
])(
  "the deadline passes at 5, the write commits at 7 and another slot is proposed, %s reconcile",
  async (_name, reconcile) => {
    const backend = diary(7000, { reconcile });
    const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), book("Friday")]);
    await ask(call, "book me in");
    await until((await agree(call, backend)) + 5200);
    await call.types("try Friday then");
    await until(40_000);
    expect(backend.runs).toHaveLength(1);
    expect(timesHeard(call, "Friday")).toBe(0);
    expect(speech(call).join(" ")).toMatch(/not sure yet.*You are booked for Tuesday\.$/);
    expect(timesHeard(call, booked("Tuesday"))).toBe(1);
  },
);

describe("the socket drops, and no timer is left", () => {
  test("during speech", async () => {
    const call = await dial({ greeting: LIST }, []);
    await until(1000);
    await call.hangUp();
    expect([call.endReason, clock.pendingTimers, call.errors]).toEqual(["hang-up", 0, []]);
  });

  test("during a read, which aborts", async () => {
    const look = slowRead(4000);
    const call = await dial({ tools: [look.tool] }, [use("look")]);
    await call.types("find me a slot");
    await until(2000);
    await call.hangUp();
    expect([look.runs[0].abortMs, clock.pendingTimers, call.errors]).toEqual([2000, 0, []]);
  });

  test("during a write, which finishes and is journalled", async () => {
    const [backend, journal] = [diary(3000), memoryJournal()];
    const call = await dial({ tools: [backend.tool] }, [book("Tuesday")], { journal });
    await ask(call, "book me in");
    await until((await agree(call, backend)) + 1000);
    await call.hangUp();
    expect(backend.days).toEqual(["Tuesday"]);
    expect(await journal.list(["done"])).toMatchObject([{ tool: "book", outcome: { say: booked("Tuesday") } }]);
    expect([clock.pendingTimers, call.errors]).toEqual([0, []]);
  });
});

test("to A, to B, to A: three read-backs and three writes", async () => {
  const backend = diary();
  const days = ["Monday", "Friday", "Monday"];
  const call = await dial({ tools: [backend.tool] }, days.map(book));
  for (const day of days) {
    expect(await ask(call, `make it ${day}`)).toBe(readBack(day));
    expect(await ask(call, "yes")).toBe(booked(day));
  }
  expect(backend.days).toEqual(days);
  expect(new Set(backend.runs.map(({ key }) => key)).size).toBe(3);
});

describe("an issued id", () => {
  async function bookWith(slot_id: string) {
    const silent = { patient_id: "pat_71", slots: [{ slot_id: "slot_93" }] };
    const look = slowRead(0, { result: () => reply("I have Tuesday.", { silent }) });
    const parameters = z.object({ day: z.string(), patient_id: z.string(), slot_id: z.string() });
    const backend = diary(0, { parameters, issued: ["patient_id", "slot_id"] });
    const script = [use("look"), use("book", { day: "Tuesday", patient_id: "pat_71", slot_id }), "Which slot was it?"];
    const call = await dial({ tools: [look.tool, backend.tool] }, script);
    await ask(call, "find me a slot");
    return { call, said: await ask(call, "I will take that") };
  }

  test.each([
    ["that no tool returned", "slot_94"],
    ["that is a patient's, given as the slot,", "pat_71"],
  ])("%s is refused before any read-back", async (_name, id) => {
    const { call, said } = await bookWith(id);
    expect(said).toBe("Which slot was it?");
    expect(outcomes(lastRequest(call)).at(-1)).toEqual({
      status: "invalid",
      error: expect.stringContaining("slot_id"),
    });
  });

  test("that a tool returned, at any depth, is read back", async () => {
    expect((await bookWith("slot_93")).said).toBe(readBack("Tuesday"));
  });
});
