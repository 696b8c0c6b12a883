import { setTimeout } from "node:timers/promises";
import { defineBot, reply, tool } from "holdline";
import { toolPicker } from "holdline/local";
import { openaiLlm } from "holdline/openai";
import { testCall, VirtualClock } from "holdline/testing";
import { startMockOpenAI } from "../support/mock-openai.js";

const hours = {
  name: "opening_hours",
  description: "Use when the caller asks when we are open.",
  examples: ["What are your opening hours?"],
  run: () => reply("We open at nine."),
};
const bot = (options = {}) => defineBot({ tools: [tool(hours)], ...options });

async function ask(source, options = {}) {
  const call = await testCall(source, options);
  await call.says("What are your opening hours?");
  const answer = await call.listen();
  await call.hangUp();
  return { answer, errors: call.errors };
}

describe("the tool picker", () => {
  beforeAll(() => toolPicker().prepare!(), 300_000);

  test.each([
    ["the bot's llm", () => ask(bot({ llm: toolPicker() }))],
    ["the llm option", () => ask(bot(), { llm: toolPicker() })],
    ["the default", () => ask(bot())],
    ["a bot function's default", () => ask(async () => bot())],
  ])("answers as %s", async (_as, run) => {
    expect(await run()).toEqual({ answer: "We open at nine.", errors: [] });
  });

  test("answers as the fallback", async () => {
    const { answer, errors } = await ask(bot({ fallback: { llm: toolPicker() } }), { llm: [{ fails: "error" }] });
    expect([answer, errors.length]).toEqual(["We open at nine.", 1]);
  });
});

describe("waitForModel", () => {
  test("holds time for a model that is slow in real time", async () => {
    const llm = {
      name: "Slow",
      async *stream() {
        await setTimeout(300);
        yield { type: "text", text: "Nine." };
      },
    };
    expect(await ask(bot({ llm }), { waitForModel: true })).toEqual({ answer: "Nine.", errors: [] });
  });

  test("holds time for openaiLlm", async () => {
    const mock = await startMockOpenAI({ chat: () => ({ text: "Nine." }) });
    const result = await ask(bot({ llm: openaiLlm({ baseUrl: mock.url }) }), { waitForModel: true });
    await mock.close();
    expect(result).toEqual({ answer: "Nine.", errors: [] });
  });

  test("lets a hung model reach its deadline", async () => {
    const stream = () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) });
    const { errors } = await ask(bot({ llm: { name: "Hung", timeoutSecs: 0.05, stream } }), { waitForModel: true });
    expect(errors[0]).toMatch(/Hung.*took more than 0.05 s/);
  });

  test("leaves a script on the virtual clock", async () => {
    const llm = [{ delayMs: 1000, text: "Nine." }];
    expect(await ask(bot(), { llm, waitForModel: true })).toEqual({ answer: "Nine.", errors: [] });
  });
});

test("a tool's real I/O inside clock.waitFor does not time out", async () => {
  const clock = new VirtualClock();
  const run = async () => reply(await clock.waitFor(setTimeout(300, "At ten.")));
  const llm = [{ calls: [{ name: "opening_hours" }] }];
  expect(await ask(bot({ tools: [tool({ ...hours, run })] }), { clock, llm })).toEqual({
    answer: "At ten.",
    errors: [],
  });
});
