import { type Frame, type FrameDirection, FrameProcessor, StartFrame, TextFrame } from "holdline";

/** A text frame's text, or else the frame's class without "Frame". */
export const label = (frame: Frame) =>
  frame instanceof TextFrame ? frame.text : frame.constructor.name.replace(/Frame$/, "");

export const text = (words: string, interruptible = true) => Object.assign(new TextFrame(words), { interruptible });

type Work = (frame: Frame, probe: Probe, signal: AbortSignal) => void | Promise<void>;

/** Notes each frame, does its work, and then passes the frame on. */
export class Probe extends FrameProcessor {
  readonly seen: string[] = [];

  constructor(private readonly work: Work = () => {}) {
    super();
  }

  override processFrame(frame: Frame, direction: FrameDirection, signal?: AbortSignal) {
    if (frame instanceof StartFrame) return this.pushFrame(frame, direction);
    this.seen.push(label(frame));
    const pending = this.work(frame, this, signal!);
    return pending ? pending.then(() => this.pushFrame(frame, direction)) : this.pushFrame(frame, direction);
  }
}
