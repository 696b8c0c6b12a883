import type { Clock, Timer } from "../../core/clock.js";
import type { Language } from "../../speech/language.js";
import { type Answer, type Asked, judgeAnswer, type Verdict } from "./judge.js";

/** An open proposal is void after this long with no prompt queued or heard. */
const EXPIRY_MS = 60_000;

/**
 * Where a proposal stands. Both open states can become "void". "accepted" and "void" are final.
 *
 *     reading --(heard whole)--> awaiting --(yes)--> accepted
 *        ^--(ask again, or a question)'
 */
export type ProposalState = "reading" | "awaiting" | "accepted" | "void";

/** Follows one proposal. */
export type ProposalListener = (state: ProposalState) => void;

/** Speech that asks for the caller's yes. */
export interface Prompt {
  /** It is the whole read-back, and not the language's short question. */
  whole: boolean;
  /** It follows an answer that did not count. A proposal gets only a few of these. */
  reprompt: boolean;
}

/** The host must speak `text`, and report it as `queued` with this prompt. */
export interface Asking {
  text: string;
  prompt: Prompt;
}

/** What an answer did. After a "question" the host lets the model answer, and then calls `resume`. */
export type Decision = Exclude<Verdict, { kind: "ask-again" }> | ({ kind: "ask-again" } & Asking);

/** What the state machine needs of whoever carries the call. */
export interface ConsentHost extends Pick<Clock, "after"> {
  /** Read at each use, since a call can change its language. */
  language(): Language;
  /** The language threw while it judged an answer. The answer then voids the proposal. */
  onError(error: unknown): void;
}

interface Proposal<Id> extends Asked {
  listener: ProposalListener;
  /** The prompts that a yes could still answer. */
  prompts: Map<Id, Prompt & { playback: "queued" | "playing" | "ended"; counted?: true }>;
  /** The model is answering a question of the caller's. */
  paused?: boolean;
  expiry?: Timer;
}

const READ_BACK: Prompt = { whole: true, reprompt: false };
const REFUSED: Decision = { kind: "void", refused: true, adds: false };

/**
 * The consent state machine of one call. A proposal is a tool call that waits for the caller's yes, and at most one is
 * open. The host reports what it plays, each piece of speech under an `Id`, and what the caller answers.
 * A proposal is forgotten when it reaches a final state, so no later report can revive it.
 */
export class Consent<Id> {
  #open: Proposal<Id> | undefined;
  /** The proposal that the caller's last turn made void with a yes and something more. */
  #passed: Asked | undefined;

  constructor(private readonly host: ConsentHost) {}

  /** The open proposal, if there is one. */
  get open(): Readonly<Asked> | undefined {
    return this.#open;
  }

  /** The read-back that the caller need not hear again, if the model proposes the same at once. */
  get heardBefore(): string | undefined {
    return this.#passed?.heard ? this.#passed.readBack : undefined;
  }

  /** Opens a proposal, and voids the one before it. The host must then speak `readBack`, unless it was `heardBefore`. */
  propose(tool: string, readBack: string, listener: ProposalListener): void {
    const same = this.#passed?.tool === tool && this.#passed.readBack === readBack ? this.#passed : undefined;
    const { heard = false, earlier = [] } = same ?? {};
    this.withdraw();
    this.#open = { tool, readBack, earlier, heard, listener, prompts: new Map(), reprompts: 0, askedAt: undefined };
    listener("reading");
  }

  /** The model has answered the caller's question. Its answer may have changed what a yes means, so all is read again. */
  resume(): Asking | undefined {
    return this.#open?.paused ? { text: this.#open.readBack, prompt: READ_BACK } : undefined;
  }

  /** Voids the open proposal, if there is one. */
  withdraw(): void {
    this.#close("void");
  }

  /** A prompt is on its way to the caller. */
  queued(id: Id, prompt = READ_BACK): void {
    if (!this.#open) return;
    this.#open.prompts.set(id, { ...prompt, playback: "queued" });
    this.#open.paused = false;
    this.#restartExpiry();
    if (prompt.reprompt) this.#open.listener("reading");
  }

  /** From now no yes counts until a prompt is heard, and a reprompt is used up. `playing` implies it. */
  begun(id: Id): void {
    const [proposal, prompt] = [this.#open, this.#open?.prompts.get(id)];
    if (!proposal || !prompt) return;
    proposal.askedAt = undefined;
    if (prompt.reprompt && !prompt.counted) proposal.reprompts++;
    prompt.counted = true;
  }

  /** Some speech is playing, which may or may not be a prompt. */
  playing(id: Id): void {
    const prompt = this.#open?.prompts.get(id);
    if (!prompt) return this.spokeOver();
    this.begun(id);
    prompt.playback = "playing";
  }

  /** The bot has said something else. A yes might now answer that, so the read-back must be heard again. */
  spokeOver(): void {
    if (this.#passed) this.#passed.heard = false;
    if (!this.#open) return;
    this.#open.askedAt = undefined;
    forgetHeard(this.#open);
  }

  /** No more of this speech will be played. That does not show that it was heard. */
  ended(id: Id): void {
    const prompt = this.#open?.prompts.get(id);
    if (prompt) prompt.playback = "ended";
  }

  /** The caller heard this speech to its end, at `at` on the clock of `Answer.startedAt`. */
  heard(id: Id, at: number): void {
    const [proposal, prompt] = [this.#open, this.#open?.prompts.get(id)];
    if (!proposal || !prompt) return;
    proposal.heard ||= prompt.whole;
    proposal.askedAt = at;
    this.#restartExpiry();
    if (proposal.heard) proposal.listener("awaiting");
  }

  /** The prompts that are queued or playing. */
  get speaking(): Id[] {
    return [...(this.#open?.prompts ?? [])].flatMap(([id, { playback }]) => (playback === "ended" ? [] : [id]));
  }

  /** The caller barged in. The read-back may now never be queued, and the proposal must still expire. */
  interrupted(): void {
    if (!this.#open?.expiry) this.#restartExpiry();
  }

  /** What `answer` would do. It changes nothing. */
  preview(answer: Answer): Decision["kind"] {
    return this.#decide(answer).kind;
  }

  /** Takes a turn of the caller's. With no proposal open, it is "void". */
  answer(answer: Answer): Decision {
    const [proposal, decision] = [this.#open, this.#decide(answer)];
    if (decision.kind === "accept") this.#close("accepted");
    else if (decision.kind === "void" || !proposal) this.#close("void");
    else if (decision.kind === "question") this.#pause(proposal);
    else if (decision.prompt.whole) forgetHeard(proposal);
    if (proposal && decision.kind === "void" && !decision.refused) {
      this.#passed = {
        ...proposal,
        heard: proposal.heard && decision.adds,
        earlier: [...proposal.earlier, answer.text],
      };
    }
    return decision;
  }

  #pause(proposal: Proposal<Id>): void {
    proposal.prompts.clear();
    Object.assign(proposal, { paused: true, heard: false, askedAt: undefined });
    this.#restartExpiry();
    proposal.listener("reading");
  }

  #decide(answer: Answer): Decision {
    const proposal = this.#open;
    if (!proposal) return REFUSED;
    try {
      const language = this.host.language();
      const verdict = judgeAnswer(proposal, answer, language);
      if (verdict.kind !== "ask-again") return verdict;
      const reading = [...proposal.prompts.values()].some((each) => each.whole && each.playback === "playing");
      const whole = verdict.repeat || !(proposal.heard || reading);
      const text = whole ? proposal.readBack : language.phrases.askAgain;
      return { kind: "ask-again", text, prompt: { whole, reprompt: true } };
    } catch (error) {
      this.host.onError(error);
      return REFUSED;
    }
  }

  #restartExpiry(): void {
    if (!this.#open) return;
    this.#open.expiry?.cancel();
    this.#open.expiry = this.host.after(EXPIRY_MS, () => this.withdraw());
  }

  #close(state: "accepted" | "void"): void {
    const proposal = this.#open;
    this.#open = this.#passed = undefined;
    proposal?.expiry?.cancel();
    proposal?.listener(state);
  }
}

/** Prompts that have played are dropped too, so that a late report that one was heard cannot undo this. */
function forgetHeard<Id>(proposal: Proposal<Id>): void {
  proposal.heard = false;
  for (const [id, { playback }] of proposal.prompts) if (playback !== "queued") proposal.prompts.delete(id);
}
