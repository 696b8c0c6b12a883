import { SpeechCheck } from "../audio/speech-check.js";
import type { LlmRequest } from "../core/conversation.js";
import { type DeadlineOptions, readStream, withDeadline } from "../core/deadline.js";
import type { Probed } from "../core/monitor.js";
import { readSpeech } from "./read-speech.js";
import type { LlmEvent, LlmService, SttService, TtsService } from "./types.js";

// A probe is the smallest real request, with nothing of a caller's in it. Its time limit is the service's hedging
// point: how long it may stay silent before a second request starts beside the first.

const HEDGE_SECS = { llm: 2.3, stt: 2.3, tts: 2 };
const PROBE_TEXT = "Okay.";
const PROBE_MESSAGES = [{ role: "user", content: "Say OK." }] as const;
/** A service may count on the listeners that every other request has. */
const IGNORED = { onUsage() {}, onWords() {}, onTranscript() {} };

export function isProbe(request: LlmRequest): boolean {
  return request.messages === PROBE_MESSAGES;
}

/** A model that sends only white space has not begun to answer. */
export function isProgress(event: LlmEvent): boolean {
  return event.type !== "text" || event.text.trim() !== "";
}

export function probedLlm(llm: LlmService): Probed {
  const request = (): LlmRequest => ({ messages: PROBE_MESSAGES, tools: [], toolChoice: "none", now: new Date() });
  return probed("llm", llm, (limit) =>
    readAll(limit, (signal) => llm.stream(request(), { signal, ...IGNORED }), isProgress),
  );
}

export function probedStt(stt: SttService): Probed {
  return probed("stt", stt, (limit) =>
    withDeadline(limit, ({ signal }) =>
      stt.transcribe({ samples: new Int16Array(4000), sampleRate: 8000 }, { signal, ...IGNORED }),
    ),
  );
}

export function probedTts(tts: TtsService): Probed {
  return probed("tts", tts, (limit) =>
    readSpeech(
      limit,
      new SpeechCheck(tts, PROBE_TEXT, tts.sampleRate, false),
      (signal) => tts.synthesize(PROBE_TEXT, { signal, ...IGNORED }),
      () => {},
    ),
  );
}

function probed(kind: Probed["kind"], service: LlmService | SttService | TtsService, probe: Probed["probe"]): Probed {
  return { kind, name: service.name, secs: service.timeoutSecs ?? HEDGE_SECS[kind], probe };
}

/** To the end, since a service that begins each answer and then stalls is not well. */
async function readAll<T>(
  limit: DeadlineOptions,
  open: (signal: AbortSignal) => AsyncIterable<T>,
  counts: (item: T) => boolean,
): Promise<void> {
  let answered = false;
  await readStream({ ...limit, renews: counts }, open, (item) => void (answered ||= counts(item)));
  if (!answered) throw new Error("It sent nothing");
}
