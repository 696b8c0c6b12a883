import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import * as holdline from "holdline";
import {
  type Frame,
  FunctionCallsStartedFrame,
  InputTextRawFrame,
  InterruptionFrame,
  LLMFullResponseEndFrame,
  LLMFullResponseStartFrame,
  LLMTextFrame,
  Pipeline,
  SpeakableTextProcessor,
  type Tool,
  ToolRunnerProcessor,
  TTSTextFrame,
} from "holdline";
import { runFrames, type Script, scriptedModel } from "holdline/testing";
import { Levels, standInTts } from "../../src/testing/stand-ins.js";
import { book, booked, clock, diary, SLOT, slowRead, use } from "../scenarios/helpers.js";
import { label } from "./helpers.js";

async function build(tools: Tool[], script: Script, journal?: string) {
  const frames: Frame[] = [];
  const heard: string[] = [];
  const pipeline = new Pipeline(
    [
      new holdline.TurnTakingProcessor(),
      new holdline.ContextProcessor({ tools }),
      new holdline.LLMProcessor({ llm: scriptedModel(script) }),
      new holdline.ReadBackGateProcessor(),
      new holdline.ToolRunnerProcessor({ tools, journal }),
      new holdline.SpeakableResultProcessor(),
      new holdline.FillerProcessor({ tools }),
      new holdline.SpeakableTextProcessor({ tools }),
      new holdline.TTSProcessor({ tts: standInTts(new Levels()), tools }),
      new holdline.OutputProcessor({ line: { play() {}, clear() {} } }),
    ],
    { clock, observers: [(frame) => frames.push(frame)] },
  );
  pipeline.on("downstream", (frame) => frame instanceof TTSTextFrame && heard.push(frame.text));
  await pipeline.start();
  async function type(words: string, ms = 10_000) {
    pipeline.queueFrame(new InputTextRawFrame(words));
    await clock.advance(ms);
  }
  return { pipeline, frames, heard, type };
}

test("the exported processors cover a slow tool, with Pipecat's order of frames", async () => {
  const look = slowRead(2000, { filler: "Looking now." });
  const { pipeline, frames, heard, type } = await build([look.tool], [{ text: "Right.", ...use("look") }]);
  await type("find me a slot");
  pipeline.cancel();
  expect(heard).toEqual(["Right.", "Looking now.", SLOT]);
  expect(
    frames.map((frame) => frame.constructor.name).filter((name) => /^(LLMFull|LLMText|FunctionCall)/.test(name)),
  ).toEqual([
    "LLMFullResponseStartFrame",
    "LLMTextFrame",
    "FunctionCallsStartedFrame",
    "LLMFullResponseEndFrame",
    "FunctionCallInProgressFrame",
    "FunctionCallResultFrame",
  ]);
  expect(clock.pendingTimers).toBe(0);
});

test("they gate a write, and journal it in a file", async () => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  const backend = diary();
  const { pipeline, frames, heard, type } = await build([backend.tool], [book("Tuesday")], join(folder, "journal.db"));
  await type("book me in");
  expect(backend.runs).toEqual([]);
  await type("yes", 0);
  // The journal is real, so virtual time waits for it.
  const settled = () => frames.filter((frame) => frame instanceof holdline.FunctionCallResultFrame).length > 1;
  for (let tries = 0; tries < 400 && !settled(); tries++) await sleep(50).then(() => clock.advance(0));
  await clock.advance(5000);
  pipeline.cancel();
  rmSync(folder, { recursive: true });
  expect([backend.days, heard.at(-1)]).toEqual([["Tuesday"], booked("Tuesday")]);
});

const start = (functionName: string, fields = {}) =>
  new FunctionCallsStartedFrame([{ functionName, toolCallId: "c1", arguments: { day: "Friday" }, ...fields }]);

test.each([
  ["a result", 100, [], "FunctionCallResult"],
  ["a timeout", Infinity, [], "FunctionCallCancel"],
  ["an interruption", 100, [new InterruptionFrame()], "FunctionCallCancel"],
])("the tool runner alone closes a call once, both ways, after %s", async (_name, ms, steps, closing) => {
  const runner = new ToolRunnerProcessor({ tools: [slowRead(ms).tool] });
  const out = await runFrames(runner, [start("look"), ...steps, { waitMs: 10_000 }], { clock });
  for (const frames of [out.downstream, out.upstream]) {
    expect(frames.map(label).filter((name) => /^FunctionCall[A-Z]/.test(name))).toEqual([
      "FunctionCallInProgress",
      closing,
    ]);
  }
});

test("without the gate, the tool runner never runs a write", async () => {
  const backend = diary();
  const steps = [
    start("book"),
    start("book", { toolCallId: "c2" }),
    start("book", { toolCallId: "c3", consentedId: "c9" }),
  ];
  const { downstream } = await runFrames(new ToolRunnerProcessor({ tools: [backend.tool] }), steps, { clock });
  expect(downstream.flatMap((frame: any) => frame.result?.status ?? [])).toEqual([
    "awaiting_consent",
    "awaiting_consent",
    "failed",
  ]);
  expect(backend.runs).toEqual([]);
});

test("the speakable-text processor alone turns tokens into spoken sentences", async () => {
  const tokens = ["It is **$", "5**. Come", " soon."].map((each) => new LLMTextFrame(each));
  const { downstream } = await runFrames(new SpeakableTextProcessor(), [
    new LLMFullResponseStartFrame(),
    ...tokens,
    new LLMFullResponseEndFrame(),
  ]);
  expect(downstream.map(label)).toEqual([
    "LLMFullResponseStart",
    "It is five dollars.",
    "Come soon.",
    "LLMFullResponseEnd",
  ]);
});
