import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "@jest/globals";
import type { JournalEntry } from "../../src/journal/journal.js";
import { openJournal } from "../../src/journal/open.js";
import { describePostgres, startPostgres } from "../support/postgres.js";
import type { Postgres } from "../support/postgres.js";
import { startBackend } from "./backend.js";
import { startServer, until } from "./processes.js";
import type { Server } from "./processes.js";

export type Site = Awaited<ReturnType<typeof openSite>>;

/** A new journal and backend, and the servers that share them. SQLite, unless given a PostgreSQL server. */
async function openSite(postgres?: Postgres) {
  const folder = mkdtempSync(join(tmpdir(), "holdline-crash-"));
  const location = postgres ? await postgres.createDatabase() : join(folder, "journal.db");
  const journal = openJournal(location);
  const backend = await startBackend();
  const servers: Server[] = [];
  const entries = () => journal.list(["running", "unknown", "done", "refused", "not-done"]);
  return {
    folder,
    location,
    journal,
    backend,
    postgres,
    entries,
    async serve({ offsetMs = 0, maxFileKiB = 0, env = {}, bot = "booking-bot.mjs" } = {}) {
      const settings = { BACKEND_URL: backend.url, CLOCK_OFFSET_MS: String(offsetMs), ...env };
      const server = await startServer(bot, location, settings, maxFileKiB);
      servers.push(server);
      return server;
    },
    /** Every entry, once none has work left. */
    async settled() {
      let all: JournalEntry[] = [];
      await until(
        () => `the journal to settle: ${JSON.stringify(all)}`,
        async () => (all = await entries()).every((entry) => entry.dueAt === null),
      );
      return all;
    },
    async close() {
      await Promise.all([journal.close(), ...servers.map((server) => server.kill())]);
      backend.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A suite whose tests get their sites from `open`. They are closed after it. */
export function onSqlite(body: (open: () => Promise<Site>) => void) {
  describe("on SQLite", () => {
    body(sitesOf(() => undefined));
  });
}

export function onPostgres(body: (open: () => Promise<Site>) => void, options = {}) {
  describePostgres("on PostgreSQL", () => {
    let postgres: Postgres;
    beforeAll(async () => {
      postgres = await startPostgres(options);
    });
    body(sitesOf(() => postgres));
    afterAll(() => postgres?.stop());
  });
}

function sitesOf(postgres: () => Postgres | undefined) {
  const sites: Site[] = [];
  afterAll(() => Promise.all(sites.map((site) => site.close())));
  return async () => {
    const site = await openSite(postgres());
    sites.push(site);
    return site;
  };
}
