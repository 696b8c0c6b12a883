import { VirtualClock } from "holdline/testing";
import { encodeFrame } from "../../src/transport/browser/protobuf.js";
import { bot, browserUrl, openSocket, rtvi, start, textClient, until } from "./helpers.js";

const DEEP = "[".repeat(50_000) + "]".repeat(50_000);
const audio = (bytes, sampleRate = 16_000, numChannels = 1) =>
  encodeFrame({ audio: { audio: new Uint8Array(bytes), sampleRate, numChannels } });
const event = (name, body?) => JSON.stringify({ event: name, [name]: body });
const START = event("start", { streamSid: "MZ1", callSid: "CA1" });

const EITHER = [
  ["broken JSON", "{", 1007, "not JSON"],
  ["deep nesting", DEEP, 1007, "nested"],
  ["a message just over the limit", "x".repeat(256 * 1024 + 1), 1009, "over the limit of 262144 bytes"],
  ["a 10 MB message", Buffer.alloc(10_000_000), 1009, "over the limit of 262144 bytes"],
  ["text that is not UTF-8", (ws) => ws.send(Buffer.of(0xff), { binary: false }), 1007, "not UTF-8"],
  ["an unmasked frame", (ws) => ws.send("{}", { mask: false }), 1002, "frame is malformed"],
];

const BROWSER = [
  ...EITHER,
  ["null", "null", 1007, "Malformed RTVI message"],
  ["another protocol", START, 1007, "label"],
  [
    "a protobuf frame with many fields",
    Buffer.alloc(200_000, Buffer.of(0x0a, 0)),
    1007,
    "not a Pipecat protobuf frame",
  ],
  ["bytes that are not protobuf", Buffer.of(0x12, 0x7f, 1), 1007, "not a Pipecat protobuf frame"],
  ["an empty frame", Buffer.alloc(0), 1007, "empty"],
  ["broken JSON in a frame", encodeFrame({ message: { data: "{" } }), 1007, "not JSON"],
  ["half a sample", audio(321), 1007, "16-bit"],
  ["stereo", audio(320, 16_000, 2), 1007, "mono"],
  ["no sample rate", audio(320, 0), 1007, "8000 to 48000"],
  [
    "a changing sample rate",
    (ws) => [8000, 16_000].forEach((rate) => ws.send(audio(320, rate))),
    1007,
    "must not change",
  ],
  ["text that is a number", rtvi("send-text", { content: 5 }), 1007, "send-text.content"],
  ["a book for a turn", rtvi("send-text", { content: "x".repeat(4001) }), 1009, "4000"],
  ["a key that no phone has", rtvi("dtmf", { button: "é" }), 1007, "dtmf"],
  [
    "a deeply nested tool result",
    rtvi("llm-function-call-result", { tool_call_id: "a", result: 0 }).replace(":0", `:${DEEP}`),
    1007,
    "nested",
  ],
];

const TWILIO = [
  ...EITHER,
  ["null", "null", 1007, "no event"],
  ["a second start", START, 1007, "already started"],
  ["audio that is not base64", event("media", { payload: "%%%" }), 1007, "not base64"],
  ["media with no payload", event("media", null), 1007, "not base64"],
  ["a key that no phone has", event("dtmf", { digit: "12" }), 1007, "dtmf.digit"],
  ["a mark with no name", event("mark", {}), 1007, "mark.name"],
];

async function connect(server, transport, first?) {
  const browser = transport === "browser";
  const socket = await openSocket(browser ? await browserUrl(server.url) : `${server.url}/twilio/stream`);
  socket.ws.send(first ?? (browser ? rtvi("client-ready") : START));
  return socket;
}

describe.each([
  ["browser", BROWSER],
  ["twilio", TWILIO],
])("on a %s call", (transport, cases) => {
  test.each(cases)(
    "%s closes that socket with a reason, and no other",
    async (_name, message: any, code, reason: any) => {
      const server = await start(bot());
      const bystander = await textClient(server.url);
      const { ws, closed } = await connect(server, transport);
      await until(() => server.calls.length === 2);
      if (typeof message === "function") message(ws);
      else ws.send(message);

      expect(await closed).toEqual({ code, reason: expect.stringContaining(reason) });
      bystander.send("client-ready");
      await until(() => bystander.of("bot-ready").length === 2 && server.ends.length);
      expect([server.ends, server.errors]).toEqual([["error"], []]);
    },
  );
});

test.each([
  ["media before start", event("media", { payload: "" }), "before start"],
  ["a start with no stream", event("start", {}), "start.streamSid"],
  ["another audio format", event("start", { streamSid: "MZ1", mediaFormat: { encoding: "audio/l16" } }), "mediaFormat"],
])("%s is refused, and starts no call", async (_name, first, reason) => {
  const server = await start(bot());
  expect(await (await connect(server, "twilio", first)).closed).toEqual({
    code: 1007,
    reason: expect.stringContaining(reason),
  });
  expect(server.calls).toEqual([]);
});

test("what is only odd does not end a call", async () => {
  const server = await start(bot());
  const client = await textClient(server.url);
  client.send("a-later-message", { a: 1 });
  client.send("send-text", { content: " " });
  client.send("llm-function-call-result", { tool_call_id: "none", result: null });
  client.ws.send(audio(0));
  const phone = await connect(server, "twilio");
  for (const message of [
    event("later"),
    event("media", { payload: "" }),
    event("mark", { name: "none" }),
    event("dtmf", { digit: "1" }),
  ])
    phone.ws.send(message);

  expect(await client.ask("Where is it?")).toBe("Okay.");
  await until(() => phone.received.some((message) => message.event === "media"));
  expect([server.ends, server.errors]).toEqual([[], []]);
});

test.each([
  ["POST", "/start", "{", 400, "not JSON"],
  ["POST", "/start", "[]", 400, "JSON object"],
  ["POST", "/start", `{"a":${"[".repeat(2000)}${"]".repeat(2000)}}`, 400, "nested"],
  ["POST", "/start", "x".repeat(5000), 413, "over 4096 bytes"],
  ["POST", "/twilio/voice", "x".repeat(70_000), 413, "over 65536 bytes"],
  ["GET", "/twilio/voice", undefined, 405, "Use POST"],
  ["GET", "/nothing", undefined, 404, "nothing at this path"],
])("a bad %s %s is refused (%#)", async (method, path, body, status, info) => {
  const response = await fetch((await start(bot())).url + path, { method, body });
  expect([response.status, await response.json()]).toEqual([status, { info: expect.stringContaining(info) }]);
});

test("a socket needs a fresh token from a server with the same secret", async () => {
  const clock = new VirtualClock();
  const [first, replica, stranger] = await Promise.all(
    ["a", "a", "b"].map((secret) => start(bot(), { secret: secret.repeat(16), clock })),
  );
  const { search } = new URL(await browserUrl(first.url, { role: "guest" }));
  const changed = search.slice(0, -9) + (search.at(-9) === "A" ? "B" : "A") + search.slice(-8);

  await openSocket(`${replica.url}/ws${search}`);
  for (const url of [`${first.url}/ws`, `${first.url}/ws${changed}`, `${stranger.url}/ws${search}`]) {
    await expect(openSocket(url)).rejects.toThrow("401");
  }
  await expect(openSocket(`${first.url}/other`)).rejects.toThrow("404");
  await clock.advance(300_001);
  await expect(openSocket(`${first.url}/ws${search}`)).rejects.toThrow("401");
});
