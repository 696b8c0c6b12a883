import { describe, expect, test } from "@jest/globals";
import { llm, voice } from "@livekit/agents";
import { reply } from "holdline";
import { phrases } from "../../src/speech/english/phrases.js";
import { booking, booksDays, dial, pass, read, readBackOf } from "./harness.js";
import { Ear, LevelVad, sleep } from "./stand-ins.js";

const MONDAY = readBackOf("Monday");
const BOOKED = "Booked for Monday.";

/** A call whose read-back has just begun. */
async function reading(setup = {}) {
  const { book, runs } = booking();
  const call = await dial([book], booksDays, setup);
  await call.speaks("Book Monday.");
  await call.hears("That's Monday");
  return { call, runs };
}

async function asked(setup = {}) {
  const { call, runs } = await reading(setup);
  await call.quiet(600);
  return { call, runs };
}

describe("a yes", () => {
  test.each([true, false])("commits with no model request (preemptive generation: %s)", async (enabled) => {
    const { call, runs } = await asked({ session: { turnHandling: { preemptiveGeneration: { enabled } } } });
    expect(runs).toEqual([]);
    await call.says("Yes.");
    expect(runs).toEqual(["Monday"]);
    expect(call.heard()).toEqual([MONDAY, BOOKED]);
    expect(call.model.requests.map(({ last }) => last)).toEqual(["Book Monday."]);
    expect(call.outcomes()).toMatchObject([{ status: "awaiting_consent" }, { status: "ok", say: BOOKED }]);
    const said = call.session.history.items.flatMap((item) => (item.type === "message" ? [item.textContent] : []));
    expect(said).toEqual(["Book Monday.", MONDAY, "Yes.", BOOKED]);
    expect(call.errors).toEqual([]);
  });

  test("with a question gets the model's answer and the read-back again, and only then counts", async () => {
    const { call, runs } = await asked();
    await call.says("Yes, what's the address?");
    expect([runs, call.heard()]).toEqual([[], [MONDAY, "Model here.", MONDAY]]);
    await call.says("Yes.");
    expect([runs, call.heard().at(-1)]).toEqual([["Monday"], BOOKED]);
  });

  test("with something new gets the short question if the model proposes the same, and counts the second time", async () => {
    const { book, runs } = booking();
    const call = await dial([book], () => [["book", { day: "Monday" }]]);
    for (const words of ["Monday please.", "Yes, and I'll bring my dog."]) await call.says(words);
    expect([runs, call.heard()]).toEqual([[], [MONDAY, phrases.askAgain]]);
    await call.says("Yes, and I'll bring my dog.");
    expect(runs).toEqual(["Monday"]);
  });

  test("that is typed counts once the read-back was played, and not before", async () => {
    const { call, runs } = await reading();
    call.types("yes");
    await call.quiet();
    expect([runs, call.heard()]).toEqual([[], [`${MONDAY}~`, MONDAY]]);
    call.session.generateReply({ userInput: "yes" });
    await call.quiet();
    expect(runs).toEqual(["Monday"]);
  });

  test.each([
    ["just after the last word counts", 300, ["Monday"]],
    ["just before the last word does not count", -100, []],
  ])("%s, when the voice ends in silence", async (_, afterMs, expected) => {
    const { book, runs } = booking();
    const call = await dial([book], booksDays);
    call.mouth.tailMs = 500;
    await call.speaks("Book Monday.");
    await call.hears("That's");
    await pass(MONDAY.length * 50 + afterMs);
    await call.says("Yes.");
    expect(runs).toEqual(expected);
  });

  test.each([
    ["before the VAD does", 0, 0],
    ["long after its transcript", 1000, 500],
  ])("counts when the recogniser ends each turn %s", async (_, endsTurnsMs, minDelay) => {
    const turnHandling = { turnDetection: "stt", endpointing: { minDelay } };
    const { call, runs } = await asked({ session: { stt: new Ear(endsTurnsMs), turnHandling } });
    await call.speaks("Yes.");
    await call.quiet(5000);
    expect([runs, call.heard()]).toEqual([["Monday"], [MONDAY, BOOKED]]);
  });

  test("counts after a read-back whose TTS request LiveKit had to retry", async () => {
    const { book, runs } = booking();
    const call = await dial([book], booksDays);
    await call.says("Book Friday.");
    call.mouth.faults = ["a refused socket"];
    await call.says("No, Monday.");
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([["Monday"], [readBackOf("Friday"), MONDAY, BOOKED]]);
  });

  test("works through an agent's own hooks, even one that rewrites the turn", async () => {
    class Rewriter extends voice.Agent {
      override async onUserTurnCompleted(chatCtx: llm.ChatContext, message: llm.ChatMessage) {
        chatCtx.addMessage({ role: "user", content: `Context. ${message.textContent}` });
        if (message.textContent?.startsWith("No")) message.content = ["Yes."];
      }
    }
    const { call, runs } = await asked({ agent: new Rewriter({ instructions: "" }) });
    await call.says("No, wait.");
    expect([runs, call.model.requests.at(-1)?.last]).toEqual([[], "Yes."]);
    await call.says("Book Friday.");
    await call.says("Yes.");
    expect(runs).toEqual(["Friday"]);
  });
});

describe("no write follows", () => {
  test("a yes in the middle of the read-back, which is then read again", async () => {
    const { call, runs } = await reading();
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([[], [`${MONDAY}~`, MONDAY]]);
    await call.says("Yes.");
    expect(runs).toEqual(["Monday"]);
  });

  test.each([
    ["a quick VAD", 50],
    ["a VAD that reports it only after the end", 600],
  ])("a yes that began just before the end, with %s", async (_, minSpeechMs) => {
    const { book, runs } = booking();
    const call = await dial([book], booksDays, { session: { vad: new LevelVad(minSpeechMs) } });
    await call.speaks("Book Monday.", { ms: 700 });
    await call.hears("That's");
    await pass(MONDAY.length * 50 - 200);
    await call.speaks("Yes please.", { ms: 700 });
    await call.quiet();
    expect([runs, call.heard()]).toEqual([[], [MONDAY, phrases.askAgain]]);
    await call.speaks("Yes please.", { ms: 700 });
    await call.quiet();
    expect(runs).toEqual(["Monday"]);
  });

  test("a yes that the VAD never heard", async () => {
    const { call, runs } = await asked({ session: { vad: new LevelVad(5000) } });
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([[], [MONDAY, phrases.askAgain]]);
  });

  test.each(["No.", "Yes, but Friday."])(
    "%j, which goes to the model with the proposal marked void",
    async (answer) => {
      const { call, runs } = await asked();
      await call.says(answer);
      expect(runs).toEqual([]);
      expect(call.model.requests.at(-1)).toMatchObject({
        last: answer,
        outputs: [{ note: expect.stringContaining("did not run") }],
      });
      await call.says("Yes.");
      expect(runs).toEqual(answer === "No." ? [] : ["Friday"]);
    },
  );

  test.each([
    ["in the same turn", 100, 100],
    ["whose words come after LiveKit has ended the turn", 100, 1200],
    ["when both transcripts are late", 900, 1500],
  ])("a yes, a pause and a correction %s", async (_, firstMs, secondMs) => {
    const { call, runs } = await asked();
    await call.speaks("Yes.", { sttMs: firstMs });
    await pass(350);
    await call.speaks("But Friday.", { sttMs: secondMs });
    await call.quiet(4000);
    expect([runs, call.heard()]).toEqual([[], [MONDAY, readBackOf("Friday")]]);
  });

  test("a yes and a correction whose words come after the recogniser has ended the turn", async () => {
    const turnHandling = { turnDetection: "stt", endpointing: { minDelay: 0 } };
    const { call, runs } = await asked({ session: { stt: new Ear(0), turnHandling } });
    await call.speaks("Yes.", { sttMs: 600 });
    await pass(350);
    await call.speaks("But Friday.", { sttMs: 1200 });
    await call.quiet(4000);
    expect([runs, call.heard()]).toEqual([[], [MONDAY, readBackOf("Friday")]]);
  });

  test("a yes followed by sound whose words never come", async () => {
    const { call, runs } = await asked();
    await call.speaks("Yes.");
    await pass(350);
    await call.speaks("");
    await call.quiet(4000);
    expect([runs, call.heard()]).toEqual([[], [MONDAY, MONDAY]]);
  });

  test("a yes after a correction that the agent's hook dropped", async () => {
    const agent = voice.Agent.create({
      instructions: "",
      onUserTurnCompleted(_context, _chatCtx, message) {
        if (message.textContent?.startsWith("No")) throw new voice.StopResponse();
      },
    });
    const { call, runs } = await asked({ agent });
    await call.says("No, wait.");
    await call.says("Yes.");
    expect(runs).toEqual([]);
  });

  test("an echo of the last words", async () => {
    const { call, runs } = await reading();
    await call.quiet(300);
    await call.says("Book it.");
    expect([runs, call.heard()]).toEqual([[], [MONDAY, phrases.askAgain]]);
  });

  test("three empty answers, of which the last goes to the model", async () => {
    const { call, runs } = await asked();
    for (let times = 0; times < 3; times++) await call.says("Um.");
    expect([runs, call.heard()]).toEqual([[], [MONDAY, phrases.askAgain, phrases.askAgain, "Model here."]]);
  });

  test.each([true, false])("a yes after other speech of the agent's (as audio: %s)", async (audio) => {
    const { call, runs } = await asked();
    call.session.output.setAudioEnabled(audio);
    call.session.say("Are you still there?", { addToChatCtx: false });
    await call.quiet();
    call.session.output.setAudioEnabled(true);
    await call.says("Yes.");
    expect([runs, call.heard().slice(audio ? 2 : 1)]).toEqual([[], [MONDAY]]);
  });

  test("a yes after a minute", async () => {
    const { call, runs } = await asked();
    await pass(60_000);
    await call.says("Yes.");
    expect(runs).toEqual([]);
    expect(call.model.requests.at(-1)).toMatchObject({
      last: "Yes.",
      outputs: [{ note: expect.stringContaining("did not run") }],
    });
  });

  test("the model's repeating its call", async () => {
    const { book, runs } = booking();
    const call = await dial([book], () => [["book", { day: "Monday" }]]);
    await call.says("Book it.");
    call.session.generateReply();
    await call.quiet();
    await call.says("Where do I park?");
    expect([runs, call.heard()]).toEqual([[], [MONDAY, MONDAY, MONDAY]]);
  });

  test("a yes and a hang-up before the turn is over", async () => {
    const { call, runs } = await asked();
    await call.speaks("Yes.");
    await pass(300);
    void call.session.close();
    await pass(5000);
    expect(call.session.history.items.at(-1)).toMatchObject({ role: "user", content: ["Yes."] });
    expect(runs).toEqual([]);
  });

  test("a yes after a hand-off", async () => {
    const { call, runs } = await asked();
    call.session.updateAgent(await call.holdline.addTo(new voice.Agent({ instructions: "" })));
    await pass(1000);
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([[], [MONDAY, "Model here."]]);
  });
});

describe("a read-back that was not played whole is no read-back", () => {
  test.each(["no audio", "error", "stall", "short", "a dropped socket"] as const)(
    "when TTS gives %s",
    async (fault) => {
      const { book, runs } = booking();
      const call = await dial([book], booksDays);
      call.mouth.faults = [fault];
      await call.says("Book Monday.");
      await call.says("Yes.");
      expect([runs, call.heard().filter((text) => !text.endsWith("~"))]).toEqual([[], [MONDAY]]);
      expect(call.session.connOptions.ttsConnOptions.maxRetry).toBe(3);
      await call.says("Yes.");
      expect(runs).toEqual(["Monday"]);
    },
  );

  test.each(["silence", "a mute half"] as const)("when TTS gives %s of the right length", async (fault) => {
    const { book, runs } = booking();
    const call = await dial([book], booksDays);
    call.mouth.faults = [fault];
    await call.says("Book Monday.");
    await call.says("Yes.");
    expect(runs).toEqual([]);
    await call.says("Yes.");
    expect(runs).toEqual(["Monday"]);
  });

  test("when a noise paused it and some of its audio was lost", async () => {
    const { call, runs } = await reading();
    await call.speaks("", { ms: 700 });
    await call.quiet();
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([[], [`${MONDAY}~`, MONDAY]]);
  });

  test("when audio was switched off during it", async () => {
    const { call, runs } = await reading();
    call.session.output.setAudioEnabled(false);
    await call.quiet();
    await call.says("Yes.");
    expect(runs).toEqual([]);
  });

  test("a correction during it is heard, though the session allows no interruptions", async () => {
    const { call, runs } = await reading({ session: { turnHandling: { interruption: { enabled: false } } } });
    await call.says("No, Friday.");
    await call.says("Yes.");
    expect(runs).toEqual(["Friday"]);
  });
});

describe("a batch", () => {
  test("proposes only its first write, and the model gets its turn after that one's outcome", async () => {
    const { book, runs } = booking();
    const call = await dial([book], (last) =>
      last === "Both."
        ? [
            ["book", { day: "Monday" }],
            ["book", { day: "Friday" }],
          ]
        : undefined,
    );
    await call.says("Both.");
    expect(call.heard()).toEqual([MONDAY]);
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([["Monday"], [MONDAY, BOOKED, "Model here."]]);
    const statuses: string[] = call.outcomes().map(({ status }) => status);
    expect(statuses.sort()).toEqual(["awaiting_consent", "not_run", "ok"]);
  });

  test("plays its read-back last, with no word from the model after it", async () => {
    const { book, runs } = booking();
    const hours = read("hours", () => sleep(300).then(() => reply("We open at eight.")));
    const native = llm.tool({ name: "native", description: "LiveKit's own.", execute: async () => "sunny" });
    const call = await dial(
      [book, hours],
      (last) => (last === "Go." ? ["Sure.", ["book", { day: "Monday" }], ["hours"], ["native"]] : undefined),
      { agent: new voice.Agent({ instructions: "", tools: [native] }) },
    );
    await call.says("Go.");
    expect(call.heard()).toEqual(["Sure.", "We open at eight.", MONDAY]);
    await call.says("Yes.");
    expect([runs, call.heard().slice(3)]).toEqual([["Monday"], [BOOKED, "Model here."]]);
  });

  test("proposes nothing if the caller speaks while the read-back is being made", async () => {
    const { book, runs } = booking({ readBack: () => sleep(3000).then(() => MONDAY) });
    const call = await dial([book], booksDays);
    await call.speaks("Book Monday.");
    await pass(1000);
    await call.says("Forget it, I will call back.");
    await call.says("Yes.");
    expect([runs, call.heard()]).toEqual([[], ["Model here.", "Model here."]]);
    expect(call.outcomes()).toMatchObject([{ status: "cancelled" }]);
  });
});
