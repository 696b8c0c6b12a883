import { describe, expect, test } from "@jest/globals";
import { FunctionCallCancelFrame, FunctionCallResultFrame, reply, tool } from "holdline";
import type { TestCall } from "holdline/testing";
import {
  ask,
  clock,
  dial,
  expectBetween,
  fillers,
  lastRequest,
  never,
  outcomes,
  phrases,
  SLOT,
  slowRead,
  soundOf,
  timesHeard,
  until,
  use,
} from "./helpers.js";

const settlements = ({ frames }: TestCall) =>
  frames.filter((frame) => frame instanceof FunctionCallResultFrame || frame instanceof FunctionCallCancelFrame);

describe.each(["twilio", "browser"] as const)("over %s", (transport) => {
  async function askWithToolOf(ms: number) {
    const look = slowRead(ms);
    const call = await dial({ tools: [look.tool] }, [use("look")], { transport });
    await call.says("find me a slot");
    const spokeUntil = clock.now();
    return { call, said: await call.listen(), quietMs: call.longestQuietMs(spokeUntil), run: look.runs[0] };
  }

  test("a 0.2 s tool gets no filler", async () => {
    const { call, quietMs } = await askWithToolOf(200);
    expect(call.heard).toEqual([{ kind: "speech", text: SLOT }]);
    expect(quietMs).toBeLessThanOrEqual(1500);
  });

  test("a 4 s tool gets fillers, then the answer", async () => {
    const { call, said, quietMs } = await askWithToolOf(4000);
    expect(call.heard.map(({ kind }) => kind)).toEqual(["filler", "filler", "speech"]);
    expect(said).toBe(SLOT);
    expect(quietMs).toBeLessThanOrEqual(1500);
  });

  test("a tool that never returns gets fillers, an abort at 5 s and the timeout sentence", async () => {
    const { call, said, quietMs, run } = await askWithToolOf(Infinity);
    expect(fillers(call)).toHaveLength(2);
    expect(run.abortMs! - run.startMs).toBe(5000);
    expect(said).toBe(phrases.timeout);
    expect(quietMs).toBeLessThanOrEqual(1500);
  });
});

test.each(["timeout_secs", "timeoutSecs"])(
  "a hung tool is aborted at its %s, and the caller hears why",
  async (key) => {
    const look = slowRead(Infinity, { [key]: 2, errors: { timeout: "The diary is not answering." } });
    const call = await dial({ tools: [look.tool] }, [use("look")]);
    await call.types("find me a slot");
    expect(await call.listen()).toBe("The diary is not answering.");
    expect(look.runs[0].abortMs).toBe(2000);
  },
);

test("progress at 0.01, then a hang: the deadline still fires", async () => {
  const look = tool({
    name: "look",
    description: "Use to look.",
    async run(_args, { progress }) {
      await clock.sleep(10);
      progress("Nearly there.");
      return never();
    },
  });
  const call = await dial({ tools: [look] }, [use("look")]);
  await call.types("find me a slot");
  expect(await call.listen()).toBe(phrases.timeout);
  expect(fillers(call)[0]).toBe("Nearly there.");
  expectBetween(soundOf(call, "Sorry").startMs, 5000, 6000);
});

describe("the model speaks for 2 s, then calls", () => {
  const preamble = { text: "Let me see what I can find.", ...use("look") };

  test("a barge-in inside that speech settles the call once, and the next turn is answered", async () => {
    const look = slowRead(4000);
    const call = await dial({ tools: [look.tool] }, [preamble, "We open at nine."]);
    await call.types("find me a slot");
    await until(600);
    expect(await ask(call, "when do you open")).toMatch(/^Let me.* We open at nine\.$/);
    expect(settlements(call)).toHaveLength(1);
    expect(outcomes(lastRequest(call))).toMatchObject([{ status: "cancelled" }]);
  });

  test("a 0.3 s deadline inside that speech settles the call once, and the next turn is answered", async () => {
    const look = slowRead(4000, { timeoutSecs: 0.3 });
    const call = await dial({ tools: [look.tool] }, [preamble, "We open at nine."]);
    await call.types("find me a slot");
    expect(await call.listen()).toBe(`${preamble.text} ${phrases.timeout}`);
    expect(look.runs[0].abortMs).toBe(300);
    expect(await ask(call, "when do you open")).toBe("We open at nine.");
    expect(settlements(call)).toHaveLength(1);
    expect(outcomes(lastRequest(call))).toMatchObject([{ status: "timeout" }]);
  });
});

describe("a real barge-in", () => {
  async function bargeIn(options: object) {
    const look = slowRead(4500, options);
    const call = await dial({ tools: [look.tool] }, [use("look"), "We open at nine.", "Anything else?"]);
    await call.types("find me a slot");
    await until(500);
    expect(await ask(call, "when do you open")).toContain("We open at nine.");
    return { call, run: look.runs[0] };
  }

  test("aborts a cancellable tool", async () => {
    const { call, run } = await bargeIn({});
    expectBetween(run.abortMs, 500, 2300);
    expect(timesHeard(call, SLOT)).toBe(0);
  });

  test.each(["cancelOnInterruption", "cancel_on_interruption"])("does not abort one with %s: false", async (key) => {
    const { call, run } = await bargeIn({ [key]: false });
    expect(run.abortMs).toBeUndefined();
    await ask(call, "that is good to know");
    expect(outcomes(lastRequest(call)).at(-1)).toMatchObject({ status: "ok", say: SLOT });
    expect(settlements(call)).toHaveLength(1);
  });
});

test("a result that comes after its deadline is never spoken", async () => {
  const look = tool({
    name: "look",
    description: "Use to look.",
    run: () => clock.sleep(6000).then(() => reply(SLOT)),
  });
  const call = await dial({ tools: [look] }, [use("look")]);
  await call.types("find me a slot");
  await until(20_000);
  expect(await call.listen()).toBe(phrases.timeout);
  expect(settlements(call)).toHaveLength(1);
});

test.each([
  ["a read", { timeoutSecs: 30 }],
  ["a background tool", { background: { say: "I will look." } }],
])("a long tool outlasts idleSecs: no 'are you there?' during %s", async (_name, options) => {
  const call = await dial({ tools: [slowRead(20_000, options).tool], idleSecs: 3 }, [use("look")]);
  await call.types("find me a slot");
  await until(23_000);
  expect(timesHeard(call, SLOT)).toBe(1);
  expect(timesHeard(call, phrases.idle)).toBe(0);
});
