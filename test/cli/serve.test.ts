import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { english } from "holdline";
import { twilioCaller } from "holdline/testing";
import { textClient, until } from "../server/helpers.js";
import { FIRST_BOT, holdline, mockOpenAI, node, oneLine, project, serving } from "./helpers.js";

const chat = { calls: [{ name: "opening_hours", arguments: { day: "Saturday" } }] };
const ANSWER = "On Saturday we are open from ten to two.";

async function answerFrom(url) {
  const client = await textClient(url);
  await until(() => client.texts().length);
  return { ...client, answer: await client.ask("When are you open on Saturday?") };
}

test("the first bot has at most 25 lines", () => {
  expect(FIRST_BOT.trimEnd().split("\n").length).toBeLessThanOrEqual(25);
});

test("OPENAI_API_KEY and OPENAI_BASE_URL give a bot its services, and SIGTERM lets a call finish", async () => {
  const openai = await mockOpenAI({ chat });
  const folder = project();
  const { url, child, ended } = await serving(folder, ["bot.mjs"], openai.env);
  const client = await answerFrom(url);
  expect(client.answer).toBe(ANSWER);
  expect(await (await fetch(url)).text()).toContain("<!doctype html>");

  child.kill("SIGTERM");
  await until(async () => (await fetch(`${url}/readyz`)).status === 503);
  expect(await client.ask("And on Saturday?")).toBe(ANSWER);
  client.send("disconnect-bot");
  const { code, stdout, stderr } = await ended;
  expect([code, (await client.closed).code]).toEqual([0, 1000]);
  expect(stdout).toMatch(/Model +gpt-4.1-mini at 127.*\n.*Hearing.*\n.*Voice.*\n.*VAD +Silero/);
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toEqual(["call started", "tool", "draining", "tool", "call ended"]);
  expect(readdirSync(folder).sort()).toEqual(["bot.mjs", "node_modules"]);
});

test("--llm-url moves only the model, and does not get OpenAI's key", async () => {
  const [openai, other] = [await mockOpenAI(), await mockOpenAI({ chat, apiKey: undefined, models: ["qwen3"] })];
  const folder = project({ "bot.ts": FIRST_BOT.replace("const hours", "const hours: Record<string, string>") });
  const { url } = await serving(folder, ["bot.ts", "--llm-url", other.url, "--llm-model", "qwen3"], openai.env);
  expect((await answerFrom(url)).answer).toBe(ANSWER);
  expect(other.requests.map(({ kind, headers }) => [kind, headers.authorization])).toEqual([["chat", undefined]]);
  expect(new Set(openai.requests.map(({ kind }) => kind))).toEqual(new Set(["speech"]));
});

test("a model that the server lacks is named in the log, and the caller gets an apology", async () => {
  const [openai, other] = [await mockOpenAI(), await mockOpenAI({ apiKey: "own", models: ["qwen3"] })];
  const env = { ...openai.env, HOLDLINE_LLM_API_KEY: "own" };
  const { url, output } = await serving(project(), ["bot.mjs", "--llm-url", other.url, "--llm-model", "qwen9"], env);
  expect((await answerFrom(url)).answer).toMatch(/^Sorry/);
  await until(() => /no model.*qwen9/i.test(output.stderr));
});

test("a .env from Notepad is read, and the real environment wins", async () => {
  const openai = await mockOpenAI();
  const lines = [
    `\uFEFFOPENAI_BASE_URL = "${openai.url}"`,
    "# Keys",
    "export OPENAI_API_KEY=sk-test # mine",
    "TWILIO_AUTH_TOKEN=old",
    "HOLDLINE_SECRET=",
  ];
  const { url } = await serving(project({ ".env": lines.join("\r\n") }), ["bot.mjs"], { TWILIO_AUTH_TOKEN: "new" });
  await expect(twilioCaller(url, { authToken: "old" })).rejects.toThrow("403");
  const caller = await twilioCaller(url, { authToken: "new" });
  await until(() => caller.played().length);
  await caller.hangUp();
});

test("a folder named .env is left alone", async () => {
  expect(await holdline(project({ ".env/pyvenv.cfg": "" }), ["check", "bot.mjs"]).ended).toMatchObject({ code: 0 });
});

test("start-up prints the page's address, whose secret opens its panels", async () => {
  const options = 'export const options = { page: { panels: [{ title: "Texts", items: () => ["Ada"] }] } };';
  const folder = project({ "bot.mjs": FIRST_BOT + options });
  const { url, output } = await serving(folder, ["bot.mjs"], (await mockOpenAI()).env);
  const secret = await until(() => new RegExp(`page at ${url}/#secret=(\\w+)`).exec(output.stdout)?.[1]);
  const state = (headers) => fetch(`${url}/page/state`, { headers });
  expect((await state({})).status).toBe(403);
  expect(await (await state({ "holdline-page-secret": secret })).json()).toMatchObject({ panels: [["Ada"]] });
});

test("Ctrl-C waits for onCallEnd, and a later one does not", async () => {
  const bot = FIRST_BOT.replace("tools:", "onCallEnd: () => new Promise(() => {}), $&");
  const { url, child, ended } = await serving(project({ "bot.mjs": bot }), ["bot.mjs"], (await mockOpenAI()).env);
  const { closed } = await answerFrom(url);
  child.kill("SIGINT");
  await closed;
  await sleep(1100);
  child.kill("SIGINT");
  expect((await ended).code).toBe(1);
});

test("after --drain-secs a caller is told, and the process exits", async () => {
  const { url, child, ended } = await serving(project(), ["bot.mjs", "--drain-secs", "0"], (await mockOpenAI()).env);
  const client = await textClient(url, { query: "&skip_tts=true" });
  child.kill("SIGTERM");
  await client.closed;
  expect([client.texts().join(" "), (await ended).code]).toEqual([expect.stringContaining(english.phrases.timeUp), 0]);
});

test("a second SIGTERM does not wait for the drain", async () => {
  const { url, child, ended, output } = await serving(project(), ["bot.mjs"], (await mockOpenAI()).env);
  await textClient(url);
  child.kill("SIGTERM");
  await until(() => output.stderr.includes("draining"));
  await sleep(1100);
  child.kill("SIGTERM");
  expect((await ended).code).toBe(1);
});

test.each([
  [["--host", "0.0.0.0"], {}, /This address is public.*HOLDLINE_API_KEY/],
  [["--host", "0.0.0.0"], { HOLDLINE_INSECURE: "false" }, /This address is public/],
  [[], { HOLDLINE_INSECURE: "maybe" }, /HOLDLINE_INSECURE is "maybe"/],
  [["--max-calls", "many"], {}, /--max-calls.*must be a whole number/],
  [[], { TWILIO_ACCOUNTS: "AC1" }, /TWILIO_ACCOUNTS.*must give each account/],
])("%j with %j does not start", async (flags, env, message) => {
  const run = holdline(project(), ["serve", "bot.mjs", "--port", "0", ...flags], {
    ...(await mockOpenAI()).env,
    ...env,
  });
  expect(await run.ended).toEqual(oneLine(message));
});

test.each([
  [["--insecure", "--no-page", "--max-calls", "1"], {}],
  [[], { HOLDLINE_INSECURE: "1", HOLDLINE_PAGE: "off", HOLDLINE_MAX_CALLS: "1" }],
])("%j with %j serves one call in public, with no page", async (flags, env) => {
  const folder = project({ "bot.mjs": `${FIRST_BOT}export const options = { page: { title: "Mine" } };` });
  const { url } = await serving(folder, ["bot.mjs", "--host", "0.0.0.0", ...flags], {
    ...(await mockOpenAI()).env,
    ...env,
  });
  await textClient(url);
  expect([(await fetch(url)).status, (await fetch(`${url}/start`, { method: "POST" })).status]).toEqual([404, 503]);
});

test("keys and Twilio accounts come from the environment", async () => {
  const keys = { HOLDLINE_API_KEY: "k".repeat(16), HOLDLINE_METRICS_TOKEN: "m".repeat(16) };
  const env = { ...(await mockOpenAI()).env, ...keys, TWILIO_ACCOUNTS: "AC1:one, AC2:two" };
  const { url } = await serving(project(), ["bot.mjs", "--host", "0.0.0.0"], env);
  const status = async (method, path, key) =>
    (await fetch(url + path, { method, headers: { authorization: `Bearer ${key}` } })).status;
  for (const [key, expected] of [
    [keys.HOLDLINE_API_KEY, [200, 401]],
    [keys.HOLDLINE_METRICS_TOKEN, [401, 200]],
  ])
    expect([await status("POST", "/start", key), await status("GET", "/metrics", key)]).toEqual(expected);
  await expect(twilioCaller(url, { accountSid: "AC2", authToken: "one" })).rejects.toThrow("403");
  const caller = await twilioCaller(url, { accountSid: "AC2", authToken: "two" });
  await until(() => caller.played().length);
  await caller.hangUp();
});

test("after close(), a program exits by itself", async () => {
  const openai = await mockOpenAI({ chat });
  const main = `
    import { defineBot, serve, tool } from "holdline";
    import bot from "./bot.mjs";
    const book = tool({ name: "book", description: "Books.", effect: "write", readBack: () => "Sure?", run() {} });
    const server = await serve(defineBot({ ...bot, tools: [...bot.tools, book] }), { port: 0 });
    console.log(server.url);
    process.once("SIGUSR2", () => server.close().then(() => console.log("closed")));`;
  const { child, output, ended } = node(project({ "main.mjs": main }), ["main.mjs"], openai.env);
  const url = await until(() => output.stdout.trim());
  const phone = await twilioCaller(url);
  await until(() => phone.played().length);
  expect((await answerFrom(url)).answer).toBe(ANSWER);
  child.kill("SIGUSR2");
  expect(await ended).toMatchObject({ code: 0, stdout: `${url}\nclosed\n` });
});

test("--help and --version answer", async () => {
  expect((await holdline(".", ["serve", "--help"]).ended).stdout).toMatch(/^Usage:/);
  expect((await holdline(".", ["--version"]).ended).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});
