import { type BotOptions, defineBot, endCallTool, reply, tool, transferTool } from "holdline";
import { testCall, type TestCall, type TestCallOptions, VirtualClock } from "holdline/testing";
import { z } from "zod";
import { spanish } from "./spanish.js";

const { phrases } = spanish;
const GREETING = "Clínica del Sol. ¿Qué desea?";
const READ_BACK = "Con la Dra. Gil a las 9, por 5 €. ¿Lo reservo?";
const BOOKED = "Hecho, código 407.";
const ANSWER = "Está en la calle Mayor 8.";
const calling = (name: string) => ({ calls: [{ name }] });
const wordsIn = (text: string) => text.toLowerCase().match(/[\p{L}\d']+/gu) ?? [];
const KNOWN = new Set(
  [GREETING, READ_BACK, BOOKED, ANSWER, ...Object.values(phrases).flat()].flatMap((line) =>
    wordsIn(spanish.toSpoken(line)),
  ),
);

let current: TestCall;
let synthesized: string[];

async function start(options: TestCallOptions, botOptions: BotOptions = {}) {
  const clock = new VirtualClock();
  const booked: number[] = [];
  const common = { description: "Para las pruebas.", parameters: z.object({}) };
  const write = { ...common, effect: "write", readBack: () => READ_BACK } as const;
  const tools = [
    tool({ ...common, name: "lenta", run: (_, { signal }) => clock.sleep(60_000, signal) }),
    tool({ ...common, name: "rota", run: () => Promise.reject(new Error("The database is down")) }),
    tool({ ...write, name: "reservar", run: () => (booked.push(clock.now()), reply(BOOKED)) }),
    tool({ ...write, name: "dudosa", run: () => clock.sleep(6000), reconcile: () => "unknown" }),
    endCallTool(),
    transferTool({ to: "+34600000000" }),
  ];
  synthesized = [];
  current = await testCall(defineBot({ language: spanish, greeting: GREETING, tools, ...botOptions }), {
    clock,
    tts: (standIn) => ({
      ...standIn,
      synthesize: (text, request) => (synthesized.push(text), standIn.synthesize(text, request)),
    }),
    ...options,
  });
  expect(await current.listen()).toBe(GREETING);
  return { call: current, booked };
}

async function answerTo(call: TestCall, words: string) {
  await call.says(words);
  return call.listen();
}

const fillersOf = (call: TestCall) => call.heard.filter(({ kind }) => kind === "filler").map(({ text }) => text);

/** Every word that reached TTS, even for a line that was only cached, is one of this language's or this bot's. */
async function expectNoEnglish() {
  await current.hangUp();
  expect(synthesized).toContain("Clínica del Sol.");
  expect(synthesized.flatMap(wordsIn).filter((word) => !KNOWN.has(word))).toEqual([]);
}

afterEach(expectNoEnglish);

test("fillers, a check-in and the timeout", async () => {
  const { call } = await start({ llm: [calling("lenta")] });
  await call.says("Quiero una cita nueva");
  await call.clock.advance(2600);
  expect(await answerTo(call, "¿Oiga?")).toBe(phrases.timeout);
  expect(fillersOf(call).slice(0, 2)).toEqual([phrases.working[0], phrases.reassurance[0]]);
});

test("a read-back in its own spoken form, and its own yes with a question", async () => {
  const { call, booked } = await start({ llm: [calling("reservar"), ANSWER] });
  expect(await answerTo(call, "Quiero una cita")).toBe(READ_BACK);
  expect(await answerTo(call, "Sí, ¿dónde está?")).toBe(`${ANSWER} ${READ_BACK}`);
  expect(booked).toEqual([]);
  expect(await answerTo(call, "Sí")).toBe(BOOKED);
  expect(booked).toHaveLength(1);
  expect(call.sounds.map(({ text }) => text).join(" ")).toContain(
    "Con la Dra. Gil a las nueve, por cinco euros. ¿Lo reservo? Hecho, código cuatro cero siete.",
  );
});

test("an English yes is no consent", async () => {
  const { call, booked } = await start({ llm: [calling("reservar")] });
  await answerTo(call, "Quiero una cita");
  expect(await answerTo(call, "Yes.")).toBe(phrases.askAgain);
  expect(await answerTo(call, "¿Cómo?")).toBe(READ_BACK);
  expect(booked).toEqual([]);
  expect(await answerTo(call, "Vale.")).toBe(BOOKED);
  expect(booked).toHaveLength(1);
});

test("its own back-channel stops nothing, and an English one is a turn", async () => {
  const long = `${ANSWER} ${ANSWER} ${ANSWER}`;
  const { call } = await start({ llm: [long, ANSWER] });
  await call.says("Quiero la dirección");
  await call.clock.advance(1000);
  await call.says("Ajá");
  await call.clock.advance(2000);
  expect(call.requests).toHaveLength(1);
  await answerTo(call, "yeah");
  expect(call.requests).toHaveLength(2);
});

test("a write whose outcome is unknown", async () => {
  const { call } = await start({ llm: [calling("dudosa"), ANSWER] });
  await answerTo(call, "Quiero una cita");
  expect(await answerTo(call, "Sí")).toContain(phrases.checking);
});

test.each<[string, TestCallOptions, string]>([
  ["a tool that throws", { llm: [calling("rota")] }, phrases.failure],
  ["a model that fails", { llm: () => ({ fails: "error" }) }, phrases.modelFailed],
  ["a model that is stuck", { llm: () => calling("ninguna") }, phrases.stuck],
  [
    "deaf STT",
    { llm: [], stt: (stt) => ({ ...stt, transcribe: () => Promise.reject(new Error("Down")) }) },
    phrases.notCaught,
  ],
  ["markup from the model", { llm: [`<think>Say where.</think>**${ANSWER}** {"id": 1}`] }, ANSWER],
  ["the end of the call", { llm: [calling("end_call")] }, phrases.goodbye],
  [
    "a transfer that fails",
    { llm: [calling("transfer_call")], transfer: () => Promise.reject(new Error("Busy")) },
    `${phrases.transferring} ${phrases.transferFailed}`,
  ],
])("%s", async (_, options, expected) => {
  const { call } = await start(options);
  await call.says("Quiero una cosa");
  await call.clock.advance(15_000);
  expect(await call.listen()).toBe(expected);
});

test.each([
  [{ idleSecs: 10 }, `${phrases.idle} ${phrases.idleGoodbye}`],
  [{ maxCallSecs: 10 }, phrases.timeUp],
])("a silent caller, with %j", async (limits, expected) => {
  const { call } = await start({ llm: [] }, limits);
  await call.clock.advance(40_000);
  expect(await call.listen()).toBe(expected);
});
