import type { Logger } from "pino";
import type { Bot } from "../bot/define-bot.js";
import { errorMessage } from "../core/error-message.js";
import type { Pipeline } from "../pipeline/pipeline.js";
import { fileSink, prepareFolder } from "../recording/files.js";
import { plain } from "../recording/frame-json.js";
import { uniqueNames } from "../recording/frame-log.js";
import { Pruner } from "../recording/prune.js";
import { Recorder } from "../recording/recorder.js";
import type { Tape } from "../recording/tape.js";
import type { Service, Services } from "../services/types.js";
import type { Connection } from "./connection.js";
import type { Host } from "./host.js";

/** Where calls are recorded, and with what. */
export interface RecordOptions {
  /** Each call gets a file in it. */
  folder: string;
  /** Keeps both sides' audio too. A replay does not need it. Default false. */
  audio?: boolean | undefined;
  /** The bot's file, relative to the current folder, for `holdline replay`. Default: the one `holdline serve` ran. */
  botFile?: string | undefined;
  /** Past this many megabytes the oldest recordings are deleted. 0 keeps all. Default: `HOLDLINE_RECORD_MAX_MB`, or else 5000. */
  maxMb?: number | undefined;
}

/** Throws if the folder cannot be written to. */
export async function recordingTo(options: RecordOptions, log: Logger): Promise<Host["tapeFor"]> {
  const { folder, audio = false, botFile, maxMb = 5000 } = options;
  await prepareFolder(folder);
  const pruner = maxMb > 0 ? new Pruner(folder, maxMb * 1e6) : undefined;
  const prune = (): void =>
    void pruner?.prune().then(
      (files) => files > 0 && log.info({ files, maxMb }, "old recordings deleted"),
      (error: unknown) => log.warn(`Old recordings could not be deleted: ${errorMessage(error)}`),
    );
  prune();
  const bound = pruner ? `Past ${maxMb} MB, the oldest are deleted.` : "None is deleted.";
  log.warn(`Calls are recorded in ${folder}. The files hold personal data. ${bound}`);
  return (clock, callId, onError) => {
    const file = fileSink(folder, clock.date(), callId, onError, pruner !== undefined);
    const sink = { ...file, close: () => file.close().finally(prune) };
    return new Recorder({ clock, audio, botFile, onError, sink });
  };
}

interface Parts {
  bot: Bot;
  connection: Connection;
  /** A hand-built pipeline has its own. */
  services: Services | undefined;
  pipeline: Pipeline;
}

export function beginTape(tape: Tape, { bot, connection, services, pipeline }: Parts): void {
  const describe = (service?: Service) => ({ name: service?.name ?? "", timeout_secs: service?.timeoutSecs });
  const { llm, stt, tts, vad } = services ?? {};
  const details = {
    bot: bot.name,
    call: plain(connection.identity) as Connection["identity"],
    transport: connection.transport,
    line: {
      marks: connection.mark !== undefined,
      ignores_clear: connection.ignoresClear,
      messages: connection.message !== undefined,
    },
    audio_in_sample_rate: connection.audioInSampleRate,
    audio_out_sample_rate: connection.audioOutSampleRate,
    services: { llm: describe(llm), stt: describe(stt), tts: describe(tts), vad: describe(vad) },
    processors: uniqueNames(pipeline.processors),
  };
  tape.begin(details, pipeline.callContext);
}
