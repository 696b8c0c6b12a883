import { wordSet } from "../words.js";

/** Each base form, then its irregular past forms. */
const IRREGULAR = new Map(
  `begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, choose chose chosen,
  come came, cut cut, deal dealt, do did done, draw drew drawn, find found, forget forgot forgotten,
  freeze froze frozen, get got gotten, give gave given, go went gone, hear heard, hide hid hidden, hold held,
  keep kept, leave left, lend lent, let let, lose lost, make made, mean meant, pay paid, prepay prepaid, put put,
  rebuild rebuilt, redo redid redone, repay repaid, resend resent, reset reset, rewrite rewrote rewritten,
  ring rang rung, run ran, say said, see saw seen, sell sold, send sent, set set, shut shut, speak spoke spoken,
  spend spent, split split, strike struck, take took taken, tell told, think thought, throw threw thrown,
  undo undid undone, unfreeze unfroze unfrozen, override overrode overridden, cast cast, forgive forgave forgiven,
  light lit, show shown, teach taught, tear tore torn, withhold withheld, use used, tie tied, owe owed,
  withdraw withdrew withdrawn, write wrote written`
    .split(/,\s+/)
    .map((forms) => forms.split(" "))
    .flatMap(([base, ...past]) => past.map((form): [string, string] => [form, base!])),
);

/** Whether a word is a past tense or a past participle. */
export function isPast(word = ""): boolean {
  return IRREGULAR.has(word) || (word.length > 3 && word.endsWith("ed") && !/(?<!fr|agr|ant)eed$|^hundred$/.test(word));
}

/** What the forms of a word have in common, as "cancel" is to "cancelled" and "cancellations". */
export function stem(word: string): string {
  return (IRREGULAR.get(word) ?? word)
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=..[^su])s$/, "")
    .replace(/(?<=...)(?:ed|ing|ation|ment)$/, "")
    .replace(/(?<=...)e+$/, "")
    .replace(/(?<=[a-z])([a-z])\1$/, "$1");
}

export function stemSet(list: string): ReadonlySet<string> {
  return new Set([...wordSet(list)].map(stem));
}

/** The name of the group that each stem is in. */
export function byStem<Name extends string>(groups: Record<Name, string>): ReadonlyMap<string, Name> {
  const names = Object.keys(groups) as Name[];
  return new Map(names.flatMap((name) => [...stemSet(groups[name])].map((each): [string, Name] => [each, name])));
}
