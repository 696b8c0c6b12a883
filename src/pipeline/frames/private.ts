import type { EndReason } from "../../core/call.js";
import type { ToolCall } from "../../core/conversation.js";
import type { ServiceKind } from "../../core/monitor.js";
import { ControlFrame, DataFrame, type Fields, FieldsFrame, type Frame, SystemFrame } from "./base.js";
import type { UserTurnFrame } from "./caller.js";
import {
  FunctionCallCancelFrame,
  FunctionCallInProgressFrame,
  FunctionCallResultFrame,
  FunctionCallUpdateFrame,
} from "./function-calls.js";
import { FillerFrame, type SpeechKind } from "./speech.js";

// How the standard processors talk to each other. No entry point exports these, so they may change.

/** The caller asked whether anyone is there, while a reply was on its way. */
export class UserCheckInFrame extends SystemFrame {}

/** `collectDigits` has taken the keypad, or given it back. */
export class WaitingForKeysFrame extends SystemFrame {
  constructor(readonly waiting: boolean) {
    super();
  }
}

/** What a caller's words mean to a wait for keys. Only "leave" ends it, and the model answers that and "other". */
export type KeypadRemark = "wait" | "ready" | "check-in" | "number" | "other" | "leave";

/** The caller spoke or typed while the bot waited for keys. It comes before any interruption by the same words. */
export class KeypadRemarkFrame extends SystemFrame {
  constructor(readonly remark: KeypadRemark) {
    super();
  }
}

/** Transcripts with digits that may prove to be a card's. Their `text` is final only once their turn has ended. */
export const unjudgedNumbers = new WeakSet<Frame>();

/** While `noisy`, the detector's sounds are not taken for the caller, whose voice was last heard at `lastVoicedAt`. */
export class NoisyLineFrame extends SystemFrame {
  constructor(
    readonly noisy: boolean,
    /** Undefined while the caller is making a sound. */
    readonly lastVoicedAt: number | undefined,
  ) {
    super();
  }
}

/** While a proposal is open, the context offers each turn to the gate, and waits for a `TurnVerdictFrame`. */
export class TurnOfferFrame extends SystemFrame {
  constructor(readonly turn: UserTurnFrame) {
    super();
  }
}

export class TurnVerdictFrame extends SystemFrame {
  constructor(
    /** False hands the turn to the model. */
    readonly handled: boolean,
    /** The turn is a question, which the model answers though the proposal stays open. */
    readonly isQuestion: boolean = false,
  ) {
    super();
  }
}

/** The caller has just heard this read-back, so if this tool call gives the same, the short question will do. */
export class HeardBeforeFrame extends FieldsFrame<HeardBeforeFrame> {
  declare readonly toolCallId: string;
  declare readonly readBack: string;
}

/** The gate and whoever speaks the read-back must agree on this. */
export function wasHeardBefore(offer: HeardBeforeFrame | undefined, toolCallId: string, readBack: string): boolean {
  return offer?.toolCallId === toolCallId && offer.readBack === readBack;
}

/** A line from a running tool, to use as the next filler. */
export class FunctionCallProgressFrame extends SystemFrame {
  constructor(
    readonly toolCallId: string,
    readonly text: string,
  ) {
    super();
  }
}

/** The browser's answer to a client-side tool. */
export class ClientToolResultFrame extends SystemFrame {
  constructor(
    readonly toolCallId: string,
    readonly result: unknown,
  ) {
    super();
  }
}

export type SettledFrame = FunctionCallResultFrame | FunctionCallCancelFrame;

export function isSettled(frame: Frame): frame is SettledFrame {
  return frame instanceof FunctionCallResultFrame || frame instanceof FunctionCallCancelFrame;
}

export function hasOutcome(frame: Frame): frame is SettledFrame | FunctionCallUpdateFrame {
  return isSettled(frame) || frame instanceof FunctionCallUpdateFrame;
}

/** Whether TTS and the output hold a frame until the speech before it is through. Tool frames never wait for audio. */
export function waitsForSpeech(frame: Frame): boolean {
  return !(frame instanceof SystemFrame || frame instanceof FunctionCallInProgressFrame || hasOutcome(frame));
}

/** Asks to leave the call, by a transfer if `to` is given, once every pending reply has been heard. */
export class EndRequestFrame extends SystemFrame {
  constructor(
    readonly reason: Exclude<EndReason, "hang-up" | "shutdown">,
    readonly to?: string,
  ) {
    super();
  }
}

/** A transfer has been asked for, and the caller waits for it, or no longer does. */
export class TransferringFrame extends SystemFrame {
  constructor(readonly waiting: boolean) {
    super();
  }
}

/** A service has been silent for too long, and a second request has started beside the first. */
export class HedgeFrame extends SystemFrame {
  constructor(readonly service: ServiceKind) {
    super();
  }
}

/** The model has named a tool. Its arguments may still be streaming. */
export class LLMToolNamedFrame extends ControlFrame {
  constructor(readonly functionName: string) {
    super();
  }
}

/** Goes upstream with the whole of a response. An interrupted response has none. */
export class LLMResponseFrame extends FieldsFrame<LLMResponseFrame> {
  declare readonly contextId: string;
  declare readonly text: string;
  declare readonly toolCalls: readonly ToolCall[];
  declare readonly failed: boolean;
  /** A second request ran beside the first and got no answer either, so there is no retry. */
  declare readonly retried?: boolean;
}

/** The context has begun, or finished, working on a reply. */
export class ReplyOwedFrame extends ControlFrame {
  override interruptible = false;

  constructor(readonly owed: boolean) {
    super();
  }
}

/** TTS has taken on a piece of speech. Exactly one `SpeechEndedFrame` follows. Fillers have neither. */
export class SpeechQueuedFrame extends FieldsFrame<SpeechQueuedFrame> {
  declare readonly contextId: string;
  /** Empty for a model's response, whose text is still coming. */
  declare readonly text: string;
  declare readonly appendToContext: boolean;
  declare readonly toolCallId: string | undefined;
}

/** A model's response has ended, and this is the text of it that reached TTS. */
export class SpeechTextFrame extends SystemFrame {
  constructor(
    readonly contextId: string,
    readonly text: string,
  ) {
    super();
  }
}

/** One part has begun to play, or has stopped playing. */
export class SpeechPartFrame extends FieldsFrame<SpeechPartFrame> {
  declare readonly contextId: string;
  declare readonly segmentId: number;
  declare readonly kind: SpeechKind;
  declare readonly text: string;
  declare readonly spoken: string;
  /** Undefined as it begins. Then the words of `text` that were played. */
  declare readonly heard: string | undefined;
}

/** The frames of each filler's own speech. */
export const fillerFrames = new WeakSet<Frame>();

export function isFiller(frame: Frame): boolean {
  return frame instanceof FillerFrame || fillerFrames.has(frame);
}

/** Asks TTS to synthesise lines ahead of need. */
export class PrepareSpeechFrame extends SystemFrame {
  constructor(readonly lines: readonly string[]) {
    super();
  }
}

/** Goes upstream when the lines of a `PrepareSpeechFrame` can be played. */
export class SpeechPreparedFrame extends SystemFrame {}

/** Where the written words of the latest part end in its audio. It replaces any such frame before it for that part. */
export class WordTimesFrame extends DataFrame {
  declare readonly contextId: string;
  /** For its first words, or all of them. */
  declare readonly endsMs: readonly number[];
  /** Where the text starts again after a failed synthesis, or else 0. */
  declare readonly restartMs: number;

  constructor(fields: Fields<WordTimesFrame>) {
    super();
    Object.assign(this, fields);
  }
}

/** The caller is making a long sound. Speech stops, and its part starts again if the sound was no turn. */
export class PauseSpeechFrame extends SystemFrame {}

/** The words so far of a turn that has interrupted the bot, and has not ended. */
export class TurnWordsFrame extends SystemFrame {
  constructor(readonly text: string) {
    super();
  }
}

/** Stops one piece of speech, even a protected one, whether it is queued or playing. */
export class CutSpeechFrame extends SystemFrame {
  constructor(readonly contextId: string) {
    super();
  }
}

/** The numbers since this many turns ago passed for ordinary, and have proved to be the first groups of a card. */
export class CardBeganFrame extends SystemFrame {
  constructor(readonly turnsBack: number) {
    super();
  }
}
