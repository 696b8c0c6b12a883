import { defineBot } from "../bot/define-bot.js";
import type { CollectDigitsOptions } from "../core/call.js";
import { collectDigits } from "../pipeline/call-actions.js";
import {
  type Frame,
  InputAudioRawFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  KeypadRemarkFrame,
  TTSSpeakFrame,
} from "../pipeline/frames/index.js";
import { type FrameObserver, Pipeline } from "../pipeline/pipeline.js";
import { keypadRemark } from "../processors/input/keypad-remark.js";
import { KeypadProcessor } from "../processors/input/keypad.js";
import { OutputProcessor } from "../processors/speech/output/index.js";
import { SpeakableTextProcessor } from "../processors/speech/speakable-text.js";
import { TTSProcessor } from "../processors/speech/tts/index.js";
import type { Connection } from "./connection.js";
import type { Host } from "./host.js";
import { admitted } from "./scrubbed.js";

/**
 * A pipeline that takes keys for a bot function that has not returned yet. With no bot there is no voice of its own, so
 * the default one says the prompt.
 */
export function lobbyFor(host: Host, line: Connection, observers: readonly FrameObserver[], speaks: boolean): Pipeline {
  const voice = speaks ? [new SpeakableTextProcessor(), new TTSProcessor(host.servicesFor(defineBot({})))] : [];
  const options = { clock: host.clock, line, audioOutSampleRate: line.audioOutSampleRate, observers };
  return new Pipeline([new KeypadProcessor(), ...voice, new OutputProcessor()], options);
}

/** Runs a lobby for one entry. A prompt follows what is `waiting` to be said, and typed text is left there for the bot. */
export async function collectIn(
  lobby: Pipeline,
  line: Connection,
  waiting: Frame[],
  options?: CollectDigitsOptions,
): Promise<string> {
  const end = (): void => lobby.cancel();
  line.closed.addEventListener("abort", end);
  try {
    await lobby.start();
    for (const frame of waiting.splice(0)) {
      if (options?.prompt && frame instanceof TTSSpeakFrame) lobby.queueFrame(frame);
      else waiting.push(frame);
    }
    const keys = collectDigits(lobby.callContext, options);
    line.listen((frame) => {
      if (frame instanceof InputDTMFFrame) lobby.queueFrame(frame);
      else if (!(frame instanceof InputAudioRawFrame) && !takesAsRemark(lobby, frame)) {
        waiting.push(admitted(frame, lobby.callContext));
      }
    });
    return await keys;
  } finally {
    line.closed.removeEventListener("abort", end);
    line.clear();
    end();
  }
}

/** Gives typed text to the keypad. True if nothing in it is left for the bot to answer. */
function takesAsRemark(lobby: Pipeline, frame: Frame): boolean {
  const { activity, language, signal } = lobby.callContext;
  if (!(frame instanceof InputTextRawFrame) || !activity.waitingForKeys || signal.aborted) return false;
  const remark = keypadRemark(frame.text, language);
  lobby.queueFrame(new KeypadRemarkFrame(remark));
  return remark !== "leave" && remark !== "other";
}
