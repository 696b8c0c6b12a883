import { speak } from "../support/caller-voice.js";
import { hearingCall, overThePhone, prepareModels, stretchesOf, turnsOf } from "./hearing-call.js";
import { hasRecordings, RATE, recording, withGaps, withHiss } from "./sounds.js";

const TIMEOUT_MS = 120_000;
if (!hasRecordings) process.stderr.write("Skipped recorded digits: ../shared/data/audio is absent.\n");

/** `DIGIT_ORDERS=20` adds that many seeded orders of five digits. */
const MORE_ORDERS = Array.from({ length: Number(process.env.DIGIT_ORDERS ?? 0) }, (_, index): [string, number] => [
  String(((index + 1) * 61_803) % 100_000).padStart(5, "0"),
  index % 2 ? 60 : 0,
]);

// The first run downloads the models.
beforeAll(prepareModels, 900_000);

/** The recogniser gets only half of lone digits right, so turns are counted and their words are not judged. */
async function count(samples: Int16Array) {
  const call = await hearingCall();
  await call.says(overThePhone(samples));
  await call.listen();
  await call.hangUp();
  expect(call.errors).toEqual([]);
  return { stretches: stretchesOf(call), turns: turnsOf(call).length, heard: call.heard.map(({ text }) => text) };
}

const speakEach = (groups: string[]) => Promise.all(groups.map((group) => speak(group, RATE)));

test(
  "a birth date in three groups is one turn",
  async () => {
    const groups = await speakEach(["March", "fourth", "nineteen eighty five"]);
    expect(await count(withGaps(groups, 0.6))).toEqual({ stretches: 3, turns: 1, heard: ["Understood."] });
  },
  TIMEOUT_MS,
);

test(
  "digits three seconds apart are two",
  async () => {
    expect(await count(withGaps(await speakEach(["Four one.", "Nine two."]), 3))).toMatchObject({ turns: 2 });
  },
  TIMEOUT_MS,
);

(hasRecordings ? describe : describe.skip).each(["jackson", "nicolas", "theo"])("digits spoken by %s", (speaker) => {
  test.each([["0123456789", 0], ["9876543210", 60], ["5670", 0], ["0675", 0], ...MORE_ORDERS])(
    "%s, with 0.6 s gaps and hiss at %i, is one turn",
    async (digits, hiss) => {
      const clips = digits.split("").map((digit) => recording(`${digit}_${speaker}_0`));
      const counted = await count(withHiss(withGaps(clips, 0.6), hiss));
      expect(counted).toEqual({ stretches: digits.length, turns: 1, heard: ["Understood."] });
    },
    TIMEOUT_MS,
  );
});
