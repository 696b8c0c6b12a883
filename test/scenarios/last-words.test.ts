import { describe, expect, test } from "@jest/globals";
import { defineBot, endCallTool, english, reply, tool, transferTool } from "holdline";
import { replay } from "holdline/testing";
import { parseRecording } from "../../src/recording/read.js";
import {
  agree,
  ask,
  book,
  booked,
  clock,
  dial,
  diary,
  never,
  phrases,
  SLOT,
  slowRead,
  speech,
  until,
  use,
} from "./helpers.js";

const ended = (call) => clock.advance(120_000, () => call.endReason !== undefined);
const own = tool({
  name: "finish",
  description: "Use to finish. Never use it to look.",
  run: (_args, { call }) => (call.end(), reply("Cheerio.")),
});
const leaving = [endCallTool(), transferTool({ to: "+15550100" }), own];
const WAYS = [
  ["end_call", phrases.goodbye, "ended"],
  ["transfer_call", phrases.transferring, "transferred"],
  ["finish", "Cheerio.", "ended"],
];

describe.each([false, true])("leaving while a background tool runs (recorded: %s)", (record) => {
  async function looking(ms, script, options = {}) {
    const look = slowRead(ms, { background: { say: "I will look." }, timeoutSecs: 60, ...options });
    const bot = { tools: [look.tool, ...leaving] };
    const call = await dial(bot, [use("look"), ...script], { transfer() {}, record });
    await call.types("find a slot");
    await until(3000);
    return { call, bot };
  }
  const after = (call) => speech(call).slice(1).join(" ");

  test.each(WAYS.flatMap((way) => [20_000, 50_000].map((ms) => [ms, ...way] as const)))(
    "of %i ms, by %s: the result, then the farewell, and no silence",
    async (ms, name, farewell, reason) => {
      const { call, bot } = await looking(ms, [use(name)]);
      await call.types("that is all");
      await ended(call);
      expect([after(call), call.endReason]).toEqual([`${SLOT} ${farewell}`, reason]);
      expect(call.longestQuietMs(3000, clock.now())).toBeLessThanOrEqual(1500);
      if (!record) return;
      await call.hangUp();
      expect((await replay(parseRecording(call.recording), defineBot(bot))).diff).toBeUndefined();
    },
  );

  test("that hangs: its apology, then the farewell", async () => {
    const { call } = await looking(Infinity, [use("end_call")]);
    await call.types("that is all");
    await ended(call);
    expect([after(call), call.endReason]).toEqual([`${phrases.timeout} ${phrases.goodbye}`, "ended"]);
  });

  test.each([
    ["tells it", "It is Tuesday."],
    ["tells it and ends the call again", { text: "It is Tuesday.", ...use("end_call") }],
  ])("whose data goes to a model that %s: one farewell, last", async (_name, step) => {
    const { call } = await looking(10_000, [use("end_call"), step, ""], { result: () => ({ day: "Tuesday" }) });
    await call.types("that is all");
    await ended(call);
    expect([after(call), call.endReason]).toEqual([`It is Tuesday. ${phrases.goodbye}`, "ended"]);
  });

  test("by call.end() from outside: the result, and no silence", async () => {
    const { call } = await looking(20_000, []);
    call.call.end();
    await ended(call);
    expect([after(call), call.endReason]).toEqual([SLOT, "ended"]);
    expect(call.longestQuietMs(3000, clock.now())).toBeLessThanOrEqual(1500);
  });

  test.each(["okay, thanks", "hello?"])("%j in the wait changes nothing", async (words) => {
    const { call } = await looking(20_000, [use("end_call")]);
    await call.types("that is all");
    await until(8000);
    await call.says(words);
    await ended(call);
    expect([after(call), call.endReason]).toEqual([`${SLOT} ${phrases.goodbye}`, "ended"]);
  });

  test("called off in the wait: no farewell is said", async () => {
    const { call } = await looking(20_000, [use("end_call"), "Go on."]);
    await call.types("that is all");
    await until(8000);
    await call.says("wait, one more thing");
    await until(40_000);
    expect([after(call), call.endReason]).toEqual([`Go on. ${SLOT}`, undefined]);
  });
});

describe.each([false, true])("leaving while a write is open (recorded: %s)", (record) => {
  async function leaves(backend, afterMs) {
    const call = await dial({ tools: [backend.tool, ...leaving] }, [book("Tuesday"), use("end_call")], { record });
    await ask(call, "book me in");
    await agree(call, backend);
    await clock.advance(afterMs);
    const askedAt = clock.now();
    await call.types("that is all");
    await ended(call);
    expect(call.longestQuietMs(askedAt, clock.now())).toBeLessThanOrEqual(1500);
    return { said: speech(call).join(" "), tookMs: clock.now() - askedAt };
  }
  const lost = (reconcile) => diary(0, { result: () => Promise.reject(new Error("Lost")), reconcile });

  test("and running: its outcome, then the farewell", async () => {
    expect((await leaves(diary(6000), 1000)).said).toMatch(`${booked("Tuesday")} ${phrases.goodbye}`);
  });

  test("and unknown: what reconcile finds soon, then the farewell", async () => {
    let asked = 0;
    const { said } = await leaves(
      lost(() => (++asked > 4 ? reply(booked("Tuesday")) : "unknown")),
      12_000,
    );
    expect(said).toMatch(`${booked("Tuesday")} ${phrases.goodbye}`);
  });

  test.each([
    ["a reconcile that never knows", () => "unknown", 15_000],
    ["a reconcile that hangs", never, 15_000],
    ["no reconcile", undefined, 4000],
  ])("with %s, the caller is not kept long", async (_name, reconcile, mostMs) => {
    const { said, tookMs } = await leaves(lost(reconcile), 15_000);
    expect(said.endsWith(`${phrases.unknown} ${phrases.goodbye}`)).toBe(true);
    expect(tookMs).toBeLessThan(mostMs);
  });
});

describe("words over the farewell", () => {
  const FAREWELL = "Thank you for calling us today, and we hope to see you again soon.";
  async function over(name, act, ms = 900) {
    const tools = [endCallTool({ say: FAREWELL }), transferTool({ to: "+15550100", say: FAREWELL })];
    const call = await dial({ tools }, [use(name), "Go on."], { transfer() {}, markDelayMs: 500 });
    await call.types("that is all");
    await until(ms);
    await act(call);
    await clock.advance(20_000, () => call.endReason !== undefined);
    return call;
  }

  test.each([
    ["end_call", "says", "Thanks, bye", 900, "ended"],
    ["end_call", "types", "Thanks, bye", 900, "ended"],
    ["end_call", "says", "okay, thank you so much, have a great day", 900, "ended"],
    ["end_call", "says", "Bye now", 4400, "ended"],
    ["transfer_call", "says", "okay thanks", 900, "transferred"],
  ])("of %s: the caller %s %j at %i ms, and it goes ahead with no more said", async (name, how, words, ms, reason) => {
    const call = await over(name, (each) => each[how](words), ms);
    expect([call.endReason, call.requests.length, speech(call).join(" ")]).toEqual([reason, 1, FAREWELL]);
  });

  test.each([
    ["end_call", ["wait, one more thing"]],
    ["end_call", ["Thanks.", "Oh, and where do I park?"]],
    ["transfer_call", ["No thanks"]],
  ])("of %s: %j calls it off", async (name, remarks) => {
    const call = await over(name, async (each) => {
      for (const words of remarks) await each.says(words);
    });
    expect([call.endReason, speech(call).at(-1)]).toEqual([undefined, "Go on."]);
  });

  test.each([
    "Thanks, bye",
    "okay thanks",
    "You too, bye-bye now!",
    "No, that's all, thank you so much for your help. Have a great rest of your day.",
    "Alright, cheers mate, take care",
    "Great, I really appreciate it. See you Tuesday!",
    "yep thanks",
  ])("%j is a parting", (words) => expect(english.isParting!(words)).toBe(true));

  test.each([
    "wait, one more thing",
    "Thanks, but what time was that?",
    "no",
    "No thanks",
    "yes",
    "oh and",
    "Bye, oh wait",
    "That's not all",
    "thanks for nothing",
    "Okay, cancel it",
    "don't hang up",
    "hello?",
    "",
  ])("%j is not", (words) => expect(english.isParting!(words)).toBe(false));
});
