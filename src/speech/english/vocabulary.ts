import { anyOf } from "../words.js";

// These patterns read the output of `wordsOf`: lower case, with no apostrophes or other punctuation.

export const HESITATION = /^(?:u+[hm]+|e+r+m*|a+h+|h+m+|m+|o+h+)$/;

export const NUMBER_WORD = anyOf(`zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve,
  (?:thir|four|fif|six|seven|eigh|nine)teen, (?:twen|thir|for|fif|six|seven|eigh|nine)ty, hundred, thousand`);
export const ORDINAL_WORD = anyOf(`first, second, third, (?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th,
  \\w+teenth, twentieth, thirtieth, \\d+(?:st|nd|rd|th)`);
export const MONTH = anyOf(`january, february, march, april, may(?! i| we| be), june, july, august, september, october,
  november, december`);

/** Anything that could be a new value for an argument. */
export const VALUE = new RegExp(
  `\\d|${NUMBER_WORD}|${ORDINAL_WORD}|${MONTH}|` +
    anyOf(`(?:mon|tues|wednes|thurs|fri|satur|sun|to|week)days?, mon, tues?, wed, thurs?, fri, sat, tomorrow, tonight,
      mornings?, afternoons?, evenings?, noon, midday, midnight, weekends?, weeks?, months?, oclock, pm, half, next`),
);

/** Words that change, withdraw or put a condition on what was proposed. */
export const CHANGE = new RegExp(
  anyOf(`but, except, instead, rather, actually, prefer\\w*, chang\\w+, switch\\w*, swap\\w*, move\\w*, reschedul\\w+,
    cancel\\w*, wait, hold, stop, unless, only, earlier, later, sooner, earliest, latest, cheaper, closer, other,
    another, different, else, wrong, mistake, meant, make (?:it|that), (?:what|how) about, what if`),
);
