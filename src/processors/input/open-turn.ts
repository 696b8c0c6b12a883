import type { Activity } from "../../pipeline/activity.js";
import type { Language } from "../../speech/language.js";
import type { Sound } from "./noise.js";
import type { RecentSpeech } from "./recent-speech.js";

/** A speech segment whose transcript has not come yet. */
export interface Segment extends Sound {
  long: boolean;
  overBot: boolean;
  /** The line was known to be noisy as it began. */
  inNoise: boolean;
  inKeypadWait: boolean;
  /** It began in a turn that may have lost words, and that ended without it. */
  afterLoss?: boolean;
}

/** All that the caller has said, typed or keyed in a turn that has not ended. */
export interface OpenTurn {
  openedAt: number;
  /** The segment that held the first words. */
  first?: Segment | undefined;
  words: string[];
  keys: string;
  typed: boolean;
  lastSoundAt: number;
  /** When its last words or keys ended, and when they got here. */
  lastWords?: { endedAt: number; cameAt: number } | undefined;
  /** It has words from a time when the bot waited for keys. */
  inKeypadWait: boolean;
  partial: boolean;
  maybeEcho: boolean;
  failed: boolean;
  interrupted: boolean;
}

/** Whether its words only return the bot's goodbye. */
export function isParting({ words }: OpenTurn, activity: Activity, language: Language): boolean {
  return activity.leaving && language.isParting?.(words.join(" ")) === true;
}

/** What some words that have not interrupted the bot amount to, once the caller has finished. */
export function classifyTurn(
  turn: OpenTurn,
  recent: RecentSpeech,
  activity: Activity,
  language: Language,
): "turn" | "check-in" | "backchannel" {
  const { first, words, lastSoundAt } = turn;
  const { busy, leaving, proposalOpen, replyPending, thinking } = activity;
  if (isParting(turn, activity, language) && !recent.followsQuestion(lastSoundAt)) return "backchannel";
  const text = words.join(" ");
  const remark = language.classifyRemark(text);
  if (remark === "check-in" && (busy || (leaving && replyPending))) return remark;
  if (remark === "check-in" && first?.overBot && proposalOpen) return "backchannel";
  if (remark !== "backchannel" || !first?.overBot || recent.followsQuestion(lastSoundAt)) return "turn";
  // A yes over a read-back is no consent, but the caller thinks that it is, so it must get a second asking.
  const invited = proposalOpen || (!thinking && recent.invitesYes(lastSoundAt));
  return invited && language.classifyConsent(text) === "yes" ? "turn" : remark;
}
