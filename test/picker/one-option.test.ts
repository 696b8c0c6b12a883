import { beforeAll, expect, test } from "@jest/globals";
import { defineBot, notFound, reply, tool } from "holdline";
import { z } from "zod";
import { picker, ring } from "./phone.js";

beforeAll(() => picker.prepare!(), 300_000);

const check = tool({
  name: "check_availability",
  description: "Use when the caller asks when a doctor is free.",
  examples: ["Is Doctor Lee free on Tuesday?"],
  parameters: z.object({ physician: z.enum(["Lee", "Patel"]), day: z.iso.date().optional() }),
  run({ day }) {
    if (day === "2027-03-05") throw notFound("Nothing is open that day. Shall I try the next?");
    return reply("Doctor Lee has Tuesday at two thirty. Does that suit you?", { silent: { slot_id: "s_1" } });
  },
});
const book = tool({
  name: "book_appointment",
  effect: "write",
  description: "Use once the caller has picked a time.",
  examples: ["That works.", "Book it."],
  parameters: z.object({ slot_id: z.string() }),
  issued: ["slot_id"],
  readBack: () => "That's Tuesday at two thirty. Shall I book it?",
  run: () => reply("Booked."),
  reconcile: () => "unknown",
});

test.each([
  ["Is Doctor Lee free?|That works|no|Is Lee free?", /Does that suit you/],
  ["Is Doctor Lee free?|keys 1", /Shall I book it/],
  ["Is Doctor Lee free?|keys 2", /^For which day/],
  ["Is Doctor Lee free on Friday?|yes", /Does that suit you/],
])("a bot that offers one time answers %j", async (script, answer) => {
  const phone = await ring(defineBot({ instructions: "Book visits.", tools: [check, book] }));
  expect(await phone.says(...script.split("|"))).toMatch(answer);
});
