import { beforeAll, expect, test } from "@jest/globals";
import Database from "libsql";
import { english } from "../../src/speech/english/index.js";
import { agreeTo, dial } from "./caller.js";
import { isRunning, until } from "./processes.js";
import type { Server } from "./processes.js";
import { onPostgres, onSqlite } from "./site.js";
import type { Site } from "./site.js";

const LEASE_MS = 10_000;

/** Each test kills the server that the last one started, so a journal goes through all of these crashes in turn. */
function killedAtEachStep(open: () => Promise<Site>) {
  let site: Site;
  let server: Server;
  let offsetMs = 0;
  let earlier: Set<string>;
  let slots = 0;
  beforeAll(async () => {
    site = await open();
    server = await site.serve();
  });

  async function newSlot() {
    earlier = new Set((await site.entries()).map(({ key }) => key));
    return `slot${++slots}`;
  }
  const ours = (entries) => entries.find(({ key }) => !earlier.has(key));

  /** Gives the entry as the crash left it. The next server's clock is a lease ahead, to save the wait. */
  async function restart() {
    await server.kill();
    const left = ours(await site.entries());
    server = await site.serve({ offsetMs: (offsetMs += LEASE_MS) });
    return left;
  }

  async function diesAt(dieAt: string, slot: string) {
    await agreeTo(server.url, `book ${slot}`, { dieAt });
    expect(await server.exited).toBe("SIGKILL");
    return restart();
  }

  async function diesWhileBackendHas(stage: "received" | "committed", slot: string) {
    const held = site.backend.hold(slot, stage);
    await agreeTo(server.url, `book ${slot}`);
    await until("the request", () => held.reached);
    expect(await restart()).toMatchObject({ state: "running", request: { args: { slot } } });
    return held;
  }

  async function expectRecoveredAsDone(slot: string, texts = 1) {
    const entry = ours(await site.settled());
    expect(entry).toMatchObject({ state: "done", request: null, outcome: { say: site.backend.confirmation(slot) } });
    expect(site.backend.counts(slot)).toEqual({ requests: 1, bookings: 1, texts });
  }

  /** The caller was cut off, so rings back and asks for the same again. */
  async function expectOneBookingAfterRingingBack(slot: string, counts = {}) {
    const caller = await agreeTo(server.url, `book ${slot}`);
    await until("a booking", () => site.backend.counts(slot).bookings);
    await caller.hears(site.backend.confirmation(slot));
    expect(ours(await site.settled()).state).toBe("done");
    expect(site.backend.counts(slot)).toEqual({ requests: 1, bookings: 1, texts: 1, ...counts });
    // Nor has any restart gone back to an earlier test's write.
    for (let each = 1; each < slots; each++) expect(site.backend.counts(`slot${each}`).bookings).toBeLessThan(2);
    caller.hangUp();
  }

  test("killed after the read-back: nothing runs, and a yes to the next server buys nothing", async () => {
    const slot = await newSlot();
    await (await dial(server.url)).proposes(`book ${slot}`);
    expect(await restart()).toBeUndefined();
    const caller = await dial(server.url);
    caller.says("Yes.");
    await caller.hears("Anything else?");
    expect(site.backend.counts(slot).requests).toBe(0);
    await expectOneBookingAfterRingingBack(slot);
  });

  test("killed once journalled, before the backend: it is found not done, and is not run for the caller", async () => {
    const slot = await newSlot();
    expect(await diesAt("journalled", slot)).toMatchObject({ state: "running" });
    expect(ours(await site.settled())).toMatchObject({ state: "not-done", request: null });
    expect(site.backend.counts(slot)).toEqual({ requests: 0, bookings: 0, texts: 0 });
    await expectOneBookingAfterRingingBack(slot);
  });

  test("killed before the backend commits: it is unknown, also to a caller who rings back, and then done", async () => {
    const slot = await newSlot();
    const held = await diesWhileBackendHas("received", slot);
    await until("unknownWrite", () => server.lines("unknownWrite").length);
    const caller = await agreeTo(server.url, `book ${slot}`);
    await caller.hears(english.phrases.unknown);
    expect(site.backend.counts(slot)).toEqual({ requests: 1, bookings: 0, texts: 0 });
    held.release();
    await expectRecoveredAsDone(slot);
    await caller.hears(site.backend.confirmation(slot));
  });

  test("killed before the backend commits, which then drops the request: it is found not done", async () => {
    const slot = await newSlot();
    (await diesWhileBackendHas("received", slot)).release("drop");
    expect(ours(await site.settled()).state).toBe("not-done");
    expect(site.backend.counts(slot)).toEqual({ requests: 1, bookings: 0, texts: 0 });
    await expectOneBookingAfterRingingBack(slot, { requests: 2 });
  });

  test("killed after the backend commits, before it answers: it is found done", async () => {
    const slot = await newSlot();
    await diesWhileBackendHas("committed", slot);
    await expectRecoveredAsDone(slot);
    await expectOneBookingAfterRingingBack(slot);
  });

  test.each([
    ["with the answer in hand, not journalled", "answered", /running/, 1],
    ["with the outcome on its way to the journal", "journalling", /running|done/, 1],
    ["once journalled as done, before onDone", "done", /done/, 1],
    ["after onDone, before that is journalled", "texted", /done/, 2],
  ])("killed %s: it ends as done, and onDone runs", async (_, step, left, texts) => {
    const slot = await newSlot();
    expect(await diesAt(step, slot)).toMatchObject({ state: expect.stringMatching(left), request: { args: { slot } } });
    await expectRecoveredAsDone(slot, texts);
    await expectOneBookingAfterRingingBack(slot, { texts });
  });
}

onSqlite((open) => {
  killedAtEachStep(open);

  test("no process outlives the server: not the VAD's, nor SQLite's while it waits for a lock", async () => {
    const site = await open();
    const server = await site.serve({ env: { REAL_VAD: "1" } });
    const caller = await dial(server.url);
    await caller.proposes("book A");
    const other = new Database(site.location);
    other.exec("PRAGMA busy_timeout = 30000; BEGIN EXCLUSIVE");
    try {
      await caller.agrees();
      expect(server.children().filter(isRunning)).toHaveLength(2);
      await server.kill();
      expect(server.children().filter(isRunning)).toEqual([]);
    } finally {
      other.close();
    }
  });
});

onPostgres(killedAtEachStep);
