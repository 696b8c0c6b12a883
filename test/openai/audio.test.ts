import { expect, test } from "@jest/globals";
import { openaiStt, openaiTts } from "holdline/openai";
import { TONE_SECS_PER_CHARACTER } from "../support/mock-openai.js";
import { collect, live, mockServer } from "./helpers.js";

const audio = { samples: Int16Array.of(1, -2, 300), sampleRate: 8000 };

test("speech goes up as a WAV at its own rate, and trimmed words come back", async () => {
  const mock = await mockServer({ transcriptions: " Hello there. " });
  expect(await openaiStt({ baseUrl: mock.url }).transcribe(audio, live())).toBe("Hello there.");
  const { file } = mock.requests[0].body;
  expect(file.readUInt32LE(24)).toBe(8000);
  expect([44, 46, 48].map((at) => file.readInt16LE(at))).toEqual([1, -2, 300]);
});

test("a transcription with no text field throws", async () => {
  const mock = await mockServer({ transcriptions: {} });
  await expect(openaiStt({ baseUrl: mock.url }).transcribe(audio, live())).rejects.toThrow(/"text" field/);
});

test("an aborted transcription throws and closes its request", async () => {
  const mock = await mockServer({ transcriptions: { hang: true } });
  const controller = new AbortController();
  const words = openaiStt({ baseUrl: mock.url }).transcribe(audio, controller);
  const request = await mock.request(0);
  controller.abort();
  await expect(words).rejects.toBe(controller.signal.reason);
  await request.closed;
  expect(request.closedEarly).toBe(true);
});

test("synthesis gives every byte, in the chosen voice", async () => {
  const mock = await mockServer();
  const tts = openaiTts({ baseUrl: mock.url, voice: "coral" });
  const bytes = Buffer.concat(await collect(tts.synthesize("Ten chars.", live())));
  expect(bytes.length / 2 / tts.sampleRate).toBeCloseTo(10 * TONE_SECS_PER_CHARACTER, 6);
  expect(mock.requests[0]).toMatchObject({ body: { input: "Ten chars.", voice: "coral" }, closedEarly: false });
  expect(tts.cacheKey).not.toBe(openaiTts({ baseUrl: mock.url }).cacheKey);
});

test("compressed audio is refused, not played as noise", async () => {
  const mock = await mockServer({ speech: { contentType: "audio/mpeg" } });
  await expect(collect(openaiTts({ baseUrl: mock.url }).synthesize("Hi.", live()))).rejects.toThrow(/sent audio\/mpeg/);
});

test("aborted synthesis throws and closes its request", async () => {
  const mock = await mockServer({ speech: { hang: true } });
  const controller = new AbortController();
  const reading = (async () => {
    for await (const _chunk of openaiTts({ baseUrl: mock.url }).synthesize("Hello.", controller)) controller.abort();
  })();
  await expect(reading).rejects.toMatchObject({ name: "AbortError" });
  await mock.requests[0].closed;
  expect(mock.requests[0].closedEarly).toBe(true);
});
