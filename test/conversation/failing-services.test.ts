import { describe, expect, test } from "@jest/globals";
import type { SttService, TtsService } from "holdline";
import { scriptedModel, type TestCall } from "holdline/testing";
import { fallbackAudio } from "../../src/audio/fallback.js";
import {
  ask,
  book,
  clock,
  contents,
  dial,
  diary,
  expectBetween,
  lastRequest,
  never,
  phrases,
  SLOT,
  slowRead,
  speech,
  use,
} from "../scenarios/helpers.js";

const FAULTS = [
  ["fails", () => Promise.reject(new Error("503 from upstream"))],
  ["hangs", never],
] as const;

describe.each([
  ["patient", 1500],
  ["eager", 1000],
] as const)("under %s pacing", (pacing, boundMs) => {
  /** What the caller is told, which must come with no long quiet. */
  async function answerTo(call: TestCall) {
    await call.says("find me a slot");
    const spokeUntil = clock.now();
    const said = await call.listen();
    expect(call.longestQuietMs(spokeUntil)).toBeLessThanOrEqual(boundMs);
    return said;
  }

  describe.each(FAULTS)("the model %s", (name) => {
    const broken = { fails: name === "fails" ? "error" : "hang" } as const;

    test("once: the retry answers", async () => {
      expect(await answerTo(await dial({ pacing }, [broken, SLOT]))).toBe(SLOT);
    });

    test("always: an apology, and on the next turn another way out", async () => {
      const call = await dial({ pacing }, () => broken);
      expect([await answerTo(call), await answerTo(call)]).toEqual([phrases.modelFailed, phrases.stillFailing]);
    });

    test("the fallback answers", async () => {
      const call = await dial({ pacing, fallback: { llm: scriptedModel([SLOT]) } }, () => broken);
      expect(await answerTo(call)).toBe(SLOT);
      expect(call.errors).toHaveLength(1);
    });

    test("after a write that it should phrase: the caller still learns the outcome", async () => {
      const call = await dial({ pacing, tools: [diary(0, { result: () => ({ ok: true }) }).tool] }, [
        book("Tuesday"),
        broken,
        broken,
      ]);
      await ask(call, "book me in");
      expect(await ask(call, "yes")).toContain(phrases.done);
    });
  });

  describe.each(FAULTS)("speech recognition %s", (_name, fault) => {
    const failing =
      (times: number) =>
      (stt: SttService): SttService => ({
        ...stt,
        transcribe: (audio, options) => (times-- > 0 ? fault() : stt.transcribe(audio, options)),
      });

    test("once: the retry is answered", async () => {
      expect(await answerTo(await dial({ pacing }, [SLOT], { stt: failing(1) }))).toBe(SLOT);
    });

    test("always: the caller is asked again, and then given another way out", async () => {
      const call = await dial({ pacing }, [], { stt: failing(Infinity) });
      expect([await answerTo(call), await answerTo(call)]).toEqual([phrases.notCaught, phrases.stillFailing]);
    });

    test("the fallback's words are answered", async () => {
      const stt = { name: "Spare", transcribe: async () => "any slot will do" };
      const call = await dial({ pacing, fallback: { stt } }, [SLOT], { stt: failing(Infinity) });
      expect(await answerTo(call)).toBe(SLOT);
      expect(contents(lastRequest(call), "user")).toEqual(["any slot will do"]);
    });
  });

  describe.each(FAULTS)("speech synthesis %s", (_name, fault) => {
    const failing =
      (when: (text: string) => boolean) =>
      (tts: TtsService): TtsService => ({
        ...tts,
        async *synthesize(text, options) {
          if (when(text)) await fault();
          yield* tts.synthesize(text, options);
        },
      });

    test("once: the retry is heard", async () => {
      let times = 1;
      const call = await dial({ pacing }, [SLOT], { tts: failing((text) => text === SLOT && times-- > 0) });
      expect(await answerTo(call)).toBe(SLOT);
    });

    test("mid-call: a cached sentence says so, and the model knows that it was not heard", async () => {
      const call = await dial({ pacing }, [SLOT, "Fine."], { tts: failing((text) => text === SLOT) });
      expect(await answerTo(call)).toBe(phrases.speechFailed);
      expect(await answerTo(call)).toBe("Fine.");
      expect(contents(lastRequest(call), "assistant")).not.toContain(SLOT);
    });

    test.each([
      ["mid-call", (text: string) => text === SLOT],
      ["from the start", () => true],
    ])("%s: the fallback speaks", async (_when, when) => {
      let spare: TtsService;
      const tts: TtsService = { name: "Spare", sampleRate: 8000, synthesize: (...given) => spare.synthesize(...given) };
      const call = await dial({ pacing, fallback: { tts } }, [SLOT], {
        tts: (standIn) => failing(when)((spare = standIn)),
      });
      expect(await answerTo(call)).toBe(SLOT);
    });

    test("from the start: the recording in the package plays", async () => {
      const call = await dial({ pacing, greeting: "Good morning." }, [], { tts: failing(() => true) });
      await clock.advance(30_000, () => call.heard.some(({ kind }) => kind === "speech"));
      const beganAt = clock.now();
      await call.listen();
      const soundedMs = call.sounds.at(-1)!.endMs - beganAt;
      expect(call.longestQuietMs(0)).toBeLessThanOrEqual(boundMs);
      const recordingMs = fallbackAudio(8000).length / 8;
      expectBetween(soundedMs, recordingMs - 300, recordingMs + 300);
    });
  });

  test("when every service is slow, their delays do not add up to a long quiet", async () => {
    const call = await dial(
      { pacing, tools: [slowRead(1300, { result: () => [] }).tool] },
      [
        { delayMs: 1300, ...use("look") },
        { delayMs: 1300, text: SLOT },
      ],
      {
        stt: (stt) => ({ ...stt, transcribe: (...given) => clock.sleep(1300).then(() => stt.transcribe(...given)) }),
        tts: (tts) => ({
          ...tts,
          async *synthesize(text, options) {
            await clock.sleep(1300, options.signal);
            yield* tts.synthesize(text, options);
          },
        }),
      },
    );
    expect(await answerTo(call)).toBe(SLOT);
  });
});

test("a model that breaks off after a sentence, and is retried, does not say it twice", async () => {
  const call = await dial({}, [
    { text: "I found two slots. The first is", fails: "error" },
    "I found two slots. Monday or Friday.",
  ]);
  expect(await ask(call, "find me a slot")).toBe("I found two slots. Monday or Friday.");
});

test("a model that sends only blanks for ever is given up on", async () => {
  const llm = {
    name: "Dripping",
    async *stream(_request: unknown, { signal }: any) {
      for (;;) yield await clock.sleep(1000, signal).then(() => ({ type: "text", text: " " }) as const);
    },
  };
  expect(await ask(await dial({}, llm), "find me a slot")).toBe(phrases.modelFailed);
});

test.each([
  ["rejects", () => Promise.reject(new Error("The model file is gone"))],
  ["throws", () => JSON.parse("")],
  ["hangs", never],
])("with a VAD that %s, the caller is not left in silence", async (_name, detect) => {
  const vad = { name: "Broken", open: () => ({ windowSamples: 160, detect, close() {} }) };
  const call = await dial({}, [SLOT], { vad });
  await call.says("find me a slot");
  await clock.advance(10_000);
  expect(speech(call)).not.toEqual([]);
  expect(call.errors).not.toEqual([]);
});
