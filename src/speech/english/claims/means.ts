import { stem, stemSet } from "../word-forms.js";
import { areOtherThings, BOOKING, isKind, MESSAGE, MONEY, shares } from "./nouns.js";
import type { Purpose } from "./purposes.js";
import type { Said } from "./said.js";
import type { Source } from "./sources.js";
import { missing } from "./values.js";
import { type Action, ACTION_OF } from "./verbs.js";

export interface Write {
  purpose: Purpose;
  source: Source;
}

type Actions = ReadonlySet<Action | undefined>;
const actionSet = (...actions: (Action | undefined)[]): Actions => new Set(actions);

export const ACQUIRES = actionSet("book", "order", "join");
/** Actions that a write of another kind is never reported as. */
const DISTINCT = actionSet("cancel", "change", "pay", "refund", "return", "exchange", "block", "unblock");
/** The exceptions: verbs that also fit these kinds of write. Undefined is a write of no known kind. */
const ALSO_FITS: [ReadonlySet<string>, Actions][] = [
  [stemSet("add remove drop delete replace transfer exchange"), actionSet("change")],
  [stemSet("stop cancel deactivate disable"), actionSet("block")],
  [stemSet("move switch swap change"), actionSet("pay", "exchange", "join", undefined)],
  [stemSet("remove drop cancel void return"), actionSet("refund")],
  [stemSet("transfer"), actionSet("exchange")],
  [stemSet("pay"), actionSet("order")],
  [stemSet("credit"), actionSet("pay", "join")],
  [stemSet("extend reactivate activate enable"), actionSet("order", "join", "change", undefined)],
  [stemSet("reset restore"), actionSet("unblock", "send")],
  [stemSet("pause block freeze lock suspend"), actionSet("change", undefined)],
];
const BRINGS_REFUND = actionSet("cancel", "return", "exchange");
/** What these do is done to money or to a message, whatever the write was about. */
const SIDE_EFFECTS = actionSet("pay", "refund", "send");
/** A write that hands a matter to others may be told as "logged", "raised" or "passed on", and not as "approved". */
const HANDS_ON = /\b(?:report|ticket|case|complaint|escalat|message|claim|dispute|feedback|issue|appeal|appl|submit)/;

/** Whether a tool does the action that is claimed. */
export function performs({ verbs, action }: Purpose, { verb, actions, isVague }: Said): boolean {
  return (!isVague && verbs.includes(verb)) || actions.some((each) => each === action);
}

/**
 * Whether a claim can be a report of a write, values aside. It can, unless it tells of another thing or another
 * action, or one of the write tools that have not run, which are `unused`, fits it better.
 */
export function canMean(said: Said, write: Write, unused: readonly Purpose[]): boolean {
  const { purpose, source } = write;
  const { verb, actions, things, isVague } = said;
  const about = new Set([...purpose.described, ...source.topics()]);
  const nouns = [...things].filter((thing) => !isKind(thing));
  if (isOtherThing(said, purpose, about)) return false;

  const told = [...purpose.verbs, ...source.happened(), ...source.proposed()];
  const isTold = !isVague && told.includes(verb);
  const isSameAction = actions.length === 0 ? isTold : shares(actions, actionsOf(write, told));
  // "I have also …" after a single write tells of more than it did, unless its words have that too.
  const isInWords = nouns.length > 0 ? shares(nouns, about) : (isSameAction || isVague) && shares(said.topics, about);
  if (said.isFurther && !isInWords) return false;

  const isRelated = relates(said, about, source);
  // A tool that books tables is no rival for a claim of the taxi that the write names.
  const specific = [...things].filter((thing) => thing !== BOOKING);
  const isElsewhere = (tool: Purpose): boolean =>
    shares(specific, purpose.described) && !shares(specific, tool.described);
  const rivals = unused.filter((tool) => performs(tool, said) && !isElsewhere(tool));
  const hasOwnTool = !isTold && rivals.some((tool) => tool.verb === verb);
  /** The tool is named for a thing in the claim, and the write is not: `update_email` beside `update_address`. */
  const fitsBetter = (tool: Purpose, named: Set<string>): boolean => {
    const words = [...named].filter((each) => !isKind(each));
    if (!shares(named, about) && shares(words, tool.described)) return true;
    return !shares(named, purpose.topics) && words.some((each) => tool.topics.has(each) && !about.has(each));
  };
  const isOutdone = (tools: readonly Purpose[]): boolean =>
    tools.some((tool) => fitsBetter(tool, things.size > 0 ? new Set(nouns) : said.topics));

  if (isSameAction) {
    return (
      !isOutdone(isVague && things.size === 0 ? unused : rivals) &&
      (isRelated || !said.isIndefinite || verb !== stem("add"))
    );
  }
  if (isRetold(said, write, about, isRelated) && !isOutdone(actions.includes("book") ? [] : unused)) {
    if (!hasOwnTool || shares(actions, actionSet("book", "exchange"))) return true;
  }

  const isMessage = actions.includes("send") && MESSAGE.test(things.size > 0 ? said.object.join(" ") : said.text);
  // "I have sent your refill request" is no work of a tool that sends texts, and tickets that are bought are booked.
  const isLoose = actions.includes("send")
    ? isRelated && !isMessage && !rivals.some((tool) => shares(said.topics, tool.topics))
    : purpose.action === "order" && shares(actions, ACQUIRES) && shares(things.size > 0 ? things : [BOOKING], about);
  if (rivals.length > 0 && !isLoose) return false;
  if (followsFrom(said, write)) return true;
  if (shares(actions, DISTINCT)) return false;
  if (actions.length === 0 && unused.some((tool) => tool.action !== "cancel" && fitsBetter(tool, said.topics)))
    return false;
  return isOpenTo(said, purpose, told) && (isRelated || pointsBack(said, write));
}

/** False where even a loose verb says more than the write did: a claim that was filed is not approved. */
function isOpenTo({ verb, actions, object }: Said, { action, name }: Purpose, told: string[]): boolean {
  if (shares(actions, actionSet("send", "order")) && /\b(?:new|replacement|another)\b/.test(object.join(" ")))
    return action === "exchange";
  if (/^(?:approv|resolv|fix)$/.test(verb) && HANDS_ON.test(name) && !ACQUIRES.has(action)) return told.includes(verb);
  return action !== "cancel" || !shares(actions, ACQUIRES);
}

/**
 * Whether a claim that shares no word with a write still tells of it. "The transaction is complete" points back to the
 * write, where "I have arranged a wheelchair" brings in a new thing.
 */
function pointsBack({ actions, isIndefinite }: Said, { purpose, source }: Write): boolean {
  if (shares(actions, ACQUIRES)) {
    return actions.includes("book") && ACQUIRES.has(purpose.action) && !/wait|list/.test(source.text);
  }
  return actions.length > 0 ? !purpose.action : !isIndefinite;
}

function isOtherThing({ actions, things }: Said, { topics }: Purpose, about: ReadonlySet<string>): boolean {
  if (shares(actions, SIDE_EFFECTS) || [...things].some((thing) => !isKind(thing) && topics.has(thing))) return false;
  // Anything can be ordered.
  const kinds = actions.includes("order") ? new Set([...topics].filter((topic) => topic !== "0order")) : topics;
  return areOtherThings(things, kinds, about);
}

/** Whether the claim names nothing, or something that the write names. */
function relates(said: Said, about: ReadonlySet<string>, source: Source): boolean {
  const { things, topics, values, object, actions } = said;
  if (/^(?:it|that|them|those)\b/.test(object.join(" ")) && things.size === 0) return true;
  const named = things.size > 0 ? things : topics;
  const marks = values.filter(({ kind }) => actions.length === 0 || /^(?:count|money|code)/.test(kind));
  return named.size === 0 || shares(named, about) || missing(marks, source.values()).length < marks.length;
}

/** Whether the verb, though one of another action, is also said of this kind of write. */
function isRetold(said: Said, { purpose }: Write, about: ReadonlySet<string>, isRelated: boolean): boolean {
  const { verb, actions } = said;
  // A booking that was moved still stands.
  if (purpose.action === "change" && actions.includes("book")) {
    return !said.isFurther && (isRelated || about.has(BOOKING));
  }
  if (verb === stem("pause") && purpose.verb === "hold") return true;
  if (!isRelated && !shares(said.topics, purpose.topics)) return false;
  // `set_autopay` turns it off as well as on.
  if (/^(?:set|toggl|manag)$/.test(purpose.verb) && actions.includes("cancel")) return true;
  const own = [purpose.action, ...purpose.verbs.flatMap((each) => ACTION_OF.get(each) ?? [])];
  const named = said.isVague ? said.object.map(stem) : [verb];
  return ALSO_FITS.some(([verbs, fits]) => shares(named, verbs) && shares(own, fits));
}

function actionsOf({ purpose, source }: Write, told: string[]): Actions {
  const actions = new Set([purpose.action, ...told.map((verb) => ACTION_OF.get(verb))]);
  const cancels = [...purpose.verbs, ...source.happened()].some((verb) => ACTION_OF.get(verb) === "cancel");
  // "Booked" may be in the words of a cancellation, and "to cancel" in those of a booking.
  if (purpose.action === "cancel") for (const action of ACQUIRES) actions.delete(action);
  else if (purpose.action && !cancels) actions.delete("cancel");
  return actions;
}

/** The usual consequences of a write: a confirmation, a charge where it tells of paying, and a refund. */
function followsFrom({ actions, object, tense }: Said, { purpose, source }: Write): boolean {
  const { action, topics } = purpose;
  const thing = object.join(" ");
  // They follow by themselves, so they are no deed of the bot's. Only to order is also to charge.
  if (tense === "own") return action === "order" && actions.includes("pay");
  if (MESSAGE.test(thing)) return actions.every((each) => each === "send" || each === action);
  const altersPrice = action === "change" && (MONEY.test(source.text) || shares([BOOKING, "0plan", "0order"], topics));
  if (actions.includes("refund") || thing.includes("refund")) return BRINGS_REFUND.has(action) || altersPrice;
  if (actions.includes("send"))
    return (
      action === "order" ||
      ((action === "book" || topics.has(BOOKING)) && action !== "cancel" && tense === "state" && !thing.includes("new"))
    );
  const isOfMoney = MONEY.test(thing) && actions.every((each) => /^(?:change|join|return)$/.test(each));
  if (!actions.includes("pay") && !isOfMoney) return false;
  const isPaid = /\b(?:pay|paid|card|charge|deposit|fee|total|amount)/.test(source.text);
  return isPaid || action === "order" || action === "refund" || altersPrice;
}
