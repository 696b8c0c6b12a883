import { bot, openSocket, rtvi, standIns, start, until } from "./helpers.js";
import { pipecatClient } from "./pipecat-client.js";

test.each([
  ["as it is", ({ wsUrl }) => wsUrl],
  ["with ?token= appended", ({ wsUrl, token }) => `${wsUrl}?token=${encodeURIComponent(token)}`],
  ["with its query replaced by the token", ({ wsUrl, token }) => `${wsUrl.split("?")[0]}?token=${token}`],
])("a client that opens wsUrl %s gets a call with its params", async (_how, urlOf) => {
  const server = await start(bot(standIns()));
  const started = await fetch(`${server.url}/start`, { method: "POST", body: '{"tenant":"a?b"}' });
  const { ws, received } = await openSocket(urlOf(await started.json()));
  ws.send(rtvi("client-ready", { version: "2.3.0" }));
  await until(() => received.some(({ type }) => type === "bot-ready"));
  expect(server.calls.map(({ params }) => params)).toEqual([{ tenant: "a?b" }]);
});

test("the stock client, which sends the token twice, connects with the largest params", async () => {
  const server = await start(bot(standIns()));
  const params = { note: "x".repeat(4096 - '{"note":""}'.length) };
  await pipecatClient(server.url).connect(params);
  expect(server.calls.map((call) => call.params)).toEqual([params]);
});

test("wsUrl without its token is refused", async () => {
  const server = await start(bot(standIns()));
  const { wsUrl } = (await (await fetch(`${server.url}/start`, { method: "POST" })).json()) as any;
  await expect(openSocket(wsUrl.split("?")[0])).rejects.toThrow("401");
});
