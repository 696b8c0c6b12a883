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
/** The record that an action leaves. */
const RECORDS: Partial<Record<Action, RegExp>> = {
  pay: /payment|transaction|charge|transfer|debit/,
  send: /tracking/,
  order: /order|purchase/,
  join: /plan|member|tier|active|subscription|enrol|(?:wait|waiting).?list|since|true/,
  unblock: /\bactive|true/,
};
const STATUS = stemSet("confirm complete process approve receive submit place issue apply post clear accept");
const KEEPS = stemSet("set save hold store record request");
const FIELD = /"([^"]+)": ?(?="(?:\w+ly )?(\p{L}+)|)/gu;
const OF_RECORD = /\b(?:status|state|stage|result|outcome|event|type|action|message|notes?|description)\b/;
const WHEN = /^(?:day|date|month|year)$/;

export function listsOffers({ source, tool }: Read): boolean {
  return FREE.test(tool) || (FREE.test(source.text) && !OWN_BOOKING.test(source.text));
}

/** The read gives the action as done, as `"status": "cancelled"` does, and not of another order or day. */
export function givesAsDone(read: Read, said: Said): boolean {
  const { source, about, isBots } = read;
  const { verb, actions, isNews, isVague, isEarlier, values } = said;
  if (actions.some((action) => STATES[action]?.test(source.text))) return true;
  const isRelated = shares(said.topics, about);
  // Another order's "processed" does not show that a return was.
  const isNamed = namesAll(about, actions) && (!said.object.includes("request") || source.text.includes("request"));
  if (isVague && !isNamed && [...about].some(isKind)) return false;

  const verbs = source.happened().filter((done) => {
    const action = ACTION_OF.get(done);
    if (action === "book" && !isRelated && said.things.size > 0 && values.length === 0) return false;
    if ((done === verb && verb !== "do") || `re${done}` === verb) return true;
    if (isNews && isBots) return false;
    if (done === "confirm" && actions.includes("book") && about.has(BOOKING) && said.tense === "state") return true;
    const isStatus = isVague ? isRelated : isEarlier && actions.length > 0;
    return actions.some((each) => each === action) || (!isNews && isStatus && isNamed && STATUS.has(done));
  });
  if (verbs.length === 0) return false;
  const times = values.filter(({ kind }) => WHEN.test(kind));
  const marks = values.filter(({ kind }) => kind === "money" || kind.startsWith("code"));
  return source.records().some((record) => {
    if (!verbs.some((done) => record.happened().includes(done) && isSaidOfIt(done, record, read, said))) return false;
    // In prose, a status is that of its own sentence's subject.
    const isElsewhere = !source.text.includes("{") && said.things.size > 0 && !shares(said.topics, record.topics());
    if (isBots && isVague && isElsewhere) return false;
    if (times.length > 0 && conflicts(times, record.values())) return false;
    if (marks.length === 0) return true;
    const lacked = missing(marks, record.values());
    const hasSum = record.values().some(({ kind }) => /^(?:count|number|money)$/.test(kind));
    if (hasSum && lacked.some(({ kind }) => kind === "money")) return false;
    return lacked.length < marks.length || !conflicts(marks, record.values());
  });
}

/** A participle in JSON tells of its own field: `"autopay": "enabled"` does not show that roaming is. */
function isSaidOfIt(verb: string, record: Source, read: Read, said: Said): boolean {
  const fields = [...record.text.matchAll(FIELD)].flatMap(([, key = "", value = ""]) => {
    const words = key.split(" ");
    if (stem(value) === verb) {
      const times = valuesOf(words);
      if (times.length > 0) return missing(times, said.values).length === 0 && !/\byour?\b/.test(said.text);
      const owner = topicsOf(words);
      return OF_RECORD.test(key) || owner.size === 0 || said.topics.size === 0 || shares(owner, said.topics);
    }
    if (!words.some((word) => stem(word) === verb)) return [];
    // A timetable has scheduled times, and any record may tell when it was last changed.
    if (verb === "schedul") return !listsOffers(read);
    return said.isEarlier || said.values.length > 0 || !/\b(?:last|previous|created|updated|modified)\b/.test(key);
  });
  return fields.length === 0 || fields.includes(true);
}

/** A record of a booking or a payment shows that it was made, and not that one has just been. */
export function impliesIt(read: Read, said: Said): boolean {
  const { source, tool, about, isBots } = read;
  const { verb, actions, tense, things, isVague, isEarlier, values, text } = said;
  const isRelated = shares(said.topics, about);
  const isDated = values.some(({ kind }) => WHEN.test(kind));
  const hasCode = values.some(({ kind }) => kind.startsWith("code"));
  const hasDetail = said.words.some((word) => {
    const [topic, kind] = topicsOf([word]);
    return topic && !kind && source.topics().has(topic) && !ACTION_OF.has(stem(word));
  });
  // What is told with its date or its means is history, whatever word the read has for it.
  const isHistory = isDated ? /\b(?:on|in|since)\b/.test(text) && !/\bfor\b/.test(text) : verb === "do" && hasDetail && things.size === 0;
  if (tense === "past" && isHistory && !listsOffers(read) && !actions.includes("cancel")) return true;

  const isTracked = actions[0] === "send" || (actions[0] === "order" && isVague && source.text.includes("status"));
  if (tense === "perfect" && !isDated && !isTracked && !(verb === "assign" && (hasCode || hasDetail))) return false;
  // "Your booking is confirmed" tells nothing that the record does.
  if (isBots && !/\b(?:already|still)\b/.test(text) && values.length === 0 && !hasDetail) return false;

  const isRetold = text.includes("already") && [...said.topics].every((topic) => about.has(topic));
  if (isRetold && isRelated && actions.every((action) => action === "record")) return true;

  if (actions.includes("book") || (isVague && things.size === 0 && isDated)) {
    if (NO_BOOKING.test(source.text) || listsOffers(read)) return false;
    if (tense === "state" && values.length === 0 && /status\W+cancel/.test(source.text)) return false;
    const isTimed = verb === "schedul" && values.length > 0 && !isBots;
    return hasCode || isTimed || /\b(?:appointment|booking|reservation|confirmed)/.test(`${tool} ${source.text}`);
  }
  const isAnchored = isRelated || isEarlier || values.length > 0 || actions[0] === "send";
  if (isAnchored && actions.some((action) => RECORDS[action]?.test(source.text))) return true;
  if (tense === "bare" || listsOffers(read)) return false;
  if (actions.length > 0 && !KEEPS.has(verb)) {
    // Where the read gives the action as done, it was done to something else.
    const isOfOther = source.happened().some((done) => actions.some((action) => action === ACTION_OF.get(done)));
    return isVague && values.length > 0 && namesAll(about, actions) && !isOfOther;
  }
  const isKept = tense === "state" && (about.has(verb.slice(0, 5)) || KEEPS.has(verb));
  return hasCode || (isRelated && (values.length > 0 || isKept || verb === "assign"));
}

/** Whether each action has a word among the topics, such as "refund" or "cancellation". */
function namesAll(topics: ReadonlySet<string>, actions: readonly Action[]): boolean {
  return actions.every(
    (action) =>
      (action === "book" && topics.has(BOOKING)) ||
      [...ACTION_OF].some(([verb, each]) => each === action && topics.has(verb.slice(0, 5))),
  );
}
