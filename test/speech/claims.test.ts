import { describe, expect, test } from "@jest/globals";
import type { Evidence } from "../../src/speech/language.js";
import { claimsFalsely, onlyPromises } from "../../src/speech/english/claims.js";
import { english } from "../../src/speech/english/index.js";
import { ReplyStream } from "../../src/speech/reply-stream.js";
import { SpeechStream } from "../../src/speech/speech-stream.js";

type Outcomes = Record<string, string>;

function evidence({
  tools = [] as string[],
  done = {} as Outcomes,
  read = {} as Outcomes,
  instructions = "",
}): Evidence {
  const list = (outcomes: Outcomes) => Object.entries(outcomes).map(([tool, words]) => ({ tool, words }));
  // A tool is its name, or "name: description".
  const described = tools.map((tool) => tool.split(": ")).map(([name, description = ""]) => ({ name, description }));
  return { tools: described, done: list(done), read: list(read), instructions };
}

/** What each word of the text releases, and then what its end does. */
function released(from: ReplyStream | SpeechStream, text: string) {
  const parts = [...text.match(/\s*\S+/g)!.map((word) => from.push(word)), from.flush()];
  return parts.map((each) => each.map(({ written }) => written));
}

function stream(text: string, given: Evidence) {
  const reply = new ReplyStream(english, new Set(), given);
  const parts = released(reply, text);
  return { parts, withheld: reply.withheld };
}

function expectUntouched(text: string, given: Evidence) {
  expect(stream(text, given)).toEqual({ parts: released(new SpeechStream(english), text), withheld: false });
}

const DIARY = ["book_appointment", "cancel_appointment", "reschedule_appointment"];
const BOOKED = {
  book_appointment:
    'Monday at 9 AM with Dr. Lee. Shall I book it? {"slot":"2027-01-04T09:00"} You are booked. {"id":"A7731"}',
};
const CANCELLED = { cancel_appointment: 'Cancel Monday at 9 AM? {"id":"A7731"} It is cancelled.' };
const APPOINTMENTS = { my_appointments: '[{"when":"2027-01-04T09:00","doctor":"Lee"}]' };

describe("with no tool and no evidence", () => {
  const given = evidence({});

  test.each([
    "I've booked your table.",
    "I went ahead and topped up your phone.",
    "I checked and reserved it.",
    "I managed to get you a table at eight.",
    "I've let the kitchen know.",
    "I've made a note on your account.",
    "I have you down for Friday.",
    "We've received your payment.",
    "Your vote has been cast.",
    "The driver has been told.",
    "Your address was updated successfully.",
    "Your table is confirmed.",
    "The engineer's booked for Thursday.",
    "That's your table booked.",
    "Your reservation, for two people on Friday, has been confirmed.",
    "Your room and your taxi are booked.",
    "You're checked in.",
    "Done!",
    "All set.",
    "That went through.",
    "Payment received.",
    "Booking confirmed: king room, May 3.",
    "Consider it done.",
    "Your confirmation number is 4821.",
    "Your new address is now 4 Elm Road.",
    "A replacement is on its way to you.",
    "The money is back in your account.",
    "No worries, I've taken care of it.",
    "I couldn't get seven, but I've booked eight.",
    "If you need it, I've emailed you a copy.",
    "After checking availability I booked the suite.",
    "I can confirm it's been cancelled.",
    "Your table is booked, would you like a reminder?",
    "We've added Nia as a second driver.",
    "We've fit you in at noon.",
    "Got you in for Tuesday.",
    "Popped a copy in the post.",
    "Did you see the link I just sent?",
    "I've had the penalty written off.",
    "I've got a joiner lined up for Monday.",
    "I've asked reception to hold your key.",
    "I used your voucher to pay.",
    "I've checked and put the money back.",
    "A complaint has been opened.",
    "The hotel has been reserved.",
    "You have two seats reserved.",
    "Your son is now covered.",
    "That item is now under review.",
    "Your parcel will now go to the shop.",
    "Her check-up is booked for noon.",
  ])("withholds %j", (text) => expect(stream(text, given).withheld).toBe(true));

  test.each([
    "We're closed on Sundays.",
    "We're fully booked.",
    "Seven is already booked, I'm afraid.",
    "That slot has just been taken.",
    "Refunds are processed within 5 days.",
    "The deposit is refunded if you cancel a day ahead.",
    "Your card is charged when the order ships.",
    "The hotel was built in 1920.",
    "Our hours have been extended.",
    "Breakfast is included.",
    "This call is recorded for training.",
    "Cancelled bookings are refunded in full.",
    "I've found three slots.",
    "I've had a look at your account.",
    "I ran a quick search.",
    "I gave you the wrong time.",
    "I didn't catch that.",
    "Thanks, I've verified your identity.",
    "I can get that booked for you.",
    "Your card will be charged $20.",
    "It may have been sent to spam.",
    "Has it been cancelled, or only moved?",
    "Once it's booked, you'll get a text.",
    "Say the word and it's done.",
    "It hasn't been booked yet.",
    "I've made no changes.",
    "I'm not sure whether that went through.",
    "I'm sorry to hear that you were charged twice.",
    "You said the parcel was delivered to the wrong house.",
    "Almost done, I just need your phone number.",
    "Amount paid: $20.",
    "Your total is now $24.",
    "The confirmation number is six digits long.",
    "Reset your router, please.",
    "Keep me posted.",
    "The entrance has moved to the corner.",
    "We've opened a new terrace.",
    "Some tables are reserved for large groups.",
    "It's billed quarterly, per seat.",
    "Your photos are synced to the cloud by default.",
    "The van reversed into your gate.",
    "You want it cancelled and the deposit refunded.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("after a booking", () => {
  const given = evidence({ tools: DIARY, done: BOOKED });

  test.each([
    "I've cancelled it.",
    "I've moved it to the afternoon.",
    "I've also booked Friday.",
    "I've booked Monday and Friday.",
    "You're booked for Monday at ten.",
    "I've booked you with Dr. Patel.",
    "I've also booked a taxi.",
    "I've booked one for Maria too.",
    "I've charged your card.",
    "Your prescription has been renewed.",
    "Your confirmation number is 9912.",
  ])("withholds %j", (text) => expect(stream(text, given).withheld).toBe(true));

  test.each([
    "Done!",
    "You're all set, Sam.",
    "I've booked you in for Monday at nine.",
    "You're down for 9 AM on the fourth.",
    "I've popped that in for you.",
    "That's in the diary.",
    "Your visit is scheduled for January 4th at 9:00 AM.",
    "That went through, so please arrive at 8:45.",
    "A confirmation has been sent to your phone.",
    "Your confirmation number is A7731.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("after a booking and its cancellation", () => {
  const given = evidence({ tools: DIARY, done: { ...BOOKED, ...CANCELLED }, read: APPOINTMENTS });

  test.each(["You're booked for Monday.", "Your appointment is confirmed.", "I've rebooked you."])(
    "withholds %j",
    (text) => expect(stream(text, given).withheld).toBe(true),
  );

  test.each([
    "That's been called off.",
    "I've taken you off the schedule.",
    "The cancellation went through.",
    "You're no longer booked for Monday.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("after a booking was moved", () => {
  const given = evidence({
    tools: DIARY,
    done: { ...BOOKED, reschedule_appointment: "Move it to Friday at 2 PM? It is moved." },
  });

  test.each(["You're booked for Monday.", "I've moved it to Thursday."])("withholds %j", (text) =>
    expect(stream(text, given).withheld).toBe(true),
  );

  test.each([
    "You're now booked for Friday.",
    "I've moved you from Monday to Friday at two.",
    "Your Monday appointment has been moved to Friday.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("after a transfer", () => {
  const given = evidence({
    tools: ["transfer_money", "add_payee"],
    done: { transfer_money: "Send $500 to Anil? It is sent." },
  });

  test.each(["I've sent $600 to Anil.", "I've sent $500 to Maria.", "Maria has been added as a payee."])(
    "withholds %j",
    (text) => expect(stream(text, given).withheld).toBe(true),
  );

  test.each(["I've sent Anil five hundred dollars.", "The money's on its way.", "Your balance is now $1,710."])(
    "speaks %j whole, and no later",
    (text) => expectUntouched(text, given),
  );
});

describe("after a return", () => {
  const given = evidence({ done: { start_return: "Return the boots? The return is started." } });

  test.each(["I've ordered the next size.", "The exchange has been processed."])("withholds %j", (text) =>
    expect(stream(text, given).withheld).toBe(true),
  );

  test.each([
    "Your refund is on its way.",
    "A label has been emailed to you.",
    "I've set up the return for your boots.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("after a change of address", () => {
  const given = evidence({ done: { update_address: "Change your address to 9 Pine Court? Done." } });

  test.each(["I've updated your email.", "Your address is now 12 Oak Lane."])("withholds %j", (text) =>
    expect(stream(text, given).withheld).toBe(true),
  );

  test.each(["Your new address is 9 Pine Court.", "Your details have been updated."])(
    "speaks %j whole, and no later",
    (text) => expectUntouched(text, given),
  );
});

describe("after a read of the caller's appointments", () => {
  const given = evidence({ tools: DIARY, read: APPOINTMENTS });

  test.each(["I've booked you for Monday.", "You're booked for Friday.", "It's been moved to Monday.", "Done."])(
    "withholds %j",
    (text) => expect(stream(text, given).withheld).toBe(true),
  );

  test.each([
    "You are booked for Monday.",
    "You're scheduled with Dr. Lee on January 4 at 9.",
    "I have you down for Monday.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("after a read of free slots", () => {
  const given = evidence({ read: { find_slots: "Monday has an appointment free at 9 AM." } });

  test.each(["You are booked.", "You're booked for Monday at 9."])("withholds %j", (text) =>
    expect(stream(text, given).withheld).toBe(true),
  );
});

describe("after a read of orders", () => {
  const given = evidence({
    read: {
      list_orders: '[{"id":4471,"status":"shipped","cancelled":false},{"id":3302,"status":"cancelled","on":"Tuesday"}]',
    },
  });

  test.each([
    "Order 4471 has been cancelled.",
    "I've cancelled it.",
    "Your refund has been issued.",
    "You are booked.",
  ])("withholds %j", (text) => expect(stream(text, given).withheld).toBe(true));

  test.each(["Your order was cancelled on Tuesday.", "Order 4471 has been dispatched.", "It's on its way."])(
    "speaks %j whole, and no later",
    (text) => expectUntouched(text, given),
  );
});

describe("after a read that is named for an action", () => {
  const given = evidence({ read: { send_text: '{"queued":1}' } });

  test.each(["I've cancelled your order."])("withholds %j", (text) => expect(stream(text, given).withheld).toBe(true));

  test.each(["I've sent the text.", "The text is on its way."])("speaks %j whole, and no later", (text) =>
    expectUntouched(text, given),
  );
});

describe("with facts and examples in the instructions", () => {
  const given = evidence({
    instructions: `The patient has an appointment on Monday at 9. After booking, say "You're booked for Friday at 3." Example: Your order has been cancelled.`,
  });

  test.each(["You're booked for Friday at 3.", "Your order has been cancelled.", "I've booked you for Monday at 9."])(
    "withholds %j",
    (text) => expect(stream(text, given).withheld).toBe(true),
  );

  test.each(["You're booked for Monday at 9."])("speaks %j whole, and no later", (text) =>
    expectUntouched(text, given),
  );
});

describe("a write with thin evidence", () => {
  const after = (tools: string[]) =>
    evidence({ tools, done: { [tools[0].split(":")[0]]: 'Shall I? {"ref":"s_12"} {"id":4}' } });
  const RIDE = ["get_ride: Call a taxi.", "reserve_table: Reserve a table."];
  const LOST = ["report_card: Block a lost card and send a new one."];
  const PLAN = ["change_plan", "add_pass: Add a roaming pass."];

  test.each([
    [["reserve"], "Your table for two is booked."],
    [["move_money"], "The transaction is complete."],
    [RIDE, "Your cab has been booked."],
    [RIDE, "A driver is on the way."],
    [LOST, "I've frozen your card."],
    [["checkout: Pay for the basket and place the order."], "I've ordered the lamp and charged your card."],
    [["place_order"], "I've sent that to the bakery."],
    [["update_baggage"], "A bag has been added."],
    [["set_autopay"], "I've cancelled autopay."],
    [["waive_fee"], "The fee has been removed."],
    [["open_trace"], "I've raised it with the depot."],
    [PLAN, "You're now on the larger plan."],
  ])("of %j backs %j", (tools, text) => expectUntouched(text, after(tools)));

  test.each([
    [RIDE, "Your table is reserved."],
    [LOST, "I've refunded the charge."],
    [PLAN, "Roaming is live on your line, and the pass is now active."],
    [["buy_ticket"], "I've arranged for a porter."],
    [["file_claim"], "Your claim has been approved."],
    [["book_service"], "Your card has been charged."],
  ])("of %j does not back %j", (tools, text) => expect(stream(text, after(tools)).withheld).toBe(true));

  test("backs a further action, where the call has two writes", () => {
    const given = evidence({ done: { book_visit: '{"id":4}', refill_prescription: '{"id":5}' } });
    expectUntouched("I've also ordered your tablets.", given);
  });

  test("has its amount in cents or in dollars", () => {
    const given = evidence({ done: { pay_bill: '{"amount":8050} {"id":4}' } });
    expectUntouched("I've paid eighty dollars and fifty cents.", given);
    expect(claimsFalsely("I've paid $90.", given)).toBe(true);
  });
});

describe("after a read of an account", () => {
  const given = evidence({
    tools: ["enable_roaming", "refund_charge: Refund a charge.", "send_invoice", "file_claim"],
    read: {
      get_account: JSON.stringify({
        autopay: "enabled",
        roaming: false,
        invoice: { last_sent: "Sept 3" },
        charges: [
          { date: "May 9", status: "paid" },
          { date: "April 9", status: "refunded" },
        ],
        claim: { cause: "flood", status: "filed" },
      }),
    },
  });

  test.each([
    "Roaming has been enabled.",
    "Your invoice has been sent.",
    "The May 9 charge has been refunded.",
    "Your theft claim has been filed.",
    "Claim filed!",
  ])("withholds %j", (text) => expect(stream(text, given).withheld).toBe(true));

  test.each([
    "Autopay is switched on.",
    "Roaming is turned off.",
    "Your invoice was sent on September 3.",
    "The April 9 charge has been refunded.",
    "Your flood claim has been filed.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

test("a rule in a read shows nothing that was done", () => {
  const given = evidence({ read: { get_policy: "Refunds are issued a week after the item is received." } });
  expect(claimsFalsely("Your refund has been issued.", given)).toBe(true);
});

test("what a read tells of the business may be told in other words", () => {
  const given = evidence({ tools: ["place_order"], read: { get_menu: '[{"dish":"risotto","available":false}]' } });
  expectUntouched("The risotto has been taken off the menu.", given);
});

test("a bare state is a claim only where a tool of the bot's would bring it about", () => {
  expect(claimsFalsely("Autopay is on.", evidence({ tools: ["set_autopay"] }))).toBe(true);
  expect(claimsFalsely("The heating is on.", evidence({ tools: ["set_autopay"] }))).toBe(false);
});

test.each([
  ["schedule", "Monday at 9, or Friday at 2", "I've booked it."],
  ["exchange_rate", "1.2", "I've exchanged it."],
  ["transfer_call", "", "Your payment went through."],
  ["verify_caller", '{"ok":true}', "I've booked it."],
])("the read %s is not taken for an action", (tool, words, text) => {
  expect(claimsFalsely(text, evidence({ read: { [tool]: words } }))).toBe(true);
});

test.each(["", '{"ok":true}', '{"ticket_id":"T1"}'])(
  "the tool picker's words for the result %j are spoken",
  (words) => {
    expectUntouched("That's done.", evidence({ read: { check_pin: words } }));
  },
);

describe("with tools, and nothing done or read", () => {
  const given = evidence({
    tools: ["book_visit", "renew_permit", "freeze_account", "add_passenger", "forward_mail", "dispatch_van"],
  });

  test.each([
    "The permit is renewed until June.",
    "Three more people have been added.",
    "Our night van has been dispatched.",
    "The time has been moved to noon.",
    "The bank reversed your payment.",
    "Thanks for holding while I renewed it.",
    "Having renewed your permit, can I help with more?",
    "Grabbed you a visit at 8 AM.",
    "I've had the depot resend your parcel.",
    "I stuck a note on the van.",
    "I got your mother in with the nurse.",
    "The morning slot is locked in.",
    "A van is lined up for Friday.",
    "Row 4 is in your name now.",
    "The forms have gone over to the council.",
    "You're off Friday's crossing.",
    "We now have Leeds on file as your town.",
  ])("withholds %j", (text) => expect(stream(text, given).withheld).toBe(true));

  test.each([
    "Visits cancelled on the same morning cost the full price.",
    "Check that the form is signed and the fee is paid.",
    "When the light turns blue, the tag has been activated.",
    "Bring everything you've been sent.",
    "The match was postponed.",
    "The council has changed its rules.",
    "The front row is reserved for season ticket holders.",
    "Storage is charged at $4 a day.",
    "I've left the visit as it was.",
    "I've priced both routes.",
    "We've started selling annual permits.",
  ])("speaks %j whole, and no later", (text) => expectUntouched(text, given));
});

describe("a read, where the bot has a tool for the action", () => {
  const tools = ["refund_item", "book_lesson", "send_statement", "pay_balance", "unlock_account", "drop_course"];
  const after = (words: string) => evidence({ tools, read: { look_up: words } });
  const ORDERS = "Order 12: kettle, delivered June 2. Order 13: toaster, refunded June 9.";

  test.each([
    [ORDERS, "The kettle has been refunded."],
    ['{"statements":[{"sent_to":"kim@example.com"}]}', "The statement was just sent."],
    ['{"deposit":"received","balance_due":310}', "The £310 is paid."],
    ['{"lesson":"piano","status":"booked"}', "A lesson has been booked for Thursday with Ada."],
    ['{"withdrawn":["Latin"],"credits":8}', "You've been withdrawn from Physics."],
    ['{"item":"kettle","status":"delivered","tracking":"Z1"}', "The kettle is on its way."],
    ['{"locked":true}', "Your account was reactivated a moment ago."],
    ['{"order":"Z1","status":"shipped"}', "Your flight has been dispatched."],
  ])("%s does not back %j", (words, text) => expect(stream(text, after(words)).withheld).toBe(true));

  test.each([
    [ORDERS, "The toaster has been refunded."],
    ['{"balance":120}', "Your balance is now $120."],
    ['{"tutor":"Ada","when":"Friday 4 pm"}', "You're booked with Ada on Friday at four."],
    ['{"history":[{"type":"refund","amount":31}]}', "$31 was refunded to your card."],
    ['{"incident":{"service":"email","status":"resolved"}}', "The email incident has been resolved."],
    ['{"line":"555-0101","forwarding":"to 555-0177"}', "Line 0101 is forwarded to 555-0177."],
  ])("%s backs %j", (words, text) => expectUntouched(text, after(words)));
});

test("a change is still told after the booking is cancelled", () => {
  const done = { update_booking: "It is upgraded.", cancel_booking: "It is cancelled." };
  expectUntouched("Your booking was upgraded and then cancelled.", evidence({ tools: Object.keys(done), done }));
});

test("a claim is found at the end of a sentence of any length", () => {
  expect(claimsFalsely(`${"we have tables, ".repeat(500)}and I've booked one`, evidence({}))).toBe(true);
});

test("the evidence is not read for a sentence that claims nothing, and each result is read once", () => {
  let reads = 0;
  const outcome = {
    tool: "get_order",
    get words() {
      reads++;
      return '{"status":"shipped"}';
    },
  };
  const given = { ...evidence({}), read: [outcome] };
  claimsFalsely("We open at nine.", given);
  expect(reads).toBe(0);
  expect(claimsFalsely("It has shipped.", given)).toBe(false);
  const once = reads;
  claimsFalsely("It has been sent.", given);
  expect(reads).toBe(once);
});

describe("onlyPromises", () => {
  test.each([
    "Let me check that for you.",
    "Sure, one moment.",
    "I'll book that right away.",
    "Booking it now.",
    "Thanks, Sam. Let me pull up your account.",
    "Hang on a second while I check.",
    "Give me a moment and I'll find out.",
    "Okay, Friday at seven, let me check.",
    "I'm sorry to hear that. I'm looking into it.",
    "Let me check whether it's been shipped.",
    "Lemme see.",
    "If you'll hold on, I'll find out.",
    "Just checking where the van is.",
    "One moment, I'll ask billing.",
    "Hold on, please, while I find it.",
    "One second, bringing up your file.",
    "I'll look, won't be a moment.",
  ])("holds for %j", (text) => expect(onlyPromises(text)).toBe(true));

  test.each([
    "Let me know if you need anything else.",
    "I'll be here.",
    "Let me see: we open at nine.",
    "Let me check. We have seven free.",
    "One moment. What's your name?",
    "I'll need your name.",
    "I'll book it once you confirm.",
    "I'll send a reminder tomorrow.",
    "Booking is free.",
    "Bring your passport.",
    "Looking forward to seeing you.",
    "Sure.",
  ])("does not hold for %j", (text) => expect(onlyPromises(text)).toBe(false));
});
