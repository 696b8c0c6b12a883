import { expect, test } from "@jest/globals";
import { english, reply } from "holdline";
import {
  agree,
  ask,
  book,
  clock,
  contents,
  dial,
  diary,
  lastRequest,
  never,
  outcomes,
  phrases,
  readBack,
  slowRead,
  speech,
  until,
  untilHeard,
  use,
} from "../scenarios/helpers.js";

/** Stand-in TTS that can be made slow, or switched off, in mid-call. */
function voice() {
  const state = { ms: 0, down: false };
  const tts = (standIn) => ({
    ...standIn,
    async *synthesize(text, options) {
      if (state.down) throw new Error("down");
      if (state.ms > 0) await clock.sleep(state.ms, options.signal);
      yield* standIn.synthesize(text, options);
    },
  });
  return { state, tts };
}

test.each([
  [
    "Do you want me to cancel the appointment on Tuesday at three?",
    "do not cancel the appointment on Tuesday at three",
    -600,
  ],
  ["Shall I move it to Tuesday at three with Doctor Lee?", "no move it to Thursday at three with Doctor Lee", 400],
  ["Shall I move it to Tuesday at three with Doctor Lee?", "I move it to Thursday at three with Doctor Lee", 400],
])("a correction in the words of %j is no echo", async (question, correction, gapMs) => {
  const backend = diary(0, { readBack: () => question });
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "Which day, then?", "Right."]);
  await call.types("sort it out");
  await until(question.split(" ").length * 300 + gapMs);
  expect(await ask(call, correction)).toContain("Which day, then?");
  await ask(call, "okay");
  expect(backend.runs).toEqual([]);
});

test("the model is told that a voided proposal did not run", async () => {
  const call = await dial({ tools: [diary().tool] }, [book("Tuesday"), "What time on Friday?"]);
  await ask(call, "book me in");
  await ask(call, "yes but on Friday");
  expect(outcomes(lastRequest(call))[0].note).toMatch(/did not run and will not/);
});

test("after a request to repeat the read-back, an okay before it has played runs nothing", async () => {
  const backend = diary();
  const { state, tts } = voice();
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday")], { tts });
  await ask(call, "book me in");
  state.ms = 2500;
  await call.says("say that again");
  await clock.advance(2200);
  expect(await ask(call, "okay")).toContain(readBack("Tuesday"));
  expect(backend.runs).toEqual([]);
});

test("a read-back that waited over a minute behind a read can still be agreed to", async () => {
  const backend = diary();
  const look = slowRead(65_000, { timeoutSecs: 70 });
  const call = await dial({ tools: [look.tool, backend.tool] }, [
    { calls: [...use("look").calls, ...book("Monday").calls] },
  ]);
  await ask(call, "look and book it");
  await ask(call, "yes");
  expect(backend.days).toEqual(["Monday"]);
});

test("the second write of a response is proposed after the first is done", async () => {
  const backend = diary();
  const both = { calls: [...book("Monday").calls, ...book("Friday").calls] };
  const call = await dial({ tools: [backend.tool] }, [both, book("Friday")]);
  await ask(call, "book both days");
  expect(await ask(call, "yes")).toContain(readBack("Friday"));
  await ask(call, "yes");
  expect(backend.days).toEqual(["Monday", "Friday"]);
});

test("a late outcome is set apart from the write that was agreed to since", async () => {
  const slow = diary(25_000);
  const other = diary(0, { name: "pay", readBack: () => "Shall I pay?", result: () => reply("Paid.") });
  const call = await dial({ tools: [slow.tool, other.tool] }, [book("Monday"), use("pay", { day: "x" })]);
  await ask(call, "book me in");
  await ask(call, "yes");
  await ask(call, "then pay my bill");
  await agree(call, other);
  await untilHeard(call, "You are booked");
  expect(speech(call).slice(-3)).toEqual(["Paid.", phrases.aboutEarlier, "You are booked for Monday."]);
});

test("a language that throws while judging consent does not wedge the call", async () => {
  const backend = diary();
  const language = { ...english, questionAfterYes: () => "", isPlainlyUnclear: () => JSON.parse("{") };
  const call = await dial({ tools: [backend.tool], language }, [book("Monday"), "Tell me more."]);
  await ask(call, "book me in");
  expect(await ask(call, "let me think it over")).toBe("Tell me more.");
  expect(call.errors).toHaveLength(1);
});

test.each(["Does Tuesday suit you? Just say yes or no.", "Let me know if Tuesday works."])(
  "a prompt yes after %j is answered",
  async (text) => {
    const call = await dial({}, [text, "Good."], { transport: "browser" });
    await call.types("any news for me");
    await until(text.split(" ").length * 300 + 100);
    expect(await ask(call, "yes")).toContain("Good.");
  },
);

test("a short answer over the end of a question, which STT fails on, gets an apology", async () => {
  const stt = (standIn) => ({ ...standIn, transcribe: () => Promise.reject(new Error("down")) });
  const call = await dial({ greeting: "Does Tuesday suit you?" }, [], { stt });
  await until(1100);
  expect(await ask(call, "yes")).toContain(phrases.notCaught);
});

test.each(["hello?", "yes"])("%j over the idle goodbye keeps the call up", async (words) => {
  const call = await dial({ idleSecs: 10 }, ["Welcome back."]);
  await untilHeard(call, "I can't hear you");
  await clock.advance(300);
  expect(await ask(call, words)).toContain("Welcome back.");
  expect(call.endReason).toBeUndefined();
});

test("a question during collectDigits is covered by fillers", async () => {
  const pin = slowRead(0, {
    name: "pin",
    cancelOnInterruption: false,
    result: (_args, { call }) => call.collectDigits({ timeoutSecs: 30 }),
  });
  const look = slowRead(4500);
  const call = await dial({ tools: [pin.tool, look.tool] }, [use("pin"), use("look")]);
  await ask(call, "check my pin");
  await call.says("what do you have");
  const askedAt = clock.now();
  await untilHeard(call, "I have Tuesday");
  expect(call.longestQuietMs(askedAt, clock.now())).toBeLessThanOrEqual(1500);
});

test("a background result whose telling was cut off is told after a turn that ends in a reply", async () => {
  const job = slowRead(3000, { name: "job", background: { say: "I will look." }, result: () => ({ balance: 5 }) });
  const long = "Your balance has just come in and it is five.";
  const call = await dial({ tools: [job.tool, slowRead(0).tool] }, [use("job"), long, use("look"), "It is five."]);
  await ask(call, "get my balance");
  await untilHeard(call, "Your balance");
  expect(await ask(call, "stop what is free")).toMatch(/I have Tuesday at three. It is five.$/);
});

test("the result of a call that was still running when its turn was folded reaches the model", async () => {
  const big = slowRead(0, { name: "big", result: () => ({ text: "word ".repeat(700) }) });
  const late = slowRead(9000, { cancelOnInterruption: false, timeoutSecs: 20, result: () => ({ found: "otter" }) });
  const batch = { calls: [...use("big").calls, ...use("big").calls, ...use("look").calls] };
  const call = await dial({ tools: [big.tool, late.tool], contextTokens: 2000 }, (request) =>
    call.requests.length === 1 ? batch : `Reply ${request.messages.length}.`,
  );
  await call.types("fetch it all");
  await call.types("and another thing");
  await call.types("and one more");
  await until(12_000);
  expect(contents(lastRequest(call), "system")).toHaveLength(2);
  expect(outcomes(lastRequest(call)).at(-1).result).toEqual({ found: "otter" });
});

test("with TTS down, a write that may not have happened is still told as that", async () => {
  const { state, tts } = voice();
  const backend = diary(0, { result: () => ((state.down = true), never()) });
  const call = await dial({ tools: [backend.tool] }, [book("Monday"), book("Friday")], { tts });
  await ask(call, "book me in");
  expect(await ask(call, "yes")).toContain(phrases.unknown);
  expect(await ask(call, "then try Friday")).toBe(phrases.stillUnsure);
});

test.each([
  ["Shall I cancel it?", "Yes, cancel it.", 1],
  ["Shall I make that change?", "yes please make that change", 1],
  ["Shall I book it?", "Yes, cancel it.", 0],
  ["Shall I cancel it?", "yeah don't cancel it", 0],
  ["Shall I cancel it?", "okay shall I cancel it", 0],
  ["Shall I cancel it?", "okay can I cancel it", 0],
  ["Shall I cancel it?", "okay what if I cancel it", 0],
])("%j answered by %j makes %i writes", async (question, answer, writes) => {
  const backend = diary(0, { readBack: () => `That is Monday. ${question}` });
  const call = await dial({ tools: [backend.tool] }, [book("Monday"), "I see."]);
  await ask(call, "about my visit");
  await clock.advance(1500);
  await ask(call, answer);
  expect(backend.runs).toHaveLength(writes);
});

test("a yes that cuts off the apology for a lost turn gets the whole read-back again", async () => {
  const backend = diary();
  const stt = (standIn) => ({
    ...standIn,
    async transcribe(audio, options) {
      const text = await standIn.transcribe(audio, options);
      if (text.includes("Friday")) throw new Error("down");
      return text;
    },
  });
  const { state, tts } = voice();
  const language = { ...english, phrases: { ...phrases, notCaught: "Pardon me?" } };
  state.down = true;
  const call = await dial({ tools: [backend.tool], language }, [book("Monday")], { stt, tts });
  state.down = false;
  state.ms = 3000;
  await call.types("book me in");
  await call.listen();
  await call.says("no make it Friday");
  await clock.advance(1300);
  await ask(call, "yes");
  expect(speech(call)).not.toContain("Pardon me?");
  expect(backend.runs).toEqual([]);
});
