import { expect, test } from "@jest/globals";
import { type Language, english, notFound, refused, reply } from "holdline";
import type { ToolMock } from "holdline/testing";
import { z } from "zod";
import { ask, book, dial, diary, lastRequest, outcomes, phrases, SLOT, slowRead, use } from "../scenarios/helpers.js";

async function runWith(run: ToolMock["run"], later: string[] = [], options: object = {}) {
  const script = [use("look"), ...later, "Bye."];
  const call = await dial({ tools: [slowRead(0, options).tool] }, script, { mockTools: { look: { run } } });
  const said = await ask(call, "find me a slot");
  const requests = call.requests.length;
  await ask(call, "that is all then");
  return { call, said, requests, outcome: outcomes(lastRequest(call))[0] };
}

test("a reply is heard with no second request, and the model sees its silent data", async () => {
  const silent = { slot_id: "slot_93" };
  expect(await runWith(() => reply(SLOT, { silent }))).toMatchObject({
    said: SLOT,
    requests: 1,
    outcome: { say: SLOT, silent },
  });
});

test("a reply with runLlm is followed by the model's words", async () => {
  const { said } = await runWith(() => reply(SLOT, { runLlm: true }), ["Does that suit?"]);
  expect(said).toBe(`${SLOT} Does that suit?`);
});

test.each([
  ["not_found", notFound],
  ["refused", refused],
])("a thrown %s is heard and seen, and is no error", async (status, make) => {
  const { call, ...rest } = await runWith({ throws: make("Nothing is open.") });
  expect(rest).toEqual({ said: "Nothing is open.", requests: 1, outcome: { status, say: "Nothing is open." } });
  expect(call.errors).toEqual([]);
});

test.each([[new Error("ECONNREFUSED db-7")], ["ECONNREFUSED db-7"]])(
  "the detail of a throw goes only to the log: %p",
  async (thrown) => {
    const { call, said, outcome } = await runWith({ throws: thrown }, [], {
      errors: { failure: "The diary is down." },
    });
    expect([said, outcome]).toEqual(["The diary is down.", { status: "failed", say: "The diary is down." }]);
    expect(call.errors).toEqual([expect.stringContaining("ECONNREFUSED db-7")]);
    expect(JSON.stringify(call.requests)).not.toContain("ECONNREFUSED");
  },
);

test("a reply that is only JSON is left to the model", async () => {
  expect((await runWith(() => reply('{"slot":3}'), [SLOT])).said).toBe(SLOT);
});

test("the model may correct arguments that fail the schema", async () => {
  const look = slowRead(0, { parameters: z.object({ n: z.number(), day: z.string().default("Monday") }) });
  const call = await dial({ tools: [look.tool] }, [use("look", { n: "two" }), use("look", { n: 2 })]);
  expect(await ask(call, "find me a slot")).toBe(SLOT);
  expect(look.runs.map(({ args }) => args)).toEqual([{ n: 2, day: "Monday" }]);
});

test("a batch runs in parallel, speaks its replies in call order, then runs the model once", async () => {
  const reads = [
    slowRead(900, { name: "a", result: () => reply("First.") }),
    slowRead(500, { name: "b", result: () => ({ n: 1 }) }),
    slowRead(0, { name: "c", result: () => reply("Second.") }),
  ];
  const calls = reads.map(({ tool }) => ({ name: tool.name }));
  const call = await dial({ tools: reads.map(({ tool }) => tool) }, [{ calls }, "Third."]);
  await call.types("find me a slot");
  expect(await call.listen()).toBe("First. Second. Third.");
  expect(reads.map(({ runs }) => runs[0].startMs)).toEqual([0, 0, 0]);
});

test("two calls that fail alike get one apology", async () => {
  const call = await dial({ tools: [slowRead(Infinity).tool] }, [{ calls: [{ name: "look" }, { name: "look" }] }]);
  expect(await ask(call, "find me a slot")).toBe(phrases.timeout);
});

test("silent ids are cut from the model's text, and a label beside one is not", async () => {
  const silent = { slot_id: "slot_93", roomId: "rm-7f2", label: "Tuesday" };
  const { said } = await runWith(
    () => reply("Found.", { silent, runLlm: true }),
    ["It is slot_93 on Tuesday in rm-7f2 upstairs."],
  );
  expect(said).toBe("Found. It is on Tuesday in upstairs.");
});

test("a silent id in the author's own sentence is spoken", async () => {
  const { said } = await runWith(() => reply("Your code is AB12X.", { silent: { order_id: "AB12X" } }));
  expect(said).toBe("Your code is AB12X.");
});

test("TTS gets the spoken form", async () => {
  const { call } = await runWith(() => reply("That is $12.05."));
  expect(call.sounds[0].text).toBe("That is twelve dollars and five cents.");
});

test("schemas go in the tool list, never the prompt", async () => {
  const look = slowRead(0, { parameters: z.object({ weekday: z.string() }) });
  const call = await dial({ tools: [look.tool], instructions: "You book visits." }, ["Hello."]);
  await ask(call, "good morning to you");
  const { messages, tools } = lastRequest(call);
  expect(messages[0].content).toContain("You book visits.");
  expect([JSON.stringify(messages).includes("weekday"), JSON.stringify(tools).includes("weekday")]).toEqual([
    false,
    true,
  ]);
});

test("another language gives the fillers, the failures, the spoken form and consent", async () => {
  const language: Language = {
    ...english,
    phrases: { ...phrases, working: ["Je regarde.", "Voyons."], timeout: "Cela prend trop de temps." },
    toSpoken: (text) => text.replace("3", "trois"),
    classifyConsent: (text) => (text === "oui" ? "yes" : "no"),
  };
  const backend = diary(0, { readBack: () => "Mardi 3, d'accord?", result: () => reply("C'est fait.") });
  const tools = [slowRead(Infinity, { timeoutSecs: 2 }).tool, backend.tool];
  const call = await dial({ language, tools }, [use("look"), book("Mardi")]);
  for (const words of ["cherchez une place", "prenez mardi alors", "oui"]) await ask(call, words);
  expect(call.sounds.map(({ text }) => text).join(" ")).toBe(
    "Je regarde. Cela prend trop de temps. Mardi trois, d'accord? C'est fait.",
  );
});
