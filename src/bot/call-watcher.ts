import type { Clock } from "../pipeline/clock.js";
import {
  ErrorFrame,
  type Frame,
  FunctionCallsStartedFrame,
  InputAudioRawFrame,
  isSettled,
  SpeechPartFrame,
  UserTurnFrame,
} from "../pipeline/frames/index.js";
import type { ToolEvent } from "../tools/call.js";
import { PrivateValues } from "../tools/private-values.js";
import type { ToolDefinition } from "../tools/tool.js";
import type { TranscriptLine } from "./define-bot.js";

interface Listener {
  onTool(event: ToolEvent): void;
  onFiller(text: string): void;
  onError(frame: ErrorFrame): void;
}

/** Reads a call's frames for its transcript, its events, and the values that its log must not hold. */
export class CallWatcher {
  readonly transcript: TranscriptLine[] = [];
  readonly hidden = new PrivateValues();
  tools: ReadonlyMap<string, ToolDefinition> = new Map();
  readonly #startedAt = new Map<string, number>();
  #lastSpeech: { contextId: string; line: TranscriptLine } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly listener: Listener,
  ) {}

  readonly observe = (frame: Frame): void => {
    if (frame instanceof InputAudioRawFrame) return;
    if (frame instanceof UserTurnFrame) this.transcript.push({ role: "caller", text: frame.text });
    else if (frame instanceof SpeechPartFrame) this.#onPart(frame);
    else if (frame instanceof ErrorFrame) this.listener.onError(frame);
    else if (frame instanceof FunctionCallsStartedFrame) {
      for (const call of frame.functionCalls) {
        this.#startedAt.set(call.toolCallId, this.clock.now());
        this.hidden.add(call.arguments, this.tools.get(call.functionName)?.pii ?? []);
      }
    } else if (isSettled(frame)) {
      const { toolCallId, functionName, result } = frame;
      const secs = (this.clock.now() - (this.#startedAt.get(toolCallId) ?? this.clock.now())) / 1000;
      this.#startedAt.delete(toolCallId);
      // A name that the model made up could be anything, and must not become a metric's label.
      const name = this.tools.has(functionName) ? functionName : "(unknown)";
      this.listener.onTool({ name, toolCallId, status: result.status, secs });
    }
  };

  #onPart({ kind, text, heard, contextId }: SpeechPartFrame): void {
    if (kind !== "speech") return heard === undefined ? this.listener.onFiller(text) : undefined;
    if (!heard) return;
    if (this.#lastSpeech?.contextId === contextId) return void (this.#lastSpeech.line.text += ` ${heard}`);
    this.#lastSpeech = { contextId, line: { role: "bot", text: heard } };
    this.transcript.push(this.#lastSpeech.line);
  }
}
