import { beforeAll, expect, test } from "@jest/globals";
import { bookings } from "./bookings.js";
import { clinic, patientOf, slotOf } from "./clinic.js";
import { Call, picker } from "./simulation.js";

beforeAll(() => picker.prepare!(), 300_000);

test.each(bookings)("books with $title", async ({ lines, calls, fault }) => {
  const firstSearch = { status: "timeout", say: "That is taking too long. Shall I try again?" } as const;
  const call = new Call(clinic(fault && "searchTimesOut" in fault ? { firstSearch } : fault));
  await call.says(...lines);
  const named = call.ran.map(([tool, args]) => [
    tool,
    args.slot_id ? { ...args, slot_id: slotOf(args.slot_id), patient_id: patientOf(args.patient_id) } : args,
  ]);
  expect(named).toEqual(calls);
  expect(call.proposed).toBeUndefined();
});
