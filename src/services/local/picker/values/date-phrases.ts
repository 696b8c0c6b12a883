import { casual } from "chrono-node/en";
import { months, weekdays } from "../words/calendar-words.js";
import {
  addDays,
  dayIn,
  type Days,
  daysBetween,
  isoDay,
  monthOf,
  noonOf,
  oneDay,
  weekdayFrom,
  weekOf,
} from "./days.js";

export interface DateContext {
  today: string;
  past: boolean;
  /** What the field held before: "the week after" and "no, the fifth" lean on it. */
  previous?: Days | undefined;
  /** The caller was asked for this date, so bare digits are one. */
  asked?: boolean;
  /** A day and month alone are not enough. */
  needsYear?: boolean;
}

type Groups = (string | undefined)[];
type Phrase = [pattern: string, read: (groups: Groups, context: DateContext) => Days | undefined];

const weekday = `(${weekdays.join("|")})`;
const anyWeekday = `(?:(?:this |next )?(?:${weekdays.join("|")}) )?`;
const month = `(${months.join("|")})`;
const fullYear = "(?:19|20)\\d\\d|(?:19|20) (?:[1-9]\\d|(?:oh|o|0) \\d)|(?:1 9|2 0) \\d \\d";
const notClock = "(?! (?:am|pm|oclock))";

function yearOf(words: string, { today, past }: DateContext): number {
  const year = Number(words.replace(/oh?/, "0").replaceAll(" ", ""));
  if (year > 99) return year;
  return past && 2000 + year > noonOf(today).getFullYear() ? 1900 + year : 2000 + year;
}

/** The nearest of a series of days on the field's side of today. */
function nearest({ today, past }: DateContext, candidate: (step: number) => string | undefined): string | undefined {
  const days = [0, 1, 2, 3, 4].map((step) => candidate(past ? -step : step));
  return days.find((day) => day && (past ? day <= today : day >= today));
}

function calendarDay(monthAt: number, day: number, year: string | undefined, context: DateContext): Days | undefined {
  if (monthAt < 0 || monthAt > 11) return undefined;
  if (year) return oneDay(dayIn(yearOf(year, context), monthAt, day));
  const { previous, needsYear, today } = context;
  if (needsYear) return previous && oneDay(dayIn(noonOf(previous.from).getFullYear(), monthAt, day));
  return oneDay(nearest(context, (step) => dayIn(noonOf(today).getFullYear() + step, monthAt, day)));
}

function dayOfMonth([day, which]: Groups, context: DateContext): Days | undefined {
  const { previous, today, needsYear } = context;
  const within = (base: string, step: number): string | undefined =>
    dayIn(noonOf(base).getFullYear(), noonOf(base).getMonth() + step, Number(day));
  if (which) return oneDay(within(today, offsetOf(which)));
  const beside = previous && within(previous.from, 0);
  if (needsYear || (beside && (context.past ? beside <= today : beside >= today))) return oneDay(beside);
  return oneDay(nearest(context, (step) => within(today, step)));
}

function namedWeekday([which, name]: Groups, { today, past, previous }: DateContext): Days | undefined {
  const at = weekdays.indexOf(name!);
  if (which === "last" || past) return oneDay(weekdayFrom(addDays(today, -7), at));
  if (which === "next") return oneDay(weekdayFrom(weekOf(today, 1).from, at));
  if (which === "this") return oneDay(weekdayFrom(today, at));
  if (previous) {
    // While a later week is being discussed, "Thursday" is that week's.
    const far = daysBetween(today, previous.from) > 7;
    const day = weekdayFrom(far && previous.from === previous.to ? weekOf(previous.from).from : previous.from, at);
    if (day > today && (far || day <= previous.to)) return oneDay(day);
  }
  return oneDay(weekdayFrom(addDays(today, 1), at));
}

const offsetOf = (which: string | undefined): number => (which === "next" ? 1 : which === "last" ? -1 : 0);

function inWeek(name: string | undefined, week: Days): Days | undefined {
  return name ? oneDay(weekdayFrom(week.from, weekdays.indexOf(name))) : week;
}

function relative(phrase: string, { today }: DateContext): string | undefined {
  const date = casual.parseDate(phrase.replace("couple of", "2"), noonOf(today));
  return date ? isoDay(date) : undefined;
}

/** "The week after", "the next day" or just "the next": counted from what was last looked at. */
function shifted(unit: string | undefined, step: number, { previous, today }: DateContext): Days | undefined {
  if (!previous) return unit === "week" && step > 0 ? weekOf(today, 1) : undefined;
  const length = daysBetween(previous.from, previous.to) + 1;
  if (unit === "month" || (!unit && length > 27)) return monthOf(previous.from, step);
  if (unit === "day" || (!unit && length === 1)) return oneDay(addDays(step > 0 ? previous.to : previous.from, step));
  if (length < 7) return weekOf(previous.from, step);
  const from = step > 0 ? addDays(previous.to, 1) : addDays(previous.from, -7);
  return { from, to: addDays(from, 6) };
}

/** Parts of a date that only make sense as an answer, or as a change to one given before. */
function answerPhrases({ asked, previous, needsYear }: DateContext): Phrase[] {
  const digits: Phrase = [
    "(?:\\d+|oh)(?: (?:\\d+|oh))*",
    ([all = ""], context) => {
      const parts = all.replaceAll("oh", "0");
      const [, a, b, year] =
        /^(\d\d?) (\d\d?)(?: (\d\d|\d\d ?\d ?\d))?$/.exec(parts) ??
        /^(\d\d)(\d\d)(\d\d|\d{4})?$/.exec(parts.replaceAll(" ", "")) ??
        [];
      return a ? calendarDay(Number(a) - 1, Number(b), year, context) : undefined;
    },
  ];
  const [year, monthAt, day] = (previous?.from ?? "").split("-").map(Number) as [number, number, number];
  const changes: Phrase[] = [
    [`(${fullYear}|[3-9]\\d$)`, ([to], context) => oneDay(dayIn(yearOf(to!, context), monthAt - 1, day))],
    [month, ([to]) => oneDay(dayIn(year, months.indexOf(to!), day))],
  ];
  return [...(previous && needsYear ? changes : []), ...(asked ? [[`(${digits[0]})`, digits[1]] as Phrase] : [])];
}

/** Ways to name a day or a span of days. Where two match the same words, the earlier wins. */
export function datePhrases(context: DateContext): Phrase[] {
  const { today, past } = context;
  const year = `(?: (?:of |in )?(${fullYear}${past ? "|\\d\\d|(?:oh|o) \\d" : ""})${notClock})?`;
  const count = "(?:\\d+|a|(?:a )?couple of)";
  const calendar: Phrase[] = [
    ["(\\d{4})-(\\d\\d)-(\\d\\d)", ([y, m, d]) => calendarDay(Number(m) - 1, Number(d), y, context)],
    ["(\\d\\d?)/(\\d\\d?)(?:/(\\d\\d|\\d{4}))?", ([m, d, y]) => calendarDay(Number(m) - 1, Number(d), y, context)],
    [`${anyWeekday}(?:the )?(\\d\\d?)(?:th of|th| of) ${month}${year}`, ([d, m, y]) => named(m, d, y)],
    [`${anyWeekday}${month} (?:the )?(\\d\\d?)(?:th)?${notClock}${year}`, ([m, d, y]) => named(m, d, y)],
    [`(\\d\\d?) (?!may (?:be|i|work))${month}${year}`, ([d, m, y]) => named(m, d, y)],
    [`(\\d\\d?)[ .](\\d\\d?)[ .](${fullYear})`, ([m, d, y]) => calendarDay(Number(m) - 1, Number(d), y, context)],
    [
      `(?:${anyWeekday}the |(?:${weekdays.join("|")}|on|to|through|until) ${context.asked ? "|" : ""})(\\d\\d?)th(?: (?:of )?(this|next|last) month)?` +
        "(?! (?:1|one|available|option|time|thing|floor|street|avenue|name|week|opening|free))",
      dayOfMonth,
    ],
    [`(?<=(?:${months.join("|")}) \\d\\d? (?:to|through|until) )(\\d\\d?)${notClock}`, dayOfMonth],
  ];
  function named(m?: string, d?: string, y?: string): Days | undefined {
    return calendarDay(months.indexOf(m!), Number(d), y, context);
  }
  if (context.needsYear) return [...calendar, ...answerPhrases(context)];
  const soon: Days = { from: today, to: addDays(today, 6) };
  return [
    ...calendar,
    ["(?:the )?day (after tomorrow|before yesterday)", ([to]) => oneDay(addDays(today, to![0] === "a" ? 2 : -2))],
    [`(?:${weekday} (?:of )?)?(?:the )?week after next`, ([name]) => inWeek(name, weekOf(today, 2))],
    [`${weekday} after next`, ([name]) => inWeek(name, weekOf(today, 2))],
    [
      `(a|\\d) weeks? (?:from|on) ${weekday}`,
      ([n, name]) => oneDay(addDays(weekdayFrom(today, weekdays.indexOf(name!)), 7 * (Number(n) || 1))),
    ],
    [`${weekday} (?:of )?(this|next|last) week`, ([name, which]) => inWeek(name, weekOf(today, offsetOf(which)))],
    [
      `(?:in|within|over|for) the (next|coming|last|past) (?:(\\d+|few|couple of) )?(day|week|month)s?`,
      ([which, n, unit]) => {
        const days = (n === "few" ? 3 : Number(n ?? 1) || 2) * (unit === "day" ? 1 : unit === "week" ? 7 : 30);
        return /st$/.test(which!)
          ? { from: addDays(today, -days), to: today }
          : { from: today, to: addDays(today, days) };
      },
    ],
    ["the (?:next|following) (day|week|month)", ([unit]) => shifted(unit, 1, context)],
    ["(?:the|a) (day|week|month) (?:after|later)(?: that)?", ([unit]) => shifted(unit, 1, context)],
    ["(?:the|a) (day|week|month) (?:before|earlier)(?: that)?", ([unit]) => shifted(unit, -1, context)],
    ["(?:try|at|check|about) the next$|after that$|further (?:out|ahead)", () => shifted(undefined, 1, context)],
    [
      `(this|next|last|that) week(?: (?:on )?${weekday})?`,
      ([which, name]) => inWeek(name, weekOf((which === "that" && context.previous?.from) || today, offsetOf(which))),
    ],
    ["(this|next|last) month", ([which]) => monthOf(today, offsetOf(which))],
    [
      "(this|next|last|the) weekend",
      ([which]) => {
        const { to } = weekOf(today, offsetOf(which));
        return { from: addDays(to, -1), to };
      },
    ],
    [
      `(in ${count} (?:day|week|month)s?|${count} (?:day|week|month)s? (?:ago|from now|from today))`,
      ([phrase]) => oneDay(relative(phrase!.replace("a couple", "couple").replace("from today", "from now"), context)),
    ],
    ["(today|tomorrow|yesterday)", ([word]) => oneDay(relative(word!, context))],
    ["tonight|this (?:morning|afternoon|evening)", () => oneDay(today)],
    [`(?:(this|next|last) )?(?:coming )?${weekday}`, namedWeekday],
    [
      `(?:in|during|for|about${context.asked ? "|^" : ""}) ?${month}`,
      ([name]) => {
        const ahead = (months.indexOf(name!) - noonOf(today).getMonth() + 12) % 12;
        return monthOf(today, past && ahead ? ahead - 12 : ahead);
      },
    ],
    ["as soon as (?:possible|you can|i can)|asap|(?:the )?soonest|any day|whenever", () => (past ? undefined : soon)],
    ...(context.asked ? [["any ?time|(?:1th|next) available|earliest", () => soon] as Phrase] : []),
    ...answerPhrases(context),
  ];
}
