import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { APPOINTMENT_TYPES, type Controls, FAULTS, type PatientBookings, PHYSICIANS, TIMES_OF_DAY } from "../api.js";
import { HttpError } from "./http.js";
import type { Records } from "./records.js";

const type = z.enum(APPOINTMENT_TYPES);
const day = z.iso.date();
const patientQuery = z.object({ name: z.string(), born: day });
const slotQuery = z.object({
  physician: z.enum(PHYSICIANS).optional(),
  from: day.optional(),
  to: day.optional(),
  timeOfDay: z.enum(TIMES_OF_DAY).optional(),
  type,
});
const patient = z.object({ patientId: z.string() });
const booking = patient.extend({ slotId: z.string(), type });
const text = patient.extend({ body: z.string() });
const changes = z.object({ latencySecs: z.number().min(0).max(60), fault: z.enum(FAULTS) }).partial();

type Route = (body: unknown, response: ServerResponse) => unknown;

/** Each route by its path. All are POSTs. */
export function routes(records: Records, controls: Controls, stopped: AbortSignal): Map<string, Route> {
  /** Booking requests that have arrived and have not led to a booking. */
  let attempts: { patientId: string; key: string; ended: boolean }[] = [];

  /** The demo's latency and faults. Like a real backend, it carries on when its client has gone. */
  async function trouble(response: ServerResponse): Promise<void> {
    const { latencySecs, fault } = controls;
    if (fault === "hang" && !response.destroyed) await once(response, "close");
    else await sleep(latencySecs * 1000, undefined, { ref: false });
    if (fault === "hang" || fault === "error" || stopped.aborted)
      throw new HttpError(503, "The clinic's system is down");
  }

  async function book(body: unknown, response: ServerResponse): Promise<unknown> {
    const request = booking.parse(body);
    const attempt = { patientId: request.patientId, key: keyOf(response), ended: false };
    attempts.push(attempt);
    try {
      await trouble(response);
      if (controls.fault === "slot taken") {
        records.giveAway(request.slotId);
        // Once only, so that the caller can have the slot that is offered next.
        controls.fault = "none";
      }
      const result = records.book(request, attempt.key);
      if (controls.fault === "answer lost") response.destroy();
      if (!("gone" in result)) attempts = attempts.filter(({ key }) => key !== attempt.key);
      return result;
    } finally {
      attempt.ended = true;
    }
  }

  function bookingsOf(patientId: string): PatientBookings {
    const theirs = attempts.filter((attempt) => attempt.patientId === patientId);
    const keys = new Set(theirs.map(({ key }) => key));
    for (const { key, ended } of theirs) if (!ended) keys.delete(key);
    return { bookings: records.bookingsOf(patientId), failedKeys: [...keys] };
  }

  return new Map(
    Object.entries<Route>({
      async "/patients/search"(body, response) {
        const { name, born } = patientQuery.parse(body);
        await trouble(response);
        return records.findPatient(name, born);
      },
      async "/slots/search"(body, response) {
        const query = slotQuery.parse(body);
        await trouble(response);
        return records.openings(query);
      },
      "/bookings": book,
      "/bookings/preview": (body) => records.preview(booking.parse(body)),
      "/bookings/search": (body) => bookingsOf(patient.parse(body).patientId),
      "/texts"(body, response) {
        const message = text.parse(body);
        return records.sendText(message.patientId, message.body, keyOf(response));
      },
      "/texts/search": () => records.outbox(),
      "/controls": (body) => Object.assign(controls, changes.parse(body)),
    }),
  );
}

function keyOf({ req }: ServerResponse): string {
  const key = req.headers["idempotency-key"];
  if (typeof key !== "string" || !key) throw new HttpError(400, "Send an Idempotency-Key header");
  return key;
}
