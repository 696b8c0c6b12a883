import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { encodeWav } from "../../src/audio/wav.js";
import { eventually, expectText, usePages } from "./open-page.js";

const folder = mkdtempSync(join(tmpdir(), "holdline-page-"));
const microphone = join(folder, "beeps.wav");
// Beeps at 500 Hz, since the browser's noise suppression removes a steady tone.
const beeps = (_: unknown, at: number) => (at % 8000 < 4000 ? 12_000 * Math.sin((2 * Math.PI * at) / 32) : 0);
writeFileSync(microphone, encodeWav({ samples: Int16Array.from({ length: 16_000 * 60 }, beeps), sampleRate: 16_000 }));
afterAll(() => rmSync(folder, { recursive: true }));

const open = usePages({ microphone });

const samplesOf = ({ audio }: { audio: Buffer }) => new Int16Array(Uint8Array.from(audio).buffer);
const isLoud = (chunk: { audio: Buffer }) => samplesOf(chunk).some((sample) => sample > 1000);

function keepTracks() {
  const tracks = (window.tracks = []);
  const original = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    const stream = await original(wanted);
    tracks.push(...stream.getTracks());
    return stream;
  };
}

test("the microphone arrives at a true 16 kHz, muting sends silence, and hanging up releases it", async () => {
  const { page, bot, call } = await open({ before: keepTracks });
  await call();
  await eventually(() => expect(bot.audio.filter(isLoud).length).toBeGreaterThan(20));
  expect(new Set(bot.audio.map(({ sampleRate }) => sampleRate))).toEqual(new Set([16_000]));
  const pitches = bot.audio
    .filter(isLoud)
    .map(samplesOf)
    .map((samples) => {
      const rises = samples.filter((sample, at) => sample >= 0 && samples[at - 1] < 0).length;
      return (rises * 16_000) / samples.length;
    });
  expect(Math.abs(pitches.sort((a, b) => a - b)[pitches.length >> 1] - 500)).toBeLessThan(50);

  await page.click('#microphone[aria-pressed="true"]');
  await eventually(() =>
    expect(
      bot.audio
        .slice(-30)
        .flatMap((chunk) => [...samplesOf(chunk)])
        .some(Boolean),
    ).toBe(false),
  );
  await page.click('#microphone[aria-pressed="false"]');
  await eventually(() => expect(bot.audio.slice(-30).some(isLoud)).toBe(true));

  await page.click("#call");
  await expectText(page, "#status", "Call ended");
  expect(await page.evaluate("[...new Set(tracks.map((track) => track.readyState))]")).toEqual(["ended"]);
  bot.audio.length = 0;
  await call();
  await eventually(() => expect(bot.audio.some(isLoud)).toBe(true));
});
