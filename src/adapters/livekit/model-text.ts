import { ReadableStream } from "node:stream/web";
import type { FlushSentinel, llm } from "@livekit/agents";
import { UnopenedReasoning } from "../../speech/markup/unopened-reasoning.js";
import type { ReplyStream } from "../../speech/reply-stream.js";
import type { SpeechPart } from "../../speech/speech-stream.js";
import { WITHHELD } from "../../tools/model-speech.js";
import type { Line } from "./line.js";
import type { Work } from "./work.js";

export type ModelChunk = llm.ChatChunk | string | FlushSentinel;
/** Runs the model. `note` tells it what was wrong with its last reply, of which `said` was spoken. */
export type Model = (retry?: { said: string; note: string }) => Promise<ReadableStream<ModelChunk> | null>;

/** The text of one response, as LiveKit may speak it. */
class ResponseText {
  said = "";
  /** With `asWritten`, the text that waits for its sentence to be checked. */
  #raw = "";
  stream: ReplyStream;

  constructor(
    private readonly newStream: () => ReplyStream,
    private readonly reasoning: UnopenedReasoning,
    private readonly asWritten: boolean,
  ) {
    this.stream = newStream();
  }

  push(chunk: string): string {
    const { text, retract } = this.reasoning.push(chunk);
    if (retract) [this.stream, this.#raw] = [this.newStream(), ""];
    return this.#check(text);
  }

  #check(text: string): string {
    if (!this.asWritten) return this.#release(this.stream.push(text));
    let released = "";
    for (const character of text) {
      this.#raw += character;
      released += this.#release(this.stream.push(character));
    }
    return released;
  }

  flush(): string {
    const text = this.#check(this.reasoning.flush()) + this.#release(this.stream.flush());
    return this.asWritten && !this.stream.withheld ? text + this.#take(this.#raw.length) : text;
  }

  #release(parts: readonly SpeechPart[]): string {
    if (parts.length === 0) return "";
    const text = `${this.said && " "}${parts.map(({ written }) => written).join(" ")}`;
    this.said += text;
    // The last word may begin the next sentence.
    return this.asWritten && !this.stream.withheld ? this.#take(this.#raw.search(/\S*$/)) : text;
  }

  #take(length: number): string {
    const taken = this.#raw.slice(0, length);
    this.#raw = this.#raw.slice(length);
    return taken;
  }
}

/**
 * A model's reply with no false claim and, unless `asWritten`, no markup, JSON, reasoning or silent id. After such a
 * claim or an empty promise the model is asked once more. Tool calls and usage pass as they are.
 */
export function checkedReply(line: Line, work: Work, model: Model, asWritten: boolean): ReadableStream<ModelChunk> {
  async function* chunks(retry?: Parameters<Model>[0]): AsyncGenerator<ModelChunk> {
    const reasoning = new UnopenedReasoning(false, (text) => line.language.soundsLikeReasoning?.(text) === true);
    const text = new ResponseText(() => work.speech.stream(), reasoning, asWritten);
    let called = false;
    for await (const chunk of (await model(retry)) ?? []) {
      const delta = typeof chunk === "object" ? chunk.delta : undefined;
      const spoken =
        typeof chunk === "symbol"
          ? text.flush()
          : text.push(typeof chunk === "string" ? chunk : (delta?.content ?? ""));
      called ||= Boolean(delta?.toolCalls?.length);
      if (spoken) yield spoken;
      if (typeof chunk === "symbol") yield chunk;
      else if (typeof chunk === "object") yield delta ? { ...chunk, delta: { ...delta, content: undefined } } : chunk;
    }
    const rest = text.flush();
    if (rest) yield rest;
    const { said, stream } = text;
    if (stream.withheld) line.report(WITHHELD, "The model");
    const note = called ? undefined : work.speech.noteFor(stream, said, work.running);
    if (!note) return;
    if (said) yield " ";
    if (retry) yield line.language.phrases.modelFailed;
    else yield* chunks({ said, note });
  }
  return ReadableStream.from(chunks());
}
