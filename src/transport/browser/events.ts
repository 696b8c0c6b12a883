import type { Clock } from "../../core/clock.js";
import {
  AggregatedTextFrame,
  BotStartedSpeakingFrame,
  BotStoppedSpeakingFrame,
  type Frame,
  InterruptionFrame,
  LLMFullResponseEndFrame,
  LLMFullResponseStartFrame,
  TTSSpeakFrame,
  TTSStartedFrame,
  TTSStoppedFrame,
  UserStartedSpeakingFrame,
  UserStoppedSpeakingFrame,
} from "../../pipeline/frames/index.js";
import type { FrameObserver } from "../../pipeline/pipeline.js";
import { SpeakableTextProcessor } from "../../processors/speech/speakable-text.js";
import type { ToolDefinition } from "../../tools/tool.js";
import { toolEvents } from "./tool-events.js";
import { type Send, transcriptEvents } from "./transcript-events.js";

const PLAIN_EVENTS = new Map<unknown, string>([
  [UserStartedSpeakingFrame, "user-started-speaking"],
  [UserStoppedSpeakingFrame, "user-stopped-speaking"],
  [BotStartedSpeakingFrame, "bot-started-speaking"],
  [BotStoppedSpeakingFrame, "bot-stopped-speaking"],
  [InterruptionFrame, "bot-interrupted"],
  [TTSStartedFrame, "bot-tts-started"],
  [TTSStoppedFrame, "bot-tts-stopped"],
]);

/** Tells an RTVI client what goes on in the pipeline. */
export function rtviEvents(
  send: Send,
  tools: ReadonlyMap<string, ToolDefinition>,
  { clock, operator }: { clock: Clock; operator: boolean },
): FrameObserver {
  const transcript = transcriptEvents(send, clock);
  const reportTools = toolEvents(send, tools, operator);
  let responding: Frame | undefined;
  const respond = (to: Frame | undefined): void => {
    if (responding) send("bot-llm-stopped");
    if (to) send("bot-llm-started");
    responding = to;
  };
  // A text client knows a reply only as text inside a response, so a fixed line is given one.
  const say = (frame: Frame, text: string): void => {
    if (!responding) respond(frame);
    send("bot-llm-text", { text });
    if (responding === frame) respond(undefined);
  };
  return (frame, _direction, source) => {
    if (frame instanceof LLMFullResponseStartFrame) respond(frame);
    else if (frame instanceof InterruptionFrame) respond(undefined);
    else if (frame instanceof LLMFullResponseEndFrame) {
      // This frame has yet to flush the response's last sentence, further down.
      const ended = responding;
      queueMicrotask(() => responding === ended && respond(undefined));
    } else if (frame instanceof AggregatedTextFrame && source instanceof SpeakableTextProcessor) {
      say(frame, `${frame.rawText} `);
    } else if (frame instanceof TTSSpeakFrame) {
      say(frame, frame.text);
    } else reportTools(frame);
    transcript(frame);
    const plain = PLAIN_EVENTS.get(frame.constructor);
    if (plain) send(plain);
  };
}
