import type { Timer } from "../../core/clock.js";
import {
  CardBeganFrame,
  EndRequestFrame,
  type Frame,
  type FrameDirection,
  InputDTMFFrame,
  InputTextRawFrame,
  InterruptionFrame,
  type KeypadRemark,
  KeypadRemarkFrame,
  NoisyLineFrame,
  PauseSpeechFrame,
  SpeechPartFrame,
  TranscriptionFrame,
  TTSSpeakFrame,
  TurnWordsFrame,
  UserCheckInFrame,
  UserSpeakingFrame,
  UserStartedSpeakingFrame,
  UserStoppedSpeakingFrame,
  UserTurnFrame,
  VADUserStartedSpeakingFrame,
  VADUserStoppedSpeakingFrame,
  WaitingForKeysFrame,
} from "../../pipeline/frames/index.js";
import { wordsOf } from "../../speech/words.js";
import { CallProcessor } from "../call-processor.js";
import { keypadRemark } from "./keypad-remark.js";
import { Noise } from "./noise.js";
import { classifyTurn, isParting, type OpenTurn, type Segment } from "./open-turn.js";
import { RecentSpeech } from "./recent-speech.js";
import { turnEndSecs } from "./turn-end.js";
import { TurnSecrets } from "./turn-secrets.js";

const KEY_GAP_MS = 1300;
const MAX_TURN_MS = 30_000;
const MAX_NOISE_MS = 5000;
/** Less than the shortest wait for a filler. */
const LATE_WORDS_MS = 900;
const MAX_KEYS = 64;
/** A timer this late ran after a blocked event loop, before the audio that came meanwhile was read. */
const STALL_MS = 100;
const CATCH_UP_MS = 150;

/** Decides whether caller sound is noise, echo, a back-channel, a check-in or a turn, and does the endpointing. */
export class TurnTakingProcessor extends CallProcessor {
  readonly #recent = new RecentSpeech(() => this.language);
  readonly #noise = new Noise();
  readonly #secrets = new TurnSecrets(
    () => this.callContext,
    () => this.language,
  );
  readonly #segments: Segment[] = [];
  /** Set while the rest of the call has been told that the detector's sounds are not the caller's. */
  #ignoredSince: number | undefined;
  #turn: OpenTurn | undefined;
  #timer: Timer | undefined;
  /** The caller's next word would be noticed this much late. */
  #vadLagMs = 0;
  #failedLast = false;
  /** The bot is about to hang up on a silent line, so any words at all are a turn. */
  #thoughtGone = false;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof UserSpeakingFrame) return this.#onVoice(frame.voicedMs);
    if (frame instanceof TranscriptionFrame) return this.#onTranscript(frame);
    this.pushFrame(frame, direction);
    this.#secrets.observe(frame);
    if (frame instanceof VADUserStartedSpeakingFrame) {
      const segment = this.#segmentAt(frame.startedAt);
      this.#segments.push(segment);
      this.#secrets.pendingSince(this.#turn?.openedAt ?? this.#segments[0]?.startedAt);
      if (this.#mayBeCaller(segment)) this.#open();
    } else if (frame instanceof VADUserStoppedSpeakingFrame) {
      const segment = this.#segments.at(-1);
      if (segment) segment.endedAt ??= frame.lastVoicedAt;
      if (!segment || this.#mayBeCaller(segment)) this.#open().lastSoundAt = frame.lastVoicedAt;
      else this.#openIfLate(segment, frame.lastVoicedAt);
      this.#vadLagMs = frame.lagMs ?? 0;
    } else if (frame instanceof InputTextRawFrame) this.#onTyped(frame.text.trim());
    else if (frame instanceof InputDTMFFrame) this.#onKey(frame.button);
    else if (frame instanceof WaitingForKeysFrame && frame.waiting) this.#giveUpKeys();
    else if (frame instanceof SpeechPartFrame) this.#recent.observe(frame, this.clock.now());
    else if (frame instanceof EndRequestFrame) this.#thoughtGone = frame.reason === "idle";
  }

  /** On a noisy line a sound is waited for only if it outlasts the noise, or may carry on from the caller's words. */
  #mayBeCaller(segment: Segment): boolean {
    if (!this.#noise.isOn(this.clock.now()) || !this.#noise.explains(segment)) return true;
    const turn = this.#turn;
    if (!turn?.lastWords) return false;
    return segment.startedAt <= Math.max(turn.lastWords.endedAt + this.#waitMs(turn), turn.lastWords.cameAt);
  }

  /** A sound that was taken for noise may be words, and the caller must not wait for a slow recogniser in silence. */
  #openIfLate(segment: Segment, endedAt: number): void {
    this.after(endedAt + LATE_WORDS_MS - this.clock.now(), () => {
      if (this.#segments.includes(segment) && this.activity.callersTurn) this.#open().lastSoundAt = endedAt;
    });
  }

  /** Whether a segment that gave no words can be put down to noise that was there before the caller spoke. */
  #isKnownNoise(segment: Segment): boolean {
    return (this.#turn?.first ?? segment).inNoise && this.#noise.explains(segment);
  }

  #isDictating(): boolean {
    const words = this.#turn?.words ?? [];
    return (
      words.length > 0 &&
      turnEndSecs(words, false, this.pacing, this.language) > this.pacing.turnEndSecs &&
      this.language.classifyConsent(words.join(" ")) === "unclear"
    );
  }

  #onVoice(voicedMs: number): void {
    const segment = this.#segments.at(-1);
    if (!segment) return;
    segment.voicedMs = voicedMs;
    if (!this.#mayBeCaller(segment)) return;
    this.#open();
    if (segment.long || voicedMs < this.pacing.pauseAfterSecs * 1000) return;
    segment.long = true;
    // A long goodbye would make the farewell start again.
    if (!this.activity.leaving) this.pushFrame(new PauseSpeechFrame());
  }

  #onTranscript(frame: TranscriptionFrame): void {
    const { failed } = frame;
    // Some recognisers write a cough as "...".
    const text = wordsOf(frame.text).length > 0 ? frame.text : "";
    const now = this.clock.now();
    const segment = this.#segments.shift() ?? this.#segmentAt(now);
    const lost = failed || (segment.long && !this.#isKnownNoise(segment));
    const wordless = text === "" && !failed;
    if (wordless) this.#noise.wordless(segment, now, this.#isDictating());
    if (wordless && !this.#turn) {
      this.#secrets.pendingSince(this.#segments[0]?.startedAt);
      return this.#ignoreSounds(segment.startedAt);
    }
    const turn = this.#open(segment.endedAt);
    if (text === "") {
      turn.partial ||= lost;
      turn.failed ||= failed && (segment.long || !segment.overBot || this.#recent.followsQuestion(turn.lastSoundAt));
    } else if (!this.#recent.isEcho(text, segment.startedAt)) {
      this.#noise.words();
      turn.partial ||= segment.afterLoss === true;
      // "Book it" after "Shall I book it?" is a turn, but too much like an echo to be consent.
      turn.maybeEcho ||= this.#recent.repeatsEnding(text, segment.startedAt);
      this.#addWords(turn, text, segment, this.language.classifyRemark([...turn.words, text].join(" ")) === "turn");
      if (turn.interrupted && this.activity.proposalOpen) this.pushFrame(new TurnWordsFrame(turn.words.join(" ")));
    } else if (turn.first) {
      // After words of the caller's, it may be a correction in the bot's own words.
      turn.partial = true;
    }
    this.#secrets.transcribed(frame);
    if (turn.lastWords && this.#noise.isOn(now)) turn.lastSoundAt = turn.lastWords.endedAt;
    const onlyNoise = !turn.first && !turn.failed;
    if (now - turn.openedAt >= (onlyNoise ? MAX_NOISE_MS : MAX_TURN_MS)) this.#end(turn);
    else this.#endAfter(turn, onlyNoise ? 0 : this.#waitMs(turn));
  }

  #onTyped(text: string): void {
    if (text === "") return;
    const turn = this.#open();
    turn.typed = true;
    this.#addWords(turn, text, this.#segmentAt(this.clock.now()), this.language.classifyRemark(text) !== "check-in");
    this.#endAfter(turn, 0);
  }

  #addWords(turn: OpenTurn, text: string, segment: Segment, interrupts: boolean): void {
    const now = this.clock.now();
    turn.first ??= segment;
    turn.words.push(text);
    turn.lastWords = { endedAt: segment.endedAt ?? now, cameAt: now };
    turn.inKeypadWait ||= segment.inKeypadWait || this.activity.waitingForKeys;
    const remark = this.#keypadRemark(turn);
    if (remark === "leave") {
      this.broadcastFrame(() => new KeypadRemarkFrame(remark));
      this.#interrupt(turn);
    } else if (!remark && interrupts && !isParting(turn, this.activity, this.language)) this.#interrupt(turn);
  }

  #onKey(key: string): void {
    const turn = this.#open();
    const now = this.clock.now();
    turn.first ??= this.#segmentAt(now);
    turn.lastSoundAt = now;
    turn.lastWords = { endedAt: now, cameAt: now };
    if (key !== "#" || turn.keys === "") turn.keys += key;
    this.#interrupt(turn);
    this.#endAfter(turn, key === "#" || turn.keys.length >= MAX_KEYS ? 0 : KEY_GAP_MS);
  }

  /** The keys of the open turn came just ahead of their prompt, and the keypad has taken them. */
  #giveUpKeys(): void {
    const turn = this.#turn;
    if (!turn?.keys) return;
    this.#timer?.cancel();
    turn.keys = "";
    if (turn.words.length === 0) turn.first = turn.lastWords = undefined;
    turn.interrupted &&= turn.words.length > 0;
    this.#endAfter(turn, 0);
  }

  #keypadRemark({ inKeypadWait, words }: OpenTurn): KeypadRemark | undefined {
    return inKeypadWait ? keypadRemark(words.join(" "), this.language) : undefined;
  }

  #waitMs({ words, keys }: OpenTurn): number {
    if (keys !== "") return KEY_GAP_MS;
    return 1000 * turnEndSecs(words, this.activity.proposalOpen, this.pacing, this.language) + this.#vadLagMs;
  }

  #endAfter(turn: OpenTurn, waitMs: number): void {
    if (this.#segments.some((each) => this.#mayBeCaller(each))) /* guard: still-speaking */ return;
    const dueAt = turn.lastSoundAt + /* guard: endpointing */ waitMs;
    const left = dueAt - this.clock.now();
    if (left <= 0) return this.#end(turn);
    this.#timer = this.after(left, () => {
      if (this.clock.now() - dueAt <= STALL_MS) this.#end(turn);
      else this.#timer = this.after(CATCH_UP_MS, () => this.#end(turn));
    });
  }

  #end(turn: OpenTurn): void {
    const { first, words, maybeEcho } = turn;
    const remark = turn.interrupted ? undefined : this.#keypadRemark(turn);
    if (remark) this.broadcastFrame(() => new KeypadRemarkFrame(remark));
    const kind = this.#classify(turn, remark);
    const { text, turnsBack } = this.#secrets.judge(turn, kind === "turn");
    if (turnsBack > 0) /* guard: take-back */ this.pushFrame(new CardBeganFrame(turnsBack));
    if (first && kind === "turn") {
      this.#interrupt(turn);
      this.#recent.answered();
      // This turn may have cut off the apology for the last one, whose words are still lost.
      const partial = turn.partial || !this.#segments.every((each) => this.#isKnownNoise(each)) || this.#failedLast;
      this.#failedLast = this.#thoughtGone = false;
      const source = words.length === 0 ? "keypad" : turn.typed ? "typed" : "speech";
      this.pushFrame(new UserTurnFrame({ text, source, startedAt: first.startedAt, partial, maybeEcho }));
    } else if (kind === "check-in") {
      this.pushFrame(new UserCheckInFrame());
    } else if (turn.failed) {
      const { notCaught, stillFailing } = this.language.phrases;
      this.pushFrame(new TTSSpeakFrame(this.#failedLast ? stillFailing : notCaught, { appendToContext: false }));
      this.#failedLast = true;
    }
    this.#turn = undefined;
    this.#secrets.pendingSince(this.#segments[0]?.startedAt);
    this.broadcastFrame(() => new UserStoppedSpeakingFrame());
    // Ended and opened again, so that endless noise cannot hold speech back for good.
    if (this.#segments.some((each) => this.#mayBeCaller(each))) this.#open().partial = turn.partial;
    else if (this.#noise.isOn(this.clock.now())) {
      for (const each of this.#segments) each.afterLoss = turn.partial && !each.inNoise;
      this.#ignoreSounds(turn.lastSoundAt);
    }
  }

  #ignoreSounds(lastVoicedAt: number): void {
    this.#ignoredSince ??= lastVoicedAt;
    this.pushFrame(new NoisyLineFrame(true, this.#ignoredSince));
  }

  #classify(turn: OpenTurn, remark: KeypadRemark | undefined): "noise" | "turn" | "check-in" | "backchannel" {
    if (!turn.first) return "noise";
    // The keypad answers every other kind.
    if (remark) return remark === "other" ? "turn" : "backchannel";
    if (turn.interrupted || this.#thoughtGone) return "turn";
    return classifyTurn(turn, this.#recent, this.activity, this.language);
  }

  #open(lastVoicedAt = this.clock.now()): OpenTurn {
    this.#timer?.cancel();
    if (this.#turn) return this.#turn;
    const now = this.clock.now();
    const flags = { typed: false, partial: false, maybeEcho: false, failed: false, interrupted: false };
    this.#turn = { openedAt: now, lastSoundAt: now, words: [], keys: "", inKeypadWait: false, ...flags };
    this.#secrets.opened();
    const latest = this.#segments.at(-1);
    if (this.#ignoredSince !== undefined)
      this.pushFrame(new NoisyLineFrame(false, latest ? latest.endedAt : lastVoicedAt));
    this.#ignoredSince = undefined;
    this.broadcastFrame(() => new UserStartedSpeakingFrame());
    return this.#turn;
  }

  #interrupt(turn: OpenTurn): void {
    if (turn.interrupted) return;
    turn.interrupted = true;
    this.broadcastFrame(() => new InterruptionFrame());
  }

  #segmentAt(startedAt: number): Segment {
    const { busy: overBot, waitingForKeys: inKeypadWait } = this.activity;
    const inNoise = this.#noise.isOn(this.clock.now());
    return { startedAt, endedAt: undefined, voicedMs: 0, long: false, overBot, inNoise, inKeypadWait };
  }
}
