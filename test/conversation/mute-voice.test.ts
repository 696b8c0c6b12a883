import { describe, expect, test } from "@jest/globals";
import { defineBot, type TtsService } from "holdline";
import { replay } from "holdline/testing";
import { samplesToPcm } from "../../src/audio/pcm.js";
import { parseRecording } from "../../src/recording/read.js";
import { ask, book, clock, dial, diary, fillers, phrases, SLOT, slowRead, speech, use } from "../scenarios/helpers.js";

const RATE = 8000;
const audio = (secs: number, at: (index: number) => number) =>
  samplesToPcm(Int16Array.from({ length: Math.round(secs * RATE) }, (_, index) => at(index)));
const flat = (secs: number, level = 0) => audio(secs, () => level);
const wave = (secs: number, peak = 8000) => audio(secs, (index) => peak * Math.sin(index / 3));
const natural = (text: string) => wave(text.length * 0.06);

async function* endless(chunk: Uint8Array, gapMs: number, first?: Uint8Array) {
  if (first) yield first;
  for (;;) yield gapMs ? (await clock.sleep(gapMs), chunk) : chunk;
}

/** A voice that speaks in waves, and gives what `fault` makes of any text that `when` matches. */
const voice = (fault: (text: string) => any, when = /Tuesday/, name = "Voice"): TtsService => ({
  name,
  sampleRate: RATE,
  async *synthesize(text) {
    yield* when.test(text) ? fault(text) : [natural(text)];
  },
});

const FAULTS: [string, (text: string) => unknown][] = [
  ["zeros", () => [flat(2)]],
  ["40 ms", () => [wave(0.04)]],
  ["half the least length", () => [wave(0.15)]],
  ["a hiss", () => [wave(2, 40)]],
  ["a small constant level", () => [flat(2, 400)]],
  ["a large constant level", () => [flat(2, 5000)]],
  ["a click and zeros", () => [wave(0.02), flat(2)]],
  ["a good start and zeros", () => [wave(0.5), flat(1.5)]],
  ["endless zeros at once", () => endless(flat(0.1), 0)],
  ["endless zeros in real time", () => endless(flat(0.1), 100)],
  ["a good start and endless zeros", () => endless(flat(0.1), 100, wave(1))],
  ["endless noise at once", () => endless(wave(0.1), 0)],
  ["endless noise in real time", () => endless(wave(0.1), 100)],
];

describe.each(FAULTS)("a voice that gives %s", (name, fault) => {
  const record = name.startsWith("a good start");

  test("has not read back: the caller gets an apology, no long silence, and no write", async () => {
    const backend = diary();
    const bot = { tools: [backend.tool] };
    const call = await dial(bot, () => book("Tuesday"), { tts: () => voice(fault), record });
    await call.types("book me in");
    expect(await call.listen()).toContain(phrases.speechFailed);
    expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
    expect(clock.now()).toBeLessThan(36_000);
    await ask(call, "yes");
    expect(backend.runs).toEqual([]);
    expect(call.errors[0]).toMatch(/^Speech synthesis \(Voice\): It /);
    if (!record) return;
    await call.hangUp();
    expect((await replay(parseRecording(call.recording), defineBot(bot))).diff).toBeUndefined();
  });

  // Only protected speech must be as long as its text needs.
  const isProtected = name.startsWith("half");

  test(`gives way to the fallback, for ${isProtected ? "protected speech" : "a model's words too"}`, async () => {
    const fallback = { tts: voice(natural, /$^/, "Spare") };
    const call = await dial({ fallback }, [SLOT], { tts: () => voice(fault) });
    if (isProtected) call.call.say(SLOT, { protected: true });
    await (isProtected ? call.listen() : ask(call, "any slot"));
    expect([speech(call), call.errors.length]).toEqual([[SLOT], 1]);
  });
});

test("a read-back with one mute sentence of two is not heard", async () => {
  const backend = diary();
  const call = await dial({ tools: [backend.tool] }, () => book("Tuesday"), {
    tts: () => voice(() => [flat(1)], /Shall I/),
  });
  expect(await ask(call, "book me in")).toContain(phrases.speechFailed);
  await ask(call, "yes");
  expect(backend.runs).toEqual([]);
});

test.each([
  ["at four times the speed", (text) => [wave(text.length * 0.015)]],
  ["at a quarter of the speed", (text) => [wave(text.length * 0.25)]],
  ["quietly", (text) => [wave(text.length * 0.06, 200)]],
  ["on top of an offset", (text) => [audio(text.length * 0.06, (index) => 900 + 500 * Math.sin(index / 3))]],
  ["after 5 s of silence", (text) => [flat(5), natural(text)]],
  ["before 5 s of silence", (text) => [natural(text), flat(5)]],
  ["with 3 s of silence in the middle", () => [wave(1), flat(3), wave(1)]],
  [
    "after 3 s of silence in real time",
    async function* (text) {
      for (let ms = 0; ms < 3000; ms += 100) yield (await clock.sleep(100), flat(0.1));
      yield natural(text);
    },
  ],
])("a read-back said %s is heard, with no long silence", async (_name, say) => {
  const backend = diary();
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday")], { tts: () => voice(say) });
  await call.types("book me in");
  await call.listen();
  expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
  await ask(call, "yes");
  expect([backend.days, call.errors]).toEqual([["Tuesday"], []]);
});

test.each([
  ["No.", 0.12],
  ["火曜日の午後三時に予約しますか", 9],
])("%j may take %d s", async (text, secs) => {
  const call = await dial({}, [], { tts: () => voice(() => [wave(secs)], new RegExp(`^${text}`)) });
  call.call.say(text);
  expect([await call.listen(), call.errors]).toEqual([text, []]);
});

test("silence is not kept as a filler, and the line is made once the voice is back", async () => {
  let mute = true;
  const tts = () => voice((text) => [mute ? flat(1) : natural(text)], /./);
  const call = await dial({ tools: [slowRead(4000).tool] }, ["Hello.", use("look")], { tts });
  await clock.advance(1000);
  mute = false;
  await ask(call, "good morning");
  const from = clock.now();
  await call.types("any slot");
  await call.listen();
  expect(fillers(call)).not.toEqual([]);
  expect(call.longestQuietMs(from)).toBeLessThanOrEqual(1500);
});

test("a mute voice stays down, since its probes are mute too", async () => {
  const asked: string[] = [];
  const tts = () => voice((text) => (asked.push(text), [flat(1)]), /./);
  const call = await dial({ fallback: { tts: voice(natural, /$^/, "Spare") } }, () => SLOT, { tts });
  await clock.advance(12_000);
  expect(await ask(call, "any slot")).toBe(SLOT);
  expect(asked).toContain("Okay.");
  expect(asked.join()).not.toContain("Tuesday");
});
