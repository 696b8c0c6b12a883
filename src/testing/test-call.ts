import { EventEmitter } from "eventemitter3";
import { pino } from "pino";
import { loadResampler } from "../audio/resampler.js";
import type { Bot, BotSource } from "../bot/define-bot.js";
import { checkSource, type Host } from "../call/host.js";
import { LiveCall } from "../call/live-call.js";
import type { Call, EndReason } from "../core/call.js";
import type { LlmRequest } from "../core/conversation.js";
import type { Journal } from "../journal/journal.js";
import { memoryJournal } from "../journal/memory.js";
import { SETTLE_MS } from "../pipeline/activity.js";
import {
  BotStartedSpeakingFrame,
  BotStoppedSpeakingFrame,
  type Frame,
  InputAudioRawFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  LLMContextFrame,
  LLMFullResponseStartFrame,
  OutputAudioRawFrame,
  type SpeechKind,
  SpeechPartFrame,
  TranscriptionFrame,
  VADUserStartedSpeakingFrame,
} from "../pipeline/frames/index.js";
import { Recorder } from "../recording/recorder.js";
import { ServiceHealth } from "../services/health.js";
import type { LlmService, Services, SttService, TtsService, VadService } from "../services/types.js";
import { wordCount } from "../speech/words.js";
import { sharing } from "../tools/writes/sharing.js";
import { CALL_OPTIONS, check } from "./check-input.js";
import { mapBot } from "./map-bot.js";
import { type MockCall, type MockedCallback, MockedTools, type ToolMock } from "./mock-tools.js";
import { defaultModel, waitedFor } from "./real-model.js";
import { withToolsWaitedFor } from "./real-tools.js";
import { type Script, scriptedModel } from "./scripted-model.js";
import { Levels, MS_PER_WORD, SAMPLE_RATE, standInStt, standInTts, standInVad } from "./stand-ins.js";
import { type Sound, TestLine } from "./test-line.js";
import { VirtualClock } from "./virtual-clock.js";

const MAX_LISTEN_MS = 120_000;
/** One for all calls, since they can share cached lines. */
const botLevels = new Levels();
const silentLog = pino({ enabled: false });
/** Calls on one clock are like calls on one server: each knows which services are down. */
const healthByClock = new WeakMap<VirtualClock, ServiceHealth>();

/** The options of `testCall()`. */
export interface TestCallOptions {
  /** A script or a service. Default: the bot's own `llm`, or else the tool picker. */
  llm?: Script | LlmService;
  /** By tool name: what to run in place of its callbacks. Default: none. */
  mockTools?: Readonly<Record<string, ToolMock>>;
  /** Time stands still while a model answers, as one that does real I/O needs. Default: the model's `isLocal`. */
  waitForModel?: boolean;
  /** Time stands still while a tool's own callbacks run, as an `httpTool` or an MCP tool needs. Default false. */
  waitForTools?: boolean;
  /** Wraps or replaces the recogniser, to add a delay or a fault. Default: an instant stand-in. */
  stt?(standIn: SttService): SttService;
  /** The same for the voice. Default: an instant stand-in. */
  tts?(standIn: TtsService): TtsService;
  /** The same for a bot's `fallback.stt` and `fallback.tts`. Default: instant stand-ins. */
  fallback?: Pick<TestCallOptions, "stt" | "tts">;
  /** Default: a stand-in that takes any sound for speech. */
  vad?: VadService;
  /** Give your own if tools need it for their delays. Default: a new one. */
  clock?: VirtualClock;
  /** Default "twilio". A "browser" takes messages, and its marks return 200 ms later. */
  transport?: "browser" | "twilio";
  /** From the end of some audio to its mark's return, in milliseconds. Default 0. */
  markDelayMs?: number;
  /** The carrier's side of `call.transfer`. Throw to refuse it. By default a transfer fails. */
  transfer?(to: string): unknown;
  /** As on `call`. Default: none. */
  from?: string;
  /** As on `call`. Default: none. */
  to?: string;
  /** As on `call`. Default `{}`. */
  params?: Record<string, unknown>;
  /** Records the call into `recording`. Default false. */
  record?: boolean;
  /** Give several calls one `memoryJournal()` to test a write across calls. Default: a new one. */
  journal?: Journal;
}

/** A clause, a sentence, a filler or the hold sound. */
export interface Heard {
  /** As written. Once it has stopped, only the words that were played. */
  text: string;
  kind: SpeechKind;
}

/** A call on the virtual clock, through the real pipeline, with stand-ins for speech. A word takes 300 ms. */
export class TestCall {
  readonly clock: VirtualClock;
  readonly call: Call;
  readonly heard: Heard[] = [];
  /** Every request that the model got. */
  readonly requests: LlmRequest[] = [];
  /** Every frame but audio. */
  readonly frames: Frame[] = [];
  /** What the server would have logged as an error. */
  readonly errors: string[] = [];
  endReason: EndReason | undefined;
  /** With the `record` option, the text of a recording file. It is whole after `hangUp`. */
  recording = "";
  readonly #mocked: MockedTools;
  readonly #callerLevels = new Levels();
  readonly #playing = new Map<number, Heard>();
  readonly #line: TestLine;
  readonly #live: LiveCall;
  #asked: LLMContextFrame | undefined;
  #sounding = false;
  /** Sounds of the caller's that have no transcript yet. On a noisy line they open no turn. */
  #untranscribed = 0;
  #listened = 0;

  static async start(bot: BotSource, options: TestCallOptions): Promise<TestCall> {
    checkSource(bot, "The first argument of testCall()");
    check("The options of testCall()", CALL_OPTIONS, options);
    // Here a missing package or a failed download throws, where in the call it would only be apologised for.
    const llm = options.llm ?? (typeof bot === "function" ? undefined : (bot.llm ?? defaultModel()));
    if (llm && "stream" in llm && llm.isLocal) await llm.prepare?.();
    await loadResampler();
    const call = new TestCall(bot, options);
    await call.clock.advance(0);
    call.#mocked.throwIfMisfit();
    return call;
  }

  private constructor(givenSource: BotSource, options: TestCallOptions) {
    const { clock = new VirtualClock(), journal = memoryJournal() } = options;
    const [stt, tts] = [standInStt(this.#callerLevels), standInTts(botLevels)];
    const given = options.llm && !("stream" in options.llm) ? scriptedModel(options.llm, clock) : options.llm;
    const scripted = given !== options.llm;
    const timed = (llm: LlmService): LlmService =>
      (options.waitForModel ?? llm.isLocal) ? waitedFor(llm, clock) : llm;
    this.#mocked = new MockedTools(options.mockTools, clock);
    const real = options.waitForTools ? withToolsWaitedFor(givenSource, clock) : givenSource;
    const spareStt = { ...stt, name: "Stand-in fallback STT" };
    const spareTts = { ...tts, name: "Stand-in fallback TTS" };
    const source = mapBot(this.#mocked.applyTo(real), ({ summarizer, fallback = {}, ...bot }) => ({
      ...bot,
      summarizer: summarizer && timed(summarizer),
      fallback: {
        llm: fallback.llm && timed(fallback.llm),
        stt: fallback.stt && (options.fallback?.stt?.(spareStt) ?? spareStt),
        tts: fallback.tts && (options.fallback?.tts?.(spareTts) ?? spareTts),
      },
    }));
    const servicesFor = (bot: Bot): Services => {
      const llm = given && scripted ? given : timed(given ?? bot.llm ?? defaultModel());
      return { llm, stt: options.stt?.(stt) ?? stt, tts: options.tts?.(tts) ?? tts, vad: options.vad ?? standInVad };
    };
    const events: Host["events"] = new EventEmitter();
    events.on("error", (error) => this.errors.push(error.message));
    events.on("callEnd", (_call, reason) => (this.endReason = reason));
    const sink = { write: (lines: string) => void (this.recording += lines), close: async () => undefined };
    const tapeFor: Host["tapeFor"] = (_clock, _id, onError) => new Recorder({ clock, sink, audio: false, onError });
    const health = healthByClock.get(clock) ?? new ServiceHealth(clock);
    healthByClock.set(clock, health);
    const host = { source, clock, journal: sharing(journal), log: silentLog, events, health, servicesFor };
    this.clock = clock;
    this.#line = new TestLine(clock, botLevels, options);
    this.#live = new LiveCall({ ...host, ...(options.record && { tapeFor }) }, this.#line, [
      (frame) => this.#observe(frame),
    ]);
    this.call = this.#live.call;
  }

  /** The audio at the caller's ear, with its times. */
  get sounds(): Sound[] {
    return this.#line.sounds;
  }

  /** When the line was told to drop what it had not played. */
  get clearsMs(): readonly number[] {
    return this.#line.clearsMs;
  }

  /** The calls that a mocked callback has got so far. */
  callsTo(tool: string, callback: MockedCallback = "run"): MockCall[] {
    return this.#mocked.callsTo(tool, callback);
  }

  /** Resolves as the caller's last word ends. With no words it is a noise. 8 kHz samples are sent as they are. */
  async says(words: string | Int16Array, options: { ms?: number } = {}): Promise<void> {
    if (typeof words !== "string" && !ArrayBuffer.isView(words)) throw new TypeError("says() takes text or samples");
    const samples =
      typeof words === "string"
        ? new Int16Array(Math.round((options.ms ?? wordCount(words) * MS_PER_WORD) / 20) * (SAMPLE_RATE / 50)).fill(
            this.#callerLevels.levelOf(words),
          )
        : words;
    this.#line.speak(samples);
    await this.clock.advance((samples.length * 1000) / SAMPLE_RATE);
  }

  async types(text: string): Promise<void> {
    if (typeof text !== "string") throw new TypeError("types() takes text");
    this.#line.send(new InputTextRawFrame(text));
    await this.clock.advance(0);
  }

  async presses(keys: string | number): Promise<void> {
    if (typeof keys !== "string" && !Number.isInteger(keys)) throw new TypeError('presses() takes keys, such as "12#"');
    for (const key of String(keys)) this.#line.send(new InputDTMFFrame(key));
    await this.clock.advance(0);
  }

  /** Lets time pass until it is the caller's turn, and gives what the bot said since the last `listen`, less fillers. */
  async listen(): Promise<string> {
    const calm = (): boolean =>
      this.#line.closed.aborted || (!this.#sounding && this.#untranscribed === 0 && this.#live.activity.callersTurn);
    const until = this.clock.now() + MAX_LISTEN_MS;
    do {
      await this.clock.advance(until - this.clock.now(), calm);
      if (!calm()) throw new Error(`The bot was still busy after ${MAX_LISTEN_MS / 1000} s`);
      await this.clock.advance(SETTLE_MS, () => !calm());
    } while (!calm());
    const said = this.heard.slice(this.#listened).filter(({ kind, text }) => kind === "speech" && text !== "");
    this.#listened = this.heard.length;
    return said.map(({ text }) => text).join(" ");
  }

  /** The longest time with no sound from the bot, between two times. */
  longestQuietMs(fromMs: number, toMs: number = this.sounds.at(-1)?.endMs ?? this.clock.now()): number {
    let longest = 0;
    let quietSince = fromMs;
    for (const { startMs, endMs } of this.sounds) {
      longest = Math.max(longest, Math.min(startMs, toMs) - quietSince);
      quietSince = Math.max(quietSince, endMs);
    }
    return Math.max(longest, toMs - quietSince);
  }

  /** Resolves when the call's writes have settled and `onCallEnd` has run. */
  async hangUp(): Promise<void> {
    let done = false;
    void this.#live.done.then(() => (done = true));
    this.#line.close();
    await this.clock.advance(MAX_LISTEN_MS, () => done);
  }

  #observe(frame: Frame): void {
    if (frame instanceof InputAudioRawFrame || frame instanceof OutputAudioRawFrame) return;
    this.frames.push(frame);
    if (frame instanceof LLMContextFrame) this.#asked = frame;
    // A processor may have changed the request on its way.
    else if (frame instanceof LLMFullResponseStartFrame && this.#asked) {
      this.requests.push(this.#asked.context);
      // A response starts again where what it has said turns out to be reasoning.
      this.#asked = undefined;
    } else if (frame instanceof BotStartedSpeakingFrame) this.#sounding = true;
    else if (frame instanceof BotStoppedSpeakingFrame) this.#sounding = false;
    else if (frame instanceof VADUserStartedSpeakingFrame) this.#untranscribed++;
    else if (frame instanceof TranscriptionFrame) this.#untranscribed = Math.max(0, this.#untranscribed - 1);
    else if (frame instanceof SpeechPartFrame) {
      const heard = this.#playing.get(frame.segmentId) ?? { text: frame.text, kind: frame.kind };
      if (frame.heard === undefined) this.heard.push(heard);
      heard.text = frame.heard ?? frame.text;
      this.#playing.set(frame.segmentId, heard);
    }
  }
}

/**
 * Starts a call. Its clock stands at 0 until the test moves it.
 * @example const call = await testCall(bot, { llm: ["We open at nine."] });
 */
export function testCall(bot: BotSource, options: TestCallOptions = {}): Promise<TestCall> {
  return TestCall.start(bot, options);
}
