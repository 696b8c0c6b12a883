import type { Evidence } from "../../language.js";
import { stem, stemSet } from "../word-forms.js";
import { performs } from "./means.js";
import { areOtherThings, isKind, MESSAGE, MONEY, shares, topicsOf } from "./nouns.js";
import { purposeOf, purposeOfTool } from "./purposes.js";
import type { Said } from "./said.js";
import { factsOf, type Source, sourceOfRead, sourceOfWrite } from "./sources.js";
import { conflicts, missing } from "./values.js";
import { type Action, ACTION_OF } from "./verbs.js";

/** A read's result, taken together with the name of its tool. */
interface Read {
  source: Source;
  tool: string;
  about: ReadonlySet<string>;
}

const FREE = /\b(?:availab\w+|free(?! (?:of|cancel|bag|ship|park))|slots|openings?|vacan\w+|options)\b/;
const BOOKING = /\b(?:appointment|booking|reservation)s?\b/;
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
const ONLY_SUCCESS = /^(?:\{(?:(?:"(?:ok|success|done)":true|"\w*(?:\bid|_id|Id)":[^,{}]+)[,}])+)?$/;
const KEEPS = stemSet("set save hold store record request");

/** Whether a read of this call, or a fact in the instructions, shows what the claim tells. */
export function isBackedByRead(said: Said, evidence: Evidence): boolean {
  // "That's done" is all that there is to say of a read that returned nothing but its success.
  const last = evidence.read.at(-1);
  if (said.verb === "do" && said.text === "that" && last && ONLY_SUCCESS.test(last.words)) return true;
  // What one of the bot's tools would do is more likely made up than read, so the read must show more of it.
  const isBots = evidence.tools.map(purposeOfTool).some((tool) => {
    const isOfIt = shares(said.things, tool.described);
    return said.actions.length === 0 ? isOfIt : performs(tool, said) && (isOfIt || said.things.size === 0);
  });
  const isShown = evidence.read.findLast((outcome) => {
    const source = sourceOfRead(outcome);
    const about = new Set([...source.topics(), ...purposeOf(outcome, evidence).topics]);
    const read = { source, tool: outcome.tool.toLowerCase().replaceAll("_", " "), about };
    return (isOfOthers(said, source, evidence) || shows(read, said, isBots)) && hasValues(said, source, evidence);
  });
  return isShown !== undefined || (!said.isNews && isInInstructions(said, factsOf(evidence), isBots));
}

/** What is said of a dish or a doctor that a read names is the read retold, unless the bot has a tool for it. */
function isOfOthers(said: Said, source: Source, { tools }: Evidence): boolean {
  const { agent, text, isNews, actions } = said;
  if (isNews || (said.isVague && !said.isActive) || agent.length === 0 || /\b(?:your?|his|her)\b/.test(text) || MONEY.test(text)) return false;
  const things = [...topicsOf(agent)];
  if (things.length === 0 || things.some(isKind) || !things.every((thing) => source.topics().has(thing))) return false;
  const isBots = tools.map(purposeOfTool).some((tool) => shares(things, tool.described) || tool.verb === said.verb);
  return !isBots && !actions.some((action) => /^(?:send|book|join|record|pay)$/.test(action));
}

function isInInstructions(said: Said, facts: Source, isBots: boolean): boolean {
  const { verb, values, things, isVague } = said;
  if (values.length > 0) {
    const read = { source: facts, tool: "", about: facts.topics() };
    return shows(read, said, isBots) && missing(values, facts.values()).length === 0;
  }
  const isStated = /\b(?:has|was|were|status)\b/.test(facts.text);
  return !isVague && isStated && facts.happened().includes(verb) && shares(things, facts.topics());
}

function shows(read: Read, said: Said, isBots: boolean): boolean {
  const { source, about } = read;
  const { things, topics, object, values } = said;
  const isRelated = shares(topics, about);
  if (!isRelated && areOtherThings(things, about)) return false;
  if (said.names.some((name) => object.includes(name) && !source.text.includes(name))) return false;
  if (/^today\b|\b(?:as of|effective) today/.test(said.text) && !source.text.includes("today")) return false;
  const message = said.actions.includes("send") ? MESSAGE.exec(object.join(" "))?.[0] : undefined;
  if (message && !shares(topicsOf([message]), about)) return false;
  if (object.some((word) => /^(?:new|another)$/.test(word) && !source.text.includes(word)) && values.length === 0) {
    return false;
  }
  // A read of the hail claim does not show that "your windscreen claim" was filed.
  const isUnknown = (word: string): boolean => {
    const own = topicsOf([word]);
    return own.size > 0 && !shares(own, about) && !ACTION_OF.has(stem(word));
  };
  if (isBots && values.length === 0 && object.some(isUnknown)) return false;
  if (said.verb === "be") {
    const hasState = [...topics].every((topic) => things.has(topic) || about.has(topic));
    return hasState && (isRelated || values.length > 0) && !FREE.test(source.text);
  }
  if (said.actions.some((action) => STATES[action]?.test(source.text))) return true;
  return hasVerb(read, said, isRelated, isBots) || (!said.isNews && hasRecord(read, said, isRelated, isBots));
}

/** The read gives the action as done, as `"status": "cancelled"` does, and not of another order or day. */
function hasVerb({ source, about }: Read, said: Said, isRelated: boolean, isBots: boolean): boolean {
  const { verb, actions, isNews, isVague, values, tense } = said;
  // Another order's "processed" does not show that a return was.
  const isNamed = !isVague || (actions.every((each) => names(about, each)) && (!said.object.includes("request") || source.text.includes("request")));
  if (!isNamed && [...about].some(isKind)) return false;
  const verbs = source.happened().filter((done) => {
    // Any record may tell when it was created or updated.
    if (/^(?:creat|updat|modify)$/.test(done) && tense !== "past" && values.length === 0) {
      if (/(?:created|updated|modified)(?: \w+)?":/.test(source.text)) return false;
    }
    if (ACTION_OF.get(done) === "book") {
      const isTimetable = FREE.test(source.text) && /scheduled \w[\w ]*":/.test(source.text);
      if (isTimetable || (!isRelated && said.things.size > 0 && values.length === 0)) return false;
    }
    if ((done === verb && verb !== "do") || `re${done}` === verb) return true;
    if (isNews && isBots) return false;
    return actions.some((each) => each === ACTION_OF.get(done)) || (!isNews && isVague && isNamed && isRelated && STATUS.has(done));
  });
  const marks = values.filter(({ kind }) => kind === "day" || kind === "money" || kind.startsWith("code"));
  if (verbs.length === 0 || marks.length === 0) return verbs.length > 0;
  return source.records().some((record) => {
    if (!record.happened().some((done) => verbs.includes(done))) return false;
    const lacked = missing(marks, record.values());
    const hasOtherSum = lacked.some(({ kind }) => kind === "money") && record.values().some(({ kind }) => /^(?:count|number|money)$/.test(kind));
    return !hasOtherSum && (lacked.length < marks.length || !conflicts(marks, record.values()));
  });
}

/** A record of a booking or a payment shows that it was made, and not that one has just been. */
function hasRecord({ source, tool, about }: Read, said: Said, isRelated: boolean, isBots: boolean): boolean {
  const { verb, actions, tense, things, isVague, values } = said;
  const isDated = values.some(({ kind }) => /^(?:day|date|month|year)$/.test(kind));
  const isTracked = actions[0] === "send" || (actions[0] === "order" && isVague && source.text.includes("status"));
  const hasCode = values.some(({ kind }) => kind.startsWith("code"));
  if (tense === "perfect" && !isDated && !isTracked && !(hasCode && verb === "assign")) return false;
  // "Your booking is confirmed" tells nothing that the record does.
  const isEarlier = /\b(?:already|still)\b/.test(said.text);
  const isOwnWord = (word: string): boolean => {
    const own = [...topicsOf([word])];
    return own.length === 1 && source.topics().has(own[0]!) && !ACTION_OF.has(stem(word));
  };
  if (isBots && !isEarlier && values.length === 0 && !said.words.some(isOwnWord)) return false;

  if (actions.includes("book") || (isVague && things.size === 0 && isDated)) {
    if (NO_BOOKING.test(source.text) || FREE.test(tool)) return false;
    if (tense === "state" && values.length === 0 && /status\W+cancel/.test(source.text)) return false;
    if (FREE.test(source.text)) return OWN_BOOKING.test(source.text);
    const isTimetabled = isDated && verb === "schedul" && shares(things, source.topics());
    return hasCode || isTimetabled || BOOKING.test(`${tool} ${source.text}`);
  }
  const isAnchored = isRelated || isEarlier || tense === "past" || values.length > 0 || actions[0] === "send";
  if (isAnchored && actions.some((action) => RECORDS[action]?.test(source.text))) return true;
  if (tense === "bare") return false;
  if (actions.length > 0 && !KEEPS.has(verb)) {
    return isVague && values.length > 0 && actions.every((each) => names(about, each));
  }
  const isKept = tense === "state" && (about.has(verb.slice(0, 5)) || KEEPS.has(verb));
  return hasCode || (isRelated && (values.length > 0 || isKept));
}

/** Whether any word of the read, such as "refund" or "cancellation", is one for the action. */
function names(about: ReadonlySet<string>, action: Action): boolean {
  return [...ACTION_OF].some(([verb, each]) => each === action && about.has(verb.slice(0, 5)));
}

/** Each value must come from the evidence, and from this read if it has any of that kind. */
function hasValues({ values }: Said, source: Source, { read, done }: Evidence): boolean {
  const named = values.filter(({ kind }) => kind !== "count");
  if (named.length === 0) return true;
  const rest = missing(named, source.values());
  const isOther = conflicts(rest.filter(({ kind }) => !kind.startsWith("code")), source.values());
  if (isOther || rest.length === named.length) return false;
  const sources = [...read.map(sourceOfRead), ...done.map(sourceOfWrite)];
  // The model may work out the weekday and the year of a date.
  return rest.every(
    (value) => /^(?:day|year)$/.test(value.kind) || sources.some((each) => missing([value], each.values()).length === 0),
  );
}
