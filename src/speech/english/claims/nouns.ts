import { wordSet } from "../../words.js";
import { byStem, isPast, stem } from "../word-forms.js";
import { pattern } from "./pattern.js";
import { isValueWord } from "./values.js";

const BOOKED = {
  table: "table dinner lunch",
  room: "room hotel suite",
  flight: "flight",
  ride: "taxi cab ride car shuttle",
};
/** What a write is about. Two things of one map that fall in different groups are not the same thing. */
const KINDS = [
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
    bag: "bag baggage luggage suitcase",
  }),
  byStem(BOOKED),
] as const;
/** The topic that every kind of booking has. */
export const BOOKING = "0booking";

export const MONEY = pattern`
  [$£€]|\b(?:money|funds?|payments?|dollars?|pounds?|euros?|bucks|fees?|charges?|deposit|balance|cost|price|fare
  |amount|refund|bill|total|difference|transaction)\b`;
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
  yours own following original current whole entire sir madam people person party place effect immediately still
  last recent latest previous earlier upcoming existing other most get make caller customer user id number`);

/**
 * What some words are about: the root of each word that tells, and the kind of each thing, after the number of its map.
 * A root is five letters at most, so that "subscribe" and "subscription" have the same one.
 */
export function topicsOf(words: Iterable<string>): Set<string> {
  const topics = new Set<string>();
  for (const word of words) {
    if (VAGUE.has(word) || PREPOSITIONS.has(word) || DETERMINERS.has(word) || isValueWord(word)) continue;
    const root = stem(word);
    topics.add(root.slice(0, 5));
    if (!isPast(word)) KINDS.forEach((kinds, at) => kinds.has(root) && topics.add(`${at}${kinds.get(root)}`));
  }
  return topics;
}

export const isKind = (topic: string): boolean => /^\d/.test(topic);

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
export function areOtherThings(topics: Iterable<string>, others: ReadonlySet<string>, more = others): boolean {
  return KINDS.some((_, at) => {
    const isOfMap = (topic: string): boolean => topic.startsWith(String(at));
    const ours = [...topics].filter(isOfMap);
    return ours.length > 0 && !shares(ours, others) && !shares(ours, more) && [...others].some(isOfMap);
  });
}
