import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { defineBot, FrameProcessor } from "holdline";
import { parseRecording, readRecording, recordedSteps, replay } from "holdline/testing";
import { fileSink } from "../../src/recording/files.js";
import { ask, book, diary } from "../scenarios/helpers.js";
import { record } from "./helpers.js";

const booking = () =>
  record({ greeting: "Héllo.", tools: [diary(2000).tool] }, [book("Friday")], async (call) => {
    await ask(call, "book Friday");
    await ask(call, "yes");
  });

test("a recording cut short at any point opens, and replays as far as it goes", async () => {
  const { bot, call, recording } = await booking();
  const firstFrameEnd = call.recording.indexOf("\n", call.recording.indexOf('"type":"frame"'));
  let matchedBefore = 0;
  for (let end = firstFrameEnd; end < call.recording.length - 2; end += 397) {
    const cut = parseRecording(call.recording.slice(0, end));
    const { diff, matched } = await replay(cut, bot);
    expect([cut.complete, diff]).toEqual([false, undefined]);
    expect(cut.entries).toEqual(recording.entries.slice(0, cut.entries.length));
    expect(matched).toBeGreaterThanOrEqual(matchedBefore);
    matchedBefore = matched;
  }
  expect(matchedBefore).toBeGreaterThan(100);
}, 120_000);

test.each([
  ["a broken line", (line) => line.slice(0, -9), "it is not JSON"],
  ["an unknown entry", () => '{"type":"song","at":0}', "`type` is wrong"],
  ["a wrong time", (line) => line.replace(/"at":[\d.]+/, '"at":"soon"'), "`at` is wrong"],
  ["time that runs back", (line) => line.replace(/"at":[\d.]+/, '"at":0'), "its time, 0, is before"],
  ["an unknown source", (line) => line.replace(/"source":"\w+"/, '"source":"X"'), "its `source` is not among"],
  ["an id that came before", (line) => line.replace(/"id":\d+/, '"id":1'), "frame 1 came before"],
  ["deep nesting", () => `${"[".repeat(50_000)}${"]".repeat(50_000)}`, "it is nested over 100 levels"],
])("%s is named by its line", async (_name, spoil, cause) => {
  const lines = (await booking()).call.recording.split("\n");
  const index = lines.findIndex((line) => line.includes('"frame":"UserTurnFrame"'));
  expect(() => parseRecording(lines.with(index, spoil(lines[index])).join("\n"), "a.jsonl")).toThrow(
    `a.jsonl, line ${index + 1}: ${cause}`,
  );
});

test.each([
  ['"port":"book.run 1"', '"value":7}'],
  ['"port":"vad 1"', '"value":{}}'],
  ['"port":"tts 1"', '"value":{"item":{"samples":1e12}}}'],
])("a wrong value at %s is named by its line in the replay", async (port, value) => {
  const { bot, call } = await booking();
  const lines = call.recording.split("\n");
  const index = lines.findIndex((line) => line.includes(port));
  const spoilt = lines.with(index, lines[index].replace(/"value":.*/, value)).join("\n");
  await expect((async () => replay(parseRecording(spoilt), bot))()).rejects.toThrow(`line ${index + 1}: `);
});

test("a wrong field of a frame from the line is named by its line in the replay", async () => {
  const { bot, call } = await record({}, [], (call) => call.listen(), { transport: "browser" });
  const [header] = call.recording.split("\n");
  const wrong = '{"type":"input","at":0,"port":"line 1","value":{"frame":"InputTransportMessageFrame","fields":{}}}';
  await expect(replay(parseRecording(`${header}\n${wrong}\n`), bot)).rejects.toThrow("line 2: its value is wrong");
});

test.each([
  ['"frame":"TTSAudioRawFrame"', /"samples":\d+/, '"samples":90000000', "`fields.audio.samples` is wrong"],
  ['"frame":"TTSAudioRawFrame"', /"quiet":\[/, '"quiet":[[5,9],[0,9]],"was":[', "`fields.audio.quiet` is wrong"],
  ['"frame":"TTSAudioRawFrame"', /"sample_rate":\d+/, '"sample_rate":"x"', "`fields.sample_rate` is wrong"],
  ['"type":"read"', /"samples":\d+/, '"samples":2000000000', "`value.0.audio.samples` is wrong"],
])("wrong audio at %s is named by its line as the file opens", async (place, right, wrong, cause) => {
  const lines = (await booking()).call.recording.split("\n");
  const index = lines.findIndex((line) => line.includes(place) && right.test(line));
  const spoilt = lines.with(index, lines[index].replace(right, wrong)).join("\n");
  expect(() => parseRecording(spoilt)).toThrow(`line ${index + 1}: ${cause}`);
});

test("a line too long to parse safely is named", () => {
  expect(() => parseRecording(`\n[${"0,".repeat(16_000_000)}0]\n`)).toThrow("line 2: it is over 32 million characters");
});

test("a time that jumps days ahead gives a difference, and the days are not played", async () => {
  const { bot, call } = await booking();
  const lines = call.recording.split("\n");
  const kept = lines.slice(
    0,
    lines.findIndex((line) => line.includes('"port":"book.run 1"')),
  );
  const far = parseRecording([...kept, '{"type":"input","at":600000000,"port":"closed 1"}'].join("\n"));
  let ticks = 0;
  class Ticker extends FrameProcessor {
    setup = () => void this.after(1000, () => (ticks++, this.setup()));
    processFrame = (frame, direction) => this.pushFrame(frame, direction);
  }
  const { diff } = await replay(far, defineBot({ ...bot, processors: (standard) => [...standard, new Ticker()] }));
  expect(diff).toContain("is new");
  expect(ticks).toBeLessThan(60);
});

test.each([
  ["", "is empty"],
  ['{"name":"holdline"}\n', "line 1: it is not the header of a Holdline recording"],
  ['{"holdline_recording":2}\n', "line 1: its format is version 2, and this Holdline reads up to 1. Upgrade it"],
  [Buffer.from("{}\n", "utf16le").toString(), "line 1: it is not UTF-8"],
])("%j is refused", (text, cause) => expect(() => parseRecording(text)).toThrow(cause));

test("a missing file is named", () => expect(readRecording("none.jsonl")).rejects.toThrow(/none\.jsonl.*ENOENT/));

test("a byte order mark, Windows line ends and blank lines change nothing", async () => {
  const { bot, call } = await booking();
  const saved = parseRecording(`\uFEFF${call.recording.replaceAll("\n", " \r\n")}\r\n\r\n`);
  expect([saved.complete, (await replay(saved, bot)).diff]).toEqual([true, undefined]);
});

// This file is as version 1 wrote it. Never record it again: users hold files like it.
test("a version 1 recording opens whole", async () => {
  const file = new URL("fixtures/version-1.jsonl", import.meta.url);
  const [header, ...entries] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const recording = await readRecording(file);
  expect(recording).toMatchObject({ header, entries, complete: true });
  expect(new Set(entries.map(({ type }) => type)).size).toBe(7);
  expect(recordedSteps(recording, { after: "ToolRunnerProcessor" })).toContainEqual(
    expect.objectContaining({ functionName: "book", result: { status: "ok", say: "You are booked for Friday." } }),
  );
});

test("a call whose bot could not start leaves no file", async () => {
  const folder = mkdtempSync(join(tmpdir(), "holdline-"));
  const path = await fileSink(folder, new Date(), "call", () => {}).close();
  expect([path, readdirSync(folder)]).toEqual([undefined, []]);
  rmSync(folder, { recursive: true });
});
