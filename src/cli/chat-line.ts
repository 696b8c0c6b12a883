import { randomUUID } from "node:crypto";
import { samplesToPcm } from "../audio/pcm.js";
import { TEXT_ONLY } from "../audio/speech-check.js";
import type { Services } from "../services/types.js";
import type { Host } from "../call/host.js";
import { LiveCall } from "../call/live-call.js";
import { sleep } from "../core/deadline.js";
import { type Frame, StartFrame } from "../pipeline/frames/index.js";
import type { FrameObserver } from "../pipeline/pipeline.js";
import { SETTLE_MS } from "../pipeline/activity.js";
import { SAMPLE_RATE, standInVad } from "../testing/stand-ins.js";
import type { Call } from "../core/call.js";
import type { ToolDefinition } from "../tools/tool.js";
import type { Connection } from "../call/connection.js";
import type { ChatView } from "./chat-view.js";

const POLL_MS = 20;
const BLIP = samplesToPcm(new Int16Array(SAMPLE_RATE / 25).fill(1000));

/** Each sentence is a 40 ms blip. With no sound at all there would be no fillers. */
const blips = {
  name: "No TTS",
  [TEXT_ONLY]: true,
  sampleRate: SAMPLE_RATE,
  async *synthesize() {
    yield BLIP;
  },
};

export const TEXT_SPEECH: Omit<Services, "llm"> = {
  vad: standInVad,
  stt: { name: "No STT", transcribe: async () => "" },
  tts: blips,
};

/** A phone line to a terminal: what is printed counts as heard. */
export class ChatLine implements Connection {
  readonly identity = { id: randomUUID(), from: undefined, to: undefined, params: {} };
  readonly transport = "twilio";
  readonly audioInSampleRate = SAMPLE_RATE;
  readonly audioOutSampleRate = SAMPLE_RATE;
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;
  readonly live: LiveCall;
  #onFrame: ((frame: Frame) => void) | undefined;
  #started = false;

  constructor(
    private readonly host: Host,
    private readonly view: ChatView,
  ) {
    this.live = new LiveCall(host, this);
  }

  listen(onFrame: (frame: Frame) => void): void {
    this.#onFrame = onFrame;
  }

  observer(_call: Call, tools: ReadonlyMap<string, ToolDefinition>): FrameObserver {
    return (frame) => {
      this.#started ||= frame instanceof StartFrame;
      this.view.observe(frame, tools);
    };
  }

  send(frame: Frame): void {
    if (!this.closed.aborted) this.#onFrame?.(frame);
  }

  started(): Promise<void> {
    return this.#until(() => this.#started, 0);
  }

  /** Resolves when it is the caller's turn. With `background`, only once those tools have been answered too. */
  callersTurn({ background = false } = {}): Promise<void> {
    return this.#until(() => {
      const { callersTurn, waitingForKeys, toolCalls } = this.live.activity;
      return callersTurn && (waitingForKeys || !background || toolCalls.size === 0);
    }, SETTLE_MS);
  }

  play(): void {}

  clear(): void {}

  mark(onPlayed: () => void): void {
    this.host.clock.after(0, onPlayed);
  }

  async transfer(to: string): Promise<void> {
    this.view.note(`a phone call would now go to ${to}`);
  }

  close(): void {
    this.#closing.abort();
  }

  async #until(holds: () => boolean, forMs: number): Promise<void> {
    const { clock } = this.host;
    for (let since = clock.now(); !this.closed.aborted; await sleep(clock, POLL_MS, this.closed)) {
      if (!holds()) since = clock.now();
      else if (clock.now() - since >= forMs) return;
    }
  }
}
