import { z } from "zod";
import { type Controls, FAULTS } from "../api.js";

const SECS = "must be a number of seconds from 0 to 60";

const environment = z.object({
  CLINIC_DB: z.string().default(":memory:"),
  CLINIC_LATENCY_SECS: z.coerce.number(SECS).min(0, SECS).max(60, SECS).default(2),
  CLINIC_FAULT: z.enum(FAULTS, `must be one of: ${FAULTS.join(", ")}`).default("none"),
  CLINIC_PORT: z.coerce.number("must be a port number").pipe(z.int().min(0).max(65_535)).default(0),
});

/** The backend's start values. A variable that is empty counts as unset. */
export function settingsFrom(env: NodeJS.ProcessEnv): Controls & { db: string; port: number } {
  const { data, error } = environment.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (!data) throw new Error(error.issues.map(({ path, message }) => `${path.join()}: ${message}.`).join(" "));
  return {
    db: data.CLINIC_DB,
    port: data.CLINIC_PORT,
    latencySecs: data.CLINIC_LATENCY_SECS,
    fault: data.CLINIC_FAULT,
  };
}
