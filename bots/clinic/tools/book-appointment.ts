import { refused, reply, type Tool, tool } from "holdline";
import { sayDigits } from "holdline/speech";
import { z } from "zod";
import { APPOINTMENT_TYPES, type Booking, type BookingRequest, type Gone } from "../api.js";
import type { ClinicClient } from "../client.js";
import { offered, saySlot, slotLabel } from "../wording.js";

const parameters = z.object({
  patient_id: z.string().meta({ from: "lookup_patient" }),
  slot_id: z.string().meta({ from: "check_availability", ask: "Which time would you like?" }),
  appointment_type: z
    .enum(APPOINTMENT_TYPES)
    .default("routine")
    .meta({ ask: "Is it routine, a follow up, or urgent?" }),
});

export function bookAppointment(clinic: ClinicClient): Tool {
  return tool({
    name: "book_appointment",
    effect: "write",
    description:
      "Use once the caller has picked a time that you offered. Never use it to see what is free, or to move an appointment.",
    examples: [
      "Book that one, please.",
      "I'll take the first one.",
      "That time works for me.",
      "Put me down for that slot.",
    ],
    parameters,
    issued: ["patient_id", "slot_id"],
    filler: ["Booking that now.", "Still working on your booking."],
    errors: {
      failure: "That booking didn't go through. Pick the time again, or ask for the front desk.",
      unknown: "I can't tell yet whether that's booked. If it is, you'll get a text. Otherwise, please call back.",
    },

    // The same patient and slot are the same booking, also when the caller rings again.
    idempotencyKey: ({ patient_id, slot_id }) => `${patient_id}:${slot_id}`,

    async readBack(args, { signal }) {
      const preview = await clinic.preview(toRequest(args), { signal });
      if ("gone" in preview) throw offerNext(preview);
      const visit = `${args.appointment_type === "urgent" ? "an" : "a"} ${args.appointment_type} visit`;
      return `That's ${visit} for ${preview.patient.name}, on ${saySlot(preview.slot)}. Shall I book it?`;
    },

    async run(args, { signal, idempotencyKey }) {
      const booking = await clinic.book(toRequest(args), { signal, idempotencyKey });
      if ("gone" in booking) throw offerNext(booking);
      return reply(confirmation(booking));
    },

    // Availability cannot settle this: a slot that is gone may have gone to someone else.
    async reconcile({ patient_id, slot_id }, { signal, idempotencyKey }) {
      const { bookings, failedKeys } = await clinic.bookingsOf(patient_id, { signal });
      const booking = bookings.find(({ slot }) => slot.id === slot_id);
      if (booking) return reply(confirmation(booking));
      // No booking yet proves nothing, since the request may still be on its way.
      return failedKeys.includes(idempotencyKey) ? "not-done" : "unknown";
    },

    // This can run twice, so the text carries the key too.
    async onDone({ patient_id, slot_id }, { signal, idempotencyKey }) {
      const { bookings } = await clinic.bookingsOf(patient_id, { signal });
      const booking = bookings.find(({ slot }) => slot.id === slot_id);
      if (!booking) throw new Error("The clinic has no such booking to send a text about");
      const text = `Maple Street Clinic: ${slotLabel(booking.slot)}. Confirmation number ${booking.confirmation}.`;
      await clinic.sendText(patient_id, text, { signal, idempotencyKey });
    },
  });
}

function toRequest(args: z.output<typeof parameters>): BookingRequest {
  return { patientId: args.patient_id, slotId: args.slot_id, type: args.appointment_type };
}

function confirmation(booking: Booking): string {
  return `You're booked. Your confirmation number is ${sayDigits(booking.confirmation)}. I'll text you the details.`;
}

function offerNext({ next }: Gone): Error {
  if (!next) return refused("Sorry, that time has just gone. Would another day or doctor work?");
  return refused(`Sorry, that time has just gone. The next is ${saySlot(next)}. Would you like it?`, {
    silent: offered([next]),
  });
}
