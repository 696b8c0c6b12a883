// Runs in a user's jest project, with no set-up, and reaches all that the CommonJS build must load or find.
const { createServer } = require("node:http");
const { defineBot, Frame, FrameProcessor, reply, serve, sileroVad, TextFrame, tool } = require("holdline");
const { localStt, toolPicker } = require("holdline/local");
const { openaiLlm } = require("holdline/openai");
const { toSpoken } = require("holdline/speech");
const { parseRecording, replay, runFrames, scriptedModel, testCall, twilioCaller } = require("holdline/testing");
const { z } = require("zod");

const book = tool({
  name: "book",
  effect: "write",
  description: "Use to book. Never use it to look.",
  parameters: z.object({ day: z.enum(["Monday", "Friday"]) }),
  readBack: ({ day }) => `Shall I book ${day}?`,
  run: ({ day }) => reply(`Booked for ${day}.`),
});
const script = [{ calls: [{ name: "book", arguments: { day: "Friday" } }] }];

/** At 24 kHz, so that a phone call needs the resampler. */
const tts = {
  name: "Tone",
  sampleRate: 24_000,
  async *synthesize(text) {
    yield new Uint8Array(Int16Array.from({ length: 800 * text.length }, (_, n) => 8000 * Math.sin(n / 8)).buffer);
  },
};

describe.each(["real", "fake"])("with %s timers", (timers) => {
  if (timers === "fake") beforeEach(() => void jest.useFakeTimers());
  afterEach(() => void jest.useRealTimers());

  test("the entry points share their classes, in a call and its replay", async () => {
    class Shout extends FrameProcessor {
      processFrame(frame, direction) {
        this.pushFrame(frame instanceof TextFrame ? new TextFrame(frame.text.toUpperCase()) : frame, direction);
      }
    }
    const { downstream } = await runFrames(new Shout(), [new TextFrame("hi")]);
    expect(downstream).toMatchObject([{ text: "HI" }]);

    const bot = defineBot({ tools: [book] });
    const call = await testCall(bot, { llm: script, record: true });
    await call.says("Friday please");
    await call.listen();
    await call.says("yes");
    expect(await call.listen()).toBe("Booked for Friday.");
    expect(call.frames.filter((frame) => !(frame instanceof Frame))).toEqual([]);
    await call.hangUp();
    expect((await replay(parseRecording(call.recording), bot)).diff).toBeUndefined();
  });

  test("an error from outside jest's realm is an error", async () => {
    const run = () => fetch("not a URL").catch((error) => error);
    const look = tool({ name: "look", description: "Use to look. Never use it to book.", run });
    const call = await testCall(defineBot({ tools: [look] }), { llm: [{ calls: [{ name: "look" }] }] });
    await call.types("look");
    await call.listen();
    expect(call.errors).toEqual([expect.stringContaining("not a URL")]);
    await call.hangUp();
  });

  test("the shipped audio and the resampler are found", async () => {
    const broken = { ...tts, synthesize: () => ({ [Symbol.asyncIterator]: () => ({ next: () => fetch("") }) }) };
    for (const voice of [tts, broken]) {
      const call = await testCall(defineBot({ greeting: "Hello." }), { llm: [], tts: () => voice });
      await call.clock.advance(3000);
      expect(call.sounds.length).toBeGreaterThan(0);
      await call.hangUp();
    }
  });

  test("a model over HTTP is waited for", async () => {
    const chunk = { choices: [{ index: 0, delta: { content: "Hi there." }, finish_reason: "stop" }] };
    const server = createServer((_request, response) => {
      response.writeHead(200, { "content-type": "text/event-stream", connection: "close" });
      response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const llm = openaiLlm({ baseUrl: `http://127.0.0.1:${server.address().port}`, model: "any" });
    const call = await testCall(defineBot({}), { llm, waitForModel: true });
    await call.types("hello");
    expect(await call.listen().finally(() => server.close())).toBe("Hi there.");
    await call.hangUp();
  }, 60_000);

  test("the VAD's process is found", async () => {
    const stream = sileroVad().open(8000);
    expect(await stream.detect(new Int16Array(stream.windowSamples))).toBeLessThan(0.5);
    stream.close();
  }, 60_000);
});

test("speech and local load", () => {
  expect(toSpoken("It is $12.")).toBe("It is twelve dollars.");
  expect([toolPicker().name, localStt().name]).toEqual([expect.stringMatching(/picker/i), expect.any(String)]);
});

test("a server takes a booking by phone, into a journal on disk", async () => {
  const stt = { name: "Deaf", transcribe: async () => "" };
  const bot = defineBot({ tools: [book], llm: scriptedModel(script), stt, tts });
  const server = await serve(bot, { port: 0, journal: `journal-${process.pid}.db` });
  const states = [];
  server.on("write", ({ state }) => states.push(state));
  try {
    expect((await fetch(`${server.url}/page.js`)).status).toBe(200);
    const caller = await twilioCaller(server.url);
    caller.press("5#");
    await caller.listen();
    caller.press("1#");
    await caller.listen();
    await caller.hangUp();
  } finally {
    await server.close();
  }
  expect(states.at(-1)).toBe("done");
}, 60_000);
