/** Some digits that came together. `joined` says that they carry on from the piece before. */
export interface Piece {
  digits: string;
  joined: boolean;
}

/** A card's number, and the first and last of the pieces that hold it. */
export interface Card {
  digits: string;
  first: number;
  last: number;
}

export const MIN_CARD_DIGITS = 13;
const MAX_CARD_DIGITS = 19;
/** Visa; American Express; Diners Club; and Mir, Mastercard, JCB, Discover, UnionPay, Maestro and the like. */
const ISSUED = /^(?:4\d{12}(?:\d{3}){0,2}|3[47]\d{13}|3[0689]\d{12,17}|(?:2[2-7]|35|[56]\d|8[12])\d{14,17})$/;
const ISSUER = /^(?:2[2-7]|3[04-9]|[4-6]|8[12])/;
/** How cards are printed, or a few digits at a time. */
const GROUPING = /^(?:(?:(?:4|8|12) )+(?:[1-4]|8|12)|4 6 [45]|4 11|10 5|([1-3] )\1*[1-3])$/;

export function mayBeginCard(digits: string): boolean {
  return ISSUER.test(digits);
}

/** Whether the pieces have the lengths in which people give a card's number. */
export function isGrouped(pieces: readonly Piece[]): boolean {
  return GROUPING.test(pieces.map(({ digits }) => digits.length).join(" "));
}

/** Whether an issuer gives numbers like it, and its Luhn check digit is right. */
function isCard(digits: string): boolean {
  if (!ISSUED.test(digits)) return false;
  const weighted = Array.from(digits, (digit, i) => Number(digit) * ((digits.length - i) % 2 === 0 ? 2 : 1));
  return weighted.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10 === 0;
}

/** Every card's number that some pieces in a row make up. */
export function cardsIn(pieces: readonly Piece[]): Card[] {
  const cards: Card[] = [];
  for (let first = 0; first < pieces.length; first++) {
    let digits = "";
    const lengths: number[] = [];
    for (let last = first; last < pieces.length && digits.length < MAX_CARD_DIGITS; last++) {
      const piece = pieces[last]!;
      digits += piece.digits;
      lengths.push(piece.digits.length + (piece.joined ? (lengths.pop() ?? 0) : 0));
      if (digits.length < MIN_CARD_DIGITS) continue;
      // A phone number and then an order number pass the check one time in ten, but are not grouped as a card is.
      const usual = lengths.length === 1 && (first === last || digits.length === 15 || digits.length === 16);
      if (!usual && !GROUPING.test(lengths.join(" ")) && !isGrouped(pieces.slice(first, last + 1))) continue;
      // Keys have no spaces, so a menu choice may run into a card, and a card into its expiry date.
      const ends = first === last ? [15, 16].flatMap((n) => [digits.slice(0, n), digits.slice(-n)]) : [];
      const found = [digits, ...ends].find(isCard);
      if (found) cards.push({ digits: found, first, last });
    }
  }
  return cards;
}
