import type { Clock } from "../../core/clock.js";
import {
  type Frame,
  InputTextRawFrame,
  SpeechPartFrame,
  TranscriptionFrame,
  unjudgedNumbers,
  UserStartedSpeakingFrame,
  UserStoppedSpeakingFrame,
  UserTurnFrame,
} from "../../pipeline/frames/index.js";

/** Sends one RTVI message. */
export type Send = (type: string, data?: unknown) => void;

/**
 * Tells an RTVI client who said what, in the order that Pipecat's React client needs. That client adds each `new`
 * segment to the bot's last message, and has one cursor for each message, before which all counts as spoken.
 */
export function transcriptEvents(send: Send, clock: Clock): (frame: Frame) => void {
  /** The latest report of each part that has begun. Audio is sent ahead, so parts overlap, but the client's must not. */
  const parts = new Map<number, SpeechPartFrame>();
  /** Digits may prove to be a card's, so from the first of them the caller's words wait for the end of the turn. */
  const withheld: TranscriptionFrame[] = [];
  let announced: number | undefined;
  let callerIsSpeaking = false;
  let botMessageOpen = false;

  // The bot can speak on after the caller begins. Left open, that message would take in the reply, above the caller's
  // words, and its unheard words would be marked as spoken. Only this event ends it at once.
  function endBotMessage(): void {
    if (!callerIsSpeaking || !botMessageOpen) return;
    botMessageOpen = false;
    send("user-started-speaking");
  }

  function callerSaid(fields: { text: string; keypad?: true }): void {
    send("user-transcription", { ...fields, final: true, timestamp: clock.date().toISOString(), user_id: "" });
    endBotMessage();
  }

  function reportParts(onlyEnded = false): void {
    for (const [id, part] of parts) {
      if (onlyEnded && part.heard === undefined) return;
      // A part that was cut before its turn came, with no word heard, is never shown.
      if (announced !== id && part.heard !== "") {
        send("bot-output", botOutput(part, undefined));
        announced = id;
        botMessageOpen = true;
      }
      if (part.heard === undefined) return;
      parts.delete(id);
      if (announced !== id) continue;
      send("bot-output", botOutput(part, part.heard));
      if (part.heard !== part.text) endBotMessage();
    }
  }

  return (frame) => {
    if (frame instanceof UserTurnFrame || frame instanceof UserStoppedSpeakingFrame) {
      for (const { text } of withheld.splice(0)) callerSaid({ text });
    }
    if (frame instanceof SpeechPartFrame && frame.text !== "") {
      if (frame.heard === undefined) send("bot-tts-text", { text: frame.text });
      parts.set(frame.segmentId, frame);
      // The parts behind one that is cut are about to be cut too. Any that is not goes on a moment later.
      const cut = frame.heard !== undefined && frame.heard !== frame.text;
      reportParts(cut);
      if (cut) queueMicrotask(reportParts);
    } else if (frame instanceof TranscriptionFrame && frame.text !== "") {
      if (withheld.length > 0 || unjudgedNumbers.has(frame)) withheld.push(frame);
      else callerSaid({ text: frame.text });
    } else if (frame instanceof UserTurnFrame && frame.source === "keypad")
      callerSaid({ text: frame.text, keypad: true });
    else if (frame instanceof InputTextRawFrame) endBotMessage();
    else if (frame instanceof UserStoppedSpeakingFrame) callerIsSpeaking = false;
    else if (frame instanceof UserStartedSpeakingFrame) {
      callerIsSpeaking = true;
      botMessageOpen = false;
    }
  };
}

function botOutput({ text, kind, segmentId, contextId }: SpeechPartFrame, heard: string | undefined): unknown {
  return {
    text,
    aggregated_by: "sentence",
    segment_id: segmentId,
    will_be_spoken: true,
    spoken_status: heard === undefined ? "new" : "completed",
    spoken_progress: { accumulated_text: heard ?? "", remaining_text: text.slice(heard?.length ?? 0) },
    utterance_id: contextId,
    filler: kind !== "speech",
  };
}
