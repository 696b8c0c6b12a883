import type { Timer } from "../pipeline/clock.js";
import { FrameProcessor } from "../pipeline/frame-processor.js";
import {
  type Frame,
  type FrameDirection,
  InputDTMFFrame,
  isSettled,
  SpeechEndedFrame,
  TTSSpeakFrame,
  WaitingForKeysFrame,
} from "../pipeline/frames/index.js";
import type { CollectDigitsOptions } from "../tools/call.js";
import { Activity } from "./activity.js";

/** A "#" that follows a full entry from habit belongs to that entry. */
const TRAILING_KEY_MS = 1500;

interface Entry {
  keys: string;
  maxDigits: number;
  timeoutSecs: number;
  /** The tool calls that may have asked. When all have settled, nobody wants the keys. */
  askers: Set<string>;
  timer?: Timer;
  resolve(keys: string): void;
  reject(error: Error): void;
}

/** Gives the keypad to `call.collectDigits`. It stands first, so that no other processor sees those keys. */
export class KeypadProcessor extends FrameProcessor {
  readonly #activity = new Activity();
  #entry: Entry | undefined;
  #filledAt = -Infinity;

  collect({ prompt, maxDigits = 32, timeoutSecs = 10 }: CollectDigitsOptions = {}): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) throw new Error("The call has ended");
      if (this.#entry) throw new Error("collectDigits is already waiting for keys");
      if (!(maxDigits >= 1 && timeoutSecs > 0 && timeoutSecs <= 600)) {
        throw new RangeError("collectDigits needs a maxDigits of 1 or more, and a timeoutSecs from above 0 to 600");
      }
      const entry = { keys: "", maxDigits, timeoutSecs, askers: new Set(this.#activity.toolCalls), resolve, reject };
      this.#entry = entry;
      this.atomically(() => {
        this.pushFrame(new WaitingForKeysFrame(true));
        if (prompt) this.pushFrame(new TTSSpeakFrame(prompt));
        this.#wait(entry);
      });
    });
  }

  override cleanup(): void {
    this.#entry?.reject(new Error("The call has ended"));
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    const entry = this.#entry;
    if (frame instanceof InputDTMFFrame) {
      if (entry) return this.#press(entry, frame.button);
      if (this.clock.now() - this.#filledAt < TRAILING_KEY_MS) return;
    }
    this.#activity.observe(frame);
    this.pushFrame(frame, direction);
    if (!entry) return;
    if (frame instanceof SpeechEndedFrame) this.#wait(entry);
    else if (isSettled(frame) && entry.askers.delete(frame.toolCallId) && entry.askers.size === 0) {
      this.#release(entry);
      entry.reject(new Error("The tool that asked for keys has ended"));
    }
  }

  #press(entry: Entry, key: string): void {
    if (key !== "#") entry.keys += key;
    if (key !== "#" && entry.keys.length < entry.maxDigits) return this.#wait(entry);
    if (key !== "#") this.#filledAt = this.clock.now();
    this.#release(entry);
    entry.resolve(entry.keys);
  }

  #wait(entry: Entry): void {
    entry.timer?.cancel();
    entry.timer = this.after(entry.timeoutSecs * 1000, () => {
      // The wait starts again when the prompt has been heard.
      if (this.#activity.speech.size > 0) return;
      this.#release(entry);
      entry.resolve(entry.keys);
    });
  }

  #release(entry: Entry): void {
    entry.timer?.cancel();
    this.#entry = undefined;
    this.pushFrame(new WaitingForKeysFrame(false));
  }
}
