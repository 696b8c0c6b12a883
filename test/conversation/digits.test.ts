import { expect, test } from "@jest/globals";
import { reply } from "holdline";
import {
  ask,
  book,
  clock,
  dial,
  diary,
  expectBetween,
  fillers,
  never,
  phrases,
  slowRead,
  soundOf,
  use,
} from "../scenarios/helpers.js";

const prompt = "Key in your number.";

async function askForKeys(options: object = {}, then: () => unknown = () => reply("Thank you."), tool = {}) {
  const got: string[] = [];
  const result = async (_args: unknown, { call }: any) => (
    got.push(await call.collectDigits({ prompt, ...options })),
    then()
  );
  const look = slowRead(0, { result, ...tool });
  const call = await dial({ tools: [look.tool] }, [use("look"), "Bye."]);
  await call.types("I want to pay");
  expect(await call.listen()).toBe(prompt);
  return { call, got };
}

test.each([
  ["#", {}, "9071#"],
  ["maxDigits", { maxDigits: 4 }, "9071"],
  ["maxDigits, with a # from habit", { maxDigits: 4 }, "9071#"],
])("an entry ends at %s, and its keys do not reach the model", async (_name, options, keys) => {
  const { call, got } = await askForKeys(options);
  await call.presses(keys);
  expect(await call.listen()).toBe("Thank you.");
  await ask(call, "that is all then");
  expect(got).toEqual(["9071"]);
  expect(JSON.stringify(call.requests.map(({ messages }) => messages))).not.toMatch(/9071|DTMF/);
});

test("it pauses the tool's deadline, and plays no filler while the caller keys", async () => {
  const { call, got } = await askForKeys();
  for (const key of "9071#") {
    await clock.advance(4000);
    await call.presses(key);
  }
  expect([await call.listen(), got, fillers(call)]).toEqual(["Thank you.", ["9071"], []]);
});

test("it pauses the deadline of a tool whose filler is a function", async () => {
  const { call, got } = await askForKeys({}, undefined, { filler: () => "Checking." });
  await clock.advance(8000);
  await call.presses("9071#");
  expect([await call.listen(), got, call.errors]).toEqual(["Thank you.", ["9071"], []]);
});

test("an error that quotes the keys is logged without them", async () => {
  const { call } = await askForKeys({}, () => Promise.reject(new Error("GET /verify?pin=9071 gave 502")));
  await call.presses("9071#");
  await call.listen();
  expect(call.errors).toEqual([expect.stringContaining("GET /verify?pin=[private] gave 502")]);
});

test("the deadline and the fillers go on after the entry", async () => {
  const { call } = await askForKeys({}, never);
  await clock.advance(6000);
  await call.presses("1#");
  const keyedAt = clock.now();
  expect(await call.listen()).toBe(phrases.timeout);
  expectBetween(soundOf(call, "Sorry").startMs - keyedAt, 4900, 6000);
  expect(call.longestQuietMs(keyedAt)).toBeLessThanOrEqual(1500);
});

test("with no further key it gives the keys so far", async () => {
  const { call, got } = await askForKeys({ timeoutSecs: 3 });
  await call.presses("90");
  await clock.advance(3000);
  expect([got, await call.listen()]).toEqual([["90"], "Thank you."]);
});

test("a spoken turn cancels the read, and gives the keypad back", async () => {
  const { call, got } = await askForKeys();
  expect(await ask(call, "I do not have it")).toBe("Bye.");
  expect([got, call.errors]).toEqual([[], []]);
});

test("a hang-up during the entry leaves no timer", async () => {
  const { call, got } = await askForKeys();
  await call.hangUp();
  expect([got, call.errors, clock.pendingTimers]).toEqual([[], [], 0]);
});

test("a write may collect digits for longer than its deadline", async () => {
  const result = async (_args: unknown, { call }: any) =>
    reply(`Paid with ${(await call.collectDigits({ prompt })).length} keys.`);
  const call = await dial({ tools: [diary(0, { result }).tool] }, [book("Tuesday")]);
  await ask(call, "book me in");
  expect(await ask(call, "yes")).toBe(prompt);
  await clock.advance(8000);
  await call.presses("121#");
  expect(await call.listen()).toBe("Paid with 3 keys.");
});
