import { describe, expect, test } from "@jest/globals";
import { reply } from "holdline";
import { replay } from "holdline/testing";
import { record } from "../replay/helpers.js";
import {
  ask,
  book,
  booked,
  clock,
  contents,
  dial,
  diary,
  lastRequest,
  outcomes,
  phrases,
  readBack,
  slowRead,
  speech,
  untilHeard,
  use,
} from "../scenarios/helpers.js";

const TUESDAY = readBack("Tuesday");
const DOG = "Yes, and I'll bring my dog.";

async function proposed(later: any[], { text = TUESDAY, tools = [] as any[] } = {}) {
  const backend = diary(0, { readBack: ({ day }) => (day === "Tuesday" ? text : readBack(day)) });
  const call = await dial({ tools: [backend.tool, ...tools] }, [book("Tuesday"), ...later]);
  expect(await ask(call, "book me in")).toBe(text);
  return { call, backend };
}

describe("a question", () => {
  test.each(["Sure, what deposit?", "sure what deposit", "Who is Doctor Lee?", "yes is it refundable"])(
    "%j is answered, and then the caller is asked again",
    async (words) => {
      const text = "That is Tuesday, with a $50 deposit. Shall I book it?";
      const { call, backend } = await proposed(["It comes off the bill."], { text });
      expect(await ask(call, words)).toBe(`It comes off the bill. ${text}`);
      expect([backend.runs, lastRequest(call).messages.at(-1)]).toEqual([[], { role: "user", content: words }]);
      expect(await ask(call, "yes")).toBe(booked("Tuesday"));
      expect(call.requests).toHaveLength(2);
    },
  );

  test("may be answered by a slow tool, with no silence", async () => {
    const look = slowRead(4000, { result: () => reply("Ten High Street.") });
    const { call } = await proposed([use("look")], { tools: [look.tool] });
    const askedAt = clock.now();
    expect(await ask(call, "yes, what's the address?")).toBe(`Ten High Street. ${TUESDAY}`);
    expect(call.longestQuietMs(askedAt + 1500)).toBeLessThanOrEqual(1500);
    expect(await ask(call, "yes")).toBe(booked("Tuesday"));
  });

  test("can be asked many times, and a yes still counts", async () => {
    const { call } = await proposed(["One.", "Two.", "Three.", "Four."]);
    for (const word of ["One.", "Two.", "Three.", "Four."])
      expect(await ask(call, "where is it?")).toBe(`${word} ${TUESDAY}`);
    expect(await ask(call, "yes")).toBe(booked("Tuesday"));
  });

  test("that makes the model propose something else gets only the new read-back", async () => {
    const { call, backend } = await proposed([book("Friday")]);
    expect(await ask(call, "what else is there?")).toBe(readBack("Friday"));
    await ask(call, "yes");
    expect(backend.days).toEqual(["Friday"]);
  });

  test("whose answer a yes cuts into is followed by the whole read-back, once", async () => {
    const { call, backend } = await proposed(["It is on the High Street. Do you know it? It is very near the park."]);
    await call.says("where is it?");
    await untilHeard(call, "High Street");
    await call.types("yes");
    await call.listen();
    expect([backend.runs, speech(call).filter((text) => text === "Shall I book it?").length]).toEqual([[], 2]);
    expect(await ask(call, "yes")).toBe(booked("Tuesday"));
  });

  test("that the model fails on is followed by the read-back too", async () => {
    const { call } = await proposed([{ fails: "error" }, { fails: "error" }]);
    expect(await ask(call, "where is it?")).toBe(`${phrases.modelFailed} ${TUESDAY}`);
  });

  test("and then a no: the model is told that it is void, and its earlier request stays a prefix", async () => {
    const { call, backend } = await proposed(["On the moon.", "I see."]);
    await ask(call, "where is it?");
    const before = lastRequest(call).messages;
    expect(outcomes(lastRequest(call))[0].note).toContain("Answer the caller's question");
    expect(await ask(call, "no")).toBe("I see.");
    expect(lastRequest(call).messages.slice(0, before.length)).toEqual(before);
    expect(contents(lastRequest(call), "system").at(-1)).toContain("is void");
    expect(backend.runs).toEqual([]);
  });
});

describe("a yes with something new goes to the model", () => {
  test.each(["yes", DOG])("the same proposal again gets the short question, which %j answers", async (words) => {
    const { call, backend } = await proposed([book("Tuesday")]);
    expect([await ask(call, DOG), backend.runs]).toEqual([phrases.askAgain, []]);
    expect([await ask(call, words), backend.days]).toEqual([booked("Tuesday"), ["Tuesday"]]);
  });

  test.each(["Yes, and I need parking", "go ahead, we have a baby with us", "Sure, and put it under Smith"])(
    "the same proposal after %j gets the short question",
    async (words) => {
      const { call } = await proposed([book("Tuesday")]);
      expect(await ask(call, words)).toBe(phrases.askAgain);
    },
  );

  test("a yes that sounds like a correction gets the whole read-back once, and then the short question", async () => {
    const { call } = await proposed([book("Tuesday"), book("Tuesday")]);
    const heard = [];
    for (const words of ["Yes, for my 70th.", "Yes, for my 70th.", "Yes."]) heard.push(await ask(call, words));
    expect(heard).toEqual([TUESDAY, phrases.askAgain, booked("Tuesday")]);
  });

  test("a correction that the model ignores never becomes a yes", async () => {
    const { call, backend } = await proposed(Array(4).fill(book("Tuesday")));
    for (let round = 0; round < 4; round++) await ask(call, "Yes, but Friday.");
    expect(backend.runs).toEqual([]);
  });

  test.each([
    ["another proposal", DOG, book("Friday"), readBack("Friday")],
    ["the same after a correction", "Friday.", book("Tuesday"), TUESDAY],
    ["the same after a yes with a correction", "Yes, but make it Friday.", book("Tuesday"), TUESDAY],
    ["the same after a yes with another day", "Yes, Friday.", book("Tuesday"), TUESDAY],
    ["the same after a yes with another name", "Yes, with Doctor Patel.", book("Tuesday"), TUESDAY],
    ["the same after a yes with another time", "Yes, at 8.", book("Tuesday"), TUESDAY],
    ["the same after a no", "No.", book("Tuesday"), TUESDAY],
    ["the same after other words", DOG, { ...book("Tuesday"), text: "No dogs." }, `No dogs. ${TUESDAY}`],
  ])("%s is read back whole", async (_, words, response, heard) => {
    const { call } = await proposed([response]);
    expect(await ask(call, words)).toBe(heard);
  });

  test("the same a turn later is read back whole", async () => {
    const { call } = await proposed(["Dogs are welcome.", book("Tuesday")]);
    await ask(call, DOG);
    expect(await ask(call, "good, so book me in")).toBe(TUESDAY);
  });
});

test.each([
  ["Shall I cancel it?", "Yes, go ahead with cancelling my order, thanks."],
  ["That is $40 on your card. Shall I pay it?", "Yes, charge my card."],
])("%j is agreed to by %j", async (text, words) => {
  const { call, backend } = await proposed([], { text });
  await ask(call, words);
  expect(backend.runs).toHaveLength(1);
});

describe("a long read-back", () => {
  const LONG = `That is Tuesday ${"and a good deal more besides that. ".repeat(6)}Shall I book it?`;

  async function over(words: string) {
    const backend = diary(0, { readBack: ({ day }) => (day === "Tuesday" ? LONG : readBack(day)) });
    const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "Which day?"]);
    await call.types("book me in");
    await clock.advance(1000);
    await call.says(words);
    const saidAt = clock.now();
    await call.listen();
    const lastSound = call.sounds.findLast(({ text }) => LONG.includes(text))!;
    return { call, backend, talkedOnMs: lastSound.endMs - saidAt };
  }

  test.each(["No no, stop, wrong day", "stop", "no", "make it Friday"])("is stopped by %j", async (words) => {
    const { call, backend, talkedOnMs } = await over(words);
    expect(talkedOnMs).toBeLessThan(600);
    expect([speech(call).at(-1), backend.runs]).toEqual(["Which day?", []]);
  });

  test.each(["mm", "yes"])("plays on over %j", async (words) => {
    expect((await over(words)).talkedOnMs).toBeGreaterThan(8000);
  });
});

test("a call with a question, a short question and a cut read-back replays", async () => {
  const backend = diary();
  const script = [book("Monday"), book("Tuesday"), "Here.", book("Tuesday")];
  const { recording, bot } = await record({ tools: [backend.tool] }, script, async (call) => {
    await call.types("book me in");
    await clock.advance(600);
    for (const words of ["no, Tuesday", "where is it?", DOG, "yes"]) await ask(call, words);
  });
  expect([backend.days, (await replay(recording, bot)).diff]).toEqual([["Tuesday"], undefined]);
});
