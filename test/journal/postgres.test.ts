import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import type { AddressInfo, Socket } from "node:net";
import { promisify } from "node:util";
import { afterAll, beforeAll, beforeEach, expect, test } from "@jest/globals";
import pg from "pg";
import type { Journal } from "../../src/journal/journal.js";
import { openJournal } from "../../src/journal/open.js";
import { describePostgres, runSql, startPostgres } from "../support/postgres.js";
import type { Postgres } from "../support/postgres.js";
import { afterTest, ALL_STATES, closing, entry, scriptArgs, setupError, T0, VERSION_1_ENTRIES } from "./helpers.js";

test.each([
  ["postgres://ann:secret@127.0.0.1:5433/calls", "postgres://127.0.0.1:5433/calls"],
  ["postgresql://127.0.0.1/calls?password=secret", "postgresql://127.0.0.1/calls"],
  ["postgres://ann:12/secret@127.0.0.1/calls", "PostgreSQL"],
  ["postgres://ann:se#cret@127.0.0.1/calls", "PostgreSQL"],
])("the name of %s holds no password", (url, name) => {
  expect(openJournal(url).name).toBe(name);
});

describePostgres("the PostgreSQL journal", () => {
  let server: Postgres;
  let url: string;
  let journal: Journal;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.stop());
  beforeEach(async () => {
    url = await server.createDatabase();
    journal = closing(openJournal(url));
  });

  async function session(sql: string) {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    afterTest(() => client.end());
    await client.query(sql);
    return client;
  }

  async function behindRelay(join: (near: Socket, far: Socket) => void) {
    const sockets: Socket[] = [];
    const relay = createServer((near) => {
      const far = connect(Number(new URL(url).port), "127.0.0.1");
      sockets.push(...[near, far].map((socket) => socket.on("error", () => {})));
      join(near, far);
    }).listen(0, "127.0.0.1");
    await once(relay, "listening");
    afterTest(() => [relay.close(), sockets.map((socket) => socket.destroy())]);
    return closing(openJournal(url.replace(/:\d+/, `:${(relay.address() as AddressInfo).port}`)));
  }

  async function untilBlocked() {
    while ((await runSql(url, "SELECT 1 FROM pg_locks WHERE NOT granted")).length === 0);
  }

  test("eight replicas that start at once make the schema once", async () => {
    await Promise.all(Array.from({ length: 8 }, () => closing(openJournal(url)).open()));
    expect(await runSql(url, "SELECT * FROM holdline_schema")).toEqual([{ version: 2 }]);
  });

  test("rejects while the server is down, and carries on after its crash with nothing lost", async () => {
    await runSql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`);
    await journal.insert(entry("a"));
    await server.down("SIGQUIT");
    const late = closing(openJournal(url.replace("postgres@", "postgres:secret@")));
    try {
      await expect(journal.insert(entry("b"))).rejects.toThrow(/ECONN|terminat/);
      await expect(late.open()).rejects.toMatchObject(setupError(/postgres:\/\/127\S+ did not open: .*ECONNREFUSED/));
    } finally {
      await server.up();
    }
    for (const each of [journal, late]) expect(await each.list(ALL_STATES)).toEqual([entry("a")]);
  });

  test("a restart rejects the statement under way, and no more", async () => {
    await Promise.all([journal.insert(entry("a")), journal.get("a"), journal.get("a")]);
    await session("BEGIN; LOCK holdline_schema");
    const opening = closing(openJournal(url))
      .open()
      .catch((error: unknown) => error);
    await untilBlocked();
    await server.down("SIGQUIT");
    await server.up();
    expect(await opening).toMatchObject(setupError(/did not open/));
    await journal.get("a");
    await server.restart();
    expect(await journal.get("a")).toEqual(entry("a"));
  });

  test("locked, it rejects, and the write does not land later", async () => {
    await journal.open();
    const other = await session("BEGIN; LOCK holdline_writes");
    await expect(journal.insert(entry("a"))).rejects.toThrow("lock timeout");
    await other.query("ROLLBACK");
    expect(await journal.insert(entry("a"))).toBe(true);
  });

  test("rejects when the server reports a full disk, and keeps the row out of the error", async () => {
    await journal.open();
    await runSql(
      url,
      `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS
         'BEGIN RAISE disk_full USING DETAIL = NEW.request; END';
       CREATE TRIGGER fail BEFORE INSERT ON holdline_writes FOR EACH ROW EXECUTE FUNCTION fail()`,
    );
    const error = await journal.insert(entry("a")).catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ message: "disk_full" });
    expect(JSON.stringify(error)).not.toContain("Garcia");
    await runSql(url, "DROP TRIGGER fail ON holdline_writes");
    expect(await journal.insert(entry("a"))).toBe(true);
  });

  test("gives up on a server that has gone silent, whether connected or connecting", async () => {
    let silent = false;
    const relayed = await behindRelay((near, far) => {
      near.on("data", (data) => silent || far.write(data));
      far.pipe(near);
    });
    await relayed.open();
    silent = true;
    const timedOut = { status: "rejected", reason: { message: expect.stringContaining("timeout") } };
    expect(await Promise.allSettled([relayed.get("a"), relayed.get("b")])).toMatchObject([timedOut, timedOut]);
    silent = false;
    expect(await relayed.insert(entry("a"))).toBe(true);
  });

  test("a write whose COMMIT goes unanswered rejects, and its key stays taken", async () => {
    let cutting = false;
    const relayed = await behindRelay((near, far) => {
      near.pipe(far);
      far.on("data", (data) => {
        const answer = data.indexOf("COMMIT\0");
        // The row's own answer gets through. A message has five bytes before its tag.
        if (cutting && answer >= 0) near.end(data.subarray(0, answer - 5));
        else near.write(data);
      });
    });
    await relayed.open();
    cutting = true;
    await expect(relayed.insert(entry("a"))).rejects.toThrow("terminated");
    cutting = false;
    expect(await relayed.insert(entry("a"))).toBe(false);
    expect(await journal.list(ALL_STATES)).toEqual([entry("a")]);
  });

  test("a database that is set to read-only can be read, and takes no write", async () => {
    await runSql(url, fixture());
    await journal.open();
    await journal.close();
    await runSql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_read_only = on`);
    await expect(journal.insert(entry("a"))).rejects.toThrow("read-only");
    expect(await journal.list(ALL_STATES)).toEqual(VERSION_1_ENTRIES);
  });

  test("makes its tables in the schema that the URL names", async () => {
    await runSql(url, "CREATE SCHEMA calls");
    await closing(openJournal(`${url}?options=-c%20search_path%3Dcalls`)).insert(entry("a"));
    expect(await runSql(url, "SELECT key FROM calls.holdline_writes")).toEqual([{ key: "a" }]);
  });

  test("does not prune an entry that was taken up again meanwhile", async () => {
    await journal.insert(entry("a", { state: "not-done", dueAt: null }));
    const other = await session("BEGIN; UPDATE holdline_writes SET state = 'running', due_at = 1");
    const pruning = journal.prune(T0 + 1);
    await untilBlocked();
    await other.query("COMMIT");
    expect(await pruning).toBe(0);
  });

  test("keeps text that the database's encoding lacks", async () => {
    const latin = closing(openJournal(await server.createDatabase("ENCODING 'LATIN1' TEMPLATE template0")));
    await latin.insert(entry("a", { bot: "診療所" }));
    expect(await latin.get("a")).toEqual(entry("a", { bot: "診療所" }));
  });

  test("the process exits with no close", async () => {
    const args = scriptArgs(url, `console.log(await journal.insert(entry("a")))`);
    expect(await promisify(execFile)(process.execPath, args)).toEqual({ stdout: "true\n", stderr: "" });
  });

  test("refuses a newer schema", async () => {
    await runSql(url, `${fixture()} UPDATE public.holdline_schema SET version = 3`);
    await expect(journal.open()).rejects.toMatchObject(setupError(/schema version 3.*Upgrade Holdline/));
  });

  test("refuses someone else's table of the same name", async () => {
    await runSql(url, "CREATE TABLE holdline_writes (note text)");
    await expect(journal.open()).rejects.toMatchObject(setupError(/not a Holdline journal/));
  });

  test("opens a database of schema version 1 whole", async () => {
    await runSql(url, fixture());
    expect(await journal.list(ALL_STATES)).toEqual(VERSION_1_ENTRIES);
    expect(await journal.update(entry("a1", { version: 2 }))).toBe(true);
  });
});

function fixture() {
  return readFileSync(new URL("fixtures/postgres-v1.sql", import.meta.url), "utf8");
}
