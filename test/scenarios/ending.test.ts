import { describe, expect, test } from "@jest/globals";
import { endCallTool, transferTool } from "holdline";
import {
  ask,
  clock,
  contents,
  dial,
  expectBetween,
  lastRequest,
  never,
  phrases,
  timesHeard,
  until,
  use,
} from "./helpers.js";

const FAREWELL = "Thanks for calling us, and have a lovely day.";
const farewell = { text: FAREWELL, ...use("end_call") };

describe("a farewell and an end-call in one response", () => {
  const bot = { tools: [endCallTool()] };

  test.each([0, 800])("the hang-up comes after the last mark, which takes %i ms", async (markDelayMs) => {
    const call = await dial(bot, [farewell], { markDelayMs });
    await call.types("that is all");
    await clock.advance(20_000, () => call.endReason !== undefined);
    expect(call.endReason).toBe("ended");
    expect(timesHeard(call, FAREWELL)).toBe(1);
    expectBetween(clock.now() - call.sounds.at(-1)!.endMs, markDelayMs, markDelayMs + 500);
  });

  test("a mark that never comes does not keep the line open", async () => {
    const call = await dial(bot, [farewell], { markDelayMs: Infinity });
    await call.types("that is all");
    await until(10_000);
    expect(call.endReason).toBe("ended");
  });

  test.each([1000, 2900])("'wait!' over it at %i ms: it is cancelled, and the model knows", async (ms) => {
    const call = await dial(bot, [farewell, "Yes, go on."]);
    await call.types("that is all");
    await until(ms);
    expect(await ask(call, "wait!")).toMatch(/Yes, go on\.$/);
    await until(40_000);
    expect(call.endReason).toBeUndefined();
    expect(contents(lastRequest(call), "system").at(-1)).toMatch(/Hanging up was called off/);
  });

  test("end-call repeated: one hang-up, and one goodbye", async () => {
    const call = await dial(bot, [{ calls: [{ name: "end_call" }, { name: "end_call" }] }]);
    const ends: string[] = [];
    call.call.on("end", (reason) => ends.push(reason));
    await call.types("that is all");
    await until(10_000);
    call.call.end();
    await until(50_000);
    expect([ends, call.errors]).toEqual([["ended"], []]);
    expect(timesHeard(call, phrases.goodbye)).toBe(1);
  });
});

describe("a transfer", () => {
  const bot = { tools: [transferTool({ to: "+15550100" })] };

  test("is made once, after its sentence was heard", async () => {
    const made: [string, number][] = [];
    const call = await dial(bot, [use("transfer_call")], { transfer: (to) => made.push([to, clock.now()]) });
    expect(await ask(call, "get me a person")).toBe(phrases.transferring);
    expect(made).toEqual([["+15550100", expect.any(Number)]]);
    expect(made[0][1]).toBeGreaterThanOrEqual(call.sounds.at(-1)!.endMs);
    expect(call.endReason).toBe("transferred");
  });

  test.each([
    ["the carrier refuses", () => Promise.reject(new Error("Twilio answered 400"))],
    ["the carrier never answers", never],
    ["the line cannot make", undefined],
  ])("that %s: the caller is told, and the call stays up", async (_name, transfer) => {
    const call = await dial(bot, [use("transfer_call"), "We open at nine."], { transfer });
    await call.types("get me a person");
    expect(await call.listen()).toBe(`${phrases.transferring} ${phrases.transferFailed}`);
    expect(call.longestQuietMs(0)).toBeLessThanOrEqual(1500);
    expect(await ask(call, "when do you open")).toBe("We open at nine.");
    expect(contents(lastRequest(call), "system").at(-1)).toMatch(/transfer failed/);
  });

  test("whose last mark never comes is still made, with no long quiet", async () => {
    const call = await dial(bot, [use("transfer_call")], { transfer() {}, markDelayMs: Infinity });
    await call.types("get me a person");
    await clock.advance(10_000, () => call.endReason !== undefined);
    expect(call.endReason).toBe("transferred");
    expect(call.longestQuietMs(0, clock.now())).toBeLessThanOrEqual(1500);
  });

  test("when the caller has already hung up: no request and no error", async () => {
    const made: string[] = [];
    const call = await dial(bot, [use("transfer_call")], { transfer: (to) => made.push(to) });
    await call.types("get me a person");
    await until(500);
    await call.hangUp();
    call.call.transfer("+15550100");
    await until(60_000);
    expect([made, call.errors, call.endReason]).toEqual([[], [], "hang-up"]);
  });
});
