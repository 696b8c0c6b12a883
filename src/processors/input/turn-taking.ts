import type { Timer } from "../../core/clock.js";
import {
  EndRequestFrame,
  type Frame,
  type FrameDirection,
  InputDTMFFrame,
  InputTextRawFrame,
  InterruptionFrame,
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
} from "../../pipeline/frames/index.js";
import { CallProcessor } from "../call-processor.js";
import { RecentSpeech } from "./recent-speech.js";
import { turnEndSecs } from "./turn-end.js";

const KEY_GAP_MS = 1300;
const MAX_TURN_MS = 30_000;
const MAX_NOISE_MS = 5000;
const MAX_KEYS = 64;
/** A timer this late ran after a blocked event loop, before the audio that came meanwhile was read. */
const STALL_MS = 100;
const CATCH_UP_MS = 150;

/** A speech segment whose transcript has not come yet. */
interface Segment {
  startedAt: number;
  long: boolean;
  overBot: boolean;
}

/** All that the caller has said, typed or keyed in a turn that has not ended. */
interface OpenTurn {
  openedAt: number;
  /** The segment that held the first words. */
  first?: Segment;
  words: string[];
  keys: string;
  typed: boolean;
  lastSoundAt: number;
  partial: boolean;
  maybeEcho: boolean;
  failed: boolean;
  interrupted: boolean;
}

/** Decides whether caller sound is noise, echo, a back-channel, a check-in or a turn, and does the endpointing. */
export class TurnTakingProcessor extends CallProcessor {
  readonly #recent = new RecentSpeech(() => this.language);
  readonly #segments: Segment[] = [];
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
    if (frame instanceof VADUserStartedSpeakingFrame) {
      this.#open();
      this.#segments.push(this.#segmentAt(frame.startedAt));
    } else if (frame instanceof VADUserStoppedSpeakingFrame) {
      this.#open().lastSoundAt = frame.lastVoicedAt;
      this.#vadLagMs = frame.lagMs ?? 0;
    } else if (frame instanceof InputTextRawFrame) this.#onTyped(frame.text.trim());
    else if (frame instanceof InputDTMFFrame) this.#onKey(frame.button);
    else if (frame instanceof SpeechPartFrame) this.#recent.observe(frame, this.clock.now());
    else if (frame instanceof EndRequestFrame) this.#thoughtGone = frame.reason === "idle";
  }

  #onVoice(voicedMs: number): void {
    const segment = this.#segments.at(-1);
    if (!segment || segment.long || voicedMs < this.pacing.pauseAfterSecs * 1000) return;
    segment.long = true;
    this.pushFrame(new PauseSpeechFrame());
  }

  #onTranscript({ text, failed }: TranscriptionFrame): void {
    const turn = this.#open();
    const segment = this.#segments.shift() ?? this.#segmentAt(this.clock.now());
    if (text === "") {
      turn.partial ||= failed || segment.long;
      turn.failed ||= failed && (segment.long || !segment.overBot || this.#recent.followsQuestion(turn.lastSoundAt));
    } else if (!this.#recent.isEcho(text, segment.startedAt)) {
      turn.first ??= segment;
      turn.words.push(text);
      // "Book it" after "Shall I book it?" is a turn, but too much like an echo to be consent.
      turn.maybeEcho ||= this.#recent.repeatsEnding(text, segment.startedAt);
      const words = turn.words.join(" ");
      if (this.language.classifyRemark(words) === "turn") this.#interrupt(turn);
      if (turn.interrupted && this.activity.proposalOpen) this.pushFrame(new TurnWordsFrame(words));
    } else if (turn.first) {
      // After words of the caller's, it may be a correction in the bot's own words.
      turn.partial = true;
    }
    const onlyNoise = !turn.first && !turn.failed;
    if (this.clock.now() - turn.openedAt >= (onlyNoise ? MAX_NOISE_MS : MAX_TURN_MS)) this.#end(turn);
    else this.#endAfter(turn, onlyNoise ? 0 : this.#waitMs(turn));
  }

  #onTyped(text: string): void {
    if (text === "") return;
    const turn = this.#open();
    turn.first ??= this.#segmentAt(this.clock.now());
    turn.words.push(text);
    turn.typed = true;
    if (this.language.classifyRemark(text) !== "check-in") this.#interrupt(turn);
    this.#endAfter(turn, 0);
  }

  #onKey(key: string): void {
    const turn = this.#open();
    turn.first ??= this.#segmentAt(this.clock.now());
    turn.lastSoundAt = this.clock.now();
    if (key !== "#" || turn.keys === "") turn.keys += key;
    this.#interrupt(turn);
    this.#endAfter(turn, key === "#" || turn.keys.length >= MAX_KEYS ? 0 : KEY_GAP_MS);
  }

  #waitMs({ words, keys }: OpenTurn): number {
    if (keys !== "") return KEY_GAP_MS;
    return 1000 * turnEndSecs(words, this.activity.proposalOpen, this.pacing, this.language) + this.#vadLagMs;
  }

  #endAfter(turn: OpenTurn, waitMs: number): void {
    if (this.#segments.length > 0) /* guard: still-speaking */ return;
    const dueAt = turn.lastSoundAt + /* guard: endpointing */ waitMs;
    const left = dueAt - this.clock.now();
    if (left <= 0) return this.#end(turn);
    this.#timer = this.after(left, () => {
      if (this.clock.now() - dueAt <= STALL_MS) this.#end(turn);
      else this.#timer = this.after(CATCH_UP_MS, () => this.#end(turn));
    });
  }

  #end(turn: OpenTurn): void {
    const { first, words, keys, maybeEcho } = turn;
    const kind = first ? this.#classify(turn) : "noise";
    if (first && kind === "turn") {
      this.#interrupt(turn);
      this.#recent.answered();
      // This turn may have cut off the apology for the last one, whose words are still lost.
      const partial = turn.partial || this.#segments.length > 0 || this.#failedLast;
      this.#failedLast = this.#thoughtGone = false;
      const text = [...words, ...(keys ? [`DTMF: ${keys}`] : [])].join(" ");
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
    this.broadcastFrame(() => new UserStoppedSpeakingFrame());
    // Ended and opened again, so that endless noise cannot hold speech back for good.
    if (this.#segments.length > 0) this.#open().partial = turn.partial;
  }

  #classify({ first, words, interrupted, lastSoundAt }: OpenTurn): "turn" | "check-in" | "backchannel" {
    if (interrupted || this.#thoughtGone) return "turn";
    const text = words.join(" ");
    const remark = this.language.classifyRemark(text);
    if (remark === "check-in" && this.activity.busy) return remark;
    if (remark === "check-in" && first?.overBot && this.activity.proposalOpen) return "backchannel";
    if (remark !== "backchannel" || !first?.overBot || this.#recent.followsQuestion(lastSoundAt)) return "turn";
    // A yes over a read-back is no consent, but the caller thinks that it is, so it must get a second asking.
    const { proposalOpen, thinking } = this.activity;
    const invited = proposalOpen || (!thinking && this.#recent.invitesYes(lastSoundAt));
    return invited && this.language.classifyConsent(text) === "yes" ? "turn" : remark;
  }

  #open(): OpenTurn {
    this.#timer?.cancel();
    if (this.#turn) return this.#turn;
    const now = this.clock.now();
    const flags = { typed: false, partial: false, maybeEcho: false, failed: false, interrupted: false };
    this.#turn = { openedAt: now, lastSoundAt: now, words: [], keys: "", ...flags };
    this.broadcastFrame(() => new UserStartedSpeakingFrame());
    return this.#turn;
  }

  #interrupt(turn: OpenTurn): void {
    if (turn.interrupted) return;
    turn.interrupted = true;
    this.broadcastFrame(() => new InterruptionFrame());
  }

  #segmentAt(startedAt: number): Segment {
    return { startedAt, long: false, overBot: this.activity.busy };
  }
}
