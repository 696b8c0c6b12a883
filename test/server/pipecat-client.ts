import { jest } from "@jest/globals";
import { WebSocket } from "ws";
import { afterTest } from "./helpers.js";

// The two packages run unmodified. They are only given what a browser would have.
class BrowserSocket extends WebSocket {
  constructor(url, protocols) {
    super(url, protocols);
    this.binaryType = "blob" as any;
  }
}
Object.assign(globalThis, { window: {}, WebSocket: BrowserSocket });
for (const level of ["debug", "warn"] as const) jest.spyOn(console, level).mockImplementation(() => {});

const { PipecatClient, RTVIEvent, LogLevel } = await import("@pipecat-ai/client-js");
const { WebSocketTransport } = await import("@pipecat-ai/websocket-transport");

/** The stock client, with a microphone and a speaker that are arrays. */
export function pipecatClient(url, { sampleRate = 16_000 } = {}) {
  const speaker: Int16Array[] = [];
  let record;
  const mediaManager = {
    setUserAudioCallback: (callback) => (record = callback),
    bufferBotAudio: (samples) => speaker.push(samples),
    setClientOptions() {},
    async initialize() {},
    async connect() {},
    async disconnect() {},
    tracks: () => ({ local: {} }),
  };
  const transport = new WebSocketTransport({ mediaManager, recorderSampleRate: sampleRate });
  const client = new PipecatClient({ transport, enableMic: true });
  client.setLogLevel(LogLevel.NONE);
  const events = [];
  for (const name of Object.values(RTVIEvent)) client.on(name, (data) => events.push({ name, data }));
  afterTest(() => client.disconnect());
  return {
    client,
    events,
    of: (name) => events.filter((event) => event.name === name).map(({ data }) => data),
    heard: () => Int16Array.from(speaker.flatMap((chunk) => [...chunk])),
    connect: (requestData?) => client.startBotAndConnect({ endpoint: `${url}/start`, requestData }),
    speak(samples: Int16Array) {
      for (let at = 0; at < samples.length; at += 320) record(samples.slice(at, at + 320).buffer);
    },
  };
}
