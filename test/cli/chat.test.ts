import { existsSync } from "node:fs";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { until } from "../server/helpers.js";
import { holdline, mockOpenAI, oneLine, project } from "./helpers.js";

// Each test starts a process and runs in real time.
jest.setTimeout(120_000);

/** Its model calls the tool that the caller names. Its speech services must never be touched. */
const BOT = `
import { setTimeout as sleep } from "node:timers/promises";
import { defineBot, endCallTool, reply, tool } from "holdline";
import { scriptedModel } from "holdline/testing";
import { z } from "zod";

setInterval(() => {}, 1000);
const description = "Use when asked. Never use it otherwise.";
const parameters = z.object({ day: z.string(), name: z.string() });
const fail = () => { throw new Error("A speech service was used"); };
const speech = { name: "Unused", sampleRate: 8000, prepare: fail, transcribe: fail, synthesize: fail, open: fail };
const tools = [
  tool({ name: "slow", description, filler: "Looking.", run: () => sleep(2500, reply("Found it.")) }),
  tool({ name: "later", description, background: { say: "Started." }, run: () => sleep(1500, reply("Finished.")) }),
  tool({ name: "broken", description, parameters, pii: ["name"], run({ name }) { throw new Error(name + "\\u001b[2J is 503"); } }),
  tool({ name: "pin", description, run: async (_, { call }) => reply((await call.collectDigits({ prompt: "Key it." })) === "4711" ? "Right." : "Wrong.") }),
  tool({ name: "book", description, parameters, effect: "write", unspoken: ["name"], readBack: ({ day }) => "Book " + day + "?", run: () => sleep(500, reply("Booked.")) }),
  endCallTool(),
];
const llm = scriptedModel(({ messages }) => {
  const name = messages.at(-1).content;
  const args = /book|broken/.test(name) ? { day: "Friday", name: "Okafor" } : {};
  return tools.some((each) => each.name === name) ? { calls: [{ name, arguments: args }] } : "Fine.";
});
export default defineBot({ greeting: "Hello.", tools, llm, stt: speech, tts: speech, vad: speech, fallback: { stt: speech, tts: speech } });
`;

async function chat(input, args = [], folder = project({ "bot.mjs": BOT })) {
  const run = holdline(folder, ["chat", "bot.mjs", ...args], { OPENAI_API_KEY: "" });
  run.child.stdin.end(input);
  const { code, stdout, stderr } = await run.ended;
  const lines = stdout.split("\n").map((line) => line.trim());
  return { code, stdout, stderr, lines, talk: lines.filter((line) => /^(you|bot)>/.test(line)) };
}

test("each piped line waits for its answer, and a write for its yes", async () => {
  const folder = project({ "bot.mjs": BOT });
  const { code, talk, lines } = await chat("book\r\nno\n\nbook\nyes", ["--journal", "mine.db"], folder);
  expect(talk.join(" ")).toBe(
    "bot> Hello. you> book bot> Book Friday? you> no bot> Fine. you> book bot> Book Friday? you> yes bot> Booked.",
  );
  expect(lines.filter((line) => line === "[write book: done]")).toHaveLength(1);
  expect(lines.indexOf("[write book: done]")).toBeGreaterThan(lines.indexOf("you> yes"));
  expect([code, existsSync(join(folder, "mine.db"))]).toEqual([0, true]);
});

test("fillers and tools are shown, and the end of the input waits for a background tool", async () => {
  const { lines, talk } = await chat("slow\nlater\n");
  expect(lines).toEqual(expect.arrayContaining(["[tool slow {}]", "[filler: Looking.]", "bot> Found it."]));
  expect(talk.slice(-2)).toEqual(["bot> Started.", "bot> Finished."]);
});

test("an error is shown, without private values or control characters", async () => {
  const { stdout } = await chat("broken\n");
  expect(stdout).toContain('[tool broken {"day":"Friday","name":"[private]"}]');
  expect(stdout).toMatch(/\[error: .*\[private\].*503/);
  expect(stdout).not.toMatch(/Okafor|[^\n\P{Cc}]/u);
});

test("/press gives keys to a tool, and consent", async () => {
  const { stdout, talk } = await chat("/dance\npin\n/press 47 11#\nbook\n/press 1\n");
  expect(stdout).toContain("The only command is /press");
  expect(talk).toEqual(expect.arrayContaining(["you> /press xx xx#", "bot> Right.", "bot> Booked."]));
});

test("it ends when the bot hangs up, though the input is still open", async () => {
  const run = holdline(project({ "bot.mjs": BOT }), ["chat", "bot.mjs"]);
  run.child.stdin.write("end_call\n");
  expect(await run.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("[end of call: ended]") });
});

test("Ctrl-C lets a running write finish", async () => {
  const run = holdline(project({ "bot.mjs": BOT }), ["chat", "bot.mjs"]);
  run.child.stdin.write("book\nyes\n");
  await until(() => run.output.stdout.includes("[write book: running]"));
  run.child.kill("SIGINT");
  expect(await run.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("[write book: done]") });
});

test("--llm-url and --llm-model name the model, and nothing else is asked of it", async () => {
  const mock = await mockOpenAI({
    apiKey: undefined,
    chat: { calls: [{ name: "opening_hours", arguments: { day: "Saturday" } }] },
  });
  const { talk } = await chat("When?\n", ["--llm-url", mock.url, "--llm-model", "small"], project());
  expect(talk.at(-1)).toBe("bot> On Saturday we are open from ten to two.");
  expect(mock.requests.map(({ body }) => body.model)).toEqual(["small"]);
});

test("a bot function that fails gives its error and exit code 1", async () => {
  const folder = project({ "bot.mjs": 'export default () => { throw new Error("No such tenant"); };' });
  expect(await chat("hello\n", [], folder)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("No such tenant"),
  });
});

test.each([
  [[], /Give one bot file, as in: holdline chat/],
  [["bot.mjs", "--llm-url", "http://127.0.0.1:1"], /needs a model/],
  [["bot.mjs", "--port", "1"], /Unknown option '--port'/],
])("chat %j is refused", async (args, message) => {
  expect(await holdline(project(), ["chat", ...args]).ended).toEqual(oneLine(message));
});
