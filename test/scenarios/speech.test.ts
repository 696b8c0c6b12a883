import { expect, test } from "@jest/globals";
import { ask, clock, contents, dial, expectBetween, lastRequest, LIST, soundOf, until } from "./helpers.js";

test.each([
  ["JSON", 'It is free. {"slot": {"at": "3"}} Take it.'],
  ["think tags", "<think>Check first.</think>It is free. Take it."],
  ["a tagged tool call", 'It is free. <tool_call>{"name":"x"}</tool_call> Take it.'],
  ["markdown", "## It is **free**.\n- Take `it`."],
])("%s in the text, cut at every offset, gives the same plain speech", async (_name, text) => {
  let cut = 0;
  const call = await dial({}, () => ({ text: [text.slice(0, cut), text.slice(cut)] }));
  for (; cut <= text.length; cut++) {
    const before = call.sounds.length;
    await call.types("is it free");
    await call.listen();
    expect(call.sounds.slice(before).map((sound) => sound.text)).toEqual(["It is free.", "Take it."]);
  }
});

test("'mm' at 1, 'yeah' at 3 and 'ok' at 5 over a list: speech goes on", async () => {
  const call = await dial({ greeting: LIST }, []);
  for (const [ms, word] of [
    [1000, "mm"],
    [3000, "yeah"],
    [5000, "ok"],
  ] as const) {
    await until(ms);
    await call.says(word);
  }
  expect(await call.listen()).toBe(LIST);
  expect(call.sounds).toHaveLength(1);
  expect([call.clearsMs, call.requests]).toEqual([[], []]);
});

test("a lone 'stop' over a list stops it", async () => {
  const call = await dial({ greeting: LIST }, ["Of course."]);
  await until(1000);
  expect(await ask(call, "stop")).toMatch(/^We have red[^.]* Of course\.$/);
  expectBetween(soundOf(call, "We have").endMs, 1000, 1800);
});

test.each([
  ["after it", 1800],
  ["over its last word", 1300],
])("'yeah' to a question is an answer, %s", async (_name, ms) => {
  const call = await dial({ greeting: "Would you like a slot?" }, ["Which day?"]);
  await until(ms);
  expect(await ask(call, "yeah")).toMatch(/Which day\?$/);
  expect(contents(lastRequest(call), "user")).toEqual(["yeah"]);
});

test.each([
  [["March", "the fourth", "nineteen eighty five"]],
  [["zero three", "zero four", "eighty five"]],
  [["It's the 4th", "of March", "1985."]],
  [["My date of birth is March", "fourth", "1985"]],
])("a birth date in three groups with 0.6 s gaps is one turn: %j", async (groups) => {
  const call = await dial({ greeting: "What is your date of birth?" }, ["Thank you."]);
  await call.listen();
  for (const group of groups) {
    await call.says(group);
    await clock.advance(600);
  }
  expect(await call.listen()).toBe("Thank you.");
  expect(call.requests.map((request) => contents(request, "user"))).toEqual([[groups.join(" ")]]);
});
