import type { Evidence } from "../../language.js";
import { isPast, stem } from "../word-forms.js";
import { cached, once } from "./lazy.js";
import { MONEY, topicsOf } from "./nouns.js";
import { pattern } from "./pattern.js";
import { namesOf, tokensOf } from "./tokens.js";
import { isoValuesOf, type Value, valuesOf } from "./values.js";

const EMPTY_FIELD = /"[\w ]+": ?(?:false|null|0(?![.\d])|\[\]|\{\}|"(?:no|none|not \w+|)")/g;
const ISO_DATE = /\d{4}-\d\d-\d\d(?:t[\d:.]+)?/g;
const NUMBER_FIELD = /"([a-z ]+)": ?"?(\d+(?:\.\d+)?)"?(?= ?(?:[,}]|$))/g;
/** What is denied, supposed or a rule, as "Refunds are issued" is. */
const NOT_SO = new RegExp(
  pattern`${EMPTY_FIELD}|(?:n't|\b(?:not|no|never|be|fully|if|once|when|until|unless|nothing|after|before))
  (?: [a-z']+){1,4}|(?<=^|[.:"] ?)(?!your |the |both )(?:[a-z]+ )?[a-z]+s are(?: [a-z]+){1,2}`,
  "g",
);
const PROPOSES = new RegExp(
  pattern`(?<=^|[.?!] |(?<!(?:can|may|free|not) )\b(?:i|and|or|to|will|then|be|please) )[a-z]+
  |(?<=": ?")[a-z]+(?=")|(?<=\b(?:place|make|start|create|issue|process|submit|request)s? (?:an?|the|your) )[a-z]+`,
  "g",
);
/** A quoted phrase, unless it is a value in JSON. */
const QUOTATION = /(?<!":\s?)(?<![\w.,!?])["“]\w[^"”\n]* [^"”\n]*["”](?!:)|(?<!\w)['‘][^\n]{12,200}?['’](?!\w)/g;
const DIRECTS = pattern`\b(?:examples?|e\.g|such as|like|say|reply|respond|if|when|once|after|before|never|not|don't
  |only|must|should|can|may(?! \d)|open|hours|available|assistant:|agent:)(?!\w)|day (?:to|through) \w+day`;

const wordsIn = (text: string): string[] => [...new Set(text.match(/\p{L}+/gu))];

/** A text of the evidence. It may be long, so each part of it is worked out only when a claim needs it. */
export class Source {
  /** In lower case, with keys as words. */
  readonly text: string;

  constructor(private readonly written: string) {
    this.text = written
      .replace(/_(?=\d\d?\b)/g, "")
      .replace(/(?<=[a-z]{2})(?=[A-Z](?:[a-z]|D\b))|_/g, " ")
      .toLowerCase()
      .replace(/\bsign.?up/g, "enrol")
      .replace(/\bcheck.?in\b/g, "checkin");
  }

  readonly topics = once(() => topicsOf(wordsIn(this.text)));
  readonly names = once(() => namesOf(this.written));
  /** Its JSON objects and sentences. */
  readonly records = once(() => this.text.split(/[{}\n]|(?<=(?:[a-z]{3}|\d)\.) /).map((each) => new Source(each)));

  /** The stems of the verbs that it gives as done. */
  readonly happened = once(() => {
    const text = this.text.replace(NOT_SO, " ");
    const verbs = wordsIn(text).filter(isPast).map(stem);
    // A ledger lists a refund only once it is made.
    if (/type": ?"refund"/.test(text)) verbs.push("refund");
    return /checked.in\b/.test(text) ? [...verbs, "checkin"] : verbs;
  });

  /** The stems of the verbs that it proposes, as "Shall I book it?" does. */
  readonly proposed = once(() =>
    (this.text.match(PROPOSES) ?? []).filter((word) => !/(?:ing|ment|tion)$/.test(word)).map(stem),
  );

  readonly values = once((): Value[] => {
    const fields = [...this.text.matchAll(NUMBER_FIELD)].flatMap(([, key, number]) => fieldValues(key!, number!));
    // JSON repeats itself, so each string is read once.
    const rest = [...new Set(this.text.replace(NUMBER_FIELD, '"').split('"'))]
      .join(", ")
      .replace(ISO_DATE, " ")
      .replace(/(?<=\d),(?!\d{3}\b)/g, ", ");
    return [...fields, ...valuesOf(tokensOf(rest)), ...isoValuesOf([...new Set(this.text.match(ISO_DATE))].join())];
  });
}

/** Only its key says what a number in JSON is. An amount may be in cents. */
function fieldValues(key: string, number: string): Value[] {
  if (MONEY.test(key) && !/\bid$/.test(key))
    return [1, 100].map((unit) => ({ kind: "money", text: `${Math.floor(+number / unit)}` }));
  return [{ kind: "number", text: `${Math.floor(+number)}` }, ...(/^\d{3,}$/.test(number) ? valuesOf([number]) : [])];
}

type Outcome = Evidence["done"][number];

export const sourceOfWrite = cached(({ words }: Outcome) => new Source(words));
/** `"autopay": false` and `"bookings": []` show nothing. */
export const sourceOfRead = cached(({ words }: Outcome) => new Source(words.replace(EMPTY_FIELD, "")));

export const emptyFieldsOf = cached(({ words }: Outcome) =>
  wordsIn(new Source(words.match(EMPTY_FIELD)?.join() ?? "").text),
);

/** The facts in the instructions. Examples, rules and opening hours are none. */
export const factsOf = cached(({ instructions }: Evidence) => {
  const sentences = instructions.replace(QUOTATION, ".").split(/\n|(?<=[.!?])(?<!\b(?:Dr|Mrs?|Ms|e\.g|[ap]\.m)\.)\s/);
  return new Source(sentences.filter((sentence) => !DIRECTS.test(sentence.toLowerCase())).join("\n"));
});
