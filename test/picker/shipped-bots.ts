import { VirtualClock } from "holdline/testing";
import type { BookingRequest } from "../../bots/clinic/api.js";
import { type BackendOptions, startBackend } from "../../bots/clinic/backend/server.js";
import { ClinicClient } from "../../bots/clinic/client.js";
import { clinicBot } from "../../bots/clinic/clinic-bot.js";
import { OrderStore } from "../../bots/support/store.js";
import { supportBot } from "../../bots/support/support-bot.js";
import { now, ring } from "./phone.js";

const PATIENTS = [
  ["Maria Garcia", "1985-03-04"],
  ["John Miller", "1972-11-23"],
  ["Sarah Johnson", "1990-07-12"],
  ["David Brown", "1958-01-30"],
  ["Emily Wilson", "2001-09-15"],
  ["Steven Clark", "1966-05-08"],
] as const;

export interface ClinicOptions extends Pick<BackendOptions, "fault"> {
  frontDesk?: string;
  /** On the call's clock, for each search in turn. */
  searchSecs?: number[];
}

/** A call to the clinic bot, which reaches a new backend of its own over HTTP. */
export async function ringClinic({ fault, frontDesk, searchSecs = [] }: ClinicOptions = {}) {
  const clock = new VirtualClock(now);
  const backend = await startBackend({ now: () => clock.date(), fault, unref: true });
  const clinic = new ClinicClient(backend.url);
  const requests: BookingRequest[] = [];
  const delays = [...searchSecs];
  const timed = new Proxy(clinic, {
    get:
      (target: any, method) =>
      async (...args: any[]) => {
        if (method === "openings" && delays.length) await clock.sleep(delays.shift()! * 1000, args[1].signal);
        if (method === "book") requests.push(args[0]);
        return clock.waitFor(target[method](...args));
      },
  });
  const transfers: string[] = [];
  const phone = await ring(clinicBot(timed, { frontDesk }), { clock, transfer: (to) => transfers.push(to) });

  /** Hangs up, and gives every booking that the backend then holds. */
  async function finish() {
    await phone.call.hangUp();
    await clinic.controls({ fault: "none" });
    const booked = [];
    for (const [name, born] of PATIENTS) {
      const patient = await clinic.findPatient(name, born);
      for (const { slot, confirmation } of patient ? (await clinic.bookingsOf(patient.id)).bookings : []) {
        booked.push({ name, slot, confirmation, type: requests.findLast(({ slotId }) => slotId === slot.id)?.type });
      }
    }
    const texts = await clinic.outbox();
    await backend.close();
    return { booked, texts };
  }
  return { phone, clinic, transfers, finish };
}

export async function ringSupport(options: { specialist?: string } = {}) {
  const store = new OrderStore({ today: now });
  const transfers: string[] = [];
  const phone = await ring(supportBot(store, options), { transfer: (to) => transfers.push(to) });
  return { phone, store, transfers };
}
