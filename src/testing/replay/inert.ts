import type { Bot, BotSource } from "../../bot/define-bot.js";
import type { Connection } from "../../call/connection.js";
import { botFor } from "../../call/host.js";
import { type CallIdentity, createCall, NO_KEYS } from "../../core/call.js";
import { systemClock } from "../../core/clock.js";
import { SetupError } from "../../core/setup-error.js";
import type { Header } from "../../recording/format.js";
import type { Service, Services } from "../../services/types.js";

/** The parts of a call, such that a replay reaches nothing beyond itself. */
export interface InertCall {
  bot: Bot;
  services: Services;
  connection: Connection;
}

/** What Pipecat's observer does not know. */
const PIPECAT: Pick<Header, "call" | "services" | "transport"> = {
  call: { id: "pipecat", params: {} },
  services: { llm: { name: "LLM" }, stt: { name: "STT" }, tts: { name: "TTS" }, vad: { name: "VAD" } },
  transport: "browser",
};

export async function inertCall(source: BotSource, header: Header): Promise<InertCall> {
  const { call, services, transport } = header.recorded_by === "pipecat" ? PIPECAT : header;
  if (!call || !services || !transport) {
    throw new SetupError("The recording's header lacks its `call`, `services` or `transport`, which a bot needs.");
  }
  const { marks, messages } = header.line ?? { marks: transport === "twilio", messages: transport === "browser" };
  const identity: CallIdentity = { id: call.id, from: call.from, to: call.to, params: call.params };
  // No event is raised on this one, so a listener that sends a text message stays quiet.
  const detached = createCall(identity, NO_KEYS);
  const given = await botFor({ source, clock: systemClock }, detached);
  const bot: Bot = {
    ...given,
    onCallEnd: undefined,
    processors: (standard) => given.processors?.(standard, detached) ?? standard,
  };
  const named = (kind: keyof Services): Service => ({
    name: services[kind].name,
    timeoutSecs: services[kind].timeout_secs === null ? Infinity : services[kind].timeout_secs,
  });
  const unused = (): never => {
    throw new Error("A replay asks no service");
  };
  const nothing = (): void => {};
  return {
    bot,
    services: {
      llm: { ...named("llm"), stream: unused },
      stt: { ...named("stt"), transcribe: unused },
      tts: { ...named("tts"), sampleRate: header.audio_out_sample_rate, synthesize: unused },
      vad: { ...named("vad"), open: () => ({ windowSamples: 256, detect: () => 0, close: nothing }) },
    },
    connection: {
      identity,
      transport,
      audioInSampleRate: header.audio_in_sample_rate,
      audioOutSampleRate: header.audio_out_sample_rate,
      closed: new AbortController().signal,
      ...(marks && { mark: nothing }),
      ignoresClear: header.line?.ignores_clear ?? false,
      ...(messages && { message: nothing }),
      listen: nothing,
      play: nothing,
      clear: nothing,
      close: nothing,
    },
  };
}
