import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterEach, expect, test } from "@jest/globals";
import { matchName } from "../../bots/clinic/backend/names.js";
import { startBackend } from "../../bots/clinic/backend/server.js";
import type { BackendOptions } from "../../bots/clinic/backend/server.js";
import { settingsFrom } from "../../bots/clinic/backend/settings.js";
import { ClinicClient } from "../../bots/clinic/client.js";

const MONDAY_NOON = new Date(2027, 2, 8, 12, 15);
const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

async function clinicOn(options: BackendOptions = {}) {
  const backend = await startBackend({ now: () => MONDAY_NOON, ...options });
  cleanups.push(() => backend.close());
  const clinic = new ClinicClient(backend.url);
  const maria = (await clinic.findPatient("Maria Garcia", "1985-03-04"))!.id;
  const { slots } = await clinic.openings({ physician: "Lee", type: "routine" });
  const request = { patientId: maria, slotId: slots[0]!.id, type: "routine" } as const;
  return { url: backend.url, clinic, maria, slots, request };
}

test.each([
  ["maria garcia.", "Maria Garcia"],
  ["María Garsia", "Maria Garcia"],
  ["Mariah Garcea", "Maria Garcia"],
  ["M-A-R-I-A G-A-R-C-I-A", "Maria Garcia"],
  ["Stephen Clarke", "Steven Clark"],
  ["Jon Millar", "John Miller"],
  ["Maria", undefined],
  ["Maria Gomez", undefined],
  ["", undefined],
])("the name %j matches %s", (heard, name) => {
  expect(matchName(heard, [{ name: "Maria Garcia" }, { name: "Steven Clark" }, { name: "John Miller" }])?.name).toBe(
    name,
  );
});

test("twins whose names sound alike are told apart by spelling, or not at all", () => {
  const twins = [{ name: "Maria Garcia" }, { name: "Mario Garcia" }];
  expect([matchName("Mario Garcia", twins), matchName("Mariah Garcia", twins)]).toEqual([twins[1], undefined]);
});

test("a patient is found only with the exact birth date", async () => {
  const { clinic, maria } = await clinicOn();
  expect(await clinic.findPatient("Mariah Garsia", "1985-03-04")).toEqual({ id: maria, name: "Maria Garcia" });
  expect(await clinic.findPatient("Maria Garcia", "1985-04-03")).toBeNull();
});

test("offers three slots from tomorrow, or from now if urgent, and the next one after a closed day", async () => {
  const { clinic, slots } = await clinicOn();
  expect(slots).toMatchObject(
    ["09:00", "11:30", "14:30"].map((time) => ({ physician: "Lee", date: "2027-03-09", time })),
  );
  expect((await clinic.openings({ type: "urgent" })).slots[0]).toMatchObject({ date: "2027-03-08", time: "13:00" });
  expect(await clinic.openings({ type: "routine", from: "2027-03-13", to: "2027-03-14" })).toMatchObject({
    slots: [],
    next: { date: "2027-03-15", time: "08:30" },
  });
  expect(await clinic.openings({ type: "routine", from: "2028-01-01" })).toEqual({ slots: [] });
});

test("a key books once, and cannot be used for another booking", async () => {
  const { clinic, maria, slots, request } = await clinicOn();
  const [first, ...rest] = await Promise.all(
    ["k", "k", "other"].map((key) => clinic.book(request, { idempotencyKey: key })),
  );
  expect(first).toEqual({ confirmation: expect.stringMatching(/^\d{6}$/), slot: slots[0] });
  expect(rest).toEqual([first, first]);
  await clinic.book({ ...request, slotId: slots[1]!.id }, { idempotencyKey: "k2" });
  await expect(clinic.book({ ...request, slotId: slots[2]!.id }, { idempotencyKey: "k2" })).rejects.toThrow("422");
  await expect(clinic.book(request, {})).rejects.toThrow("400");
  expect((await clinic.bookingsOf(maria)).bookings).toHaveLength(2);
});

test("of two patients who race for a slot, one is offered the next", async () => {
  const { clinic, slots, request } = await clinicOn();
  const john = { ...request, patientId: (await clinic.findPatient("John Miller", "1972-11-23"))!.id };
  const results = await Promise.all(
    [request, john].map((each) => clinic.book(each, { idempotencyKey: each.patientId })),
  );
  expect(results.filter((result) => "gone" in result)).toEqual([{ gone: true, next: slots[1] }]);
  expect((await clinic.openings({ physician: "Lee", type: "routine" })).slots[0]).toEqual(slots[1]);
});

test("a slot whose time has passed is gone", async () => {
  let now = MONDAY_NOON;
  const { clinic, request } = await clinicOn({ now: () => now });
  now = new Date(2027, 2, 9, 9, 1);
  expect(await clinic.book(request, { idempotencyKey: "k" })).toMatchObject({ gone: true });
});

test("a booking is in doubt while it hangs, and has failed once its client has given up", async () => {
  const { clinic, maria, request } = await clinicOn();
  await clinic.controls({ fault: "error" });
  await expect(clinic.book(request, { idempotencyKey: "k" })).rejects.toThrow("503");
  const until = async (count: number) => {
    while ((await clinic.bookingsOf(maria)).failedKeys.length !== count);
  };
  await until(1);
  await clinic.controls({ fault: "hang" });
  const giveUp = new AbortController();
  const hanging = clinic.book(request, { idempotencyKey: "k", signal: giveUp.signal }).catch(() => "aborted");
  await until(0);
  giveUp.abort();
  expect(await hanging).toBe("aborted");
  await until(1);
  expect(await clinic.bookingsOf(maria)).toEqual({ bookings: [], failedKeys: ["k"] });
});

test("latency holds the main requests, and not what a read-back, reconcile or the page needs", async () => {
  const { clinic, maria, request } = await clinicOn();
  await clinic.controls({ latencySecs: 60 });
  const slow = [
    clinic.findPatient("Maria Garcia", "1985-03-04"),
    clinic.openings({ type: "routine" }),
    clinic.book(request, { idempotencyKey: "k" }),
  ];
  const quick = async () => [await clinic.preview(request), await clinic.bookingsOf(maria), await clinic.outbox()];
  expect(await Promise.race([...slow, quick()])).toMatchObject([{ patient: { id: maria } }, { bookings: [] }, []]);
});

test.each([
  ["/patients/search", '{"name":"Maria Garcia","born":"March 4 1985"}', 400, "Missing or wrong: born"],
  ["/patients/search", '{"name":"Maria Garcia', 400, "The body is not JSON"],
  ["/patients/search", JSON.stringify({ name: "Maria".repeat(4000) }), 413, "Send at most 16384 bytes"],
  ["/controls", '{"fault":"fire"}', 400, "Missing or wrong: fault"],
  ["/bookings/preview", '{"patientId":"\' OR 1 --","slotId":"x","type":"routine"}', 404, "No such patient"],
  ["/Maria", "{}", 404, "No such route"],
])("a bad request to %s is told why, and not quoted (%#)", async (path, body, status, error) => {
  const { url } = await clinicOn();
  const response = await fetch(url + path, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  expect([response.status, await response.json()]).toEqual([status, { error }]);
});

test("a file keeps its patients and bookings, and is topped up with slots at the next start", async () => {
  const folder = mkdtempSync(join(tmpdir(), "clinic-"));
  cleanups.push(() => rmSync(folder, { recursive: true }));
  const db = join(folder, "clinic.db");
  const before = await clinicOn({ db });
  const booking = await before.clinic.book(before.request, { idempotencyKey: "k" });
  await cleanups.pop()!();
  const after = await clinicOn({ db, now: () => new Date(2028, 0, 3) });
  expect((await after.clinic.bookingsOf(after.maria)).bookings).toEqual([booking]);
  expect(after.slots[0]).toMatchObject({ date: "2028-01-04" });
});

test("a new database has new patient ids, so that an old journal's keys do not match", async () => {
  expect((await clinicOn()).maria).not.toBe((await clinicOn()).maria);
});

test("a wrong setting is named", () => {
  expect(() => settingsFrom({ CLINIC_FAULT: "fire" })).toThrow(/^CLINIC_FAULT: must be one of: none, error/);
  expect(() => settingsFrom({ CLINIC_LATENCY_SECS: "slow" })).toThrow(/^CLINIC_LATENCY_SECS: must be a number/);
});

test("it runs as a process of its own", async () => {
  const child = spawn(process.execPath, ["node_modules/.bin/jiti", "bots/clinic/backend/main.ts"], {
    env: { ...process.env, CLINIC_LATENCY_SECS: "0.2", CLINIC_FAULT: "answer lost", CLINIC_DB: "" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  cleanups.push(() => child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  expect(await new ClinicClient(line.replace("CLINIC_URL=", "")).controls()).toEqual({
    latencySecs: 0.2,
    fault: "answer lost",
  });
});
