import {
  AggregatedTextFrame,
  type Frame,
  type FrameDirection,
  hasOutcome,
  InterruptionFrame,
  LLMFullResponseEndFrame,
  LLMFullResponseStartFrame,
  LLMTextFrame,
  TTSSpeakFrame,
} from "../../pipeline/frames/index.js";
import type { ReplyStream } from "../../speech/reply-stream.js";
import { MAX_SPEECH_CHARS, type SpeechPart, speechParts } from "../../speech/speech-stream.js";
import { ModelSpeech, WITHHELD } from "../../tools/model-speech.js";
import { CallProcessor } from "../call-processor.js";

const TOO_LONG = `only its first ${MAX_SPEECH_CHARS} characters are spoken`;

/** Lets only plain speech with no false claim reach TTS, in its spoken form, a clause or a sentence at a time. */
export class SpeakableTextProcessor extends CallProcessor {
  readonly #speech = new ModelSpeech(() => ({
    tools: this.tools,
    language: this.language,
    instructions: this.instructions,
  }));
  #response: { contextId: string; stream: ReplyStream; parts: string[] } | undefined;
  /** The parts of a response that broke off or was cut at a claim. The next one does not say them again. */
  #saidAlready: readonly string[] = [];

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof LLMTextFrame) return this.#release(this.#response?.stream.push(frame.text));
    if (frame instanceof TTSSpeakFrame) {
      frame.parts = speechParts(frame.text, this.language);
      if (frame.text.length > MAX_SPEECH_CHARS) this.pushError(TOO_LONG, "A sentence to say is too long");
    } else if (frame instanceof LLMFullResponseStartFrame) {
      this.#response = { contextId: frame.contextId, stream: this.#speech.stream(), parts: [] };
    } else if (frame instanceof LLMFullResponseEndFrame || frame instanceof InterruptionFrame) this.#end(frame);
    else if (hasOutcome(frame)) {
      this.#speech.note(frame.functionName, frame.arguments, frame.result, frame.owed === "write");
    }
    this.pushFrame(frame, direction);
  }

  #end(frame: LLMFullResponseEndFrame | InterruptionFrame): void {
    const { stream, parts = [] } = this.#response ?? {};
    const ended = frame instanceof LLMFullResponseEndFrame;
    if (ended && !frame.failed) this.#release(stream?.flush());
    if (stream?.withheld) this.pushError(WITHHELD, "The model");
    if (stream?.cutShort) this.pushError(TOO_LONG, "The model's reply is too long");
    this.#saidAlready = ended && (frame.failed || stream?.withheld) ? parts : [];
    this.#response = undefined;
  }

  #release(parts: readonly SpeechPart[] = []): void {
    const response = this.#response;
    if (!response) return;
    for (const { spoken, written } of parts) {
      if (this.#saidAlready[response.parts.push(written) - 1] === written) continue;
      this.#saidAlready = [];
      this.pushFrame(new AggregatedTextFrame(spoken, written, response.contextId));
    }
  }
}
