import { beforeAll, describe, expect, test } from "@jest/globals";
import { serviceContract, VirtualClock } from "holdline/testing";
import { rms } from "../../src/audio/level.js";
import { samplesToPcm } from "../../src/audio/pcm.js";
import { loadResampler } from "../../src/audio/resampler.js";
import { SPOKEN } from "./answers.js";
import { soundServices, tone } from "./sound-services.js";

beforeAll(loadResampler);

const never = new AbortController().signal;
const allChecks = serviceContract(soundServices(new VirtualClock())).map(({ name }) => name);

/** Gives the members to put in place of the sound service's. */
type Break = (sound: any, clock: VirtualClock) => object;
/** A part of the rule's name, a part of what the failure says, and the fault. */
type Fault = [rule: string, seen: string, broken: Break];

/** The failure's message, if the check fails. */
async function outcome(check: string, broken: Break = () => ({})): Promise<string | undefined> {
  const clock = new VirtualClock();
  const kind = check.slice(0, 3);
  const sound = soundServices(clock)[kind];
  const checks = serviceContract({ [kind]: { ...sound, ...broken(sound, clock) }, clock });
  const running = checks.find(({ name }) => name === check)!.run();
  const message = running.then(undefined, (error) => error.message);
  await clock.advance(60_000);
  return message;
}

const streaming =
  (method: string, change: (item: any) => unknown[]): Break =>
  (sound) => ({
    async *[method](...args) {
      for await (const item of sound[method](...args)) yield* change(item);
    },
  });
const calling = (change) => streaming("stream", (event) => (event.type === "tool-call" ? change(event) : [event]));
const asking =
  (change): Break =>
  (sound) => ({ stream: (request, options) => sound.stream(change(request), options) });
const hearing =
  (change): Break =>
  (sound) => ({
    transcribe: async (audio, options) => change(await sound.transcribe(audio, options), audio),
  });
const listening =
  (change): Break =>
  (sound) => ({
    listen(options) {
      const stream = sound.listen(options);
      return { ...stream, ...change(stream, options) };
    },
  });
const speaking =
  (...chunks: unknown[]): Break =>
  () => ({
    async *synthesize() {
      yield* chunks;
    },
  });
const timing =
  (change): Break =>
  (sound) => ({
    synthesize: (text, { signal, onWords }) =>
      sound.synthesize(text, { signal, onWords: (words) => onWords(words.map(change)) }),
  });
const detecting =
  (change): Break =>
  (sound, clock) => ({
    open(rate) {
      const stream = sound.open(rate);
      return { ...stream, detect: (window) => change(stream.detect(window), { window, rate, clock }) };
    },
  });

/** Every request answers the latest one's input. */
const mixingUp =
  (method: string): Break =>
  (sound) => {
    let latest;
    return {
      async *[method](input, options) {
        latest = input;
        await Promise.resolve();
        yield* sound[method](latest, options);
      },
    };
  };

function ofAnyService(): Fault[] {
  const onlyOnce = () => {
    let prepared = false;
    return {
      async prepare() {
        if (prepared) throw new Error("already loaded");
        prepared = true;
      },
    };
  };
  return [
    ["has a name", 'Its name is ""', () => ({ name: "" })],
    ["has a name", "timeoutSecs is Infinity", () => ({ timeoutSecs: Infinity })],
    ["prepared again", "It failed: already loaded", onlyOnce],
  ];
}

function ofAborting(method: string): Fault[] {
  const signalled =
    (swap: (signal: AbortSignal, clock: VirtualClock) => AbortSignal): Break =>
    (sound, clock) => ({
      [method]: (input, options) => sound[method](input, { ...options, signal: swap(options.signal, clock) }),
    });
  const after = (ms: number) => (signal: AbortSignal, clock: VirtualClock) => {
    const controller = new AbortController();
    signal.addEventListener("abort", () => clock.after(ms, () => controller.abort()));
    return controller.signal;
  };
  const shared: Break = (sound, clock) => {
    const controller = new AbortController();
    return signalled((signal) => {
      signal.addEventListener("abort", () => controller.abort());
      return controller.signal;
    })(sound, clock);
  };
  // It looks at the signal once, just after the start, and then hangs.
  const deaf: Break = (_, clock) => {
    const hang = async (_input, { signal }) => {
      await clock.sleep(1, signal);
      await clock.sleep(5000);
    };
    const stream = async function* (input, options) {
      yield await hang(input, options);
    };
    return { [method]: method === "transcribe" ? hang : stream };
  };
  return [
    ["already aborted", "as if it were complete", signalled(after(0))],
    ["when a request is aborted", "After the abort", signalled((signal) => (signal.aborted ? signal : never))],
    ["when a request is aborted", "still running 1 s after the abort", deaf],
    ["during and after an abort", "It failed", shared],
  ];
}

const endingQuietly = (method: string): Fault => [
  "middle of its stream",
  "as if it were complete",
  (sound) => ({
    async *[method](input, options) {
      for await (const item of sound[method](input, options)) {
        yield item;
        if (options.signal.aborted) return;
      }
    },
  }),
];

const pcm = samplesToPcm(tone(12_000));
const faults: Record<string, Fault[]> = {
  llm: [
    ...ofAnyService(),
    ...ofAborting("stream"),
    endingQuietly("stream"),
    ["no tools", "It gave no text", streaming("stream", () => [])],
    ["no tools", "not a text, tool-named or tool-call event", streaming("stream", ({ text }) => [text])],
    [
      "no tools",
      "took more than 25 s",
      (_, clock) => ({
        async *stream() {
          yield await clock.sleep(Infinity);
        },
      }),
    ],
    ["call whole", "called no tool", calling(() => [])],
    ["call whole", 'and get_weather for "Paris"', calling((event) => [event, event])],
    ["call whole", "not a whole JSON", calling((event) => [{ ...event, call: { ...event.call, arguments: '{"ci' } }])],
    ["call whole", "which is not a text", calling((event) => [{ ...event, call: { ...event.call, arguments: {} } }])],
    ["call whole", "it named", calling((event) => [{ type: "tool-named", name: "get_" }, event])],
    ["tool's result", "foggy", asking((request) => ({ ...request, messages: request.messages.slice(0, -1) }))],
    ['"none"', 'It called "get_weather"', asking((request) => ({ ...request, toolChoice: "auto" }))],
    ["a greeting", "called no tool", asking((request) => ({ ...request, messages: request.messages.slice(0, 3) }))],
    [
      "request unchanged",
      "It changed",
      asking((request) => delete request.tools[0].parameters.properties.city.ask && request),
    ],
    ["concurrent", 'Paris, it called get_weather for "Lima"', mixingUp("stream")],
  ],
  stt: [
    ...ofAnyService(),
    ...ofAborting("transcribe"),
    ["words at 8 kHz", 'it gave "Sorry"', hearing((text, { sampleRate }) => (sampleRate === 8000 ? "Sorry" : text))],
    ["words at 16 kHz", "minutes. Sorry", hearing((text) => `${text} ${text}`)],
    ["for silence", 'For silence it gave "Thank you."', hearing((text) => text || "Thank you.")],
    ["for silence", "undefined, which is not a string", hearing((text) => text || undefined)],
    ["samples unchanged", "It changed", hearing((text, { samples }) => samples.reverse() && text)],
    [
      "concurrent",
      'it gave ""',
      (sound) => {
        let latest;
        return { transcribe: (audio, options) => (latest = sound.transcribe(audio, options)).then(() => latest) };
      },
    ],
    ["stream at 8 kHz", 'it gave ""', listening(() => ({ send() {} }))],
    ["stream at 16 kHz", "8 kHz only", listening((_, { sampleRate }) => sampleRate > 8000 && raise("8 kHz only"))],
    [
      "a stretch apart",
      "For silence",
      listening((stream) => {
        let all = "";
        return { finish: async (options) => (all = (await stream.finish(options)) || all) };
      }),
    ],
    [
      "two streams",
      "For silence",
      (sound) => {
        const only = sound.listen({ sampleRate: 8000 });
        return { listen: () => only };
      },
    ],
    [
      "aborted finish",
      "as if it were complete",
      listening((stream) => ({ finish: () => stream.finish({ signal: never }) })),
    ],
    [
      "aborted finish",
      "For silence",
      listening((stream) => {
        let kept = "";
        const keep = (error) => raise(((kept = SPOKEN), error.message));
        return { finish: (options) => stream.finish(options).then((text) => kept + text, keep) };
      }),
    ],
    ["never throws from send", "not open", listening(() => ({ send: () => raise("not open") }))],
  ],
  tts: [
    ...ofAnyService(),
    ...ofAborting("synthesize"),
    endingQuietly("synthesize"),
    ["has a sampleRate", "sampleRate is 24", () => ({ sampleRate: 24 })],
    ["has a sampleRate", "cacheKey is {}", () => ({ cacheKey: {} })],
    ["PCM", "not a Uint8Array", speaking(tone(12_000))],
    ["PCM", "file header", speaking(Buffer.from("RIFF"), pcm)],
    ["PCM", "middle of a sample", speaking(pcm.subarray(1))],
    ["PCM", "It gave 0.00 s", speaking()],
    ["PCM", "It gave 6.00 s", speaking(pcm, pcm, pcm, pcm)],
    ["PCM", "silent", speaking(new Uint8Array(24_000))],
    ["PCM", "only 0.04 s of sound", speaking(pcm.subarray(0, 640), new Uint8Array(12_000))],
    ["PCM", "only silence", speaking(new Uint8Array(new Int16Array(12_000).fill(-500).buffer))],
    ["PCM", "noise", speaking(Buffer.from(pcm).swap16())],
    ["PCM", "noise", speaking(new Uint8Array(Float32Array.from(tone(8000), (sample) => sample / 32_767).buffer))],
    ["without onWords", "It failed", timing((time) => time)],
    ["times words", "it timed", timing((time) => ({ ...time, word: `${time.word} um` }))],
    ["times words", "out of order", timing((time) => ({ ...time, startSecs: 1 - time.startSecs, endSecs: 1 }))],
    ["times words", "past the end", timing((time) => ({ ...time, endSecs: time.endSecs * 1000 }))],
    ["concurrent", "It gave 1.20 s and 1.20 s", mixingUp("synthesize")],
  ],
  vad: [
    ...ofAnyService(),
    ["at 8 kHz", "windowSamples is 0", (sound) => ({ open: (rate) => ({ ...sound.open(rate), windowSamples: 0 }) })],
    ["at 8 kHz", "not a probability", detecting((answer) => answer * 100)],
    ["at 8 kHz", "For silence it gave 1", detecting(() => 1)],
    ["at 16 kHz", "It found speech in 0 of", detecting((answer, { rate }) => (rate === 8000 ? answer : 0))],
    ["in order", "before window", detecting((answer, { clock }) => clock.sleep(10 - answer * 5).then(() => answer))],
    [
      "larger buffer",
      "For window",
      detecting((_, { window }) => Math.min(1, rms(new Int16Array(window.buffer)) / 300)),
    ],
    [
      "streams apart",
      "For window",
      (sound, clock) => {
        let state = 0;
        return detecting((answer) => (state = (state + answer) / 2))(sound, clock);
      },
    ],
  ],
};

function raise(message: string): never {
  throw new Error(message);
}

const cases = Object.entries(faults).flatMap(([kind, all]) =>
  all.map(([rule, seen, broken]) => {
    const check = allChecks.find((name) => name.startsWith(kind) && name.includes(rule))!;
    return { check, seen, broken };
  }),
);

test.each(allChecks)("a sound service passes %s", async (check) => {
  expect(await outcome(check)).toBeUndefined();
});

test.each(cases)("a broken service fails $check ($seen)", async ({ check, seen, broken }) => {
  const message = await outcome(check, broken);
  expect(message).toContain(`The ${check.slice(0, 3)} service broke the rule "${check.slice(5)}". `);
  expect(message).toContain(seen);
});

test("every check is failed by some broken service", () => {
  expect(new Set(cases.map(({ check }) => check))).toEqual(new Set(allChecks));
});

test("a recogniser with no listen, and a voice with no word times, pass those checks", async () => {
  for (const check of allChecks.filter((name) => name.includes("if it"))) {
    const plain: Break = (sound) => ({
      listen: undefined,
      synthesize: (text, { signal }) => sound.synthesize(text, { signal }),
    });
    expect(await outcome(check, plain)).toBeUndefined();
  }
});

describe("options", () => {
  const { stt } = soundServices(new VirtualClock());
  test.each([
    [{}, "give an `llm`, `stt`, `tts` or `vad`"],
    [{ llm: stt }, "`llm` must be a service with `stream`"],
    [{ sst: stt }, "Did you mean `stt`?"],
    [{ stt, speech: { samples: Buffer.alloc(8), sampleRate: 8000, text: "Hi" } }, "must be an Int16Array"],
    [{ stt, timeoutSecs: 0 }, "`timeoutSecs` must be a number of seconds"],
  ])("a mistake is named: %#", (options: any, message) => {
    expect(() => serviceContract(options)).toThrow(message);
  });
});
