import { describe, expect, test } from "@jest/globals";
import { refused, reply } from "holdline";
import { ask, clock, dial, phrases, slowRead, speech, use } from "../scenarios/helpers.js";

const withRun = (result: (call: any) => unknown) =>
  dial(
    { tools: [slowRead(0, { result: (_: unknown, { call }: any) => result(call) }).tool] },
    [use("look"), "Go on."],
    {
      transfer() {},
    },
  );

describe.each([
  ["end", (call: any) => call.end(), "ended"],
  ["transfer", (call: any) => call.transfer("+15550100"), "transferred"],
])("call.%s() in a read", (_name, leave, reason) => {
  test("does nothing once the read was cancelled, nor do say and collectDigits", async () => {
    const call = await withRun(async (call) => {
      await clock.sleep(3000);
      leave(call);
      call.say("Goodbye.");
      await call.collectDigits({ prompt: "Rate us." });
    });
    await call.says("that is all");
    await clock.advance(1000);
    await call.says("no wait please");
    await clock.advance(20_000);
    expect([speech(call), call.endReason]).toEqual([["Go on."], undefined]);
  });

  test.each([
    ["throws", () => Promise.reject(new Error("down")), phrases.failure],
    ["returns an error", () => new Error("down"), phrases.failure],
    ["times out", () => clock.sleep(6000), phrases.timeout],
  ])("is dropped if the read then %s", async (_how, then, sentence) => {
    const call = await withRun((call) => (leave(call), then()));
    expect(await ask(call, "that is all")).toBe(sentence);
    await clock.advance(10_000);
    expect(call.endReason).toBeUndefined();
  });

  test("acts after a refusal", async () => {
    const call = await withRun((call) => (leave(call), Promise.reject(refused("I cannot help."))));
    expect(await ask(call, "that is all")).toBe("I cannot help.");
    await clock.advance(3000);
    expect(call.endReason).toBe(reason);
  });

  test("works later on a call that the read kept, whose state is shared", async () => {
    let kept: any;
    const call = await withRun((call) => ((kept = call), (call.state = { seen: true }), reply("Noted.")));
    await ask(call, "that is all");
    kept.say("Goodbye.");
    leave(kept);
    await clock.advance(5000);
    expect([speech(call), call.endReason, call.call.state]).toEqual([["Noted.", "Goodbye."], reason, { seen: true }]);
  });
});

test("a transfer with no number fails the read that asked", async () => {
  const call = await withRun((call) => (call.transfer(""), reply("One moment.")));
  expect([await ask(call, "get me a person"), call.errors]).toEqual([
    phrases.failure,
    [expect.stringContaining("needs a number")],
  ]);
});
