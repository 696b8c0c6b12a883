import { backgroundClock } from "../../../core/clock.js";
import { option } from "../../../core/options.js";
import { SetupError } from "../../../core/setup-error.js";
import type { TtsService } from "../../../services/types.js";
import { checkAtStart } from "../../hosted/failure.js";
import { between, oneOf, type SocketOptions } from "../../hosted/options.js";
import { explained } from "../../hosted/streams.js";
import { connect, type Connection, requestFields } from "../client/connection.js";
import { checkModel } from "../client/models.js";
import { PCM } from "../realtime/socket.js";
import { RealtimeVoice } from "./realtime-voice.js";

/** The options of `openaiTts`. */
export interface OpenAiTtsOptions extends SocketOptions {
  /** Default "alloy". */
  voice?: string;
  /** How to sound, such as "Warm and unhurried." By default, the voice's own manner. */
  instructions?: string;
  /** A multiple of the voice's own speed: 0.25 to 1.5, or to 4 on /audio/speech. Default 1. */
  speed?: number;
  /** By default the model's name decides, and with no model it is "realtime" only at OpenAI's own server. */
  api?: "realtime" | "speech";
  /** More fields for each Realtime response, or for each request to /audio/speech. Default none. */
  requestFields?: Record<string, unknown>;
}

const WARM_SECS = 3;
const MODELS = { realtime: "gpt-realtime-2.1-mini", speech: "gpt-4o-mini-tts" };
const SHAPE = {
  voice: option.text,
  instructions: option.text,
  speed: between(0.25, 4),
  api: oneOf("realtime", "speech"),
  clock: option.object,
  requestFields: requestFields("input instructions conversation output_modalities audio response_format stream_format"),
};

/** Played as samples, any of these would be loud noise. */
const NOT_PCM = /json|html|mpeg|mp3|ogg|opus|aac|flac/;

/**
 * Speech synthesis on OpenAI's Realtime API, or at any server with its speech API. The default model is
 * "gpt-realtime-2.1-mini" at OpenAI, and "gpt-4o-mini-tts" elsewhere.
 * @example defineBot({ tts: openaiTts({ voice: "marin", instructions: "Warm and unhurried." }) });
 */
export function openaiTts(options: OpenAiTtsOptions = {}): TtsService {
  const api = options?.api;
  const models = { model: MODELS[api ?? "realtime"], compatibleModel: MODELS[api ?? "speech"] };
  const service = { factory: "openaiTts()", ...models, shape: SHAPE };
  const connection = { ...connect(service, options), clock: options.clock ?? backgroundClock };
  const { voice = "alloy", instructions, speed } = options;
  const { address, model, isOfficial } = connection;
  const isRealtime = api ? api === "realtime" : isOfficial ? !model.includes("tts") : /gpt-.*realtime/.test(model);
  const realtime = isRealtime ? new RealtimeVoice(connection, { ...options, voice }) : undefined;
  const sound = { voice, instructions, speed, ...options.requestFields };
  return {
    name: `${connection.name} (${voice})`,
    timeoutSecs: options.timeoutSecs,
    sampleRate: PCM.rate,
    cacheKey: JSON.stringify([address, model, isRealtime, sound]),
    mayReword: isRealtime,
    async prepare() {
      // A session's failure shows in the first request, where the runtime can tell a wrong key from an outage.
      const warmed = realtime && checkAtStart(connection, WARM_SECS, () => realtime.pool.warm());
      await Promise.all([checkModel(connection), warmed]);
    },
    synthesize(text, given) {
      const { signal } = given;
      const post = (): Promise<AsyncIterable<Uint8Array>> => postSpeech(connection, { ...sound, input: text }, signal);
      return explained(connection, signal, () => realtime?.speak(text, given) ?? post());
    },
  };
}

/** The `pcm` format of /audio/speech is the same as the Realtime API's. */
async function postSpeech(
  { client, address, model }: Connection,
  fields: { voice: string; input: string },
  signal: AbortSignal,
): Promise<AsyncIterable<Uint8Array>> {
  const response = await client.audio.speech.create({ ...fields, model, response_format: "pcm" }, { signal });
  const type = response.headers.get("content-type") ?? "";
  if (NOT_PCM.test(type)) {
    await response.body?.cancel();
    throw new SetupError(`${address} sent ${type} for speech. Use a server that honours response_format "pcm".`);
  }
  return response.body as AsyncIterable<Uint8Array>;
}
