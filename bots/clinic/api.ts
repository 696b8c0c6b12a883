/** What the bot and the clinic's backend exchange. Dates and times are the clinic's own, with no time zone. */

export const PHYSICIANS = ["Lee", "Patel", "Okafor"] as const;
export const APPOINTMENT_TYPES = ["routine", "follow up", "urgent"] as const;
/** A search gives only its first three slots, so the late parts are how the others are reached. */
export const TIMES_OF_DAY = ["morning", "late morning", "afternoon", "late afternoon"] as const;
export const FAULTS = ["none", "error", "hang", "answer lost", "slot taken"] as const;

export type Physician = (typeof PHYSICIANS)[number];
export type AppointmentType = (typeof APPOINTMENT_TYPES)[number];
export type Fault = (typeof FAULTS)[number];

export interface Patient {
  id: string;
  name: string;
}

export interface Slot {
  id: string;
  physician: Physician;
  /** Such as 2027-03-09. */
  date: string;
  /** Such as 14:30. */
  time: string;
}

/** With no dates it covers the next two weeks. Only an urgent visit can be today. */
export interface SlotQuery {
  physician?: Physician;
  from?: string;
  to?: string;
  timeOfDay?: (typeof TIMES_OF_DAY)[number];
  type: AppointmentType;
}

/** Up to three slots. When there are none, `next` is the first after those dates. */
export interface Openings {
  slots: Slot[];
  next?: Slot;
}

export interface BookingRequest {
  patientId: string;
  slotId: string;
  type: AppointmentType;
}

export interface Booking {
  confirmation: string;
  slot: Slot;
}

/** The slot is no longer open. `next` is the same physician's next one. */
export interface Gone {
  gone: true;
  next?: Slot;
}

export interface PatientBookings {
  bookings: Booking[];
  /** Idempotency keys whose every request has ended with nothing booked. */
  failedKeys: string[];
}

export interface Text {
  phone: string;
  body: string;
}

export interface Controls {
  latencySecs: number;
  fault: Fault;
}
