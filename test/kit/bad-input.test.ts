import { defineBot } from "holdline";
import { scriptedModel, testCall, VirtualClock } from "holdline/testing";

const bot = defineBot({});

test.each<[any, RegExp]>([
  [{ model: ["Hi."] }, /cannot have `model`. The keys are: llm, .*clock/],
  [null, /options of testCall\(\) must be an object/],
  [{ llm: "Hello" }, /`llm` must be a service or a script/],
  [{ llm: [], clock: 1 }, /`clock` must be a VirtualClock/],
  [{ llm: [], transport: "sip" }, /`transport` must be "browser" or "twilio"/],
  [{ llm: [], tts: {} }, /`tts` must be a function/],
  [{ llm: ["Hi.", { toolCalls: [] }] }, /Step 2 .* cannot have `toolCalls`. The keys are: delayMs, text, calls, fails/],
  [{ llm: [{ calls: [{ name: "pay", args: {} }] }] }, /`calls.0` cannot have `args`. The keys are: name, arguments/],
  [{ llm: [{ fails: true }] }, /`fails` must be "error" or "hang"/],
])("testCall refuses %j", async (options, message) => {
  await expect(testCall(bot, options)).rejects.toThrow(message);
});

test("scriptedModel refuses what is no script", () => {
  expect(() => scriptedModel("Hi." as any)).toThrow("a function or a list of steps");
});

test("a wrong step from a function is named in errors", async () => {
  const call = await testCall(bot, { llm: () => ({ toolCalls: [] }) as any });
  await call.types("Hello");
  await call.listen();
  expect(call.errors[0]).toContain("cannot have `toolCalls`");
});

test("presses takes a number, and the caller's other acts name a wrong argument", async () => {
  const call = await testCall(bot, { llm: ["Okay."] });
  await call.presses(12);
  expect(await call.listen()).toBe("Okay.");
  expect(call.requests[0].messages.at(-1)!.content).toMatch(/1\s*2/);
  for (const act of ["says", "types", "presses"]) await expect(call[act]()).rejects.toThrow(`${act}() takes`);
});

test.each<any>([undefined, NaN, "5"])("the clock refuses %p as a time, and stays where it was", async (ms) => {
  const clock = new VirtualClock();
  clock.after(10, () => {});
  await expect(clock.advance(ms)).rejects.toThrow("clock.advance() takes a finite number");
  await expect(clock.sleep(ms)).rejects.toThrow("clock.sleep() takes");
  expect(() => clock.stall(ms)).toThrow("clock.stall() takes");
  expect([clock.now(), clock.pendingTimers]).toEqual([0, 1]);
});

test("a transfer with no `transfer` option names it", async () => {
  const call = await testCall(bot, { llm: [] });
  call.call.transfer("+15550100");
  await call.clock.advance(1000);
  expect(call.errors).toEqual([expect.stringContaining("Give testCall a `transfer` option")]);
});
