import type { TextFilter } from "./markup/reader.js";
import { markupFilter } from "./markup/strip-markup.js";
import { withoutUnopenedReasoning } from "./markup/unopened-reasoning.js";
import { PartCutter, type SpeechPart, type SpeechRules, type StreamedPart } from "./part-cutter.js";
import { silentIdFilter } from "./silent-ids.js";

export type { SpeechPart, SpeechRules, StreamedPart } from "./part-cutter.js";
export { isRemovableId } from "./silent-ids.js";

/** The most that is said of one text, in written characters. That is about ten minutes of speech. */
export const MAX_SPEECH_CHARS = 10_000;

/** Turns streamed text into short parts that are safe to speak. The parts do not depend on how it was chunked. */
export class SpeechStream {
  private stages: { markup: TextFilter; ids: TextFilter; cutter: PartCutter; room: number } | undefined;

  constructor(
    private readonly rules: SpeechRules,
    private readonly silentIds: ReadonlySet<string> = new Set(),
  ) {}

  /** The text has passed `MAX_SPEECH_CHARS`, so it ends with the last whole part before that. */
  get isCutShort(): boolean {
    return this.stages !== undefined && this.stages.room < 0;
  }

  push(chunk: string): StreamedPart[] {
    const { rules } = this;
    this.stages ??= {
      markup: markupFilter(rules.isStageDirection?.bind(rules)),
      ids: silentIdFilter(this.silentIds),
      cutter: new PartCutter(rules),
      room: MAX_SPEECH_CHARS,
    };
    const { markup, ids } = this.stages;
    return this.isCutShort ? [] : this.cut(ids.push(markup.push(chunk)));
  }

  /** Ends the text and gives what was held back. The next `push` starts a new text. */
  flush(): StreamedPart[] {
    if (!this.stages) return [];
    const { markup, ids, cutter } = this.stages;
    const parts = this.isCutShort ? [] : this.cut(ids.end(markup.end()));
    if (!this.isCutShort) parts.push(...cutter.push("\n"));
    this.stages = undefined;
    return parts;
  }

  private cut(text: string): StreamedPart[] {
    const stages = this.stages!;
    const fitting = text.slice(0, stages.room);
    stages.room -= text.length;
    return stages.cutter.push(fitting);
  }
}

export function speechParts(text: string, rules: SpeechRules): SpeechPart[] {
  const stream = new SpeechStream(rules);
  // Markup takes time too, though it is not said.
  const bounded = withoutUnopenedReasoning(text.slice(0, 2 * MAX_SPEECH_CHARS));
  return [...stream.push(bounded), ...stream.flush()].map(({ written, spoken }) => ({ written, spoken }));
}
