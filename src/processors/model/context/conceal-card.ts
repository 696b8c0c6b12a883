import type { ToolOutcome } from "../../../core/conversation.js";
import { type Leaf, mapLeaves } from "../../../core/fields.js";
import type { Language } from "../../../speech/language.js";
import { concealEvery, concealNumbers } from "../../../speech/secrets/conceal.js";
import { numbersIn } from "../../../speech/secrets/numbers.js";
import type { Entry } from "./history.js";

/**
 * Takes a card's first groups out of the entries since it began. Words lose all their numbers, since a replay has only
 * zeros to look for. A tool call loses only the caller's.
 */
export function concealCard(entries: readonly Entry[], language: Language): void {
  const given = new Set<string>();
  const conceal = (leaf: Leaf): Leaf => {
    const text = concealEvery(String(leaf), language, given);
    return text === String(leaf) ? leaf : text;
  };
  for (const entry of entries) {
    if (entry.role === "user") {
      for (const { digits } of numbersIn(entry.text, language)) if (digits.length > 2) given.add(digits);
      entry.text = concealEvery(entry.text, language);
    } else if (entry.role === "speech") entry.text = concealNumbers(entry.text, language);
    else if (entry.role === "calls") {
      for (const stored of entry.calls) {
        const { call, outcome } = stored;
        stored.call = { ...call, arguments: JSON.stringify(mapLeaves(JSON.parse(call.arguments), conceal)) };
        if (outcome.status !== "running") stored.outcome = mapLeaves(outcome, conceal) as ToolOutcome;
      }
    }
  }
}
