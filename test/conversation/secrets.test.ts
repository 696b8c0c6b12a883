import { describe, expect, jest, test } from "@jest/globals";
import { defineBot, english, refused, reply, tool } from "holdline";
import { parseRecording, replay, type TestCall } from "holdline/testing";
import { Recorder } from "../../src/recording/recorder.js";
import { CallerLane } from "../../src/telemetry/timeline/caller-lane.js";
import { Items } from "../../src/telemetry/timeline/items.js";
import { TestLine } from "../../src/testing/test-line.js";
import { transcriptEvents } from "../../src/transport/browser/transcript-events.js";
import { ask, clock, contents, dial, diary, book, lastRequest, phrases, slowRead, use } from "../scenarios/helpers.js";

const CARD = "4539148803436467";
const GROUPS = ["4539", "1488", "0343", "6467"];
const IN_WORDS = ["four five three nine", "one four double eight", "oh three four three", "sixty-four sixty-seven"];
const PIN = "7391";
const prompt = "Key in your card number.";

/** A call whose first turn runs `result`, and whose later ones get `answer`. */
async function start(result?: (call: any) => unknown, { ms = 0, answer = "Okay.", tool = {}, bot = {} } = {}) {
  let transcript: unknown;
  const look = slowRead(ms, { result: (_args, { call }) => result?.(call), ...tool });
  const onCallEnd = (end) => void (transcript = end.transcript);
  const source = defineBot({ tools: [look.tool], onCallEnd, ...bot });
  const llm = () => (result && call.requests.length === 1 ? use("look") : answer);
  const call: TestCall = await dial(() => source, llm, { record: true });
  /** Ends the call, and checks that it replays, and that none of these is in anything that it left. */
  async function expectNowhere(...secrets: string[]) {
    await clock.advance(3000);
    await call.hangUp();
    const recording = parseRecording(call.recording);
    const keys = recording.entries.map((entry: any) => entry.fields?.button ?? "").join("");
    const left = JSON.stringify([call.requests, transcript, call.errors, keys]) + call.recording;
    // Times and ids have digits too.
    const texts = left.replace(/"?[\da-f]{8}-[\da-f-]{27}|\bc[\da-f]{8}\b|[\da-f]{32,}|[:[,]-?[\d.]+(?=[,}\]])/g, "");
    expect(secrets.filter((secret) => texts.includes(secret))).toEqual([]);
    expect((await replay(recording, source)).diff).toBeUndefined();
  }
  return { call, expectNowhere };
}

async function waitForKeys(options = {}, more = {}) {
  const got: string[] = [];
  const result = async (call) => {
    got.push(await call.collectDigits({ prompt, ...options }));
    return reply(got[0] ? "Thank you." : "I got no keys. Shall I try again?");
  };
  const made = await start(result, more);
  await made.call.types("I want to pay");
  expect(await made.call.listen()).toBe(prompt);
  return { ...made, got };
}

const told = (call: TestCall) => contents(lastRequest(call), "user");

async function slowly(pieces: Iterable<string>, give: (piece: string) => Promise<unknown>, gapMs: number) {
  for (const piece of pieces) await give(piece).then(() => clock.advance(gapMs));
}

describe("while the bot waits for keys", () => {
  test.each([
    "Hang on, let me get my card",
    "One sec",
    "no wait, it's in my other bag",
    "I don't have it on me, let me grab it",
    "give me 30 seconds",
  ])("%j is answered, and buys time", async (words) => {
    const { call, got, expectNowhere } = await waitForKeys();
    expect(await ask(call, words)).toBe(phrases.takeYourTime);
    await clock.advance(30_000);
    await call.presses(`${CARD}#`);
    expect([await call.listen(), got, call.requests.length]).toEqual(["Thank you.", [CARD], 1]);
    await expectNowhere(...GROUPS);
  });

  test.each([
    ["okay", ""],
    ["right, found it", ""],
    ["are you still there?", phrases.stillListening],
    ["Is that the long one on the front?", "Okay."],
    ["my dog is going wild", "Okay."],
  ])("%j gets %j, and the wait starts again", async (words, answer) => {
    const { call, got, expectNowhere } = await waitForKeys();
    await clock.advance(8500);
    await call.says(words);
    await clock.advance(1500);
    expect(await call.listen()).toBe(answer);
    await clock.advance(6000);
    await call.presses(`${PIN}#`);
    expect([await call.listen(), got]).toEqual(["Thank you.", [PIN]]);
    await expectNowhere(PIN);
  });

  test.each(["I don't have my card", "cancel", "hang on, can I talk to a person", "I'd rather pay later", "no"])(
    "%j ends the wait, and the keypad is ordinary again",
    async (words) => {
      const { call, got, expectNowhere } = await waitForKeys();
      expect([await ask(call, words), got]).toEqual(["Okay.", []]);
      await call.presses("50417#");
      await call.listen();
      expect(told(call).slice(1)).toEqual([words, "DTMF: 50417"]);
      await expectNowhere();
    },
  );

  test("a caller can still leave after a remark that the model answered", async () => {
    const { call, got } = await waitForKeys();
    await ask(call, "what is this for");
    await ask(call, "then cancel it");
    await clock.advance(20_000);
    expect([got, told(call).at(-1)]).toEqual([[], "then cancel it"]);
  });

  test("a write whose caller gives up gets no keys, at once", async () => {
    const result = async (_args, { call }) => reply(`${(await call.collectDigits({ prompt })).length} keys.`);
    const call = await dial({ tools: [diary(0, { result }).tool] }, [book("Tuesday"), "Okay."]);
    await ask(call, "book me in");
    await ask(call, "yes");
    await call.presses("45");
    expect(await ask(call, "never mind")).toContain("0 keys.");
  });

  test.each([
    ["said in digits", (call) => call.says(GROUPS.join(" "))],
    ["said in words", (call) => call.says(`it's ${IN_WORDS.join(", ")}`)],
    ["said over several segments", (call) => slowly(IN_WORDS, (words) => call.says(words), 600)],
    ["said over several turns", (call) => slowly(GROUPS, (words) => call.says(words), 2500)],
    ["typed", (call) => call.types(GROUPS.join("-"))],
    ["a PIN, said", (call) => call.says("my PIN is seven three nine one")],
  ])("a number that is %s is hidden, and the caller is asked to key it", async (_how, give) => {
    const { call, got, expectNowhere } = await waitForKeys();
    await give(call);
    expect(await call.listen()).toContain(phrases.useKeypad);
    await call.presses(`${CARD}#`);
    expect([await call.listen(), got, call.requests.length]).toEqual(["Thank you.", [CARD], 1]);
    await expectNowhere(...GROUPS, ...IN_WORDS, "seven three");
  });

  test("a language with none of the optional members repeats the prompt", async () => {
    const { digitWords: _a, namesNumber: _b, classifyKeypadRemark: _c, ...rules } = english as any;
    const { takeYourTime: _d, useKeypad: _e, stillListening: _f, ...own } = phrases;
    const { call, expectNowhere } = await waitForKeys({}, { bot: { language: { ...rules, phrases: own } } });
    expect(await ask(call, PIN)).toBe(prompt);
    await expectNowhere(PIN);
  });
});

describe("keys beside an entry", () => {
  test.each([
    ["a card", (call) => call.presses(`${CARD}#`)],
    ["a PIN", (call) => call.presses(PIN)],
    ["a PIN, aloud", (call) => call.says("seven three nine one")],
    ["groups, slowly", (call) => slowly(GROUPS, (keys) => call.presses(keys), 4000)],
    ["single keys, slowly", (call) => slowly(CARD, (keys) => call.presses(keys), 2500)],
  ])("after its timeout: %s", async (_what, give) => {
    const { call, got, expectNowhere } = await waitForKeys({ timeoutSecs: 3 });
    await clock.advance(3100);
    await call.listen();
    await give(call);
    await call.listen();
    expect([got, told(call).join().replace(/\D/g, "").length <= 1]).toEqual([[""], true]);
    await expectNowhere(...GROUPS, PIN, "seven three");
  });

  test("after its timeout, a menu choice and a number that is asked for are ordinary", async () => {
    const { call } = await waitForKeys({ timeoutSecs: 3 }, { answer: "What is your order number?" });
    await clock.advance(3100);
    await call.listen();
    for (const keys of ["2", "50417"]) await call.presses(keys).then(() => call.listen());
    expect(told(call).slice(1)).toEqual(["DTMF: 2", "DTMF: 50417"]);
  });

  test.each([
    ["at once", [CARD], 0],
    ["key by key", CARD, 2000],
    ["in groups", GROUPS, 3000],
  ])("past maxDigits, %s", async (_how, pieces, gapMs) => {
    const { call, got, expectNowhere } = await waitForKeys({ maxDigits: 4 });
    await slowly(pieces, (keys) => call.presses(keys), gapMs);
    expect([got, told(call).join()]).toEqual([["4539"], expect.not.stringMatching(/\d/)]);
    await expectNowhere(...GROUPS);
  });

  test("after a full entry, the next number is ordinary", async () => {
    const { call } = await waitForKeys({ maxDigits: 4 });
    await call.presses("4821").then(() => clock.advance(2000));
    await call.presses("50417#").then(() => call.listen());
    expect(told(call).at(-1)).toBe("DTMF: 50417");
  });

  test("between two prompts, they neither cancel the tool nor get lost as the second begins", async () => {
    const got: string[] = [];
    const { call, expectNowhere } = await start(async (call) => {
      got.push(await call.collectDigits({ prompt }));
      await clock.sleep(4000);
      got.push(await call.collectDigits({ prompt: "And your PIN." }));
      return reply("Thank you.");
    });
    await ask(call, "I want to pay");
    await slowly([`${CARD}#`, `${PIN}#`, "", "73", "91#"], (keys) => call.presses(keys), 1100);
    expect([got, call.requests.length]).toEqual([[CARD, PIN], 1]);
    await expectNowhere(...GROUPS, "73");
  });

  test("an entry starts with the keys that came just before its prompt", async () => {
    let got = "";
    const result = async (call) => ((got = await call.collectDigits({ prompt })), reply("Thank you."));
    const { call, expectNowhere } = await start(result, { ms: 1000, tool: { cancelOnInterruption: false } });
    await call.types("I want to pay");
    await slowly(`${PIN}#`, (key) => call.presses(key), 400);
    expect([got, call.requests.length]).toEqual([PIN, 1]);
    await expectNowhere("739");
  });

  test.each([
    [CARD, "Use to look. Never use it to book."],
    [PIN, "Use to check the caller's PIN. Never use it to book."],
  ])("%s is hidden while the tool is starting", async (keys, description) => {
    const { call, expectNowhere } = await start((call) => call.collectDigits(), { ms: 3000, tool: { description } });
    await call.types("let me in");
    await clock.advance(500);
    await call.presses(keys);
    await call.listen();
    expect(told(call).at(-1)).toBe("DTMF: [private]");
    await expectNowhere(keys);
  });

  test.each([
    ["returns", (card) => ({ paid: [{ card: Number(card) }], note: `Card ${GROUPS.join(" ")}` })],
    ["says", (card) => reply(`Paid with ${card}.`, { silent: { card }, runLlm: true })],
    ["refuses", (card) => Promise.reject(refused(`No card ${card}.`))],
    ["says by itself", (card, call) => (call.say(`That is ${card}.`), "Paid")],
  ])("a card is cut from what a tool %s", async (_how, then) => {
    const { call, expectNowhere } = await start(async (call) => then(await call.collectDigits(), call));
    await ask(call, "I want to pay");
    await call.presses(`${CARD}#`);
    await call.listen();
    await ask(call, "and what now");
    expect([JSON.stringify(call.requests), call.errors]).toEqual([expect.stringContaining("private"), []]);
    await expectNowhere(...GROUPS);
  });
});

describe("with no collectDigits", () => {
  test.each([
    ["keyed", (call) => call.presses(CARD), "DTMF: [private]"],
    ["keyed with its expiry date", (call) => call.presses(`${CARD}1229`), "DTMF: [private]"],
    ["keyed after a menu choice", (call) => call.presses(`1${CARD}#`), "DTMF: [private]"],
    [
      "typed",
      (call) => call.types(`order 50417, use ${GROUPS.join(" ")} cvv ${PIN}`),
      "order 50417, use [private] cvv [private]",
    ],
    ["said", (call) => call.says(`use ${IN_WORDS.join(" um ")} please`), "use [private] please"],
    ["said over several segments", (call) => slowly(IN_WORDS, (words) => call.says(words), 600), "[private]"],
    [
      "said with words between",
      (call) => call.says("4539 next is 1488 0343 plus 6467"),
      "[private] next is [private] plus [private]",
    ],
    [
      "named, and said slowly",
      (call) => slowly(["my card number is 4539", ...GROUPS.slice(1)], (words) => call.says(words), 4000),
      "[private]",
    ],
  ])("a card that is %s is hidden", async (_how, give, text) => {
    const { call, expectNowhere } = await start();
    await give(call);
    await call.listen();
    expect(told(call).at(-1)).toBe(text);
    await expectNowhere(...GROUPS, ...IN_WORDS, PIN);
  });

  test.each([
    "378282246310005",
    "5555555555554444",
    "2223003122003222",
    "6011111111111117",
    "36227206271667",
    "４２４２４２４２４２４２４２４２",
  ])("%s is a card", async (card) => {
    const { call } = await start();
    await call.types(card);
    await call.listen();
    expect(told(call)).toEqual(["[private]"]);
  });

  describe.each(["Okay.", "Sorry, what was that?"])("a card over turns that get %j", (answer) => {
    test.each([
      ["keyed in fours", GROUPS, "presses"],
      ["keyed a digit at a time", CARD.split(""), "presses"],
      ["said", IN_WORDS, "says"],
      ["typed among words", GROUPS.map((group) => `then ${group}`), "types"],
      ["left unfinished", GROUPS.slice(0, 3), "presses"],
    ])("%s is taken back from its first group", async (_how, pieces, act) => {
      const { call, expectNowhere } = await start(undefined, { answer });
      await ask(call, "my order is 50417");
      await clock.advance(41_000);
      await ask(call, "hello there my friend");
      await clock.advance(20_000);
      await slowly(pieces, (piece) => call[act](piece), 4500);
      await call.listen();
      expect(told(call).join(" ").match(/\d+/g)).toEqual(["50417"]);
      call.requests.splice(0, call.requests.length - 1);
      await expectNowhere(...GROUPS, ...IN_WORDS, "DTMF: 4", "DTMF: 5");
    });
  });

  test("first groups that the bot has repeated, or given to a tool, leave its history and the transcript", async () => {
    let transcript: unknown;
    const look = slowRead(0, { result: () => reply("Nothing under 1488.") });
    const bot = defineBot({ tools: [look.tool], onCallEnd: (end) => void (transcript = end.transcript) });
    const script = ["I got 4539.", use("look", { id: 1488 }), "Okay.", "Okay."];
    const call = await dial(() => bot, script, { record: true });
    for (const keys of GROUPS) await call.presses(keys).then(() => call.listen());
    await call.hangUp();
    expect(JSON.stringify([contents(lastRequest(call), "assistant"), transcript])).toContain("I got [private].");
    expect(JSON.stringify([lastRequest(call).messages, transcript])).not.toMatch(/\b(4539|1488|0343|6467)\b/);
    expect((await replay(parseRecording(call.recording), bot)).diff).toBeUndefined();
  });

  test("a hang-up in the middle of a card leaves none of it", async () => {
    const { call, expectNowhere } = await start();
    await call.presses(CARD.slice(0, 14));
    await call.hangUp();
    await expectNowhere("4539");
  });

  test.each(["Okay.", "And what else?"])(
    "ordinary numbers that get %j reach the model, and on time",
    async (answer) => {
      const { call, expectNowhere } = await start(undefined, { answer });
      const numbers = [
        "2",
        "50417",
        "4155550123",
        "30011958",
        "2468",
        "2469",
        "1",
        "4539148803436468",
        "9400111899223197428490",
      ];
      for (const keys of numbers) {
        await call.presses(keys);
        await clock.advance(1300);
        expect(told(call).at(-1)).toBe(`DTMF: ${keys}`);
        await call.listen();
      }
      for (const words of [
        "four one five five five five oh one two three",
        "the card ending 4242",
        "a table for two at 7 30",
      ]) {
        await ask(call, words);
        expect(told(call).at(-1)).toBe(words);
      }
      await expectNowhere();
      expect(call.recording).not.toContain("[private]");
    },
  );
});

test("recorded audio lacks the sound of a secret turn and of a wait for keys, and keeps the rest", async () => {
  // The test kit's recorder has no switch for audio.
  const begin = jest.spyOn(Recorder.prototype, "begin").mockImplementation(function (this: Recorder, ...args) {
    begin.mockRestore();
    Object.assign(this, { audio: true }).begin(...args);
  });
  const { call, expectNowhere } = await start((call) => call.collectDigits());
  const tone = () => call.says("", { ms: 200 });
  const steps = [
    () => call.says("I want to pay"),
    () => tone().then(() => call.presses(`${PIN}#`)),
    () => slowly(IN_WORDS, (words) => call.says(words), 600),
    () => tone().then(() => call.presses(`${CARD}#`)),
    () => call.says("where is order 50417"),
  ];
  const starts: number[] = [];
  for (const step of steps) {
    starts.push(clock.now());
    await step().then(() => clock.advance(4000));
  }
  await expectNowhere();
  const audio = parseRecording(call.recording).entries.filter((entry: any) => entry.frame === "InputAudioRawFrame");
  const audible = audio.filter((entry: any) => /[^A=]/.test(entry.fields.audio.pcm ?? ""));
  expect([...new Set(audible.map(({ at }) => starts.findLastIndex((start) => start < at)))]).toEqual([0, 4]);
});

test("the browser and the live timeline get an ordinary number, and no group of a card", async () => {
  const [events, items] = [[] as string[], [] as string[]];
  const toBrowser = transcriptEvents((_type, data: any) => events.push(data?.text), clock);
  const lane = new CallerLane(new Items((item: any) => items.push(item.text), true), (ms) => ms, false);
  const observer = () => (frame) => (toBrowser(frame), lane.add(frame, clock.now()));
  // A test's line shows the caller nothing.
  Object.assign(TestLine.prototype, { observer });
  const { call } = await start().finally(() => Object.assign(TestLine.prototype, { observer: undefined }));
  await ask(call, "order 50417");
  await slowly(GROUPS, (words) => call.says(words), 600);
  await call.listen();
  await call.presses(`${CARD}#`);
  await call.listen();
  for (const shown of [events, items]) {
    expect(new Set(shown.filter((text) => /\d/.test(text)))).toEqual(new Set(["order 50417"]));
    expect(shown).toContain("[private]");
  }
});

test("a bot function's wait hides typed numbers, answers a remark, and hides keys that come late", async () => {
  const bot = async (call) => (await call.collectDigits({ prompt }), defineBot({ greeting: "Hello." }));
  const call = await dial(bot, () => "Okay.", { record: true });
  await call.listen();
  await call.types(PIN);
  expect(await call.listen()).toBe(phrases.useKeypad);
  await call.types("hang on");
  expect(await call.listen()).toBe(phrases.takeYourTime);
  await clock.advance(45_000);
  expect(await call.listen()).toBe("Hello.");
  await call.presses(`${PIN}#`);
  await call.listen();
  await call.hangUp();
  expect(told(call)).toEqual(["DTMF: [private]"]);
  expect(call.recording.match(/(?<="button":")\d/g)?.join("")).toMatch(/^0+$/);
  expect((await replay(parseRecording(call.recording), bot)).diff).toBeUndefined();
});

test("a prompt that a barge-in dropped is said after the answer, since the wait goes on", async () => {
  const entries: string[] = [];
  const pay = tool({
    name: "pay",
    description: "Takes a payment.",
    async run(_args, { call }) {
      await clock.sleep(1000);
      entries.push(await call.collectDigits({ prompt: "Key in your code." }));
      return reply("Thanks.");
    },
  });
  const call = await dial({ tools: [pay] }, [use("pay"), "It is twenty dollars."]);
  await call.types("let me pay");
  await clock.advance(500);
  expect(await ask(call, "and how much is it going to be")).toBe("It is twenty dollars. Key in your code.");
  await call.presses("123#");
  expect([await call.listen(), entries]).toEqual(["Thanks.", ["123"]]);
});

test("small numbers in separate questions are not strung into a card", async () => {
  const call = await dial({}, () => "We have a table on that day.");
  const questions = CARD.match(/../g)!.map((pair) => `What do you have for table ${pair}?`);
  for (const question of questions) await ask(call, question);
  expect(contents(lastRequest(call), "user")).toEqual(questions);
});
