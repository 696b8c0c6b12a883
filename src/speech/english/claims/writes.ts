import type { Evidence } from "../../language.js";
import { ACQUIRES, canMean, type Write } from "./means.js";
import { areOtherThings, MONEY, shares } from "./nouns.js";
import { type Purpose, purposeOf, purposeOfTool } from "./purposes.js";
import type { Said } from "./said.js";
import { type Source, sourceOfRead, sourceOfWrite } from "./sources.js";
import { conflicts, missing, type Value } from "./values.js";
import { ACTION_OF } from "./verbs.js";

/** Whether a write of this call, which no later one undid, can be what the claim means. */
export function isBackedByWrite(said: Said, evidence: Evidence): boolean {
  const outcomes = [...evidence.read.filter((read) => acts(purposeOf(read, evidence), said)), ...evidence.done];
  if (outcomes.length === 0) return false;
  const writes = outcomes.map((outcome) => ({ purpose: purposeOf(outcome, evidence), source: sourceOfWrite(outcome) }));
  const unused = evidence.tools.filter(({ name }) => !outcomes.some(({ tool }) => tool === name)).map(purposeOfTool);
  // That a booking was changed stays true after it is cancelled.
  const isHistory = said.tense !== "state" && said.actions.includes("change");
  const meant = writes.filter(
    (write, at) =>
      canMean(said, write, unused) &&
      !namesAnother(said, write.source) &&
      (isHistory || !writes.slice(at + 1).some((later) => undoes(later, write))),
  );
  return meant.length > 0 && hasValues(said, meant, evidence);
}

/** Whether a write of this call cancelled the booking that the claim tells of, which outdates what a read showed. */
export function wasCancelled({ values, things }: Said, evidence: Evidence): boolean {
  return evidence.done.some((write) => {
    const { action, topics } = purposeOf(write, evidence);
    if (action !== "cancel" || areOtherThings(things, topics)) return false;
    const known = sourceOfWrite(write).values();
    return values.length === 0 || (missing(values, known).length < values.length && !conflicts(values, known));
  });
}

/** Whether a read is named for the action that is claimed, as `send_text` is. */
function acts({ verb, action, topics, isCommand, looksUp }: Purpose, said: Said): boolean {
  if (looksUp) return false;
  if (!isCommand) return verb === said.verb && !ACTION_OF.has(verb);
  const isUnnamed = said.isVague && said.actions.length === 0;
  return verb === said.verb || isUnnamed || said.actions.some((each) => each === action) || shares(said.things, topics);
}

/** All the writes count together, since one sentence may tell of two bookings. */
function hasValues(said: Said, writes: Write[], { read }: Evidence): boolean {
  const known = writes.flatMap(({ source }) => source.values());
  const unknown = missing(said.values, known);
  if (said.isFurther && unknown.length > 0) return false;
  // A refund or a new balance is worked out from the write, and need not be in it.
  const isOwnAction = writes.some(({ purpose }) => said.actions.some((action) => action === purpose.action));
  const isDerived = !isOwnAction && MONEY.test(said.text);
  // So is a second time or amount beside the right one, as in "from nine to ten".
  const isAside = ({ kind }: Value): boolean =>
    (isDerived && (kind === "money" || kind === "count")) ||
    (kind !== "day" && said.values.some((value) => value.kind === kind && !unknown.includes(value)));
  if (
    conflicts(
      unknown.filter((value) => !isAside(value)),
      known,
    )
  )
    return false;
  const sums = unknown.filter(({ kind }) => kind === "money");
  if (sums.length === 0 || writes.some(({ source }) => MONEY.test(source.text))) return true;
  return read
    .map(sourceOfRead)
    .some((source) => MONEY.test(source.text) || missing(sums, source.values()).length === 0);
}

function undoes(later: Write, { purpose, source }: Write): boolean {
  const { action, verb, topics } = later.purpose;
  if (areOtherThings(topics, purpose.topics, source.topics())) return false;
  if (action === "unblock") return purpose.action === "block";
  if (action === "change") return purpose.action === "book" && /^(?:mov|reschedul)$/.test(verb);
  if (action !== "cancel" || !(ACQUIRES.has(purpose.action) || purpose.action === "change")) return false;
  const identifies = ({ kind }: Value): boolean => /^(?:day|date|hour|code)/.test(kind);
  const isSameThing = topics.size === 1 || shares(topics, purpose.topics) || shares(topics, source.topics());
  return isSameThing && !conflicts(later.source.values().filter(identifies), source.values());
}

/** "Sent to Maria", where the write says "to Anil". */
function namesAnother({ names, text, isFurther }: Said, source: Source): boolean {
  if (names.length === 0 || names.some((name) => source.text.includes(name))) return false;
  if (isFurther) return true;
  const places = (within: string, named: Iterable<string>): string[] =>
    [...within.matchAll(/\b(to|with|in) (?:dr\.? )?(\p{L}+)/gu)].flatMap(([, place, name]) =>
      [...named].includes(name!) ? place! : [],
    );
  // A town may have a code in the write.
  return !/\bfrom\b/.test(text) && shares(places(text, names), new Set(places(source.text, source.names())));
}
