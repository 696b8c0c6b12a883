import type { Evidence } from "../../language.js";
import { areOtherThings, KINDS, MESSAGE, shares } from "./nouns.js";
import { conflicts, missing, type Said } from "./said.js";
import { factsOf, purposeOfOutcome, type Source, sourceOf } from "./sources.js";
import { stemSet } from "../word-forms.js";
import { type Action, ACTION_OF } from "./verbs.js";

/** A read's result, taken together with the name of its tool. */
interface Read {
  source: Source;
  tool: string;
  about: ReadonlySet<string>;
}

// These also match a part of a key, such as "available_seats".
const FREE = /(?<![a-z])(?:availab\w+|free(?! (?:of|cancel|bag|ship|park))|slots|openings?|vacan\w+|options)(?![a-z])/;
const BOOKING = /(?<![a-z])(?:appointment|booking|reservation)s?(?![a-z])/;
const OWN_BOOKING = /\byour?\b.*\b(?:appointment|booking|reservation)|(?:appointment|booking|reservation)s?_?(?:id)?"/;
const NO_BOOKING =
  /\bno (?:\w+ )?(?:appointment|booking|reservation)|(?:appointment|booking|reservation)s?": ?(?:\[\]|null|0)|^\W*$/;
/** Words by which a record shows an action with no verb for it. */
const SIGNS: Partial<Record<Action, RegExp>> = {
  pay: /payment|transaction|charge|transfer|debit/,
  send: /transit|on (?:its|the) way|out.for.delivery|tracking|en.route/,
  order: /order|purchase/,
  join: /plan|member|tier|active|subscription|enrol|(?:wait|waiting).?list|true/,
  block: /on.hold/,
  unblock: /(?<!in)active/,
};
const STATUS = stemSet("confirm complete process approve receive submit place issue apply post clear accept");
const ONLY_SUCCESS = /^(?:\{(?:(?:"(?:ok|success|done)":true|"\w*(?:\bid|_id|Id)":[^,{}]+)[,}])+)?$/;
const KEEPS = stemSet("set save hold store record request");

/** Whether a read of this call, or a fact in the instructions, shows what the claim tells. */
export function isBackedByRead(said: Said, evidence: Evidence): boolean {
  // "That's done" is all that there is to say of a read that returned nothing but its success.
  const last = evidence.read.at(-1);
  if (said.verb === "do" && said.text === "that" && last && ONLY_SUCCESS.test(last.words)) return true;
  const isShown = evidence.read.findLast((outcome) => {
    const source = sourceOf(outcome);
    const about = new Set([...source.topics, ...purposeOfOutcome(outcome).topics]);
    return shows({ source, tool: outcome.tool.toLowerCase(), about }, said) && hasValues(said, source, evidence);
  });
  return isShown !== undefined || (!said.isNews && isInInstructions(said, factsOf(evidence)));
}

function isInInstructions(said: Said, facts: Source): boolean {
  const { verb, values, things, isVague } = said;
  if (values.length === 0) {
    return (
      !isVague &&
      facts.happened.has(verb) &&
      shares(things, facts.topics) &&
      /\b(?:has|was|were|status)\b/.test(facts.text)
    );
  }
  return shows({ source: facts, tool: "", about: facts.topics }, said) && missing(values, facts.values).length === 0;
}

function shows(read: Read, said: Said): boolean {
  const { source, about } = read;
  const { things, topics, object } = said;
  const isRelated = shares(topics, about);
  if (!isRelated && areOtherThings(things, about)) return false;
  if (said.names.some((name) => object.includes(name) && !source.text.includes(name))) return false;
  if (/^today\b|\b(?:as of|effective) today/.test(said.text) && !source.text.includes("today")) return false;
  if (said.actions.includes("send") && MESSAGE.test(object.join(" ")) && !shares(things, about)) return false;
  if (object.includes("new") && !/\bnew\b/.test(source.text) && said.values.length === 0) return false;
  if (said.verb === "be") {
    const hasState = [...topics].every((topic) => things.has(topic) || about.has(topic));
    return hasState && (isRelated || said.values.length > 0) && !FREE.test(source.text);
  }
  return hasVerb(read, said, isRelated) || (!said.isNews && hasRecord(read, said, isRelated));
}

/** The read gives the action as done, as `"status": "cancelled"` does, and not of another order or day. */
function hasVerb({ source, about }: Read, said: Said, isRelated: boolean): boolean {
  const { verb, actions, isNews, isVague, values } = said;
  const marks = values.filter(({ kind }) => kind === "day" || kind.startsWith("code"));
  const sums = values.filter(({ kind }) => kind === "money");
  return [...source.happened].some(([done, beside]) => {
    const action = ACTION_OF.get(done);
    if (conflicts(marks, beside) && missing(marks, beside).length === marks.length) return false;
    if (missing(sums, beside).length > 0 && beside.some(({ kind }) => kind === "count" || kind === "money"))
      return false;
    if (action === "book") {
      const isTimetable = FREE.test(source.text) && source.text.includes("scheduled_");
      if (isTimetable || (!isRelated && said.things.size > 0 && values.length === 0)) return false;
    }
    // Another order's "processed" does not show that a return was.
    const isUnnamed =
      !actions.every((each) => names(about, each)) ||
      (said.object.includes("request") && !source.text.includes("request"));
    if (isVague && isUnnamed && [...about].some((topic) => KINDS[0].has(topic))) return false;
    if ((done === verb && verb !== "do") || `re${done}` === verb) return true;
    if (isNews) return false;
    if (actions.some((each) => each === action)) return true;
    return isVague && isRelated && STATUS.has(done) && actions.every((each) => names(about, each));
  });
}

/** A record of a booking or a payment shows that it was made, and not that one has just been. */
function hasRecord(read: Read, said: Said, isRelated: boolean): boolean {
  const { source, tool, about } = read;
  const { verb, actions, tense, things, isVague, values } = said;
  const isDated = values.some(({ kind }) => /^(?:day|date|month|year)$/.test(kind));
  const isTracked = actions[0] === "send" || (actions[0] === "order" && isVague && source.text.includes("status"));
  const hasCode = values.some(({ kind }) => kind.startsWith("code"));
  if (tense === "perfect" && !isDated && !isTracked && !(hasCode && verb === "assign")) return false;

  if (actions.includes("book") || (isVague && things.size === 0 && isDated)) {
    if (NO_BOOKING.test(source.text) || FREE.test(tool)) return false;
    if (tense === "state" && values.length === 0 && /status\W+cancel/.test(source.text)) return false;
    if (FREE.test(source.text)) return OWN_BOOKING.test(source.text);
    return (
      hasCode ||
      BOOKING.test(`${tool} ${source.text}`) ||
      (isDated && shares(things, source.topics) && verb === "schedul")
    );
  }
  const hasSign = (action: Action): boolean =>
    SIGNS[action]?.test(source.text) === true &&
    (isRelated || /\balready\b/.test(said.text) || tense === "past" || action === "send" || action === "block");
  if (actions.some(hasSign)) return true;
  if (tense === "bare") return false;
  if (actions.length > 0 && !KEEPS.has(verb))
    return isVague && values.length > 0 && actions.every((each) => names(about, each));
  return (
    hasCode || (isRelated && (values.length > 0 || (tense === "state" && (source.topics.has(verb) || KEEPS.has(verb)))))
  );
}

function names(topics: ReadonlySet<string>, action: Action): boolean {
  return [...topics].some((topic) => ACTION_OF.get(topic) === action);
}

/** Each value must come from the evidence, and from this read if it has any of that kind. */
function hasValues({ values }: Said, source: Source, { read, done }: Evidence): boolean {
  const named = values.filter(({ kind }) => kind !== "count");
  const rest = missing(named, source.values);
  if (rest.length === 0) return true;
  const isOther = conflicts(
    rest.filter(({ kind }) => !kind.startsWith("code")),
    source.values,
  );
  if (isOther || rest.length === named.length) return false;
  const known = [...read, ...done].flatMap((outcome) => sourceOf(outcome).values);
  // The model may work out the weekday and the year of a date.
  return missing(rest, known).every(({ kind }) => kind === "day" || kind === "year");
}
