import type { llm, voice } from "@livekit/agents";
import { FillerLines } from "../../processors/speech/filler-lines.js";
import type { Gate } from "./gate.js";
import type { Line } from "./line.js";
import type { Speaker } from "./speaker.js";
import type { Run } from "./work.js";

/** In milliseconds: the quiet before a line, and the least time from one line's start to the next such quiet. */
const TIMING = { delay: 1000, interval: 1500 };

/** Gives LiveKit's filler scheduler its words. */
export class Filler {
  readonly #lines = new FillerLines();
  #covering = 0;

  constructor(
    private readonly line: Line,
    private readonly speaker: Speaker,
    private readonly gate: Gate,
  ) {}

  progress(call: llm.FunctionCall, text: string): void {
    this.#lines.progress(call.id, text);
  }

  /** Fills the quiet during `work`. A tool that a yes has started is in no speech of LiveKit's, so it has no `speech`. */
  async cover<T>({ tool, call }: Run, speech: voice.SpeechHandle | undefined, work: () => Promise<T>): Promise<T> {
    const { sdk, session } = this.line;
    // LiveKit's scheduler would spin until such a caller next speaks.
    if (session.userState === "away") return work();
    const context = new sdk.voice.RunContext(session, speech ?? sdk.voice.SpeechHandle.create(), call);
    if (this.#covering++ === 0) this.#lines.newTurn();
    this.#lines.toolStarted(call.id, typeof tool.filler === "function" ? undefined : [tool.filler ?? []].flat());
    try {
      return await context.filler(() => this.#next(), TIMING, work);
    } finally {
      this.#covering--;
      this.#lines.toolEnded(call.id);
    }
  }

  #next(): voice.SpeechHandle | undefined {
    // Each tool of a batch has a scheduler, and they fire together.
    if (this.speaker.speakingOwn || this.gate.asking) return undefined;
    // There is no hold sound to follow the lines, so they go on.
    const [text] = this.#lines.next(this.line.language.phrases, Infinity, false);
    if (!text) return undefined;
    this.#lines.played("filler", text);
    this.line.notify("A filler listener", () => this.line.call.emit("filler", text));
    return this.speaker.say(text, { aside: true })?.handle;
  }
}
