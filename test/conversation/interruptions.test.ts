import { describe, expect, test } from "@jest/globals";
import {
  agree,
  ask,
  book,
  booked,
  clock,
  contents,
  dial,
  diary,
  expectBetween,
  fillers,
  lastRequest,
  LIST,
  outcomes,
  phrases,
  readBack,
  SLOT,
  slowRead,
  timesHeard,
  until,
  use,
} from "../scenarios/helpers.js";

const NOTICE = "This call is recorded so that we can train our staff and keep a note.";

test.each(["hello?", "are you still there?"])(
  "the check-in %j gets a reassurance, and cancels nothing",
  async (words) => {
    const look = slowRead(4800);
    const call = await dial({ tools: [look.tool] }, [use("look")]);
    await call.types("find me a slot");
    await until(200);
    expect(await ask(call, words)).toBe(SLOT);
    expect(phrases.reassurance).toContain(fillers(call)[0]);
    expect(look.runs[0].abortMs).toBeUndefined();
    expect(call.requests).toHaveLength(1);
  },
);

test("'hello?' when nothing is owed is a turn", async () => {
  expect(await ask(await dial({}, ["Hello."]), "hello?")).toBe("Hello.");
});

test("an echo of what was just played is no turn", async () => {
  const call = await dial({ greeting: `Good morning to you all. ${LIST}` }, []);
  await until(300);
  expect(await ask(call, "good morning to you all")).toContain(LIST);
  expect(call.requests).toEqual([]);
});

test("an answer that borrows the bot's words is no echo", async () => {
  const call = await dial({ greeting: "I have Monday at nine or Tuesday at three, which suits you?" }, ["Good."]);
  await call.listen();
  expect(await ask(call, "Tuesday at three")).toBe("Good.");
});

test("noise under 0.5 s stops nothing", async () => {
  const call = await dial({ greeting: LIST }, []);
  await until(1000);
  await call.says("", { ms: 400 });
  expect(await call.listen()).toBe(LIST);
  expect(call.sounds).toHaveLength(1);
});

test("longer noise pauses speech, and the sentence starts again", async () => {
  const call = await dial({}, [`Good morning. ${LIST}`, "Fine."]);
  await call.types("what do you have");
  await until(1500);
  await call.says("", { ms: 1500 });
  await call.listen();
  const [, paused, resumed] = call.sounds;
  expect(call.sounds.map(({ text }) => text)).toEqual(["Good morning.", LIST, LIST]);
  expectBetween(paused.endMs, 1950, 2100);
  expectBetween(resumed.startMs, 3000, 3600);
  expect(resumed.endMs - resumed.startMs).toBeCloseTo(LIST.split(" ").length * 300, -2);
  await ask(call, "the red ones please");
  expect(contents(lastRequest(call), "assistant")).toEqual([`Good morning. ${LIST}`]);
});

test("noise does not cancel a read", async () => {
  const call = await dial({ tools: [slowRead(3000).tool] }, [use("look")]);
  await call.types("find me a slot");
  await call.says("", { ms: 2000 });
  expect(await call.listen()).toBe(SLOT);
});

test("endless noise does not hold an answer back for good", async () => {
  const call = await dial({ tools: [slowRead(1000).tool] }, [use("look")]);
  await call.types("find me a slot");
  await call.says("", { ms: 90_000 });
  expect(timesHeard(call, SLOT)).toBe(1);
});

test.each([
  ["typed text", (call: any) => call.types("no thanks"), "no thanks"],
  ["a keypad press", (call: any) => call.presses("42"), "DTMF: 42"],
])("%s is a turn", async (_name, act, content) => {
  const call = await dial({ greeting: LIST }, ["Fine."]);
  await until(950);
  await act(call);
  expect(await call.listen()).toBe("We have red Fine.");
  expect(lastRequest(call).messages.slice(1)).toEqual([
    { role: "assistant", content: "We have red" },
    { role: "user", content },
  ]);
});

test("a turn survives the interruption of its answer", async () => {
  const call = await dial({}, [{ delayMs: 3000, text: "Never heard." }, "Both noted."]);
  await call.says("I would like Tuesday");
  await clock.advance(700);
  expect(await ask(call, "or else on Friday")).toBe("Both noted.");
  expect(contents(lastRequest(call), "user")).toEqual(["I would like Tuesday", "or else on Friday"]);
});

test("a turn that is plainly unfinished is waited for", async () => {
  const call = await dial({}, ["Noted."]);
  await call.says("I would like to see the");
  await clock.advance(900);
  await ask(call, "doctor on Friday");
  expect(call.requests.map((request) => contents(request, "user"))).toEqual([
    ["I would like to see the doctor on Friday"],
  ]);
});

test("a read that comes in while the caller takes a turn is not spoken, and goes to the model", async () => {
  const call = await dial({ tools: [slowRead(1000).tool] }, [use("look"), "Friday is full."]);
  await call.types("find me a slot");
  await until(500);
  expect(await ask(call, "make that Friday if you can")).toBe("Friday is full.");
  expect(outcomes(lastRequest(call))).toMatchObject([
    { say: SLOT, heard: "", note: expect.stringContaining("did not hear") },
  ]);
});

describe("protected speech plays to its end, and what the caller says meanwhile is kept", () => {
  test("a notice", async () => {
    const call = await dial({}, ["We open at nine."]);
    call.call.say(NOTICE, { protected: true });
    await until(500);
    expect(await ask(call, "when do you open")).toBe(`${NOTICE} We open at nine.`);
    expect(call.sounds.map(({ text }) => text)).toEqual([NOTICE, "We open at nine."]);
    expect(contents(lastRequest(call), "user")).toEqual(["when do you open"]);
  });

  test("a read-back, though only over a yes or an empty answer", async () => {
    const call = await dial({ tools: [diary().tool] }, [book("Tuesday")]);
    await call.types("book me in");
    await until(300);
    expect(await ask(call, "yes that is right")).toBe(`${readBack("Tuesday")} ${phrases.askAgain}`);
  });

  test("a write's outcome", async () => {
    const backend = diary();
    const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "We open at nine."]);
    await ask(call, "book me in");
    await until((await agree(call, backend)) + 200);
    expect(await ask(call, "when do you open")).toBe(`${booked("Tuesday")} We open at nine.`);
  });
});

test("a barge-in does not cancel a running write, whose outcome stays owed until heard", async () => {
  const backend = diary(1000);
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "We open at nine."]);
  await ask(call, "book me in");
  await agree(call, backend);
  await ask(call, "by the way when do you open on a Sunday");
  expect(backend.days).toEqual(["Tuesday"]);
  expect([timesHeard(call, booked("Tuesday")), timesHeard(call, "We open at nine.")]).toEqual([1, 1]);
});

test("a write's outcome in the model's words is still told if those are cut off", async () => {
  const backend = diary(0, { result: () => ({ ok: true }) });
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), LIST, "We open at nine."]);
  await ask(call, "book me in");
  await until((await agree(call, backend)) + 200);
  expect(await ask(call, "when do you open")).toContain(phrases.done);
});
