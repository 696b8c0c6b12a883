import { sayDate, sayTime } from "holdline/speech";
import type { Slot } from "./api.js";

const DAY = new Intl.DateTimeFormat("en-US", { weekday: "long", month: "long", day: "numeric", timeZone: "UTC" });
const EITHER = new Intl.ListFormat("en-US", { type: "disjunction" });

/** For the eye: "Tuesday, March 9 at 2:30 PM with Doctor Lee". */
export function slotLabel({ date, time, physician }: Slot): string {
  const hour = parseInt(time);
  const clock = `${hour % 12 || 12}${time.slice(2)} ${hour < 12 ? "AM" : "PM"}`;
  return `${DAY.format(new Date(date))} at ${clock} with Doctor ${physician}`;
}

/** The same, for the ear. */
export function saySlot({ date, time, physician }: Slot): string {
  return `${sayDay(date)}, at ${sayTime(time)} with Doctor ${physician}`;
}

/** One sentence a day, so that the caller hears each date once. */
export function saySlots(slots: Slot[]): string {
  const sentences = [...new Set(slots.map((slot) => slot.date))].map((date) => {
    const thatDay = slots.filter((slot) => slot.date === date);
    const [physician, another] = new Set(thatDay.map((slot) => slot.physician));
    const times = thatDay.map((slot) => sayTime(slot.time) + (another ? ` with Doctor ${slot.physician}` : ""));
    return `On ${sayDay(date)}, ${another ? "I have" : `Doctor ${physician} has`} ${EITHER.format(times)}.`;
  });
  return sentences.join(" ");
}

/** The `silent` part of an offer. Only a slot that was offered this way can be booked. */
export function offered(slots: Slot[]): { slots: { slot_id: string; label: string }[] } {
  return { slots: slots.map((slot) => ({ slot_id: slot.id, label: slotLabel(slot) })) };
}

function sayDay(date: string): string {
  return sayDate(date, { weekday: true, year: false });
}
