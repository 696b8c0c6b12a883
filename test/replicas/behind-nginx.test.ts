import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { afterEach, expect, test } from "@jest/globals";
import { twilioCaller } from "holdline/testing";
import { WebSocket } from "ws";
import { agreeTo, dial } from "../crash/caller.js";
import { until } from "../crash/processes.js";
import type { Server } from "../crash/processes.js";
import { onPostgres } from "../crash/site.js";
import { describeNginx, NGINX_CONF, startNginx } from "../support/nginx.js";
import type { Nginx } from "../support/nginx.js";

const authToken = "the-twilio-auth-token";
// Lag must turn no call away on a loaded machine.
const env = {
  HOLDLINE_SECRET: "a-secret-that-replicas-share",
  TWILIO_AUTH_TOKEN: authToken,
  // Its browsers come through the proxy with no key.
  HOLDLINE_INSECURE: "1",
  HOLDLINE_MAX_LAG_SECS: "0",
};
const ONCE = { requests: 1, bookings: 1, texts: 1 };

const logged = (server: Server, message: string) => server.lines("msg").filter(({ msg }) => msg === message);
const callsOn = (server: Server) => logged(server, "call started").length;
const start = async (url: string) => (await fetch(`${url}/start`, { method: "POST" })).json();

test("the docs show the config that is tested", () => {
  expect(readFileSync(new URL("../../docs/deploying.md", import.meta.url), "utf8")).toContain(NGINX_CONF);
});

describeNginx("two replicas behind nginx", () => {
  onPostgres((open) => {
    let nginx: Nginx;
    let replicas: Server[];
    afterEach(() => Promise.all([nginx?.stop(), ...replicas.map((replica) => replica.kill())]));

    async function deploy() {
      const site = await open();
      replicas = await Promise.all([site.serve({ env }), site.serve({ env })]);
      nginx = await startNginx(replicas.map(({ url }) => url));
      return site;
    }

    /** Dials through nginx until each replica has that many new calls, and gives them by replica. */
    async function spread(each: number) {
      const callers = replicas.map(() => []);
      while (callers.some(({ length }) => length < each)) {
        if (callers.flat().length > 10 * each) throw new Error("nginx does not spread the calls");
        const before = replicas.map(callsOn);
        const caller = await dial(nginx.url);
        const grown = () => replicas.findIndex((replica, nth) => callsOn(replica) > before[nth]);
        await until("the call's log line", () => grown() >= 0);
        callers[grown()].push(caller);
      }
      for (const spare of callers.flatMap((list) => list.splice(each))) spare.hangUp();
      return callers;
    }

    test("one drained and then one killed, during bookings, lose and repeat no write", async () => {
      const site = await deploy();
      const { backend } = site;
      /** Gets each caller's booking to its stage. "asked" has heard the read-back and not yet answered. */
      const bookTo = (callers, prefix: string, stages: string[]) =>
        Promise.all(
          stages.map(async (stage, nth) => {
            const [slot, caller] = [`${prefix}${nth}`, callers[nth]];
            const held = stage === "asked" ? undefined : backend.hold(slot, stage as "received");
            await caller.proposes(`book ${slot}`);
            if (held) await caller.agrees().then(() => until("the request", () => held.reached));
            return { slot, caller, held };
          }),
        );
      const hearsBooking = async ({ slot, caller }) => {
        await caller.hears("Booked");
        expect(caller.heard()).toBe(`Shall I take ${slot}? ${backend.confirmation(slot)}`);
        caller.hangUp();
      };
      const finish = async (booking) => {
        if (booking.held) booking.held.release();
        else await booking.caller.agrees();
        await hearsBooking(booking);
      };
      const callAndBook = async (slot) => hearsBooking({ slot, caller: await agreeTo(nginx.url, `book ${slot}`) });

      const [first, second] = replicas as [Server, Server];
      const [onFirst, onSecond] = await spread(4);
      const [drained, killed] = await Promise.all([
        bookTo(onFirst, "drained", ["received", "received", "committed", "asked"]),
        bookTo(onSecond, "killed", ["received", "received", "committed", "asked"]),
      ]);

      const exited = first.kill("SIGTERM");
      await until("the drain", async () => (await fetch(`${first.url}/readyz`)).status === 503);
      const callsBefore = callsOn(first);
      const meanwhile = ["during0", "during1", "during2"];
      await Promise.all(meanwhile.map(callAndBook));
      expect(callsOn(first)).toBe(callsBefore);
      // The last line closes while its write is still running.
      const [abandoned, ...staying] = drained;
      await Promise.all(staying.map(finish));
      abandoned.caller.hangUp();
      await until("every line to close", () => logged(first, "call ended").length === callsBefore);
      expect(first.alive()).toBe(true);
      abandoned.held.release();
      await exited;
      expect(await first.exited).toBe(0);
      for (const { slot } of drained) expect(backend.counts(slot)).toEqual(ONCE);

      const successor = await site.serve({ env });
      replicas = [successor, second];
      await nginx.reload(replicas.map(({ url }) => url));
      const [[bystander], [spare]] = await spread(1);
      const [beside] = await bookTo([bystander], "beside", ["committed"]);
      spare.hangUp();

      await second.kill("SIGKILL");
      const [arrivesLate, neverArrives, unanswered, unasked] = killed;
      arrivesLate.held.release();
      neverArrives.held.release("drop");
      unanswered.held.release();
      await finish(beside);
      // One caller rings straight back, while the dead replica's lease still stands. Another never does.
      const redial = await agreeTo(nginx.url, `book ${arrivesLate.slot}`);
      await until("the booking", () => backend.slot(arrivesLate.slot).bookings.length);
      await redial.hears(backend.confirmation(arrivesLate.slot));
      const states = (await site.settled()).map(({ state }) => state);
      expect(states.filter((state) => state !== "done")).toEqual(["not-done"]);
      expect(backend.counts(unasked.slot).requests).toBe(0);
      expect(backend.counts(neverArrives.slot).bookings).toBe(0);
      await Promise.all([neverArrives, unasked].map(({ slot }) => callAndBook(slot)));

      const slots = [...[...drained, ...killed, beside].map(({ slot }) => slot), ...meanwhile];
      const said = (await site.settled()).map(({ outcome }) => String(outcome?.say));
      expect(said.sort()).toEqual(slots.map(backend.confirmation).sort());
      expect(Object.fromEntries(slots.map((slot) => [slot, backend.counts(slot)]))).toEqual({
        ...Object.fromEntries(slots.map((slot) => [slot, ONCE])),
        [neverArrives.slot]: { ...ONCE, requests: 2 },
      });
    });

    test("each takes the other's tokens, and a server with another secret does not", async () => {
      const site = await deploy();
      const stranger = await site.serve({ env: { ...env, HOLDLINE_SECRET: "the-secret-of-another-site" } });
      const opens = async (issuer: Server, taker: Server) => {
        const { search } = new URL((await start(issuer.url)).wsUrl);
        const ws = new WebSocket(`${taker.url}/ws${search}`);
        await once(ws, "open");
        ws.close();
      };
      await opens(replicas[0], replicas[1]);
      await opens(replicas[1], replicas[0]);
      await expect(opens(stranger, replicas[0])).rejects.toThrow("401");
    });

    test("a signed Twilio call goes through with its webhook on one replica and its stream on the other", async () => {
      await deploy();
      const caller = await twilioCaller(nginx.url, { authToken });
      const hasCall = (replica) => logged(replica, "call started").some(({ call }) => call === caller.callSid);
      const taker = await until("the stream to be taken", () => replicas.find(hasCall));
      await caller.hangUp();
      const other = replicas.find((replica) => replica !== taker);
      expect(nginx.accessLog()).toContain(`POST /twilio/voice 200 ${new URL(other.url).host}\n`);
    });

    test("over TLS a browser gets a wss URL that opens, with no token in the access log and no way to the metrics", async () => {
      await deploy();
      const { ca, tlsUrl } = nginx;
      const [response] = await once(request(`${tlsUrl}/start`, { method: "POST", ca }).end(), "response");
      const { wsUrl } = (await json(response)) as { wsUrl: string };
      expect(wsUrl.split("?")[0]).toBe(`${tlsUrl.replace("https", "wss")}/ws`);
      const ws = new WebSocket(wsUrl, { ca });
      await once(ws, "open");
      ws.close();
      await until("the socket's line in the access log", () => nginx.accessLog().includes("GET /ws 101"));
      expect(nginx.accessLog()).not.toContain("token");
      expect((await fetch(`${nginx.url}/metrics`)).status).toBe(404);
    });
  });
});
