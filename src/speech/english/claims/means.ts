import { stem, stemSet } from "../word-forms.js";
import { areOtherThings, BOOKING, isKind, MESSAGE, MONEY, shares, topicsOf } from "./nouns.js";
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
const HANDS_ON = topicsOf(
  "report ticket case complaint escalate message claim dispute feedback fault issue incident appeal application".split(" "),
);

/** Whether a tool does the action that is claimed. */
export function performs({ verbs, action }: Purpose, { verb, actions, isVague }: Said): boolean {
  return (!isVague && verbs.includes(verb)) || actions.some((each) => each === action);
}

/**
 * Whether a claim can be a report of a write, values aside. It can, unless it tells of another action or another
 * thing. `unused` are the bot's write tools that have not run: what one of them fits better was not done.
 */
export function canMean(said: Said, write: Write, unused: readonly Purpose[]): boolean {
  const { purpose, source } = write;
  const { verb, actions, things, isVague } = said;
  const about = new Set([...purpose.described, ...source.topics()]);
  const figures = said.values.filter(({ kind }) => /^(?:count|money|code)/.test(kind));
  const named = things.size > 0 ? things : said.topics;
  const isRelated = named.size === 0 || shares(named, about) || missing(figures, source.values()).length < figures.length;
  const words = [...things].filter((thing) => !isKind(thing));

  // Anything can be ordered, so `place_order` names no kind of thing.
  const takesAnything = purpose.action === "order" && purpose.verb !== "order" && actions.includes("order");
  if (!shares(actions, SIDE_EFFECTS) && !takesAnything && areOtherThings(things, purpose.topics, about)) return false;

  const told = [...purpose.verbs, ...source.happened(), ...source.proposed()];
  const isTold = !isVague && told.includes(verb);
  const isSameAction = actions.length === 0 ? isTold : shares(actions, actionsOf(write, told));
  if (said.isFurther && !(words.length > 0 ? shares(words, about) : isSameAction || isVague)) return false;
  const rivals = unused.filter((tool) => performs(tool, said));
  const hasOwnTool = !isTold && rivals.some((tool) => tool.verb === verb);
  // `update_email` beside `update_address`.
  const isOutdone = (tool: Purpose): boolean =>
    isRelated
      ? words.some((word) => tool.topics.has(word) && !about.has(word)) && !shares(words, purpose.topics)
      : shares(named, tool.described);

  if (isSameAction) {
    // `enrol` beside `join_waitlist`.
    if (hasOwnTool && (actions.includes("join") || !actions.some((each) => each === purpose.action))) return false;
    return !rivals.some(isOutdone) && (isRelated || !said.isIndefinite || verb !== "ad");
  }
  // A booking that was moved, or an order that was changed, still stands.
  if (purpose.action === "change" && (actions.includes("book") || (isVague && actions.includes("order")))) {
    return !said.isFurther && (about.has(BOOKING) || isRelated);
  }
  const own = [purpose.action, ...purpose.verbs.flatMap((each) => ACTION_OF.get(each) ?? [])];
  if (ALSO_FITS.some(([verbs, fits]) => verbs.has(verb) && shares(own, fits))) {
    const isOfIt = isRelated || shares(said.topics, purpose.topics);
    if (isOfIt && (!hasOwnTool || actions.includes("exchange")) && !unused.some(isOutdone)) return true;
  }
  if (verb === stem("pause") && purpose.verb === "hold") return true;
  if (isVague && actions.includes("refund") && source.text.includes("refund")) return true;

  const isMessage = MESSAGE.test(said.object.join(" "));
  // "I have sent your refill request" is no work of a tool that sends texts, and tickets that are bought are booked.
  const isLoose = actions.includes("send")
    ? !isMessage
    : isRelated && shares(actions, ACQUIRES) && purpose.action === "order";
  if (rivals.length > 0 && !isLoose) return false;
  if (actions.includes("send") && rivals.some((tool) => shares(said.topics, tool.topics))) return false;
  if (said.tense !== "own" && followsFrom(said, write)) return true;

  if (verb === "be") return isRelated || shares(said.topics, about) || (MONEY.test(said.text) && MONEY.test(source.text));
  if (isVague && actions[0] === "change") return true;
  if (verb !== stem("update") && shares(actions, DISTINCT)) return false;
  if (purpose.action === "cancel" && shares(actions, ACQUIRES)) return false;
  if (actions.includes("send") && isMessage) return MESSAGE.test(source.text) && isRelated;
  if (actions.includes("send") && /\b(?:new|replacement|another)\b/.test(said.object.join(" "))) {
    return purpose.action === "exchange";
  }
  const handsOn = (shares(purpose.topics, HANDS_ON) || purpose.verb === "submit") && !ACQUIRES.has(purpose.action);
  if (handsOn && shares(actions, ACQUIRES) && !shares(words, about) && words.length > 0) return false;
  if (handsOn && /^(?:approv|resolv|fix)$/.test(verb)) return source.happened().includes(verb) || purpose.verb === verb;
  if (isRelated || (actions.includes("book") && ACQUIRES.has(purpose.action) && !/wait|list/.test(source.text))) return true;
  if (!purpose.action && !said.isIndefinite && shares(actions, actionSet("send", "record"))) return true;
  if (handsOn && !shares(actions, ACQUIRES) && (actions.length > 0 || shares(things, HANDS_ON))) return true;
  // "The transaction is complete" points back to the write, where "I have arranged a wheelchair" brings in a new thing.
  if (!isVague || actions.length > 0) return false;
  return shares(said.topics, purpose.topics) || (!said.isIndefinite && (said.isWhole || things.size === 0) && !unused.some(isOutdone));
}

function actionsOf({ purpose, source }: Write, told: string[]): Actions {
  const actions = new Set([purpose.action, ...told.map((verb) => ACTION_OF.get(verb))]);
  // "Booked" may be in the words of a cancellation, and "to cancel" in those of a booking.
  if (purpose.action === "cancel") for (const action of ACQUIRES) actions.delete(action);
  else if (purpose.action && ![...purpose.verbs, ...source.happened()].some((verb) => ACTION_OF.get(verb) === "cancel")) {
    actions.delete("cancel");
  }
  if (purpose.action === "change" && /\b(?:turn|switch|opt) (?:\w+ )?(?:off|out)\b/.test(source.text)) actions.add("cancel");
  return actions;
}

/** The usual consequences of a write: a confirmation, a charge where it tells of paying, and a refund. */
function followsFrom({ actions, text, object }: Said, { purpose, source }: Write): boolean {
  const { action, topics } = purpose;
  const thing = object.join(" ");
  if (MESSAGE.test(thing)) return actions.every((each) => each === "send" || each === action);
  const altersPrice = action === "change" && (MONEY.test(source.text) || shares([BOOKING, "0plan", "0order"], topics));
  if (actions.includes("refund") || thing.includes("refund")) return BRINGS_REFUND.has(action) || altersPrice;
  if (actions.includes("send")) return action === "order";
  const isOfMoney = MONEY.test(thing) && actions.every((each) => /^(?:change|join|return)$/.test(each));
  if (!actions.includes("pay") && !isOfMoney) return false;
  const isPaidBack = BRINGS_REFUND.has(action) && /back|original|returned/.test(text);
  const isPaid = /\b(?:pay|paid|card|charge|deposit|fee|total|amount)/.test(source.text) || (!action && MONEY.test(source.text));
  return isPaid || action === "order" || action === "refund" || altersPrice || isPaidBack;
}
