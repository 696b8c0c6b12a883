import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { afterTest, bot, start, textClient, until } from "../server/helpers.js";
import { FIRST_BOT, mockOpenAI, project } from "./helpers.js";

const chat = { calls: [{ name: "opening_hours", arguments: { day: "Saturday" } }] };
const ANSWER = "On Saturday we are open from ten to two.";
const COMMAND = [resolve("dist/cli/main.js"), "serve", "bot.mjs", "--port", "0"];
const MAIN = `
  import { serve } from "holdline";
  import bot from "./bot.mjs";
  console.log("ready at", (await serve(bot, { port: 0 })).url);`;

/** Serves the first bot, whose tool first runs `code`. Nothing reads its log unless a test does. */
async function running(args, code, { log = "pipe" as any, main = MAIN } = {}) {
  const source = FIRST_BOT.replace("run({ day }) {", `async $& ${code};`);
  const cwd = project({ "bot.mjs": source, "main.mjs": main });
  const env = { ...process.env, ...(await mockOpenAI({ chat })).env, HOLDLINE_MAX_LAG_SECS: "0" };
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", log] });
  const exited = once(child, "exit").then(([status]) => status);
  afterTest(() => (child.kill("SIGKILL"), exited));
  let stdout = "";
  child.stdout.on("data", (data) => (stdout += data));
  const url = await until(() => /ready at (\S+)\n/.exec(stdout)?.[1]);
  const dial = async () => {
    const client = await textClient(url, { query: "&skip_tts=true" });
    await until(() => client.texts().length);
    const ask = async () => {
      const answers = () => client.texts().filter((text) => text === ANSWER).length;
      const before = answers();
      client.send("send-text", { content: "When are you open on Saturday?" });
      return until(() => answers() > before);
    };
    return { ask, hangUp: () => (client.send("disconnect-bot"), client.closed) };
  };
  return { child, exited, url, dial, stdout };
}

const IN_A_TIMER = "setTimeout(() => { throw new Error(day); })";
const FORGOTTEN = "void Promise.reject(new Error(day))";

test.each([
  ["the command", IN_A_TIMER, COMMAND],
  ["a program", IN_A_TIMER, ["main.mjs"]],
  ["a program", FORGOTTEN, ["main.mjs"]],
])("under %s, after `%s`, live calls finish and the exit code is 1", async (_name, code, args) => {
  const { child, exited, url, dial } = await running(args, code);
  let log = "";
  child.stderr.on("data", (data) => (log += data));
  const [culprit, bystander] = [await dial(), await dial()];
  await culprit.ask();
  await until(async () => (await fetch(`${url}/readyz`)).status === 503);
  await bystander.ask();
  expect([(await culprit.hangUp()).code, (await bystander.hangUp()).code, await exited]).toEqual([1000, 1000, 1]);
  expect(log).toMatch(/The server drains/);
  expect(log).toMatch(/bot\.mjs:\d+/);
  expect(log).not.toContain("Saturday");
});

test("under the command, a forgotten promise stops nothing, and its message is not logged", async () => {
  const { child, url, dial } = await running(COMMAND, FORGOTTEN);
  let log = "";
  child.stderr.on("data", (data) => (log += data));
  await (await dial()).ask();
  await until(() => /not handled/.test(log) && /bot\.mjs:\d+/.test(log));
  await (await dial()).ask();
  expect([(await fetch(`${url}/readyz`)).status, log.includes("Saturday")]).toEqual([200, false]);
});

test("a program's own handler decides", async () => {
  const main = `process.on("uncaughtException", () => {}); ${MAIN}`;
  const { url, dial } = await running(["main.mjs"], IN_A_TIMER, { main });
  await (await dial()).ask();
  await (await dial()).ask();
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
});

/** Starts a child that shares the pipe, and logs more than the pipe holds. */
const FLOOD = `
  (await import("node:child_process")).spawnSync(process.execPath, ["-v"], { stdio: ["ignore", "ignore", "inherit"] });
  const { call } = arguments[1];
  for (let i = 0; i < 400; i++) call.on("tool", () => { throw new Error("x".repeat(4000)); })`;

test.each(["is blocked", "is closed", ...(existsSync("/dev/full") ? ["is on a full disk"] : [])])(
  "when the log %s, calls go on and SIGTERM works",
  async (fault) => {
    const log = fault.includes("disk") ? openSync("/dev/full", "w") : "pipe";
    const { child, exited, dial } = await running(COMMAND, FLOOD, { log });
    if (log !== "pipe") closeSync(log);
    if (fault === "is closed") child.stderr.destroy();
    for (const caller of [await dial(), await dial()]) {
      await caller.ask();
      await caller.ask();
      await caller.hangUp();
    }
    if (fault === "is blocked") await until(() => child.stderr.readableLength >= child.stderr.readableHighWaterMark);
    child.kill("SIGTERM");
    expect(await exited).toBe(0);
  },
);

test("a logger of the user's that throws ends no call", async () => {
  const fail = () => {
    throw new Error("ENOSPC");
  };
  const server = await start(bot(), { logger: { info: fail, warn: fail, error: fail } });
  expect(await (await textClient(server.url)).ask("Hello.")).toBe("Okay.");
});
