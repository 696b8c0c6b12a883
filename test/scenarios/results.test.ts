import { describe, expect, test } from "@jest/globals";
import { reply } from "holdline";
import { z } from "zod";
import {
  ask,
  clock,
  contents,
  dial,
  expectBetween,
  fillers,
  lastRequest,
  outcomes,
  phrases,
  SLOT,
  slowRead,
  soundOf,
  speech,
  until,
  use,
} from "./helpers.js";

test("the model sends only spaces with its call: the tool starts at once, and nothing goes to TTS", async () => {
  const look = slowRead(200);
  const texts: string[] = [];
  const call = await dial({ tools: [look.tool] }, [{ text: [" ", "\n", "  "], ...use("look") }], {
    tts: (tts) => ({ ...tts, synthesize: (text, options) => (texts.push(text), tts.synthesize(text, options)) }),
  });
  texts.length = 0;
  await call.types("find me a slot");
  expect(await call.listen()).toBe(SLOT);
  expect(look.runs[0].startMs).toBe(0);
  expect(texts).toEqual([SLOT]);
});

test.each([[undefined], [null], [[]], [{}], [0], [""], [false]])(
  "the handler returns %j: the caller still gets an answer",
  async (value) => {
    const call = await dial({ tools: [slowRead(0, { result: () => value }).tool] }, [use("look"), "Nothing is free."]);
    expect(await ask(call, "find me a slot")).toBe("Nothing is free.");
    expect(outcomes(lastRequest(call))).toEqual([{ status: "ok", result: value ?? null }]);
  },
);

test("the result comes at 1 during a cough from 0.8 to 1.4: one answer, soon after 1.4", async () => {
  const call = await dial({ tools: [slowRead(1000).tool] }, [use("look")]);
  await call.types("find me a slot");
  await until(800);
  await call.says("", { ms: 600 });
  await call.listen();
  expect(call.heard).toEqual([{ kind: "speech", text: SLOT }]);
  expectBetween(soundOf(call, SLOT).startMs, 1400, 2000);
});

test("the filler is due at 1.5 and the answer's audio is ready first: it is dropped", async () => {
  const call = await dial({ tools: [slowRead(1400).tool] }, [use("look")]);
  await call.types("find me a slot");
  await call.listen();
  expect(call.sounds.map(({ text }) => text)).toEqual([SLOT]);
});

test("the answer is ready mid-filler: the filler is finished, with no overlap", async () => {
  const call = await dial({ tools: [slowRead(1800, { filler: "Looking at the diary." }).tool] }, [use("look")]);
  await call.types("find me a slot");
  await call.listen();
  const [filler, answer] = call.sounds;
  expect(call.sounds.map(({ text }) => text)).toEqual(["Looking at the diary.", SLOT]);
  expect(filler.endMs - filler.startMs).toBeCloseTo(1200, -2);
  expectBetween(answer.startMs - filler.endMs, 0, 300);
  expect(call.clearsMs.filter((ms) => ms > 0)).toEqual([]);
});

test("the result comes while a filler plays: the next request leaves at once, without the filler", async () => {
  const look = slowRead(1800, { filler: "Looking at the diary.", result: () => ({ day: "Tuesday" }) });
  const call = await dial({ tools: [look.tool] }, [use("look"), SLOT, "You are welcome."]);
  await call.types("find me a slot");
  await until(1800);
  expect(fillers(call)).toEqual(["Looking at the diary."]);
  expect(call.requests).toHaveLength(2);
  await call.listen();
  await ask(call, "that is very kind");
  expect(JSON.stringify(call.requests.map(({ messages }) => messages))).not.toContain("diary");
});

test("two calls in a batch finish at 0 and 0.9: one follow-up, with both results and the preamble once", async () => {
  const tools = [
    slowRead(900, { name: "a", result: () => "A" }).tool,
    slowRead(0, { name: "b", result: () => "B" }).tool,
  ];
  const call = await dial({ tools }, [
    { text: "Let me see.", calls: [{ name: "a" }, { name: "b" }] },
    "Both are free.",
  ]);
  await call.types("find me a slot");
  expect(await call.listen()).toBe("Let me see. Both are free.");
  expect(call.requests).toHaveLength(2);
  expect(outcomes(lastRequest(call)).map(({ result }) => result)).toEqual(["A", "B"]);
  expect(contents(lastRequest(call), "assistant")).toEqual(["Let me see."]);
});

test("two background results land during another answer: that answer first, then each result once", async () => {
  const job = (name: string, ms: number) =>
    slowRead(ms, { name, background: { say: `Starting ${name}.` }, result: () => reply(`The ${name} is ready.`) }).tool;
  const answer = "We open at nine. We close at five. On Sundays we stay shut all day long.";
  const tools = [job("quote", 5000), job("refund", 5500)];
  const call = await dial({ tools }, [{ calls: [{ name: "quote" }, { name: "refund" }] }, answer]);
  await call.types("I need two things");
  await until(3000);
  await call.types("when do you open");
  await until(20_000);
  expect(speech(call).join(" ")).toBe(
    `Starting quote. Starting refund. ${answer} The quote is ready. The refund is ready.`,
  );
});

test("the model always calls a tool: three steps, one request with tools off, then the fixed sentence", async () => {
  const look = slowRead(100, { result: () => [] });
  const call = await dial({ tools: [look.tool] }, () => use("look"));
  expect(await ask(call, "find me a slot")).toBe(phrases.stuck);
  expect(look.runs).toHaveLength(3);
  expect(call.requests.map(({ toolChoice }) => toolChoice)).toEqual(["auto", "auto", "auto", "none"]);
  await ask(call, "try that once more");
  expect(look.runs).toHaveLength(6);
});

describe("a bad call runs nothing, the model is told why, and the caller gets an answer", () => {
  test.each([
    ["an unknown tool", use("lookup", { day: "Friday" }), /no such tool.*look/],
    ["an unknown tool whose name no provider would take", use("functions.look up!", {}), /no such tool.*look/],
    ["a wrong type", use("look", { day: 5 }), /day.*string/],
    ["arguments cut off mid-JSON", use("look", '{"day":"Fri'), /JSON/],
    ["arguments that are a list", use("look", '[{"day":"Friday"}]'), /JSON object/],
  ])("%s", async (_name, response, why) => {
    const look = slowRead(0, { parameters: z.object({ day: z.string() }) });
    const call = await dial({ tools: [look.tool] }, [response, "Which day was that?"]);
    expect(await ask(call, "find me a slot")).toBe("Which day was that?");
    expect(look.runs).toEqual([]);
    expect(outcomes(lastRequest(call))).toEqual([{ status: "invalid", error: expect.stringMatching(why) }]);
  });
});

describe("one retry, then an apology", () => {
  const stall = { text: "Well I think that we", fails: "hang" } as const;

  test.each([
    ["the model returns nothing", { text: "" }],
    ["the model returns nothing speakable", { text: "<think>Hmm.</think>" }],
    ["the model fails", { fails: "error" } as const],
    ["the model stalls after five words", stall],
  ])("%s", async (_name, response) => {
    const call = await dial({}, () => response);
    await call.says("find me a slot");
    const spokeUntil = clock.now();
    expect(await call.listen()).toBe(phrases.modelFailed);
    expect(call.requests).toHaveLength(2);
    expect(call.longestQuietMs(spokeUntil)).toBeLessThanOrEqual(1500);
  });

  test("the caller's 'hello?' does not reset that", async () => {
    const call = await dial({}, () => stall);
    await call.types("find me a slot");
    for (const ms of [3000, 8000]) {
      await until(ms);
      await call.says("hello?");
    }
    expect(await call.listen()).toBe(phrases.modelFailed);
    expect(call.requests).toHaveLength(2);
    expect(soundOf(call, "Sorry").startMs).toBeLessThanOrEqual(13_500);
  });
});

test("TTS returns no bytes: cached speech plays", async () => {
  let down = false;
  const call = await dial({}, () => SLOT, {
    tts: (tts) => ({
      ...tts,
      async *synthesize(text, options) {
        if (!down) yield* tts.synthesize(text, options);
      },
    }),
  });
  down = true;
  await call.types("find me a slot");
  expect(await call.listen()).toBe(phrases.speechFailed);
  expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
});

test("TTS delivers 0.3 s after it was cancelled: the late audio is dropped", async () => {
  const call = await dial({}, [SLOT, { delayMs: 600, text: "We open at nine." }], {
    tts: (tts) => ({
      ...tts,
      async *synthesize(text, options) {
        if (text === SLOT) await clock.sleep(800);
        yield* tts.synthesize(text, options);
      },
    }),
  });
  await call.types("find me a slot");
  await until(500);
  await call.types("when do you open");
  await call.listen();
  expect(call.sounds.map(({ text }) => text)).toEqual(["We open at nine."]);
});
