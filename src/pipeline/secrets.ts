import type { Language } from "../speech/language.js";
import { MIN_CARD_DIGITS } from "../speech/secrets/cards.js";
import { concealCards, concealNumbers, PRIVATE } from "../speech/secrets/conceal.js";
import { type EndedEntry, NumberJudge } from "../speech/secrets/judge.js";
import type { CallContext } from "./call-context.js";

/** A call with more than this many has no use for the oldest. */
const MAX_KEPT = 64;

/** What the caller has given that has not been judged yet: only keys, or words too. */
export type CallerInput = "keys" | "turn";

/** A turn that may yet prove to be part of a card: its text, and what a replay makes of its input with zeros. */
export interface DoubtfulTurn {
  text: string;
  zeroed: string;
}

/**
 * The secret numbers of one call: card numbers, and the keys of `collectDigits`. A recording holds none of their
 * digits, so whatever a call decides by them must go through `outside`.
 */
export class Secrets {
  readonly numbers: NumberJudge;
  /** When the caller's open turn began, on the call's clock. From then on, their input may yet prove secret. */
  openSince = Infinity;
  /** For a recorder: the verdict on the input since the last one. */
  onVerdict: ((input: CallerInput, secret: boolean, doubtful?: DoubtfulTurn) => void) | undefined;
  readonly #entries = new Map<string, RegExp>();
  readonly #cards = new Map<string, RegExp>();

  constructor(now: () => number) {
    this.numbers = new NumberJudge(now, (card) => keep(this.#cards, card));
  }

  /** Whether there is anything for `scrub` to cut out. */
  get any(): boolean {
    return this.#cards.size + this.#entries.size > 0;
  }

  /** Words as they enter the call: with no card number, and while the bot waits for keys with no number at all. */
  admit(words: string, waitingForKeys: boolean, language: Language): string {
    const { text, cards } = concealCards(words, language);
    for (const card of cards) keep(this.#cards, card);
    return waitingForKeys ? concealNumbers(text, language) : text;
  }

  entered(entry: EndedEntry, language: Language): void {
    this.numbers.entered(entry, language);
    // A card with one wrong key is nearly as much of a secret.
    if (entry.keys.length >= MIN_CARD_DIGITS) keep(this.#cards, entry.keys);
    else if (entry.keys.length >= 2) keep(this.#entries, entry.keys);
  }

  /** Cuts this call's card numbers out of some text, and with `entries` its shorter entries too. */
  scrub(text: string, entries = false): string {
    return [...this.#cards, ...(entries ? this.#entries : [])]
      .sort(([a], [b]) => b.length - a.length)
      .reduce((scrubbed, [, pattern]) => scrubbed.replace(pattern, PRIVATE), text);
  }
}

/** No member of the context, which is public: a user's processor has no business with them. */
const byContext = new WeakMap<CallContext, Secrets>();

export function secretsOf(context: CallContext): Secrets {
  if (!byContext.has(context)) shareSecrets(context, new Secrets(() => context.clock.now()));
  return byContext.get(context)!;
}

/** For a call that runs more than one pipeline. */
export function shareSecrets(context: CallContext, secrets: Secrets): void {
  byContext.set(context, secrets);
}

/** Adds some keys, with a pattern that finds them in groups too. */
function keep(kept: Map<string, RegExp>, keys: string): void {
  const pattern = Array.from(keys, (key) => key.replace(/\W/, "\\$&")).join("(?:[ ,.+-]|%20){0,2}");
  kept.set(keys, new RegExp(pattern, "g"));
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!);
}
