import { expect, test } from "@jest/globals";
import { english } from "../../src/speech/english/index.js";
import { agreeTo } from "./caller.js";
import { journalCommand, until } from "./processes.js";
import { onPostgres, onSqlite } from "./site.js";
import type { Site } from "./site.js";

const DAY_MS = 86_400_000;

function aMonthLater(open: () => Promise<Site>) {
  test("old outcomes are deleted, and writes left unknown are raised, listed and resolved", async () => {
    const site = await open();
    const { backend, journal, location } = site;
    const old = await site.serve({ offsetMs: -31 * DAY_MS });
    await (await agreeTo(old.url, "book old")).hears("Booked");
    const [expired] = await site.settled();
    const recent = { ...expired!, key: "recent", version: 1, updatedAt: Date.now() - 29 * DAY_MS };
    await journal.insert(recent);
    // Their reconcile cannot tell, so only a person can tell that the first was made and the second was not.
    const holds = [backend.hold("made", "committed"), backend.hold("lost", "received")];
    await Promise.all(["made", "lost"].map((slot) => agreeTo(old.url, `order ${slot}`, { slot })));
    await until("both requests", () => holds.every((held) => held.reached));
    await old.kill();
    holds[1]!.release("drop");

    const server = await site.serve();
    await until("two unknownWrite events", () => server.lines("unknownWrite").length === 2);
    const raised = Object.fromEntries(
      server.lines("unknownWrite").map((each) => [each.params.slot, each.unknownWrite]),
    );
    const { made, lost } = raised;
    expect([made, lost]).toEqual(Array(2).fill({ tool: "order", key: expect.any(String), state: "unknown" }));
    await until("the old outcome to go", async () => !(await journal.get(expired!.key)));
    expect(await journal.get("recent")).toEqual(recent);

    const listed = (await journalCommand(location)).trim().split("\n").slice(1);
    expect(listed.map((row) => row.split(/\s+/).slice(0, 4).join(" ")).sort()).toEqual(
      [`${made.key} unknown bot order`, `${lost.key} unknown bot order`].sort(),
    );
    expect(JSON.parse(await journalCommand(location, "show", made.key)).request.args).toEqual({ slot: "made" });
    await journalCommand(location, "resolve", made.key, "done");
    await journalCommand(location, "resolve", lost.key, "not-done");
    await site.settled();
    expect(await journalCommand(location)).toMatch(/^No running or unknown writes/);

    await (await agreeTo(server.url, "order made")).hears(english.phrases.unknown);
    await (await agreeTo(server.url, "order lost")).hears("Booked as number 3.");
    await site.settled();
    expect(backend.counts("made")).toEqual({ requests: 1, bookings: 1, texts: 1 });
    expect(backend.counts("lost")).toEqual({ requests: 2, bookings: 1, texts: 1 });
  });
}

onSqlite(aMonthLater);
onPostgres(aMonthLater);
