import { Readable } from "node:stream";
import { defineBot, english, refused, reply } from "holdline";
import { replay } from "holdline/testing";
import { z } from "zod";
import { record } from "../replay/helpers.js";
import {
  ask,
  book,
  dial,
  diary,
  fillers,
  lastRequest,
  outcomes,
  phrases,
  slowRead,
  use,
} from "../scenarios/helpers.js";

class Money {
  #cents = 5;
  get cents() {
    return this.#cents;
  }
}

describe.each([
  ["a 500 Response", () => new Response("no", { status: 500 }), "is a Response with status 500"],
  ["a 200 Response in a field", () => ({ answer: new Response("{}") }), "`answer` is a Response with status 200"],
  ["a promise in a field", () => ({ id: 1, rows: [Promise.reject(new Error("late"))] }), "`rows.0` is a promise"],
  ["a promise in silent", () => reply("Done.", { silent: { id: Promise.resolve(1) } }), "`silent.id` is a promise"],
  ["an error in a field", () => ({ error: new Error("down") }), "`error` is an error: down"],
  ["an error in a Map", () => new Map([["a", { why: new TypeError("bad") }]]), "`a.why` is an error: bad"],
  ["a stream", () => Readable.from(["a"]), "is a stream"],
  ["a function", () => ({ total: () => 5 }), "`total` is a function"],
  ["an object that shows nothing", () => ({ id: 1, price: new Money() }), "of the kind Money"],
])("%s as a result", (_what, result, error) => {
  test("fails a read, and replays so", async () => {
    const { call, bot, recording } = await record(
      { tools: [slowRead(0, { result }).tool] },
      [use("look")],
      async (call) => expect(await ask(call, "look it up")).toBe(phrases.failure),
    );
    expect(call.errors.join()).toContain(error);
    expect((await replay(recording, bot)).diff).toBeUndefined();
  });

  test("leaves a write unknown", async () => {
    const call = await dial({ tools: [diary(0, { result }).tool] }, [book("Monday")]);
    await ask(call, "book me in");
    expect(await ask(call, "yes")).toBe(phrases.unknown);
  });
});

test("dates, records with methods, circles and empty data are results", async () => {
  const row: any = { at: new Date(0), save() {}, none: {}, tags: new Set() };
  row.self = row;
  const call = await dial({ tools: [slowRead(0, { result: () => row }).tool] }, [use("look"), "Found."]);
  await ask(call, "look it up");
  const result = { at: "1970-01-01T00:00:00.000Z", none: {}, tags: [], self: "[circular]" };
  expect(outcomes(lastRequest(call))).toEqual([{ status: "ok", result }]);
});

describe("a repeated write with a made-up nested field", () => {
  const address = { type: "object", properties: { city: { type: "string" } } };
  const holding = (to, more = {}) => ({ type: "object", properties: { to }, ...more });
  async function runsFor(parameters, ...addresses) {
    const options = { parameters, readBack: ({ to }) => `Send it to ${to.city}?`, result: () => reply("Sent.") };
    const { tool, runs } = diary(0, options);
    const call = await dial(
      { tools: [tool] },
      addresses.map((to) => use("book", { to: { city: "Oslo", ...to } })),
    );
    for (const _ of addresses) if ((await ask(call, "send it")) !== "Sent.") await ask(call, "yes");
    return runs.length;
  }

  test.each([
    ["a zod object", z.object({ to: z.object({ city: z.string() }) })],
    ["a loose zod object", z.object({ to: z.looseObject({ city: z.string() }) })],
    ["a JSON Schema", holding(address)],
    ["a $ref", holding({ $ref: "#/$defs/address" }, { $defs: { address } })],
    ["an open JSON Schema", holding({ ...address, additionalProperties: true })],
  ])("runs once with %s", async (_what, parameters) => {
    expect(await runsFor(parameters, {}, { retry: true })).toBe(1);
    expect(await runsFor(parameters, { floor: 1 }, { note: { again: 2 } }, { city: "Bergen" })).toBe(2);
  });

  test("is a new write where the field changes, or where all fields are free", async () => {
    expect(await runsFor(holding({ ...address, additionalProperties: true }), { floor: 1 }, { floor: 2 })).toBe(2);
    expect(await runsFor(holding({ type: "object" }), {}, { floor: 2 })).toBe(2);
  });
});

describe("500 kB of text", () => {
  const HUGE = "1 ".repeat(250_000);

  test.each([
    ["reply", () => reply(HUGE), phrases.done, "done"],
    ["refusal", () => Promise.reject(refused(HUGE)), phrases.refused, "refused"],
  ])("in a write's %s changes no outcome, and the caller is told it", async (_what, result, line, state) => {
    let writes;
    const options = { tools: [diary(0, { result }).tool], onCallEnd: (end) => void (writes = end.writes) };
    const { call, bot, recording } = await record(options, [book("Monday")], async (call) => {
      await ask(call, "book me in");
      expect(await ask(call, "yes")).toBe(line);
    });
    expect([writes, call.errors]).toMatchObject([[{ state }], [expect.stringContaining("over 10000 characters")]]);
    expect((await replay(recording, bot)).diff).toBeUndefined();
  });

  test("in a read's reply goes to the model, cut, and in its progress is not said", async () => {
    const run = (_args, { progress }) => (progress(HUGE), reply(HUGE));
    const call = await dial({ tools: [slowRead(0, { run }).tool] }, [use("look"), "It is all ones."]);
    expect([await ask(call, "look it up"), fillers(call), call.errors.length]).toEqual(["It is all ones.", [], 2]);
    expect(outcomes(lastRequest(call))[0].result).toMatch(/^1 1 .* more characters omitted\]$/);
  });

  test("in a fixed line is refused at once", () => {
    expect(() => slowRead(0, { errors: { failure: HUGE } })).toThrow("over 10000 characters");
    expect(() => defineBot({ greeting: HUGE })).toThrow("over 10000 characters");
  });
});

test.each([
  ["at once", (text) => text],
  ["word by word", (text) => text.match(/\S+ /g)],
])("a 19 kB reply that comes %s is judged a little at a time, with pauses, and replays", async (_how, chunked) => {
  const judgedAt = new Map<number, number>();
  let now = () => 0;
  const claimsFalsely = (sentence, evidence) => {
    judgedAt.set(now(), (judgedAt.get(now()) ?? 0) + sentence.length);
    return english.claimsFalsely(sentence, evidence);
  };
  const script = [{ text: chunked("1 ".repeat(9500)) }];
  const { bot, recording } = await record({ language: { ...english, claimsFalsely } }, script, async (call) => {
    now = () => call.clock.now();
    await call.types("count for me");
    await call.clock.advance(2000);
    expect(call.errors).toEqual([expect.stringContaining("10000 characters")]);
  });
  expect([...judgedAt.values()].reduce((a, b) => a + b)).toBeLessThan(200_000);
  expect(judgedAt.size).toBeGreaterThan(10);
  expect((await replay(recording, bot)).diff).toBeUndefined();
});
