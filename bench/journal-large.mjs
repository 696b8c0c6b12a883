// For `node bench/journal.mjs --large [URL]`: how long each job takes on a million rows, and how long a server's
// commits wait meanwhile. The baseline is the same commits with no job.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import Database from "libsql";
import pg from "pg";
import { systemClock } from "../dist/core/clock.js";
import { isPostgresUrl, openJournal } from "../dist/journal/open.js";
import { recoverWrites } from "../dist/tools/writes/recovery.js";

const ROWS = 1_000_000;
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const COLUMNS = "key, version, bot, tool, state, lease_until, created_at, updated_at";

/** Fills the journal, and takes it back to schema version 1. */
async function fill(location) {
  const insert = (key, from) =>
    `INSERT INTO holdline_writes (${COLUMNS}) SELECT ${key}, 1, 'b', 't', 'done', 0, i, i FROM ${from};
     DROP TABLE holdline_tokens;`;
  if (isPostgresUrl(location)) {
    const client = new pg.Client(location);
    await client.connect();
    const rows = insert("md5(i::text)", `generate_series(1, ${ROWS}) i`);
    await client.query(`${rows} UPDATE holdline_schema SET version = 1; ANALYZE holdline_writes`);
    return client.end();
  }
  const db = new Database(location);
  db.exec(`PRAGMA cache_size = -200000; WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < ${ROWS})
    ${insert("lower(hex(randomblob(16)))", "n")} PRAGMA user_version = 1`);
  db.close();
}

/** Resolves when a crashed write that is behind `count` others has been settled. */
async function recoverBehind(journal, entry, count, changes) {
  const bot = `crashed-${count}-${Object.keys(changes).length}`;
  for (let n = 0; n < count; n++) await journal.insert({ ...entry(), bot, dueAt: 1, createdAt: 1, ...changes });
  const crashed = { ...entry(), bot };
  await journal.insert(crashed);
  const tools = new Map([["t", { name: "t", pii: [], reconcile: () => sleep(50, "not-done") }]]);
  const stop = new AbortController();
  const { signal } = stop;
  const options = { journal, clock: systemClock, signal, retentionDays: Infinity, onError() {} };
  return () =>
    new Promise((resolve) => {
      const onWrite = ({ key }) => key === crashed.key && resolve(stop.abort());
      void recoverWrites({ ...options, botFor: async () => ({ name: bot, tools }), onWrite });
    });
}

export async function measureLarge(location, entry) {
  const [server, other] = [openJournal(location), openJournal(location)];
  await server.open();
  await fill(location);
  const command = async (...args) => {
    const child = spawn(process.execPath, [MAIN, "journal", ...args, "--journal", location], { stdio: "ignore" });
    if ((await once(child, "exit"))[0] !== 0) throw new Error(`holdline journal ${args.join(" ")} failed`);
  };
  const results = {};
  const measure = async (name, job) => {
    const start = performance.now();
    let end;
    const work = job().finally(() => (end = performance.now()));
    let [worst, failed] = [0, 0];
    while (end === undefined) {
      const sent = performance.now();
      await server.insert({ ...entry(), state: "refused", dueAt: null }).catch(() => failed++);
      worst = Math.max(worst, performance.now() - sent);
      await sleep(100);
    }
    await work;
    results[name] = { "took ms": Math.round(end - start), "slowest commit ms": Math.round(worst), failed };
  };
  try {
    await measure("no job", () => sleep(5000));
    await measure("migration", () => other.open());
    const [{ key }] = await other.find("8", 1);
    await measure("show PREFIX", () => command("show", key.slice(0, 12)));
    await measure("list", () => command());
    await measure("list --all", () => command("--all"));
    await measure("a crash alone", await recoverBehind(other, entry, 0, {}));
    await measure("a crash behind 2,000 old", await recoverBehind(other, entry, 2000, {}));
    const foreign = { bot: "other", createdAt: Date.now() + 3_600_000 };
    await measure("a crash behind 2,000 foreign", await recoverBehind(other, entry, 2000, foreign));
    await measure("pruning them all", () => other.prune(ROWS + 1));
  } finally {
    await Promise.all([server.close(), other.close()]);
  }
  return results;
}
