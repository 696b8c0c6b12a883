import { isPast, stem as stemOf, stemSet } from "../word-forms.js";
import { type Proposal, mentions } from "./proposal.js";
import { type Mention, isValue } from "./roles.js";
import { is, same } from "./tokens.js";

export const CURRENCIES = "dollars pounds euros";
export const CARDS = "visa mastercard amex";
const HANDOFF = "speak talk connect connected assist someone somebody person human agent representative";
const STARTS = "from start starts starting begin begins beginning effective";

/** General words for what is read back, or for a field of it. None of them can be a field's value. */
const GENERAL = stemSet(`recipient payee merchant sender beneficiary spelling date time timing day address location
  destination route itinerary quantity count size colour color model version dose dosage strength rate term price pricing
  cost fee fare sum figure math duration length period window frequency deadline reference description instruction wording
  wish preference requirement condition consequence implication risk policy contract application form paperwork record
  entry case setting quote estimate timeline timeframe vehicle prescription property service product parcel session visit venue provider contact
  profile passenger`);

/** Words that say no more than another does, if the read-back or the tool's name has that one. */
const IMPLIED_BY = new Map(
  Object.entries({
    morning: "a_m",
    a_m: "morning",
    pm: "afternoon evening tonight",
    card: CARDS,
    file: `card ${CARDS}`,
    money: `${CURRENCIES} refund transfer payment`,
    funds: CURRENCIES,
    cents: "dollars euros",
    price: `${CURRENCIES} cost`,
    cost: `${CURRENCIES} price`,
    fee: `${CURRENCIES} cost charge`,
    payment: `${CURRENCIES} card`,
    balance: "remaining",
    extra: "additional remaining difference",
    additional: "extra difference",
    difference: "refund refunded charge charged",
    refund: "back return credited",
    credited: "refund refunded",
    cabin: "economy business",
    baggage: "bag bags",
    compensation: "certificate voucher",
    back: "refund refunded return",
    sale: "sell",
    activate: "start",
    installments: "payments",
    instalments: "payments",
    people: "for guests party",
    send: "text email mail post message submit",
    new: "change update move exchange replace replacement modify",
    current: "cancel",
    more: "extra additional extend",
    starts: STARTS,
    starting: STARTS,
    beginning: STARTS,
    effective: `on ${STARTS}`,
    including: "with plus includes included",
    towards: "on to",
    email: "com org net",
    address: "street road avenue lane drive",
    subscription: "plan",
    policy: "insurance cover coverage",
    prescription: "refill",
    medication: "refill prescription",
    ride: "taxi",
    trip: "flight flights reservation",
    flight: "economy airline passenger passengers cabin",
    ticket: "flight train",
    class: "economy business",
    stay: "nights night hotel",
    pickup: "collect collection",
    collection: "collect pickup",
    calendar: "appointment book schedule meeting",
  }),
);

/** Whether a word that the read-back lacks says nothing that the read-back did not. */
export function isImplied(answer: readonly Mention[], index: number, proposal: Proposal): boolean {
  const [before, said] = [answer[index - 1], answer[index] as Mention];
  const {
    toolWords,
    forms: [written = []],
  } = proposal;
  if (isGeneral(answer, index) || is(said, "oclock")) return true;
  // Any word for a person, or for reaching one, names whoever the caller would be passed to.
  if (proposal.handsOff && is(said, HANDOFF)) return true;
  if (is(said, "him her")) return before?.isVerb === true || is(before, "is");
  if (is(said, "afternoon evening")) {
    const hours = written.flatMap(({ number }, at) =>
      number && is(written[at + 1], "pm") ? Number(number.parts[0]) % 12 : [],
    );
    return hours.some((hour) => (is(said, "evening") ? hour >= 5 : hour <= 5));
  }
  if (written.some((asked, at) => isFormOf(said, before, asked, written[at - 1]))) return true;
  // "A card" is another thing than the one in the tool's name.
  if (toolWords.includes(said.stem)) return !is(answer[said.phrase - 1], "a an");
  const sources = IMPLIED_BY.get(said.word) ?? "";
  return mentions(proposal, sources) || sources.split(" ").some((word) => toolWords.includes(stemOf(word)));
}

/** "The rate is right" only points back. "Change the rate", "a quote" and "to my address" may each ask for something. */
function isGeneral(answer: readonly Mention[], index: number): boolean {
  const said = answer[index] as Mention;
  if (
    !GENERAL.has(said.stem) ||
    said.isVerb ||
    (isValue(answer[index + 1]) &&
      !GENERAL.has(answer[index + 1]?.stem ?? "") &&
      answer[index + 1]?.phrase === said.phrase)
  )
    return false;
  const start = answer
    .slice(0, index)
    .findLastIndex((each) => !isValue(each) && !is(each, "and THING RIGHT CORRECT SAID"));
  if (is(answer[start - 1], "YES OKAY") && answer.slice(index + 1).every((each) => is(each, "THANKS"))) return false;
  if (
    !is(answer[start], "the my our this that these those both") ||
    answer[start - 1]?.isVerb ||
    is(answer[start - 1], "give")
  )
    return false;
  return (
    answer[start]?.pause !== "" ||
    (!is(answer[start - 1], "at from by") && !(is(answer[start - 1], "to") && !is(answer[start - 2], "AGREE")))
  );
}

/** Whether a word is made from one of the read-back's. */
function isFormOf(
  said: Mention,
  before: Mention | undefined,
  asked: Mention,
  beforeAsked: Mention | undefined,
): boolean {
  const root = /^(.{4}).+(?:ion|al|ment|ance)$/.exec(said.word)?.[1];
  const isVerb = asked.isVerb || asked.word.endsWith("ing") || isPast(asked.word);
  return (
    // Another form of a verb that is in a closed class: "starts", "receiving".
    (is(asked, "LIGHT SAID") && said.stem === asked.stem) ||
    // The noun of a verb: "extension", "withdrawal".
    (root !== undefined && isVerb && !asked.kind && !asked.role && asked.word.startsWith(root)) ||
    // A unit that is cut short: "five gigs".
    (before?.number !== undefined &&
      same(before, beforeAsked) &&
      said.stem.length > 2 &&
      asked.word.startsWith(said.stem)) ||
    // The head of a compound: "the list" for the waitlist.
    (is(before, "the") && said.word.length > 3 && asked.word.slice(4).endsWith(said.word)) ||
    // "Monthly" for "a month".
    `${said.word}ly` === asked.word ||
    (said.word === `${asked.word.replace(/y$/, "i")}ly` && is(beforeAsked, "a each per"))
  );
}
