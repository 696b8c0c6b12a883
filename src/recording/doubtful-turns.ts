import {
  CardBeganFrame,
  type Frame,
  FunctionCallsStartedFrame,
  LLMContextFrame,
  TurnOfferFrame,
  UserTurnFrame,
} from "../pipeline/frames/index.js";
import type { DoubtfulTurn } from "../pipeline/secrets.js";

/** Time enough to give a card a key at a time. It is also the most of a recording that a crash can lose. */
const HOLD_MS = 90_000;

interface Held extends DoubtfulTurn {
  /** When its first input came. */
  at: number;
  /** How many turns came before it. */
  nth: number;
  blanks: (() => void)[];
}

/** Holds back the turns that may be a card's first groups, with each copy of their text, until the rest has come. */
export class DoubtfulTurns {
  #held: Held[] = [];
  #turns = 0;
  #lastTurn: Frame | undefined;

  /** Takes the turn that is about to be pushed, and the ways to blank its input. */
  hold(turn: DoubtfulTurn, at: number, blanks: (() => void)[]): void {
    this.#held.push({ ...turn, at, nth: this.#turns, blanks });
  }

  watch(frame: Frame, fields: Record<string, unknown>): void {
    // A tool's arguments and result may hold the digits, and a write must be on disk if the process dies.
    if (frame instanceof FunctionCallsStartedFrame) this.#held = [];
    else if (frame instanceof CardBeganFrame) {
      const card = this.#held.splice(0).filter(({ nth }) => nth >= this.#turns - frame.turnsBack);
      for (const blank of card.flatMap(({ blanks }) => blanks)) blank();
    } else if (frame instanceof UserTurnFrame) {
      if (frame !== this.#lastTurn) this.#turns++;
      this.#lastTurn = frame;
      this.#copies(
        [fields],
        "text",
        this.#held.filter(({ nth }) => nth === this.#turns - 1),
      );
    } else if (frame instanceof TurnOfferFrame) this.#copies([fields.turn], "text", this.#held.slice(-1));
    else if (frame instanceof LLMContextFrame) {
      const { messages } = fields.context as { messages: { role: string }[] };
      this.#copies(
        messages.filter(({ role }) => role === "user"),
        "content",
        this.#held,
      );
    }
  }

  /** Gives the time from which entries must wait. */
  release(now: number): number {
    this.#held = this.#held.filter(({ at }) => now - at < HOLD_MS);
    return this.#held[0]?.at ?? Infinity;
  }

  /** From the last, since an older turn with the same text is written already. */
  #copies(holders: unknown[], field: string, turns: readonly Held[]): void {
    const left = holders as Record<string, unknown>[];
    for (const turn of turns.toReversed()) {
      const index = left.findLastIndex((holder) => holder[field] === turn.text);
      const [holder] = index < 0 ? [] : left.splice(index);
      if (holder) turn.blanks.push(() => (holder[field] = turn.zeroed));
    }
  }
}
