import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseRecording } from "holdline/testing";
import { afterTest, bot, start, textClient, until } from "./helpers.js";

const named = (id) => `2020-01-01T00-00-00_${id}_abcd.jsonl`;

async function recorder(folder, maxMb) {
  const files = [];
  const onCallEnd = ({ recording }) => void files.push(recording);
  const server = await start(bot({ onCallEnd }), { record: { folder, maxMb } });
  const dial = async () => {
    const client = await textClient(server.url, { query: "&skip_tts=true" });
    await client.ask("Hello.");
    return async () => {
      const before = files.length;
      client.send("disconnect-bot");
      return (await until(() => files[before])).slice(folder.length + 1);
    };
  };
  return { server, dial, call: async () => (await dial())() };
}

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  afterTest(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("past the bound the oldest recordings go, and nothing else", async () => {
  const folder = newFolder();
  const at = (name) => join(folder, name);
  const unbounded = await (await recorder(folder, 0)).call();
  const { server, dial, call } = await recorder(folder, 0.001);
  const hangUpLive = await dial();
  const oldest = await call();

  const cutShort = readFileSync(at(oldest), "utf8").replace(/.*\n$/, "");
  copyFileSync("test/replay/fixtures/version-1.jsonl", at(named("earlier-release")));
  copyFileSync(at(oldest), at("renamed.jsonl"));
  writeFileSync(at(named("notes")), "not a recording\n".repeat(100));
  writeFileSync(at(named("other-replica")), cutShort);
  writeFileSync(at(named("crashed")), cutShort);
  for (const name of readdirSync(folder)) if (name !== named("other-replica")) utimesSync(at(name), 0, 0);
  const before = readdirSync(folder);

  const latest = await call();
  await until(() => server.logs.some(({ msg }) => msg === "old recordings deleted"));
  const kept = before.filter((name) => name !== oldest && name !== named("crashed"));
  expect(new Set(readdirSync(folder))).toEqual(new Set([...kept, latest]));
  expect(kept).toContain(unbounded);
  expect(parseRecording(readFileSync(at(await hangUpLive()), "utf8")).complete).toBe(true);
});

test("the bound is on by default and is stated, and nothing under it is deleted", async () => {
  const folder = newFolder();
  const { server, call } = await recorder(folder, undefined);
  const files = [await call(), await call(), await call()];
  await server.close();
  expect(new Set(readdirSync(folder))).toEqual(new Set(files));
  expect(parseRecording(readFileSync(join(folder, files[0]), "utf8")).header.prunable).toBe(true);
  expect(server.logs[0].msg).toContain("Past 5000 MB");
});

test.each([-1, NaN, "big"])("a bound of %s is refused", async (maxMb) => {
  await expect(recorder(newFolder(), maxMb)).rejects.toThrow(/maxMb.*megabytes/);
});
