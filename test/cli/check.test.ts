import { resolve } from "node:path";
import { defineBot } from "holdline";
import { z } from "zod";
import { reviewBot } from "../../src/bot/review.js";
import { simpleTool, until } from "../server/helpers.js";
import { FIRST_BOT, holdline, mockOpenAI, oneLine, project, serving } from "./helpers.js";

const withTool = (options) => ({ tools: [simpleTool("find", { run() {}, ...options })] });
const withTools = (length) => ({ tools: Array.from({ length }, (_, at) => simpleTool(`tool_${at}`, { run() {} })) });
const words = (count) => "word ".repeat(count);
const write = { effect: "write", readBack: () => "Sure?" };

test.each([
  [
    /"find".*when to call/,
    withTool({ description: "Finds orders. Never guess." }),
    withTool({ description: "Call this for an order, not a return." }),
  ],
  [
    /"find".*when not to call/,
    withTool({ description: "Use when asked." }),
    withTool({ description: "Use only when asked." }),
  ],
  [/"find".*filler.*8 words/, withTool({ filler: ["Looking.", words(8)] }), withTool({ filler: words(7) })],
  [
    /"find".*timeout sentence has 20 words/,
    withTool({ errors: { timeout: words(20) } }),
    withTool({ errors: { timeout: words(19) } }),
  ],
  [/"find".*no `reconcile`/, withTool(write), withTool({ ...write, reconcile() {} })],
  [/has 9 tools/, withTools(9), withTools(8)],
  [
    /hold a schema/,
    { instructions: 'Tools: {"type": "object", "properties": {}}' },
    { instructions: "Ask for the type: flat or house. Parameters: none." },
  ],
  [
    /"lookup", which the bot does not have/,
    withTool({ parameters: z.object({ id: z.string().meta({ from: "lookup" }) }) }),
    withTool({}),
  ],
])("the review finds %s, and nothing once it is put right", (finding, wrong, right) => {
  expect(reviewBot(defineBot(wrong))).toEqual([expect.stringMatching(finding)]);
  expect(reviewBot(defineBot(right))).toEqual([]);
});

test.each(["bots/clinic/bot.ts", "bots/support/bot.ts", "examples/first-bot.mjs"])("%s is clean", async (file) => {
  expect(await holdline(project(), ["check", resolve(file)]).ended).toEqual({
    code: 0,
    stdout: "Nothing to improve.\n",
    stderr: "",
  });
});

test("findings fail the command, and are warnings at start-up", async () => {
  const folder = project({ "bot.mjs": FIRST_BOT.replace(/"Use when.*"/, '"Gives the hours."') });
  const { code, stdout } = await holdline(folder, ["check", "bot.mjs"]).ended;
  const findings = stdout.trim().split("\n");
  expect([code, findings.length]).toEqual([1, 2]);

  const { output } = await serving(folder, ["bot.mjs"], (await mockOpenAI()).env);
  const logs = await until(() =>
    output.stderr
      .match(/^(.*\n){2}/)?.[0]
      .trim()
      .split("\n"),
  );
  expect(logs.map((line) => JSON.parse(line))).toMatchObject(findings.map((msg) => ({ level: 40, msg })));
});

test("a bot function is called once, with no caller", async () => {
  const folder = project({
    "good.mjs": 'import bot from "./bot.mjs"; export default async () => bot;',
    "needy.mjs": "export default (call) => call.params.tenant.bot;",
  });
  expect(await holdline(folder, ["check", "good.mjs"]).ended).toMatchObject({ code: 0 });
  expect(await holdline(folder, ["check", "needy.mjs"]).ended).toEqual(
    oneLine(/failed for a call with no number and no params/),
  );
});
