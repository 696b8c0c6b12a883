import { expect, test } from "@jest/globals";
import { DataFrame, defineBot, FrameProcessor, reply, transferTool, TTSSpeakFrame, UserTurnFrame } from "holdline";
import { parseRecording, recordedSteps, replay, runFrames, scriptedModel } from "holdline/testing";
import { ask, book, clock, diary, SLOT, slowRead, use } from "../scenarios/helpers.js";
import { framesIn, record } from "./helpers.js";

const chat = (options = {}) =>
  record({ instructions: "Be kind.", greeting: "Hello.", ...options }, ["We open at nine."], async (call) => {
    await call.listen();
    await ask(call, "when do you open");
  });

async function expectSame({ recording, bot }) {
  expect((await replay(recording, bot)).diff).toBeUndefined();
}

test("a replay books nothing, and tells no listener or hook", async () => {
  const effects: string[] = [];
  const write = diary(100, { onDone: () => effects.push("onDone") });
  const source = (call) => {
    call.on("write", ({ state }) => effects.push(state));
    return defineBot({ tools: [write.tool], onCallEnd: () => effects.push("onCallEnd") });
  };
  const made = await record(source, [book("Friday")], async (call) => {
    await ask(call, "book Friday");
    await ask(call, "yes");
  });
  expect(effects.splice(0)).toEqual(["running", "done", "onDone", "onCallEnd"]);
  await expectSame(made);
  expect([effects, write.days]).toEqual([[], ["Friday"]]);
});

test("the bot function gets the recorded caller", async () => {
  const source = ({ from, params }) => defineBot({ greeting: `Hello ${params.name} at ${from}.` });
  const made = await record(source, [], (call) => call.listen(), { from: "+15550100", params: { name: "Ada" } });
  await expectSame(made);
  expect(framesIn(made.recording, "TTSSpeakFrame")[0].fields.text).toBe("Hello Ada at +15550100.");
});

test("the keys of collectDigits are not in the recording, and other keys are", async () => {
  const result = async (_args, { call }) => reply(`${(await call.collectDigits({ maxDigits: 4 })).length} keys.`);
  const made = await record({ tools: [slowRead(0, { result }).tool] }, [use("look"), "Bye."], async (call) => {
    await ask(call, "I want to pay");
    await call.presses("98765#");
    expect(await call.listen()).toBe("4 keys.");
    await clock.advance(2000);
    await call.presses("3");
    await call.listen();
  });
  expect(made.call.recording.match(/(?<="button":")./g)?.join("")).toBe("0000000000##33");
  await expectSame(made);
});

test("progress, call.say, a background result and a refused transfer replay", async () => {
  const result = async (_args, { call, progress }) => {
    call.say("Please hold on.");
    progress("Half way there.");
    await clock.sleep(9000);
    return { rows: new Map([["a", 1n]]), at: new Date(0) };
  };
  const tools = [slowRead(50, { result, background: { say: "I'll look." } }).tool, transferTool({ to: "+15550111" })];
  const transfer = () => Promise.reject(new Error("Busy"));
  const talk = async (call) => {
    await ask(call, "look it up");
    await clock.advance(15_000);
    await ask(call, "put me through");
    await clock.advance(5000);
  };
  const made = await record({ tools }, [use("look"), "One row.", use("transfer_call")], talk, { transfer });
  expect(made.call.errors).toEqual(["The transfer: Busy"]);
  await expectSame(made);
});

test("a summariser is not asked again, and its prose is in the replay's requests", async () => {
  const summarizer = scriptedModel(() => "They chatted.");
  const talk = async (call) => {
    for (let turn = 0; turn < 12; turn++) await ask(call, `tell me more about the thing with the number ${turn}`);
  };
  const made = await record({ contextTokens: 400, summarizer }, () => "It is a fine thing to have.", talk);
  const asked = summarizer.requests.length;
  await expectSame(made);
  expect(JSON.stringify(framesIn(made.recording, "LLMContextFrame"))).toContain("They chatted.");
  expect(summarizer.requests).toHaveLength(asked);
});

test("the stuck hand-off is heard in the replay, and does not run", async () => {
  let handOffs = 0;
  const options = {
    tools: [slowRead(0, { result: () => [] }).tool],
    onStuck: ({ call }) => call.say(`Hand-off ${++handOffs}.`),
  };
  const made = await record(
    options,
    () => use("look"),
    (call) => ask(call, "look for it"),
  );
  const { diff, frames } = await replay(made.recording, made.bot);
  expect(frames).toContainEqual(expect.objectContaining({ text: "Hand-off 1." }));
  expect([diff, handOffs]).toEqual([undefined, 1]);
});

test("the default time zone is the recorder's, whatever that of the replay", async () => {
  const { bot, call } = await chat();
  const moved = call.recording.replaceAll(`"${Intl.DateTimeFormat().resolvedOptions().timeZone}"`, '"Pacific/Apia"');
  expect(moved).toContain("Pacific/Apia");
  expect((await replay(parseRecording(moved), bot)).diff).toBeUndefined();
  const { diff } = await replay(parseRecording(moved), defineBot({ ...bot, timeZone: "Asia/Tokyo" }));
  expect(diff).toMatch(/Pacific\/Apia.*\n.*Asia\/Tokyo/);
});

test("a changed greeting is shown field by field", async () => {
  const { recording, bot } = await chat();
  expect((await replay(recording, defineBot({ ...bot, greeting: "Hi." }))).diff).toMatchInlineSnapshot(`
   "The replay first differs at 0.000 s, line 4 of the recording.
   TTSSpeakFrame from ContextProcessor has other contents.

       0.000 s  StartFrame from outside
       0.000 s  TTSSpeakFrame from ContextProcessor
   -     text: "Hello."
   +     text: "Hi.""
  `);
});

test("a changed filler delay is shown as that", async () => {
  const made = await record({ tools: [slowRead(4000).tool] }, [use("look")], async (call) => {
    expect(await ask(call, "when is it")).toBe(SLOT);
  });
  const diffAt = async (firstFillerSecs) =>
    (await replay(made.recording, defineBot({ ...made.bot, pacing: { firstFillerSecs } }))).diff;
  expect((await diffAt(1.2)).replace(/line \d+/, "line N")).toMatchInlineSnapshot(`
   "The replay first differs at 2.040 s, line N of the recording.
   FillerFrame from FillerProcessor comes 300 ms sooner than it did.

       1.490 s  FunctionCallsStartedFrame from LLMProcessor  function_calls=[{"tool_call_id":"call_1_0","function_name":"look","arguments":{}}]
       1.490 s  LLMFullResponseEndFrame from LLMProcessor  failed=false
       1.490 s  SpeechEndedFrame from TTSProcessor  context_id="speech#1" heard="" complete=true confirmed=false
       1.490 s  FunctionCallInProgressFrame from ToolRunnerProcessor  interruptible=false function_name="look" tool_call_id="call_1_0" arguments={} group_id="gr...
   -   2.340 s  FillerFrame from FillerProcessor  lines=["Let me check that.","I'm on it.","Let me take a look.","One moment.","Just a second."]
   +   2.040 s  FillerFrame from FillerProcessor  lines=["Let me check that.","I'm on it.","Let me take a look.","One moment.","Just a second."]"
  `);
  expect(await diffAt(2)).toContain("FillerFrame from FillerProcessor comes 500 ms later than it did.");
  expect(await diffAt(60)).toContain("FillerFrame from FillerProcessor is missing.");
});

test("changed instructions differ, unless that frame is ignored", async () => {
  const { recording, bot } = await chat();
  const edited = defineBot({ ...bot, instructions: "Be brief." });
  expect((await replay(recording, edited)).diff).toMatch(/\+ +context\.messages\.0\.content: "Be brief/);
  expect((await replay(recording, edited, { ignore: ["LLMContextFrame"] })).diff).toBeUndefined();
});

class MoodFrame extends DataFrame {
  constructor(readonly moodScore) {
    super();
  }
}

class Mood extends FrameProcessor {
  constructor(readonly judge) {
    super();
  }

  async processFrame(frame, direction) {
    this.pushFrame(frame, direction);
    if (frame instanceof UserTurnFrame) this.pushFrame(new MoodFrame(await this.askOutside(this.judge)));
  }
}

class Soothe extends FrameProcessor {
  processFrame(frame, direction) {
    if (frame instanceof MoodFrame) this.pushFrame(new TTSSpeakFrame(`Mood ${frame.moodScore}.`));
    else this.pushFrame(frame, direction);
  }
}

test("a user's own processors, frames and I/O replay", async () => {
  let asked = 0;
  const judge = () => clock.sleep(70).then(() => ++asked);
  const made = await chat({ processors: (standard) => standard.toSpliced(6, 0, new Mood(judge), new Soothe()) });
  const { recording } = made;
  await expectSame(made);
  expect(framesIn(recording, "MoodFrame")).toMatchObject([{ base: "DataFrame", fields: { mood_score: 1 } }]);
  expect((await replay(recording, new Mood(judge))).diff).toBeUndefined();
  expect((await replay(recording, new Soothe(), { frames: [MoodFrame] })).diff).toBeUndefined();
  expect((await replay(recording, new Soothe())).diff).toContain("MoodFrame from Soothe comes in place of");
  expect(asked).toBe(1);

  const { downstream } = await runFrames(
    new Soothe(),
    recordedSteps(recording, { after: "Mood", frames: [MoodFrame] }),
  );
  expect(downstream).toContainEqual(expect.objectContaining({ text: "Mood 1." }));
});

test("a processor that only passes frames on changes nothing, and one that edits a frame does", async () => {
  const { recording, bot } = await chat();
  const adding = (edit) => {
    class Extra extends FrameProcessor {
      processFrame(frame, direction) {
        if (frame instanceof TTSSpeakFrame) frame.text = edit(frame.text);
        this.pushFrame(frame, direction);
      }
    }
    return defineBot({ ...bot, processors: (standard) => standard.toSpliced(8, 0, new Extra()) });
  };
  expect((await replay(recording, adding(String))).diff).toBeUndefined();
  expect(
    (
      await replay(
        recording,
        adding((text) => `${text}!`),
      )
    ).diff,
  ).toContain('text="Hello.!"');
});

test("mistakes in calling replay name their cause", async () => {
  const { recording, bot } = await chat();
  await expect(replay(recording, {} as any)).rejects.toThrow("The second argument of replay() is not a bot");
  await expect(replay(recording, bot, { processor: "Filler" })).rejects.toThrow(/named Filler\. It has: Keypad/);
  await expect(replay(recording, new Soothe())).rejects.toThrow("Give `processor`");
  await expect(replay(recording, bot, { ignored: [] } as any)).rejects.toThrow("ignored");
  const broken = defineBot({ processors: () => JSON.parse("{") });
  await expect(replay(recording, broken)).rejects.toThrow("The bot could not start");
  await expect(replay({ ...recording, entries: [] }, bot)).rejects.toThrow("holds no frames");
});
