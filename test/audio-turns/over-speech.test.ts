import { jest } from "@jest/globals";
import { speak } from "../support/caller-voice.js";
import { hearingCall, overThePhone, prepareModels, stretchesOf, turnsOf } from "./hearing-call.js";
import { cough, hasRecordings, knocks, RATE, recording, whiteNoise } from "./sounds.js";

const LIST = "I have Monday at nine, Tuesday at ten, Wednesday at two, Thursday at four, and Friday at noon.";
const OVER_AT_MS = 1500;
if (!hasRecordings) process.stderr.write("Skipped recorded sounds over speech: ../shared/data/audio is absent.\n");

jest.setTimeout(120_000);

// The first run downloads the models.
beforeAll(prepareModels, 900_000);

async function overTheList(samples: Int16Array) {
  const call = await hearingCall(LIST);
  await call.clock.advance(OVER_AT_MS);
  await call.says(overThePhone(samples));
  const said = await call.listen();
  await call.hangUp();
  expect(call.errors).toEqual([]);
  return { call, said };
}

async function expectNoStop(samples: Int16Array) {
  const { call, said } = await overTheList(samples);
  expect({ said, turns: turnsOf(call), clears: call.clearsMs }).toEqual({ said: LIST, turns: [], clears: [] });
  expect(call.longestQuietMs(OVER_AT_MS)).toBeLessThan(50);
  return call;
}

async function expectStop(samples: Int16Array, words: RegExp) {
  const { call, said } = await overTheList(samples);
  expect(turnsOf(call)).toEqual([expect.stringMatching(words)]);
  expect(said).toMatch(/^I have Monday.* Understood\.$/);
  expect(said).not.toContain("Thursday");
  return call;
}

describe("the list goes on", () => {
  test.each([
    ["white noise", whiteNoise(2, 6000)],
    ["knocks", knocks()],
    ["a burst like a cough", cough()],
  ])("through %s", async (_, samples) => {
    await expectNoStop(samples);
  });

  test.each(["Yes.", "Okay.", "Right.", "Uh huh."])("through a spoken %j", async (text) => {
    expect(stretchesOf(await expectNoStop(await speak(text, RATE)))).toBe(1);
  });
});

describe("the list stops", () => {
  test("for a request, while the caller is still speaking", async () => {
    const samples = await speak("Actually I need a different doctor.", RATE);
    const { clearsMs } = await expectStop(samples, /different doctor/i);
    expect(clearsMs[0] - OVER_AT_MS).toBeLessThan(Math.min(1000, (samples.length * 1000) / RATE));
  });

  test('for a lone "stop"', async () => {
    await expectStop(await speak("Stop.", RATE), /stop/i);
  });
});

(hasRecordings ? describe : describe.skip)("with recordings, the list", () => {
  test("goes on through recorded noise", async () => {
    await expectNoStop(recording("noise_1000ms"));
  });

  test("goes on through a person's yes", async () => {
    expect(stretchesOf(await expectNoStop(recording("yes_1000ms")))).toBe(1);
  });

  test("stops for a person's no", async () => {
    await expectStop(recording("no_1000ms"), /no/i);
  });
});
