import { describe, expect, test } from "@jest/globals";
import { english } from "holdline";
import { z } from "zod";
import {
  ask,
  book,
  clock,
  dial,
  diary,
  expectBetween,
  fillers,
  never,
  phrases,
  SLOT,
  slowRead,
  soundOf,
  until,
  use,
} from "../scenarios/helpers.js";

async function wait(ms: number, pacing?: any, options: object = {}) {
  const look = slowRead(ms, { timeoutSecs: 30, ...options });
  const call = await dial({ tools: [look.tool], pacing }, () => use("look", { day: "Friday" }));
  await call.types("find me a slot");
  return { call, said: await call.listen(), runs: look.runs };
}

describe("patient", () => {
  test("the first filler comes after 1.5 s of quiet, and the second after 1.5 s more", async () => {
    const { call } = await wait(6000);
    const [first, second] = call.sounds;
    expectBetween(first.startMs, 1400, 1500);
    expectBetween(second.startMs - first.endMs, 1300, 1500);
  });

  test("quiet counts from the caller's last sound, not from the end of the turn", async () => {
    const call = await dial({ tools: [slowRead(4000).tool] }, [use("look")]);
    await call.says("find me a slot");
    await call.listen();
    expectBetween(call.sounds[0].startMs - 1200, 1400, 1500);
  });
});

describe("eager", () => {
  test("a filler plays as the tool starts, and does not delay it", async () => {
    const { call, runs } = await wait(200, "eager");
    expect(call.heard.map(({ kind }) => kind)).toEqual(["filler", "speech"]);
    expect([call.sounds[0].startMs, runs[0].startMs]).toEqual([0, 0]);
  });

  test("a read's deadline is 2.5 s", async () => {
    const { said, runs } = await wait(Infinity, "eager", { timeoutSecs: undefined });
    expect([said, runs[0].abortMs]).toEqual([phrases.timeout, 2500]);
  });

  test("the model's own preamble takes the filler's place", async () => {
    const call = await dial({ tools: [slowRead(200).tool], pacing: "eager" }, [
      { text: "Let me see.", ...use("look") },
    ]);
    await ask(call, "find me a slot");
    expect(fillers(call)).toEqual([]);
  });

  test("a write's filler is not said before the yes", async () => {
    const backend = diary(500, { filler: "Booking that now." });
    const call = await dial({ tools: [backend.tool], pacing: "eager" }, [book("Tuesday")]);
    await ask(call, "book me in");
    expect(fillers(call)).toEqual([]);
    await ask(call, "yes");
    expect(fillers(call)).toEqual(["Booking that now."]);
  });
});

test.each([
  ["patient", 1500],
  ["eager", 1000],
  [{ firstFillerSecs: 0.7, laterFillerSecs: 0.7 }, 700],
  [{ preset: "eager", maxLines: 5 }, 1000],
])("with pacing %j, a 25 s tool leaves at most %i ms of quiet", async (pacing, boundMs) => {
  const { call, said } = await wait(25_000, pacing);
  expect(said).toBe(SLOT);
  expectBetween(call.longestQuietMs(0), boundMs - 200, boundMs);
});

test.each([0, 1, 2, 4])("after maxLines (%i) comes the hold sound", async (maxLines) => {
  const { call } = await wait(20_000, { maxLines });
  expect(call.heard.map(({ kind }) => kind).join(" ")).toMatch(new RegExp(`^(filler ){${maxLines}}(hold )+speech$`));
});

test.each([8000, 8400, 8800, 9200])("the hold sound does not hold up an answer at %i ms", async (ms) => {
  const { call } = await wait(ms);
  expectBetween(soundOf(call, SLOT).startMs, ms, ms + 300);
});

test("a tool's lines rotate from turn to turn", async () => {
  const lines = ["Looking now.", "Checking the diary.", "One look."];
  const { call } = await wait(2000, undefined, { filler: lines });
  for (let turn = 0; turn < 3; turn++) await ask(call, "find me another slot");
  expect(fillers(call).filter((line) => lines.includes(line))).toEqual([...lines, lines[0]]);
});

test.each([[undefined], ["Looking now."]])("with filler %j, no line comes twice running", async (filler) => {
  const { call } = await wait(2000, "patient", { filler });
  for (let turn = 0; turn < 4; turn++) await ask(call, "find me another slot");
  const lines = fillers(call);
  expect(lines.length).toBeGreaterThanOrEqual(5);
  expect(lines.filter((line, at) => line === lines[at - 1])).toEqual([]);
});

test("stock fillers are under 8 words, and stock error sentences under 20", () => {
  const { neutral, working, stillWorking, reassurance, timeout, failure, unknown } = english.phrases;
  const longest = (lines: string[]) => Math.max(...lines.map((line) => line.split(" ").length));
  expect(longest([neutral, working, stillWorking, reassurance].flat())).toBeLessThan(8);
  expect(longest([timeout, failure, unknown])).toBeLessThan(20);
});

test("a wait on the model gets a neutral line", async () => {
  const call = await dial({ tools: [slowRead(0).tool] }, [{ delayMs: 2000, text: SLOT }]);
  await ask(call, "find me a slot");
  expect(phrases.neutral).toContain(fillers(call)[0]);
});

test("a filler can be interrupted", async () => {
  const look = slowRead(4000, { filler: "I am looking at the whole diary." });
  const call = await dial({ tools: [look.tool] }, [use("look"), "Fine."]);
  await call.types("find me a slot");
  await until(2000);
  await call.types("forget it");
  await call.listen();
  expect(call.sounds.map(({ endMs }) => endMs)).toEqual([2000, 2300]);
});

describe("a filler function", () => {
  const parameters = z.object({ day: z.string() });

  test.each(["patient", "eager"])("gives its line from the arguments, under %s", async (pacing) => {
    const { call } = await wait(2000, pacing, { parameters, filler: ({ day }: any) => `Looking at ${day}.` });
    expect(fillers(call)[0]).toBe("Looking at Friday.");
  });

  test.each([
    ["is late", () => clock.sleep(1700).then(() => "Too late.")],
    ["hangs", never],
    ["throws", () => Promise.reject(new Error("No line"))],
    ["returns no text", () => ({ line: 5 })],
  ])("that %s gets a stock line, and does not delay the tool", async (_name, filler) => {
    const { call, said, runs } = await wait(2500, "patient", { parameters, filler });
    expect(phrases.working).toContain(fillers(call)[0]);
    expect([said, runs[0].startMs]).toEqual([SLOT, 0]);
    expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
  });
});

test("fixed lines play at once, however slow TTS has become", async () => {
  let slow = false;
  const call = await dial({ tools: [slowRead(Infinity, { filler: "Looking now." }).tool] }, [use("look")], {
    tts: (tts) => ({
      ...tts,
      async *synthesize(text, options) {
        if (slow) await clock.sleep(3000, options.signal);
        yield* tts.synthesize(text, options);
      },
    }),
  });
  slow = true;
  await call.types("find me a slot");
  expect(await call.listen()).toBe(phrases.timeout);
  expect(soundOf(call, "Looking now.").startMs).toBeLessThanOrEqual(1500);
  expect(soundOf(call, "Sorry").startMs).toBeLessThan(5600);
});

/** A voice that ends each sentence with 120 ms of quiet. */
const padded = (standIn) => ({
  ...standIn,
  async *synthesize(text, options) {
    yield* standIn.synthesize(text, options);
    yield new Uint8Array(1920);
  },
});

test.each([20, 60, 100])(
  "a barge-in %i ms into the pause between two sentences leaves no quiet past the bound",
  async (ms) => {
    const call = await dial({}, [{ delayMs: 2000, text: "Right." }], { tts: padded });
    call.call.say("We open at nine daily. We close at five.");
    // The word's transcript, and so the barge-in, comes 660 ms after it begins.
    await clock.advance(1500 - 660 + ms);
    await call.says("stop");
    await call.listen();
    expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
  },
);
