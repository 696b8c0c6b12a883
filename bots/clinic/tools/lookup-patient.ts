import { notFound, reply, type Tool, tool } from "holdline";
import { sayDate } from "holdline/speech";
import { z } from "zod";
import type { ClinicClient } from "../client.js";

export function lookupPatient(clinic: ClinicClient): Tool {
  return tool({
    name: "lookup_patient",
    description:
      "Use when the caller says who they are, to find their patient record. Never use it with a guessed name or birth date.",
    examples: [
      "My name is John Miller.",
      "This is Sarah Johnson, born July twelfth, 1990.",
      "Can you find my record?",
      "I'm already a patient there.",
      "Do you have me on file?",
    ],
    parameters: z.object({
      full_name: z.string().trim().min(1).max(200).meta({ ask: "What is your full name?" }),
      date_of_birth: z.iso.date().meta({ ask: "What is your date of birth?", past: true }),
    }),
    pii: ["full_name", "date_of_birth"],
    // A look-up changes nothing, and its answer says the name that it found.
    unspoken: ["full_name"],
    filler: ["Looking for your record.", "Still searching our records."],
    errors: {
      timeout: "Our records are slow right now. Try again in a moment, or ask for the front desk.",
      failure: "I can't open our records right now. Try again, or ask for the front desk.",
    },
    readBack({ date_of_birth }) {
      // Month, day and year, with a pause after each, so that a wrong one stands out.
      const groups = sayDate(date_of_birth, { weekday: false, year: true }).replace(" ", ", ");
      return `I have your date of birth as ${groups}. Is that right?`;
    },
    async run({ full_name, date_of_birth }, { signal }) {
      const patient = await clinic.findPatient(full_name, date_of_birth, { signal });
      if (!patient) throw notFound("I can't find that record. Could you spell your full name, letter by letter?");
      return reply(`Thank you, ${patient.name}. I found your record.`, { silent: { patient_id: patient.id } });
    },
  });
}
