import { expect, test } from "@jest/globals";
import { defineBot, english, reply, type TtsService } from "holdline";
import { replay } from "holdline/testing";
import { parseRecording } from "../../src/recording/read.js";
import { ask, clock, dial, diary, fillers, phrases, slowRead, use } from "../scenarios/helpers.js";

const READ_BACK = "That is Tuesday at 2:30 PM for $40. Shall I book it?";
const booking = () => diary(0, { readBack: () => READ_BACK });
const book = use("book", { day: "Tuesday" });

/** A voice that is a model. `say` gives its words for a text, and its transcript comes before or after their audio. */
const rewording =
  (say: (text: string) => string, transcript: "first" | "last" | "never" = "first") =>
  (tts: TtsService): TtsService => ({
    ...tts,
    mayReword: true,
    async *synthesize(text, options) {
      const said = say(text);
      const tell = () => said.match(/.{1,4}/g)!.forEach((piece) => options.onTranscript!(piece));
      if (transcript === "first") tell();
      yield* tts.synthesize(said, options);
      await clock.sleep(50);
      if (transcript === "last") tell();
    },
  });

const played = (call: { sounds: { text: string }[] }) => call.sounds.map(({ text }) => text).join(" ");

const CHANGES: [string, (text: string) => string][] = [
  ["changes a number", (text) => text.replace("forty", "fifty")],
  ["changes a number, in digits", (text) => text.replace("forty dollars", "$4.0")],
  ["leaves words out", (text) => text.replace(" for forty dollars", "")],
  ["adds words", (text) => text.replace("forty dollars.", "forty dollars a month.")],
  ...["(not)", "[not]", "*not*", "<not>", "(cancelled)", "*laughs*"].map((word): (typeof CHANGES)[0] => [
    `adds ${word}`,
    (text) => text.replace("That is", `That is ${word}`),
  ]),
  ["answers the question", (text) => text.replace("Shall I book it?", "Yes, it is booked!")],
];

test.each(CHANGES.flatMap(([name, say]) => (["first", "last"] as const).map((when) => [name, when, say] as const)))(
  "a voice that %s, with its transcript %s, is not heard and leads to no write",
  async (_name, when, say) => {
    const { tool, runs } = booking();
    const call = await dial({ tools: [tool] }, () => book, { tts: rewording(say, when) });
    expect(await ask(call, "book me in")).toContain(phrases.speechFailed);
    for (const yes of ["yes", "yes please", "yes", "yes"]) await ask(call, yes);
    await call.presses("1");
    await call.listen();
    expect(runs).toEqual([]);
    expect(played(call)).not.toMatch(/fifty|4\.0|a month|is booked|PM\./);
    expect(new Set(call.errors)).toEqual(
      new Set(["Speech synthesis (Stand-in TTS): It said other words than it was given"]),
    );
  },
);

test("audio is not let out by a transcript that matches only until its next piece", async () => {
  const { tool, runs } = booking();
  const say = (text: string) => text.replace("Shall I book it?", "Shall I book it? It is free.");
  const call = await dial({ tools: [tool] }, () => book, { tts: rewording(say, "last") });
  await ask(call, "book me in");
  await ask(call, "yes");
  expect(played(call)).not.toContain("free");
  expect(runs).toEqual([]);
});

test.each([
  ["Is Tuesday OK?", "Is Tuesday okay?"],
  ["Is Tuesday all right?", "Is Tuesday alright?"],
])("%j may be spelt %j", async (text, spelt) => {
  const { tool, runs } = diary(0, { readBack: () => text });
  const call = await dial({ tools: [tool] }, [book], {
    tts: rewording((given) => (given.startsWith("Is Tuesday") ? spelt : given)),
  });
  await ask(call, "book me in");
  await ask(call, "yes");
  expect(runs).toHaveLength(1);
});

test.each([0, 1500, 3000, 4500])("a yes %i ms into a read-back that is being held leads to no write", async (ms) => {
  const { tool, runs } = diary(0, { readBack: () => "Shall I book Tuesday with Doctor Lee? It costs $40." });
  const slowly = (tts: TtsService): TtsService => ({
    ...tts,
    async *synthesize(text, options) {
      yield* tts.synthesize(text, options);
      if (text.includes("fifty")) await clock.sleep(3000);
    },
  });
  const voice = rewording((text) => text.replace("forty", "fifty"), "last");
  const call = await dial({ tools: [tool] }, () => book, { tts: (given) => voice(slowly(given)) });
  await call.says("book me in");
  await clock.advance(ms);
  for (const yes of ["yes", "yes"]) await ask(call, yes);
  expect(runs).toEqual([]);
});

test("a voice that gives no transcript is not believed", async () => {
  const { tool, runs } = booking();
  const call = await dial({ tools: [tool] }, () => book, { tts: rewording((text) => text, "never") });
  await ask(call, "book me in");
  await ask(call, "yes");
  expect(runs).toEqual([]);
});

test("a read-back that is reworded once is synthesised again, booked, and replayed", async () => {
  const { tool, runs } = booking();
  let slips = 1;
  const say = (text: string) => (text.includes("forty") && slips-- > 0 ? text.replace("forty", "fifty") : text);
  const call = await dial({ tools: [tool] }, [book], { tts: rewording(say, "last"), record: true });
  expect(await ask(call, "book me in")).toBe(READ_BACK);
  await ask(call, "yes");
  expect(runs).toHaveLength(1);
  expect(slips).toBe(-1);
  expect(played(call)).not.toContain("fifty");
  await call.hangUp();
  expect((await replay(parseRecording(call.recording), defineBot({ tools: [tool] }))).diff).toBeUndefined();
});

test.each([
  ["in another case, with other marks", (text: string) => text.toUpperCase().replace(/[.?]$/, "!")],
  ["in digits", (text: string) => text.replace("two thirty", "2:30").replace("forty dollars", "$40")],
  ["with p.m.", (text: string) => text.replace(/P\.? ?M\.?/, "p.m.")],
])("the same words written %s are the same words", async (_name, say) => {
  const { tool, runs } = booking();
  const call = await dial({ tools: [tool] }, [book], { tts: rewording(say) });
  await ask(call, "book me in");
  await ask(call, "yes");
  expect(runs).toHaveLength(1);
  expect(call.errors).toEqual([]);
});

test("the fallback says what the voice would not, and the voice keeps its place", async () => {
  const { tool, runs } = booking();
  const spared: string[] = [];
  let standIn: TtsService;
  const spare: TtsService = {
    name: "Spare",
    sampleRate: 8000,
    synthesize: (text, options) => (spared.push(text), standIn.synthesize(text, options)),
  };
  const call = await dial({ tools: [tool], fallback: { tts: spare } }, [book], {
    tts: (given) => rewording((text) => text.replace("forty", "fifty"))((standIn = given)),
  });
  await ask(call, "book me in");
  await ask(call, "yes");
  expect(runs).toHaveLength(1);
  expect(spared).toEqual([expect.stringContaining("forty")]);
});

test("a tool's sentence and a model's number are not reworded either", async () => {
  const { tool } = slowRead(0, { result: () => reply("We are open on Monday.") });
  const say = (text: string) => text.replace("Monday", "Sunday").replace("twelve", "twenty");
  const call = await dial({ tools: [tool] }, [use("look"), "It costs 12 euros."], { tts: rewording(say) });
  expect([await ask(call, "when are you open"), await ask(call, "and the price")]).toEqual([
    phrases.speechFailed,
    phrases.speechFailed,
  ]);
  expect(played(call)).not.toMatch(/Sunday|twenty/);
});

test.each([
  ["Sorry, that isn't free.", "isn't", "is"],
  ["It costs twelve euros.", "twelve", "twenty"],
  ["We open on Monday.", "Monday", "Sunday"],
])("a model's %j is not reworded", async (text, given, said) => {
  const call = await dial({}, [text], { tts: rewording((each) => each.replace(given, said)) });
  expect(await ask(call, "tell me more")).toContain(phrases.speechFailed);
  expect(played(call)).not.toMatch(/is free|twenty|Sunday/);
});

test.each([
  ["Son 4,50 €.", "Son 450 €."],
  ["Son 45 €.", "Son 45 $."],
  ["Son -5 grados.", "Son 5 grados."],
  ["Mesas 1 2.", "Mesas 12."],
])("in a language that keeps its digits, %j is not %j", async (text, said) => {
  const language = { ...english, toSpoken: (written: string) => written };
  const call = await dial({ language }, [], { tts: rewording((given) => (given === text ? said : given)) });
  await clock.advance(5000);
  call.call.say(text);
  expect(await call.listen()).toBe(phrases.speechFailed);
});

test("a model's small talk is not held back, and a rewording of it is logged", async () => {
  const call = await dial({}, ["Happy to help."], { tts: rewording((text) => text.replace("Happy", "Glad"), "last") });
  await ask(call, "thanks a lot");
  expect(played(call)).toBe("Glad to help.");
  expect(call.errors).toHaveLength(1);
});

test("a filler that the voice keeps rewording is never played, and is given up on", async () => {
  const { tool } = slowRead(4000, { filler: ["Is that all right?", "Let me look."] });
  let tries = 0;
  const say = (text: string) => (text === "Is that all right?" ? (tries++, "Yes it is.") : text);
  const call = await dial({ tools: [tool] }, () => use("look"), { tts: rewording(say) });
  await clock.advance(3000);
  for (let turn = 0; turn < 3; turn++) await ask(call, "find me a slot");
  expect(fillers(call)).toContain("Let me look.");
  expect(played(call)).not.toContain("Yes it is.");
  expect([tries, call.errors.length]).toEqual([2, 1]);
});
