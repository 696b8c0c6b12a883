import { randomBytes } from "node:crypto";
import Database from "libsql";
import { PHYSICIANS, type Physician } from "../api.js";
import { addDays, isWeekend } from "./calendar.js";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS patients (id TEXT PRIMARY KEY, name TEXT, born TEXT, phone TEXT UNIQUE);
  CREATE TABLE IF NOT EXISTS slots (id TEXT PRIMARY KEY, physician TEXT, date TEXT, time TEXT);
  CREATE TABLE IF NOT EXISTS bookings (
    slot_id TEXT PRIMARY KEY, patient_id TEXT, type TEXT, confirmation TEXT, idempotency_key TEXT UNIQUE
  );
  CREATE TABLE IF NOT EXISTS texts (idempotency_key TEXT UNIQUE, phone TEXT, body TEXT);`;

/** All made up. */
const PATIENTS = [
  ["Maria Garcia", "1985-03-04", "555-0142"],
  ["John Miller", "1972-11-23", "555-0117"],
  ["Sarah Johnson", "1990-07-12", "555-0163"],
  ["David Brown", "1958-01-30", "555-0128"],
  ["Emily Wilson", "2001-09-15", "555-0179"],
  ["Steven Clark", "1966-05-08", "555-0154"],
];

const HOURS: Record<Physician, string[]> = {
  Lee: ["09:00", "11:30", "14:30"],
  Patel: ["10:00", "13:00", "16:00"],
  Okafor: ["08:30", "12:00", "15:30"],
};
const DAYS_AHEAD = 56;

export type Sql = <Row>(statement: string, ...values: (string | null)[]) => Row[];

/** Opens the clinic's records, and tops its weekdays up with slots for eight weeks from `today`. */
export function openDatabase(path: string, today: string): { sql: Sql; close(): void } {
  const db = new Database(path);
  const sql: Sql = <Row>(statement: string, ...values: unknown[]) => db.prepare(statement).all(values) as Row[];
  db.exec(SCHEMA);
  db.transaction(() => {
    for (const patient of PATIENTS) {
      // A new database has new ids, so the journal never takes a booking in it for one made before a restart.
      sql("INSERT OR IGNORE INTO patients VALUES (?, ?, ?, ?)", `pat_${randomBytes(6).toString("hex")}`, ...patient);
    }
    const dates = Array.from({ length: DAYS_AHEAD }, (_, days) => addDays(today, days));
    for (const date of dates.filter((each) => !isWeekend(each))) {
      for (const physician of PHYSICIANS) {
        for (const time of HOURS[physician]) {
          const id = `slot_${`${date}${time}`.replace(/\D/g, "")}_${physician.toLowerCase()}`;
          sql("INSERT OR IGNORE INTO slots VALUES (?, ?, ?, ?)", id, physician, date, time);
        }
      }
    }
  })();
  return { sql, close: () => db.close() };
}
