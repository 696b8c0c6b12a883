import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { jest } from "@jest/globals";
import { defineBot, serve, tool } from "holdline";
import { scriptedModel } from "holdline/testing";
import { pino } from "pino";
import { WebSocket } from "ws";

jest.setTimeout(120_000);

const cleanUps = [];

/** Runs after the test, last in first out. */
export function afterTest(cleanUp) {
  cleanUps.push(cleanUp);
}

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

// A developer's own settings must not send a test to a real provider.
for (const name of Object.keys(process.env))
  if (/^(OPENAI|ANTHROPIC|DEEPGRAM|CARTESIA|ELEVENLABS|TWILIO|HOLDLINE(?!_MODEL_DIR))_/.test(name))
    delete process.env[name];

/** Gives the check's first truthy value. The limit only turns a hang into a readable failure. */
export async function until(check) {
  for (const limit = Date.now() + 60_000; Date.now() < limit; await sleep(5)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`This never came true: ${check}`);
}

export function tone(secs, sampleRate) {
  return Int16Array.from(
    { length: secs * sampleRate },
    (_, at) => 8000 * Math.sin((2 * Math.PI * 440 * at) / sampleRate),
  );
}

/** How much of `tone` the samples hold, by their energy, so a wrong rate or encoding gives another figure. */
export function toneSecs(samples: Int16Array, sampleRate) {
  return samples.reduce((sum, sample) => sum + sample ** 2, 0) / (8000 ** 2 / 2) / sampleRate;
}

const loudnessVad = {
  name: "Loudness",
  open: (rate) => ({
    windowSamples: rate / 50,
    detect: (window) => Number(toneSecs(window, rate) > 0.001),
    close() {},
  }),
};

/** Instant services. Any sound is transcribed as `hears`, and each sentence is a tone of `speechSecs`, or more if its text needs it. */
export function standIns({ script = (() => "Okay.") as any, hears = "Where is my order?", speechSecs = 0.1 } = {}) {
  const clips = [];
  return {
    llm: scriptedModel(script),
    vad: loudnessVad,
    stt: Object.assign({ name: "Fixed STT", transcribe: async (clip) => (clips.push(clip), hears) }, { clips }),
    tts: {
      name: "Tone",
      sampleRate: 24_000,
      async *synthesize(text = "") {
        yield new Uint8Array(tone(Math.max(speechSecs, Math.ceil(text.length / 7) / 10), 24_000).buffer);
      },
    },
  };
}

/** On a busy machine a filler would otherwise add sound and events at random. */
export const NO_FILLERS = { firstFillerSecs: 600, laterFillerSecs: 600, timeoutSecs: 600 };

export function bot(options = {}) {
  return defineBot({ ...standIns(), pacing: NO_FILLERS, ...options });
}

export function simpleTool(name, options) {
  return tool({ name, description: "Use when asked. Never use it otherwise.", ...options });
}

/** Serves on a free port until the test ends, and records the log, the errors and each call's end. */
export async function start(source, options = {}) {
  const logs = [];
  const logger = pino({ base: undefined }, { write: (line) => logs.push(JSON.parse(line)) });
  const server = await serve(source, { port: 0, logger, maxLagSecs: 0, ...options });
  afterTest(() => server.close());
  const [calls, ends, errors] = [[], [], []];
  server.on("call", (call) => calls.push(call));
  server.on("callEnd", (_call, reason) => ends.push(reason));
  server.on("error", (error) => errors.push(error.message));
  return Object.assign(server, { logs, calls, ends, errors });
}

export async function openSocket(url, options = {}) {
  const ws = new WebSocket(url, options);
  const received = [];
  ws.on("message", (data: Buffer, isBinary) => received.push(isBinary ? data : JSON.parse(data.toString())));
  const closed = new Promise<any>((resolve) =>
    ws.on("close", (code, reason) => resolve({ code, reason: String(reason) })),
  );
  await once(ws, "open");
  ws.on("error", () => {});
  afterTest(() => ws.terminate());
  return { ws, received, closed };
}

export async function browserUrl(url, params = {}) {
  const response = await fetch(`${url}/start`, { method: "POST", body: JSON.stringify(params) });
  return ((await response.json()) as any).wsUrl;
}

export function rtvi(type, data?) {
  return JSON.stringify({ label: "rtvi-ai", type, id: "1", data });
}

/** An RTVI client that speaks JSON text, past its handshake. */
export async function textClient(url, { params = {}, query = "" } = {}) {
  const socket = await openSocket((await browserUrl(url, params)) + query);
  const of = (type) => socket.received.filter((message) => message.type === type);
  const send = (type, data?) => socket.ws.send(rtvi(type, data));
  const texts = () => of("bot-llm-text").map(({ data }) => data.text.trim());
  send("client-ready", { version: "2.3.0" });
  await until(() => of("bot-ready").length);
  return {
    ...socket,
    of,
    send,
    texts,
    /** Types a turn, and gives the first sentence of the reply. */
    async ask(content) {
      const before = texts().length;
      send("send-text", { content });
      return until(() => texts()[before]);
    },
  };
}
