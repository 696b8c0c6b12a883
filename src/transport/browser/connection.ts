import { pcmToSamples, samplesToPcm } from "../../audio/pcm.js";
import { Resampler } from "../../audio/resampler.js";
import type { Clock } from "../../core/clock.js";
import {
  type Frame,
  InputAudioRawFrame,
  InputTextRawFrame,
  InputTransportMessageFrame,
  InterruptionFrame,
  LLMConfigureOutputFrame,
  VADUserStartedSpeakingFrame,
} from "../../pipeline/frames/index.js";
import type { FrameObserver } from "../../pipeline/pipeline.js";
import type { Call, CallIdentity } from "../../core/call.js";
import type { ToolDefinition } from "../../tools/tool.js";
import { CloseCode, ProtocolError, type TransportConnection } from "../../call/connection.js";
import { parseShape } from "../../server/messages.js";
import type { CallSocket } from "../../server/transport.js";
import { asksForTimeline } from "../../telemetry/timeline/live.js";
import { framesFor, readMessage, TypedText } from "./client-messages.js";
import { rtviEvents } from "./events.js";
import { BrowserMarks } from "./marks.js";
import { decodeFrame, encodeFrame, type WireFrame } from "./protobuf.js";

const RTVI_VERSION = "2.1.0";

interface RtviOptions {
  identity: CallIdentity;
  clock: Clock;
  /** The client wants no audio at all. */
  skipTts: boolean;
  /** The client is the built-in page, with its secret. */
  operator: boolean;
}

/** A Pipecat browser client. One that sends JSON text in place of protobuf is answered in text, with no audio. */
export class RtviConnection implements TransportConnection {
  readonly audioInSampleRate = 16_000;
  readonly audioOutSampleRate = 24_000;
  readonly ignoresClear = true;
  readonly identity: CallIdentity;
  readonly #marks: BrowserMarks;
  #ready = false;
  #binary = true;
  #muted = false;
  #input: { sampleRate: number; resampler: Resampler } | undefined;

  constructor(
    private readonly socket: CallSocket,
    private readonly options: RtviOptions,
  ) {
    this.identity = options.identity;
    this.#marks = new BrowserMarks(socket, options.clock);
    if (options.skipTts) this.#deliver(new LLMConfigureOutputFrame(true));
    socket.closed.addEventListener("abort", () => this.#input?.resampler.close());
    socket.onMessage((data, isBinary) => {
      if (!this.#ready) this.#binary = isBinary;
      if (isBinary) this.#onFrame(decodeFrame(data));
      else this.#onMessage(data.toString());
    });
  }

  observer(call: Call, tools: ReadonlyMap<string, ToolDefinition>): FrameObserver {
    const send = (type: string, data?: unknown): void => this.message({ type, data });
    const report = rtviEvents(send, tools, this.options);
    // A write's key is the journal's and the backend's, so a caller gets a number for it.
    const numbers = new Map<string, string>();
    call.on("write", ({ key, tool, state }) => {
      if (!numbers.has(key)) numbers.set(key, String(numbers.size + 1));
      send("server-message", { type: "write", id: this.options.operator ? key : numbers.get(key), tool, state });
    });
    return (frame, direction, source) => {
      // `audio_response: false` holds for that text's answer, not for a caller who then speaks.
      if (this.#muted && frame instanceof VADUserStartedSpeakingFrame)
        this.#deliver(new LLMConfigureOutputFrame(false));
      report(frame, direction, source);
    };
  }

  play(samples: Int16Array): void {
    const sampleRate = this.audioOutSampleRate;
    if (this.#binary)
      this.socket.send(encodeFrame({ audio: { audio: samplesToPcm(samples), sampleRate, numChannels: 1 } }));
    this.#marks.sent((samples.length * 1000) / sampleRate);
  }

  mark(onPlayed: () => void): void {
    this.#marks.mark(onPlayed);
  }

  /** The stock client has no way to flush, and plays out the little that was sent ahead. A page can act on this. */
  clear(): void {
    this.message({ type: "server-message", data: { type: "clear" } });
    this.#marks.clear();
  }

  message(message: Record<string, unknown>): void {
    const data = JSON.stringify({ label: "rtvi-ai", ...message });
    this.socket.send(this.#binary ? encodeFrame({ message: { data } }) : data);
  }

  beforeClose(code: number, reason: string): void {
    if (code === CloseCode.serverError) this.message({ type: "error", data: { error: reason, fatal: true } });
  }

  #onFrame({ audio, message, text, transcription, interruption }: WireFrame): void {
    const typed = text ?? transcription;
    if (audio) this.#onAudio(audio);
    else if (message) this.#onMessage(message.data);
    else if (typed) this.#deliver(new InputTextRawFrame(parseShape(TypedText, typed.text, "text frame")));
    else if (interruption) this.#deliver(new InterruptionFrame());
    else throw new ProtocolError("A protobuf frame is empty or of an unknown kind");
  }

  #onAudio({ audio, sampleRate, numChannels }: NonNullable<WireFrame["audio"]>): void {
    if (audio.length % 2 !== 0) throw new ProtocolError("Audio must be whole 16-bit samples");
    if (numChannels !== 1) throw new ProtocolError("Audio must be mono");
    if (sampleRate < 8000 || sampleRate > 48_000) throw new ProtocolError("The sample rate must be 8000 to 48000");
    this.#input ??= { sampleRate, resampler: new Resampler(sampleRate, this.audioInSampleRate) };
    if (sampleRate !== this.#input.sampleRate) throw new ProtocolError("The sample rate must not change in a call");
    if (!this.#ready || audio.length === 0) return;
    const samples = this.#input.resampler.push(pcmToSamples(audio));
    this.socket.deliver(new InputAudioRawFrame({ audio: samples, sampleRate: this.audioInSampleRate }));
  }

  #onMessage(json: string): void {
    const message = readMessage(json);
    if (message.type === "disconnect-bot") return this.socket.close(CloseCode.normal, "The caller hung up");
    if (message.type !== "client-ready") return framesFor(message).forEach((frame) => this.#deliver(frame));
    this.message({
      type: "bot-ready",
      id: message.id,
      data: { version: RTVI_VERSION, about: { library: "holdline" } },
    });
    if (this.#ready) return;
    this.#ready = true;
    this.socket.start(this);
  }

  #deliver(frame: Frame): void {
    if (frame instanceof LLMConfigureOutputFrame) {
      if (frame.skipTts === this.#muted || (this.options.skipTts && !frame.skipTts)) return;
      this.#muted = frame.skipTts;
    }
    // The timeline holds tools' arguments, and what the services used.
    if (frame instanceof InputTransportMessageFrame && asksForTimeline(frame) && !this.options.operator) return;
    this.#marks.afterMarks(() => this.socket.deliver(frame));
  }
}
