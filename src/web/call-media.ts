import { WavMediaManager } from "@pipecat-ai/websocket-transport";
import { Player } from "./player.js";

export const MICROPHONE_RATE = 16_000;

/** 20 ms. */
const CHUNK_BYTES = 640;

/** The stock manager leaves its audio contexts running, and a listener that can reopen the microphone after the call. */
interface StockParts {
  _wavRecorder: { analyser?: AnalyserNode; listenForDeviceChange(listener: null): void };
  _wavStreamPlayer: { context: AudioContext | null };
}

/** The stock recorder, opened only on request so that a call needs no microphone, beside a player that can be flushed. */
export class CallMedia extends WavMediaManager {
  readonly player = new Player();
  #ended = false;

  constructor() {
    super(CHUNK_BYTES, MICROPHONE_RATE);
  }

  override async initialize(): Promise<void> {}

  override async connect(): Promise<void> {}

  override async disconnect(): Promise<void> {
    this.#ended = true;
    this.player.close();
    this.#releaseMicrophone();
  }

  override bufferBotAudio(data: ArrayBuffer | Int16Array): Int16Array {
    const samples = data instanceof Int16Array ? data : new Int16Array(data);
    this.player.play(samples);
    return samples;
  }

  /** Muting sends silence, not nothing, so that the bot hears the turn end. */
  async setMicrophone(on: boolean): Promise<void> {
    const track = this.tracks().local.audio;
    if (track?.readyState === "live") track.enabled = on;
    else if (on) await this.#openMicrophone();
  }

  async #openMicrophone(): Promise<void> {
    // The stock recorder swallows the browser's reason for a refusal, so ask first.
    const trial = await navigator.mediaDevices.getUserMedia({ audio: true });
    for (const track of trial.getTracks()) track.stop();
    if (this.#ended) return;
    try {
      await super.initialize();
      await super.connect();
    } catch (error) {
      this.#releaseMicrophone();
      throw error;
    }
    if (this.#ended) this.#releaseMicrophone();
  }

  #releaseMicrophone(): void {
    const { _wavRecorder: recorder, _wavStreamPlayer: unusedPlayer } = this as unknown as StockParts;
    this.tracks().local.audio?.stop();
    if (unusedPlayer.context) recorder.listenForDeviceChange(null);
    for (const context of [recorder.analyser?.context as AudioContext | undefined, unusedPlayer.context]) {
      if (context && context.state !== "closed") void context.close();
    }
  }
}

export function microphoneProblem(error: unknown): string {
  if (!navigator.mediaDevices) {
    return "Browsers allow a microphone only on localhost or HTTPS. Open the page there, or type instead.";
  }
  switch ((error as Error).name) {
    case "NotAllowedError":
      return "The microphone is blocked. Allow it in the browser's settings for this site, or type instead.";
    case "NotFoundError":
      return "No microphone was found. Plug one in and press the microphone button, or type instead.";
    case "NotReadableError":
      return "The microphone is busy. Close the app that holds it and press the microphone button, or type instead.";
    default:
      return "This browser could not record from the microphone. Try Chrome or Edge, or type instead.";
  }
}
