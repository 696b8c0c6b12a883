import { expect, test } from "@jest/globals";
import { reply } from "holdline";
import { replay } from "holdline/testing";
import { z } from "zod";
import { record } from "../replay/helpers.js";
import { ask, dial, diary, outcomes, slowRead, use } from "../scenarios/helpers.js";

/** A search that issues `id`, a booking that takes it, and a model that says and sends what it was shown. */
function world(id: string | number, sent?: unknown) {
  const look = slowRead(0, { result: () => reply("Found.", { silent: { slots: [{ slot_id: id }] }, runLlm: true }) });
  const backend = diary(0, {
    parameters: z.object({ day: z.string(), slot_id: typeof id === "number" ? z.int().max(99_999) : z.string() }),
    issued: ["slot_id"],
  });
  const shown = (request) => outcomes(request)[0].silent.slots[0].slot_id;
  const script = [
    use("look"),
    (request) => `It is slot ${shown(request)} today.`,
    (request) => use("book", { day: "Friday", slot_id: sent ?? shown(request) }),
  ];
  return { bot: { tools: [look.tool, backend.tool] }, backend, script };
}

test.each([48213, "48213", 3, "555-01", "tiger", "4B"])(
  "the id %j is never spoken, and the tool gets it",
  async (id) => {
    const { bot, backend, script } = world(id);
    const call = await dial(bot, script);
    expect(await ask(call, "find me a slot")).toBe("Found. It is slot today.");
    for (const words of ["book that", "yes"]) await ask(call, words);
    expect([backend.runs.map(({ args }) => args.slot_id), call.errors]).toEqual([[id], []]);
  },
);

test("the model never sees a numeric id, and the same number is still spoken as a number", async () => {
  const { bot } = world(48213);
  const call = await dial(bot, [use("look"), "Found it.", "That is 48213 miles."]);
  await ask(call, "find me a slot");
  expect(JSON.stringify(call.requests)).not.toContain("48213");
  expect(await ask(call, "how far is it")).toBe("That is 48213 miles.");
});

test.each([
  [48213, (shown) => shown.toLocaleString("en-US")],
  ["48213", (shown) => shown.replace("_", " ")],
  ["48213", (shown) => shown.slice(4).toUpperCase()],
])("the stand-in for %j is not spoken when the model rewrites it", async (id, rewrite) => {
  const says = (request) => `It is slot ${rewrite(outcomes(request)[0].silent.slots[0].slot_id)} today.`;
  const call = await dial(world(id).bot, [use("look"), says]);
  expect(await ask(call, "find me a slot")).toBe("Found. It is slot today.");
});

test("a model that sends the real id is understood", async () => {
  const { bot, backend, script } = world(42, 42);
  const call = await dial(bot, script);
  for (const words of ["find me a slot", "book that", "yes"]) await ask(call, words);
  expect(backend.days).toEqual(["Friday"]);
});

test("an issued time keeps its form, since the model must read it", async () => {
  const { bot, script } = world("2027-03-05T09:00");
  const call = await dial(bot, script);
  await ask(call, "find me a slot");
  expect(outcomes(call.requests[1])[0].silent).toEqual({ slots: [{ slot_id: "2027-03-05T09:00" }] });
});

test("a call with a stand-in replays", async () => {
  const { bot, backend, script } = world(48213);
  const made = await record(bot, script, async (call) => {
    for (const words of ["find me a slot", "book that", "yes"]) await ask(call, words);
  });
  expect([backend.days, (await replay(made.recording, made.bot)).diff]).toEqual([["Friday"], undefined]);
});
