import { createInterface } from "node:readline";
import { afterAll, describe, expect, test } from "@jest/globals";
import {
  FrameProcessor,
  InputAudioRawFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  InputTransportMessageFrame,
  InterruptionFrame,
  OutputTransportMessageUrgentFrame,
} from "holdline";
import { bot, browserUrl, openSocket, start, until } from "../server/helpers.js";
import { startPython } from "./python.js";

const STREAM = "MZ1";
const WORDS = "Grüße, 世界 👋";
const python = startPython("serializers.py", STREAM);
const answers = createInterface({ input: python.child.stdout })[Symbol.asyncIterator]();

afterAll(() => {
  python.child.stdin.end();
  return python.ended;
});

async function ask(request) {
  python.child.stdin.write(`${JSON.stringify(request)}\n`);
  const { value, done } = await answers.next();
  if (done) await python.ended;
  return JSON.parse(value);
}

const base64 = (samples: Int16Array) => Buffer.from(samples.buffer).toString("base64");
const samplesOf = (frames) =>
  frames.flatMap(({ audio }) =>
    typeof audio === "string" ? [...new Int16Array(Uint8Array.from(Buffer.from(audio, "base64")).buffer)] : [...audio],
  );
/** Loud all through and with no period, so that a lost, repeated or swapped sample shows. */
const noise = (length) => Int16Array.from({ length }, (_, at) => ((at * at * 7919 + 20_000) % 60_001) - 30_000);

/** A served bot that says `speech` to every turn, and shows the frames that its transport made. */
async function serveBot(speech: Int16Array, sampleRate) {
  const frames = [];
  class Tap extends FrameProcessor {
    override processFrame(frame, direction) {
      if (direction === 1) frames.push(frame);
      if (!(frame instanceof InputAudioRawFrame)) this.pushFrame(frame, direction);
    }
  }
  const tap = new Tap();
  const tts = {
    name: "Noise",
    sampleRate,
    async *synthesize(text) {
      // The fixed lines are longer than the answer.
      yield new Uint8Array((text === "Okay." ? speech.slice() : noise(2 * sampleRate)).buffer);
    },
  };
  const server = await start(bot({ tts, processors: (standard) => [tap, ...standard] }));
  return { server, tap, frames, got: (type) => frames.filter((frame) => frame instanceof type) };
}

describe("protobuf", () => {
  async function connect(speech = noise(9600)) {
    const served = await serveBot(speech, 24_000);
    const { ws, received } = await openSocket(await browserUrl(served.server.url));
    const send = async (frame, fields = {}) => {
      const [{ bytes }] = await ask({ serializer: "protobuf", frame, fields });
      ws.send(Buffer.from(bytes, "base64"));
    };
    const rtvi = (type, data) =>
      send("OutputTransportMessageUrgentFrame", { message: { label: "rtvi-ai", id: "7", type, data } });
    const read = [];
    /** Pipecat's reading of all that we have sent, each message of which must give it one frame. */
    const heard = async (name) => {
      while (read.length < received.length) {
        const frames = await ask({ serializer: "protobuf", bytes: received[read.length].toString("base64") });
        expect(frames).toHaveLength(1);
        read.push(frames[0]);
      }
      return read.filter(({ frame }) => frame === name);
    };
    const message = (type) =>
      until(
        async () => (await heard("InputTransportMessageFrame")).find((each) => each.message.type === type)?.message,
      );
    await rtvi("client-ready", { version: "2.3.0" });
    await until(() => served.frames.length);
    return { ...served, send, rtvi, heard, message };
  }

  test("messages go both ways", async () => {
    const { rtvi, message, got, tap } = await connect();
    expect(await message("bot-ready")).toMatchObject({ label: "rtvi-ai", id: "7", data: { version: "2.1.0" } });
    const data = { t: "note", d: [WORDS, 1.5, null] };
    await rtvi("client-message", data);
    const frame = await until(() => got(InputTransportMessageFrame)[0]);
    expect(frame.message).toEqual({ label: "rtvi-ai", id: "7", type: "client-message", data });
    tap.pushFrame(new OutputTransportMessageUrgentFrame({ type: "server-message", data }));
    expect(await message("server-message")).toEqual({ label: "rtvi-ai", type: "server-message", data });
  });

  test.each([
    ["TextFrame", {}],
    ["TranscriptionFrame", { user_id: "caller", timestamp: "2026-01-01T00:00:00Z" }],
  ])("Pipecat's %s is a typed turn", async (name, fields) => {
    const { send, got, message } = await connect();
    await send(name, { text: WORDS, ...fields });
    expect((await message("bot-llm-text")).data).toEqual({ text: "Okay. " });
    expect(got(InputTextRawFrame).map((frame) => frame.text)).toEqual([WORDS]);
  });

  test("Pipecat's audio arrives sample for sample", async () => {
    const { send, got } = await connect();
    await send("OutputAudioRawFrame", { audio: base64(noise(640)), sample_rate: 16_000, num_channels: 1 });
    const frame = await until(() => got(InputAudioRawFrame)[0]);
    expect([frame.sampleRate, ...frame.audio]).toEqual([16_000, ...noise(640)]);
  });

  test("our audio arrives sample for sample", async () => {
    const { send, heard, message } = await connect();
    await send("TextFrame", { text: "Hello" });
    await message("bot-stopped-speaking");
    const frames = await heard("InputAudioRawFrame");
    for (const frame of frames) expect(frame).toMatchObject({ sample_rate: 24_000, num_channels: 1 });
    expect(samplesOf(frames)).toEqual([...noise(9600)]);
  });

  test("Pipecat's InterruptionFrame stops speech, and is answered by a message, not by its own kind", async () => {
    const { send, heard, message } = await connect(noise(24_000 * 6));
    await send("TextFrame", { text: "Hello" });
    await message("bot-started-speaking");
    await send("InterruptionFrame");
    await message("bot-stopped-speaking");
    expect((await message("server-message")).data).toEqual({ type: "clear" });
    expect(samplesOf(await heard("InputAudioRawFrame")).length).toBeLessThan(24_000 * 5);
    expect(await heard("InterruptionFrame")).toEqual([]);
  });
});

describe("Twilio", () => {
  const serialize = async (frame, fields = {}) =>
    JSON.parse((await ask({ serializer: "twilio", frame, fields }))[0].text);
  const deserialize = (message) => ask({ serializer: "twilio", text: JSON.stringify(message) });
  const media = (samples) =>
    serialize("OutputAudioRawFrame", { audio: base64(samples), sample_rate: 8000, num_channels: 1 });

  async function connect(speech = noise(3200)) {
    const served = await serveBot(speech, 8000);
    const { ws, received, closed } = await openSocket(`${served.server.url.replace("http", "ws")}/twilio/stream`);
    const send = (message) => ws.send(JSON.stringify(message));
    send({ event: "start", start: { streamSid: STREAM, callSid: "CA1" } });
    await until(() => served.frames.length);
    const speak = () => served.tap.pushFrame(new InputTextRawFrame("Hello"));
    return { ...served, send, closed, speak, sent: (event) => received.filter((each) => each.event === event) };
  }

  test("both decode all 256 mu-law codes alike", async () => {
    const { send, got } = await connect();
    const payload = Buffer.from(Array.from({ length: 256 }, (_, code) => code)).toString("base64");
    const message = { event: "media", streamSid: STREAM, media: { track: "inbound", payload } };
    send(message);
    const frame = await until(() => got(InputAudioRawFrame)[0]);
    const [theirs] = await deserialize(message);
    expect(new Set(frame.audio).size).toBe(255);
    expect([frame.sampleRate, ...frame.audio]).toEqual([theirs.sample_rate, ...samplesOf([theirs])]);
  });

  /** Mu-law keeps four bits below the leading one. */
  function expectMulawOf(samples, original) {
    expect(samples).toHaveLength(original.length);
    expect(samples.filter((sample, at) => Math.abs(sample - original[at]) > Math.abs(original[at]) / 32 + 8)).toEqual(
      [],
    );
  }

  test("Pipecat's media is the audio that it was given", async () => {
    const { send, got } = await connect();
    send(await media(noise(800)));
    expectMulawOf([...(await until(() => got(InputAudioRawFrame)[0])).audio], noise(800));
  });

  test("our media has Pipecat's shape, and is the bot's speech to it", async () => {
    const { speak, sent } = await connect();
    speak();
    await until(() => sent("mark").length);
    const shape = { ...(await media(noise(160))), media: { payload: expect.any(String) } };
    const frames = [];
    for (const message of sent("media")) {
      expect(message).toEqual(shape);
      frames.push(...(await deserialize(message)));
    }
    expectMulawOf(samplesOf(frames), noise(3200));
  });

  test("an interruption sends the same clear", async () => {
    const { speak, sent, tap } = await connect(noise(8000 * 6));
    speak();
    await until(() => sent("media").length);
    tap.pushFrame(new InterruptionFrame());
    expect(await until(() => sent("clear")[0])).toEqual(await serialize("InterruptionFrame"));
  });

  test("both read each key alike", async () => {
    const { send, got } = await connect();
    const keys = "0123456789*#".split("");
    const theirs = [];
    for (const digit of keys) {
      const message = { event: "dtmf", streamSid: STREAM, dtmf: { track: "inbound_track", digit } };
      send(message);
      theirs.push(...(await deserialize(message)));
    }
    await until(() => got(InputDTMFFrame).length === keys.length);
    expect(got(InputDTMFFrame).map(({ button }) => ({ frame: "InputDTMFFrame", button }))).toEqual(theirs);
    expect(theirs.map(({ button }) => button)).toEqual(keys);
  });

  test("Pipecat ignores our mark and a stop; here a stop hangs up, and Pipecat's clear is let by", async () => {
    const { speak, send, sent, closed, server } = await connect();
    speak();
    const mark = await until(() => sent("mark")[0]);
    const stop = { event: "stop", streamSid: STREAM, stop: { callSid: "CA1" } };
    expect([await deserialize(mark), await deserialize(stop)]).toEqual([[], []]);
    for (const message of [mark, await serialize("InterruptionFrame"), stop]) send(message);
    expect(await closed).toEqual({ code: 1000, reason: "The caller hung up" });
    expect([await until(() => server.ends[0]), server.errors]).toEqual(["hang-up", []]);
  });
});
