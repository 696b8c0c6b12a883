import { newCallId } from "../../core/conversation.js";
import {
  CutSpeechFrame,
  type Frame,
  FrameDirection,
  FunctionCallResultFrame,
  FunctionCallsStartedFrame,
  HeardBeforeFrame,
  InterruptionFrame,
  LLMTextFrame,
  ProposalFrame,
  ReplyOwedFrame,
  SpeechEndedFrame,
  SpeechHeardFrame,
  SpeechPartFrame,
  SpeechQueuedFrame,
  TTSSpeakFrame,
  TurnOfferFrame,
  TurnVerdictFrame,
  TurnWordsFrame,
  UserTurnFrame,
  wasHeardBefore,
} from "../../pipeline/frames/index.js";
import { type Asking, Consent, type Prompt } from "../../tools/consent/consent.js";
import { CallProcessor } from "../call-processor.js";

/** Holds a tool call with a read-back until the caller agrees. Nothing else can tell the tool runner that they have. */
export class ReadBackGateProcessor extends CallProcessor {
  readonly #consent = new Consent<string>({
    after: (ms, work) => this.after(ms, work),
    language: () => this.language,
    onError: (error) => this.pushError(error),
  });
  /** The tool call of each speech under way. Behind a slow processor, a read-back overtakes its proposal. */
  readonly #speech = new Map<string, string | undefined>();
  /** The tool call that was proposed last, and how it is first asked. */
  #proposed: { id: string; prompt: Prompt } | undefined;
  #heardBefore: HeardBeforeFrame | undefined;
  #modelSpoke = false;
  /** The model has finished since the caller's last turn. */
  #answered = false;

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof TurnOfferFrame) return this.pushFrame(this.#verdictOn(frame.turn), FrameDirection.UPSTREAM);
    if (frame instanceof FunctionCallResultFrame && frame.result.status === "awaiting_consent") this.#propose(frame);
    else if (frame instanceof FunctionCallsStartedFrame) this.#offerShortQuestion(frame);
    else if (frame instanceof LLMTextFrame) this.#modelSpoke ||= frame.text.trim() !== "";
    else if (frame instanceof UserTurnFrame) this.#onTurn();
    else if (frame instanceof TurnWordsFrame) this.#onWords(frame.text);
    else if (frame instanceof ReplyOwedFrame) this.#answered = !frame.owed;
    else this.#reportPlayback(frame);
    this.pushFrame(frame, direction);
    if (this.#answered && !this.activity.callerSpeaking) this.#ask(this.#consent.resume());
  }

  #propose({ toolCallId, functionName, arguments: args, result }: FunctionCallResultFrame): void {
    const readBack = result.say ?? "";
    const prompt = { whole: !wasHeardBefore(this.#heardBefore, toolCallId, readBack), reprompt: false };
    this.#proposed = { id: toolCallId, prompt };
    this.#consent.propose(functionName, readBack, (state) => {
      this.broadcastFrame(() => new ProposalFrame({ toolCallId, functionName, readBack, state }));
      if (state !== "accepted") return;
      const call = { functionName, toolCallId: newCallId(), arguments: args, consentedId: toolCallId };
      this.broadcastFrame(() => new FunctionCallsStartedFrame([call]));
    });
    for (const [contextId, id] of this.#speech) if (id === toolCallId) this.#consent.queued(contextId, prompt);
  }

  /** Only for a response with nothing else in it, since other speech would come between. */
  #offerShortQuestion({ functionCalls: [call, other] }: FunctionCallsStartedFrame): void {
    const readBack = this.#consent.heardBefore;
    if (!call || other || this.#modelSpoke || readBack === undefined) return;
    this.pushFrame((this.#heardBefore = new HeardBeforeFrame({ toolCallId: call.toolCallId, readBack })));
  }

  #onTurn(): void {
    this.#modelSpoke = this.#answered = false;
    // With no proposal open the turn is not offered, and it may be a correction.
    if (!this.#consent.open) this.#consent.withdraw();
  }

  /** "No, wrong day" stops the read-back as soon as its words are known. */
  #onWords(text: string): void {
    const { speaking } = this.#consent;
    const words = { text, source: "speech", startedAt: -Infinity } as const;
    if (speaking.length > 0 && this.#consent.preview(words) === "void") this.#cut(speaking);
  }

  #reportPlayback(frame: Frame): void {
    const consent = this.#consent;
    if (frame instanceof SpeechQueuedFrame) {
      this.#speech.set(frame.contextId, frame.toolCallId);
      if (frame.toolCallId === this.#proposed?.id) consent.queued(frame.contextId, this.#proposed?.prompt);
    } else if (frame instanceof SpeechEndedFrame) {
      this.#speech.delete(frame.contextId);
      consent.ended(frame.contextId);
    } else if (frame instanceof SpeechHeardFrame) consent.heard(frame.contextId, frame.at);
    else if (frame instanceof InterruptionFrame) consent.interrupted();
    else if (frame instanceof SpeechPartFrame && frame.kind === "speech" && frame.heard === undefined) {
      /* guard: other-speech */ consent.playing(frame.contextId);
    }
  }

  #verdictOn(turn: UserTurnFrame): TurnVerdictFrame {
    const { speaking } = this.#consent;
    const decision = this.#consent.answer(turn);
    const handled = decision.kind === "accept" || decision.kind === "ask-again";
    if (!handled) this.#cut(speaking);
    else if (decision.kind === "ask-again") this.#ask(decision);
    return new TurnVerdictFrame(handled, decision.kind === "question");
  }

  #ask(asking: Asking | undefined): void {
    if (!asking) return;
    const speak = new TTSSpeakFrame(asking.text, { protected: true, appendToContext: false });
    this.#consent.queued(speak.contextId, asking.prompt);
    this.pushFrame(speak);
  }

  #cut(prompts: readonly string[]): void {
    for (const contextId of prompts) /* guard: cut */ this.pushFrame(new CutSpeechFrame(contextId));
  }
}
