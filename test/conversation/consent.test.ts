import { expect, test } from "@jest/globals";
import { refused, reply } from "holdline";
import { z } from "zod";
import {
  ask,
  book,
  booked,
  clock,
  dial,
  diary,
  lastRequest,
  outcomes,
  phrases,
  readBack,
  SLOT,
  slowRead,
  until,
  untilHeard,
  use,
} from "../scenarios/helpers.js";

async function afterReadBack(later: any[] = [], bot: object = {}, options: object = {}) {
  const backend = diary();
  const call = await dial({ tools: [backend.tool], ...bot }, [book("Tuesday"), ...later], options);
  expect(await ask(call, "book me in")).toBe(readBack("Tuesday"));
  return { call, backend };
}

test("the model's call settles as awaiting consent, and the outcome joins the history", async () => {
  const { call } = await afterReadBack(["Bye."]);
  await ask(call, "yes");
  await ask(call, "that is all then");
  expect(outcomes(lastRequest(call))).toMatchObject([
    { status: "awaiting_consent" },
    { status: "ok", say: booked("Tuesday") },
  ]);
});

test("keypad 1 is yes", async () => {
  const { call } = await afterReadBack();
  await call.presses("1");
  expect(await call.listen()).toBe(booked("Tuesday"));
});

test.each(["2", "12"])("keypad %s voids the proposal", async (keys) => {
  const { call, backend } = await afterReadBack(["What instead?", "Pardon?"]);
  await call.presses(keys);
  expect(await call.listen()).toBe("What instead?");
  await ask(call, "yes");
  expect(backend.runs).toEqual([]);
});

test("keypad 1 during the read-back is no consent", async () => {
  const backend = diary();
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday")]);
  await call.types("book me in");
  await until(2500);
  await call.presses("1");
  expect(await call.listen()).toContain(phrases.askAgain);
  expect(backend.runs).toEqual([]);
});

test.each(["no", "no thanks", "make it Friday", "can you make it Friday?"])(
  "%j voids the proposal, and goes to the model",
  async (words) => {
    const { call, backend } = await afterReadBack(["I see.", "Pardon?"]);
    expect(await ask(call, words)).toBe("I see.");
    expect(await ask(call, "yes")).toBe("Pardon?");
    expect(backend.runs).toEqual([]);
  },
);

test("an unclear answer gets a second asking, and then a yes counts", async () => {
  const { call } = await afterReadBack();
  expect(await ask(call, "um")).toBe(phrases.askAgain);
  expect(await ask(call, "yes")).toBe(booked("Tuesday"));
});

test("there are two second askings at most", async () => {
  const { call, backend } = await afterReadBack(["Take your time.", "Pardon?"]);
  const said = [];
  for (const words of ["um", "um", "um", "yes"]) said.push(await ask(call, words));
  expect(said).toEqual([phrases.askAgain, phrases.askAgain, "Take your time.", "Pardon?"]);
  expect(backend.runs).toEqual([]);
});

test("'say that again' gets the whole read-back", async () => {
  const { call } = await afterReadBack();
  expect(await ask(call, "say that again")).toBe(readBack("Tuesday"));
});

test.each([
  [15_000, booked("Tuesday")],
  [40_000, phrases.askAgain],
  [61_000, "Yes to what?"],
])("a spoken yes after %i ms of nothing gets %j", async (ms, sentence) => {
  const { call, backend } = await afterReadBack(["Yes to what?"], { idleSecs: 300 });
  await clock.advance(ms);
  await call.says("Okay.", { ms: 200 });
  expect(await call.listen()).toBe(sentence);
  expect(backend.days).toEqual(sentence === booked("Tuesday") ? ["Tuesday"] : []);
});

test("a late yes counts when it is said again, or keyed", async () => {
  const [{ call }, keyed] = [await afterReadBack(), await afterReadBack()];
  await clock.advance(30_000);
  await keyed.call.presses("1");
  expect(await keyed.call.listen()).toBe(booked("Tuesday"));
  expect([await ask(call, "yes"), await ask(call, "yes")]).toEqual([phrases.askAgain, booked("Tuesday")]);
});

test("a yes to 'are you still there?' is no consent", async () => {
  const { call, backend } = await afterReadBack([], { idleSecs: 10 });
  await untilHeard(call, phrases.idle);
  await call.listen();
  expect(await ask(call, "yes")).toBe(readBack("Tuesday"));
  expect(backend.runs).toEqual([]);
  expect(await ask(call, "yes")).toBe(booked("Tuesday"));
});

test("one yes buys one write", async () => {
  const { call, backend } = await afterReadBack(["Anything else?"]);
  await ask(call, "yes");
  expect(await ask(call, "yes")).toBe("Anything else?");
  expect(backend.runs).toHaveLength(1);
});

test("a yes waits for a transcript that is still pending", async () => {
  const { call, backend } = await afterReadBack(
    [book("Friday")],
    {},
    {
      stt: (stt: any) => ({
        ...stt,
        transcribe: (...given: any[]) => clock.sleep(2000).then(() => stt.transcribe(...given)),
      }),
    },
  );
  await call.says("yes");
  await clock.advance(700);
  expect(await ask(call, "but on Friday")).toBe(readBack("Friday"));
  expect(backend.runs).toEqual([]);
});

test("a yes followed by words that could not be made out is no consent", async () => {
  const { call, backend } = await afterReadBack();
  await call.says("yes");
  await clock.advance(400);
  await call.says("", { ms: 900 });
  expect(await call.listen()).toBe("That is Tuesday with Doctor Lee. Shall I book it?");
  expect(backend.runs).toEqual([]);
});

test("the read-back plays last in its batch, and further writes are not run", async () => {
  const backend = diary();
  const calls = [...book("Monday").calls, ...book("Friday").calls, { name: "look" }];
  const call = await dial({ tools: [backend.tool, slowRead(500).tool] }, [{ calls }, "", "Bye."]);
  expect(await ask(call, "book me in twice")).toBe(`${SLOT} ${readBack("Monday")}`);
  await ask(call, "yes");
  await ask(call, "that is all then");
  expect(backend.days).toEqual(["Monday"]);
  expect(outcomes(lastRequest(call)).map(({ status }) => status)).toEqual(["awaiting_consent", "not_run", "ok", "ok"]);
});

test.each([
  ["refuses", { throws: refused("That slot has gone.") }, "That slot has gone."],
  ["throws", { throws: new Error("No label") }, phrases.failure],
  ["returns nothing", {}, phrases.failure],
  ["hangs", { hangs: true }, phrases.timeout],
])("a readBack that %s opens no proposal", async (_name, render, sentence) => {
  const backend = diary();
  const mockTools = { book: { readBack: render } };
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "Pardon?"], { mockTools });
  await call.types("book me in");
  expect(await call.listen()).toBe(sentence);
  expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
  await ask(call, "yes");
  expect(backend.runs).toEqual([]);
});

test("a read-back that TTS could not speak cannot be agreed to", async () => {
  const backend = diary();
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "Pardon?"], {
    tts: (tts) => ({
      ...tts,
      async *synthesize(text, options) {
        if (!text.includes("Tuesday")) yield* tts.synthesize(text, options);
      },
    }),
  });
  for (const words of ["book me in", "yes", "yes", "yes"]) await ask(call, words);
  expect(backend.runs).toEqual([]);
});

test("a read with a readBack waits for a yes too", async () => {
  const look = slowRead(0, {
    parameters: z.object({ born: z.string() }),
    readBack: ({ born }: any) => `Born in ${born}, is that right?`,
    result: () => reply("Found you."),
  });
  const call = await dial({ tools: [look.tool] }, [use("look", { born: "May" }), use("look", { born: "March" })]);
  expect(await ask(call, "I was born in March")).toBe("Born in May, is that right?");
  expect(await ask(call, "no, March")).toBe("Born in March, is that right?");
  expect(await ask(call, "yes")).toBe("Found you.");
  expect(look.runs.map(({ args }) => args)).toEqual([{ born: "March" }]);
});

test.each([
  ["browser", 0, 3020, []],
  ["browser", 0, 3600, ["Tuesday"]],
  ["twilio", 0, 3200, ["Tuesday"]],
  ["twilio", 1000, 3600, []],
] as const)(
  "'heard' on %s with marks %i ms late: a yes at %i, for speech to 3000, books %j",
  async (transport, markDelayMs, ms, days) => {
    const backend = diary();
    const call = await dial({ tools: [backend.tool] }, [book("Tuesday")], { transport, markDelayMs });
    await call.types("book me in");
    await until(ms);
    expect(call.sounds.at(-1)!.endMs).toBe(3000);
    await ask(call, "yes");
    expect(backend.days).toEqual(days);
  },
);
