import type { CollectDigitsOptions } from "../../core/call.js";
import type { Timer } from "../../core/clock.js";
import type { Keypad } from "../../pipeline/call-context.js";
import {
  type Frame,
  type FrameDirection,
  InputAudioRawFrame,
  InputDTMFFrame,
  isSettled,
  type KeypadRemark,
  KeypadRemarkFrame,
  SpeechEndedFrame,
  TTSSpeakFrame,
  UserStoppedSpeakingFrame,
  WaitingForKeysFrame,
} from "../../pipeline/frames/index.js";
import type { Codec } from "../../pipeline/outside.js";
import { secretsOf } from "../../pipeline/secrets.js";
import type { EndedEntry } from "../../speech/secrets/judge.js";
import { CallProcessor } from "../call-processor.js";

/** Keys this close belong together, as does a "#" that follows a full entry from habit. Slow keying widens it. */
const TRAILING_KEY_MS = 1500;
const MAX_TRAILING_KEY_MS = 5000;
/** The least that "let me get my card" buys. */
const FETCH_MS = 45_000;
/** How long a wait that has run out goes on, for a sound that may yet prove to be words. */
const GRACE_MS = 8000;
const MAX_KEYS_AHEAD = 64;

interface Request {
  prompt?: string | undefined;
  maxDigits: number;
  timeoutSecs: number;
  resolve(keys: string): void;
  reject(error: Error): void;
}

/** In a replay no tool runs, so nobody waits for the keys. */
const REQUESTS: Codec<Request> = {
  encode: ({ prompt, maxDigits, timeoutSecs }) => [prompt ?? "", Math.min(maxDigits, Number.MAX_VALUE), timeoutSecs],
  decode(json) {
    const [prompt, maxDigits, timeoutSecs] = json as [string, number, number];
    return { prompt, maxDigits, timeoutSecs, resolve() {}, reject() {} };
  },
};

interface Entry extends Request {
  keys: string;
  /** The tool calls that may have asked. When all have settled, nobody wants the keys. */
  askers: Set<string>;
  timer?: Timer;
  /** The wait lasts at least until then. */
  fetchingUntil: number;
  overdue: boolean;
  left: boolean;
  /** The speech that holds the prompt, and whether it was dropped before its first word. */
  prompted?: { contextId: string; dropped?: boolean } | undefined;
}

/** Gives the keypad to `call.collectDigits`. It stands first, so that no other processor sees those keys. */
export class KeypadProcessor extends CallProcessor implements Keypad {
  #entry: Entry | undefined;
  /** The askers of the last entry that are still running, and so may ask again. */
  #askers = new Set<string>();
  /** Keys that have gone to no turn and no entry yet. An entry that begins now starts with them. */
  #ahead = "";
  #aheadUntil = -Infinity;
  #trailsUntil = -Infinity;
  #lastKeyAt = -Infinity;
  #keyGapMs = TRAILING_KEY_MS;
  #ask!: (request: Request) => void;

  override setup(): void {
    this.callContext.keypad = this;
    this.#ask = this.outside.port("collectDigits", (request) => this.#begin(request), REQUESTS);
  }

  get collecting(): boolean {
    const { thinking, proposalOpen } = this.activity;
    const betweenPrompts = this.#askers.size > 0 && thinking && !proposalOpen;
    return this.#entry !== undefined || this.clock.now() < this.#trailsUntil || betweenPrompts;
  }

  collect({ prompt, maxDigits = 32, timeoutSecs = 10 }: CollectDigitsOptions = {}): Promise<string> {
    return new Promise((resolve, reject) => {
      if (!(maxDigits >= 1 && timeoutSecs > 0 && timeoutSecs <= 600)) {
        throw new RangeError("collectDigits needs a maxDigits of 1 or more, and a timeoutSecs from above 0 to 600");
      }
      this.#ask({ prompt, maxDigits, timeoutSecs, resolve, reject });
    });
  }

  override cleanup(): void {
    this.#entry?.reject(new Error("The call has ended"));
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof InputAudioRawFrame) return this.pushFrame(frame, direction);
    if (frame instanceof InputDTMFFrame) return this.#onKey(frame, direction);
    this.pushFrame(frame, direction);
    if (isSettled(frame)) this.#askers.delete(frame.toolCallId);
    else if (frame instanceof UserStoppedSpeakingFrame && this.#aheadUntil === Infinity) this.#ahead = "";
    const entry = this.#entry;
    if (!entry) return;
    if (frame instanceof SpeechEndedFrame) this.#onSpeechEnded(entry, frame);
    else if (frame instanceof KeypadRemarkFrame) this.#onRemark(entry, frame.remark);
    else if (frame instanceof UserStoppedSpeakingFrame && entry.overdue) this.#finish(entry, "unfinished");
    else if (isSettled(frame) && entry.askers.delete(frame.toolCallId) && entry.askers.size === 0) {
      entry.reject(new Error("The tool that asked for keys has ended"));
      this.#finish(entry, "unfinished");
    }
  }

  #onKey(frame: InputDTMFFrame, direction: FrameDirection): void {
    const [{ button }, now, { collecting }] = [frame, this.clock.now(), this];
    if (this.#entry) this.#press(this.#entry, button);
    else if (now < this.#trailsUntil) {
      if (button !== "#") this.#trailsUntil = now + this.#keyGapMs;
    } else {
      const before = now < this.#aheadUntil ? this.#ahead : "";
      this.#ahead = button === "#" ? "" : (before + button).slice(-MAX_KEYS_AHEAD);
      this.#aheadUntil = collecting ? now + this.#keyGapMs : Infinity;
    }
    this.#lastKeyAt = now;
    if (!collecting) this.pushFrame(frame, direction);
  }

  #begin(request: Request): void {
    if (this.signal.aborted) return request.reject(new Error("The call has ended"));
    if (this.#entry) return request.reject(new Error("collectDigits is already waiting for keys"));
    const flags = { fetchingUntil: -Infinity, overdue: false, left: false };
    const entry = (this.#entry = { ...request, ...flags, keys: "", askers: new Set(this.activity.toolCalls) });
    const ahead = this.clock.now() < this.#aheadUntil ? this.#ahead : "";
    this.#ahead = "";
    this.#keyGapMs = TRAILING_KEY_MS;
    secretsOf(this.callContext).onVerdict?.("keys", true);
    this.atomically(() => {
      this.pushFrame(new WaitingForKeysFrame(true));
      if (request.prompt && ahead.length < entry.maxDigits) this.#prompt(entry, request.prompt);
      this.#wait(entry);
      for (const key of ahead) if (this.#entry === entry) this.#press(entry, key);
    });
  }

  #prompt(entry: Entry, text: string): void {
    const speak = new TTSSpeakFrame(text);
    entry.prompted = { contextId: speak.contextId };
    this.pushFrame(speak);
  }

  /** The wait goes on over a barge-in, so a prompt that was never begun follows the next speech, once. */
  #onSpeechEnded(entry: Entry, { contextId, heard, complete }: SpeechEndedFrame): void {
    const { prompted, prompt = "", keys, left } = entry;
    if (contextId === prompted?.contextId) prompted.dropped = !complete && heard === "";
    else if (prompted?.dropped && complete && heard !== "" && keys === "" && !left) {
      entry.prompted = undefined;
      this.pushFrame(new TTSSpeakFrame(prompt));
    }
    this.#wait(entry);
  }

  #press(entry: Entry, key: string): void {
    const now = this.clock.now();
    if (key === "#") return entry.keys === "" && now < this.#trailsUntil ? undefined : this.#finish(entry, "ended");
    const gapMs = entry.keys === "" ? 0 : now - this.#lastKeyAt;
    this.#keyGapMs = Math.min(MAX_TRAILING_KEY_MS, Math.max(this.#keyGapMs, 1.5 * gapMs));
    entry.keys += key;
    entry.fetchingUntil = -Infinity;
    if (entry.keys.length < entry.maxDigits) return this.#wait(entry);
    this.#trailsUntil = now + this.#keyGapMs;
    this.#finish(entry, "full");
  }

  #onRemark(entry: Entry, remark: KeypadRemark): void {
    if (remark === "leave") {
      entry.left = true;
      entry.overdue = false;
      entry.timer?.cancel();
      // A read is cancelled first, so only a tool that cannot be gets its answer.
      entry.timer = this.after(0, () => this.#finish(entry, "left"));
      return;
    }
    const now = this.clock.now();
    const {
      takeYourTime = entry.prompt,
      useKeypad = entry.prompt,
      stillListening = entry.prompt,
    } = this.language.phrases;
    // Some people say the digits as they key them.
    const keying = entry.keys !== "" && now - this.#lastKeyAt < MAX_TRAILING_KEY_MS;
    const answers = {
      wait: takeYourTime,
      number: keying ? "" : useKeypad,
      "check-in": stillListening,
      ready: "",
      other: "",
    };
    const answer = answers[remark];
    if (answer) this.pushFrame(new TTSSpeakFrame(answer, { appendToContext: false }));
    if (remark === "wait") entry.fetchingUntil = now + FETCH_MS;
    this.#wait(entry);
  }

  #wait(entry: Entry): void {
    if (entry.left) return;
    entry.timer?.cancel();
    entry.overdue = false;
    entry.timer = this.after(Math.max(entry.timeoutSecs * 1000, entry.fetchingUntil - this.clock.now()), () => {
      // The wait starts again when the prompt has been heard.
      if (this.activity.speech.size > 0) return;
      entry.overdue = this.activity.callerSpeaking;
      if (entry.overdue) entry.timer = this.after(GRACE_MS, () => this.#finish(entry, "unfinished"));
      else this.#finish(entry, "unfinished");
    });
  }

  #finish(entry: Entry, how: EndedEntry["how"]): void {
    entry.timer?.cancel();
    this.#entry = undefined;
    this.#askers = entry.askers;
    secretsOf(this.callContext).entered({ ...entry, how: entry.left ? "left" : how }, this.language);
    this.pushFrame(new WaitingForKeysFrame(false));
    entry.resolve(entry.left ? "" : entry.keys);
  }
}
