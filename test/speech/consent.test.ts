import { classifyConsent, isPlainlyUnclear, questionAfterYes } from "../../src/speech/english/consent.js";
import { bare, cases } from "./rules.js";

const bothWays = (text: string) => [classifyConsent(text), classifyConsent(bare(text))];

test.each(
  cases(`Yes.|Yes, please.|Yeah, go ahead and book it.|Uh-huh.|Mm-hmm.|Um, yes.|Yep, that's the one.|That is right.|Correct.
  Sounds good to me, thanks.|Book it.|Please do.|Sure, why not?|Yeah, no problem.|I'd love to.|Yes, that time works.
  That should be fine.|Yes, that's my date of birth.|Okay, let's do it.|Yes, that is corect.|For sure.|I confirm.
  Yes, nothing to change.|Without a doubt.|Couldn't be better.|One hundred percent.|You have my approval.|That covers it.`),
)("yes: %s", (text) => {
  expect(bothWays(text)).toEqual(["yes", "yes"]);
  expect(questionAfterYes(text)).toBeUndefined();
});

test.each([
  ["Yes, what's the address?", "what's the address?"],
  ["yes please should i bring anything", "should i bring anything"],
  ["That works. How much is it? Is there parking?", "How much is it? Is there parking?"],
  ["Okay, where do I park?", "where do I park?"],
  ["Sure, is there a cancellation fee?", "is there a cancellation fee?"],
  ["Yes. Can you text me the details?", "Can you text me the details?"],
  ["sure what deposit", "what deposit"],
  ["yes it is is it refundable", "is it refundable"],
  ["yes when does it start", "when does it start"],
  ["Who is Doctor Lee?", "Who is Doctor Lee?"],
  ["Yes. Same PIN?", "Same PIN?"],
  ["Yes, what time is it over?", "what time is it over?"],
  ["Can I wait there?", "Can I wait there?"],
  ["okay can i undo that later", "can i undo that later"],
  ["Do I have to say today?", "Do I have to say today?"],
  ["Yes, tell me the price.", "tell me the price."],
  ["Wasn't it cheap last time?", "Wasn't it cheap last time?"],
])("a question is no yes, and is handed on: %s", (text, question) => {
  expect(classifyConsent(text)).toBe("unclear");
  expect(isPlainlyUnclear(text)).toBe(false);
  expect(questionAfterYes(text)).toBe(question);
});

test.each(
  cases(`Can you make it Friday?|What about 8?|Yes, could you move it to the morning?|Anything earlier?|Do you have Friday?|Can we do six?
  Yes, but Friday. Is there parking?|Yes, could you go ahead and cancel it please?`),
)("a request is no yes and no question: %s", (text) => {
  expect(bothWays(text)).not.toContain("yes");
  expect([questionAfterYes(text), questionAfterYes(bare(text))]).toEqual([undefined, undefined]);
});

test.each(
  cases(`No.|Nope, wrong day.|Yeah, no.|Of course not.|Absolutely not.|Uh-uh.|Don't book it.|Yes, cancel it.
  That's not right.|Could you stop?|I never said yes.|Never mind.`),
)("no: %s", (text) => {
  expect(bothWays(text)).toEqual(["no", "no"]);
  expect(isPlainlyUnclear(text)).toBe(false);
});

describe("never a yes", () => {
  const kinds = {
    changes: `Yes, but Friday.|Yes, Patel.|Yes, at 3.|Yes, for my son.|Yes, both.|Yes, the other one.|Yes, a table and a room.
      Yes, I want the downtown location.|Yes, I have a new address.|Please correct that.|Make it right.|Yes, a correction.`,
    hedges: `I think so.|I guess.|Yes, I think.|Pretty sure.|Yes, if it's free.|That could work.|I hope that's right.
      Definitely maybe.|Okay, I'll think about it.|Sure, in a minute.|Okay, let me check.|It has to be perfect.`,
    "polite refusals": `I'm good.|I'm fine, thanks.|That's okay.|I'm all set.|I'll do it myself.|Okay, thanks, bye.|Thank you.
      That would have been great.|I have to work.|Yeah, right.`,
    "broken off": "Yes, and|Yes, um|Okay, so|Yes, I need|Yes, the",
    questions: `Is that right?|Did I say yes?|Should I say yes?|Okay, what was that?|Can you confirm?|Confirm the details.
      Right, is that it?|Yes, is it with Patel?|Yes, is Patel available?|Yes, what about Patel?|Yes, can I see Patel?`,
    "a question with more": `Yes, where is it? I want Patel.|Yes, what's the address? And use my work card.
      Yes, how much is it? Because I might cancel.|Yes, where is it? With Patel, please.|Yes, how much is it before you book?`,
    "a question about the decision or the call": `Okay, do I have to decide now?|Yes, should I wait?|Sure, how do I undo that?
      Okay, what am I agreeing to?|Yes, who is calling?|Yeah, what's up?|Okay, is this a robot?|Sure, does it have to be Lee?
      Okay, tell me the price and I'll decide.|Right, who runs it?`,
    "a question word that asks nothing": `Yes, when I get paid.|Sure, when the price drops.|Yeah, what a mess.|Great, how stupid.
      Yes, what I want is the downtown clinic.`,
    fragments: "Yes, by bus.|Yes, every room.|Okay, well.|Okay for now.|Okay, I'm out.|That would be nice, I wish.",
    "other talk": `Good morning.|Yes, I can hear you.|Yes, I'm here.|Yes, hello.|I'd like to book.|Book a table.|Good to know.
      Right now I'm busy.|Yes, transfer me.|Yes, I'm in the car.|Yes, for everyone.|That's all I need, thanks.
      I would like that repeated.|Say yes.|Ness, please.|Yet.|Sí, pero el viernes.|Yes 不`,
    echoes: "Shall I book it?|That's Doctor Lee. Is that right?|Please say yes or no.|Press one for yes.",
  };
  test.each(Object.entries(kinds))("%s", (_, list) => {
    const approved = cases(list).filter((text) =>
      [text, text.toLowerCase().replace(/[.,?]/g, "")].some((form) => classifyConsent(form) === "yes"),
    );
    expect(approved).toEqual([]);
  });

  test.each(["", "Yes?", "Okay?", "Book it?", "yes 👎", "yes ".repeat(200)])("odd input %#", (text) => {
    expect(classifyConsent(text)).toBe("unclear");
  });
});

test.each([
  "",
  ...cases(
    "um|Maybe.|What?|Say that again.|Sorry, I didn't catch that.|I'm not sure.|Ness, please.|Hold on.|One more time please.|Hello?",
  ),
])("%j gets a second asking", (text) => expect(isPlainlyUnclear(text)).toBe(true));

test.each(
  cases(
    "Make it Friday.|Friday.|Yes, but later.|Doctor Patel.|Yes, Patel.|The second.|Two thirty.|Operator.|Can you just hang up?|How much is it?|I need a refill too.|Yes.",
  ),
)("%j does not", (text) => expect(isPlainlyUnclear(text)).toBe(false));
