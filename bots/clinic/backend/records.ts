import { randomInt } from "node:crypto";
import type { Booking, BookingRequest, Gone, Openings, Patient, Slot, SlotQuery, Text } from "../api.js";
import { addDays, wallClock } from "./calendar.js";
import type { Sql } from "./database.js";
import { HttpError } from "./http.js";
import { matchName } from "./names.js";

const HOURS = {
  any: ["00:00", "24:00"],
  morning: ["00:00", "12:00"],
  "late morning": ["10:30", "12:00"],
  afternoon: ["12:00", "24:00"],
  "late afternoon": ["15:00", "24:00"],
} as const;

/** The clinic's rules. Each method runs to its end with no await, so two requests never share a slot. */
export class Records {
  constructor(
    private readonly sql: Sql,
    private readonly now: () => Date,
  ) {}

  findPatient(name: string, born: string): Patient | null {
    return matchName(name, this.sql<Patient>("SELECT id, name FROM patients WHERE born = ?", born)) ?? null;
  }

  openings({ from, to, ...query }: SlotQuery): Openings {
    const first = from ?? wallClock(this.now()).date;
    const last = to ?? addDays(first, 14);
    const upcoming = this.#openSlots(query, first);
    const slots = upcoming.filter((slot) => slot.date <= last);
    return slots.length > 0 ? { slots } : { slots, next: upcoming[0] };
  }

  preview({ patientId, slotId, type }: BookingRequest): { patient: Patient; slot: Slot } | Gone {
    const { id, name } = this.#patient(patientId);
    const [slot] = this.sql<Slot>("SELECT * FROM slots WHERE id = ?", slotId);
    if (!slot) throw new HttpError(404, "No such slot");
    const [holder] = this.sql<{ patient_id: string }>("SELECT patient_id FROM bookings WHERE slot_id = ?", slotId);
    const { date, time } = wallClock(this.now());
    const open = holder ? holder.patient_id === id : slot.date + slot.time > date + time;
    if (open) return { patient: { id, name }, slot };
    return { gone: true, next: this.#openSlots({ physician: slot.physician, type }, slot.date + slot.time)[0] };
  }

  /** The same key again, or the same patient and slot, gives the first booking. */
  book(request: BookingRequest, key: string): Booking | Gone {
    const { patientId, slotId, type } = request;
    const clash = "SELECT 1 FROM bookings WHERE idempotency_key = ? AND NOT (patient_id = ? AND slot_id = ?)";
    if (this.sql(clash, key, patientId, slotId).length > 0) throw new HttpError(422, "That key made another booking");
    const earlier = this.bookingsOf(patientId).find(({ slot }) => slot.id === slotId);
    if (earlier) return earlier;
    const preview = this.preview(request);
    if ("gone" in preview) return preview;
    const confirmation = String(randomInt(1_000_000)).padStart(6, "0");
    this.sql("INSERT INTO bookings VALUES (?, ?, ?, ?, ?)", slotId, patientId, type, confirmation, key);
    return { confirmation, slot: preview.slot };
  }

  /** Someone who is not on the phone gets there first. */
  giveAway(slotId: string): void {
    this.sql("INSERT OR IGNORE INTO bookings (slot_id, patient_id) VALUES (?, 'walk-in')", slotId);
  }

  bookingsOf(patientId: string): Booking[] {
    return this.sql<Slot & { confirmation: string }>(
      "SELECT slots.*, confirmation FROM bookings JOIN slots ON id = slot_id WHERE patient_id = ? ORDER BY date, time",
      patientId,
    ).map(({ confirmation, ...slot }) => ({ confirmation, slot }));
  }

  /** The same key again sends nothing, and gives the first text. */
  sendText(patientId: string, body: string, key: string): Text | undefined {
    this.sql("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", key, this.#patient(patientId).phone, body);
    return this.sql<Text>("SELECT phone, body FROM texts WHERE idempotency_key = ?", key)[0];
  }

  outbox(): Text[] {
    return this.sql("SELECT phone, body FROM texts ORDER BY rowid DESC LIMIT 20");
  }

  #patient(id: string): Patient & { phone: string } {
    const [patient] = this.sql<Patient & { phone: string }>("SELECT id, name, phone FROM patients WHERE id = ?", id);
    if (!patient) throw new HttpError(404, "No such patient");
    return patient;
  }

  /** The first three after `after`, which is a date with or without a time. */
  #openSlots({ physician, type, timeOfDay }: SlotQuery, after: string): Slot[] {
    const { date, time } = wallClock(this.now());
    return this.sql(
      `SELECT * FROM slots WHERE date || time > max(?, ?) AND physician = coalesce(?, physician)
         AND time >= ? AND time < ? AND id NOT IN (SELECT slot_id FROM bookings) ORDER BY date, time LIMIT 3`,
      after,
      type === "urgent" ? date + time : addDays(date, 1),
      physician ?? null,
      ...HOURS[timeOfDay ?? "any"],
    );
  }
}
