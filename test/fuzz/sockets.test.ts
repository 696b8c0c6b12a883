import { EventEmitter } from "node:events";
import { beforeAll, expect, test } from "@jest/globals";
import { EventEmitter as Events } from "eventemitter3";
import fc from "fast-check";
import { defineBot, tool } from "holdline";
import { scriptedModel, VirtualClock } from "holdline/testing";
import { pino } from "pino";
import { loadResampler } from "../../src/audio/resampler.js";
import { LiveCall } from "../../src/call/live-call.js";
import { Levels, standInStt, standInTts, standInVad } from "../../src/testing/stand-ins.js";
import { memoryJournal } from "../../src/journal/memory.js";
import { ProtocolError } from "../../src/call/connection.js";
import { RtviConnection } from "../../src/transport/browser/connection.js";
import { decodeFrame, encodeFrame } from "../../src/transport/browser/protobuf.js";
import { LimitedSocket } from "../../src/server/socket.js";
import { TwilioConnection } from "../../src/transport/twilio/connection.js";
import { byteEdit, editBytes, fuzz, junk, mutated, TEST_MS } from "./mutations.js";

const rtvi = (type, data?) => ({ label: "rtvi-ai", type, id: "1", data });
const READY = rtvi("client-ready", { version: "2.1.0" });
const RTVI = [
  READY,
  rtvi("send-text", { content: "Where am I?", options: { run_immediately: true, audio_response: true } }),
  rtvi("send-text", { content: "A note", options: { run_immediately: false } }),
  rtvi("dtmf", { buttons: ["1", "#"] }),
  rtvi("dtmf", { button: "5" }),
  rtvi("llm-function-call-result", { tool_call_id: "call_1_0", result: { city: "Leeds", near: [1, 2] } }),
  rtvi("client-message", { t: "timeline", d: {} }),
];
const pcm = new Uint8Array(new Int16Array(4000).fill(3000).buffer);
const FRAMES = [
  { audio: { audio: pcm, sampleRate: 16_000, numChannels: 1 } },
  { audio: { audio: pcm.subarray(0, 4), sampleRate: 44_100, numChannels: 1 } },
  { text: { text: "Hello" } },
  { transcription: { text: "Hello" } },
  { interruption: {} },
  ...RTVI.map((message) => ({ message: { data: JSON.stringify(message) } })),
].map((frame) => Buffer.from(encodeFrame(frame)));

const streamSid = "MZ1";
const mediaFormat = { encoding: "audio/x-mulaw", sampleRate: 8000, channels: 1 };
const start = { streamSid, callSid: "CA1", accountSid: "AC1", customParameters: { from: "+1555" }, mediaFormat };
const START = { event: "start", sequenceNumber: "1", streamSid, start };
const payload = Buffer.alloc(1600, 0xa0).toString("base64");
const TWILIO = [
  { event: "connected", protocol: "Call", version: "1.0.0" },
  { event: "media", sequenceNumber: "2", media: { track: "inbound", chunk: "1", timestamp: "5", payload }, streamSid },
  { event: "dtmf", streamSid, dtmf: { track: "inbound_track", digit: "1" } },
  { event: "mark", streamSid, mark: { name: "1" } },
];

const asBytes = (message) => Buffer.from(JSON.stringify(message));
const wrongBytes = fc
  .tuple(fc.constantFrom(...FRAMES), fc.array(byteEdit, { minLength: 1, maxLength: 3 }))
  .map(([frame, edits]) => edits.reduce(editBytes, frame));
const wrongAudio = fc.record({
  audio: fc.uint8Array({ maxLength: 64 }),
  sampleRate: fc.oneof(fc.integer({ min: 7990, max: 48_010 }), fc.nat(2 ** 31)),
  numChannels: fc.constantFrom(1, 1, 1, 0, 2),
});
const wrongFields = fc.oneof(
  wrongAudio.map((audio) => ({ audio })),
  mutated(RTVI).map((json) => ({ message: { data: json.toString() } })),
);
const wrongFrame = fc.oneof(
  wrongBytes,
  wrongFields.map((frame) => Buffer.from(encodeFrame(frame))),
);

const identity = { id: "fuzz", from: undefined, to: undefined, params: {} };
const browser = (socket, clock) => new RtviConnection(socket, { identity, clock, skipTts: false });
const phone = (socket) => new TwilioConnection(socket, {}, () => identity);
const bot = defineBot({
  greeting: "Hello.",
  tools: [tool({ name: "locate", description: "Use when lost. Never otherwise.", client: true })],
});

/** Plays the messages to a whole call. Gives the errors that it logged, and why its socket closed, if it did. */
async function play(connect, messages: Buffer[], binary: boolean) {
  const clock = new VirtualClock();
  const ws = Object.assign(new EventEmitter(), { bufferedAmount: 0, send() {}, ping() {}, close() {}, terminate() {} });
  const socket = new LimitedSocket(ws as never, clock);
  const llm = scriptedModel(({ tools, messages: history }) =>
    tools.length > 0 && history.at(-1).role === "user" ? { calls: [{ name: "locate" }] } : "Okay.",
  );
  const stt = { ...standInStt(new Levels()), transcribe: async () => "Where am I?" };
  const services = { llm, stt, tts: standInTts(new Levels()), vad: standInVad };
  const errors = [];
  const events = new Events().on("error", ({ message }) => errors.push(message));
  const log = pino({ enabled: false });
  const host = { source: bot, clock, journal: memoryJournal(), log, events, servicesFor: () => services };
  let ended = true;
  socket.serve(
    "fuzz",
    () => connect(socket, clock),
    (connection) => {
      ended = false;
      void new LiveCall(host as never, connection).done.then(() => (ended = true));
    },
  );
  for (const message of messages) {
    ws.emit("message", message, binary);
    await clock.advance(100);
  }
  const cause = socket.closed.reason;
  ws.emit("close");
  await clock.advance(1000);
  return { errors, cause, ended, timers: clock.pendingTimers };
}

beforeAll(loadResampler);

test(
  "protobuf: any bytes give a frame or a ProtocolError",
  async () => {
    const outcomes = new Set();
    await fuzz(fc.oneof(wrongBytes, wrongBytes, junk), 5000, (bytes) => {
      try {
        outcomes.add(typeof decodeFrame(bytes));
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        outcomes.add("refused");
      }
    });
    expect(outcomes).toEqual(new Set(["object", "refused"]));
  },
  TEST_MS,
);

test.each([
  ["RTVI as text", browser, false, asBytes(READY), RTVI.map(asBytes), mutated(RTVI)],
  ["RTVI in protobuf", browser, true, FRAMES[5], FRAMES, wrongFrame],
  ["Twilio", phone, false, asBytes(START), TWILIO.map(asBytes), mutated([START, ...TWILIO, { event: "stop" }])],
])(
  "%s: a call takes each message or is refused with a ProtocolError, and ends clean",
  async (_name, connect, binary, opening, valid, wrong) => {
    const message = fc.oneof(
      { arbitrary: fc.constantFrom(...valid), weight: 5 },
      { arbitrary: wrong, weight: 4 },
      junk,
    );
    const first = fc.oneof({ arbitrary: fc.constant(opening), weight: 6 }, wrong);
    const outcomes = new Set();
    await fuzz(fc.tuple(first, fc.array(message, { maxLength: 6 })), 300, async ([head, rest]) => {
      const { cause, ...after } = await play(connect, [head, ...rest], binary);
      if (cause && cause.name !== "AbortError" && !(cause instanceof ProtocolError)) throw cause;
      expect(after).toEqual({ errors: [], ended: true, timers: 0 });
      outcomes.add(cause instanceof ProtocolError ? "refused" : "taken");
    });
    expect(outcomes).toEqual(new Set(["taken", "refused"]));
    expect({}).not.toHaveProperty("polluted");
  },
  TEST_MS,
);
