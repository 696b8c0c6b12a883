import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { Pipeline, reply } from "holdline";
import Database from "libsql";
import { z } from "zod";
import { openJournal } from "../../src/journal/open.js";
import { systemClock } from "../../src/core/clock.js";
import { isSameBot, originOf } from "../../src/tools/writes/origin.js";
import { bot, simpleTool, standIns, start, textClient, until } from "../server/helpers.js";
import { describePostgres, type Postgres, runSql, startPostgres } from "../support/postgres.js";
import { ALL_STATES, closing, T0, tempFile, VERSION_1_ENTRIES } from "./helpers.js";

const clockAt = (ms: number) => ({ ...systemClock, date: () => new Date(ms) });

function booking(options = {}) {
  const asked: string[] = [];
  const book = simpleTool("book_appointment", {
    effect: "write",
    parameters: z.object({ name: z.string() }),
    readBack: ({ name }) => `Shall I book ${name}?`,
    run: () => Promise.reject(new Error("socket hang up")),
    reconcile: (_args, { idempotencyKey }) => (asked.push(idempotencyKey), reply("Booked.")),
    ...options,
  });
  const script = [{ calls: [{ name: book.name, arguments: { name: "Okafor" } }] }];
  return { asked, tools: [book], llm: standIns({ script }).llm };
}
const botOf = ({ tools, llm }, options = {}) => bot({ tools, llm, ...options });
const functionOf = (made) => () => botOf(made);

async function agree(server) {
  const client = await textClient(server.url, { params: { tenant: "Northside" }, query: "&skip_tts=true" });
  await client.ask("Book it.");
  await until(() => client.of("server-message").some(({ data }) => data.state === "awaiting"));
  client.send("send-text", { content: "Yes." });
  return client;
}

describe("bots with no name", () => {
  test("a second in one process is refused, unless it is a replica or the first has closed", async () => {
    const [journal, clinic] = [tempFile(), botOf(booking())];
    const servers = [await start(clinic, { journal }), await start(clinic, { journal })];
    await expect(start(botOf(booking()), { journal })).rejects.toThrow(/Two bots with no name.*defineBot\(\{ name/);
    await start(botOf(booking(), { name: "dentist" }), { journal });
    await start(botOf(booking()), { journal: tempFile() });
    for (const server of servers) await server.close();
    await start(botOf(booking()), { journal });
  });

  test.each([
    ["bots", functionOf],
    ["pipelines", (made) => () => new Pipeline([], { tools: made.tools })],
  ])("two functions that give %s each recover only their own writes", async (_name, sourceOf) => {
    const journal = tempFile();
    const stored = closing(openJournal(journal));
    const theirs = booking();
    const lost = booking({ reconcile: () => "unknown" });
    const first = await start(functionOf(lost), { journal });
    await agree(first);
    await until(async () => (await stored.list(["unknown"])).length);
    await first.close();

    let now = Date.now();
    const clock = { ...systemClock, date: () => new Date(now) };
    // Its clock is behind, so the write is not yet due for it.
    const own = await start(functionOf(lost), { journal, clock: clockAt(now - 60_000) });
    const other = await start(sourceOf(theirs), { journal, clock });
    now += 60_000;
    await until(() => other.errors.some((error) => error.includes("holdline journal assign")));
    await own.close();
    await start(functionOf(lost), { journal, clock }).then((again) =>
      until(() => again.logs.some(({ state }) => state)),
    );
    expect(theirs.asked).toEqual([]);
  });

  test("an edited file counts as a redeploy only with the same settings", () => {
    const before = originOf(openJournal(tempFile()), ["Hello."], booking().tools);
    const after = { ...before, edition: "edited", wording: "reworded" };
    const others = [after, { ...after, setup: "other" }, { ...after, program: "other" }, { ...before, setup: "other" }];
    expect(others.map((each) => isSameBot(before, each))).toEqual([true, false, false, true]);
  });
});

test.each([
  ["with an onDone", { onDone() {} }],
  ["with none", {}],
])("nothing of a pii write %s is left in the file", async (_name, options) => {
  const journal = tempFile();
  const run = () => reply("Booked for Okafor.", { silent: { record: "Diabetes" } });
  const server = await start(botOf(booking({ ...options, pii: ["name"], run })), { journal });
  const client = await agree(server);
  await until(() => client.texts().includes("Booked for Okafor."));
  client.ws.close();
  await until(() => server.ends.length);
  const stored = closing(openJournal(journal));
  await until(async () => (await stored.list(["done"]))[0].dueAt === null);
  expect(readFileSync(journal, "latin1")).not.toMatch(/Okafor|Diabetes|Northside/);
});

function upgrade(kind: string, load: (sql: string) => Promise<string>) {
  test.each(["clinic", "bot"])("the open writes of %s in a journal of version 1 are recovered", async (name) => {
    const dump = readFileSync(new URL(`fixtures/${kind}-v1.sql`, import.meta.url), "utf8");
    const journal = await load(dump.replaceAll("'clinic'", `'${name}'`));
    const made = booking();
    await start(botOf(made, name === "bot" ? {} : { name }), { journal, clock: clockAt(T0 + 60_000) });
    const stored = closing(openJournal(journal));
    await until(async () => (await stored.due(Infinity, 1)).length === 0);
    const settled = VERSION_1_ENTRIES.slice(2).map((each) => ({ ...each, bot: name }));
    expect(await stored.list(ALL_STATES)).toMatchObject([{ state: "done" }, { state: "done" }, ...settled]);
    expect([made.asked.sort(), await stored.spend("token", T0)]).toEqual([["idem-1", "idem-2"], true]);
  });
}

describe("on SQLite", () => {
  upgrade("sqlite", async (sql) => {
    const file = tempFile();
    const db = new Database(file);
    db.exec(sql);
    db.close();
    return file;
  });
});

describePostgres("on PostgreSQL", () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.stop());
  upgrade("postgres", async (sql) => {
    const url = await server.createDatabase();
    await runSql(url, sql);
    return url;
  });
});
