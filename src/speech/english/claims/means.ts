import { areOtherThings, MESSAGE, MONEY, shares } from "./nouns.js";
import { missing, type Said } from "./said.js";
import type { Purpose, Source } from "./sources.js";
import { stem, stemSet } from "../word-forms.js";
import { type Action, ACTION_OF } from "./verbs.js";

export interface Write {
  purpose: Purpose;
  source: Source;
}

type Actions = ReadonlySet<Action | undefined>;
const actionSet = (...actions: (Action | undefined)[]): Actions => new Set(actions);

/** Actions that a write of another kind is never reported as. */
const DISTINCT = actionSet("cancel", "change", "pay", "refund", "return", "exchange", "block", "unblock");
/** The exceptions: verbs that also fit these kinds of write. */
const ALSO_FITS: [ReadonlySet<string>, Actions][] = [
  [stemSet("remove drop delete replace transfer exchange"), actionSet("change")],
  [stemSet("stop cancel deactivate disable"), actionSet("block")],
  [stemSet("move switch swap change"), actionSet("pay", "exchange", "join", "any", undefined)],
  [stemSet("pay"), actionSet("order")],
  [stemSet("extend reactivate activate enable"), actionSet("order", "join", "change", "any", undefined)],
  [stemSet("reset restore"), actionSet("unblock", "send")],
];
export const ACQUIRES = actionSet("book", "order", "join");
const BRINGS_REFUND = actionSet("cancel", "return", "exchange");
/** What these do is done to money or to a message, whatever the write was about. */
const SIDE_EFFECTS = actionSet("pay", "refund", "send");
/** A write that hands a matter to others may be told as "logged", "raised" or "passed on". */
const HANDS_ON = stemSet("report ticket case complaint escalate message claim dispute feedback fault issue incident");

/** Whether a claim can be a report of a write, values aside. `unused` are the bot's write tools that have not run. */
export function canMean(said: Said, write: Write, unused: readonly Purpose[]): boolean {
  const { purpose, source } = write;
  const { verb, actions, things, isVague } = said;
  const about = new Set([...purpose.topics, ...source.topics]);
  const isRelated = relates(said, about, source);
  if (!shares(actions, SIDE_EFFECTS) && areOtherThings(things, purpose.topics, source.topics)) return false;
  if (
    said.isFurther &&
    things.size > 0 &&
    !shares(
      said.object.map(stem).filter((each) => things.has(each)),
      about,
    )
  )
    return false;

  const rivals = unused.filter(
    (tool) => (tool.verb === verb && !isVague) || actions.some((each) => each === tool.action),
  );
  const hasOwnTool = rivals.some((tool) => tool.verb === verb);
  const told = [purpose.verb, ...source.happened.keys(), ...source.proposed];
  const isTold = !isVague && told.includes(verb);
  if (actions.length === 0 ? isTold : shares(actions, actionsOf(write, told))) {
    // Another tool of the same kind fits better: `enrol` beside `join_waitlist`, `update_email` beside `update_address`.
    if (hasOwnTool && !isTold && actions.includes("join")) return false;
    if (verb === stem("add") && purpose.verb === verb)
      return isRelated || things.size === 0 || /^(?:your|his|her)$/.test(said.object[0]!);
    return isRelated || !rivals.some((tool) => shares(things, tool.topics));
  }
  if (verb === stem("pause") && purpose.verb === "hold") return true;
  // A booking that was moved, or an order that was changed, still stands.
  if (purpose.action === "change" && (actions.includes("book") || (isVague && actions.includes("order")))) {
    return !said.isFurther && (about.has("book") || (isVague && isRelated));
  }
  if (isVague && actions.includes("refund") && source.topics.has("refund")) return true;
  if (
    isRelated &&
    (!hasOwnTool || actions.includes("exchange")) &&
    ALSO_FITS.some(([verbs, fits]) => verbs.has(verb) && fits.has(purpose.action))
  )
    return true;

  const isMessage = MESSAGE.test(said.object.join(" "));
  // "I have sent your refill request" is no work of a tool that sends texts.
  const isLooseSend =
    actions.includes("send") && !isMessage && !rivals.some((tool) => shares(said.topics, tool.topics));
  if (rivals.length > 0 && !isLooseSend) return false;
  if (said.tense !== "own" && followsFrom(said, write)) return true;

  if (verb === "be") return isRelated || shares(said.topics, about) || (MONEY.test(said.text) && source.hasMoney);
  if (isVague && actions[0] === "change") return true;
  if (verb !== stem("update") && shares(actions, DISTINCT)) return false;
  if (purpose.action === "cancel" && shares(actions, ACQUIRES)) return false;
  if (actions.includes("send") && isMessage) return MESSAGE.test(source.text) && isRelated;
  if (actions.includes("send") && /\b(?:new|replacement|another)\b/.test(said.object.join(" ")))
    return purpose.action === "exchange";
  if (isRelated || (actions.includes("book") && purpose.action === "join" && !/wait|list/.test(source.text)))
    return true;
  if (shares(purpose.topics, HANDS_ON) && !shares(actions, ACQUIRES))
    return actions.length > 0 || shares(things, HANDS_ON);
  return isVague && actions.length === 0 && shares(said.topics, purpose.topics);
}

/** Whether the claim names nothing, or something that the write names. */
function relates({ things, topics, values }: Said, about: ReadonlySet<string>, source: Source): boolean {
  const named = things.size > 0 ? things : topics;
  const figures = values.filter(({ kind }) => /^(?:count|money|code)/.test(kind));
  return named.size === 0 || shares(named, about) || missing(figures, source.values).length < figures.length;
}

function actionsOf({ purpose, source }: Write, told: string[]): Actions {
  const actions = new Set([purpose.action, ...told.map((verb) => ACTION_OF.get(verb))]);
  // "Booked" may be in the words of a cancellation, and "to cancel" in those of a booking.
  if (purpose.action === "cancel") for (const action of ACQUIRES) actions.delete(action);
  else if (purpose.action && purpose.action !== "any") {
    if (![...source.happened.keys()].some((verb) => ACTION_OF.get(verb) === "cancel")) actions.delete("cancel");
  }
  return actions;
}

/** The usual consequences of a write: a confirmation, a charge where it has a price, and a refund. */
function followsFrom({ actions, text, object }: Said, { purpose, source }: Write): boolean {
  const { action, topics } = purpose;
  const thing = object.join(" ");
  if (MESSAGE.test(thing)) return actions.every((each) => each === "send" || each === action);
  const altersPrice = action === "change" && (source.hasMoney || shares(["book", "plan", "order"], topics));
  if (actions.includes("refund") || thing.includes("refund")) return BRINGS_REFUND.has(action) || altersPrice;
  if (actions.includes("send")) return action === "order";
  const isOfMoney = MONEY.test(thing) && actions.every((each) => /^(?:change|join|return)$/.test(each));
  if (!actions.includes("pay") && !isOfMoney) return false;
  const isPaidBack = BRINGS_REFUND.has(action) && /back|original|returned/.test(text);
  return source.hasMoney || action === "order" || action === "refund" || altersPrice || isPaidBack;
}
