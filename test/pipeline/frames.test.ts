import { expect, test } from "@jest/globals";
import * as holdline from "holdline";
import { type Frame, FrameDirection, InterruptionFrame, Pipeline, TextFrame } from "holdline";
import { runFrames } from "holdline/testing";
import { Probe, text } from "./helpers.js";

const classOf = (name: string) => (holdline as any)[`${name}Frame`];
const make = (name: string): Frame => new (classOf(name))({});

test.each([
  ["System", true, "Start Cancel Error Interruption InputAudioRaw InputDTMF InputTransportMessage"],
  ["System", true, "OutputTransportMessageUrgent FunctionCallsStarted FunctionCallCancel"],
  ["System", true, "UserStartedSpeaking UserStoppedSpeaking BotStartedSpeaking BotStoppedSpeaking"],
  ["Data", true, "Text LLMText TTSText TTSSpeak OutputAudioRaw TTSAudioRaw LLMRun LLMMessagesAppend"],
  ["Data", true, "OutputTransportMessage"],
  ["Control", true, "LLMFullResponseStart LLMFullResponseEnd"],
  ["Control", false, "End FunctionCallInProgress"],
  ["Data", false, "FunctionCallResult"],
])("as in Pipecat, these are %s frames with interruptible %s: %s", (base, interruptible, names) => {
  for (const name of names.split(" ")) {
    expect([name, make(name) instanceof classOf(base), make(name).interruptible]).toEqual([name, true, interruptible]);
  }
});

test("a frame has an id, a name and its own metadata", () => {
  const [first, second] = [new TextFrame("a"), new TextFrame("b")];
  first.metadata.tag = 1;
  expect(second.id).toBeGreaterThan(first.id);
  expect([first.name, first.metadata, second.metadata]).toEqual([`TextFrame#${first.id}`, { tag: 1 }, {}]);
  expect(FrameDirection).toEqual({ DOWNSTREAM: 1, UPSTREAM: 2 });
});

test("a broadcast is two cross-linked frames, the downstream one first, and is observed once", async () => {
  const sender = new Probe((_frame, probe) => probe.broadcastFrame(() => new InterruptionFrame()));
  const observed: Frame[] = [];
  const out: [string, Frame][] = [];
  const pipeline = new Pipeline([sender], { observers: [(frame) => observed.push(frame)] });
  for (const end of ["downstream", "upstream"] as const) {
    pipeline.on(end, (frame) => frame instanceof InterruptionFrame && out.push([end, frame]));
  }
  await pipeline.start();
  pipeline.queueFrame(text("go"));
  pipeline.cancel();
  const [[first, down], [second, up]] = out;
  expect([first, second]).toEqual(["downstream", "upstream"]);
  expect([down.broadcastSiblingId, up.broadcastSiblingId]).toEqual([up.id, down.id]);
  expect(observed.filter((frame) => frame === down || frame === up)).toEqual([down]);
});

test("a processor must forward frames itself", async () => {
  expect(await runFrames(new holdline.FrameProcessor(), [text("a"), { upstream: text("b") }])).toEqual({
    downstream: [],
    upstream: [],
  });
});
