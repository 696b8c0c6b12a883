import { ReadableStream } from "node:stream/web";
import {
  APIConnectionError,
  type APIConnectOptions,
  llm,
  stt,
  tts,
  VAD,
  VADEventType,
  VADStream,
  voice,
} from "@livekit/agents";
import { AudioFrame } from "@livekit/rtc-node";

export const FRAME_MS = 50;
const RATE = 1000;
const VAD_SILENCE_MS = 250;

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/**
 * Each frame's samples are an index into this. So words reach STT, and the caller, only if LiveKit lets the audio by.
 * It starts high enough that each but 0 is audible.
 */
const sounds: { text: string; sttMs?: number }[] = Array(1000).fill({ text: "" });
const frameOf = (sound: number, ms = FRAME_MS) => new AudioFrame(new Int16Array(ms).fill(sound), RATE, 1, ms);

export class Microphone extends voice.AudioInput {
  #queue: number[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor() {
    super();
    const start = (out) => {
      this.#timer = setInterval(() => this.#queue.length > 0 && out.enqueue(frameOf(this.#queue.shift()!)), FRAME_MS);
    };
    this.multiStream.addInputStream(new ReadableStream({ start }));
  }

  /** An empty text is a noise. Only as much silence follows as the VAD needs, since frames are what a test costs. */
  speak(text: string, ms: number, sttMs: number) {
    const sound = Array(ms / FRAME_MS).fill(sounds.push({ text, sttMs }) - 1);
    this.#queue = [...this.#queue.filter(Boolean), ...sound, ...Array(VAD_SILENCE_MS / FRAME_MS).fill(0)];
  }

  stop() {
    clearInterval(this.#timer);
  }
}

class LevelStream extends VADStream {
  constructor(vad: VAD, minSpeechMs: number) {
    super(vad);
    void this.#run(minSpeechMs);
  }

  async #run(minSpeechMs: number) {
    let [speech, silence, speaking] = [0, 0, false];
    const send = (type: VADEventType) =>
      this.sendVADEvent({
        type,
        speaking,
        samplesIndex: 0,
        timestamp: Date.now(),
        speechDuration: speech,
        silenceDuration: silence,
        frames: [],
        probability: 1,
        inferenceDuration: 0,
        rawAccumulatedSilence: silence,
        rawAccumulatedSpeech: silence ? 0 : speech,
      });
    for (let next = await this.inputReader.read(); !next.done; next = await this.inputReader.read()) {
      if (typeof next.value === "symbol") continue;
      if (next.value.data[0]) [speech, silence] = [speech + FRAME_MS, 0];
      else silence += FRAME_MS;
      send(VADEventType.INFERENCE_DONE);
      if (!speaking && speech >= minSpeechMs) {
        speaking = true;
        send(VADEventType.START_OF_SPEECH);
      } else if (silence >= VAD_SILENCE_MS) {
        const ended = speaking;
        speaking = false;
        if (ended) send(VADEventType.END_OF_SPEECH);
        speech = 0;
      }
    }
  }
}

export class LevelVad extends VAD {
  label = "level";
  constructor(private readonly minSpeechMs = FRAME_MS) {
    super({ updateInterval: FRAME_MS });
  }
  stream() {
    return new LevelStream(this, this.minSpeechMs);
  }
}

class EarStream extends stt.SpeechStream {
  label = "ear";
  constructor(private readonly ear: Ear) {
    super(ear);
  }

  #send(afterMs: number, event: object) {
    setTimeout(() => this.queue.closed || this.queue.put(event as any), afterMs);
  }

  protected async run() {
    const { endsTurnsMs } = this.ear;
    let last = 0;
    for await (const frame of this.input) {
      if (typeof frame === "symbol") continue;
      const { text, sttMs } = sounds[last]!;
      if (text && frame.data[0] !== last) {
        const alternatives = [{ text, language: "en", startTime: 0, endTime: 0, confidence: 1 }];
        this.#send(sttMs!, { type: stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives });
        if (endsTurnsMs !== undefined) this.#send(sttMs! + endsTurnsMs, { type: stt.SpeechEventType.END_OF_SPEECH });
      }
      last = frame.data[0]!;
    }
  }
}

export class Ear extends stt.STT {
  label = "ear";
  /** With `endsTurnsMs`, it ends the turn so long after each transcript. */
  constructor(readonly endsTurnsMs?: number) {
    super({ streaming: true, interimResults: false });
  }
  protected _recognize(): never {
    throw new Error("It only streams");
  }
  stream() {
    return new EarStream(this);
  }
}

/**
 * "error", "stall" and "a dropped socket" come after most of the audio. "short" and the mute ones give no error. LiveKit may
 * retry a dropped socket, and "a refused socket", which comes before any text is read.
 */
export type TtsFault =
  "no audio" | "error" | "stall" | "short" | "silence" | "a mute half" | "a dropped socket" | "a refused socket";
const SHARES = {
  "no audio": 0,
  error: 0.8,
  stall: 0.8,
  short: 0.1,
  silence: 1,
  "a mute half": 0.4,
  "a dropped socket": 0.8,
};

class MouthStream extends tts.SynthesizeStream {
  label = "mouth";
  constructor(
    private readonly mouth: Mouth,
    connOptions: APIConnectOptions,
  ) {
    super(mouth, connOptions);
  }

  protected async run() {
    if (this.mouth.faults[0] === "a refused socket")
      throw new APIConnectionError({ message: this.mouth.faults.shift() });
    let text = "";
    for await (const piece of this.input) if (typeof piece === "string") text += piece;
    if (!text) return;
    const fault = this.mouth.faults.shift();
    const sound = sounds.push({ text }) - 1;
    const frames = text.length * (fault ? SHARES[fault] : 1);
    await sleep(100);
    const frame = frameOf(fault === "silence" ? 0 : sound, Math.floor(frames) * FRAME_MS);
    if (frames > 0) this.queue.put({ requestId: "r", segmentId: "s", frame, final: false });
    const tailMs = fault === "a mute half" ? 1500 : this.mouth.tailMs;
    if (tailMs) this.queue.put({ requestId: "r", segmentId: "s", frame: frameOf(0, tailMs), final: false });
    if (fault === "stall") await new Promise((resolve) => this.abortSignal.addEventListener("abort", resolve));
    else if (fault === "error" || fault === "a dropped socket") {
      const retryable = fault === "a dropped socket";
      if (retryable) await sleep(100);
      throw new APIConnectionError({ message: "The voice is down", options: { retryable } });
    }
  }
}

/** Speaks a character in 50 ms. */
export class Mouth extends tts.TTS {
  label = "mouth";
  /** One for each coming synthesis. */
  faults: (TtsFault | undefined)[] = [];
  /** The silence that it ends with. */
  tailMs = 0;
  constructor() {
    super(RATE, 1, { streaming: true });
  }
  synthesize(): never {
    throw new Error("It only streams");
  }
  stream({ connOptions }: any) {
    return new MouthStream(this, connOptions);
  }
}

/** Plays in time, and like a room's output it loses what was queued when it is paused. */
export class Loudspeaker extends voice.AudioOutput {
  readonly played: { text: string; frames: number; at: number }[] = [];
  #queue: number[] = [];
  #segment: { text: string; frames: number; at: number } | undefined;
  #flushed = false;
  #paused = false;
  readonly #timer = setInterval(() => this.#tick(), FRAME_MS);

  constructor() {
    super(RATE, undefined, { pause: true });
  }

  get busy() {
    return this.pendingPlayoutSegments > 0;
  }

  override async captureFrame(frame: AudioFrame) {
    await super.captureFrame(frame);
    this.#flushed = false;
    this.#queue.push(...Array(frame.samplesPerChannel / FRAME_MS).fill(frame.data[0]));
  }

  override flush() {
    super.flush();
    this.#flushed = true;
  }

  clearBuffer() {
    this.flush();
    this.#queue = [];
    if (this.busy) this.#finish(true);
  }

  override pause() {
    if (!this.#paused && this.#segment) this.#queue.splice(0, 4);
    this.#paused = true;
  }

  override resume() {
    this.#paused = false;
  }

  stop() {
    clearInterval(this.#timer);
  }

  #tick() {
    if (this.#paused) return;
    const sound = this.#queue.shift();
    if (sound === undefined) {
      if (this.#flushed && this.busy) this.#finish(false);
      return;
    }
    if (!this.#segment) {
      this.played.push((this.#segment = { text: sounds[sound]!.text, frames: 0, at: Date.now() }));
      this.onPlaybackStarted(Date.now());
    }
    this.#segment.frames++;
  }

  #finish(interrupted: boolean) {
    const playbackPosition = ((this.#segment?.frames ?? 0) * FRAME_MS) / 1000;
    this.#segment = undefined;
    this.onPlaybackFinished({ playbackPosition, interrupted });
  }
}

export type Step = string | [name: string, args?: object];
/** A response: text and tool calls. An error fails the request. */
export type Response = Step[] | Error;
export type Script = (last: string, outputs: any[]) => Response | undefined;

let callIds = 0;

class ScriptStream extends llm.LLMStream {
  constructor(
    model: Model,
    options: any,
    private readonly response: Response,
  ) {
    super(model, { ...options, connOptions: { maxRetry: 0, retryIntervalMs: 0, timeoutMs: 1000 } });
  }

  protected async run() {
    await sleep(100);
    if (this.response instanceof Error) throw this.response;
    for (const step of this.response) {
      if (typeof step === "string") {
        for (const content of step.match(/.{1,7}/gs) ?? [])
          this.queue.put({ id: "r", delta: { role: "assistant", content } });
        continue;
      }
      const call = llm.FunctionCall.create({
        callId: `call_${++callIds}`,
        name: step[0],
        args: JSON.stringify(step[1] ?? {}),
      });
      this.queue.put({ id: "r", delta: { role: "assistant", toolCalls: [call] } });
    }
  }
}

/** Answers from the request alone, so a preemptive request spends nothing. */
export class Model extends llm.LLM {
  readonly requests: { items: llm.ChatItem[]; tools: Record<string, any>; last: string; outputs: any[] }[] = [];

  constructor(private readonly script: Script) {
    super();
  }

  label() {
    return "script";
  }

  chat(options: any) {
    const items: llm.ChatItem[] = [...options.chatCtx.items];
    const parse = (text: string) => (text.startsWith("{") ? JSON.parse(text) : text);
    const outputs = items.flatMap((item) => (item.type === "function_call_output" ? [parse(item.output)] : []));
    const end = items.at(-1);
    const last = end?.type === "message" && end.role === "user" ? end.textContent! : "(tools)";
    this.requests.push({ items, tools: options.toolCtx.functionTools, last, outputs });
    return new ScriptStream(this, options, this.script(last, outputs) ?? ["Model here."]);
  }
}
