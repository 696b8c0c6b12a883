import type { TranscriptLine } from "../bot/define-bot.js";
import type { Call } from "../core/call.js";
import type { Clock } from "../core/clock.js";
import type { ServiceUsage } from "../core/monitor.js";
import type { CallContext } from "../pipeline/call-context.js";
import {
  CardBeganFrame,
  ErrorFrame,
  FunctionCallsStartedFrame,
  InputAudioRawFrame,
  InputTransportMessageFrame,
  LLMTextFrame,
  OutputAudioRawFrame,
  SpeechPartFrame,
  UserSpeakingFrame,
  UserTurnFrame,
} from "../pipeline/frames/index.js";
import type { Line } from "../pipeline/line.js";
import type { FrameObserver } from "../pipeline/pipeline.js";
import { concealEvery, concealNumbers } from "../speech/secrets/conceal.js";
import type { CallTrace } from "../telemetry/call-trace.js";
import { type Item, Items } from "../telemetry/timeline/items.js";
import { asksForTimeline, itemSender } from "../telemetry/timeline/live.js";
import { Timeline } from "../telemetry/timeline/timeline.js";
import { Waits } from "../telemetry/timeline/waits.js";
import { definitionsOf, type ToolDefinition } from "../tools/tool.js";
import { piiOf } from "../tools/values/private-values.js";
import type { CallReporter } from "./call-reporter.js";
import type { Host } from "./host.js";

/** Reads a call's frames for its transcript and its timeline, whose items feed the metrics, spans and tool events. */
export class CallWatcher {
  readonly transcript: TranscriptLine[] = [];
  /** Every tool that the call has had: one that is withdrawn may still be running, and has `pii` too. */
  readonly tools = new Map<string, ToolDefinition>();
  trace: CallTrace | undefined;
  readonly #items = new Items((item, changed) => this.#onItem(item, changed), false);
  readonly #waits = new Waits((wait, ms) => {
    this.onWait?.(wait, ms);
    this.trace?.waited(wait, ms);
  });
  #timeline: Timeline | undefined;
  #context: CallContext | undefined;
  /** Set once the client has asked for the timeline. */
  #send: ((item: Item) => void) | undefined;
  #now = (): number => 0;
  #lastSpeech: { contextId: string; line: TranscriptLine } | undefined;

  constructor(
    private readonly reporter: CallReporter,
    private readonly line: Line,
    private readonly onWait: Host["onWait"],
  ) {}

  /** Starts the timeline, as the bot's pipeline is about to start. */
  follow(call: Call, context: CallContext, clock: Clock): void {
    // A misnamed call may still carry another tool's private arguments.
    const options = { origin: clock.now(), waits: this.#waits, piiOf: (name: string) => piiOf(this.tools, name) };
    const timeline = (this.#timeline = new Timeline(this.#items, context.activity, options));
    this.#context = context;
    this.#addTools();
    this.#now = () => timeline.timeOf(clock.now());
    call.on("write", (event) => timeline.work.write(event, this.#now()));
  }

  readonly observe: FrameObserver = (frame, _direction, source) => {
    // These and output audio are nearly all of a call's frames.
    if (frame instanceof InputAudioRawFrame || frame instanceof UserSpeakingFrame) return;
    if (frame instanceof LLMTextFrame) return;
    if (frame instanceof FunctionCallsStartedFrame) this.#addTools();
    this.#timeline?.frame(frame, this.#now(), source);
    if (frame instanceof OutputAudioRawFrame) return;
    if (frame instanceof UserTurnFrame) this.transcript.push({ role: "caller", text: frame.text });
    else if (frame instanceof CardBeganFrame) this.#concealCard(frame.turnsBack);
    else if (frame instanceof SpeechPartFrame) this.#onPart(frame);
    else if (frame instanceof ErrorFrame) this.reporter.error(frame.error, frame.exception);
    else if (frame instanceof FunctionCallsStartedFrame) {
      for (const call of frame.functionCalls) {
        this.reporter.hidden.add(call.arguments, this.tools.get(call.functionName)?.pii ?? []);
      }
    } else if (frame instanceof InputTransportMessageFrame && asksForTimeline(frame)) {
      this.#items.keepsWords = true;
      this.#send ??= itemSender(this.line, this.#now);
    }
  };

  used(usage: ServiceUsage): void {
    if (this.#send) this.#timeline?.work.used(usage, this.#now());
  }

  lineClosed(): void {
    // A caller who hangs up on a silence has sat through it too.
    this.#waits.report(this.#now(), true);
    this.trace?.lineClosed();
  }

  #concealCard(turnsBack: number): void {
    const { transcript } = this;
    const language = this.#context?.language;
    const first = transcript.filter(({ role }) => role === "caller").at(-turnsBack);
    if (!language) return;
    for (const line of transcript.slice(first ? transcript.indexOf(first) : 0)) {
      line.text = (line.role === "caller" ? concealEvery : concealNumbers)(line.text, language);
    }
  }

  #addTools(): void {
    for (const [name, each] of definitionsOf(this.#context?.tools ?? [])) this.tools.set(name, each);
  }

  #onItem(item: Item, changed: object | undefined): void {
    if (!changed) this.#waits.add(item);
    this.#send?.(item);
    if (item.type !== "tool") return this.trace?.observe(item);
    // A name that the model made up could be anything, and must reach no log, label or span.
    const name = this.tools.has(item.name) ? item.name : "(unknown)";
    const { callId: toolCallId, status, start, end = start } = item;
    this.trace?.observeTool({ ...item, name }, changed);
    if (status) this.reporter.tool({ name, toolCallId, status, secs: (end - start) / 1000 });
  }

  #onPart({ kind, text, heard, contextId }: SpeechPartFrame): void {
    if (kind !== "speech") return heard === undefined ? this.reporter.filler(text) : undefined;
    if (!heard) return;
    if (this.#lastSpeech?.contextId === contextId) return void (this.#lastSpeech.line.text += ` ${heard}`);
    this.#lastSpeech = { contextId, line: { role: "bot", text: heard } };
    this.transcript.push(this.#lastSpeech.line);
  }
}
