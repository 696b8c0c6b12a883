import { beforeAll, describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { rms } from "../../src/audio/level.js";
import { concatSamples } from "../../src/audio/pcm.js";
import { loadResampler, resample, Resampler } from "../../src/audio/resampler.js";
import { tone } from "./signals.js";

test("before loading, equal rates pass through and others say what to do", () => {
  const samples = Int16Array.of(1, 2, 3);
  const resampler = new Resampler(8000, 8000);
  expect([...resampler.push(samples), ...resampler.flush()]).toEqual([1, 2, 3]);
  expect(() => new Resampler(8000, 16_000)).toThrow("loadResampler");
});

describe("once loaded", () => {
  beforeAll(loadResampler);

  test("7 s at 24 kHz in odd chunks is 56,000 samples at 8 kHz, the same as in one piece", () => {
    const samples = tone(440, 7, 24_000);
    const resampler = new Resampler(24_000, 8000);
    const chunks = [];
    for (let offset = 0; offset < samples.length; offset += 1237) {
      chunks.push(resampler.push(samples.subarray(offset, offset + 1237)));
    }
    const joined = concatSamples([...chunks, resampler.flush()]);
    expect(joined).toHaveLength(56_000);
    expect(joined).toEqual(resample(samples, 24_000, 8000));
  });

  test("the length is exact for any rates and chunks", () => {
    const rate = fc.constantFrom(8000, 16_000, 22_050, 24_000, 44_100, 48_000);
    fc.assert(
      fc.property(rate, rate, fc.array(fc.nat(12_000), { maxLength: 4 }), (from, to, sizes) => {
        const resampler = new Resampler(from, to);
        const chunks = [...sizes.map((size) => resampler.push(new Int16Array(size))), resampler.flush()];
        resampler.close();
        expect(concatSamples(chunks)).toHaveLength(Math.round((sizes.reduce((a, b) => a + b, 0) * to) / from));
      }),
      { seed: 1 },
    );
  });

  test.each([
    [22_050, 8000],
    [8000, 48_000],
  ])("a tone keeps its pitch, level and phase from %i to %i Hz", (from, to) => {
    const expected = tone(1000, 2, to);
    const error = resample(tone(1000, 2, from), from, to).map((sample, index) => sample - expected[index]);
    expect(rms(error.subarray(500, -500))).toBeLessThan(10);
  });

  test("a tone above the new band is removed, not folded into it", () => {
    expect(rms(resample(tone(6000, 1, 24_000), 24_000, 8000).subarray(100, -100))).toBeLessThan(3);
  });

  test("after a flush it starts afresh", () => {
    const resampler = new Resampler(22_050, 8000);
    const convert = () => concatSamples([resampler.push(tone(300, 0.123, 22_050)), resampler.flush()]);
    expect(convert()).toEqual(convert());
  });

  test("refuses a bad rate, and use after close", () => {
    expect(() => new Resampler(0, 8000)).toThrow("not 0");
    const resampler = new Resampler(8000, 16_000);
    resampler.close();
    resampler.close();
    expect(() => resampler.push(new Int16Array(160))).toThrow("closed");
  });
});
