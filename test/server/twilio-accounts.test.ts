import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reply } from "holdline";
import { twilioCaller, VirtualClock } from "holdline/testing";
import twilio from "twilio";
import { Tokens } from "../../src/server/auth/tokens.js";
import { systemClock } from "../../src/core/clock.js";
import { callWebhook } from "../../src/testing/twilio-webhook.js";
import { canonical } from "../../src/core/fields.js";
import { afterTest, bot, openSocket, simpleTool, standIns, start, textClient, until } from "./helpers.js";

const A = { accountSid: "ACa", authToken: "token-a" };
const B = { accountSid: "ACb", authToken: "token-b" };
const accounts = { ACa: A.authToken, ACb: B.authToken };

async function stream(server, path, authToken, { callSid, customParameters }) {
  const signature = twilio.getExpectedTwilioSignature(authToken, server.url.replace("http", "wss") + path, {});
  const socket = await openSocket(server.url + path, { headers: { "x-twilio-signature": signature } });
  socket.ws.send(JSON.stringify({ event: "start", start: { streamSid: "MZ1", callSid, customParameters } }));
  return socket;
}

test("each account's call names it, and is ended with its credentials", async () => {
  const requests = [];
  const api = createServer(({ url, headers }, response) => {
    requests.push([url.split("/")[3], atob(headers.authorization.slice(6))]);
    response.end("{}");
  });
  await once(api.listen(0, "127.0.0.1"), "listening");
  afterTest(() => api.close().closeAllConnections());
  const apiUrl = `http://127.0.0.1:${(api.address() as any).port}`;
  const server = await start(bot(), { twilio: { ...B, accounts: { ACa: A.authToken }, apiUrl } });
  server.on("call", (call) => call.end());

  for (const account of [A, B]) await (await twilioCaller(server.url, { ...account, query: "?accountSid=ACb" })).closed;
  expect(server.calls.map(({ params }) => params)).toEqual([{ accountSid: "ACa" }, { accountSid: "ACb" }]);
  expect(requests).toEqual([
    ["ACa", "ACa:token-a"],
    ["ACb", "ACb:token-b"],
  ]);
});

test.each(["ACb", "ACunknown", "constructor", ""])(
  "one account's token signs no webhook for %j",
  async (accountSid) => {
    const server = await start(bot(), { twilio: { accounts } });
    await expect(twilioCaller(server.url, { ...A, accountSid })).rejects.toThrow("403");
  },
);

test("one account cannot pass as another on the stream", async () => {
  const server = await start(bot(), { twilio: { accounts } });
  const [ours, theirs] = [await callWebhook(server.url, A), await callWebhook(server.url, B)];
  for (const path of ["/twilio/stream/ACb", "/twilio/stream"])
    await expect(stream(server, path, A.authToken, theirs)).rejects.toThrow("403");

  const claimed = { accountSid: "ACb" };
  const [ticket] = theirs.customParameters.token.split("~");
  const token = `${ticket}~${new Tokens(A.authToken, systemClock).sign(canonical([ticket, "CA1", claimed]))}`;
  for (const answer of [theirs, { callSid: "CA1", customParameters: { ...claimed, token } }])
    expect(await (await stream(server, "/twilio/stream/ACa", A.authToken, answer)).closed).toMatchObject({
      code: 1008,
    });

  await stream(server, "/twilio/stream/ACa", A.authToken, ours);
  await until(() => server.calls.length);
  expect(server.calls.map(({ id }) => id)).toEqual([ours.callSid]);
});

test("a browser cannot name an account", async () => {
  const server = await start(bot(), { twilio: { accounts } });
  await textClient(server.url, { params: { accountSid: "ACa", a: 1 } });
  expect(server.calls[0].params).toEqual({ a: 1 });
});

test("a stream's token is good at any replica, for 5 minutes", async () => {
  const clock = new VirtualClock();
  const [first, replica] = [
    await start(bot(), { clock, twilio: { accounts } }),
    await start(bot(), { clock, twilio: { accounts } }),
  ];
  const answer = await callWebhook(first.url, A);
  await stream(replica, "/twilio/stream/ACa", A.authToken, await callWebhook(first.url, A));
  await until(() => replica.calls.length);
  await clock.advance(300_001);
  expect(await (await stream(replica, "/twilio/stream/ACa", A.authToken, answer)).closed).toMatchObject({ code: 1008 });
});

test.each([
  ["their own names each make", (tenant) => tenant, ["Booked at a.", "Booked at b."]],
  ["one name share", () => "clinic", ["Booked at a.", "Booked at a."]],
])("tenants' bots with %s a write that has the same key", async (_what, nameOf, outcomes) => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(folder, { recursive: true }));
  let booked;
  const source = ({ params: { tenant } }) => {
    const write = { effect: "write", idempotencyKey: () => "monday-9", readBack: () => "Shall I book it?" };
    const run = () => (booked = reply(`Booked at ${tenant}.`));
    const tools = [simpleTool("book", { ...write, run, reconcile: () => booked })];
    return bot({ ...standIns({ script: [{ calls: [{ name: "book" }] }] }), name: nameOf(tenant), tools });
  };
  const server = await start(source, { journal: join(folder, "journal.db") });
  const heard = [];
  for (const tenant of ["a", "b"]) {
    const client = await textClient(server.url, { params: { tenant }, query: "&skip_tts=true" });
    await client.ask("Book it.");
    await until(() => client.of("server-message").some(({ data }) => data.state === "awaiting"));
    client.send("send-text", { content: "Yes." });
    heard.push(await until(() => client.texts().find((text) => text.startsWith("Booked"))));
  }
  expect(heard).toEqual(outcomes);
});
