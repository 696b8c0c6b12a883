import type { Language, NumberKind } from "../language.js";
import { cardsIn, type Piece } from "./cards.js";
import { dictatedIn, numbersIn, replaceNumbers, type WrittenNumber } from "./numbers.js";

/** Stands in for a number that was hidden. */
export const PRIVATE = "[private]";

/** A number, and what the words before it call it. */
export interface NamedNumber extends WrittenNumber {
  kind: NumberKind | undefined;
  /** Something was hidden earlier in the same text. */
  afterPrivate: boolean;
}

export function namedNumbersIn(text: string, language: Language): NamedNumber[] {
  const privateAt = text.indexOf(PRIVATE);
  return numbersIn(text, language).map((number, i, all) => ({
    ...number,
    kind: language.namesNumber?.(text.slice(all[i - 1]?.end ?? 0, number.start)),
    afterPrivate: privateAt >= 0 && privateAt < number.start,
  }));
}

export function piecesOf<T extends WrittenNumber>(numbers: readonly T[]): (Piece & { number: T })[] {
  return numbers.flatMap((number) => number.groups.map(({ digits }, i) => ({ digits, joined: i > 0, number })));
}

/** Hides the secret numbers, and those after one that are not called anything else: a card's expiry date and code. */
export function conceal(text: string, numbers: readonly NamedNumber[], secret: ReadonlySet<NamedNumber>): string {
  const first = numbers.findIndex((number) => secret.has(number));
  const trails = ({ afterPrivate, kind, digits }: NamedNumber, i: number): boolean =>
    (afterPrivate || (first >= 0 && i > first)) && kind !== "other" && digits.length >= 3;
  const hidden = numbers.filter((number, i) => secret.has(number) || trails(number, i));
  return replaceNumbers(text, hidden, () => PRIVATE);
}

/** Hides each whole card number in some text, and gives those numbers too. */
export function concealCards(text: string, language: Language): { text: string; cards: string[] } {
  const numbers = namedNumbersIn(text, language);
  const pieces = piecesOf(numbers);
  const cards = cardsIn(pieces);
  const secret = new Set(cards.flatMap(({ first, last }) => pieces.slice(first, last + 1).map(({ number }) => number)));
  return { text: conceal(text, numbers, secret), cards: cards.map(({ digits }) => digits) };
}

/** Hides every number, even a lone digit, or with `only` those that have such digits. */
export function concealEvery(text: string, language: Language, only?: ReadonlySet<string>): string {
  const numbers = numbersIn(text, language).filter(({ digits }) => only?.has(digits) ?? true);
  return replaceNumbers(text, numbers, () => PRIVATE);
}

/** Hides whatever may be part of a number. */
export function concealNumbers(text: string, language: Language): string {
  return replaceNumbers(text, dictatedIn(text, language), () => PRIVATE);
}
