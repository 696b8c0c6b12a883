import type { Language } from "../language.js";
import { addsToYes } from "./additions.js";
import { isStageDirection, soundsLikeReasoning } from "./asides.js";
import { claimsFalsely, onlyPromises } from "./claims.js";
import { classifyConsent, isPlainlyUnclear, questionAfterYes } from "./consent.js";
import { needsExactWords } from "./exact-words.js";
import { isParting } from "./partings.js";
import { digitWords } from "./digit-words.js";
import { classifyKeypadRemark, namesNumber } from "./keypad.js";
import { phrases } from "./phrases.js";
import { splitSentences } from "./sentences.js";
import { toSpoken } from "./spoken.js";
import { SYMBOL_NAMES } from "./spoken/symbol-names.js";
import { classifyRemark, soundsUnfinished } from "./turns.js";

/** The default language. Spread it to change a phrase or a rule. */
export const english: Language = {
  phrases,
  toSpoken,
  splitSentences,
  classifyConsent,
  addsToYes,
  questionAfterYes,
  isPlainlyUnclear,
  asksToRepeat: (text) => /\b(again|repeat|pardon|what|sorry|huh|catch|hear|more time|hello)\b/i.test(text),
  classifyRemark,
  isParting,
  needsExactWords,
  soundsUnfinished,
  digitWords,
  namesNumber,
  classifyKeypadRemark,
  isStageDirection,
  soundsLikeReasoning,
  symbolNames: SYMBOL_NAMES,
  isQuestion: (text) => /\?["'”’)\s]*$/u.test(text),
  claimsFalsely,
  onlyPromises,
};
