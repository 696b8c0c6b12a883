import { beforeAll, expect, test } from "@jest/globals";
import { picker } from "./phone.js";
import { ringClinic } from "./shipped-bots.js";

beforeAll(() => picker.prepare!(), 300_000);

const tuesday = "Is Doctor Lee free on Tuesday?";
const maria = ["Maria Garcia.", "March fourth, 1985.", "Yes."];

async function bookedAfter(talk: (phone: any) => Promise<unknown>, options = {}) {
  const { phone, finish } = await ringClinic(options);
  await talk(phone);
  return (await finish()).booked.map(({ slot }) => `${slot.date} ${slot.time} ${slot.physician}`);
}

test("takes a pick that cuts the offer short", async () => {
  const booked = await bookedAfter(async (phone) => {
    await phone.call.says(tuesday);
    await phone.call.clock.advance(4000);
    expect(await phone.says("Nine is fine for me.")).not.toContain("Which would you like");
    await phone.says(...maria, "Yes.");
  });
  expect(booked).toEqual(["2027-03-09 09:00 Lee"]);
});

test("changes a search that is still running", async () => {
  const talk = async (phone: any) => {
    await phone.call.says(tuesday);
    await phone.call.clock.advance(2000);
    expect(await phone.says("Sorry, I meant Friday.")).toMatch(/^On Friday, March fifth, Doctor Lee/);
    await phone.says("The last one.", ...maria, "Yes.");
  };
  expect(await bookedAfter(talk, { searchSecs: [4] })).toEqual(["2027-03-05 14:30 Lee"]);
});

test("applies a correction that was made over the read-back", async () => {
  const booked = await bookedAfter(async (phone) => {
    await phone.says(tuesday, "Nine.", ...maria.slice(0, 2));
    await phone.call.says("Yes.");
    await phone.call.clock.advance(6000);
    expect(await phone.says("No wait, the two thirty.")).toMatch(/two thirty PM with Doctor Lee. Shall I book it\?$/);
    await phone.says("Yes.");
  });
  expect(booked).toEqual(["2027-03-09 14:30 Lee"]);
});

test("answers a question that came with the yes, and then asks again", async () => {
  const booked = await bookedAfter(async (phone) => {
    await phone.says(tuesday, "Nine.", ...maria);
    expect(await phone.says("Yes. Do you take insurance?")).toMatch(/^The front desk.*Shall I book it\?$/);
    expect(await phone.says("Yes.")).toMatch(/^You're booked/);
  });
  expect(booked).toEqual(["2027-03-09 09:00 Lee"]);
});

test("still books once the start of a long call has been summarised", async () => {
  const booked = await bookedAfter(async (phone) => {
    await phone.says("My name is Maria Garcia.", ...maria.slice(1));
    const summarised = () => phone.call.requests.at(-1).messages[1].role === "system";
    for (let day = 8; day < 40 && !summarised(); day++)
      await phone.says(`Is Doctor Lee free on April ${(day % 20) + 1}?`);
    expect(summarised()).toBe(true);
    expect(await phone.says("Is Doctor Lee free on March ninth?", "Nine.")).toBe("What is your full name?");
    await phone.says(...maria, "Yes.");
  });
  expect(booked).toEqual(["2027-03-09 09:00 Lee"]);
}, 120_000);
