import { z } from "zod";
import type { ToolOutcome } from "../../src/pipeline/conversation.js";
import { type FakeTool, reply } from "./simulation.js";

const patients = [
  ["Maria Garcia", "1985-03-04"],
  ["John Miller", "1972-11-23"],
  ["Sarah Johnson", "1990-07-12"],
  ["Emily Wilson", "2001-09-15"],
];
const hours = {
  Lee: ["09:00", "11:30", "14:30"],
  Patel: ["10:00", "13:00", "16:00"],
  Okafor: ["08:30", "12:00", "15:30"],
};

/** Every weekday for eight weeks, as "2027-03-09 14:30 Lee". */
const diary = Array.from({ length: 56 }, (_, days) => new Date(Date.UTC(2027, 2, 4 + days)))
  .filter((day) => day.getUTCDay() % 6 !== 0)
  .flatMap((day) =>
    Object.entries(hours).flatMap(([who, times]) =>
      times.map((time) => `${day.toISOString().slice(0, 10)} ${time} ${who}`),
    ),
  )
  .sort();

function label(slot: string): string {
  const [date, time, who] = slot.split(" ");
  const at = new Date(`${date}T${time}Z`);
  const day = at.toLocaleDateString("en-US", { weekday: "long", month: "long", day: "numeric", timeZone: "UTC" });
  return `${day} at ${at.toLocaleTimeString("en-US", { timeStyle: "short", timeZone: "UTC" })} with Doctor ${who}`;
}

export const slotOf = (id: string): string => diary[Number(id.slice(2))]!;
export const patientOf = (id: string): string => patients[Number(id.slice(2))]![0]!;
const offer = (slots: string[]) => ({
  slots: slots.map((slot) => ({ slot_id: `s_${diary.indexOf(slot)}`, label: label(slot) })),
});

export interface ClinicOptions {
  /** No argument has a default, so the picker must ask for each. */
  asks?: boolean;
  /** The first search ends this way. */
  firstSearch?: ToolOutcome;
  /** Someone else books this slot after it is offered. */
  taken?: string;
}

export function clinic({ asks, firstSearch, taken }: ClinicOptions = {}): FakeTool[] {
  const physician = z.enum(["Lee", "Patel", "Okafor", "any"]).meta({ ask: "Which doctor would you like?" });
  const range = z.object({ from: z.iso.date(), to: z.iso.date() }).meta({ ask: "Which day suits you?" });
  const type = z.enum(["routine", "follow up", "urgent"]).meta({ ask: "Is it routine, a follow up, or urgent?" });
  const appointment_type = asks ? type : type.default("routine");
  const scripted = firstSearch ? [firstSearch] : [];
  return [
    {
      name: "lookup_patient",
      description: "Use when the caller says who they are. Never use it to book.",
      examples: ["My name is Peter Hall.", "Can you find my record?", "I'm already a patient."],
      parameters: z.object({
        full_name: z.string().meta({ ask: "What is your full name?" }),
        date_of_birth: z.iso.date().meta({ ask: "What is your date of birth?", past: true }),
      }),
      readBack: ({ date_of_birth }) => `Born ${date_of_birth}. Is that right?`,
      run({ full_name, date_of_birth }) {
        const at = patients.findIndex(([name, born]) => name === full_name && born === date_of_birth);
        if (at < 0) return { status: "not_found", say: "I can't find you. Could you spell your name?" };
        return reply("Thank you, I found your record.", { patient_id: `p_${at}` });
      },
    },
    {
      name: "check_availability",
      description: "Use when the caller asks for a day, a time or a doctor. Never use it to book.",
      examples: ["Is Doctor Lee free on Tuesday?", "I need an appointment.", "What do you have next week?"],
      parameters: z.object({
        physician: asks ? physician : physician.default("any"),
        date_range: asks ? range : range.optional(),
        appointment_type,
      }),
      run({ physician: who, date_range: { from, to } = { from: "", to: "9" } }) {
        if (scripted.length) return scripted.pop()!;
        const upcoming = diary.filter((slot) => slot >= from && (who === "any" || slot.endsWith(who)));
        const slots = upcoming.filter((slot) => slot.slice(0, 10) <= to).slice(0, 3);
        if (slots.length) return reply(`I have ${slots.map(label).join(", or ")}. Which would you like?`, offer(slots));
        return reply(
          `Nothing is open then. The next is ${label(upcoming[0]!)}. Would you like it?`,
          offer([upcoming[0]!]),
        );
      },
    },
    {
      name: "book_appointment",
      description: "Use once the caller has picked a slot that you offered. Never use it to see what is free.",
      examples: ["Book that one.", "I'd like to book an appointment.", "Put me down for it."],
      parameters: z.object({
        patient_id: z.string().meta({ from: "lookup_patient" }),
        slot_id: z.string().meta({ from: "check_availability" }),
        appointment_type,
      }),
      issued: ["patient_id", "slot_id"],
      readBack({ slot_id }) {
        const slot = slotOf(slot_id);
        if (slot !== taken) return `That's ${label(slot)}. Shall I book it?`;
        const next = diary.find((other) => other > slot && other.slice(17) === slot.slice(17))!;
        return {
          status: "refused",
          say: `That has gone. The next is ${label(next)}. Would you like it?`,
          silent: offer([next]),
        };
      },
      run: () => reply("You're booked."),
    },
    {
      name: "front_desk",
      description: "Use when the caller wants to cancel or reschedule, or asks for a person.",
      examples: ["I need to cancel my appointment.", "Can I reschedule?", "Let me talk to a person."],
      run: () => reply("The front desk can help with that."),
    },
  ];
}
