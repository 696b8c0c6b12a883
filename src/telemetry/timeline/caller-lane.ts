import {
  type Frame,
  InputDTMFFrame,
  InputTextRawFrame,
  NoisyLineFrame,
  TranscriptionFrame,
  unjudgedNumbers,
  UserCheckInFrame,
  UserStoppedSpeakingFrame,
  UserTurnFrame,
  VADUserStartedSpeakingFrame,
  VADUserStoppedSpeakingFrame,
  WaitingForKeysFrame,
} from "../../pipeline/frames/index.js";
import { PRIVATE } from "../../speech/secrets/conceal.js";
import type { CallerItem, Items } from "./items.js";

/** What the caller said, typed and keyed, and where their turns ended. */
export class CallerLane {
  /** What awaits turn-taking's verdict. */
  #unjudged: CallerItem[] = [];
  #voice: CallerItem | undefined;
  readonly #untranscribed: { item: CallerItem; sentAt: number }[] = [];
  #recognised: [number, number] | undefined;
  #collecting = false;
  /** Words that are shown only once it is known that they hold no secret. */
  #withheld: [CallerItem | undefined, TranscriptionFrame][] = [];

  constructor(
    private readonly items: Items,
    private readonly timeOf: (clockMs: number) => number,
    /** Words come while the caller speaks, in any number of transcripts, and not in one for each segment. */
    private readonly streaming: boolean,
  ) {}

  add(frame: Frame, at: number): void {
    const { items } = this;
    if (frame instanceof VADUserStartedSpeakingFrame) {
      this.#voice = items.add("caller", { via: "speech", text: "", start: this.timeOf(frame.startedAt) });
      this.#unjudged.push(this.#voice);
    } else if (frame instanceof VADUserStoppedSpeakingFrame && this.#voice) {
      items.change(this.#voice, { end: this.timeOf(frame.lastVoicedAt) });
      if (this.streaming) this.#untranscribed.length = 0;
      this.#untranscribed.push({ item: this.#voice, sentAt: at });
      this.#voice = undefined;
    } else if (frame instanceof TranscriptionFrame && this.streaming) this.#onWords(frame.text, at);
    else if (frame instanceof TranscriptionFrame) {
      const segment = this.#untranscribed.shift();
      if (unjudgedNumbers.has(frame)) this.#withheld.push([segment?.item, frame]);
      else items.change(segment?.item, frame.failed ? { verdict: "not-recognised" } : { text: frame.text });
      this.#recognised = segment && [segment.sentAt, at];
    } else if (frame instanceof InputTextRawFrame && frame.text.trim() !== "") {
      this.#unjudged.push(items.add("caller", { via: "typed", text: frame.text, start: at, end: at }));
    } else if (frame instanceof InputDTMFFrame) this.#onKey(at);
    else if (frame instanceof WaitingForKeysFrame) this.#collecting = frame.waiting;
    else if (frame instanceof UserTurnFrame) this.#onTurn(frame, at);
    else if (frame instanceof UserCheckInFrame) this.#judge("check-in");
    else if (frame instanceof UserStoppedSpeakingFrame) this.#judge("no-turn");
    else if (frame instanceof NoisyLineFrame && frame.noisy) this.#judge("no-turn");
  }

  #onWords(words: string, at: number): void {
    // With no VAD, the words are all that shows of the caller.
    if (this.#unjudged.length === 0)
      this.#unjudged.push(this.items.add("caller", { via: "speech", text: "", start: at, end: at }));
    const item = this.#unjudged.at(-1)!;
    this.items.change(item, { text: `${item.text} ${words}`.trim() });
    const [segment] = this.#untranscribed;
    this.#recognised = segment?.item === item ? [segment.sentAt, at] : undefined;
  }

  /** A key is named only by the turn that it becomes, so those that `collectDigits` takes never are. */
  #onKey(at: number): void {
    const key = this.items.add("caller", { via: "keypad", text: "", start: at, end: at, verdict: "private" });
    if (!this.#collecting) this.#unjudged.push(key);
  }

  #onTurn({ text, startedAt }: UserTurnFrame, at: number): void {
    const keys = this.#unjudged.filter(({ via, start }) => via === "keypad" && start >= this.timeOf(startedAt) - 1);
    const [, pressed] = /DTMF: (\S+)$/.exec(text) ?? [];
    if (pressed && !pressed.includes(PRIVATE))
      keys.forEach((key, nth) => this.items.change(key, { text: pressed[nth] ?? "#", verdict: "turn" }));
    const start = Math.min(at, this.#unjudged.findLast(({ end }) => end !== undefined)?.end ?? at);
    const said = text.replace(/DTMF: (?=\S+$)/, "Keypad ");
    this.items.add("turn", { start, end: at, text: said, recognised: this.#recognised });
    this.#judge("turn");
  }

  #judge(verdict: CallerItem["verdict"]): void {
    for (const [item, { text }] of this.#withheld.splice(0)) this.items.change(item, { text });
    for (const item of this.#unjudged) {
      if (item !== this.#voice && !item.verdict) this.items.change(item, { verdict });
    }
    this.#unjudged = this.#voice ? [this.#voice] : [];
    this.#recognised = undefined;
  }
}
