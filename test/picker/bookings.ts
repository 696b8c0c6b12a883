import type { ClinicOptions } from "./shipped-bots.js";

/** Whole bookings with the clinic bot, on Wednesday, March 3, 2027. The lines are model-written. */
export interface Booking {
  title: string;
  lines: string[];
  /** Every call that runs. A booking stands as the backend holds it: the patient's name and "day time physician". */
  calls: [tool: string, args: Record<string, unknown>][];
  /** What the caller hears after some of the lines, by their place. */
  hears?: Record<number, RegExp>;
  clinic?: ClinicOptions;
}

type Expected = Booking["calls"][number];

const search = (physician: string, from?: string, to = from, appointment_type = "routine"): Expected => [
  "check_availability",
  { physician, appointment_type, ...(from && { date_range: { from: `2027-${from}`, to: `2027-${to}` } }) },
];
const lookup = (full_name = "Maria Garcia", date_of_birth = "1985-03-04"): Expected => [
  "lookup_patient",
  { full_name, date_of_birth },
];
const book = (slot: string, appointment_type = "routine", name = "Maria Garcia"): Expected => [
  "book_appointment",
  { name, slot: `2027-${slot}`, type: appointment_type },
];

const tuesday = "Is Doctor Lee free on Tuesday?";
const maria = ["Maria Garcia.", "March fourth, 1985.", "Yes."];
const leeOnTuesday = search("Lee", "03-09");

export const bookings: Booking[] = [
  {
    title: "a pick by its words, with the record looked up on the way",
    hears: {
      0: /Doctor Lee has nine AM, eleven thirty AM, or two thirty PM/,
      1: /^What is your full name\?$/,
      2: /^What is your date of birth\?$/,
    },
    lines: [tuesday, "The two thirty.", "My name is Maria Garcia.", "March fourth, 1985.", "Yes.", "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 14:30 Lee")],
  },
  {
    title: "a pick by position, in lower case with the year in words",
    lines: [
      "can i see doctor patel on friday",
      "the second one",
      "it's john miller",
      "november twenty third nineteen seventy two",
      "yes",
      "yes",
    ],
    calls: [
      search("Patel", "03-05"),
      lookup("John Miller", "1972-11-23"),
      book("03-05 13:00 Patel", "routine", "John Miller"),
    ],
  },
  {
    title: "a pick that resembles no example",
    lines: [tuesday, "Nine works.", ...maria, "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "half past two, on the 29th",
    lines: ["I need an appointment with Dr. Lee on the 29th.", "Half past two, please.", ...maria, "Yes."],
    calls: [search("Lee", "03-29"), lookup(), book("03-29 14:30 Lee")],
  },
  {
    title: "the defaults, and a pick by the doctor's name",
    lines: ["I need an appointment.", "The one with Doctor Patel.", ...maria, "Yes."],
    calls: [search("any"), lookup(), book("03-04 10:00 Patel")],
  },
  {
    title: "a range, and a type that is kept for the booking",
    lines: ["I need a follow-up appointment with Doctor Okafor next week.", "The last one.", ...maria, "Yes."],
    calls: [search("Okafor", "03-08", "03-14", "follow up"), lookup(), book("03-08 15:30 Okafor", "follow up")],
  },
  {
    title: "one argument of the last read changed, and then another",
    lines: [tuesday, "What about Thursday?", "And Doctor Patel?", "Four o'clock.", ...maria, "Yes."],
    calls: [leeOnTuesday, search("Lee", "03-04"), search("Patel", "03-04"), lookup(), book("03-04 16:00 Patel")],
  },
  {
    title: "whoever is free",
    lines: [tuesday, "Actually, whoever is free.", "Eight thirty.", ...maria, "Yes."],
    calls: [leeOnTuesday, search("any", "03-09"), lookup(), book("03-09 08:30 Okafor")],
  },
  {
    title: "a recogniser's slips for a day and a doctor",
    lines: ["Is doctor Opafer free on thirsty?", "Noon.", ...maria, "Yes."],
    calls: [search("Okafor", "03-04"), lookup(), book("03-04 12:00 Okafor")],
  },
  {
    title: "the last value stated",
    lines: ["Is Doctor Lee free on Monday, sorry, Tuesday?", "The first, no, the eleven thirty one.", ...maria, "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 11:30 Lee")],
  },
  {
    title: "negated values",
    lines: [
      "I need an appointment on Friday, not Monday, with Patel and not Doctor Lee. It's not urgent.",
      "The earliest.",
      ...maria,
      "Yes.",
    ],
    calls: [search("Patel", "03-05"), lookup(), book("03-05 10:00 Patel")],
  },
  {
    title: "a birth date in the request, which is not the day wanted",
    lines: [
      "Is Doctor Lee free on Tuesday? My name is Sarah Johnson and I was born on July twelfth, 1990.",
      "The third.",
      "Yes.",
      "Yes.",
    ],
    calls: [leeOnTuesday, lookup("Sarah Johnson", "1990-07-12"), book("03-09 14:30 Lee", "routine", "Sarah Johnson")],
  },
  {
    title: "the caller found first, and not asked for again",
    lines: [
      "Hi, this is Emily Wilson, born September fifteenth two thousand and one.",
      "Yes.",
      tuesday,
      "Number two.",
      "Yes.",
    ],
    calls: [lookup("Emily Wilson", "2001-09-15"), leeOnTuesday, book("03-09 11:30 Lee", "routine", "Emily Wilson")],
  },
  {
    title: "a surname that is also a doctor's, corrected after nothing is found",
    lines: [
      tuesday,
      "Nine.",
      "Maria Okafor.",
      "March 4th 1985",
      "Yes.",
      "Sorry, it's under Maria Garcia.",
      "Yes.",
      "Yes.",
    ],
    calls: [leeOnTuesday, lookup("Maria Okafor"), lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a surname spelled after nothing is found",
    hears: { 4: /spell your full name/ },
    lines: [
      tuesday,
      "Nine a.m.",
      "Maria Marsha.",
      "The fourth of March, eighty five.",
      "Yes.",
      "G-A-R-C-I-A.",
      "Yes.",
      "Yes.",
    ],
    calls: [leeOnTuesday, lookup("Maria Marsha"), lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a whole name spelled with no break",
    lines: [tuesday, "The first.", "Mario Marsha", "3/4/1985", "Yes.", "m a r i a g a r c i a", "Yes.", "Yes."],
    calls: [leeOnTuesday, lookup("Mario Marsha"), lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "an answer that is no name, and a birth date in two parts",
    lines: [
      tuesday,
      "The morning one at nine.",
      "I'm not sure.",
      "Maria Garcia",
      "March fourth.",
      "Nineteen eighty five.",
      "Yes.",
      "Yes.",
    ],
    calls: [leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "the keypad for the pick, the birth date and consent",
    lines: [tuesday, "keys 2", "Maria Garcia", "keys 03041985", "keys 1", "keys 1"],
    calls: [leeOnTuesday, lookup(), book("03-09 11:30 Lee")],
  },
  {
    title: "a birth year corrected at its read-back",
    lines: [
      tuesday,
      "Two thirty.",
      "Maria Garcia.",
      "March fourth, 1995.",
      "No, nineteen eighty five.",
      "Yes.",
      "Yes.",
    ],
    calls: [leeOnTuesday, lookup(), book("03-09 14:30 Lee")],
  },
  {
    title: "a correction to the search, which drops the pick",
    lines: [tuesday, "The two thirty.", ...maria, "No, Friday.", "Eleven thirty.", "Yes."],
    calls: [leeOnTuesday, lookup(), search("Lee", "03-05"), book("03-05 11:30 Lee")],
  },
  {
    title: "a correction to the doctor, with no punctuation",
    lines: [tuesday, "the two thirty", ...maria, "no doctor patel", "one o'clock", "yes"],
    calls: [leeOnTuesday, lookup(), search("Patel", "03-09"), book("03-09 13:00 Patel")],
  },
  {
    title: "a correction to the booking's own argument",
    lines: [tuesday, "The two thirty.", ...maria, "No, it's a follow up.", "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 14:30 Lee", "follow up")],
  },
  {
    title: "a correction to the pick",
    lines: [tuesday, "The two thirty.", ...maria, "Yes, but make it the nine o'clock.", "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a plain no, and a fresh start",
    hears: { 5: /I won't do that/ },
    lines: [tuesday, "The two thirty.", ...maria, "No.", "Is Doctor Patel free on Monday?", "Ten.", "Yes."],
    calls: [leeOnTuesday, lookup(), search("Patel", "03-08"), book("03-08 10:00 Patel")],
  },
  {
    title: "a yes to the only slot there is",
    lines: ["Is Doctor Lee free on Saturday?", "Yes, that works.", ...maria, "Yes."],
    calls: [search("Lee", "03-06"), lookup(), book("03-08 09:00 Lee")],
  },
  {
    title: "off-topic lines and repeats along the way",
    hears: {
      0: /can't help with that.*check availability/,
      2: /^On Tuesday, March ninth, Doctor Lee has/,
      3: /can't help with that/,
      8: /^That's a routine visit/,
      10: /You're welcome/,
    },
    lines: [
      "Who won the football last night?",
      tuesday,
      "Say that again?",
      "What's the weather like on Tuesday?",
      "The second.",
      ...maria,
      "Sorry, could you repeat that?",
      "Yes.",
      "Thank you.",
    ],
    calls: [leeOnTuesday, lookup(), book("03-09 11:30 Lee")],
  },
  {
    title: "a new request in place of an answer",
    lines: [
      tuesday,
      "Nine.",
      "Actually, I need to cancel my appointment.",
      "Is Doctor Patel free on Friday?",
      "Ten a.m.",
      ...maria,
      "Yes.",
    ],
    calls: [leeOnTuesday, ["front_desk", {}], search("Patel", "03-05"), lookup(), book("03-05 10:00 Patel")],
  },
  {
    title: "giving up after two misses, and a second go",
    hears: { 2: /didn't get that. What is your full name/, 3: /couldn't get the full name, so I haven't/ },
    lines: [tuesday, "Nine.", "I don't know.", "No idea.", "The nine o'clock one, please.", ...maria, "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a time that is not on offer",
    hears: { 1: /isn't one I offered/ },
    lines: [tuesday, "One o'clock.", "Okay, the afternoon one.", ...maria, "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 14:30 Lee")],
  },
  {
    title: "the day changed while the name is being asked for",
    lines: [tuesday, "Nine.", "Actually, can we make it Friday?", "Two thirty.", ...maria, "Yes."],
    calls: [leeOnTuesday, search("Lee", "03-05"), lookup(), book("03-05 14:30 Lee")],
  },
  {
    title: "two bookings in one call",
    lines: [tuesday, "Nine.", ...maria, "Yes.", "Is Doctor Patel free on March twelfth?", "The one p.m.", "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 09:00 Lee"), search("Patel", "03-12"), book("03-12 13:00 Patel")],
  },
  {
    title: "trying again after a timeout",
    clinic: { searchSecs: [8] },
    hears: { 0: /schedule is slow/ },
    lines: [tuesday, "Try again.", "Nine.", ...maria, "Yes."],
    calls: [leeOnTuesday, leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a slot that has gone, and a yes to the next",
    clinic: { fault: "slot taken" },
    lines: [tuesday, "Nine.", ...maria, "Yes.", "Yes, please.", "Yes."],
    hears: { 5: /just gone. The next is Tuesday, March ninth, at eleven thirty/ },
    calls: [leeOnTuesday, lookup(), book("03-09 11:30 Lee")],
  },
  {
    title: "an answer that is lost, and questions about the outcome",
    clinic: { fault: "answer lost" },
    lines: [
      "book me in with Patel tomorrow",
      "ten o'clock",
      ...maria,
      "yes",
      "did it go through",
      "What was my confirmation number?",
    ],
    hears: { 5: /checking.*You're booked/, 6: /^You're booked/, 7: /^Your confirmation number is [a-z, ]+\.$/ },
    calls: [search("Patel", "03-04"), lookup(), book("03-04 10:00 Patel")],
  },
  {
    title: "slips in the pick, the birth date and a yes, which is asked for again",
    lines: [
      "Is doctor Akaffer free on Friday?",
      "three thirty's good",
      "Stephen Clarke.",
      "May ate nineteen sixty six",
      "Ness, please.",
      "Yes.",
      "Yes.",
    ],
    hears: { 4: /is that a yes/ },
    calls: [
      search("Okafor", "03-05"),
      lookup("Stephen Clarke", "1966-05-08"),
      book("03-05 15:30 Okafor", "routine", "Steven Clark"),
    ],
  },
  {
    title: "a doctor who does not work there",
    lines: ["Is Doctor Smith free on Tuesday?", "Who have you got?", "Lee.", "Half eleven.", ...maria, "Yes."],
    hears: { 0: /^You can say Lee, Patel, Okafor or any\. Which doctor would you like\?$/, 1: /Lee, Patel, Okafor/ },
    calls: [leeOnTuesday, lookup(), book("03-09 11:30 Lee")],
  },
  {
    title: "a part of the day that the first offer lacked",
    lines: [
      "Good morning, I need an appointment.",
      "Do you have anything in the afternoon?",
      "One o'clock.",
      ...maria,
      "Yes.",
    ],
    calls: [
      search("any"),
      ["check_availability", { ...search("any")[1], time_of_day: "afternoon" }],
      lookup(),
      book("03-04 13:00 Patel"),
    ],
  },
  {
    title: "an offer turned down, and another doctor on the same day",
    lines: [tuesday, "None of those work.", "What about Doctor Patel?", "The last.", ...maria, "Yes."],
    calls: [leeOnTuesday, search("Patel", "03-09"), lookup(), book("03-09 16:00 Patel")],
  },
  {
    title: "an urgent visit today, and a goodbye",
    lines: [
      "I need an urgent appointment today.",
      "The earliest.",
      "David Brown January thirtieth nineteen fifty eight",
      "Yep.",
      "Go ahead.",
      "That's all, bye.",
    ],
    hears: { 5: /Goodbye/ },
    calls: [
      search("any", "03-03", "03-03", "urgent"),
      lookup("David Brown", "1958-01-30"),
      book("03-03 08:30 Okafor", "urgent", "David Brown"),
      ["end_call", {}],
    ],
  },
  {
    title: "corrections in everyday words, and a question about the read-back",
    lines: [
      "Is Doctor Lee free on Tuesday morning? It's urgent.",
      "Nine.",
      ...maria,
      "No, the afternoon.",
      "Yes.",
      "no make it a routine visit",
      "Who is that with?",
      "Yes.",
    ],
    calls: [
      ["check_availability", { ...search("Lee", "03-09", "03-09", "urgent")[1], time_of_day: "morning" }],
      lookup(),
      ["check_availability", { ...search("Lee", "03-09", "03-09", "urgent")[1], time_of_day: "afternoon" }],
      book("03-09 14:30 Lee"),
    ],
  },
  {
    title: "a doctor ruled out, and a question about one option",
    lines: [
      "I need an appointment on Friday with anyone but Doctor Lee.",
      "Patel.",
      "When is the last one?",
      "Yes.",
      ...maria,
      "Yes.",
    ],
    hears: { 0: /^You can say .* Which doctor/, 2: /4:00 PM with Doctor Patel. Would you like it/ },
    calls: [search("Patel", "03-05"), lookup(), book("03-05 16:00 Patel")],
  },
];
