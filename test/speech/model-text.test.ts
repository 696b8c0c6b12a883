import { english } from "holdline";
import { splitSentences, toSpoken } from "holdline/speech";
import { MAX_SPEECH_CHARS, speechParts, SpeechStream } from "../../src/speech/speech-stream.js";
import { cases } from "./rules.js";

const stream = (chunks, rules = english) => {
  const speech = new SpeechStream(rules);
  return [...[...chunks].flatMap((chunk) => speech.push(chunk)), ...speech.flush()];
};
const said = (text, form = "spoken") => {
  const parts = stream([text]);
  expect(stream(text)).toEqual(parts);
  return parts.map((part) => part[form]).join(" ");
};
const pairs = (table) =>
  table
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" => "));

test.each(
  pairs(String.raw`
  *sighs* We are full. => We are full.
  [laughs] That is fine. => That is fine.
  (pauses) We open at nine. => We open at nine.
  Well, *sighs deeply*, we are full. => Well, we are full.
  I think *chuckles* that works. => I think that works.
  That is funny [Laughter]. => That is funny.
  Let me see (long pause) we have one. => Let me see we have one.
  **clears throat** Hello. _smiles warmly_ => Hello.
  *takes a deep breath* okay, bye *waves* => okay, bye
  <clears throat> Hello. => Hello.
  Yes. *adjusts glasses* We do. *leafing through the diary* => Yes. We do.
  [upbeat jingle] Welcome. (Softly) Come in. => Welcome. Come in.
  (in a cheerful tone) Hello. (Takes a deep breath.) Right. => Hello. Right.
  <|im_start|>assistant Hi.<|im_end|></s> [/INST] <</SYS>> => Hi.
  ◁think▷Be brief.◁/think▷Hi.<｜end▁of▁sentence｜> => Hi.
  It is *really* good. *Really* => It is really good. Really
  [Friday] is free. [Monday] => Friday is free. Monday
  Your plan *pauses* in May, or I can *pause* it. => Your plan pauses in May, or I can pause it.
  If you have a *cough*, or signs (coughing), call. => If you have a cough, or signs (coughing), call.
  It is ten. (includes tax) (monthly) *thanks* => It is ten. (includes tax) (monthly) thanks
  See [waiting times](https://example.com) or *nothing*. => See waiting times or nothing.
  It is **72**, *72* or *72 dollars*. => It is 72, 72 or 72 dollars.
`),
)("%s", (text, expected) => expect(said(text, "written")).toBe(expected));

test("the role after a turn's marker is not spoken", () => {
  expect(said("<start_of_turn>model\nHi.<end_of_turn>")).toBe("Hi.");
});

test.each(
  pairs(`
  Main St. Parking is free. => Main Street. Parking is free.
  We are on Elm St. Bring a coat. => We are on Elm Street. Bring a coat.
  It is on 5th St. Doors open early. => It is on fifth Street. Doors open early.
  We are on Oak Dr. Parking is free. => We are on Oak Drive. Parking is free.
  Visit St. Mary's, Mount St. Helens or Port St. Lucie. => Visit Saint Mary's, Mount Saint Helens or Port Saint Lucie.
  On Monday Dr. Lee is at St. Swithin. => On Monday Doctor Lee is at Saint Swithin.
  Dial *72#. => Dial star seven two pound.
  Dial *72, then **#21#** or *#06#. => Dial star seven two, then pound two one pound or star pound zero six pound.
  Key in 1234#, please. => Key in one two three four pound, please.
  Order **#12** is 2*3. => Order number twelve is two times three.
  Take 2 500 mg tablets. => Take two five hundred milligrams tablets.
  Fuel is $3.499 or €1.859 per litre. => Fuel is three point four nine nine dollars or one point eight five nine euros per litre.
  From CHF 1'250-1'500. => From one thousand two hundred fifty to one thousand five hundred Swiss francs.
  It is ₹1,25,000. => It is one hundred twenty five thousand rupees.
  It is 12,34,567 in all. => It is one million two hundred thirty four thousand five hundred sixty seven in all.
  It is 1.250.000 in all. => It is one million two hundred fifty thousand in all.
  It is 1 250,50 €. => It is one thousand two hundred fifty euros and fifty cents.
`),
)("%s", (text, expected) => expect(said(text)).toBe(expected));

test.each(cases("1'250|1’250|1'250.00|1'250.–|1 250|1\u00a0250|1\u2009250|1\u202f250|1.250,00|1 250,00|1250,00|1,250"))(
  "%s is one amount",
  (amount) => {
    expect(said(`It is CHF ${amount} now.`)).toBe("It is one thousand two hundred fifty Swiss francs now.");
    expect(said(`It is ${amount} € now.`)).toBe("It is one thousand two hundred fifty euros now.");
  },
);

test.each(["€1.250", "1.250 euros", "1 250 euros", "1'250 euros"])("so is %s", (amount) => {
  expect(said(`Pay ${amount}.`)).toBe("Pay one thousand two hundred fifty euros.");
});

describe("a long text", () => {
  test.each(["1 ", "$1, ", "Dr. ", "1. ", ". ", "1、"])("of %j gives the rules a bounded amount of work", (unit) => {
    let chars = 0;
    const counting = (rule) => (text) => ((chars += text.length), rule(text));
    const rules = { toSpoken: counting(toSpoken), splitSentences: counting(splitSentences) };
    const written = speechParts(unit.repeat(500_000 / unit.length), rules).map((part) => part.written);
    expect(written.join("").length).toBeLessThanOrEqual(MAX_SPEECH_CHARS);
    expect(chars).toBeLessThan(25 * MAX_SPEECH_CHARS);
  });

  test("is said whole and by sentences up to the limit, and ends on a whole one past it", () => {
    const sentence = "It costs $5 million on 4 March, or $6 million later on.";
    const written = (count) => stream([`${sentence} `.repeat(count)]).map((part) => part.written);
    expect(written(170).slice(2)).toEqual(Array(169).fill(sentence));
    expect(written(300).at(-1)).toBe(sentence);
    expect(written(300).length).toBeLessThan(180);
  });
});
