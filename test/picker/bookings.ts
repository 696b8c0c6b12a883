/**
 * Whole bookings with a clinic bot, on Wednesday, March 3, 2027. Each lists the caller's lines and every call that must
 * run. Data only, so that any harness can play it: an id stands as the patient's name or as "day time physician".
 */
export interface Booking {
  title: string;
  lines: string[];
  calls: [tool: string, args: Record<string, unknown>][];
  /** What the backend must do: time out on the first search, or lose this slot once it has been offered. */
  fault?: { searchTimesOut: true } | { taken: string };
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
const book = (slot: string, appointment_type = "routine", patient_id = "Maria Garcia"): Expected => [
  "book_appointment",
  { patient_id, slot_id: `2027-${slot}`, appointment_type },
];

const tuesday = "Is Doctor Lee free on Tuesday?";
const maria = ["Maria Garcia.", "March fourth, 1985.", "Yes."];
const leeOnTuesday = search("Lee", "03-09");

export const bookings: Booking[] = [
  {
    title: "a pick by its words, with the record looked up on the way",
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
    lines: [tuesday, "DTMF: 2", "Maria Garcia", "DTMF: 03041985", "DTMF: 1", "DTMF: 1"],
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
    lines: [tuesday, "Nine.", "I don't know.", "No idea.", "The nine o'clock one, please.", ...maria, "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a time that is not on offer",
    lines: [tuesday, "Four o'clock.", "Okay, the afternoon one.", ...maria, "Yes."],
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
    fault: { searchTimesOut: true },
    lines: [tuesday, "Try again.", "Nine.", ...maria, "Yes."],
    calls: [leeOnTuesday, leeOnTuesday, lookup(), book("03-09 09:00 Lee")],
  },
  {
    title: "a slot that has gone, and a yes to the next",
    fault: { taken: "2027-03-09 09:00 Lee" },
    lines: [tuesday, "Nine.", ...maria, "Yes, please.", "Yes."],
    calls: [leeOnTuesday, lookup(), book("03-09 11:30 Lee")],
  },
];
