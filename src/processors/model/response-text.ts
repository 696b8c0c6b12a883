import { CutSpeechFrame, type Frame, LLMFullResponseStartFrame, LLMTextFrame } from "../../pipeline/frames/index.js";
import type { UnopenedReasoning } from "../../speech/markup/unopened-reasoning.js";

/** Turns one response's text into frames. If what it has passed on turns out to be reasoning, it starts again. */
export class ResponseText {
  /** All that was passed on since the last start. */
  text = "";
  /** The speech that it becomes. */
  contextId = "";
  /** In characters, reasoning too. */
  received = 0;

  constructor(
    private readonly reasoning: UnopenedReasoning,
    private readonly push: (frame: Frame) => void,
  ) {
    this.#start();
  }

  add(chunk: string): void {
    this.received += chunk.length;
    const { text, retract } = this.reasoning.push(chunk);
    if (retract) {
      this.push(new CutSpeechFrame(this.contextId));
      this.#start();
    }
    if (text !== "" || chunk === "") this.#pass(text);
  }

  end(): void {
    const rest = this.reasoning.flush();
    if (rest !== "") this.#pass(rest);
  }

  #start(): void {
    const start = new LLMFullResponseStartFrame();
    [this.text, this.contextId] = ["", start.contextId];
    this.push(start);
  }

  #pass(text: string): void {
    this.text += text;
    this.push(new LLMTextFrame(text));
  }
}
