const DAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const MONTHS = "january february march april may june july august september october november december".split(" ");
const UNITS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const ORDINALS = `zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

const NUMBERS = new Map<string, number>([
  ...[UNITS, ORDINALS].flatMap((words) => words.map((word, at): [string, number] => [word, at])),
  ...TENS.map((word, at): [string, number] => [word, 20 + at * 10]),
  ["thirtieth", 30],
]);
const SCALES = new Map([
  ["hundred", 100],
  ["thousand", 1000],
]);
const CALENDAR = new Map<string, Value>(
  [...DAYS, ...MONTHS].flatMap((text, at) => {
    const value = { kind: at < DAYS.length ? "day" : "month", text };
    return [text, `${text}s`, text.slice(0, 3), /^(?:sept|tues|thurs)/.exec(text)?.[0] ?? text].map(
      (form): [string, Value] => [form, value],
    );
  }),
);
const SPAN = /^(?:(?:to|or|\d+|business|working) )*(?:second|minute|hour|day|week|month|year|night)s?\b/;

/** A day, a time, an amount or a code, in a form that does not depend on how it was written. */
export interface Value {
  /** "day", "month", "date", "hour", "money", "count", a "number" in JSON, or for a code its length. Values of one kind compete. */
  kind: string;
  text: string;
}

export function isValueWord(word = ""): boolean {
  return /\d/.test(word) || NUMBERS.has(word) || SCALES.has(word) || CALENDAR.has(word);
}

/** The values among some tokens. Lengths of time are left out, since they tell of what follows from an action. */
export function valuesOf(words: readonly string[]): Value[] {
  const values: Value[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (!isValueWord(word)) continue;
    const before = words[at - 1] ?? "";
    const named = CALENDAR.get(word);
    const clock = /^(\d\d?)(?::\d\d)+(?:[ap]m|z)?$|^(\d\d?)(?:\.\d\d)?[ap]m$/.exec(word);
    if (named) {
      if (word !== "may" || isValueWord(words[at + 1]) || /^(?:in|of)$/.test(before)) values.push(named);
    } else if (clock) values.push(hour(Number(clock[1] ?? clock[2])));
    else if (/\d/.test(word) && !/^[$£€]?[\d.,]+(?:st|nd|rd|th)?$/.test(word)) values.push(code(word));
    else {
      const [number, end] = readNumber(words, at);
      at = end - 1;
      const value = classify(number, before, words[at]!, words.slice(end, end + 5).join(" "));
      if (value) values.push(value);
      // The minutes of "seven thirty".
      if (value?.kind === "hour") while (NUMBERS.has(words[at + 1] ?? "")) at++;
    }
  }
  return values;
}

/** The weekday, month, date and hour of each ISO date in a text. */
export function isoValuesOf(text: string): Value[] {
  return [...text.matchAll(/(\d{4})-(\d\d)-(\d\d)(?:t(\d\d))?/g)].flatMap(([, year, month, date, time]) => [
    { kind: "day", text: DAYS[new Date(Date.UTC(Number(year), Number(month) - 1, Number(date))).getUTCDay()]! },
    { kind: "month", text: MONTHS[Number(month) - 1] ?? "" },
    { kind: "date", text: String(Number(date)) },
    { kind: "year", text: year! },
    ...(time ? [hour(Number(time))] : []),
  ]);
}

const hour = (number: number): Value => ({ kind: "hour", text: String(Math.floor(number) % 12 || 12) });
const code = (text: string): Value => ({ kind: `code of ${text.length}`, text });

function classify(number: number, before: string, last: string, after: string): Value | undefined {
  // Cents may be said apart, or not at all.
  const text = String(Math.floor(number));
  const isOrdinal = /(?:st|nd|rd|th)$/.test(last) && last !== "thousand";
  if (/^[$£€]/.test(last) || /^(?:dollar|pound|euro|buck)/.test(after)) return { kind: "money", text };
  if (SPAN.test(after) || /^(?:cent|past )/.test(after)) return undefined;
  if (number <= 31 && CALENDAR.get(before)?.kind === "month") return { kind: "date", text };
  if (isOrdinal) return /\d/.test(last) || /^(?:$|of|at)/.test(after) ? { kind: "date", text } : undefined;
  if (CALENDAR.get(after.split(" ")[0]!)?.kind === "month") return { kind: "date", text };
  const isHour = /^(?:at|half|past)$/.test(before) || /^(?:[ap]m|oclock|thirty|fifteen|forty)\b/.test(after);
  if (number <= 24 && isHour) return hour(number);
  if (/^(?:19|20)\d\d$/.test(last)) return { kind: "year", text };
  if (/^\d{3,}$/.test(last) || number >= 1000) return code(text);
  return last === "one" ? undefined : { kind: "count", text };
}

/** Reads "182.40", "two hundred and five" or "4 8 2 1". Gives the number, and where it ends. */
function readNumber(words: readonly string[], start: number): [number, number] {
  const digitAt = (at: number): number => (/^\d$/.test(words[at] ?? "") ? +words[at]! : UNITS.indexOf(words[at] ?? ""));
  let digits = "";
  while (digitAt(start + digits.length) >= 0 && digitAt(start + digits.length) < 10) {
    digits += digitAt(start + digits.length);
  }
  if (digits.length > 2) return [Number(digits), start + digits.length];
  if (/\d/.test(words[start]!)) return [parseFloat(words[start]!.replace(/[$£€,]/g, "")), start + 1];

  let [total, room, at] = [0, Infinity, start];
  for (; at < words.length; at++) {
    const [number, scale] = [NUMBERS.get(words[at]!), SCALES.get(words[at]!)];
    if (scale) [total, room] = [total - (total % 1000) + (total % 1000 || 1) * scale, scale];
    else if (number !== undefined && number < room) [total, room] = [total + number, number >= 20 ? 10 : 0];
    else if (words[at] !== "and" || room < 100 || !NUMBERS.has(words[at + 1] ?? "")) break;
  }
  return [total, at];
}

/** The values of `said` that `known` lacks. A bare number may be an hour, a date or an amount. */
export function missing(said: readonly Value[], known: readonly Value[]): Value[] {
  const isOpen = ({ kind }: Value): boolean => /^(?:count|number|code)/.test(kind);
  return said.filter(
    (value) =>
      !known.some((each) => each.text === value.text && (each.kind === value.kind || isOpen(each) || isOpen(value))),
  );
}

/** Whether `known` has another value in the place of one of `said`, such as another day. */
export function conflicts(said: readonly Value[], known: readonly Value[]): boolean {
  return missing(said, known).some(({ kind }) => known.some((each) => each.kind === kind));
}
