import { expect, test } from "@jest/globals";
import { fallbackAudio } from "../../src/audio/fallback.js";
import { holdSound } from "../../src/audio/hold-sound.js";
import { audibleSpan, rms, trimSilence } from "../../src/audio/level.js";
import { concatSamples } from "../../src/audio/pcm.js";
import { loadResampler } from "../../src/audio/resampler.js";
import { tone, windowsOf } from "./signals.js";

const hiss = tone(3000, 0.5, 8000, 40);

test("rms is a sine's peak over root two, and 0 for nothing", () => {
  expect(rms(tone(400, 1, 8000))).toBeCloseTo(10_000 / Math.SQRT2, 0);
  expect(rms(new Int16Array())).toBe(0);
});

test("the audible span runs from the first sound to the last, across a pause", () => {
  const beep = tone(400, 0.1, 8000);
  const clip = concatSamples([hiss, beep, hiss, beep, hiss]);
  expect(audibleSpan(clip, 8000)).toEqual({ start: 4000, end: 9600 });
  expect(trimSilence(clip, 8000)).toEqual(clip.subarray(4000 - 160, 9600 + 160));
  expect(audibleSpan(beep.subarray(0, 123), 8000)).toEqual({ start: 0, end: 123 });
});

test("silence has no span, and trims to nothing", () => {
  expect(audibleSpan(hiss, 8000)).toBeUndefined();
  expect(trimSilence(hiss, 8000)).toHaveLength(0);
});

test.each([8000, 24_000])("the hold sound at %i Hz is soft, audible throughout, and ends with no click", (rate) => {
  const sound = holdSound(rate);
  const levels = windowsOf(sound, rate / 50).map(rms);
  expect(levels).toHaveLength(45);
  expect(Math.min(...levels.slice(0, -1))).toBeGreaterThan(300);
  expect(Math.max(...levels)).toBeLessThan(2500);
  expect(Math.abs(sound[0]) + Math.abs(sound[sound.length - 1])).toBeLessThan(20);
});

test("the fallback recording lasts as long at any rate, and is converted once", async () => {
  await loadResampler();
  expect(fallbackAudio(24_000)).toHaveLength(fallbackAudio(8000).length * 3);
  expect(fallbackAudio(24_000)).toBe(fallbackAudio(24_000));
});
