import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { endCallTool, HttpError, readText, reply, requireKey, sendJson } from "holdline";
import { VirtualClock } from "holdline/testing";
import { z } from "zod";
import { kioskTransport } from "../../examples/kiosk-transport.mjs";
import { afterTest, bot, openSocket, simpleTool, standIns, start, textClient, until } from "./helpers.js";

const key = "the-key-of-the-kiosk";
const publicUrl = "https://bot.example.com";
const bearer = { headers: { authorization: `Bearer ${key}` } };

async function kiosk(server, options = {}) {
  const socket = await openSocket(`${server.url}/kiosk`, options);
  const send = (message) => socket.ws.send(JSON.stringify(message));
  return { ...socket, send, marks: () => socket.received.filter(({ mark }) => mark) };
}

/** A transport that checks nothing, with a route that promises a socket. */
const bare = (fields = {}) => ({
  ...kioskTransport(),
  routes: { "POST /kiosk/ring": (_request, response, server) => (server.reserve(), sendJson(response, 200, {})) },
  ...fields,
});
const ring = async (server, headers = {}) =>
  (await fetch(`${server.url}/kiosk/ring`, { method: "POST", headers })).status;

test("the docs show the transport that is tested here", () => {
  expect(readFileSync("docs/transports.md", "utf8")).toContain(readFileSync("examples/kiosk-transport.mjs", "utf8"));
});

test("on a user's transport a write is read back, agreed to and run, and the bot hangs up", async () => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(folder, { recursive: true }));
  const booked = [];
  const book = simpleTool("book", {
    effect: "write",
    parameters: z.object({ day: z.string() }),
    readBack: ({ day }) => `A table on ${day}. Shall I book it?`,
    run: ({ day }) => (booked.push(day), reply("You are booked.")),
  });
  const end = endCallTool();
  const script = ({ messages }) => {
    const { role, content } = messages.at(-1);
    if (role !== "user") return "Okay.";
    return { calls: [content.includes("bye") ? { name: end.name } : { name: "book", arguments: { day: "Monday" } }] };
  };
  const server = await start(bot({ ...standIns({ script }), tools: [book, end] }), {
    transports: [kioskTransport({ key })],
    publicUrl,
    journal: join(folder, "journal.db"),
  });
  const statuses = [];
  server.on("tool", ({ status }) => statuses.push(status));
  const line = await kiosk(server, bearer);
  line.ws.on("message", (data: Buffer, isBinary) => {
    const { mark } = isBinary ? { mark: 0 } : JSON.parse(String(data));
    if (mark) line.send({ played: mark });
  });

  line.send({ text: "A table on Monday, please." });
  await until(() => line.marks().length === 2);
  expect([statuses, booked, line.received.some((each) => Buffer.isBuffer(each))]).toEqual([
    ["awaiting_consent"],
    [],
    true,
  ]);
  const heard = line.marks().length;
  line.send({ text: "Yes." });
  await until(() => statuses.includes("ok") && line.marks().length > heard);
  line.send({ text: "Goodbye." });

  expect(await line.closed).toEqual({ code: 1000, reason: "The bot ended the call" });
  await until(() => server.ends.length);
  expect([booked, line.received.at(-1), server.ends]).toEqual([["Monday"], { goodbye: true }, ["ended"]]);
  expect(server.logs).toContainEqual(expect.objectContaining({ msg: "call started", transport: "kiosk" }));
  expect(server.errors).toEqual([]);
});

test("with no guard it is closed on a public address, and to another site's page", async () => {
  await expect(start(bot(), { publicUrl, transports: [bare()] })).rejects.toThrow("the kiosk's `key` for kiosk calls");
  const exposed = await start(bot(), { publicUrl, apiKey: key, transports: [bare()] });
  await expect(kiosk(exposed, bearer)).rejects.toThrow("403");
  expect(await ring(exposed)).toBe(403);

  const local = await start(bot(), { transports: [bare()] });
  const origin = "https://other.example.com";
  await expect(kiosk(local, { origin })).rejects.toThrow("403");
  expect([await ring(local, { origin }), await ring(local)]).toEqual([403, 200]);
});

test("a listed origin's page gets through the preflight of each route", async () => {
  const origin = "https://shop.example.com";
  const server = await start(bot(), { origins: [origin], transports: [bare({ routes: { "PUT /kiosk/a"() {} } })] });
  const asked = { "access-control-request-method": "PUT", "access-control-request-headers": "authorization" };
  const ask = (from) => fetch(`${server.url}/kiosk/a`, { method: "OPTIONS", headers: { origin: from, ...asked } });
  expect(Object.fromEntries((await ask(origin)).headers)).toMatchObject({
    "access-control-allow-origin": origin,
    "access-control-allow-methods": "PUT",
    "access-control-allow-headers": "authorization",
  });
  expect((await ask("https://other.example.com")).status).toBe(403);
});

test("typed text has the same rate limit as a browser's", async () => {
  const line = await kiosk(await start(bot(), { transports: [bare()] }));
  for (let count = 0; count < 400; count++) line.send({ text: "Again." });
  expect(await line.closed).toEqual({ code: 1008, reason: "Over 5 texts or keys a second" });
});

test("a call's id cannot lead its recording out of the folder", async () => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(folder, { recursive: true }));
  const line = { audioInSampleRate: 8000, audioOutSampleRate: 8000, play() {}, clear() {} };
  const accept = () => (socket) => socket.start({ ...line, identity: { id: "/../../out", params: {} } });
  const server = await start(bot(), { record: { folder: join(folder, "calls") }, transports: [bare({ accept })] });
  await kiosk(server);
  await until(() => server.logs.some(({ msg }) => msg === "call started"));
  await server.close();
  expect([readdirSync(folder), readdirSync(join(folder, "calls")).length]).toEqual([["calls"], 1]);
});

test("a drain ends when a place that was reserved during it lapses", async () => {
  const clock = new VirtualClock();
  const server = await start(bot(), { clock, transports: [bare({ accept: () => () => {} })] });
  await ring(server);
  const drained = server.drain();
  await clock.advance(5000);
  await ring(server);
  await clock.advance(10_000);
  await drained;
  expect(server.url).toBe("");
});

test("a stream that takes its place leaves no timer behind", async () => {
  const clock = new VirtualClock();
  const server = await start(bot(), { clock, transports: [bare({ accept: () => () => {} })] });
  await ring(server);
  const reserved = clock.pendingTimers;
  const socket = await openSocket(`${server.url}/kiosk`);
  socket.ws.close();
  await until(() => clock.pendingTimers === reserved - 1);
  expect(clock.pendingTimers).toBe(reserved - 1);
});

test("a drain ends at once when the last promised stream fails its handshake", async () => {
  const clock = new VirtualClock();
  const server = await start(bot(), { clock, transports: [bare({ accept: () => () => {} })] });
  await ring(server);
  const drained = server.drain();
  const headers = { connection: "upgrade", upgrade: "websocket" };
  const [response] = await once(httpRequest(`${server.url}/kiosk`, { headers }).end(), "response");
  await drained;
  expect([response.statusCode, server.url]).toEqual([400, ""]);
});

test("a body that does not come gets 408, whatever the method", async () => {
  const clock = new VirtualClock();
  let reading = false;
  const routes = { "PUT /kiosk/a": (request) => ((reading = true), readText(request)) };
  const server = await start(bot(), { clock, transports: [bare({ routes })] });
  const put = httpRequest(`${server.url}/kiosk/a`, { method: "PUT", headers: { "content-length": 9 } });
  put.on("error", () => {}).write("a");
  const answered = once(put, "response");
  await until(() => reading);
  await clock.advance(10_000);
  expect((await answered)[0].statusCode).toBe(408);
});

test("its guard opens it alone, and an empty key opens nothing", async () => {
  const server = await start(bot(), { publicUrl, transports: [kioskTransport({ key })] });
  await expect(kiosk(server)).rejects.toThrow("401");
  expect((await fetch(`${server.url}/start`, { method: "POST" })).status).toBe(403);
  expect(() => requireKey({ headers: {} } as never, "", "KEY")).toThrow(HttpError);
});

test("its sockets count against maxCalls, and a drain waits for them", async () => {
  const server = await start(bot(), { maxCalls: 1, transports: [bare()] });
  const first = await kiosk(server);
  await expect(kiosk(server)).rejects.toThrow("503");
  expect((await fetch(`${server.url}/start`, { method: "POST" })).status).toBe(503);

  const drained = server.drain();
  first.send({ text: "Are you there?" });
  await until(() => first.marks().length);
  first.ws.close();
  await drained;
  expect(server.ends).toEqual(["hang-up"]);
});

test("sockets that are accepted at the same moment cannot share the last place", async () => {
  const waiting = [];
  const accept = () => new Promise((resolve) => waiting.push(() => resolve(() => {})));
  const server = await start(bot(), { maxCalls: 1, transports: [bare({ accept })] });
  const both = Promise.allSettled([kiosk(server), kiosk(server)]);
  await until(() => waiting.length === 2);
  for (const letIn of waiting) letIn();
  expect((await both).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("closing the server refuses an upgrade whose accept is still pending", async () => {
  let asked = false;
  const server = await start(bot(), { transports: [bare({ accept: () => new Promise(() => (asked = true)) })] });
  const outcome = kiosk(server).catch(({ message }) => message);
  await until(() => asked);
  await server.close();
  expect([await outcome, server.errors]).toEqual([expect.stringContaining("503"), []]);
});

test("a reserved place goes only to the transport that kept it", async () => {
  const server = await start(bot(), { maxCalls: 1, transports: [bare()] });
  await ring(server);
  await expect(openSocket(`${server.url}/twilio/stream`)).rejects.toThrow("503");
  await kiosk(server);
});

test.each([
  ["401", () => Promise.reject(new HttpError(401, "No.")), []],
  ["500", () => Promise.reject(new Error("No database")), [expect.stringContaining("No database")]],
  ["500", () => false, [expect.stringContaining("kiosk: accept() must return a function")]],
])("an accept that fails lets nobody in: %s", async (status, accept, errors) => {
  const server = await start(bot(), { transports: [bare({ accept })] });
  await expect(kiosk(server)).rejects.toThrow(status);
  expect(server.errors).toEqual(errors);
});

test.each([
  ["Unplugged", () => Promise.reject(new Error("Unplugged"))],
  ["`identity` must be", (socket) => socket.start({})],
])("a handler that fails closes only its own socket: %s", async (cause, handler) => {
  const server = await start(bot(), { transports: [bare({ accept: () => handler })] });
  expect((await (await kiosk(server)).closed).code).toBe(1011);
  expect(server.errors).toEqual([expect.stringContaining(cause)]);
  expect(await (await textClient(server.url)).ask("Where is it?")).toBe("Okay.");
});

test.each([
  [{ socketPaths: ["/ws"] }, '"/ws" is served twice'],
  [{ routes: { "POST /start"() {} } }, '"POST /start" is served twice'],
  [{ routes: { "/ring"() {} } }, 'such as "POST /kiosk/start"'],
  [{ socketPaths: ["kiosk"] }, "`transports.0.socketPaths.0` must be a path"],
  [{ accept: undefined }, "`transports.0.accept` must be a function"],
  [{ guarded: "false" }, "`transports.0.guarded` must be true or false"],
  [{ carrier: "no" }, "`transports.0.carrier` must be true or false"],
])("the transport %j stops start-up", async (fields, message) => {
  await expect(start(bot(), { transports: [bare(fields)] })).rejects.toThrow(message);
});

test("a server's listeners keep `once`, `off` and their context, and one that throws stops no other", async () => {
  const server = await start(bot(), { transports: [bare()] });
  const [once, removed, last] = [[], [], []];
  const note = function (this: unknown[], call) {
    this.push(call);
  };
  server.once("call", note, once).on("call", note, removed).off("call", note, removed);
  server.on("call", () => JSON.parse("")).on("call", note, last);
  await Promise.all([kiosk(server), kiosk(server)]);
  expect([once.length, removed.length, last.length]).toEqual([1, 0, 2]);
  expect(server.logs.filter(({ msg }) => msg.startsWith("An event listener threw"))).toHaveLength(2);
});
