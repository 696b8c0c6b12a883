import { notFound, reply, type Tool, tool } from "holdline";
import { z } from "zod";
import { APPOINTMENT_TYPES, PHYSICIANS, TIMES_OF_DAY } from "../api.js";
import type { ClinicClient } from "../client.js";
import { offered, saySlot, saySlots } from "../wording.js";

export function checkAvailability(clinic: ClinicClient): Tool {
  return tool({
    name: "check_availability",
    description:
      "Use when the caller wants an appointment, or asks when a doctor is free. Never use it to book, move or cancel one.",
    examples: [
      "Is Doctor Lee free on Tuesday?",
      "I need an appointment.",
      "I'd like to book an appointment next week.",
      "Do you have anything tomorrow?",
      "When is the next available appointment time?",
      "I'm sick or in pain and need a doctor to look at it urgently.",
      "Can someone see me on Monday?",
      "I'd like to schedule a checkup, a physical or a follow up.",
    ],
    // Nothing is required, so the caller's first sentence is enough to get an offer.
    parameters: z.object({
      physician: z
        .enum([...PHYSICIANS, "any"])
        .default("any")
        .meta({ ask: "Which doctor would you like?" }),
      // Not .default(): the model would be shown the dates of the day on which the server started.
      date_range: z
        .object({ from: z.iso.date(), to: z.iso.date() })
        .refine(({ from, to }) => from <= to, "from must not be after to")
        .optional()
        .meta({ ask: "Which day suits you?", description: "Both days count. Leave it out for the next two weeks." }),
      time_of_day: z
        .enum([...TIMES_OF_DAY, "any"])
        .optional()
        .meta({ ask: "Morning or afternoon?" }),
      appointment_type: z
        .enum(APPOINTMENT_TYPES)
        .default("routine")
        .meta({ ask: "Is it routine, a follow up, or urgent?" }),
    }),
    filler: ["Let me check the schedule.", "Still looking at the calendar.", "Checking what's open."],
    errors: {
      timeout: "The schedule is slow right now. Ask me again in a moment, or ask for the front desk.",
      failure: "I can't open the schedule right now. Ask me again, or ask for the front desk.",
    },
    async run({ physician, date_range, time_of_day, appointment_type }, { signal }) {
      const query = {
        ...date_range,
        physician: physician === "any" ? undefined : physician,
        timeOfDay: time_of_day === "any" ? undefined : time_of_day,
        type: appointment_type,
      };
      const { slots, next } = await clinic.openings(query, { signal });
      if (slots.length > 0) {
        const question = slots.length === 1 ? "Would you like it?" : "Which would you like?";
        return reply(`${saySlots(slots)} ${question}`, { silent: offered(slots) });
      }
      if (!next && query.timeOfDay) throw notFound("Nothing is open at that time of day. Would another doctor work?");
      if (!next) throw notFound("Nothing is open then, or later. Would an earlier day or another doctor work?");
      return reply(`Nothing is open then. The next is ${saySlot(next)}. Would you like it?`, {
        silent: offered([next]),
      });
    },
  });
}
