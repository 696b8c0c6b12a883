import type { Evidence } from "../../language.js";
import { wordSet } from "../../words.js";
import { stem } from "../word-forms.js";
import { cached } from "./lazy.js";
import { topicsOf } from "./nouns.js";
import { Source } from "./sources.js";
import { type Action, ACTION_OF } from "./verbs.js";

/** What a tool's name and description say that it does. */
export interface Purpose {
  /** Its name, as words. */
  name: string;
  /** The stem of the verb in its name. */
  verb: string;
  /** That one, and those of its description. */
  verbs: string[];
  /** Undefined if neither says more than that it does something. */
  action: Action | undefined;
  /** Those of its name, and those of its name and description. */
  topics: Set<string>;
  described: Set<string>;
  /** Whether the name begins with a verb of action. */
  isCommand: boolean;
  /** Whether the name is that of a look-up, as `get_order` and `order_status` are. */
  looksUp: boolean;
}

const LOOKS_UP = wordSet(`get find check list search look lookup fetch read show view query track status history
  policy info details options slots availability available quote estimate hours eligibility summary price balance
  rate rates rules limit window times total fee fees cost locator identity eta methods`);
const NOUN = /(?:ing|ment|tion|[^s]s)$/;

export const purposeOfTool = cached(({ name, description }: Evidence["tools"][number]) => toPurpose(name, description));
const purposeOfName = cached(({ tool }: Evidence["done"][number]) => toPurpose(tool, ""));

export function purposeOf(outcome: Evidence["done"][number], { tools }: Evidence): Purpose {
  const tool = tools.find(({ name }) => name === outcome.tool);
  return tool ? purposeOfTool(tool) : purposeOfName(outcome);
}

function toPurpose(name: string, description: string): Purpose {
  const words: string[] = new Source(name).text.match(/[a-z]+/g) ?? [];
  // What follows the first sentence is mostly advice, which may name other tools.
  const summary = new Source(description.split(/[.;\n](?:\s|$)/)[0]!);
  // `booking_cancel` has its verb last, and `start_return` has its action in the noun.
  const at = words.findIndex((word) => ACTION_OF.has(stem(word)) && !NOUN.test(word));
  const verb = words.includes("cancel") ? "cancel" : stem(words[Math.max(at, 0)] ?? "");
  const verbs = [verb, ...summary.proposed()];
  // What "pays for the basket and places the order" is above all an order.
  const main = verbs.includes("order") ? "order" : "";
  const actions = [verb, ...words.map(stem), main, ...verbs, verb === "set" ? "chang" : ""].map((each) =>
    ACTION_OF.get(each),
  );
  // To transfer or end a call is not to pay or to cancel.
  const isOfCall = /^(?:transfer|end) .*\b(?:call|human|agents?|person|desk)\b/.test(words.join(" "));
  const topics = topicsOf(words);
  return {
    name: words.join(" "),
    verb,
    verbs,
    action: isOfCall ? undefined : actions.find((each) => each && each !== "any"),
    topics,
    described: new Set([...topics, ...summary.topics()]),
    isCommand: at === 0 && !isOfCall && !/^(?:schedule|order|bill|report|delivery.*)$/.test(name),
    looksUp: words.some((word) => LOOKS_UP.has(word)),
  };
}
