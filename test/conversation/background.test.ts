import { expect, test } from "@jest/globals";
import { reply } from "holdline";
import {
  agree,
  ask,
  book,
  booked,
  clock,
  dial,
  diary,
  expectBetween,
  lastRequest,
  outcomes,
  phrases,
  readBack,
  SLOT,
  slowRead,
  soundOf,
  speech,
  timesHeard,
  until,
  untilHeard,
  use,
} from "../scenarios/helpers.js";

const background = { say: "I will look into it." };

test("its sentence comes now, and progress and the result later, with no filler", async () => {
  async function result(_args: unknown, { progress }: any) {
    progress("Halfway there.");
    await clock.sleep(5000);
    return reply(SLOT);
  }
  const call = await dial({ tools: [slowRead(5000, { background, result }).tool] }, [use("look")]);
  await call.types("find me a slot");
  await until(20_000);
  expect(call.sounds.map(({ text }) => text)).toEqual([background.say, "Halfway there.", SLOT]);
  expectBetween(soundOf(call, SLOT).startMs, 10_000, 10_500);
});

test("the conversation goes on meanwhile, and the model learns the result", async () => {
  const look = slowRead(10_000, { background });
  const call = await dial({ tools: [look.tool] }, [use("look"), "We open at nine.", "Bye."]);
  await ask(call, "find me a slot");
  expect(await ask(call, "when do you open")).toBe("We open at nine.");
  expect(outcomes(lastRequest(call))).toMatchObject([{ status: "running" }]);
  await until(20_000);
  expect(await ask(call, "that is all then")).toBe(`${SLOT} Bye.`);
  expect(outcomes(lastRequest(call)).at(-1)).toEqual({ status: "ok", say: SLOT });
});

test("a result waits while the caller speaks, and for the answer to that turn", async () => {
  const call = await dial({ tools: [slowRead(3000, { background }).tool] }, [use("look"), "We open at nine."]);
  await call.types("find me a slot");
  await until(2500);
  await call.says("when do you open on a Sunday");
  await until(20_000);
  expect(speech(call)).toEqual([background.say, "We open at nine.", SLOT]);
});

test("a result that the caller talks over is still heard, once", async () => {
  const call = await dial({ tools: [slowRead(3000, { background }).tool] }, [use("look"), "We open at nine."]);
  await call.types("find me a slot");
  await untilHeard(call, SLOT);
  await call.says("when do you open");
  await until(20_000);
  expect([timesHeard(call, SLOT), timesHeard(call, "We open at nine.")]).toEqual([1, 1]);
});

test("plain data is phrased by the model", async () => {
  const call = await dial({ tools: [slowRead(5000, { background, result: () => ({ n: 3 }) }).tool] }, [
    use("look"),
    SLOT,
  ]);
  await call.types("find me a slot");
  await until(20_000);
  expect(speech(call)).toEqual([background.say, SLOT]);
});

test("a result waits for an open read-back to be answered", async () => {
  const tools = [slowRead(6000, { background }).tool, diary().tool];
  const call = await dial({ tools }, [use("look"), book("Friday")]);
  await call.types("find me a slot");
  await until(2000);
  await call.types("and book Friday");
  await until(8000);
  await call.says("yes");
  await until(20_000);
  expect(speech(call).join(" ")).toBe(`${background.say} ${readBack("Friday")} ${booked("Friday")} ${SLOT}`);
});

test("its deadline is 60 s, and the timeout is told", async () => {
  const look = slowRead(Infinity, { background });
  const call = await dial({ tools: [look.tool] }, [use("look")]);
  await call.types("find me a slot");
  await until(70_000);
  expect(look.runs[0].abortMs).toBe(60_000);
  expect(timesHeard(call, phrases.timeout)).toBe(1);
});

test("a background write needs consent first, and its outcome comes later", async () => {
  const backend = diary(15_000, { background });
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), "We open at nine."]);
  expect(await ask(call, "book me in")).toBe(readBack("Tuesday"));
  expect(backend.runs).toEqual([]);
  expect(await ask(call, "yes")).toBe(background.say);
  expect(await ask(call, "when do you open")).toBe("We open at nine.");
  await until(30_000);
  expect(await call.listen()).toBe(booked("Tuesday"));
  expect(backend.days).toEqual(["Tuesday"]);
});

test("a background write reports progress, and its outcome waits for the answer that is being given", async () => {
  async function result({ day }: any, { progress }: any) {
    progress("Halfway there.");
    await clock.sleep(3000);
    return reply(booked(day));
  }
  const backend = diary(3000, { background, result });
  const call = await dial({ tools: [backend.tool] }, [book("Tuesday"), { delayMs: 1000, text: "We open at nine." }]);
  await ask(call, "book me in");
  await until((await agree(call, backend)) + 5500);
  await call.types("when do you open");
  await until(30_000);
  expect(speech(call).slice(-3)).toEqual(["Halfway there.", "We open at nine.", booked("Tuesday")]);
});

test("hanging up waits for a background result", async () => {
  const call = await dial({ tools: [slowRead(8000, { background }).tool] }, [use("look")]);
  await call.types("find me a slot");
  call.call.end();
  await until(20_000);
  expect([speech(call).at(-1), call.endReason]).toEqual([SLOT, "ended"]);
});
