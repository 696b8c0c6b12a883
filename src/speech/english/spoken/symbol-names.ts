import { table } from "./rule.js";

/** What each mark is called, where every character of a value counts. */
export const SYMBOL_NAMES: Readonly<Record<string, string>> = Object.fromEntries(
  table(`* star, # pound, + plus, - minus, / slash, \\ backslash, _ underscore, ~ tilde, ^ caret, | bar, = equals,
  < less than, > greater than, % percent, & and, @ at, $ dollar, \` backtick, . dot, : colon, ? question mark,
  true yes, false no`),
);
