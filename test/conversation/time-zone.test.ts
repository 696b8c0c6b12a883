import { expect, test } from "@jest/globals";
import { defineBot } from "holdline";
import { VirtualClock } from "holdline/testing";
import { toHistory } from "../../src/providers/anthropic/history.js";
import { ask, contents, dial, lastRequest } from "../scenarios/helpers.js";

async function callAt(time: string, options = {}) {
  const clock = new VirtualClock(new Date(time));
  const bot = { instructions: "Be brief.", timeZone: "America/Los_Angeles", idleSecs: 3000, ...options };
  const call = await dial(bot, () => "Right.", { clock });
  await ask(call, "what day is it");
  return { call, clock };
}

test("6 PM on Friday in Los Angeles is Friday, though it is Saturday in UTC", async () => {
  const { call } = await callAt("2027-03-06T02:00:00Z");
  expect(contents(lastRequest(call), "system")).toEqual([
    "Be brief.\n\nThis is a voice call. Today is Fri Mar 05 2027. The call began at 6:00 PM, in the time zone America/Los_Angeles.",
  ]);
});

test.each([
  ["midnight", "2027-03-06T07:59:00Z", 120_000, "Today is Sat Mar 06 2027, and it is now 12:01 AM."],
  ["a change of the clocks", "2027-03-14T09:55:00Z", 660_000, "Today is Sun Mar 14 2027, and it is now 3:06 AM."],
])("past %s the model is told, and the earlier request stays a prefix", async (_, start, ms, note) => {
  const { call, clock } = await callAt(start);
  const before = lastRequest(call).messages;
  await clock.advance(ms);
  await ask(call, "and now");
  const { messages } = lastRequest(call);
  expect(messages.slice(0, before.length)).toEqual(before);
  expect(messages.slice(-2).map(({ content }) => content)).toEqual([note, "and now"]);
});

test("the new day outlasts a summary", async () => {
  const { call, clock } = await callAt("2027-03-06T07:59:00Z", { contextTokens: 400 });
  await clock.advance(120_000);
  for (let turn = 0; turn < 20; turn++) {
    await call.types(`This is question ${turn}, about what is free in the diary next week`);
    await call.listen();
    expect(JSON.stringify(lastRequest(call).messages)).toContain("Sat Mar 06");
  }
});

test("Anthropic gets the time apart from the instructions, which all calls then share in its cache", async () => {
  const { call } = await callAt("2027-03-06T02:00:00Z");
  const { system } = toHistory(lastRequest(call).messages);
  expect(system.map(({ text }) => text)).toEqual(["Be brief.", expect.stringContaining("6:00 PM")]);
});

test.each(["Los Angeles", "", 8])("the time zone %j is refused", (timeZone: any) => {
  expect(() => defineBot({ timeZone })).toThrow(/timeZone.*IANA/);
});
