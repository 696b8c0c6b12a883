import { expect, test } from "@jest/globals";
import { defineBot, reply } from "holdline";
import { parseRecording, replay, type TestCall } from "holdline/testing";
import {
  ask,
  book,
  clock,
  contents,
  dial,
  diary,
  lastRequest,
  LIST,
  phrases,
  readBack,
  SLOT,
  slowRead,
  soundOf,
  speech,
  timesHeard,
  use,
} from "../scenarios/helpers.js";

/** Sounds with no words, for `forMs` or until `stop`. */
async function noise(call: TestCall, forMs: number, { ms = 300, gapMs = 400, stop = (): boolean => false } = {}) {
  for (const until = clock.now() + forMs; clock.now() < until && !stop(); await clock.advance(gapMs)) {
    await call.says("", { ms });
  }
}

test.each([
  [200, 400, 2500],
  [300, 400, 2500],
  [800, 400, 3500],
  [300, 700, 2500],
  [300, 200, 13_000],
])("a question, then bursts of %i ms that are %i ms apart, is answered within %i ms", async (ms, gapMs, withinMs) => {
  const bot = defineBot({});
  const call = await dial(() => bot, [LIST], { record: true });
  await call.says("what do you have");
  const askedAt = clock.now();
  await clock.advance(400);
  await noise(call, 25_000, { ms, gapMs });
  expect(soundOf(call, "We have").startMs - askedAt).toBeLessThanOrEqual(withinMs);
  expect(speech(call).at(-1)).toBe(LIST);
  await call.hangUp();
  expect((await replay(parseRecording(call.recording), bot)).diff).toBeUndefined();
});

test("digits that the recogniser makes nothing of do not split a number", async () => {
  const call = await dial({}, [SLOT]);
  for (const digit of ["nine", "eight", "", "", "five"])
    await call.says(digit, { ms: 300 }).then(() => clock.advance(600));
  await call.listen();
  expect(contents(lastRequest(call), "user")).toEqual(["nine eight five"]);
});

test("fillers play, and a hang-up goes ahead, on a noisy line", async () => {
  const result = (_args, { call }) => (call.end(), reply(SLOT));
  const call = await dial({ tools: [slowRead(4800, { result }).tool] }, [use("look")]);
  await noise(call, 3000);
  await call.types("what do you have");
  const askedAt = clock.now();
  await noise(call, 12_000);
  expect(call.longestQuietMs(askedAt)).toBeLessThanOrEqual(2000);
  expect([speech(call), call.endReason]).toEqual([[SLOT], "ended"]);
});

test.each([400, 4000])("a line with only noise, %i ms apart, is idle", async (gapMs) => {
  const call = await dial({ idleSecs: 10 }, []);
  await noise(call, 35_000, { gapMs });
  expect([speech(call)[0], call.endReason]).toEqual([phrases.idle, "idle"]);
});

test("noise does not stretch a wait for keys", async () => {
  const result = async (_args, { call }) => reply(`${(await call.collectDigits({ timeoutSecs: 5 })).length} keys.`);
  const call = await dial({ tools: [slowRead(0, { result }).tool] }, [use("look")]);
  await call.types("I want to pay");
  await noise(call, 6500);
  expect(call.heard.map(({ text }) => text)).toEqual(["0 keys."]);
});

test("words on a noisy line interrupt, and a pause does not split them", async () => {
  const call = await dial({ greeting: LIST }, [SLOT]);
  await noise(call, 2000);
  await call.says("stop I need a");
  await clock.advance(500);
  await call.says("slot");
  await clock.advance(400);
  await noise(call, 8000);
  expect([contents(lastRequest(call), "user"), timesHeard(call, LIST), timesHeard(call, SLOT)]).toEqual([
    ["stop I need a slot"],
    0,
    1,
  ]);
});

test.each([700, 1200])("a yes that new bursts of %i ms follow is no consent, and the next yes is", async (ms) => {
  const write = diary();
  const call = await dial({ tools: [write.tool] }, [book("Tuesday")]);
  await ask(call, "book me in");
  for (const days of [[], ["Tuesday"]]) {
    await call.says("yes");
    await clock.advance(400);
    await noise(call, 12_000, { ms });
    expect(write.days).toEqual(days);
  }
  expect(timesHeard(call, readBack("Tuesday"))).toBe(2);
});

test.each([
  ["a sound that outlasts the noise", "", 1500],
  ["a correction", "no wait not Tuesday", 300],
])("on a noisy line, a yes and then %s is no consent", async (_what, words, ms) => {
  const write = diary();
  const call = await dial({ tools: [write.tool] }, [book("Tuesday"), "Okay."]);
  await ask(call, "book me in");
  await noise(call, 3000);
  await call.says("yes");
  await clock.advance(500);
  await call.says(words, { ms });
  await clock.advance(400);
  await noise(call, 6000);
  expect(write.days).toEqual([]);
});

test("words on a noisy line are not met with silence while a slow recogniser works on them", async () => {
  let delayMs = 0;
  const stt = (standIn) => ({
    ...standIn,
    transcribe: (audio, options) => clock.sleep(delayMs).then(() => standIn.transcribe(audio, options)),
  });
  const call = await dial({}, ["We open at nine."], { stt });
  for (let burst = 0; burst < 3; burst++) await call.says("", { ms: 600 }).then(() => clock.advance(600));
  delayMs = 3000;
  await call.says("what time");
  const askedAt = clock.now();
  expect(await call.listen()).toBe("We open at nine.");
  expect(call.longestQuietMs(askedAt)).toBeLessThanOrEqual(1500);
});
