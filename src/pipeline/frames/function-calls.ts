import type { ToolOutcome } from "../conversation.js";
import { ControlFrame, DataFrame, type Fields, type Frame, SystemFrame } from "./base.js";

export interface FunctionCall {
  functionName: string;
  toolCallId: string;
  /** What the model's JSON held, or its text if that was not JSON. */
  arguments: unknown;
  /** Run the model again after this call, even if it returns a `reply`. */
  runLlm?: boolean;
}

/** One response's calls: a batch. */
export class FunctionCallsStartedFrame extends SystemFrame {
  constructor(readonly functionCalls: readonly FunctionCall[]) {
    super();
  }
}

export class FunctionCallInProgressFrame extends ControlFrame {
  override interruptible = false;
  declare readonly functionName: string;
  declare readonly toolCallId: string;
  declare readonly arguments: unknown;
  declare readonly cancelOnInterruption: boolean;
  declare readonly groupId: string;

  constructor(fields: Fields<FunctionCallInProgressFrame>) {
    super();
    Object.assign(this, fields);
  }
}

/** A call returned, threw or was invalid. Each call ends in exactly one of this and `FunctionCallCancelFrame`. */
export class FunctionCallResultFrame extends DataFrame {
  override interruptible = false;
  declare readonly functionName: string;
  declare readonly toolCallId: string;
  declare readonly arguments: unknown;
  declare readonly result: ToolOutcome;
  declare readonly runLlm: boolean;

  constructor(fields: Fields<FunctionCallResultFrame>) {
    super();
    Object.assign(this, fields);
  }
}

/** A call was interrupted or timed out. */
export class FunctionCallCancelFrame extends SystemFrame {
  declare readonly functionName: string;
  declare readonly toolCallId: string;
  declare readonly result: ToolOutcome;
  declare readonly runLlm: boolean;

  constructor(fields: Fields<FunctionCallCancelFrame>) {
    super();
    Object.assign(this, fields);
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

/** Whether TTS and the output hold a frame until the speech before it is through. Tool frames never wait for audio. */
export function waitsForSpeech(frame: Frame): boolean {
  return !(frame instanceof SystemFrame || frame instanceof FunctionCallInProgressFrame || isSettled(frame));
}
