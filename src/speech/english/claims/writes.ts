import type { Evidence } from "../../language.js";
import { ACQUIRES, canMean, type Write } from "./means.js";
import { areOtherThings, MONEY, shares } from "./nouns.js";
import { conflicts, missing, type Said } from "./said.js";
import { purposeOfOutcome, purposeOfTool, type Source, sourceOf } from "./sources.js";
import type { Value } from "./values.js";
import { ACTION_OF } from "./verbs.js";

/** Whether a write of this call, which no later one undid, can be what the claim means. */
export function isBackedByWrite(said: Said, evidence: Evidence): boolean {
  const outcomes = [...evidence.read.filter((read) => acts(read, said)), ...evidence.done];
  if (outcomes.length === 0) return false;
  const writes = outcomes.map((outcome) => ({ purpose: purposeOfOutcome(outcome), source: sourceOf(outcome) }));
  const unused = evidence.tools.filter(({ name }) => !outcomes.some(({ tool }) => tool === name)).map(purposeOfTool);
  const meant = writes.filter(
    (write, at) =>
      canMean(said, write, unused) &&
      !namesAnother(said, write.source) &&
      !writes.slice(at + 1).some((later) => undoes(later, write)),
  );
  return meant.length > 0 && hasValues(said, meant, evidence);
}

/** Whether a write of this call cancelled the booking that the claim tells of, which outdates what a read showed. */
export function wasCancelled({ values, things }: Said, { done }: Evidence): boolean {
  return done.some((write) => {
    const { action, topics } = purposeOfOutcome(write);
    if (action !== "cancel" || areOtherThings(things, topics)) return false;
    const known = sourceOf(write).values;
    return values.length === 0 || (missing(values, known).length < values.length && !conflicts(values, known));
  });
}

/** Whether a read is named for the action that is claimed, as `send_text` is. */
function acts(read: Evidence["read"][number], said: Said): boolean {
  const { verb, action, topics, isCommand, looksUp } = purposeOfOutcome(read);
  if (looksUp) return false;
  if (!isCommand) return verb === said.verb && !ACTION_OF.has(verb);
  const isUnnamed = said.isVague && said.actions.length === 0;
  return verb === said.verb || isUnnamed || said.actions.some((each) => each === action) || shares(said.things, topics);
}

/** All the writes count together, since one sentence may tell of two bookings. */
function hasValues(said: Said, writes: Write[], { read }: Evidence): boolean {
  const known = writes.flatMap(({ source }) => source.values);
  // A refund or a new balance is worked out from the write, and need not be in it.
  const isOwnAction = writes.some(({ purpose }) => said.actions.some((action) => action === purpose.action));
  const isDerived = !isOwnAction && (MONEY.test(said.text) || /\bpoints\b/.test(said.text));
  const values = said.values.filter(({ kind }) => !isDerived || (kind !== "money" && kind !== "count"));
  if (conflicts(values, known)) return false;
  const unknown = missing(said.values, known);
  if (said.isFurther && unknown.length > 0) return false;
  const sums = unknown.filter(({ kind }) => kind === "money");
  if (sums.length === 0 || writes.some(({ source }) => source.hasMoney)) return true;
  return read.map(sourceOf).some((source) => source.hasMoney || missing(sums, source.values).length === 0);
}

function undoes(later: Write, { purpose, source }: Write): boolean {
  const { action, verb, topics } = later.purpose;
  if (areOtherThings(topics, purpose.topics, source.topics)) return false;
  if (action === "unblock") return purpose.action === "block";
  if (action === "change") return purpose.action === "book" && /^(?:mov|reschedul)$/.test(verb);
  if (action !== "cancel" || !(ACQUIRES.has(purpose.action) || purpose.action === "change")) return false;
  const identifies = ({ kind }: Value): boolean => /^(?:day|date|hour|code)/.test(kind);
  const isSameThing = topics.size === 1 || shares(topics, purpose.topics) || shares(topics, source.topics);
  return isSameThing && !conflicts(later.source.values.filter(identifies), source.values);
}

/** "Sent to Maria", where the write says "to Anil". */
function namesAnother({ names, text, isFurther, object }: Said, source: Source): boolean {
  if (names.length === 0 || names.some((name) => source.text.includes(name))) return false;
  if (isFurther) return true;
  if (source.names.size > 0 && names.includes(object.join(" "))) return true;
  const places = (within: string, named: Iterable<string>): string[] =>
    [...within.matchAll(/\b(to|with|in) (?:dr\.? )?(\p{L}+)/gu)].flatMap(([, place, name]) =>
      [...named].includes(name!) ? place! : [],
    );
  // A town may have a code in the write.
  return !/\bfrom\b/.test(text) && shares(places(text, names), new Set(places(source.text, source.names)));
}
