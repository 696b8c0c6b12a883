// Event-loop lag while the journal commits, beside an idle loop and the same commits made on the loop.
// Run `npm run build`, then `node bench/journal.mjs [SECONDS]`. The files go in TMPDIR, so that picks the disk.
// With --large first, it measures a journal of a million rows instead, which takes 1.2 GB of disk in SQLite.
// PostgreSQL URLs after SECONDS are measured instead. Give scratch databases, since the entries stay in them.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { postgresJournal } from "../dist/journal/postgres.js";
import { sqlJournal } from "../dist/journal/sql-journal.js";
import { SqliteFile } from "../dist/journal/sqlite-file.js";
import { sqliteJournal } from "../dist/journal/sqlite.js";
import { measureLarge } from "./journal-large.mjs";

const large = process.argv[2] === "--large";
const secs = large ? 5 : Number(process.argv[2] ?? 5);
if (!(secs > 0)) throw new Error("SECONDS must be a number above 0");
const urls = process.argv.slice(3);
const folder = mkdtempSync(join(tmpdir(), "holdline-bench-"));

/** The baseline: the same file code, with no child process. */
function onTheLoop(path) {
  return sqlJournal(path, "", async () => {
    const file = new SqliteFile(path, () => 1500);
    return {
      query: async (sql, values) => file.query(sql, values, () => 1500),
      close: async () => {},
      tiebreak: "rowid",
    };
  });
}

function entry() {
  const now = Date.now();
  const request = { args: { patient_id: "p", slot_id: "s" }, idempotencyKey: "k", call: { id: "c", params: {} } };
  const times = { leaseUntil: now, dueAt: now, createdAt: now, updatedAt: now };
  return { key: randomUUID(), bot: "b", tool: "t", state: "running", request, outcome: null, version: 1, ...times };
}

/** Repeats `step`, and meanwhile records how late a 1 ms timer fires. */
async function measure(step) {
  const lags = [];
  let last = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    lags.push(Math.max(0, now - last - 1));
    last = now;
  }, 1);
  let commits = 0;
  const start = performance.now();
  while (performance.now() - start < secs * 1000) {
    if (await step()) commits++;
    await nextTurn();
  }
  const elapsedSecs = (performance.now() - start) / 1000;
  await sleep(2);
  clearInterval(timer);
  lags.sort((a, b) => a - b);
  const lag = (share) => Number(lags[Math.ceil(share * lags.length) - 1].toFixed(1));
  return {
    "per second": Math.round(commits / elapsedSecs),
    "lag p50 ms": lag(0.5),
    "p99 ms": lag(0.99),
    "max ms": lag(1),
  };
}

async function measureLag() {
  const results = { idle: await measure(() => sleep(100)) };
  for (const journal of urls.map(postgresJournal)) {
    const first = entry();
    await journal.insert(first);
    results[`${journal.name}, committing`] = await measure(() => journal.insert(entry()));
    results[`${journal.name}, reading`] = await measure(() => journal.get(first.key));
    await journal.close();
  }
  for (const [name, open] of Object.entries(urls.length ? {} : { journal: sqliteJournal, "on the loop": onTheLoop })) {
    const path = join(folder, `${name}.db`);
    const journal = open(path);
    await journal.open();
    results[`${name}, committing`] = await measure(() => journal.insert(entry()));
    const other = new Database(path);
    other.exec("BEGIN EXCLUSIVE");
    results[`${name}, file locked`] = await measure(() => journal.insert(entry()).catch(() => false));
    other.close();
    await journal.close();
  }
  return results;
}

try {
  const results = large ? await measureLarge(urls[0] ?? join(folder, "large.db"), entry) : await measureLag();
  console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}${large ? "" : `, ${secs} s a row`}`);
  console.table(results);
} finally {
  rmSync(folder, { recursive: true });
}
