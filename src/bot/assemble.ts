import type { Call } from "../core/call.js";
import type { FrameProcessor } from "../pipeline/frame-processor.js";
import type { PipelineOptions } from "../pipeline/pipeline.js";
import { KeypadProcessor } from "../processors/input/keypad.js";
import { STTProcessor } from "../processors/input/stt.js";
import { TurnTakingProcessor } from "../processors/input/turn-taking.js";
import { VADProcessor } from "../processors/input/vad.js";
import { CallEndProcessor } from "../processors/lifecycle/call-end.js";
import { IdleProcessor } from "../processors/lifecycle/idle.js";
import { ContextProcessor } from "../processors/model/context/index.js";
import { LLMProcessor } from "../processors/model/llm.js";
import { FillerProcessor } from "../processors/speech/filler.js";
import { OutputProcessor } from "../processors/speech/output/index.js";
import { SpeakableTextProcessor } from "../processors/speech/speakable-text.js";
import { TTSProcessor } from "../processors/speech/tts/index.js";
import { ReadBackGateProcessor } from "../processors/tools/read-back-gate.js";
import { SpeakableResultProcessor } from "../processors/tools/speakable-result.js";
import { ToolRunnerProcessor } from "../processors/tools/tool-runner.js";
import type { Services } from "../services/types.js";
import type { Bot } from "./define-bot.js";

/** The processors of one call, in order. */
export function assemble(bot: Bot, call: Call, { vad, stt, llm, tts }: Services): FrameProcessor[] {
  const { fallback } = bot;
  const standard = [
    new KeypadProcessor(),
    new VADProcessor({ vad }),
    new STTProcessor({ stt, fallback: fallback?.stt }),
    new TurnTakingProcessor(),
    new ContextProcessor(),
    new LLMProcessor({ llm, fallback: fallback?.llm }),
    new ReadBackGateProcessor(),
    new ToolRunnerProcessor(),
    new SpeakableResultProcessor(),
    new IdleProcessor(),
    new CallEndProcessor(),
    new FillerProcessor(),
    new SpeakableTextProcessor(),
    new TTSProcessor({ tts, fallback: fallback?.tts }),
    new OutputProcessor(),
  ];
  return bot.processors?.(standard, call) ?? standard;
}

/** What a bot's pipeline starts with. `onStuck` stands in for the bot's own, which needs a call. */
export function optionsOf(bot: Bot, onStuck: () => unknown = () => {}): PipelineOptions {
  const { instructions, tools, language, pacing, greeting, maxToolSteps, contextTokens, summarizer } = bot;
  const context = { greeting, maxToolSteps, contextTokens, summarizer, onStuck: bot.onStuck && onStuck };
  const defaults = { ...context, timeZone: bot.timeZone, idleSecs: bot.idleSecs, maxCallSecs: bot.maxCallSecs };
  return { instructions, tools, language, pacing, defaults };
}
