import type { Timer } from "../core/clock.js";
import {
  type Frame,
  type FrameDirection,
  InputAudioRawFrame,
  InterruptionFrame,
  isFiller,
  StartFrame,
  SystemFrame,
} from "./frames/index.js";

const MAX_QUEUED_AUDIO = 500;
const MAX_QUEUED = 10_000;
/** Within the margin that the filler's timer leaves. */
const FILLER_WAIT_MS = 40;
/** Shared, because each new one takes a stack trace. */
const CLOSED = new DOMException("The call ended", "AbortError");

export interface Entry {
  frame: Frame;
  direction: FrameDirection;
  /** It waits on a promise of the processor's. */
  held?: boolean;
  /** The processor has pushed it on, though its promise is still pending. */
  pushed?: boolean;
  deadline?: Timer;
}

interface Lane {
  /** The frame whose promise is pending. */
  work?: Entry | undefined;
  queue: Entry[];
  /** Kept here, because a controller's getter is too slow to call for each frame. */
  signal: AbortSignal;
}

interface Owner {
  handle(frame: Frame, direction: FrameDirection, signal: AbortSignal): void | Promise<void>;
  /** Calls back when the processor's deadline, or else `ms`, has passed. */
  after(ms: number | undefined, callback: () => void): Timer;
  onHeld(frame: Frame, change: 1 | -1): void;
  /** These frames go on without the processor. With `hung`, that one passed the deadline. */
  onSkipped(entries: Entry[], hung?: Entry): void;
  onError(error: unknown): void;
  onOverflow(): void;
}

/**
 * Decides when a processor sees each frame. An idle processor is called directly, so a queue forms only behind a
 * pending promise or when a push comes back around. System frames have a lane of their own, which goes first.
 */
export class Inbox {
  readonly #life = new AbortController();
  #turn = new AbortController();
  readonly #system: Lane = { queue: [], signal: this.#life.signal };
  readonly #ordered: Lane = { queue: [], signal: this.#turn.signal };
  #running = false;
  /** The id of the frame that `handle` was last given, until it is pushed on. */
  #handling = 0;
  #started = false;
  #closed = false;
  /** Undefined until the processor first returns a promise. Most never do. */
  #abandoned: WeakSet<Frame> | undefined;
  #fillerWaits = false;

  constructor(private readonly owner: Owner) {}

  receive(frame: Frame, direction: FrameDirection): void {
    if (this.#closed) return;
    const lane = frame instanceof SystemFrame ? this.#system : this.#ordered;
    // On arrival rather than on handling, so that frames pushed after the interruption are kept.
    if ((this.#ordered.work || this.#ordered.queue.length > 0) && frame instanceof InterruptionFrame)
      this.#release(this.#take([this.#ordered], (each) => each.interruptible));
    const blocked = this.#system.work !== undefined || lane.work !== undefined;
    if (this.#started && !this.#running && !blocked) this.#dispatch(frame, direction, lane);
    else if (frame instanceof StartFrame) {
      this.#started = true;
      lane.queue.unshift({ frame, direction });
    } else if (lane.queue.length >= (frame instanceof InputAudioRawFrame ? MAX_QUEUED_AUDIO : MAX_QUEUED)) {
      if (!(frame instanceof InputAudioRawFrame)) this.owner.onOverflow();
    } else lane.queue.push(blocked ? this.#hold({ frame, direction }) : { frame, direction });
    if (this.#system.queue.length + this.#ordered.queue.length > 0) this.#drain();
  }

  exclusively(work: () => void): void {
    if (this.#closed) return;
    if (this.#running) return work();
    this.#running = true;
    try {
      work();
    } catch (error) {
      this.owner.onError(error);
    }
    this.#running = false;
    this.#drain();
  }

  /** False for a frame that was taken from the processor. A promise cannot be killed, so it may still push one. */
  mayPush(frame: Frame): boolean {
    if (this.#handling === frame.id) this.#handling = 0;
    if (this.#abandoned === undefined) return true;
    if (this.#system.work?.frame === frame) this.#system.work.pushed = true;
    if (this.#ordered.work?.frame === frame) this.#ordered.work.pushed = true;
    return !this.#abandoned.has(frame);
  }

  close(): void {
    this.#closed = true;
    this.#system.queue = [];
    this.#ordered.queue = [];
    this.#life.abort(CLOSED);
    this.#turn.abort(CLOSED);
  }

  #hold(entry: Entry): Entry {
    entry.held = true;
    this.owner.onHeld(entry.frame, 1);
    // A slow processor must not make the line go silent.
    if (isFiller(entry.frame) && !this.#fillerWaits) {
      this.#fillerWaits = true;
      this.owner.after(FILLER_WAIT_MS, () => {
        this.#fillerWaits = false;
        this.#skip(isFiller);
      });
    }
    return entry;
  }

  #release(entries: readonly Entry[]): void {
    for (const { frame, held, deadline } of entries) {
      deadline?.cancel();
      if (held) this.owner.onHeld(frame, -1);
    }
  }

  /** Takes frames out of these lanes, and abandons those that are being worked on. */
  #take(lanes: readonly Lane[], test: (frame: Frame) => boolean): Entry[] {
    return lanes.flatMap((lane) => {
      const { work, queue } = lane;
      const taken = queue.filter(({ frame }) => test(frame));
      if (taken.length > 0) lane.queue = queue.filter(({ frame }) => !test(frame));
      if (!work || !test(work.frame)) return taken;
      this.#abandoned?.add(work.frame);
      lane.work = undefined;
      if (lane === this.#ordered && work.frame.interruptible) {
        const turn = this.#turn;
        this.#turn = new AbortController();
        lane.signal = this.#turn.signal;
        turn.abort();
      }
      return [work, ...taken];
    });
  }

  #skip(test: (frame: Frame) => boolean, hung?: Entry): void {
    const taken = this.#take([this.#system, this.#ordered], test);
    const unpushed = taken.filter(({ pushed }) => !pushed);
    this.owner.onSkipped(unpushed, hung);
    this.#release(taken);
    this.#drain();
  }

  #drain(): void {
    while (this.#started && !this.#running && !this.#system.work) {
      const lane = this.#system.queue.length > 0 ? this.#system : this.#ordered;
      const entry = lane.work ? undefined : lane.queue.shift();
      if (!entry) return;
      this.#dispatch(entry.frame, entry.direction, lane);
      this.#release([entry]);
    }
  }

  #dispatch(frame: Frame, direction: FrameDirection, lane: Lane): void {
    const { signal } = frame.interruptible ? lane : this.#system;
    this.#running = true;
    this.#handling = frame.id;
    try {
      const pending = this.owner.handle(frame, direction, signal);
      if (pending) void this.#await(pending, { frame, direction, pushed: this.#handling === 0 }, lane, signal);
    } catch (error) {
      this.owner.onError(error);
    }
    this.#running = false;
  }

  async #await(pending: Promise<void>, entry: Entry, lane: Lane, signal: AbortSignal): Promise<void> {
    this.#abandoned ??= new WeakSet();
    lane.work = this.#hold(entry);
    entry.deadline = this.owner.after(undefined, () => lane.work === entry && this.#skip(() => true, entry));
    try {
      await pending;
    } catch (error) {
      if (!signal.aborted) this.owner.onError(error);
    }
    if (lane.work !== entry) return;
    lane.work = undefined;
    this.#drain();
    this.#release([entry]);
  }
}
