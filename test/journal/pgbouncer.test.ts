import { afterAll, beforeAll, beforeEach, expect, jest, test } from "@jest/globals";
import pg from "pg";
import { journalCommand } from "../../src/cli/journal.js";
import type { Journal } from "../../src/journal/journal.js";
import { openJournal } from "../../src/journal/open.js";
import { describePgBouncer, startPgBouncer } from "../support/pgbouncer.js";
import type { PgBouncer } from "../support/pgbouncer.js";
import { runSql, startPostgres } from "../support/postgres.js";
import type { Postgres } from "../support/postgres.js";
import { afterTest, ALL_STATES, closing, entry, setupError, T0 } from "./helpers.js";

const SESSION_STATE = `SELECT pg_backend_pid() AS pid, current_user,
  (SELECT json_object_agg(name, setting) FROM pg_settings WHERE name NOT LIKE 'plpgsql.%') AS settings,
  (SELECT count(*) FROM pg_prepared_statements) AS prepared, (SELECT count(*) FROM pg_cursors) AS cursors,
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') AS locks, pg_my_temp_schema() AS temp`;

const OUR_SETTINGS = {
  application_name: "holdline",
  statement_timeout: "3s",
  lock_timeout: "1500ms",
  idle_in_transaction_session_timeout: "3s",
  synchronous_commit: "on",
  transaction_isolation: "read committed",
};

const LEAKS = `SET statement_timeout = 0; SET lock_timeout = '1h'; SET idle_in_transaction_session_timeout = 0;
  SET synchronous_commit = off; SET default_transaction_isolation = serializable;
  SET default_transaction_read_only = on; SET search_path = ''; SET ROLE pg_monitor`;

// The pool has one server connection, so every client is sure to get the session that the last one left.
describePgBouncer("the journal behind PgBouncer", () => {
  let server: Postgres;
  let pooler: PgBouncer;
  let direct: string;
  let pooled: string;
  let journal: Journal;
  beforeAll(async () => {
    server = await startPostgres();
    pooler = await startPgBouncer(server.url, { poolSize: 1 });
  });
  afterAll(async () => {
    await pooler?.stop();
    await server?.stop();
  });
  beforeEach(async () => {
    direct = await server.createDatabase();
    pooled = pooler.urlFor(direct);
    journal = closing(openJournal(pooled));
  });

  async function session(url: string, sql: string) {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    afterTest(() => client.end());
    await client.query(sql);
    return client;
  }

  /** The trigger is deferred if asked, and then runs as the transaction commits. */
  function onInsert(body: string, when = "") {
    return runSql(
      direct,
      `CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NEW; END $$;
       CREATE CONSTRAINT TRIGGER hook AFTER INSERT ON holdline_writes ${when} FOR EACH ROW EXECUTE FUNCTION hook()`,
    );
  }

  const inTransactions = () =>
    runSql(direct, "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'");

  test("leaves nothing in the session: not from a migration, a statement, a failure or the command", async () => {
    const before = await runSql(pooled, SESSION_STATE);
    await journal.open();
    expect(await runSql(pooled, SESSION_STATE)).toEqual(before);

    await journal.insert(entry("a"));
    await journal.update(entry("a", { version: 2, state: "unknown", leaseUntil: 0 }));
    await Promise.all([journal.get("a"), journal.due(T0, 1), journal.list(ALL_STATES), journal.prune(T0)]);
    await expect(journal.insert(entry("b", { version: 2 ** 40 }))).rejects.toThrow("out of range");
    expect(await runSql(pooled, SESSION_STATE)).toEqual(before);

    const log = jest.spyOn(console, "log").mockImplementation(() => {});
    afterTest(() => log.mockRestore());
    await journalCommand(["resolve", "a", "done", "--journal", pooled]);
    expect(await journal.get("a")).toMatchObject({ state: "done" });
    expect(await runSql(pooled, SESSION_STATE)).toEqual(before);
  });

  test("another client's settings do not reach ours, and are still there afterwards", async () => {
    await runSql(pooled, LEAKS);
    const before = await runSql(pooled, SESSION_STATE);
    await journal.open();
    const pairs = Object.keys(OUR_SETTINGS).map((name) => `'${name}', current_setting('${name}')`);
    await runSql(direct, "CREATE TABLE seen (settings json)");
    await onInsert(`INSERT INTO seen VALUES (json_build_object(${pairs.join(", ")}))`, "INITIALLY DEFERRED");

    await journal.insert(entry("a"));
    await closing(openJournal(direct)).insert(entry("b"));
    expect(await runSql(direct, "SELECT * FROM seen")).toEqual([
      { settings: OUR_SETTINGS },
      { settings: OUR_SETTINGS },
    ]);
    expect(await journal.list(ALL_STATES)).toEqual([entry("a"), entry("b")]);
    expect(await runSql(pooled, SESSION_STATE)).toEqual(before);
  });

  test.each([
    ["a search_path", "SET search_path = calls", "calls", false],
    ["a search_path, past another journal", "SET search_path = calls", "calls", true],
    ["a role with a schema of its name", "SET ROLE calls", "calls", false],
    ["a role with rights that the user lacks", "SET ROLE calls; SET search_path = public", "public", false],
  ])("refuses a journal that connect_query reaches by %s, with a cure that works", async (_, sets, schema, another) => {
    await runSql(
      direct,
      `DO $$ BEGIN CREATE ROLE calls; CREATE ROLE bot LOGIN NOINHERIT IN ROLE calls;
       EXCEPTION WHEN duplicate_object THEN END $$;
       CREATE SCHEMA AUTHORIZATION calls; GRANT CREATE ON SCHEMA public TO calls`,
    );
    afterTest(() => runSql(server.url, "ALTER ROLE bot RESET role; ALTER ROLE bot RESET ALL"));
    if (!sets.includes("ROLE"))
      await runSql(
        direct,
        "GRANT USAGE ON SCHEMA calls TO bot; ALTER DEFAULT PRIVILEGES FOR ROLE calls, postgres GRANT ALL ON TABLES TO bot",
      );
    const options = `-c role=calls -c search_path=${schema}`;
    await closing(openJournal(`${direct}?options=${encodeURIComponent(options)}`)).insert(entry("a"));
    if (another) await closing(openJournal(direct)).open();
    const journals = () => runSql(direct, "SELECT schemaname FROM pg_tables WHERE tablename = 'holdline_writes'");
    const before = await journals();
    const setting = await startPgBouncer(server.url, { connectQuery: sets });
    afterTest(() => setting.stop());
    const url = Object.assign(new URL(setting.urlFor(direct)), { username: "bot" }).href;

    const refusal = await closing(openJournal(url))
      .open()
      .catch((error: Error) => error);
    expect(refusal).toMatchObject(setupError(/connect_query/));
    expect(await journals()).toEqual(before);

    await runSql(direct, /ALTER ROLE.*;/.exec(String(refusal))![0]);
    await setting.down();
    await setting.up();
    expect(await closing(openJournal(url)).list(ALL_STATES)).toEqual([entry("a")]);
  });

  test("replicas that start at once make the schema once", async () => {
    const wider = await startPgBouncer(server.url, { poolSize: 2 });
    afterTest(() => wider.stop());
    const urls = [pooled, wider.urlFor(direct)].flatMap((url) => [url, url, url]);
    await Promise.all(urls.map((url) => closing(openJournal(url)).open()));
    expect(await runSql(direct, "SELECT * FROM holdline_schema")).toEqual([{ version: 2 }]);
  });

  test("the lock timeout fires, for a write and for a read", async () => {
    await runSql(pooled, LEAKS);
    await journal.open();
    const other = await session(direct, "BEGIN; LOCK holdline_writes");
    await expect(journal.insert(entry("a"))).rejects.toThrow("lock timeout");
    await expect(journal.get("a")).rejects.toThrow("lock timeout");
    await other.query("ROLLBACK");
    expect(await inTransactions()).toEqual([]);
    expect(await journal.insert(entry("a"))).toBe(true);
  });

  test("the statement timeout fires", async () => {
    await runSql(pooled, LEAKS);
    await journal.open();
    await onInsert("PERFORM pg_sleep(20)");
    await expect(journal.insert(entry("a"))).rejects.toThrow("statement timeout");
    expect(await inTransactions()).toEqual([]);
    expect(await journal.get("a")).toBeUndefined();
  });

  test("a commit that fails is a write that fails", async () => {
    await journal.open();
    await onInsert("RAISE disk_full", "INITIALLY DEFERRED");
    await expect(journal.insert(entry("a"))).rejects.toThrow("disk_full");
    expect(await inTransactions()).toEqual([]);
    expect(await journal.get("a")).toBeUndefined();
  });

  test("a refused schema leaves the pool's connection free", async () => {
    await runSql(direct, "CREATE TABLE holdline_writes (note text)");
    await expect(journal.open()).rejects.toMatchObject(setupError(/not a Holdline journal/));
    await runSql(pooled, "DROP TABLE holdline_writes");
    expect(await inTransactions()).toEqual([]);
    expect(await journal.insert(entry("a"))).toBe(true);
  });

  test("gives up on a pool with no free connection, and no write lands later", async () => {
    await journal.open();
    const other = await session(pooled, "BEGIN");
    // Whether an abandoned write lands is a race, so there are many.
    const writes = Array.from({ length: 9 }, (_, index) => journal.insert(entry(`late-${index}`)));
    const tries = [...writes, journal.get("a"), closing(openJournal(pooled)).open()];
    const timedOut = { status: "rejected", reason: { message: expect.stringContaining("timeout") } };
    expect(await Promise.allSettled(tries)).toMatchObject(tries.map(() => timedOut));
    await other.query("COMMIT");
    expect(await journal.insert(entry("a"))).toBe(true);
    expect(await journal.list(ALL_STATES)).toEqual([entry("a")]);
    expect(await inTransactions()).toEqual([]);
  });

  test("a restart of the pooler rejects the statement under way, and no more", async () => {
    await journal.insert(entry("a"));
    const other = await session(direct, "BEGIN; LOCK holdline_writes");
    const cut = journal.insert(entry("b")).catch((error: Error) => error.message);
    while ((await runSql(direct, "SELECT 1 FROM pg_locks WHERE NOT granted")).length === 0);
    await pooler.down();
    try {
      expect(await cut).toMatch(/ECONN|terminat/);
      await expect(journal.get("a")).rejects.toThrow(/ECONN|terminat/);
    } finally {
      await pooler.up();
    }
    await other.query("ROLLBACK");
    expect(await journal.get("a")).toEqual(entry("a"));
    expect(await journal.insert(entry("c"))).toBe(true);
  });

  test("keeps a write's arguments out of the statement's text, which the server logs", async () => {
    await journal.open();
    await onInsert("RAISE '%', current_query()");
    const text = await journal.insert(entry("a")).catch((error: Error) => error.message);
    expect(text).toContain("INSERT INTO holdline_writes");
    expect(text).not.toContain("Garcia");
  });
});
