import { expect, jest, test } from "@jest/globals";
import { defineBot, reply, tool } from "../../src/index.js";
import { memoryJournal, testCall } from "../../src/testing/index.js";

test.each([
  ["one journal", memoryJournal(), 1],
  ["a journal each", undefined, 2],
])("a write with a key of its own, in two calls with %s", async (_name, journal, runs) => {
  const run = jest.fn(() => reply("It is paid."));
  const options = { name: "pay", description: "Pays.", readBack: () => "Shall I pay?", idempotencyKey: () => "bill-1" };
  const bot = defineBot({ tools: [tool({ ...options, effect: "write", run, reconcile: () => reply("It is paid.") })] });
  for (let count = 0; count < 2; count++) {
    const call = await testCall(bot, { journal, llm: [{ calls: [{ name: "pay" }] }, "Anything else?"] });
    for (const words of ["Pay my bill", "yes"]) {
      await call.says(words);
      await call.listen();
    }
    await call.hangUp();
  }
  expect(run).toHaveBeenCalledTimes(runs);
});
