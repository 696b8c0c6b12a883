import { isEcho } from "../../src/speech/echo.js";
import { classifyRemark, soundsUnfinished } from "../../src/speech/english/turns.js";
import { cases } from "./rules.js";

test.each([
  ["backchannel", "mm|Mm-hmm.|Yeah.|ok|Uh huh, right.|Oh, I see.|Okay, thanks.|Take your time.|Yes."],
  [
    "check-in",
    "Hello?|Are you still there?|hello hello can you hear me|Um, anyone there?|Sorry, are you there?|Any luck?",
  ],
  [
    "turn",
    "Stop.|wait|No.|Uh-uh.|Yeah, but Friday.|Hello, I need a doctor.|Okay, stop.|What?|Sorry?|Tuesday|Hold on.|2",
  ],
])("%s", (kind, list) => {
  expect(cases(list).filter((text) => classifyRemark(text) !== kind)).toEqual([]);
});

test("words that will go on, whatever their full stop says", () => {
  const list = `I need an appointment and.|Can I see the.|I'd like to.|It's with.|Um.|Yes, but.|My name is.|I was born on.|March.
    March fourth.|March fourth, nineteen.|March 4th, nineteen eighty.|Five five five.|It's 0 7 7.|Seven.|Four oh.|O K A F.|K as in kilo.
    jo at example dot.|I want to see Doctor.|What about.|Can you.|Well.|My phone number is.|Next.`;
  expect(cases(list).filter((text) => !soundsUnfinished(text))).toEqual([]);
});

test("words that are complete, with or without one", () => {
  const list = `yes|No|Yes it is|I need an appointment|Is Doctor Lee free on Tuesday|Who is it with|What is it for|The second one
    That one|Hold on|March 4th, 1985|March fourth nineteen eighty five|At two thirty|3 p.m.|I'd love to|Mm-hmm|Uh-huh
    That's what I want|I think so|I need a doctor|Tell me where it is|Is Doctor Lee in|Yes I would like to`;
  expect(["", ...cases(list)].filter(soundsUnfinished)).toEqual([]);
});

describe("echo", () => {
  const played =
    "I have Tuesday at two thirty with Doctor Lee, or Thursday at nine with Doctor Patel. Shall I book it?";

  test.each(
    cases(`${played}|I have Tuesday at two thirty|i have tuesday at 2:30 with doctor lee|Shall I book it|shall I cook it
    have Tuesday at two thirsty with doctor Leigh or thirsty at nine|with Doctor Patel shall I book it`),
  )("is: %s", (heard) => expect(isEcho(heard, played)).toBe(true));

  test.each(
    cases(`Tuesday|yes|the two thirty|Doctor Lee|book it|Yes, book it|Tuesday at two thirty|Thursday at nine with Doctor Patel
    Yes, Tuesday at two thirty with Doctor Lee|No, Tuesday at two thirty with Doctor Lee or Thursday|I have work on Tuesday
    I'll have Tuesday at two thirty|Can I book it|Do you have Tuesday at two thirty|I need to think about that for a moment`),
  )("is not: %s", (heard) => expect(isEcho(heard, played)).toBe(false));

  test("a short line is echo only when it comes back whole", () => {
    expect(isEcho("one moment please", "One moment, please.")).toBe(true);
    expect(isEcho("Tuesday at nine", "Tuesday at nine is open.")).toBe(false);
    expect(isEcho("one moment please", "")).toBe(false);
  });
});
