import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, describe, expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { CallWatcher } from "../../src/call/call-watcher.js";
import { VirtualClock } from "../../src/testing/index.js";
import { Items } from "../../src/telemetry/timeline/items.js";
import { latencies, quietPeriods } from "../../src/telemetry/timeline/measure.js";
import { BOOK, FIND, finish, LONG, recordedCall } from "../timeline/calls.js";

/** The VAD places the last sound in the middle of its 20 ms window. */
const VAD_MS = 10;

afterEach(() => jest.restoreAllMocks());

async function measuredCall(llm, options = {}) {
  const waits = { quiet: [], firstSound: [], firstAnswer: [] };
  const follow = jest.spyOn(CallWatcher.prototype, "follow");
  const call = await recordedCall(llm, options);
  follow.mock.contexts[0].onWait = (wait, ms) => waits[wait].push(ms);
  follow.mockRestore();
  return Object.assign(call, { waits });
}

async function say(call, words) {
  await call.says(words);
  return call.clock.now() - VAD_MS;
}

const heardAt = (call, text) => call.sounds.findLast((sound) => sound.text.startsWith(text)).startMs;

/** The gaps at the caller's ear, from `since` to the last sound. */
function gapsAtTheEar(call, since) {
  const sounds = call.sounds.filter(({ startMs }) => startMs >= since);
  return sounds.map(({ startMs }, nth) => Math.round(startMs - (sounds[nth - 1]?.endMs ?? since)));
}

const slowStt = (clock, ms) => (standIn) => ({
  ...standIn,
  transcribe: (...args) => clock.sleep(ms).then(() => standIn.transcribe(...args)),
});
const slowTts = (clock, ms) => (standIn) => ({
  ...standIn,
  async *synthesize(text, options) {
    await clock.sleep(ms);
    yield* standIn.synthesize(text, options);
  },
});

describe.each(["twilio", "browser"])("on %s", (transport) => {
  test("with no filler, the first sound is the answer, and the wait is one quiet period", async () => {
    const call = await measuredCall([{ delayMs: 400, text: "We open at nine." }], { transport });
    const since = await say(call, "When do you open?");
    await call.listen();
    await call.hangUp();
    const wait = heardAt(call, "We open") - since;
    expect(wait).toBeGreaterThan(400);
    expect(call.waits).toEqual({ quiet: [wait], firstSound: [wait], firstAnswer: [wait] });
  });

  test("behind fillers and the hold sound, each figure is what reached the ear", async () => {
    const call = await measuredCall([FIND], { transport, findMs: 9000, find: { timeoutSecs: 20 } });
    const since = await say(call, "Is Tuesday free?");
    await call.listen();
    await call.hangUp();
    const gaps = gapsAtTheEar(call, since);
    expect(call.heard.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["filler", "hold"]));
    expect(call.waits).toEqual({
      quiet: gaps.filter((ms) => ms >= 300),
      firstSound: [gaps[0]],
      firstAnswer: [Math.round(heardAt(call, "I have Tuesday") - since)],
    });
  });

  test("an answer that waits for a filler counts from when it is audible, not from when it is sent", async () => {
    const call = await measuredCall([FIND], { transport, findMs: 1200 });
    const since = await say(call, "Is Tuesday free?");
    await call.listen();
    expect(gapsAtTheEar(call, since)).toEqual([call.waits.firstSound[0], expect.any(Number)]);
    expect(gapsAtTheEar(call, since)[1]).toBeLessThan(200);
    expect(call.waits.firstAnswer).toEqual([heardAt(call, "I have Tuesday") - since]);
  });

  test("a filler that comes while the recogniser is still at work is the first sound", async () => {
    const clock = new VirtualClock();
    const call = await measuredCall(["We open at nine."], { transport, clock, stt: slowStt(clock, 2500) });
    const since = await say(call, "When do you open?");
    await call.listen();
    expect(call.waits.firstSound).toEqual([gapsAtTheEar(call, since)[0]]);
    expect(call.waits.firstSound[0]).toBeLessThanOrEqual(1500);
    expect(call.waits.firstAnswer).toEqual([heardAt(call, "We open") - since]);
  });

  test("the time in which the bot waits for the caller is not quiet", async () => {
    const call = await measuredCall([], { transport, markDelayMs: 900 });
    await call.clock.advance(3000);
    await call.says("", { ms: 200 });
    await call.clock.advance(3000);
    await call.hangUp();
    expect(call.waits).toEqual({ quiet: [], firstSound: [], firstAnswer: [] });
  });

  test("a caller who hangs up on a silence has that quiet counted, and no answer", async () => {
    const call = await measuredCall([{ delayMs: 5000, text: "Hello." }], { transport });
    await call.types("Hello");
    await call.clock.advance(1200);
    await call.hangUp();
    expect(call.waits).toEqual({ quiet: [1200], firstSound: [], firstAnswer: [] });
  });
});

test("a long call reports its figures as it goes, keeps few items, and puts no words in them", async () => {
  const made = [];
  const add = Reflect.get(Items.prototype, "add");
  let words = "";
  // Not a spy, which would keep what it returns.
  Items.prototype.add = function (...args) {
    const item = add.apply(this, args);
    made.push(new WeakRef(item));
    words += JSON.stringify(item);
    return item;
  };
  try {
    const calls = [{ name: "find", arguments: { note: "Okafor" } }];
    const call = await measuredCall(() => ({ calls }), { findMs: 2000, record: false });
    for (let turn = 1; turn <= 20; turn++) {
      await call.says("This is Mrs Okafor.");
      await call.listen();
      await call.says("", { ms: 200 });
      await call.clock.advance(2000);
      expect(call.waits.firstAnswer).toHaveLength(turn);
    }
    setFlagsFromString("--expose-gc");
    await setImmediate();
    runInNewContext("gc")();
    const kept = made.flatMap((item) => item.deref() ?? []);
    expect(made.length).toBeGreaterThan(150);
    expect(kept.length).toBeLessThan(10);
    expect(words + JSON.stringify(kept)).not.toMatch(/Okafor|Tuesday/);
    await call.hangUp();
  } finally {
    Items.prototype.add = add;
  }
});

test("random calls get the figures that their timelines show", async () => {
  const ms = (max) => fc.integer({ min: 0, max: max / 20 }).map((ticks) => ticks * 20);
  const step = fc.record({
    act: fc.constantFrom("speak", "speak", "type", "yes", "noise", "key"),
    afterMs: fc.option(ms(4000), { freq: 2 }),
  });
  const plans = fc.record({
    transport: fc.constantFrom("twilio", "browser"),
    replies: fc.array(fc.constantFrom(FIND, BOOK, { text: LONG }, { text: "Okay." }), { minLength: 1, maxLength: 4 }),
    delays: fc.record({ model: ms(2500), stt: ms(1800), tts: ms(900), findMs: ms(6000), bookMs: ms(4000) }),
    steps: fc.array(step, { minLength: 1, maxLength: 5 }),
  });
  const words = { speak: "What about Tuesday?", yes: "Yes please." };
  let periods = 0;
  const sameFigures = fc.asyncProperty(plans, async ({ transport, replies, delays, steps }) => {
    const clock = new VirtualClock();
    let requests = 0;
    const llm = () => ({ ...replies[requests++ % replies.length], delayMs: delays.model });
    const services = { stt: slowStt(clock, delays.stt), tts: slowTts(clock, delays.tts) };
    const call = await measuredCall(llm, {
      findMs: delays.findMs,
      bookMs: delays.bookMs,
      ...services,
      transport,
      clock,
    });
    const begun = clock.now();
    for (const { act, afterMs } of steps) {
      if (act === "type") await call.types("Is Friday free?");
      else if (act === "key") await call.presses("1#");
      else await call.says(words[act] ?? "", act === "noise" ? { ms: 900 } : {});
      await (afterMs === null ? call.listen() : clock.advance(afterMs + 40));
    }
    await call.listen();
    const data = await finish(call);
    const turns = latencies(data);
    const quiet = quietPeriods(data).filter(({ start }) => start >= begun);
    periods += quiet.length;
    expect(call.waits).toEqual({
      quiet: quiet.map(({ start, end }) => end - start),
      firstSound: turns.flatMap(({ firstSoundMs }) => firstSoundMs ?? []),
      firstAnswer: turns.flatMap(({ answerMs }) => answerMs ?? []),
    });
  });
  await fc.assert(sameFigures, { seed: 1, numRuns: Number(process.env.WAITS_RUNS ?? 40) });
  expect(periods).toBeGreaterThan(40);
}, 300_000);
