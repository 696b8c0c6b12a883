import { toFile } from "openai";
import { encodeWav } from "../../../audio/wav.js";
import { backgroundClock } from "../../../core/clock.js";
import { option } from "../../../core/options.js";
import type { SttService } from "../../../services/types.js";
import { checkAtStart, explainFailure } from "../../hosted/failure.js";
import { oneOf, type SocketOptions } from "../../hosted/options.js";
import { connect, requestFields } from "../client/connection.js";
import { checkModel } from "../client/models.js";
import { reportTokens } from "../realtime/events.js";
import { PCM, RealtimeSocket, type SessionSettings } from "../realtime/socket.js";
import { TranscriptionStream } from "./transcription-stream.js";

/** The options of `openaiStt`. */
export interface OpenAiSttOptions extends SocketOptions {
  /** An ISO 639-1 code such as "en". By default the model detects the language. */
  language?: string;
  /** What the calls are about, such as "A patient books at a clinic." Default none. */
  prompt?: string;
  /** Names and terms to listen for. Default none. */
  keywords?: readonly string[];
  /** "realtime" streams, and is the default for OpenAI's current models at its own server. */
  api?: "realtime" | "transcriptions";
  /** More fields, such as `languages` or `temperature`. Each goes to the API that has it. Default none. */
  requestFields?: Record<string, unknown>;
}

const CURRENT = "gpt-transcribe";
const COMPATIBLE = "gpt-4o-mini-transcribe";
/** These take a list, `languages`, and not `language`. */
const MULTILINGUAL = /gpt-(live-)?transcribe/;
/** /audio/transcriptions does not serve these. */
const REALTIME_ONLY = /gpt-live-transcribe|gpt-realtime-whisper/;
const CHECK_SECS = 3;

const SHAPE = {
  language: option.text,
  prompt: option.text,
  keywords: option.texts.refine((words) => !/[<>\r\n]/.test(words.join("")), "must hold no <, > or line break"),
  api: oneOf("realtime", "transcriptions"),
  clock: option.object,
  requestFields: requestFields("file response_format stream"),
};

/**
 * Speech recognition, streamed to OpenAI or posted to any server with its transcriptions API. The default model is
 * "gpt-transcribe" at OpenAI, and "gpt-4o-mini-transcribe" elsewhere.
 * @example defineBot({ stt: openaiStt({ language: "en", keywords: ["Okafor", "ibuprofen"] }) });
 */
export function openaiStt(options: OpenAiSttOptions = {}): SttService {
  const api = options?.api;
  const compatibleModel = api === "realtime" ? CURRENT : COMPATIBLE;
  const service = { factory: "openaiStt()", model: CURRENT, compatibleModel, shape: SHAPE };
  const connection = { ...connect(service, options), clock: options.clock ?? backgroundClock };
  const { model, isOfficial } = connection;
  const askedToStream = api ? api === "realtime" : REALTIME_ONLY.test(model);
  const streams = askedToStream || (!api && isOfficial && MULTILINGUAL.test(model));
  const poster = streams && REALTIME_ONLY.test(model) ? { ...connection, model: CURRENT } : connection;

  const { form } = fieldsFor(poster.model, options);
  const transcribe: SttService["transcribe"] = async (audio, { signal, onUsage }) => {
    try {
      const file = await toFile(encodeWav(audio), "speech.wav", { type: "audio/wav" });
      const answer = await poster.client.audio.transcriptions.create(
        { ...form, file, model: poster.model, response_format: "json" },
        { signal },
      );
      if (typeof answer?.text !== "string") throw new Error('the answer is not JSON with a "text" field.');
      reportTokens(answer.usage, onUsage);
      return answer.text.trim();
    } catch (error) {
      throw explainFailure(error, poster, signal);
    }
  };

  const input = { ...fieldsFor(model, options).input, format: PCM, turn_detection: null };
  const session = { type: "transcription", audio: { input } } as const;
  const settings: SessionSettings = { connection, query: { intent: "transcription" }, session };
  const needsSession =
    askedToStream || (streams && ["delay", "noise_reduction"].some((f) => options.requestFields?.[f]));
  return {
    name: connection.name,
    timeoutSecs: options.timeoutSecs,
    async prepare() {
      await Promise.all([checkModel(connection), needsSession && checkSession(settings)]);
    },
    transcribe,
    ...(streams && { listen: ({ sampleRate }) => new TranscriptionStream(settings, sampleRate, transcribe) }),
  };
}

/** The options as the fields of a posted form, and of a session's `audio.input`. */
function fieldsFor(model: string, given: OpenAiSttOptions): { form: object; input: object } {
  const hint =
    given.language && (MULTILINGUAL.test(model) ? { languages: [given.language] } : { language: given.language });
  const all: Record<string, unknown> = {
    ...hint,
    prompt: given.prompt,
    keywords: given.keywords,
    ...given.requestFields,
  };
  const { delay, noise_reduction, ...form } = all;
  const { language, languages, prompt, keywords } = form;
  return { form, input: { noise_reduction, transcription: { model, language, languages, prompt, keywords, delay } } };
}

/** A call hides a refused session behind HTTP. So settings that only a session uses are tried at start-up. */
async function checkSession(settings: SessionSettings): Promise<void> {
  const socket = new RealtimeSocket(settings);
  const opened = socket.settled.then((failure) => failure && Promise.reject(failure));
  await checkAtStart(settings.connection, CHECK_SECS, () => opened).finally(() => socket.close());
}
