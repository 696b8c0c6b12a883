import { wordSet } from "../../words.js";
import { pattern } from "./pattern.js";
import { byStem, isPast, stem } from "../word-forms.js";

const BOOKED = {
  table: "table dinner lunch",
  room: "room hotel suite",
  flight: "flight",
  ride: "taxi cab ride car shuttle",
};
/** What a write is about. Two things of one map that fall in different groups are not the same thing. */
export const KINDS = [
  byStem({
    booking: `${Object.values(BOOKED).join(" ")} booking reservation appointment visit slot session class lesson seat
      ticket spot trip stay itinerary consultation meeting engineer technician checkup viewing callback calendar diary`,
    order: "order item parcel package delivery shipment shipping",
    address: "address",
    email: "email",
    phone: "phone mobile",
    password: "password passcode pin",
    card: "card visa mastercard",
    plan: "plan subscription membership tariff tier",
    voucher: "voucher certificate coupon compensation",
    prescription: "prescription refill medication",
  }),
  byStem(BOOKED),
] as const;

export const MONEY = pattern`
  [$£€]|\b(?:money|funds?|payments?|dollars?|pounds?|euros?|bucks|fees?|charges?|deposit|balance|cost|price|fare
  |amount|refund|bill|total|difference)\b`;
export const MESSAGE =
  /\b(?:e?mails?|texts?|sms|messages?|confirmation|receipt|link|reminder|copy|invite|label|code)\b/;

export const PREPOSITIONS = wordSet(`for to from on in into onto at with by of off under as about until through over via
  between within using per`);
export const DETERMINERS = wordSet("the a an your this that these those his her their both all my our");
/** Words that do not tell one write from another. */
const VAGUE = wordSet(`i we you it he she they him them me us one ones everything everyone thing things that which is
  are was were has have had be been being and or but so now just already also too well successfully officially up
  down out back ahead away right there here new old same next first please thanks thank then again instead no not
  full request requested details information info account system file records end side way today tonight tomorrow
  morning afternoon evening night am pm oclock half past quarter shall will would can like good go time date day
  yours own following original current whole entire sir madam people person party place effect immediately`);

/** The stems of the words that say what a text is about, with the kind of each thing that it names. */
export function topicsOf(words: readonly string[]): Set<string> {
  const topics = new Set<string>();
  for (const word of new Set(words)) {
    if (VAGUE.has(word) || PREPOSITIONS.has(word) || DETERMINERS.has(word) || /\d/.test(word)) continue;
    const root = stem(word);
    topics.add(root);
    if (!isPast(word)) topics.add(stem(KINDS[0].get(root) ?? word));
  }
  return topics;
}

/** A noun phrase up to its first preposition: "your table" of "your table for two". */
export function headOf(phrase: string[]): string[] {
  const end = phrase.findIndex((word, at) => at > 0 && PREPOSITIONS.has(word));
  return end < 0 ? phrase : phrase.slice(0, end);
}

export function shares<Item>(some: Iterable<Item>, others: ReadonlySet<Item>): boolean {
  for (const each of some) if (others.has(each)) return true;
  return false;
}

/** Whether both name a kind of thing, and `topics` names none of the kinds in `others` or `more`. */
export function areOtherThings(
  topics: Iterable<string>,
  others: Iterable<string>,
  more: Iterable<string> = [],
): boolean {
  return KINDS.some((kindOf) => {
    const kinds = (stems: Iterable<string>): string[] => [...stems].flatMap((each) => kindOf.get(each) ?? []);
    const [ours, theirs] = [kinds(topics), kinds(others)];
    return ours.length > 0 && theirs.length > 0 && !shares(ours, new Set([...theirs, ...kinds(more)]));
  });
}
