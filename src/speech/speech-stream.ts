import type { TextFilter } from "./markup/reader.js";
import { markupFilter } from "./markup/strip-markup.js";
import { PartCutter, type SpeechPart, type SpeechRules, type StreamedPart } from "./part-cutter.js";
import { silentIdFilter } from "./silent-ids.js";

export type { SpeechPart, SpeechRules, StreamedPart } from "./part-cutter.js";
export { isRemovableId } from "./silent-ids.js";

/** Turns streamed text into short parts that are safe to speak. The parts do not depend on how it was chunked. */
export class SpeechStream {
  private stages: { markup: TextFilter; ids: TextFilter; cutter: PartCutter } | undefined;

  constructor(
    private readonly rules: SpeechRules,
    private readonly silentIds: ReadonlySet<string> = new Set(),
  ) {}

  push(chunk: string): StreamedPart[] {
    this.stages ??= { markup: markupFilter(), ids: silentIdFilter(this.silentIds), cutter: new PartCutter(this.rules) };
    const { markup, ids, cutter } = this.stages;
    return cutter.push(ids.push(markup.push(chunk)));
  }

  /** Ends the text and gives what was held back. The next `push` starts a new text. */
  flush(): StreamedPart[] {
    if (!this.stages) return [];
    const { markup, ids, cutter } = this.stages;
    this.stages = undefined;
    return cutter.push(`${ids.end(markup.end())}\n`);
  }
}

export function speechParts(text: string, rules: SpeechRules): SpeechPart[] {
  const stream = new SpeechStream(rules);
  return [...stream.push(text), ...stream.flush()].map(({ written, spoken }) => ({ written, spoken }));
}
