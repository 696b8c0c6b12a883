import Database from "libsql";
import { PHYSICIANS, type Physician } from "../api.js";
import { addDays, isWeekend } from "./calendar.js";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS patients (id TEXT PRIMARY KEY, name TEXT, born TEXT, phone TEXT);
  CREATE TABLE IF NOT EXISTS slots (id TEXT PRIMARY KEY, physician TEXT, date TEXT, time TEXT);
  CREATE TABLE IF NOT EXISTS bookings (
    slot_id TEXT PRIMARY KEY, patient_id TEXT, type TEXT, confirmation TEXT, idempotency_key TEXT UNIQUE
  );
  CREATE TABLE IF NOT EXISTS texts (idempotency_key TEXT UNIQUE, phone TEXT, body TEXT);`;

/** All made up. */
const PATIENTS = [
  ["pat_7c41", "Maria Garcia", "1985-03-04", "555-0142"],
  ["pat_2e98", "John Miller", "1972-11-23", "555-0117"],
  ["pat_b365", "Sarah Johnson", "1990-07-12", "555-0163"],
  ["pat_90fa", "David Brown", "1958-01-30", "555-0128"],
  ["pat_d1d7", "Emily Wilson", "2001-09-15", "555-0179"],
  ["pat_48ac", "Steven Clark", "1966-05-08", "555-0154"],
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
    for (const patient of PATIENTS) sql("INSERT OR IGNORE INTO patients VALUES (?, ?, ?, ?)", ...patient);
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
