import type { Evidence } from "../../language.js";
import { wordSet } from "../../words.js";
import { MONEY, topicsOf } from "./nouns.js";
import { pattern } from "./pattern.js";
import { namesOf, tokensOf } from "./tokens.js";
import { isoValuesOf, type Value, valuesOf } from "./values.js";
import { isPast, stem } from "../word-forms.js";
import { type Action, ACTION_OF } from "./verbs.js";

/** What a tool's name says that it does. */
export interface Purpose {
  verb: string;
  action: Action | undefined;
  topics: Set<string>;
  /** Whether the name begins with a verb of action. */
  isCommand: boolean;
  /** Whether the name is that of a look-up, as `get_order` and `order_status` are. */
  looksUp: boolean;
}

/** A text of the evidence, in the terms in which a claim is compared with it. */
export interface Source {
  /** In lower case. */
  text: string;
  topics: Set<string>;
  names: Set<string>;
  values: Value[];
  /** The stems of the verbs that it gives as done, each with the values in the same record or sentence. */
  happened: Map<string, Value[]>;
  /** The stems of the verbs that it proposes, as "Shall I book it?" does. */
  proposed: Set<string>;
  hasMoney: boolean;
}

const LOOKS_UP = wordSet(`get find check list search look lookup fetch read show view query track status history
  policy info details options slots availability available quote estimate hours eligibility summary price balance
  rate rates rules limit window times total fee fees cost locator identity eta methods`);
const NOUN = /(?:ing|ment|tion|[^s]s)$/;
const NOT_SO = /\b(?:not|no|never|be|fully|if|once|when|until|unless|nothing)\b[^,:]*$/;
const EMPTY = wordSet("false null no none 0");
const BEFORE_VERB = wordSet(". ? ! i and to will then be");
/** A quoted phrase, unless it is a value in JSON. */
const QUOTATION = /(?<!":\s?)(?<![\w.,!?])["“]\w[^"”\n]* [^"”\n]*["”](?!:)|(?<!\w)['‘][^\n]{12,200}?['’](?!\w)/g;
const DIRECTS = pattern`\b(?:examples?|e\.g|such as|like|say|reply|respond|if|when|once|after|before|never|not|don't
  |only|must|should|can|may(?! \d)|open|hours|available|assistant:|agent:)(?!\w)|day (?:to|through) \w+day`;

type Outcome = Evidence["done"][number];

export const sourceOf = cached(({ words }: Outcome) => toSource(words));
export const purposeOfOutcome = cached(({ tool }: Outcome) => toPurpose(tool));
export const purposeOfTool = cached(({ name }: Evidence["tools"][number]) => toPurpose(name));

/** The facts in the instructions. Examples, rules and opening hours are none. */
export const factsOf = cached(({ instructions }: Evidence) => {
  const sentences = instructions.replace(QUOTATION, ".").split(/\n|(?<=[.!?])(?<!\b(?:Dr|Mrs?|Ms|e\.g|[ap]\.m)\.)\s/);
  return toSource(sentences.filter((sentence) => !DIRECTS.test(sentence.toLowerCase())).join("\n"));
});

/** Keeps what was worked out for as long as the object that it came from. */
function cached<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key)!;
  };
}

function splitCamelCase(text: string): string {
  return text.replace(/(?<=[a-z]{2})(?=[A-Z][a-z])/g, " ");
}

function toPurpose(name: string): Purpose {
  const words = tokensOf(
    splitCamelCase(name)
      .replace(/sign.?up/i, "enrol")
      .replace(/check.?in(?![a-z])/i, "checkin"),
  );
  // `booking_cancel` has its verb last, and `start_return` has its action in the noun.
  const at = words.findIndex((word) => ACTION_OF.has(stem(word)) && !NOUN.test(word));
  const verb = words.includes("cancel") ? "cancel" : stem(words[Math.max(at, 0)] ?? "");
  const actions = [verb, ...words.map(stem)].map((each) => ACTION_OF.get(each));
  const named = actions.find((each) => each && each !== "any") ?? (verb === "set" ? "change" : actions[0]);
  // To transfer or end a call is not to pay or to cancel.
  const action = /^(?:transfer|end) .*\b(?:call|human|agents?|person|desk)\b/.test(words.join(" ")) ? undefined : named;
  return {
    verb,
    action,
    topics: topicsOf(words),
    isCommand: at === 0 && action !== undefined && !/^(?:schedule|order|bill|report|delivery.*)$/.test(name),
    looksUp: words.some((word) => LOOKS_UP.has(word)),
  };
}

function toSource(written: string): Source {
  const happened = new Map<string, Value[]>();
  const proposed = new Set<string>();
  const values: Value[] = [];
  const stated: string[] = [];
  for (const record of splitCamelCase(written).split(/[{}\n]|(?<=[a-z\d]{3}\.) /)) {
    const words = tokensOf(record.replace(/\d{4}-\d\d-\d\d(?:T[\d:.]+)?/g, " ").replace(/(?<=\d),(?!\d{3}\b)/g, ", "));
    const beside = [...valuesOf(words), ...isoValuesOf(record)];
    const verbs = new Set<string>();
    words.forEach((word, at) => {
      // `"cancelled": false` and `"cancelled_at": null` show nothing.
      if ([1, 2].some((ahead) => words[at + ahead] === ":" && EMPTY.has(words[at + ahead + 1] ?? ""))) return;
      stated.push(word);
      if (BEFORE_VERB.has(words[at - 1] ?? ".") && !/^(?:can|may|free|not)$/.test(words[at - 2] ?? "")) {
        if (!NOUN.test(word)) proposed.add(stem(word));
      }
      if (isPast(word) && !NOT_SO.test(words.slice(Math.max(0, at - 3), at).join(" ")))
        verbs.add(word === "checked" && words[at + 1] === "in" ? "checkin" : stem(word));
    });
    for (const verb of verbs) happened.set(verb, beside.concat(happened.get(verb) ?? []));
    for (const value of beside) values.push(value);
  }
  const text = written.toLowerCase();
  return {
    text,
    topics: topicsOf(stated),
    names: namesOf(written),
    values,
    happened,
    proposed,
    hasMoney: MONEY.test(text),
  };
}
