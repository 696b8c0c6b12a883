import { expect, test } from "@jest/globals";
import Database from "libsql";
import pg from "pg";
import { english } from "../../src/speech/english/index.js";
import { runSql } from "../support/postgres.js";
import { agreeTo, dial } from "./caller.js";
import { until } from "./processes.js";
import type { Server } from "./processes.js";
import { onPostgres, onSqlite } from "./site.js";
import type { Site } from "./site.js";

/** Breaks the journal, and gives the function that mends it. */
type Outage = (site: Site, server: Server) => Promise<() => unknown>;

const SQLITE_MAX_KIB = 64;
const POSTGRES_MAX_KIB = 2048;

function sqliteSession(site: Site) {
  const db = new Database(site.location);
  db.exec("PRAGMA busy_timeout = 30000");
  return db;
}

/** The server's file size limit is the disk. This takes every page up to it. */
const sqliteFull: Outage = async (site) => {
  const db = sqliteSession(site);
  db.exec(`PRAGMA synchronous = OFF; PRAGMA max_page_count = ${SQLITE_MAX_KIB}; CREATE TABLE ballast (bytes)`);
  expect(() => {
    for (;;) db.exec("INSERT INTO ballast VALUES (zeroblob(900))");
  }).toThrow("full");
  return () => {
    db.exec("DROP TABLE ballast");
    db.close();
  };
};

const sqliteLocked: Outage = async (site) => {
  const db = sqliteSession(site);
  db.exec("BEGIN EXCLUSIVE");
  return () => db.close();
};

/** As on a disk that has stopped answering: what was sent meanwhile still lands afterwards. */
const sqliteHung: Outage = async (_site, server) => {
  const [child] = server.children();
  process.kill(child!, "SIGSTOP");
  return () => process.kill(child!, "SIGCONT");
};

const postgresFull: Outage = async ({ location }) => {
  const fill = (bytes: number) => `BEGIN
      INSERT INTO holdline_writes VALUES (n, 1, 'ballast', repeat('x', ${bytes}), 'refused', NULL, NULL, 0, NULL, 0, 9e15);
    EXCEPTION WHEN OTHERS THEN EXIT; END`;
  await runSql(
    location,
    `DO $$ BEGIN FOR n IN 1..9999 LOOP ${fill(1500)}; END LOOP; FOR n IN 10000..99999 LOOP ${fill(1)}; END LOOP; END $$`,
  );
  return async () => {
    await runSql(location, "DELETE FROM holdline_writes WHERE bot = 'ballast'");
    await runSql(location, "VACUUM holdline_writes");
  };
};

const postgresLocked: Outage = async ({ location }) => {
  const client = new pg.Client(location);
  await client.connect();
  await client.query("BEGIN; LOCK holdline_writes");
  return () => client.end();
};

const postgresDown: Outage = async ({ postgres }) => {
  await postgres!.down("SIGQUIT");
  return () => postgres!.up();
};

async function during<T>(outage: Outage, site: Site, server: Server, work: () => Promise<T>) {
  const mend = await outage(site, server);
  return work().finally(mend);
}

async function expectNothingRunsUntilMended(site: Site, server: Server, outage: Outage, cause: RegExp) {
  const caller = await dial(server.url);
  await caller.proposes("book A");
  await during(outage, site, server, async () => {
    await caller.agrees();
    await caller.hears(english.phrases.notRecorded);
  });
  const logged = await until("the log", () => server.lines("call").find(({ msg }) => msg.startsWith("The journal")));
  expect(logged.msg).toMatch(cause);
  expect(site.backend.counts("A").requests).toBe(0);

  await caller.proposes("book A");
  await caller.agrees();
  await caller.hears("Booked as number 1.");
  expect(await site.settled()).toMatchObject([{ state: "done" }]);
  expect(site.backend.counts("A")).toEqual({ requests: 1, bookings: 1, texts: 1 });
}

async function expectOutcomeToOutlast(site: Site, server: Server, outage: Outage) {
  const held = site.backend.hold("A", "committed");
  const caller = await agreeTo(server.url, "book A");
  await until("the request", () => held.reached);
  await during(outage, site, server, async () => {
    held.release();
    await caller.hears("Booked as number 1.");
  });
  expect(await site.settled()).toMatchObject([{ state: "done", outcome: { say: "Booked as number 1." } }]);
  expect(site.backend.counts("A")).toMatchObject({ requests: 1, bookings: 1 });
  expect(site.backend.counts("A").texts).toBeGreaterThan(0);
}

const NOTHING_RUNS = "at the yes: nothing runs, the caller is told, and the same call books once it is mended";
const OUTLASTS = "while the write runs: the caller hears the outcome, and it is journalled afterwards";

onSqlite((open) => {
  test.concurrent.each([
    ["full", sqliteFull, /disk/],
    ["locked", sqliteLocked, /locked|took more than/],
    ["hung", sqliteHung, /took more than 3 s/],
  ])(`%s ${NOTHING_RUNS}`, async (_, outage, cause) => {
    const site = await open();
    await expectNothingRunsUntilMended(site, await site.serve({ maxFileKiB: SQLITE_MAX_KIB }), outage, cause);
  });

  test.concurrent(`locked ${OUTLASTS}`, async () => {
    const site = await open();
    await expectOutcomeToOutlast(site, await site.serve(), sqliteLocked);
  });
});

onPostgres(
  (open) => {
    test.each([
      ["full", postgresFull, /could not extend file/],
      ["locked", postgresLocked, /lock timeout|took more than/],
      ["down", postgresDown, /ECONN|terminat/],
    ])(`%s ${NOTHING_RUNS}`, async (_, outage, cause) => {
      const site = await open();
      await expectNothingRunsUntilMended(site, await site.serve(), outage, cause);
    });

    test(`down ${OUTLASTS}`, async () => {
      const site = await open();
      await expectOutcomeToOutlast(site, await site.serve(), postgresDown);
    });
  },
  { maxFileKiB: POSTGRES_MAX_KIB },
);
