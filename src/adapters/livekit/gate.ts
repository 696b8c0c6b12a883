import type { llm } from "@livekit/agents";
import type { Timer } from "../../core/clock.js";
import { wordsOf } from "../../speech/words.js";
import { Consent, type Prompt, type ProposalListener } from "../../tools/consent/consent.js";
import type { Caller, Turn } from "./caller.js";
import { runModel } from "./history.js";
import { type Line, until } from "./line.js";
import type { Speaker } from "./speaker.js";
import type { Utterance } from "./utterance.js";

/** Playout ends at the server. The sound has yet to reach the caller, and their answer to come back. */
const ROUND_TRIP_MS = 200;
const ENDING_ECHO_MS = 500;
/** How long a yes waits for the words of sound that came with it. */
const LATE_WORDS_MS = 2000;
/** LiveKit schedules its reply to a turn within this time. */
const REPLY_START_MS = 1000;

/** Plays the prompts of the consent state machine, and tells it what LiveKit played and what the caller answered. */
export class Gate {
  readonly #consent: Consent<Utterance | undefined>;
  /** The latest prompt. Any earlier one counts as other speech. */
  #prompt: Utterance | undefined;
  #lateWords: Timer | undefined;

  constructor(
    private readonly line: Line,
    private readonly speaker: Speaker,
    private readonly caller: Caller,
  ) {
    this.#consent = new Consent({
      after: (ms, work) => line.clock.after(ms, work),
      language: () => line.language,
      onError: (error) => line.report(error, "Judging an answer"),
    });
    speaker.onSound = (own) => {
      if (!own || own !== this.#prompt) this.#consent.spokeOver();
    };
  }

  get open(): boolean {
    return this.#consent.open !== undefined;
  }

  /** A proposal is open, and the model is not answering a question about it. */
  get asking(): boolean {
    return this.open && !this.#consent.resume();
  }

  propose(tool: string, readBack: string, listener: ProposalListener): void {
    const whole = this.#consent.heardBefore !== readBack;
    this.#consent.propose(tool, readBack, (state) => {
      if (state === "void") this.#lateWords?.cancel();
      listener(state);
    });
    this.#ask(whole ? readBack : this.line.language.phrases.askAgain, { whole, reprompt: false });
  }

  withdraw(): void {
    this.#consent.withdraw();
  }

  /** Takes each turn. True if it was an answer that the model must not reply to. */
  offer(message: llm.ChatMessage): boolean {
    this.#lateWords?.cancel();
    if (!this.open) {
      this.caller.clear();
      this.withdraw();
      return false;
    }
    const turn = this.#turnOf(message);
    if (!turn.unsettled || this.#consent.preview({ ...turn, partial: false }) !== "accept") return this.#answer(turn);
    this.#awaitWords(message, turn.text);
    return true;
  }

  /** "Yes... but Friday", with a recogniser that is slower than the end of the turn. */
  #awaitWords(message: llm.ChatMessage, text: string): void {
    this.#lateWords = this.line.clock.after(LATE_WORDS_MS, () => {
      const turn = this.#turnOf(message);
      // More words make another turn, which is judged together with this one.
      if (turn.text !== text) return;
      if (this.caller.speaking) this.#awaitWords(message, text);
      // The turn was held back from the model, and still needs a reply.
      else if (!this.#answer(turn)) runModel(this.line);
    });
  }

  #turnOf(message: llm.ChatMessage): Turn {
    const turn = this.caller.turn(message);
    const { readBack = "", askedAt = 0 } = this.#consent.open ?? {};
    const repeatsEnding = ` ${wordsOf(readBack).join(" ")}`.endsWith(` ${wordsOf(turn.text).join(" ")}`);
    return { ...turn, maybeEcho: repeatsEnding && turn.startedAt <= askedAt + ENDING_ECHO_MS };
  }

  #answer(turn: Turn): boolean {
    this.caller.clear();
    const decision = this.#consent.answer(turn);
    if (decision.kind === "ask-again") this.#ask(decision.text, decision.prompt);
    else if (decision.kind === "question") void this.#askAfterAnswer();
    return decision.kind === "accept" || decision.kind === "ask-again";
  }

  async #askAfterAnswer(): Promise<void> {
    const { line, speaker, caller } = this;
    await until(line, () => !speaker.idle, REPLY_START_MS);
    await until(line, () => !this.#consent.resume() || (speaker.idle && !caller.midTurn));
    const asking = this.#consent.resume();
    if (asking) this.#ask(asking.text, asking.prompt);
  }

  /** The caller may cut in. Over uninterruptible speech LiveKit would drop their "no, Friday" unheard. */
  #ask(text: string, prompt: Prompt): void {
    const utterance = (this.#prompt = this.speaker.say(text));
    this.#consent.queued(utterance, prompt);
    // It counts from now, because speech that fails in LiveKit never starts to play.
    this.#consent.begun(utterance);
    void utterance?.heardAt.then((at) => {
      if (at !== undefined && utterance === this.#prompt) this.#consent.heard(utterance, at + ROUND_TRIP_MS);
    });
  }
}
