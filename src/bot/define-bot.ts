import { z } from "zod";
import type { Call, EndReason, WriteRecord } from "../core/call.js";
import { isTimeZone } from "../core/local-time.js";
import { checkOptions, hasMethod, option } from "../core/options.js";
import type { PacingOption } from "../core/pacing.js";
import { SetupError } from "../core/setup-error.js";
import type { FrameProcessor } from "../pipeline/frame-processor.js";
import { Pipeline } from "../pipeline/pipeline.js";
import { tokensOf } from "../processors/model/context/budget.js";
import { DEFAULT_CONTEXT_TOKENS } from "../processors/model/context/index.js";
import { ToolRunnerProcessor } from "../processors/tools/tool-runner.js";
import type { LlmService, SttService, TtsService, VadService } from "../services/types.js";
import type { CallUsage } from "../services/usage.js";
import { english } from "../speech/english/index.js";
import type { Language } from "../speech/language.js";
import { MAX_SPEECH_CHARS } from "../speech/speech-stream.js";
import { definitionsOf, isTool, type Tool } from "../tools/tool.js";

const BOT = Symbol.for("holdline.bot");
/** The least that must be left for the conversation itself. */
const MIN_HISTORY_TOKENS = 200;

/** One turn of a call's transcript. */
export interface TranscriptLine {
  role: "caller" | "bot";
  /** For the bot, only what was heard, and no fillers. */
  text: string;
}

/** What `onCallEnd` gets. */
export interface CallEnd {
  call: Call;
  reason: EndReason;
  transcript: TranscriptLine[];
  writes: WriteRecord[];
  /** What its model, recogniser and voice used, in all and each by itself. */
  usage: CallUsage;
  /** The path of the call's finished recording, if it has one. */
  recording?: string | undefined;
}

/** The options of `defineBot()`. */
export interface BotOptions {
  /** Part of each write's key. Bots that share a journal need different names. Default "bot". */
  name?: string;
  /** The system prompt. Default: none. */
  instructions?: string;
  /** Said first. By default the bot waits for the caller. */
  greeting?: string;
  /** What the model may call. Default: none. */
  tools?: readonly Tool[];
  /** The model. Default: OpenAI's if `OPENAI_API_KEY` is set, or else the tool picker. */
  llm?: LlmService;
  /** Speech to text. Default: OpenAI's if `OPENAI_API_KEY` is set, or else the local model. */
  stt?: SttService;
  /** Text to speech. Default: OpenAI's if `OPENAI_API_KEY` is set, or else the local voice. */
  tts?: TtsService;
  /** Voice activity detection. Default `sileroVad()`. */
  vad?: VadService;
  /** Each takes over when its service fails or stays silent, until that service is well again. Default: none. */
  fallback?: { llm?: LlmService; stt?: SttService; tts?: TtsService };
  /** The timing of fillers, reads and turns: a preset, or changes to one. Default "patient". */
  pacing?: PacingOption;
  /** The stock lines, and the rules for speaking and for consent. Default `english`. */
  language?: Language;
  /** An IANA name, such as "America/Los_Angeles". The model is told the date and time there. Default: the process's. */
  timeZone?: string;
  /** The most rounds of tool calls in one turn. Default 3. */
  maxToolSteps?: number;
  /** The budget of one model request, in tokens. Older history is summarised. Default 8000. */
  contextTokens?: number;
  /** Adds prose to the summary that code makes of history past the budget. Default: none. */
  summarizer?: LlmService;
  /** After this many seconds with nothing going on the bot asks, and after as long again it hangs up. Default 45. */
  idleSecs?: number;
  /** The longest call, in seconds. Default 3600. */
  maxCallSecs?: number;
  /** The hand-off after `maxToolSteps`, such as `call.transfer`. Default: none. */
  onStuck?(context: { call: Call; signal: AbortSignal }): unknown;
  /** Awaited after the call's writes have settled. Default: none. */
  onCallEnd?(end: CallEnd): unknown;
  /** Gets each call's standard processors in order, and returns the ones to run. Default: those. */
  processors?(standard: FrameProcessor[], call: Call): FrameProcessor[];
}

/** What `defineBot()` gives. */
export interface Bot extends Readonly<BotOptions> {
  readonly name: string;
  readonly tools: readonly Tool[];
  readonly language: Language;
  /** The hand-built pipeline that this bot stands for, in one call. */
  readonly pipeline?: Pipeline;
}

/** A bot, or a function that gives each call its own bot or its own hand-built pipeline. */
export type BotSource = Bot | ((call: Call) => Bot | Pipeline | Promise<Bot | Pipeline>);

const service = (method: string, example: string): z.ZodType =>
  z.custom((value) => hasMethod(value, method), `must be a service, such as ${example}`).optional();
const llm = service("stream", "openaiLlm()");
const stt = service("transcribe", "openaiStt()");
const tts = service("synthesize", "openaiTts()");
const preset = z.enum(["patient", "eager"], 'must be "patient" or "eager"');
const pacingNumbers = z
  .strictObject({
    preset,
    firstFillerSecs: option.secs,
    laterFillerSecs: option.secs,
    maxLines: option.count(0),
    fillAtOnce: option.flag,
    timeoutSecs: option.secs,
    turnEndSecs: option.secs,
    unfinishedTurnEndSecs: option.secs,
    pauseAfterSecs: option.secs,
  })
  .partial();
const like = (example: unknown): z.ZodType =>
  typeof example === "function"
    ? option.callback
    : Array.isArray(example)
      ? option.texts.min(1, "must hold a line")
      : option.text;
const shapeLike = (example: object): Record<string, z.ZodType> =>
  Object.fromEntries(Object.entries(example).map(([key, value]) => [key, like(value)]));
const line = option.text.optional();
const phrases = z
  .object(shapeLike(english.phrases), "must be like english.phrases")
  .extend({ takeYourTime: line, useKeypad: line, stillListening: line });
const rule = option.callback.optional();

const SHAPE = {
  name: option.text.optional(),
  instructions: z.string("must be some text").optional(),
  greeting: z
    .string("must be some text")
    .max(MAX_SPEECH_CHARS, `must not be over ${MAX_SPEECH_CHARS} characters`)
    .optional(),
  tools: z.array(z.custom(isTool, "must be made with tool()"), "must be a list of tools").optional(),
  llm,
  stt,
  tts,
  vad: service("open", "sileroVad()"),
  fallback: z.strictObject({ llm, stt, tts }, "must be { llm, stt, tts }").optional(),
  language: z
    .object(
      {
        ...shapeLike(english),
        phrases,
        digitWords: rule,
        namesNumber: rule,
        classifyKeypadRemark: rule,
        claimsFalsely: rule,
        onlyPromises: rule,
        addsToYes: rule,
        isParting: rule,
        needsExactWords: rule,
        isStageDirection: rule,
        soundsLikeReasoning: rule,
        symbolNames: option.object.optional(),
      },
      "must be an object like `english`",
    )
    .optional(),
  timeZone: z.custom(isTimeZone, 'must be an IANA name, such as "America/Los_Angeles"').optional(),
  maxToolSteps: option.count(1).optional(),
  contextTokens: option.count(MIN_HISTORY_TOKENS).optional(),
  summarizer: llm,
  idleSecs: option.secs.optional(),
  maxCallSecs: option.secs.optional(),
  onStuck: option.callback.optional(),
  onCallEnd: option.callback.optional(),
  processors: option.callback.optional(),
};

/**
 * Defines a bot to serve or to test. It throws if an option is wrong.
 * @example export default defineBot({ greeting: "Hello.", tools: [endCallTool()] });
 */
export function defineBot(options: BotOptions): Bot {
  const pacing = typeof (options as BotOptions | undefined)?.pacing === "object" ? pacingNumbers : preset;
  checkOptions("defineBot()", { ...SHAPE, pacing: pacing.optional() }, options);
  const { name = "bot", tools = [], language = english, contextTokens = DEFAULT_CONTEXT_TOKENS } = options;
  const twice = tools.find((each, index) => tools.findIndex((other) => other.name === each.name) !== index);
  if (twice) throw new SetupError(`defineBot(): two tools are named "${twice.name}". Rename one.`);
  const fixed = tokensOf([options.instructions, [...definitionsOf(tools).values()].map((each) => each.spec)]);
  if (fixed + MIN_HISTORY_TOKENS > contextTokens) {
    throw new SetupError(
      `defineBot(): the instructions and tools take about ${fixed} of ${contextTokens} tokens. Raise \`contextTokens\`, or shorten them.`,
    );
  }
  return Object.freeze({ ...options, name, tools, language, [BOT]: true });
}

/** What a bot function gave, with a pipeline dressed as the bot whose name and tools the journal goes by. */
export function asBot(given: unknown): Bot {
  if (isBot(given)) return given;
  if (!(given instanceof Pipeline)) {
    throw new SetupError("The bot function returned no bot. Return defineBot({ ... }), or a new Pipeline([...]).");
  }
  const { tools, language } = given.callContext;
  const runner = given.processors.find((each) => each instanceof ToolRunnerProcessor);
  const all = definitionsOf([...tools, ...(runner?.tools.values() ?? [])]);
  return Object.freeze({ name: given.name, tools: [...all.values()], language, pipeline: given, [BOT]: true });
}

export function isBot(value: unknown): value is Bot {
  return typeof value === "object" && value !== null && BOT in value;
}
