import type {
  Booking,
  BookingRequest,
  Controls,
  Gone,
  Openings,
  Patient,
  PatientBookings,
  Slot,
  SlotQuery,
  Text,
} from "./api.js";

/** A tool's context fits this, so each tool passes its own along. */
interface RequestOptions {
  signal?: AbortSignal;
  idempotencyKey?: string;
}

const PAGE_TIMEOUT_MS = 2000;

/** The clinic's HTTP API. Personal data travels in POST bodies, since URLs and error messages end up in logs. */
export class ClinicClient {
  constructor(private readonly url: string) {
    if (!/^https?:\/\//.test(url)) throw new Error("The clinic's URL must start with http:// or https://.");
  }

  findPatient(name: string, born: string, options?: RequestOptions): Promise<Patient | null> {
    return this.#post("/patients/search", { name, born }, options);
  }

  openings(query: SlotQuery, options?: RequestOptions): Promise<Openings> {
    return this.#post("/slots/search", query, options);
  }

  /** What `book` would do. It changes nothing. */
  preview(request: BookingRequest, options?: RequestOptions): Promise<{ patient: Patient; slot: Slot } | Gone> {
    return this.#post("/bookings/preview", request, options);
  }

  book(request: BookingRequest, options: RequestOptions): Promise<Booking | Gone> {
    return this.#post("/bookings", request, options);
  }

  bookingsOf(patientId: string, options?: RequestOptions): Promise<PatientBookings> {
    return this.#post("/bookings/search", { patientId }, options);
  }

  sendText(patientId: string, body: string, options: RequestOptions): Promise<Text> {
    return this.#post("/texts", { patientId, body }, options);
  }

  /** The latest texts, newest first. */
  outbox(): Promise<Text[]> {
    return this.#post("/texts/search", {}, { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) });
  }

  /** Applies any changes, and gives the controls as they then stand. */
  controls(changes: Partial<Controls> = {}): Promise<Controls> {
    return this.#post("/controls", changes, { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) });
  }

  async #post<Answer>(path: string, body: object, { signal, idempotencyKey }: RequestOptions = {}): Promise<Answer> {
    const response = await fetch(new URL(path, this.url), {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }) },
      body: JSON.stringify(body),
      signal,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`The clinic answered ${path} with status ${response.status}`);
    return JSON.parse(text) as Answer;
  }
}
