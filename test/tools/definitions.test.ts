import { expect, test } from "@jest/globals";
import { defineBot, endCallTool, english, reply, tool, transferTool } from "holdline";
import { testCall } from "holdline/testing";
import { z } from "zod";

const read = { name: "look", description: "Use to look.", run: () => "ok" };
const write = { ...read, effect: "write", readBack: () => "Shall I?" };
const parameters = z.object({ day: z.string() });

function expectOneLine(make: () => unknown, pattern: RegExp) {
  expect(make).toThrow(pattern);
  expect(make).toThrow(/^[^\n]{20,250}$/);
}

test.each<[string, unknown, RegExp]>([
  ["no options", undefined, /tool\(\).*object of options/],
  ["no name", { ...read, name: undefined }, /`name` must be .*letters/],
  ["a name with a space", { ...read, name: "look up" }, /"look up".*`name` must be .*letters/],
  ["no description", { ...read, description: " " }, /"look".*`description` must be/],
  ["no run", { ...read, run: undefined }, /`run` is missing\. Give it/],
  ["a misspelt option", { ...read, timeoutSec: 3 }, /no option `timeoutSec`\. Did you mean `timeoutSecs`/],
  ["a misspelt error", { ...read, errors: { timeOut: "Sorry." } }, /no option `errors\.timeOut`/],
  ["an unknown effect", { ...read, effect: "delete" }, /`effect` must be "read" or "write"/],
  ...[0, -1, Infinity, NaN, "5"].map((timeoutSecs): [string, unknown, RegExp] => [
    `a deadline of ${timeoutSecs}`,
    { ...read, timeoutSecs },
    /`timeoutSecs` must be a number of seconds/,
  ]),
  [
    "both spellings of the deadline",
    { ...read, timeoutSecs: 1, timeout_secs: 1 },
    /`timeoutSecs` and `timeout_secs`.*Keep one/,
  ],
  [
    "both spellings of cancelling",
    { ...read, cancelOnInterruption: false, cancel_on_interruption: false },
    /`cancel_on_interruption`.*Keep one/,
  ],
  ["background: true", { ...read, background: true }, /`background` must be \{ say/],
  ["a filler that is a number", { ...read, filler: 3 }, /`filler` must be a line, a list/],
  ["a write with no readBack", { ...write, readBack: undefined }, /write needs `readBack`\. Give it/],
  ["a readBack that is text", { ...write, readBack: "Shall I?" }, /`readBack` must be a function/],
  ["a cancellable write", { ...write, cancelOnInterruption: true }, /never cancelled\. Remove/],
  ["a read with reconcile", { ...read, reconcile() {} }, /`reconcile` is for writes\. Add effect/],
  ["a write in the browser", { ...write, run: undefined, client: true }, /`client` tool cannot.*on the server/],
  ["issued naming no parameter", { ...read, parameters, issued: ["slot_id"] }, /`issued` names "slot_id".*Use: day/],
  ["pii naming no parameter", { ...read, parameters, pii: ["Day"] }, /`pii` names "Day".*Use: day/],
  ["parameters that are no object", { ...read, parameters: z.string() }, /`parameters` must be z\.object/],
  ["a bare zod shape", { ...read, parameters: { day: z.string() } }, /`parameters` must be z\.object/],
  ["a z.date()", { ...read, parameters: z.object({ day: z.date() }) }, /z\.iso\.date\(\)/],
  [
    "a JSON Schema with an unknown type",
    { ...read, parameters: { type: "object", properties: { a: { type: "str" } } } },
    /`parameters`.*str/,
  ],
])("tool() with %s names the cause and the cure", (_name, options, pattern) => {
  expectOneLine(() => tool(options as any), pattern);
});

test.each<[string, unknown, RegExp]>([
  ["no options", undefined, /defineBot\(\).*object of options/],
  ["a misspelt option", { instruction: "Hi" }, /Did you mean `instructions`/],
  ["a plain object as a tool", { tools: [read] }, /`tools\.0` must be made with tool\(\)/],
  ["tools by name", { tools: { look: tool(read) } }, /`tools` must be a list/],
  ["two tools of one name", { tools: [tool(read), tool(read)] }, /two tools are named "look"\. Rename/],
  ["a model's name as llm", { llm: "gpt-4.1" }, /`llm` must be a service, such as openaiLlm\(\)/],
  ["a wrong fallback", { fallback: { tts: {} } }, /`fallback\.tts` must be a service/],
  ["an unknown preset", { pacing: "fast" }, /`pacing` must be "patient" or "eager"/],
  [
    "a negative pacing number",
    { pacing: { firstFillerSecs: -1 } },
    /`pacing\.firstFillerSecs` must be a number of seconds/,
  ],
  ["no tool steps", { maxToolSteps: 0 }, /`maxToolSteps` must be a whole number, 1 or more/],
  ["an endless call", { maxCallSecs: Infinity }, /`maxCallSecs` must be .*at most/],
  ["instructions past the budget", { instructions: "Be kind. ".repeat(4000) }, /Raise `contextTokens`, or shorten/],
  ["a language by name", { language: "fr" }, /`language` must be an object like `english`/],
  [
    "a language with a phrase missing",
    { language: { ...english, phrases: { ...english.phrases, idle: undefined } } },
    /`language\.phrases\.idle`/,
  ],
])("defineBot() with %s names the cause and the cure", (_name, options, pattern) => {
  expectOneLine(() => defineBot(options as any), pattern);
});

test("the ready-made tools and reply() check what they are given", () => {
  expectOneLine(() => transferTool({} as any), /transferTool\(\): `to` must be/);
  expectOneLine(() => endCallTool({ says: "Bye." } as any), /Did you mean `say`/);
  expectOneLine(() => reply({ say: "Hi" } as any), /needs the sentence to say/);
});

test("testCall() says what it lacks", async () => {
  await expect(testCall({ greeting: "Hi" } as any)).rejects.toThrow(/not a bot\. Make one with defineBot/);
});
