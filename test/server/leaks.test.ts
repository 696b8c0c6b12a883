import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { FrameDirection, OutputTransportMessageUrgentFrame } from "holdline";
import { openaiLlm, openaiTts } from "holdline/openai";
import { VirtualClock } from "holdline/testing";
import { startMockOpenAI } from "../support/mock-openai.js";
import { afterTest, bot, openSocket, start, textClient, until } from "./helpers.js";

const START = JSON.stringify({ event: "start", start: { streamSid: "MZ1" } });

/** A server on a virtual clock, whose timers and connections can be counted. */
async function countedServer(source) {
  const clock = new VirtualClock();
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  afterTest(() => http.close().closeAllConnections());
  const sockets = new Set();
  http.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  return { server: await start(source, { clock, server: http }), clock, sockets };
}

test("200 barge-ins close every upstream request", async () => {
  const long = "This answer goes on and on";
  const openai = await startMockOpenAI({
    chat: () => ({ text: `${long} for request ${openai.requests.length}. And then`, hang: true }),
    speech: ({ input }) => ({ hang: input.includes(long) }),
  });
  afterTest(() => openai.close());
  const services = { llm: openaiLlm({ baseUrl: openai.url }), tts: openaiTts({ baseUrl: openai.url }) };
  const { server, clock } = await countedServer(bot(services));
  const client = await textClient(server.url);
  const chats = () => openai.requests.filter(({ kind }) => kind === "chat");
  const speeches = () => openai.requests.filter(({ body }) => body.input?.includes(long));

  for (let turn = 1; turn <= 201; turn++) {
    client.send("send-text", { content: `Forget that, tell me about order ${turn}.` });
    await until(() => speeches().length === turn);
  }
  const open = () => [...chats(), ...speeches()].filter(({ closedEarly }) => !closedEarly);
  await until(() => open().length === 2);
  expect(open()).toEqual([chats()[200], speeches()[200]]);

  client.ws.terminate();
  await until(() => open().length === 0 && server.ends.length);
  expect([chats().length, server.errors]).toEqual([201, []]);
  await until(() => clock.pendingTimers === 0);
});

test("200 sockets that drop or stay mute before start leave nothing", async () => {
  const { server, clock, sockets } = await countedServer(bot());
  const peers = await Promise.all(Array.from({ length: 250 }, () => openSocket(`${server.url}/twilio/stream`)));
  expect([sockets.size, clock.pendingTimers]).toEqual([250, 250]);
  peers.slice(0, 200).forEach(({ ws }, index) => (index % 2 ? ws.terminate() : ws.close()));
  await until(() => sockets.size === 50 && clock.pendingTimers === 50);

  await clock.advance(10_000);
  for (const { closed } of peers.slice(200))
    expect(await closed).toEqual({ code: 1008, reason: "The call did not start within 10 s" });
  await until(() => sockets.size === 0 && clock.pendingTimers === 0);
  expect([server.calls, server.errors]).toEqual([[], []]);
});

test("a peer that never answers close is dropped at the deadline", async () => {
  const { server, clock, sockets } = await countedServer(bot({ greeting: "Hello." }));
  const { ws } = await openSocket(`${server.url}/twilio/stream`);
  ws.send(START);
  await until(() => server.calls.length);
  ws.pause();
  let closed = false;
  const closing = server.close().then(() => (closed = true));

  await clock.advance(1900);
  expect([server.ends, sockets.size, closed]).toEqual([["shutdown"], 1, false]);
  await clock.advance(100);
  await closing;
  expect([sockets.size, clock.pendingTimers]).toEqual([0, 0]);
});

test("a peer that stops reading is closed before its backlog grows", async () => {
  let output;
  const { server } = await countedServer(bot({ processors: (standard) => ((output = standard.at(-1)), standard) }));
  const client = await textClient(server.url);
  client.ws.pause();
  const message = { type: "server-message", data: "x".repeat(500_000) };
  await until(
    () => (
      output?.queueFrame(new OutputTransportMessageUrgentFrame(message), FrameDirection.DOWNSTREAM),
      server.ends.length
    ),
  );
  client.ws.resume();
  expect(await client.closed).toEqual({ code: 1008, reason: "The client is not reading its audio" });
});

test("a request that drops in mid-body is no error", async () => {
  const { server, sockets } = await countedServer(bot());
  const peer = connect(Number(new URL(server.url).port), "127.0.0.1");
  peer.write("POST /start HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 99\r\n\r\n{");
  await once(peer, "data");
  peer.destroy();
  await until(() => sockets.size === 0);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
  expect(server.errors).toEqual([]);
});
