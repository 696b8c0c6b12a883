import type { Phrases } from "../speech/language.js";
import {
  EndRequestFrame,
  type Frame,
  FunctionCallsStartedFrame,
  InputAudioRawFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  InterruptionFrame,
  LLMContextFrame,
  SystemFrame,
  TranscriptionFrame,
  TTSSpeakFrame,
  UserTurnFrame,
  VADUserStartedSpeakingFrame,
} from "./frames/index.js";

// What becomes of a call when a processor passes its deadline. It may be a filter or a guard, so what it held of the
// caller's words and the bot's reply is dropped. The frames that keep the other processors in step go on without it.

const CALLER_INPUT = [InputDTMFFrame, InputTextRawFrame, UserTurnFrame];
const NEW_WORDS = [VADUserStartedSpeakingFrame, TranscriptionFrame, LLMContextFrame, ...CALLER_INPUT];

/** Whether a frame brings or asks for words that a processor which has hung must see again. */
export function endsBypass(frame: Frame): boolean {
  return NEW_WORDS.some((type) => frame instanceof type);
}

/** What goes on in place of a frame that a hung processor never finished with. */
export function withoutProcessor(frame: Frame): Frame | undefined {
  if (frame instanceof TranscriptionFrame) return new TranscriptionFrame("", { failed: true });
  if (frame instanceof FunctionCallsStartedFrame) {
    return new FunctionCallsStartedFrame(frame.functionCalls.map((call) => ({ ...call, offered: [] })));
  }
  if (frame instanceof InputAudioRawFrame || CALLER_INPUT.some((type) => frame instanceof type)) return undefined;
  return frame instanceof SystemFrame || !frame.interruptible ? frame : undefined;
}

/** Stops the reply, and apologises. A processor that hangs again would go on doing so, and that ends the call. */
export function apology(phrases: Phrases, again: boolean): Frame[] {
  if (!again) return [new InterruptionFrame(), new TTSSpeakFrame(phrases.modelFailed)];
  const farewell = new TTSSpeakFrame(phrases.stillFailing, { protected: true, interruptible: false });
  return [new InterruptionFrame(), farewell, new EndRequestFrame("error")];
}
