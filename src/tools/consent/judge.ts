import type { Language } from "../../speech/language.js";

const MAX_REPROMPTS = 2;
/** A sound this long after the question may be about anything. */
const LATE_MS = 20_000;
const KEYS: Record<string, "yes" | "no"> = { "DTMF: 1": "yes", "DTMF: 2": "no" };

/** What is known of an open proposal when the caller answers. */
export interface Asked {
  tool: string;
  readBack: string;
  /** Answers that went to the model, which then proposed the same again. */
  earlier: readonly string[];
  /** The whole read-back was heard, and the bot has said nothing else since. */
  heard: boolean;
  /** When the latest prompt was heard to its end. */
  askedAt: number | undefined;
  /** How many times the caller has been asked again. */
  reprompts: number;
}

/** A whole turn of the caller's. Keys are written "DTMF: 1". */
export interface Answer {
  text: string;
  source: "speech" | "typed" | "keypad";
  /** When it began, on the clock of `askedAt`. */
  startedAt: number;
  /** Some of its words may be lost. */
  partial?: boolean | undefined;
  maybeEcho?: boolean | undefined;
}

export type Verdict =
  | { kind: "accept" }
  /** With `repeat`, the short question will not do. */
  | { kind: "ask-again"; repeat: boolean }
  /** The model answers it, and the proposal stays open. */
  | { kind: "question" }
  /** The model takes the turn. If the answer only `adds` to a yes, the same proposal again needs no new read-back. */
  | { kind: "void"; refused: boolean; adds: boolean };

/** The one rule for what counts as consent, whoever plays the read-back. */
export function judgeAnswer(proposal: Asked, turn: Answer, language: Language): Verdict {
  const { text, source, startedAt, partial } = turn;
  const { tool, readBack, earlier, askedAt } = proposal;
  const keyed = source === "keypad";
  const answer = keyed ? (KEYS[text] ?? "unclear") : language.classifyConsent(text, readBack, { tool, earlier });
  const empty = answer === "unclear" && (keyed ? /^DTMF: .$/.test(text) : language.isPlainlyUnclear(text));
  if (!keyed && !empty && answer !== "no" && /* guard: question */ language.questionAfterYes(text) !== undefined) {
    return { kind: "question" };
  }
  const fresh = proposal.heard && askedAt !== undefined && /* guard: after-prompt */ startedAt >= askedAt;
  const late = source === "speech" && /* guard: late */ startedAt - (askedAt ?? startedAt) > LATE_MS;
  const whole = /* guard: whole-turn */ !partial && !turn.maybeEcho;
  if (/* guard: yes */ answer === "yes" && /* guard: heard */ fresh && whole && !late) return { kind: "accept" };
  if (!(answer === "yes" || empty) || proposal.reprompts >= MAX_REPROMPTS) {
    const refused = keyed || partial === true || answer === "no";
    // After a correction, the caller would take the short question to be about what they asked for. If they have
    // heard the same twice, they know better, and a third time would be a loop.
    const adds = (): boolean =>
      earlier.length > 0 ||
      language.addsToYes?.(text) === true ||
      language.classifyConsent(text, readBack, { tool, earlier: [text] }) === "yes";
    return { kind: "void", refused, adds: !refused && /* guard: correction */ adds() };
  }
  // Lost words may have been a correction, which the caller would take the short question to include.
  return { kind: "ask-again", repeat: partial === true || (empty && !keyed && language.asksToRepeat(text)) };
}
