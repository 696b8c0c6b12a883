import type { Language, NumberKind } from "../language.js";
import { wordCount, wordsOf } from "../words.js";
import { type Card, cardsIn, isGrouped, mayBeginCard, type Piece } from "./cards.js";
import { conceal, type NamedNumber, namedNumbersIn, piecesOf, PRIVATE } from "./conceal.js";
import { replaceNumbers } from "./numbers.js";

/** Digits this soon after others, with no prompt between, are more of the same number. */
const SAME_NUMBER_MS = 8000;
/** The same for a card's next group, which may follow a puzzled question of the bot's. */
const NEXT_GROUP_MS = 15_000;
/** How long the pieces of a card may lie apart, and how long keys may come late for an entry. */
const REMEMBER_MS = 60_000;
const MAX_PIECES = 32;
/** A phone number without its country code is no longer than this. */
const MAX_ORDINARY_DIGITS = 10;
/** Fewer words, such as "Thank you", do not ask the caller for anything. */
const PROMPT_WORDS = 4;
/** More words than "and then four five three" make a sentence of its own. */
const ASIDE_WORDS = 5;

/** How a wait for keys ended. */
export interface EndedEntry {
  keys: string;
  prompt?: string | undefined;
  maxDigits: number;
  /** By "#", at `maxDigits`, by the caller's wish, or else before the caller had finished. */
  how: "ended" | "full" | "left" | "unfinished";
}

/** What the bot was doing as a turn began. */
export interface TurnSetting {
  proposalOpen: boolean;
  /** If it was at work, so that nothing had been asked: the names and descriptions of its running tools. */
  workingOn: string | undefined;
}

interface PastPiece extends Piece {
  hidden: boolean;
  /** The number of its turn, while the history still shows it. */
  shownIn?: number | undefined;
  /** It looks like a card's first group. */
  opens?: boolean;
}

/** What a turn's numbers turned out to be. */
export interface Judged {
  /** The turn, with its secret numbers hidden. */
  text: string;
  /** The card in it began this many turns earlier, with digits that passed for ordinary. */
  turnsBack: number;
  /** Its digits pass for ordinary, but the next turns may make a card of them. */
  mayBeCard: boolean;
}

/** Tells secret numbers from ordinary ones, by their digits and by what came before them in the call. */
export class NumberJudge {
  #pieces: PastPiece[] = [];
  #lastAt = -Infinity;
  #turns = 0;
  /** The last piece was hidden, and more of its number may come. */
  #midSecret = false;
  /** The bot has asked for something since the last digits. */
  #prompted = true;
  #promptWords = PROMPT_WORDS;
  /** What the bot has named since the caller's last turn, and what the caller named in it. */
  #asked: NumberKind | undefined;
  #told: NumberKind | undefined;
  /** When an entry last ended, and when a turn last held a secret. */
  #enteredAt = -Infinity;
  #concealedAt = -Infinity;
  /** An entry that the caller may still be answering. With `length`, only a number of that length does. */
  #late: { until: number; kind: NumberKind | undefined; maxDigits: number; length: number | undefined } | undefined;

  constructor(
    private readonly now: () => number,
    private readonly onCard: (digits: string) => void,
  ) {}

  /** The caller has heard this much of a sentence. */
  heard(sentence: string, whole: boolean, language: Language): void {
    this.#prompted ||= whole && (language.isQuestion(sentence) || wordCount(sentence) >= this.#promptWords);
    const kind = language.namesNumber?.(sentence);
    if (kind || language.isQuestion(sentence)) this.#asked = kind;
    if (kind === "other" && this.#late?.kind !== "other") this.#late = undefined;
  }

  entered({ keys, prompt = "", maxDigits, how }: EndedEntry, language: Language): void {
    const digits = keys.replace(/\D/g, "");
    this.#forgetOld();
    if (digits !== "") this.#add([{ digits, joined: false, hidden: true }]);
    const cards = this.#newCards(digits === "" ? 0 : 1);
    this.#midSecret = digits !== "" && how !== "ended" && cards.length === 0;
    this.#enteredAt = this.now();
    this.#prompted = how === "ended";
    // Whatever the bot says next is about the entry, and moves the call on.
    this.#promptWords = 1;
    this.#asked = this.#late = undefined;
    if (how === "ended" || how === "full") return;
    const length = how === "left" ? maxDigits : undefined;
    this.#late = { until: this.now() + REMEMBER_MS, kind: language.namesNumber?.(prompt), maxDigits, length };
  }

  /** `isTurn` is false for words that go no further, such as a back-channel. */
  judge(text: string, isTurn: boolean, setting: TurnSetting, language: Language): Judged {
    this.#forgetOld();
    const numbers = namedNumbersIn(text, language);
    const joined = !this.#prompted && this.now() - this.#lastAt < SAME_NUMBER_MS;
    const secret = new Set(numbers.filter((number) => this.#isSecret(number, joined, setting, language)));
    const pieces = piecesOf(numbers).map((piece): PastPiece & typeof piece => ({ ...piece, hidden: false }));
    if (pieces[0]) pieces[0].joined = pieces[0].number.kind !== "other" && (joined || this.#inFours(pieces[0].number));
    // Small numbers in separate questions, such as days, would make a card by chance if they were strung together.
    const isAside = pieces.length === 1 && pieces[0]!.digits.length <= 3 && wordCount(text) > ASIDE_WORDS;
    if (isAside && !joined && !this.#midSecret && this.#asked !== "card") this.#pieces = [];
    const before = this.#pieces.length;
    this.#add(pieces);
    const cards = this.#newCards(pieces.length);
    /* guard: cards */ for (const { first, last } of cards) {
      for (const { number } of pieces.slice(Math.max(0, first - before), last - before + 1)) secret.add(number);
    }
    const run = pieces[0]?.joined ? this.#runLikeCard(before) : [];
    /* guard: long-runs */ if (pieces[0] && run.length > 0) secret.add(pieces[0].number);
    const turnsBack = this.#takeBack([
      ...run,
      ...cards.flatMap(({ first, last }) => this.#pieces.slice(first, last + 1)),
    ]);
    const isBare = wordsOf(replaceNumbers(text, numbers, () => "").replace("DTMF:", "")).length === 0;
    for (const piece of pieces) {
      const { digits } = piece.number;
      piece.hidden = secret.has(piece.number);
      piece.shownIn = isTurn && !piece.hidden ? this.#turns : undefined;
      piece.opens = mayBeginCard(digits.padEnd(2, "2")) || digits === "3";
      piece.opens &&= isBare || digits.length >= 4;
    }
    if (isTurn) this.#turns++;
    if (pieces.length > 0) this.#midSecret = secret.size > 0 && cards.length === 0;
    // Or else the next key would make a card of the same digits and itself.
    if (cards.length > 0) this.#pieces = [];
    const concealed = conceal(text, numbers, secret);
    if (concealed.includes(PRIVATE)) this.#concealedAt = this.now();
    this.#movedOn(concealed, language);
    this.#told = language.namesNumber?.(text);
    this.#asked = undefined;
    const isChoice = setting.proposalOpen && pieces[0]?.digits.length === 1;
    const mayBeCard = isTurn && pieces.length > 0 && !isChoice && this.#pieces.some(({ opens }) => opens);
    return { text: concealed, turnsBack, mayBeCard };
  }

  /** How many turns ago the first of these pieces was shown. Each is taken back only once. */
  #takeBack(pieces: readonly PastPiece[]): number {
    const first = Math.min(this.#turns, ...pieces.flatMap(({ shownIn }) => shownIn ?? []));
    for (const piece of pieces) piece.shownIn = undefined;
    return this.#turns - first;
  }

  #isSecret({ digits, kind }: NamedNumber, joined: boolean, setting: TurnSetting, language: Language): boolean {
    const { length } = digits;
    const last = this.#pieces.at(-1);
    const late = this.#late && this.now() < this.#late.until ? this.#late : undefined;
    const named = kind ?? this.#asked;
    if (kind === "other" && late?.kind !== "other") return false;
    if (length === 1) {
      const keyByKey = this.#midSecret && last?.digits.length === 1 && this.now() - this.#lastAt < SAME_NUMBER_MS;
      return !setting.proposalOpen && (keyByKey || (late !== undefined && !late.length && !this.#prompted));
    }
    if (late && (late.length ?? length) === length && (length > 2 || !this.#prompted)) return true;
    if (this.#midSecret && (joined || (named !== "other" && this.#isNextGroup(length)))) return true;
    // With no secret before it, a PIN is one that the bot's author means the model to have.
    const secretAt = kind ? Math.max(this.#enteredAt, this.#concealedAt) : this.#concealedAt;
    if (named === "code" && this.now() - secretAt < REMEMBER_MS) return true;
    if (named === "card" && mayBeginCard(digits) && (length % 4 === 0 || length > 12)) return true;
    // Keys that come ahead of their prompt.
    if (setting.workingOn === undefined || length < 3) return false;
    const topic = language.namesNumber?.(setting.workingOn) ?? this.#told;
    return topic === "code" || (topic === "card" && mayBeginCard(digits));
  }

  /** A caller who talks of something else is no longer answering the last entry's prompt. */
  #movedOn(text: string, language: Language): void {
    if (!this.#late || text.includes(PRIVATE) || wordCount(text) < PROMPT_WORDS) return;
    const meant = language.classifyKeypadRemark?.(text) ?? "other";
    if (meant === "other" || meant === "leave") this.#late.length = this.#late.maxDigits;
  }

  /** Whether four digits follow four digits, and nobody has said what they are. */
  #inFours({ digits }: NamedNumber): boolean {
    const soon = this.now() - this.#lastAt < NEXT_GROUP_MS;
    return soon && this.#asked === undefined && digits.length === 4 && this.#pieces.at(-1)?.digits.length === 4;
  }

  /** Whether the hidden digits so far are a card's first groups, and a number of this length would be its next. */
  #isNextGroup(length: number): boolean {
    if (this.now() - this.#lastAt >= NEXT_GROUP_MS) return false;
    const hidden = this.#pieces.slice(this.#pieces.findLastIndex((piece) => !piece.hidden) + 1);
    const digits = hidden.map((piece) => piece.digits).join("");
    const groups = /^3[47]/.test(digits) ? [4, 10, 15] : [4, 8, 12, 16];
    return mayBeginCard(digits) && groups.includes(digits.length) && groups.includes(digits.length + length);
  }

  /** The pieces of the number that this one carries on, if it has grown too long for anything but a card. */
  #runLikeCard(index: number): PastPiece[] {
    const start = this.#pieces.findLastIndex((piece, i) => i <= index && !piece.joined);
    const end = this.#pieces.findIndex((piece, i) => i > index && !piece.joined);
    const run = this.#pieces.slice(Math.max(0, start), end < 0 ? undefined : end);
    const digits = run.map((piece) => piece.digits).join("");
    // A menu choice and then a phone number are two numbers.
    return digits.length > MAX_ORDINARY_DIGITS && mayBeginCard(digits) && isGrouped(run) ? run : [];
  }

  /** The cards that end in the last `count` pieces. */
  #newCards(count: number): Card[] {
    const cards = cardsIn(this.#pieces).filter(({ last }) => last >= this.#pieces.length - count);
    for (const { digits } of cards) this.onCard(digits);
    return cards;
  }

  #add(pieces: PastPiece[]): void {
    if (pieces.length === 0) return;
    this.#pieces = [...this.#pieces, ...pieces];
    this.#lastAt = this.now();
    this.#prompted = false;
    this.#promptWords = PROMPT_WORDS;
  }

  #forgetOld(): void {
    const stale = this.now() - this.#lastAt > REMEMBER_MS;
    this.#pieces = stale ? [] : this.#pieces.slice(-MAX_PIECES);
    this.#midSecret &&= !stale;
  }
}
