import { localTime } from "../../../core/local-time.js";
import type { Entry } from "./history.js";

/** Begins what the runtime adds to the instructions. */
export const VOICE_CALL = "This is a voice call.";
const STALE_MS = 10 * 60_000;

/** Tells the model the local time. The first message never changes, so that the prompt cache holds, and notes follow. */
export class TimeNotes {
  /** Ends the first message. */
  readonly opening: string;
  #told: { at: Date; day: string };

  constructor(
    start: Date,
    readonly timeZone: string,
  ) {
    const { day, time } = localTime(start, timeZone);
    this.opening = `${VOICE_CALL} Today is ${day}. The call began at ${time}, in the time zone ${timeZone}.`;
    this.#told = { at: start, day };
  }

  /** Adds a note if the last is old or of another day. It goes before the caller's turn, on which the request ends. */
  update(entries: Entry[], now: Date): void {
    if (entries.at(-1)?.role !== "user") return;
    const { day, time } = localTime(now, this.timeZone);
    if (day === this.#told.day && now.getTime() - this.#told.at.getTime() < STALE_MS) return;
    this.#told = { at: now, day };
    entries.splice(-1, 0, { role: "system", text: `Today is ${day}, and it is now ${time}.`, pinned: true });
  }
}
