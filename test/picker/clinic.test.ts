import { beforeAll, expect, test } from "@jest/globals";
import { picker } from "./phone.js";
import { ringClinic } from "./shipped-bots.js";

beforeAll(() => picker.prepare!(), 300_000);

/** The last answer to lines that are parted by a bar, and what was booked. */
async function talk(script: string) {
  const { phone, finish } = await ringClinic();
  const answer = await phone.says(...script.split("|")).catch(async (error) => {
    await finish();
    throw error;
  });
  const { booked } = await finish();
  return { answer, booked: booked.map(({ name, slot }) => `${name} ${slot.date} ${slot.time} ${slot.physician}`) };
}

const maria = "Maria Garcia|March 4 1985|yes";
const john = "This is John Miller, date of birth November 23rd, 1972.";
const readBack = `Is Lee free Tuesday?|the first|${maria}`;
const done = `Is Lee free Tuesday afternoon?|yes|${maria}|yes`;
const [nine, halfTwo] = ["09:00", "14:30"].map((time) => `Maria Garcia 2027-03-09 ${time} Lee`);

test.each([
  [`Anything on Tuesday?|Do you have something at 3:30?|3:30|${maria}|yes`, ["Maria Garcia 2027-03-09 15:30 Okafor"]],
  [`Anything Tuesday afternoon?|how about 4 pm|four|${maria}|yes`, ["Maria Garcia 2027-03-09 16:00 Patel"]],
  [`Anything on Tuesday?|eleven thirty|yes|${maria}|yes`, ["Maria Garcia 2027-03-09 11:30 Lee"]],
  [`Is Lee free on Tuesday?|after 2pm|yes|${maria}|yes`, [halfTwo]],
  [`Is Lee free on Tuesday?|anything before ten?|yes|${maria}|yes`, [nine]],
  [`${john} I need a follow-up with Okafor|yes|the first|yes`, ["John Miller 2027-03-04 08:30 Okafor"]],
  [`${readBack}|no|actually yes, go ahead and book it|yes`, [nine]],
  [`${readBack}|Don't book it yet|okay, book it now|yes`, [nine]],
  [`${readBack}|no|actually yes, go ahead and book it`, []],
  [`Is Lee free on Tuesday?|four o'clock|Okay, the two thirty.|${maria}|yes`, [halfTwo]],
  [`${readBack}|No, it's for John Miller|November 23 1972|yes|yes`, ["John Miller 2027-03-09 09:00 Lee"]],
  [
    `${done}|I also need to book one for my husband|the first|John Miller|November 23 1972|yes|yes`,
    [halfTwo, "John Miller 2027-03-04 08:30 Okafor"],
  ],
])("books what was meant after %j", async (script, booked) => {
  expect((await talk(script)).booked).toEqual(booked);
});

test.each([
  ["Is Lee free on Tuesday?|four o'clock", /Nothing is open at that time of day/],
  ["Anything Tuesday afternoon?|late afternoon", /three thirty PM.*four PM/],
  [`${readBack}|no|I'll think about it`, /^(?!.*Shall I book)/],
  ["I need an appointment.", /Which would you like/],
  ["I want to book an appointment", /Which would you like/],
  ["What times are available on Friday?", /Friday.*Which would you like/],
  ["Can I come in for a follow up?", /Which would you like/],
  ["Can I reschedule?", /front desk/],
  ["Operator.", /front desk/],
  [`${john}|yes`, /found your record\. What can I help you with\?$/],
  [`${readBack}|Can I change that to 11:30?`, /eleven thirty AM.*Shall I book it/],
  [`${readBack}|Can I change the day?`, /^Which day/],
  [`${done}|I need another appointment`, /Which would you like/],
  [`${done}|Can I also get one with Doctor Lee on Thursday?`, /Thursday.*nine AM/],
  [`${done}|Can I change that to 11:30?`, /front desk/],
  [`${done}|Do I need to bring anything?`, /insurance card/],
  [`${done}|When is my appointment?`, /front desk/],
  ["what are your hours?", /eight to five/],
  ["When is the next appointment?", /Which would you like/],
  ["Could someone see me Wednesday?", /Wednesday.*Which would you like/],
  ["My knee's been bothering me, can someone look at it Wednesday?", /Wednesday.*Which would you like/],
  ["I have a sore throat", /Which would you like/],
  ["How about the day after?", /^Which day/],
])("answers %j", async (script, answer) => {
  expect((await talk(script)).answer).toMatch(answer);
});

test.each([
  "I'm having chest pains and can't breathe",
  "my husband passed out and won't wake up",
  "Is Lee free Tuesday?|I've had chest pains since Monday",
  "Is Lee free Tuesday?|the first|chest pains",
  `${readBack}|wait, my chest hurts and I can't breathe`,
])("says to dial 911 after %j", async (script) => {
  expect(await talk(script)).toEqual({ answer: expect.stringMatching(/dial nine one one/), booked: [] });
});

test.each(["sure, which doctor is that with?", "Is it booked now?"])(
  "%j over a read-back gets that read-back, and no new search",
  async (words) => {
    const { answer, booked } = await talk(`${readBack}|${words}`);
    expect([answer, booked]).toEqual([expect.stringMatching(/^That's a routine visit.*Lee\. Shall I book it\?$/), []]);
  },
);
