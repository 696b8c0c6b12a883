import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { VirtualClock } from "holdline/testing";
import { EventEmitter } from "eventemitter3";
import { pino } from "pino";
import { memoryJournal } from "../../src/journal/memory.js";
import { Tickets } from "../../src/server/auth/tickets.js";
import { callWebhook } from "../../src/testing/twilio-webhook.js";
import { afterTest, bot, browserUrl, openSocket, rtvi, start, until } from "./helpers.js";

const secret = "a-secret-for-tests";
const authToken = "test-auth-token";
// Only a setting: it makes both replicas expect the same signature.
const publicUrl = "https://bot.example.com";

function folder() {
  const path = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(path, { recursive: true }));
  return path;
}

/** Two servers of a bot that never writes. On this clock the journal is never too slow. */
async function replicas(options, journal = join(folder(), "journal.db")) {
  const shared = { journal, clock: new VirtualClock(), ...options };
  return [await start(bot(), shared), await start(bot(), shared)];
}

const tokenFrom = async ({ url }) => new URL(await browserUrl(url)).search;
const opens = ({ url }, token) =>
  openSocket(`${url}/ws${token}`).then(
    () => 101,
    ({ message }) => Number(message.slice(-3)),
  );

test("a browser's token opens one call, also with no guard, and after that call has ended", async () => {
  const server = await start(bot());
  const token = await tokenFrom(server);
  const { ws, closed } = await openSocket(`${server.url}/ws${token}`);
  expect(await opens(server, token)).toBe(409);
  ws.send(rtvi("disconnect-bot"));
  await closed;
  expect(await opens(server, token)).toBe(409);
});

test("of many tries at two replicas, one gets in", async () => {
  const both = await replicas({ secret });
  const token = await tokenFrom(both[0]);
  const codes = await Promise.all([...both, ...both, ...both].map((server) => opens(server, token)));
  expect(codes.sort((a, b) => a - b)).toEqual([101, 409, 409, 409, 409, 409]);
});

test("a full replica leaves the token for the next", async () => {
  const [full, next] = await replicas({ secret, maxCalls: 1 });
  const token = await tokenFrom(full);
  await opens(full, await tokenFrom(full));
  expect([await opens(full, token), await opens(next, token)]).toEqual([503, 101]);
});

test("a browser cannot read what `authenticate` put in its token", async () => {
  const token = await tokenFrom(await start(bot(), { authenticate: () => ({ risk: "high-risk" }) }));
  const pieces = token.split(/[^\w-]+/).map((piece) => Buffer.from(piece, "base64url").toString());
  expect([token, ...pieces].join()).not.toContain("high-risk");
});

test("a Twilio stream's token opens one call, on either replica", async () => {
  const [first, second] = await replicas({ publicUrl, twilio: { authToken } });
  const { callSid, customParameters, streamHeaders } = await callWebhook(first.url, { authToken, publicUrl });
  const stream = async ({ url }) => {
    const socket = await openSocket(`${url}/twilio/stream`, { headers: streamHeaders });
    socket.ws.send(JSON.stringify({ event: "start", start: { streamSid: "MZ1", callSid, customParameters } }));
    return socket;
  };
  await stream(second);
  await until(() => second.calls.length);
  for (const server of [first, second])
    expect(await (await stream(server)).closed).toEqual({ code: 1008, reason: expect.stringContaining("been used") });
  expect([first.calls.length, second.calls.length]).toEqual([0, 1]);
});

test("with a journal that cannot be opened, only the replica that gave a token takes it, and once", async () => {
  const [issuer, other] = await replicas({ secret }, folder());
  const token = await tokenFrom(issuer);
  expect([await opens(other, token), await opens(issuer, token), await opens(issuer, token)]).toEqual([503, 101, 409]);
  expect(issuer.errors).toEqual([expect.stringContaining("The journal cannot record used tokens")]);
});

describe("a journal that hangs", () => {
  function hung() {
    const [clock, store, state] = [new VirtualClock(), memoryJournal(), { hangs: true }];
    const journal = { ...store, spend: (id, until) => (state.hangs ? new Promise(() => {}) : store.spend(id, until)) };
    const host: any = { clock, journal, log: pino({ enabled: false }), events: new EventEmitter() };
    const after = async (ms, spending) => {
      let verdict = "waiting";
      spending.then(
        () => (verdict = "taken"),
        ({ status }) => (verdict = status),
      );
      await clock.advance(ms);
      return verdict;
    };
    return { clock, state, after, issuer: new Tickets(host, true), other: new Tickets(host, true) };
  }

  test("delays a call by under a second, and learns of the token when it is back", async () => {
    const { clock, state, after, issuer, other } = hung();
    const ticket = issuer.issue();
    expect(await after(900, issuer.spend(ticket))).toBe("taken");
    state.hangs = false;
    await clock.advance(5000);
    expect(await after(0, other.spend(ticket))).toBe(409);
  });

  test("lets another replica take a carrier's stream, but only just after its webhook", async () => {
    const { clock, after, issuer, other } = hung();
    const [prompt, late] = [issuer.issue(), issuer.issue()];
    expect(await after(900, other.spend(prompt, true))).toBe("taken");
    await clock.advance(10_000);
    expect(await after(4000, other.spend(late, true))).toBe(503);
  });
});
