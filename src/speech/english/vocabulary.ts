import { anyOf } from "../words.js";

// These patterns read the output of `wordsOf`: lower case, with no apostrophes or other punctuation.

export const HESITATION = /^(?:u+[hm]+|e+r+m*|a+h+|h+m+|m+|o+h+)$/;

export const NUMBER_WORD = anyOf(`zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve,
  (?:thir|four|fif|six|seven|eigh|nine)teen, (?:twen|thir|for|fif|six|seven|eigh|nine)ty, hundred, thousand`);
export const ORDINAL_WORD = anyOf(`first, second, third, (?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th,
  \\w+teenth, twentieth, thirtieth, \\d+(?:st|nd|rd|th)`);
export const MONTH = anyOf(`january, february, march, april, may(?! i| we| be), june, july, august, september, october,
  november, december`);
