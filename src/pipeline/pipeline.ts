import { EventEmitter } from "eventemitter3";
import { createCall } from "../core/call.js";
import { type Clock, systemClock } from "../core/clock.js";
import { DeadlineError, withDeadline } from "../core/deadline.js";
import { errorMessage } from "../core/error-message.js";
import { unmonitored } from "../core/monitor.js";
import { resolvePacing } from "../core/pacing.js";
import { Scope } from "../core/scope.js";
import { english } from "../speech/english/index.js";
import { Activity } from "./activity.js";
import { callActions, collectDigits } from "./call-actions.js";
import type { CallContext, CallHost, CallSettings } from "./call-context.js";
import { type FrameProcessor, link } from "./frame-processor.js";
import {
  CancelFrame,
  EndFrame,
  EndRequestFrame,
  ErrorFrame,
  type Frame,
  FrameDirection,
  StartFrame,
  TranscriptionFrame,
} from "./frames/index.js";
import { apology, endsBypass, withoutProcessor } from "./hung-processor.js";
import type { Entry } from "./inbox.js";
import { unrecorded } from "./outside.js";

const SETUP_TIMEOUT_SECS = 10;
const CLEANUP_TIMEOUT_SECS = 5;
const LEAVE_CHECK_MS = 100;
const OBSERVED_BY = Symbol("observed by");

/** Sees every frame once, as it is first pushed. Of a broadcast it sees the downstream frame. */
export type FrameObserver = (frame: Frame, direction: FrameDirection, source: FrameProcessor | undefined) => void;

/** Sees each push. `from` is an index, or one step beyond either end. `nested` means that the target is pushing too. */
export type HopObserver = (frame: Frame, direction: FrameDirection, from: number, nested: boolean) => void;

/** What runs a pipeline: a server, a replay, or your own code. */
export interface PipelineHost extends Partial<CallHost> {
  /** Default: real time. */
  clock?: Clock;
  /** In Hz. Default 16000. */
  audioInSampleRate?: number;
  /** In Hz. Default 24000. */
  audioOutSampleRate?: number;
  /** Each sees every frame. Default: none. */
  observers?: readonly FrameObserver[];
  /** For a recorder. Default: none. */
  onHop?: HopObserver | undefined;
}

/** The call's settings, and for a pipeline that you start yourself, its clock, sample rates and line. */
export interface PipelineOptions extends CallSettings, PipelineHost {
  /** When served, part of each write's key. Pipelines that share a journal need different names. Default "bot". */
  name?: string;
}

/** The frames that come out at either end of a pipeline. */
export interface PipelineEvents {
  downstream: [frame: Frame];
  upstream: [frame: Frame];
}

/**
 * Links processors in order, and runs them for one call.
 * @example await serve(() => new Pipeline([new TurnTakingProcessor(), new ContextProcessor(), ...rest], { tools }));
 */
export class Pipeline extends EventEmitter<PipelineEvents> {
  /** Resolves when the pipeline has ended and every processor has cleaned up. */
  readonly done: Promise<void>;
  readonly callContext: CallContext;
  readonly name: string;
  readonly #scope = new Scope(systemClock);
  readonly #observers: FrameObserver[] = [];
  readonly #rates = { audioInSampleRate: 16_000, audioOutSampleRate: 24_000 };
  #onHop: HopObserver | undefined;
  /** With `onHop`, the processors that are in the middle of a push. */
  readonly #pushing: number[] = [];
  /** Hung processors, which speech passes by so that the apology is heard, until the caller or the model speaks. */
  readonly #bypassed = new Set<number>();
  #hangs = 0;

  constructor(
    readonly processors: readonly FrameProcessor[],
    options: PipelineOptions = {},
  ) {
    super();
    const { name = "bot", instructions = "", tools = [], language = english, pacing, ...host } = options;
    const queue = (frame: Frame): void => this.queueFrame(frame);
    const identity = { id: crypto.randomUUID(), from: undefined, to: undefined, params: {} };
    const actions = callActions(queue, (each) => collectDigits(this.callContext, each));
    this.name = name;
    this.callContext = {
      instructions,
      tools,
      language,
      pacing: resolvePacing(pacing),
      activity: new Activity(),
      clock: this.#scope,
      signal: this.#scope.signal,
      call: createCall(identity, actions),
      defaults: {},
      line: { play() {}, clear() {}, message() {} },
      writes: { records: [] },
      async leave({ to }) {
        if (to !== undefined) throw new Error("Only a served phone call can be transferred");
        queue(new EndFrame());
      },
      outside: unrecorded,
      monitor: unmonitored,
    };
    this.attach(host);
    processors.forEach((processor, index) => {
      link(processor, {
        callContext: this.callContext,
        push: (frame, direction) =>
          this.#onHop ? this.#push(frame, direction, index) : this.#deliver(frame, direction, index),
        skip: (entries, hung) => this.#skip(index, entries, hung),
        overflow: () => {
          this.#report(new ErrorFrame(`${processor.name} fell too far behind, so the call was ended`));
          this.cancel();
        },
      });
    });
    this.done = new Promise((resolve) => this.#scope.signal.addEventListener("abort", resolve)).then(() =>
      this.#cleanUp(),
    );
  }

  /** Puts the pipeline on a host's clock and line, before it starts. `serve` does this for each call. */
  attach({ clock, audioInSampleRate, audioOutSampleRate, observers = [], onHop, ...host }: PipelineHost): void {
    this.#scope.parent = clock ?? this.#scope.parent;
    this.#rates.audioInSampleRate = audioInSampleRate ?? this.#rates.audioInSampleRate;
    this.#rates.audioOutSampleRate = audioOutSampleRate ?? this.#rates.audioOutSampleRate;
    this.#observers.push(...observers);
    this.#onHop = onHop;
    Object.assign(this.callContext, host);
  }

  /** Sets up every processor, then sends `StartFrame`. Frames queued earlier wait for it. */
  async start(): Promise<void> {
    const { clock, signal } = this.callContext;
    let name = "";
    const options = { clock, secs: SETUP_TIMEOUT_SECS, what: "setup", signals: [signal] };
    await withDeadline(options, () => this.setUp((processor) => (name = processor.name))).catch((error: unknown) => {
      if (error instanceof DeadlineError) error.message = `${name} ${error.message}`;
      if (!signal.aborted) throw error;
    });
    this.queueFrame(new StartFrame());
  }

  /** The first half of `start`, with no deadline, for a host that sends its own `StartFrame`. */
  async setUp(onEach?: (processor: FrameProcessor) => void): Promise<void> {
    const { callContext } = this;
    const { clock, signal } = callContext;
    for (const processor of this.processors) {
      onEach?.(processor);
      if (!signal.aborted) await processor.setup({ clock, signal, callContext, ...this.#rates });
    }
  }

  /** Sends a frame in at the top, or with `UPSTREAM` at the bottom. */
  queueFrame(frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM): void {
    this.#deliver(frame, direction, direction === FrameDirection.DOWNSTREAM ? -1 : this.processors.length);
  }

  /** Ends at once, even if a processor is stuck. To let speech finish, queue an `EndFrame` instead. */
  cancel(): void {
    this.queueFrame(new CancelFrame());
    this.#scope.close();
  }

  #push(frame: Frame, direction: FrameDirection, from: number): void {
    this.#pushing.push(from);
    try {
      this.#deliver(frame, direction, from);
    } finally {
      this.#pushing.pop();
    }
  }

  #deliver(frame: Frame & { [OBSERVED_BY]?: Pipeline }, direction: FrameDirection, from: number): void {
    if (this.#scope.closed) return;
    const down = direction === FrameDirection.DOWNSTREAM;
    const to = down ? from + 1 : from - 1;
    this.#onHop?.(frame, direction, from, this.#pushing.includes(to));
    if (frame[OBSERVED_BY] !== this) {
      frame[OBSERVED_BY] = this;
      if (down || frame.broadcastSiblingId === undefined || from === this.processors.length)
        this.#observe(frame, direction, from);
    }
    const target = this.processors[to];
    if (!target) this.#exit(frame, down);
    else if (this.#hangs > 0 && this.#bypassed.has(to)) this.#push(frame, direction, to);
    else target.queueFrame(frame, direction);
  }

  #observe(frame: Frame, direction: FrameDirection, from: number): void {
    this.callContext.activity.observe(frame);
    if (this.#hangs > 0 && endsBypass(frame)) this.#bypassed.clear();
    for (const observe of this.#observers) observe(frame, direction, this.processors[from]);
  }

  #exit(frame: Frame, down: boolean): void {
    this.emit(down ? "downstream" : "upstream", frame);
    if (down && (frame instanceof EndFrame || frame instanceof CancelFrame)) this.#scope.close();
    else if (down && frame instanceof EndRequestFrame) this.#leaveAtPause(frame);
  }

  /** With no `CallEndProcessor` to take the request, the pipeline acts on it. */
  #leaveAtPause(request: EndRequestFrame): void {
    const { activity, signal, outside, leave } = this.callContext;
    this.#scope.after(LEAVE_CHECK_MS, () => {
      if (activity.busy || activity.toolCalls.size > 0) return this.#leaveAtPause(request);
      const left = async (): Promise<void> => outside.ask("leave", () => leave(request, signal));
      left().catch((error: unknown) => this.#report(new ErrorFrame(`The transfer: ${errorMessage(error)}`, error)));
    });
  }

  #skip(index: number, entries: readonly Entry[], hung: Entry | undefined): void {
    if (hung) {
      this.#hangs++;
      this.#bypassed.add(index);
    }
    for (const { frame, direction } of entries) {
      const kept = hung ? withoutProcessor(frame) : frame;
      // A stand-in is not observed anew, or a tool call that has settled would count as started again.
      if (kept) this.#push(Object.assign(kept, { [OBSERVED_BY]: this }), direction, index);
    }
    // A lost transcript is a failure that turn-taking knows, and apologises for.
    if (!hung || (hung.frame instanceof TranscriptionFrame && !hung.pushed && this.#hangs === 1)) return;
    for (const frame of apology(this.callContext.language.phrases, this.#hangs > 1)) this.queueFrame(frame);
  }

  #report(frame: ErrorFrame): void {
    for (const observe of this.#observers) observe(frame, FrameDirection.UPSTREAM, undefined);
    this.emit("upstream", frame);
  }

  async #cleanUp(): Promise<void> {
    const options = { clock: this.#scope.parent, secs: CLEANUP_TIMEOUT_SECS, what: "It" };
    const each = async (processor: FrameProcessor): Promise<void> => {
      try {
        const pending = processor.cleanup();
        if (pending) await withDeadline(options, () => pending);
      } catch (error) {
        this.#report(new ErrorFrame(`${processor.name} cleanup: ${errorMessage(error)}`, error));
      }
    };
    await Promise.all(this.processors.map(each));
  }
}
