import { beforeAll, expect, test } from "@jest/globals";
import { sayDigits } from "holdline/speech";
import { saySlot } from "../../bots/clinic/wording.js";
import { bookings } from "./bookings.js";
import { picker } from "./phone.js";
import { ringClinic } from "./shipped-bots.js";

beforeAll(() => picker.prepare!(), 300_000);

const isBooking = ([tool]: [string, unknown]) => tool === "book_appointment";

test.each(bookings)("books with $title", async ({ lines, calls, hears = {}, clinic }) => {
  const { phone, finish } = await ringClinic(clinic);
  await phone.says(...lines);
  const { booked, texts } = await finish();

  expect(phone.ran.filter((call) => !isBooking(call))).toEqual(calls.filter((call) => !isBooking(call)));
  expect(
    booked.map(({ name, slot, type }) => ({ name, slot: `${slot.date} ${slot.time} ${slot.physician}`, type })),
  ).toEqual(calls.filter(isBooking).map(([, booking]) => booking));
  expect(texts).toHaveLength(booked.length);

  for (const { name, slot, type, confirmation } of booked) {
    const confirmed = phone.answers.findIndex((answer) => answer.includes(sayDigits(confirmation)));
    expect(phone.answers[confirmed - 1]).toContain(`${type} visit for ${name}, on ${saySlot(slot)}. Shall I book it?`);
  }
  for (const [at, pattern] of Object.entries(hears)) expect(phone.answers[Number(at)]).toMatch(pattern);
  expect(phone.answers.join(" ")).not.toMatch(/pat_|slot_/);
});

test.each([
  "I want to reschedule my appointment on Tuesday to Friday.",
  "Can I move my Tuesday appointment with Doctor Patel to next week?",
  "cancel my appointment with doctor lee on friday",
  "I can't come on Thursday at two thirty.",
])("sends %j to the front desk", async (line) => {
  const { phone, transfers, finish } = await ringClinic({ frontDesk: "+12025550100" });
  expect(await phone.says(line)).toMatch(/front desk.*put you through/);
  expect((await finish()).booked).toEqual([]);
  expect(phone.ran).toEqual([["front_desk", {}]]);
  expect(transfers).toEqual(["+12025550100"]);
});

test("books nothing after a no, and a later yes does not bring the booking back", async () => {
  const { phone, finish } = await ringClinic();
  await phone.says("Is Doctor Lee free on Tuesday?", "Nine.", "Maria Garcia.", "March fourth, 1985.", "Yes.");
  expect(await phone.says("No, I don't want to book it.")).toMatch(/won't do that/);
  expect(await phone.says("Yes.")).not.toMatch(/book it/);
  expect((await finish()).booked).toEqual([]);
});

test("takes a new request after the only slot on offer was booked", async () => {
  const { phone, finish } = await ringClinic({ fault: "slot taken" });
  await phone.says("Is Doctor Lee free on Tuesday?", "Nine.", "Maria Garcia.", "March fourth, 1985.", "Yes.");
  await phone.says("Yes.", "Yes, please.", "Yes.");
  expect(await phone.says("Is Doctor Patel free on Friday?")).toMatch(/Friday.*Patel|Patel.*Friday/);
  expect((await finish()).booked).toHaveLength(1);
});
