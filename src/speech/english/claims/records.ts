import { stem, stemSet } from "../word-forms.js";
import { BOOKING, isKind, shares, topicsOf } from "./nouns.js";
import { pattern } from "./pattern.js";
import type { Said } from "./said.js";
import type { Source } from "./sources.js";
import { conflicts, missing, valuesOf } from "./values.js";
import { type Action, ACTION_OF } from "./verbs.js";

/** A read's result, taken together with the name of its tool. */
export interface Read {
  source: Source;
  tool: string;
  about: ReadonlySet<string>;
  /** Whether a write tool of the bot's does what is claimed. It is then more likely made up, so more must be shown. */
  isBots: boolean;
}

const FREE = pattern`\b(?:availab\w+(?! (?:bal|cred|fund))|free(?! (?:of|cancel|bag|ship|park))|slots|openings?|vacan\w+
  |options|quote|open(?=(?: \w+s)?":))\b`;
const OWN_BOOKING = /\byour?\b.*\b(?:appointment|booking|reservation)|(?:appointment|booking|reservation)s?(?: id)?"/;
const NO_BOOKING = /\bno (?:\w+ )?(?:appointment|booking|reservation)|^\W*$/;
/** The state that an action leaves, which shows it as well as its participle does. */
const STATES: Partial<Record<Action, RegExp>> = {
  send: /transit|on (?:its|the) way|out for delivery|en route/,
  block: /on hold/,
};
/** The nouns by which a record names an action. */
const NOUNS: Partial<Record<Action, RegExp>> = {
  book: /appointment|booking|reservation|confirmed|visit"|upcoming/,
  pay: /payment|transaction|charge|transfer|debit|deposit/,
  send: /tracking|deliver|shipment/,
  order: /order|purchase|refill|renewal/,
  join: /plan|member|tier|active|subscription|enrol|regist|(?:wait|waiting).?list|since|true/,
  unblock: /\bactive/,
  refund: /refund|credit(?! card)/,
  cancel: /cancel/,
  return: /return/,
  exchange: /exchange|replacement/,
  change: /change|upgrade/,
};
/** A record of one of these is there because it was done. A record may name a refund or a return for other reasons. */
const LEAVES_RECORD = /^(?:pay|send|order|join|unblock)$/;
const STATUS = stemSet("confirm complete process approve receive submit place issue apply post clear accept");
/** In a read these may mean something else than their action: results are released, and a contract ends. */
const LOOSE = stemSet("release end close drop stop add increase lower reduce correct");
const FIELD = /"([^"]+)": ?(?="(?:\w+ly )?(\p{L}+)|)/gu;
const OF_RECORD = /\b(?:status|state|stage|result|outcome|event|type|action|message|notes?|description)\b/;
const OWED = /\b(?:due|owing|owed|outstanding)\W+(\d+)/;
const WHEN = /^(?:day|date|month|year)$/;

export function listsOffers({ source, tool }: Read): boolean {
  return FREE.test(tool) || (FREE.test(source.text) && !OWN_BOOKING.test(source.text));
}

function names({ source, tool }: Read, action: Action): boolean {
  return /\w/.test(source.text) && NOUNS[action]?.test(`${tool} ${source.text}`) === true;
}

/** The read gives the action as done, as `"status": "cancelled"` does, and not of another order or day. */
export function givesAsDone(read: Read, said: Said): boolean {
  const { source, about, isBots } = read;
  const { verb, actions, isNews, isVague, isEarlier, values } = said;
  if (actions.some((action) => STATES[action]?.test(source.text))) return true;
  const isRelated = shares(said.topics, about);
  const isBooking = actions.includes("book") && about.has(BOOKING);
  // Another order's "processed" does not show that a return was.
  const isNamed = isBooking || actions.every((action) => action === "approve" || names(read, action));
  if (isVague && !isNamed && [...about].some(isKind)) return false;
  // One word for a status stands for another: "issued" for "processed".
  const takesStatus =
    isNamed &&
    !isNews &&
    actions[0] !== "approve" &&
    (isVague ? isRelated && (!isBots || isEarlier || values.length > 0) : isEarlier && actions.length > 0);

  const verbs = source.happened().filter((done) => {
    const action = ACTION_OF.get(done);
    if (done === verb) return true;
    if (isNews && action !== "send") return false;
    if (done === "confirm" && isBooking && said.tense === "state") return true;
    return (actions.some((each) => each === action) && !LOOSE.has(done)) || (takesStatus && STATUS.has(done));
  });
  return source
    .records()
    .some(
      (record) =>
        verbs.some((done) => record.happened().includes(done) && isSaidOfIt(done, record, read, said)) &&
        !hasOtherValues(record, said),
    );
}

/** A participle in JSON tells of its own field: `"autopay": "enabled"` does not show that roaming is. */
function isSaidOfIt(verb: string, record: Source, read: Read, said: Said): boolean {
  const fields = [...record.text.matchAll(FIELD)].flatMap(([, key = "", value = ""]) => {
    const words = key.split(" ");
    if (stem(value) === verb) {
      const times = valuesOf(words);
      if (times.length > 0) return missing(times, said.values).length === 0 && !/\byour?\b/.test(said.text);
      const owner = topicsOf(words);
      // The key may be short for what the model spells out.
      return (
        OF_RECORD.test(key) || owner.size === 0 || shares(owner, said.topics) || (!read.isBots && verb === said.verb)
      );
    }
    if (!words.some((word) => stem(word) === verb)) return [];
    // A timetable has scheduled times, and any record may tell when it was last changed.
    if (verb === "schedul") return !listsOffers(read);
    const isDated = said.isEarlier || said.tense === "past" || said.values.length > 0;
    return isDated || !/\b(?:last|previous|created|updated|modified)\b/.test(key);
  });
  if (fields.length > 0) return fields.includes(true);
  // In prose, it is said of what its own sentence names.
  const named = [...said.things].filter((thing) => !isKind(thing) && read.source.topics().has(thing));
  if (!read.isBots) return true;
  if (named.length > 0) return shares(named, record.topics());
  return !said.isVague || said.things.size === 0 || shares(said.topics, record.topics());
}

function hasOtherValues(record: Source, { values }: Said): boolean {
  const times = values.filter(({ kind }) => WHEN.test(kind));
  const marks = values.filter(({ kind }) => kind === "money" || kind.startsWith("code"));
  if (times.length + marks.length === 0) return false;
  const known = record.values();
  const lacked = missing(marks, known);
  const hasSum = known.some(({ kind }) => /^(?:count|number|money)$/.test(kind));
  return (
    conflicts(times, known) ||
    (hasSum && lacked.some(({ kind }) => kind === "money")) ||
    (lacked.length === marks.length && conflicts(marks, known))
  );
}

/** A record of a booking or a payment shows that it was made, and not that one has just been. */
export function impliesIt(read: Read, said: Said): boolean {
  const { source, about, isBots } = read;
  const { actions, tense, things, isVague, isEarlier, values, text } = said;
  const isRelated = shares(said.topics, about);
  const isDated = values.some(({ kind }) => WHEN.test(kind));
  const hasCode = values.some(({ kind }) => kind.startsWith("code"));
  const hasDetail = said.words.some((word) => {
    const [topic, kind] = topicsOf([word]);
    return topic && !kind && source.topics().has(topic) && !ACTION_OF.has(stem(word));
  });
  // What is told with its date is history, whatever word the read has for it.
  if (tense === "past" && isDated && /\b(?:on|in|since|from)\b/.test(text) && !listsOffers(read)) return true;

  // What the bot cannot do, and is no payment, booking or change, is the read in other words.
  const isOpen =
    !isBots &&
    (said.verb !== "do" || tense === "past") &&
    actions.every((action) => action === "join" || action === "record");
  if (isOpen && hasDetail && tense !== "perfect" && tense !== "bare" && !listsOffers(read)) return true;

  // "It has been …" is news, which no record implies, except where a parcel is tracked.
  const isTracked = isRelated && (actions[0] === "send" || actions[0] === "order");
  if (tense === "perfect" && !isEarlier && (isBots || !(isDated || isTracked))) return false;
  // "Your booking is confirmed" tells nothing that the record does.
  const isPayment = actions.includes("pay");
  if ((isBots || (isPayment && isVague)) && !isEarlier && values.length === 0 && (isPayment || !hasDetail))
    return false;

  if (actions.includes("book") || (isVague && things.size === 0 && isDated)) {
    if (NO_BOOKING.test(source.text) || listsOffers(read)) return false;
    if (tense === "state" && values.length === 0 && /status\W+cancel/.test(source.text)) return false;
    const hasStatus = isRelated && values.length > 0 && /\bstatus\b/.test(source.text);
    // Times on offer come in lists, so a read's only time is the caller's own.
    const hours = source.values().filter(({ kind }) => kind === "hour");
    const isOnlyTime =
      isDated && hours.length === 1 && missing(hours, values).length === 0 && source.text.includes('"');
    return hasCode || hasStatus || isOnlyTime || names(read, "book");
  }
  const owed = OWED.exec(source.text)?.[1];
  if (isPayment && values.some((value) => value.text === owed)) return false;
  // `"forwarding": "to 555-0190"` shows that it is forwarded there.
  if (tense === "state" && hasCode && source.text.includes(`${said.verb}ing"`)) return true;
  if (actions.some((action) => LEAVES_RECORD.test(action) && names(read, action))) return true;
  if (tense === "bare" || listsOffers(read)) return false;
  if (actions.some((action) => action !== "record")) {
    return isVague && values.length > 0 && actions.every((action) => names(read, action));
  }
  return hasCode || (isRelated && values.length > 0 && (!isBots || isEarlier || said.verb === "set"));
}
