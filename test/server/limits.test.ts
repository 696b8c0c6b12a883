import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { FrameProcessor, InputTransportMessageFrame } from "holdline";
import { twilioCaller, VirtualClock } from "holdline/testing";
import twilio from "twilio";
import { LagMeter } from "../../src/server/lag.js";
import { callWebhook } from "../../src/testing/twilio-webhook.js";
import { encodeFrame } from "../../src/transport/browser/protobuf.js";
import { bot, browserUrl, openSocket, rtvi, standIns, start, textClient, tone, toneSecs, until } from "./helpers.js";

const post = (url) => fetch(url, { method: "POST" });
const readiness = async ({ url }) => (await (await fetch(`${url}/readyz`)).json()) as any;
const START = JSON.stringify({ event: "start", start: { streamSid: "MZ1" } });
const media = (secs) =>
  JSON.stringify({ event: "media", media: { payload: Buffer.alloc(secs * 8000, 255).toString("base64") } });
const pcm = (secs) =>
  encodeFrame({ audio: { audio: new Uint8Array(secs * 32_000), sampleRate: 16_000, numChannels: 1 } });

async function call(server, transport) {
  const before = server.calls.length;
  const socket = await openSocket(
    transport === "browser" ? await browserUrl(server.url) : `${server.url}/twilio/stream`,
  );
  socket.ws.send(transport === "browser" ? rtvi("client-ready") : START);
  await until(() => server.calls[before]);
  return socket;
}

async function expectTurnedAway(server, wsUrl, busy) {
  const started = await post(`${server.url}/start`);
  expect([started.status, started.headers.get("retry-after")]).toEqual([503, "5"]);
  const signal = new twilio.twiml.VoiceResponse();
  signal.reject({ reason: "busy" });
  expect(await (await post(`${server.url}/twilio/voice`)).text()).toBe(signal.toString());
  for (const url of [wsUrl, `${server.url}/twilio/stream`]) await expect(openSocket(url)).rejects.toThrow("503");
  expect(await readiness(server)).toEqual({ ok: true, busy });
}

describe("maxCalls", () => {
  test("counts sockets that have not started, and gives a place back", async () => {
    const server = await start(bot(), { maxCalls: 2, clock: new VirtualClock() });
    const [live, wsUrl] = [await textClient(server.url), await browserUrl(server.url)];
    const mute = await openSocket(wsUrl);
    await expectTurnedAway(server, wsUrl, "full");
    expect(server.logs.filter(({ msg }) => msg === "call turned away")).toMatchObject([{ reason: "full" }]);
    expect(await (await fetch(`${server.url}/metrics`)).text()).toContain('{reason="full"} 4');
    expect(await live.ask("Hello?")).toBe("Okay.");

    mute.ws.close();
    await until(async () => !(await readiness(server)).busy);
    expect(await (await textClient(server.url)).ask("Hello?")).toBe("Okay.");
  });

  test("holds when many come at once", async () => {
    const server = await start(bot(), { maxCalls: 5, clock: new VirtualClock() });
    const urls = await Promise.all(Array.from({ length: 30 }, () => browserUrl(server.url)));
    const tries = await Promise.allSettled(urls.map((url) => openSocket(url)));
    expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(5);
  });

  test("keeps a place for an answered webhook's stream, for 10 s", async () => {
    const clock = new VirtualClock();
    const server = await start(bot(), { maxCalls: 2, clock });
    const [answer] = [await callWebhook(server.url, {}), await callWebhook(server.url, {})];
    expect((await post(`${server.url}/start`)).status).toBe(503);
    (await openSocket(answer.streamUrl)).ws.send(START);
    await until(() => server.calls.length);
    await clock.advance(10_000);
    expect((await post(`${server.url}/start`)).status).toBe(200);
  });
});

describe("lag", () => {
  const after = (meter, ...runs) => {
    for (const [count, lateMs] of runs) for (let tick = 0; tick < count; tick++) meter.sample(lateMs);
    return meter.lagging;
  };

  test("is never one pause, or a few", () => {
    expect(after(new LagMeter(100), [1, 60_000])).toBe(false);
    expect(after(new LagMeter(100), [7, 900], [6, 1], [7, 900])).toBe(false);
    expect(after(new LagMeter(100), [100, 99])).toBe(false);
  });

  test("does not flap", () => {
    const meter = new LagMeter(100);
    expect([after(meter, [15, 101]), after(meter, [10, 1]), after(meter, [1, 1])]).toEqual([true, true, false]);
  });

  test("turns new calls away while it lasts, and keeps the live one", async () => {
    const server = await start(bot(), { maxLagSecs: 0.05 });
    const [live, wsUrl] = [await textClient(server.url), await browserUrl(server.url)];
    const hog = setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200), 1);
    try {
      await until(async () => (await readiness(server)).busy);
      await expectTurnedAway(server, wsUrl, "lagging");
    } finally {
      clearInterval(hog);
    }
    expect(await live.ask("Hello?")).toBe("Okay.");
    await until(async () => (await post(`${server.url}/start`)).ok);
  });
});

const FLOODS: [string, string, number, any, string][] = [
  ["messages", "twilio", 6000, '{"event":"later"}', "500 messages a second"],
  ["control frames", "twilio", 6000, (ws) => ws.pong(), "500 messages a second"],
  ["bytes", "twilio", 50, JSON.stringify({ event: "later", a: "x".repeat(200_000) }), "524288 bytes a second"],
  ["audio", "twilio", 40, media(1), "2 times real time"],
  ["audio", "browser", 40, pcm(1), "2 times real time"],
  ["turns", "browser", 400, rtvi("send-text", { content: "Again." }), "5 texts or keys a second"],
  ["keys", "browser", 10, rtvi("dtmf", { buttons: Array(64).fill("1") }), "5 texts or keys a second"],
];

test.each(FLOODS)("a flood of %s by %s is cut off", async (_what, transport, count, message, reason) => {
  const server = await start(bot(), { clock: new VirtualClock() });
  const bystander = await textClient(server.url);
  const { ws, closed } = await call(server, transport);
  const send = typeof message === "function" ? message : () => ws.send(message);
  for (let sent = 0; sent < count; sent++) send(ws);
  expect(await closed).toEqual({ code: 1008, reason: expect.stringContaining(reason) });
  expect([await bystander.ask("Hello?"), server.ends, server.errors]).toEqual(["Okay.", ["error"], []]);
});

test("a backlog of large messages is read one at a time, with other calls served between", async () => {
  const turns = [];
  let turn = 0;
  class Counter extends FrameProcessor {
    processFrame(frame, direction) {
      if (frame instanceof InputTransportMessageFrame) {
        turns.push(turn);
        setImmediate(() => turn++);
      }
      this.pushFrame(frame, direction);
    }
  }
  const server = await start(bot({ processors: (standard) => [new Counter(), ...standard] }));
  const client = await textClient(server.url);
  await client.ask("Hello?");
  for (let sent = 0; sent < 12; sent++) client.send("client-message", "x".repeat(200_000));
  await until(() => turns.length === 12);
  expect([new Set(turns).size, server.ends]).toEqual([12, []]);
});

test("a fault's reason holds little of what the caller wrote", async () => {
  const server = await start(bot());
  const { ws, closed } = await openSocket(`${server.url}/twilio/stream`);
  const customParameters = { ["x".repeat(200_000)]: 1 };
  ws.send(JSON.stringify({ event: "start", start: { streamSid: "MZ1", customParameters } }));
  expect(await closed).toEqual({ code: 1007, reason: expect.stringContaining("expected string") });
  expect(JSON.stringify(server.logs).length).toBeLessThan(300);
});

test("a line that stalls for 25 s may catch up, again and again", async () => {
  const clock = new VirtualClock();
  const server = await start(bot({ idleSecs: 600 }), { clock });
  const { ws } = await call(server, "twilio");
  for (let stall = 0; stall < 3; stall++) {
    await clock.advance(25_000);
    for (let sent = 0; sent < 25; sent++) ws.send(media(1));
    ws.ping();
    await once(ws, "pong");
  }
  expect(server.ends).toEqual([]);
});

test("a caller who never pauses is answered once the turn has reached 30 s", async () => {
  const clock = new VirtualClock();
  const services = standIns();
  const server = await start(bot(services), { clock });
  const { ws } = await call(server, "browser");
  const speech = encodeFrame({
    audio: { audio: new Uint8Array(tone(0.5, 16_000).buffer), sampleRate: 16_000, numChannels: 1 },
  });
  while (services.llm.requests.length === 0 && clock.now() < 60_000) {
    ws.send(speech);
    ws.ping();
    await once(ws, "pong");
    await clock.advance(500);
  }
  expect(clock.now()).toBeGreaterThanOrEqual(30_000);
  expect(clock.now()).toBeLessThanOrEqual(46_000);
});

test("beside floods and malformed callers, a phone call is heard whole and answered whole", async () => {
  const services = standIns({ speechSecs: 0.5 });
  const server = await start(bot(services));
  const caller = await twilioCaller(server.url);
  await until(() => server.calls.length);
  let done = false;
  const heard = caller
    .speak(tone(1, 8000))
    .then(() => caller.listen({ quietSecs: 1, timeoutSecs: 100 }))
    .finally(() => (done = true));
  const nuisances = [
    [200, media(1)],
    [1, "{"],
    [1, "x".repeat(300_000)],
    [1, "[".repeat(9999) + "]".repeat(9999)],
  ] as const;
  do {
    for (const [count, message] of nuisances) {
      const { ws, closed } = await call(server, "twilio");
      for (let sent = 0; sent < count; sent++) ws.send(message);
      await closed;
    }
  } while (!done);

  await heard;
  await until(() => caller.events.some(({ event }) => event === "mark"));
  const played = caller.played().reduce((secs, { samples }) => secs + toneSecs(samples, 8000), 0);
  expect(played).toBeCloseTo(0.5, 1);
  expect(services.stt.clips.map(({ samples, sampleRate }) => toneSecs(samples, sampleRate))).toEqual([
    expect.closeTo(1, 1),
  ]);
  expect(server.errors).toEqual([]);
  await caller.hangUp();
  await until(() => server.ends.includes("hang-up"));
});

test.each(["/start", "/twilio/voice", "/page/control"])(
  "a body that trickles into %s gets 408 after 10 s",
  async (path) => {
    const clock = new VirtualClock();
    const server = await start(bot(), { clock, page: { secret: false } });
    const peer = connect(Number(new URL(server.url).port), "127.0.0.1");
    peer.write(
      `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{`,
    );
    await until(() => clock.pendingTimers);
    await clock.advance(10_000);
    expect(await text(peer)).toMatch(/^HTTP\/1.1 408 .*within 10 s/s);
    expect([clock.pendingTimers, server.errors]).toEqual([0, []]);
  },
);
