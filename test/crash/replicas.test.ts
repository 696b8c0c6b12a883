import { beforeAll, expect, test } from "@jest/globals";
import { agreeTo, dial } from "./caller.js";
import { until } from "./processes.js";
import type { Server } from "./processes.js";
import { onPostgres } from "./site.js";
import type { Site } from "./site.js";

onPostgres((open) => {
  let site: Site;
  let replicas: Server[];
  beforeAll(async () => {
    site = await open();
    replicas = await Promise.all([site.serve(), site.serve()]);
  });

  /** A caller on each replica, both saying yes at once. The backend answers neither until both have. */
  async function race(tool: string, slot: string) {
    const held = site.backend.hold(slot, "received");
    const callers = await Promise.all(replicas.map(({ url }) => dial(url)));
    await Promise.all(callers.map((caller) => caller.proposes(`${tool} ${slot}`)));
    await Promise.all(callers.map((caller) => caller.agrees()));
    await until("a request", () => held.reached);
    held.release();
    return callers;
  }

  test("ten races for a key each write once, and both callers hear that booking", async () => {
    const slots = Array.from({ length: 10 }, (_slot, index) => `slot${index}`);
    await Promise.all(
      slots.map(async (slot) => {
        for (const caller of await race("book", slot)) {
          await caller.hears("Booked");
          expect(caller.heard()).toBe(`Shall I take ${slot}? ${site.backend.confirmation(slot)}`);
        }
      }),
    );
    await site.settled();
    for (const slot of slots) expect(site.backend.counts(slot)).toEqual({ requests: 1, bookings: 1, texts: 1 });
  });

  test("when the backend refuses, neither caller is told that it was booked", async () => {
    site.backend.slot("taken").gone = true;
    for (const caller of await race("book", "taken")) {
      await caller.hears("gone.");
      expect(caller.heard()).toBe("Shall I take taken? That one has gone.");
    }
    expect(site.backend.counts("taken")).toEqual({ requests: 2, bookings: 0, texts: 0 });
  });

  test("a replica that stalls past its lease, and sends after the caller has booked again, reports the clash", async () => {
    const own = await open();
    const stalled = await own.serve();
    const caller = await dial(stalled.url, { stallAt: "journalled" });
    await caller.proposes("book twice");
    caller.says("Yes.");
    await until("the entry", async () => (await own.entries()).length);
    const other = await own.serve({ offsetMs: 15_000 });
    expect(await own.settled()).toMatchObject([{ state: "not-done" }]);
    await (await agreeTo(other.url, "book twice")).hears("Booked as number 1.");
    process.kill(stalled.pid, "SIGCONT");
    await until("the clash", () => stalled.lines("msg").some(({ msg }) => msg.includes("may have made it twice")));
    const said = (await own.settled()).map(({ outcome }) => outcome?.say);
    expect(said).toEqual(["Booked as number 2.", "Booked as number 1."]);
  });

  test("when the winner is killed, the survivors wait out its real lease, and one of them runs onDone", async () => {
    const victim = await site.serve();
    const held = site.backend.hold("late", "committed");
    await agreeTo(victim.url, "book late");
    await until("the request", () => held.reached);
    const other = await agreeTo(replicas[0]!.url, "book late");
    await victim.kill();
    const [left] = await site.journal.list(["running"]);

    await other.hears(site.backend.confirmation("late"));
    const recovered = (await site.settled()).find(({ key }) => key === left!.key);
    expect(recovered).toMatchObject({ state: "done", outcome: { say: site.backend.confirmation("late") } });
    expect(recovered!.updatedAt).toBeGreaterThanOrEqual(left!.leaseUntil);
    expect(site.backend.counts("late")).toEqual({ requests: 1, bookings: 1, texts: 1 });
  });
});
