import { defineBot, endCallTool } from "holdline";
import type { ClinicClient } from "./client.js";
import { bookAppointment } from "./tools/book-appointment.js";
import { checkAvailability } from "./tools/check-availability.js";
import { clinicInfo } from "./tools/clinic-info.js";
import { emergency } from "./tools/emergency.js";
import { frontDesk } from "./tools/front-desk.js";
import { lookupPatient } from "./tools/lookup-patient.js";

// Nothing here asks the model to confirm, to wait or to keep ids quiet. The runtime does those.
const instructions = `You answer the phone at Maple Street Clinic, and you book appointments.
Speak in one or two short sentences, and ask one question at a time.
Anyone may ask what is open. Before you book, find the caller's record from their full name and date of birth.
Rescheduling, cancelling, bills and prescriptions belong to the front desk.
Give no medical advice. If it sounds like an emergency, tell the caller to hang up and dial 911.`;

export function clinicBot(clinic: ClinicClient, options: { frontDesk?: string } = {}): ReturnType<typeof defineBot> {
  return defineBot({
    name: "clinic",
    instructions,
    greeting: "Maple Street Clinic. How can I help?",
    tools: [
      lookupPatient(clinic),
      checkAvailability(clinic),
      bookAppointment(clinic),
      frontDesk(options.frontDesk),
      clinicInfo(),
      emergency(),
      endCallTool(),
    ],
  });
}
