import type { Clock } from "../../core/clock.js";
import { sleep } from "../../core/deadline.js";
import type { LlmEvent } from "../../services/types.js";

/** About ten milliseconds of work for the rules of speech, at worst. */
const SLICE_CHARS = 250;
const SLICE = new RegExp(`[^]{1,${SLICE_CHARS}}`, "gu");
/** An ordinary reply is never this long, so it never waits. */
const FREE_CHARS = 1000;

/**
 * A model's events, with a long text cut into slices and a turn of the event loop between them, so that other calls'
 * audio goes on. An event over `maxChars` is left whole, to be refused.
 */
export async function* inSlices(
  events: AsyncIterable<LlmEvent>,
  clock: Clock,
  signal: AbortSignal,
  maxChars: number,
): AsyncIterable<LlmEvent> {
  let allowed = FREE_CHARS;
  for await (const event of events) {
    if (event.type !== "text" || event.text.length > maxChars) yield event;
    else {
      for (const text of event.text.length > FREE_CHARS ? event.text.match(SLICE)! : [event.text]) {
        yield { ...event, text };
        allowed -= text.length;
        if (allowed > 0) continue;
        await sleep(clock, 1, signal);
        allowed = SLICE_CHARS;
      }
    }
  }
}
