import { beforeAll, describe, expect, test } from "@jest/globals";
import { energy } from "./bots/energy.js";
import { restaurant } from "./bots/restaurant.js";
import { picker, ring } from "./phone.js";

beforeAll(() => picker.prepare!(), 300_000);

/** Lines are parted by a bar. */
const linesOf = (script: string) => script.split("|");

describe("a restaurant", () => {
  test.each([
    [
      "Hi, I'd like a table for four on Friday at seven.|The booth please.|Johnson.|No.|Yes.",
      "4 2027-03-05 19:00 indoor in a booth Johnson false",
    ],
    [
      "have you got a table tomorrow night|there's five of us|half seven|the window one|put it under priya shah|yes we do|no it's priya sharma|yes",
      "5 2027-03-04 19:30 indoor by the window Priya Sharma true",
    ],
    [
      "Can I book a table?|Me and my wife.|This Saturday.|Quarter to eight.|What time do you close?|The second.|Ann Fox|Yes.|No, without the high chair.|Yes.",
      "2 2027-03-06 19:45 indoor in a booth Ann Fox false",
    ],
    [
      "Table for two tonight at 8:30 on the patio, under the name Lee, no high chair.|Either is fine.|Actually make it three people.|Booth.|Yes.",
      "3 2027-03-03 20:30 patio in a booth Lee false",
    ],
    [
      "I want a table for twenty people on the 12th|ten then|six thirty|None of those.|What about nine o'clock?|window|its garcia g a r c i a|not needed|yes",
      "10 2027-03-12 21:00 indoor by the window Garcia false",
    ],
    [
      "A table for two adults and two children at 6 tomorrow.|The first.|Smith.|Yes please.|No, Friday at eight.|Booth.|Yes.",
      "4 2027-03-05 20:00 indoor in a booth Smith true",
    ],
  ])("reserves after %j", async (script, table) => {
    const { bot, reserved } = restaurant();
    expect(await (await ring(bot)).says(...linesOf(script))).toBe("It's reserved.");
    expect(reserved.map((each) => Object.values(each).join(" "))).toEqual([table]);
  });

  test.each([
    ["I need to cancel|A B one two three|no, A B one two four|yes", "AB124"],
    ["Please cancel reservation ZZ999|kay el four five six|yes", "KL456"],
    ["Cancel my table for four on Friday at seven.|it's mn789|yes", "MN789"],
  ])("cancels after %j", async (script, code) => {
    const { bot, cancelled } = restaurant();
    await (await ring(bot)).says(...linesOf(script));
    expect(cancelled).toEqual([code]);
  });

  test("does not take a stray word at the read-back for the name", async () => {
    const phone = await ring(restaurant().bot);
    await phone.says("Table for two tonight at eight.", "Booth.", "Lee.", "No.");
    expect(await phone.says("no, outside")).toMatch(/won't do that/);
  });
});

describe("an energy supplier", () => {
  const account = "four eight two nine one three|nine oh two one oh";
  test.each([
    [
      `Pay my bill.|${account}|125.50|by card|Yes.`,
      ["payBill", { amount: 125.5, method: "credit_card", emailReceipt: false }],
    ],
    [
      "I want to pay fifty dollars by bank transfer and email me a receipt|keys 482913|keys 90210|no, sixty|yes",
      ["payBill", { amount: 60, method: "bank_transfer", emailReceipt: true }],
    ],
    [
      `I have a meter reading|${account}|electric|four five one two oh|Monday|no, it's gas|yes`,
      ["submitReading", { fuel: "gas", reading: 45120, takenOn: "2027-03-01" }],
    ],
    [
      `what plans are there|I'll take the night owl|${account}|the first of next month|no, the green one|yes`,
      ["switchPlan", { planId: "pl_a", startDate: "2027-04-01" }],
    ],
    [
      `Switch me to another plan starting Monday|${account}|the cheapest|yes`,
      ["switchPlan", { planId: "pl_b", startDate: "2027-03-08" }],
    ],
    [
      "the lights went out in my whole street|6 0 6 1 4|a tree fell on the line|five five five one two three four five six seven|yes",
      ["reportFault", { zipCode: "60614", details: "a tree fell on the line", callbackPhone: "555-123-4567" }],
    ],
  ])("writes once after %j", async (script, write) => {
    const { bot, done } = energy();
    await (await ring(bot)).says(...linesOf(script));
    expect(done).toMatchObject([write]);
  });

  test("goes on with the request after a wrong account number, and reads a plain result with no id", async () => {
    const phone = await ring(energy().bot);
    expect(await phone.says("How much is my bill?", "111111", "90210")).toMatch(/can't find/);
    expect(await phone.says("Sorry, it's 482913.")).toBe(
      "I have your account. The balance is $84.20, the due date is 2027-03-15 and autopay: no.",
    );
  });
});
